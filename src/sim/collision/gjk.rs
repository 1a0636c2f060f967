//! The axis along which two convex shapes are farthest apart, or overlap least.
//!
//! GJK (Gilbert, Johnson and Keerthi, 1988) gives the nearest points of shapes that are apart, and
//! no direction at all for those that touch. So one shape is first drawn back along the best axis so
//! far, until they are apart. The direction between their nearest points is then a better axis.

use rapier3d::parry::glamx::DVec3;
use rapier3d::parry::math::{Pose, Vector};
use rapier3d::parry::query::details::contact_support_map_support_map;
use rapier3d::parry::shape::SupportMap;

use super::ConvexShape;

/// Shares of the smaller shape's size: how far apart the two are drawn, and the error in a distance
/// at which a search ends. On a curved side the axis is then right within 0.002 rad.
const CLEARANCE: f64 = 1e-3;
const PRECISION: f64 = 1e-6;
/// A round that turns the axis by less, in radians, leaves nothing for the next.
const CONVERGED_ANGLE: f64 = 0.02;
const MAX_SUPPORT_POINTS: usize = 48;
const MAX_ROUNDS: usize = 8;

pub(super) struct SeparatingAxis {
    /// From the first shape to the second.
    pub normal: DVec3,
    /// Negative if they overlap.
    pub separation: f64,
    /// The nearest point of each core.
    pub witnesses: [DVec3; 2],
}

/// The gap between two shapes' shadows on a line.
pub fn separation([a, b]: [&ConvexShape; 2], normal: DVec3) -> f64 {
    (b.support(-normal) - a.support(normal)).dot(normal) - a.radius - b.radius
}

/// The best axis that can be reached from `guess`. For shapes that are apart that is the best of all.
pub(super) fn best_axis(shapes: [&ConvexShape; 2], guess: DVec3, size: f64) -> SeparatingAxis {
    let radii = shapes[0].radius + shapes[1].radius;
    let mut axis = SeparatingAxis {
        normal: guess,
        separation: separation(shapes, guess),
        witnesses: [DVec3::ZERO; 2],
    };
    for _ in 0..MAX_ROUNDS {
        let retreat = (CLEARANCE * size - axis.separation - radii).max(0.0);
        let shift = axis.normal * retreat;
        let witnesses = nearest_points(shapes, shift, axis.normal, PRECISION * size);
        let normal = (witnesses[1] + shift - witnesses[0]).normalize_or(axis.normal);
        let turn = normal.distance_squared(axis.normal);
        axis = SeparatingAxis { normal, separation: separation(shapes, normal), witnesses };
        if retreat == 0.0 || turn < CONVERGED_ANGLE * CONVERGED_ANGLE {
            break;
        }
    }
    axis
}

/// A core as Parry's searches need it: near the origin, and about one unit across.
struct UnitSizeSupportMap<'a> {
    shape: &'a ConvexShape<'a>,
    origin: DVec3,
    size: f64,
}

impl SupportMap for UnitSizeSupportMap<'_> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        ((self.shape.support(direction.as_dvec3()) - self.origin) / self.size).as_vec3()
    }
}

/// The shortest way out for overlapping cores, by Parry's expanding polytope. It may be far off.
pub(super) fn epa_normal(shapes: [&ConvexShape; 2], origin: DVec3, size: f64) -> Option<DVec3> {
    let [a, b] = shapes.map(|shape| UnitSizeSupportMap { shape, origin, size });
    contact_support_map_support_map(&Pose::IDENTITY, &a, &b, 0.0)?
        .normal1
        .as_dvec3()
        .try_normalize()
}

/// A point of the Minkowski difference, with the point of the first shape that it came from.
#[derive(Clone, Copy)]
struct MinkowskiVertex {
    difference: DVec3,
    first: DVec3,
}

/// Up to three vertices, each with its weight in their nearest point to the origin.
struct Simplex {
    vertices: [MinkowskiVertex; 3],
    weights: [f64; 3],
    nearest: DVec3,
}

/// Those of the cores, were the second moved by `shift`, which must part them.
pub(super) fn nearest_points(
    [a, b]: [&ConvexShape; 2],
    shift: DVec3,
    guess: DVec3,
    error: f64,
) -> [DVec3; 2] {
    let support = |direction: DVec3| {
        let first = a.support(direction);
        MinkowskiVertex { difference: b.support(-direction) + shift - first, first }
    };
    let start = support(guess);
    let mut simplex =
        Simplex { vertices: [start; 3], weights: [1.0, 0.0, 0.0], nearest: start.difference };
    for _ in 0..MAX_SUPPORT_POINTS {
        let (nearest, vertex) = (simplex.nearest, support(simplex.nearest));
        let gain = nearest.dot(nearest - vertex.difference);
        let has_converged = gain <= 0.0 || gain * gain <= error * error * nearest.length_squared();
        if has_converged || !simplex.take_in(vertex) {
            break;
        }
    }
    let first = (0..3).map(|at| simplex.vertices[at].first * simplex.weights[at]).sum();
    [first, first + simplex.nearest - shift]
}

impl Simplex {
    /// Becomes the nearest of the simplices that `new` makes with its vertices, and says whether
    /// that is nearer than it was.
    fn take_in(&mut self, new: MinkowskiVertex) -> bool {
        let a = new.difference;
        let (mut nearest, mut weights, mut kept) = (a, [1.0, 0.0, 0.0], [0, 0]);
        let mut offer = |found: Option<[f64; 3]>, others: [usize; 2]| {
            let Some(found) = found else { return };
            let (b, c) = (self.vertices[others[0]].difference, self.vertices[others[1]].difference);
            let point = a * found[0] + b * found[1] + c * found[2];
            if point.length_squared() < nearest.length_squared() {
                (nearest, weights, kept) = (point, found, others);
            }
        };
        for at in (0..3).filter(|&at| self.weights[at] > 0.0) {
            let b = self.vertices[at].difference;
            offer(within_segment(a, b), [at, at]);
            for next in (at + 1..3).filter(|&next| self.weights[next] > 0.0) {
                offer(within_triangle(a, b, self.vertices[next].difference), [at, next]);
            }
        }
        let is_nearer = nearest.length_squared() < self.nearest.length_squared();
        if is_nearer {
            (self.vertices[1], self.vertices[2]) = (self.vertices[kept[0]], self.vertices[kept[1]]);
            (self.vertices[0], self.weights, self.nearest) = (new, weights, nearest);
        }
        is_nearer
    }
}

/// The weights of the point that is nearest to the origin, unless that is an end.
fn within_segment(a: DVec3, b: DVec3) -> Option<[f64; 3]> {
    let share = -a.dot(b - a) / (b - a).length_squared();
    (share > 0.0 && share < 1.0).then_some([1.0 - share, share, 0.0])
}

/// The same, unless it is on the outline.
fn within_triangle(a: DVec3, b: DVec3, c: DVec3) -> Option<[f64; 3]> {
    let normal = (b - a).cross(c - a);
    let [u, v, w] = [b.cross(c - b), c.cross(a - c), a.cross(b - a)].map(|area| area.dot(normal));
    let whole = u + v + w;
    (u > 0.0 && v > 0.0 && w > 0.0).then(|| [u / whole, v / whole, w / whole])
}
