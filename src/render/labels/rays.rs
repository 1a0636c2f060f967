//! The ray that labels a place in the image, and what its hit tells.

use std::ops::Range;

use arrayvec::ArrayVec;
use rapier3d::parry::math::Vector;

use crate::math::{Vec2, Vec3};
use crate::mesh::{Rays, to_engine};
use crate::render::cast::{Query, RayHit};
use crate::render::frame::RenderFrame;
use crate::render::scene::{PrimitiveFrameState, TrackedSurfacePoint};
use crate::simd::*;

type Packet<T> = ArrayVec<T, LANES>;

impl RenderFrame<'_> {
    pub(super) fn everything(&self) -> Range<usize> {
        0..self.placed.len()
    }

    /// Each place, with what it would show if there were only these primitives.
    pub(super) fn label_hits(
        &self,
        mut pixels: impl Iterator<Item = Vec2>,
        primitives: Range<usize>,
    ) -> impl Iterator<Item = (Vec2, Option<RayHit>)> {
        let packets = std::iter::from_fn(move || {
            let packet: Packet<Vec2> = pixels.by_ref().take(LANES).collect();
            let hits =
                (!packet.is_empty()).then(|| self.label_packet(&packet, primitives.clone()))?;
            Some(packet.into_iter().zip(hits))
        });
        packets.flatten()
    }

    fn label_packet(&self, pixels: &[Vec2], primitives: Range<usize>) -> [Option<RayHit>; LANES] {
        dispatch!(simd => self.cast_for_labels(simd, pixels, primitives))
    }

    #[simd]
    fn cast_for_labels<S: Simd>(
        &self,
        simd: S,
        pixels: &[Vec2],
        primitives: Range<usize>,
    ) -> [Option<RayHit>; LANES] {
        let ([near, far], zero) = (self.camera.optics.clip, Vectors::zero(simd));
        let mut rays =
            Rays { origin: zero, direction: zero, near: splat(simd, near as f32), time: zero.x };
        for (lane, &pixel) in pixels.iter().enumerate() {
            rays.direction.set_lane(lane, to_engine(self.camera.direction(pixel)));
        }
        let (lanes, far) = (Lanes::first(pixels.len()), splat(simd, far as f32));
        let query = Query::nearest(lanes, far, primitives);
        let ends = self.cast(&rays, &query, &mut |lane, hit| {
            self.surface_at(hit, rays.direction.lane(lane) * hit.distance, 0.0).is_labelled()
        });
        let mut hits = [None; LANES];
        for lane in ends.hits.found {
            hits[lane] = Some(ends.lane(lane));
        }
        hits
    }

    /// The index of what was hit, unless that is an overlay.
    pub(super) fn instance(&self, hit: &RayHit) -> Option<usize> {
        self.scene.primitives[hit.primitive as usize].instance()
    }

    /// The smooth normal, without any normal map, on the side that the camera is on.
    pub(super) fn normal(&self, hit: &RayHit, pixel: Vec2) -> Vector {
        let direction = to_engine(self.camera.direction(pixel));
        let [flat, smooth] = self.surface_at(hit, direction * hit.distance, 0.0).normals();
        if flat.dot(direction) > 0.0 { -smooth } else { smooth }
    }

    /// What the ray through a place in the image hit, as a point that moves with its surface.
    pub(super) fn anchor(&self, hit: &RayHit, pixel: Vec2) -> TrackedSurfacePoint {
        let (primitive, element) = (hit.primitive as usize, hit.element as usize);
        let point = self.camera.position + self.camera.direction(pixel) * f64::from(hit.distance);
        let at = match &self.poses[primitive] {
            PrimitiveFrameState::Rigid(maps) => (maps[1] * point.push(1.0)).xyz(),
            PrimitiveFrameState::Spheres(centers) => {
                point - Vec3::from(centers[element].map(f64::from))
            }
            _ => Vec3::new(hit.weights[0].into(), hit.weights[1].into(), 0.0),
        };
        TrackedSurfacePoint { primitive, element, at }
    }
}
