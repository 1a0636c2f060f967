//! The joints and forces of a stage, in metres and radians.

use std::sync::Arc;

use super::PlacedStage;
use crate::asset::imported;
use crate::diag::Span;
use crate::math::{Mat4, Pose, Vec3, pose_of};
use crate::model::joint::{DegreeOfFreedom, Link, Motor};
use crate::model::{Body, Force, Joint, MatterId, Motion, Role};
use crate::scene::{Mode, Space, Track, Transform, Trs};

/// `None` if it joins nothing that moves.
pub(super) fn joint(
    placed: &PlacedStage,
    joint: &imported::Joint,
    name: Arc<str>,
    bodies: &[Body],
) -> Option<Joint> {
    let meters = placed.meters();
    let ends = joint.bodies.map(|body| {
        placed.bodies[body?].filter(|&(at, _)| !matches!(bodies[at].role, Role::Drawn))
    });
    // A body that an override has moved takes its end of the joint along.
    let frames = [0, 1].map(|end| {
        let moved = ends[end].map_or(Pose::identity(), |(at, authored)| bodies[at].pose / authored);
        moved * pose_of(&(placed.map * joint.frames[end].to_homogeneous()))
    });
    let dof = |axis: usize| {
        let imported::DegreeOfFreedom { range, drive } = &joint.dofs[axis];
        let (step, effort) =
            if axis < 3 { (meters, meters) } else { (1f64.to_radians(), meters * meters) };
        let track = |keys: &[(f64, f64)]| Track::linear(keys.to_vec()).map(|value| value * step);
        let motor = drive.as_ref().map(|drive| {
            let gain = if drive.is_acceleration { 1.0 } else { effort / step };
            Motor {
                position: track(&drive.position),
                velocity: Some(track(&drive.velocity)),
                stiffness: drive.stiffness * gain,
                damping: drive.damping * gain,
                max_force: drive.max_force * effort,
                is_acceleration: drive.is_acceleration,
            }
        });
        DegreeOfFreedom { range: range.map(|range| range.map(|limit| limit * step)), motor }
    };
    let ends = ends.map(|end| end.map(|(at, _)| at));
    (ends[0] != ends[1] && ends.iter().flatten().any(|&at| bodies[at].is_dynamic())).then(|| {
        Joint {
            name,
            bodies: ends,
            frames,
            dofs: std::array::from_fn(dof),
            link: joint.distance.map(|range| Link::Distance(range.map(|length| length * meters))),
            strength: [joint.strength[0] * meters, joint.strength[1] * meters * meters],
            collides: joint.collides,
        }
    })
}

/// `None` if its target does not move freely.
pub(super) fn force(
    placed: &PlacedStage,
    force: &imported::Force,
    name: Arc<str>,
    span: Span,
    bodies: &[Body],
) -> Option<Force> {
    let (target, authored) =
        placed.bodies[force.target].filter(|&(at, _)| bodies[at].is_dynamic())?;
    let (meters, to_body) = (
        placed.meters(),
        authored.inverse().to_homogeneous()
            * placed.map
            * placed.stage.nodes[placed.stage.bodies[force.target].node].world,
    );
    let key = |(time, within): &(f64, Mat4)| {
        let mut pose = pose_of(&(to_body * within));
        if force.is_in_world_axes {
            pose.rotation = pose_of(&placed.map).rotation;
        }
        (*time, Transform::Matrix(Trs { pose, ..Trs::identity() }))
    };
    let track =
        |keys: &[(f64, Vec3)], unit: f64| Track::linear(keys.to_vec()).map(|vector| vector * unit);
    let force = Force {
        name,
        span,
        targets: vec![MatterId::Body(target)],
        is_on_group: false,
        anchors: vec![Vec3::zeros()],
        force: track(&force.force, meters),
        torque: track(&force.torque, if force.is_acceleration { 1.0 } else { meters * meters }),
        enabled: Track::linear(force.is_enabled.clone()),
        frame: Motion(vec![Track::linear(force.frame.iter().map(key).collect())]),
        mode: if force.is_acceleration { Mode::Acceleration } else { Mode::Force },
        space: if force.is_in_world_axes { Space::World } else { Space::Local },
        radius: None,
        breaks: Vec::new(),
    };
    Some(force.with_breaks())
}
