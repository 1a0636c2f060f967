//! glTF: metres, +Y up, one animation, and only encodings that play alike in Blender and three.js.

mod animation;
mod appearance;
mod bone_tracks;
mod cameras_and_lights;
mod deformed_mesh;
mod document;
mod key_reduction;
mod material;
mod meshopt;
mod morph_targets;
mod overlays;
mod points;
mod rigid_meshes;
mod skin_report;
mod skinned_mesh;
mod skinning;
mod vat_mesh;

use std::collections::HashMap;
use std::io;

use gltf::json::{Index, Mesh, Node, mesh};

use crate::animated::{
    self, AnimatedScene, Clock, Content, GeometrySummary, Instance, SceneSummary,
};
use crate::diag::{Diagnostic, Findings, Span};
use crate::math::{Mat3, Pose, Rotation, UpAxis};
use animation::AnimationBuilder;
use document::Document;
use material::MaterialCache;
use rigid_meshes::MeshCacheKey;
pub(super) use skin_report::check_tears;
pub use skin_report::{SkinFits, spare_bones};
pub(super) use vat_mesh::vat_mesh;

/// A GLB counts its length in 32 bits.
const MAX_BYTES: u64 = 4_000_000_000;

/// Builds one file.
struct GltfBuilder<'a> {
    scene: &'a AnimatedScene<'a>,
    clock: Clock,
    document: Document,
    animation: AnimationBuilder,
    materials: MaterialCache,
    /// Shapes by what they look like, so that each is stored once however many nodes have it.
    primitives: HashMap<MeshCacheKey, Vec<mesh::Primitive>>,
    meshes: HashMap<(MeshCacheKey, Vec<usize>), Index<Mesh>>,
    /// From the scene's axes to glTF's.
    to_y_up: Mat3,
}

pub(super) fn build(scene: &AnimatedScene) -> io::Result<Document> {
    let mut builder = GltfBuilder::new(scene);
    let nodes =
        scene.nodes.iter().map(|node| builder.node(node)).collect::<io::Result<Vec<_>>>()?;
    for (source, &node) in scene.nodes.iter().zip(&nodes) {
        for &child in &source.children {
            builder.document.node(node).children.get_or_insert_default().push(nodes[child]);
        }
    }
    let mut roots: Vec<_> = scene.roots.iter().map(|&root| nodes[root]).collect();
    roots.extend(builder.overlays()?);
    let GltfBuilder { mut document, animation, .. } = builder;
    animation.finish(&mut document, roots.first().copied());
    document.finish(roots, scene.clock.fps);
    Ok(document)
}

pub(super) fn check(summary: &SceneSummary, findings: &mut Findings) {
    summary
        .instances
        .iter()
        .for_each(|instance| points::check(instance, summary.clock.frames, findings));
    skin_report::check(summary, findings);
    let bytes = size(summary);
    if bytes > MAX_BYTES {
        let deforms = |instance: &&Instance| {
            matches!(instance.geometry, GeometrySummary::DeformedMesh { .. })
        };
        let at =
            summary.instances.iter().find(deforms).map_or(Span::Nowhere, |instance| instance.span);
        let text =
            format!("the glTF would take {} MB, and the format ends at 4 GB", bytes / 1_000_000);
        findings.push(
            Diagnostic::error(at, text).hint("lower `fps` or `simulation_time`, or write `npz`"),
        );
    }
}

pub(super) fn size(summary: &SceneSummary) -> u64 {
    let frames = summary.clock.frames as u64;
    let each = |instance: &Instance| match instance.geometry {
        GeometrySummary::RigidMeshes { may_move } => {
            700 + u64::from(may_move) * (28 * frames + 700)
        }
        GeometrySummary::DeformedMesh { vertices, .. } => {
            let targets = morph_targets::vertex_bytes(frames) * vertices as u64
                + morph_targets::overhead(frames);
            skin_report::size(summary, instance, 2000 + targets)
        }
        GeometrySummary::Points { count, colors } => {
            700 + points::size(count, colors, summary.clock.frames)
        }
    };
    let [trails, trail_points] = summary.trail_size();
    20_000
        + trail_points
        + trails * (4000 + morph_targets::overhead(frames))
        + summary.estimate().counts.arrows * (1500 + 40 * frames)
        + summary.mesh_bytes()
        + summary.instances.iter().map(each).sum::<u64>()
        + summary.images(|_| true).iter().map(|image| image.bytes.len() as u64).sum::<u64>()
}

