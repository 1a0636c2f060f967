//! Cameras and lights, as bright as they are in the glTF.

use std::f64::consts::PI;

use super::layer::{Prim, Value};
use crate::animated::{LOCAL_LIGHT_GAIN, Light, LightShape, Optics, SpotCone};
use crate::material::Image;
use crate::math::{Mat3, UpAxis, Vec2, Vec3};

/// 35 mm. USD counts a lens in tenths of the stage's unit.
const FOCAL_LENGTH: f64 = 0.35;
/// A sphere light shines from its area, so it must have some.
const MIN_RADIUS: f64 = 0.001;

fn set_float(prim: &mut Prim, name: &str, number: f64) {
    prim.set("float", name, Value::Float(number as f32));
}

pub(super) fn camera(prim: &mut Prim, optics: &Optics) {
    prim.kind = "Camera";
    let focal_length = optics.lens.map_or(FOCAL_LENGTH, |lens| 10.0 * lens.focal_length);
    let ([half_width, half_height], offset) = (optics.half_view(), optics.view_offset());
    set_float(prim, "focalLength", focal_length);
    set_float(prim, "horizontalAperture", 2.0 * focal_length * half_width);
    set_float(prim, "verticalAperture", 2.0 * focal_length * half_height);
    if offset != Vec2::zeros() {
        set_float(prim, "horizontalApertureOffset", focal_length * offset.x);
        set_float(prim, "verticalApertureOffset", -focal_length * offset.y);
    }
    if let Some(lens) = optics.lens {
        set_float(prim, "fStop", lens.f_stop);
        set_float(prim, "focusDistance", lens.focus_distance);
    }
    if optics.shutter > 0.0 {
        prim.set("double", "shutter:open", Value::Double(-optics.shutter / 2.0));
        prim.set("double", "shutter:close", Value::Double(optics.shutter / 2.0));
    }
    if let Some(lens) = &optics.distortion {
        let coefficients = lens.coefficients().iter().map(|&it| it as f32).collect();
        prim.set("float[]", "userProperties:distortion", Value::Floats(1, coefficients));
    }
    let range = optics.clip.map(|distance| distance as f32);
    prim.set("float2", "clippingRange", Value::Vector(range.to_vec()));
}

/// A dome with an image is a child of `prim`, since it needs a turn of its own.
pub(super) fn light(
    prim: &mut Prim,
    light: &Light,
    sky_pole: UpAxis,
    image_name: fn(&Image) -> String,
) {
    let Some(image) = light.sky_image() else {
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
    let (name, ordinary) = match light.shape {
        LightShape::Dome { .. } => ("DomeLight", 1.0),
        LightShape::Distant { angle } => {
            set_float(prim, "inputs:angle", angle.to_degrees());
            ("DistantLight", PI)
        }
        LightShape::Sphere { radius, cone } => {
            let radius = radius.max(MIN_RADIUS);
            set_float(prim, "inputs:radius", radius);
            if let Some(SpotCone { inner, outer }) = cone {
                let [inner, outer] = [inner.min(1.0), outer].map(libm::acos);
                prim.schema = Some("ShapingAPI");
                set_float(prim, "inputs:shaping:cone:angle", outer.to_degrees());
                set_float(prim, "inputs:shaping:cone:softness", 1.0 - inner / outer);
            }
            ("SphereLight", LOCAL_LIGHT_GAIN / (radius * radius))
        }
        LightShape::Rect { size: [width, height] } => {
            set_float(prim, "inputs:width", width);
            set_float(prim, "inputs:height", height);
            ("RectLight", PI * LOCAL_LIGHT_GAIN / (width * height))
        }
        LightShape::Disk { radius } => {
            set_float(prim, "inputs:radius", radius);
            ("DiskLight", LOCAL_LIGHT_GAIN / (radius * radius))
        }
    };
    set_float(prim, "inputs:intensity", light.strength * ordinary);
    prim.set("color3f", "inputs:color", Value::vector(light.color));
    prim.set(
        "bool",
        "inputs:normalize",
        Value::Bool(matches!(light.shape, LightShape::Distant { .. })),
    );
    prim.kind = name;
}
