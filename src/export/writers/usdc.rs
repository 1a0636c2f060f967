//! Binary USD, with its images beside it.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::export::usd;
use crate::export::writer::{Companion, MemoryEstimate, SceneWriter, SeekWrite, Writer};

pub struct UsdcWriter;

impl Writer for UsdcWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        usd::binary_size(summary)
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(usd::memory(summary))
    }
}

impl SceneWriter for UsdcWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        usd::write_binary(&usd::build(scene.exported())?, out)
    }

    fn companions<'a>(&self, scene: &AnimatedScene<'a>) -> io::Result<Vec<Companion<'a>>> {
        Ok(usd::images(&scene.summary)
            .into_iter()
            .map(|(name, bytes)| (name, bytes.into()))
            .collect())
    }
}
