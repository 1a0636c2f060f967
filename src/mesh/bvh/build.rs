//! Building from the top down, by the surface area heuristic over bins (Wald, 2007).

use std::ops::Range;

use arrayvec::ArrayVec;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Vector;
use wide::f32x4;

use super::{Bvh, LEAF, Node};
use crate::simd::LANES;

const BINS: usize = 16;
/// Below this many levels items are split in halves, so that no input can exhaust the stack.
const MAX_UNEVEN_DEPTH: usize = 24;

#[derive(Clone, Copy)]
struct Extent {
    min: f32x4,
    max: f32x4,
}

#[derive(Clone, Copy)]
struct Item {
    extent: Extent,
    id: u32,
}

/// Some items that lie together in the list.
struct Group {
    range: Range<usize>,
    extent: Extent,
}

struct Builder {
    items: Vec<Item>,
    leaf_size: usize,
    nodes: Vec<Node>,
    leaves: Vec<ArrayVec<u32, LANES>>,
}

impl Extent {
    const EMPTY: Extent = Extent {
        min: f32x4::from_array([f32::INFINITY; 4]),
        max: f32x4::from_array([f32::NEG_INFINITY; 4]),
    };

    #[inline(always)]
    fn union(self, other: Extent) -> Extent {
        Extent { min: self.min.fast_min(other.min), max: self.max.fast_max(other.max) }
    }

    #[inline(always)]
    fn center(self) -> f32x4 {
        (self.min + self.max) * 0.5
    }

    #[inline(always)]
    fn half_area(self) -> f32 {
        let [x, y, z, _] = (self.max - self.min).to_array();
        x * y + y * z + z * x
    }
}

impl Bvh {
    /// Gives the ids in each leaf too, of which it has up to `leaf_size`. A box that is not finite
    /// is left out.
    pub fn build(
        boxes: impl Iterator<Item = (u32, Aabb)>,
        leaf_size: usize,
    ) -> (Bvh, Vec<ArrayVec<u32, LANES>>) {
        let wide = |corner: Vector| f32x4::from([corner.x, corner.y, corner.z, 0.0]);
        let item = |(id, Aabb { mins, maxs })| {
            let extent = Extent { min: wide(mins), max: wide(maxs) };
            (mins.is_finite() && maxs.is_finite()).then_some(Item { extent, id })
        };
        let items = boxes.filter_map(item).collect();
        let mut builder = Builder { items, leaf_size, nodes: Vec::new(), leaves: Vec::new() };
        let all = builder.group(0..builder.items.len());
        let [mins, maxs] =
            [all.extent.min, all.extent.max].map(|at| Vector::from_slice(at.as_array()));
        if !all.range.is_empty() {
            builder.subtree(all, 0);
        }
        let Builder { nodes, leaves, .. } = builder;
        (Bvh { nodes, leaf_count: leaves.len(), bounds: Aabb { mins, maxs } }, leaves)
    }
}

impl Builder {
    fn group(&self, range: Range<usize>) -> Group {
        let extents = self.items[range.clone()].iter().map(|item| item.extent);
        Group { range, extent: extents.fold(Extent::EMPTY, Extent::union) }
    }

    fn subtree(&mut self, group: Group, depth: usize) -> u32 {
        if group.range.len() <= self.leaf_size {
            self.leaves.push(self.items[group.range].iter().map(|item| item.id).collect());
            return LEAF | (self.leaves.len() - 1) as u32;
        }
        let mut groups = ArrayVec::<Group, LANES>::from_iter([group]);
        while !groups.is_full() {
            let divisible = (0..groups.len()).filter(|&at| groups[at].range.len() > self.leaf_size);
            let area = |at: usize| groups[at].extent.half_area();
            let Some(largest) = divisible.max_by(|&a, &b| area(a).total_cmp(&area(b))) else {
                break;
            };
            let Range { start, end } = groups[largest].range;
            let best = if depth < MAX_UNEVEN_DEPTH { self.partition(start..end) } else { None };
            let middle = best.unwrap_or((start + end) / 2);
            groups[largest] = self.group(start..middle);
            groups.push(self.group(middle..end));
        }
        let planes = [0, 1, 2].map(|axis| {
            let extent = |lane: usize| groups.get(lane).map_or(Extent::EMPTY, |group| group.extent);
            let least = std::array::from_fn(|lane| extent(lane).min.as_array()[axis]);
            [least, std::array::from_fn(|lane| extent(lane).max.as_array()[axis])]
        });
        let at = self.nodes.len();
        self.nodes.push(Node { planes, children: [0; LANES], count: groups.len() });
        for (lane, group) in groups.into_iter().enumerate() {
            self.nodes[at].children[lane] = self.subtree(group, depth + 1);
        }
        at as u32
    }

    /// Sorts items to the two sides of the best plane, and gives where the second side starts.
    /// `None` if their centres are all in one place.
    fn partition(&mut self, range: Range<usize>) -> Option<usize> {
        let items = &mut self.items[range.clone()];
        let point = |item: &Item| Extent { min: item.extent.center(), max: item.extent.center() };
        let centers = items.iter().map(point).fold(Extent::EMPTY, Extent::union);
        let scale = f32x4::splat(BINS as f32 - 0.01) / (centers.max - centers.min + 1e-30);
        let bins_of = |item: &Item| {
            let place = ((item.extent.center() - centers.min) * scale).fast_trunc_int();
            place.to_array().map(|bin| bin as usize % BINS)
        };
        let mut bins = [[(Extent::EMPTY, 0usize); BINS]; 3];
        for item in items.iter() {
            for (row, bin) in bins.iter_mut().zip(bins_of(item)) {
                row[bin] = (row[bin].0.union(item.extent), row[bin].1 + 1);
            }
        }
        // A leaf costs the same however full it is.
        let cost = |(extent, count): (Extent, usize)| {
            extent.half_area() * count.div_ceil(self.leaf_size) as f32
        };
        let joined = |a: (Extent, usize), b: (Extent, usize)| (a.0.union(b.0), a.1 + b.1);
        let mut best = (f32::INFINITY, None);
        for (axis, row) in bins.iter().enumerate() {
            let mut from = *row;
            (0..BINS - 1).rev().for_each(|bin| from[bin] = joined(row[bin], from[bin + 1]));
            let mut before = row[0];
            for bin in (1..BINS).filter(|&bin| row[bin].1 > 0) {
                let total = cost(before) + cost(from[bin]);
                if before.1 > 0 && total < best.0 {
                    best = (total, Some((axis, bin)));
                }
                before = joined(before, row[bin]);
            }
        }
        let (axis, bin) = best.1?;
        let mut middle = 0;
        for at in 0..items.len() {
            let is_before = bins_of(&items[at])[axis] < bin;
            items.swap(at, middle);
            middle += usize::from(is_before);
        }
        Some(range.start + middle)
    }
}
