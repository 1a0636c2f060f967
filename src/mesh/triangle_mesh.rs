//! Triangles that rays can be cast at.

use std::sync::Arc;

use arrayvec::ArrayVec;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Vector;

use super::ray::{at_time, key_towards};
use super::{Bvh, Hits, Leaves, Surface, Traversal, to_engine};
use crate::math::Vec3;
use crate::simd::*;

pub struct TriangleMesh {
    pub faces: Arc<MeshFaces>,
    /// As in [`key_towards`].
    keys: Vec<Key>,
    /// The triangles in each leaf.
    ids: Vec<ArrayVec<u32, LANES>>,
    bvh: Bvh,
}

/// What stays the same while a mesh deforms.
#[derive(Default)]
pub struct MeshFaces {
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, which material it has.
    pub submeshes: Vec<usize>,
    /// At least one.
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    /// Empty if it has none.
    pub colors: Vec<Vector>,
}

struct Key {
    positions: Vec<Vector>,
    normals: Vec<TriangleNormals>,
    leaves: Vec<Leaf>,
}

/// All that shading needs of a triangle, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct TriangleNormals(pub Record);

/// The first corner of each triangle and the two edges from there, axis by axis.
#[repr(align(64))]
struct Leaf([[Record; 3]; 3]);

impl MeshFaces {
    /// Each surface is one submesh.
    pub fn new(surfaces: &[Surface]) -> MeshFaces {
        let mut all = MeshFaces::default();
        let extra_sets = surfaces.iter().map(|surface| surface.extra_uvs.len()).max();
        all.uv_sets.resize(1 + extra_sets.unwrap_or(0), Vec::new());
        let has_colors = surfaces.iter().any(|surface| !surface.colors.is_empty());
        let mut first = 0;
        for (submesh, surface) in surfaces.iter().enumerate() {
            for (set, uvs) in all.uv_sets.iter_mut().enumerate() {
                uvs.extend(surface.uv_set(set).iter().map(|uv| uv.map(|part| part as f32)));
            }
            all.triangles.extend(surface.triangles.iter().map(|face| face.map(|at| first + at)));
            all.submeshes.resize(all.triangles.len(), submesh);
            first += surface.positions.len() as u32;
            if has_colors {
                all.colors.extend(surface.colors.iter().copied().map(to_engine));
                all.colors.resize(first as usize, Vector::ONE);
            }
        }
        all
    }

    #[inline(always)]
    pub fn corners<T: Copy>(&self, values: &[T], triangle: u32) -> [T; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [values[a as usize], values[b as usize], values[c as usize]]
    }
}

impl TriangleMesh {
    pub fn of_surfaces(surfaces: &[Surface]) -> TriangleMesh {
        let (mut positions, mut normals) = (Vec::new(), Vec::new());
        for surface in surfaces {
            positions.extend(&surface.positions);
            normals.extend(&surface.normals);
            normals.resize(positions.len(), Vec3::zeros());
        }
        TriangleMesh::new(Arc::new(MeshFaces::new(surfaces)), &[&[positions, normals]])
    }

    /// `keys` has the positions and normals at the frame's time, and if it deforms, at the shutter's
    /// two ends.
    pub fn new(faces: Arc<MeshFaces>, keys: &[&[Vec<Vec3>; 2]]) -> TriangleMesh {
        let key = |vertices: &&[Vec<Vec3>; 2]| {
            let [positions, normals]: [Vec<Vector>; 2] =
                vertices.each_ref().map(|all| all.iter().copied().map(to_engine).collect());
            let of_triangle = |(at, &submesh): (u32, &usize)| {
                TriangleNormals::new(
                    faces.corners(&positions, at),
                    faces.corners(&normals, at),
                    submesh,
                )
            };
            let normals = (0..).zip(&faces.submeshes).map(of_triangle).collect();
            Key { positions, normals, leaves: Vec::new() }
        };
        let mut keys: Vec<Key> = keys.iter().map(key).collect();
        let swept = |at: u32| {
            let corners = keys.iter().flat_map(|key| faces.corners(&key.positions, at));
            (at, Aabb::from_points(corners))
        };
        let (bvh, ids) = Bvh::build((0..faces.triangles.len() as u32).map(swept), LANES);
        for key in &mut keys {
            key.leaves = ids.iter().map(|ids| Leaf::new(&faces, &key.positions, ids)).collect();
        }
        TriangleMesh { faces, keys, ids, bvh }
    }

