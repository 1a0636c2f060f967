//! The hot loops over a block, each compiled for several instruction sets. None adds in an order
//! that depends on the width of a vector, so all give the same bits.

use multiversion::multiversion;

use super::block::{ParticleBlock, VectorColumns};
use crate::expr::formula::BLOCK;
use crate::recording::Point;

/// Past this many metres, or metres a second, a particle has left physics and nearly left `f32`.
const LARGEST: f64 = 1e30;

/// The first half of velocity Verlet: new positions, and an Euler prediction of the velocities.
///
/// That prediction is what a force that depends on velocity sees. It is off by the square of the
/// step and enters multiplied by the step, so the method stays second order.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn drift(block: &mut ParticleBlock) {
    let length = block.length.min(BLOCK);
    for axis in 0..3 {
        let (position, velocity) = (&mut block.position[axis], &mut block.velocity[axis]);
        for at in 0..length {
            let gain = block.acceleration[axis][at] * block.seconds[at];
            position[at] += (velocity[at] + 0.5 * gain) * block.seconds[at];
            velocity[at] += gain;
        }
    }
}

/// The second half: takes the new forces along one axis, and corrects the prediction.
/// It counts the forces that are not finite, as `add_finite` does.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn kick(block: &mut ParticleBlock, axis: usize, forces: &[f64], gravity: f64) {
    let (velocity, acceleration) = (&mut block.velocity[axis], &mut block.acceleration[axis]);
    let mut not_finite = 0;
    for (at, &force) in (0..BLOCK).zip(forces) {
        not_finite += u64::from(!force.is_finite() & (block.seconds[at] > 0.0));
        let force = if force.is_finite() { force } else { 0.0 };
        let new = force * block.inverse_mass[at] + gravity;
        velocity[at] += (new - acceleration[at]) * (0.5 * block.seconds[at]);
        acceleration[at] = new;
    }
    block.not_finite += not_finite;
}

/// Adds the values that are finite, and counts the others among the particles that move.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn add_finite(sums: &mut [f64], values: &[f64], seconds: &[f64]) -> u64 {
    let mut not_finite = 0;
    for ((sum, &value), &seconds) in sums.iter_mut().zip(values).zip(seconds) {
        not_finite += u64::from(!value.is_finite() & (seconds > 0.0));
        *sum += if value.is_finite() { value } else { 0.0 };
    }
    not_finite
}

/// Whether every value is below `LARGEST`, which NaN is not.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn all_bounded(values: &[f64]) -> bool {
    // A count and not an early return, so that it is vectorised.
    let bounded: u64 = values.iter().map(|value| u64::from(value.abs() < LARGEST)).sum();
    bounded == values.len() as u64
}

/// The least and the greatest value.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn extremes(values: &[f64]) -> [f64; 2] {
    // Flipping the rest of a negative number's bits makes floats sort as integers. It undoes itself.
    let ordered = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let (mut least, mut greatest) = (i64::MAX, i64::MIN);
    for value in values {
        let key = ordered(value.to_bits().cast_signed());
        (least, greatest) = (least.min(key), greatest.max(key));
    }
    [least, greatest].map(|key| f64::from_bits(ordered(key).cast_unsigned()))
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn interleave(columns: &VectorColumns, rows: &mut [Point]) {
    for (at, row) in (0..BLOCK).zip(rows) {
        *row = [columns[0][at] as f32, columns[1][at] as f32, columns[2][at] as f32];
    }
}
