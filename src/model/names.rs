//! From the names that mutables call each other by to what they name.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use wildmatch::WildMatch;

use crate::diag::{Diagnostic, Findings, Spanned, suggestion};
use crate::scene::{Named, Scene};

/// What a mutable became.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Bodies(Range<usize>),
    SoftBody(usize),
    Particles(usize),
    Other,
}

/// One mutable under its own name, or every copy under its group's. Each is its index in the scene
/// and what it became, which is `None` if it did not compile.
#[derive(Clone, Default)]
pub(super) struct SymbolTable(BTreeMap<Arc<str>, Vec<(usize, Option<Item>)>>);

/// A symbol table with the scene that its indices point into.
pub(super) struct Names<'a> {
    scene: &'a Scene,
    table: Arc<SymbolTable>,
}

impl<'a> Names<'a> {
    pub fn new(scene: &'a Scene) -> Names<'a> {
        Names::with_table(scene, Arc::default())
    }

    pub fn with_table(scene: &'a Scene, table: Arc<SymbolTable>) -> Names<'a> {
        Names { scene, table }
    }

    pub fn into_table(self) -> Arc<SymbolTable> {
        self.table
    }

    pub fn add(&mut self, named: &'a Named, item: Option<Item>) {
        for name in named.group.iter().chain([&named.name]) {
            self.add_as(name, named, item.clone());
        }
    }

    pub fn add_as(&mut self, name: &Arc<str>, named: &'a Named, item: Option<Item>) {
        let at = self.scene.mutables.element_offset(named).expect("the mutable is in the scene");
        Arc::make_mut(&mut self.table).0.entry(name.clone()).or_default().push((at, item));
    }

    /// The indices of the soft bodies that a mutable became.
    pub fn soft_bodies_of(&self, named: &Named) -> Vec<usize> {
        let found = self.table.0.get(&named.name).into_iter().flatten();
        let own = found.filter(|(at, _)| std::ptr::eq(&self.scene.mutables[*at], named));
        own.filter_map(
            |(_, item)| if let Some(Item::SoftBody(at)) = item { Some(*at) } else { None },
        )
        .collect()
    }

    /// Each body whose own name fits a pattern, once. `None` if there is none.
    fn matching(&self, pattern: &str) -> Option<Vec<(usize, Option<Item>)>> {
        let (wanted, mut seen) = (WildMatch::new(pattern), HashSet::new());
        let fitting = self.table.0.iter().filter(|(name, _)| {
            name.contains('/') == pattern.contains('/') && wanted.matches(name)
        });
        let is_one = |item: &Option<Item>| match item {
            Some(Item::Bodies(range)) => range.len() == 1,
            Some(Item::SoftBody(_)) | None => true,
            Some(Item::Particles(_) | Item::Other) => false,
        };
        let all = fitting
            .flat_map(|(_, found)| found)
            .filter(|(_, item)| is_one(item) && seen.insert(item));
        Some(Vec::from_iter(all.cloned())).filter(|all| !all.is_empty())
    }

    /// Whether a twin or `--set` has taken it out, or the entry that it was a copy of.
    pub fn is_removed(&self, name: &str) -> bool {
        let group = name.rsplit_once('_').map_or(name, |(group, _)| group);
        !self.table.0.contains_key(name)
            && self.scene.removed.iter().any(|gone| [name, group].contains(&&**gone))
    }

    /// What `name` stands for. `None` if that is unknown, which is reported, or already at fault.
    pub fn find(
        &self,
        name: &Spanned<Arc<str>>,
        findings: &mut Findings,
    ) -> Option<Vec<(&'a Named, Item)>> {
        match self.table.0.get(&name.value).cloned().or_else(|| self.matching(name)) {
            _ if is_broken(self.scene, name) => None,
            Some(found) => found
                .iter()
                .map(|(at, item)| Some((&self.scene.mutables[*at], item.clone()?)))
                .collect(),
            None => {
                let is_matter =
                    |found: &[(usize, Option<Item>)]| !matches!(found[0].1, Some(Item::Other));
                let matter = self
                    .table
                    .0
                    .iter()
                    .filter(|(_, found)| is_matter(found))
                    .map(|(name, _)| name)
                    .filter(|known| known.contains('/') == name.contains('/'));
                let names: BTreeSet<&str> =
                    matter.chain(&self.scene.broken).map(|name| &**name).collect();
                findings.fail(unknown_name(name, names.into_iter()))
            }
        }
    }
}

/// Whether `name` is an entry that could not be read, or would have been a copy of one.
pub(super) fn is_broken(scene: &Scene, name: &str) -> bool {
    let group = name.rsplit_once('_').map_or(name, |(group, _)| group);
    scene.broken.contains(name) || scene.broken.contains(group)
}

pub(super) fn unknown_name<'n>(
    name: &Spanned<Arc<str>>,
    known: impl Iterator<Item = &'n str>,
) -> Diagnostic {
    Diagnostic::error(name.origin, format!("no mutable is named `{}`", name.value))
        .hint(suggestion(name, known))
}
