//! Dynamic bodies that are kinematic for a time.

use rapier3d::prelude::RigidBodyType;

use crate::math::Vec3;
use crate::model::{Body, Motion, Role};
use crate::sim::engine::Engine;
use crate::sim::state::{MassProperties, RigidState, log};

impl Engine<'_> {
    /// Makes each such body what it is from `time` on. One that is let go keeps its velocity, and
    /// one that is taken up again returns to its path at once.
    pub fn switch_kinematic_bodies(&mut self, time: f64) {
        for at in self.switching.clone() {
            let body = &self.model.bodies[at];
            let (Some(track), Some(motion)) = (&body.is_kinematic, &body.motion) else { continue };
            // Each starts out held, so that one that is released at once is let go as any other is.
            let is_new = body.is_released && !self.has_started;
            let is_kinematic = is_new || track.at(time) && !self.bodies[at].is_released;
            if !self.bodies[at].is_present || is_kinematic != self.is_free(at) {
                continue;
            }
            self.loosen_joints(at);
            let rigid = &mut self.bodies[at];
            rigid.mass = MassProperties::of(body);
            let mut kind = RigidBodyType::Dynamic;
            if is_kinematic {
                kind = RigidBodyType::KinematicPositionBased;
                (rigid.mass.inverse_mass, rigid.mass.moments) = (0.0, Vec3::repeat(f64::INFINITY));
                rigid.state = RigidState::at_rest(body, &motion.at(time).pose);
            } else if body.is_released {
                [rigid.state.velocity, rigid.state.angular_velocity] =
                    velocities_at_release(body, motion, time);
            }
            self.world.bodies[rigid.handle].set_body_type(kind, true);
            rigid.write(&mut self.world, true);
            self.world
                .bodies
                .propagate_modified_body_positions_to_colliders(&mut self.world.colliders);
            (rigid.start, self.is_disturbed) = (rigid.state, true);
        }
        self.has_started = true;
    }

    /// It moves freely from the next switch on.
    pub fn release(&mut self, at: usize) {
        self.bodies[at].is_released = true;
    }
}

/// Those with which its motion arrives at `time`, and its starting velocities besides.
fn velocities_at_release(body: &Body, motion: &Motion, time: f64) -> [Vec3; 2] {
    const INSTANT: f64 = 1e-6;
    // It is let go at the first step after its release, when its keyframes may have ended.
    let scheduled = body.is_kinematic.iter().flat_map(|track| track.times()).filter(|&it| it > 0.0);
    let end = scheduled.fold(time, f64::min).max(INSTANT);
    let [from, to] =
        [end - INSTANT, end].map(|time| RigidState::at_rest(body, &motion.at(time).pose));
    let own = [to.center - from.center, log(&(to.rotation / from.rotation))]
        .map(|change| change / INSTANT);
    match body.role {
        Role::Dynamic(start) => [own[0] + start.velocity, own[1] + start.angular_velocity],
        _ => own,
    }
}
