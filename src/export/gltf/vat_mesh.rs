//! The mesh that a vertex-animation texture moves. Its second UV set points at each vertex's texel.

use gltf::json::{Node, mesh};

use super::GltfBuilder;
use super::document::{Document, PrimitiveData};
use crate::animated::{AnimatedScene, Content, Material};
use crate::export::vertex_animation::VertexAnimation;
use crate::math::Vec3;

pub(in crate::export) fn vat_mesh(scene: &AnimatedScene, animation: &VertexAnimation) -> Document {
    let mut builder = GltfBuilder::new(scene);
    let (mut primitives, mut first) = (Vec::new(), 0);
    for (node, merged) in &animation.meshes {
        for section in merged.sections.iter().filter(|section| !section.triangles.is_empty()) {
            let vertices = || section.vertices.clone();
            let turned = |all: &[Vec3]| {
                Vec::from_iter(all[vertices()].iter().map(|it| builder.point(it.cast().into())))
            };
            let corners = merged.triangles[section.triangles.clone()].iter();
            let shape = PrimitiveData {
                positions: &turned(&merged.positions),
                normals: Some(&turned(&merged.normals)),
                uv_sets: &[
                    vertices().map(|at| merged.uvs[at].map(|part| part as f32)).collect(),
                    vertices().map(|at| animation.layout.uv(first + at)).collect(),
                ],
                triangles: &Vec::from_iter(
                    corners.map(|it| it.map(|at| at - section.vertices.start as u32)),
                ),
            };
            let is_two_sided = section.material.is_two_sided
                || matches!(&node.content, Content::DeformedMesh(mesh) if mesh.is_two_sided);
            let mut material = Material { is_two_sided, ..section.material.clone() };
            material.textures.retain(|_, texture| texture.mapping.uv_set == 0);
            let material =
                Some(builder.material(&super::deformed_mesh::without_tangents(material)));
            primitives.push(mesh::Primitive { material, ..builder.document.primitive(&shape) });
        }
        first += merged.positions.len();
    }
    let mesh = (!primitives.is_empty()).then(|| builder.document.mesh(primitives));
    let node =
        builder.document.root.push(Node { name: Some("vat".to_owned()), mesh, ..Node::default() });
    builder.document.finish(vec![node], scene.clock.fps);
    builder.document
}
