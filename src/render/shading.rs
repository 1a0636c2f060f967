//! The light that leaves a surface: glTF's metallic and roughness model under lamps and the sky,
//! with one bounce.

use rapier3d::parry::math::Vector;

use super::frame::{Hit, RenderFrame};
use super::interaction::SurfaceInteraction;
use super::lights::Lights;
use super::samples::{OnDisk, across};
use crate::mesh::Ray;

/// What a surface that is no metal reflects head on.
const GLOSS: f32 = 0.04;
/// From the first roughness to the second, a mirror image fades into the light from all around.
const MIRRORS: [f32; 2] = [0.35, 0.6];
/// The share of a turn that the sky is blurred over for light from all around.
const SKY_BLUR: f32 = 0.18;

pub(super) struct Shader<'a> {
    pub shot: &'a RenderFrame<'a>,
    lights: Lights<'a>,
    /// The width of a pixel, a metre away.
    pixel: f32,
}

/// A surface's light is `own + albedo * ambient`. Ambient light changes slowly, so pixels share it.
#[derive(Clone, Copy, Default)]
pub(super) struct Radiance {
    pub own: Vector,
    pub albedo: Vector,
}

impl<'a> Shader<'a> {
    pub fn new(shot: &'a RenderFrame<'a>) -> Shader<'a> {
        Shader { shot, lights: Lights::new(shot), pixel: (1.0 / shot.pinhole.focal) as f32 }
    }

    /// What a camera's ray hit, seen through `share` of a pixel's width.
    pub fn spot(&self, hit: &Hit, ray: &Ray, share: f32) -> SurfaceInteraction {
        self.shot.spot(hit, ray, hit.distance * self.pixel * share)
    }

    pub fn backdrop(&self, ray: &Ray) -> Vector {
        self.lights.backdrop(ray.direction, self.pixel / 4.4)
    }

    /// `place` picks the part of each lamp, and of a blurred reflection, that this ray tries.
    pub fn lit(&self, spot: &SurfaceInteraction, ray: &Ray, place: OnDisk) -> Radiance {
        let view = -ray.direction.normalize();
        let facing = spot.normal.dot(view).clamp(1e-3, 1.0);
        if spot.is_overlay {
            return Radiance { own: spot.color * (0.45 + 0.4 * facing), albedo: Vector::ZERO };
        }
        let head_on = Vector::splat(GLOSS).lerp(spot.color, spot.metallic);
        let grazing = head_on.max(Vector::splat((1.0 - spot.roughness) * (1.0 - spot.roughness)));
        let reflected = head_on.lerp(grazing, fifth_power(1.0 - facing));
        let diffuse = spot.color * ((1.0 - spot.metallic) * (1.0 - GLOSS));
        let mut own = Vector::ZERO;
        for lamp in &self.lights.lamps {
            let beam = lamp.beam(spot.position);
            let slant = spot.normal.dot(beam.toward);
            if slant > 0.0 && !self.shot.blocks(&beam.ray(spot.position, place)) {
                let half = (beam.toward + view).normalize_or(spot.normal);
                let fresnel = head_on.lerp(Vector::ONE, fifth_power(1.0 - half.dot(view)));
                // A larger lamp makes a wider highlight.
                let alpha = (spot.roughness * spot.roughness + beam.spread / 2.0).clamp(2e-3, 1.0);
                let shine = highlight(alpha, spot.normal.dot(half), facing, slant);
                own += (diffuse + fresnel * shine) * beam.color * slant;
            }
        }
        let sharpness = ((MIRRORS[1] - spot.roughness) / (MIRRORS[1] - MIRRORS[0])).clamp(0.0, 1.0);
        if sharpness > 0.0 {
            own += reflected * self.mirrored(spot, view, place) * sharpness;
        }
        Radiance { own, albedo: diffuse + reflected * (1.0 - sharpness) }
    }

    fn mirrored(&self, spot: &SurfaceInteraction, view: Vector, [x, y]: OnDisk) -> Vector {
        let alpha = spot.roughness * spot.roughness;
        let facet = (spot.normal + across(spot.normal, [y, -x]) * alpha).normalize();
        let way = facet * (2.0 * facet.dot(view)) - view;
        let way = way - spot.normal * (2.0 * way.dot(spot.normal).min(0.0));
        let ray = Ray::unbounded(spot.position, way);
        match self.shot.nearest(&ray) {
            Some(hit) => self.bounced(&hit, &ray, alpha.max(self.pixel), [x, y]),
            None => self.lights.sky(way, alpha / 4.0),
        }
    }

    /// The mean of the light that reaches a spot from the sky and from other surfaces.
    pub fn ambient(&self, spot: &SurfaceInteraction, places: &[OnDisk]) -> Vector {
        let incoming = |&[x, y]: &OnDisk| {
            // A disk raised to the hemisphere over it is spread by the cosine.
            let way = across(spot.normal, [x, y]) + spot.normal * (1.0 - x * x - y * y).sqrt();
            let ray = Ray::unbounded(spot.position, way);
            match self.shot.nearest(&ray) {
                // A lit patch right beside a lamp would be a blotch.
                Some(hit) => self.bounced(&hit, &ray, 0.5, [0.0; 2]).min(Vector::splat(4.0)),
                None => self.lights.sky(way, SKY_BLUR),
            }
        };
        places.iter().map(incoming).sum::<Vector>() / places.len() as f32
    }

    /// What a surface sends back along a ray that has bounced once already, as if it were matt.
    fn bounced(&self, hit: &Hit, ray: &Ray, blur: f32, place: OnDisk) -> Vector {
        let spot = self.shot.spot(hit, ray, hit.distance * blur);
        if spot.is_overlay {
            return self.lights.sky(ray.direction, SKY_BLUR);
        }
        // No more rays go to the sky. The nearer the two surfaces are, for how large they look,
        // the more they are taken to hide it from each other.
        let reach = 0.04 * ray.origin.length();
        let openness = 0.9 * hit.distance / (hit.distance + reach);
        let mut light = self.lights.sky(spot.normal, SKY_BLUR) * openness;
        for lamp in &self.lights.lamps {
            let beam = lamp.beam(spot.position);
            let slant = spot.normal.dot(beam.toward);
            if slant > 0.0 && !self.shot.blocks(&beam.ray(spot.position, place)) {
                light += beam.color * slant;
            }
        }
        spot.color * light
    }
}

fn fifth_power(value: f32) -> f32 {
    let square = value * value;
    square * square * value
}

/// The GGX distribution with Smith's masking, times π. The rest are cosines to the normal: of the
/// half vector, the view and the lamp.
fn highlight(alpha: f32, half: f32, view: f32, lamp: f32) -> f32 {
    let squared = alpha * alpha;
    let peak = (half * half).min(1.0) * (squared - 1.0) + 1.0;
    let masked = |a: f32, b: f32| a * (b * b * (1.0 - squared) + squared).sqrt();
    squared / (peak * peak) * 0.5 / (masked(lamp, view) + masked(view, lamp))
}
