//! A system that nothing else meets or looks at runs some frames ahead of the clock.
//!
//! Fetching a block from memory takes about as long as a frame of a simple force. So each block goes
//! through several frames while it is in cache, and writes them straight into the recording.

use rayon::prelude::*;

use super::block::Block;
use super::motion::Tick;
use super::system::System;
use super::{BLOCKS_PER_TASK, STEPS_AT_ONCE};
use crate::expr::formula::{BLOCK, Registers};
use crate::model::{Clock, Model};
use crate::recording::{Point, Points};
use crate::scene::Arrows;

const FRAMES_AT_ONCE: usize = 10;

/// Where one block's positions and velocities go in one frame.
type Rows<'a> = [&'a mut [Point]; 2];

/// Whether the clip is sure to reach its last frame, with no need of particles but to record them.
pub fn may_run_ahead(model: &Model) -> bool {
    let bodies = model.bodies.iter().map(|own| &own.events);
    let soft_bodies = model.soft_bodies.iter().map(|own| &own.events);
    let particles = model.particles.iter().map(|own| &own.events);
    let mut events = bodies.chain(soft_bodies).chain(particles).flat_map(|own| &own.list);
    model.ends_at_rest.is_none()
        && !events.any(|event| event.pauses)
        && model.overlays.forces == Arrows::Off
        && model.clock.steps_per_frame as u64 <= STEPS_AT_ONCE
}

impl System<'_> {
    /// If it is alone, adds to `points` some of the `frames_left` that follow `steps` steps.
    pub fn run_ahead(
        &mut self,
        steps: u64,
        frames_left: usize,
        clock: &Clock,
        points: &mut Points,
    ) {
        let (field, frames) = (&self.field, frames_left.min(FRAMES_AT_ONCE));
        if frames == 0 || self.collides() || !field.system.events.list.is_empty() {
            return;
        }
        let Some(mut rows) = rows_by_block(points, frames) else { return };
        self.steps_ahead = steps + (frames * clock.steps_per_frame) as u64;
        let ticks: Vec<Tick> = (steps..self.steps_ahead).map(|step| field.tick(step + 1)).collect();
        let run = |(registers, spare): &mut _, (block, rows): (&mut Block, &mut [Rows])| {
            for (ticks, [positions, velocities]) in ticks.chunks(clock.steps_per_frame).zip(rows) {
                field.speculate(block, ticks, registers, spare);
                if block.ahead.is_none() {
                    ticks.iter().for_each(|tick| _ = field.step(block, tick, registers));
                }
                let time = ticks[ticks.len() - 1].time;
                block.write_rows(&block.position, time, positions);
                block.write_rows(&block.velocity, time, velocities);
            }
        };
        self.blocks
            .par_iter_mut()
            .zip(rows.par_chunks_mut(frames))
            .with_min_len(BLOCKS_PER_TASK)
            .for_each_init(|| (Registers::default(), None), run);
    }
}

/// Room for more frames: the first block's in each of them, then the second's. `None` on disk.
fn rows_by_block(points: &mut Points, frames: usize) -> Option<Vec<Rows<'_>>> {
    let blocks = points.count().div_ceil(BLOCK);
    let each = points.positions.extend(frames)?.zip(points.velocities.extend(frames)?);
    let mut each: Vec<_> = each
        .map(|(positions, velocities)| {
            positions.chunks_mut(BLOCK).zip(velocities.chunks_mut(BLOCK))
        })
        .collect();
    (0..blocks * frames).map(|at| each[at % frames].next().map(Rows::from)).collect()
}
