//! `simkiln preview`.

use std::sync::atomic::Ordering;
use std::time::Instant;

use serde_json::json;
use simkiln::PreviewOptions;

use super::arguments::Preview;
use super::console::{Console, counted};
use super::{CommandError, ExitStatus, stop_on_interrupt};

pub(super) fn run(arguments: &Preview, console: &Console) -> Result<ExitStatus, CommandError> {
    let started = Instant::now();
    let mut options = arguments.variants.options();
    options.jobs = arguments.jobs;
    options.strict = arguments.scene.strict;
    stop_on_interrupt(&options.stop);
    let mut preview = PreviewOptions::default();
    (preview.frames, preview.camera) = (arguments.frames.clone(), arguments.camera.clone());
    (preview.width, preview.height) =
        arguments.size.map_or((None, None), |size| (Some(size.0), size.1));
    preview.columns = arguments.columns;
    let file = arguments.scene.load_with("render/quality", arguments.quality.as_deref())?;
    let progress = |progress: simkiln::Progress| console.follow(progress, "pictures");
    let result = simkiln::preview(&file, &arguments.output, &options, &preview, &progress);
    if options.stop.load(Ordering::Relaxed) {
        return console.conclude(ExitStatus::Interrupted, json!({}), "stopped");
    }
    let made = result?;
    let (pictures, seconds) =
        (counted(made.pictures as u64, "picture"), started.elapsed().as_secs_f64());
    let mut line = format!("drew {pictures} to {} in {seconds:.2} s", made.output.display());
    if !made.failed.is_empty() {
        line += &format!("; {} failed", counted(made.failed.len() as u64, "variant"));
    }
    console.conclude(
        if made.failed.is_empty() { ExitStatus::Done } else { ExitStatus::Failed },
        json!(made),
        &line,
    )
}
