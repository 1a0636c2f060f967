//! One vertex of a packet of paths: the light that is gathered there, and the rays that go on.

use super::media::{Crossings, absorb};
use super::packet::Paths;
use super::sampler::Purpose;
use crate::animated::Sampling;
use crate::mesh::{Rays, Search};
use crate::render::bsdf::{Bsdf, Incidence};
use crate::render::cast::Query;
use crate::render::frame::RenderFrame;
use crate::render::lights::{Lights, power_heuristic};
use crate::render::surface::{SurfaceGeometry, SurfaceMaterials};
use crate::simd::*;

/// The share of a bounce that a glass surface takes. So a path ends even inside a light pipe.
const GLASS_BOUNCE: f32 = 1.0 / 32.0;
/// A surface that is seen by way of a rough one is given up to this GGX alpha, so that a caustic is a
/// soft patch and no spray of bright dots (Kaplanyan and Dachsbacher, 2013). Cycles goes to about 0.4.
const MAX_BLUR: f32 = 0.35;
/// A lobe whose density is 1 per steradian gives this much. It is half of what it spreads a ray by.
const BLUR_OF_A_LOBE: f32 = 0.15;
/// A path whose throughput is below this plays Russian roulette. It was the most efficient in the benchmark.
const WEAK_THROUGHPUT: f32 = 0.4;

/// A path that has been spread by more than this is diffuse, as one off a roughness of 0.3 or more is.
const DIFFUSE_BLUR: f32 = 0.05;

/// Which paths would be diffuse and in air with this blur.
#[inline(always)]
fn diffuse<S: Simd>(paths: &Paths<S>, blur: Floats<S>) -> Lanes {
    Lanes::of(blur.simd_gt(DIFFUSE_BLUR) & paths.media[0].simd_eq(0))
}

/// After a bounce whose direction had this density.
#[inline(always)]
fn blurred<S: Simd>(blur: Floats<S>, density: Floats<S>) -> Floats<S> {
    blur.max((BLUR_OF_A_LOBE / density.sqrt()).min(MAX_BLUR))
}

pub struct Integrator<'a> {
    pub frame: &'a RenderFrame<'a>,
    pub lights: Lights<'a>,
    pub sampling: Sampling,
    /// The radiance that is shown as white.
    pub white: f32,
    /// The angle over which a camera's ray averages textures.
    pixel_angle: f32,
    has_translucent: bool,
    has_glowing: bool,
}

/// What paths found at one vertex. It is zero in the other lanes.
pub struct Vertex<S: Simd> {
    /// By the surface itself.
    pub emitted: Vectors<S>,
    /// From lights, by the surface.
    pub reflected: Vectors<S>,
    pub albedo: Vectors<S>,
    pub normal: Vectors<S>,
    /// Those that have come to another surface.
    pub continuing: Lanes,
}

