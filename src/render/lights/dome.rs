//! The light from all around, and its image projected on the ground.

use std::f32::consts::{FRAC_1_PI, PI, TAU};

use rapier3d::parry::math::{Matrix, Vector};

use super::{FAR, IncomingLight};
use crate::material::EnvironmentMap;
use crate::mesh::to_engine;
use crate::simd::*;

pub struct Dome<'a> {
    pub color: Vector,
    pub image: Option<&'a EnvironmentMap>,
    /// From its own axes, in which Y is up and the image's middle is at -Z, to the world's.
    pub axes: Matrix,
    pub ground: Option<Ground>,
}

pub struct Ground {
    /// Where the image was taken.
    pub capture_point: Vector,
    pub capture_height: f32,
    /// For each primitive, whether it shows the image.
    pub is_member: Vec<bool>,
}

impl Dome<'_> {
    /// An even sky is not sampled, since a surface's own rays find it with no noise.
    pub fn importance(&self) -> f32 {
        // About half of it is behind a surface, or at a slant to it.
        self.image.map_or(0.0, |image| image.picked_light * self.color.element_sum() / 3.0 / TAU)
    }

    #[simd]
    pub fn sample<S: Simd>(
        &self,
        simd: S,
        [pick, other]: [Floats<S>; 2],
        lanes: Lanes,
    ) -> (Vectors<S>, IncomingLight<S>) {
        let image = self.image.expect("a dome with no image has no importance");
        let mut picked = Vectors::zero(simd);
        for lane in lanes {
            picked.set_lane(lane, image.pick(pick[lane]).into());
        }
        // Texels are blended, so each reaches to the middle of its neighbours.
        let u = (picked.x + 0.5 + tent(picked.z)) / image.size[0] as f32;
        let v = ((picked.y + 0.5 + tent(other)) / image.size[1] as f32).abs();
        let (u, v) = (u - u.floor(), v.min(2.0 - v));
        let ((right, ahead), (level, up)) = (sin_cos_of_turns(u - 0.5), sin_cos_of_turns(v * 0.5));
        let direction = Vectors::new(level * right, up, -level * ahead).transformed(&self.axes);
        (direction, self.tinted(look_up(image, [u, v], level, lanes)))
    }

    /// The directions need not be unit vectors, unless the density is wanted.
    #[simd]
    fn image_along<S: Simd>(&self, direction: &Vectors<S>, lanes: Lanes) -> IncomingLight<S> {
        let simd = direction.token();
        let Some(image) = self.image else {
            let (radiance, distance) = (Vectors::splat(simd, Vector::ONE), splat(simd, FAR));
            return IncomingLight { radiance, distance, density: splat(simd, 0.0) };
        };
        let Vectors { x, y, z } = direction.transformed(&self.axes.transpose());
        let level = (x * x + z * z).sqrt();
        look_up(
            image,
            [0.5 + atan2(x, -z) * (1.0 / TAU), atan2(level, y) * FRAC_1_PI],
            level,
            lanes,
        )
    }

    #[inline(always)]
    fn tinted<S: Simd>(&self, light: IncomingLight<S>) -> IncomingLight<S> {
        IncomingLight { radiance: light.radiance * self.color, ..light }
    }

    #[inline(always)]
    pub fn along<S: Simd>(&self, direction: &Vectors<S>, lanes: Lanes) -> IncomingLight<S> {
        self.tinted(self.image_along(direction, lanes))
    }

    /// What a camera sees of it. With a ground, that goes on to the horizon.
    #[inline(always)]
    pub fn seen<S: Simd>(
        &self,
        origin: Vectors<S>,
        direction: Vectors<S>,
        lanes: Lanes,
    ) -> Vectors<S> {
        let Some(ground) = &self.ground else { return self.along(&direction, lanes).radiance };
        let (offset, up) = (origin - ground.capture_point, self.axes.y_axis);
        let (height, fall) = ((offset * up).sum() + ground.capture_height, -(direction * up).sum());
        let lands = height.simd_gt(0.0) & fall.simd_gt(0.0);
        self.along(&Vectors::select(lands, offset * fall + direction * height, direction), lanes)
            .radiance
    }

    /// The colour with which level ground, in the open, shows the image.
    #[inline(always)]
    pub fn ground_color<S: Simd>(
        &self,
        ground: &Ground,
        position: Vectors<S>,
        lanes: Lanes,
    ) -> Vectors<S> {
        let light = self.image.map_or(Vector::ONE, |image| to_engine(image.light_from_above));
        let shown = self.image_along(&(position - ground.capture_point), lanes).radiance;
        shown * light.max(Vector::splat(1e-6)).recip()
    }
}

/// From an even spread over 0 to 1, to one over -1 to 1 that peaks at 0.
#[inline(always)]
fn tent<S: Simd>(chance: Floats<S>) -> Floats<S> {
    let signed = 2.0 * chance - 1.0;
    (1.0 - (1.0 - signed.abs()).max(0.0).sqrt()).copysign(signed)
}

/// `level` is the sine of the angle from the pole.
#[inline(always)]
fn look_up<S: Simd>(
    image: &EnvironmentMap,
    [u, v]: [Floats<S>; 2],
    level: Floats<S>,
    lanes: Lanes,
) -> IncomingLight<S> {
    let (radiance, density) = image.look_up(level.token(), [u, v], lanes);
    let density = density / (level.max(1e-6) * (TAU * PI));
    IncomingLight { radiance, distance: splat(level.token(), FAR), density }
}
