//! From a film to a picture: exposure, the sensor's noise, a tone map and sRGB.

use std::sync::LazyLock;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rapier3d::parry::math::{Matrix, Vector};
use rayon::prelude::*;

use super::Film;
use crate::animated::ToneMap;
use crate::math::linear_to_srgb;
use crate::optics::SensorNoise;
use crate::random::{Generator, combine, hash_text};
use crate::render::frame::RenderFrame;

/// The soft tone map shows light as it is up to here, and eases the rest towards white.
const SHOULDER: f32 = 0.8;

/// sRGB, row by row.
#[derive(Clone, Debug)]
pub struct RgbImage {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Film {
    /// `frame` is the one that it was exposed to.
    pub fn develop(&self, frame: &RenderFrame) -> RgbImage {
        let ([width, height], imaging) = (self.size, frame.scene.summary.imaging);
        let gain = libm::exp2(imaging.render.exposure) as f32;
        let of_camera = combine(imaging.stream, hash_text(&[&frame.camera.animated.name]));
        let stream = combine(of_camera, frame.index as u64);
        let mut pixels = vec![[0; 3]; width * height];
        pixels.par_chunks_mut(width).zip(self.color.par_chunks(width)).enumerate().for_each(
            |(y, (row, colors))| {
                let mut sensor = frame
                    .camera
                    .optics
                    .noise
                    .map(|noise| (noise, Generator::seed_from_u64(combine(stream, y as u64))));
                for (pixel, &color) in row.iter_mut().zip(colors) {
                    let mut light = (Vector::from(color) * gain).min(Vector::splat(1e9));
                    if let Some((noise, generator)) = &mut sensor {
                        light = light.to_array().map(|part| sensed(part, noise, generator)).into();
                    }
                    *pixel = encoded(tone_mapped(light.max(Vector::ZERO), imaging.render.tone_map));
                }
            },
        );
        RgbImage { width, height, pixels }
    }
}

/// A count of electrons has a variance that equals its mean.
fn sensed(
    light: f32,
    &SensorNoise { full_well, read_noise }: &SensorNoise,
    generator: &mut Generator,
) -> f32 {
    let deviation = (f64::from(light.max(0.0)) * full_well + read_noise * read_noise).sqrt();
    light + (generator.sample::<f64, _>(StandardNormal) * deviation / full_well) as f32
}

fn tone_mapped(light: Vector, tone_map: ToneMap) -> Vector {
    match tone_map {
        ToneMap::None => light,
        ToneMap::Soft => light.map(|light| {
            let over = (light - SHOULDER) / (1.0 - SHOULDER);
            if over > 0.0 { 1.0 - (1.0 - SHOULDER) / (1.0 + over + over * over) } else { light }
        }),
        ToneMap::Filmic => aces(light),
    }
}

/// Stephen Hill's fit of ACES 1 for an sRGB screen, brightened as in three.js so that grey stays grey.
fn aces(light: Vector) -> Vector {
    const INTO: [f32; 9] =
        [0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777];
    const BACK: [f32; 9] =
        [1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602];
    let curve = |x: f32| {
        (x * (x + 0.024_578_6) - 0.000_090_537) / (x * (0.983_729 * x + 0.432_951) + 0.238_081)
    };
    Matrix::from_cols_array(&BACK) * (Matrix::from_cols_array(&INTO) * (light / 0.6)).map(curve)
}

fn encoded(light: Vector) -> [u8; 3] {
    const STEPS: usize = 4095;
    static TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let byte = |step: usize| (255.0 * linear_to_srgb(step as f64 / STEPS as f64)).round() as u8;
        (0..=STEPS).map(byte).collect()
    });
    light.to_array().map(|part| TABLE[((part * STEPS as f32 + 0.5) as usize).min(STEPS)])
}
