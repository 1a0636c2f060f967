//! Which bodies share an island in one step. Those that cannot meet take no part in each other's substeps.

use disjoint::DisjointSet;

use super::member::{has_own_contacts, is_active};
use super::pairing::Pairing;
use crate::math::Bounds;
use crate::sim::engine::{Anchor, Engine, Tie};
use crate::sim::shapes::CollisionShapes;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Group {
    /// Both in order.
    pub soft: Vec<usize>,
    pub rigid: Vec<usize>,
}

/// Whether the cloth solver holds a tie.
pub(super) fn is_held_here(tie: &Tie, engine: &Engine) -> bool {
    let is_active = |at: usize| is_active(engine.soft_body(at).body());
    is_active(tie.body) || matches!(tie.anchor, Anchor::Particle { body, .. } if is_active(body))
}

/// `reaches` has each soft body that is present, with all that it may cover in the step.
pub(super) fn groups(
    reaches: &[(usize, Bounds)],
    pairing: &Pairing,
    engine: &Engine,
    shapes: &CollisionShapes,
) -> Vec<Group> {
    let (model, body) = (engine.model, |at: usize| engine.soft_body(at).body());
    let count = model.soft_bodies.len();
    // Soft bodies, and then rigid ones. Those that nothing pushes join no two islands.
    let mut sets = DisjointSet::with_len(count + model.bodies.len());
    let mut near = Vec::new();
    let active = || reaches.iter().filter(|(at, _)| is_active(body(*at)));
    for (rigid, simulated) in engine.present_bodies() {
        let (Some(from), Some(to)) =
            (shapes.bounds(rigid, &simulated.start), shapes.bounds(rigid, &simulated.state))
        else {
            continue;
        };
        let swept =
            from.union(to).grown((to.min - from.min).amax().max((to.max - from.max).amax()));
        let meets = |(at, reach): &&(usize, Bounds)| {
            reach.meets(&swept) && body(*at).contact.meets(&model.bodies[rigid].contact)
        };
        near.extend(active().filter(meets).map(|&(at, _)| (at, rigid)));
    }
    for (at, reach) in active().filter(|(at, _)| has_own_contacts(body(*at))) {
        for (other, theirs) in reaches {
            let can_give = body(*at).character.is_none() || body(*other).character.is_none();
            if can_give && reach.meets(theirs) && body(*at).contact.meets(&body(*other).contact) {
                sets.join(*at, *other);
            }
        }
    }
    pairing.guarded().for_each(|[a, b]| _ = sets.join(a, b));
    let is_there = |at: usize| engine.soft_body(at).is_present();
    for tie in engine.ties().filter(|tie| is_there(tie.body) && is_held_here(tie, engine)) {
        match tie.anchor {
            Anchor::Point { body, .. } => near.push((tie.body, body)),
            Anchor::Particle { body, .. } | Anchor::Skin { body, .. } => {
                _ = is_there(body) && sets.join(tie.body, body)
            }
        }
    }
    for &(at, rigid) in
        near.iter().filter(|(_, rigid)| engine.bodies()[*rigid].mass.inverse_mass > 0.0)
    {
        sets.join(at, count + rigid);
    }
    let (mut groups, mut places) = (Vec::<Group>::new(), vec![None; sets.len()]);
    for at in active().map(|&(at, _)| at).chain(pairing.guarded().map(|[at, _]| at)) {
        places[sets.root_of(at)].get_or_insert_with(|| {
            groups.push(Group::default());
            groups.len() - 1
        });
    }
    let place_of = |at: usize| places[sets.root_of(at)];
    reaches.iter().for_each(|&(at, _)| {
        place_of(at).into_iter().for_each(|place| groups[place].soft.push(at))
    });
    near.iter().for_each(|&(at, rigid)| {
        place_of(at).into_iter().for_each(|place| groups[place].rigid.push(rigid))
    });
    for group in &mut groups {
        group.rigid.sort_unstable();
        group.rigid.dedup();
    }
    groups
}
