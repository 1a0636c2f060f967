//! How things move while the shutter is open.

use std::f32::consts::TAU;
use std::f64::consts::FRAC_PI_2;

use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::{Matrix, Rotation, Vector};

use crate::math::{Pose, Vec3, place};
use crate::mesh::{Rays, to_engine, to_engine_matrix};
use crate::simd::*;

/// The time about one frame in which light is gathered.
#[derive(Clone, Copy)]
pub(super) struct Exposure {
    pub frame: usize,
    pub frames: usize,
    /// As a share of a frame.
    pub shutter: f64,
}

/// A rigid thing through a clip.
pub(super) struct RigidTrack<'a> {
    pub poses: &'a [Pose],
    pub scales: Option<&'a [Vec3]>,
    /// What it turns about, in its own frame.
    pub pivot: Vec3,
    /// Its angular velocity in radians a frame, or zero if that is not known.
    pub spin: Vec3,
}

/// A rigid motion from where something is at the frame's time. On each side of that, its pivot goes
/// straight and it turns at an even rate.
#[derive(Clone, Copy)]
pub(super) struct RigidMotion {
    pivot: Vector,
    /// Its own, along which it grows.
    axes: Matrix,
    /// As the shutter opens, and as it closes.
    ends: [Displacement; 2],
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Displacement {
    shift: Vector,
    axis: Vector,
    turns: f32,
    growth: Vector,
}

impl Exposure {
    /// For each end of it, a frame and the share of the way there. Beyond the frames in which a
    /// thing is there, and beyond its `cuts`, it goes on as it was. `None` if there is no motion to be had.
    pub fn ends(
        &self,
        cuts: &[usize],
        is_there: impl Fn(usize) -> bool,
    ) -> Option<[(usize, f64); 2]> {
        let [before, after] = [self.frame.wrapping_sub(1), self.frame + 1].map(|frame| {
            (frame < self.frames && is_there(frame) && !cuts.contains(&frame.max(self.frame)))
                .then_some(frame)
        });
        let half = self.shutter / 2.0;
        let end = |own: Option<usize>, other: Option<usize>| {
            own.map(|frame| (frame, half)).or(other.map(|frame| (frame, -half)))
        };
        Some([end(before, after)?, end(after, before)?]).filter(|_| half > 0.0)
    }
}

impl RigidMotion {
    /// In a world whose origin is at `origin`. `None` if it stands still.
    pub fn new(
        track: &RigidTrack,
        frame: usize,
        ends: [(usize, f64); 2],
        origin: Vec3,
    ) -> Option<RigidMotion> {
        let (now, pivot) = (&track.poses[frame], |at: usize| place(&track.poses[at], track.pivot));
        let ends = ends.map(|(other, share)| {
            // Two poses cannot tell how often a fast wheel went round between them.
            let turn = match track.spin.norm() > FRAC_PI_2 {
                true => track.spin * (other as f64 - frame as f64),
                false if track.poses[other].rotation == now.rotation => Vec3::zeros(),
                false => (track.poses[other].rotation / now.rotation).scaled_axis(),
            };
            let (axis, angle) = to_engine(turn * share).normalize_and_length();
            let growth =
                |scales: &[Vec3]| scales[other].component_div(&scales[frame]).add_scalar(-1.0);
            Displacement {
                shift: to_engine((pivot(other) - pivot(frame)) * share),
                axis: if angle > 0.0 { axis } else { Vector::ZERO },
                turns: angle / TAU,
                growth: to_engine(track.scales.map_or(Vec3::zeros(), growth) * share)
                    .max(Vector::splat(-0.99)),
            }
        });
        let axes = to_engine_matrix(now.rotation.to_rotation_matrix().matrix());
        let pivot = to_engine(pivot(frame) - origin);
        (ends != [Displacement::default(); 2]).then_some(RigidMotion { pivot, axes, ends })
    }

