//! Kinds of single values.

use std::sync::Arc;

use super::{Form, Kind, Range, Reader};
use crate::diag::{Diagnostic, OriginKind};
use crate::yaml::{Node, Value};

/// Declares kinds of number, each with its range.
macro_rules! numbers {
    ($($(#[doc = $doc:literal])* $name:ident: $range:expr;)+) => {$(
        $(#[doc = $doc])*
        pub struct $name;

        impl $crate::property::Kind for $name {
            type Value = f64;

            fn read(node: &$crate::yaml::Node, reader: &mut $crate::property::Reader) -> Option<f64> {
                reader.number(node, $range)
            }

            fn form() -> $crate::property::Form {
                $crate::property::Form::Number($range)
            }
        }
    )+};
}
pub(crate) use numbers;

numbers! {
    Real: Range::new(-Range::LARGEST, Range::LARGEST);
    Positive: Range::above(0.0, Range::LARGEST);
    NonNegative: Range::new(0.0, Range::LARGEST);
    Fraction: Range::new(0.0, 1.0);
}

/// A whole number from `MIN` to `MAX`. A real is truncated, so that a `range` can draw one.
pub struct Whole<const MIN: u64, const MAX: u64>;

impl<const MIN: u64, const MAX: u64> Kind for Whole<MIN, MAX> {
    type Value = u64;

    fn read(node: &Node, reader: &mut Reader) -> Option<u64> {
        let whole = match node.value.numeric() {
            Some(Value::Int(whole)) => u64::try_from(whole).ok(),
            Some(Value::Real(real)) if real > -1.0 && real < u64::MAX as f64 => Some(real as u64),
            _ => None,
        };
        let Some(whole) = whole.filter(|whole| (MIN..=MAX).contains(whole)) else {
            return reader.mismatch(node, &Self::form());
        };
        let is_written = node.origin.kind == OriginKind::Written && !reader.is_resolved;
        if is_written && node.number().is_some_and(|real| real.fract() != 0.0) {
            let text = format!("`{}` is a whole number, so this is cut to {whole}", reader.key());
            reader
                .findings
                .push(Diagnostic::warning(node.origin, text).hint(format!("write {whole}")));
        }
        Some(whole)
    }

    fn form() -> Form {
        Form::Whole(Range::new(MIN as f64, MAX as f64))
    }
}

pub struct Flag;

impl Kind for Flag {
    type Value = bool;

    fn read(node: &Node, reader: &mut Reader) -> Option<bool> {
        node.boolean().or_else(|| reader.mismatch(node, &Form::Flag))
    }

    fn form() -> Form {
        Form::Flag
    }
}

/// Text. A number is taken as its spelling, since names such as `7` and versions look like one.
pub struct Text;

impl Kind for Text {
    type Value = Arc<str>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Arc<str>> {
        match &node.value {
            Value::Text(text) => Some(text.clone()),
            Value::Int(_) | Value::Real(_) => Some(node.describe().into()),
            Value::Bool(_) => {
                let hint = "put `yes`, `no`, `on` and `off` in quotes to keep them text";
                reader.mismatch_with(node, &Form::Text, hint.to_owned())
            }
            _ => reader.mismatch(node, &Form::Text),
        }
    }

    fn form() -> Form {
        Form::Text
    }
}

/// Any value, kept as it is.
pub struct Anything;

impl Kind for Anything {
    type Value = Node;

    fn read(node: &Node, _: &mut Reader) -> Option<Node> {
        (!node.is_invalid()).then(|| node.clone())
    }

    fn form() -> Form {
        Form::Anything
    }
}
