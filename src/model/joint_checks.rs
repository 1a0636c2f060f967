//! Joints that cannot hold their bodies as those start.

use nalgebra::Quaternion;

use super::{Joint, Link, Model};
use crate::diag::{Diagnostic, Findings, Span};
use crate::math::{Pose, Rotation, Vec3, pose};

/// In metres and radians. A smaller gap is the rounding of a file's 32-bit numbers.
const ROUNDING: f64 = 1e-6;
/// In metres and radians. A smaller gap is closed without a word.
const NOTICEABLE: f64 = 1e-3;

/// The joint with its frames together along each locked axis. The engine would close a gap within
/// one step, and throw the bodies. So a frame moves, and the bodies stay where they were put.
pub(super) fn closed(mut joint: Joint, at: Span, findings: &mut Findings) -> Joint {
    if let Some([low, high]) = joint.dofs[4].range.filter(|_| joint.swings())
        && joint.dofs[5].range != Some([low, high])
        && joint.dofs[4..].iter().flat_map(|dof| dof.range).flatten().all(f64::is_finite)
    {
        let text = format!("the swing of `{}` is limited to a pyramid, not an ellipse", joint.name);
        findings.push(Diagnostic::warning(at, text).hint("equal limits make a round cone"));
    }
    let relative = joint.frames[0].inv_mul(&joint.frames[1]);
    let allowed = nearest_allowed(&joint, &relative);
    let distance = (relative.translation.vector - allowed.translation.vector).norm();
    let angle = (relative.rotation / allowed.rotation).angle();
    if joint.link.is_some() || distance.max(angle) < ROUNDING {
        return joint;
    }
    // A frame in the world is the likelier to have been left at its default.
    match joint.bodies[0] {
        None => joint.frames[0] = joint.frames[1] * allowed.inverse(),
        Some(_) => joint.frames[1] = joint.frames[0] * allowed,
    }
    if distance.max(angle) > NOTICEABLE {
        let text = format!(
            "the frames of the joint `{}` start {distance:.3} m and {:.1} degrees apart, so it \
             holds its bodies as they start",
            joint.name,
            angle.to_degrees()
        );
        let hint = "make `localPos0` and `localRot0` meet `localPos1` and `localRot1`";
        findings.push(Diagnostic::warning(at, text).hint(hint));
    }
    joint
}

/// The second frame as seen from the first, with nothing along the locked axes.
fn nearest_allowed(joint: &Joint, relative: &Pose) -> Pose {
    let is_free = |axis: usize| joint.dofs[axis].range.is_some();
    let part = |vector: Vec3, keeps: &dyn Fn(usize) -> bool| {
        Vec3::from_fn(|axis, _| if keeps(axis) { vector[axis] } else { 0.0 })
    };
    let rotation = relative.rotation;
    let twist = |about: &dyn Fn(usize) -> bool| {
        Rotation::try_new(Quaternion::from_parts(rotation.w, part(rotation.imag(), about)), 1e-9)
            .unwrap_or_default()
    };
    let rotation = match (3..6).filter(|&axis| is_free(axis)).count() {
        2 => rotation / twist(&|axis| !is_free(3 + axis)),
        _ => twist(&|axis| is_free(3 + axis)),
    };
    pose(part(relative.translation.vector, &is_free), rotation)
}

/// Warns of a joint that starts outside the limits of one of its axes, or of its length.
pub(super) fn check_limits(joint: &Joint, at: Span, findings: &mut Findings) {
    let Pose { translation, rotation } = joint.frames[0].inv_mul(&joint.frames[1]);
    let past = |value: f64, [low, high]: [f64; 2]| (low - value).max(value - high);
    let (meters, radians) = match joint.link {
        Some(Link::Distance(range)) => (past(translation.vector.norm(), range), 0.0),
        Some(Link::Spring { .. }) => return,
        None => {
            let coordinates = [translation.vector, rotation.scaled_axis()];
            let most = |half: usize| {
                let ranges = joint.dofs[3 * half..][..3].iter().map(|dof| dof.range);
                let pairs = coordinates[half].iter().zip(ranges);
                pairs.filter_map(|(&value, range)| Some(past(value, range?))).fold(0.0, f64::max)
            };
            (most(0), most(1))
        }
    };
    let amount = match (meters > NOTICEABLE, radians > NOTICEABLE) {
        (true, _) => format!("{meters:.3} m"),
        (_, true) => format!("{:.1} degrees", radians.to_degrees()),
        _ => return,
    };
    let text = format!("the joint `{}` starts {amount} outside its limits", joint.name);
    let hint = "it jerks its bodies inside them: start the bodies there, or widen the limits";
    findings.push(Diagnostic::warning(at, text).hint(hint));
}

/// A mechanism is built for the bodies that move freely, so one in it cannot stop doing so.
/// A body that is only released can join one.
pub(super) fn free_joined_bodies(model: &mut Model, findings: &mut Findings) {
    for at in model.joints.iter().flat_map(|joint| joint.bodies).flatten() {
        let body = &mut model.bodies[at];
        if !body.is_released && body.is_kinematic.take().is_some() {
            body.motion = None;
            let text = format!("`{}` has a joint, so it is never kinematic", body.name);
            let hint = "remove the time samples of `physics:kinematicEnabled`, or the joint";
            findings.push(Diagnostic::warning(body.span, text).hint(hint));
        }
    }
}
