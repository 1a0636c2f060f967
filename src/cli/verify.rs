//! `simkiln verify`.

use std::path::Path;

use serde_json::json;
use simkiln::{Damage, Verified};

use super::console::{Console, counted, first_few};
use super::{CommandError, ExitStatus};

pub(super) fn run(folder: &Path, console: &Console) -> Result<ExitStatus, CommandError> {
    let verified = simkiln::verify(folder, &|progress| console.follow(progress, "variants"))?;
    if verified.damaged.is_empty() {
        return console.conclude(ExitStatus::Done, json!(verified), &describe(&verified));
    }
    if !console.is_json {
        let line =
            |Damage { path, problem, .. }: &Damage| format!("{} {problem}\n", path.display());
        console.print(&verified.damaged.iter().map(line).collect::<String>())?;
    }
    console.conclude(ExitStatus::Failed, json!(verified), &describe(&verified))
}

fn describe(verified: &Verified) -> String {
    let Verified { variants, files, without_hashes, failed, damaged, .. } = verified;
    let mut line =
        format!("checked {} of {}: ", counted(*files, "file"), counted(*variants, "variant"));
    line += &match damaged.len() {
        0 => "nothing is damaged".to_owned(),
        count => format!(
            "{count} damaged or missing\n  to mend them, delete what is listed and run the same `simkiln bake` again"
        ),
    };
    if *without_hashes > 0 {
        line += &format!(
            "\n  {} had no hashes, so only missing and empty files were looked for there",
            counted(*without_hashes, "variant")
        );
    }
    if !failed.is_empty() {
        line += &format!("\n  {} failed when baked (index {})", failed.len(), first_few(failed));
    }
    line
}
