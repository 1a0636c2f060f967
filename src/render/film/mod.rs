//! The linear image that a camera gathers, and the picture that is made from it.

mod a_trous;
mod denoise;
mod develop;

use std::collections::VecDeque;
use std::io;

use rayon::prelude::*;

pub use develop::RgbImage;

use super::frame::RenderFrame;
use super::path::{Integrator, PixelSamples, TILE, Tile, trace_tile};
use crate::animated::Sampling;
use denoise::Denoised;

/// Rows that are filtered at once. A whole picture's samples would take a gigabyte at 4K.
const BAND: usize = 16 * TILE;

/// Each list runs row by row.
pub struct Film {
    pub size: [usize; 2],
    /// Linear radiance, in which 1 is white.
    pub color: Vec<[f32; 3]>,
    /// The albedo of the first surface in each pixel, and its shading normal in the world's axes.
    /// Both are means over the pixel's samples, and are empty unless they were asked for.
    pub guides: [Vec<[f32; 3]>; 2],
}

/// The rows of tiles that a band and its margins lie in.
struct TracedRows {
    first: usize,
    tiles: VecDeque<Vec<Box<Tile>>>,
}

impl TracedRows {
    fn row(&self, y: usize) -> impl Iterator<Item = &PixelSamples> {
        self.tiles[y / TILE - self.first].iter().flat_map(move |tile| &tile[y % TILE])
    }

    /// Traces what these rows of pixels still need, and forgets what lies above them.
    fn cover(&mut self, integrator: &Integrator, rows: std::ops::Range<usize>, width: usize) {
        self.tiles.drain(..rows.start / TILE - self.first);
        self.first = rows.start / TILE;
        let row = |y: usize| {
            let columns = (0..width.div_ceil(TILE)).into_par_iter();
            columns.map(|x| trace_tile(integrator, [x * TILE, y * TILE])).collect::<Vec<_>>()
        };
        let missing = self.first + self.tiles.len()..rows.end.div_ceil(TILE);
        self.tiles.par_extend(missing.into_par_iter().map(row));
    }
}

impl Film {
    /// The most bytes that gathering an image of this size takes, with the picture that is made of it.
    pub fn memory([width, height]: [usize; 2], wants_guides: bool) -> u64 {
        let band = (BAND + 2 * denoise::REACH).min(height + TILE) * (width + 2 * denoise::REACH);
        let working = band * (size_of::<PixelSamples>() + a_trous::PIXEL_BYTES);
        (working + width * height * if wants_guides { 39 } else { 15 }) as u64
    }

    pub fn expose(frame: &RenderFrame, wants_guides: bool) -> io::Result<Film> {
        let (size @ [width, height], shutter) =
            (frame.camera.optics.size, frame.camera.optics.shutter);
        let moving = (shutter > 0.0)
            .then(|| RenderFrame::exposed(frame.scene, frame.index, frame.camera, shutter));
        let moving = moving.transpose()?;
        let integrator = Integrator::new(moving.as_ref().unwrap_or(frame));
        let Sampling { samples, denoise, .. } = integrator.sampling;
        let is_blurred = shutter > 0.0 || frame.camera.optics.lens.is_some();
        let margin = if denoise { denoise::REACH } else { 0 };
        let guide = || Vec::with_capacity(if wants_guides { width * height } else { 0 });
        let mut film =
            Film { size, color: Vec::with_capacity(width * height), guides: [guide(), guide()] };
        let mut traced = TracedRows { first: 0, tiles: VecDeque::new() };
        for first in (0..height).step_by(BAND) {
            let band = first..(first + BAND).min(height);
            let wide = first.saturating_sub(margin)..(band.end + margin).min(height);
            traced.cover(&integrator, wide.clone(), width);
            let row = |y: usize| traced.row(wide.start + y);
            let denoised = denoise.then(|| {
                Denoised::new([width, wide.len()], (samples, integrator.white), is_blurred, row)
            });
            for y in band {
                let color = |(x, pixel): (usize, &PixelSamples)| {
                    denoised
                        .as_ref()
                        .map_or(pixel.color(), |it| it.color(x, y - wide.start, pixel))
                        .to_array()
                };
                film.color.extend(traced.row(y).take(width).enumerate().map(color));
                for pixel in traced.row(y).take(width).filter(|_| wants_guides) {
                    film.guides[0].push(pixel.albedo.into());
                    film.guides[1].push(pixel.normal.into());
                }
            }
        }
        Ok(film)
    }
}
