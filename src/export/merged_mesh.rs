//! All of a node's surfaces as one list of vertices, for the formats that have no shared shapes.

use std::io;
use std::ops::Range;

use crate::animated::{DeformedMesh, Material, RigidMeshes};
use crate::math::{Vec3, place};
use crate::mesh::Uv;

#[derive(Default)]
pub(super) struct MergedMesh<'a> {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// The first set, with its origin at the top left.
    pub uvs: Vec<Uv>,
    pub triangles: Vec<[u32; 3]>,
    pub sections: Vec<Section<'a>>,
}

/// The part that has one material.
pub(super) struct Section<'a> {
    pub vertices: Range<usize>,
    pub triangles: Range<usize>,
    pub material: &'a Material,
}

impl<'a> MergedMesh<'a> {
    /// In the node's own frame.
    pub fn of_rigid(meshes: &RigidMeshes<'a>) -> MergedMesh<'a> {
        let mut merged = MergedMesh::default();
        for part in meshes.visible() {
            for (surface, material) in part.solid.primitive.surfaces().iter().zip(&part.materials) {
                let is_flat = surface.normals.is_empty();
                let surface = if is_flat { surface.unindexed() } else { surface.clone() }
                    .stretched(&part.solid.stretch);
                let normal = |at: usize| match surface.normals.get(at) {
                    Some(normal) => *normal,
                    None => {
                        let [a, b, c] =
                            surface.triangles[at / 3].map(|at| surface.positions[at as usize]);
                        (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vec3::z())
                    }
                };
                let vertices = surface.positions.iter().enumerate().map(|(at, &position)| {
                    (
                        place(&part.solid.pose, position),
                        part.solid.pose.rotation * normal(at),
                        surface.uvs.get(at).copied().unwrap_or_default(),
                    )
                });
                merged.add(vertices, &surface.triangles, material);
            }
        }
        merged
    }

    /// In the world. `submesh` gives the vertices and triangles of each material.
    pub fn of_deformed(
        mesh: &DeformedMesh<'a>,
        frame: usize,
        submesh: impl Fn(usize) -> (Vec<usize>, Vec<[u32; 3]>),
    ) -> io::Result<MergedMesh<'a>> {
        let (mut merged, [positions, normals]) = (MergedMesh::default(), mesh.frame(frame)?);
        for (at, material) in mesh.materials.iter().enumerate() {
            let (vertices, triangles) = submesh(at);
            merged.add(
                vertices.iter().map(|&at| (positions[at], normals[at], mesh.uvs[at])),
                &triangles,
                material,
            );
        }
        Ok(merged)
    }

    fn add(
        &mut self,
        vertices: impl Iterator<Item = (Vec3, Vec3, Uv)>,
        triangles: &[[u32; 3]],
        material: &'a Material,
    ) {
        let (first_vertex, first_triangle) = (self.positions.len(), self.triangles.len());
        for (position, normal, uv) in vertices {
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs.push(uv);
        }
        self.triangles
            .extend(triangles.iter().map(|corners| corners.map(|at| at + first_vertex as u32)));
        self.sections.push(Section {
            vertices: first_vertex..self.positions.len(),
            triangles: first_triangle..self.triangles.len(),
            material,
        });
    }
}
