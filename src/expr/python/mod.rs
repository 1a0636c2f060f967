//! Expressions around macros, with Python's rules. Nothing here can reach outside its operands.

mod builtins;
mod operators;
mod value;

use std::ops::Range;

pub use value::Value;

use super::{Expr, ExprError, Grammar, Kind, Operator, formula, parser};
use crate::diag::nearest;

/// Why an expression has no value.
#[derive(Debug)]
pub enum Failure {
    /// An operator met text or a list that it cannot take. The string may be text to fill in.
    WrongType(ExprError),
    /// The operands were of the right kind, as in a division by zero.
    BadValue(ExprError),
    /// A macro had no value, and that is already reported.
    Reported,
}

/// What an operation says is wrong, before the place is known.
enum OperationError {
    WrongType(String),
    BadValue(String),
}

type OperationResult = Result<Value, OperationError>;

/// A parsed expression whose every name is known.
#[derive(Debug)]
pub struct Expression(Expr);

impl Expression {
    pub fn parse(text: &str) -> Result<Expression, ExprError> {
        let expr = parser::parse(text, Grammar::Python)?;
        check_names(&expr)?;
        Ok(Expression(expr))
    }

    /// How deep evaluating it recurses.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// Computes it, asking `macros` only for the values it needs.
    pub fn evaluate(
        &self,
        macros: &mut dyn FnMut(usize) -> Option<Value>,
    ) -> Result<Value, Failure> {
        Evaluator { macros, has_empty_cells: false, operands: Operands::default() }.value(&self.0)
    }

    /// For a row of a table. Arithmetic on `None` gives `None`, which is neither less nor more than anything.
    pub fn evaluate_on_row(
        &self,
        macros: &mut dyn FnMut(usize) -> Option<Value>,
    ) -> Result<Value, Failure> {
        Evaluator { macros, has_empty_cells: true, operands: Operands::default() }.value(&self.0)
    }
}

/// What is wrong with text that was meant to be computed and was not, with a hint. `None` if it
/// does not look like arithmetic.
pub fn why_not_computed(text: &str) -> Option<(String, String)> {
    let is_arithmetic = ["(", "*", "+", "^", "%", " / ", " - "].iter().any(|it| text.contains(it));
    is_arithmetic.then(|| match Expression::parse(text) {
        Err(error) if text[error.bytes.start..].starts_with('^') => {
            (error.text, "in an expression a power is `**`".to_owned())
        }
        Err(error) => (error.text, error.hint),
        Ok(_) => (
            "part of it is text with no macro".to_owned(),
            "arithmetic is computed only in text that holds a macro; write the result".to_owned(),
        ),
    })
}

fn check_names(expr: &Expr) -> Result<(), ExprError> {
    let unknown = match &expr.kind {
        Kind::Name(name) if builtins::constant(name).is_none() => match name.contains('.') {
            true => Some((name, "check its spelling".to_owned())),
            false => Some((name, format!("write `$[{name}]` for a value of the scene"))),
        },
        Kind::Call(name, _) if !builtins::is_function(name) => {
            let known = formula::function_names().filter(|name| builtins::is_function(name));
            let hint = match (formula::bare(name).as_str(), nearest(&formula::bare(name), known)) {
                ("random", _) => "use a draw, such as `{distribution_type: range, start: 0, end: 1}`".to_owned(),
                (_, Some(near)) => format!("did you mean `{near}`?"),
                (_, None) => "check its spelling; functions that give a pair, or work on the bits of a number, are left out".to_owned(),
            };
            Some((name, hint))
        }
        _ => None,
    };
    if let Some((name, hint)) = unknown {
        return Err(ExprError::new(expr.bytes.clone(), format!("unknown name `{name}`"), hint));
    }
    expr.kind.children().into_iter().try_for_each(check_names)
}

struct Evaluator<'a> {
    macros: &'a mut dyn FnMut(usize) -> Option<Value>,
    has_empty_cells: bool,
    operands: Operands,
}

/// What has come of the operands of the operation that is being computed. To compute them again
/// for this would double the work at each level of nesting.
#[derive(Default)]
struct Operands {
    has_empty: bool,
    has_failed: bool,
}

