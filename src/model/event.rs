//! Events: conditions on one tape, and what each sets off.

use std::sync::Arc;

use super::names::{is_broken, unknown_name};
use super::{Context, Touch};
use crate::diag::{Diagnostic, Findings, Spanned};
use crate::expr::formula::{Formula, Tape, TapeBuilder};
use crate::math::Vec3;
use crate::scene::{self, Action, Command, Mutable, Named, Scene};

type Name = Spanned<Arc<str>>;

/// The events of one mutable. The tape has one result for each, which is not zero when it fires.
#[derive(Clone, Debug, Default)]
pub struct Events {
    pub tape: Tape,
    pub list: Vec<Event>,
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub name: Arc<str>,
    /// What must also hold, besides its result on the tape.
    pub touch: Option<Touch>,
    pub pauses: bool,
    pub removes: bool,
    pub color: Option<Vec3>,
    /// Indices of forces, each with whether it is switched on.
    pub switches: Vec<(usize, bool)>,
    /// The same for fields.
    pub field_switches: Vec<(usize, bool)>,
    /// The rigid bodies of which one must have broken too, and what it does to which. Both are found
    /// from what is written, once all bodies are known.
    pub breaks: Option<Vec<usize>>,
    pub commands: Vec<(Command, usize)>,
    pub(super) written_breaks: Option<Vec<Name>>,
    pub(super) written_commands: Vec<(Spanned<Command>, Option<Name>)>,
}

pub(super) fn compile(
    owner: &str,
    events: &[scene::Event],
    context: Context,
    findings: &mut Findings,
) -> Events {
    let mut builder = TapeBuilder::new(context.scene.units.meters_per_unit);
    let (mut terms, mut list) = (Vec::new(), Vec::new());
    let fields_named = |name: &str| super::field::indices_of(name, context.scene);
    for (at, written) in events.iter().enumerate() {
        let Some(condition) = condition(written, findings) else { continue };
        terms.push(
            builder.condition(&condition, context.key.stream(&[owner, &format!("/events~{at}")])),
        );
        let name = written.name.value.clone();
        let mut event =
            Event { name, touch: Touch::of(&written.touching, 0, findings), ..Event::default() };
        event.written_breaks = written.touching.r#break.clone();
        for action in &written.actions {
            match action {
                Action::Command(command, name) => {
                    event.written_commands.push((*command, name.clone()))
                }
                Action::Pause => event.pauses = true,
                Action::Remove => event.removes = true,
                Action::ChangeColor(color) => event.color = Some(*color),
                Action::Switch(name, is_on) if !fields_named(name).is_empty() => {
                    event.field_switches.extend(fields_named(name).iter().map(|&at| (at, *is_on)));
                }
                Action::Switch(name, is_on) => {
                    event.switches.extend(
                        forces_named(name, context.scene, findings)
                            .into_iter()
                            .map(|at| (at, *is_on)),
                    );
                }
            }
        }
        list.push(event);
    }
    Events { tape: builder.finish(&terms), list }
}

pub(super) fn of_outcome(
    name: &Arc<str>,
    when: Option<&Formula>,
    (touch, breaks): (Option<Touch>, Option<Vec<usize>>),
    context: Context,
) -> Events {
    let mut builder = TapeBuilder::new(context.scene.units.meters_per_unit);
    let term = builder.condition(
        when.unwrap_or(&Formula::constant(1.0)),
        context.key.stream(&["outcomes/", name]),
    );
    Events {
        tape: builder.finish(&[term]),
        list: vec![Event { name: name.clone(), touch, breaks, ..Event::default() }],
    }
}

fn condition(event: &scene::Event, findings: &mut Findings) -> Option<Formula> {
    event.condition().or_else(|| {
        let text = format!("`{}` needs one condition", event.name.value);
        let error = Diagnostic::error(event.name.origin, text);
        findings.fail(error.hint(
            "give it either `when` or up to 400 `conditions`; `touch` may stand alone or join one",
        ))
    })
}

/// Forces are compiled after what refers to them here, but in this order.
fn forces_named(name: &Spanned<Arc<str>>, scene: &Scene, findings: &mut Findings) -> Vec<usize> {
    let is_force = |named: &&Named| matches!(named.mutable, Mutable::Force(_));
    let forces = || scene.mutables.iter().filter(is_force);
    let found: Vec<usize> =
        forces().enumerate().filter(|(_, f)| f.is_called(name)).map(|(at, _)| at).collect();
    if found.is_empty() && !is_broken(scene, name) {
        let mut error = unknown_name(name, forces().map(|force| &*force.name));
        error.text = format!("no force or field is named `{}`", name.value);
        findings.push(error);
    }
    found
}
