//! Evenly spread points in place of random ones: less noise, and the same bytes on every run.

use std::f32::consts::TAU;

use rapier3d::parry::math::Vector;

use crate::animated::RenderQuality;

/// Neighbouring pixels take different rays, in tiles of this side, and then share what they found.
pub(super) const TILE: usize = 4;
const IN_TILE: usize = TILE * TILE;
/// A pixel's place in its tile, so that those next to it are far from it in the order.
const ORDER: [[usize; TILE]; TILE] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
const GOLDEN: f32 = 0.618_034;

/// A point within the unit circle.
pub(super) type UnitDiskPoint = [f32; 2];

pub(super) struct SamplePattern {
    /// For each place in a tile, the directions of its rays to the sky.
    sky: Vec<Vec<UnitDiskPoint>>,
    /// For each place in a tile, where in the pixel each further ray goes and where on a light it aims.
    extra: Vec<Vec<([f32; 2], UnitDiskPoint)>>,
    first: Vec<UnitDiskPoint>,
    /// Whether even a pixel that is like its neighbours gets the further rays.
    pub refines_all: bool,
}

/// Point `at` of `count` in a sunflower's spiral, turned by `turns`.
fn sunflower(at: usize, count: usize, turns: f32) -> UnitDiskPoint {
    let radius = ((at as f32 + 0.5) / count as f32).sqrt();
    let (sin, cos) = libm::sincosf(TAU * (at as f32 * GOLDEN + turns).fract());
    [radius * cos, radius * sin]
}

impl SamplePattern {
    pub fn new(quality: RenderQuality) -> SamplePattern {
        // The lattice's step and the light's shuffle share no factor with the count.
        let (sky, [extra, step, shuffle]) = match quality {
            RenderQuality::Draft => (1, [0, 0, 0]),
            RenderQuality::Normal => (2, [13, 5, 4]),
            RenderQuality::High => (8, [21, 13, 5]),
            RenderQuality::Best => (32, [89, 55, 23]),
        };
        let extra_at = |place: usize, at: usize| {
            let within =
                [at, at * step % extra].map(|cell| (cell as f32 + 0.5) / extra as f32 - 0.5);
            (
                within,
                sunflower((at * shuffle + place) % extra, extra, place as f32 / IN_TILE as f32),
            )
        };
        let places = || 0..IN_TILE;
        let sky_at = |place: usize, at: usize| sunflower(place * sky + at, IN_TILE * sky, 0.0);
        SamplePattern {
            sky: places().map(|place| (0..sky).map(|at| sky_at(place, at)).collect()).collect(),
            extra: places()
                .map(|place| (0..extra).map(|at| extra_at(place, at)).collect())
                .collect(),
            // With no further rays to smooth it, a soft shadow would only be grain.
            first: places()
                .map(|at| if extra == 0 { [0.0; 2] } else { sunflower(at, IN_TILE, 0.0) })
                .collect(),
            refines_all: matches!(quality, RenderQuality::High | RenderQuality::Best),
        }
    }

    pub fn sky(&self, x: usize, y: usize) -> &[UnitDiskPoint] {
        &self.sky[ORDER[y % TILE][x % TILE]]
    }

    pub fn first(&self, x: usize, y: usize) -> UnitDiskPoint {
        self.first[ORDER[y % TILE][x % TILE]]
    }

    pub fn extra(&self, x: usize, y: usize) -> &[([f32; 2], UnitDiskPoint)] {
        &self.extra[ORDER[y % TILE][x % TILE]]
    }
}

/// A point of the unit disk that faces along the unit vector `axis`.
#[inline]
pub(super) fn across(axis: Vector, [x, y]: UnitDiskPoint) -> Vector {
    let (first, second) = axis.any_orthonormal_pair();
    first * x + second * y
}
