//! The points at which two features meet, and the four of them that a solver needs.

use arrayvec::ArrayVec;
use rapier3d::parry::glamx::DVec3;

use super::ContactPoint;
use super::convex::{MAX_CORNERS, SupportFeature};

/// Two polygons overlap in one with no more corners than they have together.
pub(super) type ClipPolygon = ArrayVec<DVec3, { 2 * MAX_CORNERS }>;

/// Edges at less than this sine to each other touch along a line.
const PARALLEL: f64 = 0.1;

/// Cuts `outline` to what lies over the polygon `reference`, seen along `normal` (Sutherland and
/// Hodgman, 1974), and says whether anything was cut off. `normal` points out of the reference.
pub(super) fn clip(outline: &mut ClipPolygon, reference: &SupportFeature, normal: DVec3) -> bool {
    let (mut is_cut, mut whole) = (false, ClipPolygon::new());
    for [from, to] in edges(&reference.corners) {
        let inward = normal.cross(to - from);
        // Corners of flush faces lie on the edge but for rounding, and must not be cut off.
        let level = from.dot(inward) - 1e-9 * inward.length_squared();
        if outline.iter().all(|point| point.dot(inward) >= level) {
            continue;
        }
        is_cut = true;
        whole.clear();
        whole.extend(outline.drain(..));
        for [a, b] in edges(&whole) {
            let [here, next] = [a.dot(inward) - level, b.dot(inward) - level];
            if here >= 0.0 {
                let _ = outline.try_push(a);
            }
            // A segment's two edges cross at the same point.
            if (here < 0.0) != (next < 0.0) && (whole.len() > 2 || here < 0.0) {
                let _ = outline.try_push(a.lerp(b, here / (here - next)));
            }
        }
    }
    is_cut
}

fn edges(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    let next = |at: usize| if at + 1 == corners.len() { 0 } else { at + 1 };
    (0..corners.len()).map(move |at| [corners[at], corners[next(at)]])
}

/// The square of a segment's length, or of a little under the least width of a polygon.
pub(super) fn squared_width(corners: &[DVec3]) -> f64 {
    let (mut longest, mut area) = (0.0, DVec3::ZERO);
    for [a, b] in edges(corners) {
        longest = (a - corners[0]).length_squared().max(longest);
        area += (a - corners[0]).cross(b - corners[0]);
    }
    match corners.len() {
        ..=2 => longest,
        _ => area.length_squared() / (4.0 * longest).max(f64::MIN_POSITIVE),
    }
}

/// The edge of a feature that lies farthest along `direction`.
pub(super) fn leading_edge(feature: &SupportFeature, direction: DVec3) -> Option<[DVec3; 2]> {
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
pub(super) fn parallel_edge_overlap(
    edge: [DVec3; 2],
    other: [DVec3; 2],
) -> Option<[[DVec3; 2]; 2]> {
    let [along, theirs] = [edge, other].map(|[a, b]| (b - a).normalize());
    let ends = other.map(|end| nearest_on(edge, end));
    (along.cross(theirs).length() < PARALLEL && ends[0] != ends[1])
        .then(|| ends.map(|end| [end, nearest_on(other, end)]))
}

/// Keeps the deepest point, the farthest from that, and the farthest to each side of those two.
/// Points nearer together than `least` count as one.
pub(super) fn reduce<const N: usize>(
    points: &mut ArrayVec<ContactPoint, N>,
    normal: DVec3,
    least: f64,
) {
    fn best(points: &[ContactPoint], score: impl Fn(&ContactPoint) -> f64) -> ContactPoint {
        let scored = points.iter().map(|point| (score(point), point));
        *scored
            .fold(
                (f64::MIN, &points[0]),
                |best, candidate| if candidate.0 > best.0 { candidate } else { best },
            )
            .1
    }
    if points.len() > 4 {
        let first = best(points, |point| -point.gap);
        let second = best(points, |point| point.position.distance_squared(first.position));
        let aside = normal.cross(second.position - first.position);
        let [left, right] =
            [1.0, -1.0].map(|sign| best(points, |point| sign * point.position.dot(aside)));
        points.clear();
        points.extend([first, left, second, right]);
    }
    for at in (1..points.len()).rev() {
        let is_near = |earlier: &ContactPoint| {
            earlier.position.distance_squared(points[at].position) < least * least
        };
        if points[..at].iter().any(is_near) {
            points.remove(at);
        }
    }
}
