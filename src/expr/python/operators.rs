//! Python's operators.

use std::cmp::Ordering;

use super::value::Number;
use super::{OperationError, OperationResult, Value};
use crate::expr::{Comparison, Operator};

/// The largest list or text that `+` and `*` may build.
const MAX_ITEMS: usize = 1_000_000;

pub(super) fn finite(real: f64) -> OperationResult {
    if real.is_finite() {
        Ok(Value::Real(real))
    } else if real.is_nan() {
        Err(OperationError::BadValue("this has no real result".to_owned()))
    } else {
        Err(OperationError::BadValue("the result is infinite or too large".to_owned()))
    }
}

pub(super) fn negate(operand: &Value) -> OperationResult {
    match operand.number()? {
        Number::Int(whole) => Ok(Value::Int(whole.saturating_neg())),
        Number::Real(real) => Ok(Value::Real(-real)),
    }
}

pub(super) fn binary(operator: Operator, left: Value, right: Value) -> OperationResult {
    let (a, b) = match (left.number(), right.number()) {
        (Ok(a), Ok(b)) => (a, b),
        (Err(fault), _) | (_, Err(fault)) => {
            return on_sequences(operator, left, right).unwrap_or(Err(fault));
        }
    };
    let divides =
        matches!(operator, Operator::Divide | Operator::FloorDivide | Operator::Remainder);
    if divides && b.real() == 0.0 {
        return Err(OperationError::BadValue("division by zero".to_owned()));
    }
    if let (Number::Int(a), Number::Int(b)) = (a, b)
        && let Some(whole) = on_integers(operator, a, b)
    {
        return Ok(Value::Int(whole));
    }
    let (a, b) = (a.real(), b.real());
    // Python's remainder takes the divisor's sign, and its quotient is made to agree.
    let remainder = || if a % b != 0.0 && (a % b < 0.0) != (b < 0.0) { a % b + b } else { a % b };
    finite(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::FloorDivide => ((a - remainder()) / b).round(),
        Operator::Remainder => remainder(),
        Operator::Power => libm::pow(a, b),
        Operator::And | Operator::Or => unreachable!("the evaluator short-circuits these"),
    })
}

/// `None` when the result is a real, or too large to stay whole.
fn on_integers(operator: Operator, a: i128, b: i128) -> Option<i128> {
    let floor = || Some(a.checked_div(b)? - i128::from(a % b != 0 && (a < 0) != (b < 0)));
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::FloorDivide => floor(),
        Operator::Remainder => a.checked_sub(floor()?.checked_mul(b)?),
        Operator::Power => a.checked_pow(u32::try_from(b).ok()?),
        Operator::Divide | Operator::And | Operator::Or => None,
    }
}

fn on_sequences(operator: Operator, left: Value, right: Value) -> Option<OperationResult> {
    let too_large =
        || Err(OperationError::BadValue(format!("the result has over {MAX_ITEMS} items")));
    if operator == Operator::Add {
        if left.size() + right.size() > MAX_ITEMS {
            return Some(too_large());
        }
        return match (left, right) {
            (Value::List(a), Value::List(b)) => Some(Ok(Value::List([a, b].concat()))),
            (a, b) => Some(Ok(Value::Text([a.text()?, b.text()?].concat()))),
        };
    }
    // Text is not repeated: `2 * $[/pull]` with a formula in `pull` means a product.
    let (
        Operator::Multiply,
        (list @ Value::List(items), times) | (times, list @ Value::List(items)),
    ) = (operator, (&left, &right))
    else {
        return None;
    };
    let Ok(Number::Int(times)) = times.number() else { return None };
    let times = usize::try_from(times.max(0)).unwrap_or(usize::MAX);
    if list.size().saturating_mul(times) > MAX_ITEMS {
        return Some(too_large());
    }
    Some(Ok(Value::List(items.iter().cycle().take(items.len() * times).cloned().collect())))
}

