//! UsdPhysics: the scene, rigid bodies and colliders.

use super::Reader;
use super::prim::Prim;
use crate::asset::NOT_SIMULATED;
use crate::asset::imported::{Collider, MassDistribution, RigidBody, TransformSamples};
use crate::math::{Mat3, Mat4, Rotation, Vec3, pose_of, split};

/// The physics schemas that are read. One that may be applied several times is named up to its colon.
const KNOWN: [&str; 18] = [
    "PhysicsScene",
    "PhysicsRigidBodyAPI",
    "PhysicsCollisionAPI",
    "PhysicsMeshCollisionAPI",
    "PhysicsMassAPI",
    "PhysicsMaterialAPI",
    "PhysicsCollisionGroup",
    "PhysicsFilteredPairsAPI",
    "PhysicsJoint",
    "PhysicsFixedJoint",
    "PhysicsRevoluteJoint",
    "PhysicsPrismaticJoint",
    "PhysicsSphericalJoint",
    "PhysicsDistanceJoint",
    "PhysicsLimitAPI",
    "PhysicsDriveAPI",
    // Its joints are simulated as any others.
    "PhysicsArticulationRootAPI",
    "PhysxForceAPI",
];
/// A turn is blended as an angle in USD and as a pose here, so long gaps get samples between.
const MAX_EXTRA_SAMPLES: f64 = 10_000.0;

