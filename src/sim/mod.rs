//! The simulate stage: a [`Model`] to a [`Recording`].
//!
//! Rigid bodies, soft bodies and particles share one rapier world and one clock. This is the only
//! module that names rapier's dynamics.

mod aero;
mod aim;
mod arrows;
mod cylinder;
mod dispatcher;
mod easing;
mod events;
mod facing;
mod fields;
mod force;
mod gauge;
mod joints;
mod live;
mod loads;
mod pace;
mod particles;
mod passes;
mod quality;
mod recorder;
mod rest;
mod rigid;
mod rounding;
mod skin;
mod soft;
mod spawn;
mod teams;
mod touches;
mod world;

use std::ops::Range;

use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};

pub use loads::{SoftLoad, formula_forces};
pub use recorder::{Observer, simulate, simulate_observed};

use crate::diag::{Diagnostic, Findings, Span};
use crate::model::{Body, Model, Role};
use crate::recording::{Firing, Owner, Quality};
use easing::Easing;
use events::Watchers;
use fields::Fields;
use force::Forces;
use gauge::Gauge;
use joints::Joints;
use pace::Pace;
use particles::{Obstacles, STEPS_AT_ONCE, Swarm};
use passes::Passes;
use rest::Rest;
use rigid::{Filters, RigidBodies};
use soft::{SoftBodies, Tears};
use teams::Teams;
use touches::Touches;

/// Why a variant stopped.
pub type Stopped = Box<Diagnostic>;

pub struct Simulation<'a> {
    model: &'a Model,
    teams: Teams,
    world: PhysicsWorld,
    rigid: RigidBodies<'a>,
    soft: SoftBodies<'a>,
    swarms: Vec<Swarm<'a>>,
    forces: Forces<'a>,
    joints: Joints<'a>,
    fields: Fields<'a>,
    watchers: Watchers<'a>,
    pace: Pace,
    easing: Easing,
    passes: Passes,
    touches: Touches,
    rest: Rest,
    quality: Quality,
    /// The bodies that have yet to appear, each with its step, the next one last.
    spawns: Vec<(u64, Owner)>,
    /// Nothing that collides can ever move or vanish.
    is_still: bool,
    /// The engine has been stepped since the overlap was last measured.
    has_stirred: bool,
    is_paused: bool,
    /// How many steps have been taken.
    steps: u64,
    firings: Vec<Firing>,
    breaks: Vec<(usize, f64)>,
}

