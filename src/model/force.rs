//! Force mutables.

use std::ops::Range;
use std::sync::Arc;

use super::names::{Item, Names};
use super::{Body, Clock, Context, MatterId, Model, Motion, anchor, motion};
use crate::diag::{Diagnostic, Findings, Span, Spanned};
use crate::math::Vec3;
use crate::property::AsKeyword;
use crate::scene::{self, Mode, Mutable, Named, Space, Track};

/// Two-point Gauss quadrature on [0, 1], which is exact for the cubics that tracks are made of.
pub(super) const GAUSS_POINTS: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];

#[derive(Clone, Debug)]
pub struct Force {
    pub name: Arc<str>,
    pub span: Span,
    /// Dynamic bodies and soft bodies.
    pub targets: Vec<MatterId>,
    /// Its target is a counted entry or a pyramid, however many bodies that has in this variant.
    pub is_on_group: bool,
    /// In N, or m/s² in acceleration mode.
    pub force: Track<Vec3>,
    /// In N m, or rad/s² in acceleration mode.
    pub torque: Track<Vec3>,
    pub enabled: Track<bool>,
    /// For each target, the point of its own frame that `frame` starts from.
    pub anchors: Vec<Vec3>,
    /// Its own frame within its target's.
    pub frame: Motion,
    pub mode: Mode,
    pub space: Space,
    /// How far it spreads over a soft body, if the scene says.
    pub radius: Option<f64>,
    /// Every keyframe's time, in order. Between two, all of the above are smooth.
    pub breaks: Vec<f64>,
}

impl Force {
    /// The index of each rigid body that it acts on, after its place among the targets.
    pub fn rigid_targets(&self) -> impl Iterator<Item = (usize, usize)> {
        self.targets.iter().enumerate().filter_map(|(target, id)| match *id {
            MatterId::Body(at) => Some((target, at)),
            MatterId::SoftBody(_) | MatterId::Particles(_) => None,
        })
    }

    /// Times within `step`, with weights that sum to 1. Each stretch between keyframes has so many `parts`.
    pub fn samples(&self, step: &Range<f64>, parts: f64) -> Vec<(f64, f64)> {
        samples(&self.breaks, step, parts)
    }

    pub(super) fn with_breaks(mut self) -> Force {
        let times = self.force.times().chain(self.torque.times()).chain(self.enabled.times());
        self.breaks = times.chain(self.frame.times()).collect();
        self.breaks.sort_by(f64::total_cmp);
        self.breaks.dedup();
        self
    }
}

/// The same for any keyframes, whose times `breaks` has in order.
pub(super) fn samples(breaks: &[f64], step: &Range<f64>, parts: f64) -> Vec<(f64, f64)> {
    let first = breaks.partition_point(|&time| time <= step.start);
    let ends =
        breaks[first..].iter().copied().take_while(|&time| time < step.end).chain([step.end]);
    let mut start = step.start;
    let mut samples = Vec::with_capacity(2);
    for end in ends {
        let length = (end - start) / parts;
        let weight = length / (step.end - step.start) / 2.0;
        for part in (0..parts as u32).map(f64::from) {
            samples.extend(GAUSS_POINTS.map(|share| (start + (part + share) * length, weight)));
        }
        start = end;
    }
    samples
}

