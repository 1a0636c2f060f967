//! Cameras and lights: a device, where it is, and what it looks at.

use std::sync::Arc;

use super::names::{Item, Names};
use super::{Context, Light, LightShape, Model, Motion, Mount, UsedFiles, light, motion};
use crate::diag::{Diagnostic, Findings, Span, Spanned};
use crate::math::{Mat3, Pose, Vec3, pose, rotation_of};
use crate::optics::Optics;
use crate::property::Lens;
use crate::scene::{self, Aim, Camera, LookAt, Mutable, Named, Scene};

#[derive(Clone, Debug)]
pub struct CameraOrLight {
    pub name: Arc<str>,
    pub span: Span,
    pub device: Device,
    pub motion: Motion,
    pub mount: Mount,
    /// It looks at the mean of these, if there are any.
    pub subjects: Vec<Subject>,
    pub up: Vec3,
}

#[derive(Clone, Debug)]
pub enum Device {
    Camera(Box<Optics>),
    Light(Light),
}

#[derive(Clone, Debug)]
pub enum Subject {
    Point(Vec3),
    Body(usize),
    SoftBody(usize),
    Particles(usize),
    CameraOrLight(Motion),
}

impl CameraOrLight {
    /// Its pose at `time`, facing `target`. `None` if it stands on the target.
    pub fn aimed(&self, time: f64, target: Vec3) -> Option<Pose> {
        let position = self.motion.at(time).pose.translation.vector;
        let back = (position - target).try_normalize(1e-9)?;
        // Looking straight along `up`, the picture's right is +X, as on a map.
        let level = |axis: Vec3| (axis - back * axis.dot(&back)).try_normalize(1e-6);
        let right =
            self.up.cross(&back).try_normalize(1e-6).or(level(Vec3::x())).or(level(Vec3::y()))?;
        Some(pose(position, rotation_of(Mat3::from_columns(&[right, back.cross(&right), back]))))
    }
}

pub(super) fn compile_camera(
    named: &Named,
    camera: &Camera,
    model: &Model,
    scene: &Scene,
    names: &Names,
    findings: &mut Findings,
) -> Option<CameraOrLight> {
    let Camera { aim, camera_parameters: lens } = camera;
    if *lens.far_clip as f32 <= lens.near_clip as f32 {
        let at = if lens.far_clip.origin.is_default() {
            named.span.into()
        } else {
            lens.far_clip.origin
        };
        let error = Diagnostic::error(at, "`far_clip` is no farther than `near_clip`");
        findings.push(error.hint("raise `far_clip`, or lower `near_clip`"));
    }
    let optics = lens.optics(&scene.settings.screen);
    check_lens(lens, &optics, findings);
    if optics.shutter > 0.0 && model.clock.frames == 1 {
        let text = "`shutter` blurs no body in a clip of one frame";
        let hint = "raise `simulation_time`, and pick the frame with `render/frames`";
        findings.push(Diagnostic::warning(named.place_of(&["camera_parameters"]), text).hint(hint));
    }
    aim_device(named, aim, Device::Camera(Box::new(optics)), model, names, findings)
}

fn check_lens(lens: &Lens, optics: &Optics, findings: &mut Findings) {
    if lens.fx.or(lens.fy).is_some() && !lens.focal_length.origin.is_default() {
        let text = "`focal_length` has no effect beside `fx` or `fy`";
        findings.push(Diagnostic::warning(lens.focal_length.origin, text).hint("remove it"));
    }
    match (lens.f_stop, lens.focus_distance, optics.lens) {
        (Some(f_stop), None, _) => {
            let error = Diagnostic::error(f_stop.origin, "`f_stop` needs a `focus_distance`");
            findings.push(error.hint("add the depth that is to be sharp"));
        }
        (None, Some(distance), _) => {
            let text = "`focus_distance` has no effect without `f_stop`";
            findings.push(Diagnostic::warning(distance.origin, text).hint("add `f_stop: 2.8`"));
        }
        (_, Some(distance), Some(thin)) if thin.focus_distance <= 1.01 * thin.focal_length => {
            let text =
                format!("a lens of {:.0} mm cannot focus so near", 1000.0 * thin.focal_length);
            let hint = "raise `focus_distance`, and give `focal_length` in millimetres";
            findings.push(Diagnostic::error(distance.origin, text).hint(hint));
        }
        _ => {}
    }
    if let Some((written, distortion)) = lens.distortion.as_ref().zip(optics.distortion)
        && !optics.border().all(|pixel| distortion.holds_at(optics.point_at(pixel)))
    {
        let text =
            "this distortion folds back inside the image, so the corners do not follow OpenCV";
        let hint = "check that it was calibrated at this image size, with points in the corners";
        findings.push(Diagnostic::warning(written.origin, text).hint(hint));
    }
}