impl Reader<'_> {
    pub(super) fn note_unknown_schemas(&mut self, prim: &Prim) {
        for schema in prim.schemas().into_iter().chain([prim.kind()]) {
            let name = schema.split(':').next().unwrap_or("");
            if (name.contains("Physics") || name.contains("Physx")) && !KNOWN.contains(&name) {
                let meant = KNOWN.iter().find(|known| {
                    known.len() == name.len()
                        && name
                            .contains(known.trim_start_matches("Physics").trim_end_matches("Joint"))
                });
                let meant =
                    meant.map_or(String::new(), |meant| format!("; UsdPhysics calls it `{meant}`"));
                self.builder.omit(format!("the schema `{name}` {NOT_SIMULATED}{meant}"));
            }
        }
    }

    pub(super) fn gravity(&self, scene: &Prim) -> Vec3 {
        let direction = scene
            .vector("physics:gravityDirection")
            .and_then(|direction| direction.try_normalize(1e-12));
        let magnitude = scene
            .number("physics:gravityMagnitude")
            .filter(|magnitude| (0.0..1e15).contains(magnitude));
        direction.unwrap_or(-self.units.up.vector())
            * magnitude.unwrap_or(9.81 / self.units.meters_per_unit)
    }

    fn seconds(&self, code: f64) -> f64 {
        (code - self.timeline.start_code) / self.timeline.codes_per_second
    }

    /// A value at each of its samples, or once if it has none.
    pub(super) fn sampled<T>(
        &self,
        prim: &Prim,
        name: &str,
        value: impl Fn(&Prim) -> T,
    ) -> Vec<(f64, T)> {
        let codes = Some(prim.sample_times(name))
            .filter(|codes| !codes.is_empty())
            .unwrap_or(vec![prim.time]);
        codes.into_iter().map(|code| (self.seconds(code), value(&prim.at(code)))).collect()
    }

    pub(super) fn motion<'a>(
        &self,
        prim: &Prim<'a>,
        transform: impl Fn(&Prim<'a>) -> Mat4,
    ) -> TransformSamples {
        let mut codes = prim.motion_times();
        let [first, .., last] = codes[..] else { return Vec::new() };
        let (first, last) = (first.max(self.timeline.start_code), last.min(self.end_code));
        let stride =
            (self.timeline.codes_per_second / 120.0).max((last - first) / MAX_EXTRA_SAMPLES);
        codes.extend((0..((last - first) / stride) as usize).map(|at| first + at as f64 * stride));
        codes.sort_by(f64::total_cmp);
        codes.dedup_by(|a, b| (*a - *b).abs() < 1e-9);
        let motion: TransformSamples =
            codes.into_iter().map(|code| (self.seconds(code), transform(&prim.at(code)))).collect();
        if motion.iter().all(|(_, sample)| *sample == motion[0].1) { Vec::new() } else { motion }
    }

    /// UsdPhysics writes 0 for a mass or density that is not set.
    fn in_kilograms(&self, prim: &Prim, name: &str) -> Option<f64> {
        prim.number(name)
            .filter(|value| *value > 0.0 && value.is_finite())
            .map(|value| value * self.units.kilograms_per_unit)
    }

    fn distribution(&self, prim: &Prim) -> MassDistribution {
        let moments = prim.vector("physics:diagonalInertia").filter(|moments| moments.min() > 0.0);
        let axes = prim.rotation("physics:principalAxes").unwrap_or_default();
        MassDistribution {
            world: prim.world(),
            center_of_mass: prim.vector("physics:centerOfMass"),
            inertia: moments.map(|moments| (moments * self.units.kilograms_per_unit, axes)),
        }
    }

    pub(super) fn rigid_body(&self, prim: &Prim) -> RigidBody {
        // Velocities are in the space that the prim's transform is in.
        let (outer, axes) = prim
            .parent()
            .map(|parent| parent.world())
            .map_or((Mat3::identity(), Rotation::identity()), |world| {
                (split(&world).0, pose_of(&world).rotation)
            });
        RigidBody {
            is_enabled: prim.flag("physics:rigidBodyEnabled").unwrap_or(true),
            is_kinematic: prim.flag("physics:kinematicEnabled").unwrap_or(false),
            velocity: outer * prim.vector("physics:velocity").unwrap_or_default(),
            angular_velocity: axes * prim.vector("physics:angularVelocity").unwrap_or_default(),
            mass: self.in_kilograms(prim, "physics:mass"),
            distribution: self.distribution(prim),
        }
    }

    pub(super) fn collider(&self, prim: &Prim) -> Option<Collider> {
        let holder = prim.ancestors().find(|ancestor| {
            ancestor.has("PhysicsCollisionAPI")
                && (ancestor.path() == prim.path() || ancestor.kind() == "Xform")
        })?;
        if holder.flag("physics:collisionEnabled") == Some(false) {
            return None;
        }
        let bound = |name: &str| prim.bound(&[name], |material| material.has("PhysicsMaterialAPI"));
        let material = bound("material:binding:physics").or_else(|| bound("material:binding"));
        // A body's density does not reach into another body below it.
        let body = self.rigid_body_above(prim).map_or("", |at| &self.body_paths[at]);
        let density = prim
            .ancestors()
            .take_while(|ancestor| ancestor.path().len() >= body.len())
            .chain(material.clone())
            .find_map(|holder| self.in_kilograms(&holder, "physics:density"));
        Some(Collider {
            approximation: holder.text("physics:approximation").unwrap_or("none".to_owned()),
            mass: self.in_kilograms(prim, "physics:mass"),
            density,
            distribution: self.distribution(prim),
            material: material.map(|material| {
                let friction = material
                    .number("physics:dynamicFriction")
                    .or(material.number("physics:staticFriction"));
                [
                    friction.unwrap_or(0.0).clamp(0.0, 1e6),
                    material.number("physics:restitution").unwrap_or(0.0).clamp(0.0, 1.0),
                ]
            }),
        })
    }

    /// The body that a prim is or is part of.
    pub(super) fn body_of(&self, prim: &Prim) -> Option<usize> {
        self.rigid_body_above(prim).or(self.bodies.get(prim.path()).copied())
    }

    pub(super) fn add_what_refers_to_bodies(&mut self, prim: &Prim, all: &[Prim]) {
        let kind = prim.kind();
        if kind == "PhysicsCollisionGroup" {
            self.add_group(prim, all);
        } else if kind.ends_with("Joint") && KNOWN.contains(&kind.as_str()) {
            self.add_joint(prim);
        }
        if prim.has("PhysicsFilteredPairsAPI") {
            self.add_filtered_pairs(prim);
        }
        if prim.has("PhysxForceAPI") {
            self.add_force(prim);
        }
    }
}
