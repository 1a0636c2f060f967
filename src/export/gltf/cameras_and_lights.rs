//! Cameras and lights.

use std::f64::consts::{PI, TAU};

use gltf::json::extensions::scene::khr_lights_punctual::{KhrLightsPunctual, Light, Type};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Camera, Index, Node, camera, extensions};
use serde_json::json;

use super::Exporter;
use super::document::extras;
use crate::math::{Pose, Vec3, pose, turn};
use crate::model::{CameraOrLight, Device, Lamp, Optics, SPHERE_LIGHT_GAIN};
use crate::scene::LightKind;

const LIGHTS: &str = "KHR_lights_punctual";
/// The lux that show a white surface as white at an exposure of 1.
const ORDINARY_LUX: f64 = PI;

impl Exporter<'_> {
    pub(super) fn camera_or_light(
        &mut self,
        mounted: &CameraOrLight,
        poses: &[Pose],
    ) -> Index<Node> {
        let node = self
            .document
            .root
            .push(Node { name: Some(mounted.name.to_string()), ..Node::default() });
        match &mounted.device {
            Device::Camera(optics) => self.camera(node, &mounted.name, optics),
            Device::Light(Lamp { kind: LightKind::Distant, strength, color, .. }) => {
                self.light(node, Type::Directional, strength * ORDINARY_LUX, *color);
            }
            Device::Light(Lamp { kind: LightKind::Sphere, strength, color, .. }) => {
                self.light(node, Type::Point, strength * ORDINARY_LUX * SPHERE_LIGHT_GAIN, *color);
            }
            Device::Light(Lamp { kind: LightKind::Dome, strength, color, sky, .. }) => {
                let image = sky.as_ref().map(|sky| &sky.file_name);
                let dome = json!({ "intensity": strength * 1000.0, "color": color.as_slice(), "image": image });
                self.document.node(node).extras = extras(json!({ "dome_light": dome }));
                self.dome(node, *strength, *color);
                return node;
            }
        }
        let poses: Vec<Pose> = poses.iter().map(|pose| self.reoriented(pose)).collect();
        self.timeline.pose(&mut self.document, node, poses.into_iter());
        node
    }

    fn camera(&mut self, node: Index<Node>, name: &str, optics: &Optics) {
        let (Optics { half_width, clip: [near, far], .. }, half_height) =
            (*optics, optics.half_height());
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
            name: Some(name.to_owned()),
            type_: Valid(camera::Type::Perspective),
            perspective: Some(perspective),
            orthographic: None,
            extensions: None,
            extras: None,
        });
        self.document.node(node).camera = Some(made);
    }

    /// glTF has no sky light. Three suns around the sky light every side, and give a level
    /// surface what the dome would.
    fn dome(&mut self, parent: Index<Node>, strength: f64, color: Vec3) {
        const SUNS: u32 = 3;
        const ELEVATION: f64 = 0.7;
        for sun in 0..SUNS {
            let node = self.child(parent, sun);
            let rotation = turn(1, TAU * f64::from(sun) / f64::from(SUNS)) * turn(0, -ELEVATION);
            self.timeline.pose(
                &mut self.document,
                node,
                std::iter::once(pose(Vec3::zeros(), rotation)),
            );
            let lux = strength * ORDINARY_LUX / f64::from(SUNS) / libm::sin(ELEVATION);
            self.light(node, Type::Directional, lux, color);
        }
    }

    fn light(&mut self, node: Index<Node>, kind: Type, intensity: f64, color: Vec3) {
        let light = Light {
            name: self.document.node(node).name.clone(),
            type_: Valid(kind),
            color: color.cast().into(),
            intensity: intensity as f32,
            range: None,
            spot: None,
            extensions: None,
            extras: None,
        };
        let root = &mut self.document.root;
        let lights =
            root.extensions.get_or_insert_default().khr_lights_punctual.get_or_insert_default();
        let light = Index::push(&mut lights.lights, light);
        root.extensions_used = vec![LIGHTS.to_owned()];
        let khr_lights_punctual = Some(KhrLightsPunctual { light });
        self.document.node(node).extensions = Some(extensions::scene::Node { khr_lights_punctual });
    }
}
