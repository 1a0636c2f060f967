//! The two small languages inside a scene's strings, over one lexer and parser.
//!
//! [`python`] computes the arithmetic around macros, once for each variant. [`formula`] runs
//! forces and starting values over blocks of particles, on every step.

pub mod formula;
mod lexer;
mod parser;
pub mod python;

use std::ops::Range;

pub use lexer::macro_end;

/// A problem at some bytes of an expression.
#[derive(Clone, Debug)]
pub struct ExprError {
    pub text: String,
    pub hint: String,
    pub bytes: Range<usize>,
}

impl ExprError {
    fn new(bytes: Range<usize>, text: impl Into<String>, hint: impl Into<String>) -> Self {
        ExprError { text: text.into(), hint: hint.into(), bytes }
    }
}

/// Which of the two grammars to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Grammar {
    Python,
    Formula,
}

/// A parsed expression.
#[derive(Clone, Debug)]
struct Expr {
    kind: Kind,
    /// The token that makes it what it is: the operator, name or literal.
    bytes: Range<usize>,
    /// How many levels it has, which is how deep an evaluator will recurse.
    depth: usize,
}

#[derive(Clone, Debug)]
enum Kind {
    Int(i128),
    Real(f64),
    Text(String),
    Name(String),
    /// The nth `$[...]` of the string.
    Macro(usize),
    List(Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// `a < b <= c`: the first operand, then each comparison with the next.
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    /// Condition, then the value when it holds, then the other.
    Choose(Box<[Expr; 3]>),
    Call(String, Vec<Expr>),
    Item(Box<[Expr; 2]>),
    /// `list[start:end:stride]`, each part optional.
    Slice(Box<Expr>, Box<[Option<Expr>; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Kind {
    fn children(&self) -> Vec<&Expr> {
        match self {
            Kind::Int(_) | Kind::Real(_) | Kind::Text(_) | Kind::Name(_) | Kind::Macro(_) => vec![],
            Kind::List(items) | Kind::Call(_, items) => items.iter().collect(),
            Kind::Negate(operand) | Kind::Not(operand) => vec![operand],
            Kind::Binary(_, operands) | Kind::Item(operands) => operands.iter().collect(),
            Kind::Compare(first, rest) => {
                std::iter::once(&**first).chain(rest.iter().map(|(_, next)| next)).collect()
            }
            Kind::Choose(operands) => operands.iter().collect(),
            Kind::Slice(list, bounds) => {
                std::iter::once(&**list).chain(bounds.iter().flatten()).collect()
            }
        }
    }
}
