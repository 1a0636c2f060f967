//! `boxes.json`, with one line for each frame.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::writer::{
    CameraFrame, CameraSequence, CameraWriter, MemoryEstimate, OpenCameraFile, Writer,
    all_annotations,
};
use crate::math::{Vec3, wxyz};
use crate::render::{InstanceAnnotation, RenderFrame};

/// One annotation as a tree of JSON values. Those of a frame are held together.
const JSON_BYTES: u64 = 12_000;

pub struct BoxesWriter;

impl Writer for BoxesWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        500 * all_annotations(summary)
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate { resident: JSON_BYTES * summary.tracked().count() as u64, transient: 0 }
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::anything_tracked(summary, findings);
    }

    fn has_class_ids(&self) -> bool {
        true
    }
}

impl CameraWriter for BoxesWriter {
    fn begin<'a>(
        &self,
        _: CameraSequence<'a>,
        mut out: BufWriter<File>,
    ) -> io::Result<Box<dyn OpenCameraFile + 'a>> {
        write!(out, "{{\"frames\":[")?;
        Ok(Box::new(BoxesFile { out, is_empty: true }))
    }
}

struct BoxesFile {
    out: BufWriter<File>,
    is_empty: bool,
}

impl OpenCameraFile for BoxesFile {
    fn add(&mut self, frame: &CameraFrame) -> io::Result<()> {
        let (annotations, frame) = (frame.annotations(), frame.visibility.frame);
        let things: Vec<Value> =
            annotations.iter().map(|annotation| describe(frame, annotation)).collect();
        let time = frame.scene.summary.timeline.frame_time(frame.index);
        let comma = if std::mem::take(&mut self.is_empty) { "" } else { "," };
        write!(
            self.out,
            "{comma}\n{}",
            json!({ "frame": frame.index, "time": time, "things": things })
        )
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        writeln!(self.out, "\n]}}")?;
        self.out.flush()
    }
}

fn describe(frame: &RenderFrame, annotation: &InstanceAnnotation) -> Value {
    let instance = &frame.scene.summary.instances[annotation.instance];
    // Micrometres: the engine has no more, and the file is half the size.
    let short = |number: f64| (number * 1e6).round() / 1e6 + 0.0;
    let list = |vector: Vec3| <[f64; 3]>::from(vector.map(short));
    instance.with_parent(json!({
        "name": instance.name,
        "id": annotation.instance + 1,
        "label": instance.label,
        "class": instance.class,
        "box_2d": annotation.pixels.map(|ends| ends.concat()),
        "visible_pixels": annotation.visible,
        "visible_fraction": short(annotation.visible_share()),
        "box_3d": {
            "center": list(annotation.pose.translation.vector),
            "size": list(annotation.size),
            "orientation": wxyz(&annotation.pose.rotation).map(short),
            "corners": annotation.corners().map(list),
        },
    }))
}
