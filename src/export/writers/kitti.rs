//! KITTI's object labels: one line of fifteen fields for each instance that shows.

use std::f64::consts::{PI, TAU};
use std::io::{self, Write};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::dialect::Dialect;
use crate::export::cameras::check;
use crate::export::writer::{CameraFrame, FrameWriter, Writer, all_annotations};
use crate::math::Vec3;
use crate::render::{InstanceAnnotation, RenderFrame};

pub struct KittiWriter;

impl Writer for KittiWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        100 * all_annotations(summary)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::anything_tracked(summary, findings);
    }
}

impl FrameWriter for KittiWriter {
    fn extension(&self) -> &'static str {
        "txt"
    }

    fn may_be_empty(&self) -> bool {
        true
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        write_lines(frame.visibility.frame, frame.annotations(), out)
    }
}

fn write_lines(
    frame: &RenderFrame,
    annotations: &[InstanceAnnotation],
    mut out: impl Write,
) -> io::Result<()> {
    for (annotation, [min, max]) in annotations.iter().filter_map(|it| Some((it, it.pixels?))) {
        let instance = &frame.scene.summary.instances[annotation.instance];
        let hidden = 1.0 - annotation.visible_share();
        if frame.scene.summary.imaging.dialect == Dialect::Iro {
            // IRO's line has only a name, the share that is hidden, and the 2D box.
            let name = if instance.has_generic_label { instance.name } else { instance.label };
            let (name, [left, top], [right, bottom]) = (one_word(name), min, max);
            writeln!(out, "{name} 0 {hidden:.2} 0 {left} {top} {right} {bottom} 0 0 0 0 0 0 0")?;
            continue;
        }
        let label = one_word(instance.label);
        let occluded = u8::from(hidden > 0.05) + u8::from(hidden > 0.5);
        let (KittiBox { size: [height, width, length], foot, yaw }, truncated) =
            (kitti_box(frame, annotation), truncation(frame, annotation));
        let alpha = (yaw - libm::atan2(foot.x, foot.z) + PI).rem_euclid(TAU) - PI;
        let [left, top, right, bottom] = [min[0], min[1], max[0], max[1]].map(|at| at as f64);
        writeln!(
            out,
            "{label} {truncated:.2} {occluded} {alpha:.4} {left:.2} {top:.2} {right:.2} {bottom:.2} \
             {height:.4} {width:.4} {length:.4} {:.4} {:.4} {:.4} {yaw:.4}",
            foot.x, foot.y, foot.z
        )?;
    }
    out.flush()
}

/// Spaces part the fields of a line.
fn one_word(name: &str) -> String {
    if name.is_empty() { "_".to_owned() } else { name.replace(char::is_whitespace, "_") }
}

/// A box as KITTI has it, in the camera's axes.
struct KittiBox {
    /// Height, width and length.
    size: [f64; 3],
    /// The middle of its bottom face.
    foot: Vec3,
    /// About the camera's Y, from its X to the box's length.
    yaw: f64,
}

/// Of the box's own axes, the one nearest to the vertical is its height, and the next its length.
fn kitti_box(frame: &RenderFrame, annotation: &InstanceAnnotation) -> KittiBox {
    let (up, axes) =
        (frame.scene.summary.up.vector(), annotation.pose.rotation.to_rotation_matrix());
    let rises = axes.inverse() * up;
    let tall = rises.iamax();
    let [long, wide] = [usize::from(tall == 0), if tall == 2 { 1 } else { 2 }];
    let down = axes * Vec3::ith(tall, -rises[tall].signum() * annotation.size[tall] / 2.0);
    let heading = frame.camera.turn * (axes * Vec3::ith(long, 1.0));
    KittiBox {
        size: [tall, wide, long].map(|axis| annotation.size[axis]),
        foot: frame.camera.in_camera_space(annotation.pose.translation.vector + down),
        yaw: libm::atan2(-heading.z, heading.x),
    }
}

/// The share of its 3D box's outline that lies outside the image.
fn truncation(frame: &RenderFrame, annotation: &InstanceAnnotation) -> f64 {
    let Some([min, max]) = frame.camera.outline(&annotation.corners()) else { return 1.0 };
    let within = |axis: usize| {
        let kept = max[axis].min(frame.camera.optics.size[axis] as f64 - 0.5) - min[axis].max(-0.5);
        if max[axis] > min[axis] { kept.max(0.0) / (max[axis] - min[axis]) } else { 1.0 }
    };
    1.0 - within(0) * within(1)
}
