//! What some formats will cost together, and what stands in their way.

use super::cameras::check;
use super::writer::{MemoryEstimate, pixels};
use super::writers::writer;
use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::{Findings, Span};
use crate::format::Format;
use crate::render;

/// A pixel's hit, and the largest layer that is made from it.
const PIXEL_BYTES: u64 = 40;

/// Says, before anything is simulated, what these formats cannot hold.
pub fn check(formats: &[Format], summary: &SceneSummary, findings: &mut Findings) {
    let (of_cameras, of_scene): (Vec<Format>, Vec<Format>) =
        formats.iter().partition(|format| format.needs_camera());
    of_scene.iter().for_each(|&format| writer(format).check(summary, findings));
    let camera = summary.cameras.first().filter(|_| !of_cameras.is_empty());
    let at = camera.map_or(Span::Nowhere, |camera| camera.span).into();
    let less_memory = "lower `screen_width` and `screen_height` or the size of the textures";
    let less_disk = "lower `fps` or `simulation_time`, or ask for fewer `outputs` or `--frames`";
    let (memory, disk) = (memory(formats, summary), size(formats, summary));
    // The cameras' checks decode images, so they run only once those are known to fit.
    if let Some(error) = summary.over_budget(at, (memory, less_memory), (disk, less_disk)) {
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
    if formats.iter().any(|format| format.needs_camera()) {
        let frames = scene.summary.imaging.render.frames.among(scene.clock.frames);
        // What cannot be read here fails again when it is written, and is reported then.
        _ = check::views(scene, &render::cameras(scene), &frames, findings);
    }
}

pub fn has_class_ids(formats: &[Format]) -> bool {
    formats.iter().any(|&format| writer(format).has_class_ids())
}

/// About how many bytes one variant's files take.
pub fn size(formats: &[Format], summary: &SceneSummary) -> u64 {
    formats.iter().map(|&format| writer(format).size(summary)).fold(0, u64::saturating_add)
}

/// About how many bytes of memory one variant takes, from simulating to writing. Cameras take turns.
pub fn memory(formats: &[Format], summary: &SceneSummary) -> u64 {
    let renders = formats.iter().any(|format| format.needs_camera());
    let largest = summary.cameras.iter().map(|camera| pixels(&camera.optics)).max();
    let frame = largest.filter(|_| renders).unwrap_or(0) * PIXEL_BYTES;
    let uses: Vec<MemoryEstimate> =
        formats.iter().map(|&format| writer(format).memory(summary)).collect();
    summary.memory()
        + uses.iter().map(|memory| memory.resident).sum::<u64>()
        + uses.iter().map(|memory| memory.transient).fold(frame, u64::max)
}
