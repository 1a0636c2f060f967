//! Cameras and lights: a device, where it is, and what it looks at.

use std::sync::Arc;

use super::names::{Item, Names};
use super::{Files, Model, Motion, UsedFiles, motion};
use crate::diag::{Diagnostic, Findings, Span, Spanned};
use crate::dialect::Dialect;
use crate::material::Image;
use crate::math::{Mat3, Pose, Vec3, pose, rotation_of};
use crate::property::AsKeyword;
use crate::scene::{self, Aim, Camera, LightKind, LookAt, Mutable, Named, Scene};

/// A sphere light gives this many times what a distant one does, at one metre. So the two are as
/// bright at about 3 m.
pub const SPHERE_LIGHT_GAIN: f64 = 10.0;
/// The `intensity` that shows a white surface as white.
const ORDINARY_INTENSITY: f64 = 1000.0;
/// The same for the dome of an IRO file: the brightest in the examples of IRO's guide.
const IRO_DOME_INTENSITY: f64 = 3000.0;

#[derive(Clone, Debug)]
pub struct CameraOrLight {
    pub name: Arc<str>,
    pub span: Span,
    pub device: Device,
    pub motion: Motion,
    /// It looks at the mean of these, if there are any.
    pub subjects: Vec<Subject>,
    pub up: Vec3,
}

#[derive(Clone, Debug)]
pub enum Device {
    Camera(Optics),
    Light(Light),
}

#[derive(Clone, Copy, Debug)]
pub struct Optics {
    /// Width and height in pixels.
    pub size: [usize; 2],
    /// Half the width of the view, one metre ahead.
    pub half_width: f64,
    pub clip: [f64; 2],
}

#[derive(Clone, Debug)]
pub struct Light {
    pub kind: LightKind,
    /// 1 is ordinary.
    pub strength: f64,
    pub color: Vec3,
    /// How wide a distant light looks, in radians.
    pub angle: f64,
    pub radius: f64,
    pub sky: Option<Sky>,
}

/// A dome's image.
#[derive(Clone, Debug)]
pub struct Sky {
    pub file_name: String,
    /// `None` if it cannot be read.
    pub image: Option<Image>,
}

impl Optics {
    pub fn half_height(&self) -> f64 {
        self.half_width * self.size[1] as f64 / self.size[0] as f64
    }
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
    let screen = &scene.settings.screen;
    let optics = Optics {
        size: lens.size(screen).map(|side| side as usize),
        half_width: lens.half_view(screen)[0],
        clip: [lens.near_clip, *lens.far_clip],
    };
    aim_device(named, aim, Device::Camera(optics), model, names, findings)
}

pub(super) fn compile_light(
    named: &Named,
    light: &scene::Light,
    model: &Model,
    files: Files,
    names: &Names,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<CameraOrLight> {
    let scene::Light { aim, subtype, intensity, color, angle, radius, texture_path } = light;
    let owners = [
        ("texture_path", LightKind::Dome, "an image"),
        ("angle", LightKind::Distant, "an `angle`"),
        ("radius", LightKind::Sphere, "a `radius`"),
    ];
    for (key, owner, what) in owners {
        if let Some(node) = named.keys.get(key).filter(|node| *subtype != owner && !node.is_none())
        {
            let text = format!("only a {} light has {what}", owner.word());
            findings.push(Diagnostic::warning(node.origin, text).hint(format!("remove `{key}`")));
        }
    }
    let sky = texture_path.as_ref().filter(|_| *subtype == LightKind::Dome).map(|path| {
        let image = files.sky(path).map_err(|warning| findings.push(*warning)).ok();
        used.digests.extend(image.iter().map(|image| image.digest));
        Sky { file_name: path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(), image }
    });
    let ordinary = match (model.output.imaging.dialect, subtype) {
        (Dialect::Iro, LightKind::Dome) => IRO_DOME_INTENSITY,
        _ => ORDINARY_INTENSITY,
    };
    let light = Light {
        kind: *subtype,
        strength: intensity / ordinary,
        color: *color,
        angle: angle.to_radians(),
        radius: *radius,
        sky,
    };
    aim_device(named, aim, Device::Light(light), model, names, findings)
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
