//! Dynamic bodies that are kinematic for a time.

use rapier3d::prelude::RigidBodyType;

use crate::math::Vec3;
use crate::sim::engine::Engine;
use crate::sim::state::{MassProperties, RigidState};

impl Engine<'_> {
    /// Makes each such body what it is from `time` on. One that is let go keeps its velocity, and
    /// one that is taken up again returns to its path at once.
    pub fn switch_kinematic_bodies(&mut self, time: f64) {
        for (rigid, body) in self.bodies.iter_mut().zip(&self.model.bodies) {
            let (Some(track), Some(motion)) = (&body.is_kinematic, &body.motion) else { continue };
            let is_kinematic = track.at(time);
            if !rigid.is_present || is_kinematic == (rigid.mass.inverse_mass == 0.0) {
                continue;
            }
            rigid.mass = MassProperties::of(body);
            let mut kind = RigidBodyType::Dynamic;
            if is_kinematic {
                kind = RigidBodyType::KinematicPositionBased;
                (rigid.mass.inverse_mass, rigid.mass.moments) = (0.0, Vec3::repeat(f64::INFINITY));
                rigid.state = RigidState::at_rest(body, &motion.at(time).pose);
            }
            self.world.bodies[rigid.handle].set_body_type(kind, true);
            rigid.write(&mut self.world, true);
            self.world
                .bodies
                .propagate_modified_body_positions_to_colliders(&mut self.world.colliders);
            (rigid.start, self.is_disturbed) = (rigid.state, true);
        }
    }
}
