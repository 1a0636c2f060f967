//! glTF as JSON, with its buffer in base 64.

use std::io;
use std::path::Path;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::Findings;
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};
use crate::export::{SkinFits, gltf};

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

    fn check_result(&self, scene: &AnimatedScene, findings: &mut Findings) {
        gltf::check_tears(scene.exported(), findings);
    }
}

impl SceneWriter for GltfWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        gltf::build(scene.exported())?.write_text(out)
    }

    fn write_in(
        &self,
        _: &Path,
        scene: &AnimatedScene,
        out: &mut dyn SeekWrite,
    ) -> io::Result<SkinFits> {
        gltf::write_with_fits(scene.exported(), |document| document.write_text(out))
    }
}
