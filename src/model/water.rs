//! Water: its surface, and the pressure and flow under that, by Airy's linear theory of deep water.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::material::WrittenLook;
use super::{Aerodynamics, Context, Material, Tags, UsedFiles};
use crate::diag::{Diagnostic, Findings, Span};
use crate::material::AlphaMode;
use crate::math::{Bounds, UpAxis, Vec3, turn};
use crate::mesh::{Lattice, Welded};
use crate::random::uniform_at;
use crate::scene::{self, Named};

/// Past this height for its length a wave breaks (Michell, 1893).
const STEEPEST: f64 = 1.0 / 7.0;
/// The shortest wave of an irregular train, as a share of the longest.
const SHORTEST_SHARE: f64 = 1.0 / 3.0;
/// With this many cells to a wave, the drawn surface is within 4 % of its height of the true one.
const CELLS_TO_A_WAVE: f64 = 8.0;
/// With fewer, what is drawn is no longer that wave.
const FEWEST_CELLS_TO_A_WAVE: f64 = 3.0;
const MOST_USUAL_CELLS: f64 = 128.0;
/// A body with less of its area dry than this is awash. The top of a cube is just that much.
const AWASH_SHARE: f64 = 1.0 / 6.0;

#[derive(Clone, Debug)]
pub struct Water {
    pub name: Arc<str>,
    pub span: Span,
    pub density: f64,
    /// How strong gravity is, straight down.
    pub gravity: f64,
    pub coefficients: Aerodynamics,
    pub damping: f64,
    /// What is drawn, when calm.
    pub surface: Welded,
    pub materials: Vec<Material>,
    pub tags: Tags,
    up: usize,
    /// The middle of its calm surface.
    center: Vec3,
    /// From its depth to its highest possible crest.
    bounds: Bounds,
    current: Vec3,
    waves: Vec<Wave>,
}

/// One sine wave.
#[derive(Clone, Copy, Debug)]
struct Wave {
    amplitude: f64,
    direction: Vec3,
    /// In radians a metre.
    wavenumber: f64,
    /// In radians a second.
    frequency: f64,
    phase: f64,
}

/// The water at one point. Above the surface it is as at the surface, but for its depth and pressure.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaterSample {
    /// Negative above the surface.
    pub depth: f64,
    /// Above that of the air.
    pub pressure: f64,
    pub velocity: Vec3,
    pub acceleration: Vec3,
}

impl Water {
    /// Whether something with its middle at `point` can be wet, if it reaches so far from there.
    pub fn reaches(&self, point: Vec3, reach: f64) -> bool {
        let mut bounds = self.bounds;
        bounds.max[self.up] += reach;
        bounds.meets(&Bounds { min: point, max: point })
    }

    /// Whether any of it may be so near to a point.
    pub fn is_within(&self, point: Vec3, distance: f64) -> bool {
        self.bounds.meets(&Bounds { min: point, max: point }.grown(distance))
    }

    /// Infinite if it is calm.
    pub fn shortest_wave(&self) -> f64 {
        shortest(&self.waves)
    }

    /// Each wave with its angle at a point.
    fn angles(&self, point: Vec3, time: f64) -> impl Iterator<Item = (&Wave, f64)> {
        let carried = point - self.center - self.current * time;
        self.waves.iter().map(move |wave| {
            let along = wave.direction.dot(&carried);
            (wave, wave.wavenumber * along - wave.frequency * time - wave.phase)
        })
    }

    /// That of the surface over or under a point.
    pub fn height(&self, point: Vec3, time: f64) -> f64 {
        let rises = self.angles(point, time).map(|(wave, angle)| wave.amplitude * libm::cos(angle));
        self.center[self.up] + rises.sum::<f64>()
    }

    /// With no time it is calm and still, as it is while a scene settles.
    ///
    /// A wave's motion fades with depth below the moving surface, not the calm one, so that the
    /// pressure there is exactly that of the air (Wheeler, 1970).
    pub fn sample(&self, point: Vec3, time: Option<f64>) -> WaterSample {
        let height = time.map_or(self.center[self.up], |time| self.height(point, time));
        let (depth, up) = (height - point[self.up], Vec3::ith(self.up, 1.0));
        let (mut sample, mut head) = (WaterSample { depth, ..WaterSample::default() }, depth);
        if let Some(time) = time {
            sample.velocity = self.current;
            for (wave, angle) in self.angles(point, time) {
                let (sin, cos) = libm::sincos(angle);
                let orbit = wave.amplitude * libm::exp(-wave.wavenumber * depth.max(0.0));
                head += (orbit - wave.amplitude) * cos;
                let speed = orbit * wave.frequency;
                sample.velocity += (wave.direction * cos + up * sin) * speed;
                sample.acceleration += (wave.direction * sin - up * cos) * (speed * wave.frequency);
            }
        }
        WaterSample { pressure: self.density * self.gravity * head, ..sample }
    }

    /// The force on each cubic metre that is under the surface, where the water is as in `sample`.
    pub fn buoyancy(&self, sample: &WaterSample) -> Vec3 {
        (Vec3::ith(self.up, self.gravity) + sample.acceleration) * self.density
    }

    /// The force on a square metre at some depth, for each m/s through the water, by which a body
    /// `beam` wide loses energy to waves. Those are about as long as it is wide, and as fast and as
    /// deep as such waves are. It makes them by breaking the surface, so they fade as the share of it
    /// that is `wet` nears 1.
    pub fn wave_damping(&self, beam: f64, depth: f64, wet: f64) -> f64 {
        let speed = (self.gravity * beam).sqrt();
        let piercing = ((1.0 - wet) / AWASH_SHARE).clamp(0.0, 1.0);
        self.damping * self.density * speed * piercing * libm::exp(-depth.max(0.0) / beam)
    }
}

