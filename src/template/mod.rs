//! The load stage: files to a [`Template`], once for all variants.
//!
//! Reads the scene and its chain of parents, applies command-line overrides and parses every
//! macro. What is left to do for each variant is only to evaluate.

mod chain;
mod edited;
mod macro_text;
mod mentions;
mod node_key;
mod overrides;
mod particle_file;
mod term;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

pub use macro_text::{MacroForm, MacroPath, MacroText, Reference, Step, Target};
pub use mentions::Mentions;
pub use node_key::{NODE_KEY, NODE_KEY_SINCE};
pub use term::{Field, Term, TermId, TermKind, TopEntry};

use crate::diag::{Findings, Sources, Span};
use crate::dialect::{Dialect, LANGUAGE_VERSION_KEY};
use crate::yaml::Entry;
use edited::EditedTree;
use overrides::Override;

/// The setting that marks the output of `simkiln resolve`.
pub const RESOLVED_KEY: &str = "resolved";
const TWINS_KEY: &str = "twins";

/// A scene with its macros parsed but nothing yet drawn. Shared by all threads.
#[derive(Debug)]
pub struct Template {
    pub dialect: Dialect,
    /// What the scene states, or else 1. A mistake in it is reported when the scene is read.
    pub language_version: u64,
    /// The start of the scene, for messages about the whole of it.
    pub span: Span,
    /// Those that are written, and after them the `changed_copies`.
    pub entries: Vec<TopEntry>,
    /// Those of the written entries.
    pub positions: HashMap<Arc<str>, usize>,
    /// Each copy of a counted entry that has been changed alone, by its name.
    pub changed_copies: BTreeMap<Arc<str>, ChangedCopy>,
    /// The copies that have been set to null, and the entries that a twin has.
    pub removed: Vec<Arc<str>>,
    pub mentions: Mentions,
    tree: EditedTree,
}

#[derive(Debug)]
pub struct ChangedCopy {
    /// Its own among the template's entries. `None` if it is removed.
    pub entry: Option<usize>,
    pub group: Arc<str>,
    pub index: u64,
    /// Where the change is written.
    pub span: Span,
}

/// Where a scene's text comes from.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    File(&'a Path),
    /// Text that stands in for a file at this path.
    Text(&'a Path, &'a str),
}

/// Loads a scene. Each override is `PATH=VALUE`.
///
/// A template is given whenever the YAML could be read, even with errors in `findings`, so that
/// later stages can add theirs.
pub fn load(
    input: Input,
    overrides: &[String],
    sources: &mut Sources,
    findings: &mut Findings,
) -> Option<Template> {
    let overrides = overrides::parse(overrides, sources, findings);
    let (dialect, root) = chain::load(input, &overrides, sources, findings)?;
    let mut tree = EditedTree::new(root);
    overrides.iter().filter(|item| !item.is_parent()).for_each(|item| tree.apply(item, findings));
    let mentions = Mentions::of_resolved(tree.root.get(RESOLVED_KEY));
    Some(Template::new(dialect, tree, mentions, findings))
}

impl Template {
    fn new(
        dialect: Dialect,
        tree: EditedTree,
        mut mentions: Mentions,
        findings: &mut Findings,
    ) -> Template {
        let written = tree.root.entries().iter().filter(|entry| !entry.node.is_none());
        let mut entries =
            Vec::from_iter(written.map(|entry| TopEntry::new(entry, &mut mentions, findings)));
        let positions = entries.iter().enumerate().map(|(at, e)| (e.key.clone(), at)).collect();
        let (mut changed_copies, mut removed) = (BTreeMap::new(), Vec::new());
        for (name, copy) in &tree.copies {
            let entry = (!copy.entry.node.is_none()).then_some(entries.len());
            entries.extend(entry.map(|_| TopEntry::new(&copy.entry, &mut mentions, findings)));
            removed.extend(entry.is_none().then(|| name.clone()));
            let group = copy.entry.key.clone();
            changed_copies.insert(
                name.clone(),
                ChangedCopy { entry, group, index: copy.index, span: copy.span },
            );
        }
        let stated =
            tree.root.get(LANGUAGE_VERSION_KEY).filter(|_| !mentions.at_root(LANGUAGE_VERSION_KEY));
        let language_version =
            stated.and_then(|node| node.number()).map_or(1, |version| (version as u64).max(1));
        for entry in &mut entries {
            entry.apply_node_key(&mentions, language_version, findings);
        }
        let span = tree.root.origin.span;
        Template {
            dialect,
            language_version,
            span,
            entries,
            positions,
            changed_copies,
            removed,
            mentions,
            tree,
        }
    }

    /// With these paths set to these values, and no twins of its own. What was a variable stays one.
    pub fn of_twin(&self, changes: &[Entry], findings: &mut Findings) -> Template {
        let mut tree = self.tree.clone();
        tree.root = tree.root.without(TWINS_KEY);
        let mut items = Vec::from_iter(
            changes.iter().filter_map(|change| Override::of_entry(change, findings)),
        );
        // A mapping has no order, so the change that names less wins.
        items.sort_by_key(|item| (tree.names_a_copy(item), item.steps.len()));
        for item in &items {
            self.tree.check_removal(item, findings);
            tree.apply(item, findings);
        }
        let mut twin = Template::new(self.dialect, tree, self.mentions.clone(), findings);
        let is_gone = |name: &&Arc<str>| !twin.positions.contains_key(*name);
        let gone =
            Vec::from_iter(self.entries.iter().map(|entry| &entry.key).filter(is_gone).cloned());
        twin.removed.extend(gone);
        twin
    }
}
