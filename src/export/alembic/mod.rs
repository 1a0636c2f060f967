//! Alembic: metres and +Y up. Each node is a transform, with its shape under it.

mod archive;
mod geometry;
mod ogawa;

use std::collections::HashSet;
use std::io;

use super::merged_mesh::MergedMesh;
use super::writer::SeekWrite;
use crate::animated::{AnimatedScene, Appearance, Content, Node};
use crate::math::{Mat3, Mat4, Pose};
use archive::{Archive, Member, Plain, Samples};
use geometry::doubles;

/// The code of an operation that is a whole matrix.
const MATRIX_OPERATION: u8 = 0x30;

struct AlembicBuilder<'a> {
    scene: &'a AnimatedScene<'a>,
    archive: Archive<'a>,
    /// From the scene's axes to Alembic's.
    to_y_up: Mat3,
}

pub(super) fn write<'a>(
    scene: &'a AnimatedScene<'a>,
    out: &'a mut dyn SeekWrite,
) -> io::Result<()> {
    let mut builder = AlembicBuilder {
        scene,
        archive: Archive::new(out)?,
        to_y_up: scene.summary.up.upright().transpose(),
    };
    let objects = builder.objects(&scene.roots)?;
    builder.archive.finish(&objects, scene.clock.fps, scene.clock.frames)
}

/// A slash parts the names in a path.
fn plain_name(name: &str) -> String {
    if name.is_empty() { "_".to_owned() } else { name.replace('/', "_") }
}

impl AlembicBuilder<'_> {
    fn objects(&mut self, indices: &[usize]) -> io::Result<Vec<Member>> {
        let (scene, mut taken, mut objects) = (self.scene, HashSet::new(), Vec::new());
        for node in indices.iter().map(|&at| &scene.nodes[at]) {
            let mut name = plain_name(node.name);
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            objects.push(self.object(&name, node)?);
        }
        Ok(objects)
    }

    fn properties(&mut self, all: impl IntoIterator<Item = Samples>) -> io::Result<Vec<Member>> {
        all.into_iter().map(|samples| self.archive.property(samples)).collect()
    }

    fn object(&mut self, name: &str, node: &Node) -> io::Result<Member> {
        let mut children = self.objects(&node.children)?;
        let shape = match &node.content {
            Content::RigidMeshes(meshes) if meshes.visible().next().is_some() => {
                Some(self.mesh(name, 1, |_| Ok(MergedMesh::of_rigid(meshes)))?)
            }
            Content::DeformedMesh(mesh) => {
                let torn = |frame: usize| {
                    MergedMesh::of_deformed(mesh, frame, |at| mesh.submesh_at(at, frame))
                };
                Some(self.mesh(name, self.scene.clock.frames, torn)?)
            }
            Content::Points(points) => Some(self.points(name, node, points)?),
            Content::Camera(optics) => Some(self.camera(name, optics)?),
            Content::RigidMeshes(_) | Content::Group | Content::Light(_) => None,
        };
        let (poses, frames) = (self.scene.local_poses(node), 0..self.scene.clock.frames);
        let matrices = Vec::from_iter(frames.clone().map(|frame| self.matrix(node, &poses, frame)));
        let (mut shown, mut shape) =
            (Vec::from_iter(frames.map(|frame| is_shown(node, frame))), Vec::from_iter(shape));
        // Its absence must not hide its children, so its shape gets a transform of its own.
        if !children.is_empty() && shown.contains(&false) {
            let unmoved = vec![Mat4::identity(); shown.len()];
            shape = vec![self.transform(&format!("{name}#shape"), (&unmoved, &shown), &shape)?];
            shown.fill(true);
        }
        children.extend(shape);
        self.transform(name, (&matrices, &shown), &children)
    }

    /// With its visibility. Some readers ignore that, so what is absent is also scaled to nothing.
    fn transform(
        &mut self,
        name: &str,
        (matrices, shown): (&[Mat4], &[bool]),
        children: &[Member],
    ) -> io::Result<Member> {
        let mut values = Samples::scalar(".vals", Plain::F64, 16, "");
        let (mut inherits, mut visible) = (
            Samples::scalar(".inherits", Plain::Bool, 1, ""),
            Samples::scalar("visible", Plain::I8, 1, ""),
        );
        let in_frame =
            |frame: usize| matrices[frame] * Mat4::new_scaling(f64::from(u8::from(shown[frame])));
        let mut is_animated = false;
        for (frame, &is_shown) in shown.iter().enumerate() {
            let matrix = in_frame(frame);
            is_animated |= matrix != in_frame(0);
            // Its rows are our columns, which is how they are stored here.
            self.archive.add(&mut values, &doubles(matrix.iter().copied()))?;
            self.archive.add(&mut inherits, &[1])?;
            self.archive.add(&mut visible, &[u8::from(is_shown)])?;
        }
        let mut members = self.properties([inherits, values])?;
        members.push(
            self.archive
                .constant(Samples::scalar(".ops", Plain::U8, 1, ""), &[MATRIX_OPERATION])?,
        );
        members.push(
            self.archive
                .constant(Samples::scalar("isNotConstantIdentity", Plain::Bool, 1, ""), &[1])?,
        );
        if is_animated {
            let channels = Vec::from_iter((0..16u32).flat_map(u32::to_le_bytes));
            members.push(
                self.archive
                    .constant(Samples::array(".animChans", Plain::U32, 1, ""), &channels)?,
            );
        }
        let properties = [
            self.archive.compound(".xform", "schema=AbcGeom_Xform_v3", &members)?,
            self.archive.property(visible)?,
        ];
        let metadata = "schema=AbcGeom_Xform_v3;schemaObjTitle=AbcGeom_Xform_v3:.xform";
        self.archive.object(name, metadata, &properties, children)
    }

    fn matrix(&self, node: &Node, poses: &[Pose], frame: usize) -> Mat4 {
        let (to_y_up, pose) = (
            self.to_y_up.to_homogeneous(),
            poses.get(frame).map_or(Mat4::identity(), |pose| pose.to_homogeneous()),
        );
        let scale = node
            .scales
            .as_ref()
            .map_or(Mat4::identity(), |scales| Mat4::new_nonuniform_scaling(&scales[frame]));
        // A camera or a light keeps its own axes, and a shape's are turned as its vertices are.
        let inner = if matches!(node.content, Content::Camera(_) | Content::Light(_)) {
            Mat4::identity()
        } else {
            to_y_up.transpose()
        };
        to_y_up * pose * scale * inner
    }
}

/// Points come and go one by one.
fn is_shown(node: &Node, frame: usize) -> bool {
    matches!(node.content, Content::Points(_)) || node.appearance.at(0, frame) != Appearance::Hidden
}
