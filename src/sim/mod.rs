//! The simulate stage: a [`Model`] to a [`Recording`](crate::recording::Recording).
//!
//! `rigid`, `soft`, `cloth` and `particles` are the kinds of [`Matter`]. They share one clock and one
//! [`Engine`], which is the adapter around rapier. [`Simulation::step`] lists a step's phases.

mod broad_phase;
mod cloth;
mod collision;
mod contact_log;
mod engine;
mod events;
mod fallen;
pub mod formulas;
mod joint_frames;
mod live;
mod matter;
mod particles;
mod rebound;
mod recorder;
mod rest;
mod rigid;
mod shapes;
mod skin_point;
mod soft;
mod state;
mod surroundings;
mod threads;

use std::ops::Range;

pub use live::Drive;
pub use recorder::{first_breaks, no_room, simulate};

use crate::diag::{Diagnostic, Span};
use crate::model::{MatterId, Model};
use crate::threads::ThreadPool;
use cloth::ClothSolver;
use contact_log::ContactLog;
use engine::Engine;
use events::Triggers;
use matter::{Matter, StepContext};
use particles::{Particles, STEPS_AT_ONCE};
use rebound::Rebounds;
use rest::RestDetector;
use rigid::RigidBodies;
use soft::SoftBodies;
use surroundings::FieldSwitches;

/// Why a variant stopped.
pub type SimulationError = Box<Diagnostic>;

pub struct Simulation<'a> {
    pool: ThreadPool,
    engine: Engine<'a>,
    matter: MatterSolvers<'a>,
    triggers: Triggers<'a>,
    fields: FieldSwitches,
    contacts: ContactLog,
    rebounds: Rebounds,
    rest: RestDetector,
    /// The bodies that have yet to appear, each with its step, the next one last.
    spawns: Vec<(u64, MatterId)>,
    /// How many steps have been taken.
    steps: u64,
}

struct MatterSolvers<'a> {
    rigid: RigidBodies<'a>,
    soft: SoftBodies,
    cloth: ClothSolver<'a>,
    particles: Particles<'a>,
}

impl MatterSolvers<'_> {
    /// Cloth and then particles come last, since they meet the others where those have gone.
    fn each(&mut self) -> [&mut dyn Matter; 4] {
        [&mut self.rigid, &mut self.soft, &mut self.cloth, &mut self.particles]
    }
}

