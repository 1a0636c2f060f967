//! The contact that an event or an outcome waits for.

use std::sync::Arc;

use super::names::{Item, Names};
use super::{MatterId, Model, Role};
use crate::diag::{Diagnostic, Findings, Spanned};
use crate::property::AsKeyword;
use crate::scene::Touching;

#[derive(Clone, Debug)]
pub struct Touch {
    names: Vec<Spanned<Arc<str>>>,
    /// In order. Any one will do. It is empty until all bodies are known.
    pub others: Vec<MatterId>,
    /// In N s.
    pub min_impulse: f64,
}

impl Touch {
    /// With those of the written names that come after the first `skipped`.
    pub(super) fn of(written: &Touching, skipped: usize, findings: &mut Findings) -> Option<Touch> {
        let Some(names) = &written.touch else {
            let origin = written.min_impulse?.origin;
            return findings.fail(
                Diagnostic::error(origin, "`min_impulse` needs `touch`")
                    .hint("name what is to be touched"),
            );
        };
        if names.len() <= skipped {
            let hint = "an event takes `touch: floor`, and an outcome `touch: [ball, floor]`";
            return findings.fail(
                Diagnostic::error(names.origin, "`touch` does not name what is touched").hint(hint),
            );
        }
        let min_impulse = written.min_impulse.map_or(0.0, |impulse| *impulse);
        Some(Touch { names: names[skipped..].to_vec(), others: Vec::new(), min_impulse })
    }

    /// `owners` are those that wait for it.
    pub(super) fn linked(
        &self,
        owners: &[MatterId],
        model: &Model,
        names: &Names,
        findings: &mut Findings,
    ) -> Touch {
        let mut others =
            Vec::from_iter(self.names.iter().flat_map(|name| bodies_named(name, names, findings)));
        others.sort_unstable();
        others.dedup();
        let role = |body: &MatterId| {
            if let MatterId::Body(at) = *body { Some(model.bodies[at].role) } else { None }
        };
        let all = || owners.iter().chain(&others);
        let at = self.names[0].origin;
        if let Some(drawn) = all().find(|body| matches!(role(body), Some(Role::Drawn))) {
            let error = Diagnostic::error(
                at,
                format!("`{}` is only drawn, so nothing touches it", drawn.name(model)),
            );
            findings.push(error.hint("give it `physics: collision`, or test a place with `when`"));
        } else if owners.len() == 1 && owners == others {
            findings.push(
                Diagnostic::error(at, "a body is never said to touch itself").hint("name another"),
            );
        } else if !owners.is_empty()
            && !others.is_empty()
            && all().all(|body| matches!(role(body), Some(Role::Static | Role::Kinematic)))
            && all().all(
                |body| !matches!(body, MatterId::Body(at) if model.bodies[*at].breakable.is_some()),
            )
        {
            let error = Diagnostic::error(
                at,
                "static and kinematic bodies pass through each other, and never touch",
            );
            findings.push(error.hint("give one of them `physics: rigidbody`"));
        }
        Touch { others, ..self.clone() }
    }
}

/// There are none after a mistake, or if a twin or `--set` has removed it.
pub(super) fn bodies_named(
    name: &Spanned<Arc<str>>,
    names: &Names,
    findings: &mut Findings,
) -> Vec<MatterId> {
    let mut bodies = Vec::new();
    let found = if names.is_removed(name) { None } else { names.find(name, findings) };
    for (named, item) in found.into_iter().flatten() {
        match item {
            Item::Bodies(range) => bodies.extend(range.map(MatterId::Body)),
            Item::SoftBody(at) => bodies.push(MatterId::SoftBody(at)),
            Item::Particles(_) | Item::Other => {
                let text = format!(
                    "this takes a rigid or soft body, and `{}` is of type `{}`",
                    named.name,
                    named.mutable.word()
                );
                findings.push(
                    Diagnostic::error(name.origin, text).hint("name a geometry or a soft body"),
                );
            }
        }
    }
    bodies
}

/// Finds what the events of all bodies wait to touch.
pub(super) fn link_events(model: &mut Model, names: &Names, findings: &mut Findings) {
    for owner in MatterId::all(model) {
        for at in 0..owner.events(model).list.len() {
            let Some(touch) = &owner.events(model).list[at].touch else { continue };
            let linked = Some(touch.linked(&[owner], model, names, findings));
            match owner {
                MatterId::Body(body) => model.bodies[body].events.list[at].touch = linked,
                MatterId::SoftBody(body) => model.soft_bodies[body].events.list[at].touch = linked,
                MatterId::Particles(_) => {
                    let error = Diagnostic::error(
                        touch.names[0].origin,
                        "the contacts of particles are not followed",
                    );
                    findings.push(error.hint("test their place with `when`, as in \"z < 0.01\""));
                }
            }
        }
    }
}
