//! `EXT_mesh_gpu_instancing`: a node's mesh at many places.

use super::Reader;
use crate::asset::imported::{Node, Transform};
use crate::math::quaternion;

/// Each takes a node and a surface of its own, so a small file could otherwise fill the memory.
const MAX_INSTANCES: usize = 200_000;

impl Reader<'_> {
    /// The nodes that draw a node's mesh: itself, or a new child for each of its instances.
    pub(super) fn instance_nodes(&mut self, node: usize) -> Result<Vec<usize>, String> {
        let json = self.json;
        let attributes =
            &json["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        let [translations, rotations, scales] =
            ["TRANSLATION", "ROTATION", "SCALE"].map(|name| self.accessor(&attributes[name]));
        let (translations, rotations, scales) = (translations?, rotations?, scales?);
        let (translations, scales) = (translations.as_chunks::<3>().0, scales.as_chunks::<3>().0);
        let rotations = rotations.as_chunks::<4>().0;
        let counts = [translations.len(), rotations.len(), scales.len()];
        let Some(count) = counts.into_iter().find(|&count| count > 0) else {
            return Ok(vec![node]);
        };
        if counts.iter().any(|other| ![0, count].contains(other)) {
            return Err(format!("the instance attributes of its node {node} differ in length"));
        }
        if self.builder.scene.instances.len() + count > MAX_INSTANCES {
            return Err(format!("it has more than {MAX_INSTANCES} instances"));
        }
        let nodes = &mut self.builder.scene.nodes;
        let (first, outer) = (nodes.len(), nodes[node].world);
        nodes.extend((0..count).map(|at| {
            let [x, y, z, w] = rotations.get(at).copied().unwrap_or([0.0, 0.0, 0.0, 1.0]);
            let local = Transform::Trs {
                translation: translations.get(at).copied().unwrap_or_default().into(),
                rotation: quaternion([w, x, y, z]),
                scale: scales.get(at).copied().unwrap_or([1.0; 3]).into(),
            };
            Node { name: String::new(), parent: Some(node), local, world: outer * local.matrix() }
        }));
        Ok((first..nodes.len()).collect())
    }
}
