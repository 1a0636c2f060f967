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
        children.extend(match &node.content {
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
        });
        let properties = self.transform(node)?;
        self.archive.object(
            name,
            "schema=AbcGeom_Xform_v3;schemaObjTitle=AbcGeom_Xform_v3:.xform",
            &properties,
            &children,
        )
    }

    /// With its visibility. Some readers ignore that, so what is absent is also scaled to nothing.
    fn transform(&mut self, node: &Node) -> io::Result<[Member; 2]> {
        let frames = self.scene.clock.frames;
        let mut values = Samples::scalar(".vals", Plain::F64, 16, "");
        let (mut inherits, mut visible) = (
            Samples::scalar(".inherits", Plain::Bool, 1, ""),
            Samples::scalar("visible", Plain::I8, 1, ""),
        );
        let poses = self.scene.local_poses(node);
        let (first, mut is_animated) = (self.matrix(node, &poses, 0), false);
        for frame in 0..frames {
            let matrix = self.matrix(node, &poses, frame);
            is_animated |= matrix != first;
            // Its rows are our columns, which is how they are stored here.
            self.archive.add(&mut values, &doubles(matrix.iter().copied()))?;
            self.archive.add(&mut inherits, &[1])?;
            self.archive.add(&mut visible, &[u8::from(is_shown(node, frame))])?;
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
        Ok([
            self.archive.compound(".xform", "schema=AbcGeom_Xform_v3", &members)?,
            self.archive.property(visible)?,
        ])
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
        let presence = Mat4::new_scaling(f64::from(u8::from(is_shown(node, frame))));
        // A camera or a light keeps its own axes, and a shape's are turned as its vertices are.
        let inner = if matches!(node.content, Content::Camera(_) | Content::Light(_)) {
            Mat4::identity()
        } else {
            to_y_up.transpose()
        };
        to_y_up * pose * scale * presence * inner
    }
}

/// Points come and go one by one.
fn is_shown(node: &Node, frame: usize) -> bool {
    matches!(node.content, Content::Points(_)) || node.appearance.at(0, frame) != Appearance::Hidden
}
