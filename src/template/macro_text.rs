//! Strings that hold macros, parsed.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::expr::formula::Formula;
use crate::expr::python::Expression;
use crate::expr::{ExprError, macro_end};

/// How deep macros may stand inside each other's paths.
const MAX_NESTING: usize = 16;

/// A string with at least one `$[...]`.
#[derive(Debug)]
pub struct MacroText {
    pub text: Arc<str>,
    pub references: Vec<Reference>,
    pub form: MacroForm,
    /// It reads as a formula, so what is filled in must keep its meaning there.
    pub is_formula: bool,
}

#[derive(Debug)]
pub enum MacroForm {
    /// One macro and nothing else: it takes the value whole.
    Whole,
    Expression(Expression),
    /// Text with the values filled in.
    Text,
}

/// One `$[...]`.
#[derive(Debug)]
pub struct Reference {
    /// Its place in the whole string, brackets included.
    pub bytes: Range<usize>,
    pub target: Target,
}

#[derive(Debug)]
pub enum Target {
    Known(MacroPath),
    /// The path holds these macros, so it is known only once they are.
    Nested(Vec<Reference>),
}

#[derive(Clone, Debug)]
pub struct MacroPath {
    pub rooted: bool,
    pub ups: usize,
    /// Starts with a key.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Key(String),
    /// Counts from the end when negative.
    Item(i64),
}

impl MacroText {
    pub fn parse(text: &Arc<str>) -> Result<MacroText, ExprError> {
        let references = references(text, 0..text.len(), 0)?;
        let is_formula = Formula::parse(text).is_ok();
        let form = match (&references[..], Expression::parse(text)) {
            ([only], _) if only.bytes.len() == text.trim().len() => MacroForm::Whole,
            (_, Ok(_)) if is_hyphenated_name(text, &references) => MacroForm::Text,
            (_, Ok(expression)) => MacroForm::Expression(expression),
            // No one means `math.sqroot(...)` as text.
            (_, Err(error)) if !is_formula && is_math_call(&text[error.bytes.start..]) => {
                return Err(error);
            }
            (_, Err(_)) => MacroForm::Text,
        };
        Ok(MacroText { text: text.clone(), references, form, is_formula })
    }
}

impl Reference {
    /// The bytes between the brackets.
    pub fn path_bytes(&self) -> Range<usize> {
        self.bytes.start + 2..self.bytes.end - 1
    }

    /// The bytes `within` of `text`, with each of `references` replaced by what `fill` gives.
    pub fn fill_in(
        text: &str,
        within: Range<usize>,
        references: &[Reference],
        mut fill: impl FnMut(&Reference) -> Option<String>,
    ) -> Option<String> {
        let mut filled = String::new();
        let mut done = within.start;
        for reference in references {
            filled += &text[done..reference.bytes.start];
            filled += &fill(reference)?;
            done = reference.bytes.end;
        }
        Some(filled + &text[done..within.end])
    }
}

/// `e-$[index]` and `$[index]-pi` are names, although they would parse as differences.
fn is_hyphenated_name(text: &str, references: &[Reference]) -> bool {
    let rest = Reference::fill_in(text, 0..text.len(), references, |_| Some(String::new()));
    rest.is_some_and(|rest| {
        let is_letter = |c: char| c.is_ascii_alphabetic();
        rest.contains('-')
            && rest.contains(is_letter)
            && rest.chars().all(|c| c == '-' || is_letter(c))
    })
}

fn is_math_call(text: &str) -> bool {
    let after_name =
        text.strip_prefix("math.").map(|rest| rest.trim_start_matches(char::is_alphanumeric));
    after_name.is_some_and(|rest| rest.starts_with('('))
}

fn references(text: &str, within: Range<usize>, depth: usize) -> Result<Vec<Reference>, ExprError> {
    let error = |bytes: Range<usize>, text: &str| ExprError {
        text: text.to_owned(),
        hint: "a macro looks like `$[name]`, `$[../name]`, `$[/entry/key]` or `$[/list~0]`".into(),
        bytes,
    };
    let mut found = Vec::new();
    let mut at = within.start;
    while let Some(start) = text[at..within.end].find("$[").map(|offset| at + offset) {
        let unclosed = || error(start..start + 2, "this macro has no closing `]`");
        at = start + macro_end(&text[start..within.end]).ok_or_else(unclosed)?;
        if depth == MAX_NESTING {
            return Err(error(start..at, "macros are nested too deeply"));
        }
        let inner = references(text, start + 2..at - 1, depth + 1)?;
        let target = if inner.is_empty() {
            let path = MacroPath::parse(&text[start + 2..at - 1]);
            Target::Known(path.map_err(|problem| error(start..at, &problem))?)
        } else {
            Target::Nested(inner)
        };
        found.push(Reference { bytes: start..at, target });
    }
    Ok(found)
}

impl MacroPath {
    pub fn parse(text: &str) -> Result<MacroPath, String> {
        let text = text.trim();
        let mut path = MacroPath { rooted: text.starts_with('/'), ups: 0, steps: Vec::new() };
        for segment in text.split('/').filter(|segment| !["", "."].contains(segment)) {
            if segment == ".." && path.steps.is_empty() {
                path.ups += 1;
                continue;
            }
            let mut pieces = segment.split('~');
            match pieces.next() {
                Some("") | None => {}
                Some("..") => return Err("`..` may only start a path".to_owned()),
                Some(key) => path.steps.push(Step::Key(key.to_owned())),
            }
            for piece in pieces {
                let not_whole = |_| format!("expected a list position after `~`, found `{piece}`");
                path.steps.push(Step::Item(piece.trim().parse().map_err(not_whole)?));
            }
        }
        match path.steps.first() {
            Some(Step::Key(_)) => Ok(path),
            _ => Err("this path names nothing".to_owned()),
        }
    }

    pub fn first_key(&self) -> &str {
        match &self.steps[0] {
            Step::Key(key) => key,
            Step::Item(_) => unreachable!("a parsed path starts with a key"),
        }
    }
}

impl Step {
    /// Which of `length` items this step takes, if it takes one.
    pub fn position(&self, length: usize) -> Option<usize> {
        let length = length as i64;
        match *self {
            Step::Item(index) if (-length..length).contains(&index) => {
                Some(index.rem_euclid(length) as usize)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Key(key) => f.write_str(key),
            Step::Item(index) => write!(f, "~{index}"),
        }
    }
}
