//! The resolve stage: a [`Template`] and a variant's index to a plain tree.
//!
//! Evaluation is lazy, with a memo, because macros nest (`$[/size_$[index]]`) and what depends on
//! what is known only as it runs. A mistake becomes an invalid value that later stages pass
//! over, so one run still reaches every other entry.

mod copies;
mod draw;
mod evaluate;
mod harmonizer;
mod lookup;
mod macros;
mod node_key;
mod pyramid;
mod shape_bounds;
mod shared_x;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use copies::MAX_COPIES;
pub use draw::{Distribution, Folders};
pub use harmonizer::Harmonizer;
pub use shape_bounds::{ShapeBounds, UnmeasuredShape};

use crate::diag::{Findings, Sources};
use crate::property::{
    Fields, Group, Kind, Reader, SPLITS_KEY, SPLITS_SINCE, Splits, Units, Whole,
};
use crate::random::VariantKey;
use crate::template::{RESOLVED_KEY, Template, TermId};
use crate::yaml::{Entry, Node};
use copies::Instance;

/// What resolving reads.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub template: &'a Template,
    pub sources: &'a Sources,
    pub folders: &'a Folders,
    pub shapes: &'a ShapeBounds,
    /// The values that draws take in place of new ones, by their paths.
    pub kept: &'a HashMap<&'a str, &'a Node>,
}

/// How draws pick their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// By chance, after this many earlier drawings of the variant.
    Random(u64),
    /// Even numbers take the low end of every draw and odd ones the high end; a set takes that
    /// item. This is how `check` finds draws that can leave a property's range.
    Edge(usize),
}

/// One variant, with no macro or draw left.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub entries: Node,
    pub key: VariantKey,
    /// What each draw gave, by its path.
    pub draws: Vec<(String, Node)>,
    /// Whether a draw looked into a folder.
    pub lists_folders: bool,
}

impl Resolved {
    pub fn draws_as_json(&self) -> serde_json::Map<String, serde_json::Value> {
        self.draws.iter().map(|(path, node)| (path.clone(), serde_json::json!(node))).collect()
    }
}

/// Resolves one variant, or lists the shapes whose bounds it needs and `inputs` lacks. In that case
/// `findings` is left as it was, and the caller measures them and asks again.
pub fn resolve(
    inputs: Inputs,
    variant: u64,
    sampling: Sampling,
    findings: &mut Findings,
) -> Result<Resolved, Vec<UnmeasuredShape>> {
    let mut found = findings.clone();
    let mut resolver = Resolver::new(inputs, variant, sampling, &mut found);
    resolver.find_key();
    let mut made = Vec::new();
    // Counting comes first, so that a scene past a limit is refused before its copies are worked out.
    let copies: Vec<_> =
        (0..inputs.template.positions.len()).map(|entry| resolver.instances_of(entry)).collect();
    for copies in copies {
        for instance in copies.take(if resolver.is_over_limit { 1 } else { usize::MAX }) {
            made.push((instance, resolver.entry_value(instance)));
        }
    }
    if !resolver.unmeasured.is_empty() {
        return Err(resolver.unmeasured);
    }
    let entries = resolver.gather(made);
    let draws = std::mem::take(&mut resolver.draws).into_iter();
    let mut draws: Vec<_> =
        draws.filter_map(|(place, node)| Some((place, resolver.as_used(place, node)?))).collect();
    draws.sort_unstable_by_key(|(place, _)| resolver.order_of(*place));
    let draws = draws.into_iter().map(|(place, node)| (resolver.path_of(place), node)).collect();
    let Resolver { key, lists_folders, .. } = resolver;
    *findings = found;
    Ok(Resolved { entries, key, draws, lists_folders })
}

/// One term of one copy of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Place {
    instance: usize,
    term: TermId,
}

#[derive(Clone)]
enum Slot {
    Empty,
    Busy,
    Done(Node),
}

struct Resolver<'a> {
    inputs: Inputs<'a>,
    template: &'a Template,
    findings: &'a mut Findings,
    key: VariantKey,
    sampling: Sampling,
    /// First the entries as written, in order; then copies as they are made.
    instances: Vec<Instance>,
    /// For each counted entry whose count is known, its copies; `Some(None)` if that count is bad.
    copies: Vec<Option<Option<std::ops::Range<usize>>>>,
    slots: Vec<Slot>,
    /// The terms being evaluated, outermost first.
    stack: Vec<Place>,
    /// How deep the recursion is, expressions included.
    depth: usize,
    /// How many values macros have copied.
    spliced: usize,
    draws: Vec<(Place, Node)>,
    /// The value of each keyframe that took another's X, by its force and its position.
    with_shared_x: HashMap<(usize, usize), Node>,
    harmonized: harmonizer::Solved,
    unmeasured: Vec<UnmeasuredShape>,
    /// Instances that a harmonizer had no room for.
    left_out: HashSet<usize>,
    /// A `count` has passed a limit.
    is_over_limit: bool,
    lists_folders: bool,
}