impl<'a> Integrator<'a> {
    pub fn new(frame: &'a RenderFrame<'a>) -> Integrator<'a> {
        let (sampling, materials) =
            (frame.scene.summary.imaging.sampling(), &frame.scene.materials);
        // Many samples average a pixel by themselves. The bounds are pbrt's.
        let share = (sampling.samples as f32).sqrt().recip().max(0.125);
        Integrator {
            frame,
            lights: Lights::new(frame),
            sampling,
            white: libm::exp2(-frame.scene.summary.imaging.render.exposure) as f32,
            pixel_angle: share / frame.camera.optics.focal.max() as f32,
            has_translucent: materials.iter().any(|material| material.is_translucent()),
            has_glowing: materials.iter().any(|material| material.glows()),
        }
    }

    /// Casts their rays. At each translucent surface they go on or stop, by chance.
    #[simd]
    pub fn extend<S: Simd>(&self, simd: S, paths: &mut Paths<S>, query: &Query<S>) {
        let diffuse = diffuse(paths, paths.blur);
        let Paths { rays, throughput, sampler, .. } = paths;
        let mut chance =
            if self.has_translucent { sampler.pair(simd, Purpose::Passage)[0] } else { rays.near };
        paths.ends = self.frame.cast(rays, query, &mut |lane, hit| {
            let direction = rays.direction.lane(lane);
            let position = rays.origin.lane(lane) + direction * hit.distance;
            let passage = self
                .frame
                .surface_at(hit, position, rays.time[lane])
                .passage(direction, diffuse.contains(lane));
            let (stops, before) = (chance[lane] >= passage.chance, throughput.lane(lane));
            if stops {
                throughput.set_lane(lane, before * passage.gain_if_stopped);
            } else {
                throughput.set_lane(lane, before * passage.transmittance / passage.chance);
                chance[lane] = (chance[lane] / passage.chance).min(BELOW_ONE);
            }
            stops
        });
    }

    /// Shades the hits of these paths, and takes them on to their next.
    #[simd]
    pub fn advance<S: Simd>(&self, simd: S, paths: &mut Paths<S>, lanes: Lanes) -> Vertex<S> {
        let (frame, view) = (self.frame, -paths.rays.direction);
        absorb(&frame.scene.materials, paths, lanes);
        let geometry = SurfaceGeometry::new(simd, frame, &paths.rays, &paths.ends, lanes);
        let cosine = geometry.flat.dot(view);
        paths.width += (paths.blur + self.pixel_angle) * paths.ends.hits.distance;
        // Between the footprint's two widths, so that a floor neither blurs nor sparkles.
        let width = paths.width / cosine.max(1e-3).sqrt();
        let mut materials =
            SurfaceMaterials::new(width, frame, &geometry, (&paths.ends, paths.rays.time), lanes);
        if !frame.scene.summary.imaging.render.caustics {
            let thinned = materials.solid_glass.and(diffuse(paths, paths.blur));
            (materials.solid_glass, materials.clear_glass) =
                (materials.solid_glass.without(thinned), materials.clear_glass.or(thinned));
        }
        self.lights.project(&paths.ends, geometry.position, lanes, &mut materials.color);

        let (zero, normal) = (Vectors::zero(simd), materials.normal.masked(lanes.mask(simd)));
        let mut vertex =
            Vertex { emitted: zero, reflected: zero, albedo: zero, normal, continuing: Lanes(0) };
        if !materials.glowing.is_empty() {
            vertex.emitted = self.emitted(cosine, paths, &geometry, &materials);
        }
        let lanes = lanes.and(Lanes::of(paths.bounces_left.simd_gt(0.0)));
        if lanes.is_empty() {
            return vertex;
        }

        let (backs, surface) = (Lanes::of(geometry.is_back), (geometry.material, materials.ior));
        let crossings =
            Crossings::new(&frame.scene.materials, paths, surface, backs, materials.solid_glass);
        let incidence = Incidence {
            view,
            relative_ior: crossings.relative_ior,
            min_roughness: paths.blur.sqrt(),
        };
        let bsdf = Bsdf::new(simd, &materials, &incidence, lanes);
        vertex.albedo = (bsdf.albedo * paths.throughput).masked(lanes.mask(simd));
        let mut importance = splat(simd, 1.0);
        if self.lights.any_is_sampled() {
            (vertex.reflected, importance) =
                self.aim_at_a_light(materials.transmission, paths, &geometry, &bsdf, lanes);
        }

        let (lanes, goes_through) = scatter(importance, paths, &geometry, &bsdf, lanes);
        crossings.apply(paths, goes_through);
        if !lanes.is_empty() {
            let (far, primitives) = (splat(simd, f32::MAX), 0..frame.scene.first_overlay);
            let misses = geometry.left_for_good(paths.rays.direction);
            self.extend(
                simd,
                paths,
                &Query { lanes, far, search: Search::Nearest, primitives, misses },
            );
            let mut found = self.lights.along(&paths.rays, &paths.ends, paths.density, lanes);
            if frame.scene.summary.imaging.render.background.is_some() {
                let escaped = lanes.without(paths.ends.hits.found);
                let is_seen = escaped.mask(simd) & paths.is_direct.simd_gt(0.0);
                found = Vectors::select(is_seen, self.lights.backdrop(&paths.rays, escaped), found);
            }
            vertex.reflected += (paths.throughput * found).masked(lanes.mask(simd));
            let has_more =
                if self.has_glowing { lanes } else { Lanes::of(paths.bounces_left.simd_gt(0.0)) };
            vertex.continuing = paths.ends.hits.found.and(has_more);
        }
        paths.sampler.advance();
        vertex
    }

    #[simd]
    fn emitted<S: Simd>(
        &self,
        cosine: Floats<S>,
        paths: &Paths<S>,
        geometry: &SurfaceGeometry<S>,
        materials: &SurfaceMaterials<S>,
    ) -> Vectors<S> {
        let (simd, scene) = (cosine.token(), self.frame.scene);
        let mut brightness = splat(simd, 0.0);
        for lane in materials.glowing {
            brightness[lane] = scene.materials[geometry.material[lane] as usize].brightness;
        }
        let numbers = [paths.density, brightness, cosine];
        let share =
            self.lights.share_of_emission((&paths.rays, &paths.ends), numbers, materials.glowing);
        // An overlay is darker at its rim, which shows its shape.
        let is_overlay = paths.ends.primitive.simd_ge(scene.first_overlay as u32);
        let share =
            is_overlay.select(0.45 - 0.4 * geometry.smooth.dot(paths.rays.direction), share);
        (paths.throughput * materials.emission * share).masked(materials.glowing.mask(simd))
    }

    /// With the importance of all lights.
    #[simd]
    fn aim_at_a_light<S: Simd>(
        &self,
        transmission: Floats<S>,
        paths: &Paths<S>,
        geometry: &SurfaceGeometry<S>,
        bsdf: &Bsdf<S>,
        lanes: Lanes,
    ) -> (Vectors<S>, Floats<S>) {
        let (simd, time) = (transmission.token(), paths.rays.time);
        let point = geometry.origin(Lanes(0).mask(simd));
        let samples =
            self.lights.sample(&point, time, paths.sampler.pair(simd, Purpose::Light), lanes);
        let (direction, incoming) = (samples.direction, &samples.incoming);
        let scattering = bsdf.evaluate(&direction);
        // A mirror's faint tail is not worth a ray.
        let is_lit = scattering.value.max_element().simd_gt(1e-6) & incoming.density.simd_gt(0.0);
        let lanes = samples.lanes.and(Lanes::of(is_lit));
        if lanes.is_empty() {
            return (Vectors::zero(simd), samples.importance);
        }
        let weight = power_heuristic(incoming.density, scattering.density) / incoming.density;
        let mut light = paths.throughput * scattering.value * incoming.radiance * weight;

        let origin = geometry
            .shadow_origin(direction, bsdf.is_behind(direction) & transmission.simd_gt(0.0));
        let far = incoming.distance - (origin - point).dot(direction);
        let rays = Rays { origin, direction, near: splat(simd, 0.0), time };
        let (primitives, misses) =
            (0..self.frame.scene.first_overlay, geometry.left_for_good(direction));
        let query = Query { lanes, far, search: Search::Any, primitives, misses };
        // As a scattered ray in the same direction would be, so that the two share the light rightly.
        let diffuse = if self.has_translucent {
            diffuse(paths, blurred(paths.blur, scattering.density))
        } else {
            Lanes(0)
        };
        let ends = self.frame.cast(&rays, &query, &mut |lane, hit| {
            let position = origin.lane(lane) + direction.lane(lane) * hit.distance;
            let passage = self
                .frame
                .surface_at(hit, position, time[lane])
                .passage(direction.lane(lane), diffuse.contains(lane));
            light.set_lane(lane, light.lane(lane) * passage.transmittance);
            light.lane(lane).max_element() < 1e-12
        });
        (light.masked(lanes.without(ends.hits.found).mask(simd)), samples.importance)
    }
}

