//! A shaded picture, in three passes.
//!
//! Each pixel is shaded once, with a few rays to the sky. Neighbours on one surface then share
//! those, which takes out the noise. Last, pixels that differ from a neighbour get more rays,
//! which smooths edges, shadows and reflections.

use std::ops::Range;
use std::sync::LazyLock;

use rapier3d::parry::math::Vector;

use super::VisibilityBuffer;
use super::frame::RayHit;
use super::layers::each_pixel;
use super::samples::{SamplePattern, TILE};
use super::shading::{Radiance, Shader};
use crate::animated::RenderQuality;
use crate::math::linear_to_srgb;

/// Rows that are painted at once. A whole picture's first pass would take a gigabyte at 4K.
const BAND: usize = 256;
/// Neighbours that differ by more than this, out of 255, get more rays.
const CONTRAST: u8 = 7;
/// Light is shown as it is up to here, and above it is eased towards white.
const SHOULDER: f32 = 0.8;

/// sRGB, row by row.
#[derive(Clone, Debug)]
pub struct RgbImage {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 3]>,
}

/// What the first pass found in one pixel.
#[derive(Clone, Copy, Default)]
struct PixelShading {
    /// `None` for the backdrop.
    primitive: Option<u32>,
    position: Vector,
    normal: Vector,
    radiance: Radiance,
    ambient: Vector,
}

/// Paints one band of rows. Its own rows count from the top of that.
struct BandRenderer<'a> {
    visibility: &'a VisibilityBuffer<'a>,
    shader: &'a Shader<'a>,
    samples: &'a SamplePattern,
    gain: f32,
    top: usize,
    size: [usize; 2],
    primary: Vec<PixelShading>,
    ambient: Vec<Vector>,
}

pub fn picture(visibility: &VisibilityBuffer, quality: RenderQuality) -> RgbImage {
    let (width, height) = (visibility.frame.pinhole.width, visibility.frame.pinhole.height);
    let (shader, samples) = (&Shader::new(visibility.frame), &SamplePattern::new(quality));
    let gain = libm::exp2(visibility.frame.scene.summary.imaging.render.exposure) as f32;
    let mut pixels = Vec::with_capacity(width * height);
    for first in (0..height).step_by(BAND) {
        // With a tile's height more on each side, no pixel misses a neighbour.
        let (top, end) = (first.saturating_sub(TILE), (first + BAND).min(height));
        let size = [width, (end + TILE).min(height) - top];
        let renderer = BandRenderer {
            visibility,
            shader,
            samples,
            gain,
            top,
            size,
            primary: Vec::new(),
            ambient: Vec::new(),
        };
        pixels.extend(renderer.paint(first - top..end - top));
    }
    RgbImage { width, height, pixels }
}

