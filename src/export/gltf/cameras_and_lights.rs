//! Cameras and lights.

use std::f64::consts::{PI, TAU};

use gltf::json::extensions::scene::khr_lights_punctual::{KhrLightsPunctual, Light, Type};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Camera, Index, Node, camera, extensions};
use serde_json::json;

use super::GltfBuilder;
use super::document::extras;
use crate::animated::{self, LightKind, Optics, SPHERE_LIGHT_GAIN};
use crate::math::{Pose, Vec3, pose, turn};

const LIGHTS: &str = "KHR_lights_punctual";
/// The lux that show a white surface as white at an exposure of 1.
const ORDINARY_LUX: f64 = PI;

impl GltfBuilder<'_> {
    pub(super) fn light(
        &mut self,
        node: Index<Node>,
        source: &animated::Node,
        light: &animated::Light,
    ) {
        let &animated::Light { kind, strength, color, ref sky, .. } = light;
        let (kind, gain) = match kind {
            LightKind::Distant => (Type::Directional, 1.0),
            LightKind::Sphere => (Type::Point, SPHERE_LIGHT_GAIN),
            LightKind::Dome => {
                let image = sky.as_ref().map(|sky| &sky.file_name);
                let dome = json!({ "intensity": strength * 1000.0, "color": color.as_slice(), "image": image });
                self.document.node(node).extras = extras(json!({ "dome_light": dome }));
                return self.dome(node, strength, color);
            }
        };
        self.punctual_light(node, kind, strength * ORDINARY_LUX * gain, color);
        self.key_poses(node, source);
    }

    fn key_poses(&mut self, node: Index<Node>, source: &animated::Node) {
        let poses: Vec<Pose> = source.poses.iter().map(|pose| self.reoriented(pose)).collect();
        self.animation.pose(&mut self.document, node, poses.into_iter());
    }

    pub(super) fn camera(&mut self, node: Index<Node>, source: &animated::Node, optics: &Optics) {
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
    /// surface what the dome would.
    fn dome(&mut self, parent: Index<Node>, strength: f64, color: Vec3) {
        const SUNS: u32 = 3;
        const ELEVATION: f64 = 0.7;
        for sun in 0..SUNS {
            let node = self.child(parent, sun);
            let rotation = turn(1, TAU * f64::from(sun) / f64::from(SUNS)) * turn(0, -ELEVATION);
            self.animation.pose(
                &mut self.document,
                node,
                std::iter::once(pose(Vec3::zeros(), rotation)),
            );
            let lux = strength * ORDINARY_LUX / f64::from(SUNS) / libm::sin(ELEVATION);
            self.punctual_light(node, Type::Directional, lux, color);
        }
    }

    fn punctual_light(&mut self, node: Index<Node>, kind: Type, intensity: f64, color: Vec3) {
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
