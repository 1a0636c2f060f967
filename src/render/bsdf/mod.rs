//! How a surface scatters light: glTF's material, with layers that neither lose nor make energy.
//!
//! From the top there are a clear coat, a sheen and a base. The base mixes metal, glass, and a
//! diffuse body under a glossy face. Each layer gets what those above it do not reflect.

mod albedo;
mod fresnel;
mod glass;
mod microfacet;
mod sheen;

use std::f32::consts::FRAC_1_PI;

pub(super) use fresnel::pane_reflectance;

use super::surface::SurfaceMaterials;
use crate::simd::*;
use glass::GlassLobe;
use microfacet::Microfacets;

/// glTF's.
const COAT_IOR: f32 = 1.5;
/// The mean of Schlick's term over a hemisphere, weighted by the cosine.
const MEAN_SCHLICK: f32 = 1.0 / 21.0;

pub(super) struct Bsdf<S: Simd> {
    basis: Basis<S>,
    facets: Microfacets<S>,
    diffuse: Vectors<S>,
    /// A facet reflects the first, the second times Schlick's term, and the third times Fresnel's.
    glossy: [Vectors<S>; 3],
    ior: Floats<S>,
    glass: Option<GlassLobe<S>>,
    sheen: Option<(Vectors<S>, Floats<S>)>,
    coat: Option<Coat<S>>,
    /// Those of sampling the diffuse, glossy, glass and coat lobes.
    chances: [Floats<S>; 4],
    /// How much of each colour it scatters in all.
    pub albedo: Vectors<S>,
}

struct Coat<S: Simd> {
    weight: Floats<S>,
    basis: Basis<S>,
    facets: Microfacets<S>,
}

/// What a surface makes of light from one direction.
pub(super) struct Scattering<S: Simd> {
    /// The BSDF times the cosine.
    pub value: Vectors<S>,
    /// That of sampling the direction, per steradian.
    pub density: Floats<S>,
}

pub(super) struct SampledDirections<S: Simd> {
    pub direction: Vectors<S>,
    /// The others point into the facets that they came from.
    pub is_valid: Mask<S>,
    pub is_off_glass: Mask<S>,
    pub goes_through: Mask<S>,
}

/// How a surface is met.
pub(super) struct Incidence<S: Simd> {
    /// Back along the ray.
    pub view: Vectors<S>,
    /// The index of the far side of any glass, over that of the near one.
    pub relative_ior: Floats<S>,
    pub min_roughness: Floats<S>,
}

/// A shading normal may face away from the view. It is turned until it does not.
#[inline(always)]
fn facing<S: Simd>(
    normal: Vectors<S>,
    view: Vectors<S>,
    roughness: Floats<S>,
) -> (Basis<S>, Microfacets<S>) {
    let lack = (2.0 * albedo::MIN_COSINE - normal.dot(view)).max(0.0);
    let basis = Basis::around((normal + view * lack).normalize());
    let view = basis.local(view);
    (basis, Microfacets::new(Vectors { z: view.z.max(albedo::MIN_COSINE), ..view }, roughness))
}

impl<S: Simd> Bsdf<S> {
    #[simd]
    pub fn new(
        simd: S,
        materials: &SurfaceMaterials<S>,
        incidence: &Incidence<S>,
        lanes: Lanes,
    ) -> Bsdf<S> {
        let &SurfaceMaterials { color, metallic, ior, specular, transmission, .. } = materials;
        let roughness = materials.roughness.max(incidence.min_roughness);
        let (basis, facets) = facing(materials.normal, incidence.view, roughness);
        let (zero, cosine) = (splat(simd, 0.0), facets.view.z);
        let (mut left, mut coat_albedo, mut sheen_albedo) = (zero + 1.0, zero, Vectors::zero(simd));

        let (mut coat, coated) = (None, lanes.and(Lanes::of(materials.coat.simd_gt(0.0))));
        if !coated.is_empty() {
            let roughness = materials.coat_roughness.max(incidence.min_roughness);
            let (basis, facets) = facing(materials.coat_normal, incidence.view, roughness);
            coat_albedo = materials.coat
                * albedo::of_facets(facets.view.z, roughness, zero + COAT_IOR, coated).dielectric;
            (coat, left) =
                (Some(Coat { weight: materials.coat, basis, facets }), left - coat_albedo);
        }

        let (mut sheen, fuzzy) = (None, lanes.and(Lanes::of(materials.sheen.sum().simd_gt(0.0))));
        if !fuzzy.is_empty() {
            let albedo = albedo::of_sheen(cosine, materials.sheen_roughness, fuzzy);
            let weight = materials.sheen * (left / albedo.max(1.0));
            (sheen, sheen_albedo) = (Some((weight, materials.sheen_roughness)), weight * albedo);
            left -= sheen_albedo.max_element();
        }

        let (mut glass, glassy) = (None, lanes.and(Lanes::of(transmission.simd_gt(0.0))));
        let (share, mut glass_albedo) =
            (left * (1.0 - metallic) * transmission, Vectors::zero(simd));
        if !glassy.is_empty() {
            let lobe =
                GlassLobe::new(share, materials, incidence.relative_ior, roughness, cosine, glassy);
            (glass_albedo, glass) = (lobe.albedo(cosine) * share, Some(lobe));
        }

        let table = albedo::of_facets(cosine, roughness, ior, lanes);
        let mut metal = Vectors::repeat(left * metallic);
        if !lanes.and(Lanes::of(metallic.simd_gt(0.0))).is_empty() {
            // Light that a facet sends to another is tinted again, as a geometric series.
            let mean = color + color.complement() * (zero + MEAN_SCHLICK);
            metal = metal / (mean * (1.0 - table.mirror)).complement();
        }
        let (opaque, contrast) = (left * (1.0 - metallic) - share, (ior - 1.0) / (ior + 1.0));
        let head_on = contrast * contrast;
        let tinted = (materials.specular_color * head_on).min(1.0) * specular;
        let rise = (Vectors::repeat(specular) - tinted) * (1.0 / (1.0 - head_on));
        let level = tinted - rise * head_on;
        let glossy = [metal * color + level * opaque, metal * color.complement(), rise * opaque];
        let glossy_albedo =
            glossy[0] * table.mirror + glossy[1] * table.schlick + glossy[2] * table.dielectric;
        let face = (level * table.mirror + rise * table.dielectric).max_element();
        let diffuse = color * (opaque * (1.0 - face).max(0.0));

        let mut chances = [
            (diffuse + sheen_albedo).sum() + 1e-12,
            glossy_albedo.sum().max(0.0),
            glass_albedo.sum(),
            coat_albedo * 3.0,
        ];
        let scale = 1.0 / (chances[0] + chances[1] + chances[2] + chances[3]);
        for chance in &mut chances {
            *chance *= scale;
        }
        let albedo = diffuse + sheen_albedo + glossy_albedo + glass_albedo + coat_albedo;
        Bsdf { basis, facets, diffuse, glossy, ior, glass, sheen, coat, chances, albedo }
    }