impl<'a> Resolver<'a> {
    fn new(inputs: Inputs<'a>, index: u64, sampling: Sampling, findings: &'a mut Findings) -> Self {
        let mut resolver = Resolver {
            inputs,
            template: inputs.template,
            findings,
            key: VariantKey {
                seed: 0,
                index,
                redraws: if let Sampling::Random(count) = sampling { count } else { 0 },
            },
            is_over_limit: false,
            lists_folders: false,
            sampling,
            instances: Vec::new(),
            copies: vec![None; inputs.template.entries.len()],
            slots: Vec::new(),
            stack: Vec::new(),
            depth: 0,
            spliced: 0,
            draws: Vec::new(),
            with_shared_x: HashMap::new(),
            harmonized: harmonizer::Solved::default(),
            unmeasured: Vec::new(),
            left_out: HashSet::new(),
        };
        for (entry, written) in inputs.template.entries.iter().enumerate() {
            resolver.add_instance(entry, written.key.clone(), None);
        }
        resolver
    }

    /// Sets the seed, and for a resolved scene the index that it had.
    fn find_key(&mut self) {
        type Number = Whole<0, { u64::MAX }>;
        let marker = self.setting(RESOLVED_KEY);
        let [first, redraws] = ["variant", "redraws"].map(|key| {
            let node = marker.as_ref()?.get(key)?;
            self.read_quietly(|reader| Number::read(node, reader))
        });
        self.key.index = self.key.index.wrapping_add(first.unwrap_or(0));
        self.key.redraws = redraws.unwrap_or(self.key.redraws);
        let seed = self.setting("seed");
        self.key.seed =
            seed.and_then(|node| self.read_quietly(|r| Number::read(&node, r))).unwrap_or(0);
        // Whatever was drawn on the way to the seed did not have it yet.
        if let Some((_, drawn)) = self.draws.first() {
            let error =
                crate::diag::Diagnostic::error(drawn.origin.span, "`seed` depends on a draw");
            self.findings
                .push(error.hint("draws come from the seed; write a number, or use `--seed`"));
        }
    }

    /// The value of a top-level entry that has no copies.
    fn setting(&mut self, key: &str) -> Option<Node> {
        let instance = *self.template.positions.get(key)?;
        Some(self.evaluate(Place { instance, term: 0 }))
    }

    /// A group of settings. Their mistakes are left for the scene's reader to report.
    fn settings<G: Group>(&mut self, keys: &[&str]) -> Option<G> {
        let found = keys.iter().filter_map(|key| Some(Entry::new(key, self.setting(key)?)));
        let node = Node::map(found.collect::<Vec<_>>(), self.template.span.into());
        self.read_quietly(|reader| G::take(&mut Fields::new(&node, node.origin.span), reader))
    }

    /// With the variant's own. `None` if the scene has none, or a variable of that name.
    fn splits(&mut self) -> Option<(Splits, Arc<str>)> {
        let Template { language_version, mentions, .. } = self.template;
        let is_variable = *language_version < SPLITS_SINCE && mentions.at_root(SPLITS_KEY);
        let node = if is_variable { None } else { self.setting(SPLITS_KEY) }?;
        let splits = self.read_quietly(|reader| Splits::read(&node, reader))?;
        Some((splits.clone(), splits.of_variant(self.key.index).clone()))
    }

    fn units(&mut self) -> Option<Units> {
        self.settings(&["meters_per_unit", "up_axis"])
    }

    fn read_quietly<T>(&self, read: impl FnOnce(&mut Reader) -> Option<T>) -> Option<T> {
        read(&mut Reader::new(&mut Findings::default(), self.template.dialect, &|_| true))
    }

    fn read<T>(&mut self, read: impl FnOnce(&mut Reader) -> Option<T>) -> Option<T> {
        let template = self.template;
        let is_variable = |key: &str| template.mentions.inside(key);
        let mut reader = Reader::new(self.findings, template.dialect, &is_variable);
        reader.language_version = template.language_version;
        read(&mut reader)
    }

    /// The top-level mapping, without what was left out and without the forces and joints on that.
    fn gather(&mut self, made: Vec<(usize, Node)>) -> Node {
        let kept = |instance: &usize| !self.left_out.contains(instance);
        let mut gone: HashSet<&str> =
            self.left_out.iter().map(|&instance| &*self.instances[instance].name).collect();
        gone.extend(self.template.removed.iter().map(|name| &**name));
        for (entry, copies) in self.template.entries.iter().zip(&self.copies) {
            if matches!(copies, Some(Some(copies)) if !copies.clone().any(|copy| kept(&copy))) {
                gone.insert(&entry.key);
            }
        }
        let is_removed =
            |name: &str| self.template.removed.iter().any(|removed| &**removed == name);
        let aims_at_nothing = |node: &Node| {
            let name = |key: &str| node.get(key).and_then(Node::text);
            is_type(node, "force") && name("target").is_some_and(|name| gone.contains(name))
                || is_type(node, "joint")
                    && ["body0", "body1"].into_iter().filter_map(name).any(is_removed)
        };
        let entries = made.into_iter().filter(|(i, node)| kept(i) && !aims_at_nothing(node));
        let entries = entries.map(|(instance, node)| Entry {
            key: Arc::clone(&self.instances[instance].name),
            span: self.entry_of(instance).span,
            node,
        });
        Node::map(entries, self.template.span.into())
    }
}

fn has_word(node: &Node, key: &str, word: &str) -> bool {
    node.get(key).and_then(Node::text).is_some_and(|text| crate::property::same_word(text, word))
}

fn is_type(node: &Node, word: &str) -> bool {
    has_word(node, "type", word)
}
