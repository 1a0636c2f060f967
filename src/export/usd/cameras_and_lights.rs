//! Cameras and lights, as bright as they are in the glTF.

use std::f64::consts::PI;

use super::key_poses;
use super::layer::{Prim, Value};
use crate::math::Pose;
use crate::model::{CameraOrLight, Device, Lamp, SPHERE_LIGHT_GAIN};
use crate::scene::LightKind;

/// 35 mm. USD counts a lens in tenths of the stage's unit.
const FOCAL_LENGTH: f64 = 0.35;
/// A sphere light shines from its area, so it must have some.
const LEAST_RADIUS: f64 = 0.001;

pub(super) fn camera_or_light<'a>(mounted: &CameraOrLight, poses: &[Pose]) -> Prim<'a> {
    let mut prim = Prim::new("Camera", &mounted.name);
    let mut set =
        |name: &str, number: f64| _ = prim.set("float", name, Value::Float(number as f32));
    match &mounted.device {
        Device::Camera(optics) => {
            set("focalLength", FOCAL_LENGTH);
            set("horizontalAperture", 2.0 * FOCAL_LENGTH * optics.half_width);
            set("verticalAperture", 2.0 * FOCAL_LENGTH * optics.half_height());
            prim.set(
                "float2",
                "clippingRange",
                Value::Vector(optics.clip.map(|distance| distance as f32).to_vec()),
            );
        }
        Device::Light(Lamp { kind, strength, color, angle, radius, .. }) => {
            let (name, ordinary) = match kind {
                LightKind::Dome => ("DomeLight", 1.0),
                LightKind::Distant => {
                    set("inputs:angle", angle.to_degrees());
                    ("DistantLight", PI)
                }
                LightKind::Sphere => {
                    let radius = radius.max(LEAST_RADIUS);
                    set("inputs:radius", radius);
                    ("SphereLight", SPHERE_LIGHT_GAIN / (radius * radius))
                }
            };
            set("inputs:intensity", strength * ordinary);
            prim.set("color3f", "inputs:color", Value::vector(*color));
            prim.set("bool", "inputs:normalize", Value::Bool(*kind == LightKind::Distant));
            prim.kind = name;
        }
    }
    key_poses(&mut prim, poses.iter().copied());
    prim.order_transforms();
    prim
}
