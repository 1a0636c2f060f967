//! The lights of one frame, in units where a radiance of 1 is white.
//!
//! A point picks one light by its importance, which is about what a white surface there would show
//! from it. A scattered ray may find the same light, and the power heuristic shares it out between
//! the two (Veach, 1997). A light that is no mesh casts no shadow, and only a dome is seen directly.

mod cone;
mod dome;
mod emitter;
mod flat;
mod placing;

use rapier3d::parry::math::Vector;

use super::cast::SceneHits;
use crate::mesh::Rays;
use crate::simd::*;
use cone::ConeLight;
use dome::Dome;
use emitter::Emitter;
use flat::FlatLight;

/// How far away the sky is. Its square is still a number.
const FAR: f32 = 1e18;

pub(super) struct Lights<'a> {
    all: Vec<FrameLight<'a>>,
    /// Those that points aim at.
    sampled: Vec<usize>,
    /// For each primitive but the overlays, which light it is.
    emitter_of: Vec<Option<usize>>,
    background: Option<Vector>,
}

enum FrameLight<'a> {
    Cone(ConeLight),
    Flat(FlatLight),
    Dome(Dome<'a>),
    Emitter(Emitter<'a>),
}

/// The light from one direction, if nothing is in its way.
#[derive(Clone, Copy)]
pub(super) struct IncomingLight<S: Simd> {
    pub radiance: Vectors<S>,
    pub distance: Floats<S>,
    /// That of sampling the direction, per steradian.
    pub density: Floats<S>,
}

pub(super) struct LightSamples<S: Simd> {
    pub direction: Vectors<S>,
    /// Its density counts the chance of picking the light.
    pub incoming: IncomingLight<S>,
    pub lanes: Lanes,
    /// The importance of all lights together.
    pub importance: Floats<S>,
}

/// The weight of a sample with density `own`, which another way of sampling finds with `other`.
#[inline(always)]
pub(super) fn power_heuristic<S: Simd>(own: Floats<S>, other: Floats<S>) -> Floats<S> {
    let ratio = (other / own.max(1e-30)).min(1e9);
    1.0 / (1.0 + ratio * ratio)
}

impl FrameLight<'_> {
    #[simd]
    fn importance<S: Simd>(&self, point: &Vectors<S>) -> Floats<S> {
        match self {
            FrameLight::Cone(light) => light.importance(*point),
            FrameLight::Flat(light) => light.importance(*point),
            FrameLight::Dome(dome) => splat(point.token(), dome.importance()),
            FrameLight::Emitter(emitter) => emitter.importance(*point),
        }
    }
}

