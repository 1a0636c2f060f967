//! Keys that a later version of the language added.
//!
//! Scenes name their own variables, so a new key can collide with one. In a scene of an earlier
//! version, an entry with such a name is the new key only if nothing shows it to be a variable.

use super::{Declared, Form, Kind, Reader};
use crate::diag::{Diagnostic, Findings, OriginKind, Severity, Span};
use crate::dialect::{Dialect, LANGUAGE_VERSION, LANGUAGE_VERSION_KEY};
use crate::yaml::{Entry, Node};

/// The value of `language_version`.
pub struct LanguageVersion;

impl Kind for LanguageVersion {
    type Value = u64;

    fn read(node: &Node, reader: &mut Reader) -> Option<u64> {
        let Some(version) = node.number().filter(|number| number.fract() == 0.0 && *number >= 1.0)
        else {
            return reader.mismatch(node, &Self::form());
        };
        if node.origin.kind != OriginKind::Written || node.origin.via != Span::Nowhere {
            let text = format!("`{LANGUAGE_VERSION_KEY}` cannot come from a macro or a draw");
            let hint = "write the number itself, since it decides what the macros mean";
            return reader.error(node.origin, text, hint);
        }
        if version > LANGUAGE_VERSION as f64 {
            let text = format!(
                "this scene is of language version {version}, and this simkiln reads up to {LANGUAGE_VERSION}"
            );
            return reader.error(node.origin, text, "install a later simkiln");
        }
        Some(version as u64)
    }

    fn form() -> Form {
        Form::Whole(super::Range::new(1.0, LANGUAGE_VERSION as f64))
    }
}

impl Reader<'_> {
    /// Whether `entry`, which has the name of the property `declared`, is still the user's own.
    /// If so, it says why.
    pub(super) fn keeps_as_variable<K: Kind>(
        &mut self,
        declared: &Declared,
        entry: &Entry,
        is_top_level: bool,
    ) -> bool {
        if declared.since <= self.language_version {
            return false;
        }
        let is_mentioned = if is_top_level { self.is_top_level_variable } else { self.is_variable };
        let remark = match is_mentioned(&entry.key) {
            true => Some(mention_note(declared, entry)),
            false => self.misfit_warning::<K>(declared, entry, is_top_level),
        };
        remark.map(|remark| self.findings.push(remark)).is_some()
    }

    /// A variable that no macro mentions draws only a warning at the top level and in an IRO file,
    /// so a stored scene may hold one. Its value then seldom suits the new key.
    fn misfit_warning<K: Kind>(
        &mut self,
        declared: &Declared,
        entry: &Entry,
        is_top_level: bool,
    ) -> Option<Diagnostic> {
        if !is_top_level && self.dialect != Dialect::Iro {
            return None;
        }
        // A scene of a later version must be refused, or it would be misread.
        if &*entry.key == LANGUAGE_VERSION_KEY && entry.node.number().is_some() {
            return None;
        }
        let others = std::mem::take(self.findings);
        self.read::<K>(declared.name(), declared.doc, &entry.node);
        let found: Findings = std::mem::replace(self.findings, others);
        let error = found.errors().next()?.clone();
        let text = format!("{}, so `{}` has no effect", error.text, entry.key);
        let warning = Diagnostic { severity: Severity::Warning, text, ..error };
        let hint = "if this is a variable of your own, rename it or remove it";
        Some(warning.hint(hint))
    }
}

fn mention_note(declared: &Declared, entry: &Entry) -> Diagnostic {
    let key = &entry.key;
    let text = format!(
        "a macro mentions `{key}`, so it is your own variable here and not simkiln's key of that name"
    );
    let hint = match &**key {
        LANGUAGE_VERSION_KEY => {
            "to state the scene's version, give the variable another name".to_owned()
        }
        _ => format!(
            "to use simkiln's key, write `{LANGUAGE_VERSION_KEY}: {}` or give the variable another name",
            declared.since
        ),
    };
    Diagnostic::note(entry.span, text).hint(hint)
}
