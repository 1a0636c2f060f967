//! Taking the noise out of a band of an image.
//!
//! Light is filtered with the albedo divided out, so textures stay sharp. A frame depends on its own
//! samples alone, which are the same in every frame, so what stands still does not flicker.

use rapier3d::parry::math::Vector;

use super::a_trous::{self, Estimate, Signal};
use crate::render::path::PixelSamples;

/// No pixel is changed by one that is farther away. It is a whole number of tiles.
pub const REACH: usize = 32;
/// Keeps the light of a black surface finite.
const ALBEDO_FLOOR: f32 = 0.01;
/// These gave the least error on the benchmark's scenes.
const LIGHTING_STRICTNESS: f32 = 0.15;
const COLOR_STRICTNESS: f32 = 0.3;

pub enum Denoised {
    /// The light that reaches each surface.
    Lighting(Signal),
    Color(Signal),
}

impl Denoised {
    /// `row` gives the pixels of each, and `white` is the radiance that is shown so. Focus and motion leave noise in the albedo too, so an image
    /// that `is_blurred` is filtered again as a whole.
    pub fn new<'a, Row: Iterator<Item = &'a PixelSamples>>(
        size: [usize; 2],
        (samples, white): (u32, f32),
        is_blurred: bool,
        row: impl Fn(usize) -> Row + Sync,
    ) -> Denoised {
        let lighting = |pixel: &PixelSamples| {
            let &PixelSamples { reflected: [first, second], albedo, normal, .. } = pixel;
            let scale = (albedo + ALBEDO_FLOOR).recip();
            Estimate {
                light: (first + second) * scale,
                error: (first - second) * scale,
                normal,
                normal_variance: (1.0 - normal.length_squared()).max(0.0) / (samples as f32).sqrt(),
                albedo,
                is_left_out: albedo == Vector::ZERO,
            }
        };
        let lighting =
            a_trous::filter(size, &[1, 2, 4, 8], LIGHTING_STRICTNESS, |y| row(y).map(lighting));
        if !is_blurred {
            return Denoised::Lighting(lighting);
        }
        let color = |x: usize, y: usize, pixel: &PixelSamples| {
            let light = lighting.light(x, y);
            // Or a lamp would get a halo.
            let error =
                (pixel.emitted_error + pixel.albedo_error * light).clamp_length_max(white / 2.0);
            Estimate { light: lit(pixel, light), error, ..Estimate::default() }
        };
        let rows = |y: usize| row(y).enumerate().map(move |(x, pixel)| color(x, y, pixel));
        Denoised::Color(a_trous::filter(size, &[1, 2], COLOR_STRICTNESS, rows))
    }

    #[inline]
    pub fn color(&self, x: usize, y: usize, pixel: &PixelSamples) -> Vector {
        match self {
            Denoised::Lighting(signal) => lit(pixel, signal.light(x, y)),
            Denoised::Color(signal) => signal.light(x, y),
        }
    }
}

#[inline]
fn lit(pixel: &PixelSamples, light: Vector) -> Vector {
    if pixel.albedo == Vector::ZERO {
        pixel.color()
    } else {
        pixel.emitted + light * (pixel.albedo + ALBEDO_FLOOR)
    }
}
