//! Each force on a body by itself, for showing. The solver only ever needs their sum.

use super::Simulation;
use super::formulas::{Evaluator, Sample, columns, state};
use crate::expr::formula::{Inputs, Moment, Registers};
use crate::math::Vec3;
use crate::model::{Clock, ForceField};

/// A soft body as a whole, in one frame.
pub struct SoftLoad {
    pub mass: f64,
    /// That of its centre of mass.
    pub velocity: Vec3,
    /// Each formula force, summed over its particles.
    pub formulas: Vec<Vec3>,
    /// Drag and lift, over the step before the frame.
    pub air: Vec3,
}

impl Simulation<'_> {
    pub(super) fn soft_loads(&self) -> Vec<SoftLoad> {
        (0..self.engine.model.soft_bodies.len()).map(|at| self.soft_load(at)).collect()
    }

    fn soft_load(&self, at: usize) -> SoftLoad {
        let soft = self.engine.soft_body(at);
        let (positions, velocities, masses) = (soft.positions(), soft.velocities(), soft.masses());
        let sample = Sample { positions: &positions, velocities: &velocities, masses };
        let moment = Moment { time: self.time(), step: self.steps, ..Moment::default() };
        let (field, mut evaluator) = (&soft.body().forces, Evaluator::default());
        let total = |force| evaluator.forces(field, Some(force), moment, sample).iter().sum();
        let formulas = (0..field.forces()).map(total).collect();
        let air = self.matter.soft.air_force(at);
        SoftLoad { mass: masses.iter().sum(), velocity: soft.center()[1], formulas, air }
    }
}

/// For each force of a field, what it does in each frame to one point that follows `path`, a
/// position and a velocity a frame. The point is the `index`th of `number`.
pub fn formula_forces(
    field: &ForceField,
    clock: &Clock,
    [index, number]: [usize; 2],
    mass: f64,
    path: impl Iterator<Item = [Vec3; 2]>,
) -> Vec<Vec<Vec3>> {
    let (mut forces, mut registers) = (vec![Vec::new(); field.forces()], Registers::default());
    for (frame, own) in path.enumerate().filter(|_| !field.is_empty()) {
        let step = clock.warmup_steps() + (frame * clock.steps_per_frame) as u64;
        let moment = Moment { time: clock.step_time(step), step, number, ..Moment::default() };
        let (shared, now) = (field.tape.at(&moment), own.map(|vector| columns(&[vector])));
        let inputs = Inputs {
            first: index,
            length: 1,
            now: state(&now),
            mass: &[mass],
            ..Inputs::default()
        };
        let results = field.tape.run(&shared, &inputs, &mut registers);
        forces.iter_mut().for_each(|frames| frames.push(Vec3::zeros()));
        for (result, &[force, axis]) in field.components.iter().enumerate() {
            let value = results.of(result)[0];
            forces[force][frame][axis] = if value.is_finite() { value } else { 0.0 };
        }
    }
    forces
}
