//! Watching rigid and soft bodies, at their centres of mass, for the conditions of their events.

use super::engine::Engine;
use super::formulas::{columns, state};
use super::rigid::body_state;
use crate::expr::formula::{Inputs, Moment, Registers, holds};
use crate::math::{Vec3, place};
use crate::model::{Clock, MatterId, Model};
use crate::recording::TriggeredEvent;

pub(super) struct Triggers<'a> {
    model: &'a Model,
    list: Vec<Trigger>,
    registers: Registers,
    /// All that has fired, on particles too.
    pub fired: Vec<TriggeredEvent>,
    pub has_paused: bool,
}

struct Trigger {
    owner: MatterId,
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
        let owners = MatterId::bodies(model);
        let trigger = |owner: MatterId| Trigger {
            owner,
            before: None,
            has_fired: vec![false; owner.events(model).list.len()],
        };
        let list = owners.map(trigger).filter(|trigger| !trigger.has_fired.is_empty()).collect();
        Triggers {
            model,
            list,
            registers: Registers::default(),
            fired: Vec::new(),
            has_paused: false,
        }
    }

    /// What fires now that `steps` steps are taken.
    pub fn poll(&mut self, steps: u64, engine: &Engine) -> Vec<TriggeredEvent> {
        if steps < self.model.clock.warmup_steps() {
            return Vec::new();
        }
        let moment = moment_after(steps, &self.model.clock, 1);
        let mut fired = Vec::new();
        let has_appeared = |trigger: &&mut Trigger| {
            trigger.owner.spawn(self.model).is_none_or(|step| step <= steps)
        };
        for Trigger { owner, before, has_fired } in self.list.iter_mut().filter(has_appeared) {
            let (now, mass) = match *owner {
                MatterId::Body(at) => {
                    let (state, inertia) =
                        (body_state(engine, at, moment.time), self.model.bodies[at].inertia);
                    ([place(&state.pose, inertia.center), state.velocity], inertia.mass)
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
            let events = owner.events(self.model);
            let results = events.tape.run(&events.tape.at(&moment), &inputs, &mut self.registers);
            let due: Vec<usize> = (0..has_fired.len())
                .filter(|&e| !has_fired[e] && holds(results.of(e)[0]))
                .collect();
            for event in due {
                fired.push(TriggeredEvent { step: steps, owner: *owner, particle: 0, event });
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
