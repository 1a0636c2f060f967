//! Optical flow, of surfaces and of the sky.

use std::io;

use super::VisibilityBuffer;
use crate::animated::{Content, LightShape};
use crate::math::{Pose, Vec2, Vec3, place};
use crate::render::camera::PosedCamera;
use crate::render::frame::RenderFrame;

/// How what lies behind everything moves from one frame to another.
struct SkyMotion {
    /// That of the dome whose image is seen.
    motion: Pose,
    /// A point and the upward normal of the plane on which that image's lower half is projected.
    ground: Option<[Vec3; 2]>,
}

impl SkyMotion {
    fn new(frame: &RenderFrame, to: usize) -> SkyMotion {
        let of_dome = frame.scene.animated.nodes.iter().find_map(|node| {
            let Content::Light(light) = node.content else { return None };
            let LightShape::Dome { ground, .. } = &light.shape else { return None };
            light.sky_image()?;
            let (now, then) = (node.poses[frame.index], node.poses[to]);
            let up = now.rotation * frame.scene.summary.sky_pole(light).vector();
            let motion = if now == then { Pose::identity() } else { then * now.inverse() };
            Some(SkyMotion {
                motion,
                ground: ground.as_ref().map(|_| [now.translation.vector, up]),
            })
        });
        let is_hidden = frame.scene.summary.imaging.render.background.is_some();
        of_dome
            .filter(|_| !is_hidden)
            .unwrap_or(SkyMotion { motion: Pose::identity(), ground: None })
    }

    fn follow(&self, pixel: Vec2, [from, to]: [&PosedCamera; 2]) -> Option<Vec2> {
        let direction = from.direction(pixel);
        if let Some([point, up]) = self.ground {
            let (height, fall) = ((from.position - point).dot(&up), -direction.dot(&up));
            if height > 0.0 && fall > 0.0 {
                return to
                    .project(place(&self.motion, from.position + direction * (height / fall)));
            }
        }
        let local = to.turn * (self.motion.rotation * direction);
        (local.z > 0.0).then(|| to.pixel_of(local))
    }
}

impl VisibilityBuffer<'_> {
    /// How far what each pixel shows has moved in the image in the frame `to`. NaN where it is not
    /// there then, or is behind the camera.
    pub fn flow(&self, to: usize) -> io::Result<Vec<[f32; 2]>> {
        let (scene, now) = (self.frame.scene, &self.frame.camera);
        let (poses, then, sky) =
            (scene.poses(to)?, now.animated.at(to), SkyMotion::new(self.frame, to));
        let is_sky_still = sky.motion == Pose::identity()
            && now.turn == then.turn
            && (sky.ground.is_none() || now.position == then.position);
        Ok(self.each_pixel(|hit, pixel| {
            let moved = match hit {
                Some(hit) => scene
                    .locate(&self.frame.anchor(hit, pixel), &poses)
                    .and_then(|point| then.project(point)),
                None if is_sky_still => Some(pixel),
                None => sky.follow(pixel, [now, &then]),
            };
            moved.map_or([f32::NAN; 2], |moved| (moved - pixel).cast().into())
        }))
    }
}
