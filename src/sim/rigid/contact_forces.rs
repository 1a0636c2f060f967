//! The net force that contacts put on each rigid body: the change of its momentum that nothing else explains.
//!
//! So it counts friction, impacts and soft bodies alike, and holds while a body sleeps.

use super::joint_loads::JointLoads;
use crate::math::Vec3;
use crate::model::MatterId;
use crate::recording::{Recording, channel};
use crate::sim::contact_log::ContactLog;
use crate::sim::engine::Engine;

pub(super) struct ContactForces {
    /// As the step began, until the step is counted.
    velocities: Vec<Option<Vec3>>,
    /// Since the last frame.
    impulses: Vec<Vec3>,
}

impl ContactForces {
    pub fn new(engine: &Engine) -> ContactForces {
        let count = engine.bodies().len();
        ContactForces { velocities: vec![None; count], impulses: vec![Vec3::zeros(); count] }
    }

    pub fn begin_step(&mut self, engine: &Engine) {
        self.velocities
            .iter_mut()
            .zip(engine.bodies())
            .for_each(|(velocity, body)| *velocity = Some(body.state.velocity));
    }

    /// For a fragment that has taken a body's place during the step.
    pub fn restart(&mut self, at: usize, engine: &Engine) {
        self.velocities[at] = Some(engine.bodies()[at].start.velocity);
    }

    pub fn end_step(&mut self, engine: &Engine, loads: &JointLoads, contacts: &ContactLog) {
        let seconds = engine.seconds();
        for owner in contacts.touches().flat_map(|(owners, ..)| owners) {
            let MatterId::Body(at) = owner else { continue };
            let body = &engine.bodies()[at];
            let Some(before) = self.velocities[at].take().filter(|_| body.mass.inverse_mass > 0.0)
            else {
                continue;
            };
            let after = body.state.velocity;
            let free = engine.gravity_on(at) - (before + after) * (body.dampings[0] / 2.0);
            let mut impulse =
                (after - before - free * seconds) * body.mass.mass - body.applied.linear * seconds;
            for &joint in engine.joints_of(at).iter().filter(|_| body.is_joined) {
                let sign = if engine.joint_ends(joint)[1] == Some(at) { 1.0 } else { -1.0 };
                impulse -= loads.impulse(joint).linear * sign;
            }
            self.impulses[at] += impulse;
        }
    }

    pub fn record(&mut self, fps: f64, recording: &mut Recording) {
        for (at, impulse) in self.impulses.iter_mut().enumerate() {
            recording[MatterId::Body(at)]
                .push(channel::CONTACT_FORCE, std::mem::take(impulse) * fps);
        }
    }
}
