//! Tables of how much light each lobe scatters in all, by the view's cosine and the roughness.
//!
//! They let a layer pass on what it does not reflect, and give back what rough facets lose by
//! shadowing each other (Turquin, "Practical multiple scattering compensation", 2019).

use std::f32::consts::PI;
use std::sync::OnceLock;

use wide::f32x4;

use super::microfacet::Microfacets;
use super::{fresnel, sheen};
use crate::simd::*;

/// Along the root of the cosine, and along the roughness.
const NODES: usize = 16;
/// Slices go by the root of (ior - 1) / (ior + 1), with its sign, in ninths. So 1 is on a slice,
/// 1.5 is beside one, and this many to each side reach beyond 5.
const SLICES_A_SIDE: usize = 8;
const PACKETS_A_NODE: usize = 32;
pub const MIN_COSINE: f32 = 1e-3;

static FACETS: Table<{ 2 * SLICES_A_SIDE + 1 }> = Table::new(|cosine, roughness, slice| {
    let root = (slice as f32 - SLICES_A_SIDE as f32) / 9.0;
    let ior = (1.0 + root * root.abs()) / (1.0 - root * root.abs());
    dispatch!(simd => integrate_facets(simd, cosine, roughness, ior))
});
static SHEEN: Table<2> =
    Table::new(|cosine, roughness, _| dispatch!(simd => integrate_sheen(simd, cosine, roughness)));

/// A slice is worked out when it is first read.
struct Table<const SLICES: usize> {
    slices: [OnceLock<Box<Slice>>; SLICES],
    value: fn(f32, f32, usize) -> [f32; 4],
}

type Slice = [f32x4; NODES * NODES];

/// What a rough surface scatters in one bounce.
pub struct FacetAlbedo<S: Simd> {
    /// If each facet were a perfect mirror.
    pub mirror: Floats<S>,
    /// If it reflected [`fresnel::schlick`].
    pub schlick: Floats<S>,
    /// If it reflected [`fresnel::dielectric`].
    pub dielectric: Floats<S>,
    /// If it also refracted the rest.
    pub glass: Floats<S>,
}

#[inline(always)]
pub fn of_facets<S: Simd>(
    cosine: Floats<S>,
    roughness: Floats<S>,
    ior: Floats<S>,
    lanes: Lanes,
) -> FacetAlbedo<S> {
    let contrast = (ior - 1.0) / (ior + 1.0);
    let slice = contrast.abs().sqrt().copysign(contrast) * 9.0 + SLICES_A_SIDE as f32;
    let [mirror, schlick, dielectric, glass] = FACETS.at(cosine, roughness, slice, lanes);
    FacetAlbedo { mirror, schlick, dielectric, glass }
}

#[inline(always)]
pub fn of_sheen<S: Simd>(cosine: Floats<S>, roughness: Floats<S>, lanes: Lanes) -> Floats<S> {
    SHEEN.at(cosine, roughness, splat(cosine.token(), 0.0), lanes)[0]
}

impl<const SLICES: usize> Table<SLICES> {
    const fn new(value: fn(f32, f32, usize) -> [f32; 4]) -> Self {
        Table { slices: [const { OnceLock::new() }; SLICES], value }
    }

    #[inline(always)]
    fn slice(&self, slice: usize) -> &Slice {
        let node = |at: usize| {
            let [root, roughness] =
                [at % NODES, at / NODES].map(|at| at as f32 / (NODES - 1) as f32);
            (self.value)((root * root).max(MIN_COSINE), roughness, slice).into()
        };
        self.slices[slice].get_or_init(|| Box::new(std::array::from_fn(node)))
    }

