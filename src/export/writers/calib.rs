//! KITTI's calibration of a frame. Its four cameras are all this one, and its lidar's axes are the world's.

use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::writer::{CameraFrame, FrameWriter, Writer, imaged_frames};
use crate::format::Format;
use crate::math::{Mat3, Mat4, rows};

/// 81 numbers of 20 letters, and their names.
const FILE_BYTES: u64 = 1700;

pub struct CalibWriter;

impl Writer for CalibWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        FILE_BYTES * imaged_frames(summary) * summary.cameras.len() as u64
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::no_distortion(Format::Calib, summary, findings);
    }
}

impl FrameWriter for CalibWriter {
    fn extension(&self) -> &'static str {
        "txt"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        let three_rows = |matrix: Mat4| rows(matrix)[..3].concat();
        let projection = three_rows(frame.camera.optics.intrinsics().to_homogeneous());
        let lines =
            ["P0", "P1", "P2", "P3"].map(|name| (name, projection.clone())).into_iter().chain([
                ("R0_rect", rows(Mat3::identity()).concat()),
                ("Tr_velo_to_cam", three_rows(frame.visibility.frame.camera.world_to_camera())),
                ("Tr_imu_to_velo", three_rows(Mat4::identity())),
            ]);
        for (name, numbers) in lines {
            writeln!(
                out,
                "{name}:{}",
                String::from_iter(numbers.iter().map(|number| format!(" {number:.12e}")))
            )?;
        }
        out.flush()
    }
}
