//! Keeps a rolling body on what it rolls on.
//!
//! Through a step the engine follows the point of a body that touched as the step began. On a ball
//! that point rises, so the ball falls, and ends each step moving into the floor at up to 4 cm/s.
//! The gap that the engine sees is shifted, so that it is the true one at the end of the step instead.

use rapier3d::parry::shape::{Shape, TypedShape};
use rapier3d::prelude::{Collider, Pose, Vector};

/// A smaller turn in a step, in radians, tilts a rolling body's velocity by under 0.2 %.
pub(super) const MIN_TURN: f64 = 0.002;
/// The times in a step at which the point's rise is looked at.
const SAMPLES: usize = 4;

/// Corrects the gap at a contact point that circles a round surface's axis.
pub(super) struct RollingGapCorrection {
    /// The circle's radius, as seen along the normal.
    radius: f32,
    /// In radians over the step.
    turn: f32,
}

pub(super) fn is_round(shape: &dyn Shape) -> bool {
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            compound.shapes().iter().any(|(_, part)| is_round(&*part.0))
        }
        TypedShape::Ball(_)
        | TypedShape::Capsule(_)
        | TypedShape::Cylinder(_)
        | TypedShape::Cone(_) => true,
        _ => false,
    }
}

impl RollingGapCorrection {
    /// Of a point on one `piece` of a collider that turns by the vector `turn`. `None` unless that is round.
    pub fn of(
        collider: &Collider,
        piece: u32,
        point: Vector,
        outward: Vector,
        turn: Vector,
    ) -> Option<RollingGapCorrection> {
        let (pose, shape): (Pose, _) = match collider.shape().as_typed_shape() {
            TypedShape::Compound(compound) => {
                let (offset, shape) = compound.shapes().get(piece as usize)?;
                (*collider.position() * *offset, shape.as_typed_shape())
            }
            shape => (*collider.position(), shape),
        };
        let (spoke, turn) = match shape {
            TypedShape::Ball(ball) => (outward * ball.radius, turn),
            TypedShape::Capsule(capsule) => (outward * capsule.radius, turn),
            TypedShape::Cylinder(_) | TypedShape::Cone(_) => {
                (point - pose.translation, turn.project_onto_normalized(pose.rotation * Vector::Y))
            }
            _ => return None,
        };
        let radius = spoke.reject_from_normalized(turn.try_normalize()?).dot(outward);
        (radius > 0.0).then(|| RollingGapCorrection { radius, turn: turn.length() })
    }

    /// What to add to the gap as the step starts, and what to take from it evenly over the step. The
    /// gap is then true at the end, and never less than true before.
    pub fn gap_offsets(&self) -> [f32; 2] {
        let rise = |share: f32| 2.0 * self.radius * libm::sinf(self.turn * share / 2.0).powi(2);
        let last = rise(1.0);
        let mut fall = self.radius * self.turn * libm::sinf(self.turn);
        // Up to a quarter turn the rise is convex, and its tangent is enough.
        for sample in (0..SAMPLES).filter(|_| self.turn > std::f32::consts::FRAC_PI_2) {
            let share = sample as f32 / SAMPLES as f32;
            fall = fall.max((last - rise(share)) / (1.0 - share));
        }
        [fall - last, fall]
    }
}
