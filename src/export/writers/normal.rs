//! The surface's normal in each pixel.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::export::npz;
use crate::export::writer::{CameraFrame, FrameWriter, Writer, all_pixels};

pub struct NormalWriter;

impl Writer for NormalWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        12 * all_pixels(summary)
    }
}

impl FrameWriter for NormalWriter {
    fn extension(&self) -> &'static str {
        "npy"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        let [width, height] = frame.size();
        npz::write_floats(frame.visibility.normals().as_flattened(), &[height, width, 3], out)
    }
}
