//! `placement` along a curve: each copy of an entry at its own distance along it.

use super::placed_shape::PlacedShape;
use super::spatial_index::SpatialIndex;
use crate::diag::{Diagnostic, Findings, Spanned};
use crate::math::{Mat3, Pose, Rotation, UpAxis, Vec3, pose, quaternion, rotation_of, turn};
use crate::random::{Generator, orientation};
use crate::scene::{Named, Placement, PlacementRotation};

/// Straight pieces between two points of a smooth curve. A quarter circle is then 0.003 % short.
const PIECES: u32 = 64;
/// How far below the curve a support is looked for, in metres.
const LONGEST_DROP: f64 = 1000.0;

/// A point of a curve.
#[derive(Clone, Copy)]
struct Station {
    /// Along the curve, from its start.
    distance: f64,
    position: Vec3,
    tangent: Vec3,
}

/// Points that follow each other closely enough to be joined by straight lines.
fn stations(points: &[Vec3], is_closed: bool, is_smooth: bool) -> Vec<Station> {
    let mut points = points.to_vec();
    points.extend(points.first().copied().filter(|_| is_closed));
    points.dedup_by(|a, b| (*a - *b).norm() < 1e-9);
    let chords: Vec<Vec3> = points.windows(2).map(|ends| ends[1] - ends[0]).collect();
    let mut stations: Vec<Station> = Vec::new();
    for (at, chord) in chords.iter().enumerate() {
        let [first, second] = match is_smooth {
            true => [at, at + 1].map(|point| tangent(&chords, point, is_closed) * chord.norm()),
            false => [*chord; 2],
        };
        // Hermite's cubic, by powers of the share.
        let (square, cube) = (chord * 3.0 - first * 2.0 - second, first + second - chord * 2.0);
        let pieces = if is_smooth { PIECES } else { 1 };
        for share in (0..=pieces).map(|piece| f64::from(piece) / f64::from(pieces)) {
            let position = points[at] + (first + (square + cube * share) * share) * share;
            let tangent = first + (square * 2.0 + cube * (3.0 * share)) * share;
            let further = |last: &Station| last.distance + (position - last.position).norm();
            stations.push(Station {
                distance: stations.last().map_or(0.0, further),
                position,
                tangent: tangent.try_normalize(1e-30).unwrap_or(chord.normalize()),
            });
        }
    }
    stations
}

/// That of the circle through a point and its neighbours. An open end lies on its neighbour's circle.
fn tangent(chords: &[Vec3], point: usize, is_closed: bool) -> Vec3 {
    let count = chords.len();
    let between = |before: Vec3, after: Vec3| {
        let sum = before / before.norm_squared() + after / after.norm_squared();
        sum.try_normalize(1e-30).unwrap_or(after.normalize())
    };
    let mirrored = |tangent: Vec3, chord: Vec3| {
        chord * (2.0 * tangent.dot(&chord) / chord.norm_squared()) - tangent
    };
    match point {
        _ if count == 1 => chords[0].normalize(),
        0 if !is_closed => mirrored(between(chords[0], chords[1]), chords[0]),
        _ if point == count && !is_closed => {
            mirrored(between(chords[count - 2], chords[count - 1]), chords[count - 1])
        }
        _ => between(chords[(point + count - 1) % count], chords[point % count]),
    }
}

/// A mutable's index among the copies of its entry, and their number.
fn rank(named: &Named) -> [f64; 2] {
    let number = |key: &str| named.group.as_ref().and(named.keys.get(key))?.number();
    [number("index").unwrap_or(0.0), number("count").unwrap_or(1.0).floor()]
}

/// Where along its curve a mutable belongs.
fn station(
    named: &Named,
    placement: &Placement,
    curve: &Spanned<Vec<Vec3>>,
    findings: &mut Findings,
) -> Option<Station> {
    let is_closed = placement.closed.is_some_and(|closed| *closed);
    let stations = stations(curve, is_closed, placement.smooth.is_none_or(|smooth| *smooth));
    let Some(length) = stations.last().map(|last| last.distance) else {
        let error = Diagnostic::error(curve.origin, "a `curve` needs two points that differ");
        return findings.fail(error.hint("write it as in `[[0, 0, 0], [1, 0, 0], [2, 1, 0]]`"));
    };
    let [index, count] = rank(named);
    let gaps = if is_closed { count } else { count - 1.0 };
    if let Some(spacing) = placement.spacing.filter(|spacing| gaps * **spacing > length * 1.0001) {
        let fit = (length * 1.0001 / *spacing).floor() + f64::from(u8::from(!is_closed));
        let text = format!("at this `spacing` the curve has room for {fit} of {count}");
        let hint = "lower it or `count`, or remove it to spread them over the whole curve";
        return findings.fail(Diagnostic::error(spacing.origin, text).hint(hint));
    }
    let distance = index * placement.spacing.map_or(length / gaps.max(1.0), |spacing| *spacing);
    let next = stations.partition_point(|station| station.distance <= distance);
    let next = next.clamp(1, stations.len() - 1);
    let (from, to) = (stations[next - 1], stations[next]);
    let share = ((distance - from.distance) / (to.distance - from.distance).max(1e-300)).min(1.0);
    Some(Station {
        distance,
        position: from.position.lerp(&to.position, share),
        tangent: from.tangent.lerp(&to.tangent, share).try_normalize(1e-9).unwrap_or(to.tangent),
    })
}

