//! The best axes of the commonest pairs of shapes, which need no search.

use rapier3d::parry::glamx::{DMat3, DVec3};

use super::gjk::SeparatingAxis;
use super::{ConvexShape, nearest};

/// The cross product of two edges at less than this sine is mostly rounding, and a face does as well.
const PARALLEL_SINE: f64 = 1e-6;
/// Cores that are nearer than this share of their radii give no direction.
const CROSSING_SHARE: f64 = 1e-6;

/// For two balls or capsules, unless their cores nearly cross.
pub(super) fn capsule_axis(shapes: [&ConvexShape; 2]) -> Option<SeparatingAxis> {
    let cores = [shapes[0].as_segment()?, shapes[1].as_segment()?];
    let shares = nearest::between_segments(cores[0], cores[1]);
    let witnesses = [0, 1].map(|at| cores[at][0].lerp(cores[at][1], shares[at]));
    let (distance, radii) =
        (witnesses[0].distance(witnesses[1]), shapes[0].radius + shapes[1].radius);
    let normal = (witnesses[1] - witnesses[0]) / distance;
    (distance > CROSSING_SHARE * radii).then_some(SeparatingAxis {
        normal,
        separation: distance - radii,
        witnesses,
    })
}

/// For a ball, and a box or a cylinder.
pub(super) fn ball_axis(shapes: [&ConvexShape; 2]) -> Option<SeparatingAxis> {
    let (ball, center) = (0..2).find_map(|at| Some((at, shapes[at].as_point()?)))?;
    let (outward, distance, _) = shapes[1 - ball].project(center)?;
    let (nearest, separation) =
        (center - outward * distance, distance - shapes[0].radius - shapes[1].radius);
    Some(match ball {
        0 => SeparatingAxis { normal: -outward, separation, witnesses: [center, nearest] },
        _ => SeparatingAxis { normal: outward, separation, witnesses: [nearest, center] },
    })
}

/// The best of two boxes' fifteen separating axes (Gottschalk, 1996), from the first box to the
/// second, with its separation. That is exact if they overlap, and no more than their distance if not.
pub fn box_axis(shapes: [&ConvexShape; 2]) -> Option<(DVec3, f64)> {
    let ((first, ours), (second, theirs)) = (shapes[0].as_box()?, shapes[1].as_box()?);
    // All that follows is in the first box's axes.
    let back = first.matrix3.transpose();
    let (axes, offset) = (back * second.matrix3, back * (second.translation - first.translation));
    let (sizes, rows) = (axes.abs(), axes.transpose());
    let mut best = (DVec3::X, f64::MIN);
    let faces = [
        (DMat3::IDENTITY, offset.abs() - ours - sizes * theirs),
        (axes, (rows * offset).abs() - theirs - sizes.transpose() * ours),
    ];
    for (normals, gaps) in &faces {
        let axis = gaps.max_position();
        if gaps[axis] > best.1 {
            best = (normals.col(axis), gaps[axis]);
        }
    }
    for DVec3 { x, y, z } in [axes.x_axis, axes.y_axis, axes.z_axis] {
        for across in [DVec3::new(0.0, -z, y), DVec3::new(z, 0.0, -x), DVec3::new(-y, x, 0.0)] {
            let widths = across.abs().dot(ours) + (rows * across).abs().dot(theirs);
            let (gap, sine) = (across.dot(offset).abs() - widths, across.length_squared().sqrt());
            if sine > PARALLEL_SINE && gap > best.1 * sine {
                best = (across / sine, gap / sine);
            }
        }
    }
    Some((first.matrix3 * best.0 * best.0.dot(offset).signum(), best.1))
}