impl Lights<'_> {
    pub fn any_is_sampled(&self) -> bool {
        !self.sampled.is_empty()
    }

    fn domes(&self) -> impl Iterator<Item = &Dome<'_>> {
        let not_emitters =
            self.all.iter().take_while(|light| !matches!(light, FrameLight::Emitter(_)));
        not_emitters
            .filter_map(|light| if let FrameLight::Dome(dome) = light { Some(dome) } else { None })
    }

    /// The first number picks a light, and what is left of it goes on to pick the place.
    #[simd]
    pub fn sample<S: Simd>(
        &self,
        point: &Vectors<S>,
        time: Floats<S>,
        [pick, other]: [Floats<S>; 2],
        lanes: Lanes,
    ) -> LightSamples<S> {
        let (simd, zero) = (point.token(), Vectors::zero(point.token()));
        let mut total = zero.x;
        for &at in &self.sampled {
            total += self.all[at].importance(point);
        }
        let incoming = IncomingLight { radiance: zero, distance: zero.x, density: zero.x };
        let mut samples = LightSamples {
            direction: zero,
            incoming,
            lanes: Lanes(0),
            importance: total.max(1e-20),
        };
        let mut target = pick * total;
        for &at in &self.sampled {
            let light = &self.all[at];
            let importance = if self.sampled.len() == 1 { total } else { light.importance(point) };
            let chosen = lanes.without(samples.lanes).and(Lanes::of(target.simd_lt(importance)));
            if !chosen.is_empty() {
                let numbers = [(target / importance).max(0.0).min(BELOW_ONE), other];
                let (direction, own) = match light {
                    FrameLight::Cone(light) => light.sample(point, numbers),
                    FrameLight::Flat(light) => light.sample(point, numbers),
                    FrameLight::Dome(dome) => dome.sample(simd, numbers, chosen),
                    FrameLight::Emitter(emitter) => emitter.sample(point, time, numbers, chosen),
                };
                let (mask, all) = (chosen.mask(simd), &mut samples.incoming);
                samples.direction = Vectors::select(mask, direction, samples.direction);
                all.radiance = Vectors::select(mask, own.radiance, all.radiance);
                all.distance = mask.select(own.distance, all.distance);
                all.density = mask.select(own.density * (importance / total), all.density);
                samples.lanes = samples.lanes.or(chosen);
            }
            target -= importance;
        }
        samples
    }

    /// The share that scattered rays have of the light that they meet before they end. `density` is
    /// that of their directions, times the importance of all lights at their origins.
    #[simd]
    pub fn along<S: Simd>(
        &self,
        rays: &Rays<S>,
        ends: &SceneHits<S>,
        density: Floats<S>,
        lanes: Lanes,
    ) -> Vectors<S> {
        let (simd, escaped) = (rays.token(), lanes.without(ends.hits.found));
        let mut sum = Vectors::zero(simd);
        for light in &self.all {
            let met = match light {
                FrameLight::Cone(light) => light.along(&rays.origin, &rays.direction, lanes),
                FrameLight::Flat(light) => light.along(&rays.origin, &rays.direction, lanes),
                FrameLight::Dome(_) if escaped.is_empty() => None,
                FrameLight::Dome(dome) => Some((escaped, dome.along(&rays.direction, escaped))),
                FrameLight::Emitter(_) => break,
            };
            if let Some((met, incoming)) = &met {
                let weight =
                    power_heuristic(density, incoming.density * light.importance(&rays.origin));
                sum += (incoming.radiance * weight)
                    .masked(met.mask(simd) & incoming.distance.simd_lt(ends.hits.distance));
            }
        }
        sum
    }

    /// The same for the glowing surfaces at which they end, as a weight. `cosine` is that between
    /// each ray and its surface.
    #[inline(always)]
    pub fn share_of_emission<S: Simd>(
        &self,
        (rays, ends): (&Rays<S>, &SceneHits<S>),
        [density, brightness, cosine]: [Floats<S>; 3],
        mut lanes: Lanes,
    ) -> Floats<S> {
        let simd = rays.token();
        let mut aimed = splat(simd, 0.0);
        while let Some((primitive, alike)) = lanes.take_alike(ends.primitive) {
            if let Some(&Some(at)) = self.emitter_of.get(primitive)
                && let FrameLight::Emitter(emitter) = &self.all[at]
            {
                let own = emitter.density(brightness, ends.hits.distance, cosine)
                    * emitter.importance(rays.origin);
                aimed = alike.mask(simd).select(own, aimed);
            }
        }
        power_heuristic(density, aimed)
    }

    /// What a camera sees where there is nothing.
    #[simd]
    pub fn backdrop<S: Simd>(&self, rays: &Rays<S>, lanes: Lanes) -> Vectors<S> {
        let mut sum = Vectors::splat(rays.token(), self.background.unwrap_or(Vector::ZERO));
        for dome in self.domes().filter(|_| self.background.is_none()) {
            sum += dome.seen(rays.origin, rays.direction, lanes);
        }
        sum
    }

    /// Gives the ground that a dome is projected on its colour.
    #[inline(always)]
    pub fn project<S: Simd>(
        &self,
        ends: &SceneHits<S>,
        position: Vectors<S>,
        lanes: Lanes,
        color: &mut Vectors<S>,
    ) {
        for dome in self.domes() {
            let Some(ground) = &dome.ground else { continue };
            let mut members = Lanes(0);
            lanes
                .filter(|&lane| ground.is_member[ends.primitive[lane] as usize])
                .for_each(|lane| members.insert(lane));
            if !members.is_empty() {
                *color = Vectors::select(
                    members.mask(position.token()),
                    dome.ground_color(ground, position, members),
                    *color,
                );
            }
        }
    }
}
