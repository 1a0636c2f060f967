//! Soft bodies: their surface as a deforming mesh in world coordinates.

use std::io;

use gltf::json::{Index, Node};

use super::deforming::Deforming;
use super::{Exporter, named_node};
use crate::drawing::DeformedMesh;
use crate::math::Vec3;
use crate::model::{Material, SoftBody};
use crate::recording::{MatterId, Point, SoftRecording};

pub(super) fn size(soft: &SoftBody, frames: u64) -> u64 {
    let lattice = &soft.layout.lattice;
    let vertices = match lattice.is_rope() {
        true => 9 * lattice.particles(),
        false => lattice.skin.as_ref().unwrap_or(&lattice.surface).faces.len() * 3 / 5,
    };
    frames * (24 * vertices as u64 + 4 * frames.min(240) + 500)
}

impl Exporter<'_> {
    pub(super) fn soft_body(
        &mut self,
        at: usize,
        recorded: &SoftRecording,
    ) -> io::Result<Index<Node>> {
        let soft = &self.model.soft_bodies[at];
        let drape = DeformedMesh::new(soft, recorded);
        let turned =
            |vectors: Vec<Vec3>| vectors.iter().map(|v| self.point(v.cast().into())).collect();
        let frames = (0..self.clock.frames).map(|frame| Ok(drape.frame(frame)?.map(turned)));
        let frames: Vec<[Vec<Point>; 2]> = frames.collect::<io::Result<_>>()?;
        let node = self.document.root.push(named_node(&soft.name, &soft.tags));
        let looks = self.changes.looks(MatterId::SoftBody(at), 0, self.clock.frames);
        self.each_look(node, &looks, |exporter, holder, look| {
            for (patch, material) in soft.materials.iter().enumerate() {
                let (vertices, triangles) = drape.patch(patch);
                if triangles.is_empty() {
                    continue;
                }
                let own = |all: &[Point]| vertices.iter().map(|&at| all[at]).collect();
                let uvs: Vec<[f32; 2]> =
                    vertices.iter().map(|&at| drape.uvs[at].map(|part| part as f32)).collect();
                let mesh = Deforming {
                    positions: &|frame| own(&frames[frame][0]),
                    normals: Some(&|frame| own(&frames[frame][1])),
                    moves: &|frame| frames[frame] != frames[frame - 1],
                    triangles: &triangles,
                    uvs: Some(&uvs),
                    material: exporter.material(&Material {
                        is_two_sided: drape.is_two_sided,
                        textures: [material.textures[0], None, material.textures[2]],
                        ..look.paint(material)
                    }),
                };
                let drawn = if soft.materials.len() > 1 {
                    exporter.child(holder, format!("material{patch}"))
                } else {
                    holder
                };
                exporter.deforming(drawn, &mesh);
            }
        });
        Ok(node)
    }
}
