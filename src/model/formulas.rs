//! Formulas compiled for their place in a mutable.

use crate::diag::{Diagnostic, Findings, Spanned};
use crate::expr::formula::{
    BLOCK, Factored, Formula, Inputs, Moment, Registers, State, Tape, TapeBuilder,
};
use crate::math::{Pose, Vec3};
use crate::random::VariantKey;
use crate::scene::{FormulaForce, FormulaVector};

pub const NOT_FINITE_HINT: &str =
    "look for a division by zero, or a root or logarithm of a negative number";

/// Formula forces in newtons.
#[derive(Clone, Debug, Default)]
pub struct ForceField {
    pub tape: Tape,
    /// For each of the tape's results, the force that it is part of and its axis. They are summed
    /// only once each is known to be finite, so that one bad component spoils no other.
    pub components: Vec<[usize; 2]>,
    /// Their sum in the form that is fastest to step with, unless it depends on velocity.
    pub factored: Option<Box<Factored>>,
}

impl ForceField {
    pub fn is_empty(&self) -> bool {
        self.components.is_empty()
    }

    /// How many forces it was made from, as far as the last that is not zero.
    pub fn forces(&self) -> usize {
        self.components.last().map_or(0, |[force, _]| force + 1)
    }
}

/// Compiles formulas, each with the random stream of its place in the variant.
#[derive(Clone, Copy)]
pub(super) struct FormulaCompiler {
    pub key: VariantKey,
    pub meters_per_unit: f64,
}

impl FormulaCompiler {
    /// `extra` holds the components of one more force.
    pub(super) fn force_field(
        &self,
        name: &str,
        forces: &[FormulaForce],
        extra: [&Option<Spanned<Formula>>; 3],
    ) -> ForceField {
        if forces.is_empty() && extra.iter().all(|formula| formula.is_none()) {
            return ForceField::default();
        }
        let unit = self.meters_per_unit;
        let listed = forces.iter().map(|FormulaForce { vec }| vec.each_ref().map(Some));
        let mut builder = TapeBuilder::new(unit);
        let (mut terms, mut components) = (Vec::new(), Vec::new());
        for (force, formulas) in listed.chain([extra.map(Option::as_ref)]).enumerate() {
            for (axis, formula) in formulas.into_iter().enumerate() {
                if let Some(formula) = formula.filter(|formula| formula.as_constant() != Some(0.0))
                {
                    let stream = self.key.stream(&[name, &format!("/forces~{force}/vec~{axis}")]);
                    let term = builder.formula(formula, stream);
                    terms.push(builder.scaled(term, unit));
                    components.push([force, axis]);
                }
            }
        }
        let by_axis = [0, 1, 2].map(|axis| {
            let along = terms.iter().zip(&components).filter(|(_, component)| component[1] == axis);
            along.map(|(term, _)| *term).collect::<Vec<_>>()
        });
        let factored = builder.factored(by_axis.each_ref().map(Vec::as_slice)).map(Box::new);
        ForceField { tape: builder.finish(&terms), components, factored }
    }

    /// A tape with one result for each formula, times `unit`.
    pub(super) fn tape(
        &self,
        [name, key]: [&str; 2],
        formulas: &[Spanned<Formula>],
        unit: f64,
    ) -> Tape {
        let mut builder = TapeBuilder::new(self.meters_per_unit);
        let term = |(at, formula): (usize, &Spanned<Formula>)| {
            let term = builder.formula(formula, self.key.stream(&[name, key, &format!("~{at}")]));
            builder.scaled(term, unit)
        };
        let terms: Vec<_> = formulas.iter().enumerate().map(term).collect();
        builder.finish(&terms)
    }

    /// The velocity that a body starts with at `pose`.
    pub(super) fn initial_velocity(
        &self,
        name: &str,
        formulas: &FormulaVector,
        pose: &Pose,
        findings: &mut Findings,
    ) -> Vec3 {
        let unit = self.meters_per_unit;
        if let [Some(x), Some(y), Some(z)] =
            formulas.each_ref().map(|formula| formula.as_constant())
        {
            return Vec3::new(x, y, z) * unit;
        }
        let position = [0, 1, 2].map(|axis| vec![pose.translation.vector[axis]]);
        let columns =
            self.columns([name, "/initial_velocity"], formulas, unit, 1, Some(&position), findings);
        Vec3::from(columns.map(|column| column[0]))
    }

    /// Each formula's starting value for each of `number` particles, times `unit`.
    pub(super) fn columns<const N: usize>(
        &self,
        path: [&str; 2],
        formulas: &[Spanned<Formula>; N],
        unit: f64,
        number: usize,
        position: Option<&[Vec<f64>; 3]>,
        findings: &mut Findings,
    ) -> [Vec<f64>; N] {
        let (tape, mut registers) = (self.tape(path, formulas, unit), Registers::default());
        let shared = tape.at(&Moment { number, ..Moment::default() });
        let mut columns: [Vec<f64>; N] = std::array::from_fn(|_| Vec::with_capacity(number));
        for first in (0..number).step_by(BLOCK) {
            let position =
                position.map_or([&[][..]; 3], |all| all.each_ref().map(|axis| &axis[first..]));
            let now = State { position, ..State::default() };
            let inputs =
                Inputs { first, length: BLOCK.min(number - first), now, ..Inputs::default() };
            let results = tape.run(&shared, &inputs, &mut registers);
            columns.iter_mut().enumerate().for_each(|(at, column)| column.extend(results.of(at)));
        }
        for (column, formula) in columns.iter_mut().zip(formulas) {
            let bad = column
                .iter_mut()
                .filter(|value| !value.is_finite())
                .map(|value| *value = 0.0)
                .count();
            if bad > 0 {
                let text =
                    format!("this formula is not finite for {bad} of {number}; 0 is used there");
                findings.push(Diagnostic::warning(formula.origin, text).hint(NOT_FINITE_HINT));
            }
        }
        columns
    }
}
