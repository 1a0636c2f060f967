//! A deformed mesh, as morph targets in world coordinates for each of its materials, or else skinned.

use std::io;

use gltf::json::{Index, Node};

use super::GltfBuilder;
use super::morph_targets::VertexAnimation;
use super::skinned_mesh::tears;
use crate::animated::{self, Appearance, DeformedMesh, Material, Point};
use crate::material::Slot;
use crate::math::Vec3;

impl GltfBuilder<'_> {
    pub(super) fn deformed_mesh(
        &mut self,
        node: Index<Node>,
        source: &animated::Node,
        mesh: &DeformedMesh,
    ) -> io::Result<()> {
        let turned =
            |vectors: Vec<Vec3>| vectors.iter().map(|v| self.point(v.cast().into())).collect();
        let frames = (0..self.clock.frames).map(|frame| Ok(mesh.frame(frame)?.map(turned)));
        let frames: Vec<[Vec<Point>; 2]> = frames.collect::<io::Result<_>>()?;
        if let Some(bones) = self.scene.summary.gltf.bones
            && !tears(mesh)
            && !mesh.triangles.is_empty()
        {
            self.skinned_mesh(node, source, mesh, &frames, bones.value as usize);
            return Ok(());
        }
        let appearances = source.appearance.by_frame(0, self.clock.frames);
        self.for_each_appearance(node, &appearances, |builder, holder, appearance| {
            for submesh in 0..mesh.materials.len() {
                let (vertices, triangles) = mesh.submesh(submesh);
                if triangles.is_empty() {
                    continue;
                }
                let of_submesh = |all: &[Point]| vertices.iter().map(|&at| all[at]).collect();
                let uv_sets = uv_sets_of(mesh, submesh, &vertices);
                // It has no tangents: three.js does not morph them, and derives right ones if there are none.
                let animation = VertexAnimation {
                    positions: &|frame| of_submesh(&frames[frame][0]),
                    normals: Some(&|frame| of_submesh(&frames[frame][1])),
                    moves: &|frame| frames[frame] != frames[frame - 1],
                    triangles: &triangles,
                    uv_sets: &uv_sets,
                    material: material_of(mesh, submesh, appearance),
                };
                let drawn = if mesh.materials.len() > 1 {
                    builder.child(holder, format!("material{submesh}"))
                } else {
                    holder
                };
                builder.morph_targets(drawn, &animation);
            }
        });
        Ok(())
    }
}

pub(super) fn uv_sets_of(
    mesh: &DeformedMesh,
    submesh: usize,
    vertices: &[usize],
) -> Vec<Vec<[f32; 2]>> {
    let uv_set = |set: usize| {
        vertices.iter().map(|&at| mesh.uv_set(set)[at].map(|part| part as f32)).collect()
    };
    (0..mesh.uv_sets(submesh)).map(uv_set).collect()
}

pub(super) fn material_of(mesh: &DeformedMesh, submesh: usize, appearance: Appearance) -> Material {
    let material = &mesh.materials[submesh];
    let is_two_sided = mesh.is_two_sided || material.is_two_sided;
    without_tangents(Material { is_two_sided, ..appearance.apply(material) })
}

/// Players derive tangents only for a base normal map. So a clearcoat's map becomes that too, with no strength.
pub(super) fn without_tangents(mut material: Material) -> Material {
    if let Some(map) = material.textures.get(&Slot::ClearcoatNormal).cloned()
        && !material.textures.contains_key(&Slot::Normal)
    {
        material.textures.insert(Slot::Normal, map);
        material.normal_scale = 0.0;
    }
    material
}