    /// Through the whole exposure.
    pub fn bounds(&self) -> Aabb {
        self.bvh.bounds
    }

    #[inline(always)]
    pub fn positions(&self, triangle: u32, time: f32) -> [Vector; 3] {
        let [a, b, c] = self.faces.triangles[triangle as usize];
        let at = |vertex: u32| at_time(&self.keys, time, |key| key.positions[vertex as usize]);
        [at(a), at(b), at(c)]
    }

    #[inline(always)]
    pub fn normals(&self, triangle: u32, time: f32) -> TriangleNormals {
        let mut normals = self.keys[0].normals[triangle as usize];
        if let Some(key) = key_towards(&self.keys, time) {
            for (now, then) in normals.0.iter_mut().zip(&key.normals[triangle as usize].0) {
                *now += (then - *now) * time.abs();
            }
        }
        normals
    }

    pub fn deforms(&self) -> bool {
        self.keys.len() > 1
    }

    #[simd]
    pub fn cast<S: Simd>(&self, _: S, cast: &Traversal<S>, lanes: Lanes, hits: &mut Hits<S>) {
        self.bvh.traverse(cast, lanes, &mut &*self, hits);
    }
}

impl TriangleNormals {
    /// Where its vectors start: the unit normal of its plane.
    pub const FLAT: usize = 0;
    /// The first corner's normal, and how those of the second and third differ from it.
    pub const SMOOTH: [usize; 3] = [3, 6, 9];
    /// For the corners 0 and 1, 0 and 2, and 1 and 2: times their two weights, how far the curved
    /// surface lies above the plane (Hanika, "Hacking the shadow terminator").
    pub const BULGE: usize = 12;
    pub const SUBMESH: usize = 15;

    /// A corner's normal is zero where it is shaded flat.
    fn new(corners: [Vector; 3], normals: [Vector; 3], submesh: usize) -> TriangleNormals {
        let flat = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vector::Z);
        let normals = normals.map(|normal| normal.normalize_or(flat));
        let rise = |from: usize, to: usize| {
            (corners[from] - corners[to]).dot(normals[from]) * normals[from].dot(flat)
        };
        let bulge = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| rise(a, b) + rise(b, a)).into();
        let [first, second, third] = normals;
        let mut record = [submesh as f32; LANES];
        for (at, vector) in [flat, first, second - first, third - first, bulge].iter().enumerate() {
            vector.write_to_slice(&mut record[3 * at..]);
        }
        TriangleNormals(record)
    }

    /// Those of a plane.
    #[inline(always)]
    pub fn flat(normal: Vector) -> TriangleNormals {
        let mut record = [0.0; LANES];
        normal.write_to_slice(&mut record[Self::FLAT..]);
        normal.write_to_slice(&mut record[Self::SMOOTH[0]..]);
        TriangleNormals(record)
    }

    #[inline(always)]
    pub fn vector(&self, start: usize) -> Vector {
        Vector::from_slice(&self.0[start..])
    }
}

impl Leaf {
    /// An unused lane has no area, and so is never hit.
    fn new(faces: &MeshFaces, positions: &[Vector], triangles: &[u32]) -> Leaf {
        let mut leaf = Leaf([[[0.0; LANES]; 3]; 3]);
        for (lane, &triangle) in triangles.iter().enumerate() {
            let [a, b, c] = faces.corners(positions, triangle);
            for ([x, y, z], vector) in leaf.0.iter_mut().zip([a, b - a, c - a]) {
                (x[lane], y[lane], z[lane]) = vector.into();
            }
        }
        leaf
    }

    #[inline(always)]
    fn all<S: Simd>(&self, simd: S) -> [Vectors<S>; 3] {
        let [corner, first, second] = &self.0;
        [Vectors::load(simd, corner), Vectors::load(simd, first), Vectors::load(simd, second)]
    }

