//! The distance along the camera's axis in each pixel.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::export::npz;
use crate::export::writer::{CameraFrame, FrameWriter, Writer, all_pixels};

pub struct DepthWriter;

impl Writer for DepthWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        4 * all_pixels(summary)
    }
}

impl FrameWriter for DepthWriter {
    fn extension(&self) -> &'static str {
        "npy"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        let [width, height] = frame.size();
        npz::write_floats(&frame.visibility.depth(), &[height, width], out)
    }
}
