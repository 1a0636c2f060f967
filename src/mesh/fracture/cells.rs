//! The Voronoi cells of a solid, each as the separate lumps that it holds.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose as EnginePose;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query;
use rapier3d::parry::shape::SharedShape;

use super::polyhedron::{FaceSource, Polyhedron};
use crate::math::{Bounds, Mat3, Vec3};
use crate::mesh::{Moments, hull, to_engine};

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

pub(super) struct Voronoi<'a> {
    seeds: &'a [Vec3],
    tree: Bvh,
    /// Of the box around the seeds.
    diagonal: f64,
}

impl<'a> Voronoi<'a> {
    pub fn new(seeds: &'a [Vec3]) -> Voronoi<'a> {
        let leaves =
            Vec::from_iter(seeds.iter().map(|&at| Aabb::new(to_engine(at), to_engine(at))));
        let diagonal = Bounds::around(seeds.iter().copied()).size().norm();
        Voronoi { seeds, tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves), diagonal }
    }

    /// The seeds that are over the first distance from a point and within the second, nearest first.
    fn between(&self, point: Vec3, [near, far]: [f64; 2]) -> Vec<(f64, usize)> {
        // The tree is in single precision.
        let half = Vec3::repeat(far + 1e-6 * (far + point.amax()));
        let found = self
            .tree
            .intersect_aabb(&Aabb::new(to_engine(point - half), to_engine(point + half)))
            .collect::<Vec<u32>>();
        let measured =
            found.into_iter().map(|at| ((self.seeds[at as usize] - point).norm(), at as usize));
        let mut inside = Vec::from_iter(measured.filter(|it| it.0 > near && it.0 <= far));
        inside.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        inside
    }

    /// The part of a solid that is nearest to one of the seeds.
    pub fn cell(&self, solid: &Polyhedron, at: usize) -> Polyhedron {
        let (seed, mut clipped, mut reach) = (self.seeds[at], None::<Polyhedron>, self.diagonal);
        let mut distances = [0.0, self.diagonal / (self.seeds.len() as f64).sqrt()];
        // A cut lies halfway to its seed.
        while distances[0] < 2.0 * reach {
            for (distance, other) in self.between(seed, distances) {
                if distance > 2.0 * reach {
                    break;
                }
                let (middle, normal) = ((seed + self.seeds[other]) / 2.0, self.seeds[other] - seed);
                let cut = FaceSource::Cut(other);
                if let Some(less) = clipped.as_ref().unwrap_or(solid).clipped(middle, normal, cut) {
                    reach =
                        less.points.iter().map(|point| (point - seed).norm()).fold(0.0, f64::max);
                    clipped = Some(less);
                }
            }
            distances = [distances[1], 2.0 * distances[1]];
        }
        clipped.unwrap_or_else(|| solid.clone())
    }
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
