//! Cameras and lights.

use std::f64::consts::{PI, TAU};

use gltf::json::extensions::scene::khr_lights_punctual::{KhrLightsPunctual, Light, Spot, Type};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Camera, Index, Node, camera, extensions};
use serde_json::{Value, json};

use super::GltfBuilder;
use super::document::extras;
use crate::animated::{self, LOCAL_LIGHT_GAIN, LightShape, Optics, SpotCone};
use crate::export::usd::image_name;
use crate::math::{Pose, Rotation, Vec3, pose, turn};

const LIGHTS: &str = "KHR_lights_punctual";
/// The lux that show a white surface as white at an exposure of 1.
const ORDINARY_LUX: f64 = PI;
/// glTF allows a right angle, but the `f32` nearest to that is more.
const MAX_CONE_ANGLE: f64 = PI / 2.0 - 1e-6;

impl GltfBuilder<'_> {
    pub(super) fn light(
        &mut self,
        node: Index<Node>,
        source: &animated::Node,
        light: &animated::Light,
    ) {
        let (lux, color) = (light.strength * ORDINARY_LUX, light.color);
        let spot = |inner: f64, outer: f64| {
            Some(Spot {
                inner_cone_angle: inner as f32,
                outer_cone_angle: outer.min(MAX_CONE_ANGLE) as f32,
            })
        };
        // glTF's lights have no size, so that goes in the extras.
        let (kind, cone, size) = match light.shape {
            LightShape::Dome { .. } => return self.dome(node, source, light),
            LightShape::Distant { angle } => (Type::Directional, None, json!({ "angle": angle })),
            LightShape::Sphere { radius, cone: None } => {
                (Type::Point, None, json!({ "radius": radius }))
            }
            LightShape::Sphere { radius, cone: Some(SpotCone { inner, outer }) } => (
                Type::Spot,
                spot(libm::acos(inner.min(1.0)), libm::acos(outer)),
                json!({ "radius": radius }),
            ),
            LightShape::Rect { size } => (Type::Spot, spot(0.0, PI), json!({ "rect": size })),
            LightShape::Disk { radius } => (Type::Spot, spot(0.0, PI), json!({ "disk": radius })),
        };
        self.document.node(node).extras = extras(json!({ "light_size": size }));
        let gain = if kind == Type::Directional { 1.0 } else { LOCAL_LIGHT_GAIN };
        self.punctual_light(node, (kind, cone), lux * gain, color);
        self.key_poses(node, source);
    }

    fn key_poses(&mut self, node: Index<Node>, source: &animated::Node) {
        let poses: Vec<Pose> =
            self.scene.local_poses(source).iter().map(|pose| self.reoriented(pose)).collect();
        self.animation.pose(&mut self.document, node, poses.into_iter());
    }

    pub(super) fn camera(&mut self, node: Index<Node>, source: &animated::Node, optics: &Optics) {
        let ([half_width, half_height], [near, far]) = (optics.half_view(), optics.clip);
        let perspective = camera::Perspective {
            aspect_ratio: Some((half_width / half_height) as f32),
            // A validator takes the `f32` nearest to π for π itself.
            yfov: (2.0 * libm::atan(half_height)).min(PI - 1e-4) as f32,
            znear: (near as f32).max(f32::MIN_POSITIVE),
            zfar: Some(far as f32),
            extensions: None,
            extras: None,
        };
        let made = self.document.root.push(Camera {
            name: Some(source.name.to_owned()),
            type_: Valid(camera::Type::Perspective),
            perspective: Some(perspective),
            orthographic: None,
            extensions: None,
            extras: None,
        });
        self.document.node(node).camera = Some(made);
        self.key_poses(node, source);
    }

    /// glTF has no sky light. Three suns around the sky light every side, and give a level
    /// surface what the dome would. A generated sky has its own sun besides.
    fn dome(&mut self, parent: Index<Node>, source: &animated::Node, light: &animated::Light) {
        const SUNS: u32 = 3;
        const ELEVATION: f64 = 0.7;
        /// About what level ground gets from a clear sky, without its sun.
        const SKYLIGHT: f64 = 0.3;
        let upright = self.scene.summary.sky_pole(light).upright_rotation();
        let mut turns = Vec::from_iter(
            source.poses.iter().map(|pose| self.reoriented(pose).rotation * upright),
        );
        turns.truncate(if turns.iter().all(|turn| *turn == turns[0]) { 1 } else { usize::MAX });
        self.document.node(parent).extras =
            extras(json!({ "dome_light": self.describe_dome(source, light, &turns) }));

        let daylight = light.sky().and_then(|sky| sky.daylight);
        let share = daylight.map_or(1.0, |_| SKYLIGHT) / f64::from(SUNS) / libm::sin(ELEVATION);
        let around = |sun: u32| {
            (
                turn(1, TAU * f64::from(sun) / f64::from(SUNS)) * turn(0, -ELEVATION),
                Vec3::repeat(share),
            )
        };
        let own = daylight.map(|sky| {
            (turns[0] * turn(1, PI - sky.azimuth) * turn(0, -sky.elevation), sky.sunlight())
        });
        for (sun, (rotation, tint)) in (0..).zip((0..SUNS).map(around).chain(own)) {
            let node = self.child(parent, sun);
            self.animation.pose(
                &mut self.document,
                node,
                std::iter::once(pose(Vec3::zeros(), rotation)),
            );
            let (lux, color) = (
                light.strength * ORDINARY_LUX * tint.max(),
                light.color.component_mul(&tint) / tint.max(),
            );
            self.punctual_light(node, (Type::Directional, None), lux, color);
        }
    }

    /// `turns` take an image whose top is +Y and whose middle is -Z to its place, in each frame or in all.
    fn describe_dome(
        &self,
        source: &animated::Node,
        light: &animated::Light,
        turns: &[Rotation],
    ) -> Value {
        let name = light.sky().and_then(|sky| sky.file_name.as_ref());
        let mut dome = json!({ "intensity": light.strength * 1000.0, "color": light.color.as_slice(), "image": name });
        if let Some(image) = light.sky_image() {
            dome["usd_image"] = image_name(image).into();
            dome["rotations"] = turns.iter().map(|turn| json!(turn.coords.as_slice())).collect();
        }
        if let LightShape::Dome { ground: Some(ground), .. } = &light.shape {
            let names = Vec::from_iter(
                ground.bodies.iter().map(|&body| self.scene.summary.instances[body].name),
            );
            let point = self.reoriented(&source.poses[0]).translation.vector
                + turns[0] * Vec3::y() * ground.capture_height;
            dome["ground"] = json!({ "nodes": names, "capture_point": point.as_slice() });
        }
        dome
    }

    fn punctual_light(
        &mut self,
        node: Index<Node>,
        (kind, spot): (Type, Option<Spot>),
        intensity: f64,
        color: Vec3,
    ) {
        let light = Light {
            name: self.document.node(node).name.clone(),
            type_: Valid(kind),
            color: color.cast().into(),
            intensity: intensity as f32,
            range: None,
            spot,
            extensions: None,
            extras: None,
        };
        let root = &mut self.document.root;
        let lights =
            root.extensions.get_or_insert_default().khr_lights_punctual.get_or_insert_default();
        let light = Index::push(&mut lights.lights, light);
        if light.value() == 0 {
            root.extensions_used.push(LIGHTS.to_owned());
        }
        let khr_lights_punctual = Some(KhrLightsPunctual { light });
        self.document.node(node).extensions = Some(extensions::scene::Node { khr_lights_punctual });
    }
}
