//! The functions and constants that expressions may name.

use std::cmp::Ordering;

use super::operators::{binary, finite, negate, order, sequence};
use super::value::Number;
use super::{OperationError, OperationResult, Value};
use crate::expr::{Operator, formula};

type Builtin = fn(&[Value]) -> Option<OperationResult>;

pub(super) fn constant(name: &str) -> Option<Value> {
    Some(match name {
        "True" | "true" => Value::Bool(true),
        "False" | "false" => Value::Bool(false),
        "None" => Value::None,
        "math.inf" => Value::Real(f64::INFINITY),
        _ => Value::Real(formula::constant(&formula::bare(name))?),
    })
}

pub(super) fn is_function(name: &str) -> bool {
    python_name(name).is_some() || formula::is_pure_function(&formula::bare(name))
}

/// Python's name for a function that is spelt as there, or as in a formula: `sqrt`, `Math.abs`.
fn python_name(name: &str) -> Option<String> {
    let is_known = |name: &String| {
        of_one_real(name).is_some() || of_two_reals(name).is_some() || of_values(name).is_some()
    };
    let bare = formula::bare(name);
    [name.to_owned(), format!("math.{bare}"), bare].into_iter().find(is_known)
}

pub(super) fn call(name: &str, arguments: Vec<Value>) -> OperationResult {
    let computed = match python_name(name) {
        Some(name) => match (&arguments[..], of_one_real(&name), of_two_reals(&name)) {
            ([a], Some(function), _) => Some(finite(function(a.real()?))),
            ([a, b], _, Some(function)) => Some(finite(function(a.real()?, b.real()?))),
            _ => of_values(&name).and_then(|function| function(&arguments)),
        },
        None => {
            let reals: Vec<f64> = arguments.iter().map(Value::real).collect::<Result<_, _>>()?;
            formula::call(&formula::bare(name), &reals).map(finite)
        }
    };
    computed.unwrap_or_else(|| {
        Err(OperationError::BadValue(format!(
            "`{name}` does not take these {} arguments",
            arguments.len()
        )))
    })
}

fn of_one_real(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name.strip_prefix("math.")? {
        "sin" => libm::sin,
        "cos" => libm::cos,
        "tan" => libm::tan,
        "asin" => libm::asin,
        "acos" => libm::acos,
        "atan" => libm::atan,
        "sinh" => libm::sinh,
        "cosh" => libm::cosh,
        "tanh" => libm::tanh,
        "asinh" => libm::asinh,
        "acosh" => libm::acosh,
        "atanh" => libm::atanh,
        "exp" => libm::exp,
        "exp2" => libm::exp2,
        "expm1" => libm::expm1,
        "log" => libm::log,
        "log2" => libm::log2,
        "log10" => libm::log10,
        "log1p" => libm::log1p,
        "sqrt" => libm::sqrt,
        "cbrt" => libm::cbrt,
        "fabs" => libm::fabs,
        "erf" => libm::erf,
        "erfc" => libm::erfc,
        "gamma" => libm::tgamma,
        "lgamma" => libm::lgamma,
        "radians" => f64::to_radians,
        "degrees" => f64::to_degrees,
        _ => return None,
    })
}

fn of_two_reals(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name.strip_prefix("math.")? {
        "atan2" => libm::atan2,
        "pow" => libm::pow,
        "fmod" => libm::fmod,
        "remainder" => libm::remainder,
        "ldexp" => |value, twos| libm::ldexp(value, twos as i32),
        "copysign" => libm::copysign,
        "log" => |value, base| libm::log(value) / libm::log(base),
        _ => return None,
    })
}

