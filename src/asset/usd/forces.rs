//! PhysX's force prims.

use super::Reader;
use super::prim::Prim;
use crate::asset::NOT_SIMULATED;
use crate::asset::imported::Force;

impl Reader<'_> {
    pub(super) fn add_force(&mut self, prim: &Prim) {
        let Some((target, body)) =
            self.rigid_body_above(prim).map(|at| (at, self.body_prims[at].clone()))
        else {
            return self.builder.omit(format!(
                "the force `{}` {NOT_SIMULATED}: it lies under no rigid body",
                prim.path()
            ));
        };
        let vectors =
            |name: &str| self.sampled(prim, name, |sample| sample.vector(name).unwrap_or_default());
        let within = |sample: &Prim| {
            body.at(sample.time).world().try_inverse().unwrap_or_default() * sample.world()
        };
        let is_acceleration = prim.text("physxForce:mode").as_deref() != Some("force");
        let mass = if is_acceleration { 1.0 } else { self.units.kilograms_per_unit };
        let [force, torque] = ["physxForce:force", "physxForce:torque"].map(|name| {
            vectors(name).into_iter().map(|(time, vector)| (time, vector * mass)).collect()
        });
        let force = Force {
            path: prim.path().to_owned(),
            target,
            force,
            torque,
            is_enabled: self.sampled(prim, "physxForce:forceEnabled", |sample| {
                sample.flag("physxForce:forceEnabled").unwrap_or(true)
            }),
            frame: Some(self.motion(prim, within))
                .filter(|frames| !frames.is_empty())
                .unwrap_or(vec![(0.0, within(prim))]),
            is_acceleration,
            is_in_world_axes: prim.flag("physxForce:worldFrameEnabled").unwrap_or(false),
        };
        self.builder.scene.forces.push(force);
    }
}
