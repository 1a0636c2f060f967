//! Elementary functions from sums and products, each within a few parts in a million.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use super::*;

/// The highest power comes first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(at: Floats<S>, coefficients: [f32; N]) -> Floats<S> {
    let mut sum = splat(at.token(), coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum * at + coefficient;
    }
    sum
}

/// From the Taylor series at half the angle.
#[inline(always)]
pub fn sin_cos_of_turns<S: Simd>(turns: Floats<S>) -> (Floats<S>, Floats<S>) {
    let half = (turns - (turns + 0.5).floor()) * PI;
    let squared = half * half;
    let odd = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    let even = [-1.0 / 3_628_800.0, 1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];
    let (sin, cos) = (half * polynomial(squared, odd), polynomial(squared, even));
    (2.0 * sin * cos, 1.0 - 2.0 * sin * sin)
}

/// From points that are spread evenly over the unit square to ones that are over the unit disk.
#[inline(always)]
pub fn on_disk<S: Simd>([area, turns]: [Floats<S>; 2]) -> [Floats<S>; 2] {
    let (radius, (sin, cos)) = (area.sqrt(), sin_cos_of_turns(turns));
    [radius * cos, radius * sin]
}

#[inline(always)]
pub fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    // Abramowitz and Stegun, 4.4.49.
    const SERIES: [f32; 9] = [
        0.002_866_226,
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_45,
        1.0,
    ];
    let (across, up) = (x.abs(), y.abs());
    let ratio = across.min(up) / across.max(up).max(f32::MIN_POSITIVE);
    let angle = ratio * polynomial(ratio * ratio, SERIES);
    let angle = up.simd_gt(across).select(FRAC_PI_2 - angle, angle);
    x.simd_lt(0.0).select(PI - angle, angle).copysign(y)
}

/// It is never less than 2⁻⁶⁰, so that its products stay clear of the slow subnormal numbers.
#[inline(always)]
pub fn exp2<S: Simd>(power: Floats<S>) -> Floats<S> {
    let power = power.max(-60.0).min(126.0);
    let whole = (power + 0.5).floor();
    let taylor = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let scale: Floats<S> = (to_ints(whole + 127.0) << 23).bitcast();
    polynomial((power - whole) * LN_2, taylor) * scale
}

/// Of a positive number, by the series of the inverse hyperbolic tangent.
#[inline(always)]
pub fn log2<S: Simd>(value: Floats<S>) -> Floats<S> {
    let bits: Ints<S> = value.bitcast();
    let mantissa: Floats<S> = ((bits & 0x007f_ffff) | 1f32.to_bits()).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = [1.0 / 11.0, 1.0 / 9.0, 1.0 / 7.0, 1.0 / 5.0, 1.0 / 3.0, 1.0];
    to_floats(bits >> 23) - 127.0 + ratio * polynomial(ratio * ratio, series) * (2.0 * LOG2_E)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worst_error<S: Simd>(simd: S) -> f64 {
        let mut worst = 0.0f64;
        for step in 0..200 {
            let values = Floats::from_fn(simd, |lane| (step * LANES + lane) as f32 / 401.0 - 4.0);
            let (sin, cos) = sin_cos_of_turns(values);
            let (angle, power, log) = (atan2(sin, cos), exp2(values), log2(values + 4.01));
            for lane in 0..LANES {
                let [value, sin, cos, angle, power, log] =
                    [values, sin, cos, angle, power, log].map(|all| f64::from(all[lane]));
                let errors = [
                    sin - (value * std::f64::consts::TAU).sin(),
                    cos - (value * std::f64::consts::TAU).cos(),
                    angle - sin.atan2(cos),
                    power / value.exp2() - 1.0,
                    log - f64::from(value as f32 + 4.01).log2(),
                ];
                worst = errors.iter().fold(worst, |worst, error| worst.max(error.abs()));
            }
        }
        worst
    }

    #[test]
    fn each_agrees_with_the_standard_library() {
        assert!(dispatch!(simd => worst_error(simd)) < 5e-6);
    }
}
