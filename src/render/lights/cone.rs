//! Lights that look round from anywhere: distant, sphere and spot lights.

use std::f32::consts::FRAC_1_PI;

use rapier3d::parry::math::Vector;

use super::{FAR, IncomingLight};
use crate::simd::*;

/// The squared sine of the half angle that a point looks: the least that single precision can aim at.
const MIN_SPREAD: f32 = 1e-8;

pub struct ConeLight {
    pub source: Source,
    /// What a white surface shows that faces it, from one metre if it has a place.
    pub color: Vector,
}

pub enum Source {
    /// `spread` is the squared sine of half its angle.
    Distant {
        toward: Vector,
        spread: f32,
    },
    Sphere {
        center: Vector,
        radius: f32,
        beam: Option<Beam>,
    },
}

/// `cosines` are those to its axis at which it is dark, and whole.
pub struct Beam {
    pub axis: Vector,
    pub cosines: [f32; 2],
}

/// A light as some points see it.
struct Cone<S: Simd> {
    toward: Vectors<S>,
    distance: Floats<S>,
    /// As in [`Source::Distant`].
    spread: Floats<S>,
    /// The share of the light's colour that arrives.
    share: Floats<S>,
}

impl<S: Simd> Cone<S> {
    /// The squared distance, on the unit sphere, from its middle to its edge. π times that is its
    /// solid angle.
    #[inline(always)]
    fn chord(&self) -> Floats<S> {
        2.0 * self.spread / (1.0 + (1.0 - self.spread).sqrt())
    }
}

impl ConeLight {
    #[inline(always)]
    fn seen_from<S: Simd>(&self, point: Vectors<S>) -> Cone<S> {
        let simd = point.token();
        match &self.source {
            Source::Distant { toward, spread } => Cone {
                toward: Vectors::splat(simd, *toward),
                distance: splat(simd, FAR),
                spread: splat(simd, spread.max(MIN_SPREAD)),
                share: splat(simd, 1.0),
            },
            Source::Sphere { center, radius, beam } => {
                let offset = -(point - *center);
                let distance = offset.length_squared().max(1e-12).sqrt();
                let (toward, outside) = (offset * (1.0 / distance), distance.max(*radius));
                let mut share = 1.0 / (outside * outside);
                let spread = (share * (radius * radius)).max(MIN_SPREAD).min(1.0);
                if let Some(Beam { axis, cosines: [dark, whole] }) = beam {
                    let within = ((-(toward * *axis).sum() - *dark) / (whole - dark).max(1e-7))
                        .max(0.0)
                        .min(1.0);
                    share *= within * within * (3.0 - 2.0 * within);
                }
                Cone { toward, distance, spread, share }
            }
        }
    }

    #[inline(always)]
    pub fn importance<S: Simd>(&self, point: Vectors<S>) -> Floats<S> {
        self.seen_from(point).share * (self.color.element_sum() / 3.0)
    }

    #[simd]
    pub fn sample<S: Simd>(
        &self,
        point: &Vectors<S>,
        [reach, turns]: [Floats<S>; 2],
    ) -> (Vectors<S>, IncomingLight<S>) {
        let cone = self.seen_from(*point);
        let (chord, (sin, cos)) = (cone.chord() * reach, sin_cos_of_turns(turns));
        let radius = (chord * (1.0 - 0.25 * chord)).sqrt();
        let direction = Basis::around(cone.toward).world(Vectors::new(
            radius * cos,
            radius * sin,
            1.0 - 0.5 * chord,
        ));
        (direction, self.incoming(&cone, chord))
    }

    /// `None` if none of these rays meets it.
    #[simd]
    pub fn along<S: Simd>(
        &self,
        origin: &Vectors<S>,
        direction: &Vectors<S>,
        lanes: Lanes,
    ) -> Option<(Lanes, IncomingLight<S>)> {
        let cone = self.seen_from(*origin);
        let chord = (*direction - cone.toward).length_squared();
        let met = lanes.and(Lanes::of(chord.simd_le(cone.chord())));
        if met.is_empty() { None } else { Some((met, self.incoming(&cone, chord))) }
    }

    /// For a direction that is this squared chord from the cone's middle.
    #[inline(always)]
    fn incoming<S: Simd>(&self, cone: &Cone<S>, chord: Floats<S>) -> IncomingLight<S> {
        let depth = (cone.spread - chord * (1.0 - 0.25 * chord)).max(0.0).sqrt();
        IncomingLight {
            radiance: Vectors::repeat(cone.share / cone.spread) * self.color,
            distance: (cone.distance * (1.0 - 0.5 * chord - depth)).max(0.0),
            density: FRAC_1_PI / cone.chord(),
        }
    }
}