/// Gives the paths their next rays. Tells which have one, and which go through the surface.
#[simd]
fn scatter<S: Simd>(
    importance: Floats<S>,
    paths: &mut Paths<S>,
    geometry: &SurfaceGeometry<S>,
    bsdf: &Bsdf<S>,
    lanes: Lanes,
) -> (Lanes, Mask<S>) {
    let simd = importance.token();
    let chance = (paths.throughput.max_element() * (1.0 / WEAK_THROUGHPUT)).min(1.0);
    // Inside glass a path seems weaker than it will be once it is out.
    let chance = paths.media[0].simd_eq(0).select(chance, splat(simd, 1.0));
    let needs_numbers = bsdf.has_glass() || !lanes.and(Lanes::of(chance.simd_lt(1.0))).is_empty();
    let [survival, side] = if needs_numbers {
        paths.sampler.pair(simd, Purpose::Survival)
    } else {
        [splat(simd, 0.0); 2]
    };
    let sampled = bsdf.sample(simd, paths.sampler.pair(simd, Purpose::Direction), side);
    let scattering = bsdf.evaluate(&sampled.direction);
    paths.throughput = paths.throughput * scattering.value * (1.0 / (scattering.density * chance));
    let goes_on = sampled.is_valid
        & survival.simd_lt(chance)
        & scattering.density.simd_gt(1e-12)
        & paths.throughput.sum().simd_gt(1e-12);

    // A shading normal can send a ray to the wrong side of its triangle. Mirroring keeps its light.
    let rise = geometry.flat.dot(sampled.direction);
    let wrong = sampled.goes_through.select(rise.max(0.0), rise.min(0.0));
    paths.rays.direction = sampled.direction - geometry.flat * (2.0 * wrong);
    (paths.rays.origin, paths.rays.near) =
        (geometry.origin(sampled.goes_through), splat(simd, 0.0));
    paths.density = scattering.density * importance;
    paths.blur = blurred(paths.blur, scattering.density);
    paths.is_direct = masked(sampled.goes_through, paths.is_direct);
    paths.bounces_left -= sampled.is_off_glass.select(splat(simd, GLASS_BOUNCE), splat(simd, 1.0));
    (lanes.and(Lanes::of(goes_on)), sampled.goes_through)
}
