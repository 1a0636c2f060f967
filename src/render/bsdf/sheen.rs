//! The shine of fibres: Estevez and Kulla's distribution with Ashikhmin's shadowing, as in glTF.

use std::f32::consts::TAU;

use crate::simd::*;

/// Below this the shine is a line too thin for the table of albedos.
const MIN_ALPHA: f32 = 0.05;

/// The BRDF times the light's cosine. The first three are cosines to the normal.
#[inline(always)]
pub fn reflected<S: Simd>(
    view: Floats<S>,
    light: Floats<S>,
    half: Floats<S>,
    roughness: Floats<S>,
) -> Floats<S> {
    let power = 1.0 / (roughness * roughness).max(MIN_ALPHA);
    let density = (2.0 + power) / TAU * exp2(log2((1.0 - half * half).max(1e-12)) * power * 0.5);
    density * light / (4.0 * (light + view - light * view))
}
