//! The id of the class in each pixel.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::png;
use crate::export::writer::{CameraFrame, FrameWriter, Writer, mask_bytes};

pub struct SemanticWriter;

impl Writer for SemanticWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        mask_bytes(summary)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::anything_tracked(summary, findings);
    }

    fn has_class_ids(&self) -> bool {
        true
    }
}

impl FrameWriter for SemanticWriter {
    fn extension(&self) -> &'static str {
        "png"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        png::write_ids(&frame.visibility.classes(), frame.size(), out)
    }
}