pub(super) fn compile(
    named: &Named,
    written: &scene::Water,
    gravity: Vec3,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Water {
    let axis = context.scene.units.up_axis;
    let (up, level) = (axis.index(), axis.level());
    let weight = (-gravity[up]).max(0.0);
    if weight < (1.0 - 1e-9) * gravity.norm() {
        let text = format!("`{}` lies level, and gravity does not pull straight down", named.name);
        let hint = "remove `gravity_direction`, or set `up_axis`";
        findings.push(Diagnostic::error(named.span, text).hint(hint));
    }
    if written.current[up] != 0.0 {
        let error = Diagnostic::error(written.current.origin, "a `current` must be level");
        findings.push(error.hint("write 0 along the up axis; a `field` can push up or down"));
    }
    let mut waves = Vec::new();
    for (at, train) in written.waves.iter().enumerate().filter(|(_, train)| *train.height > 0.0) {
        if *train.height > STEEPEST * train.length {
            let text = "waves this steep would break, and these do not";
            let hint = "keep `height` under a seventh of `length`";
            findings.push(Diagnostic::warning(train.height.origin, text).hint(hint));
        }
        let stream = context.key.stream(&[&named.name, &format!("/waves~{at}")]);
        waves.extend(sine_waves(train, weight, axis, stream));
    }
    let flat = |[a, b]: [f64; 2]| Vec3::ith(level[0], a) + Vec3::ith(level[1], b);
    let center = flat(written.center) + Vec3::ith(up, written.level);
    let half = flat(written.size) / 2.0;
    let mut bounds = Bounds { min: center - half, max: center + half };
    bounds.min[up] -= written.depth.unwrap_or(f64::INFINITY);
    bounds.max[up] += waves.iter().map(|wave| wave.amplitude).sum::<f64>();
    let sides = [0, 1].map(|side| Vec3::ith(level[side], written.size[side]));
    let cells = cells(named, written, shortest(&waves), findings);
    let mut surface = Lattice::cloth(sides, cells, axis).surface;
    surface.positions.iter_mut().for_each(|position| *position += center);
    Water {
        name: named.name.clone(),
        span: named.span,
        density: written.density,
        gravity: weight,
        coefficients: Aerodynamics { drag: written.drag, lift: Aerodynamics::USUAL_LIFT },
        damping: written.damping,
        surface,
        materials: materials(named, written, context, used, findings),
        tags: Tags::new(&written.labels, "water"),
        up,
        center,
        bounds,
        current: *written.current,
        waves,
    }
}

fn shortest(waves: &[Wave]) -> f64 {
    waves.iter().map(|wave| TAU / wave.wavenumber).fold(f64::INFINITY, f64::min)
}

/// They are equally steep, and together have the energy of one wave of the train's height.
fn sine_waves(train: &scene::Waves, gravity: f64, up: UpAxis, stream: u64) -> Vec<Wave> {
    let share = |at: u64| libm::pow(SHORTEST_SHARE, at as f64 / (train.number - 1).max(1) as f64);
    let total = (0..train.number).map(|at| share(at).powi(2)).sum::<f64>().sqrt();
    let wave = |at: u64| {
        let [aside, delay] = match at {
            0 => [0.0; 2],
            _ => [2 * at, 2 * at + 1].map(|draw| 2.0 * uniform_at(stream, draw) - 1.0),
        };
        let heading = (train.direction + aside * train.spread).to_radians();
        let wavenumber = TAU / (train.length * share(at));
        Wave {
            amplitude: *train.height / 2.0 * share(at) / total,
            direction: turn(up.index(), heading) * Vec3::x(),
            wavenumber,
            frequency: (gravity * wavenumber).sqrt(),
            phase: (train.phase + 180.0 * delay).to_radians(),
        }
    };
    (0..train.number).map(wave).collect()
}

fn cells(
    named: &Named,
    written: &scene::Water,
    shortest_wave: f64,
    findings: &mut Findings,
) -> [u32; 2] {
    let longer = written.size[0].max(written.size[1]);
    let usual = (CELLS_TO_A_WAVE * longer / shortest_wave).ceil().clamp(1.0, MOST_USUAL_CELLS);
    let cells = written.cells.map_or(usual, |cells| cells as f64);
    if cells < FEWEST_CELLS_TO_A_WAVE * longer / shortest_wave {
        let text = format!("`{}` has too few cells to draw its shortest waves", named.name);
        let warning = Diagnostic::warning(named.place_of(&["cells", "size"]), text);
        findings.push(warning.hint("raise `cells`, or lower `size`"));
    }
    written.size.map(|side| (cells * side / longer).round().max(1.0) as u32)
}

/// What the scene leaves out is as on deep, calm water.
fn materials(
    named: &Named,
    written: &scene::Water,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Vec<Material> {
    let mut usual = Material { ior: 1.33, ..Material::plain(Vec3::new(0.01, 0.13, 0.2), 0.1) };
    match written.look.finish.transmission {
        Some(share) if share > 0.0 => usual.color = Vec3::new(0.6, 0.85, 0.9),
        _ if written.look.finish.opacity.is_some() => {}
        _ => (usual.alpha, usual.alpha_mode) = (0.85, AlphaMode::Blend),
    }
    let look = WrittenLook::load(named, &written.look, context, used, findings);
    look.over(&[Some(usual)], 0.0, used, findings)
}
