//! The cameras and lights of a stage.

use std::f64::consts::PI;
use std::sync::Arc;

use super::{PlacedStage, samples};
use crate::asset::imported::{self, LightKind, TransformSamples};
use crate::diag::{Diagnostic, Findings, Span};
use crate::math::{Mat3, Mat4, Pose, Vec3, pose_of, rotation_of, split};
use crate::model::{CameraOrLight, Device, LOCAL_LIGHT_GAIN, Light, LightShape, Mount, SpotCone};
use crate::optics::Optics;
use crate::property::MAX_PIXELS;
use crate::scene::{self, Trs};

/// A light in a file has no size. It gets the defaults of `type: light`, in radians and metres.
const SUN_ANGLE: f64 = 3.0 * PI / 180.0;
const BULB_RADIUS: f64 = 0.1;
/// Blender's exporter multiplies watts by this many lumens, unless its lighting mode is Unitless.
const LUMENS_PER_WATT: f64 = 683.0;
/// A light that is this many times as strong as an ordinary one was probably exported so.
const GLARING_STRENGTH: f64 = 30.0;

/// Its image is `width` pixels wide, and has the shape of its own sensor.
pub(super) fn camera(placed: &PlacedStage, camera: &imported::Camera, width: u64) -> Device {
    let [half_width, half_height] = camera.half_view;
    let height = (width as f64 * half_height / half_width).round().clamp(1.0, MAX_PIXELS as f64);
    Device::Camera(Box::new(Optics::pinhole(
        [width as usize, height as usize],
        half_width,
        camera.clip.map(|distance| distance * placed.meters()),
    )))
}

/// A glTF that is written from it has the same intensity, if `light_scale` is 1.
pub(super) fn light(
    light: &imported::Light,
    keys: &scene::Stage,
    findings: &mut Findings,
) -> Device {
    let cone = |[inner, outer]: [f64; 2]| {
        let outer = libm::cos(outer.max(0.01));
        SpotCone { inner: libm::cos(inner).max(outer + 1e-3 * (1.0 - outer)), outer }
    };
    let (shape, gain) = match light.kind {
        LightKind::Distant => (LightShape::Distant { angle: SUN_ANGLE }, 1.0),
        LightKind::Point => {
            (LightShape::Sphere { radius: BULB_RADIUS, cone: None }, LOCAL_LIGHT_GAIN)
        }
        LightKind::Spot(angles) => {
            (LightShape::Sphere { radius: BULB_RADIUS, cone: Some(cone(angles)) }, LOCAL_LIGHT_GAIN)
        }
    };
    let strength = light.intensity * *keys.light_scale / (PI * gain);
    if strength > GLARING_STRENGTH && keys.light_scale.origin.is_default() {
        let text =
            format!("the lights of `{}` would make pictures and previews white", keys.path.value);
        let hint = format!(
            "export from Blender with the lighting mode Unitless, or give the stage `light_scale: {:.5}`",
            1.0 / LUMENS_PER_WATT
        );
        findings.push(Diagnostic::note(keys.path.origin, text).hint(hint));
    }
    Device::Light(Light { shape, strength, color: light.color })
}

/// The pose of a transform, which keeps the direction of its Z if it shears.
fn aimed_pose(world: &Mat4) -> Pose {
    let (plain, linear) = (pose_of(world), split(world).0);
    let back = linear
        .column(2)
        .try_normalize(1e-300)
        .filter(|back| (back - plain.rotation * Vec3::z()).norm() > 1e-6);
    let axes = back.and_then(|back| {
        let right = linear.column(1).cross(&back).try_normalize(1e-300)?;
        Some(Mat3::from_columns(&[right, back.cross(&right), back]))
    });
    Pose { rotation: axes.map_or(plain.rotation, rotation_of), ..plain }
}

/// It follows `path`, or stays at `world` if that is empty.
pub(super) fn mounted(
    placed: &PlacedStage,
    (name, span): (Arc<str>, Span),
    device: Device,
    (world, path): (Mat4, &TransformSamples),
    mount: Mount,
) -> CameraOrLight {
    let (still, unscaled) =
        (vec![(0.0, world)], |world: &Mat4| Trs { pose: aimed_pose(world), ..Trs::identity() });
    let motion = samples::track(placed, if path.is_empty() { &still } else { path }, unscaled);
    CameraOrLight { name, span, device, motion, mount, subjects: Vec::new(), up: Vec3::zeros() }
}
