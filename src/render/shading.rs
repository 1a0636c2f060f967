//! The light that leaves a surface: glTF's metallic and roughness model under lights and the sky,
//! with one bounce.

use rapier3d::parry::math::Vector;

use super::frame::{RayHit, RenderFrame};
use super::interaction::SurfaceInteraction;
use super::lights::FrameLights;
use super::samples::{UnitDiskPoint, across};
use crate::mesh::Ray;

/// What a surface that is no metal reflects head on.
const GLOSS: f32 = 0.04;
/// From the first roughness to the second, a mirror image fades into the light from all around.
const MIRRORS: [f32; 2] = [0.35, 0.6];
/// The share of a turn that the sky is blurred over for light from all around.
const SKY_BLUR: f32 = 0.18;

pub(super) struct Shader<'a> {
    pub frame: &'a RenderFrame<'a>,
    lights: FrameLights<'a>,
    /// The width of a pixel, a metre away.
    pixel: f32,
}

/// A surface's light is `direct + albedo * ambient`. Ambient light changes slowly, so pixels share it.
#[derive(Clone, Copy, Default)]
pub(super) struct Radiance {
    pub direct: Vector,
    pub albedo: Vector,
}

impl<'a> Shader<'a> {
    pub fn new(frame: &'a RenderFrame<'a>) -> Shader<'a> {
        Shader { frame, lights: FrameLights::new(frame), pixel: (1.0 / frame.pinhole.focal) as f32 }
    }

    /// What a camera's ray hit, seen through `share` of a pixel's width.
    pub fn interaction(&self, hit: &RayHit, ray: &Ray, share: f32) -> SurfaceInteraction {
        self.frame.interaction(hit, ray, hit.distance * self.pixel * share)
    }

    pub fn backdrop(&self, ray: &Ray) -> Vector {
        self.lights.backdrop(ray.direction, self.pixel / 4.4)
    }

    /// `place` picks the part of each light, and of a blurred reflection, that this ray tries.
    pub fn radiance(
        &self,
        surface: &SurfaceInteraction,
        ray: &Ray,
        place: UnitDiskPoint,
    ) -> Radiance {
        let view = -ray.direction.normalize();
        let facing = surface.normal.dot(view).clamp(1e-3, 1.0);
        if surface.is_overlay {
            return Radiance {
                direct: surface.color * (0.45 + 0.4 * facing),
                albedo: Vector::ZERO,
            };
        }
        if surface.is_unlit {
            return Radiance { direct: surface.color, albedo: Vector::ZERO };
        }
        let head_on = Vector::splat(GLOSS).lerp(surface.color, surface.metallic);
        let grazing =
            head_on.max(Vector::splat((1.0 - surface.roughness) * (1.0 - surface.roughness)));
        let reflected = head_on.lerp(grazing, fifth_power(1.0 - facing));
        let diffuse = surface.color * ((1.0 - surface.metallic) * (1.0 - GLOSS));
        let mut direct = Vector::ZERO;
        for light in &self.lights.punctual {
            let sample = light.sample(surface.position);
            let slant = surface.normal.dot(sample.toward);
            if slant > 0.0 && !self.frame.blocks(&sample.ray(surface.position, place)) {
                let half = (sample.toward + view).normalize_or(surface.normal);
                let fresnel = head_on.lerp(Vector::ONE, fifth_power(1.0 - half.dot(view)));
                // A larger light makes a wider highlight.
                let alpha =
                    (surface.roughness * surface.roughness + sample.spread / 2.0).clamp(2e-3, 1.0);
                let shine = highlight(alpha, surface.normal.dot(half), facing, slant);
                direct += (diffuse + fresnel * shine) * sample.color * slant;
            }
        }
        let sharpness =
            ((MIRRORS[1] - surface.roughness) / (MIRRORS[1] - MIRRORS[0])).clamp(0.0, 1.0);
        if sharpness > 0.0 {
            direct += reflected * self.mirrored(surface, view, place) * sharpness;
        }
        Radiance { direct, albedo: diffuse + reflected * (1.0 - sharpness) }
    }

    fn mirrored(
        &self,
        surface: &SurfaceInteraction,
        view: Vector,
        [x, y]: UnitDiskPoint,
    ) -> Vector {
        let alpha = surface.roughness * surface.roughness;
        let facet = (surface.normal + across(surface.normal, [y, -x]) * alpha).normalize();
        let way = facet * (2.0 * facet.dot(view)) - view;
        let way = way - surface.normal * (2.0 * way.dot(surface.normal).min(0.0));
        let ray = Ray::unbounded(surface.position, way);
        match self.frame.nearest(&ray) {
            Some(hit) => self.bounced(&hit, &ray, alpha.max(self.pixel), [x, y]),
            None => self.lights.sky(way, alpha / 4.0),
        }
    }

    /// The mean of the light that reaches a point from the sky and from other surfaces.
    pub fn ambient(&self, surface: &SurfaceInteraction, places: &[UnitDiskPoint]) -> Vector {
        let incoming = |&[x, y]: &UnitDiskPoint| {
            // A disk raised to the hemisphere over it is spread by the cosine.
            let way =
                across(surface.normal, [x, y]) + surface.normal * (1.0 - x * x - y * y).sqrt();
            let ray = Ray::unbounded(surface.position, way);
            match self.frame.nearest(&ray) {
                // A lit patch right beside a light would be a blotch.
                Some(hit) => self.bounced(&hit, &ray, 0.5, [0.0; 2]).min(Vector::splat(4.0)),
                None => self.lights.sky(way, SKY_BLUR),
            }
        };
        places.iter().map(incoming).sum::<Vector>() / places.len() as f32
    }

    /// What a surface sends back along a ray that has bounced once already, as if it were matt.
    fn bounced(&self, hit: &RayHit, ray: &Ray, blur: f32, place: UnitDiskPoint) -> Vector {
        let surface = self.frame.interaction(hit, ray, hit.distance * blur);
        if surface.is_overlay {
            return self.lights.sky(ray.direction, SKY_BLUR);
        }
        if surface.is_unlit {
            return surface.color;
        }
        // No more rays go to the sky. The nearer the two surfaces are, for how large they look,
        // the more they are taken to hide it from each other.
        let reach = 0.04 * ray.origin.length();
        let openness = 0.9 * hit.distance / (hit.distance + reach);
        let mut incoming = self.lights.sky(surface.normal, SKY_BLUR) * openness;
        for light in &self.lights.punctual {
            let sample = light.sample(surface.position);
            let slant = surface.normal.dot(sample.toward);
            if slant > 0.0 && !self.frame.blocks(&sample.ray(surface.position, place)) {
                incoming += sample.color * slant;
            }
        }
        surface.color * incoming
    }
}

fn fifth_power(value: f32) -> f32 {
    let square = value * value;
    square * square * value
}

/// The GGX distribution with Smith's masking, times π. The rest are cosines to the normal: of the
/// half vector, the view and the light.
fn highlight(alpha: f32, half: f32, view: f32, light: f32) -> f32 {
    let squared = alpha * alpha;
    let peak = (half * half).min(1.0) * (squared - 1.0) + 1.0;
    let masked = |a: f32, b: f32| a * (b * b * (1.0 - squared) + squared).sqrt();
    squared / (peak * peak) * 0.5 / (masked(light, view) + masked(view, light))
}
