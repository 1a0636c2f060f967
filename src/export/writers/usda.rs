//! USD as text, with its images beside it.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::export::usd;
use crate::export::writer::{Companion, MemoryEstimate, SceneWriter, SeekWrite, Writer};

pub struct UsdaWriter;

impl Writer for UsdaWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        usd::text_size(summary)
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(usd::memory(summary))
    }
}

impl SceneWriter for UsdaWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        usd::write_text(&usd::build(scene.exported())?, out)
    }

    fn companions<'a>(&self, scene: &AnimatedScene<'a>) -> io::Result<Vec<Companion<'a>>> {
        Ok(usd::images(&scene.summary)
            .into_iter()
            .map(|(name, bytes)| (name, bytes.into()))
            .collect())
    }
}
