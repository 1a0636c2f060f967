//! glTF as JSON, with its buffer in base 64.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::Findings;
use crate::export::gltf;
use crate::export::writer::{SceneWriter, SeekWrite, Writer};

pub struct GltfWriter;

impl Writer for GltfWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        gltf::size(summary) * 4 / 3
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        gltf::check(summary, findings);
    }
}

impl SceneWriter for GltfWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        gltf::build(scene.played())?.write_text(out)
    }
}
