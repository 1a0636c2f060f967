//! The face that two shards share.

use super::polyhedron::{Face, Polyhedron};
use crate::math::{Mat3, Vec3, perpendicular};
use crate::mesh::{Moments, hull};

/// Its stress is looked for at no more than about this many of its corners.
const MAX_CORNERS: usize = 12;

#[derive(Clone, Debug)]
pub struct Bond {
    pub shards: [usize; 2],
    pub center: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub area: f64,
    /// The mean of `r rᵀ` over it, about its centre.
    pub spread: Mat3,
    /// The distance between the two seeds, across it. With that as the length of its springs, an
    /// even stress strains all bonds alike (Bolander and Saito, 1998).
    pub length: f64,
    /// From its centre.
    pub corners: Vec<Vec3>,
}

impl Bond {
    /// `apart` is from the first shard's seed to the second's. `None` if the face has no area.
    pub(super) fn of_face(
        shards: [usize; 2],
        (shape, face): (&Polyhedron, &Face),
        apart: Vec3,
    ) -> Option<Bond> {
        let normal = face.normal.try_normalize(0.0)?;
        let points =
            Vec::from_iter(shape.edges_of(face).iter().map(|edge| shape.points[edge[0] as usize]));
        let signed = |[a, b, c]: [Vec3; 3]| ((b - a).cross(&(c - a)).dot(&normal) / 2.0, [a, b, c]);
        let Moments { volume: area, center, spread } =
            Moments::of(shape.fan(face).map(signed), points[0]);
        let corners = hull::extreme_points(&points, MAX_CORNERS)
            .into_iter()
            .map(|point| point - center)
            .collect();
        let length = apart.dot(&normal).abs();
        (area > 1e-12 * length * length).then_some(Bond {
            shards,
            center,
            normal,
            area,
            spread,
            length,
            corners,
        })
    }

    /// A square one, between shards that do not touch.
    pub(super) fn bridging(shards: [usize; 2], [from, to]: [Vec3; 2], side: f64) -> Bond {
        let normal = (to - from).try_normalize(0.0).unwrap_or(Vec3::x());
        let (first, second) = (
            perpendicular(&normal) * (side / 2.0),
            normal.cross(&perpendicular(&normal)) * (side / 2.0),
        );
        Bond {
            shards,
            center: (from + to) / 2.0,
            normal,
            area: side * side,
            spread: (first * first.transpose() + second * second.transpose()) / 3.0,
            length: (to - from).norm().max(side),
            corners: vec![first + second, first - second, second - first, -first - second],
        }
    }
}
