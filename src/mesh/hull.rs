//! Convex hulls, and the decomposition of a mesh into several.

use rapier3d::parry::shape::SharedShape;
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::parry::transformation::vhacd::{VHACD, VHACDParameters};

use super::{Face, SHEET_THICKNESS, Welded, from_engine, to_engine};
use crate::math::{Bounds, Mat3, Vec3};

/// The corners of a convex shape.
pub type PointCloud = Vec<Vec3>;

/// The points that reach farthest along the axes and `most` other directions.
pub(super) fn extreme_points(points: &[Vec3], most: usize) -> PointCloud {
    if points.len() <= most {
        return points.to_vec();
    }
    // Measured as if its bounds were a cube, so that a long shape keeps its sides.
    let size = Bounds::around(points.iter().copied()).size().map(|side| side.max(1e-30));
    let spiral = (0..most).map(|at| {
        let (height, angle) =
            (1.0 - (2 * at + 1) as f64 / most as f64, 2.399_963_229_728_653 * at as f64);
        let out = libm::sqrt(1.0 - height * height);
        Vec3::new(out * libm::cos(angle), height, out * libm::sin(angle)).component_div(&size)
    });
    let axes = (0..3).flat_map(|axis| [1.0, -1.0].map(|sign| Vec3::ith(axis, sign)));
    let farthest = |along: Vec3| {
        let best = |best: (f64, usize), (at, point): (usize, &Vec3)| {
            if point.dot(&along) > best.0 { (point.dot(&along), at) } else { best }
        };
        points.iter().enumerate().fold((f64::MIN, 0), best).1
    };
    let chosen: std::collections::BTreeSet<usize> = axes.chain(spiral).map(farthest).collect();
    chosen.into_iter().map(|at| points[at]).collect()
}

/// The direction in which points spread least, and how far they spread along it.
pub(super) fn thinnest_direction(points: &[Vec3]) -> (Vec3, f64) {
    let mean = points.iter().sum::<Vec3>() / points.len() as f64;
    let spread: Mat3 = points.iter().map(|point| (point - mean) * (point - mean).transpose()).sum();
    let eigen = (spread / spread.trace().max(1e-300)).symmetric_eigen();
    let normal = Vec3::from(eigen.eigenvectors.column(eigen.eigenvalues.imin()));
    let heights = || points.iter().map(|point| (point - mean).dot(&normal));
    (normal, heights().fold(0.0, f64::max) - heights().fold(0.0, f64::min))
}

pub(super) fn hull_of(points: &[Vec3]) -> Option<Welded> {
    let center = Bounds::around(points.iter().copied()).center();
    let (corners, triangles) =
        try_convex_hull(&points.iter().map(|point| to_engine(point - center)).collect::<Vec<_>>())
            .ok()?;
    let positions = corners.into_iter().map(|corner| from_engine(corner) + center).collect();
    Some(Welded { positions, faces: triangles.into_iter().map(Face::plain).collect() })
}

/// A hull, as thick as a sheet if it would be flat.
pub(super) fn shape(mut cloud: PointCloud) -> Option<SharedShape> {
    let (normal, thickness) = thinnest_direction(&cloud);
    let size = Bounds::around(cloud.iter().copied()).size().max();
    if thickness < 1e-4 * size {
        let half = normal * SHEET_THICKNESS.min(0.1 * size) / 2.0;
        cloud = cloud.iter().flat_map(|point| [point - half, point + half]).collect();
    }
    SharedShape::convex_hull(&cloud.into_iter().map(to_engine).collect::<Vec<_>>())
}

/// Convex pieces that together have nearly the mesh's shape. The same mesh gives the same bits.
pub fn decompose(surface: &Welded) -> Vec<PointCloud> {
    const MAX_CORNERS: usize = 48;
    let bounds = surface.bounds();
    let (center, size) = (bounds.center(), bounds.size().max());
    let points: Vec<_> =
        surface.positions.iter().map(|point| to_engine((point - center) / size)).collect();
    let triangles: Vec<[u32; 3]> = surface.triangles().collect();
    let parameters = VHACDParameters { concavity: 0.003, ..VHACDParameters::default() };
    let pieces = VHACD::decompose(&parameters, &points, &triangles, true)
        .compute_primitive_intersections(&points, &triangles);
    let cloud = |piece: Vec<_>| {
        let points: PointCloud =
            piece.into_iter().map(|point| from_engine(point) * size + center).collect();
        extreme_points(&points, MAX_CORNERS)
    };
    pieces.into_iter().filter(|piece| piece.len() >= 3).map(cloud).collect()
}
