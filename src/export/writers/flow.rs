//! Optical flow to the next frame.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::export::npz;
use crate::export::writer::{CameraFrame, FrameWriter, Writer, all_pixels};

pub const FORWARD: FlowWriter = FlowWriter { offset: 1 };

pub struct FlowWriter {
    /// How many frames later the flow leads to.
    pub offset: isize,
}

impl Writer for FlowWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        8 * all_pixels(summary)
    }
}

impl FrameWriter for FlowWriter {
    fn extension(&self) -> &'static str {
        "npy"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        let [width, height] = frame.size();
        npz::write_floats(frame.flow(self.offset)?.as_flattened(), &[height, width, 2], out)
    }

    fn covers(&self, frame: &CameraFrame) -> bool {
        let other = frame.index().checked_add_signed(self.offset);
        other.is_some_and(|other| other < frame.camera.poses.len())
    }
}
