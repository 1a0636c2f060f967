//! Properties that may be formulas.

use std::marker::PhantomData;

use crate::diag::{Diagnostic, Severity, Spanned};
use crate::expr::formula::{Formula, Variable};
use crate::property::{Anything, Array, Form, Kind, Located, Reader, Real, properties};
use crate::yaml::Node;

/// Which variables have a value where a formula stands.
pub trait Scope {
    fn has_variable(variable: Variable) -> bool;
}

/// Before a particle has a position: `i` and `n`.
pub struct IndexScope;
/// Once it has one: also `x`, `y` and `z`.
pub struct PositionScope;
/// While it moves: everything.
pub struct FullScope;

/// In a wind: `t`, `x`, `y` and `z`.
pub struct WindScope;

impl Scope for WindScope {
    fn has_variable(variable: Variable) -> bool {
        matches!(variable, Variable::Time | Variable::Position(_))
    }
}

impl Scope for IndexScope {
    fn has_variable(variable: Variable) -> bool {
        matches!(variable, Variable::Index | Variable::Number)
    }
}

impl Scope for PositionScope {
    fn has_variable(variable: Variable) -> bool {
        IndexScope::has_variable(variable) || matches!(variable, Variable::Position(_))
    }
}

impl Scope for FullScope {
    fn has_variable(_: Variable) -> bool {
        true
    }
}

/// A number, or a formula of the variables in the scope `P`.
pub struct FormulaAt<P>(PhantomData<P>);

pub type ThreeFormulas<P> = Array<Located<FormulaAt<P>>, 3>;
pub type FormulaVector = [Spanned<Formula>; 3];

impl<P: Scope> Kind for FormulaAt<P> {
    type Value = Formula;

    fn read(node: &Node, reader: &mut Reader) -> Option<Formula> {
        if node.number().is_some() {
            return Real::read(node, reader).map(Formula::constant);
        }
        let text = node.text().or_else(|| reader.mismatch(node, &Self::form()))?;
        let error = match Formula::parse_with(text, P::has_variable) {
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
        /// The x, y and z components of the force in world axes, in kg unit/s².
        vec: ThreeFormulas<FullScope>;
    }
    checked {
        /// A name or number of your choice. It changes nothing.
        id: Option<Anything>;
    }
}
