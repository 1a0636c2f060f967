//! A path tracer, which works through an image one tile at a time.
//!
//! A packet starts as one sample of sixteen neighbouring pixels. Those of its paths that hit a second
//! surface wait until they fill a packet with others, so that shading always has all lanes at work.
//! A tile is traced in one fixed order on one thread, so its sums are always rounded alike.

mod integrator;
mod lens;
mod media;
mod packet;
mod sampler;

use rapier3d::parry::math::Vector;

pub(super) use integrator::Integrator;

use super::cast::{Query, SceneHits};
use crate::mesh::Rays;
use crate::simd::*;
use lens::{PixelBlock, z_order_place};
use packet::Paths;
use sampler::Sampler;

/// The side of a tile, in pixels.
pub(super) const TILE: usize = 16;

/// What a sample has beyond this many times white is a glint, if it came by way of mirrors alone. It is
/// real, where the same by way of a rough surface is noise.
const GLINT: f32 = 4.0;
/// The blur up to which a surface counts as a mirror for that.
const MIRROR_BLUR: f32 = 0.05;

/// The means of a pixel's samples.
#[derive(Clone, Copy, Default)]
pub(super) struct PixelSamples {
    /// The sky and the glowing surfaces that the camera sees, and glints. No neighbour shares these.
    pub emitted: Vector,
    /// The rest, from the first half of the samples and from the second. They add up to the mean.
    pub reflected: [Vector; 2],
    pub albedo: Vector,
    pub normal: Vector,
    /// What the first half of the samples adds to each of those means, less what the second does.
    pub emitted_error: Vector,
    pub albedo_error: Vector,
}

impl PixelSamples {
    pub fn color(&self) -> Vector {
        self.emitted + self.reflected[0] + self.reflected[1]
    }
}

/// Row by row.
pub(super) type Tile = [[PixelSamples; TILE]; TILE];

struct TileTracer<'a, S: Simd> {
    integrator: &'a Integrator<'a>,
    /// Sums, in Z order.
    pixels: [PixelSamples; TILE * TILE],
    waiting: Paths<S>,
    waiting_count: usize,
}

/// `corner` is its first column and row.
pub(super) fn trace_tile(integrator: &Integrator, corner: [usize; 2]) -> Box<Tile> {
    let sums = dispatch!(simd => trace(simd, integrator, corner));
    let (mut tile, scale) = (Box::<Tile>::default(), 1.0 / integrator.sampling.samples as f32);
    for (at, sum) in sums.iter().enumerate() {
        let [x, y] = z_order_place(at);
        tile[y][x] = PixelSamples {
            emitted: sum.emitted * scale,
            reflected: sum.reflected.map(|half| half * scale),
            albedo: sum.albedo * scale,
            emitted_error: sum.emitted_error * scale,
            albedo_error: sum.albedo_error * scale,
            normal: sum.normal * scale,
        };
    }
    tile
}

#[simd]
fn trace<S: Simd>(
    simd: S,
    integrator: &Integrator,
    corner: [usize; 2],
) -> [PixelSamples; TILE * TILE] {
    let (zero, pixels) = (Vectors::zero(simd), [PixelSamples::default(); TILE * TILE]);
    let rays = Rays { origin: zero, direction: zero, near: zero.x, time: zero.x };
    let sampler = Sampler { index: Ints::splat(simd, 0), seed: Ints::splat(simd, 0) };
    let waiting = from_camera(integrator, rays, sampler, sampler.index);
    let mut tracer = TileTracer { integrator, pixels, waiting, waiting_count: 0 };
    for block in 0..TILE * TILE / LANES {
        tracer.trace_block(simd, corner, block * LANES);
    }
    while tracer.waiting_count > 0 {
        let (mut paths, lanes) =
            (tracer.waiting, Lanes::first(std::mem::take(&mut tracer.waiting_count)));
        let continuing = tracer.advance(simd, &mut paths, lanes);
        tracer.follow(simd, &mut paths, continuing);
    }
    tracer.pixels
}

#[inline(always)]
fn from_camera<S: Simd>(
    integrator: &Integrator,
    rays: Rays<S>,
    sampler: Sampler<S>,
    slot: Ints<S>,
) -> Paths<S> {
    let (simd, zero) = (rays.token(), splat(rays.token(), 0.0));
    Paths {
        rays,
        ends: SceneHits::none(zero),
        throughput: Vectors::splat(simd, Vector::ONE),
        density: splat(simd, f32::INFINITY),
        width: zero,
        blur: zero,
        is_direct: splat(simd, 1.0),
        bounces_left: splat(simd, integrator.sampling.bounces as f32 + 1.0),
        media: [Ints::splat(simd, 0); 2],
        sampler,
        slot,
    }
}

/// Rounding can leave a path with no number, at a degenerate triangle or a grazing ray.
#[inline(always)]
fn finite<S: Simd>(light: Vectors<S>) -> Vectors<S> {
    light.masked(light.abs().sum().simd_lt(1e30))
}

