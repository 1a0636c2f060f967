//! From a model to its finished recording: the simulate stage, and then postprocess.

use std::sync::atomic::AtomicBool;

use crate::diag::Findings;
use crate::model::Model;
use crate::postprocess::postprocess;
use crate::recording::Recording;
use crate::sim;

/// `None` if the variant failed; `findings` then names the body and the time.
pub(crate) fn record(
    model: &Model,
    stop: &AtomicBool,
    findings: &mut Findings,
) -> Option<Recording> {
    record_with_progress(model, stop, &|_| (), findings)
}

/// `progress` is told after each frame what share of them is done.
pub(crate) fn record_with_progress(
    model: &Model,
    stop: &AtomicBool,
    progress: &(dyn Fn(f64) + Sync),
    findings: &mut Findings,
) -> Option<Recording> {
    sim::simulate(model, stop, progress, findings)
        .and_then(|recording| postprocess(model, recording, findings).map_err(sim::no_room))
        .map_err(|stopped| findings.push(stopped.by_chance()))
        .ok()
}
