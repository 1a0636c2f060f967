//! Properties that may be formulas.

use std::marker::PhantomData;

use crate::diag::{Diagnostic, Severity, Spanned};
use crate::expr::formula::{Formula, Variable};
use crate::property::{Anything, Array, Form, Kind, Located, Reader, Real, properties};
use crate::yaml::Node;

/// Which variables have a value where a formula stands.
pub trait Place {
    fn knows(variable: Variable) -> bool;
}

/// Before a particle has a position: `i` and `n`.
pub struct Birth;
/// Once it has one: also `x`, `y` and `z`.
pub struct Start;
/// While it moves: everything.
pub struct Flight;

/// In a wind: `t`, `x`, `y` and `z`.
pub struct InAir;

impl Place for InAir {
    fn knows(variable: Variable) -> bool {
        matches!(variable, Variable::Time | Variable::Position(_))
    }
}

impl Place for Birth {
    fn knows(variable: Variable) -> bool {
        matches!(variable, Variable::Index | Variable::Number)
    }
}

impl Place for Start {
    fn knows(variable: Variable) -> bool {
        Birth::knows(variable) || matches!(variable, Variable::Position(_))
    }
}

impl Place for Flight {
    fn knows(_: Variable) -> bool {
        true
    }
}

/// A number, or a formula of what is known at the place `P`.
pub struct FormulaAt<P>(PhantomData<P>);

pub type ThreeFormulas<P> = Array<Located<FormulaAt<P>>, 3>;
pub type FormulaVector = [Spanned<Formula>; 3];

impl<P: Place> Kind for FormulaAt<P> {
    type Value = Formula;

    fn read(node: &Node, reader: &mut Reader) -> Option<Formula> {
        if node.number().is_some() {
            return Real::read(node, reader).map(Formula::constant);
        }
        let text = node.text().or_else(|| reader.mismatch(node, &Self::form()))?;
        let error = match Formula::parse_with(text, P::knows) {
            Ok(formula) => return Some(formula),
            Err(error) => error,
        };
        let more = if text.chars().nth(100).is_some() { "..." } else { "" };
        let message = format!("{} in the formula `{text:.100}{more}`", error.text);
        let diagnostic =
            Diagnostic::error(node.origin, message).hint(error.hint).inside(text, error.bytes);
        if !reader.bad_formula_is_zero {
            return reader.findings.fail(diagnostic);
        }
        // A field that was left empty in the Particle Simulator is no mistake.
        if !text.trim().is_empty() {
            let text = format!("{}; it counts as 0", diagnostic.text);
            reader.findings.push(Diagnostic { severity: Severity::Warning, text, ..diagnostic });
        }
        Some(Formula::constant(0.0))
    }

    fn form() -> Form {
        Form::Named("a number or a formula", Box::new(Form::Either(vec![Real::form(), Form::Text])))
    }
}

properties! {
    /// A force given by formulas.
    pub struct FormulaForce {
        /// Its x, y and z in world axes, in kg unit/s².
        vec: ThreeFormulas<Flight>;
    }
    checked {
        /// A name or number of your choice. It changes nothing.
        id: Option<Anything>;
    }
}
