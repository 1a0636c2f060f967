//! Formulas: JavaScript's `Math` over a particle's state.
//!
//! A [`Formula`] is parsed once. A [`TapeBuilder`] joins formulas into one graph, folding
//! constants and sharing equal parts, and a [`Tape`] runs that graph an instruction at a time
//! over a block of particles. Work that is the same for every particle is done once.

mod factors;
mod function;
mod graph;
mod interpreter;
mod kernels;
mod noise;
mod tape;
#[cfg(test)]
mod tests;

pub use factors::{Factored, Factors};
pub use function::holds;
pub(super) use function::{call, constant, is_pure_function, names as function_names};
pub use graph::TapeBuilder;
pub use interpreter::{BLOCK, Column, Inputs, Moment, Registers, Results, State};
pub use noise::noise;
pub use tape::{Tape, Uniforms};

use super::lexer::{Token, tokens};
use super::{Comparison, Expr, ExprError, Grammar, Kind, Operator, parser};
use crate::diag::{listed, nearest};

const LONGEST: usize = 50_000;

/// What a formula can ask about the particle or body it acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Time,
    Position(usize),
    Velocity(usize),
    Speed,
    Mass,
    Index,
    Number,
}

const VARIABLES: [(&str, Variable); 11] = [
    ("t", Variable::Time),
    ("x", Variable::Position(0)),
    ("y", Variable::Position(1)),
    ("z", Variable::Position(2)),
    ("vx", Variable::Velocity(0)),
    ("vy", Variable::Velocity(1)),
    ("vz", Variable::Velocity(2)),
    ("v", Variable::Speed),
    ("mass", Variable::Mass),
    ("i", Variable::Index),
    ("n", Variable::Number),
];

/// A parsed formula whose names and argument counts are right.
#[derive(Clone, Debug)]
pub struct Formula(Expr);

impl Formula {
    pub fn parse(text: &str) -> Result<Formula, ExprError> {
        Formula::parse_with(text, |_| true)
    }

    /// Parses a formula that stands where only some variables have a value.
    pub fn parse_with(text: &str, known: fn(Variable) -> bool) -> Result<Formula, ExprError> {
        if text.len() > LONGEST {
            return Err(ExprError {
                text: format!("there are {} bytes, and the limit is {LONGEST},", text.len()),
                hint: "split it into several `forces`".to_owned(),
                bytes: 0..text.floor_char_boundary(1),
            });
        }
        let expr = parser::parse(text, Grammar::Formula)?;
        check(&expr, known)?;
        Ok(Formula(expr))
    }

    pub fn constant(value: f64) -> Formula {
        Formula(Expr { kind: Kind::Real(value), bytes: 0..0, depth: 1 })
    }

    /// A comparison of a variable with a number.
    pub fn comparison(variable: Variable, comparison: Comparison, value: f64) -> Formula {
        let (name, _) = VARIABLES
            .iter()
            .find(|(_, known)| *known == variable)
            .expect("every variable has a name");
        let name = Expr { kind: Kind::Name((*name).to_owned()), bytes: 0..0, depth: 1 };
        let kind = Kind::Compare(Box::new(name), vec![(comparison, Formula::constant(value).0)]);
        Formula(Expr { kind, bytes: 0..0, depth: 2 })
    }

    /// Holds when all of `conditions` do. `None` if there are none, or too many.
    pub fn all(conditions: impl Iterator<Item = Formula>) -> Option<Formula> {
        Formula::join(Operator::And, conditions)
    }

    /// Holds when any of `conditions` does. `None` if there are none, or too many.
    pub fn any(conditions: impl Iterator<Item = Formula>) -> Option<Formula> {
        Formula::join(Operator::Or, conditions)
    }

    fn join(operator: Operator, mut operands: impl Iterator<Item = Formula>) -> Option<Formula> {
        let first = operands.next()?;
        operands.try_fold(first, |left, right| {
            parser::node(Kind::Binary(operator, Box::new([left.0, right.0])), 0..0)
                .ok()
                .map(Formula)
        })
    }

    /// Its value, if it is a bare number.
    pub fn as_constant(&self) -> Option<f64> {
        if let Kind::Real(value) = self.0.kind { Some(value) } else { None }
    }

    /// Whether it needs brackets to stay whole inside another formula.
    pub fn has_operators(&self) -> bool {
        !matches!(self.0.kind, Kind::Int(_) | Kind::Real(_) | Kind::Name(_) | Kind::Call(..))
    }
}

/// A name in lower case, without its optional `Math.`.
pub(super) fn bare(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    name.strip_prefix("math.").unwrap_or(&name).to_owned()
}

fn variable(name: &str) -> Option<Variable> {
    VARIABLES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)).map(|&(_, found)| found)
}

/// Whether text names one of a formula's variables, even if it has a mistake elsewhere.
pub fn has_variable(text: &str) -> bool {
    let is_variable =
        |(token, _): &(Token, _)| matches!(token, Token::Name(name) if variable(name).is_some());
    tokens(text).is_ok_and(|tokens| tokens.iter().any(is_variable))
}

/// Whether `name` is a variable or a constant, so that a bracket after it multiplies.
pub(super) fn is_value_name(name: &str) -> bool {
    variable(name).is_some() || function::constant(&bare(name)).is_some()
}

fn check(expr: &Expr, known: fn(Variable) -> bool) -> Result<(), ExprError> {
    let fail = |text: String, hint: String| Err(ExprError::new(expr.bytes.clone(), text, hint));
    let variables = || VARIABLES.iter().filter(|&&(_, v)| known(v)).map(|&(name, _)| name);
    let may_use = || format!("this formula may use {}", listed(variables()));
    match &expr.kind {
        Kind::Name(name) if variable(name).is_some_and(|found| !known(found)) => {
            return fail(format!("`{name}` has no value here"), may_use());
        }
        Kind::Name(name) if function::arity(&bare(name)).is_some() => {
            return fail(format!("`{name}` is a function"), format!("write `{name}(...)`"));
        }
        Kind::Name(name) if !is_value_name(name) => {
            let hint = format!("{}; write `$[/{name}]` for a value of the scene", may_use());
            return fail(format!("unknown variable `{name}`"), hint);
        }
        Kind::Call(name, arguments) => match function::arity(&bare(name)) {
            None => {
                let hint = nearest(&bare(name), function::names()).map_or_else(
                    || "the functions are those of JavaScript's `Math`".to_owned(),
                    |near| format!("did you mean `{near}`?"),
                );
                return fail(format!("unknown function `{name}`"), hint);
            }
            Some(arity) if !arity.contains(&arguments.len()) => {
                let wanted = match (*arity.start(), *arity.end()) {
                    (least, most) if least == most => least.to_string(),
                    (least, usize::MAX) => format!("at least {least}"),
                    (least, most) => format!("{least} to {most}"),
                };
                let text = format!("`{name}` is given {} arguments", arguments.len());
                return fail(text, format!("it takes {wanted}; decimals are written with a point"));
            }
            Some(_) => {}
        },
        _ => {}
    }
    expr.kind.children().into_iter().try_for_each(|child| check(child, known))
}
