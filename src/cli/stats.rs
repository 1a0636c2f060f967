//! `simkiln stats`.

use serde_json::json;
use simkiln::StatsOptions;

use super::arguments::Stats;
use super::console::{Console, counted};
use super::{CommandError, ExitStatus};

pub(super) fn run(arguments: &Stats, console: &Console) -> Result<ExitStatus, CommandError> {
    let mut options = StatsOptions::default();
    (options.output, options.thumbnails) = (arguments.output.clone(), arguments.thumbnails);
    let found = simkiln::stats(&arguments.folder, &options, &|progress| {
        console.follow(progress, "readings")
    })?;
    let line =
        format!("described {} in {}", counted(found.variants, "variant"), found.output.display());
    console.conclude(ExitStatus::Done, json!(found), &line)
}
