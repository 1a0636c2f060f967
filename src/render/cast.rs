//! Casting a packet of rays at all of a frame's primitives.

use std::ops::Range;

use super::frame::{RenderFrame, Shape};
use crate::mesh::{Hits, Leaves, Rays, Search, Traversal};
use crate::simd::*;

/// A ray that has gone through a surface starts again at this many times the distance, so that it
/// does not meet the next triangle at their shared edge.
const PAST_A_SURFACE: f32 = 1.000_002;

#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    pub distance: f32,
    pub(super) primitive: u32,
    /// The triangle or sphere.
    pub(super) element: u32,
    /// Those of a triangle's second and third corners.
    pub(super) weights: [f32; 2],
}

#[derive(Clone, Copy)]
pub(super) struct SceneHits<S: Simd> {
    pub hits: Hits<S>,
    pub primitive: Ints<S>,
}

/// What a packet of rays is cast at, and for.
pub(super) struct Query<S: Simd> {
    pub lanes: Lanes,
    pub far: Floats<S>,
    pub search: Search,
    pub primitives: Range<usize>,
    /// For each ray, a primitive that it is known to miss, or [`NO_PRIMITIVE`].
    pub misses: Ints<S>,
}

pub(super) const NO_PRIMITIVE: u32 = u32::MAX;

/// The leaves of the top-level tree, for one cast at either the opaque ones or the others.
struct TopLevel<'a, S: Simd> {
    frame: &'a RenderFrame<'a>,
    query: &'a Query<S>,
    wants_translucent: bool,
    primitive: &'a mut Ints<S>,
    /// The rays that came near one of the other kind.
    passed_by: Lanes,
}

impl<S: Simd> Query<S> {
    /// For a camera's rays.
    #[inline(always)]
    pub fn nearest(lanes: Lanes, far: Floats<S>, primitives: Range<usize>) -> Query<S> {
        Query {
            lanes,
            far,
            search: Search::Nearest,
            primitives,
            misses: Ints::splat(far.token(), NO_PRIMITIVE),
        }
    }
}

impl<S: Simd> SceneHits<S> {
    #[inline(always)]
    pub fn none(far: Floats<S>) -> SceneHits<S> {
        SceneHits { hits: Hits::none(far), primitive: Ints::splat(far.token(), 0) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> RayHit {
        let Hits { distance, element, weights: [u, v], .. } = &self.hits;
        let primitive = self.primitive[lane];
        RayHit {
            distance: distance[lane],
            primitive,
            element: element[lane],
            weights: [u[lane], v[lane]],
        }
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, hit: &RayHit) {
        let Hits { distance, element, weights: [u, v], found } = &mut self.hits;
        (distance[lane], element[lane], self.primitive[lane]) =
            (hit.distance, hit.element, hit.primitive);
        [u[lane], v[lane]] = hit.weights;
        found.insert(lane);
    }
}

impl RenderFrame<'_> {
    /// Finds where rays end. `stops` is asked about each translucent surface in a ray's way, nearest
    /// first. Opaque ones are found before those, so that a decal leaves no hole in its wall.
    #[simd]
    pub(super) fn cast<S: Simd>(
        &self,
        rays: &Rays<S>,
        query: &Query<S>,
        stops: &mut dyn FnMut(usize, &RayHit) -> bool,
    ) -> SceneHits<S> {
        let mut ends = SceneHits::none(query.far);
        let mut unsure = self.cast_at_kind(rays, query, false, &mut ends);
        if query.search == Search::Any {
            unsure = unsure.without(ends.hits.found);
        }
        if unsure.is_empty() {
            return ends;
        }
        let mut rays = *rays;
        while !unsure.is_empty() {
            let (far, primitives) = (ends.hits.distance, query.primitives.clone());
            let mut next = SceneHits::none(far);
            self.cast_at_kind(
                &rays,
                &Query { lanes: unsure, far, search: Search::Nearest, primitives, ..*query },
                true,
                &mut next,
            );
            unsure = Lanes(0);
            for lane in next.hits.found {
                let hit = next.lane(lane);
                if stops(lane, &hit) {
                    ends.set_lane(lane, &hit);
                } else {
                    rays.near[lane] = hit.distance * PAST_A_SURFACE;
                    unsure.insert(lane);
                }
            }
        }
        ends
    }

    /// Gives the rays that came near a primitive of the other kind.
    #[simd]
    fn cast_at_kind<S: Simd>(
        &self,
        rays: &Rays<S>,
        query: &Query<S>,
        wants_translucent: bool,
        SceneHits { hits, primitive }: &mut SceneHits<S>,
    ) -> Lanes {
        let (among, cast) = (&query.primitives, &Traversal { rays, search: query.search });
        let mut top =
            TopLevel { frame: self, query, wants_translucent, primitive, passed_by: Lanes(0) };
        if among.len() == 1 {
            top.cast_at(rays.token(), cast, among.start, query.lanes, hits);
        } else {
            self.bvh.traverse(cast, query.lanes, &mut top, hits);
        }
        top.passed_by
    }
}

impl<S: Simd> TopLevel<'_, S> {
    #[simd]
    fn cast_at(
        &mut self,
        simd: S,
        cast: &Traversal<S>,
        primitive: usize,
        lanes: Lanes,
        hits: &mut Hits<S>,
    ) {
        let Some(placed) = &self.frame.placed[primitive] else { return };
        if placed.is_translucent != self.wants_translucent {
            self.passed_by = self.passed_by.or(lanes);
            return;
        }
        let mut rays = match &placed.motion {
            Some(motion) => motion.undone(cast.rays),
            None => *cast.rays,
        };
        let (linear, offset) = &placed.inward;
        rays.origin = rays.origin.transformed(linear) + *offset;
        rays.direction = rays.direction.transformed(linear);
        let (local, before) =
            (Traversal { rays: &rays, search: cast.search }, std::mem::take(&mut hits.found));
        match &placed.shape {
            Shape::Triangles(mesh) => mesh.cast(simd, &local, lanes, hits),
            Shape::Spheres(spheres) => spheres.cast(simd, &local, lanes, hits),
        }
        if !hits.found.is_empty() {
            *self.primitive =
                hits.found.mask(simd).select(Ints::splat(simd, primitive as u32), *self.primitive);
        }
        hits.found = hits.found.or(before);
    }
}

impl<S: Simd> Leaves<S> for TopLevel<'_, S> {
    #[inline(always)]
    fn intersect(&mut self, cast: &Traversal<S>, leaf: usize, lanes: Lanes, hits: &mut Hits<S>) {
        let primitive = self.frame.leaves[leaf] as usize;
        let lanes = lanes.without(Lanes::of(self.query.misses.simd_eq(primitive as u32)));
        if !lanes.is_empty() && self.query.primitives.contains(&primitive) {
            self.cast_at(cast.rays.token(), cast, primitive, lanes, hits);
        }
    }
}
