//! Where in its own box the surface in each pixel lies.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::export::npz;
use crate::export::writer::{CameraFrame, FrameWriter, Writer, all_pixels};

pub struct ObjectCoordinatesWriter;

impl Writer for ObjectCoordinatesWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        12 * all_pixels(summary)
    }
}

impl FrameWriter for ObjectCoordinatesWriter {
    fn extension(&self) -> &'static str {
        "npy"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        let [width, height] = frame.size();
        npz::write_floats(
            frame.visibility.object_coordinates()?.as_flattened(),
            &[height, width, 3],
            out,
        )
    }
}