impl<'a> Simulation<'a> {
    /// It stands at the start of any warm-up, having settled.
    pub fn new(model: &'a Model) -> Result<Simulation<'a>, SimulationError> {
        let [pool, engine_pool] = threads::pools(model)?;
        pool.clone().run(|| {
            let engine = Engine::new(model, engine_pool);
            let matter = MatterSolvers {
                rigid: RigidBodies::new(&engine),
                soft: SoftBodies::new(model),
                cloth: ClothSolver::new(model),
                particles: Particles::new(model),
            };
            let spawns = MatterId::bodies(model).filter_map(|id| Some((id.spawn(model)?, id)));
            let mut spawns: Vec<_> = spawns.collect();
            spawns.sort_unstable_by(|a, b| b.cmp(a));
            let mut simulation = Simulation {
                pool,
                engine,
                matter,
                spawns,
                triggers: Triggers::new(model),
                fields: FieldSwitches::new(model),
                contacts: ContactLog::default(),
                rebounds: Rebounds::default(),
                rest: RestDetector::default(),
                steps: 0,
            };
            simulation.matter.cloth.ease_in(&mut simulation.engine)?;
            simulation.settle()?;
            simulation.between_steps();
            Ok(simulation)
        })
    }

    pub fn time(&self) -> f64 {
        self.engine.model.clock.step_time(self.steps)
    }

    /// Takes some steps, which must not pass one that is to be recorded.
    pub fn advance(&mut self, count: u64) -> Result<(), SimulationError> {
        let end = self.steps + count;
        self.pool.clone().run(|| {
            while self.steps < end {
                let batch = self.steps..end.min(self.steps + STEPS_AT_ONCE);
                for index in batch.clone() {
                    let span = self.time()..self.engine.model.clock.step_time(index + 1);
                    let fields = self.fields.active(self.engine.model, index, &span);
                    self.step(&StepContext {
                        index: Some(index),
                        span,
                        batch: batch.clone(),
                        fields,
                    })?;
                    self.steps += 1;
                    self.between_steps();
                }
            }
            Ok(())
        })
    }

    fn step(&mut self, step: &StepContext) -> Result<(), SimulationError> {
        let Simulation { engine, matter, contacts, rebounds, triggers, .. } = self;
        rebounds.begin_step(engine);
        matter.each().into_iter().for_each(|solver| solver.prepare(engine, step));
        engine.step(&step.span, step.index.is_none())?;
        matter.each().into_iter().try_for_each(|solver| solver.advance(engine, step))?;
        matter.cloth.relieve_supports(engine, matter.rigid.impacts());
        let touches = matter.cloth.touches();
        rebounds.end_step(engine, &touches);
        contacts.note(engine, matter.rigid.impacts(), &touches, &step.span);
        triggers.note_touches(contacts, step.span.end);
        matter.rigid.measure_contact_forces(engine, contacts);
        Ok(())
    }

    fn between_steps(&mut self) {
        self.spawn();
        self.engine.switch_kinematic_bodies(self.time());
        self.rest.note(&self.engine);
        self.act_on_events();
    }

    /// Each step of it is the one just before the first.
    fn settle(&mut self) -> Result<(), SimulationError> {
        let clock = self.engine.model.clock;
        let span: Range<f64> = self.time() - self.engine.seconds()..self.time();
        for _ in 0..clock.settling {
            self.step(&StepContext {
                index: None,
                span: span.clone(),
                batch: 0..0,
                fields: Vec::new(),
            })?;
            self.rest.note(&self.engine);
            if self.rest.has_come_to_rest(&clock) {
                break;
            }
        }
        self.rest = RestDetector::after_settling(
            (clock.settling > 0).then(|| self.rest.is_at_rest(&clock)),
        );
        Ok(())
    }

    fn spawn(&mut self) {
        let time = self.time();
        while let Some((_, owner)) = self.spawns.pop_if(|(step, _)| *step <= self.steps) {
            match owner {
                MatterId::Body(at) => {
                    self.engine.spawn_body(at, time);
                    self.matter.rigid.on_spawn(at);
                }
                MatterId::SoftBody(at) => self.engine.spawn_soft_body(at, time),
                MatterId::Particles(_) => {}
            }
        }
    }

    /// Carries out what has fired by now. Particles remove themselves.
    fn act_on_events(&mut self) {
        let (model, time) = (self.engine.model, self.time());
        let mut fired = self.triggers.poll(self.steps, self.matter.rigid.fractures(), &self.engine);
        self.matter.particles.drain_events(&mut fired);
        fired.sort_unstable();
        for triggered in &fired {
            let event = triggered.event(model);
            self.triggers.has_paused |= event.pauses;
            for &(force, is_on) in &event.switches {
                self.matter.rigid.forces.switch(force, is_on);
                self.matter.soft.pushes.switch(force, is_on);
            }
            for &(field, is_on) in &event.field_switches {
                self.fields.switch(model, field, is_on, time);
                self.matter.particles.switch_field(field, is_on, time);
            }
            event
                .commands
                .iter()
                .for_each(|&command| self.matter.rigid.obey(command, time, &mut self.engine));
            if event.removes {
                self.engine.remove(triggered.owner, time);
            }
        }
        self.triggers.fired.append(&mut fired);
    }
}

/// The failure of a variant in which something left the range of physics.
fn blew_up(name: &str, span: Span, time: f64, hint: &str) -> SimulationError {
    Diagnostic::error(span, format!("`{name}` blew up at {time:.3} s")).hint(hint).into()
}
