//! Formulas on the points of rigid and soft bodies, through the particles' evaluator.

use std::collections::BTreeMap;

use crate::diag::{Diagnostic, Findings, Span};
use crate::expr::formula::{BLOCK, Inputs, Moment, Registers, State, Tape};
use crate::math::Vec3;
use crate::model::{ForceField, MatterId, Model, NOT_FINITE_HINT};

/// Some points of one body.
#[derive(Clone, Copy)]
pub struct FormulaInputs<'a> {
    pub positions: &'a [Vec3],
    pub velocities: &'a [Vec3],
    pub masses: &'a [f64],
}

/// The columns of up to a block of vectors.
pub fn columns(vectors: &[Vec3]) -> [Vec<f64>; 3] {
    [0, 1, 2].map(|axis| vectors.iter().take(BLOCK).map(|vector| vector[axis]).collect())
}

pub fn state<'a>([position, velocity]: &'a [[Vec<f64>; 3]; 2]) -> State<'a> {
    State {
        position: position.each_ref().map(Vec::as_slice),
        velocity: velocity.each_ref().map(Vec::as_slice),
    }
}

#[derive(Default)]
pub struct FormulaEvaluator {
    registers: Registers,
    /// How many results have been replaced by 0.
    pub not_finite: u64,
    /// The index of the first point that it is given.
    first: usize,
}

impl FormulaEvaluator {
    pub fn starting_at(first: usize) -> FormulaEvaluator {
        FormulaEvaluator { first, ..FormulaEvaluator::default() }
    }

    /// For each point, the sum of the tape's results, each along its axis in `axes`, if it has one.
    pub fn sum(
        &mut self,
        tape: &Tape,
        axes: &[Option<usize>],
        moment: Moment,
        sample: FormulaInputs,
    ) -> Vec<Vec3> {
        let number = sample.positions.len();
        let shared = tape.at(&Moment { number, ..moment });
        let mut sums = vec![Vec3::zeros(); number];
        for (first, sums) in (0..).step_by(BLOCK).zip(sums.chunks_mut(BLOCK)) {
            let now =
                [sample.positions, sample.velocities].map(|vectors| columns(&vectors[first..]));
            let inputs = Inputs {
                first: self.first + first,
                length: sums.len(),
                now: state(&now),
                mass: &sample.masses[first..],
                ..Inputs::default()
            };
            let results = tape.run(&shared, &inputs, &mut self.registers);
            for (result, axis) in
                axes.iter().enumerate().filter_map(|(at, axis)| Some((at, (*axis)?)))
            {
                for (sum, &value) in sums.iter_mut().zip(results.of(result)) {
                    self.not_finite += u64::from(!value.is_finite());
                    sum[axis] += if value.is_finite() { value } else { 0.0 };
                }
            }
        }
        sums
    }

    /// The force on each point: that of all the field's forces, or of `only` one.
    pub fn forces(
        &mut self,
        field: &ForceField,
        only: Option<usize>,
        moment: Moment,
        sample: FormulaInputs,
    ) -> Vec<Vec3> {
        let axis =
            |&[force, axis]: &[usize; 2]| only.is_none_or(|only| only == force).then_some(axis);
        self.sum(
            &field.tape,
            &field.components.iter().map(axis).collect::<Vec<_>>(),
            moment,
            sample,
        )
    }
}

/// An evaluator, and how often each body's formulas were not finite.
#[derive(Default)]
pub(super) struct NonFiniteCounter {
    evaluator: FormulaEvaluator,
    not_finite: BTreeMap<MatterId, u64>,
}

impl NonFiniteCounter {
    pub fn counting<T>(
        &mut self,
        owner: MatterId,
        work: impl FnOnce(&mut FormulaEvaluator) -> T,
    ) -> T {
        self.evaluator.not_finite = 0;
        let result = work(&mut self.evaluator);
        *self.not_finite.entry(owner).or_default() += self.evaluator.not_finite;
        result
    }

    pub fn report(&self, model: &Model, findings: &mut Findings) {
        for (&owner, &count) in &self.not_finite {
            let (name, span, _) = owner.in_model(model);
            report_not_finite(name, span, count, findings);
        }
    }
}

/// One warning for all the components of formulas on `name` that were not finite.
pub(super) fn report_not_finite(name: &str, span: Span, count: u64, findings: &mut Findings) {
    if count > 0 {
        let text = format!("a formula on `{name}` was not finite {count} times; 0 was used");
        findings.push(Diagnostic::warning(span, text).hint(NOT_FINITE_HINT));
    }
}
