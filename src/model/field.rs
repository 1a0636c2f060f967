//! Fields: pushes that fill space.

use std::ops::Range;

use super::force::samples;
use super::names::{Item, Names};
use super::{Context, MatterId, Model, Motion, MotionModel, motion, wind};
use crate::diag::{Diagnostic, Findings};
use crate::expr::formula::Tape;
use crate::math::{Bounds, Vec3, smoothstep};
use crate::scene::{self, Falloff, FieldKind, FieldMode, Mutable, Named, Scene, Track};

#[derive(Clone, Debug)]
pub struct Field {
    pub shape: FieldShape,
    pub mode: FieldMode,
    /// In m/s², N or Pa. An explosion's is that times seconds.
    pub strength: Track<f64>,
    pub enabled: Track<bool>,
    pub frame: Motion,
    /// The share of speed lost in a second, where it has its full strength.
    pub drag: f64,
    /// It may be infinite.
    pub radius: f64,
    pub core_radius: f64,
    falloff: Falloff,
    region: Vec<Bounds>,
    pub turbulence: f64,
    pub turbulence_scale: f64,
    pub gust_origins: [Vec3; 3],
    /// In order. `None` is all that can be pushed.
    targets: Option<Vec<MatterId>>,
    /// The times of the keyframes of `strength` and `enabled`, in order.
    breaks: Vec<f64>,
}

/// Which way a field pushes, in its own axes.
#[derive(Clone, Debug)]
pub enum FieldShape {
    Explosion { time: f64, duration: f64 },
    Vortex { inflow: f64, updraft: f64 },
    Attractor,
    Formula(Tape),
}

impl Field {
    /// `matter` must be something that can be pushed.
    pub fn acts_on(&self, matter: MatterId) -> bool {
        self.targets.as_ref().is_none_or(|targets| targets.binary_search(&matter).is_ok())
    }

    /// The share of its strength at a point of its own frame, which is `distance` from its middle.
    pub fn weight(&self, point: Vec3, distance: f64) -> f64 {
        let holds = |region: &Bounds| region.meets(&Bounds { min: point, max: point });
        // A frame that is scaled to nothing has no finite points.
        let is_within = distance <= self.radius && distance.is_finite();
        if !is_within || !(self.region.is_empty() || self.region.iter().any(holds)) {
            return 0.0;
        }
        let left = || (self.radius - distance) / (self.radius - self.core_radius);
        match self.falloff {
            _ if distance <= self.core_radius => 1.0,
            Falloff::Constant => 1.0,
            Falloff::Linear => left(),
            Falloff::Smooth => smoothstep(left()),
            Falloff::InverseSquare => (self.core_radius / distance).powi(2),
        }
    }

    /// Times within `step`, with weights that sum to 1.
    pub fn samples(&self, step: &Range<f64>) -> Vec<(f64, f64)> {
        samples(&self.breaks, step, 1.0)
    }

    /// The times at which it changes, as far as they are known.
    pub(super) fn times(&self) -> impl Iterator<Item = f64> {
        let blast = match self.shape {
            FieldShape::Explosion { time, duration } => Some(time + duration),
            _ => None,
        };
        self.breaks.iter().copied().chain(self.frame.times()).chain(blast)
    }
}

impl Model {
    /// Whether an event can switch a field, so that its pushes are not known ahead.
    pub fn has_switched_fields(&self) -> bool {
        let mut events = MatterId::all(self).flat_map(|owner| &owner.events(self).list);
        events.any(|event| !event.field_switches.is_empty())
    }
}

impl MatterId {
    /// Whether forces move it, or can break it.
    pub fn can_be_pushed(self, model: &Model) -> bool {
        match self {
            MatterId::Body(at) => {
                model.bodies[at].is_dynamic() || model.bodies[at].breakable.is_some()
            }
            MatterId::SoftBody(at) => model.soft_bodies[at].character.is_none(),
            MatterId::Particles(at) => {
                matches!(model.particles[at].motion_model, MotionModel::Forces(_))
            }
        }
    }
}

/// The indices that the fields of this name will have.
pub(super) fn indices_of(name: &str, scene: &Scene) -> Vec<usize> {
    let fields = scene.mutables.iter().filter(|named| matches!(named.mutable, Mutable::Field(_)));
    fields.enumerate().filter(|(_, field)| field.is_called(name)).map(|(at, _)| at).collect()
}

pub(super) fn compile(
    named: &Named,
    written: &scene::Field,
    model: &Model,
    context: Context,
    names: &Names,
    findings: &mut Findings,
) -> Field {
    let (animation, clock) = (&written.animation, &context.clock);
    let strength = strength(written, context, findings);
    let enabled = animation.enabled.clone().unwrap_or(Track::constant(written.enabled));
    clock.check_track(&enabled, findings);
    let mut breaks: Vec<f64> = strength.times().chain(enabled.times()).collect();
    breaks.sort_by(f64::total_cmp);
    breaks.dedup();
    let (shape, drag) = shape(named, &written.kind, context, findings);
    let (falloff, core_radius) = falloff(written, findings);
    Field {
        shape,
        mode: written.mode,
        strength,
        enabled,
        frame: motion::compile(&written.placing, &animation.operators.0, clock, findings),
        drag,
        radius: written.radius.map_or(f64::INFINITY, |radius| *radius),
        core_radius,
        falloff,
        region: written.region.iter().map(|region| region.value).collect(),
        turbulence: written.turbulence,
        turbulence_scale: written.turbulence_scale,
        gust_origins: wind::gust_origins(named, context),
        targets: targets(named, written, model, context.scene, names, findings),
        breaks,
    }
}

