//! Outcomes, each as an event with no actions that some bodies share.

use std::sync::Arc;

use super::names::Names;
use super::touch::{Touch, bodies_named};
use super::{Context, Events, MatterId, Model, event};
use crate::diag::{Diagnostic, Findings, suggestion};
use crate::scene;
use crate::yaml::Entry;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub name: Arc<str>,
    /// It happens when it first does for any of them.
    pub bodies: Vec<MatterId>,
    /// Just one.
    pub events: Events,
    /// It asks for a touch and nothing more.
    pub is_any_touch: bool,
}

pub(super) fn compile(
    model: &Model,
    context: Context,
    names: &Names,
    findings: &mut Findings,
) -> Vec<Outcome> {
    let settings = &context.scene.settings;
    let known = || settings.outcomes.iter().map(|(entry, _)| &*entry.key);
    for (Entry { key, span, .. }, _) in
        settings.require.iter().flat_map(|require| &require.outcomes)
    {
        if !known().any(|name| name == &**key) {
            let error = Diagnostic::error(*span, format!("`outcomes` has none named `{key}`"));
            findings.push(error.hint(if settings.outcomes.is_empty() {
                "add `outcomes` to the scene".to_owned()
            } else {
                suggestion(key, known())
            }));
        }
    }
    let each = |(entry, written): &(Entry, scene::Outcome)| {
        outcome(entry, written, model, context, names, findings)
    };
    settings.outcomes.iter().filter_map(each).collect()
}

fn outcome(
    entry: &Entry,
    written: &scene::Outcome,
    model: &Model,
    context: Context,
    names: &Names,
    findings: &mut Findings,
) -> Option<Outcome> {
    let scene::Outcome { touching, body, when } = written;
    let watched = body.as_ref().or_else(|| touching.touch.as_ref()?.first());
    let watched = watched.or_else(|| touching.r#break.as_ref()?.first());
    let has_condition = when.is_some() || touching.touch.is_some() || touching.r#break.is_some();
    let Some(watched) = watched.filter(|_| has_condition) else {
        let error =
            Diagnostic::error(entry.span, format!("`{}` needs a body and a condition", entry.key));
        return findings
            .fail(error.hint("write `{touch: [ball, goal]}` or `{body: ball, when: z < 0.1}`"));
    };
    let bodies = bodies_named(watched, names, findings);
    let touch = Touch::of(touching, usize::from(body.is_none()), findings);
    let touch = touch.map(|touch| touch.linked(&bodies, model, names, findings));
    let breaks = touching
        .r#break
        .as_ref()
        .map(|written| super::command::breakable(written, model, names, findings));
    let events = event::of_outcome(
        &entry.key,
        when.as_ref().map(|when| &when.value),
        (touch, breaks),
        context,
    );
    Some(Outcome {
        name: entry.key.clone(),
        bodies,
        events,
        is_any_touch: when.is_none()
            && touching.min_impulse.is_none()
            && touching.r#break.is_none(),
    })
}
