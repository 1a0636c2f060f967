//! Particles. They live in our own `f64` arrays, and meet the engine's bodies by sphere casts.
//!
//! `integrator` takes one checked step of a block, and `speculation` is the fast path through a frame.
//! `system` and `run_ahead` only choose the order in which blocks and frames go through those two.

mod block;
mod ground;
mod integrator;
mod kernels;
mod leapfrog;
mod obstacles;
mod run_ahead;
mod speculation;
mod sphere_cast;
mod surroundings;
mod system;

use std::io;

use super::SimulationError;
use super::engine::Engine;
use super::matter::{Matter, StepContext};
use crate::diag::Findings;
use crate::expr::formula::BLOCK;
use crate::model::{Estimate, MatterId, Model, Role};
use crate::recording::{Points, Recording, Source, TriggeredEvent};
use obstacles::{Obstacles, ObstaclesAtStepStart};
use system::ParticleSystemState;

/// Fewer blocks than this are not worth handing to another thread.
const BLOCKS_PER_TASK: usize = 8;
pub(super) const PARTICLES_PER_TASK: usize = BLOCKS_PER_TASK * BLOCK;
/// The most steps that a block takes before the next block's turn.
pub(super) const STEPS_AT_ONCE: u64 = 64;

pub(super) struct Particles<'a> {
    systems: Vec<ParticleSystemState<'a>>,
    /// The frames of each system. Empty until the first is recorded.
    points: Vec<Points>,
    /// Nothing that collides can ever move or vanish, and no event switches a field.
    is_world_still: bool,
    has_switched_fields: bool,
    may_run_ahead: bool,
    /// Where the bodies were as this step began, if particles may meet them in it.
    before: Option<ObstaclesAtStepStart>,
}

impl<'a> Particles<'a> {
    pub fn new(model: &'a Model) -> Particles<'a> {
        let mut colliding = model.bodies.iter().filter(|body| !matches!(body.role, Role::Drawn));
        let has_switched_fields = model.has_switched_fields();
        let is_world_still = model.soft_bodies.is_empty()
            && !has_switched_fields
            && colliding.all(|body| {
                matches!(body.role, Role::Static)
                    && body.events.list.is_empty()
                    && body.spawn.is_none()
            });
        let systems =
            (0..model.particles.len()).map(|at| ParticleSystemState::new(at, model)).collect();
        Particles {
            systems,
            points: Vec::new(),
            is_world_still,
            has_switched_fields,
            may_run_ahead: !has_switched_fields && run_ahead::may_run_ahead(model),
            before: None,
        }
    }

    /// Moves the events that have fired into `fired`.
    pub fn drain_events(&mut self, fired: &mut Vec<TriggeredEvent>) {
        self.systems.iter_mut().for_each(|system| system.drain_events(fired));
    }

    /// For an event that has fired at `time`.
    pub fn switch_field(&mut self, field: usize, is_on: bool, time: f64) {
        self.systems.iter_mut().for_each(|system| system.switch_field(field, is_on, time));
    }

    /// Whether no living particle is faster than `limit` along any axis, in the last two of `frames`.
    pub fn are_at_rest(&self, frames: usize, limit: f32) -> io::Result<bool> {
        for points in &self.points {
            for frame in frames.saturating_sub(2)..frames {
                if points
                    .velocities
                    .get(frame)?
                    .as_flattened()
                    .iter()
                    .any(|part| part.abs() > limit)
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether a system must keep in step with the bodies. Others are taken through a whole batch
    /// at once, each block while it is in cache.
    fn is_coupled(&self) -> impl Fn(&ParticleSystemState) -> bool + use<> {
        let Particles { is_world_still, has_switched_fields, .. } = *self;
        move |system| {
            has_switched_fields
                || !is_world_still && (system.collides() || system.switches_forces())
        }
    }
}

impl Matter for Particles<'_> {
    fn prepare(&mut self, engine: &mut Engine, step: &StepContext) {
        let Some(index) = step.index else { return };
        if index == step.batch.start {
            self.systems.iter_mut().for_each(|system| system.begin(step.batch.clone()));
        }
        let collides =
            !self.is_world_still && self.systems.iter().any(ParticleSystemState::collides);
        self.before = collides.then(|| Obstacles::before_step(engine));
    }

    fn advance(&mut self, engine: &mut Engine, step: &StepContext) -> Result<(), SimulationError> {
        let (Some(index), is_coupled) = (step.index, self.is_coupled()) else { return Ok(()) };
        let mut obstacles = self.before.take().map(|before| before.after_step(engine));
        for system in self.systems.iter_mut().filter(|system| is_coupled(system)) {
            system.advance(index..index + 1, obstacles.as_mut());
        }
        obstacles.into_iter().for_each(|obstacles| obstacles.apply_impulses(engine));
        if index + 1 < step.batch.end {
            return Ok(());
        }
        let collides =
            self.is_world_still && self.systems.iter().any(ParticleSystemState::collides);
        let mut obstacles = collides.then(|| Obstacles::before_step(engine).after_step(engine));
        for system in self.systems.iter_mut().filter(|system| !is_coupled(system)) {
            system.advance(step.batch.clone(), obstacles.as_mut());
        }
        self.systems.iter().try_for_each(|system| system.check(step.batch.end, step.span.end))
    }

    fn record(&mut self, engine: &Engine, steps: u64, recording: &mut Recording) -> io::Result<()> {
        let (clock, frame) = (&engine.model.clock, recording.frames);
        if frame == 0 {
            let (frames, spills) = (
                clock.samples.max(clock.lead_in() + clock.frames),
                Estimate::of(engine.model).spilled > 0,
            );
            let systems = engine.model.particles.iter();
            let points = systems.map(|system| Points::new(system.number(), frames, spills));
            self.points = points.collect::<io::Result<_>>()?;
        }
        for entity in recording.entities_mut() {
            if let Source::Tracer { system, particle } = entity.source {
                self.systems[system].record_tracer(particle, clock.step_time(steps), frame, entity);
            }
        }
        for (system, points) in self.systems.iter_mut().zip(&mut self.points) {
            if points.positions.filled() == frame {
                system.record(clock.step_time(steps), points)?;
            }
            if self.may_run_ahead && points.positions.filled() == frame + 1 {
                system.run_ahead(steps, clock.lead_in() + clock.frames - frame - 1, clock, points);
            }
        }
        Ok(())
    }

    fn finish(
        &mut self,
        _: &Engine,
        recording: &mut Recording,
        findings: &mut Findings,
    ) -> io::Result<()> {
        for (at, points) in self.points.drain(..).enumerate() {
            let entity = &mut recording[MatterId::Particles(at)];
            entity.note_presence(0, true);
            entity.set_points(points);
        }
        self.systems.iter().for_each(|system| system.report(findings));
        Ok(())
    }
}
