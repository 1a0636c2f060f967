//! One system of particles, in blocks.
//!
//! Blocks are of a fixed size and never affect each other but through the bodies that they push,
//! which happens in index order. So the result does not depend on the number of threads.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::BLOCKS_PER_TASK;
use super::block::{Block, Columns, row};
use super::motion::{Field, Tick};
use super::obstacles::Obstacles;
use super::sweep::Sweeper;
use crate::diag::Findings;
use crate::expr::formula::{BLOCK, Registers};
use crate::model::{Model, Role};
use crate::recording::{Entity, Points, TriggeredEvent, channel};
use crate::sim::formulas::report_not_finite;
use crate::sim::{Stopped, blew_up};

pub(in crate::sim) struct System<'a> {
    pub(super) field: Field<'a>,
    pub(super) blocks: Vec<Block>,
    /// `None` if there is nothing for them to hit.
    sweeper: Option<Sweeper>,
    /// The steps that are under way, and the number of the first.
    ticks: Vec<Tick>,
    first_step: u64,
    /// The steps before this one have been taken already, ahead of the clock.
    pub(super) steps_ahead: u64,
}

impl<'a> System<'a> {
    pub fn new(index: usize, model: &'a Model) -> System<'a> {
        let system = &model.particles[index];
        let has_obstacles = !model.soft_bodies.is_empty()
            || model.bodies.iter().any(|body| !matches!(body.role, Role::Drawn));
        let sweeper = system
            .contact
            .filter(|_| has_obstacles)
            .map(|own| Sweeper::new(own, system.radius, model));
        let field = Field::new(index, model, sweeper.is_some());
        let start = field.tick(0);
        let blocks =
            (0..system.number().div_ceil(BLOCK)).into_par_iter().with_min_len(BLOCKS_PER_TASK);
        let blocks = blocks.map_init(Registers::default, |registers, at| {
            // A step of no length gives the true starting acceleration. Starting from none would
            // lose half a kick for good.
            let mut block = Block::new(&field, at * BLOCK);
            field.step(&mut block, &start, registers);
            field.watch(&mut block, &start, registers);
            block
        });
        let blocks = blocks.collect();
        System { blocks, field, sweeper, ticks: Vec::new(), first_step: 0, steps_ahead: 0 }
    }

    pub fn collides(&self) -> bool {
        self.sweeper.is_some()
    }

    pub fn switches_forces(&self) -> bool {
        self.field.system.events.list.iter().any(|event| !event.switches.is_empty())
    }

    /// Gets ready for up to [`STEPS_AT_ONCE`](super::STEPS_AT_ONCE) steps, which `advance` must then be called for.
    pub fn begin(&mut self, steps: Range<u64>) {
        if steps.end <= self.steps_ahead {
            return;
        }
        let field = &self.field;
        (self.first_step, self.ticks) =
            (steps.start, steps.map(|step| field.tick(step + 1)).collect());
        let scratch = || (Registers::default(), None);
        self.blocks
            .par_iter_mut()
            .with_min_len(BLOCKS_PER_TASK)
            .for_each_init(scratch, |(registers, spare), block| {
                field.speculate(block, &self.ticks, registers, spare)
            });
    }

    /// Takes some of those steps. If any of the obstacles yields, it must be only one.
    pub(super) fn advance(&mut self, steps: Range<u64>, obstacles: Option<&mut Obstacles>) {
        if steps.end <= self.steps_ahead {
            return;
        }
        let (field, sweeping) = (&self.field, self.sweeper.as_ref().zip(obstacles.as_deref()));
        let (past, ticks) = self.ticks[..(steps.end - self.first_step) as usize]
            .split_at((steps.start - self.first_step) as usize);
        let advance = |registers: &mut Registers, block: &mut Block| {
            if let Some(ahead) = &block.ahead {
                if sweeping.is_none_or(|(sweeper, all)| sweeper.is_clear(ahead.bounds, all)) {
                    return;
                }
                block.go_back(None);
                past.iter().for_each(|tick| _ = field.step(block, tick, registers));
            }
            for tick in ticks {
                if field.step(block, tick, registers) {
                    sweeping
                        .iter()
                        .for_each(|(sweeper, all)| sweeper.among_the_immovable(block, all));
                    if block.pushing.is_empty() {
                        field.watch(block, tick, registers);
                    }
                }
            }
        };
        self.blocks
            .par_iter_mut()
            .with_min_len(BLOCKS_PER_TASK)
            .for_each_init(Registers::default, advance);
        if let Some((sweeper, obstacles)) = self.sweeper.as_ref().zip(obstacles) {
            let mut registers = Registers::default();
            for block in self.blocks.iter_mut().filter(|block| !block.pushing.is_empty()) {
                sweeper.pushing(block, obstacles);
                field.watch(block, &ticks[0], &mut registers);
            }
        }
    }

    /// Moves the events that have fired into `fired`.
    pub fn hand_over(&mut self, fired: &mut Vec<TriggeredEvent>) {
        if !self.field.system.events.list.is_empty() {
            self.blocks.iter_mut().for_each(|block| fired.append(&mut block.triggered_events));
        }
    }

    /// Fails if a particle has run away within `steps` steps, which end at `time`.
    pub fn check(&self, steps: u64, time: f64) -> Result<(), Stopped> {
        if self.blocks.iter().filter_map(|block| block.ran_away).all(|found| found > steps) {
            return Ok(());
        }
        let hint = "a force may grow without bound, or be too stiff for the step: raise `steps_per_second`";
        Err(blew_up(&self.field.system.name, self.field.system.span, time, hint))
    }

    pub fn record(&self, time: f64, points: &mut Points) -> io::Result<()> {
        let columns: [fn(&Block) -> &Columns; 2] =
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
        report_not_finite(&self.field.system.name, self.field.system.span, count, findings);
    }
}
