//! Refusing a variant that would take too much, before it is taken.

use super::{Counts, Estimate};
use crate::diag::{Diagnostic, Findings, Origin};
use crate::model::Clock;
use crate::scene::Scene;

const MAX_BODIES: u64 = 200_000;
/// The most that one variant may write, and may keep in temporary files.
const MAX_DISK_BYTES: u64 = 256 << 30;

impl Estimate {
    /// The error for a variant that passes a limit. `less` says what to lower.
    fn refusal(&self, most_memory: u64, at: Origin, less: &str) -> Option<Diagnostic> {
        too_much_memory(self.memory, most_memory, at, less)
            .or_else(|| too_much_disk(self.spilled, at, less))
    }
}

/// Says that `bytes` pass the limit, with as many decimals as it takes to tell the two apart.
fn over_limit(what: &str, bytes: u64, most: u64) -> String {
    let (unit, name, least) =
        if most < 1 << 30 { (1 << 20, "MiB", 0) } else { (1 << 30, "GiB", 1) };
    let rounded = |decimals: usize| {
        [bytes, most].map(|size| format!("{:.decimals$} {name}", size as f64 / f64::from(unit)))
    };
    let distinct = (least..=3).map(rounded).find(|[needed, limit]| needed != limit);
    let [needed, limit] =
        distinct.unwrap_or_else(|| [bytes, most].map(|size| format!("{size} bytes")));
    format!("this would take {needed} of {what}, and the limit is {limit}")
}

pub fn too_much_memory(bytes: u64, most: u64, at: Origin, less: &str) -> Option<Diagnostic> {
    let error = || Diagnostic::error(at, over_limit("memory", bytes, most));
    (bytes > most).then(|| error().hint(format!("{less}, or raise `--max-memory`")))
}

pub fn too_much_disk(bytes: u64, at: Origin, less: &str) -> Option<Diagnostic> {
    let error = || Diagnostic::error(at, over_limit("disk", bytes, MAX_DISK_BYTES));
    (bytes > MAX_DISK_BYTES).then(|| error().hint(less))
}

/// Refuses a scene from its numbers alone, before anything is placed or laid out.
pub fn check_size(scene: &Scene, most_memory: u64, findings: &mut Findings) -> Option<()> {
    let (clock, mut counts) = (Clock::new(scene, &mut Findings::default()), Counts::of_text(scene));
    for named in &scene.mutables {
        let key = counts.add(named);
        let at = named.place_of(&[if named.group.is_some() { "count" } else { key }]);
        if counts.posed > MAX_BODIES {
            let text = format!(
                "the scene has more than {MAX_BODIES} bodies with these, which is the limit"
            );
            return findings
                .fail(Diagnostic::error(at, text).hint("lower `count`, or use `particles`"));
        }
        let estimate = Estimate::new(counts, &clock);
        if estimate.memory > most_memory || estimate.spilled > MAX_DISK_BYTES {
            // The figure is that of the whole scene.
            let mut all = Counts::of_text(scene);
            scene.mutables.iter().for_each(|named| _ = all.add(named));
            let keys =
                [named.group.as_ref().map(|_| "count"), Some(key).filter(|key| !key.is_empty())];
            let keys: String = keys.iter().flatten().map(|key| format!("`{key}`, ")).collect();
            let less = format!("lower {keys}`fps` or `simulation_time`");
            return findings.fail(Estimate::new(all, &clock).refusal(most_memory, at, &less)?);
        }
    }
    Some(())
}

/// Refuses what has been built so far, once files and forces have told their part.
pub(in crate::model) fn check(
    estimate: Estimate,
    at: Origin,
    most_memory: u64,
    findings: &mut Findings,
) -> Option<()> {
    let less = "lower `fps` or `simulation_time`, put less in the scene";
    estimate.refusal(most_memory, at, less).map_or(Some(()), |error| findings.fail(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_never_reads_the_same_as_the_limit_that_it_passes() {
        let most = 3 << 29;
        for (bytes, most, needed, limit) in [
            (2 * most, most, "3.0 GiB", "1.5 GiB"),
            (most + (20 << 20), most, "1.52 GiB", "1.50 GiB"),
            (most + 1, most, "1610612737 bytes", "1610612736 bytes"),
            (40 << 20, 16 << 20, "40 MiB", "16 MiB"),
            ((16 << 20) + 300_000, 16 << 20, "16.3 MiB", "16.0 MiB"),
        ] {
            let expected = format!("this would take {needed} of memory, and the limit is {limit}");
            assert_eq!(over_limit("memory", bytes, most), expected);
        }
    }
}
