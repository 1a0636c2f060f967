//! The poses of cameras and lights, which may follow what was simulated.

use std::io;

use crate::math::{Pose, Vec3, place};
use crate::model::{CameraOrLight, MatterId, Model, Subject};
use crate::recording::{Recording, channel};

pub(super) fn poses(
    mounted: &CameraOrLight,
    model: &Model,
    recording: &Recording,
) -> io::Result<Vec<Pose>> {
    let mut poses: Vec<Pose> = Vec::with_capacity(recording.frames);
    for frame in 0..recording.frames {
        let time = model.timeline.frame_time(frame);
        let mut targets = Vec::new();
        for subject in &mounted.subjects {
            targets.extend(match subject {
                Subject::Point(point) => Some(*point),
                Subject::Body(at) => Some(origin_of(*at, frame, model, recording)),
                Subject::SoftBody(at) => {
                    Some(recording[MatterId::SoftBody(*at)].get(channel::CENTER)[frame])
                }
                Subject::Particles(at) => recording[MatterId::Particles(*at)]
                    .get(channel::POINT_POSITIONS)
                    .center(frame)?,
                Subject::CameraOrLight(motion) => Some(motion.at(time).pose.translation.vector),
            });
        }
        let mut pose = mounted.motion.at(time).pose;
        if let Some(at) = mounted.mount.carrier {
            pose = recording[MatterId::Body(at)].get(channel::POSE)[frame] / model.bodies[at].pose
                * pose;
        }
        if !mounted.subjects.is_empty() {
            let mean =
                (!targets.is_empty()).then(|| targets.iter().sum::<Vec3>() / targets.len() as f64);
            // With no living particle to look at, or its subject passing through it, it holds still.
            let aimed = mean.and_then(|target| mounted.aimed(time, target));
            pose.rotation = aimed.or(poses.last().copied()).unwrap_or(pose).rotation;
        }
        poses.push(pose);
    }
    Ok(poses)
}

/// Once a body has broken, its origin moves on with the centre of mass of its shards.
fn origin_of(body: usize, frame: usize, model: &Model, recording: &Recording) -> Vec3 {
    let pose = |at: usize| recording[MatterId::Body(at)].get(channel::POSE)[frame];
    let center = |at: usize| place(&pose(at), model.bodies[at].inertia.center);
    let shift = |shard: usize| {
        (center(shard) - center(body))
            * (model.bodies[shard].inertia.mass / model.bodies[body].inertia.mass)
    };
    model.shards_of(body).fold(pose(body).translation.vector, |sum, shard| sum + shift(shard))
}