    #[inline(always)]
    fn broadcast<S: Simd>(&self, simd: S, lane: usize) -> [Vectors<S>; 3] {
        let mut triangle = [Vectors::zero(simd); 3];
        for (vector, [x, y, z]) in triangle.iter_mut().zip(&self.0) {
            *vector = Vectors::splat(simd, Vector::new(x[lane], y[lane], z[lane]));
        }
        triangle
    }
}

impl<S: Simd> Leaves<S> for &TriangleMesh {
    #[inline(always)]
    fn intersect(&mut self, cast: &Traversal<S>, leaf: usize, lanes: Lanes, hits: &mut Hits<S>) {
        let (simd, rays) = (cast.rays.token(), cast.rays);
        let (ids, now) = (&self.ids[leaf], &self.keys[0].leaves[leaf]);
        // The lanes go to the rays or to the triangles, whichever there are more of.
        if lanes.size() > 1 && lanes.size() >= ids.len() && self.keys.len() == 1 {
            for (at, &id) in ids.iter().enumerate() {
                let triangle = now.broadcast(simd, at % LANES);
                let (met, hit) = rays.intersect_triangles(triangle, hits.distance);
                hits.record(met.and(lanes), cast.search, id, hit);
            }
            return;
        }
        for lane in lanes {
            let (ray, mut triangles) = (rays.broadcast(lane), now.all(simd));
            if let Some(key) = key_towards(&self.keys, rays.time[lane]) {
                for (vector, then) in triangles.iter_mut().zip(&key.leaves[leaf].all(simd)) {
                    *vector += (*then - *vector) * ray.time.abs();
                }
            }
            let (met, hit) = ray.intersect_triangles(triangles, splat(simd, hits.distance[lane]));
            hits.record_nearest(lane, cast.search, met, ids, &hit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Rays, Search};
    use crate::random::uniform_at;

    fn point(stream: u64, at: usize) -> Vec3 {
        Vec3::from_fn(|axis, _| uniform_at(stream, (3 * at + axis) as u64))
    }

    /// Gives how many rays hit.
    fn compare<S: Simd>(simd: S, mesh: &TriangleMesh, packet: usize) -> usize {
        let (zero, far) = (splat(simd, 0.0), splat(simd, f32::MAX));
        let mut rays = Rays {
            origin: Vectors::zero(simd),
            direction: Vectors::zero(simd),
            near: zero,
            time: zero,
        };
        for lane in 0..LANES {
            // Some packets keep together, and some scatter.
            let own = point(3, packet * LANES + lane) * (packet % 3) as f64 / 4.0;
            rays.origin.set_lane(lane, to_engine(point(1, packet)));
            rays.direction.set_lane(lane, to_engine(point(2, packet).add_scalar(-0.6) + own));
        }
        let mut nearest = far;
        for triangle in 0..mesh.faces.triangles.len() as u32 {
            let [a, b, c] = mesh.positions(triangle, 0.0);
            let triangle = [a, b - a, c - a].map(|vector| Vectors::splat(simd, vector));
            let (met, [distance, ..]) = rays.intersect_triangles(triangle, nearest);
            nearest = met.mask(simd).select(distance, nearest);
        }
        let [found, blocked] = [Search::Nearest, Search::Any].map(|search| {
            let mut hits = Hits::none(far);
            mesh.cast(simd, &Traversal { rays: &rays, search }, Lanes::first(LANES), &mut hits);
            hits
        });
        assert_eq!((*found.distance, found.found), (*nearest, blocked.found));
        found.found.size()
    }

    #[test]
    fn the_tree_finds_what_trying_every_triangle_does() {
        for count in [0, 1, 16, 17, 300, 3000] {
            let corner = |at: usize| point(4, at / 3) + point(5, at) / (count as f64).cbrt();
            let positions: Vec<Vec3> = (0..3 * count as usize).map(corner).collect();
            let triangles = (0..count).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
            let mesh = TriangleMesh::of_surfaces(&[Surface {
                positions,
                triangles,
                ..Surface::default()
            }]);
            let hits: usize = (0..60).map(|at| dispatch!(simd => compare(simd, &mesh, at))).sum();
            assert!(hits > 0 || count < 2, "{count}");
        }
    }
}
