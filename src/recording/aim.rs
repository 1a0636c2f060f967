//! The poses of cameras and lights, which may follow what was simulated.

use std::io;

use super::Recording;
use crate::math::{Pose, Vec3};
use crate::model::{CameraOrLight, Model, Subject};

impl Recording {
    /// Those of a camera or a light, in each frame.
    pub fn aimed_poses(&self, mounted: &CameraOrLight, model: &Model) -> io::Result<Vec<Pose>> {
        let mut poses: Vec<Pose> = Vec::with_capacity(self.frames);
        for frame in 0..self.frames {
            let time = model.clock.frame_time(frame);
            let mut targets = Vec::new();
            for subject in &mounted.subjects {
                targets.extend(match subject {
                    Subject::Point(point) => Some(*point),
                    Subject::Body(body) => Some(self.bodies[*body][frame].pose.translation.vector),
                    Subject::SoftBody(soft) => Some(self.soft_bodies[*soft].center[frame]),
                    Subject::Particles(system) => self.particles[*system].center(frame)?,
                    Subject::CameraOrLight(motion) => Some(motion.at(time).pose.translation.vector),
                });
            }
            let mut pose = mounted.motion.at(time).pose;
            if !mounted.subjects.is_empty() {
                let mean = (!targets.is_empty())
                    .then(|| targets.iter().sum::<Vec3>() / targets.len() as f64);
                // With no living particle to look at, or its subject passing through it, it holds still.
                let aimed = mean.and_then(|target| mounted.aimed(time, target));
                pose.rotation = aimed.or(poses.last().copied()).unwrap_or(pose).rotation;
            }
            poses.push(pose);
        }
        Ok(poses)
    }
}