impl<'a> Simulation<'a> {
    /// It stands at the start of any warm-up, having settled.
    pub fn new(model: &'a Model) -> Result<Simulation<'a>, Stopped> {
        let teams = Teams::for_model(model)?;
        teams.all.clone().run(|| Simulation::start(model, teams))
    }

    fn start(model: &'a Model, teams: Teams) -> Result<Simulation<'a>, Stopped> {
        let mut world = world::new(model);
        let rigid = RigidBodies::new(model, &mut world);
        let soft = SoftBodies::new(model, &mut world);
        let is_still = model.soft_bodies.is_empty()
            && rigid.each().all(|(_, b, _)| {
                matches!(b.role, Role::Static) && b.events.list.is_empty() && b.spawn.is_none()
            });
        let mut simulation = Simulation {
            swarms: (0..model.particles.len()).map(|at| Swarm::new(at, model)).collect(),
            forces: Forces::new(model),
            joints: Joints::new(model, &rigid, &mut world),
            fields: Fields::new(model),
            watchers: Watchers::new(model),
            pace: Pace::new(model),
            easing: Easing::new(model, &rigid, Gauge::of(&world)),
            passes: Passes::new(model),
            touches: Touches::default(),
            rest: Rest::new(model),
            quality: Quality::default(),
            spawns: spawn::due(model),
            has_stirred: false,
            is_paused: false,
            model,
            teams,
            world,
            rigid,
            soft,
            is_still,
            steps: 0,
            firings: Vec::new(),
            breaks: Vec::new(),
        };
        simulation.hold_back_spawns();
        simulation.settle()?;
        simulation.spawn();
        simulation.note_motion();
        simulation.act_on_events();
        Ok(simulation)
    }

    pub fn time(&self) -> f64 {
        self.model.clock.step_time(self.steps)
    }

    /// Takes some steps, which must not pass the end of a frame.
    pub fn advance(&mut self, count: u64) -> Result<(), Stopped> {
        let end = self.steps + count;
        self.teams.all.clone().run(|| {
            while self.steps < end {
                self.take(self.steps..end.min(self.steps + STEPS_AT_ONCE))?;
            }
            Ok(())
        })
    }

    fn take(&mut self, steps: Range<u64>) -> Result<(), Stopped> {
        self.swarms.iter_mut().for_each(|swarm| swarm.begin(steps.clone()));
        // Particles that neither meet nor switch anything that moves are taken through the whole
        // frame at once, each block while it is in cache.
        let is_still = self.is_still;
        let is_coupled = |swarm: &Swarm| !is_still && (swarm.collides() || swarm.switches_forces());
        for step in steps.clone() {
            let collides = self.swarms.iter().any(|swarm| is_coupled(swarm) && swarm.collides());
            let before =
                collides.then(|| Obstacles::before_step(&self.rigid, &self.soft, &self.world));
            if !is_still {
                self.step_world(Some(step))?;
            }
            let mut obstacles = before.map(|b| b.after_step(&self.rigid, &self.soft, &self.world));
            for swarm in self.swarms.iter_mut().filter(|swarm| is_coupled(swarm)) {
                swarm.advance(step..step + 1, obstacles.as_mut());
            }
            obstacles
                .into_iter()
                .for_each(|obstacles| obstacles.push_back(&self.soft, &mut self.world));
            if step + 1 == steps.end {
                self.advance_free_swarms(steps.clone(), is_coupled);
            }
            self.steps += 1;
            self.spawn();
            self.note_motion();
            self.act_on_events();
        }
        if self.steps.is_multiple_of(self.model.clock.steps_per_frame as u64) {
            self.pace.relax();
        }
        self.swarms.iter().try_for_each(|swarm| swarm.check(self.steps, self.time()))
    }

    fn advance_free_swarms(&mut self, steps: Range<u64>, is_coupled: impl Fn(&Swarm) -> bool) {
        let Simulation { rigid, soft, world, swarms, .. } = self;
        let mut obstacles = (self.is_still && swarms.iter().any(Swarm::collides))
            .then(|| Obstacles::before_step(rigid, soft, world).after_step(rigid, soft, world));
        for swarm in swarms.iter_mut().filter(|swarm| !is_coupled(swarm)) {
            swarm.advance(steps.clone(), obstacles.as_mut());
        }
    }

    /// One step of the clock, in as many parts as the fastest body needs. Without a `step` it is
    /// one of settling: the one just before the first, with nothing but gravity.
    fn step_world(&mut self, step: Option<u64>) -> Result<(), Stopped> {
        let rate = self.model.clock.steps_per_second();
        let start = self.time() - if step.is_some() { 0.0 } else { 1.0 / rate };
        let parts = self.pace.parts(&self.rigid, &self.world, start, self.fields.air_rate)?;
        self.world.integration_parameters.dt = (1.0 / rate / f64::from(parts)) as f32;
        world::firm_up(&mut self.world, self.pace.briskest());
        let needs_sweeps = self.easing.is_active() || self.pace.needs_sweeps();
        self.world.integration_parameters.max_ccd_substeps = needs_sweeps.into();
        for part in 0..parts {
            let time = |part: u32| start + f64::from(part) / f64::from(parts) / rate;
            let span = time(part)..time(part + 1);
            self.soft.before_step(&self.rigid, &mut self.world, &span);
            if let Some(step) = step {
                self.forces.apply(&self.rigid, &mut self.world, &span);
                self.fields.apply(&self.rigid, &self.soft, &mut self.world, step, &span);
            }
            self.rigid.steer(&mut self.world, span.end);
            self.joints.drive(&mut self.world, &span, step.is_none());
            if self.is_asleep() {
                if start >= 0.0 {
                    self.touches.hold(&span);
                }
                continue;
            }
            self.has_stirred = true;
            self.passes.before_step(&self.model.bodies, &mut self.world);
            self.easing.before_step(&self.world);
            self.rigid.note_positions(&self.world);
            let tears = Tears::default();
            let (skin, filters) = (self.rigid.skin, Filters(&self.model.bodies));
            self.teams.engine.run(|| skin.step(&mut self.world, &filters, &tears));
            if start >= 0.0 {
                self.touches.note(&self.soft, &self.world, &span);
            }
            if span.start == 0.0 {
                self.measure_overlap(true);
            }
            let broken = self.joints.break_overloaded(&self.rigid, &mut self.world);
            self.breaks.extend(broken.into_iter().map(|joint| (joint, span.end.max(0.0))));
            self.rigid.restore_rounded_motion(&mut self.world);
            self.easing.after_step(&mut self.world);
            self.rigid.check(&self.world, span.end)?;
            self.soft.after_step(tears, &mut self.world, span.end)?;
        }
        Ok(())
    }

    /// Whether a step would change nothing. Whatever pushes, spawns or removes a body wakes it first.
    fn is_asleep(&self) -> bool {
        let is_idle = |(_, body, handle): (usize, &Body, RigidBodyHandle)| match body.role {
            Role::Dynamic(_) => self.world.bodies[handle].is_sleeping(),
            Role::Static => body.spawn.is_none() && body.events.list.is_empty(),
            Role::Kinematic | Role::Drawn => false,
        };
        // The first steps note what touches what.
        self.steps > self.model.clock.warmup_steps() + 1
            && self.model.soft_bodies.is_empty()
            && self.rigid.each().all(is_idle)
    }

    /// Carries out what has fired by now. Particles remove themselves.
    fn act_on_events(&mut self) {
        let mut fired: Vec<Firing> =
            self.watchers.watch(self.steps, &self.rigid, &self.soft, &self.world);
        self.swarms.iter_mut().for_each(|swarm| swarm.hand_over(&mut fired));
        fired.sort_unstable();
        for firing in &fired {
            let event = firing.event(self.model);
            self.is_paused |= event.pauses;
            event.switches.iter().for_each(|&(force, is_on)| self.forces.switch(force, is_on));
            let time = self.time();
            match firing.owner {
                Owner::Body(at) if event.removes => self.rigid.remove(at, &mut self.world, time),
                Owner::SoftBody(at) if event.removes => self.soft.remove(at, &mut self.world),
                _ => {}
            }
        }
        self.firings.append(&mut fired);
    }
}

/// The failure of a variant in which something left the range of physics.
fn blew_up(name: &str, span: Span, time: f64, hint: &str) -> Stopped {
    Diagnostic::error(span, format!("`{name}` blew up at {time:.3} s")).hint(hint).into()
}

/// One warning for all the components of formulas on `name` that were not finite.
fn report_not_finite(name: &str, span: Span, count: u64, findings: &mut Findings) {
    if count > 0 {
        let text = format!("a formula on `{name}` was not finite {count} times; 0 was used");
        findings.push(Diagnostic::warning(span, text).hint(crate::model::NOT_FINITE_HINT));
    }
}
