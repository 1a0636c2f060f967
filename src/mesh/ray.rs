//! Rays, and their way through Parry's bounding volume hierarchy.

use rapier3d::parry::math::Vector;
use rapier3d::parry::partitioning::{Bvh, BvhNode};

/// Distances along it are in lengths of `direction`, so an affine map leaves them as they are.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vector,
    pub direction: Vector,
    pub near: f32,
    pub far: f32,
}

/// Which hit is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    Nearest,
    /// For a shadow. The search ends at the first.
    Any,
}

impl Ray {
    /// A flat box is entered and left at once, give or take this factor of rounding.
    pub const ROUNDING_MARGIN: f32 = 1.000_001;

    pub fn unbounded(origin: Vector, direction: Vector) -> Ray {
        Ray { origin, direction, near: 0.0, far: f32::MAX }
    }

    #[inline]
    pub fn inverse_direction(&self) -> Vector {
        // A zero would make NaN of a box that the ray starts on.
        self.direction.map(|part| 1.0 / if part == 0.0 { 1e-30 } else { part })
    }

    /// The leaf that it meets, how far along, and what `intersect` said of it. `intersect` gets a leaf and
    /// the distance to beat.
    #[inline]
    pub fn cast<T>(
        &self,
        tree: &Bvh,
        search: Search,
        intersect: impl Fn(u32, f32) -> Option<(f32, T)>,
    ) -> Option<(u32, f32, T)> {
        let inverse = self.inverse_direction();
        let entry = |node: &BvhNode, best: f32| {
            let a = (node.mins() - self.origin) * inverse;
            let b = (node.maxs() - self.origin) * inverse;
            let enters = most(most(least(a.x, b.x), least(a.y, b.y)), least(a.z, b.z));
            let leaves = least(least(most(a.x, b.x), most(a.y, b.y)), most(a.z, b.z));
            let enters = most(enters, self.near);
            if enters <= leaves * Ray::ROUNDING_MARGIN && enters < best { enters } else { f32::MAX }
        };
        let cost = |(distance, found): (f32, T)| {
            (if search == Search::Any { -1.0 } else { distance }, (distance, found))
        };
        let (leaf, (_, (distance, found))) =
            tree.find_best(self.far, entry, |leaf, best| intersect(leaf, best).map(cost))?;
        Some((leaf, distance, found))
    }

    /// The distance, and the weights of the second and third corners (Möller and Trumbore).
    #[inline]
    pub fn intersect_triangle(&self, [a, b, c]: [Vector; 3], best: f32) -> Option<(f32, [f32; 2])> {
        // Neighbours overlap by this much, or rounding would let rays through between them.
        const EDGE_TOLERANCE: f32 = 1e-5;
        let (first, second, offset) = (b - a, c - a, self.origin - a);
        let (across, along) = (self.direction.cross(second), offset.cross(first));
        let scale = 1.0 / first.dot(across);
        let (u, v) = (offset.dot(across) * scale, self.direction.dot(along) * scale);
        let distance = second.dot(along) * scale;
        let is_inside =
            u >= -EDGE_TOLERANCE && v >= -EDGE_TOLERANCE && u + v <= 1.0 + EDGE_TOLERANCE;
        (is_inside && distance > self.near && distance < best).then_some((distance, [u, v]))
    }

    pub fn intersect_sphere(&self, center: Vector, radius: f32, best: f32) -> Option<f32> {
        // From the closest approach, which keeps its digits when the ball is small and far.
        let (offset, squared) = (center - self.origin, self.direction.length_squared());
        let closest = offset.dot(self.direction) / squared;
        let inside = radius * radius - (offset - self.direction * closest).length_squared();
        let distance = closest - (inside / squared).sqrt();
        (distance > self.near && distance < best).then_some(distance)
    }
}

// `f32::min` and `max` spend instructions on NaN, which cannot come here.
#[inline]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
