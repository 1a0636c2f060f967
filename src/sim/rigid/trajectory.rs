//! A body's path through one step, from the states at its two ends.

use super::free_flight;
use crate::math::Vec3;
use crate::sim::engine::Engine;
use crate::sim::state::{MassProperties, RigidState, exp, log};

/// Lasting contacts change a body's velocity by at most this many times what its forces would.
const MAX_CONTACT_ACCELERATION_RATIO: f64 = 2.0;

#[derive(Clone, Copy, Default)]
pub(super) struct StepTrajectory {
    /// From the start of the step.
    time: f64,
    state: RigidState,
    pub acceleration: Vec3,
    /// How fast it moves and turns beyond what its velocities show, as when it is pushed out of an overlap.
    drift: Vec3,
    turning: Vec3,
    angular_acceleration: Vec3,
    /// The torque on it, if it tumbles freely.
    torque: Option<Vec3>,
}

impl StepTrajectory {
    pub fn steady(state: RigidState) -> StepTrajectory {
        StepTrajectory { state, turning: state.angular_velocity, ..StepTrajectory::default() }
    }

    /// That of the last step.
    pub fn of(at: usize, engine: &Engine) -> StepTrajectory {
        let (body, seconds) = (&engine.bodies()[at], engine.seconds());
        let (mut start, end) = (body.start, body.state);
        if !body.has_moved {
            return StepTrajectory::steady(end);
        }
        let is_free = body.mass.inverse_mass > 0.0 && free_flight::is_free(body);
        // The engine may have stopped it abruptly. An impact must not stop it a second time.
        let pull = engine.gravity_on(at) + body.applied.linear * body.mass.inverse_mass;
        let change = (end.velocity - start.velocity).norm();
        if engine.has_loaded_contact(at) {
            start.angular_velocity = end.angular_velocity;
            if change > MAX_CONTACT_ACCELERATION_RATIO * pull.norm() * seconds {
                start.velocity = end.velocity;
            }
        }
        let mean_spin = (start.angular_velocity + end.angular_velocity) / 2.0;
        // Past a radian the ends no longer say which way it turned.
        let is_fast = mean_spin.norm_squared() * seconds * seconds > 1.0;
        let momenta = || [start, end].map(|state| body.mass.momentum(&state).angular);
        StepTrajectory {
            time: 0.0,
            state: start,
            acceleration: (end.velocity - start.velocity) / seconds,
            drift: (end.center - start.center) / seconds - (start.velocity + end.velocity) / 2.0,
            turning: if is_fast {
                mean_spin
            } else {
                log(&(end.rotation / start.rotation)) / seconds
            },
            angular_acceleration: (end.angular_velocity - start.angular_velocity) / seconds,
            torque: (is_free && !body.mass.is_isotropic)
                .then(momenta)
                .map(|[a, b]| (b - a) / seconds),
        }
    }

    pub fn at(&self, time: f64, mass: &MassProperties) -> RigidState {
        let (start, seconds) = (&self.state, time - self.time);
        match self.torque {
            _ if seconds == 0.0 => *start,
            Some(torque) => free_flight::after(start, mass, self.acceleration, torque, seconds),
            None => RigidState {
                center: self.center(time),
                rotation: exp(self.turning * seconds) * start.rotation,
                velocity: self.velocity(time),
                angular_velocity: start.angular_velocity + self.angular_acceleration * seconds,
            },
        }
    }

    /// As [`Self::at`], given its state at an earlier time. To follow a fast tumble from its start
    /// costs as much as it has turned.
    pub fn later(
        &self,
        (then, state): (f64, &RigidState),
        time: f64,
        mass: &MassProperties,
    ) -> RigidState {
        match self.torque {
            Some(torque) if self.spin() * (then - self.time) > 1.0 => {
                free_flight::after(state, mass, self.acceleration, torque, time - then)
            }
            _ => self.at(time, mass),
        }
    }

    /// That of a part which breaks off at `time`, when the body is in `state`. `offset` is from the
    /// body's centre to the part's, in the body's axes.
    pub fn of_part(
        &self,
        time: f64,
        state: &RigidState,
        offset: Vec3,
        is_free: bool,
    ) -> StepTrajectory {
        StepTrajectory {
            time,
            state: state.at(state.center + state.rotation * offset),
            angular_acceleration: Vec3::zeros(),
            turning: state.angular_velocity,
            torque: is_free.then(Vec3::zeros),
            ..*self
        }
    }

    pub fn center(&self, time: f64) -> Vec3 {
        let seconds = time - self.time;
        self.state.center
            + (self.state.velocity + self.drift + self.acceleration * (seconds / 2.0)) * seconds
    }

    pub fn velocity(&self, time: f64) -> Vec3 {
        self.state.velocity + self.acceleration * (time - self.time)
    }

    /// About how fast it turns, in rad/s.
    pub fn spin(&self) -> f64 {
        self.turning.norm_squared().max(self.state.angular_velocity.norm_squared()).sqrt()
    }

    /// Goes on from `state`, which it has at `time`, with a change of its two velocities.
    pub fn apply_velocity_change(
        &mut self,
        time: f64,
        state: RigidState,
        [push, twist]: [Vec3; 2],
    ) {
        let (velocity, angular_velocity) = (state.velocity + push, state.angular_velocity + twist);
        (self.time, self.state) = (time, RigidState { velocity, angular_velocity, ..state });
        self.turning += twist;
    }
}
