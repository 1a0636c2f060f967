//! The mask that each tracked instance would have if nothing stood before it.

use std::io::{self, Write};

use serde_json::json;

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::rle;
use crate::export::writer::{
    CameraFrame, FrameWriter, Writer, all_annotations, mask_bytes, write_json,
};
use crate::render::InstanceAnnotation;

pub struct AmodalWriter;

impl Writer for AmodalWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        // A solid mask has two runs of about two letters in each column.
        let widest = summary.cameras.iter().map(|camera| camera.optics.size[0] as u64).max();
        (200 + 4 * widest.unwrap_or(0)) * all_annotations(summary) + mask_bytes(summary)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::anything_tracked(summary, findings);
    }
}

impl FrameWriter for AmodalWriter {
    fn extension(&self) -> &'static str {
        "json"
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        let describe = |annotation: &InstanceAnnotation| {
            json!({
                "name": frame.visibility.frame.scene.summary.instances[annotation.instance].name,
                "id": annotation.instance + 1,
                "area": annotation.whole,
                "segmentation": rle::encode(&frame.visibility.amodal_mask(annotation.instance)),
            })
        };
        write_json(
            &frame.annotations().iter().filter(|it| it.whole > 0).map(describe).collect(),
            out,
        )
    }
}
