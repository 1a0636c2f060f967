//! Which names the macros mention. A key that nothing reads is a variable if one does, and a
//! mistake if none does.
//!
//! This is decided from the text alone, so it is the same in every variant, whichever branch of
//! a condition is taken.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::{Reference, Target};
use crate::yaml::Node;

/// Stands for a nested macro in a name. No key holds it.
const ANY: char = '\0';

#[derive(Clone, Debug, Default)]
pub struct Mentions {
    at_root: Names,
    inside: Names,
    /// Every text in the scene: what a name that is wholly a macro can turn out to be.
    texts: HashSet<Arc<str>>,
}

#[derive(Clone, Debug, Default)]
struct Names {
    exact: HashSet<String>,
    patterns: BTreeSet<String>,
}

impl Mentions {
    /// A resolved scene has no macros left, so it lists its variables.
    pub(super) fn of_resolved(marker: Option<&Node>) -> Mentions {
        let mut mentions = Mentions::default();
        let listed = marker.and_then(|marker| marker.get("variables")?.items()).unwrap_or(&[]);
        for name in listed.iter().filter_map(Node::text) {
            match name.strip_prefix('/') {
                Some(name) => mentions.at_root.add(name),
                None => mentions.inside.add(&name.replace('*', &ANY.to_string())),
            }
        }
        mentions
    }

    pub(super) fn add_text(&mut self, text: &Arc<str>) {
        self.texts.insert(text.clone());
    }

    pub(super) fn add_references(&mut self, text: &str, references: &[Reference]) {
        for reference in references {
            let inner: &[Reference] = match &reference.target {
                Target::Nested(inner) => inner,
                Target::Known(_) => &[],
            };
            self.add_references(text, inner);
            let path =
                Reference::fill_in(text, reference.path_bytes(), inner, |_| Some(ANY.into()));
            self.add_path(path.unwrap_or_default().trim());
        }
    }

    fn add_path(&mut self, path: &str) {
        let keys = path.split('/').filter_map(|segment| segment.split('~').next());
        for (depth, key) in keys.filter(|key| !["", ".", ".."].contains(key)).enumerate() {
            if depth == 0 {
                self.at_root.add(key);
            }
            if depth > 0 || !path.starts_with('/') {
                self.inside.add(key);
            }
        }
    }

    /// What [`Self::inside`] accepts, in no order, with `*` for a nested macro.
    pub fn inner_names(&self) -> impl Iterator<Item = String> {
        let Names { exact, patterns } = &self.inside;
        let (open, partly): (Vec<_>, Vec<_>) = patterns.iter().partition(|p| is_all_macro(p));
        let texts = self.texts.iter().filter(move |_| !open.is_empty()).map(|t| t.to_string());
        exact.iter().cloned().chain(partly.into_iter().map(|p| p.replace(ANY, "*"))).chain(texts)
    }

    /// Whether a macro can mean the top-level entry `name`.
    pub fn at_root(&self, name: &str) -> bool {
        self.at_root.holds(name, &self.texts)
    }

    /// Whether a macro can mean a key `name` below the top level.
    pub fn inside(&self, name: &str) -> bool {
        self.inside.holds(name, &self.texts)
    }
}

impl Names {
    fn add(&mut self, name: &str) {
        if name.contains(ANY) {
            self.patterns.insert(name.to_owned());
        } else {
            self.exact.insert(name.to_owned());
        }
    }

    fn holds(&self, name: &str, texts: &HashSet<Arc<str>>) -> bool {
        let fits = |pattern: &String| {
            if is_all_macro(pattern) { texts.contains(name) } else { fits_pattern(name, pattern) }
        };
        self.exact.contains(name) || self.patterns.iter().any(fits)
    }
}

fn is_all_macro(pattern: &str) -> bool {
    pattern.chars().all(|c| c == ANY)
}

fn fits_pattern(name: &str, pattern: &str) -> bool {
    let (start, end) = (pattern.split(ANY).next(), pattern.rsplit(ANY).next());
    let middle = name.strip_prefix(start.unwrap_or("")).and_then(|n| n.strip_suffix(end?));
    middle.is_some_and(|middle| !middle.is_empty())
}
