//! Rough or smooth glass (Walter and others, 2007), as a solid or as a thin wall.

use super::microfacet::Microfacets;
use super::{Scattering, albedo, fresnel};
use crate::render::surface::SurfaceMaterials;
use crate::simd::*;

/// An index of exactly 1 would bend nothing, and so hide which facet a ray went through.
const MIN_CONTRAST: f32 = 2e-3;

pub struct GlassLobe<S: Simd> {
    pub weight: Floats<S>,
    /// That of the far side over that of the near one.
    ior: Floats<S>,
    tint: Vectors<S>,
    is_solid: Mask<S>,
    /// What a clear wall lets through has gone by before any is scattered.
    pub is_clear: Mask<S>,
}

impl<S: Simd> GlassLobe<S> {
    /// `share` is how much of the surface is glass.
    #[inline(always)]
    pub fn new(
        share: Floats<S>,
        materials: &SurfaceMaterials<S>,
        ior: Floats<S>,
        roughness: Floats<S>,
        cosine: Floats<S>,
        lanes: Lanes,
    ) -> GlassLobe<S> {
        let simd = share.token();
        let (is_solid, is_clear) =
            (materials.solid_glass.mask(simd), materials.clear_glass.mask(simd));
        let ior = 1.0 + (ior - 1.0).abs().max(MIN_CONTRAST).copysign(ior - 1.0);
        let albedo = albedo::of_facets(cosine, roughness, ior, lanes);
        // A ray through a solid is tinted twice.
        let Vectors { x, y, z } = materials.color;
        let tint =
            Vectors::select(is_solid, Vectors::new(x.sqrt(), y.sqrt(), z.sqrt()), materials.color);
        GlassLobe {
            weight: share / is_solid.select(albedo.glass, albedo.mirror),
            ior,
            tint,
            is_solid,
            is_clear,
        }
    }

    /// With the chance that a ray is sent back.
    #[inline(always)]
    fn reflectance(&self, cosine: Floats<S>) -> (Floats<S>, Floats<S>) {
        let one = fresnel::dielectric(cosine, self.ior);
        let reflectance = self.is_solid.select(one, fresnel::of_two_faces(one));
        (reflectance, self.is_clear.select(splat(cosine.token(), 1.0), reflectance))
    }

    /// About how much of each colour it scatters, for each unit of its share.
    #[inline(always)]
    pub fn albedo(&self, cosine: Floats<S>) -> Vectors<S> {
        let (reflectance, _) = self.reflectance(cosine);
        self.tint.masked(!self.is_clear) * (1.0 - reflectance) + reflectance
    }

    /// The direction off a facet, and whether it goes through.
    #[inline(always)]
    pub fn sample(
        &self,
        facets: &Microfacets<S>,
        facet: Vectors<S>,
        chance: Floats<S>,
    ) -> (Vectors<S>, Mask<S>) {
        let goes_through = chance.simd_ge(self.reflectance(facets.view.dot(facet).max(0.0)).1);
        let back = facets.reflected(facet);
        let through = Vectors::select(
            self.is_solid,
            facets.refracted(facet, self.ior),
            Vectors { z: -back.z, ..back },
        );
        (Vectors::select(goes_through, through, back), goes_through)
    }

    /// For light on either side. The density is that of this lobe alone.
    #[inline(always)]
    pub fn evaluate(&self, facets: &Microfacets<S>, light: Vectors<S>) -> Scattering<S> {
        let (view, goes_through) = (facets.view, light.z.simd_lt(0.0));
        let refracts = goes_through & self.is_solid;
        let facet = view
            + Vectors::select(refracts, light * self.ior, Vectors { z: light.z.abs(), ..light });
        let facet = facet.normalize().negated_where(facet.z.simd_lt(0.0));
        let (outer, inner) = (view.dot(facet), light.dot(facet));
        let (gap, squared) = (outer + inner * self.ior, self.ior * self.ior);
        let bent = masked(
            outer.simd_gt(0.0) & inner.simd_lt(0.0),
            -outer * inner * squared / (gap * gap).max(1e-12),
        );
        let density = facets.density(facet) * refracts.select(bent, splat(view.token(), 0.25));
        let (reflectance, chance) = self.reflectance(outer.max(0.0));
        // Radiance grows with the square of the index, as the same light fills a narrower cone.
        let through = self.tint * refracts.select((1.0 - chance) / squared, 1.0 - chance);
        let color = Vectors::select(goes_through, through, Vectors::repeat(reflectance));
        Scattering {
            value: color * (self.weight * density * facets.unshadowed(light.z.abs())),
            density: density * goes_through.select(1.0 - chance, chance),
        }
    }
}
