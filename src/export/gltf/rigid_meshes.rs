//! Rigid meshes: unit shapes, scaled to size under a node that moves.

use gltf::json::animation::Property;
use gltf::json::buffer::Target;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Mesh, Node, mesh};

use super::GltfBuilder;
use super::document::{Document, PrimitiveData};
use crate::animated::{self, Material, RigidMeshes};
use crate::material::{Slot, UvMapping};
use crate::math::{Mat3, Vec3};
use crate::mesh::{Primitive, PrimitiveKey, Solid, Surface};

/// All that decides the vertex data of a shape.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MeshCacheKey {
    primitive: PrimitiveKey,
    stretch: Option<[[u64; 3]; 3]>,
    /// For each surface, how many UV sets it needs, and the mapping that its tangents follow.
    attributes: Vec<(usize, Option<[u64; 6]>)>,
}

impl GltfBuilder<'_> {
    pub(super) fn rigid_meshes(
        &mut self,
        node: Index<Node>,
        source: &animated::Node,
        meshes: &RigidMeshes,
    ) {
        let poses: Vec<_> =
            self.scene.local_poses(source).iter().map(|pose| self.converted(pose)).collect();
        // Half is for its shift, and half for how far a turn swings its farthest corner.
        // A parent's error would add to its children's.
        let is_parent = !source.children.is_empty();
        let half = if source.scales.is_some() || is_parent {
            0.0
        } else {
            self.scene.summary.gltf.tolerance / 2.0
        };
        let tolerances =
            if half > 0.0 { [half, half / meshes.reach().max(1e-9)] } else { [0.0; 2] };
        self.animation.pose_within(&mut self.document, node, poses.into_iter(), tolerances);
        if let Some(scales) = &source.scales {
            let scales: Vec<[f32; 3]> =
                scales.iter().map(|scale| (self.to_y_up.abs() * scale).cast().into()).collect();
            self.document.node(node).scale = Some(scales[0]);
            self.animation.key(&mut self.document, node, Property::Scale, &scales);
        }
        let appearances = source.appearance.by_frame(0, self.clock.frames);
        self.for_each_appearance(node, &appearances, |builder, holder, appearance| {
            for part in meshes.visible() {
                let pose = builder.reoriented(&part.solid.pose);
                let is_mirrored = part.solid.stretch.m11 < 0.0;
                let fills_node = (meshes.is_single() || is_parent && meshes.visible().count() == 1)
                    && source.scales.is_none()
                    && (!is_mirrored || *part.name == *source.name)
                    && pose.translation.vector == Vec3::zeros()
                    && pose.rotation.imag().norm() < 1e-9;
                let mut drawn = holder;
                if !fills_node {
                    drawn = builder.child(holder, &part.name);
                    builder.animation.pose(&mut builder.document, drawn, std::iter::once(pose));
                }
                builder.draw(
                    drawn,
                    (&part.solid, (is_parent || is_mirrored) && drawn == node),
                    &part
                        .materials
                        .iter()
                        .map(|material| appearance.apply(material))
                        .collect::<Vec<_>>(),
                );
            }
        });
    }

    fn draw(
        &mut self,
        node: Index<Node>,
        (solid, keeps_scale): (&Solid, bool),
        materials: &[Material],
    ) {
        // A node cannot shear, and a body's own must not mirror, or scale its children. The solid then gets vertices of its own.
        let scale = solid
            .scale()
            .filter(|scale| !keeps_scale || scale.cast() == Vec3::repeat(1.0).cast::<f32>());
        let baked = scale.is_none().then_some(solid.stretch);
        let mesh = self.shape_mesh(&solid.primitive, baked, materials);
        let node = self.document.node(node);
        node.mesh = Some(mesh);
        node.scale = scale.map(|scale| scale.cast().into()).filter(|scale| *scale != [1.0; 3]);
    }

    /// `materials` has one for each of the shape's surfaces.
    pub(super) fn shape_mesh(
        &mut self,
        primitive: &Primitive,
        stretch: Option<Mat3>,
        materials: &[Material],
    ) -> Index<Mesh> {
        let is_file = matches!(primitive, Primitive::Mesh(..));
        let uv_sets = |material: &Material| material.uv_sets().max(usize::from(is_file));
        let attributes = materials.iter().map(|material| {
            (uv_sets(material), normal_mapping(material).map(|mapping| mapping.key()))
        });
        let shape = MeshCacheKey {
            primitive: primitive.key(),
            stretch: stretch.map(|stretch| stretch.data.0.map(|column| column.map(f64::to_bits))),
            attributes: attributes.collect(),
        };
        let baked = stretch.unwrap_or(Mat3::identity());
        let indices: Vec<_> = materials
            .iter()
            .map(|material| self.material(&material.clone().transformed(&baked)))
            .collect();
        let key = (shape, indices.iter().map(Index::value).collect());
        if let Some(&mesh) = self.meshes.get(&key) {
            return mesh;
        }
        let stored = self.primitives.entry(key.0.clone()).or_insert_with(|| {
            let store = |(surface, material): (&Surface, &Material)| {
                let surface = surface.clone().stretched(&baked);
                store(&mut self.document, surface, uv_sets(material), normal_mapping(material))
            };
            primitive.surfaces().iter().zip(materials).map(store).collect()
        });
        let painted = stored.iter().zip(indices).map(|(primitive, material)| mesh::Primitive {
            material: Some(material),
            ..primitive.clone()
        });
        let mesh = self.document.mesh(painted.collect());
        *self.meshes.entry(key).or_insert(mesh)
    }
}

/// That of the texture which its tangents are for.
fn normal_mapping(material: &Material) -> Option<UvMapping> {
    let maps = [Slot::Normal, Slot::ClearcoatNormal];
    maps.iter().find_map(|slot| Some(material.textures.get(slot)?.mapping))
}

/// With at least `uv_sets` UV sets, and all that the surface has.
fn store(
    document: &mut Document,
    surface: Surface,
    uv_sets: usize,
    normal_mapping: Option<UvMapping>,
) -> mesh::Primitive {
    let singles =
        |vectors: &[Vec3]| vectors.iter().map(|v| v.cast().into()).collect::<Vec<[f32; 3]>>();
    let uv_sets = if surface.extra_uvs.is_empty() {
        uv_sets
    } else {
        uv_sets.max(1 + surface.extra_uvs.len())
    };
    let uv_set = |set| surface.uv_set(set).iter().map(|uv| uv.map(|part| part as f32)).collect();
    let uv_sets: Vec<_> = (0..uv_sets).map(uv_set).collect();
    let mut stored = document.primitive(&PrimitiveData {
        positions: &singles(&surface.positions),
        normals: Some(&singles(&surface.normals)[..]).filter(|normals| !normals.is_empty()),
        uv_sets: &uv_sets,
        triangles: &surface.triangles,
    });
    let vertices = Some(Target::ArrayBuffer);
    if !surface.colors.is_empty() {
        stored.attributes.insert(
            Valid(mesh::Semantic::Colors(0)),
            document.floats(&singles(&surface.colors), vertices),
        );
    }
    if let Some(mapping) = normal_mapping.filter(|_| !surface.normals.is_empty()) {
        let uvs: Vec<_> =
            surface.uv_set(mapping.uv_set).iter().map(|&uv| mapping.apply(uv)).collect();
        stored.attributes.insert(
            Valid(mesh::Semantic::Tangents),
            document.floats(&surface.tangents(&uvs), vertices),
        );
    }
    stored
}
