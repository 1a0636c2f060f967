//! Binary USD in one package with its images.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::export::usd;
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};

pub struct UsdzWriter;

impl Writer for UsdzWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        usd::binary_size(summary)
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(usd::memory(summary))
    }
}

impl SceneWriter for UsdzWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        usd::write_package(&usd::build(scene.played())?, &usd::images(&scene.summary), out)
    }
}
