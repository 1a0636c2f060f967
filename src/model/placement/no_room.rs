//! The error for a body that finds no room, and whether another variant could do better.

use std::collections::VecDeque;

use super::{MAX_TRIES, Request};
use crate::diag::Diagnostic;
use crate::scene::{Mutable, Named, Scene, is_shape_key};
use crate::yaml::Node;

/// One body in the middle of a region can take the room of the eight that would fit in its corners.
const BLOCKED_BY_ONE: usize = 8;
/// A body that is this many times as large as its region is probably in centimetres or millimetres.
const MISTAKEN_UNIT: f64 = 5.0;
/// The keys of a geometry, besides those of its shape, that bear on the room that it takes.
const ROOM_KEYS: [&str; 6] =
    ["count", "placement", "transform_operators", "animation", "physics", "concave"];

pub(super) fn error(
    failed: &Request,
    placed: &[Request],
    waiting: &VecDeque<Request>,
    scene: &Scene,
) -> Diagnostic {
    let Request { named, placement, .. } = failed;
    let (fitted, total) = (placed.len(), placed.len() + 1 + waiting.len());
    let text =
        format!("no room for `{}` in {MAX_TRIES} tries: {fitted} of {total} fitted", named.name);
    let region = placement.region.map(|corners| (corners[1] - corners[0]).norm());
    let hint = match &placement.rest_on {
        _ if region.is_some_and(|across| failed.body.size > MISTAKEN_UNIT * across) => format!(
            "it is {:.3} m across and the region {:.3} m: if it is a mesh in other units, shrink it with `scale` or `fit`",
            failed.body.size,
            region.unwrap_or_default()
        ),
        Some(support) => format!(
            "the region must hold the whole body as it rests on `{}`: widen it, or use fewer or smaller bodies",
            support.value
        ),
        None => "the region must hold the whole body: widen it, or use fewer or smaller bodies"
            .to_owned(),
    };
    let at = placement.region.map_or(placement.origin, |region| region.origin);
    let error = Diagnostic::error(at, text).hint(hint);
    // A bake looks through many variants for one that is free of a mistake that came by chance.
    Diagnostic { by_chance: !is_overfull(failed, placed, waiting, scene), ..error }
}

/// Whether far more equal bodies are left over than luck could fit, and no draw changes the room.
fn is_overfull(
    failed: &Request,
    placed: &[Request],
    waiting: &VecDeque<Request>,
    scene: &Scene,
) -> bool {
    let is_alike = |other: &Request| {
        other.body.size == failed.body.size
            && other.placement.region.as_deref() == failed.placement.region.as_deref()
    };
    let left_over = 1 + waiting.iter().filter(|other| is_alike(other)).count();
    placed.iter().all(is_alike)
        && left_over > BLOCKED_BY_ONE + placed.len() / 2
        && !scene.mutables.iter().any(takes_room_by_chance)
}

fn takes_room_by_chance(named: &Named) -> bool {
    let bears_on_room = |key: &str| match named.mutable {
        Mutable::Geometry(_) => ROOM_KEYS.contains(&key) || is_shape_key(key),
        Mutable::SoftBody(_) | Mutable::Stage(_) | Mutable::Character(_) => key != "color",
        _ => false,
    };
    let keys = named.geometry.as_ref().map_or(&named.keys, |geometry| &geometry.keys);
    keys.entries().iter().any(|entry| holds_chance(&entry.node) && bears_on_room(&entry.key))
}

fn holds_chance(node: &Node) -> bool {
    node.origin.kind.by_chance()
        || node.items().is_some_and(|items| items.iter().any(holds_chance))
        || node.entries().iter().any(|entry| holds_chance(&entry.node))
}
