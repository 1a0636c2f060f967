//! A mapping being read: groups claim their keys, and what is left over is reported.

use super::{Declared, Form, Kind, Layout, Reader};
use crate::diag::{Diagnostic, Span, listed, nearest, suggestion};
use crate::dialect::{Dialect, IRO_RENDERING_KEYS};
use crate::yaml::{Entry, Node};

/// A set of properties that are read from one mapping, perhaps beside other groups.
pub trait Group: Sized {
    /// Reads every key before it gives up, so that all their mistakes are reported.
    fn take(fields: &mut Fields, reader: &mut Reader) -> Option<Self>;

    fn layout() -> Layout;

    /// Reads a mapping that holds this group and nothing else.
    fn read_alone(node: &Node, reader: &mut Reader) -> Option<Self> {
        if !node.is_map() {
            let hint = format!("its keys are {}", listed(Self::layout().direct_names()));
            return reader.mismatch_with(node, &Form::Group(Self::layout), hint);
        }
        let mut fields = Fields::new(node, node.origin.span);
        let group = Self::take(&mut fields, reader);
        fields.finish(Self::layout, reader);
        group
    }
}

/// Keywords match in any letter case.
pub fn same_word(written: &str, word: &str) -> bool {
    written.eq_ignore_ascii_case(word)
}

pub struct Fields<'a> {
    entries: &'a [Entry],
    claimed: Vec<bool>,
    /// Where a missing key is reported.
    owner: Span,
    /// The case that each choice took.
    chosen: Vec<(&'static str, &'static str)>,
    /// A choice failed, so it is unknown which keys belong.
    undecided: bool,
    is_top_level: bool,
}

impl<'a> Fields<'a> {
    pub fn new(node: &'a Node, owner: Span) -> Fields<'a> {
        let entries = node.entries();
        let claimed = vec![false; entries.len()];
        Fields {
            entries,
            claimed,
            owner,
            chosen: Vec::new(),
            undecided: false,
            is_top_level: false,
        }
    }

    pub fn top_level(node: &'a Node, owner: Span) -> Fields<'a> {
        Fields { is_top_level: true, ..Fields::new(node, owner) }
    }

    /// Marks a key as read.
    pub fn claim(&mut self, key: &str) -> Option<&'a Entry> {
        let at = self.entries.iter().position(|entry| &*entry.key == key)?;
        let was_claimed = std::mem::replace(&mut self.claimed[at], true);
        (!was_claimed).then_some(&self.entries[at])
    }

    pub fn leftovers(&self) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().zip(&self.claimed).filter(|(_, claimed)| !**claimed).map(|(e, _)| e)
    }

    pub fn read<K: Kind>(&mut self, declared: &Declared, reader: &mut Reader) -> Option<K::Value> {
        let mut entry: Option<&Entry> = None;
        let is_top_level = self.is_top_level;
        for other in declared.names.iter().filter_map(|name| self.claim(name)) {
            if !reader.keeps_as_variable::<K>(declared, other, is_top_level) {
                entry = Some(entry.map_or(other, |first| one_of_two(first, other, reader)));
            }
        }
        let default = declared.default.map(|default| default(reader.dialect));
        match entry.map(|entry| &entry.node).or(default) {
            Some(node) => reader.read::<K>(declared.name(), declared.doc, node),
            None => K::absent().or_else(|| {
                let hint = format!("add it, as {}", (declared.form)().phrase());
                self.missing(declared.name(), hint, reader)
            }),
        }
    }

    fn missing<T>(&mut self, key: &str, hint: String, reader: &mut Reader) -> Option<T> {
        let slip = self.leftovers().find(|entry| nearest(&entry.key, [key]).is_some());
        match slip.and_then(|entry| self.claim(&entry.key)) {
            Some(slip) => reader.error(
                slip.span,
                format!("unknown key `{}`", slip.key),
                suggestion(&slip.key, [key]),
            ),
            None => reader.error(self.owner, format!("`{key}` is missing"), hint),
        }
    }

