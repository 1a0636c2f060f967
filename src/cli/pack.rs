//! `simkiln pack`.

use std::sync::atomic::Ordering;

use serde_json::json;
use simkiln::PackOptions;

use super::arguments::Pack;
use super::console::{Console, counted, first_few};
use super::{CommandError, ExitStatus, stop_on_interrupt};

pub(super) fn run(arguments: &Pack, console: &Console) -> Result<ExitStatus, CommandError> {
    let mut options = PackOptions::default();
    options.per_shard = arguments.per_shard.unwrap_or(options.per_shard);
    options.overwrite = arguments.overwrite;
    stop_on_interrupt(&options.stop);
    let result = simkiln::pack(&arguments.folder, &arguments.output, &options, &|progress| {
        console.follow(progress, "variants")
    });
    if options.stop.load(Ordering::Relaxed) {
        return console.conclude(ExitStatus::Interrupted, json!({}), "stopped");
    }
    let packed = result?;
    let (variants, shards) = (
        counted(packed.shards.values().sum(), "variant"),
        counted(packed.shards.len() as u64, "shard"),
    );
    let mut line = format!("packed {variants} into {shards} in {}", packed.output.display());
    if !packed.failed.is_empty() {
        line += &format!(
            "; left out {} that failed when baked (index {})",
            packed.failed.len(),
            first_few(&packed.failed)
        );
    }
    console.conclude(ExitStatus::Done, json!(packed), &line)
}
