//! glTF: metres, +Y up, one animation, and only encodings that play alike in Blender and three.js.

mod animation;
mod appearance;
mod cameras_and_lights;
mod deforming;
mod document;
mod material;
mod meshopt;
mod overlays;
mod particles;
mod rigid;
mod soft;
mod thinning;

use std::collections::HashMap;
use std::io;

use gltf::json::{Index, Mesh, Node, mesh};

use crate::diag::{Diagnostic, Findings, Span};
use crate::drawing::Changes;
use crate::math::{Mat3, Pose, Rotation, UpAxis};
use crate::model::{Clock, Model, Tags};
use crate::recording::Recording;
use animation::Timeline;
use document::Document;
use material::Materials;

/// A GLB counts its length in 32 bits.
const MOST_BYTES: u64 = 4_000_000_000;

/// Builds one file.
struct Exporter<'a> {
    model: &'a Model,
    /// Ends where the recording does.
    clock: Clock,
    changes: Changes,
    document: Document,
    timeline: Timeline,
    materials: Materials,
    /// Shapes by what they look like, so that each is stored once however many bodies have it.
    primitives: HashMap<String, Vec<mesh::Primitive>>,
    meshes: HashMap<(String, Vec<usize>), Index<Mesh>>,
    /// From the scene's axes to glTF's.
    to_y_up: Mat3,
}

pub(super) fn build(model: &Model, recording: &Recording) -> io::Result<Document> {
    let clock = model.clock.cut_to(recording.frames);
    let mut exporter = Exporter {
        model,
        document: Document::new(model.gltf.compress),
        timeline: Timeline::new(clock, model.gltf.quantize),
        clock,
        changes: Changes::new(model, recording),
        materials: Materials::default(),
        primitives: HashMap::new(),
        meshes: HashMap::new(),
        to_y_up: model.up.upright().transpose(),
    };
    let mut roots = exporter.bodies(&recording.bodies);
    for (at, recorded) in recording.soft_bodies.iter().enumerate() {
        roots.push(exporter.soft_body(at, recorded)?);
    }
    for (at, points) in recording.particles.iter().enumerate() {
        roots.push(exporter.particles(at, points)?);
    }
    for (mounted, poses) in model.cameras_and_lights.iter().zip(&recording.cameras_and_lights) {
        roots.push(exporter.camera_or_light(mounted, poses));
    }
    roots.extend(exporter.overlays(recording)?);
    let Exporter { mut document, timeline, .. } = exporter;
    timeline.finish(&mut document, roots.first().copied());
    document.finish(roots, model.clock.fps);
    Ok(document)
}

pub(super) fn check(model: &Model, findings: &mut Findings) {
    model.particles.iter().for_each(|system| particles::check(system, model, findings));
    if size(model) > MOST_BYTES {
        let at = model.soft_bodies.first().map_or(Span::Nowhere, |soft| soft.span);
        let text = format!(
            "the glTF would take {} MB, and the format ends at 4 GB",
            size(model) / 1_000_000
        );
        findings.push(
            Diagnostic::error(at, text).hint("lower `fps` or `simulation_time`, or write `npz`"),
        );
    }
}

pub(super) fn size(model: &Model) -> u64 {
    let frames = model.clock.frames as u64;
    let moving = model.bodies.iter().filter(|b| b.is_dynamic() || b.motion.is_some());
    let rigid = moving.count() as u64 * (28 * frames + 700) + model.bodies.len() as u64 * 400;
    let soft: u64 = model.soft_bodies.iter().map(|soft| soft::size(soft, frames)).sum();
    let particles: u64 = model.particles.iter().map(|system| particles::size(system, model)).sum();
    20_000
        + crate::drawing::overlays::size(model)
        + super::mesh_bytes(model)
        + rigid
        + soft
        + particles
        + model.textures.iter().map(|t| t.bytes.len() as u64).sum::<u64>()
}

impl Exporter<'_> {
    fn point(&self, point: [f32; 3]) -> [f32; 3] {
        let [x, y, z] = point;
        if self.model.up == UpAxis::Z { [x, z, -y] } else { point }
    }

    /// The pose of a frame whose own axes are converted too, so an unturned body stays unturned.
    fn converted(&self, pose: &Pose) -> Pose {
        let axis = self.to_y_up * pose.rotation.imag();
        let rotation = nalgebra::Quaternion::from_parts(pose.rotation.w, axis);
        crate::math::pose(self.to_y_up * pose.translation.vector, Rotation::new_unchecked(rotation))
    }

    /// The pose of a frame that keeps its own axes: a camera's, or a Y-up primitive's.
    fn reoriented(&self, pose: &Pose) -> Pose {
        let rotation = self.model.up.upright_rotation().inverse() * pose.rotation;
        crate::math::pose(self.to_y_up * pose.translation.vector, rotation)
    }
}

/// A mutable's node.
fn named_node(name: &str, tags: &Tags) -> Node {
    let extras =
        document::extras(serde_json::json!({ "label": &*tags.label, "tracked": tags.tracked }));
    Node { name: Some(name.to_owned()), extras, ..Node::default() }
}
