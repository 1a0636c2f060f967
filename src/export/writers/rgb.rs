//! Shaded pictures.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::png;
use crate::export::writer::{
    CameraFrame, FrameWriter, MemoryEstimate, Writer, all_pixels, picture_memory,
};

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
        MemoryEstimate::transient(picture_memory(summary, false))
    }
}

impl FrameWriter for RgbWriter {
    fn extension(&self) -> &'static str {
        "png"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        png::write_picture(frame.picture()?, out)
    }
}