    #[inline(always)]
    pub fn has_glass(&self) -> bool {
        self.glass.is_some()
    }

    /// Whether light from a direction would have to come through it.
    #[inline(always)]
    pub fn is_behind(&self, direction: Vectors<S>) -> Mask<S> {
        self.basis.0[2].dot(direction).simd_lt(0.0)
    }

    #[simd]
    pub fn evaluate(&self, direction: &Vectors<S>) -> Scattering<S> {
        let (light, facets) = (self.basis.local(*direction), &self.facets);
        let (facet, height) = ((facets.view + light).normalize(), light.z.max(0.0));
        let (cosine, mirrored) = (facets.view.dot(facet).max(0.0), facets.density(facet) * 0.25);
        let reflectance = self.glossy[0]
            + self.glossy[1] * fresnel::schlick(cosine)
            + self.glossy[2] * fresnel::dielectric(cosine, self.ior);
        let mut value = self.diffuse * (height * FRAC_1_PI)
            + reflectance * (mirrored * facets.unshadowed(height));
        let mut density = self.chances[0] * height * FRAC_1_PI
            + masked(light.z.simd_gt(0.0), self.chances[1] * mirrored);
        if let Some((weight, roughness)) = &self.sheen {
            value += *weight * sheen::reflected(facets.view.z, height, facet.z, *roughness);
        }
        if let Some(glass) = &self.glass {
            let own = glass.evaluate(facets, light);
            (value, density) = (value + own.value, density + self.chances[2] * own.density);
        }
        if let Some(Coat { weight, basis, facets }) = &self.coat {
            let light = basis.local(*direction);
            let facet = (facets.view + light).normalize();
            let mirrored = masked(light.z.simd_gt(0.0), facets.density(facet) * 0.25);
            let reflectance = fresnel::dielectric(
                facets.view.dot(facet).max(0.0),
                splat(light.token(), COAT_IOR),
            );
            value = value + *weight * reflectance * mirrored * facets.unshadowed(light.z.max(0.0));
            density += self.chances[3] * mirrored;
        }
        Scattering { value, density }
    }

    /// The first number picks a lobe, and what is left of it goes on to pick the direction, which
    /// keeps the samples spread evenly. `side` picks between going through glass and back.
    #[simd]
    pub fn sample(
        &self,
        simd: S,
        [pick, turns]: [Floats<S>; 2],
        side: Floats<S>,
    ) -> SampledDirections<S> {
        let (mut start, mut end, mut width) = (splat(simd, 0.0), self.chances[0], self.chances[0]);
        let mut is_from = [Lanes::ALL.mask(simd); 4];
        for (lobe, &chance) in self.chances.iter().enumerate().skip(1) {
            is_from[lobe] = pick.simd_ge(end) & chance.simd_gt(0.0);
            (start, width) =
                (is_from[lobe].select(end, start), is_from[lobe].select(chance, width));
            end += chance;
        }
        let (height, angle) = (((pick - start) / width).min(BELOW_ONE), sin_cos_of_turns(turns));
        let (is_coat, radius) = (is_from[3], height.sqrt());
        let is_off_glass = is_from[2] & !is_coat;

        let facet = self.facets.sample(height, angle);
        let cosine_weighted =
            Vectors::new(radius * angle.1, radius * angle.0, (1.0 - height).sqrt());
        let mut light = Vectors::select(is_from[1], self.facets.reflected(facet), cosine_weighted);
        let (mut goes_through, mut is_clear) = (Lanes(0).mask(simd), Lanes(0).mask(simd));
        if let Some(glass) = &self.glass {
            let (own, through) = glass.sample(&self.facets, facet, side);
            light = Vectors::select(is_off_glass, own, light);
            (goes_through, is_clear) = (is_off_glass & through, glass.is_clear);
        }
        let (mut direction, mut rise) =
            (self.basis.world(light), goes_through.select(-light.z, light.z));
        if let Some(Coat { basis, facets, .. }) = &self.coat {
            let light = facets.reflected(facets.sample(height, angle));
            direction = Vectors::select(is_coat, basis.world(light), direction);
            rise = is_coat.select(light.z, rise);
        }
        let is_valid = rise.simd_gt(0.0);
        SampledDirections {
            direction: direction.normalize(),
            is_valid,
            is_off_glass: is_off_glass & !is_clear,
            goes_through,
        }
    }
}
