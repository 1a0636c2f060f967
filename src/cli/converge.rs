//! `simkiln converge`.

use std::collections::BTreeMap;

use serde_json::json;
use simkiln::{Agreement, Comparison, Convergence, Progress, Solver};

use super::arguments::Converge;
use super::console::{Console, counted, first_few};
use super::{CommandError, ExitStatus, stop_on_interrupt};

/// More bodies than this would scroll the verdict's context off the screen.
const MAX_ROWS: usize = 20;

pub(super) fn run(arguments: &Converge, console: &Console) -> Result<ExitStatus, CommandError> {
    let mut options = arguments.variants.options();
    options.jobs = arguments.jobs;
    options.strict = arguments.scene.strict;
    stop_on_interrupt(&options.stop);
    let progress = |progress: Progress| console.follow(progress, "variants");
    let found =
        simkiln::converge(&arguments.scene.load()?, &options, arguments.tolerance, &progress)?;
    let exit = match (found.remaining, found.failed.len()) {
        (0, 0) if found.agrees || !options.strict => ExitStatus::Done,
        (0, _) => ExitStatus::Failed,
        _ => ExitStatus::Interrupted,
    };
    console.conclude(exit, json!(found), &unfinished(&found))?;
    if !console.is_json && !found.variants.is_empty() {
        console.print(&describe(&found.variants))?;
    }
    Ok(exit)
}

fn unfinished(found: &Convergence) -> String {
    let failed = (!found.failed.is_empty()).then(|| {
        let count = counted(found.failed.len() as u64, "variant");
        format!("{count} failed (index {})", first_few(&found.failed))
    });
    let stopped = (found.remaining > 0)
        .then(|| format!("stopped with {} to go", counted(found.remaining, "variant")));
    failed.into_iter().chain(stopped).collect::<Vec<_>>().join("; ")
}

/// One body, over all the variants that have it.
struct Row<'a> {
    /// In the variant in which it first differs, or else in the first.
    worst: &'a Agreement,
    variant: u64,
    variants: usize,
    differing: usize,
    max_difference: f64,
}

/// Sorts what differs soonest to the front.
fn agreeing_time(body: &Agreement) -> f64 {
    if body.agrees { f64::INFINITY } else { body.agrees_until.unwrap_or(f64::NEG_INFINITY) }
}

fn rows(comparisons: &[Comparison]) -> Vec<Row<'_>> {
    let mut by_name = BTreeMap::new();
    for Comparison { variant, bodies, .. } in comparisons {
        for body in bodies {
            let row = by_name.entry(&body.name).or_insert(Row {
                worst: body,
                variant: *variant,
                variants: 0,
                differing: 0,
                max_difference: 0.0,
            });
            if agreeing_time(body) < agreeing_time(row.worst) {
                (row.worst, row.variant) = (body, *variant);
            }
            row.variants += 1;
            row.differing += usize::from(!body.agrees);
            row.max_difference = row.max_difference.max(body.max_difference);
        }
    }
    let mut rows: Vec<Row> = by_name.into_values().collect();
    rows.sort_by(|a, b| {
        let sooner = agreeing_time(a.worst).total_cmp(&agreeing_time(b.worst));
        sooner.then(b.max_difference.total_cmp(&a.max_difference))
    });
    rows
}

fn describe(comparisons: &[Comparison]) -> String {
    let (first, rows) = (&comparisons[0], rows(comparisons));
    let [baseline, finer] = first.solvers.each_ref().map(settings);
    let mut lines = vec![format!("{baseline} against {finer}")];
    if comparisons.iter().any(|other| other.solvers != first.solvers) {
        lines[0] += &format!(" in variant {}; the others draw their own", first.variant);
    }
    if !rows.is_empty() {
        lines.extend([String::new(), table(&rows, comparisons.len() > 1)]);
    }
    lines.push(String::new());
    if let Some(Comparison { variant, seconds: [baseline, finer], .. }) =
        comparisons.iter().find(|comparison| !comparison.ends_together)
    {
        lines.push(format!(
            "an event pauses the runs at different times: variant {variant} lasts {baseline:.2} s, and {finer:.2} s in the finer run"
        ));
    }
    lines.push(verdict(comparisons, &rows));
    lines.join("\n")
}

fn settings(solver: &Solver) -> String {
    let Solver { accuracy, steps_per_second, substeps, .. } = solver;
    let substeps = counted(*substeps as u64, "substep");
    format!("{accuracy} ({} steps a second, {substeps})", *steps_per_second as f32)
}

fn table(rows: &[Row], has_variants: bool) -> String {
    let (shown, hidden) = rows.split_at(rows.len().min(MAX_ROWS));
    let width = shown.iter().map(|row| row.worst.name.chars().count()).fold(4, usize::max);
    let line = |name: &str, until: &str, difference: &str, variants: &str| {
        let variants = if has_variants { variants } else { "" };
        format!("{name:width$}  {until:>12}  {difference:>13}  {variants}").trim_end().to_owned()
    };
    let mut lines = vec![line("body", "agrees until", "differs up to", "variants that differ")];
    for Row { worst, variant, variants, differing, max_difference } in shown {
        let until = match worst.agrees_until {
            _ if worst.agrees => "the end".to_owned(),
            Some(time) => format!("{time:.2} s"),
            None => "never".to_owned(),
        };
        let soonest =
            if worst.agrees { String::new() } else { format!(", soonest in variant {variant}") };
        let variants = format!("{differing} of {variants}{soonest}");
        lines.push(line(&worst.name, &until, &length(*max_difference), &variants));
    }
    if !hidden.is_empty() {
        let agreeing = hidden.iter().filter(|row| row.worst.agrees).count();
        let count = hidden.len();
        lines.push(format!(
            "and {count} more, of which {agreeing} agree to the end; --json lists all"
        ));
    }
    lines.join("\n")
}

fn verdict(comparisons: &[Comparison], rows: &[Row]) -> String {
    let Some(Row { worst, .. }) = rows.first() else {
        return "nothing moves freely, so there is nothing to compare".to_owned();
    };
    let within = length(comparisons[0].tolerance);
    let count = comparisons.len();
    let agreeing = comparisons.iter().filter(|comparison| comparison.agrees).count();
    if agreeing == count {
        let variants = counted(count as u64, "variant");
        return format!("converged: every body agrees within {within} to the end, in {variants}");
    }
    let until = match worst.agrees_until {
        _ if worst.agrees => format!("the runs agree within {within} only until one is paused"),
        Some(time) => format!("the runs agree within {within} only until {time:.2} s"),
        None => format!("the runs differ by more than {within} from the first frame"),
    };
    let share = if count > 1 {
        format!("; {agreeing} of {count} variants agree to the end")
    } else {
        String::new()
    };
    format!(
        "not converged: {until}{share}\n\
         Later paths depend on the solver's settings. Finer ones may extend the agreement,\n\
         but a tumbling or piling motion is chaotic, and no setting repeats it for long."
    )
}

fn length(meters: f64) -> String {
    let (value, unit) = if meters < 1.0 { (1000.0 * meters, "mm") } else { (meters, "m") };
    let three_digits: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match three_digits {
        0.0 => "0 mm".to_owned(),
        ..0.001 => "< 0.001 mm".to_owned(),
        _ => format!("{three_digits} {unit}"),
    }
}
