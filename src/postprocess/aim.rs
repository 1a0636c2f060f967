//! The poses of cameras and lights, which may follow what was simulated.

use std::io;

use crate::math::{Pose, Vec3};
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
                Subject::Body(at) => Some(
                    recording[MatterId::Body(*at)].get(channel::POSE)[frame].translation.vector,
                ),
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