    /// What a vector that moves with it has become at a time.
    pub fn vector_at(&self, vector: Vector, time: f32) -> Vector {
        let end = &self.ends[usize::from(time >= 0.0)];
        let grown = vector + self.axes * (self.axes.transpose() * vector * end.growth * time.abs());
        Rotation::from_scaled_axis(end.axis * (TAU * end.turns * time.abs())) * grown
    }

    pub fn point_at(&self, point: Vector, time: f32) -> Vector {
        let shift = self.ends[usize::from(time >= 0.0)].shift * time.abs();
        self.pivot + shift + self.vector_at(point - self.pivot, time)
    }

    /// A box that holds these corners all through the exposure.
    pub fn swept(&self, corners: [Vector; 8]) -> Aabb {
        const STEPS: i8 = 4;
        let times = (-STEPS..=STEPS).map(|step| f32::from(step) / f32::from(STEPS));
        let points = times.flat_map(|time| corners.map(|corner| self.point_at(corner, time)));
        let reach = corners.iter().map(|corner| corner.distance(self.pivot)).fold(0.0, f32::max);
        let stray = |end: &Displacement| {
            // An arc strays from its chord by under half its length.
            let arc =
                TAU * end.turns / f32::from(STEPS) * (1.0 + end.growth.max_element().max(0.0));
            reach * (arc / 2.0).min(2.0 + end.growth.max_element().max(0.0))
        };
        Aabb::from_points(points).loosened(stray(&self.ends[0]).max(stray(&self.ends[1])))
    }

    #[inline(always)]
    fn shift<S: Simd>(&self, time: Floats<S>) -> Vectors<S> {
        toward_end(self.ends[0].shift, self.ends[1].shift, time) * time.abs()
    }

    /// Turns two vectors as it has by `time`, or back if `sign` is -1.
    #[simd]
    pub fn turned<S: Simd>(
        &self,
        time: Floats<S>,
        sign: f32,
        vectors: [Vectors<S>; 2],
    ) -> [Vectors<S>; 2] {
        let [opening, closing] = &self.ends;
        let axis = toward_end(opening.axis, closing.axis, time);
        let turns = time.simd_lt(0.0).select(time * -opening.turns, time * closing.turns);
        let (sin, cos) = sin_cos_of_turns(turns * sign);
        let mut turned = vectors;
        for vector in &mut turned {
            let across = axis.cross(*vector);
            *vector += across * sin + axis.cross(across) * (1.0 - cos);
        }
        turned
    }

    /// Rays that move with it, from where they are at the frame's time. It must not grow.
    #[inline(always)]
    pub fn carried<S: Simd>(&self, rays: &Rays<S>) -> Rays<S> {
        let [offset, direction] =
            self.turned(rays.time, 1.0, [rays.origin - self.pivot, rays.direction]);
        Rays { origin: offset + self.shift(rays.time) + self.pivot, direction, ..*rays }
    }

    /// Rays that meet it at the frame's time where these meet it at their own.
    #[inline(always)]
    pub fn undone<S: Simd>(&self, rays: &Rays<S>) -> Rays<S> {
        let offset = rays.origin - self.shift(rays.time) - self.pivot;
        let mut vectors = self.turned(rays.time, -1.0, [offset, rays.direction]);
        let [opening, closing] = &self.ends;
        if (opening.growth, closing.growth) != (Vector::ZERO, Vector::ZERO) {
            let scale = toward_end(opening.growth, closing.growth, rays.time) * rays.time.abs()
                + Vector::ONE;
            for vector in &mut vectors {
                *vector =
                    (vector.transformed(&self.axes.transpose()) / scale).transformed(&self.axes);
            }
        }
        Rays { origin: vectors[0] + self.pivot, direction: vectors[1], ..*rays }
    }
}

#[inline(always)]
fn toward_end<S: Simd>(opening: Vector, closing: Vector, time: Floats<S>) -> Vectors<S> {
    let simd = time.token();
    Vectors::select(time.simd_lt(0.0), Vectors::splat(simd, opening), Vectors::splat(simd, closing))
}
