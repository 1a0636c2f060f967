//! `count`: the copies of a top-level entry, their names and their places in the memo.

use std::ops::Range;
use std::sync::Arc;

use super::{Place, Resolver, Slot};
use crate::diag::{Diagnostic, Origin, OriginKind};
use crate::property::Whole;
use crate::template::{Term, TopEntry};
use crate::yaml::{Node, Value};

pub const MAX_COPIES: u64 = 100_000;
/// The most entries in one variant, copies included.
const MAX_INSTANCES: usize = 250_000;
/// The most terms in one variant, copies included.
const MAX_SLOTS: usize = 4_000_000;

/// An entry as written, or one copy of it.
pub(super) struct Instance {
    pub entry: usize,
    pub name: Arc<str>,
    /// `index` and `count`, for a copy.
    pub copy: Option<[u64; 2]>,
    /// Where its terms start in the memo.
    pub slots: usize,
    /// The instance that its macros look in: itself, unless it only redraws part of another.
    pub home: usize,
}

impl<'a> Resolver<'a> {
    pub(super) fn add_instance(
        &mut self,
        entry: usize,
        name: Arc<str>,
        copy: Option<[u64; 2]>,
    ) -> usize {
        let (slots, home) = (self.slots.len(), self.instances.len());
        self.slots.resize(slots + self.template.entries[entry].terms.len(), Slot::Empty);
        self.instances.push(Instance { entry, name, copy, slots, home });
        home
    }

    pub(super) fn entry_of(&self, instance: usize) -> &'a TopEntry {
        &self.template.entries[self.instances[instance].entry]
    }

    pub(super) fn term_at(&self, place: Place) -> &'a Term {
        &self.entry_of(place.instance).terms[place.term]
    }

    /// As in `box_3/transform_operators~0/translate`.
    pub(super) fn path_of(&self, place: Place) -> String {
        [&*self.instances[place.instance].name, &self.term_at(place).path].concat()
    }

    /// An order of places that does not depend on the order of the file, or of evaluation.
    pub(super) fn order_of(&self, place: Place) -> (&'a str, Option<[u64; 2]>, &'a str, usize) {
        let (entry, copy) = (self.entry_of(place.instance), self.instances[place.instance].copy);
        (&entry.key, copy, &self.term_at(place).path, place.instance)
    }

    /// The instances that an entry stands for. With a bad `count`, one that is invalid.
    pub(super) fn instances_of(&mut self, entry: usize) -> Range<usize> {
        self.copies_of(entry).unwrap_or(entry..entry + 1)
    }

    /// `None` for an entry with no `count`, or a bad one.
    pub(super) fn copies_of(&mut self, entry: usize) -> Option<Range<usize>> {
        let field = self.template.entries[entry].count.as_ref()?;
        if self.copies[entry].is_none() {
            let count = self.evaluate(Place { instance: entry, term: field.term });
            // Evaluating the count may have come back here through a cycle.
            if self.copies[entry].is_none() {
                self.copies[entry] = Some(self.make_copies(entry, &count));
            }
        }
        self.copies[entry].clone().flatten()
    }

    fn make_copies(&mut self, entry: usize, count: &Node) -> Option<Range<usize>> {
        let written = Some(&self.template.entries[entry]).filter(|_| !self.is_over_limit)?;
        let doc = "How many copies of this entry to make.";
        let copies =
            self.read(|reader| reader.read::<Whole<0, MAX_COPIES>>("count", doc, count))?;
        self.has_room(copies as usize * written.terms.len(), count.origin).then_some(())?;
        let first = self.instances.len();
        if first + copies as usize > MAX_INSTANCES {
            self.is_over_limit = true;
            let text =
                format!("with this `count` the scene passes the limit of {MAX_INSTANCES} entries");
            return self.findings.fail(
                Diagnostic::error(count.origin, text).hint("make fewer, or use `particles`"),
            );
        }
        for index in 0..copies {
            let name: Arc<str> = format!("{}_{index}", written.key).into();
            if let Some(&other) = self.template.positions.get(&name)
                && self.template.entries[other].count.is_none()
            {
                let text = format!("`{name}` is also the name of a copy of `{}`", written.key);
                let clash = Diagnostic::error(self.template.entries[other].span, text);
                let clash = clash.related(count.origin.span, "the copies are made here");
                return self.findings.fail(clash.hint("rename one of the two entries"));
            }
            let own =
                self.template.changed_copies.get(&name).map_or(Some(entry), |copy| copy.entry);
            let instance = self.add_instance(own.unwrap_or(entry), name, Some([index, copies]));
            self.left_out.extend(own.is_none().then_some(instance));
        }
        let mut changed = self.template.changed_copies.iter();
        if let Some((name, copy)) =
            changed.find(|(_, copy)| copy.group == written.key && copy.index >= copies)
        {
            let text = format!("there is no `{name}`: `{}` has {copies} copies", written.key);
            let error = Diagnostic::error(Origin { span: copy.span, ..count.origin }, text);
            self.findings.push(
                error
                    .related(count.origin.span, "they are counted here")
                    .hint("copies are numbered from 0"),
            );
        }
        Some(first..self.instances.len())
    }

    /// Whether that many more terms fit; reports it at `origin` if not.
    pub(super) fn has_room(&mut self, terms: usize, origin: Origin) -> bool {
        let fits = self.slots.len() + terms <= MAX_SLOTS;
        self.is_over_limit |= !fits;
        if !fits {
            let text = format!("the scene grows past {MAX_SLOTS} values with these copies");
            self.findings
                .push(Diagnostic::error(origin, text).hint("make fewer, or use `particles`"));
        }
        fits
    }

    /// The `index`, `count` or `name` that a copy has without their being written.
    pub(super) fn copy_variable(&self, instance: usize, key: &str) -> Option<Node> {
        let Instance { name, copy, .. } = &self.instances[self.instances[instance].home];
        let [index, count] = (*copy)?;
        let value = match key {
            "index" => Value::Int(index.into()),
            "count" => Value::Int(count.into()),
            "name" => Value::Text(name.clone()),
            _ => return None,
        };
        let entry = self.instances[instance].entry;
        let field = self.template.entries[entry].count.as_ref()?;
        let is_by_chance = matches!(
            &self.slots[self.instances[entry].slots + field.term],
            Slot::Done(count) if key == "count" && count.origin.kind.by_chance()
        );
        let kind = if is_by_chance { OriginKind::Derived } else { OriginKind::Written };
        Some(Node::new(value, Origin::with_kind(field.span, kind)))
    }
}
