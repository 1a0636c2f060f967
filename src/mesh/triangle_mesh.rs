//! Triangles that rays can be cast at.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Vector;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

use super::{Ray, Search, Surface, to_engine};
use crate::math::Vec3;

#[derive(Clone, Default)]
pub struct TriangleMesh {
    pub positions: Vec<Vector>,
    /// Zero where it is shaded flat.
    pub normals: Vec<Vector>,
    /// At least one.
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    /// Empty if it has none.
    pub colors: Vec<Vector>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, which material it has.
    pub submeshes: Vec<usize>,
    tree: Bvh,
}

impl TriangleMesh {
    /// Each surface is one submesh.
    pub fn new(surfaces: &[Surface]) -> TriangleMesh {
        let mut all = TriangleMesh::default();
        let extra_sets = surfaces.iter().map(|surface| surface.extra_uvs.len()).max();
        all.uv_sets.resize(1 + extra_sets.unwrap_or(0), Vec::new());
        let has_colors = surfaces.iter().any(|surface| !surface.colors.is_empty());
        for (submesh, surface) in surfaces.iter().enumerate() {
            let first = all.positions.len() as u32;
            all.positions.extend(surface.positions.iter().copied().map(to_engine));
            all.normals.extend(surface.normals.iter().copied().map(to_engine));
            all.normals.resize(all.positions.len(), Vector::ZERO);
            for (set, uvs) in all.uv_sets.iter_mut().enumerate() {
                uvs.extend(surface.uv_set(set).iter().map(|uv| uv.map(|part| part as f32)));
            }
            if has_colors {
                all.colors.extend(surface.colors.iter().copied().map(to_engine));
                all.colors.resize(all.positions.len(), Vector::ONE);
            }
            all.triangles
                .extend(surface.triangles.iter().map(|triangle| triangle.map(|at| first + at)));
            all.submeshes.resize(all.triangles.len(), submesh);
        }
        let leaves = (0..all.triangles.len()).map(|at| (at, all.bounds_of(at)));
        all.tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
        all
    }

    /// The same triangles on other vertices. The tree keeps its branches, and only its boxes change.
    pub fn deformed(&self, positions: &[Vec3], normals: &[Vec3]) -> TriangleMesh {
        let mut moved = self.clone();
        moved.positions = positions.iter().copied().map(to_engine).collect();
        moved.normals = normals.iter().copied().map(to_engine).collect();
        for at in 0..moved.triangles.len() {
            moved.tree.insert_or_update_partially(moved.bounds_of(at), at as u32, 0.0);
        }
        moved.tree.refit(&mut BvhWorkspace::default());
        moved
    }

    pub fn bounds(&self) -> Aabb {
        self.tree.root_aabb()
    }

    fn bounds_of(&self, triangle: usize) -> Aabb {
        let [a, b, c] = self.corners(&self.positions, triangle as u32);
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }

    #[inline]
    pub fn corners<T: Copy>(&self, values: &[T], triangle: u32) -> [T; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [values[a as usize], values[b as usize], values[c as usize]]
    }

    /// The triangle that a ray meets, how far along, and the weights of its later corners.
    #[inline]
    pub fn cast(&self, ray: &Ray, search: Search) -> Option<(u32, f32, [f32; 2])> {
        let intersect =
            |triangle, best| ray.intersect_triangle(self.corners(&self.positions, triangle), best);
        // Most rays end on a floor, whose two triangles are not worth a tree.
        if self.triangles.len() == 2 {
            let hit =
                |at, best| intersect(at, best).map(|(distance, weights)| (at, distance, weights));
            let first = hit(0, ray.far);
            return hit(1, first.map_or(ray.far, |(_, distance, _)| distance)).or(first);
        }
        ray.cast(&self.tree, search, intersect)
    }
}
