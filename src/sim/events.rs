//! Watching rigid and soft bodies, at their centres of mass, for the conditions of events and outcomes.

use std::collections::{HashMap, VecDeque};

use super::contact_log::{ContactLog, LONGEST_GAP};
use super::engine::Engine;
use super::formulas::{columns, state};
use super::rigid::center_of_mass;
use crate::expr::formula::{Inputs, Moment, Registers, holds};
use crate::math::Vec3;
use crate::model::{Clock, Events, MatterId, Model, Touch};
use crate::recording::TriggeredEvent;

pub(super) struct Triggers<'a> {
    model: &'a Model,
    list: Vec<Trigger<'a>>,
    registers: Registers,
    /// For each body that waits for a touch, its contacts of late: with what, when, and the impulse.
    touches: HashMap<MatterId, VecDeque<(MatterId, f64, f64)>>,
    /// All that has fired, on particles too.
    pub fired: Vec<TriggeredEvent>,
    pub outcome_times: Vec<Option<f64>>,
    pub has_paused: bool,
}

struct Trigger<'a> {
    owner: MatterId,
    events: &'a Events,
    /// The outcome that it watches for, in place of the body's own events.
    outcome: Option<usize>,
    /// Position and velocity one step ago.
    before: Option<[Vec3; 2]>,
    has_fired: Vec<bool>,
}

/// The moment at which conditions are tested once `steps` steps are taken.
pub(super) fn moment_after(steps: u64, clock: &Clock, number: usize) -> Moment {
    let [time, time_before] = [steps, steps.saturating_sub(1)].map(|step| clock.step_time(step));
    Moment { time, time_before, number, step: steps }
}

impl<'a> Triggers<'a> {
    pub fn new(model: &'a Model) -> Triggers<'a> {
        let own = MatterId::bodies(model).map(|owner| (owner, owner.events(model), None));
        let outcomes = model.outcomes.iter().enumerate();
        let watched = outcomes
            .flat_map(|(at, it)| it.bodies.iter().map(move |&body| (body, &it.events, Some(at))));
        let trigger = |(owner, events, outcome): (MatterId, &'a Events, Option<usize>)| Trigger {
            owner,
            events,
            outcome,
            before: None,
            has_fired: vec![false; events.list.len()],
        };
        let list = Vec::from_iter(
            own.chain(watched).map(trigger).filter(|trigger| !trigger.has_fired.is_empty()),
        );
        let waiting = list
            .iter()
            .filter(|trigger| trigger.events.list.iter().any(|event| event.touch.is_some()));
        Triggers {
            model,
            touches: waiting.map(|trigger| (trigger.owner, VecDeque::new())).collect(),
            list,
            registers: Registers::default(),
            fired: Vec::new(),
            outcome_times: vec![None; model.outcomes.len()],
            has_paused: false,
        }
    }

    /// Takes in the contacts of the step that has ended at `time`.
    pub fn note_touches(&mut self, contacts: &ContactLog, time: f64) {
        if self.touches.is_empty() {
            return;
        }
        for recent in self.touches.values_mut() {
            recent.retain(|&(_, then, _)| time - then <= LONGEST_GAP);
        }
        let whole = |of: MatterId| {
            if let MatterId::Body(at) = of { MatterId::Body(self.model.whole_of(at)) } else { of }
        };
        for (owners, time, impulse) in contacts.touches() {
            let [a, b] = owners.map(whole);
            if a == b {
                continue;
            }
            for (owner, other) in [(a, b), (b, a)] {
                self.touches
                    .get_mut(&owner)
                    .into_iter()
                    .for_each(|recent| recent.push_back((other, time, impulse)));
            }
        }
    }

    /// What fires now that `steps` steps are taken. `breaks` has the bodies that have broken, with the times.
    pub fn poll(
        &mut self,
        steps: u64,
        breaks: &[(usize, f64)],
        engine: &Engine,
    ) -> Vec<TriggeredEvent> {
        if steps < self.model.clock.warmup_steps() {
            return Vec::new();
        }
        let moment = moment_after(steps, &self.model.clock, 1);
        let mut fired = Vec::new();
        let is_live = |trigger: &&mut Trigger| {
            trigger.owner.spawn(self.model).is_none_or(|step| step <= steps)
                && trigger.has_fired.contains(&false)
        };
        for Trigger { owner, events, outcome, before, has_fired } in
            self.list.iter_mut().filter(is_live)
        {
            let (now, mass) = match *owner {
                MatterId::Body(at) => {
                    (center_of_mass(engine, at, moment.time), self.model.bodies[at].inertia.mass)
                }
                MatterId::SoftBody(at) => {
                    (engine.soft_body(at).center(), engine.soft_body(at).body().mass)
                }
                MatterId::Particles(_) => unreachable!("particles watch themselves"),
            };
            let [now, before] =
                [now, before.replace(now).unwrap_or(now)].map(|pair| pair.map(|v| columns(&[v])));
            let inputs = Inputs {
                first: 0,
                length: 1,
                now: state(&now),
                before: state(&before),
                mass: &[mass],
            };
            let results = events.tape.run(&events.tape.at(&moment), &inputs, &mut self.registers);
            let has_broken =
                |wanted: &Vec<usize>| breaks.iter().any(|(body, _)| wanted.contains(body));
            let time_of = |event: usize| match &events.list[event].touch {
                _ if !events.list[event].breaks.as_ref().is_none_or(has_broken) => None,
                Some(touch) => time_of_touch(touch, &self.touches[&*owner], moment.time_before),
                None => Some(moment.time),
            };
            let due = (0..has_fired.len()).filter(|&e| !has_fired[e] && holds(results.of(e)[0]));
            for (event, time) in
                Vec::from_iter(due.filter_map(|event| Some((event, time_of(event)?))))
            {
                match *outcome {
                    Some(at) => {
                        self.outcome_times[at] =
                            Some(self.outcome_times[at].map_or(time, |old| old.min(time)))
                    }
                    None => fired.push(TriggeredEvent {
                        step: steps,
                        owner: *owner,
                        particle: 0,
                        event,
                    }),
                }
                has_fired[event] = true;
                // Nothing more can happen to what is gone.
                if events.list[event].removes {
                    has_fired.fill(true);
                }
            }
        }
        fired
    }
}

/// When it happened, if that was in the step from `start` on.
fn time_of_touch(
    touch: &Touch,
    recent: &VecDeque<(MatterId, f64, f64)>,
    start: f64,
) -> Option<f64> {
    let mut sum = 0.0;
    let mut wanted = recent.iter().filter(|(other, ..)| touch.others.binary_search(other).is_ok());
    wanted.find_map(|&(_, time, impulse)| {
        sum += impulse;
        (time >= start && sum >= touch.min_impulse).then_some(time)
    })
}