impl Evaluator<'_> {
    fn value(&mut self, expr: &Expr) -> Result<Value, Failure> {
        let outer = std::mem::take(&mut self.operands);
        let mut result = self.computed(expr);
        let Operands { has_empty, has_failed } = std::mem::replace(&mut self.operands, outer);
        if matches!(result, Err(Failure::WrongType(_)))
            && self.has_empty_cells
            && has_empty
            && !has_failed
        {
            let is_comparison = matches!(expr.kind, Kind::Compare(..));
            result = Ok(if is_comparison { Value::Bool(false) } else { Value::None });
        }
        self.operands.has_empty |= matches!(result, Ok(Value::None));
        self.operands.has_failed |= result.is_err();
        result
    }

    fn computed(&mut self, expr: &Expr) -> Result<Value, Failure> {
        let computed = match &expr.kind {
            Kind::Int(whole) => Ok(Value::Int(*whole)),
            Kind::Real(real) => operators::finite(*real),
            Kind::Text(text) => Ok(Value::Text(text.clone())),
            Kind::Name(name) => Ok(builtins::constant(name).expect("names are checked on parsing")),
            Kind::Macro(index) => return (self.macros)(*index).ok_or(Failure::Reported),
            Kind::List(items) => Ok(Value::List(self.values(items)?)),
            Kind::Negate(operand) => operators::negate(&self.value(operand)?),
            Kind::Not(operand) => Ok(Value::Bool(!self.value(operand)?.is_true())),
            Kind::Binary(operator @ (Operator::And | Operator::Or), operands) => {
                let left = self.value(&operands[0])?;
                let decided = left.is_true() == (*operator == Operator::Or);
                return if decided { Ok(left) } else { self.value(&operands[1]) };
            }
            Kind::Binary(operator, operands) => {
                operators::binary(*operator, self.value(&operands[0])?, self.value(&operands[1])?)
            }
            Kind::Compare(first, rest) => {
                let mut left = self.value(first)?;
                for (comparison, next) in rest {
                    let right = self.value(next)?;
                    let holds = operators::compare(*comparison, &left, &right);
                    if !holds.map_err(|fault| fault.at(&expr.bytes))? {
                        return Ok(Value::Bool(false));
                    }
                    left = right;
                }
                Ok(Value::Bool(true))
            }
            Kind::Choose(operands) => {
                let chosen = if self.value(&operands[0])?.is_true() { 1 } else { 2 };
                return self.value(&operands[chosen]);
            }
            Kind::Call(name, arguments) => builtins::call(name, self.values(arguments)?),
            Kind::Item(operands) => {
                operators::item(self.value(&operands[0])?, &self.value(&operands[1])?)
            }
            Kind::Slice(list, bounds) => {
                let list = self.value(list)?;
                let [start, end, stride] =
                    bounds.each_ref().map(|b| b.as_ref().map(|b| self.value(b)));
                operators::slice(list, [start.transpose()?, end.transpose()?, stride.transpose()?])
            }
        };
        computed.map_err(|fault| fault.at(&expr.bytes))
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Value>, Failure> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }
}

impl OperationError {
    fn at(self, bytes: &Range<usize>) -> Failure {
        let hint = "check the values that the macros bring in; `simkiln resolve` prints them";
        match self {
            OperationError::WrongType(text) => {
                Failure::WrongType(ExprError::new(bytes.clone(), text, hint))
            }
            OperationError::BadValue(text) => {
                Failure::BadValue(ExprError::new(bytes.clone(), text, hint))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cell_of_a_row_is_read_once_however_deep_it_lies() {
        let expression = Expression::parse(&format!("{}$[a]", "-".repeat(12))).unwrap();
        for (cell, is_valid) in [(Value::None, true), (Value::Text("word".into()), false)] {
            let mut reads = 0;
            let result = expression.evaluate_on_row(&mut |_| {
                reads += 1;
                Some(cell.clone())
            });
            assert_eq!((reads, result.ok()), (1, is_valid.then_some(Value::None)));
        }
    }
}
