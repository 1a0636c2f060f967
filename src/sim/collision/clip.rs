//! The points at which two features meet, and the four of them that a solver needs.

use arrayvec::ArrayVec;
use rapier3d::parry::glamx::DVec3;

use super::ContactPoint;
use super::convex::{Feature, MOST_CORNERS};

/// Two polygons overlap in one with no more corners than they have together.
pub(super) const MOST_POINTS: usize = 2 * MOST_CORNERS + 4;
/// Edges at less than this sine to each other touch along a line.
const PARALLEL: f64 = 0.1;

pub(super) type Outline = ArrayVec<DVec3, MOST_POINTS>;

/// What lies of `incident` over the polygon `reference`, seen along `normal` (Sutherland and
/// Hodgman, 1974), and whether anything was cut off. `normal` points out of the reference.
pub(super) fn clip(incident: &Feature, reference: &Feature, normal: DVec3) -> (Outline, bool) {
    let mut outline: Outline = incident.corners.iter().copied().collect();
    let mut is_cut = false;
    for [from, to] in edges(&reference.corners) {
        let inward = normal.cross(to - from);
        // Corners of flush faces lie on the edge but for rounding, and must not be cut off.
        let slack = 1e-9 * inward.length_squared();
        let depth = |point: DVec3| (point - from).dot(inward) + slack;
        if outline.iter().all(|&point| depth(point) >= 0.0) {
            continue;
        }
        is_cut = true;
        let mut kept = Outline::new();
        for [a, b] in edges(&outline) {
            let [here, next] = [depth(a), depth(b)];
            // A segment's two edges cross at the same point.
            let crosses = (here < 0.0) != (next < 0.0) && (outline.len() > 2 || here < 0.0);
            let crossing = crosses.then(|| a.lerp(b, here / (here - next)));
            let points = (here >= 0.0).then_some(a).into_iter().chain(crossing);
            kept.extend(points.take(kept.remaining_capacity()));
        }
        outline = kept;
    }
    (outline, is_cut)
}

fn edges(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    let next = |at: usize| if at + 1 == corners.len() { 0 } else { at + 1 };
    (0..corners.len()).map(move |at| [corners[at], corners[next(at)]])
}

/// A segment's length, or about the least width of a polygon.
pub(super) fn width(corners: &[DVec3]) -> f64 {
    let perimeter: f64 = edges(corners).map(|[a, b]| a.distance(b)).sum();
    let spokes = edges(corners).map(|[a, b]| (a - corners[0]).cross(b - corners[0]));
    match corners.len() {
        ..=2 => perimeter / 2.0,
        _ => spokes.sum::<DVec3>().length() / perimeter.max(f64::MIN_POSITIVE),
    }
}

/// The edge of a feature that lies farthest along `direction`.
pub(super) fn leading_edge(feature: &Feature, direction: DVec3) -> Option<[DVec3; 2]> {
    let height = |[a, b]: &[DVec3; 2]| (*a + *b).dot(direction);
    let all = edges(&feature.corners).filter(|[a, b]| a != b);
    all.max_by(|a, b| height(a).total_cmp(&height(b)))
}

/// The point of a segment that is nearest to `point`.
pub(super) fn nearest_on([a, b]: [DVec3; 2], point: DVec3) -> DVec3 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    a.lerp(b, share.clamp(0.0, 1.0))
}

/// If two edges lie side by side, the pair of points at each end of the length that they share.
pub(super) fn side_by_side(own: [DVec3; 2], other: [DVec3; 2]) -> Option<[[DVec3; 2]; 2]> {
    let [along, theirs] = [own, other].map(|[a, b]| (b - a).normalize());
    let ends = other.map(|end| nearest_on(own, end));
    (along.cross(theirs).length() < PARALLEL && ends[0] != ends[1])
        .then(|| ends.map(|end| [end, nearest_on(other, end)]))
}

/// Keeps the deepest point, the farthest from that, and the farthest to each side of those two.
/// Points nearer together than `least` count as one.
pub(super) fn reduce(points: &mut ArrayVec<ContactPoint, MOST_POINTS>, normal: DVec3, least: f64) {
    let best = |score: &dyn Fn(&ContactPoint) -> f64| {
        points
            .iter()
            .copied()
            .reduce(|best, own| if score(&own) > score(&best) { own } else { best })
    };
    let chosen = || {
        let first = best(&|point| -point.gap)?;
        let second = best(&|point| point.position.distance_squared(first.position))?;
        let aside = normal.cross(second.position - first.position);
        let [left, right] = [1.0, -1.0].map(|sign| best(&|own| sign * own.position.dot(aside)));
        Some([first, left?, second, right?])
    };
    if let Some(four) = (points.len() > 4).then(chosen).flatten() {
        points.clear();
        points.extend(four);
    }
    for at in (1..points.len()).rev() {
        let is_near =
            |own: &ContactPoint| own.position.distance_squared(points[at].position) < least * least;
        if points[..at].iter().any(is_near) {
            points.remove(at);
        }
    }
}
