//! The plane at height 0, on which particles are points with static and kinetic friction.

use super::block::{ParticleBlock, row, set_row};
use super::kernels;
use crate::math::Vec3;
use crate::model::Ground;

/// Slower than this, in m/s, is standing still.
const STILL_SPEED: f64 = 1e-9;

/// Puts back the particles that a step took below the ground. Massless ones have no `surface`,
/// and feel no friction.
pub(super) fn resolve_contacts(
    block: &mut ParticleBlock,
    up: usize,
    surface: Option<Ground>,
    step: f64,
) {
    if kernels::extremes(&block.position[up][..block.length])[0] > 0.0 {
        return;
    }
    block.needs_checks = true;
    for at in 0..block.length {
        if block.position[up][at] > 0.0 {
            continue;
        }
        block.position[up][at] = 0.0;
        // One that is thrown up from the ground is already in the air.
        if let Some(ground) = surface.filter(|_| block.velocity[up][at] <= 0.0) {
            apply_friction(block, at, up, ground, step);
        }
        block.velocity[up][at] = block.velocity[up][at].max(0.0);
    }
}

/// Does the second half of the step again, with the ground's forces in the new acceleration.
fn apply_friction(block: &mut ParticleBlock, at: usize, up: usize, ground: Ground, step: f64) {
    let before = block.before.as_ref().expect("a system with a ground keeps its previous state");
    let (old_velocity, old_acceleration) = (row(&before[1], at), row(&before[2], at));
    let level = |mut vector: Vec3| {
        vector[up] = 0.0;
        vector
    };
    let mut acceleration = row(&block.acceleration, at);
    let grip = ground.friction * (-acceleration[up]).max(0.0);
    acceleration[up] = acceleration[up].max(0.0);

    let (sliding, pull) = (level(old_velocity), level(acceleration));
    acceleration -= match sliding.try_normalize(STILL_SPEED) {
        Some(along) => along * grip.min(pull.norm() + sliding.norm() / step),
        None => pull.try_normalize(STILL_SPEED).unwrap_or_default() * grip.min(pull.norm()),
    };
    let mut velocity = old_velocity + (old_acceleration + acceleration) * (block.seconds[at] / 2.0);
    // Friction stops a slide. It never turns one round.
    if ground.stops_dead && grip > 0.0 && pull.norm() <= grip && velocity.dot(&sliding) <= 0.0 {
        velocity -= level(velocity);
        acceleration -= level(acceleration);
    }
    set_row(&mut block.velocity, at, velocity);
    set_row(&mut block.acceleration, at, acceleration);
}
