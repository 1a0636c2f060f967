//! Lights: their shapes, how bright they are, and a dome's sky.

use super::material::left_out;
use super::names::{Item, Names};
use super::{Context, UsedFiles};
use crate::diag::{Diagnostic, Findings};
use crate::dialect::Dialect;
use crate::material::{Daylight, Image};
use crate::math::Vec3;
use crate::property::AsKeyword;
use crate::scene::{self, LightKind, Mutable, Named};

/// A light that has a place gives this many times what a distant one does, one metre ahead. So the
/// two are as bright at about 3 m.
pub const LOCAL_LIGHT_GAIN: f64 = 10.0;
/// The `intensity` that shows a white surface as white.
const ORDINARY_INTENSITY: f64 = 1000.0;
/// The same for the dome of an IRO file: the brightest in the examples of IRO's guide.
const IRO_DOME_INTENSITY: f64 = 3000.0;
/// In metres. A flat light shines from its area, so it must have some.
const MIN_EXTENT: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Light {
    pub shape: LightShape,
    /// 1 is ordinary.
    pub strength: f64,
    pub color: Vec3,
}

/// Those that face one way shine down their own -Z. Angles are in radians.
#[derive(Clone, Debug)]
pub enum LightShape {
    Dome {
        sky: Option<Box<Sky>>,
        ground: Option<GroundProjection>,
    },
    /// `angle` is how wide it looks.
    Distant {
        angle: f64,
    },
    Sphere {
        radius: f64,
        cone: Option<SpotCone>,
    },
    Rect {
        size: [f64; 2],
    },
    Disk {
        radius: f64,
    },
}

/// The cosines, from its axis, within which a spot light is whole and beyond which it is dark.
#[derive(Clone, Copy, Debug)]
pub struct SpotCone {
    pub inner: f64,
    pub outer: f64,
}

/// A dome's image.
#[derive(Clone, Debug)]
pub struct Sky {
    /// `None` for one that is generated.
    pub file_name: Option<String>,
    /// `None` if it cannot be read.
    pub image: Option<Image>,
    pub daylight: Option<Daylight>,
}

/// The bodies that show the lower half of a dome's image.
#[derive(Clone, Debug)]
pub struct GroundProjection {
    pub bodies: Vec<usize>,
    /// How far above the dome's origin the image was taken.
    pub capture_height: f64,
}

impl Light {
    pub fn sky(&self) -> Option<&Sky> {
        if let LightShape::Dome { sky, .. } = &self.shape { sky.as_deref() } else { None }
    }

    pub fn sky_image(&self) -> Option<&Image> {
        self.sky()?.image.as_ref()
    }
}

pub(super) fn compile(
    named: &Named,
    light: &scene::Light,
    context: Context,
    names: &Names,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<Light> {
    warn_of_other_kinds_keys(named, light, findings);
    let (angle, radius) = (light.angle.to_radians(), light.radius);
    let shape = match light.subtype {
        LightKind::Dome => {
            let sky = light.texture_path.as_ref().map(|path| {
                let image = context.files.sky(path).map_err(|why| findings.push(*why)).ok();
                used.digests.extend(image.iter().map(|image| image.digest));
                let file_name = path.rsplit(['/', '\\']).next().map(str::to_owned);
                Box::new(Sky { file_name, image, daylight: None })
            });
            LightShape::Dome { sky, ground: ground(light, names, findings)? }
        }
        LightKind::Sky => {
            let daylight = Daylight {
                elevation: light.elevation.to_radians(),
                azimuth: light.azimuth.to_radians(),
                turbidity: *light.turbidity,
                sun_angle: angle,
            };
            let failed = |why: String| findings.push(*left_out(named.span.into(), &why));
            let image = daylight.image().map_err(failed).ok();
            let sky = Sky { file_name: None, image, daylight: Some(daylight) };
            LightShape::Dome { sky: Some(Box::new(sky)), ground: None }
        }
        LightKind::Distant => LightShape::Distant { angle },
        LightKind::Sphere => LightShape::Sphere { radius, cone: None },
        LightKind::Spot => {
            let outer = libm::cos(light.cone_angle.to_radians() / 2.0);
            let inner = outer + (1.0 - outer) * light.cone_softness.max(1e-3);
            LightShape::Sphere { radius, cone: Some(SpotCone { inner, outer }) }
        }
        LightKind::Rect => LightShape::Rect {
            size: [*light.width, *light.height].map(|side| side.max(MIN_EXTENT)),
        },
        LightKind::Disk => LightShape::Disk { radius: radius.max(MIN_EXTENT) },
    };
    let ordinary = match (context.scene.dialect, light.subtype) {
        (Dialect::Iro, LightKind::Dome) => IRO_DOME_INTENSITY,
        _ => ORDINARY_INTENSITY,
    };
    Some(Light { shape, strength: light.intensity / ordinary, color: light.color })
}

/// `None` after an error.
fn ground(
    light: &scene::Light,
    names: &Names,
    findings: &mut Findings,
) -> Option<Option<GroundProjection>> {
    let Some(name) = &light.ground else {
        if !light.capture_height.origin.is_default() {
            let text = "`capture_height` has no effect without `ground`";
            let hint = "name the geometry that shows the image, as in `ground: floor`";
            findings.push(Diagnostic::warning(light.capture_height.origin, text).hint(hint));
        }
        return Some(None);
    };
    let mut bodies = Vec::new();
    for (named, item) in names.find(name, findings)? {
        let (Item::Bodies(range), Mutable::Geometry(_) | Mutable::Stage(_)) =
            (item, &named.mutable)
        else {
            let error = Diagnostic::error(name.origin, format!("`{}` is no geometry", named.name));
            return findings.fail(error.hint("name the floor"));
        };
        bodies.extend(range);
    }
    Some(Some(GroundProjection { bodies, capture_height: *light.capture_height }))
}

fn warn_of_other_kinds_keys(named: &Named, light: &scene::Light, findings: &mut Findings) {
    use LightKind::{Disk, Distant, Dome, Rect, Sky, Sphere, Spot};
    let of_key = |key: &str| named.keys.get(key).filter(|it| !it.is_none()).map(|it| it.origin);
    // A later key may be the user's own variable, and is then at its default.
    let owners: [(&str, _, &[LightKind]); 12] = [
        ("texture_path", of_key("texture_path"), &[Dome]),
        ("angle", of_key("angle"), &[Distant, Sky]),
        ("radius", of_key("radius"), &[Sphere, Spot, Disk]),
        ("width", Some(light.width.origin), &[Rect]),
        ("height", Some(light.height.origin), &[Rect]),
        ("cone_angle", Some(light.cone_angle.origin), &[Spot]),
        ("cone_softness", Some(light.cone_softness.origin), &[Spot]),
        ("elevation", Some(light.elevation.origin), &[Sky]),
        ("azimuth", Some(light.azimuth.origin), &[Sky]),
        ("turbidity", Some(light.turbidity.origin), &[Sky]),
        ("ground", light.ground.as_ref().map(|name| name.origin), &[Dome]),
        ("capture_height", Some(light.capture_height.origin), &[Dome]),
    ];
    for (key, origin, kinds) in owners {
        if let Some(origin) =
            origin.filter(|it| !it.is_default() && !kinds.contains(&light.subtype))
        {
            let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.word())).join(" or ");
            let text = format!("only a {kinds} light has `{key}`");
            findings.push(Diagnostic::warning(origin, text).hint(format!("remove `{key}`")));
        }
    }
}
