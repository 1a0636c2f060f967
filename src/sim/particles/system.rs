//! One system of particles, in blocks.
//!
//! Blocks are of a fixed size and never affect each other but through the bodies that they push,
//! which happens in index order. So the result does not depend on the number of threads.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::BLOCKS_PER_TASK;
use super::block::{ParticleBlock, VectorColumns, row};
use super::integrator::{ParticleIntegrator, StepUniforms};
use super::obstacles::Obstacles;
use super::sphere_cast::SphereCaster;
use crate::diag::Findings;
use crate::expr::formula::{BLOCK, Registers};
use crate::model::{Model, Role};
use crate::recording::{Entity, Points, TriggeredEvent, channel};
use crate::sim::formulas::report_not_finite;
use crate::sim::{SimulationError, blew_up};

pub(in crate::sim) struct ParticleSystemState<'a> {
    pub(super) integrator: ParticleIntegrator<'a>,
    pub(super) blocks: Vec<ParticleBlock>,
    /// `None` if there is nothing for them to hit.
    caster: Option<SphereCaster>,
    /// The steps that are under way, and the number of the first.
    step_uniforms: Vec<StepUniforms>,
    first_step: u64,
    /// The steps before this one have been taken already, ahead of the clock.
    pub(super) steps_ahead: u64,
    /// An event has switched a field since `step_uniforms` were made.
    are_fields_stale: bool,
}

