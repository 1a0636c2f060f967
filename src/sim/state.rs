//! A rigid body's state and mass, in SI units and `f64`.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use crate::math::{Mat3, Pose, Rotation, Vec3, place, pose, rotation_of};
use crate::model::Body;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct RigidState {
    /// The centre of mass.
    pub center: Vec3,
    pub rotation: Rotation,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

impl RigidState {
    pub fn at_rest(body: &Body, pose: &Pose) -> RigidState {
        RigidState {
            center: place(pose, body.inertia.center),
            rotation: pose.rotation,
            ..RigidState::default()
        }
    }

    /// The frame at the centre of mass.
    pub fn frame(&self) -> Pose {
        pose(self.center, self.rotation)
    }

    /// The frame that the body was written in.
    pub fn pose(&self, body: &Body) -> Pose {
        pose(self.center - self.rotation * body.inertia.center, self.rotation)
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(&(point - self.center))
    }

    /// The same motion, about another centre.
    pub fn at(&self, center: Vec3) -> RigidState {
        RigidState { center, velocity: self.velocity_at(center), ..*self }
    }

    /// No point within `reach` of the centre is faster.
    pub fn top_speed(&self, reach: f64) -> f64 {
        self.velocity.norm() + self.angular_velocity.norm() * reach
    }
}

/// A force and a torque, or an impulse and an angular impulse.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Wrench {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Wrench {
    /// The same about another point, from which the present one lies at `lever`.
    pub fn shifted(self, lever: Vec3) -> Wrench {
        Wrench { angular: self.angular + lever.cross(&self.linear), ..self }
    }

    pub fn of_force(linear: Vec3) -> Wrench {
        Wrench { linear, angular: Vec3::zeros() }
    }

    pub fn of_torque(angular: Vec3) -> Wrench {
        Wrench { linear: Vec3::zeros(), angular }
    }
}

impl Add for Wrench {
    type Output = Wrench;

    fn add(self, other: Wrench) -> Wrench {
        Wrench { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl AddAssign for Wrench {
    fn add_assign(&mut self, other: Wrench) {
        *self = *self + other;
    }
}

impl Mul<f64> for Wrench {
    type Output = Wrench;

    fn mul(self, factor: f64) -> Wrench {
        Wrench { linear: self.linear * factor, angular: self.angular * factor }
    }
}

impl Neg for Wrench {
    type Output = Wrench;

    fn neg(self) -> Wrench {
        self * -1.0
    }
}

impl Sub for Wrench {
    type Output = Wrench;

    fn sub(self, other: Wrench) -> Wrench {
        self + -other
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MassProperties {
    pub mass: f64,
    /// 0 for what no push moves.
    pub inverse_mass: f64,
    /// The principal moments of inertia, and their axes in the body's frame.
    pub moments: Vec3,
    pub axes: Rotation,
    /// Its moments are equal, as a ball's or a cube's are, so its axes do not matter.
    pub is_isotropic: bool,
}

impl MassProperties {
    pub fn of(body: &Body) -> MassProperties {
        let (mass, scale) = (body.inertia.mass, body.inertia.tensor.trace());
        let tensor = (body.inertia.tensor / scale)
            .map(|entry| if entry.abs() < 1e-12 { 0.0 } else { entry });
        let (moments, axes) = match body.is_dynamic() {
            true => {
                let eigen = tensor.symmetric_eigen();
                let [x, y] = [0, 1].map(|axis| Vec3::from(eigen.eigenvectors.column(axis)));
                (eigen.eigenvalues * scale, rotation_of(Mat3::from_columns(&[x, y, x.cross(&y)])))
            }
            false => (Vec3::repeat(f64::INFINITY), Rotation::identity()),
        };
        MassProperties {
            mass,
            inverse_mass: if body.is_dynamic() { 1.0 / mass } else { 0.0 },
            is_isotropic: moments.min() >= (1.0 - 1e-9) * moments.max(),
            moments,
            axes,
        }
    }

    pub fn angular_momentum(&self, rotation: &Rotation, spin: Vec3) -> Vec3 {
        self.scaled_by(self.moments, rotation, spin)
    }

    /// The angular velocity that an angular momentum gives it.
    pub fn spin(&self, rotation: &Rotation, momentum: Vec3) -> Vec3 {
        self.scaled_by(self.moments.map(f64::recip), rotation, momentum)
    }

    fn scaled_by(&self, moments: Vec3, rotation: &Rotation, vector: Vec3) -> Vec3 {
        if self.is_isotropic {
            return vector * moments.x;
        }
        let axes = rotation * self.axes;
        axes * axes.inverse_transform_vector(&vector).component_mul(&moments)
    }

    /// The linear and the angular momentum, about the centre of mass.
    pub fn momentum(&self, state: &RigidState) -> Wrench {
        let angular = self.angular_momentum(&state.rotation, state.angular_velocity);
        Wrench { linear: state.velocity * self.mass, angular }
    }

    pub fn kinetic_energy(&self, state: &RigidState) -> f64 {
        let Wrench { linear, angular } = self.momentum(state);
        (linear.dot(&state.velocity) + angular.dot(&state.angular_velocity)) / 2.0
    }

    /// The state after an impulse about the centre of mass that came `since` seconds ago.
    pub fn after_impulse(&self, state: &RigidState, impulse: Wrench, since: f64) -> RigidState {
        let (push, twist) =
            (impulse.linear * self.inverse_mass, self.spin(&state.rotation, impulse.angular));
        RigidState {
            center: state.center + push * since,
            rotation: exp(twist * since) * state.rotation,
            velocity: state.velocity + push,
            angular_velocity: state.angular_velocity + twist,
        }
    }
}

/// The rotation about a vector by its length.
pub(super) fn exp(turn: Vec3) -> Rotation {
    let square = turn.norm_squared() / 4.0;
    // Below 0.1 rad the series is exact in `f64`, and several times quicker.
    let (sinc, cos) = if square < 0.0025 {
        let series =
            |[a, b, c, d]: [f64; 4]| 1.0 - square * (a - square * (b - square * (c - square * d)));
        let sinc = series([1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0, 1.0 / 362_880.0]);
        (sinc, series([0.5, 1.0 / 24.0, 1.0 / 720.0, 1.0 / 40_320.0]))
    } else {
        let (sin, cos) = libm::sincos(square.sqrt());
        (sin / square.sqrt(), cos)
    };
    Rotation::new_unchecked(nalgebra::Quaternion::from_parts(cos, turn * (sinc / 2.0)))
}

/// A rotation's axis times its angle, the short way round.
pub(super) fn log(rotation: &Rotation) -> Vec3 {
    let (vector, square) = (rotation.imag(), rotation.imag().norm_squared());
    let ratio = match square < 1e-4 {
        true => 1.0 + square * (1.0 / 6.0 + square * (3.0 / 40.0 + square * (5.0 / 112.0))),
        false => libm::atan2(square.sqrt(), rotation.w.abs()) / square.sqrt(),
    };
    vector * (2.0 * ratio).copysign(rotation.w)
}
