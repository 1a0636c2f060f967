//! Binary USD in one package with its images.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::export::usd;
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};

pub struct UsdzWriter;

/// Those of the skies that become OpenEXR, at three floats a pixel.
fn converted_bytes(summary: &SceneSummary) -> u64 {
    let skies = summary.skies().map(|(.., image)| image).filter(|image| image.is_radiance_hdr());
    skies.map(|image| 12 * image.pixel_count()).sum()
}

impl Writer for UsdzWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        usd::binary_size(summary) + converted_bytes(summary)
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(usd::memory(summary) + 3 * converted_bytes(summary))
    }
}

impl SceneWriter for UsdzWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        usd::write_package(scene.exported(), out)
    }
}
