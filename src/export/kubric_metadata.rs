//! Kubric's `metadata.json` and `events.json`. Its instances are the tracked ones, and the rest is background.

use serde_json::{Value, json};

use super::writer::{CameraFrame, CameraSequence};
use crate::math::{Vec2, Vec3, rows, wxyz};
use crate::render::InstanceAnnotation;

/// Blender's default, in millimetres. Only its ratio to the focal length reaches a picture.
const SENSOR_WIDTH: f64 = 36.0;

pub(super) struct Metadata<'a> {
    clip: CameraSequence<'a>,
    /// The index of each tracked instance among all.
    tracked: Vec<usize>,
    /// The frames so far, each with its annotations.
    frames: Vec<(usize, Vec<InstanceAnnotation>)>,
}

impl<'a> Metadata<'a> {
    pub fn new(clip: CameraSequence<'a>) -> Metadata<'a> {
        let instances = &clip.scene.summary.instances;
        Metadata {
            clip,
            tracked: (0..instances.len()).filter(|&at| instances[at].is_tracked).collect(),
            frames: Vec::new(),
        }
    }

    pub fn add(&mut self, frame: &CameraFrame) {
        self.frames.push((frame.index(), frame.annotations().to_vec()));
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    pub fn count(&self) -> usize {
        self.tracked.len()
    }

    /// Its place in Kubric's list. `None` for the background.
    pub fn index_of(&self, instance: usize) -> Option<usize> {
        self.tracked.binary_search(&instance).ok()
    }

    fn by_frame<T>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        self.frames.iter().map(|(frame, _)| value(*frame)).collect()
    }

    /// From the image's top left corner, as shares of its width and height.
    fn as_shares(&self, pixel: Vec2) -> [f64; 2] {
        [0, 1].map(|axis| (pixel[axis] + 0.5) / self.clip.camera.optics.size[axis] as f64)
    }

    fn image_position(&self, point: Vec3, frame: usize) -> [f64; 2] {
        let camera = self.clip.camera.at(frame);
        self.as_shares(camera.pixel_of(camera.in_camera_space(point)))
    }

    pub fn describe(&self) -> Value {
        let (summary, [width, height]) = (self.clip.scene.summary, self.clip.camera.optics.size);
        json!({
            "metadata": {
                "resolution": [width, height],
                "frame_rate": self.clip.frame_rate(),
                "step_rate": summary.clock.steps_per_second(),
                "num_frames": self.frames.len(),
                "num_instances": self.count(),
            },
            "camera": self.camera(),
            "instances": Vec::from_iter(self.tracked.iter().map(|&instance| self.instance(instance))),
        })
    }

    fn camera(&self) -> Value {
        let (optics, poses) = (&self.clip.camera.optics, &self.clip.camera.poses);
        let [fx, fy] = [0, 1].map(|axis| optics.focal[axis] / optics.size[axis] as f64);
        let [cx, cy] = self.as_shares(optics.principal_point);
        json!({
            "focal_length": fx * SENSOR_WIDTH,
            "sensor_width": SENSOR_WIDTH,
            "field_of_view": 2.0 * libm::atan(0.5 / fx),
            "positions": self.by_frame(|frame| <[f64; 3]>::from(poses[frame].translation.vector)),
            "quaternions": self.by_frame(|frame| wxyz(&poses[frame].rotation)),
            "K": [[fx, 0.0, -cx], [0.0, -fy, -cy], [0.0, 0.0, -1.0]],
            "R": rows(poses[self.frames.first().map_or(0, |(frame, _)| *frame)].to_homogeneous()),
        })
    }

    fn instance(&self, at: usize) -> Value {
        let (scene, instance) = (self.clip.scene.animated, &self.clip.scene.summary.instances[at]);
        let annotations = Vec::from_iter(self.frames.iter().map(|(_, all)| {
            all.binary_search_by_key(&at, |annotation| annotation.instance)
                .ok()
                .map(|found| &all[found])
        }));
        let boxes = || {
            annotations.iter().enumerate().filter_map(|(frame, it)| Some((frame, (*it)?.pixels?)))
        };
        let y_first = |[min, max]: [[usize; 2]; 2]| {
            let [width, height] = self.clip.camera.optics.size.map(|side| side as f64);
            [
                min[1] as f64 / height,
                min[0] as f64 / width,
                (max[1] + 1) as f64 / height,
                (max[0] + 1) as f64 / width,
            ]
        };
        let mut fields = instance.with_parent(json!({
            "name": instance.name,
            "asset_id": instance.label,
            "visibility": Vec::from_iter(annotations.iter().map(|it| it.map_or(0, |it| it.visible))),
            "bboxes": Vec::from_iter(boxes().map(|(_, ends)| y_first(ends))),
            "bbox_frames": Vec::from_iter(boxes().map(|(frame, _)| frame)),
            "bboxes_3d": Vec::from_iter(annotations.iter().map(|it| it.map(|it| it.corners().map(<[f64; 3]>::from)))),
        }));
        let Some(body) = scene.body_facts(at) else { return fields };
        let vectors = |all: &[Vec3]| json!(self.by_frame(|frame| <[f64; 3]>::from(all[frame])));
        let position = |frame: usize| body.poses[frame].translation.vector;
        for (key, value) in [
            ("positions", json!(self.by_frame(|frame| <[f64; 3]>::from(position(frame))))),
            ("quaternions", json!(self.by_frame(|frame| wxyz(&body.poses[frame].rotation)))),
            ("velocities", vectors(body.velocities)),
            ("angular_velocities", vectors(body.angular_velocities)),
            (
                "image_positions",
                json!(self.by_frame(|frame| self.image_position(position(frame), frame))),
            ),
            ("mass", body.mass.into()),
            ("friction", body.friction.into()),
            ("restitution", body.restitution.into()),
        ] {
            fields[key] = value;
        }
        fields
    }

    /// A collision is one whole contact, with its mean force.
    pub fn events(&self) -> Value {
        let (clock, timeline) = (self.clip.scene.animated.clock, self.clip.scene.summary.timeline);
        let collisions = self.clip.scene.animated.contacts().filter_map(|(instances, contact)| {
            let at = self.frames.partition_point(|(frame, _)| timeline.frame_time(*frame) <= contact.time[0]).checked_sub(1)?;
            let duration = (contact.time[1] - contact.time[0]).max(1.0 / clock.steps_per_second());
            Some(json!({
                "instances": instances.map(|instance| self.index_of(instance).map_or(-1, |at| at as i64)),
                // Bullet's points from the second body to the first.
                "contact_normal": <[f64; 3]>::from(-contact.normal),
                "frame": at,
                "force": contact.impulse / duration,
                "position": <[f64; 3]>::from(contact.point),
                "image_position": self.image_position(contact.point, self.frames[at].0),
            }))
        });
        json!({ "collisions": Vec::from_iter(collisions) })
    }
}