/// Functions that keep whole numbers whole, or take lists and text. `None` is a wrong argument count.
fn of_values(name: &str) -> Option<Builtin> {
    Some(match name {
        "int" | "math.trunc" => |args| Some(to_integer(only(args)?, f64::trunc)),
        "math.floor" => |args| Some(to_integer(only(args)?, f64::floor)),
        "math.ceil" => |args| Some(to_integer(only(args)?, f64::ceil)),
        "math.isqrt" => |args| Some(to_integer(only(args)?, |real| real.sqrt().floor())),
        "float" => |args| Some(only(args)?.real().map(Value::Real)),
        "bool" => |args| Some(Ok(Value::Bool(only(args)?.is_true()))),
        "str" => |args| Some(Ok(Value::Text(only(args)?.to_string()))),
        "abs" => |args| Some(absolute(only(args)?)),
        "round" => round,
        "pow" => |args| match args {
            [base, power] => Some(binary(Operator::Power, base.clone(), power.clone())),
            _ => None,
        },
        "min" => |args| extreme(args, Ordering::Less),
        "max" => |args| extreme(args, Ordering::Greater),
        "len" => |args| Some(length(only(args)?)),
        "sum" | "math.fsum" => |args| fold(args, Operator::Add, 0),
        "math.prod" => |args| fold(args, Operator::Multiply, 1),
        "math.hypot" => |args| Some(hypot(args)),
        "math.dist" => distance,
        "math.gcd" => |args| Some(args.iter().try_fold(0, gcd).map(Value::Int)),
        "math.lcm" => |args| Some(args.iter().try_fold(1, lcm).map(Value::Int)),
        "math.comb" => |args| selections(args, false),
        "math.perm" => |args| selections(args, true),
        "math.isfinite" => {
            |args| Some(only(args)?.real().map(|real| Value::Bool(real.is_finite())))
        }
        "math.isinf" => |args| Some(only(args)?.real().map(|real| Value::Bool(real.is_infinite()))),
        "math.isnan" => |args| Some(only(args)?.real().map(|real| Value::Bool(real.is_nan()))),
        "math.isclose" => |args| {
            let [a, b] = args else { return None };
            let is_close =
                |a: f64, b: f64| Value::Bool((a - b).abs() <= 1e-9 * a.abs().max(b.abs()));
            Some(a.real().and_then(|a| Ok(is_close(a, b.real()?))))
        },
        "math.factorial" => |args| Some(only(args)?.whole().and_then(factorial)),
        "stem" => |args| Some(of_path(only(args)?, stem)),
        "parent" => |args| Some(of_path(only(args)?, |path| split_path(path).0)),
        _ => return None,
    })
}

fn only(arguments: &[Value]) -> Option<&Value> {
    if let [argument] = arguments { Some(argument) } else { None }
}

fn to_integer(value: &Value, rounding: fn(f64) -> f64) -> OperationResult {
    let rounded = rounding(value.real()?);
    finite(rounded)?;
    Ok(Value::Int(match value.number()? {
        // Past 2^53 a whole number would lose digits on its way through a real.
        Number::Int(whole) if whole as f64 == rounded => whole,
        _ => rounded as i128,
    }))
}

fn absolute(value: &Value) -> OperationResult {
    let negated = negate(value)?;
    if value.real()? < 0.0 { Ok(negated) } else { negate(&negated) }
}

fn round(arguments: &[Value]) -> Option<OperationResult> {
    let to_digits = |value: &Value, digits: &Value| -> OperationResult {
        let digits = digits.whole()?.clamp(-30, 300) as i32;
        let step = 10f64.powi(-digits);
        match value.number()? {
            Number::Int(whole) if digits >= 0 => Ok(Value::Int(whole)),
            Number::Int(whole) => {
                Ok(Value::Int(((whole as f64 / step).round_ties_even() * step) as i128))
            }
            // Through decimal text, which rounds the exact binary value as Python does.
            Number::Real(real) if digits >= 0 => {
                finite(format!("{real:.*}", digits as usize).parse().unwrap_or(real))
            }
            Number::Real(real) => finite((real / step).round_ties_even() * step),
        }
    };
    match arguments {
        [value] => Some(to_integer(value, f64::round_ties_even)),
        [value, digits] => Some(to_digits(value, digits)),
        _ => None,
    }
}

