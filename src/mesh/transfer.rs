//! Giving a coarse surface the materials and UVs of the mesh that it stands for.

use rapier3d::parry::query::PointQueryWithLocation;
use rapier3d::parry::shape::TriMesh;

use super::welded::interpolate;
use super::{Welded, to_engine};
use crate::math::Vec3;

impl Welded {
    /// Each face takes the material of the face of `mesh` that is nearest to its centre. With
    /// `with_uvs` it continues that face's UVs too, so that it never lies across a seam.
    pub fn transfer_from(&mut self, mesh: &Welded, with_uvs: bool) {
        let points = mesh.positions.iter().map(|&point| to_engine(point)).collect();
        let Ok(tree) = TriMesh::new(points, mesh.triangles().collect()) else { return };
        for at in 0..self.faces.len() {
            let corners = self.points(self.faces[at].corners);
            let center = to_engine(corners.iter().sum::<Vec3>() / 3.0);
            let (_, (nearest, _)) = tree.project_local_point_and_get_location(center, false);
            let (face, nearest) = (&mut self.faces[at], &mesh.faces[nearest as usize]);
            face.submesh = nearest.submesh;
            if with_uvs {
                let weights =
                    corners.map(|corner| barycentric(mesh.points(nearest.corners), corner));
                let within_source = nearest.source.weights.map(|parts| parts.map(f64::from));
                face.uvs = weights.map(|weights| interpolate(nearest.uvs, weights));
                face.source.index = nearest.source.index;
                face.source.weights = weights
                    .map(|weights| interpolate(within_source, weights).map(|part| part as f32));
            }
        }
    }
}

/// The weights of the second and third corners that give a point's projection onto their plane.
fn barycentric([a, b, c]: [Vec3; 3], point: Vec3) -> [f64; 2] {
    let (normal, offset) = ((b - a).cross(&(c - a)), point - a);
    let weights = [offset.cross(&(c - a)), (b - a).cross(&offset)]
        .map(|area| area.dot(&normal) / normal.norm_squared());
    // A triangle with next to no area has no plane to speak of.
    if weights.iter().all(|weight| weight.abs() < 1e6) { weights } else { [1.0 / 3.0; 2] }
}
