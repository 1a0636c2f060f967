//! Sixteen paths, each with its ray and where that ends.

use super::sampler::Sampler;
use crate::mesh::Rays;
use crate::render::cast::SceneHits;
use crate::simd::*;

#[derive(Clone, Copy)]
pub struct Paths<S: Simd> {
    /// Their directions are unit vectors.
    pub rays: Rays<S>,
    pub ends: SceneHits<S>,
    pub throughput: Vectors<S>,
    /// That of the ray's direction, times the importance of all lights at its origin. It is infinite
    /// for a camera's.
    pub density: Floats<S>,
    /// How wide the ray is at its origin, in metres.
    pub width: Floats<S>,
    /// About the angle over which the roughest bounce so far has spread it.
    pub blur: Floats<S>,
    /// 1 while it has only gone through glass, and so shows the background. Otherwise 0.
    pub is_direct: Floats<S>,
    /// How many more times it may be scattered. A glass surface takes only a small part of one.
    pub bounces_left: Floats<S>,
    /// The material of the glass that it is in, and of the one around that, each plus one. 0 is air.
    pub media: [Ints<S>; 2],
    pub sampler: Sampler<S>,
    /// Where in its tile its light is gathered.
    pub slot: Ints<S>,
}

impl<S: Simd> Paths<S> {
    #[inline(always)]
    pub fn copy_lane(&mut self, to: usize, other: &Paths<S>, from: usize) {
        self.rays.origin.set_lane(to, other.rays.origin.lane(from));
        self.rays.direction.set_lane(to, other.rays.direction.lane(from));
        self.rays.time[to] = other.rays.time[from];
        self.ends.set_lane(to, &other.ends.lane(from));
        self.throughput.set_lane(to, other.throughput.lane(from));
        self.density[to] = other.density[from];
        self.width[to] = other.width[from];
        self.blur[to] = other.blur[from];
        self.is_direct[to] = other.is_direct[from];
        self.bounces_left[to] = other.bounces_left[from];
        self.media[0][to] = other.media[0][from];
        self.media[1][to] = other.media[1][from];
        self.sampler.index[to] = other.sampler.index[from];
        self.sampler.seed[to] = other.sampler.seed[from];
        self.slot[to] = other.slot[from];
    }
}
