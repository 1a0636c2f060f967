//! The id of the instance in each pixel.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::png;
use crate::export::writer::{CameraFrame, FrameWriter, Writer, mask_bytes};

pub struct InstanceWriter;

impl Writer for InstanceWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        mask_bytes(summary)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::instance_ids(summary, findings);
    }
}

impl FrameWriter for InstanceWriter {
    fn extension(&self) -> &'static str {
        "png"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        png::write_ids(&frame.visibility.instances(), frame.size(), out)
    }
}
