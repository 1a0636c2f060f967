//! A system that nothing else meets or looks at runs some frames ahead of the clock.
//!
//! Fetching a block from memory takes about as long as a frame of a simple force. So each block goes
//! through several frames while it is in cache, and writes them straight into the recording.

use rayon::prelude::*;

use super::block::ParticleBlock;
use super::integrator::StepUniforms;
use super::system::ParticleSystemState;
use super::{BLOCKS_PER_TASK, STEPS_AT_ONCE};
use crate::expr::formula::{BLOCK, Registers};
use crate::model::{Clock, Model};
use crate::recording::{Point, Points};
use crate::scene::Arrows;

const FRAMES_AT_ONCE: usize = 10;

/// Where one block's positions and velocities go in one frame.
type BlockOutputRows<'a> = [&'a mut [Point]; 2];

/// Whether the clip is sure to reach its last frame, with no need of particles but to record them.
pub fn may_run_ahead(model: &Model) -> bool {
    let bodies = model.bodies.iter().map(|body| &body.events);
    let soft_bodies = model.soft_bodies.iter().map(|soft| &soft.events);
    let particles = model.particles.iter().map(|system| &system.events);
    let mut events = bodies.chain(soft_bodies).chain(particles).flat_map(|events| &events.list);
    model.ends_at_rest.is_none()
        && !model.timeline.is_retimed()
        && !events.any(|event| event.pauses)
        && model.output.overlays.forces == Arrows::Off
        && model.clock.steps_per_frame as u64 <= STEPS_AT_ONCE
}

impl ParticleSystemState<'_> {
    /// If it has no collisions or events, adds to `points` some of the `frames_left` that
    /// follow `steps` steps.
    pub fn run_ahead(
        &mut self,
        steps: u64,
        frames_left: usize,
        clock: &Clock,
        points: &mut Points,
    ) {
        let (integrator, frames) = (&self.integrator, frames_left.min(FRAMES_AT_ONCE));
        if frames == 0 || self.collides() || !integrator.system.events.list.is_empty() {
            return;
        }
        let Some(mut rows) = rows_by_block(points, frames) else { return };
        self.steps_ahead = steps + (frames * clock.steps_per_frame) as u64;
        let step_uniforms: Vec<StepUniforms> =
            (steps..self.steps_ahead).map(|step| integrator.uniforms_at(step + 1)).collect();
        let run = |(registers, spare): &mut _,
                   (block, rows): (&mut ParticleBlock, &mut [BlockOutputRows])| {
            for (step_uniforms, [positions, velocities]) in
                step_uniforms.chunks(clock.steps_per_frame).zip(rows)
            {
                integrator.speculate(block, step_uniforms, registers, spare);
                if block.speculation.is_none() {
                    step_uniforms
                        .iter()
                        .for_each(|uniforms| _ = integrator.step(block, uniforms, registers));
                }
                let time = step_uniforms[step_uniforms.len() - 1].time;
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
fn rows_by_block(points: &mut Points, frames: usize) -> Option<Vec<BlockOutputRows<'_>>> {
    let blocks = points.count().div_ceil(BLOCK);
    let each = points.positions.extend(frames)?.zip(points.velocities.extend(frames)?);
    let mut each: Vec<_> = each
        .map(|(positions, velocities)| {
            positions.chunks_mut(BLOCK).zip(velocities.chunks_mut(BLOCK))
        })
        .collect();
    (0..blocks * frames).map(|at| each[at % frames].next().map(BlockOutputRows::from)).collect()
}
