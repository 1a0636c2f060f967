//! The motion of a USD stage's prims, in that stage's own terms.

use super::AnimatedScene;
use crate::asset::ImportedScene;
use crate::math::Mat4;
use crate::model::MatterId;
use crate::recording::channel;

pub struct StageMotion<'a> {
    pub stage: &'a ImportedScene,
    /// Those that do not stay as the stage has them, in the order of a walk.
    pub prims: Vec<PrimMotion<'a>>,
}

pub struct PrimMotion<'a> {
    pub path: String,
    /// The paths of the instances that it lies in, which must stop being instances for it to move.
    pub instanceable_ancestors: &'a [String],
    /// One for each frame.
    pub transforms: Vec<Mat4>,
    /// Under a parent that moves, the transforms are to the world. Otherwise they are to the parent.
    pub is_in_world: bool,
}

impl<'a> AnimatedScene<'a> {
    /// `None` unless it was made from exactly one stage.
    pub fn stage_motion(&self) -> Option<StageMotion<'a>> {
        let usd = self.model.stages.iter().filter(|placed| placed.stage.hierarchy.is_none());
        let [placed] = Vec::from_iter(usd)[..] else { return None };
        let (stage, to_stage) = (&*placed.stage, placed.map.try_inverse().unwrap_or_default());
        let mut prims = Vec::new();
        for (source, body) in stage.bodies.iter().zip(&placed.bodies) {
            let Some((at, authored)) = body.filter(|_| !source.is_point_instance) else { continue };
            let body = &self.model.bodies[at];
            let poses = self.recording[MatterId::Body(at)].get(channel::POSE);
            let is_as_authored =
                body.follows_its_stage || poses.iter().all(|pose| *pose == authored);
            if !body.is_dynamic() && is_as_authored || !self.model.output.exports(&body.name) {
                continue;
            }
            let within_body =
                authored.inverse().to_homogeneous() * placed.map * stage.sized_world(source.node);
            let rescaling = body.motion.as_ref().filter(|motion| motion.changes_scale());
            let scale = |frame: usize| {
                let time = self.model.timeline.frame_time(frame);
                let scale = rescaling.map_or(body.scale, |motion| motion.at(time).scale);
                Mat4::new_nonuniform_scaling(&scale)
            };
            let to_parent = source.parent_world.and_then(|parent| parent.try_inverse());
            let outer = to_parent.unwrap_or(Mat4::identity()) * to_stage;
            let transforms = (poses.iter().enumerate())
                .map(|(frame, pose)| outer * pose.to_homogeneous() * scale(frame) * within_body)
                .collect();
            prims.push(PrimMotion {
                path: stage.path_of(source.node),
                instanceable_ancestors: &source.instanceable_ancestors,
                transforms,
                is_in_world: to_parent.is_none(),
            });
        }
        Some(StageMotion { stage, prims })
    }
}
