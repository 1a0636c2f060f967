//! Packets of rays, and what they hit.

use rapier3d::parry::math::Vector;

use crate::simd::*;

/// Distances along each are in lengths of its `direction`, so an affine map leaves them as they are.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub origin: Vectors<S>,
    pub direction: Vectors<S>,
    pub near: Floats<S>,
    /// From -1 as the shutter opens to 1 as it closes.
    pub time: Floats<S>,
}

/// Which hit is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    Nearest,
    /// For a shadow. The search ends at the first, whose distance is given as minus infinity.
    Any,
}

/// The best that each ray has found so far.
#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    /// Until there is a hit, how far the ray reaches.
    pub distance: Floats<S>,
    /// The triangle or sphere.
    pub element: Ints<S>,
    /// Those of a triangle's second and third corners.
    pub weights: [Floats<S>; 2],
    pub found: Lanes,
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    pub fn none(far: Floats<S>) -> Hits<S> {
        let zero = splat(far.token(), 0.0);
        Hits { distance: far, element: zero.bitcast(), weights: [zero; 2], found: Lanes(0) }
    }

    /// Takes the nearest of the shapes that one ray has `met`. `elements` has their ids.
    #[inline(always)]
    pub(super) fn record_nearest(
        &mut self,
        lane: usize,
        search: Search,
        met: Lanes,
        elements: &[u32],
        [distance, u, v]: &[Floats<S>; 3],
    ) {
        if met.is_empty() {
            return;
        }
        self.found.insert(lane);
        if search == Search::Any {
            self.distance[lane] = f32::NEG_INFINITY;
            return;
        }
        let at = met.with_least(*distance);
        (self.distance[lane], self.element[lane]) = (distance[at], elements[at]);
        (self.weights[0][lane], self.weights[1][lane]) = (u[at], v[at]);
    }

    /// Takes the rays that have met one shape.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        lanes: Lanes,
        search: Search,
        element: u32,
        [distance, u, v]: [Floats<S>; 3],
    ) {
        if lanes.is_empty() {
            return;
        }
        let simd = distance.token();
        let mask = lanes.mask(simd);
        self.found = self.found.or(lanes);
        if search == Search::Any {
            self.distance = mask.select(splat(simd, f32::NEG_INFINITY), self.distance);
            return;
        }
        self.distance = mask.select(distance, self.distance);
        self.element = mask.select(Ints::splat(simd, element), self.element);
        self.weights = [mask.select(u, self.weights[0]), mask.select(v, self.weights[1])];
    }
}

impl<S: Simd> ExtractToken for Rays<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.near.token()
    }
}

impl<S: Simd> Rays<S> {
    /// One of them in every lane, to try against many shapes at once.
    #[inline(always)]
    pub(super) fn broadcast(&self, lane: usize) -> Rays<S> {
        let simd = self.token();
        Rays {
            origin: Vectors::splat(simd, self.origin.lane(lane)),
            direction: Vectors::splat(simd, self.direction.lane(lane)),
            near: splat(simd, self.near[lane]),
            time: splat(simd, self.time[lane]),
        }
    }

    /// Which hit, with the distance and the weights of the second and third corners (Möller and
    /// Trumbore). A triangle is its first corner and the edges from there.
    #[inline(always)]
    pub(super) fn intersect_triangles(
        &self,
        [corner, first, second]: [Vectors<S>; 3],
        far: Floats<S>,
    ) -> (Lanes, [Floats<S>; 3]) {
        // Neighbours overlap by this much, or rounding would let rays through between them.
        const EDGE_TOLERANCE: f32 = 1e-5;
        let offset = self.origin - corner;
        let (across, along) = (self.direction.cross(second), offset.cross(first));
        let scale = 1.0 / first.dot(across);
        let (u, v) = (offset.dot(across) * scale, self.direction.dot(along) * scale);
        let distance = second.dot(along) * scale;
        let is_inside = u.simd_ge(-EDGE_TOLERANCE)
            & v.simd_ge(-EDGE_TOLERANCE)
            & (u + v).simd_le(1.0 + EDGE_TOLERANCE);
        let is_hit = is_inside & distance.simd_gt(self.near) & distance.simd_lt(far);
        (Lanes::of(is_hit), [distance, u, v])
    }

    #[inline(always)]
    pub(super) fn intersect_spheres(
        &self,
        center: Vectors<S>,
        radius: f32,
        far: Floats<S>,
    ) -> (Lanes, Floats<S>) {
        // From the closest approach, which keeps its digits when the ball is small and far.
        let (offset, squared) = (center - self.origin, self.direction.length_squared());
        let closest = offset.dot(self.direction) / squared;
        let inside = radius * radius - (offset - self.direction * closest).length_squared();
        let half_chord = (inside / squared).sqrt();
        let entry = closest - half_chord;
        let distance = entry.simd_gt(self.near).select(entry, closest + half_chord);
        (Lanes::of(distance.simd_gt(self.near) & distance.simd_lt(far)), distance)
    }
}

/// Of a shape's keys, the one that a time lies towards. Key 0 is at the frame's time, and a shape
/// that moves has two more, as the shutter opens and as it closes.
#[inline(always)]
pub(super) fn key_towards<T>(keys: &[T], time: f32) -> Option<&T> {
    keys.get(if time < 0.0 { 1 } else { 2 })
}

/// A point of a shape at a time. `point` finds it in a key.
#[inline(always)]
pub(super) fn at_time<T>(keys: &[T], time: f32, point: impl Fn(&T) -> Vector) -> Vector {
    let now = point(&keys[0]);
    key_towards(keys, time).map_or(now, |key| now + (point(key) - now) * time.abs())
}
