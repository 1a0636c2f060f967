//! Binary glTF.

use std::io;
use std::path::Path;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::Findings;
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};
use crate::export::{SkinFits, gltf};

pub struct GlbWriter;

impl Writer for GlbWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        gltf::size(summary)
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(gltf::memory(summary))
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        gltf::check(summary, findings);
    }

    fn check_result(&self, scene: &AnimatedScene, findings: &mut Findings) {
        gltf::check_tears(scene.exported(), findings);
    }
}

impl SceneWriter for GlbWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        gltf::build(scene.exported())?.write_binary(out)
    }

    fn write_in(
        &self,
        _: &Path,
        scene: &AnimatedScene,
        out: &mut dyn SeekWrite,
    ) -> io::Result<SkinFits> {
        gltf::write_with_fits(scene.exported(), |document| document.write_binary(out))
    }
}
