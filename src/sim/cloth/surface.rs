//! A soft body's triangles or lengths, in a tree of boxes.

use std::collections::HashSet;

use rapier3d::parry::glamx::DVec3;

use super::box_tree::{BoxTree, SimdBox};
use crate::mesh::sorted;

/// A triangle, or a length of rope with its last corner twice.
///
/// Each vertex and edge belongs to just one facet, so that no pair of them is found twice (Curtis,
/// Tamstorf and Manocha, 2008).
#[derive(Clone, Copy)]
pub(super) struct Facet {
    pub corners: [u32; 3],
    /// A bit for each corner, and for the edge from each to the next.
    pub own_vertices: u8,
    pub own_edges: u8,
}

/// The places of the bits that are set.
#[inline]
pub(super) fn places(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

impl Facet {
    #[inline]
    pub fn is_triangle(self) -> bool {
        self.corners[1] != self.corners[2]
    }

    /// With its corners numbered from `first`.
    #[inline]
    pub fn from(self, first: u32) -> Facet {
        let [a, b, c] = self.corners;
        Facet { corners: [a + first, b + first, c + first], ..self }
    }

    #[inline]
    pub fn vertices(self) -> impl Iterator<Item = u32> {
        places(self.own_vertices.into()).map(move |at| self.corners[at])
    }

    #[inline]
    pub fn edges(self) -> impl Iterator<Item = [u32; 2]> {
        places(self.own_edges.into()).map(move |at| [self.corners[at], self.corners[(at + 1) % 3]])
    }

    #[inline]
    pub fn bounds(self, boxes: &[SimdBox]) -> SimdBox {
        let [a, b, c] = self.corners;
        boxes[a as usize].union(boxes[b as usize]).union(boxes[c as usize])
    }
}

pub(super) struct Surface {
    pub facets: Vec<Facet>,
    tree: BoxTree,
}

impl Surface {
    /// The tree keeps the shape that it has at `rest`, since neighbours there stay neighbours.
    pub fn new(triangles: &[[u32; 3]], segments: &[[u32; 2]], rest: &[DVec3]) -> Surface {
        let (mut is_taken, mut taken_edges) = (vec![false; rest.len()], HashSet::new());
        let facet = |corners: [u32; 3]| {
            let mut facet = Facet { corners, own_vertices: 0, own_edges: 0 };
            for at in 0..3 {
                let [from, to] = [corners[at], corners[(at + 1) % 3]];
                facet.own_vertices |=
                    u8::from(!std::mem::replace(&mut is_taken[from as usize], true)) << at;
                facet.own_edges |=
                    u8::from(from != to && taken_edges.insert(sorted([from, to]))) << at;
            }
            facet
        };
        let all = triangles.iter().copied().chain(segments.iter().map(|&[a, b]| [a, b, b]));
        let facets: Vec<Facet> = all.map(facet).collect();
        let center = |facet: &Facet| facet.corners.iter().map(|&at| rest[at as usize]).sum();
        Surface { tree: BoxTree::new(&facets.iter().map(center).collect::<Vec<_>>()), facets }
    }

    /// The unit normal at each vertex.
    pub fn normals(&self, positions: &[DVec3]) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; positions.len()];
        for facet in &self.facets {
            let [a, b, c] = facet.corners.map(|at| positions[at as usize]);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            facet.corners.iter().for_each(|&at| sums[at as usize] += normal);
        }
        sums.into_iter().map(DVec3::normalize_or_zero).collect()
    }

    /// Fits the tree to a box around each particle.
    pub fn refit(&mut self, boxes: &[SimdBox]) {
        self.tree.fit(|at| self.facets[at as usize].bounds(boxes));
    }

    /// Visits the index of each facet whose box meets `region`.
    pub fn for_each_in(&self, region: SimdBox, mut visit: impl FnMut(u32)) {
        self.tree.for_each_in(region, &mut visit);
    }

    /// Each two facets whose boxes meet, of this surface and another or of this one alone.
    pub fn pairs<'s>(
        &'s self,
        other: Option<&'s Surface>,
    ) -> impl Iterator<Item = [Facet; 2]> + 's {
        let theirs = &other.unwrap_or(self).facets;
        let pairs = self.tree.pairs(other.map(|other| &other.tree));
        pairs.into_iter().map(|[a, b]| [self.facets[a as usize], theirs[b as usize]])
    }
}
