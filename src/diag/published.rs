//! Diagnostics as users get them: with file, line and column, as text or JSON.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

use super::{Diagnostic, Findings, OriginKind, Severity, Sources, Span};

/// Finding a line means reading the file again, so a flood of messages is cut off here.
const MAX_MESSAGES: usize = 100;

/// A place in a scene file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The file, as it was named.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// What this place has to do with the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The whole of that line.
    pub source: String,
    #[serde(skip)]
    underline: Range<usize>,
}

/// One error, warning or note.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// How much it matters.
    pub severity: Severity,
    /// What was found and what was expected.
    pub message: String,
    /// Where, unless the problem lies outside the scene's text.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// Other places that matter.
    pub related: Vec<Location>,
    /// What to try.
    pub hints: Vec<String>,
    /// The variant it happened in, when others may be free of it.
    pub variant: Option<u64>,
}

/// Everything there is to say about a scene. `Display` gives the text that the command prints.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Diagnostics(Vec<Message>);

impl Diagnostics {
    pub(crate) fn new(findings: &Findings, sources: &Sources, variant: Option<u64>) -> Self {
        let mut items: Vec<&Diagnostic> = findings.iter().collect();
        items.sort_by_key(|item| (item.severity, item.origin.span));
        let mut messages: Vec<Message> =
            items.iter().take(MAX_MESSAGES).map(|item| publish(item, sources, variant)).collect();
        if items.len() > MAX_MESSAGES {
            let text = format!("{} more messages are not shown", items.len() - MAX_MESSAGES);
            messages.push(publish(&Diagnostic::note(Span::Nowhere, text), sources, None));
        }
        Diagnostics(messages)
    }

    /// One error that has no place in a scene, such as a bad option or a full disk.
    pub fn error(message: impl Into<String>, hint: impl Into<String>) -> Self {
        let error = Diagnostic::error(Span::Nowhere, message).hint(hint);
        Self::new(&error.into(), &Sources::default(), None)
    }

    /// The messages: errors first, each kind in the order of the file.
    pub fn messages(&self) -> &[Message] {
        &self.0
    }

    /// How many messages have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.0.iter().filter(|message| message.severity == severity).count()
    }

    /// The same messages with each warning made an error.
    pub fn strictly(mut self) -> Diagnostics {
        for message in self.0.iter_mut().filter(|message| message.severity == Severity::Warning) {
            message.severity = Severity::Error;
        }
        self
    }

    /// Adds further messages after those of the same severity.
    pub fn extend(&mut self, more: Diagnostics) {
        self.0.extend(more.0);
        self.0.sort_by_key(|message| message.severity);
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.0.iter().map(|message| message.render(false)).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}

fn publish(item: &Diagnostic, sources: &Sources, variant: Option<u64>) -> Message {
    let label = match (item.origin.kind, variant) {
        (OriginKind::Drawn, Some(variant)) => Some(format!("drawn here in variant {variant}")),
        (OriginKind::Derived, Some(variant)) => Some(format!("computed here in variant {variant}")),
        _ => None,
    };
    let via = (item.origin.via, "and used here".to_owned());
    let related = std::iter::once(&via).chain(&item.related);
    Message {
        severity: item.severity,
        message: item.text.clone(),
        location: locate(sources, item.origin.span, item.inside.as_ref(), label),
        related: related
            .filter_map(|(span, label)| locate(sources, *span, None, Some(label.clone())))
            .collect(),
        hints: item.hints.clone(),
        variant: variant.filter(|_| item.by_chance),
    }
}

fn locate(
    sources: &Sources,
    span: Span,
    inside: Option<&(std::sync::Arc<str>, Range<usize>)>,
    label: Option<String>,
) -> Option<Location> {
    let (source, mut bytes) = sources.bytes(span)?;
    let text = source.text.as_str();
    // With escapes, folded lines or filled-in macros the offsets would be wrong: keep it whole.
    if let Some((scalar, part)) = inside {
        let start = bytes.start + usize::from(text[bytes.start..].starts_with(['"', '\'']));
        if text[start..].starts_with(&**scalar) {
            bytes = start + part.start..start + part.end;
        }
    }
    let line_start = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[bytes.start..].find('\n').map_or(text.len(), |at| bytes.start + at);
    Some(Location {
        file: source.name.clone(),
        line: text[..line_start].matches('\n').count() + 1,
        column: text[line_start..bytes.start].chars().count() + 1,
        label,
        source: text[line_start..line_end].to_owned(),
        underline: bytes.start - line_start..bytes.end.min(line_end) - line_start,
    })
}

impl Message {
    /// The message as the command prints it, with or without terminal colours.
    pub fn render(&self, colored: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = match self.variant {
            Some(variant) => format!("variant {variant}: {}", self.message),
            None => self.message.clone(),
        };
        let primary = self.location.iter().map(|place| place.snippet(AnnotationKind::Primary));
        let related = self.related.iter().map(|place| place.snippet(AnnotationKind::Context));
        let hints = self.hints.iter().map(|hint| Level::HELP.with_name("hint").message(hint));
        let group = Group::with_title(level.primary_title(title))
            .elements(primary.chain(related))
            .elements(hints);
        if colored { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl Location {
    fn snippet(&self, kind: AnnotationKind) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
        Snippet::source(&self.source)
            .line_start(self.line)
            .path(&self.file)
            .annotation(kind.span(self.underline.clone()).label(self.label.as_deref()))
    }
}
