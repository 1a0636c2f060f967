//! Finding the leaves that rays enter, nearest first.
//!
//! A packet keeps together while many of its rays go the same way, and then they go on one by one
//! (Benthin and others, 2012). The lanes go to the rays or to a node's boxes, whichever are more.

use super::{Bvh, LEAF, Node};
use crate::mesh::{Hits, Rays, Search};
use crate::simd::*;

/// A flat box is entered and left at once, give or take this factor of rounding.
const ROUNDING_MARGIN: f32 = 1.000_001;
/// Up to this many rays go on one by one. It was the quickest on the benchmark's scenes.
const FEW_RAYS: usize = 3;

/// What the leaves of a tree hold.
pub trait Leaves<S: Simd> {
    fn intersect(&mut self, cast: &Traversal<S>, leaf: usize, lanes: Lanes, hits: &mut Hits<S>);
}

/// Rays on their way through one tree.
pub struct Traversal<'a, S: Simd> {
    pub rays: &'a Rays<S>,
    pub search: Search,
}

struct Descent<'a, S: Simd, L> {
    cast: &'a Traversal<'a, S>,
    inverse: Vectors<S>,
    nodes: &'a [Node],
    leaves: &'a mut L,
}

impl Bvh {
    #[inline(always)]
    pub fn traverse<S: Simd>(
        &self,
        cast: &Traversal<S>,
        lanes: Lanes,
        leaves: &mut impl Leaves<S>,
        hits: &mut Hits<S>,
    ) {
        if self.nodes.is_empty() {
            if self.leaf_count > 0 {
                leaves.intersect(cast, 0, lanes, hits);
            }
            return;
        }
        let Vectors { x, y, z } = cast.rays.direction;
        let inverse = Vectors::new(reciprocal(x), reciprocal(y), reciprocal(z));
        Descent { cast, inverse, nodes: &self.nodes, leaves }.enter(0, lanes, hits);
    }
}

/// A zero would make NaN of a box that the ray starts on.
#[inline(always)]
fn reciprocal<S: Simd>(value: Floats<S>) -> Floats<S> {
    1.0 / value.abs().max(1e-30).copysign(value)
}