pub(super) fn order(left: &Value, right: &Value) -> Result<Ordering, OperationError> {
    match (left, right) {
        (Value::List(a), Value::List(b)) => {
            let differing = a.iter().zip(b).find(|(a, b)| !equal(a, b));
            differing.map_or(Ok(a.len().cmp(&b.len())), |(a, b)| order(a, b))
        }
        _ => match (left.number(), right.number()) {
            (Ok(Number::Int(a)), Ok(Number::Int(b))) => Ok(a.cmp(&b)),
            (Ok(a), Ok(b)) => Ok(a.real().partial_cmp(&b.real()).unwrap_or(Ordering::Equal)),
            (Err(fault), _) | (_, Err(fault)) => {
                left.text().zip(right.text()).map(|(a, b)| a.cmp(b)).ok_or(fault)
            }
        },
    }
}

fn equal(left: &Value, right: &Value) -> bool {
    order(left, right).map_or_else(|_| left == right, Ordering::is_eq)
}

pub(super) fn compare(
    comparison: Comparison,
    left: &Value,
    right: &Value,
) -> Result<bool, OperationError> {
    Ok(match comparison {
        Comparison::Equal => equal(left, right),
        Comparison::NotEqual => !equal(left, right),
        Comparison::Less => order(left, right)?.is_lt(),
        Comparison::LessOrEqual => order(left, right)?.is_le(),
        Comparison::Greater => order(left, right)?.is_gt(),
        Comparison::GreaterOrEqual => order(left, right)?.is_ge(),
    })
}

/// The items of a list, or the characters of a text.
pub(super) fn sequence(value: Value) -> Result<Vec<Value>, OperationError> {
    match value {
        Value::List(items) => Ok(items),
        Value::Text(text) | Value::Numeral(text, _) => {
            Ok(text.chars().map(|c| Value::Text(c.into())).collect())
        }
        other => Err(other.is_not("a list")),
    }
}

pub(super) fn item(container: Value, index: &Value) -> OperationResult {
    if let Value::Map(entries) = container {
        let found = entries.into_iter().find(|(key, _)| *key == index.to_string());
        let missing = || OperationError::BadValue(format!("the mapping has no key `{index}`"));
        return found.map(|(_, value)| value).ok_or_else(missing);
    }
    let mut items = sequence(container)?;
    let (index, length) = (index.whole()?, items.len() as i128);
    if !(-length..length).contains(&index) {
        return Err(OperationError::BadValue(format!(
            "there is no item {index} in a list of {length}"
        )));
    }
    Ok(items.swap_remove(index.rem_euclid(length) as usize))
}

pub(super) fn slice(container: Value, [start, end, stride]: [Option<Value>; 3]) -> OperationResult {
    let is_text = container.text().is_some();
    let items = sequence(container)?;
    let (length, stride) = (items.len() as i128, stride.map_or(Ok(1), |stride| stride.whole())?);
    if stride == 0 {
        return Err(OperationError::BadValue("a slice cannot step by 0".to_owned()));
    }
    // Going backwards, -1 stands for the place before the first item.
    let ends = if stride > 0 { [0, length] } else { [length - 1, -1] };
    let position = |bound: Option<Value>, absent: i128| -> Result<i128, OperationError> {
        let Some(index) = bound.map(|bound| bound.whole()).transpose()? else { return Ok(absent) };
        Ok((if index < 0 { index + length } else { index })
            .clamp(ends[0].min(ends[1]), ends[0].max(ends[1])))
    };
    let (start, end) = (position(start, ends[0])?, position(end, ends[1])?);
    let taken = std::iter::successors(Some(start), |at| at.checked_add(stride));
    let part =
        taken.take_while(|at| at.cmp(&end) == 0.cmp(&stride)).map(|at| items[at as usize].clone());
    Ok(if is_text {
        Value::Text(part.map(|c| c.to_string()).collect())
    } else {
        Value::List(part.collect())
    })
}
