//! Force mutables.

use std::sync::Arc;

use super::names::Item;
use super::{Body, Compiler, Motion};
use crate::diag::{Diagnostic, Span, Spanned};
use crate::math::Vec3;
use crate::property::AsKeyword;
use crate::scene::{self, Mode, Mutable, Named, Space, Track};

#[derive(Clone, Debug)]
pub struct Force {
    pub name: Arc<str>,
    pub span: Span,
    /// Indices of dynamic bodies.
    pub targets: Vec<usize>,
    /// Its target is a counted entry or a pyramid, however many bodies that has in this variant.
    pub is_on_group: bool,
    /// In N, or m/s² in acceleration mode.
    pub force: Track<Vec3>,
    /// In N m, or rad/s² in acceleration mode.
    pub torque: Track<Vec3>,
    pub enabled: Track<bool>,
    /// Its own frame within its target's.
    pub frame: Motion,
    pub mode: Mode,
    pub space: Space,
    /// Every keyframe's time, in order. Between two, all of the above are smooth.
    pub breaks: Vec<f64>,
}

impl Force {
    pub(super) fn with_breaks(mut self) -> Force {
        let times = self.force.times().chain(self.torque.times()).chain(self.enabled.times());
        self.breaks = times.chain(self.frame.times()).collect();
        self.breaks.sort_by(f64::total_cmp);
        self.breaks.dedup();
        self
    }
}

impl Compiler<'_> {
    pub(super) fn force(
        &mut self,
        named: &Named,
        written: &scene::Force,
        bodies: &[Body],
    ) -> Option<Force> {
        let scene::Force { placing, target, force, torque, enabled, mode, space, animation } =
            written;
        let unit = self.scene.units.meters_per_unit;
        let torque_unit = if *mode == Mode::Force { unit * unit } else { 1.0 };
        let force = self.vector_track("force", force, &animation.force).map(|force| force * unit);
        let torque =
            self.vector_track("torque", torque, &animation.torque).map(|t| t * torque_unit);
        let enabled = animation.enabled.clone().unwrap_or(Track::constant(*enabled));
        self.clock.check_track(&enabled, self.findings);
        let frame = self.motion(placing, &animation.operators.0);
        if self.clock.frames == 1 {
            let text = format!("`{}` has no time to act", named.name);
            self.findings.push(
                Diagnostic::warning(named.span, text).hint("set `simulation_time`, in seconds"),
            );
        }
        let targets = self.targets(target, bodies)?;
        Some(Force {
            name: named.name.clone(),
            span: named.span,
            is_on_group: !matches!(targets[..], [only] if bodies[only].name == target.value || target.contains('/')),
            targets,
            force,
            torque,
            enabled,
            frame,
            mode: *mode,
            space: *space,
            breaks: Vec::new(),
        }.with_breaks())
    }

    fn vector_track(
        &mut self,
        key: &str,
        constant: &Spanned<Vec3>,
        track: &Option<Track<Vec3>>,
    ) -> Track<Vec3> {
        let Some(track) = track else { return Track::constant(**constant) };
        self.clock.check_track(track, self.findings);
        if **constant != Vec3::zeros() && **constant != track.at(0.0) {
            let text = format!("this `{key}` has no effect, since a track replaces it");
            let hint = "remove it, or write a second force if the two should add up";
            self.findings.push(Diagnostic::warning(constant.origin, text).hint(hint));
        }
        track.clone()
    }

    fn targets(&mut self, target: &Spanned<Arc<str>>, bodies: &[Body]) -> Option<Vec<usize>> {
        let mut targets = Vec::new();
        for (named, item) in self.names.find(target, self.findings)? {
            let (what, hint) = match item {
                Item::Bodies(range) if bodies[range.clone()].iter().any(Body::is_dynamic) => {
                    targets.extend(range.filter(|&at| bodies[at].is_dynamic()));
                    continue;
                }
                Item::Bodies(range) => (
                    bodies.get(range.start).map_or("empty", |body| body.role.describe()).to_owned(),
                    format!("give `{}` `physics: rigidbody`", **target),
                ),
                Item::Particles(_) => (
                    "particles".to_owned(),
                    "give the particles a `forces` list of their own".to_owned(),
                ),
                Item::SoftBody(_) => {
                    ("a softbody".to_owned(), "give it a `forces` list of its own".to_owned())
                }
                Item::Other => (
                    format!("a {}", named.mutable.word()),
                    "aim it at a geometry with `physics: rigidbody`".to_owned(),
                ),
            };
            let text = format!(
                "a force needs a rigid body, and `{}` is {what}",
                if matches!(named.mutable, Mutable::Stage(_)) {
                    &target.value
                } else {
                    &named.name
                }
            );
            let error =
                Diagnostic::error(target.origin, text).related(named.span, "it is written here");
            return self.findings.fail(error.hint(hint));
        }
        Some(targets)
    }
}
