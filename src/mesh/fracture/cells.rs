//! The Voronoi cells of a solid, each as the separate lumps that it holds.

use rapier3d::parry::math::Pose as EnginePose;
use rapier3d::parry::query;
use rapier3d::parry::shape::SharedShape;

use super::polyhedron::{FaceSource, Polyhedron};
use crate::math::{Bounds, Mat3, Vec3};
use crate::mesh::{Moments, hull};

/// How many of the nearest seeds are tried at first. A cell of random seeds has 15.5 faces on average.
const FIRST_NEIGHBOURS: usize = 40;
/// The most corners of a hull that collides.
const MAX_CORNERS: usize = 48;
/// Shells that are nearer than this share of the solid's size are one lump.
const TOUCHING_SHARE: f64 = 1e-4;
/// A shard collides as if each cut lay this many metres further in, or this share of its width if that
/// is less. Real edges crumble. Shards that fit exactly would wedge in their hole and stop a bullet.
const INSET: f64 = 1e-3;
const INSET_SHARE: f64 = 0.05;
/// It bounds the shift of a corner whose faces are nearly parallel to a few times the inset.
const INSET_REGULARIZATION: f64 = 0.02;

/// A connected part of one cell.
pub(super) struct Lump {
    pub seed: usize,
    pub shape: Polyhedron,
    pub moments: Moments,
    /// Convex, and about `anchor`. They lie within the cell, so those of two cells never overlap.
    pub hulls: Vec<SharedShape>,
    pub anchor: Vec3,
}

/// The part of a solid that is nearest to one of the seeds.
pub(super) fn cell(solid: &Polyhedron, seeds: &[Vec3], at: usize) -> Polyhedron {
    let seed = seeds[at];
    let others = seeds.iter().enumerate().filter(|&(other, _)| other != at);
    let mut others =
        Vec::from_iter(others.map(|(other, point)| ((point - seed).norm_squared(), other)));
    let nearer = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    let (mut clipped, mut reach, mut left, mut count) =
        (None::<Polyhedron>, f64::INFINITY, &mut others[..], FIRST_NEIGHBOURS);
    while !left.is_empty() {
        if count < left.len() {
            left.select_nth_unstable_by(count, nearer);
        }
        let (nearest, rest) = left.split_at_mut(count.min(left.len()));
        nearest.sort_unstable_by(nearer);
        for &(distance, other) in &*nearest {
            // A cut lies halfway to its seed. Both are squares.
            if distance > 4.0 * reach {
                return clipped.unwrap_or_default();
            }
            let (middle, normal) = ((seed + seeds[other]) / 2.0, seeds[other] - seed);
            if let Some(less) =
                clipped.as_ref().unwrap_or(solid).clipped(middle, normal, FaceSource::Cut(other))
            {
                reach = less
                    .points
                    .iter()
                    .map(|point| (point - seed).norm_squared())
                    .fold(0.0, f64::max);
                clipped = Some(less);
            }
        }
        (left, count) = (rest, 4 * count);
    }
    clipped.unwrap_or_else(|| solid.clone())
}

/// Its points, moved by least squares so that its cuts lie further in and its outer faces stay.
fn inset_corners(shape: &Polyhedron) -> impl Iterator<Item = Vec3> {
    let unmoved = (Mat3::identity() * INSET_REGULARIZATION, Vec3::zeros());
    let mut equations = vec![unmoved; shape.points.len()];
    for face in &shape.faces {
        let normal = face.normal.try_normalize(0.0).unwrap_or_default();
        let heights = || shape.points.iter().map(|point| point.dot(&normal));
        let inset = match face.source {
            FaceSource::Cut(_) => {
                let width = heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min);
                INSET.min(INSET_SHARE * width)
            }
            FaceSource::Outer { .. } => 0.0,
        };
        for &[corner, _] in shape.edges_of(face) {
            let (matrix, sum) = &mut equations[corner as usize];
            (*matrix, *sum) = (*matrix + normal * normal.transpose(), *sum - normal * inset);
        }
    }
    let shifts =
        equations.into_iter().map(|(matrix, sum)| matrix.try_inverse().unwrap_or_default() * sum);
    shape.points.iter().zip(shifts).map(|(point, shift)| point + shift)
}

/// `size` is that of the whole solid.
pub(super) fn lumps(cell: Polyhedron, seed: usize, size: f64) -> Vec<Lump> {
    let (anchor, mut lumps) =
        (Bounds::around(cell.points.iter().copied()).center(), Vec::<Lump>::new());
    for mut shape in cell.shells() {
        let cloud = Vec::from_iter(inset_corners(&shape).map(|point| point - anchor));
        let has_extent = Bounds::around(cloud.iter().copied()).size().max() > 1e-9 * size;
        let hull =
            has_extent.then(|| hull::shape(hull::extreme_points(&cloud, MAX_CORNERS))).flatten();
        let touches = |other: &mut Lump| {
            let gap = |pair: (&SharedShape, &SharedShape)| {
                query::distance(
                    &EnginePose::IDENTITY,
                    &*pair.0.0,
                    &EnginePose::IDENTITY,
                    &*pair.1.0,
                )
            };
            hull.as_ref().is_none_or(|hull| {
                other.hulls.iter().any(|theirs| {
                    gap((hull, theirs))
                        .is_ok_and(|gap| f64::from(gap.distance) <= TOUCHING_SHARE * size)
                })
            })
        };
        let touched = Vec::from_iter(lumps.extract_if(.., touches));
        let mut hulls = Vec::from_iter(hull);
        for other in touched {
            shape.merge(&other.shape);
            hulls.extend(other.hulls);
        }
        lumps.push(Lump { seed, moments: shape.moments(), shape, hulls, anchor });
    }
    lumps.retain(|lump| lump.moments.volume > 0.0);
    lumps
}
