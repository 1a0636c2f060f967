//! Packing boxes into a bin so that they stand: guillotine cuts, lowest free space first.
//!
//! Each free space takes the unplaced box with the largest footprint that fits, which leaves two
//! spaces beside that box and one on top of it. A box thus has most of its base on the floor or on
//! one other box. Only what is then left over starts a new level above the tallest stack. Each
//! space is met once and finds its box through a tree, so the work grows as n log n.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// Where a box went. Axes are the two level ones, then up, from the bin's least corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct PackedBox {
    pub center: [f64; 3],
    /// Its two level sides are exchanged.
    pub is_turned: bool,
}

/// A place for each of `sizes` that fits.
pub(super) fn pack(bin: [f64; 3], sizes: &[[f64; 3]]) -> Vec<Option<PackedBox>> {
    // Ten boxes of 0.1 must fit in 1, whatever the rounding.
    let slack = 1e-9 * bin.iter().fold(0.0, |most: f64, &side| most.max(side));
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    let bulk = |at: usize| (sizes[at][0] * sizes[at][1], sizes[at][2]);
    order.sort_by(|&a, &b| bulk(b).partial_cmp(&bulk(a)).unwrap_or(Ordering::Equal));
    let mut waiting = UnplacedBoxes::new(order.iter().map(|&at| needs(sizes[at])));
    let mut packed_boxes = vec![None; sizes.len()];
    let mut level = 0.0;
    loop {
        let mut top = None;
        let size = [bin[0], bin[1], bin[2] - level];
        let floor = FreeSpace { corner: [0.0, 0.0, level], size, support: [bin[0], bin[1]] };
        let mut spaces = BinaryHeap::from([floor]);
        let room = |space: &FreeSpace| needs(space.room()).map(|room| room + slack);
        while let Some(space) = spaces.pop() {
            let Some(rank) = waiting.take(room(&space)) else { continue };
            let (packed, size) = space.fit(sizes[order[rank]], slack);
            packed_boxes[order[rank]] = Some(packed);
            top = Some(f64::max(top.unwrap_or(level), space.corner[2] + size[2]));
            spaces.extend(space.around(size, |beside| waiting.first(1, room(beside)).is_some()));
        }
        let Some(top) = top else { return packed_boxes };
        level = top;
    }
}

/// The long side, the short side and the height: a box fits a space when none of these is larger.
fn needs([a, b, height]: [f64; 3]) -> [f64; 3] {
    [a.max(b), a.min(b), height]
}

#[derive(Clone, Copy)]
struct FreeSpace {
    corner: [f64; 3],
    size: [f64; 3],
    /// How far from the corner there is something underneath.
    support: [f64; 2],
}

impl FreeSpace {
    /// The largest box that it takes. At least two thirds of each side must be supported.
    fn room(&self) -> [f64; 3] {
        let [a, b] = [0, 1].map(|axis| self.size[axis].min(1.5 * self.support[axis]));
        [a, b, self.size[2]]
    }

    /// Puts a box in the corner, turned if more like it would fit that way. Gives its size as put.
    fn fit(&self, [a, b, height]: [f64; 3], slack: f64) -> (PackedBox, [f64; 3]) {
        let across =
            |side: f64, axis: usize| ((self.room()[axis] + slack) / side.max(slack)).floor();
        let is_turned = across(b, 0) * across(a, 1) > across(a, 0) * across(b, 1);
        let size = if is_turned { [b, a, height] } else { [a, b, height] };
        (
            PackedBox {
                center: [0, 1, 2].map(|axis| self.corner[axis] + size[axis] / 2.0),
                is_turned,
            },
            size,
        )
    }

    /// What is left with a box in the corner. The cut keeps the larger leftover whole, and the
    /// space on top takes in what is above a leftover that is of no use.
    fn around(&self, size: [f64; 3], is_of_use: impl Fn(&FreeSpace) -> bool) -> Vec<FreeSpace> {
        let left = [0, 1].map(|axis| self.size[axis] - size[axis]);
        let whole = usize::from(left[1] * self.size[0] > left[0] * self.size[1]);
        let (mut spaces, mut rest) = (Vec::with_capacity(3), *self);
        for axis in [whole, 1 - whole] {
            let mut beside = rest;
            beside.corner[axis] += size[axis];
            beside.size[axis] -= size[axis];
            beside.support[axis] -= size[axis];
            if is_of_use(&beside) {
                spaces.push(beside);
                rest.size[axis] = size[axis];
            }
        }
        rest.corner[2] += size[2];
        rest.size[2] -= size[2];
        rest.support = [0, 1].map(|axis| rest.support[axis].min(size[axis]));
        spaces.push(rest);
        spaces
    }
}

/// The lowest space is the greatest, so that the heap gives it first.
impl Ord for FreeSpace {
    fn cmp(&self, other: &FreeSpace) -> Ordering {
        let by_axis = |axis: usize| other.corner[axis].total_cmp(&self.corner[axis]);
        by_axis(2).then(by_axis(1)).then(by_axis(0))
    }
}

impl PartialOrd for FreeSpace {
    fn partial_cmp(&self, other: &FreeSpace) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for FreeSpace {
    fn eq(&self, other: &FreeSpace) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for FreeSpace {}

/// The unplaced boxes, as the leaves of a tree whose nodes hold the least needs below them.
struct UnplacedBoxes {
    least: Vec<[f64; 3]>,
}

impl UnplacedBoxes {
    const NONE: [f64; 3] = [f64::INFINITY; 3];

    fn new(needs: impl ExactSizeIterator<Item = [f64; 3]>) -> UnplacedBoxes {
        let leaves = needs.len().next_power_of_two();
        let mut waiting = UnplacedBoxes { least: vec![UnplacedBoxes::NONE; 2 * leaves] };
        waiting.least[leaves..].iter_mut().zip(needs).for_each(|(leaf, needs)| *leaf = needs);
        (1..leaves).rev().for_each(|node| waiting.update(node));
        waiting
    }

    fn update(&mut self, node: usize) {
        self.least[node] =
            [0, 1, 2].map(|at| self.least[2 * node][at].min(self.least[2 * node + 1][at]));
    }

    /// Removes the first box that fits in `room`, and gives its rank.
    fn take(&mut self, room: [f64; 3]) -> Option<usize> {
        let leaf = self.first(1, room)?;
        self.least[leaf] = UnplacedBoxes::NONE;
        (1..=leaf.ilog2()).for_each(|up| self.update(leaf >> up));
        Some(leaf - self.least.len() / 2)
    }

    /// The first leaf under `node` whose box fits in `room`.
    fn first(&self, node: usize, room: [f64; 3]) -> Option<usize> {
        if (0..3).any(|at| self.least[node][at] > room[at]) {
            None
        } else if node >= self.least.len() / 2 {
            Some(node)
        } else {
            self.first(2 * node, room).or_else(|| self.first(2 * node + 1, room))
        }
    }
}
