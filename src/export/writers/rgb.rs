//! Shaded pictures.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::png;
use crate::export::writer::{CameraFrame, FrameWriter, MemoryEstimate, Writer, all_pixels};
use crate::material::Slot;
use crate::render;

pub struct RgbWriter;

impl Writer for RgbWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        // As noise, which PNG cannot make smaller.
        3 * all_pixels(summary) * 101 / 100
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::images(summary, findings);
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        let sampled = summary.images(|slot| Slot::CORE.contains(&slot));
        let images = sampled.into_iter().chain(summary.skies().map(|(.., image)| image));
        MemoryEstimate { resident: images.map(|image| image.memory()).sum(), transient: 0 }
    }
}

impl FrameWriter for RgbWriter {
    fn extension(&self) -> &'static str {
        "png"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        let quality = frame.visibility.frame.scene.summary.imaging.render.quality;
        png::write_picture(&render::picture(frame.visibility, quality), out)
    }
}
