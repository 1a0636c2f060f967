//! UsdPhysics: the scene, rigid bodies and colliders.

use std::collections::BTreeSet;

use super::Reader;
use super::instancer::PointInstance;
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

    fn gravity(&self, scene: &Prim) -> Vec3 {
        let direction = scene
            .vector("physics:gravityDirection")
            .and_then(|direction| direction.try_normalize(1e-12));
        let magnitude = scene
            .number("physics:gravityMagnitude")
            .filter(|magnitude| (0.0..1e15).contains(magnitude));
        direction.unwrap_or(-self.units.up.vector())
            * magnitude.unwrap_or(9.81 / self.units.meters_per_unit)
    }

    /// Each body falls as its `simulationOwner` has it, and meets only the bodies of that scene. The
    /// stage's gravity is the strongest that any body feels.
    pub(super) fn share_among_physics_scenes(&mut self, prims: &[Prim]) {
        let scenes: Vec<&Prim> = prims.iter().filter(|at| at.kind() == "PhysicsScene").collect();
        let gravities: Vec<Vec3> = scenes.iter().map(|scene| self.gravity(scene)).collect();
        self.builder.scene.gravity = gravities.first().copied();
        if scenes.len() < 2 {
            return;
        }
        let owners_of = |prim: &Prim| {
            let named = prim.targets("physics:simulationOwner");
            let find = |path: &String| scenes.iter().position(|scene| scene.path() == path);
            let owners: Vec<usize> = named.iter().filter_map(find).collect();
            if owners.len() < named.len() {
                prim.omit_from_stage("a `simulationOwner` that is no PhysicsScene");
            }
            if owners.is_empty() { vec![0] } else { owners }
        };
        let owners: Vec<Vec<usize>> = self.body_prims.iter().map(owners_of).collect();
        let distinct: BTreeSet<&Vec<usize>> = owners.iter().collect();
        let bodies = &mut self.builder.scene.bodies;
        let falling = bodies.iter().zip(&owners).filter(|(body, _)| body.is_dynamic());
        let strongest = (falling.map(|(_, owners)| gravities[owners[0]]))
            .reduce(|a, b| if b.norm() > a.norm() { b } else { a })
            .unwrap_or(gravities[0]);
        let group = |owners: &Vec<usize>| format!("scenes {owners:?}");
        for ((body, prim), own) in bodies.iter_mut().zip(&self.body_prims).zip(&owners) {
            let apart = distinct.iter().filter(|other| !other.iter().any(|at| own.contains(at)));
            body.filter.avoids.extend(apart.map(|other| group(other)));
            body.filter.groups.push(group(own));
            let gravity = gravities[own[0]];
            if body.is_dynamic() && gravity != strongest {
                body.gravity_scale = gravity.dot(&strongest) / strongest.norm_squared();
                if (gravity - strongest * body.gravity_scale).norm() > 1e-6 * gravity.norm() {
                    prim.omit_from_stage(
                        "gravity at an angle to that of the strongest PhysicsScene",
                    );
                }
            }
        }
        self.builder.scene.gravity = Some(strongest);
    }

    pub(super) fn seconds(&self, code: f64) -> f64 {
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

    /// A flag at the start, and at each later one of `codes` at which it changes. Empty if it never does.
    pub(super) fn changes(
        &self,
        prim: &Prim,
        mut codes: Vec<f64>,
        flag: impl Fn(&Prim) -> bool,
    ) -> Vec<(f64, bool)> {
        codes.retain(|&code| code > prim.time);
        if codes.is_empty() {
            return Vec::new();
        }
        codes.push(prim.time);
        codes.sort_by(f64::total_cmp);
        let mut changes: Vec<_> =
            codes.into_iter().map(|code| (self.seconds(code), flag(&prim.at(code)))).collect();
        changes.dedup_by_key(|(_, flag)| *flag);
        if changes.len() > 1 { changes } else { Vec::new() }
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

    /// A mass or a density, which counts only under the schema that declares it.
    fn of_mass_api(&self, prim: &Prim, name: &str) -> Option<f64> {
        self.in_kilograms(prim, name).filter(|_| prim.has("PhysicsMassAPI"))
    }

    fn distribution(&self, prim: &Prim) -> MassDistribution {
        let vector = |name: &str| prim.vector(name).filter(|_| prim.has("PhysicsMassAPI"));
        let moments = vector("physics:diagonalInertia");
        if moments.is_some_and(|moments| moments.min() <= 0.0 && moments.max() > 0.0) {
            prim.omit_from_stage("a `physics:diagonalInertia` with a moment of zero or less");
        }
        let moments = moments.filter(|moments| moments.min() > 0.0);
        let axes = prim.rotation("physics:principalAxes").unwrap_or_default();
        MassDistribution {
            world: prim.world(),
            center_of_mass: vector("physics:centerOfMass"),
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
        let is_kinematic = |prim: &Prim| prim.flag("physics:kinematicEnabled").unwrap_or(false);
        let switches =
            self.changes(prim, prim.sample_times("physics:kinematicEnabled"), is_kinematic);
        let [velocity, spin] = prim.as_instance().map_or([None; 2], PointInstance::velocities);
        RigidBody {
            is_enabled: prim.flag("physics:rigidBodyEnabled").unwrap_or(true),
            is_kinematic: switches.is_empty() && is_kinematic(prim),
            kinematic_switches: switches,
            velocity: outer * velocity.or(prim.vector("physics:velocity")).unwrap_or_default(),
            angular_velocity: axes
                * spin.or(prim.vector("physics:angularVelocity")).unwrap_or_default(),
            mass: self.of_mass_api(prim, "physics:mass"),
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
        let material = prim.bound(&["physics", ""], |material| material.has("PhysicsMaterialAPI"));
        // A body's density does not reach into another body below it.
        let body = self.rigid_body_above(prim).map_or("", |at| self.body_prims[at].path());
        let density = prim
            .ancestors()
            .take_while(|ancestor| ancestor.path().len() >= body.len())
            .find_map(|holder| self.of_mass_api(&holder, "physics:density"))
            .or_else(|| self.in_kilograms(material.as_ref()?, "physics:density"));
        Some(Collider {
            approximation: holder.text("physics:approximation").unwrap_or("none".to_owned()),
            mass: self.of_mass_api(prim, "physics:mass"),
            density,
            distribution: self.distribution(prim),
            material: material.map(|material| {
                let [sliding, sticking] = ["physics:dynamicFriction", "physics:staticFriction"]
                    .map(|name| material.number(name));
                if sticking.zip(sliding).is_some_and(|(sticking, sliding)| sticking > sliding) {
                    material.omit_from_stage("a static friction above the dynamic one");
                }
                let friction = sliding.or(sticking);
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
