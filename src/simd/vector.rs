//! A 3D vector or a colour in each lane.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use rapier3d::parry::math::{Matrix, Vector};

use super::*;

#[derive(Clone, Copy)]
pub struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd> $name for Vectors<S> {
            type Output = Vectors<S>;

            #[inline(always)]
            fn $method(self, other: Vectors<S>) -> Vectors<S> {
                Vectors::new(self.x.$method(other.x), self.y.$method(other.y), self.z.$method(other.z))
            }
        }

        impl<S: Simd> $name<Floats<S>> for Vectors<S> {
            type Output = Vectors<S>;

            #[inline(always)]
            fn $method(self, other: Floats<S>) -> Vectors<S> {
                self.$method(Vectors::repeat(other))
            }
        }

        impl<S: Simd> $name<Vector> for Vectors<S> {
            type Output = Vectors<S>;

            #[inline(always)]
            fn $method(self, other: Vector) -> Vectors<S> {
                self.$method(Vectors::splat(self.token(), other))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> AddAssign for Vectors<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Vectors<S>) {
        *self = *self + other;
    }
}

impl<S: Simd> Neg for Vectors<S> {
    type Output = Vectors<S>;

    #[inline(always)]
    fn neg(self) -> Vectors<S> {
        Vectors::new(-self.x, -self.y, -self.z)
    }
}

impl<S: Simd> ExtractToken for Vectors<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.x.token()
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn new(x: Floats<S>, y: Floats<S>, z: Floats<S>) -> Vectors<S> {
        Vectors { x, y, z }
    }

    #[inline(always)]
    pub fn splat(simd: S, vector: Vector) -> Vectors<S> {
        Vectors::new(splat(simd, vector.x), splat(simd, vector.y), splat(simd, vector.z))
    }

    #[inline(always)]
    pub fn repeat(part: Floats<S>) -> Vectors<S> {
        Vectors::new(part, part, part)
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Vectors<S> {
        Vectors::splat(simd, Vector::ZERO)
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[Record; 3]) -> Vectors<S> {
        Vectors::new(load(simd, x), load(simd, y), load(simd, z))
    }

    /// Three that follow each other among the fields of a record.
    #[inline(always)]
    pub fn among(fields: &[Floats<S>], first: usize) -> Vectors<S> {
        Vectors::new(fields[first], fields[first + 1], fields[first + 2])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vector {
        Vector::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, vector: Vector) {
        (self.x[lane], self.y[lane], self.z[lane]) = vector.into();
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Vectors<S>, no: Vectors<S>) -> Vectors<S> {
        Vectors::new(mask.select(yes.x, no.x), mask.select(yes.y, no.y), mask.select(yes.z, no.z))
    }

    /// Zero in the other lanes.
    #[inline(always)]
    pub fn masked(self, mask: Mask<S>) -> Vectors<S> {
        Vectors::select(mask, self, Vectors::zero(self.token()))
    }

    #[inline(always)]
    pub fn negated_where(self, mask: Mask<S>) -> Vectors<S> {
        Vectors::select(mask, -self, self)
    }

    #[inline(always)]
    pub fn dot(self, other: Vectors<S>) -> Floats<S> {
        (self * other).sum()
    }

    #[inline(always)]
    pub fn cross(self, other: Vectors<S>) -> Vectors<S> {
        Vectors::new(
            self.y * other.z - other.y * self.z,
            self.z * other.x - other.z * self.x,
            self.x * other.y - other.x * self.y,
        )
    }

    #[inline(always)]
    pub fn length_squared(self) -> Floats<S> {
        self.dot(self)
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Vectors<S> {
        self * (1.0 / self.length_squared().max(f32::MIN_POSITIVE).sqrt())
    }

    #[inline(always)]
    pub fn sum(self) -> Floats<S> {
        self.x + self.y + self.z
    }

    #[inline(always)]
    pub fn max_element(self) -> Floats<S> {
        self.x.max(self.y).max(self.z)
    }

    #[inline(always)]
    pub fn min(self, most: f32) -> Vectors<S> {
        Vectors::new(self.x.min(most), self.y.min(most), self.z.min(most))
    }

    #[inline(always)]
    pub fn abs(self) -> Vectors<S> {
        Vectors::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    /// One minus each part.
    #[inline(always)]
    pub fn complement(self) -> Vectors<S> {
        Vectors::new(1.0 - self.x, 1.0 - self.y, 1.0 - self.z)
    }

    #[inline(always)]
    pub fn transformed(self, matrix: &Matrix) -> Vectors<S> {
        let simd = self.token();
        Vectors::splat(simd, matrix.x_axis) * self.x
            + Vectors::splat(simd, matrix.y_axis) * self.y
            + Vectors::splat(simd, matrix.z_axis) * self.z
    }
}

/// Three axes.
#[derive(Clone, Copy)]
pub struct Basis<S: Simd>(pub [Vectors<S>; 3]);

impl<S: Simd> Basis<S> {
    /// An orthonormal one whose last axis is this unit vector (Duff and others, 2017).
    #[inline(always)]
    pub fn around(axis: Vectors<S>) -> Basis<S> {
        let Vectors { x, y, z } = axis;
        let sign = splat(axis.token(), 1.0).copysign(z);
        let a = -1.0 / (sign + z);
        let b = x * y * a;
        let first = Vectors::new(1.0 + sign * x * x * a, sign * b, -sign * x);
        Basis([first, Vectors::new(b, sign + y * y * a, -y), axis])
    }

    /// It must be orthonormal.
    #[inline(always)]
    pub fn local(&self, vector: Vectors<S>) -> Vectors<S> {
        Vectors::new(self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector))
    }

    #[inline(always)]
    pub fn world(&self, local: Vectors<S>) -> Vectors<S> {
        self.0[0] * local.x + self.0[1] * local.y + self.0[2] * local.z
    }
}
