//! A mesh or a set of particles that glows.

use std::f32::consts::{PI, TAU};

use rapier3d::parry::math::Vector;

use super::IncomingLight;
use crate::render::cast::RayHit;
use crate::render::frame::{PlacedPrimitive, RenderFrame, Shape};
use crate::simd::*;

/// A shadow ray ends this share of the way to a glowing surface, so as not to meet it.
const SHORT_OF_IT: f32 = 0.999;

pub struct Emitter<'a> {
    frame: &'a RenderFrame<'a>,
    primitive: u32,
    center: Vector,
    radius: f32,
    /// Each triangle or sphere that glows, and the power of it and of all before it.
    elements: Vec<(u32, f32)>,
    /// Its area times its brightness.
    power: f32,
}

fn corners(placed: &PlacedPrimitive, [a, b, c]: [Vector; 3]) -> [Vector; 3] {
    let (linear, offset) = placed.outward;
    [linear * a + offset, linear * (b - a), linear * (c - a)]
}

impl<'a> Emitter<'a> {
    /// `None` if it does not glow.
    pub fn new(frame: &'a RenderFrame<'a>, primitive: usize) -> Option<Emitter<'a>> {
        let (placed, materials) = (frame.placed[primitive].as_ref()?, &frame.scene.materials);
        materials[frame.scene.primitives[primitive].materials.clone()]
            .iter()
            .find(|it| it.brightness > 0.0)?;
        let areas: Vec<(u32, f32)> = match &placed.shape {
            Shape::Triangles(mesh) => {
                let area = |triangle: u32| {
                    let [_, first, second] = corners(placed, mesh.positions(triangle, 0.0));
                    (triangle, first.cross(second).length() / 2.0)
                };
                (0..mesh.faces.triangles.len() as u32).map(area).collect()
            }
            Shape::Spheres(spheres) => spheres
                .living()
                .map(|sphere| (sphere, 4.0 * PI * spheres.radius * spheres.radius))
                .collect(),
        };
        let (mut elements, mut power) = (Vec::new(), 0.0);
        for (element, area) in areas {
            let own = area * materials[placed.material_of(element)].brightness;
            power += f64::from(own);
            elements.extend((own > 0.0).then_some((element, power as f32)));
        }
        let bounds = placed.bounds(frame.camera.position);
        let (center, radius, power) =
            (bounds.center(), bounds.half_extents().length(), power as f32);
        (power > 0.0).then_some(Emitter {
            frame,
            primitive: primitive as u32,
            center,
            radius,
            elements,
            power,
        })
    }

    #[inline(always)]
    pub fn importance<S: Simd>(&self, point: Vectors<S>) -> Floats<S> {
        // A convex body shows a quarter of its area, on average.
        self.power
            / (4.0 * PI)
            / (point - self.center).length_squared().max(self.radius * self.radius / 4.0)
    }

    /// That of sampling a point of this brightness, per steradian.
    #[inline(always)]
    pub fn density<S: Simd>(
        &self,
        brightness: Floats<S>,
        distance: Floats<S>,
        cosine: Floats<S>,
    ) -> Floats<S> {
        brightness * distance * distance / (cosine.abs().max(1e-9) * self.power)
    }

    #[simd]
    pub fn sample<S: Simd>(
        &self,
        point: &Vectors<S>,
        time: Floats<S>,
        [u, v]: [Floats<S>; 2],
        lanes: Lanes,
    ) -> (Vectors<S>, IncomingLight<S>) {
        let zero = Vectors::zero(point.token());
        let (mut position, mut normal, mut radiance, mut brightness) = (zero, zero, zero, zero.x);
        for lane in lanes {
            let ([at, facing, light], own) = self.point([u[lane], v[lane]], time[lane]);
            position.set_lane(lane, at);
            normal.set_lane(lane, facing);
            radiance.set_lane(lane, light);
            brightness[lane] = own;
        }
        let distance = (position - *point).length_squared().max(1e-20).sqrt();
        let direction = (position - *point) * (1.0 / distance);
        let density = self.density(brightness, distance, normal.normalize().dot(direction));
        (direction, IncomingLight { radiance, distance: distance * SHORT_OF_IT, density })
    }

    /// Its position, a normal and its radiance, with its material's brightness.
    fn point(&self, [pick, other]: [f32; 2], time: f32) -> ([Vector; 3], f32) {
        let (placed, target) = (self.frame.placed(self.primitive), pick * self.power);
        let at = self
            .elements
            .partition_point(|&(_, through)| through <= target)
            .min(self.elements.len() - 1);
        let ((element, through), before) =
            (self.elements[at], at.checked_sub(1).map_or(0.0, |at| self.elements[at].1));
        let rest = ((target - before) / (through - before).max(f32::MIN_POSITIVE)).min(1.0);
        let weights = [rest.sqrt() * (1.0 - other), rest.sqrt() * other];
        let (mut position, mut normal) = match &placed.shape {
            Shape::Triangles(mesh) => {
                let [corner, first, second] = corners(placed, mesh.positions(element, time));
                (corner + first * weights[0] + second * weights[1], first.cross(second))
            }
            Shape::Spheres(spheres) => {
                let ((sin, cos), radius) =
                    (libm::sincosf(TAU * other), 2.0 * (rest * (1.0 - rest)).sqrt());
                let normal = Vector::new(radius * cos, radius * sin, 1.0 - 2.0 * rest);
                (spheres.center(element, time) + placed.outward.1 + normal * spheres.radius, normal)
            }
        };
        if let Some(motion) = &placed.motion {
            (position, normal) = (motion.point_at(position, time), motion.vector_at(normal, time));
        }
        let hit = RayHit { distance: 0.0, primitive: self.primitive, element, weights };
        let radiance = self.frame.surface_at(&hit, position, time).emission();
        (
            [position, normal, radiance],
            self.frame.scene.materials[placed.material_of(element)].brightness,
        )
    }
}
