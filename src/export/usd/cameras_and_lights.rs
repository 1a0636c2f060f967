//! Cameras and lights, as bright as they are in the glTF.

use std::f64::consts::PI;

use super::layer::{Prim, Value};
use crate::animated::{Light, LightKind, Optics, SPHERE_LIGHT_GAIN};

/// 35 mm. USD counts a lens in tenths of the stage's unit.
const FOCAL_LENGTH: f64 = 0.35;
/// A sphere light shines from its area, so it must have some.
const MIN_RADIUS: f64 = 0.001;

fn set_float(prim: &mut Prim, name: &str, number: f64) {
    prim.set("float", name, Value::Float(number as f32));
}

pub(super) fn camera(prim: &mut Prim, optics: &Optics) {
    prim.kind = "Camera";
    set_float(prim, "focalLength", FOCAL_LENGTH);
    set_float(prim, "horizontalAperture", 2.0 * FOCAL_LENGTH * optics.half_width);
    set_float(prim, "verticalAperture", 2.0 * FOCAL_LENGTH * optics.half_height());
    let range = optics.clip.map(|distance| distance as f32);
    prim.set("float2", "clippingRange", Value::Vector(range.to_vec()));
}

pub(super) fn light(prim: &mut Prim, light: &Light) {
    let &Light { kind, strength, color, angle, radius, .. } = light;
    let (name, ordinary) = match kind {
        LightKind::Dome => ("DomeLight", 1.0),
        LightKind::Distant => {
            set_float(prim, "inputs:angle", angle.to_degrees());
            ("DistantLight", PI)
        }
        LightKind::Sphere => {
            let radius = radius.max(MIN_RADIUS);
            set_float(prim, "inputs:radius", radius);
            ("SphereLight", SPHERE_LIGHT_GAIN / (radius * radius))
        }
    };
    set_float(prim, "inputs:intensity", strength * ordinary);
    prim.set("color3f", "inputs:color", Value::vector(color));
    prim.set("bool", "inputs:normalize", Value::Bool(kind == LightKind::Distant));
    prim.kind = name;
}
