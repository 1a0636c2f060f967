//! What some formats will cost together, and what stands in their way.

use super::cameras::check;
use super::writer::{MemoryEstimate, imaged_frames, pixels};
use super::writers::writer;
use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::Findings;
use crate::format::Format;
use crate::render;

/// A pixel's hit, and the largest layer that is made from it.
const PIXEL_BYTES: u64 = 44;
/// Each with its part of the tree that rays are cast through.
const TRIANGLE_BYTES: u64 = 250;
const PARTICLE_BYTES: u64 = 450;
/// A matrix as a tree of JSON values.
const CAMERA_POSE_BYTES: u64 = 2000;
/// What `camera.json` says of one instance or one frame.
const CAMERA_FILE_BYTES: u64 = 350;
/// A file's header, and its name and checksum in the report.
const FRAME_FILE_BYTES: u64 = 400;

/// Says, before anything is simulated, what these formats cannot hold.
pub fn check(formats: &[Format], summary: &SceneSummary, findings: &mut Findings) {
    let (of_cameras, of_scene): (Vec<Format>, Vec<Format>) =
        formats.iter().partition(|format| format.needs_camera());
    of_scene.iter().for_each(|&format| writer(format).check(summary, findings));
    let camera = summary.cameras.first().filter(|_| !of_cameras.is_empty());
    let less_memory = match camera {
        Some(_) => "lower `screen_width` and `screen_height` or the size of the textures",
        None => "lower `fps` or `simulation_time`, put less in the scene, choose other `outputs`",
    };
    let less_disk = "lower `fps` or `simulation_time`, or ask for fewer `outputs` or `--frames`";
    let (memory, disk) = (memory(formats, summary), size(formats, summary));
    // The cameras' checks decode images, so they run only once those are known to fit.
    if let Some(error) = summary.over_budget(camera, (memory, less_memory), (disk, less_disk)) {
        return findings.push(error);
    }
    if !of_cameras.is_empty() {
        check::cameras_and_frames(&of_cameras, summary, findings);
    }
    of_cameras.iter().for_each(|&format| writer(format).check(summary, findings));
    if has_class_ids(formats) {
        check::class_ids(summary, findings);
    }
}

/// Says what is wrong with these formats that only the simulation could show.
pub fn check_result(formats: &[Format], scene: &AnimatedScene, findings: &mut Findings) {
    formats.iter().for_each(|&format| writer(format).check_result(scene, findings));
    if formats.iter().any(|format| format.needs_camera()) {
        let frames = scene.summary.imaging.render.frames.among(scene.clock.frames);
        // What cannot be read here fails again when it is written, and is reported then.
        _ = check::views(scene, &render::cameras(scene), &frames, findings);
    }
}

pub fn has_class_ids(formats: &[Format]) -> bool {
    formats.iter().any(|&format| writer(format).has_class_ids())
}

/// The most bytes that one variant's files take.
pub fn size(formats: &[Format], summary: &SceneSummary) -> u64 {
    let of_cameras = formats.iter().filter(|format| format.needs_camera()).count() as u64;
    let described = (summary.instances.len() + summary.clock.frames) as u64;
    let camera = of_cameras.min(1) * CAMERA_FILE_BYTES * described
        + of_cameras * FRAME_FILE_BYTES * imaged_frames(summary);
    let sizes = formats.iter().map(|&format| writer(format).size(summary));
    sizes.fold(summary.cameras.len() as u64 * camera, u64::saturating_add)
}

/// The most bytes of memory that one variant takes, from simulating to writing. Cameras take turns.
pub fn memory(formats: &[Format], summary: &SceneSummary) -> u64 {
    let renders = formats.iter().any(|format| format.needs_camera());
    let uses: Vec<MemoryEstimate> =
        formats.iter().map(|&format| writer(format).memory(summary)).collect();
    summary.memory()
        + if renders { rendering_memory(summary) } else { 0 }
        + uses.iter().map(|memory| memory.resident).sum::<u64>()
        + uses.iter().map(|memory| memory.transient).max().unwrap_or(0)
}

fn rendering_memory(summary: &SceneSummary) -> u64 {
    let counts = summary.estimate().counts;
    let largest = summary.cameras.iter().map(|camera| pixels(&camera.optics)).max();
    largest.unwrap_or(0) * PIXEL_BYTES
        + (counts.mesh_triangles + counts.soft_triangles) * TRIANGLE_BYTES
        + counts.particles * PARTICLE_BYTES
        + summary.cameras.len() as u64 * summary.clock.frames as u64 * CAMERA_POSE_BYTES
}
