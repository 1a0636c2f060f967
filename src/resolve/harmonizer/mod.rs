//! Harmonizers: draws that are decided together.
//!
//! Members are taken in path order and the harmonizer draws under its own name, so the order of
//! the file changes nothing.

mod bin_pack;
mod packer;

use std::collections::HashMap;
use std::sync::Arc;

use rand::seq::SliceRandom;

use super::draw::picked;
use super::{Place, Resolver};
use crate::diag::{Diagnostic, Spanned, suggestion};
use crate::property::{Anything, Group, Located, Text, properties, same_word, tagged};
use crate::random::Generator;
use crate::template::{MacroPath, Step, Term, TermKind, TopEntry};
use crate::yaml::Node;

properties! {
    /// A value that a harmonizer assigns. The draws that name the same harmonizer are its members,
    /// and it decides their values together.
    pub struct Harmonized {
        /// The name of the harmonizer.
        harmonizer_name: Located<Text>;
    }
    checked {
        /// This member's input to the harmonizer. Unlike the other parameters of a draw, `pitch`
        /// counts as a level when a macro inside it searches outward or uses `../`.
        pitch: Anything;
    }
}

properties! {
    /// Shuffles the `pitch` values among the members, and uses each value exactly once.
    pub struct Permutate {}
}

tagged! {
    /// A top-level entry that decides the `harmonized` draws that name it.
    pub enum Harmonizer by "harmonizer_type" {
        Permutate(Permutate) = "permutate",
        BinPack(bin_pack::BinPack) = "bin_pack",
    }
}

#[derive(Default)]
pub(super) struct Solved {
    /// The members of each harmonizer, once they have been looked for.
    members: Option<HashMap<Arc<str>, Vec<Place>>>,
    /// What each member got; `None` after a mistake.
    values: HashMap<Place, Option<Node>>,
}

impl Resolver<'_> {
    pub(super) fn harmonize(&mut self, place: Place, member: &Harmonized) -> Option<Node> {
        if !self.harmonized.values.contains_key(&place) {
            let name = &member.harmonizer_name;
            let members = self.members_of(name);
            let values = self.solve(place, name, &members);
            let value_of = |at: usize| values.as_ref().map(|values| values[at].clone());
            let solved = members.iter().enumerate().map(|(at, &member)| (member, value_of(at)));
            self.harmonized.values.extend(solved);
        }
        self.harmonized.values.get(&place).cloned().unwrap_or_else(|| {
            let error =
                Diagnostic::error(self.term_at(place).span, "no harmonizer can see this draw");
            self.findings
                .fail(error.hint("write `distribution_type: harmonized` out, with no macro"))
        })
    }

    pub(super) fn read_harmonizer(&mut self, node: &Node) -> Option<Harmonizer> {
        let keys =
            ["index", "count", "name"].iter().fold(node.clone(), |keys, key| keys.without(key));
        self.read(|reader| Harmonizer::read_alone(&keys, reader))
    }

    fn solve(
        &mut self,
        from: Place,
        name: &Spanned<Arc<str>>,
        members: &[Place],
    ) -> Option<Vec<Node>> {
        let path = MacroPath { rooted: true, ups: 0, steps: vec![Step::Key(name.to_string())] };
        let found = self.look_up(from, &path).ok();
        let Some(node) = found.filter(|n| n.is_invalid() || n.get("harmonizer_type").is_some())
        else {
            let entries = self.template.entries.iter();
            let known = entries.filter(|entry| entry.terms[0].field("harmonizer_type").is_some());
            let hint = match known.map(|entry| &*entry.key).collect::<Vec<_>>() {
                known if known.is_empty() => {
                    format!("add `{}: {{harmonizer_type: permutate}}`", **name)
                }
                known => suggestion(name, known),
            };
            let error =
                Diagnostic::error(name.origin, format!("no harmonizer is named `{}`", **name));
            return self.findings.fail(error.hint(hint));
        };
        let harmonizer = self.read_harmonizer(Some(&node).filter(|node| node.is_map())?)?;
        let mut pitches: Vec<Node> =
            members.iter().map(|&member| self.parameter(member, "pitch")).collect::<Option<_>>()?;
        let generator: &mut Generator = &mut self.key.generator(&[name]);
        match harmonizer {
            Harmonizer::Permutate(Permutate {}) => {
                pitches.shuffle(generator);
                Some(pitches.iter().map(picked).collect())
            }
            Harmonizer::BinPack(bin) => self.pack(name, &bin, members, &pitches, generator),
        }
    }

    fn parameter(&mut self, draw: Place, key: &str) -> Option<Node> {
        let term = self.term_at(draw).field(key)?.term;
        Some(self.evaluate(Place { term, ..draw })).filter(|node| !node.is_invalid())
    }

    fn members_of(&mut self, name: &str) -> Vec<Place> {
        if self.harmonized.members.is_none() {
            self.harmonized.members = Some(self.find_members());
        }
        self.harmonized.members.as_ref().and_then(|all| all.get(name).cloned()).unwrap_or_default()
    }

    fn find_members(&mut self) -> HashMap<Arc<str>, Vec<Place>> {
        let mut places = Vec::new();
        let members_in = |entry: &TopEntry| {
            let is_member = |term: &Term| {
                let kind =
                    term.field("distribution_type").map(|field| &entry.terms[field.term].kind);
                matches!(kind, Some(TermKind::Fixed(word)) if word.text().is_some_and(|w| same_word(w, "harmonized")))
            };
            Vec::from_iter((0..entry.terms.len()).filter(|&term| is_member(&entry.terms[term])))
        };
        let terms = Vec::from_iter(self.template.entries.iter().map(members_in));
        for (at, entry) in
            self.template.entries.iter().enumerate().filter(|(at, _)| !terms[*at].is_empty())
        {
            // A copy that was changed alone has an entry of its own, and is among its group's instances.
            let Some(&group) = self.template.positions.get(&entry.key) else { continue };
            let instances = match entry.count {
                Some(_) => self.copies_of(group).unwrap_or_default(),
                None => at..at + 1,
            };
            for instance in instances.filter(|&instance| self.instances[instance].entry == at) {
                places.extend(terms[at].iter().map(|&term| Place { instance, term }));
            }
        }
        places.sort_by_key(|&place| self.order_of(place));
        let mut members: HashMap<Arc<str>, Vec<Place>> = HashMap::new();
        for place in places {
            let name = self.parameter(place, "harmonizer_name");
            let name = name.and_then(|name| self.read_quietly(|r| r.read::<Text>("", "", &name)));
            name.into_iter().for_each(|name| members.entry(name).or_default().push(place));
        }
        members
    }
}
