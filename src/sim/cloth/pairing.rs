//! Which soft bodies the cloth solver keeps apart.
//!
//! It makes all contacts of cloth, and those in which one side dominates. The engine makes the rest,
//! but lets thin surfaces cross under a blow, and is slow to part them again. So such a pair is
//! guarded too, from when it is seen to be uncrossed.

use std::collections::{BTreeMap, BTreeSet};

use super::crossings::{Posed, crossings};
use super::exchange::Passage;
use super::member::Member;
use crate::diag::Diagnostic;
use crate::math::Bounds;
use crate::model::SoftBody;
use crate::sim::engine::{Anchor, Engine};

/// Whether the engine leaves the contacts of two bodies to the cloth solver. They may be the same.
pub(super) fn has_contacts_here(first: &SoftBody, second: &SoftBody) -> bool {
    first.cloth.is_some()
        || second.cloth.is_some()
        || first.properties.dominance != second.properties.dominance
}

#[derive(Default)]
pub(super) struct Pairing {
    /// The revision at which each body was built, once it has been there.
    built: BTreeMap<usize, u64>,
    /// The two bodies of each are in order, and may meet in this step.
    guarded: BTreeSet<[usize; 2]>,
    pub warnings: Vec<Diagnostic>,
}

impl Pairing {
    /// The bodies that one is guarded against.
    pub fn guards_of(&self, at: usize) -> Vec<usize> {
        let pairs = self.guarded.iter().filter(|pair| pair.contains(&at));
        pairs.map(|pair| pair[0] + pair[1] - at).collect()
    }

    pub fn guarded(&self) -> impl Iterator<Item = [usize; 2]> {
        self.guarded.iter().copied()
    }

    /// `reaches` has each soft body that is present, with all that it may cover in the step.
    pub fn update(
        &mut self,
        reaches: &[(usize, Bounds)],
        members: &mut [Option<Member>],
        passages: &[Passage],
        engine: &Engine,
    ) {
        let built = reaches.iter().map(|&(at, _)| (at, engine.soft_body(at).built())).collect();
        let (known, before) =
            (std::mem::replace(&mut self.built, built), std::mem::take(&mut self.guarded));
        for (index, (a, reach)) in reaches.iter().enumerate() {
            for (b, _) in reaches[index..].iter().filter(|(_, other)| reach.meets(other)) {
                let pair = [*a, *b];
                let [first, second] = pair.map(|at| engine.soft_body(at).body());
                if !if a == b {
                    first.properties.self_contacts
                } else {
                    first.contact.meets(&second.contact)
                } {
                    continue;
                }
                if first.character.is_some() && second.character.is_some() {
                    continue;
                }
                let is_new = pair.iter().any(|at| known.get(at) != self.built.get(at));
                let mut look = || look_at(pair, members, passages, engine);
                if has_contacts_here(first, second) {
                    if is_new && look().is_crossed {
                        self.warnings.push(crossed_start(first, second));
                    }
                } else if a != b && may_guard(pair, engine) {
                    let is_clear = |found: Overlap| !found.is_crossed && !found.is_enclosed;
                    if !is_new && before.contains(&pair) || is_clear(look()) {
                        self.guarded.insert(pair);
                    }
                }
            }
        }
    }
}

/// Cells stick out of a skin, and what is attached is meant to lie together.
fn may_guard(pair: [usize; 2], engine: &Engine) -> bool {
    let joins = |from: usize, anchor: Anchor| matches!(anchor, Anchor::Particle { body, .. } if [from.min(body), from.max(body)] == pair);
    pair.iter().all(|&at| !engine.soft_body(at).body().layout.skin_collides)
        && !engine.ties().any(|tie| joins(tie.body, tie.anchor))
}

struct Overlap {
    is_crossed: bool,
    /// One's box is within the other's, so it may be inside.
    is_enclosed: bool,
}

/// As the step begins.
fn look_at(
    pair: [usize; 2],
    members: &mut [Option<Member>],
    passages: &[Passage],
    engine: &Engine,
) -> Overlap {
    let each = members.iter_mut().enumerate().filter(|(at, _)| pair.contains(at));
    let posed: Vec<Posed> = each
        .filter_map(|(at, member)| {
            Some(Posed::new(at, &mut member.as_mut()?.surface, &passages[at].start, engine))
        })
        .collect();
    let both = [&posed[0], &posed[posed.len() - 1]];
    let whole = both[0].bounds.union(both[1].bounds).size();
    Overlap {
        is_crossed: crossings(both, engine) > 0,
        is_enclosed: both.iter().any(|posed| posed.bounds.size() == whole),
    }
}

fn crossed_start(first: &SoftBody, second: &SoftBody) -> Diagnostic {
    let (other, hint) = match first.name == second.name {
        true => ("itself".to_owned(), "mend its mesh, or write `self_contacts: false`"),
        false => (
            format!("`{}`", second.name),
            "move them apart, or keep them from meeting with `layers` and `mask`",
        ),
    };
    let text = format!("`{}` starts through {other}, and may stay caught there", first.name);
    Diagnostic::warning(first.span, text).hint(hint)
}
