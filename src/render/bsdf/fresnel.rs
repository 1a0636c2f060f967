//! How much light an interface reflects. Each takes the cosine to its normal.

use crate::simd::*;

/// `ior` is that of the far side over that of the near one.
#[inline(always)]
pub fn dielectric<S: Simd>(cosine: Floats<S>, ior: Floats<S>) -> Floats<S> {
    let squared = ior * ior;
    // The cosine of the refracted ray, times the index. It is zero beyond the critical angle.
    let inner = (squared - 1.0 + cosine * cosine).max(0.0).sqrt();
    let (across, along) = (cosine + inner, squared * cosine + inner);
    let (s, p) = ((cosine - inner) * along, (squared * cosine - inner) * across);
    let both = across * along;
    ((s * s + p * p) / (2.0 * both * both).max(1e-30)).min(1.0)
}

/// The share of the way from the reflectance head on to that at a grazing angle.
#[inline(always)]
pub fn schlick<S: Simd>(cosine: Floats<S>) -> Floats<S> {
    let rest = 1.0 - cosine;
    (rest * rest) * (rest * rest) * rest
}

/// That of a wall with two such faces, and all the bounces between them.
#[inline(always)]
pub fn of_two_faces<S: Simd>(one: Floats<S>) -> Floats<S> {
    2.0 * one / (1.0 + one)
}

/// [`dielectric`] and [`of_two_faces`] for one ray.
pub fn pane_reflectance(cosine: f32, ior: f32) -> f32 {
    let (cosine, squared) = (cosine.max(1e-6), ior * ior);
    let inner = (squared - 1.0 + cosine * cosine).sqrt();
    let [s, p] = [cosine, squared * cosine].map(|outer| (outer - inner) / (outer + inner));
    let one = (s * s + p * p) / 2.0;
    2.0 * one / (1.0 + one)
}
