//! The GGX distribution of facets, with Smith's height-correlated shadowing, as one view sees it.
//! Directions are in the surface's own axes, with Z its normal.

use std::f32::consts::FRAC_1_PI;

use crate::simd::*;

/// A mirror is this rough, which is under a pixel's width. So it needs no code of its own.
pub const MIN_ALPHA: f32 = 2e-4;

#[derive(Clone, Copy)]
pub struct Microfacets<S: Simd> {
    pub view: Vectors<S>,
    alpha: Floats<S>,
    view_slope: Floats<S>,
    /// The factor of [`Microfacets::density`] that is the same for every facet.
    scale: Floats<S>,
}

impl<S: Simd> Microfacets<S> {
    #[inline(always)]
    pub fn new(view: Vectors<S>, roughness: Floats<S>) -> Microfacets<S> {
        let alpha = (roughness * roughness).max(MIN_ALPHA);
        let view_slope = slope(alpha, view.z);
        let scale = alpha * alpha * (2.0 * FRAC_1_PI) / (view.z + view_slope);
        Microfacets { view, alpha, view_slope, scale }
    }

    /// A facet's normal, by how much of the view it fills (Dupuy and Benyoub, "Sampling visible GGX
    /// normals with spherical caps", 2023). The angle is given by its sine and cosine.
    #[inline(always)]
    pub fn sample(&self, height: Floats<S>, (sin, cos): (Floats<S>, Floats<S>)) -> Vectors<S> {
        let Vectors { x, y, z } = self.view;
        let stretched = Vectors::new(x * self.alpha, y * self.alpha, z) * (1.0 / self.view_slope);
        let up = (1.0 - height) * (1.0 + stretched.z) - stretched.z;
        let radius = (1.0 - up * up).max(0.0).sqrt();
        let half = stretched + Vectors::new(radius * cos, radius * sin, up);
        Vectors::new(half.x * self.alpha, half.y * self.alpha, half.z.max(1e-7)).normalize()
    }

    /// The density with which a facet is sampled, over its cosine to the view.
    #[inline(always)]
    pub fn density(&self, facet: Vectors<S>) -> Floats<S> {
        let tilt = facet.z * self.alpha;
        let peak = facet.x * facet.x + facet.y * facet.y + tilt * tilt;
        self.scale / (peak * peak).max(1e-30)
    }

    /// Of the facets in view, the share that light at this cosine to the normal reaches.
    #[inline(always)]
    pub fn unshadowed(&self, cosine: Floats<S>) -> Floats<S> {
        cosine * (self.view.z + self.view_slope)
            / (self.view.z * slope(self.alpha, cosine) + cosine * self.view_slope)
    }

    #[inline(always)]
    pub fn reflected(&self, facet: Vectors<S>) -> Vectors<S> {
        facet * (2.0 * self.view.dot(facet)) - self.view
    }

    /// It must be within the critical angle.
    #[inline(always)]
    pub fn refracted(&self, facet: Vectors<S>, ior: Floats<S>) -> Vectors<S> {
        let cosine = self.view.dot(facet);
        let inner = (ior * ior - 1.0 + cosine * cosine).max(0.0).sqrt();
        (facet * (cosine - inner) - self.view) * (1.0 / ior)
    }
}

/// The cosine times 1 + 2Λ, in Smith's terms.
#[inline(always)]
fn slope<S: Simd>(alpha: Floats<S>, cosine: Floats<S>) -> Floats<S> {
    lerp(cosine * cosine, splat(alpha.token(), 1.0), alpha * alpha).sqrt()
}