impl<'a> ParticleSystemState<'a> {
    pub fn new(index: usize, model: &'a Model) -> ParticleSystemState<'a> {
        let system = &model.particles[index];
        let has_obstacles = !model.soft_bodies.is_empty()
            || model.bodies.iter().any(|body| !matches!(body.role, Role::Drawn));
        let caster = system
            .contact
            .filter(|_| has_obstacles)
            .map(|contact| SphereCaster::new(contact, system.radius, model));
        let integrator = ParticleIntegrator::new(index, model, caster.is_some());
        let start = integrator.uniforms_at(0);
        let blocks =
            (0..system.number().div_ceil(BLOCK)).into_par_iter().with_min_len(BLOCKS_PER_TASK);
        let blocks = blocks.map_init(Registers::default, |registers, at| {
            // A step of no length gives the true starting acceleration. Starting from none would
            // lose half a kick for good.
            let mut block = ParticleBlock::new(&integrator, at * BLOCK);
            integrator.step(&mut block, &start, registers);
            integrator.fire_events(&mut block, &start, registers);
            block
        });
        let blocks = blocks.collect();
        ParticleSystemState {
            blocks,
            integrator,
            caster,
            step_uniforms: Vec::new(),
            first_step: 0,
            steps_ahead: 0,
            are_fields_stale: false,
        }
    }

    pub fn collides(&self) -> bool {
        self.caster.is_some()
    }

    pub fn switches_forces(&self) -> bool {
        self.integrator.system.events.list.iter().any(|event| !event.switches.is_empty())
    }

    pub fn switch_field(&mut self, field: usize, is_on: bool, time: f64) {
        let integrator = &mut self.integrator;
        integrator.switches.switch(integrator.model, field, is_on, time);
        self.are_fields_stale = true;
    }

    /// Gets ready for up to [`STEPS_AT_ONCE`](super::STEPS_AT_ONCE) steps, which `advance` must then be called for.
    pub fn begin(&mut self, steps: Range<u64>) {
        if steps.end <= self.steps_ahead {
            return;
        }
        let integrator = &self.integrator;
        (self.first_step, self.step_uniforms) =
            (steps.start, steps.map(|step| integrator.uniforms_at(step + 1)).collect());
        let scratch = || (Registers::default(), None);
        self.blocks.par_iter_mut().with_min_len(BLOCKS_PER_TASK).for_each_init(
            scratch,
            |(registers, spare), block| {
                integrator.speculate(block, &self.step_uniforms, registers, spare)
            },
        );
    }

    /// Takes some of those steps. If any obstacle is movable, it must be only one step.
    pub(super) fn advance(&mut self, steps: Range<u64>, obstacles: Option<&mut Obstacles>) {
        if steps.end <= self.steps_ahead {
            return;
        }
        if std::mem::take(&mut self.are_fields_stale) {
            for uniforms in &mut self.step_uniforms {
                uniforms.fields =
                    self.integrator.fields_in(uniforms.steps, uniforms.start, uniforms.time);
            }
        }
        let (integrator, casting) =
            (&self.integrator, self.caster.as_ref().zip(obstacles.as_deref()));
        let (past, step_uniforms) = self.step_uniforms[..(steps.end - self.first_step) as usize]
            .split_at((steps.start - self.first_step) as usize);
        let advance = |registers: &mut Registers, block: &mut ParticleBlock| {
            if let Some(speculation) = &block.speculation {
                if casting.is_none_or(|(caster, all)| caster.is_clear(speculation.bounds, all)) {
                    return;
                }
                block.roll_back(None);
                past.iter().for_each(|uniforms| _ = integrator.step(block, uniforms, registers));
            }
            for uniforms in step_uniforms {
                if integrator.step(block, uniforms, registers) {
                    casting
                        .iter()
                        .for_each(|(caster, all)| caster.cast_against_immovable(block, all));
                    if block.pushing.is_empty() {
                        integrator.fire_events(block, uniforms, registers);
                    }
                }
            }
        };
        self.blocks
            .par_iter_mut()
            .with_min_len(BLOCKS_PER_TASK)
            .for_each_init(Registers::default, advance);
        if let Some((caster, obstacles)) = self.caster.as_ref().zip(obstacles) {
            let mut registers = Registers::default();
            for block in self.blocks.iter_mut().filter(|block| !block.pushing.is_empty()) {
                caster.cast_against_movable(block, obstacles);
                integrator.fire_events(block, &step_uniforms[0], &mut registers);
            }
        }
    }

    /// Moves the events that have fired into `fired`.
    pub fn drain_events(&mut self, fired: &mut Vec<TriggeredEvent>) {
        if !self.integrator.system.events.list.is_empty() {
            self.blocks.iter_mut().for_each(|block| fired.append(&mut block.triggered_events));
        }
    }

    /// Fails if a particle has diverged within `steps` steps, which end at `time`.
    pub fn check(&self, steps: u64, time: f64) -> Result<(), SimulationError> {
        if self.blocks.iter().filter_map(|block| block.diverged_at).all(|found| found > steps) {
            return Ok(());
        }
        let hint = "a force may grow without bound, or be too stiff for the step: raise `steps_per_second`";
        Err(blew_up(&self.integrator.system.name, self.integrator.system.span, time, hint))
    }

    pub fn record(&self, time: f64, points: &mut Points) -> io::Result<()> {
        let columns: [fn(&ParticleBlock) -> &VectorColumns; 2] =
            [|block| &block.position, |block| &block.velocity];
        for (frames, columns) in
            [&mut points.positions, &mut points.velocities].into_iter().zip(columns)
        {
            frames.push(|all| {
                let rows =
                    all.par_chunks_mut(BLOCK).zip(&self.blocks).with_min_len(8 * BLOCKS_PER_TASK);
                rows.for_each(|(rows, block)| block.write_rows(columns(block), time, rows));
            })?;
        }
        Ok(())
    }

    /// Adds a frame to the entity that follows one particle.
    pub fn record_tracer(&self, particle: usize, time: f64, frame: usize, tracer: &mut Entity) {
        let (block, at) = (&self.blocks[particle / BLOCK], particle % BLOCK);
        tracer.note_presence(frame, block.is_alive(at, time));
        tracer.push(channel::CENTER, row(&block.position, at));
        tracer.push(channel::VELOCITY, row(&block.velocity, at));
        tracer.push(channel::ACCELERATION, row(&block.acceleration, at));
    }

    pub fn report(&self, findings: &mut Findings) {
        let count = self.blocks.iter().map(|block| block.not_finite).sum();
        report_not_finite(
            &self.integrator.system.name,
            self.integrator.system.span,
            count,
            findings,
        );
    }
}
