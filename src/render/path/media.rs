//! Which glass a path is inside. Where two overlap, as water does its tumbler, the one that was
//! entered last fills the overlap.

use super::packet::Paths;
use crate::render::surface::RenderMaterial;
use crate::simd::*;

/// As in [`Paths::media`].
type Media = [u32; 2];

/// What going through a surface of solid glass would do to each path.
pub struct Crossings<S: Simd> {
    /// The index of the far side over that of the near one.
    pub relative_ior: Floats<S>,
    media: [Ints<S>; 2],
}

impl<S: Simd> Crossings<S> {
    /// Surfaces that are not among `solid` keep their `ior`.
    #[inline(always)]
    pub fn new(
        materials: &[RenderMaterial],
        paths: &Paths<S>,
        (material, ior): (Ints<S>, Floats<S>),
        backs: Lanes,
        solid: Lanes,
    ) -> Crossings<S> {
        let mut crossings = Crossings { relative_ior: ior, media: paths.media };
        for lane in solid {
            let before = [paths.media[0][lane], paths.media[1][lane]];
            let (ior, [inner, outer]) =
                cross(materials, before, material[lane] + 1, backs.contains(lane));
            (crossings.relative_ior[lane], crossings.media[0][lane], crossings.media[1][lane]) =
                (ior, inner, outer);
        }
        crossings
    }

    #[inline(always)]
    pub fn apply(&self, paths: &mut Paths<S>, goes_through: Mask<S>) {
        for (media, beyond) in paths.media.iter_mut().zip(&self.media) {
            *media = goes_through.select(*beyond, *media);
        }
    }
}

fn cross(
    materials: &[RenderMaterial],
    [inner, outer]: Media,
    surface: u32,
    leaves: bool,
) -> (f32, Media) {
    let material = |medium: u32| medium.checked_sub(1).map(|at| &materials[at as usize]);
    let ior = |medium: u32| material(medium).map_or(1.0, RenderMaterial::ior);
    let is_this = |medium: u32| {
        material(medium).map(|it| it.primitive) == material(surface).map(|it| it.primitive)
    };
    match leaves {
        false => (ior(surface) / ior(inner), [surface, inner]),
        true if is_this(inner) => (ior(outer) / ior(inner), [outer, 0]),
        true if is_this(outer) => (1.0, [inner, 0]),
        // The path began inside.
        true => (ior(inner) / ior(surface), [inner, outer]),
    }
}

/// Dims the paths that have come through tinted glass.
#[inline(always)]
pub fn absorb<S: Simd>(materials: &[RenderMaterial], paths: &mut Paths<S>, lanes: Lanes) {
    let inside = lanes.without(Lanes::of(paths.media[0].simd_eq(0)));
    if inside.is_empty() {
        return;
    }
    let mut absorption = Vectors::zero(paths.rays.token());
    for lane in inside {
        absorption.set_lane(lane, materials[paths.media[0][lane] as usize - 1].absorption);
    }
    let Vectors { x, y, z } = -absorption * paths.ends.hits.distance;
    paths.throughput = paths.throughput * Vectors::new(exp2(x), exp2(y), exp2(z));
}