impl BandRenderer<'_> {
    fn paint(mut self, rows: Range<usize>) -> Vec<[u8; 3]> {
        let size @ [width, height] = self.size;
        self.primary = each_pixel(size, |x, y| self.first(x, self.top + y));
        let along_rows = each_pixel(size, |x, y| {
            self.shared(y * width + x, [x, width, 1], |at| self.primary[at].ambient)
        });
        self.ambient = each_pixel(size, |x, y| {
            self.shared(y * width + x, [y, height, width], |at| along_rows[at])
        });
        let rough = each_pixel(size, |x, y| {
            encoded(self.shown(self.primary[y * width + x].radiance, self.ambient[y * width + x]))
        });
        each_pixel([width, rows.len()], |x, row| {
            let y = rows.start + row;
            let center = rough[y * width + x];
            let differs =
                |at: usize| (0..3).any(|part| rough[at][part].abs_diff(center[part]) > CONTRAST);
            let wants_more = self.samples.refines_all || self.around(x, y).any(differs);
            if wants_more && !self.samples.extra(x, y).is_empty() {
                encoded(self.refined(x, y))
            } else {
                center
            }
        })
    }

    /// `y` counts from the top of the picture.
    fn first(&self, x: usize, y: usize) -> PixelShading {
        let pinhole = &self.visibility.frame.pinhole;
        let ray = pinhole.ray(x as f32, y as f32);
        let Some(hit) = &self.visibility.hits[y * pinhole.width + x] else {
            let radiance = Radiance { direct: self.shader.backdrop(&ray), albedo: Vector::ZERO };
            return PixelShading { radiance, ..PixelShading::default() };
        };
        let surface = self.shader.interaction(hit, &ray, 1.0);
        let radiance = self.shader.radiance(&surface, &ray, self.samples.first(x, y));
        PixelShading {
            primitive: Some(hit.primitive),
            position: surface.position,
            normal: surface.normal,
            radiance,
            // A mirror makes no use of it.
            ambient: match surface.metallic == 1.0 && radiance.albedo == Vector::ZERO {
                true => Vector::ZERO,
                false => self.shader.ambient(&surface, self.samples.sky(x, y)),
            },
        }
    }

    /// The mean ambient light of a pixel's neighbours on its own surface, along one line. The line
    /// is given by the pixel's place in it, its length, and the step between its pixels.
    fn shared(
        &self,
        at: usize,
        [place, length, step]: [usize; 3],
        ambient: impl Fn(usize) -> Vector,
    ) -> Vector {
        let center = &self.primary[at];
        if center.primitive.is_none() {
            return Vector::ZERO;
        }
        // A tent one tile wide to each side weighs each place in a tile alike.
        let (mut sum, mut total) = (Vector::ZERO, 0.0);
        for other in place.saturating_sub(TILE - 1)..(place + TILE).min(length) {
            let index = at + other * step - place * step;
            let theirs = &self.primary[index];
            if other == place || theirs.is_like(center.primitive, center.position, center.normal) {
                let weight = (TILE - other.abs_diff(place)) as f32;
                (sum, total) = (sum + ambient(index) * weight, total + weight);
            }
        }
        sum / total
    }

    /// A pixel and those that touch it, itself first.
    fn around(&self, x: usize, y: usize) -> impl Iterator<Item = usize> + use<> {
        let [width, height] = self.size;
        let columns = [x, x.saturating_sub(1), (x + 1).min(width - 1)];
        let rows = [y, y.saturating_sub(1), (y + 1).min(height - 1)];
        (0..9).map(move |at| rows[at / 3] * width + columns[at % 3])
    }

    fn refined(&self, x: usize, y: usize) -> Vector {
        let (frame, extra) = (self.visibility.frame, self.samples.extra(x, self.top + y));
        let sample = |&([across, down], place): &([f32; 2], _)| {
            let ray = frame.pinhole.ray(x as f32 + across, (self.top + y) as f32 + down);
            let Some(hit) = frame.nearest(&ray) else {
                return self.shown(
                    Radiance { direct: self.shader.backdrop(&ray), ..Radiance::default() },
                    Vector::ZERO,
                );
            };
            let surface = self.shader.interaction(&hit, &ray, 0.4);
            let ambient = self.nearby_ambient(x, y, &hit, surface.normal);
            let ambient = ambient.unwrap_or_else(|| self.shader.ambient(&surface, &[place]));
            self.shown(self.shader.radiance(&surface, &ray, place), ambient)
        };
        extra.iter().map(sample).sum::<Vector>() / extra.len() as f32
    }

    fn nearby_ambient(&self, x: usize, y: usize, hit: &RayHit, normal: Vector) -> Option<Vector> {
        let is_alike = |&at: &usize| {
            self.primary[at].primitive == Some(hit.primitive)
                && self.primary[at].normal.dot(normal) > 0.7
        };
        self.around(x, y).find(is_alike).map(|at| self.ambient[at])
    }

    /// From 0 to 1. Rays are averaged after this, or one bright one would leave an edge jagged.
    fn shown(&self, radiance: Radiance, ambient: Vector) -> Vector {
        let eased = |light: f32| {
            let over = (light - SHOULDER) / (1.0 - SHOULDER);
            if over > 0.0 { 1.0 - (1.0 - SHOULDER) / (1.0 + over + over * over) } else { light }
        };
        ((radiance.direct + radiance.albedo * ambient) * self.gain).map(eased)
    }
}

impl PixelShading {
    fn is_like(&self, primitive: Option<u32>, position: Vector, normal: Vector) -> bool {
        let apart = self.position - position;
        let rise = apart.dot(normal + self.normal) / 2.0;
        self.primitive == primitive
            && self.normal.dot(normal) > 0.7
            && rise * rise <= 0.1 * apart.length_squared()
    }
}

fn encoded(light: Vector) -> [u8; 3] {
    const STEPS: usize = 4095;
    static TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let byte = |step: usize| (255.0 * linear_to_srgb(step as f64 / STEPS as f64)).round() as u8;
        (0..=STEPS).map(byte).collect()
    });
    light.to_array().map(|part| TABLE[((part * STEPS as f32 + 0.5) as usize).min(STEPS)])
}
