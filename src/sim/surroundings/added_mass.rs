//! The fluid that a solid carries with it, as that of an ellipsoid (Lamb, "Hydrodynamics", 114 and 115).
//!
//! With the lift of its spin, this is the part of Andersen, Pesavento and Wang's model of a falling
//! plate (2005) that turns the plate across its path, so that it flutters or tumbles.

use std::f64::consts::PI;

use super::hull::principal_axes;
use super::load::{Flow, Load};
use crate::math::{Mat3, Vec3};
use crate::model::Aerodynamics;
use crate::sim::state::RigidState;

/// The lift of spin, over density, swept volume, spin and speed. At this value a ball's lift
/// coefficient starts out as the ratio of its surface's speed to its own.
const SPIN_LIFT: f64 = 3.0 / 8.0;
/// The least ratio of two radii. The formulas lose their digits for a thinner one, which is no different.
const THINNEST: f64 = 1e-4;

pub(super) struct Ellipsoid {
    /// As columns, in the body's frame.
    axes: Mat3,
    radii: Vec3,
    /// Along and about each axis, for a density of 1.
    masses: Vec3,
    moments: Vec3,
}

impl Ellipsoid {
    /// The one with this mean of `r rᵀ`, but shrunk to no more than `area`. That makes it exact for
    /// a ball and a disk, and keeps a ring from counting as a disk.
    pub fn like(spread: Mat3, area: f64) -> Ellipsoid {
        let (axes, deviations) = principal_axes(spread);
        let radii = deviations.map(|it| it.max(THINNEST * deviations.max()) * 5f64.sqrt());
        let radii = radii * (area / surface_area(radii)).sqrt().min(1.0);
        let (volume, squares) = (4.0 / 3.0 * PI * radii.product(), radii.component_mul(&radii));
        // Lamb's α, β and γ, which sum to 2.
        let shape = Vec3::from_fn(|axis, _| {
            let [b, c] = others(squares, axis);
            2.0 / 3.0 * radii.product() * carlson_rd(b, c, squares[axis])
        });
        let masses = Vec3::from_fn(|axis, _| {
            let [beta, gamma] = others(shape, axis);
            volume * shape[axis] / (beta + gamma)
        });
        let moments = Vec3::from_fn(|axis, _| {
            let ([b, c], [beta, gamma]) = (others(squares, axis), others(shape, axis));
            if (b - c).abs() < 1e-6 * (b + c) {
                return 0.0;
            }
            let moment =
                (b - c).powi(2) * (gamma - beta) / (2.0 * (b - c) + (b + c) * (beta - gamma));
            (volume / 5.0 * moment).max(0.0)
        });
        Ellipsoid { axes, radii, masses, moments }
    }

    /// Its middle diameter.
    pub fn beam(&self) -> f64 {
        2.0 * (self.radii.sum() - self.radii.min() - self.radii.max())
    }

    /// The momentum that a velocity gives the fluid, for a density of 1.
    pub fn momentum(&self, state: &RigidState, velocity: Vec3) -> Vec3 {
        let axes = state.rotation.to_rotation_matrix() * self.axes;
        axes * axes.tr_mul(&velocity).component_mul(&self.masses)
    }

    /// Adds Kirchhoff's forces and the lift of its spin, where it lies at `lever` on a body of `mass`.
    pub fn add_to(&self, load: &mut Load, state: &RigidState, lever: Vec3, mass: f64, flow: &Flow) {
        let axes = state.rotation.to_rotation_matrix() * self.axes;
        let (masses, moments) = (self.masses * flow.density, self.moments * flow.density);
        let turn = state.angular_velocity;
        // In its own axes.
        let [spin, velocity, acceleration] = [
            turn,
            state.velocity + turn.cross(&lever) - flow.velocity,
            flow.acceleration - turn.cross(&turn.cross(&lever)),
        ]
        .map(|vector| axes.tr_mul(&vector));
        let (momentum, speed) = (velocity.component_mul(&masses), velocity.norm());
        let circulation = Vec3::from_fn(|axis, _| {
            let [b, c] = others(self.radii, axis);
            let (arm, rate) = (b.max(c), spin[axis]);
            // Lift stops growing once the rim is about as fast as the flow.
            let share = speed / libm::hypot(speed, rate * arm).max(f64::MIN_POSITIVE);
            4.0 / 3.0 * PI * self.radii[axis] * arm * arm * rate * share
        });
        let lift = SPIN_LIFT * flow.density * flow.lift / Aerodynamics::USUAL_LIFT;
        let force = (spin.cross(&velocity) + acceleration).component_mul(&masses)
            - spin.cross(&momentum)
            + circulation.cross(&velocity) * lift;
        load.push(lever, axes * force);
        load.wrench.angular +=
            axes * (momentum.cross(&velocity) - spin.cross(&spin.component_mul(&moments)));
        for axis in 0..3 {
            let (along, [b, c]) = (Vec3::from(axes.column(axis)), others(masses, axis));
            load.resist_along(lever, along, masses[axis]);
            // The torque that turns it across the flow is a spring.
            load.resist_turning(
                along,
                moments[axis] + (b - c).abs() * (speed * load.seconds).powi(2),
            );
        }
        // A turn trades momentum between its heavy axis and its light ones. Along those, it needs
        // this much mass for the trade to take more than a step.
        let rate = spin.norm() + 2.0 * speed / self.beam();
        let needed = 2.0 * (masses.max() - masses.min()) * rate * load.seconds;
        load.resist(lever, (needed - mass - masses.min()).max(0.0));
    }
}

/// The two parts that follow one, in turn.
fn others(vector: Vec3, axis: usize) -> [f64; 2] {
    [vector[(axis + 1) % 3], vector[(axis + 2) % 3]]
}

/// Thomsen's formula, which is within 1.1 %.
fn surface_area(radii: Vec3) -> f64 {
    const POWER: f64 = 1.6075;
    let term = |axis: usize| libm::pow(others(radii, axis).iter().product(), POWER);
    4.0 * PI * libm::pow((0..3).map(term).sum::<f64>() / 3.0, 1.0 / POWER)
}

/// Carlson's elliptic integral of the second kind. Each duplication brings its arguments four times closer.
fn carlson_rd(mut x: f64, mut y: f64, mut z: f64) -> f64 {
    let (mut sum, mut weight) = (0.0, 1.0);
    for _ in 0..20 {
        let [a, b, c] = [x, y, z].map(f64::sqrt);
        let shift = a * b + b * c + c * a;
        sum += 3.0 * weight / (c * (z + shift));
        weight /= 4.0;
        [x, y, z] = [x, y, z].map(|value| (value + shift) / 4.0);
    }
    sum + weight / (z * z.sqrt())
}
