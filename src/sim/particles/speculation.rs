//! The fast path: a block takes a whole frame's steps at once, with no check in between.
//!
//! Most blocks meet nothing in most frames. One that turns out to have come near something, or
//! to have diverged, is rolled back and stepped with checks. The steps are leapfrog's, unless a force
//! depends on velocity, which leapfrog does not have at the end of a step.

use multiversion::multiversion;

use super::block::{ParticleBlock, VectorColumns};
use super::integrator::{ParticleIntegrator, StepUniforms};
use super::leapfrog;
use crate::expr::formula::Registers;
use crate::math::Bounds;
use crate::model::{ForceField, MotionModel};

/// As many numbers as the widest vector holds.
const LANES: usize = 8;

/// For each lane, the least and the greatest position so far.
type SimdAabb = [[f64; LANES]; 2];

/// What is kept of a block that has been stepped to the end of the frame with no checks.
pub(super) struct FastPathResult {
    /// Around all of its paths through the frame.
    pub bounds: Bounds,
    not_finite_before: u64,
}

impl ParticleIntegrator<'_> {
    /// Takes a block through `step_uniforms` if nothing needs the states in between. Its `before`, or
    /// else `spare`, keeps what it started from.
    pub fn speculate(
        &self,
        block: &mut ParticleBlock,
        step_uniforms: &[StepUniforms],
        registers: &mut Registers,
        spare: &mut Option<Box<[VectorColumns; 3]>>,
    ) {
        block.speculation = None;
        let (MotionModel::Forces(forces), [first, .., last] | [first @ last]) =
            (&self.system.motion_model, step_uniforms)
        else {
            return;
        };
        let needs_checks = std::mem::take(&mut block.needs_checks);
        if needs_checks
            || !self.system.events.list.is_empty()
            || self.has_switched_fields
            || step_uniforms.iter().any(|uniforms| self.feels_surroundings(uniforms))
            || !block.lives_through(first.start, last.time)
        {
            return;
        }
        let holder = if block.before.is_some() { &mut block.before } else { &mut *spare };
        let kept = holder.get_or_insert_with(|| Box::new([block.position; 3]));
        for (kept, current) in
            kept.iter_mut().zip([&block.position, &block.velocity, &block.acceleration])
        {
            kept.copy_from_slice(current);
        }
        let not_finite_before = block.not_finite;
        let bounds = self.run_through(block, forces, step_uniforms, registers);
        block.speculation = Some(FastPathResult { bounds, not_finite_before });
        if !block.is_bounded() || (self.system.ground.is_some() && bounds.min[self.up] <= 0.0) {
            block.needs_checks = true;
            block.roll_back(spare.as_deref());
        }
    }

    /// Gives the bounds of the block's paths, if anything needs them.
    fn run_through(
        &self,
        block: &mut ParticleBlock,
        forces: &ForceField,
        step_uniforms: &[StepUniforms],
        registers: &mut Registers,
    ) -> Bounds {
        let step = step_uniforms[0].time - step_uniforms[0].start;
        let tracks_bounds = block.before.is_some();
        let mut bounds = Bounds::EMPTY;
        if tracks_bounds {
            bounds = ParticleBlock::bounds_of(&block.position, block.length);
        }
        let mut extremes: [SimdAabb; 3] = [[[f64::MAX; LANES], [f64::MIN; LANES]]; 3];
        let mut note_end_of_step = |block: &ParticleBlock, at: usize| match at {
            _ if !tracks_bounds => {}
            0 => bounds = bounds.union(ParticleBlock::bounds_of(&block.position, block.length)),
            _ => widen(&mut extremes, &block.position, block.length),
        };
        if let Some(factored) = &forces.factored {
            leapfrog::begin(block, step);
            for (at, uniforms) in step_uniforms.iter().enumerate() {
                note_end_of_step(block, at);
                let shared = uniforms.factored.as_ref().expect("they are made from `forces`");
                let results = factored.tape.run(shared, &block.inputs(), registers);
                let is_last = at + 1 == step_uniforms.len();
                for axis in 0..3 {
                    let factors = factored.axis(axis, shared, results);
                    leapfrog::leap(block, axis, &factors, self.gravity[axis], step, is_last);
                }
            }
        } else {
            block.seconds.fill(step);
            for (at, uniforms) in step_uniforms.iter().enumerate() {
                self.verlet(block, forces, uniforms, registers);
                note_end_of_step(block, at);
            }
        }
        for (axis, [least, greatest]) in extremes.into_iter().enumerate() {
            bounds.min[axis] = least.into_iter().fold(bounds.min[axis], f64::min);
            bounds.max[axis] = greatest.into_iter().fold(bounds.max[axis], f64::max);
        }
        bounds
    }
}

impl ParticleBlock {
    /// Undoes the speculative steps of this frame.
    pub fn roll_back(&mut self, spare: Option<&[VectorColumns; 3]>) {
        if let Some((speculation, kept)) =
            self.speculation.take().zip(self.before.as_deref().or(spare))
        {
            (self.position, self.velocity, self.acceleration) = (kept[0], kept[1], kept[2]);
            self.not_finite = speculation.not_finite_before;
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn widen(extremes: &mut [SimdAabb; 3], positions: &VectorColumns, length: usize) {
    for (extremes, position) in extremes.iter_mut().zip(positions) {
        let [mut least, mut greatest] = *extremes;
        // The unused end of a short block holds where its last particle was born, which only widens them.
        for lanes in position.as_chunks::<LANES>().0.iter().take(length.div_ceil(LANES)) {
            least =
                std::array::from_fn(|at| if lanes[at] < least[at] { lanes[at] } else { least[at] });
            greatest = std::array::from_fn(|at| {
                if lanes[at] > greatest[at] { lanes[at] } else { greatest[at] }
            });
        }
        *extremes = [least, greatest];
    }
}
