//! What every property is read with.

use super::{Form, Range};
use crate::diag::{Diagnostic, Findings, Origin, OriginKind, Span};
use crate::dialect::{Dialect, LANGUAGE_VERSION};
use crate::expr::python::why_not_computed;
use crate::yaml::{Node, Value};

/// A way to read a value. Marker types such as `Positive` carry the range, so fields stay plain.
pub trait Kind {
    type Value;

    /// `None` means that a mistake has been reported.
    fn read(node: &Node, reader: &mut Reader) -> Option<Self::Value>;

    fn form() -> Form;

    /// The value when the key is left out and there is no default. `None` makes it required.
    fn absent() -> Option<Self::Value> {
        None
    }
}

pub struct Reader<'a> {
    pub findings: &'a mut Findings,
    pub dialect: Dialect,
    /// That of the scene. A key that a later one added may be a variable in it.
    pub language_version: u64,
    pub meters_per_unit: f64,
    pub time_codes_per_second: f64,
    /// The scene was written by `simkiln resolve`, so what looks written may have been drawn.
    pub is_resolved: bool,
    /// What `on_formula_error: zero` asks for.
    pub bad_formula_is_zero: bool,
    /// Whether a key that nothing reads is one of the user's variables.
    pub is_variable: &'a dyn Fn(&str) -> bool,
    /// The same for an entry of the top level.
    pub is_top_level_variable: &'a dyn Fn(&str) -> bool,
    /// Keys met that concern only IRO's renderer, for one note about them all.
    pub rendering_keys: Vec<(String, Span)>,
    /// The name and documentation of the property being read.
    pub(super) current: (&'static str, &'static str),
}

impl<'a> Reader<'a> {
    pub fn new(
        findings: &'a mut Findings,
        dialect: Dialect,
        is_variable: &'a dyn Fn(&str) -> bool,
    ) -> Reader<'a> {
        Reader {
            findings,
            dialect,
            language_version: LANGUAGE_VERSION,
            meters_per_unit: 1.0,
            time_codes_per_second: 1.0,
            is_resolved: false,
            bad_formula_is_zero: false,
            is_variable,
            is_top_level_variable: is_variable,
            rendering_keys: Vec::new(),
            current: ("", ""),
        }
    }

    /// Reads `node` as the value of the property `name`.
    pub fn read<K: Kind>(
        &mut self,
        name: &'static str,
        doc: &'static str,
        node: &Node,
    ) -> Option<K::Value> {
        self.within(name, doc, |reader| K::read(node, reader))
    }

    /// Reads with messages that name the property `name`.
    pub fn within<T>(
        &mut self,
        name: &'static str,
        doc: &'static str,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.current, (name, doc));
        let value = read(self);
        self.current = outer;
        value
    }

    pub fn key(&self) -> &'static str {
        self.current.0
    }

    pub fn error<T>(
        &mut self,
        at: impl Into<Origin>,
        text: impl Into<String>,
        hint: impl Into<String>,
    ) -> Option<T> {
        self.findings.fail(Diagnostic::error(at, text).hint(hint))
    }

    /// Reports that `node` is not of the form wanted.
    pub fn mismatch<T>(&mut self, node: &Node, wanted: &Form) -> Option<T> {
        if let Some(error) = not_computed(node, wanted) {
            return self.findings.fail(error);
        }
        let hint = likely_cause(node, wanted).unwrap_or_else(|| self.about_key());
        self.mismatch_with(node, wanted, hint)
    }

    pub fn mismatch_with<T>(&mut self, node: &Node, wanted: &Form, hint: String) -> Option<T> {
        if node.is_invalid() {
            return None;
        }
        let (wanted, found) = (wanted.phrase(), node.describe());
        self.error(
            node.origin,
            format!("expected {wanted} for `{}`, found {found}", self.key()),
            hint,
        )
    }

    /// The first sentence of the current property's documentation.
    pub(super) fn about_key(&self) -> String {
        let (key, doc) = self.current;
        let sentence = doc.trim().split(". ").next().unwrap_or("").trim_end_matches('.');
        let (first, rest) = sentence.split_at(sentence.ceil_char_boundary(1));
        format!("`{key}`: {}{rest}; see `simkiln explain {key}`", first.to_lowercase())
    }

    pub fn number(&mut self, node: &Node, range: Range) -> Option<f64> {
        match node.number() {
            Some(value) if range.holds(value) => Some(value),
            _ => self.mismatch(node, &Form::Number(range)),
        }
    }
}