/// Turns X to `forward`, and leaves the up axis as near to upright as it can be.
fn facing(forward: Vec3, up: UpAxis) -> Rotation {
    let upright = up.vector() - forward * forward.dot(&up.vector());
    let upright = upright.try_normalize(1e-9).unwrap_or(Vec3::x() * -forward.dot(&up.vector()));
    rotation_of(Mat3::from_columns(&match up {
        UpAxis::Y => [forward, upright, forward.cross(&upright)],
        UpAxis::Z => [forward, upright.cross(&forward), upright],
    }))
}

pub(super) fn pose_on(
    curve: &Spanned<Vec<Vec3>>,
    body: &PlacedShape,
    placement: &Placement,
    (spatial_index, up): (&SpatialIndex, UpAxis),
    generator: &mut Generator,
    findings: &mut Findings,
) -> Option<Pose> {
    let Station { mut position, tangent, .. } = station(body.named, placement, curve, findings)?;
    let rests = placement.rest_on.is_some();
    let usual = if rests { PlacementRotation::Yaw } else { PlacementRotation::Tangent };
    let level = (tangent - up.vector() * tangent[up.index()]).try_normalize(1e-9);
    let rotation = match placement.rotation.unwrap_or(usual) {
        PlacementRotation::Tangent => facing(tangent, up),
        PlacementRotation::Yaw => facing(level.unwrap_or(Vec3::x()), up),
        PlacementRotation::Uniform => quaternion(orientation(generator)),
        PlacementRotation::Fixed => Rotation::identity(),
    };
    let twist = placement.twist.map_or(0.0, |twist| twist.to_radians());
    let rotation = rotation * turn(0, twist * rank(body.named)[0]);
    let Some(support) = &placement.rest_on else { return Some(pose(position, rotation)) };
    // From well above the curve, so that one which is drawn on the support will do.
    let axis = up.index();
    position[axis] += body.size - body.bounds_at(&pose(Vec3::zeros(), rotation)).min[axis];
    let held = body.moved(&pose(position, rotation));
    let mut swept = held.bounds;
    swept.min[axis] -= LONGEST_DROP;
    let supports = spatial_index.near(swept).filter(|other| other.named.is_called(support));
    let Some(drop) = held.drop_onto(supports, -up.vector(), LONGEST_DROP) else {
        let text = format!("`{}` cannot rest on `{}` there", body.named.name, support.value);
        let hint = "the curve must run on or above it, and not over an edge or a steep slope";
        return findings.fail(Diagnostic::error(curve.origin, text).hint(hint));
    };
    position[axis] -= drop;
    Some(pose(position, rotation))
}

/// Reports a placement with both or neither of `region` and `curve`, and keys that its own has no use for.
pub(super) fn check(placement: &Spanned<Placement>, findings: &mut Findings) -> Option<()> {
    if placement.region.is_some() == placement.curve.is_some() {
        let text = "a `placement` needs either a `region` or a `curve`";
        let hint = "write one of them, as in `region: [[-1, -1, 0], [1, 1, 2]]`";
        return findings.fail(Diagnostic::error(placement.origin, text).hint(hint));
    }
    let Placement { closed, smooth, spacing, twist, .. } = &placement.value;
    let follows = placement.rotation == Some(PlacementRotation::Tangent);
    let of_curve = [
        ("closed", closed.map(|key| key.origin)),
        ("smooth", smooth.map(|key| key.origin)),
        ("spacing", spacing.map(|key| key.origin)),
        ("twist", twist.map(|key| key.origin)),
        ("rotation: tangent", follows.then_some(placement.origin)),
    ];
    let of_region = [("gap", (placement.gap > 0.0).then_some(placement.origin))];
    let (unused, needed) = match placement.curve {
        Some(_) => (&of_region[..], "region"),
        None => (&of_curve[..], "curve"),
    };
    for (key, origin) in unused.iter().filter_map(|&(key, origin)| Some((key, origin?))) {
        let text = format!("`{key}` has no effect without a `{needed}`");
        findings.push(Diagnostic::warning(origin, text).hint("remove it"));
    }
    Some(())
}
