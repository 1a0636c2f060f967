//! Rect and disk lights, which shine from one side.

use std::f32::consts::{FRAC_1_PI, PI};

use rapier3d::parry::math::Vector;

use super::IncomingLight;
use crate::simd::*;

pub struct FlatLight {
    center: Vector,
    /// From its centre to two of its edges.
    halves: [Vector; 2],
    /// The way it shines.
    normal: Vector,
    is_round: bool,
    area: f32,
    radiance: Vector,
}

impl FlatLight {
    /// It shines against the cross product of `halves`. `color` is what a white surface would show
    /// one metre ahead, if the light were small.
    pub fn new(center: Vector, halves: [Vector; 2], is_round: bool, color: Vector) -> FlatLight {
        let (normal, quarter) = halves[1].cross(halves[0]).normalize_and_length();
        let area = quarter * if is_round { PI } else { 4.0 };
        FlatLight { center, halves, normal, is_round, area, radiance: color * (PI / area) }
    }

    #[inline(always)]
    pub fn importance<S: Simd>(&self, point: Vectors<S>) -> Floats<S> {
        let offset = point - self.center;
        let (height, radius) = ((offset * self.normal).sum(), (self.area * FRAC_1_PI).sqrt());
        let squared = offset.length_squared() + radius * radius;
        let power = self.radiance.element_sum() / 3.0 * radius * radius;
        masked(height.simd_gt(0.0), (height + 0.5 * radius) * power / (squared * squared.sqrt()))
    }

    #[simd]
    pub fn sample<S: Simd>(
        &self,
        point: &Vectors<S>,
        [u, v]: [Floats<S>; 2],
    ) -> (Vectors<S>, IncomingLight<S>) {
        let [across, down] =
            if self.is_round { on_disk([u, v]) } else { [2.0 * u - 1.0, 2.0 * v - 1.0] };
        let offset = Vectors::repeat(across) * self.halves[0]
            + Vectors::repeat(down) * self.halves[1]
            - (*point - self.center);
        let distance = offset.length_squared().max(1e-20).sqrt();
        let direction = offset * (1.0 / distance);
        (direction, self.incoming(distance, -(direction * self.normal).sum()))
    }

    /// `None` if none of these rays meets it.
    #[simd]
    pub fn along<S: Simd>(
        &self,
        origin: &Vectors<S>,
        direction: &Vectors<S>,
        lanes: Lanes,
    ) -> Option<(Lanes, IncomingLight<S>)> {
        let (offset, cosine) = (*origin - self.center, -(*direction * self.normal).sum());
        let distance = (offset * self.normal).sum() / cosine;
        let (place, [first, second]) = (offset + *direction * distance, self.halves);
        let across = (place * (first / first.length_squared())).sum();
        let down = (place * (second / second.length_squared())).sum();
        let out = if self.is_round {
            across * across + down * down
        } else {
            across.abs().max(down.abs())
        };
        let met =
            lanes.and(Lanes::of(cosine.simd_gt(0.0) & distance.simd_gt(0.0) & out.simd_le(1.0)));
        if met.is_empty() { None } else { Some((met, self.incoming(distance, cosine))) }
    }

    #[inline(always)]
    fn incoming<S: Simd>(&self, distance: Floats<S>, cosine: Floats<S>) -> IncomingLight<S> {
        IncomingLight {
            radiance: Vectors::splat(distance.token(), self.radiance),
            distance,
            density: distance * distance / (cosine.max(1e-9) * self.area),
        }
    }
}
