//! Binary glTF.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::Findings;
use crate::export::gltf;
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};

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
}

impl SceneWriter for GlbWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        gltf::build(scene.exported())?.write_binary(out)
    }
}