pub(super) fn compile_light(
    named: &Named,
    light: &scene::Light,
    model: &Model,
    context: Context,
    names: &Names,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<CameraOrLight> {
    let compiled = light::compile(named, light, context, names, used, findings)?;
    let mounted = aim_device(named, &light.aim, Device::Light(compiled), model, names, findings)?;
    check_light(named, &mounted, model, findings);
    Some(mounted)
}

fn check_light(named: &Named, mounted: &CameraOrLight, model: &Model, findings: &mut Findings) {
    let (Device::Light(light), start) = (&mounted.device, mounted.motion.at(0.0)) else { return };
    let (key, text, hint) = match &light.shape {
        LightShape::Rect { .. } | LightShape::Disk { .. }
            if (start.scale.add_scalar(-1.0)).amax() > 1e-9 =>
        {
            (
                "transform_operators",
                "a light is not scaled",
                "give it `width` and `height`, or a `radius`",
            )
        }
        LightShape::Dome { ground: Some(ground), .. } => {
            let up = model.up.index();
            let is_above = |&at: &usize| {
                let body = &model.bodies[at];
                body.bounds(&body.pose).center()[up]
                    >= start.pose.translation.vector[up] + ground.capture_height
            };
            if !ground.bodies.iter().any(is_above) {
                return;
            }
            (
                "ground",
                "this ground is above where the image was taken, so it shows the sky",
                "move the dome to the ground's height with `transform_operators`",
            )
        }
        _ => return,
    };
    findings.push(Diagnostic::warning(named.place_of(&[key]), text).hint(hint));
}

fn aim_device(
    named: &Named,
    aim: &Aim,
    device: Device,
    model: &Model,
    names: &Names,
    findings: &mut Findings,
) -> Option<CameraOrLight> {
    let Aim { placing, look_at, up, animation } = aim;
    let motion = motion::compile(placing, &animation.operators.0, &model.clock, findings);
    let up = match (up, look_at) {
        (Some(up), Some(_)) => up.try_normalize(1e-12).or_else(|| {
            let error = Diagnostic::error(up.origin, "`up` points nowhere");
            findings.fail(error.hint("remove it to use the scene's up axis"))
        })?,
        (Some(up), None) => {
            let warning = Diagnostic::warning(up.origin, "`up` has no effect without `look_at`");
            findings.push(warning.hint("add `look_at`, or turn it with operators"));
            **up
        }
        (None, _) => model.up.vector(),
    };
    let mut mounted = CameraOrLight {
        name: named.name.clone(),
        span: named.span,
        device,
        motion,
        mount: Mount::default(),
        subjects: Vec::new(),
        up,
    };
    if let Some(look_at) = look_at {
        mounted.subjects = subjects(look_at, names, findings)?;
        let start = match &mounted.subjects[..] {
            [Subject::Point(point)] => Some(*point),
            [Subject::Body(body)] => Some(model.bodies[*body].pose.translation.vector),
            [Subject::SoftBody(soft)] => Some(model.soft_bodies[*soft].pose.translation.vector),
            [Subject::CameraOrLight(motion)] => Some(motion.at(0.0).pose.translation.vector),
            _ => None,
        };
        if start.is_some_and(|start| mounted.aimed(0.0, start).is_none()) {
            let text = format!("`{}` looks at its own position", named.name);
            let hint = "move it away with `transform_operators: [{translate: [4, -6, 3]}]`";
            return findings.fail(Diagnostic::error(look_at.origin, text).hint(hint));
        }
    }
    Some(mounted)
}

fn subjects(
    look_at: &Spanned<LookAt>,
    names: &Names,
    findings: &mut Findings,
) -> Option<Vec<Subject>> {
    let name = match &look_at.value {
        LookAt::Point(point) => return Some(vec![Subject::Point(*point)]),
        LookAt::Mutable(name) => Spanned { value: name.clone(), origin: look_at.origin },
    };
    let mut subjects = Vec::new();
    let mounted =
        |aim: &Aim| Subject::CameraOrLight(Motion::new(&aim.placing, &aim.animation.operators.0));
    for (named, item) in names.find(&name, findings)? {
        match (item, &named.mutable) {
            (Item::Bodies(bodies), _) => subjects.extend(bodies.map(Subject::Body)),
            (Item::SoftBody(soft), _) => subjects.push(Subject::SoftBody(soft)),
            (Item::Particles(system), _) => subjects.push(Subject::Particles(system)),
            (Item::Other, Mutable::Camera(camera)) => subjects.push(mounted(&camera.aim)),
            (Item::Other, Mutable::Light(light)) => subjects.push(mounted(&light.aim)),
            (Item::Other, _) => {
                let error =
                    Diagnostic::error(name.origin, format!("`{}` cannot be seen", named.name));
                return findings.fail(error.hint("look at a body that it acts on"));
            }
        }
    }
    Some(subjects)
}
