//! Cameras, and the lights of `KHR_lights_punctual`.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::{Reader, index, numbers};
use crate::asset::NOT_SIMULATED;
use crate::asset::imported::{Camera, Light, LightKind};
use crate::math::Vec3;

/// For a camera that leaves its shape to the window.
const USUAL_ASPECT_RATIO: f64 = 16.0 / 9.0;
/// In metres, for a camera that sees without end.
const FAR_CLIP: f64 = 1e6;

impl Reader<'_> {
    pub(super) fn read_camera(&mut self, node: usize) {
        let Some(at) = index(&self.json["nodes"][node]["camera"]) else { return };
        let lens = &self.json["cameras"][at]["perspective"];
        let positive = |key: &str| lens[key].as_f64().filter(|value| (1e-9..1e9).contains(value));
        let Some(angle) = positive("yfov").filter(|&angle| angle < PI) else {
            return self.builder.omit(format!("a camera with no perspective {NOT_SIMULATED}"));
        };
        let (half_height, near) = (libm::tan(angle / 2.0), positive("znear").unwrap_or(0.01));
        let half_width = half_height * positive("aspectRatio").unwrap_or(USUAL_ASPECT_RATIO);
        let clip = [near, positive("zfar").unwrap_or(FAR_CLIP).max(2.0 * near)];
        self.builder.scene.cameras.push(Camera {
            node,
            half_view: [half_width, half_height],
            clip,
        });
    }

    /// The defaults are those of the extension.
    pub(super) fn read_light(&mut self, node: usize) {
        const LIGHTS: &str = "KHR_lights_punctual";
        let Some(at) = index(&self.json["nodes"][node]["extensions"][LIGHTS]["light"]) else {
            return;
        };
        let source = &self.json["extensions"][LIGHTS]["lights"][at];
        let angle = |key: &str, usual: f64| {
            source["spot"][key].as_f64().unwrap_or(usual).clamp(0.0, FRAC_PI_2)
        };
        let kind = match source["type"].as_str() {
            Some("directional") => LightKind::Distant,
            Some("point") => LightKind::Point,
            Some("spot") => {
                LightKind::Spot([angle("innerConeAngle", 0.0), angle("outerConeAngle", FRAC_PI_4)])
            }
            _ => return self.builder.omit("a light of an unknown type is left out".to_owned()),
        };
        if source.get("range").is_some() {
            self.builder.omit(format!("the `range` of a light {NOT_SIMULATED}"));
        }
        let color = Vec3::from(numbers(&source["color"]).unwrap_or([1.0; 3]));
        self.builder.scene.lights.push(Light {
            node,
            kind,
            color: color.map(|part| part.clamp(0.0, 1.0)),
            intensity: source["intensity"].as_f64().unwrap_or(1.0).clamp(0.0, 1e12),
        });
    }
}
