//! Compensated summation of the motion that `f32` positions round away.
//!
//! At 100 m from the origin neighbouring `f32` values are 0.008 mm apart, and a body at 5 mm/s moves
//! less than half of that in a substep: the engine would hold it still. So the true position is kept
//! in `f64`, and handed over once the difference is large enough to stick.

use crate::math::Vec3;
use crate::model::Solver;

/// What the engine did with a body in one step.
pub(super) struct IntegratedMotion {
    /// At the start and the end.
    pub velocities: [Vec3; 2],
    pub moved: Vec3,
    /// A slower velocity is the solver's noise, not motion.
    pub slowest: f64,
}

/// The most that rounding can add to a coordinate in a step.
fn rounding_error(coordinate: f64, solver: &Solver) -> f64 {
    coordinate.abs() * f64::from(f32::EPSILON) * solver.substeps as f64 / 2.0
}

/// A smaller difference is not worth disturbing the engine for.
pub(super) fn resolution(center: Vec3, solver: &Solver) -> f64 {
    (center.amax() * f64::from(f32::EPSILON)).max(solver.contact_margin / 10.0)
}

impl IntegratedMotion {
    /// Where a body truly is, that truly began at `start` and that the engine has at `rounded`.
    pub fn compensated(&self, start: Vec3, rounded: Vec3, solver: &Solver) -> Vec3 {
        let [before, after] = self.velocities;
        // Each semi-implicit Euler substep moves at the velocity that it ends with.
        let share = 0.5 + 0.5 / solver.substeps as f64;
        let expected = before.lerp(&after, share) / solver.steps_per_second;
        Vec3::from_fn(|axis, _| {
            // A difference that rounding cannot explain is a contact's doing, and is right.
            let lost = (expected[axis] - self.moved[axis]).abs();
            let is_rounding =
                after[axis].abs() > self.slowest && lost <= rounding_error(rounded[axis], solver);
            start[axis] + if is_rounding { expected[axis] } else { self.moved[axis] }
        })
    }
}
