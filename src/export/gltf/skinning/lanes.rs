//! Vectors and affine maps for a block of frames at once. Nothing here fuses a multiplication with
//! an addition, so every processor rounds alike.

use std::ops::{Add, AddAssign, Mul, Sub};

use wide::f32x8;

/// How many frames a block has.
pub const BLOCK: usize = 8;

/// A number for each frame of a block.
pub type Lanes = f32x8;

/// In a fixed order, which `reduce_add` does not promise.
pub fn sum(lanes: Lanes) -> f64 {
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    f64::from(((a + b) + (c + d)) + ((e + f) + (g + h)))
}

pub fn greatest(lanes: Lanes) -> f32 {
    lanes.to_array().into_iter().fold(0.0, f32::max)
}

/// A vector for each frame of a block.
#[derive(Clone, Copy, Default)]
pub struct Vectors {
    pub x: Lanes,
    pub y: Lanes,
    pub z: Lanes,
}

impl Vectors {
    #[inline(always)]
    pub fn new(x: Lanes, y: Lanes, z: Lanes) -> Vectors {
        Vectors { x, y, z }
    }

    #[inline(always)]
    pub fn splat([x, y, z]: [f32; 3]) -> Vectors {
        Vectors::new(Lanes::splat(x), Lanes::splat(y), Lanes::splat(z))
    }

    pub fn from_lanes(vectors: [[f32; 3]; BLOCK]) -> Vectors {
        let along = |axis: usize| Lanes::from_array(vectors.map(|vector| vector[axis]));
        Vectors::new(along(0), along(1), along(2))
    }

    pub fn lane(&self, lane: usize) -> [f32; 3] {
        [self.x.as_array()[lane], self.y.as_array()[lane], self.z.as_array()[lane]]
    }

    #[inline(always)]
    pub fn dot(self, other: Vectors) -> Lanes {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Vectors) -> Vectors {
        Vectors::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn squared(self) -> Lanes {
        self.dot(self)
    }
}

impl Add for Vectors {
    type Output = Vectors;

    #[inline(always)]
    fn add(self, other: Vectors) -> Vectors {
        Vectors::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl AddAssign for Vectors {
    #[inline(always)]
    fn add_assign(&mut self, other: Vectors) {
        *self = *self + other;
    }
}

impl Sub for Vectors {
    type Output = Vectors;

    #[inline(always)]
    fn sub(self, other: Vectors) -> Vectors {
        Vectors::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<Lanes> for Vectors {
    type Output = Vectors;

    #[inline(always)]
    fn mul(self, factor: Lanes) -> Vectors {
        Vectors::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// A 3 by 3 matrix for each frame of a block, by its columns.
#[derive(Clone, Copy, Default)]
pub struct Matrices {
    pub x: Vectors,
    pub y: Vectors,
    pub z: Vectors,
}

impl Matrices {
    #[inline(always)]
    pub fn times(&self, vector: Vectors) -> Vectors {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }

    #[inline(always)]
    pub fn transposed_times(&self, vector: Vectors) -> Vectors {
        Vectors::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }

    /// Adds the outer product of two vectors.
    #[inline(always)]
    pub fn add_outer(&mut self, left: Vectors, right: Vectors) {
        self.x += left * right.x;
        self.y += left * right.y;
        self.z += left * right.z;
    }

    /// With each column times its own factor.
    #[inline(always)]
    pub fn scaled(&self, factors: Vectors) -> Matrices {
        Matrices { x: self.x * factors.x, y: self.y * factors.y, z: self.z * factors.z }
    }

    pub fn trace(&self) -> Lanes {
        self.x.x + self.y.y + self.z.z
    }

    /// By Cramer's rule.
    pub fn solve(&self, right: Vectors) -> Vectors {
        let Matrices { x, y, z } = *self;
        let adjugate = Matrices { x: y.cross(z), y: z.cross(x), z: x.cross(y) };
        adjugate.transposed_times(right) * (Lanes::ONE / x.dot(adjugate.x))
    }
}

/// A unit quaternion for each frame of a block.
#[derive(Clone, Copy)]
pub struct Rotations {
    pub vector: Vectors,
    pub scalar: Lanes,
}

impl Rotations {
    pub fn matrices(&self) -> Matrices {
        let (Vectors { x, y, z }, w) = (self.vector, self.scalar);
        let (half, two) = (Lanes::splat(0.5), Lanes::splat(2.0));
        Matrices {
            x: Vectors::new(half - y * y - z * z, x * y + w * z, x * z - w * y) * two,
            y: Vectors::new(x * y - w * z, half - x * x - z * z, y * z + w * x) * two,
            z: Vectors::new(x * z + w * y, y * z - w * x, half - x * x - y * y) * two,
        }
    }

    /// Turned about its own axes by a rotation vector, exactly to first order.
    pub fn turned(&self, turn: Vectors) -> Rotations {
        let half = turn * Lanes::splat(0.5);
        let vector = self.vector + half * self.scalar + self.vector.cross(half);
        let scalar = self.scalar - self.vector.dot(half);
        let inverse = Lanes::ONE / (vector.squared() + scalar * scalar).sqrt();
        Rotations { vector: vector * inverse, scalar: scalar * inverse }
    }
}
