//! Reading and changing a simulation between its steps.

use std::collections::BTreeMap;

use super::state::{RigidState, Wrench};
use super::{Simulation, rigid, threads};
use crate::math::{Pose, Vec3};
use crate::model::{MatterId, SoftBody};
use crate::recording::ContactEvent;

/// A soft body as it is now, all its pieces together.
pub struct SoftBodyMeasurements {
    pub particles: usize,
    pub center: Vec3,
    pub volume: f64,
    pub rest_volume: f64,
}

/// What a joint's motor aims at, in place of the scene's tracks.
#[derive(Clone, Copy, Default)]
pub struct Drive {
    pub position: Option<f64>,
    pub velocity: Option<f64>,
}

impl Simulation<'_> {
    pub fn pose(&self, body: usize) -> Pose {
        rigid::body_state(&self.engine, body, self.time()).pose
    }

    /// That of its centre of mass, and its angular one.
    pub fn velocities(&self, body: usize) -> [Vec3; 2] {
        let state = rigid::body_state(&self.engine, body, self.time());
        [state.velocity, state.angular_velocity]
    }

    /// Whether it is in the world, and moves freely by itself.
    pub fn is_free(&self, body: usize) -> bool {
        let is_alone = self.engine.changed_definition(body).is_none();
        self.engine.bodies()[body].is_present && self.engine.is_free(body) && is_alone
    }

    /// It must be free, and [`Self::commit_states`] must follow before the next step.
    pub fn set_state(&mut self, body: usize, pose: &Pose, [velocity, angular_velocity]: [Vec3; 2]) {
        let state = RigidState {
            velocity,
            angular_velocity,
            ..RigidState::at_rest(&self.engine.model.bodies[body], pose)
        };
        self.engine.set_state(body, state, true);
        self.matter.rigid.on_spawn(body);
    }

    /// Hands the engine the states that were set. All at once, since a mechanism may only fit its joints with all of them.
    pub fn commit_states(&mut self) {
        self.engine.commit();
    }

    /// About its centre of mass, until it is set again.
    pub fn hold_force(&mut self, body: usize, linear: Vec3, angular: Vec3) {
        self.matter.rigid.forces.held.insert(body, Wrench { linear, angular });
    }

    /// Its coordinates and their rates.
    pub fn joint_state(&self, joint: usize) -> [[f64; 6]; 2] {
        let frames = self.engine.joint_frames(joint, |end| self.engine.bodies()[end].state);
        [self.engine.joint_position(joint, &frames), frames.rates(&self.engine.model.joints[joint])]
    }

    pub fn drive(&mut self, joint: usize, drive: Drive) {
        self.engine.drives.insert(joint, drive);
    }

    /// Those that went on in the last step, each with its impulse in that step.
    pub fn contacts(&self) -> Vec<(ContactEvent, f64)> {
        let mut impulses = BTreeMap::<usize, f64>::new();
        self.contacts
            .last_step
            .iter()
            .for_each(|&(at, _, impulse)| *impulses.entry(at).or_default() += impulse);
        impulses.into_iter().map(|(at, impulse)| (self.contacts.list[at], impulse)).collect()
    }

    pub fn outcome_times(&self) -> &[Option<f64>] {
        &self.triggers.outcome_times
    }

    pub fn has_soft_body(&self, at: usize) -> bool {
        self.engine.soft_body(at).is_present()
    }

    pub fn soft_body(&self, at: usize) -> &SoftBody {
        self.engine.soft_body(at).body()
    }

    pub fn soft_reading(&self, at: usize) -> SoftBodyMeasurements {
        let soft = self.engine.soft_body(at);
        let [volume, rest_volume] = soft.volumes();
        SoftBodyMeasurements {
            particles: soft.count(),
            center: soft.center()[0],
            volume,
            rest_volume,
        }
    }

    /// `None` if there is no such particle.
    pub fn soft_position(&self, at: usize, particle: usize) -> Option<Vec3> {
        let soft = self.engine.soft_body(at);
        (particle < soft.count()).then(|| soft.position(particle as u32))
    }

    /// `None` if there is no such particle.
    pub fn set_pinned(&mut self, at: usize, particle: usize, is_pinned: bool) -> Option<()> {
        let (time, count) = (self.time(), self.engine.soft_body(at).count());
        (particle < count).then(|| self.engine.set_pinned(at, particle as u32, is_pinned, time))
    }

    pub fn remove_soft_body(&mut self, at: usize) {
        self.engine.remove(MatterId::SoftBody(at), self.time());
    }

    /// Builds it anew. `None` if its cells are too small for the units that the engine runs in.
    pub fn replace_soft_body(&mut self, at: usize, body: SoftBody) -> Option<()> {
        threads::fit_pool_to(&body, &mut self.engine.pool);
        self.engine.replace_soft_body(at, body, self.time())
    }

    /// Gives it the material, limit, pins and forces of `body`, and leaves its state alone.
    pub fn retune_soft_body(&mut self, at: usize, body: SoftBody) {
        threads::fit_pool_to(&body, &mut self.engine.pool);
        self.engine.retune_soft_body(at, body, self.time());
    }
}