fn extreme(arguments: &[Value], wanted: Ordering) -> Option<OperationResult> {
    let items = if let [Value::List(items)] = arguments { items } else { arguments };
    let (first, rest) = items.split_first()?;
    let best = rest
        .iter()
        .try_fold(first, |best, next| Ok(if order(next, best)? == wanted { next } else { best }));
    Some(best.cloned())
}

fn length(value: &Value) -> OperationResult {
    let count = match value {
        Value::Map(entries) => entries.len(),
        other => sequence(other.clone())?.len(),
    };
    Ok(Value::Int(count as i128))
}

fn fold(arguments: &[Value], operator: Operator, identity: i128) -> Option<OperationResult> {
    let (list, start) = match arguments {
        [list] => (list, Value::Int(identity)),
        [list, start] => (list, start.clone()),
        _ => return None,
    };
    let total =
        |items: Vec<Value>| items.into_iter().try_fold(start, |a, b| binary(operator, a, b));
    Some(sequence(list.clone()).and_then(total))
}

fn hypot(sides: &[Value]) -> OperationResult {
    finite(sides.iter().try_fold(0.0, |sum, side| Ok(libm::hypot(sum, side.real()?)))?)
}

fn distance(arguments: &[Value]) -> Option<OperationResult> {
    let [Value::List(from), Value::List(to)] = arguments else { return None };
    let sides = from.iter().zip(to).map(|(a, b)| binary(Operator::Subtract, a.clone(), b.clone()));
    (from.len() == to.len()).then(|| hypot(&sides.collect::<Result<Vec<_>, _>>()?))
}

fn gcd(so_far: i128, next: &Value) -> Result<i128, OperationError> {
    let (mut a, mut b) = (so_far, next.whole()?.saturating_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    Ok(a)
}

fn too_large() -> OperationError {
    OperationError::BadValue("the result is negative or too large".to_owned())
}

fn lcm(so_far: i128, next: &Value) -> Result<i128, OperationError> {
    let common = gcd(so_far, next)?.max(1);
    (so_far / common).checked_mul(next.whole()?.saturating_abs()).ok_or_else(too_large)
}

/// The ways to take k of n things, in order or not.
fn selections(arguments: &[Value], is_ordered: bool) -> Option<OperationResult> {
    let [n, k] = arguments else { return None };
    let count = |n: i128, k: i128| {
        let taken = if is_ordered { k } else { k.min(n - k) };
        let next = |ways: i128, at: i128| {
            Some(ways.checked_mul(n - at)? / if is_ordered { 1 } else { at + 1 })
        };
        if k > n { Some(0) } else { (0..taken).try_fold(1, next) }
    };
    let ways = |n, k| {
        (n >= 0 && k >= 0).then(|| count(n, k)).flatten().map(Value::Int).ok_or_else(too_large)
    };
    Some(n.whole().and_then(|n| ways(n, k.whole()?)))
}

fn factorial(of: i128) -> OperationResult {
    let product = (1..=of).try_fold(1i128, i128::checked_mul).filter(|_| of >= 0);
    product.map(Value::Int).ok_or_else(too_large)
}

fn of_path(value: &Value, part: fn(&str) -> &str) -> OperationResult {
    let path = value.text().ok_or_else(|| value.is_not("a path"))?;
    Ok(Value::Text(part(path).to_owned()))
}

/// Folder and last name. Both separators count, so the result is the same on every system.
fn split_path(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches(['/', '\\']);
    match path.rsplit_once(['/', '\\']) {
        Some(("", name)) => (&path[..1], name),
        Some(parts) => parts,
        None => (".", path),
    }
}

fn stem(path: &str) -> &str {
    let name = split_path(path).1;
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}
