//! Draws of points and orientations.

use std::f64::consts::TAU;

use super::{Drawn, Sampler, misfit};
use crate::math::{UpAxis, Vec2, Vec3};
use crate::property::{
    Flag, Fraction, Lens, Located, NonNegative, Positive, Real, Screen, Vector, properties,
};
use crate::random::orientation;
use crate::yaml::Node;

properties! {
    /// An orientation, uniform over all rotations, as w, x, y, z for an `orient` operator.
    pub struct Orientation {}
}

impl Orientation {
    pub(super) fn sample(&self, sampler: &mut Sampler) -> Node {
        let parts = orientation(&mut sampler.generator);
        sampler.reals(parts)
    }
}

properties! {
    /// A point, uniform in the volume between two spheres.
    pub struct Shell {
        /// The least distance from the centre.
        radius_min: NonNegative;
        /// The greatest distance from the centre.
        radius_max: Located<NonNegative>;
        /// The centre of the spheres.
        center: Vector<Real> = [0, 0, 0];
        /// Samples only the half above the centre.
        hemisphere: Flag = false;
    }
}

impl Shell {
    pub(super) fn sample(&self, sampler: &mut Sampler, up: UpAxis) -> Drawn {
        let (inner, outer) = (self.radius_min, *self.radius_max);
        if outer < inner {
            let text = format!("`radius_max` is {outer}, below `radius_min`, which is {inner}");
            return misfit(self.radius_max.origin, text, "swap the two");
        }
        let radius = libm::cbrt(sampler.between(inner * inner * inner, outer * outer * outer));
        // By Archimedes, height is uniform on a sphere.
        let height = sampler.between(if self.hemisphere { 0.0 } else { -1.0 }, 1.0);
        let (around, level) = (sampler.between(0.0, TAU), (1.0 - height * height).sqrt());
        let direction = Vec3::new(level * libm::cos(around), height, level * libm::sin(around));
        let point = self.center + up.upright() * direction * radius;
        Ok(sampler.reals(point.iter().copied()))
    }
}

properties! {
    /// A point in a camera's view, given in that camera's own frame. The inverse of its depth is
    /// uniform.
    pub struct Frustum {
        /// The camera's parameters.
        camera_parameters: Lens;
        /// The least depth in front of the camera.
        distance_min: Positive;
        /// The greatest depth.
        distance_max: Positive;
        /// The central fraction of the image's width and height in which the point may fall.
        screen_space_range: Fraction = 1;
    }
}

impl Frustum {
    pub(super) fn sample(&self, sampler: &mut Sampler, screen: &Screen) -> Node {
        let depth = 1.0 / sampler.between(1.0 / self.distance_min, 1.0 / self.distance_max);
        let reach = depth * self.screen_space_range;
        let [x, y] = self.camera_parameters.half_view(screen).map(|half| half * reach);
        let (right, up) = (sampler.between(-x, x), sampler.between(-y, y));
        let optics = self.camera_parameters.optics(screen);
        let mut seen = Vec2::new(right, -up) + optics.view_offset() * depth;
        if let Some(distortion) = optics.distortion {
            seen = distortion.invert(seen / depth) * depth;
        }
        sampler.reals([seen.x, -seen.y, -depth])
    }
}
