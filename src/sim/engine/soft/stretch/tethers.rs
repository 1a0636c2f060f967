//! Tethers, or long-range attachments: how far each particle can be from what holds its body, if
//! no edge stretches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rapier3d::prelude::Vector;

use super::{DistanceConstraint, RestEdge, TETHER_TARGET};
use crate::scene::SoftKind;
use crate::sim::engine::soft::EngineSoftBody;
use crate::sim::engine::units::LengthScale;

/// Where each particle lies at rest, if the straight line between any two stays in the material.
pub(super) fn flat_positions(soft: &EngineSoftBody, scale: LengthScale) -> Vec<Option<Vector>> {
    let rest = &soft.body.layout.lattice.surface.positions;
    let is_convex = matches!(soft.body.properties.shape.kind, SoftKind::Cloth | SoftKind::Cuboid);
    match is_convex && soft.count() == rest.len() {
        true => rest.iter().map(|&at| Some(scale.to_engine(at))).collect(),
        false => vec![None; soft.count()],
    }
}

/// A tether from each particle to the nearest of each group of anchors, and each particle's
/// distance from the nearest of all.
pub(super) fn build(
    rest_edges: &[RestEdge],
    groups: &[Vec<u32>],
    flat: &[Option<(usize, Vector)>],
) -> (Vec<DistanceConstraint>, Vec<f32>) {
    let mut neighbours: Vec<Vec<(u32, f32)>> = vec![Vec::new(); flat.len()];
    let mut stretches = vec![0.0f32; flat.len()];
    for &RestEdge { ends: [a, b], length, stretch } in rest_edges {
        for (from, to) in [(a as usize, b), (b as usize, a)] {
            neighbours[from].push((to, length * (1.0 + TETHER_TARGET * stretch)));
            stretches[from] = stretches[from].max(stretch);
        }
    }
    let (mut tethers, mut nearest) = (Vec::new(), vec![f32::MAX / 2.0; flat.len()]);
    for group in groups {
        let mut is_reached = vec![false; flat.len()];
        // Lengths are not negative, so their bits sort as they do.
        let mut waiting: BinaryHeap<_> =
            group.iter().map(|&anchor| Reverse((0, anchor, anchor))).collect();
        while let Some(Reverse((bits, particle, anchor))) = waiting.pop() {
            let (at, distance) = (particle as usize, f32::from_bits(bits));
            if std::mem::replace(&mut is_reached[at], true) {
                continue;
            }
            let next = neighbours[at].iter().filter(|(other, _)| !is_reached[*other as usize]);
            waiting.extend(
                next.map(|&(other, length)| {
                    Reverse(((distance + length).to_bits(), other, anchor))
                }),
            );
            nearest[at] = nearest[at].min(distance);
            // A path along edges zigzags, and would leave the tether slack.
            let target = match (flat[at], flat[anchor as usize]) {
                (Some((body, a)), Some((other, b))) if body == other => {
                    a.distance(b) * (1.0 + TETHER_TARGET * stretches[at])
                }
                _ => distance,
            };
            tethers.extend((particle != anchor).then_some(DistanceConstraint {
                ends: [anchor, particle],
                target,
                accepted: f32::MAX,
            }));
        }
    }
    (tethers, nearest)
}
