//! Which entries of a stage's `overrides` are for which of its bodies.

use wildmatch::WildMatch;

use crate::diag::{Diagnostic, Findings, Origin, suggestion};
use crate::property::same_word;
use crate::scene;
use crate::yaml::{Entry, Node};

pub(super) struct Overrides<'a> {
    /// Each entry, with the bodies that it is for, in order.
    entries: Vec<(&'a Node, Vec<usize>)>,
}

impl<'a> Overrides<'a> {
    /// `aliases` has what each body answers to, its own name first. A key that is no such name is
    /// a pattern. One that fits nothing is reported.
    pub fn new(
        keys: &'a scene::Stage,
        aliases: &[[&str; 3]],
        findings: &mut Findings,
    ) -> Overrides<'a> {
        let fitting = |fits: &dyn Fn(&str) -> bool| {
            Vec::from_iter((0..aliases.len()).filter(|&at| aliases[at].into_iter().any(fits)))
        };
        let entries = keys.overrides.iter().map(|(entry, mapping)| {
            let (key, pattern) = (&*entry.key, WildMatch::new(&entry.key));
            let mut bodies = fitting(&|alias| alias == key);
            if bodies.is_empty() {
                // Else `*Lamp*` would take all that lies under a lamp, by its path.
                bodies = fitting(&|alias| {
                    alias.starts_with('/') == key.starts_with('/') && pattern.matches(alias)
                });
            }
            if bodies.is_empty() {
                let error = Diagnostic::error(
                    entry.span,
                    format!("`{}` has no body named `{key}`", keys.path.value),
                );
                findings.push(error.hint(suggestion(key, aliases.iter().map(|[name, ..]| *name))));
            }
            (mapping, bodies)
        });
        Overrides { entries: entries.collect() }
    }

    /// The overrides of one body over `keys`, as one mapping in which a later key wins.
    pub fn of(&self, body: usize, mut keys: Node, findings: &mut Findings) -> Node {
        for (mapping, _) in
            self.entries.iter().filter(|(_, bodies)| bodies.binary_search(&body).is_ok())
        {
            if !mapping.is_map() && !mapping.is_invalid() {
                let text = format!("expected a mapping of keys, found {}", mapping.describe());
                findings.push(
                    Diagnostic::error(mapping.origin, text).hint("write it as in `{mass: 2}`"),
                );
            }
            for entry in mapping.entries() {
                if scene::is_shape_key(&entry.key) || &*entry.key == "placement" {
                    let text = format!("`{}` cannot be set on a body of a stage", entry.key);
                    let hint = "move, turn and scale it with `transform_operators`";
                    findings.push(Diagnostic::error(entry.span, text).hint(hint));
                } else {
                    keys = with_entry(&keys, entry, mapping.origin);
                }
            }
        }
        keys
    }
}

pub(super) fn no_keys() -> Node {
    Node::map([], Origin::DEFAULT)
}

/// A stage's bodies have physics unless it is taken away, so `none` is a word for that here.
pub(super) fn with_entry(keys: &Node, entry: &Entry, origin: Origin) -> Node {
    let mut entry = entry.clone();
    if &*entry.key == "physics" && entry.node.text().is_some_and(|word| same_word(word, "none")) {
        entry.node = Node::new("None", entry.node.origin);
    }
    Node::map(keys.without(&entry.key).entries().iter().cloned().chain([entry]), origin)
}
