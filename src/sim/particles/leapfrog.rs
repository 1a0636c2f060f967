//! Speculative steps under forces that do not depend on velocity.
//!
//! Between frames only the velocity at the middle of each step is then needed, and one pass over
//! an axis finishes its force, kicks it and moves it.

use multiversion::multiversion;

use super::block::ParticleBlock;
use crate::expr::formula::{BLOCK, Factors};

/// From the velocity at the start of a step to the one at its middle, and on to its end position.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn begin(block: &mut ParticleBlock, step: f64) {
    for axis in 0..3 {
        let (position, velocity) = (&mut block.position[axis], &mut block.velocity[axis]);
        for at in 0..block.length.min(BLOCK) {
            velocity[at] += block.acceleration[axis][at] * (0.5 * step);
            position[at] += velocity[at] * step;
        }
    }
}

/// On to the middle and the end of the next step. After the `last` it stays where it is, and has
/// its true velocity and acceleration again.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn leap(
    block: &mut ParticleBlock,
    axis: usize,
    factors: &Factors,
    gravity: f64,
    step: f64,
    last: bool,
) {
    let kernel = LeapfrogKernel { block, axis, factors, gravity, step, last };
    match (factors.has_position, factors.others) {
        (true, [None, _]) => kernel.run(|position, _| position),
        (true, [Some(a), _]) => kernel.run(|position, at| position * a[at]),
        (false, [None, _]) => kernel.run(|_, _| 0.0),
        (false, [Some(a), None]) => kernel.run(|_, at| a[at]),
        (false, [Some(a), Some(b)]) => kernel.run(|_, at| a[at] * b[at]),
    }
}

struct LeapfrogKernel<'a> {
    block: &'a mut ParticleBlock,
    axis: usize,
    factors: &'a Factors<'a>,
    gravity: f64,
    step: f64,
    last: bool,
}

impl LeapfrogKernel<'_> {
    /// Inlined, so that it is compiled for each instruction set and each kind of product.
    #[inline(always)]
    fn run(self, product: impl Fn(f64, usize) -> f64) {
        let LeapfrogKernel {
            block,
            axis,
            factors: &Factors { scale, offset, .. },
            gravity,
            step,
            last,
        } = self;
        let (position, velocity) = (&mut block.position[axis], &mut block.velocity[axis]);
        let (acceleration, length) = (&mut block.acceleration[axis], block.length.min(BLOCK));
        if last {
            for at in 0..length {
                let force = product(position[at], at) * scale + offset;
                acceleration[at] = force * block.inverse_mass[at] + gravity;
                velocity[at] += acceleration[at] * (0.5 * step);
            }
        } else if block.has_one_mass {
            let gain = step * block.inverse_mass[0];
            let [scale, offset] = [scale * gain, offset * gain + gravity * step];
            for at in 0..length {
                velocity[at] += product(position[at], at) * scale + offset;
                position[at] += velocity[at] * step;
            }
        } else {
            let [scale, offset, gravity] = [scale * step, offset * step, gravity * step];
            for at in 0..length {
                let impulse = product(position[at], at) * scale + offset;
                velocity[at] += impulse * block.inverse_mass[at] + gravity;
                position[at] += velocity[at] * step;
            }
        }
    }
}
