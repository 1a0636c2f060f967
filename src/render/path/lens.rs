//! A camera's rays: through a place in a pixel, a place on the lens, and a moment of the exposure.

use super::sampler::{Purpose, Sampler};
use crate::math::Vec2;
use crate::mesh::{Rays, to_engine_matrix};
use crate::optics::Optics;
use crate::render::frame::RenderFrame;
use crate::simd::*;

/// A packet's pixels make a square with this side.
pub const BLOCK: usize = 4;

/// The column and row of a place along a Z-order curve.
pub fn z_order_place(index: usize) -> [usize; 2] {
    [0, 1].map(|axis| (0..4).map(|bit| (index >> (2 * bit + axis) & 1) << bit).sum())
}

/// A square of pixels, in Z order, as patches of the plane z = 1. Within one, the lens is taken to
/// bend nothing.
pub struct PixelBlock<S: Simd> {
    /// Its top left corner, and its edges to the right and down, each as x and y.
    patches: [[Floats<S>; 2]; 3],
}

impl<S: Simd> PixelBlock<S> {
    #[inline(always)]
    pub fn new(simd: S, optics: &Optics, [left, top]: [usize; 2]) -> PixelBlock<S> {
        let corners: [[Vec2; BLOCK + 1]; BLOCK + 1] = std::array::from_fn(|y| {
            std::array::from_fn(|x| {
                optics.point_at(Vec2::new((left + x) as f64 - 0.5, (top + y) as f64 - 0.5))
            })
        });
        let mut patches = [[splat(simd, 0.0); 2]; 3];
        for lane in 0..LANES {
            let [x, y] = z_order_place(lane);
            let corner = corners[y][x];
            for ([across, down], part) in patches.iter_mut().zip([
                corner,
                corners[y][x + 1] - corner,
                corners[y + 1][x] - corner,
            ]) {
                (across[lane], down[lane]) = (part.x as f32, part.y as f32);
            }
        }
        PixelBlock { patches }
    }

    /// With how far they reach.
    #[simd]
    pub fn rays(&self, simd: S, frame: &RenderFrame, sampler: &Sampler<S>) -> (Rays<S>, Floats<S>) {
        let (optics, [corner, right, down]) = (frame.camera.optics, &self.patches);
        let [u, v] = sampler.pair(simd, Purpose::Pixel);
        let (x, y) =
            (corner[0] + right[0] * u + down[0] * v, corner[1] + right[1] * u + down[1] * v);
        let (mut origin, mut direction) =
            (Vectors::zero(simd), Vectors::new(x, y, splat(simd, 1.0)));
        if let Some(lens) = &optics.lens {
            let [x, y] = on_disk(sampler.pair(simd, Purpose::Lens));
            origin = Vectors::new(x, y, origin.z) * splat(simd, lens.aperture_radius() as f32);
            direction = direction - origin * splat(simd, lens.focus_distance.recip() as f32);
        }
        let (length, axes) =
            (direction.length_squared().sqrt(), to_engine_matrix(&frame.camera.turn.transpose()));
        let mut rays = Rays {
            origin: origin.transformed(&axes),
            direction: (direction * (1.0 / length)).transformed(&axes),
            near: length * optics.clip[0] as f32,
            time: splat(simd, 0.0),
        };
        if optics.shutter > 0.0 {
            rays.time = 2.0 * sampler.pair(simd, Purpose::Time)[0] - 1.0;
        }
        if let Some(motion) = &frame.camera_motion {
            rays = motion.carried(&rays);
        }
        (rays, length * optics.clip[1] as f32)
    }
}
