//! Free flight, in `f64`. The engine's Euler substeps put a falling body half a substep ahead, turn
//! a spinning one too little, and round away slow motion, so for what touches nothing they are replaced.

use crate::math::Vec3;
use crate::sim::engine::{Engine, RigidBody};
use crate::sim::state::{MassProperties, RigidState, exp};

/// The most that a tumbling body's axes wander in one part of its turn, in radians. Its energy then
/// wavers by under 0.01 %, and does not drift.
const MAX_WANDER: f64 = 0.03;
const MAX_PARTS: f64 = 256.0;

/// Whether only its weight and the forces on it acted in the last step.
pub(super) fn is_free(body: &RigidBody) -> bool {
    !body.is_joined && body.loads.is_empty() && !body.is_held_by_soft
}

pub(super) fn integrate_free_bodies(engine: &mut Engine) {
    let seconds = engine.seconds();
    for at in 0..engine.bodies().len() {
        let body = &engine.bodies()[at];
        if !body.has_moved || !is_free(body) || body.mass.inverse_mass == 0.0 {
            continue;
        }
        // The constant rate of change that ends as `y' = rate - damping y` does.
        let damped = |rate: Vec3, value: Vec3, damping: f64| match damping * seconds {
            0.0 => rate,
            decay => (rate - value * damping) * (-libm::expm1(-decay) / decay),
        };
        let pull = engine.gravity_on(at) + body.applied.linear * body.mass.inverse_mass;
        let acceleration = damped(pull, body.start.velocity, body.dampings[0]);
        let momentum = body.mass.momentum(&body.start).angular;
        let torque = damped(body.applied.angular, momentum, body.dampings[1]);
        let state = after(&body.start, &body.mass, acceleration, torque, seconds);
        // Moving a body wakes its neighbours.
        if state != body.start {
            engine.set_state(at, state, false);
        }
    }
}

/// Under a constant acceleration and torque.
///
/// The turn is split into those of a ball and two symmetric tops, each exact (McLachlan, 1993), which
/// keeps angular momentum. For a ball, a cube or a cylinder with no torque there is no error at all.
pub(super) fn after(
    start: &RigidState,
    mass: &MassProperties,
    acceleration: Vec3,
    torque: Vec3,
    seconds: f64,
) -> RigidState {
    let first = mass.angular_momentum(&start.rotation, start.angular_velocity);
    let (momentum, mut rotation) = (first + torque * (seconds / 2.0), start.rotation);
    let [least, greatest] = [mass.moments.imin(), mass.moments.imax()];
    let middle = mass.moments[if least == greatest { 0 } else { 3 - least - greatest }];
    if !mass.is_isotropic {
        let excess = [least, greatest].map(|axis| 1.0 / mass.moments[axis] - 1.0 / middle);
        let wander = (excess[0] * excess[1]).abs().sqrt() * momentum.norm() * seconds;
        let parts = (wander / MAX_WANDER).ceil().clamp(1.0, MAX_PARTS);
        let axes = [least, greatest].map(|axis| mass.axes * Vec3::ith(axis, 1.0));
        for _ in 0..parts as usize {
            for (top, share) in [(0, 0.5), (1, 1.0), (0, 0.5)] {
                let along = momentum.dot(&(rotation * axes[top]));
                rotation *= exp(axes[top] * (excess[top] * along * share * seconds / parts));
            }
        }
    }
    rotation = exp(momentum * (seconds / middle)) * rotation;
    rotation.renormalize_fast();
    RigidState {
        center: start.center + (start.velocity + acceleration * (seconds / 2.0)) * seconds,
        velocity: start.velocity + acceleration * seconds,
        angular_velocity: mass.spin(&rotation, first + torque * seconds),
        rotation,
    }
}