fn strength(written: &scene::Field, context: Context, findings: &mut Findings) -> Track<f64> {
    let constant = written.strength;
    let track = written.animation.strength.clone().unwrap_or(Track::constant(*constant));
    context.clock.check_track(&track, findings);
    if !constant.origin.is_default() && *constant != track.at(0.0) {
        let text = "this `strength` has no effect, since a track replaces it";
        findings.push(Diagnostic::warning(constant.origin, text).hint("remove it"));
    }
    let unit = context.scene.units.meters_per_unit;
    let unit = if written.mode == FieldMode::Pressure { 1.0 / unit } else { unit };
    track.map(|strength| strength * unit)
}

/// With its drag.
fn shape(
    named: &Named,
    kind: &FieldKind,
    context: Context,
    findings: &mut Findings,
) -> (FieldShape, f64) {
    match kind {
        FieldKind::Explosion(scene::Explosion { time, duration }) => {
            let end = *context.scene.settings.simulation_time;
            if **time >= end {
                let text =
                    format!("`{}` never goes off, since the clip ends at {end} s", named.name);
                let warning = Diagnostic::warning(named.place_of(&["time"]), text);
                findings.push(warning.hint("lengthen `simulation_time`"));
            }
            (FieldShape::Explosion { time: **time, duration: *duration }, 0.0)
        }
        &FieldKind::Vortex(scene::Vortex { inflow, updraft, drag }) => {
            (FieldShape::Vortex { inflow, updraft }, drag)
        }
        FieldKind::Attractor(attractor) => (FieldShape::Attractor, attractor.drag),
        FieldKind::Formula(formulas) => {
            let tape = context.formulas().tape([&named.name, "/vec"], &formulas.vec, 1.0);
            (FieldShape::Formula(tape), 0.0)
        }
    }
}

/// With the radius at which it begins.
fn falloff(written: &scene::Field, findings: &mut Findings) -> (Falloff, f64) {
    let usual = if written.radius.is_some() { Falloff::Smooth } else { Falloff::Constant };
    let falloff = written.falloff.map_or(usual, |falloff| *falloff);
    if let (Some(fades), None) = (written.falloff, written.radius)
        && matches!(falloff, Falloff::Linear | Falloff::Smooth)
    {
        let error = Diagnostic::error(fades.origin, "this `falloff` needs a `radius` to end at");
        findings.push(error.hint("add one, or write `inverse_square`"));
    }
    if let Some((core, radius)) = written.core_radius.zip(written.radius)
        && *core > *radius
    {
        let error = Diagnostic::error(core.origin, "`core_radius` is larger than `radius`");
        findings.push(error.hint("the field fades from the first to the second"));
    }
    let usual = if falloff == Falloff::InverseSquare { 1.0 } else { 0.0 };
    (falloff, written.core_radius.map_or(usual, |core| *core))
}

fn targets(
    named: &Named,
    written: &scene::Field,
    model: &Model,
    scene: &Scene,
    names: &Names,
    findings: &mut Findings,
) -> Option<Vec<MatterId>> {
    const HINT: &str = "a field pushes rigid bodies, soft bodies and particles that have mass";
    let Some(wanted) = written.targets.as_ref().filter(|wanted| !wanted.is_empty()) else {
        let is_felt = written.targets.is_none()
            && MatterId::all(model).any(|matter| matter.can_be_pushed(model));
        if !is_felt && scene.broken.is_empty() && !findings.has_errors() {
            let text = format!("nothing feels `{}`", named.name);
            findings.push(Diagnostic::warning(named.span, text).hint(HINT));
        }
        return written.targets.as_ref().map(|_| Vec::new());
    };
    let mut targets = Vec::new();
    for name in wanted.iter().filter(|name| !names.is_removed(name)) {
        let Some(found) = names.find(name, findings) else { continue };
        let matter = found.into_iter().flat_map(|(_, item)| match item {
            Item::Bodies(range) => range.map(MatterId::Body).collect(),
            Item::SoftBody(at) => vec![MatterId::SoftBody(at)],
            Item::Particles(at) => vec![MatterId::Particles(at)],
            Item::Other => Vec::new(),
        });
        let known = targets.len();
        targets.extend(matter.filter(|matter| matter.can_be_pushed(model)));
        if targets.len() == known {
            let text = format!("`{}` cannot push `{}`", named.name, name.value);
            findings.push(Diagnostic::error(name.origin, text).hint(HINT));
        }
    }
    targets.sort_unstable();
    Some(targets)
}
