//! Where values were written, and messages that point there.
//!
//! Stages push [`Diagnostic`]s, which hold only cheap [`Span`]s, into a [`Findings`] list and go
//! on, so one run reports every independent mistake. Lines and columns are worked out only when
//! a list is published as [`Diagnostics`].

mod diagnostic;
mod published;
mod source;
mod suggest;

pub use diagnostic::{Diagnostic, Findings, Severity};
pub use published::{Diagnostics, Location, Message};
pub use source::{FileId, Origin, OriginKind, Source, Sources, Span, Spanned};
pub use suggest::{listed, nearest, suggestion};

/// What is said in place of a panic.
pub const PANICKED: &str = "simkiln stopped on an error of its own";