impl<S: Simd> TileTracer<'_, S> {
    /// Starts all the paths of the sixteen pixels from `first` on.
    #[simd]
    fn trace_block(&mut self, simd: S, corner: [usize; 2], first: usize) {
        let (integrator, frame) = (self.integrator, self.integrator.frame);
        let ([width, height], samples) = (frame.camera.optics.size, integrator.sampling.samples);
        let place = |at: usize| [0, 1].map(|axis| corner[axis] + z_order_place(at)[axis]);
        let mut lanes = Lanes(0);
        Lanes::ALL
            .filter(|lane| place(first + lane)[0] < width && place(first + lane)[1] < height)
            .for_each(|lane| lanes.insert(lane));
        if lanes.is_empty() {
            return;
        }
        let block = PixelBlock::new(simd, frame.camera.optics, place(first));
        let tile = corner[1] / TILE * width.div_ceil(TILE) + corner[0] / TILE;
        let start = |lane: usize| {
            ((tile * TILE * TILE + first + lane) as u32).wrapping_mul(samples.next_power_of_two())
        };
        let starts = Ints::from_fn(simd, |lane| start(lane).reverse_bits());
        let slots = Ints::from_fn(simd, |lane| 2 * (first + lane) as u32);
        // It is the same in every frame, so what stands still does not flicker.
        let seed = Ints::splat(simd, frame.scene.summary.imaging.stream as u32);

        let [mut emitted, mut reflected, mut albedo] = [[Vectors::zero(simd); 2]; 3];
        let mut normal = Vectors::zero(simd);
        for sample in 0..samples {
            let (sampler, half) = (
                Sampler { index: starts | sample.reverse_bits(), seed },
                u32::from(2 * sample >= samples),
            );
            let (rays, far) = block.rays(simd, frame, &sampler);
            let mut paths = from_camera(integrator, rays, sampler, slots + half);
            let primitives = 0..frame.placed.len();
            integrator.extend(simd, &mut paths, &Query::nearest(lanes, far, primitives));
            paths.sampler.advance();
            let (hit, missed) = (paths.ends.hits.found, lanes.without(paths.ends.hits.found));
            if !missed.is_empty() {
                emitted[half as usize] +=
                    finite(paths.throughput * integrator.lights.backdrop(&paths.rays, missed))
                        .masked(missed.mask(simd));
            }
            if !hit.is_empty() {
                let vertex = integrator.advance(simd, &mut paths, hit);
                let (light, glint) = self.without_glint(vertex.reflected, splat(simd, 0.0));
                emitted[half as usize] += finite(vertex.emitted) + glint;
                reflected[half as usize] += light;
                albedo[half as usize] += finite(vertex.albedo);
                normal += finite(vertex.normal);
                self.follow(simd, &mut paths, vertex.continuing);
            }
        }
        for lane in lanes {
            let pixel = &mut self.pixels[first + lane];
            let [first, second] = [emitted[0].lane(lane), emitted[1].lane(lane)];
            (pixel.emitted, pixel.emitted_error) = (pixel.emitted + first + second, first - second);
            let [first, second] = [albedo[0].lane(lane), albedo[1].lane(lane)];
            (pixel.albedo, pixel.albedo_error) = (first + second, first - second);
            pixel.normal = normal.lane(lane);
            pixel.reflected[0] += reflected[0].lane(lane);
            pixel.reflected[1] += reflected[1].lane(lane);
        }
    }

    /// Puts paths among those that wait, and takes those on whenever they fill a packet.
    #[simd]
    fn follow(&mut self, simd: S, paths: &mut Paths<S>, mut lanes: Lanes) {
        loop {
            self.enqueue(paths, &mut lanes);
            if self.waiting_count < LANES {
                return;
            }
            let full = self.waiting;
            self.waiting_count = 0;
            self.enqueue(paths, &mut lanes);
            *paths = full;
            lanes = self.advance(simd, paths, Lanes::ALL);
        }
    }

    /// Takes as many of `lanes` as there is room for.
    #[inline(always)]
    fn enqueue(&mut self, paths: &Paths<S>, lanes: &mut Lanes) {
        while self.waiting_count < LANES
            && let Some(lane) = lanes.next()
        {
            self.waiting.copy_lane(self.waiting_count, paths, lane);
            self.waiting_count += 1;
        }
    }

    /// With the glint. `blur` is that of the paths as they came to the vertex.
    #[inline(always)]
    fn without_glint(&self, light: Vectors<S>, blur: Floats<S>) -> (Vectors<S>, Vectors<S>) {
        let (light, most) = (finite(light), GLINT * self.integrator.white);
        let kept = Vectors::select(blur.simd_lt(MIRROR_BLUR), light.min(most), light);
        (kept, light - kept)
    }

    /// Gives those that go on.
    #[inline(always)]
    fn advance(&mut self, simd: S, paths: &mut Paths<S>, lanes: Lanes) -> Lanes {
        let blur = paths.blur;
        let vertex = self.integrator.advance(simd, paths, lanes);
        let (light, glint) = self.without_glint(vertex.emitted + vertex.reflected, blur);
        for lane in lanes {
            let slot = paths.slot[lane] as usize;
            self.pixels[slot / 2].reflected[slot % 2] += light.lane(lane);
        }
        for lane in Lanes::of(glint.sum().simd_gt(0.0)) {
            self.pixels[paths.slot[lane] as usize / 2].emitted += glint.lane(lane);
        }
        vertex.continuing
    }
}
