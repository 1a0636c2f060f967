//! `simkiln bake`.

use std::time::Instant;

use serde_json::json;
use simkiln::{Progress, Summary, Worst};

use super::arguments::Bake;
use super::console::{Console, counted, first_few};
use super::{CommandError, ExitStatus, stop_on_interrupt};

pub(super) fn run(arguments: &Bake, console: &Console) -> Result<ExitStatus, CommandError> {
    let started = Instant::now();
    let mut options = arguments.batch.options();
    options.output = arguments.output.clone();
    options.overwrite = arguments.overwrite;
    options.condition = arguments.condition.clone();
    stop_on_interrupt(&options.stop);
    let progress = |progress: Progress| console.follow(progress, "variants");
    let summary = simkiln::bake(&arguments.batch.load()?, &options, &progress)?;
    let seconds = started.elapsed().as_secs_f64();
    let exit = match (summary.remaining, summary.failed.len()) {
        (0, 0) => ExitStatus::Done,
        (0, _) => ExitStatus::Failed,
        _ => ExitStatus::Interrupted,
    };
    let mut fields = json!(summary);
    fields["seconds"] = seconds.into();
    console.conclude(exit, fields, &describe(&summary, seconds))
}

fn describe(summary: &Summary, seconds: f64) -> String {
    let Summary { output, baked, skipped, failed, .. } = summary;
    let mut line =
        format!("baked {} to {} in {seconds:.2} s", counted(*baked, "variant"), output.display());
    if *baked > 1 {
        line += &match *baked as f64 / seconds {
            rate if rate < 1.0 => format!(" ({:.1} s each)", 1.0 / rate),
            rate => format!(" ({rate:.1} a second)"),
        };
    }
    if *skipped > 0 {
        line += &format!("; {skipped} already there");
    }
    if !failed.is_empty() {
        line += &format!("; {} failed (index {})", failed.len(), first_few(failed));
    }
    if *baked > 0 {
        line += &quality(summary);
    }
    if summary.remaining > 0 {
        line += &format!(
            "\nstopped with {} to go; run the same command to go on",
            counted(summary.remaining, "variant")
        );
    }
    line
}

fn quality(summary: &Summary) -> String {
    // Joules span many orders of magnitude, from a coin's to a wrecking ball's.
    let (per_joule, energy_unit) = match summary.energy_gain.map_or(0.0, |worst| worst.value) {
        1.0.. => (1.0, "J"),
        1e-3.. => (1e3, "mJ"),
        _ => (1e6, "µJ"),
    };
    let figures = [
        ("deepest overlap", summary.max_overlap, 1000.0, "mm"),
        ("top speed", summary.max_speed, 1.0, "m/s"),
        ("most stretch", summary.max_stretch, 100.0, "%"),
        // What would show as 0.0 µJ is rounding error.
        (
            "most energy gained",
            summary.energy_gain.filter(|worst| worst.value >= 5e-8),
            per_joule,
            energy_unit,
        ),
        ("worst skinning error", summary.skin_error, 1000.0, "mm"),
    ];
    let worst = figures.into_iter().filter_map(|(name, worst, factor, unit)| {
        let Worst { value, variant, .. } = worst?;
        let place = if summary.baked > 1 { format!(" (variant {variant})") } else { String::new() };
        Some(format!("{name} {:.1} {unit}{place}", value * factor))
    });
    let counts = [
        (summary.at_rest, "ended at rest"),
        (summary.with_fallen, "lost a body off the world"),
        (summary.redrawn, "had to be drawn again"),
    ];
    let counts = counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"));
    let lines = [worst.collect::<Vec<_>>().join(", "), counts.collect::<Vec<_>>().join(", ")];
    lines.iter().filter(|line| !line.is_empty()).map(|line| format!("\n  {line}")).collect()
}
