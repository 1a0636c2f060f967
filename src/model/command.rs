//! The rigid bodies that events release, wake and break, and those whose break they wait for.

use std::sync::Arc;

use super::names::Names;
use super::touch::bodies_named;
use super::{Body, MatterId, Model};
use crate::diag::{Diagnostic, Findings, Origin, Spanned};
use crate::scene::Command;

/// Those of some bodies that a command can act on. It is a mistake if there are none.
fn able(
    command: Command,
    (all, at): (&[MatterId], Origin),
    model: &Model,
    findings: &mut Findings,
) -> Vec<usize> {
    let (can, key): (fn(&Body) -> bool, _) = match command {
        Command::Release => (|body| body.is_released, "release: event"),
        Command::Wake => (|body| body.is_asleep, "asleep: true"),
        Command::Break => (|body| body.breakable.is_some(), "fracture: {}"),
    };
    let rigid =
        all.iter().filter_map(|id| if let MatterId::Body(at) = *id { Some(at) } else { None });
    let able = Vec::from_iter(rigid.filter(|&at| can(&model.bodies[at])));
    if let (Some(first), true) = (all.first(), able.is_empty()) {
        let (name, lacking) = (first.name(model), key.split(':').next().unwrap_or(key));
        let error = Diagnostic::error(
            at,
            format!("this needs a rigid body with `{lacking}`, and `{name}` is none"),
        );
        findings.push(error.hint(format!("name a geometry, and give it `{key}`")));
    }
    able
}

/// The bodies with those names, which must be able to break.
pub(super) fn breakable(
    written: &[Spanned<Arc<str>>],
    model: &Model,
    names: &Names,
    findings: &mut Findings,
) -> Vec<usize> {
    let mut of = |name: &Spanned<Arc<str>>| {
        let all = bodies_named(name, names, findings);
        able(Command::Break, (&all, name.origin), model, findings)
    };
    written.iter().flat_map(&mut of).collect()
}

pub(super) fn link_events(model: &mut Model, names: &Names, findings: &mut Findings) {
    for owner in MatterId::all(model) {
        for at in 0..owner.events(model).list.len() {
            let (event, mut commands) = (&owner.events(model).list[at], Vec::new());
            for (command, name) in &event.written_commands {
                let all =
                    name.as_ref().map_or(vec![owner], |name| bodies_named(name, names, findings));
                commands.extend(
                    able(**command, (&all, command.origin), model, findings)
                        .into_iter()
                        .map(|at| (**command, at)),
                );
            }
            let breaks = event
                .written_breaks
                .as_ref()
                .map(|written| breakable(written, model, names, findings));
            if let (MatterId::Particles(_), Some([name, ..])) =
                (owner, event.written_breaks.as_deref())
            {
                let error = Diagnostic::error(name.origin, "particles cannot wait for a break");
                findings.push(error.hint("put the event on a body"));
            }
            let event = match owner {
                MatterId::Body(body) => &mut model.bodies[body].events.list[at],
                MatterId::SoftBody(body) => &mut model.soft_bodies[body].events.list[at],
                MatterId::Particles(system) => &mut model.particles[system].events.list[at],
            };
            (event.commands, event.breaks) = (commands, breaks);
        }
    }
    let events = MatterId::all(model).flat_map(|owner| &owner.events(model).list);
    let released = Vec::from_iter(
        events
            .flat_map(|event| &event.commands)
            .filter(|it| it.0 == Command::Release)
            .map(|it| it.1),
    );
    for (at, body) in model.bodies.iter().enumerate().filter(|(_, body)| body.is_released) {
        if body.is_kinematic.as_ref().is_some_and(|track| track.at(f64::MAX))
            && !released.contains(&at)
        {
            let warning =
                Diagnostic::warning(body.span, format!("no event releases `{}`", body.name));
            findings
                .push(warning.hint(
                    "add the action `{release: NAME}` to an event, or give `release` a time",
                ));
        }
    }
}
