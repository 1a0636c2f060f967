//! All of a scene's meshes as one, and its motion as a texture in OpenVAT's layout.
//!
//! A vertex has a column, and a frame has a row. The upper half holds offsets from the first frame, and the
//! lower half normals. Both are along Blender's axes.

use std::io;

use super::merged_mesh::MergedMesh;
use crate::animated::{AnimatedScene, Appearance, Content, Node};
use crate::math::{Bounds, Mat3, UpAxis, Vec3, place};

/// Every desktop GPU takes this many texels a side, and WebGL 2 on most phones too.
pub(super) const MAX_SIDE: usize = 8192;

/// Where each vertex lies in the texture. Those past its width go on in another band of rows.
#[derive(Clone, Copy)]
pub(super) struct TexelLayout {
    pub vertices: usize,
    pub frames: usize,
}

impl TexelLayout {
    pub fn size(&self) -> [usize; 2] {
        let bands = self.vertices.div_ceil(MAX_SIDE).max(1);
        [self.vertices.div_ceil(bands).max(1), 2 * bands * self.frames]
    }

    /// The column and row of a vertex's offset in the first frame.
    fn texel(&self, vertex: usize) -> [usize; 2] {
        let [width, _] = self.size();
        [vertex % width, vertex / width * self.frames]
    }

    /// The middle of that texel, from the top left.
    pub fn uv(&self, vertex: usize) -> [f32; 2] {
        [0, 1].map(|axis| (self.texel(vertex)[axis] as f32 + 0.5) / self.size()[axis] as f32)
    }
}

pub(super) struct VertexAnimation<'a> {
    scene: &'a AnimatedScene<'a>,
    /// Each in the world, as it is in the first frame. One that is absent then is still whole.
    pub meshes: Vec<(&'a Node<'a>, MergedMesh<'a>)>,
    pub layout: TexelLayout,
}

/// In the world. `None` for a node that is no mesh.
fn posed<'a>(node: &Node<'a>, frame: usize) -> io::Result<Option<MergedMesh<'a>>> {
    Ok(match &node.content {
        Content::RigidMeshes(meshes) => {
            let (mut mesh, pose) = (MergedMesh::of_rigid(meshes), &node.poses[frame]);
            let scale = node.scales.as_ref().map_or(Vec3::repeat(1.0), |scales| scales[frame]);
            mesh.positions.iter_mut().for_each(|at| *at = place(pose, at.component_mul(&scale)));
            mesh.normals.iter_mut().for_each(|it| {
                *it = pose.rotation
                    * it.component_mul(
                        &Vec3::new(scale.y * scale.z, scale.z * scale.x, scale.x * scale.y)
                            .map(|it| it * scale.product().signum()),
                    )
                    .try_normalize(0.0)
                    .unwrap_or(*it)
            });
            Some(mesh)
        }
        Content::DeformedMesh(mesh) => {
            Some(MergedMesh::of_deformed(mesh, frame, |at| mesh.submesh(at))?)
        }
        Content::Points(_) | Content::Group | Content::Camera(_) | Content::Light(_) => None,
    })
}

impl<'a> VertexAnimation<'a> {
    pub fn new(scene: &'a AnimatedScene<'a>) -> io::Result<VertexAnimation<'a>> {
        let mut meshes = Vec::new();
        for node in &scene.nodes {
            meshes.extend(posed(node, 0)?.map(|mesh| (node, mesh)));
        }
        let vertices = meshes.iter().map(|(_, mesh)| mesh.positions.len()).sum();
        Ok(VertexAnimation {
            scene,
            meshes,
            layout: TexelLayout { vertices, frames: scene.clock.frames },
        })
    }

    /// Each vertex's offset and normal. What is absent shrinks to a point.
    fn frame(&self, frame: usize) -> io::Result<Vec<[Vec3; 2]>> {
        let to_blender: Mat3 = UpAxis::Z.upright() * self.scene.summary.up.upright().transpose();
        let mut all = Vec::with_capacity(self.layout.vertices);
        for (node, first) in &self.meshes {
            let Some(MergedMesh { mut positions, normals, .. }) = posed(node, frame)? else {
                continue;
            };
            if node.appearance.at(0, frame) == Appearance::Hidden {
                let center = positions.iter().sum::<Vec3>() / positions.len() as f64;
                positions.fill(center);
            }
            let moved = positions.iter().zip(&first.positions).zip(normals);
            all.extend(
                moved.map(|((now, start), normal)| {
                    [to_blender * (now - start), to_blender * normal]
                }),
            );
        }
        Ok(all)
    }

    /// The range of the offsets, and the red, green and blue of each texel.
    pub fn texture(&self) -> io::Result<(Bounds, Vec<u16>)> {
        let (frames, [width, height]) = (0..self.layout.frames, self.layout.size());
        let mut range = Bounds::around([Vec3::zeros()]);
        for frame in frames.clone() {
            range = range.union(Bounds::around(
                self.frame(frame)?.into_iter().map(|[offset, _]| offset).chain([Vec3::zeros()]),
            ));
        }
        let (mut texels, size) =
            (vec![[0; 3]; width * height], range.size().map(|side| side.max(f64::MIN_POSITIVE)));
        for frame in frames {
            for (vertex, [offset, normal]) in self.frame(frame)?.into_iter().enumerate() {
                let [column, row] = self.layout.texel(vertex);
                for (shares, row) in [
                    ((offset - range.min).component_div(&size), row),
                    (normal.add_scalar(1.0) / 2.0, row + height / 2),
                ] {
                    texels[(row + frame) * width + column] =
                        shares.map(|share| (share * f64::from(u16::MAX)).round() as u16).into();
                }
            }
        }
        Ok((range, texels.into_flattened()))
    }
}
