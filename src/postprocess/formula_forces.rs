//! Each formula force by itself, for showing. The solver only ever needs their sum.

use std::io;

use crate::expr::formula::{Inputs, Moment, Registers};
use crate::math::Vec3;
use crate::model::{ForceField, Timeline};
use crate::recording::{Entity, Point, channel};
use crate::sim::formulas::{FormulaEvaluator, FormulaInputs, columns, state};

/// `frame` counts from the start of the warm-up.
fn moment(timeline: &Timeline, frame: usize, number: usize) -> Moment {
    let steps = timeline.steps_before(frame);
    Moment { time: timeline.time_after(steps), step: steps as u64, number, ..Moment::default() }
}

/// For each force of a field, what it does in each frame to one point that follows `path`, a
/// position and a velocity a frame. The point is the `index`th of `number`, and the path begins
/// `lead_in` frames before frame 0.
pub fn on_point(
    field: &ForceField,
    (timeline, lead_in): (&Timeline, usize),
    [index, number]: [usize; 2],
    mass: f64,
    path: impl Iterator<Item = [Vec3; 2]>,
) -> Vec<Vec<Vec3>> {
    let (mut forces, mut registers) = (vec![Vec::new(); field.forces()], Registers::default());
    for (frame, motion) in
        (timeline.clock.warmup - lead_in..).zip(path).filter(|_| !field.is_empty())
    {
        let shared = field.tape.at(&moment(timeline, frame, number));
        let now = motion.map(|vector| columns(&[vector]));
        let inputs = Inputs {
            first: index,
            length: 1,
            now: state(&now),
            mass: &[mass],
            ..Inputs::default()
        };
        let results = field.tape.run(&shared, &inputs, &mut registers);
        let mut each = vec![Vec3::zeros(); forces.len()];
        for (result, &[force, axis]) in field.components.iter().enumerate() {
            let value = results.of(result)[0];
            each[force][axis] = if value.is_finite() { value } else { 0.0 };
        }
        forces.iter_mut().zip(each).for_each(|(frames, force)| frames.push(force));
    }
    forces
}

/// For each force of a field, its sum over a soft body's particles in each frame. The recording
/// begins `lead_in` frames before frame 0.
pub fn on_soft_body(
    field: &ForceField,
    (timeline, lead_in): (&Timeline, usize),
    body: &Entity,
) -> io::Result<Vec<Vec<Vec3>>> {
    let (topology, lineage) = body.connectivity();
    let (mut forces, mut evaluator) =
        (vec![Vec::new(); field.forces()], FormulaEvaluator::default());
    for (frame, &count) in lineage.counts.iter().enumerate().filter(|_| !field.is_empty()) {
        let widened = |points: &[Point]| -> Vec<Vec3> {
            points[..count as usize].iter().map(|point| point.map(f64::from).into()).collect()
        };
        let positions = &widened(&body.get(channel::POINT_POSITIONS).get(frame)?);
        let velocities = &widened(&body.get(channel::POINT_VELOCITIES).get(frame)?);
        // Until a tear, a particle has the mass of all that will be copied from it.
        let mut masses = vec![0.0; count as usize];
        for (particle, mass) in (0..).zip(&topology.masses) {
            masses[lineage.at(particle, frame) as usize] += mass;
        }
        let sample = FormulaInputs { positions, velocities, masses: &masses };
        let moment = moment(timeline, timeline.clock.warmup - lead_in + frame, masses.len());
        for (force, frames) in forces.iter_mut().enumerate() {
            frames.push(evaluator.forces(field, Some(force), moment, sample).iter().sum());
        }
    }
    Ok(forces)
}
