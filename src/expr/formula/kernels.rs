//! Sine, cosine, exponential, logarithm, power, inverse root and tanh with no branch or table, so
//! that a loop over them is vectorised.
//!
//! They use no fused multiply-add, so every instruction set gives the same bits. Each gives NaN
//! outside the range that it is made for, and its caller then asks `libm`.

use std::f64::consts::{FRAC_2_PI, LOG2_E, SQRT_2};

/// Adding this rounds a number to a whole one, which then stands in the low bits.
const ROUNDING_BIAS: f64 = 6_755_399_441_055_744.0;
/// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
/// π / 2 in three parts, likewise (Cody and Waite).
const HALF_PI: [f64; 3] =
    [1.570_796_326_734_125_6, 6.077_100_506_303_966e-11, 2.022_266_248_795_950_6e-21];

/// `sign`ⁿ / (first + n stride)! for n from 0: the coefficients of a Taylor series.
const fn taylor<const N: usize>(first: usize, stride: usize, sign: f64) -> [f64; N] {
    let (mut terms, mut term, mut order, mut at) = ([0.0; N], 1.0, 0, 0);
    while at < N {
        while order < first + at * stride {
            order += 1;
            term /= order as f64;
        }
        terms[at] = term;
        term *= sign;
        at += 1;
    }
    terms
}

#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[N - 1];
    for at in (0..N - 1).rev() {
        sum = sum * x + coefficients[at];
    }
    sum
}

#[inline(always)]
fn only_if(is_in_range: bool, value: f64) -> f64 {
    if is_in_range { value } else { f64::NAN }
}

/// The sine of `x` plus some quarter turns.
#[inline(always)]
fn sine(x: f64, quarters: u64) -> f64 {
    let rounded = x * FRAC_2_PI + ROUNDING_BIAS;
    let turns = rounded - ROUNDING_BIAS;
    let rest = x - turns * HALF_PI[0] - turns * HALF_PI[1] - turns * HALF_PI[2];
    let squared = rest * rest;
    let sin = rest * polynomial(squared, const { taylor::<9>(1, 2, -1.0) });
    let cos = polynomial(squared, const { taylor::<9>(0, 2, -1.0) });
    let quadrant = rounded.to_bits().wrapping_add(quarters);
    let value = if quadrant & 1 == 0 { sin } else { cos };
    only_if(x.abs() < 1e6, f64::from_bits(value.to_bits() ^ (quadrant & 2) << 62))
}

#[inline(always)]
pub fn sin(x: f64) -> f64 {
    sine(x, 0)
}

#[inline(always)]
pub fn cos(x: f64) -> f64 {
    sine(x, 1)
}

/// A power of two and a small number, such that eˣ is the first times one plus the second.
#[inline(always)]
fn exp_parts(x: f64) -> (f64, f64) {
    let rounded = x * LOG2_E + ROUNDING_BIAS;
    let twos = rounded - ROUNDING_BIAS;
    let rest = x - twos * LN_2[0] - twos * LN_2[1];
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    (power, rest * polynomial(rest, const { taylor::<13>(1, 1, 1.0) }))
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (power, small) = exp_parts(x);
    only_if(x.abs() < 700.0, power + power * small)
}

#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const ODD_RECIPROCALS: [f64; 11] = {
        let (mut terms, mut at) = ([0.0; 11], 0);
        while at < terms.len() {
            terms[at] = 2.0 / (2 * at + 1) as f64;
            at += 1;
        }
        terms
    };
    let twos =
        f64::from_bits(ROUNDING_BIAS.to_bits() + (x.to_bits() >> 52)) - (ROUNDING_BIAS + 1023.0);
    let fraction = f64::from_bits(x.to_bits() & ((1 << 52) - 1) | 1f64.to_bits());
    let (twos, fraction) =
        if fraction > SQRT_2 { (twos + 1.0, fraction / 2.0) } else { (twos, fraction) };
    // ln f = 2 atanh((f - 1) / (f + 1)).
    let ratio = (fraction - 1.0) / (fraction + 1.0);
    let value =
        twos * LN_2[0] + (ratio * polynomial(ratio * ratio, ODD_RECIPROCALS) + twos * LN_2[1]);
    only_if((f64::MIN_POSITIVE..f64::INFINITY).contains(&x), value)
}

/// Its error grows with the logarithm of the result, so large and small results are left out. So
/// are whole powers, which people expect to be exact.
#[inline(always)]
pub fn pow(base: f64, power: f64) -> f64 {
    let exponent = power * ln(base);
    only_if(
        (exponent.abs() < 40.0) & (power + ROUNDING_BIAS - ROUNDING_BIAS != power),
        exp(exponent),
    )
}

/// 1 / √x to the 24 bits of an `f32`, whose root and division are far quicker than an `f64`'s, and
/// the `miss` for which the true value is that times 1 / √(1 - miss).
#[inline(always)]
fn rough_inverse_root(x: f64) -> (f64, f64) {
    let root = only_if((x > 1e-36) & (x < 1e36), f64::from(1.0 / (x as f32).sqrt()));
    (root, 1.0 - x * (root * root))
}

/// Two terms of the series in `miss` leave an error below the last bit.
#[inline(always)]
pub fn inverse_root(x: f64) -> f64 {
    let (root, miss) = rough_inverse_root(x);
    root + (root * miss) * (0.5 + 0.375 * miss)
}

#[inline(always)]
pub fn inverse_root_cubed(x: f64) -> f64 {
    let (root, miss) = rough_inverse_root(x);
    let cubed = (root * root) * root;
    cubed + (cubed * miss) * (1.5 + 1.875 * miss)
}

#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    // Past 20 it is 1 to the last bit. NaN fails the test and stays NaN.
    let (power, small) = exp_parts(2.0 * if x.abs() > 20.0 { 20.0 } else { x.abs() });
    let grown = power * small + (power - 1.0);
    (grown / (grown + 2.0)).copysign(x)
}
