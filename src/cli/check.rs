//! `simkiln check`.

use indicatif::DecimalBytes;
use serde_json::json;
use simkiln::{Listed, Overview, Severity};

use super::arguments::Batch;
use super::console::{Console, counted};
use super::{CommandError, ExitStatus};

pub(super) fn run(arguments: &Batch, console: &Console) -> Result<ExitStatus, CommandError> {
    let checked = simkiln::check(&arguments.load()?, &arguments.options());
    console.show(&checked.diagnostics);
    if let Some(overview) = checked.overview.as_ref().filter(|_| !console.is_json) {
        console.print(&describe(overview))?;
    }
    let count = |severity, noun| counted(checked.diagnostics.count(severity) as u64, noun);
    let (errors, warnings) = (count(Severity::Error, "error"), count(Severity::Warning, "warning"));
    let line = format!("checked {}: {errors}, {warnings}", counted(checked.variants, "variant"));
    match checked.overview {
        Some(overview) => console.conclude(ExitStatus::Done, json!(overview), &line),
        None => console.conclude(ExitStatus::BadInput, json!({}), &line),
    }
}

fn describe(overview: &Overview) -> String {
    let Overview {
        variants,
        frames,
        fps,
        steps_per_second,
        bodies,
        memory_bytes,
        cache_bytes,
        output_bytes,
        ..
    } = overview;
    let width = bodies.iter().map(|body| body.name.chars().count()).max().unwrap_or(0);
    let row = |Listed { name, kind, mass, detail, .. }: &Listed| {
        let mass = mass.map_or(String::new(), |mass| format!("{} kg", four_digits(mass)));
        format!("{name:width$}  {kind:9}  {mass:>11}  {detail}").trim_end().to_owned() + "\n"
    };
    let cache = match *variants > 1 && *cache_bytes > 0 {
        true => format!(
            "\nup to {} of meshes and images stay in memory between variants",
            DecimalBytes(*cache_bytes)
        ),
        false => String::new(),
    };
    format!(
        "{}\n{} at {fps} fps, {} steps a second\n\
         each variant takes up to {} of memory and {} of disk ({} for {}){cache}",
        bodies.iter().map(row).collect::<String>(),
        counted(*frames as u64, "frame"),
        four_digits(*steps_per_second),
        DecimalBytes(*memory_bytes),
        DecimalBytes(*output_bytes),
        DecimalBytes(output_bytes.saturating_mul(*variants)),
        counted(*variants, "variant"),
    )
}

fn four_digits(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}
