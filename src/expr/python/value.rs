//! The values that expressions work on.

use std::fmt;

use super::OperationError;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    Bool(bool),
    Int(i128),
    Real(f64),
    Text(String),
    /// Text that spells a number, such as a quoted `"2.5"`. Arithmetic takes it as that number.
    Numeral(String, Box<Value>),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Int(i128),
    Real(f64),
}

impl Number {
    pub(super) fn real(self) -> f64 {
        match self {
            Number::Int(whole) => whole as f64,
            Number::Real(real) => real,
        }
    }
}

impl Value {
    pub fn is_true(&self) -> bool {
        match self {
            Value::Text(text) => !text.is_empty(),
            Value::List(items) => !items.is_empty(),
            Value::Map(entries) => !entries.is_empty(),
            other => other.number().is_ok_and(|number| number.real() != 0.0),
        }
    }

    pub(super) fn number(&self) -> Result<Number, OperationError> {
        match self {
            Value::Bool(value) => Ok(Number::Int((*value).into())),
            Value::Int(whole) => Ok(Number::Int(*whole)),
            Value::Real(real) => Ok(Number::Real(*real)),
            Value::Numeral(_, number) => number.number(),
            other => Err(other.is_not("a number")),
        }
    }

    pub(super) fn real(&self) -> Result<f64, OperationError> {
        self.number().map(Number::real)
    }

    pub(super) fn whole(&self) -> Result<i128, OperationError> {
        match self.number()? {
            Number::Int(whole) => Ok(whole),
            Number::Real(_) => Err(OperationError::BadValue(format!(
                "expected a whole number, found {self}; use `int`"
            ))),
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Value::Text(text) | Value::Numeral(text, _) = self { Some(text) } else { None }
    }

    pub(super) fn is_not(&self, wanted: &str) -> OperationError {
        let found = match self {
            Value::Text(text) => format!("the text `{text}`"),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
            other => other.to_string(),
        };
        OperationError::WrongType(format!("expected {wanted}, found {found}"))
    }

    /// About how much memory it holds, in values and bytes.
    pub(super) fn size(&self) -> usize {
        match self {
            Value::Text(text) | Value::Numeral(text, _) => text.len(),
            Value::List(items) => items.iter().map(|item| 1 + item.size()).sum(),
            Value::Map(entries) => entries.iter().map(|(_, item)| 1 + item.size()).sum(),
            _ => 0,
        }
    }

    fn quoted(&self) -> String {
        self.text().map_or_else(|| self.to_string(), |text| format!("'{text}'"))
    }
}

/// What Python's `str` gives.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::None => f.write_str("None"),
            Value::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Value::Int(whole) => write!(f, "{whole}"),
            Value::Real(real) => write!(f, "{real:?}"),
            Value::Text(text) | Value::Numeral(text, _) => f.write_str(text),
            Value::List(items) => {
                write!(f, "[{}]", items.iter().map(Value::quoted).collect::<Vec<_>>().join(", "))
            }
            Value::Map(entries) => {
                let pairs = entries.iter().map(|(key, item)| format!("'{key}': {}", item.quoted()));
                write!(f, "{{{}}}", pairs.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
