//! What baking a variant takes, together with its twins.

use super::{Prepared, Twin};
use crate::animated::SceneSummary;
use crate::export;
use crate::format::Format;

/// `resolved.yaml` and `report.json`, which between them hold a drawn value twice.
const RECORD_BYTES: u64 = 8000;
const RECORD_BYTES_FOR_A_VALUE: u64 = 40;

/// In bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    /// Memory that is held until the variant and all its twins are written.
    held: u64,
    /// Memory that only writing takes. They are written in turn.
    writing: u64,
    pub disk: u64,
}

impl Cost {
    fn plus(self, other: Cost) -> Cost {
        Cost {
            held: self.held.saturating_add(other.held),
            writing: self.writing.max(other.writing),
            disk: self.disk.saturating_add(other.disk),
        }
    }

    pub fn memory(self) -> u64 {
        self.held.saturating_add(self.writing)
    }
}

impl Prepared {
    /// The most bytes of memory that baking it takes.
    pub fn memory(&self, formats: &[Format]) -> u64 {
        self.cost(formats).memory()
    }

    /// With that of the twins that it has made room for.
    pub(super) fn cost(&self, formats: &[Format]) -> Cost {
        let alone = |summary: SceneSummary| {
            let records = RECORD_BYTES + RECORD_BYTES_FOR_A_VALUE * self.scene.values;
            let held = summary.memory();
            Cost {
                held,
                writing: export::memory(formats, &summary) - held,
                disk: export::size(formats, &summary).saturating_add(records),
            }
        };
        let own = || self.model.as_ref().map(SceneSummary::new).map(alone);
        self.cost_with_twins.or_else(own).unwrap_or_default()
    }

    /// Adds a twin's cost to its own. `false`, with an error, if together they pass a limit.
    pub fn make_room_for(&mut self, twin: &Twin, formats: &[Format]) -> bool {
        let cost = self.cost(formats).plus(twin.prepared.cost(formats));
        self.cost_with_twins = Some(cost);
        let less = "write fewer `twins`, lower `fps` or `simulation_time`";
        let summary = self.model.as_ref().map(SceneSummary::new);
        let refusal =
            summary.and_then(|it| it.over_budget(None, (cost.memory(), less), (cost.disk, less)));
        let Some(mut error) = refusal else { return true };
        error.text = format!("with the twins up to `{}`, {}", twin.name, error.text);
        self.findings.push(error);
        false
    }
}
