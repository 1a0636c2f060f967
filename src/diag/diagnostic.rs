//! One problem, and the list that a stage collects them in.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Origin, Span};

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The scene, or this variant of it, cannot be baked.
    Error,
    /// The result is probably not what was meant.
    Warning,
    /// Worth knowing; nothing needs to change.
    Note,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub text: String,
    pub origin: Origin,
    /// A scalar's value and the bytes in it that are at fault, such as one token of a formula.
    pub inside: Option<(Arc<str>, Range<usize>)>,
    /// Other places that matter, each with its label.
    pub related: Vec<(Span, String)>,
    pub hints: Vec<String>,
    /// Another variant may not have this problem.
    pub by_chance: bool,
    /// The file that it is about, so that `part_1.obj` and `part_2.obj` each get their message.
    pub subject: Option<Arc<str>>,
}

impl Diagnostic {
    pub fn new(severity: Severity, at: impl Into<Origin>, text: impl Into<String>) -> Self {
        let origin = at.into();
        Diagnostic {
            severity,
            text: text.into(),
            origin,
            inside: None,
            related: Vec::new(),
            hints: Vec::new(),
            by_chance: origin.kind.by_chance(),
            subject: None,
        }
    }

    pub fn error(at: impl Into<Origin>, text: impl Into<String>) -> Self {
        Self::new(Severity::Error, at, text)
    }

    pub fn warning(at: impl Into<Origin>, text: impl Into<String>) -> Self {
        Self::new(Severity::Warning, at, text)
    }

    pub fn note(at: impl Into<Origin>, text: impl Into<String>) -> Self {
        Self::new(Severity::Note, at, text)
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn inside(mut self, scalar: &str, bytes: Range<usize>) -> Self {
        self.inside = Some((scalar.into(), bytes));
        self
    }

    pub fn by_chance(mut self) -> Self {
        self.by_chance = true;
        self
    }

    pub fn about(mut self, file: &str) -> Self {
        self.subject = Some(file.into());
        self
    }

    /// The same for every copy of a counted entry and every variant, which differ only in numbers.
    fn identity(&self) -> (Severity, Span, String) {
        let wording = self.text.chars().filter(|c| !c.is_ascii_digit() && !"-.".contains(*c));
        let subject = self.subject.as_deref().unwrap_or_default();
        (self.severity, self.origin.span, wording.chain(subject.chars()).collect())
    }
}

/// The problems found so far, each kept once however often it is met.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    items: Vec<Diagnostic>,
    seen: HashSet<(Severity, Span, String)>,
}

impl Findings {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        if self.seen.insert(diagnostic.identity()) {
            self.items.push(diagnostic);
        }
    }

    /// Records a problem and gives the `None` that its caller returns.
    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.push(diagnostic);
        None
    }

    pub fn merge(&mut self, other: &Findings) {
        other.items.iter().for_each(|item| self.push(item.clone()));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.items.iter()
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.iter().filter(|item| item.severity == Severity::Error)
    }

    pub fn has_errors(&self) -> bool {
        self.errors().next().is_some()
    }

    /// The same findings with one severity turned into another.
    pub fn regraded(&self, from: Severity, to: Severity) -> Findings {
        let regrade = |item: &Diagnostic| {
            let severity = if item.severity == from { to } else { item.severity };
            Diagnostic { severity, ..item.clone() }
        };
        self.iter().map(regrade).collect()
    }

    /// Adds `other`, and gives the part of it that was new.
    pub fn absorb(&mut self, other: &Findings) -> Findings {
        let known = self.items.len();
        self.merge(other);
        self.items[known..].iter().cloned().collect()
    }
}

impl FromIterator<Diagnostic> for Findings {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(items: I) -> Self {
        let mut findings = Findings::default();
        items.into_iter().for_each(|item| findings.push(item));
        findings
    }
}

impl From<Diagnostic> for Findings {
    fn from(diagnostic: Diagnostic) -> Self {
        std::iter::once(diagnostic).collect()
    }
}
