//! UsdPhysics: the scene, rigid bodies and colliders.

use super::Reader;
use super::prim::Prim;
use crate::math::{Mat3, Mat4, Rotation, Vec3, pose_of, split};

pub(super) const NOT_SIMULATED: &str = "is not simulated";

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
const MOST_EXTRA_SAMPLES: f64 = 10_000.0;

/// A transform at some times. Empty if it never changes.
pub type Motion = Vec<(f64, Mat4)>;

#[derive(Debug)]
pub struct RigidBody {
    pub is_enabled: bool,
    pub is_kinematic: bool,
    /// In the stage's axes.
    pub velocity: Vec3,
    /// In degrees a second.
    pub angular_velocity: Vec3,
    pub mass: Option<f64>,
    pub spread: Spread,
}

/// What a prim says of how its mass lies.
#[derive(Debug)]
pub struct Spread {
    /// The prim's transform, in whose frame the rest is.
    pub world: Mat4,
    pub center_of_mass: Option<Vec3>,
    /// The principal moments, and their axes.
    pub inertia: Option<(Vec3, Rotation)>,
}

#[derive(Debug)]
pub struct Collider {
    pub approximation: String,
    pub mass: Option<f64>,
    pub density: Option<f64>,
    pub spread: Spread,
    /// Friction and restitution, if it has a physics material.
    pub material: Option<[f64; 2]>,
}

impl Reader {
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
                self.draft.omit(format!("the schema `{name}` {NOT_SIMULATED}{meant}"));
            }
        }
    }

    pub(super) fn gravity(&self, scene: &Prim) -> Vec3 {
        let direction =
            scene.vector("physics:gravityDirection").and_then(|own| own.try_normalize(1e-12));
        let magnitude =
            scene.number("physics:gravityMagnitude").filter(|own| (0.0..1e15).contains(own));
        direction.unwrap_or(-self.stage.up.vector())
            * magnitude.unwrap_or(9.81 / self.stage.meters_per_unit)
    }

    fn seconds(&self, code: f64) -> f64 {
        (code - self.stage.clock.start_code) / self.stage.clock.codes_per_second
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
    ) -> Motion {
        let mut codes = prim.motion_times();
        let [first, .., last] = codes[..] else { return Vec::new() };
        let (first, last) =
            (first.max(self.stage.clock.start_code), last.min(self.stage.clock.end_code));
        let stride =
            (self.stage.clock.codes_per_second / 120.0).max((last - first) / MOST_EXTRA_SAMPLES);
        codes.extend((0..((last - first) / stride) as usize).map(|at| first + at as f64 * stride));
        codes.sort_by(f64::total_cmp);
        codes.dedup_by(|a, b| (*a - *b).abs() < 1e-9);
        let motion: Motion =
            codes.into_iter().map(|code| (self.seconds(code), transform(&prim.at(code)))).collect();
        if motion.iter().all(|(_, own)| *own == motion[0].1) { Vec::new() } else { motion }
    }

    /// UsdPhysics writes 0 for a mass or density that is not set.
    fn in_kilograms(&self, prim: &Prim, name: &str) -> Option<f64> {
        prim.number(name)
            .filter(|value| *value > 0.0 && value.is_finite())
            .map(|value| value * self.stage.kilograms_per_unit)
    }

    fn spread(&self, prim: &Prim) -> Spread {
        let moments = prim.vector("physics:diagonalInertia").filter(|moments| moments.min() > 0.0);
        let axes = prim.rotation("physics:principalAxes").unwrap_or_default();
        Spread {
            world: prim.world(),
            center_of_mass: prim.vector("physics:centerOfMass"),
            inertia: moments.map(|moments| (moments * self.stage.kilograms_per_unit, axes)),
        }
    }

    pub(super) fn rigid_body(&self, prim: &Prim) -> RigidBody {
        // Velocities are in the space that the prim's transform is in.
        let (outer, axes) = prim
            .parent()
            .map(|own| own.world())
            .map_or((Mat3::identity(), Rotation::identity()), |own| {
                (split(&own).0, pose_of(&own).rotation)
            });
        RigidBody {
            is_enabled: prim.flag("physics:rigidBodyEnabled").unwrap_or(true),
            is_kinematic: prim.flag("physics:kinematicEnabled").unwrap_or(false),
            velocity: outer * prim.vector("physics:velocity").unwrap_or_default(),
            angular_velocity: axes * prim.vector("physics:angularVelocity").unwrap_or_default(),
            mass: self.in_kilograms(prim, "physics:mass"),
            spread: self.spread(prim),
        }
    }

    pub(super) fn collider(&self, prim: &Prim) -> Option<Collider> {
        let holder = prim.lineage().find(|own| {
            own.has("PhysicsCollisionAPI") && (own.path() == prim.path() || own.kind() == "Xform")
        })?;
        if holder.flag("physics:collisionEnabled") == Some(false) {
            return None;
        }
        let bound = |name: &str| prim.bound(&[name], |own| own.has("PhysicsMaterialAPI"));
        let material = bound("material:binding:physics").or_else(|| bound("material:binding"));
        // A body's density does not reach into another body below it.
        let body = self.owner(prim).map_or("", |at| &self.stage.things[at].path);
        let density = prim
            .lineage()
            .take_while(|own| own.path().len() >= body.len())
            .chain(material.clone())
            .find_map(|own| self.in_kilograms(&own, "physics:density"));
        Some(Collider {
            approximation: holder.text("physics:approximation").unwrap_or("none".to_owned()),
            mass: self.in_kilograms(prim, "physics:mass"),
            density,
            spread: self.spread(prim),
            material: material.map(|own| {
                let friction =
                    own.number("physics:dynamicFriction").or(own.number("physics:staticFriction"));
                [
                    friction.unwrap_or(0.0).clamp(0.0, 1e6),
                    own.number("physics:restitution").unwrap_or(0.0).clamp(0.0, 1.0),
                ]
            }),
        })
    }

    /// The thing that a prim is or is part of.
    pub(super) fn thing_of(&self, prim: &Prim) -> Option<usize> {
        self.owner(prim).or(self.places.get(prim.path()).copied())
    }

    pub(super) fn add_what_refers_to_things(&mut self, prim: &Prim, all: &[Prim]) {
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