pub(super) fn compile(
    named: &Named,
    written: &scene::Force,
    model: &Model,
    context: Context,
    names: &Names,
    findings: &mut Findings,
) -> Option<Force> {
    let scene::Force {
        placing,
        target,
        force,
        torque,
        enabled,
        mode,
        space,
        at,
        radius,
        animation,
    } = written;
    let (unit, clock) = (context.scene.units.meters_per_unit, &context.clock);
    let torque_unit = if *mode == Mode::Force { unit * unit } else { 1.0 };
    let force =
        vector_track("force", force, &animation.force, clock, findings).map(|force| force * unit);
    let torque =
        vector_track("torque", torque, &animation.torque, clock, findings).map(|t| t * torque_unit);
    let enabled = animation.enabled.clone().unwrap_or(Track::constant(*enabled));
    clock.check_track(&enabled, findings);
    let frame = motion::compile(placing, &animation.operators.0, clock, findings);
    if clock.frames == 1 {
        let text = format!("`{}` has no time to act", named.name);
        findings
            .push(Diagnostic::warning(named.span, text).hint("set `simulation_time`, in seconds"));
    }
    let targets = targets(target, model, names, findings)?;
    let is_soft = |target: &MatterId| matches!(target, MatterId::SoftBody(_));
    if let Some(radius) = radius.filter(|_| !targets.iter().any(is_soft)) {
        let warning = Diagnostic::warning(radius.origin, "`radius` has no effect on a rigid body");
        findings.push(warning.hint("it spreads a force over a soft body: remove it"));
    }
    let anchor = |&target: &MatterId| {
        anchor::point(*at, target, model, || {
            context.key.generator(&[&named.name, "/at/", target.name(model)])
        })
    };
    Some(Force {
            anchors: targets.iter().map(anchor).collect(),
            name: named.name.clone(),
            span: named.span,
            is_on_group: !matches!(targets[..], [only] if *only.name(model) == *target.value || target.contains('/')),
            targets,
            force,
            torque,
            enabled,
            frame,
            mode: *mode,
            space: *space,
            radius: radius.map(|radius| *radius),
            breaks: Vec::new(),
        }.with_breaks())
}

fn vector_track(
    key: &str,
    constant: &Spanned<Vec3>,
    track: &Option<Track<Vec3>>,
    clock: &Clock,
    findings: &mut Findings,
) -> Track<Vec3> {
    let Some(track) = track else { return Track::constant(**constant) };
    clock.check_track(track, findings);
    if **constant != Vec3::zeros() && **constant != track.at(0.0) {
        let text = format!("this `{key}` has no effect, since a track replaces it");
        let hint = "remove it, or write a second force if the two should add up";
        findings.push(Diagnostic::warning(constant.origin, text).hint(hint));
    }
    track.clone()
}

fn targets(
    target: &Spanned<Arc<str>>,
    model: &Model,
    names: &Names,
    findings: &mut Findings,
) -> Option<Vec<MatterId>> {
    let (bodies, mut targets) = (&model.bodies, Vec::new());
    let mut found = names.find(target, findings)?;
    let can_be_pushed = |(_, item): &(_, Item)| match item {
        Item::Bodies(range) => bodies[range.clone()].iter().any(Body::is_dynamic),
        Item::SoftBody(at) => model.soft_bodies[*at].character.is_none(),
        Item::Particles(_) | Item::Other => false,
    };
    // A stage's name, or a pattern, stands for those of its bodies that can be.
    if found.iter().any(can_be_pushed) {
        found.retain(|it| can_be_pushed(it) || !matches!(it.0.mutable, Mutable::Stage(_)));
    }
    for (named, item) in found {
        let (what, hint) = match item {
            Item::Bodies(range) if bodies[range.clone()].iter().any(Body::is_dynamic) => {
                targets.extend(range.filter(|&at| bodies[at].is_dynamic()).map(MatterId::Body));
                continue;
            }
            Item::Bodies(range)
                if let Some(at) = bodies.get(range.start).and_then(|it| it.mount.carrier) =>
            {
                (
                    format!("a part of `{}`", bodies[at].name),
                    format!("aim it at `{}`", bodies[at].name),
                )
            }
            Item::Bodies(range) => (
                bodies.get(range.start).map_or("empty", |body| body.role.describe()).to_owned(),
                format!("give `{}` `physics: rigidbody`", **target),
            ),
            Item::Particles(_) => (
                "particles".to_owned(),
                "give the particles a `forces` list of their own".to_owned(),
            ),
            Item::SoftBody(at) if model.soft_bodies[at].character.is_some() => (
                "a character".to_owned(),
                "move it with its `animation`, or push what it wears".to_owned(),
            ),
            Item::SoftBody(at) => {
                targets.push(MatterId::SoftBody(at));
                continue;
            }
            Item::Other => (
                format!("a {}", named.mutable.word()),
                "aim it at a geometry with `physics: rigidbody`".to_owned(),
            ),
        };
        let text = format!(
            "a force needs a rigid or soft body, and `{}` is {what}",
            if matches!(named.mutable, Mutable::Stage(_)) { &target.value } else { &named.name }
        );
        let error =
            Diagnostic::error(target.origin, text).related(named.span, "it is written here");
        return findings.fail(error.hint(hint));
    }
    Some(targets)
}