    /// It is 1 in the other lanes.
    #[simd]
    fn at<S: Simd>(
        &self,
        cosine: Floats<S>,
        roughness: Floats<S>,
        slice: Floats<S>,
        lanes: Lanes,
    ) -> [Floats<S>; 4] {
        let last = (NODES - 1) as f32;
        let ((column, across), (row, down)) =
            (cell(cosine.sqrt() * last, NODES), cell(roughness * last, NODES));
        let (slice, deep) = cell(slice, SLICES);
        let (first, slice) = (to_ints(column + row * NODES as f32), to_ints(slice));
        let mut values = [splat(cosine.token(), 1.0); 4];
        for lane in lanes {
            let mix = |from: f32x4, to: f32x4, share: f32| from + (to - from) * share;
            let mut planes = [f32x4::ZERO; 2];
            for (next, plane) in planes.iter_mut().enumerate() {
                let nodes =
                    &self.slice(slice[lane] as usize + next)[first[lane] as usize..][..NODES + 2];
                let line = |at: usize| mix(nodes[at], nodes[at + 1], across[lane]);
                *plane = mix(line(0), line(NODES), down[lane]);
            }
            let value = mix(planes[0], planes[1], deep[lane]).to_array();
            for (all, one) in values.iter_mut().zip(value) {
                all[lane] = one;
            }
        }
        values
    }
}

/// The node before a place, and the share of the way to the next.
#[inline(always)]
fn cell<S: Simd>(place: Floats<S>, nodes: usize) -> (Floats<S>, Floats<S>) {
    let place = masked(place.simd_gt(0.0), place).min(nodes as f32 - 1.0001);
    (place.floor(), place - place.floor())
}

/// A packet of a Fibonacci lattice: a height, and an angle in turns.
#[inline(always)]
fn lattice<S: Simd>(simd: S, packet: usize) -> (Floats<S>, Floats<S>) {
    const GOLDEN_RATIO: f32 = 0.618_034;
    let at = Floats::from_fn(simd, |lane| (packet * LANES + lane) as f32);
    ((at + 0.5) / (PACKETS_A_NODE * LANES) as f32, at * GOLDEN_RATIO)
}

fn mean(sums: Record) -> f32 {
    sums.iter().sum::<f32>() / (PACKETS_A_NODE * LANES) as f32
}

#[inline(always)]
fn view_at<S: Simd>(simd: S, cosine: f32) -> Vectors<S> {
    Vectors::splat(simd, [(1.0 - cosine * cosine).sqrt(), 0.0, cosine].into())
}

#[simd]
fn integrate_facets<S: Simd>(simd: S, cosine: f32, roughness: f32, ior: f32) -> [f32; 4] {
    let (facets, ior) =
        (Microfacets::new(view_at(simd, cosine), splat(simd, roughness)), splat(simd, ior));
    let mut sums = [splat(simd, 0.0); 4];
    for packet in 0..PACKETS_A_NODE {
        let (height, turns) = lattice(simd, packet);
        let facet = facets.sample(height, sin_cos_of_turns(turns));
        let cosine = facets.view.dot(facet).max(0.0);
        let reflectance = fresnel::dielectric(cosine, ior);
        let back = facets.unshadowed(facets.reflected(facet).z.max(0.0));
        let through = facets.unshadowed((-facets.refracted(facet, ior).z).max(0.0));
        sums[0] += back;
        sums[1] += back * fresnel::schlick(cosine);
        sums[2] += back * reflectance;
        sums[3] += lerp(through, back, reflectance);
    }
    [mean(*sums[0]), mean(*sums[1]), mean(*sums[2]), mean(*sums[3])]
}

#[simd]
fn integrate_sheen<S: Simd>(simd: S, cosine: f32, roughness: f32) -> [f32; 4] {
    let (view, mut sum) = (view_at(simd, cosine), splat(simd, 0.0));
    for packet in 0..PACKETS_A_NODE {
        let (height, turns) = lattice(simd, packet);
        let ((sin, cos), radius) = (sin_cos_of_turns(turns), (1.0 - height * height).sqrt());
        let light = Vectors::new(radius * cos, radius * sin, height);
        sum +=
            sheen::reflected(view.z, height, (view + light).normalize().z, splat(simd, roughness));
    }
    [2.0 * PI * mean(*sum); 4]
}
