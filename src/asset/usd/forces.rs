//! PhysX's force prims.

use super::Reader;
use super::physics::{Motion, NOT_SIMULATED};
use super::prim::Prim;
use crate::math::Vec3;

#[derive(Debug)]
pub struct StageForce {
    pub path: String,
    pub target: usize,
    pub force: Vec<(f64, Vec3)>,
    pub torque: Vec<(f64, Vec3)>,
    pub is_enabled: Vec<(f64, bool)>,
    /// Its frame within its target's prim. Never empty.
    pub frame: Motion,
    pub is_acceleration: bool,
    pub is_in_world_axes: bool,
}

impl Reader {
    pub(super) fn add_force(&mut self, prim: &Prim) {
        let Some((target, body)) =
            self.owner(prim).and_then(|at| Some((at, prim.other(&self.stage.things[at].path)?)))
        else {
            return self.draft.omit(format!(
                "the force `{}` {NOT_SIMULATED}: it lies under no rigid body",
                prim.path()
            ));
        };
        let vectors =
            |name: &str| self.sampled(prim, name, |own| own.vector(name).unwrap_or_default());
        let within =
            |own: &Prim| body.at(own.time).world().try_inverse().unwrap_or_default() * own.world();
        let is_acceleration = prim.text("physxForce:mode").as_deref() != Some("force");
        let mass = if is_acceleration { 1.0 } else { self.stage.kilograms_per_unit };
        let [force, torque] = ["physxForce:force", "physxForce:torque"]
            .map(|name| vectors(name).into_iter().map(|(time, own)| (time, own * mass)).collect());
        self.stage.forces.push(StageForce {
            path: prim.path().to_owned(),
            target,
            force,
            torque,
            is_enabled: self.sampled(prim, "physxForce:forceEnabled", |own| {
                own.flag("physxForce:forceEnabled").unwrap_or(true)
            }),
            frame: Some(self.motion(prim, within))
                .filter(|frames| !frames.is_empty())
                .unwrap_or(vec![(0.0, within(prim))]),
            is_acceleration,
            is_in_world_axes: prim.flag("physxForce:worldFrameEnabled").unwrap_or(false),
        });
    }
}