impl<S: Simd, L: Leaves<S>> Descent<'_, S, L> {
    #[inline(always)]
    fn enter(&mut self, node: usize, lanes: Lanes, hits: &mut Hits<S>) {
        let simd = self.inverse.token();
        if lanes.size() > FEW_RAYS {
            return self.descend_together(simd, node, lanes, hits);
        }
        for lane in lanes {
            self.descend_alone(simd, node, lane, hits);
        }
    }

    /// Where one ray enters and leaves each child of a node.
    #[inline(always)]
    fn spans_of_ray(&self, node: &Node, lane: usize) -> (Floats<S>, Floats<S>) {
        let (rays, simd) = (self.cast.rays, self.inverse.token());
        let (origin, inverse) = (rays.origin.lane(lane), self.inverse.lane(lane));
        let (mut enters, mut leaves) = (splat(simd, rays.near[lane]), splat(simd, f32::MAX));
        for (axis, planes) in node.planes.iter().enumerate() {
            let first = usize::from(inverse[axis].is_sign_negative());
            enters = enters.max((load(simd, &planes[first]) - origin[axis]) * inverse[axis]);
            leaves = leaves.min((load(simd, &planes[1 - first]) - origin[axis]) * inverse[axis]);
        }
        (enters, leaves * ROUNDING_MARGIN)
    }

    /// The rays that enter one child of a node before `far`.
    #[inline(always)]
    fn rays_into(&self, node: &Node, child: usize, far: Floats<S>) -> Lanes {
        let (rays, inverse) = (self.cast.rays, self.inverse);
        let axes =
            [(rays.origin.x, inverse.x), (rays.origin.y, inverse.y), (rays.origin.z, inverse.z)];
        let (mut enters, mut leaves) = (rays.near, far);
        for (axis, [least, greatest]) in node.planes.iter().enumerate() {
            let (origin, inverse) = axes[axis];
            let (a, b) = ((least[child] - origin) * inverse, (greatest[child] - origin) * inverse);
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        }
        Lanes::of(enters.simd_le(leaves * ROUNDING_MARGIN))
    }

    /// The rays that enter each child, the children that any do, and the order to visit them in.
    #[inline(always)]
    fn entries_child_by_child(
        &self,
        node: &Node,
        lanes: Lanes,
        hits: &Hits<S>,
    ) -> (Ints<S>, Lanes, Floats<S>) {
        let (mut rays_into, mut children) = (Ints::splat(self.inverse.token(), 0), Lanes(0));
        for child in 0..node.count.min(LANES) {
            rays_into[child] = self.rays_into(node, child, hits.distance).and(lanes).0;
            children.0 |= u32::from(rays_into[child] != 0) << child;
        }
        // The order in which the first ray meets them serves for all.
        (rays_into, children, self.spans_of_ray(node, lanes.lowest()).0)
    }

    /// The same, in less time if there are fewer rays than children.
    #[inline(always)]
    fn entries_ray_by_ray(
        &self,
        node: &Node,
        lanes: Lanes,
        hits: &Hits<S>,
    ) -> (Ints<S>, Lanes, Floats<S>) {
        let simd = self.inverse.token();
        let (mut rays_into, mut order) = (Ints::splat(simd, 0), splat(simd, f32::MAX));
        for lane in lanes {
            let (enters, leaves) = self.spans_of_ray(node, lane);
            let is_entered = enters.simd_le(leaves.min(hits.distance[lane]));
            rays_into |= is_entered.select(Ints::splat(simd, 1 << lane), Ints::splat(simd, 0));
            order = order.min(is_entered.select(enters, order));
        }
        (rays_into, Lanes::ALL.without(Lanes::of(rays_into.simd_eq(0))), order)
    }

    #[simd]
    fn descend_alone(&mut self, _: S, node: usize, lane: usize, hits: &mut Hits<S>) {
        let (node, lane) = (&self.nodes[node], lane % LANES);
        let (enters, leaves) = self.spans_of_ray(node, lane);
        let mut children = Lanes::of(enters.simd_le(leaves.min(hits.distance[lane])));
        while !children.is_empty() {
            let nearest = match self.cast.search {
                Search::Nearest => children.with_least(enters),
                Search::Any => children.lowest(),
            };
            match node.children[nearest] {
                leaf if leaf & LEAF != 0 => {
                    self.leaves.intersect(
                        self.cast,
                        (leaf ^ LEAF) as usize,
                        Lanes::only(lane),
                        hits,
                    );
                }
                inner => self.descend_alone(enters.token(), inner as usize, lane, hits),
            }
            let in_reach = Lanes::of(enters.simd_le(hits.distance[lane]));
            children = children.without(Lanes::only(nearest)).and(in_reach);
        }
    }

    #[simd]
    fn descend_together(&mut self, _: S, node: usize, lanes: Lanes, hits: &mut Hits<S>) {
        let node = &self.nodes[node];
        let (rays_into, mut children, order) = match lanes.size() > node.count {
            true => self.entries_child_by_child(node, lanes, hits),
            false => self.entries_ray_by_ray(node, lanes, hits),
        };
        let found_before = hits.distance;
        while !children.is_empty() {
            let nearest = match self.cast.search {
                Search::Nearest => children.with_least(order),
                Search::Any => children.lowest(),
            };
            children = children.without(Lanes::only(nearest));
            let mut entering = Lanes(rays_into[nearest]);
            let shortened = entering.and(Lanes::of(hits.distance.simd_lt(found_before)));
            if self.cast.search == Search::Any {
                entering = entering.without(shortened);
            } else if !shortened.is_empty() {
                entering = entering.and(self.rays_into(node, nearest, hits.distance));
            }
            match node.children[nearest] {
                _ if entering.is_empty() => {}
                leaf if leaf & LEAF != 0 => {
                    self.leaves.intersect(self.cast, (leaf ^ LEAF) as usize, entering, hits);
                }
                inner => self.enter(inner as usize, entering, hits),
            }
        }
    }
}
