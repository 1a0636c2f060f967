//! Gives back the motion that `f32` positions round away.
//!
//! At 1 km from the origin neighbouring `f32` values are 0.06 mm apart, and a body at 1 cm/s moves
//! less than half of that in a substep: the engine would hold it still. So what it should have
//! moved is summed in `f64`, and handed over once it is large enough to stick.

use rapier3d::prelude::PhysicsWorld;

use super::rigid::RigidBodies;
use crate::math::Vec3;
use crate::mesh::{from_engine, to_engine};

/// The engine's four Euler substeps move a body at its starting velocity plus this share of the
/// step's change in velocity.
const SHARE_OF_CHANGE: f64 = 0.625;
/// Less than this, in metres, is not worth disturbing the engine for.
const LEAST_HANDED_OVER: f64 = 1e-4;

#[derive(Clone, Copy, Default)]
pub(super) struct Rounding {
    /// The centre of mass and velocity as the step began.
    before: [Vec3; 2],
    /// How far the body truly is beyond where the engine has it, in the engine's units.
    pub owed: Vec3,
}

impl RigidBodies<'_> {
    pub fn note_positions(&mut self, world: &PhysicsWorld) {
        for (rounding, handle) in self.rounding.iter_mut().zip(&self.handles) {
            if let Some(body) = handle.map(|handle| &world.bodies[handle]) {
                rounding.before = [body.center_of_mass(), body.linvel()].map(from_engine);
            }
        }
    }

    pub fn restore_rounded_motion(&mut self, world: &mut PhysicsWorld) {
        let step = f64::from(world.integration_parameters.dt);
        let unit = world.integration_parameters.length_unit * self.skin.share;
        for (rounding, handle) in self.rounding.iter_mut().zip(&self.handles) {
            let Some(handle) = *handle else { continue };
            let (body, [start, old]) = (&world.bodies[handle], rounding.before);
            // Moving a body wakes its neighbours, so one that is slow enough to sleep is left alone.
            let drowsy = body.activation().normalized_linear_threshold * unit;
            if !body.is_dynamic() || body.is_sleeping() || body.linvel().length() < drowsy {
                continue;
            }
            let undamped =
                from_engine(body.linvel()) * (1.0 + step * f64::from(body.linear_damping()));
            let lost = start + (old + (undamped - old) * SHARE_OF_CHANGE) * step
                - from_engine(body.center_of_mass());
            // A difference that rounding cannot explain is a contact's doing, and is right.
            let grain = start.abs() * (4.0 * f64::from(f32::EPSILON));
            rounding.owed +=
                lost.zip_map(&grain, |lost, grain| if lost.abs() <= grain { lost } else { 0.0 });
            if rounding
                .owed
                .abs()
                .zip_map(&grain, |owed, grain| owed - grain.max(LEAST_HANDED_OVER))
                .max()
                > 0.0
            {
                let true_position = from_engine(body.translation()) + rounding.owed;
                world.bodies[handle].set_translation(to_engine(true_position), false);
                rounding.owed = true_position - from_engine(to_engine(true_position));
            }
        }
    }
}
