//! The smallest writer, as an example: a line for each node, with its parent and where it ends.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::export::writer::{SceneWriter, SeekWrite, Writer};

pub struct NodeListWriter;

impl Writer for NodeListWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        60 * summary.instances.len() as u64
    }
}

impl SceneWriter for NodeListWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        for node in &scene.nodes {
            let parent = node.parent.map_or("", |parent| scene.nodes[parent].name);
            let height = node.poses.last().map_or(0.0, |pose| pose.translation.z);
            writeln!(out, "{parent}/{} {height:.2}", node.name)?;
        }
        out.flush()
    }
}
