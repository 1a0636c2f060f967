//! Geometry: a node for each body, which draws unit shapes scaled to size.

use gltf::json::animation::Property;
use gltf::json::buffer::Target;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Mesh, Node, mesh};

use super::document::{Document, Shape};
use super::{Exporter, named_node};
use crate::math::{Mat3, Pose, Vec3};
use crate::mesh::{Primitive, Solid, Surface};
use crate::model::{Body, Material};
use crate::recording::{BodyState, MatterId};

impl Exporter<'_> {
    /// The top-level nodes of all geometry. A pyramid's boxes lie under a node of its name.
    pub(super) fn bodies(&mut self, states: &[Vec<BodyState>]) -> Vec<Index<Node>> {
        let model = self.model;
        let nodes: Vec<_> = states
            .iter()
            .enumerate()
            .map(|(at, states)| (&model.bodies[at], self.body(at, states)))
            .collect();
        let families = nodes.chunk_by(|(a, _), (b, _)| a.parent.is_some() && a.parent == b.parent);
        let root_of = |family: &[(&Body, Index<Node>)]| match &family[0] {
            (Body { parent: Some(name), .. }, _) => {
                let children = Some(family.iter().map(|&(_, node)| node).collect());
                self.document.root.push(Node {
                    name: Some(name.to_string()),
                    children,
                    ..Node::default()
                })
            }
            &(_, node) => node,
        };
        families.map(root_of).collect()
    }

    fn body(&mut self, at: usize, states: &[BodyState]) -> Index<Node> {
        let body = &self.model.bodies[at];
        let node = self.document.root.push(named_node(&body.name, &body.tags));
        let poses: Vec<_> = states.iter().map(|state| self.converted(&state.pose)).collect();
        let rescaled = body.motion.as_ref().filter(|motion| motion.changes_scale());
        // Half is for its shift, and half for how far a turn swings its farthest corner.
        let half = if rescaled.is_some() { 0.0 } else { self.model.gltf.tolerance / 2.0 };
        let arm =
            || body.bounds(&Pose::identity()).corners().iter().map(Vec3::norm).fold(1e-9, f64::max);
        let tolerances = if half > 0.0 { [half, half / arm()] } else { [0.0; 2] };
        self.timeline.pose_within(&mut self.document, node, poses.into_iter(), tolerances);
        if let Some(motion) = rescaled {
            let clock = self.clock;
            let scale_at = |frame| {
                (self.to_y_up.abs() * motion.at(clock.frame_time(frame)).scale).cast().into()
            };
            let scales: Vec<[f32; 3]> = (0..clock.frames).map(scale_at).collect();
            self.document.node(node).scale = Some(scales[0]);
            self.timeline.key(&mut self.document, node, Property::Scale, &scales);
        }
        let looks = self.changes.looks(MatterId::Body(at), 0, self.clock.frames);
        self.each_look(node, &looks, |exporter, holder, look| {
            for part in body.parts.iter().filter(|part| !part.materials.is_empty()) {
                let pose = exporter.reoriented(&part.solid.pose);
                let is_whole_body = body.parts.len() == 1
                    && rescaled.is_none()
                    && part.solid.stretch.m11 > 0.0
                    && pose.translation.vector == Vec3::zeros()
                    && pose.rotation.imag().norm() < 1e-9;
                let mut drawn = holder;
                if !is_whole_body {
                    drawn = exporter.child(holder, &part.name);
                    exporter.timeline.pose(&mut exporter.document, drawn, std::iter::once(pose));
                }
                exporter.draw(
                    drawn,
                    &part.solid,
                    &part.materials.iter().map(|own| look.paint(own)).collect::<Vec<_>>(),
                );
            }
        });
        node
    }

    fn draw(&mut self, node: Index<Node>, solid: &Solid, materials: &[Material]) {
        // A node cannot shear, so a sheared solid gets vertices of its own.
        let baked = solid.scale().is_none().then_some(solid.stretch);
        let mesh = self.shape_mesh(&solid.primitive, baked, materials);
        let node = self.document.node(node);
        node.mesh = Some(mesh);
        node.scale =
            solid.scale().map(|scale| scale.cast().into()).filter(|scale| *scale != [1.0; 3]);
    }

    /// `materials` has one for each of the shape's surfaces.
    pub(super) fn shape_mesh(
        &mut self,
        primitive: &Primitive,
        stretch: Option<Mat3>,
        materials: &[Material],
    ) -> Index<Mesh> {
        let is_textured = |material: &Material| material.textures.iter().any(Option::is_some);
        let wants_uvs =
            materials.iter().any(is_textured) || matches!(primitive, Primitive::Mesh(..));
        let indices: Vec<_> = materials.iter().map(|material| self.material(material)).collect();
        let key = (
            format!("{primitive:?} {stretch:?} {wants_uvs}"),
            indices.iter().map(Index::value).collect(),
        );
        if let Some(&mesh) = self.meshes.get(&key) {
            return mesh;
        }
        let stored = self.primitives.entry(key.0.clone()).or_insert_with(|| {
            let store = |(surface, material): (&Surface, &Material)| {
                let surface = surface.clone().stretched(&stretch.unwrap_or(Mat3::identity()));
                store(&mut self.document, surface, wants_uvs, material.textures[1].is_some())
            };
            primitive.surfaces().iter().zip(materials).map(store).collect()
        });
        let painted = stored
            .iter()
            .zip(indices)
            .map(|(own, material)| mesh::Primitive { material: Some(material), ..own.clone() });
        let mesh = self.document.mesh(painted.collect());
        *self.meshes.entry(key).or_insert(mesh)
    }
}

fn store(
    document: &mut Document,
    surface: Surface,
    wants_uvs: bool,
    wants_tangents: bool,
) -> mesh::Primitive {
    let singles =
        |vectors: &[Vec3]| vectors.iter().map(|v| v.cast().into()).collect::<Vec<[f32; 3]>>();
    let uvs: Option<Vec<_>> = wants_uvs
        .then(|| surface.uvs_or_planar().iter().map(|uv| uv.map(|part| part as f32)).collect());
    let mut stored = document.primitive(&Shape {
        positions: &singles(&surface.positions),
        normals: Some(&singles(&surface.normals)[..]).filter(|normals| !normals.is_empty()),
        uvs: uvs.as_deref(),
        triangles: &surface.triangles,
    });
    let vertices = Some(Target::ArrayBuffer);
    if !surface.colors.is_empty() {
        stored.attributes.insert(
            Valid(mesh::Semantic::Colors(0)),
            document.floats(&singles(&surface.colors), vertices),
        );
    }
    if wants_tangents && !surface.normals.is_empty() {
        stored.attributes.insert(
            Valid(mesh::Semantic::Tangents),
            document.floats(&surface.tangents(), vertices),
        );
    }
    stored
}