/// The error for arithmetic that was filled in as text. It holds neither the key nor the value, so
/// that every use and every copy gives the same one.
fn not_computed(node: &Node, wanted: &Form) -> Option<Diagnostic> {
    let wants_number = matches!(wanted, Form::Number(_) | Form::Whole(_));
    let is_filled_in = matches!(node.origin.kind, OriginKind::Computed | OriginKind::Derived);
    let text = node.text().filter(|_| wants_number && is_filled_in && node.number().is_none())?;
    let (why, hint) = why_not_computed(text)?;
    let error = Diagnostic::error(
        node.origin,
        format!("expected a number, but this is not computed: {why}"),
    );
    Some(error.hint(hint).hint(format!("with its macros filled in, it is {}", node.describe())))
}

fn likely_cause(node: &Node, wanted: &Form) -> Option<String> {
    let wants_number = matches!(wanted, Form::Number(_) | Form::Whole(_));
    let hint = match (&node.value, wanted) {
        (Value::Null, _) => "give it a value, or remove the key",
        (Value::Real(real), Form::Number(range))
            if (f64::MIN_POSITIVE..range.min).contains(real) =>
        {
            return Some(format!("the least that works is {:e}", range.min));
        }
        (Value::Map(_), _) if looks_like_draw(node) => "a draw needs `distribution_type`",
        (Value::Text(text), _) if wants_number && has_decimal_comma(text) => {
            return Some(format!("a decimal comma is not read; write {}", text.replace(',', ".")));
        }
        (Value::Text(_), _) if wants_number && node.origin.kind != OriginKind::Written => {
            "this is text, not a computed value: check its names, and put spaces around a minus"
        }
        (Value::Text(text), _) if text.contains("$(") || text.contains("${") => {
            "a macro is written with square brackets: `$[name]`"
        }
        (Value::Text(text), _) if wants_number && text.starts_with('0') && is_digits(text) => {
            "leave out the leading zero, which some readers take for octal"
        }
        (Value::Text(text), _) if wants_number && text.contains(['*', '/', '+', '(']) => {
            "arithmetic is computed only in text that holds a macro; write the result"
        }
        (Value::Text(text), _)
            if wants_number && text.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            "write the number alone, without a unit or spaces"
        }
        (Value::Text(text), Form::List(..)) if text.contains([',', ' ']) => {
            "write a list in square brackets, with commas: [1, 2, 3]"
        }
        (Value::List(items), Form::List(..)) if items.iter().any(has_open_bracket) => {
            "put a formula that holds a comma in quotes"
        }
        (Value::List(items), Form::List(_, Some(length))) if items.len() > *length => {
            return Some(format!(
                "give {length}; a decimal comma splits a number in two, so write 0.5"
            ));
        }
        (Value::Real(real), _)
            if wants_number && (real.is_nan() || real.abs() > Range::LARGEST) =>
        {
            "numbers must be finite, and no larger than 1e15"
        }
        _ => return None,
    };
    Some(hint.to_owned())
}

fn has_open_bracket(node: &Node) -> bool {
    node.text().is_some_and(|text| text.matches('(').count() > text.matches(')').count())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_decimal_comma(text: &str) -> bool {
    let parts = text.trim_start_matches(['-', '+']).split_once(',');
    parts.is_some_and(|(whole, fraction)| is_digits(whole) && is_digits(fraction))
}

fn looks_like_draw(node: &Node) -> bool {
    let is_sign =
        |key: &str| key.starts_with("distr") || ["start", "values", "mean"].contains(&key);
    node.entries().iter().any(|entry| is_sign(&entry.key))
}
