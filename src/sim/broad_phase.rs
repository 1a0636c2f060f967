//! Which bodies' boxes meet.

use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, TraversalAction};

use crate::math::{Bounds, Vec3};
use crate::mesh::to_engine;

/// A leaf is larger than its box by this share of the box's least side, so that it seldom changes.
const AABB_MARGIN_SHARE: f64 = 0.2;
/// Leaves that move leave the tree loose. It is built again after this many moves for each leaf.
const MOVES_BETWEEN_BUILDS: usize = 16;

pub(super) struct BroadPhase {
    boxes: Vec<Bounds>,
    leaves: Vec<Option<Aabb>>,
    tree: Bvh,
    moves: usize,
}

/// With room for the rounding to `f32`.
pub(super) fn rounded(bounds: &Bounds) -> Aabb {
    let margin = 1e-6 * bounds.min.amax().max(bounds.max.amax());
    let corner = |at: Vec3| to_engine(at.map(|part| part.clamp(-1e12, 1e12)));
    Aabb::new(corner(bounds.min.add_scalar(-margin)), corner(bounds.max.add_scalar(margin)))
}

impl BroadPhase {
    pub fn new(count: usize) -> BroadPhase {
        let (boxes, leaves) = (vec![Bounds::EMPTY; count], vec![None; count]);
        BroadPhase { boxes, leaves, tree: Bvh::new(), moves: usize::MAX }
    }

    pub fn set(&mut self, at: usize, bounds: Bounds) {
        self.boxes[at] = bounds;
        if self.leaves[at].is_none_or(|leaf| !leaf.contains(&rounded(&bounds))) {
            let leaf = rounded(&bounds.grown(AABB_MARGIN_SHARE * bounds.size().min()));
            if !leaf.mins.is_finite() || !leaf.maxs.is_finite() {
                return;
            }
            self.leaves[at] = Some(leaf);
            self.moves = self.moves.saturating_add(1);
            if !self.needs_rebuild() {
                self.tree.insert(leaf, at as u32);
            }
        }
    }

    fn needs_rebuild(&self) -> bool {
        self.moves > MOVES_BETWEEN_BUILDS * self.leaves.len()
    }

    /// Fills `found` with the others whose boxes meet this one's, in order.
    pub fn near(&mut self, at: usize, found: &mut Vec<usize>) {
        if self.needs_rebuild() {
            let leaves =
                self.leaves.iter().enumerate().filter_map(|(at, leaf)| Some((at, (*leaf)?)));
            self.tree = match leaves.clone().count() {
                // Parry numbers one or two leaves by their order.
                ..=2 => leaves.fold(Bvh::new(), |mut tree, (at, leaf)| {
                    tree.insert(leaf, at as u32);
                    tree
                }),
                _ => Bvh::from_iter(BvhBuildStrategy::Binned, leaves),
            };
            self.moves = 0;
        }
        let (bounds, query) = (&self.boxes[at], rounded(&self.boxes[at]));
        found.clear();
        // Parry's own query makes a call for each node, which takes twice as long.
        self.tree.traverse(|node| {
            if !(node.mins().cmple(query.maxs) & node.maxs().cmpge(query.mins)).all() {
                return TraversalAction::Prune;
            }
            let leaf = node.leaf_data().map(|leaf| leaf as usize);
            found.extend(leaf.filter(|&other| other != at && self.boxes[other].meets(bounds)));
            TraversalAction::Continue
        });
        found.sort_unstable();
    }
}
