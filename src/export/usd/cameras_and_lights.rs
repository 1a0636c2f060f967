//! Cameras and lights, as bright as they are in the glTF.

use std::f64::consts::PI;

use super::layer::{Prim, Value};
use super::material::image_name;
use crate::animated::{Light, LightKind, Optics, SPHERE_LIGHT_GAIN};
use crate::math::{Mat3, UpAxis, Vec3};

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

/// A dome with an image is a child of `prim`, since it needs a turn of its own.
pub(super) fn light(prim: &mut Prim, light: &Light, sky_pole: UpAxis) {
    let Some(image) = light.sky.as_ref().and_then(|sky| sky.image.as_ref()) else {
        return set_light(prim, light);
    };
    let dome = prim.adopt(Prim::new("Xform", "sky"));
    set_light(dome, light);
    dome.set("asset", "inputs:texture:file", Value::Asset(format!("./{}", image_name(image))));
    dome.set("token", "inputs:texture:format", Value::token("latlong"));
    // USD has an image's top at +Y and its middle at +Z. Our middle is ahead, at -Z.
    let turn = sky_pole.upright() * Mat3::from_diagonal(&Vec3::new(-1.0, 1.0, -1.0));
    dome.set("matrix4d", "xformOp:transform", Value::Matrix(turn.to_homogeneous()));
    dome.order_transforms();
}

fn set_light(prim: &mut Prim, light: &Light) {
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