/// The whole file is built in memory, from a copy of what moves in glTF's axes.
pub(super) fn memory(summary: &SceneSummary) -> u64 {
    let frames = summary.clock.frames;
    // Compressing goes through the JSON as a tree of values.
    let node = if summary.gltf.compress { 15_000 } else { 2000 };
    let each = |instance: &Instance| match instance.geometry {
        GeometrySummary::RigidMeshes { .. } => node,
        GeometrySummary::DeformedMesh { .. } => node * frames as u64,
        GeometrySummary::Points { count, colors } => points::memory(count, colors, frames, node),
    };
    let counts = summary.estimate().counts;
    // A dynamic body's node fits in what the engine has freed.
    size(summary) * 5 / 2
        + skin_report::memory(summary)
        + 100 * counts.mesh_triangles
        + summary.instances.iter().map(each).sum::<u64>()
        - node * counts.dynamic_bodies
}

impl<'a> GltfBuilder<'a> {
    fn new(scene: &'a AnimatedScene<'a>) -> GltfBuilder<'a> {
        let (clock, options) = (scene.clock, scene.summary.gltf);
        GltfBuilder {
            scene,
            clock,
            document: Document::new(options.compress),
            animation: AnimationBuilder::new(clock, options.quantize),
            materials: MaterialCache::default(),
            primitives: HashMap::new(),
            meshes: HashMap::new(),
            to_y_up: scene.summary.up.upright().transpose(),
        }
    }

    /// With its content, but not yet its children.
    fn node(&mut self, source: &animated::Node) -> io::Result<Index<Node>> {
        let extras = self.scene.instance_of(source).and_then(|instance| {
            document::extras(
                serde_json::json!({ "label": instance.label, "tracked": instance.is_tracked }),
            )
        });
        let name = Some(source.name.to_owned());
        let node = self.document.root.push(Node { name, extras, ..Node::default() });
        match &source.content {
            Content::Group => {}
            Content::RigidMeshes(meshes) => self.rigid_meshes(node, source, meshes),
            Content::DeformedMesh(mesh) => self.deformed_mesh(node, source, mesh)?,
            Content::Points(points) => self.points(node, source, points)?,
            Content::Camera(optics) => self.camera(node, source, optics),
            Content::Light(light) => self.light(node, source, light),
        }
        Ok(node)
    }

    fn point(&self, point: [f32; 3]) -> [f32; 3] {
        let [x, y, z] = point;
        if self.scene.summary.up == UpAxis::Z { [x, z, -y] } else { point }
    }

    /// The pose of a frame whose own axes are converted too, so an unturned body stays unturned.
    fn converted(&self, pose: &Pose) -> Pose {
        let axis = self.to_y_up * pose.rotation.imag();
        let rotation = nalgebra::Quaternion::from_parts(pose.rotation.w, axis);
        crate::math::pose(self.to_y_up * pose.translation.vector, Rotation::new_unchecked(rotation))
    }

    /// The pose of a frame that keeps its own axes: a camera's, or a Y-up primitive's.
    fn reoriented(&self, pose: &Pose) -> Pose {
        let rotation = self.scene.summary.up.upright_rotation().inverse() * pose.rotation;
        crate::math::pose(self.to_y_up * pose.translation.vector, rotation)
    }
}

/// Builds the document, has `encode` write it, and gives the fit of any skinned meshes.
pub(super) fn write_with_fits(
    scene: &AnimatedScene,
    encode: impl FnOnce(Document) -> io::Result<()>,
) -> io::Result<SkinFits> {
    let mut document = build(scene)?;
    let fits = std::mem::take(&mut document.skin_fits);
    encode(document).map(|()| fits)
}
