//! glTF as JSON, with its buffer in base 64.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::Findings;
use crate::export::gltf;
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};

pub struct GltfWriter;

impl Writer for GltfWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        gltf::size(summary) * 4 / 3
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        // The buffer in base 64, and the JSON that holds a copy of that.
        MemoryEstimate::transient(gltf::memory(summary) + 2 * self.size(summary))
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        gltf::check(summary, findings);
    }
}

impl SceneWriter for GltfWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        gltf::build(scene.exported())?.write_text(out)
    }
}