    /// Reads a key such as `subtype`, and gives the first spelling of the word it holds.
    pub fn choose(
        &mut self,
        key: &'static str,
        words: &[&'static [&'static str]],
        default: Option<&'static str>,
        reader: &mut Reader,
    ) -> Option<&'static str> {
        let names = || words.iter().map(|spellings| spellings[0]);
        let word = match self.claim(key).map(|entry| &entry.node) {
            None => default.or_else(|| {
                self.missing(key, format!("add it, as one of {}", listed(names())), reader)
            }),
            Some(node) => reader.within(key, "", |reader| reader.keyword(node, words)),
        };
        self.undecided |= word.is_none();
        self.chosen.extend(word.map(|word| (key, word)));
        word
    }

    /// Reports each key that no group claimed and no macro mentions.
    pub fn finish(self, layout: fn() -> Layout, reader: &mut Reader) {
        if self.undecided {
            return;
        }
        for entry in self.leftovers() {
            let key = &*entry.key;
            if reader.dialect == Dialect::Iro && IRO_RENDERING_KEYS.contains(&key) {
                reader.note_rendering_key(entry);
                continue;
            }
            if !(reader.is_variable)(key)
                && let Some(diagnostic) = self.unread(entry, layout(), reader)
            {
                reader.findings.push(diagnostic);
            }
        }
    }

    fn unread(&self, entry: &Entry, mut layout: Layout, reader: &Reader) -> Option<Diagnostic> {
        let key = &*entry.key;
        let mut elsewhere = None;
        let mut names: Vec<&str> = Vec::new();
        while let Some(choice) = layout.choices.pop() {
            names.push(choice.key);
            let &(_, word) = self.chosen.iter().find(|(tag, _)| *tag == choice.key)?;
            let (taken, others): (Vec<_>, Vec<_>) =
                choice.cases.into_iter().partition(|case| case.words[0] == word);
            let owners: Vec<&str> = others
                .iter()
                .filter(|case| case.layout.declares(key))
                .map(|c| c.words[0])
                .collect();
            if !owners.is_empty() {
                elsewhere = Some((choice.key, word, owners));
            }
            layout = taken.into_iter().fold(layout, |all, case| all.including(case.layout));
        }
        names.extend(layout.direct_names());
        let has_own_hint = operator_for(key, &names).is_some() || is_formula_on_force(key, &names);
        let (text, hint) = match elsewhere.filter(|_| !has_own_hint) {
            Some((tag, word, owners)) => (
                format!("`{key}` has no meaning with `{tag}: {word}`"),
                format!("remove it, or change `{tag}`: it belongs to {}", listed(owners)),
            ),
            None => (format!("unknown key `{key}`"), unknown_key_hint(entry, names)),
        };
        Some(Diagnostic::new(reader.dialect.strictness(), entry.span, text).hint(hint))
    }
}

/// Settles a property that is written under two of its names.
fn one_of_two<'a>(first: &'a Entry, second: &'a Entry, reader: &mut Reader) -> &'a Entry {
    if first.span.file() == second.span.file() {
        let text = format!("`{}` is another name for `{}`", second.key, first.key);
        let both = Diagnostic::new(reader.dialect.strictness(), second.span, text);
        reader.findings.push(both.related(first.span, "this one wins").hint("keep one of the two"));
    }
    // Sources are numbered from the command line to the farthest parent: the nearer one wins.
    if second.span.file() < first.span.file() { second } else { first }
}

/// The operator that does what a key such as `position` was probably meant to.
fn operator_for(key: &str, names: &[&str]) -> Option<&'static str> {
    let operator = match key {
        "position" | "location" | "translate" | "translation" | "pos" => "translate: [0, 0, 1]",
        "rotation" | "rotate" | "orientation" => "rotateXYZ: [0, 0, 45]",
        "scale" => "scale: [2, 2, 2]",
        _ => return None,
    };
    names.contains(&"transform_operators").then_some(operator)
}

fn is_formula_on_force(key: &str, names: &[&str]) -> bool {
    ["vec", "formula", "forces"].contains(&key) && names.contains(&"torque")
}

fn unknown_key_hint(entry: &Entry, names: Vec<&str>) -> String {
    let key = &*entry.key;
    match operator_for(key, &names) {
        Some(operator) => format!("write `transform_operators: [{{{operator}}}]`"),
        None if key.starts_with(|c: char| c.is_ascii_digit()) && entry.node.is_none() => {
            "a decimal comma splits a number in two; write 0.5".to_owned()
        }
        None if is_formula_on_force(key, &names) => {
            "write `force: [x, y, z]` with numbers, or put formulas in the body's own `forces`"
                .to_owned()
        }
        None if key.contains(':') => "put a space after the colon".to_owned(),
        None if nearest(key, names.iter().copied()).is_some() => suggestion(key, names),
        None => {
            let longer = names.iter().copied().filter(|name| key.len() > 3 && name.contains(key));
            match longer.collect::<Vec<_>>() {
                longer if longer.is_empty() => suggestion(key, names),
                longer => format!("did you mean {}?", listed(longer).replace(", ", " or ")),
            }
        }
    }
}

impl Reader<'_> {
    /// The first spelling of the word that `node` holds.
    pub fn keyword(
        &mut self,
        node: &Node,
        words: &[&'static [&'static str]],
    ) -> Option<&'static str> {
        let written = node.text().unwrap_or("");
        let found = words.iter().find(|spellings| spellings.iter().any(|w| same_word(written, w)));
        found.map(|spellings| spellings[0]).or_else(|| {
            let names = || words.iter().map(|spellings| spellings[0]);
            let hint = match nearest(written, names()) {
                Some(_) => suggestion(written, names()),
                None => format!("`simkiln explain {}` says what each means", self.key()),
            };
            self.mismatch_with(node, &Form::Keyword(words.to_vec()), hint)
        })
    }

    pub fn note_rendering_key(&mut self, entry: &Entry) {
        if !self.rendering_keys.iter().any(|(known, _)| **known == *entry.key) {
            self.rendering_keys.push((entry.key.to_string(), entry.span));
        }
    }
}

impl<G: Group> Group for Box<G> {
    fn take(fields: &mut Fields, reader: &mut Reader) -> Option<Self> {
        G::take(fields, reader).map(Box::new)
    }

    fn layout() -> Layout {
        G::layout()
    }
}
