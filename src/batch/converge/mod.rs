//! `converge`: each variant simulated twice, the second time more finely, to see how long the two agree.

mod compare;

use std::sync::{Mutex, PoisonError};

use serde::Serialize;

pub use compare::Agreement;

use super::schedule::Workers;
use super::{BakeError, Batch, Options, Progress};
use crate::model::{Estimate, Solver};
use crate::pipeline::SceneFile;
use compare::Run;

/// How many of a scene's own variants are compared. Asking for a number compares them all.
const MAX_BY_DEFAULT: u64 = 10;
/// In metres.
const DEFAULT_TOLERANCE: f64 = 0.01;

/// How far a scene's results stay the same when it is simulated more finely.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Convergence {
    /// Whether every variant was compared, and agrees to its end.
    pub agrees: bool,
    /// The variants that were compared, in order.
    pub variants: Vec<Comparison>,
    /// The indices of those that failed in either run, in order.
    pub failed: Vec<u64>,
    /// How many are still to do, because it was stopped.
    pub remaining: u64,
}

/// The two runs of one variant. Lengths are in metres and times in seconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Its index.
    pub variant: u64,
    /// Whether every body agrees to the end, and the two runs end together.
    pub agrees: bool,
    /// The distance within which two positions agree.
    pub tolerance: f64,
    /// The scene's own settings, and the finer ones.
    pub solvers: [Solver; 2],
    /// The length of each run's clip. They can differ under `until_rest`, or if an event pauses it.
    pub seconds: [f64; 2],
    /// False if an event pauses one run more than a frame before the other ends.
    pub ends_together: bool,
    /// Each rigid body that moves freely, each soft body and each particle system.
    pub bodies: Vec<Agreement>,
}

/// Simulates variants as a bake does, then again with the same draws at a finer accuracy, and
/// says until when each body agrees. It writes nothing.
///
/// `tolerance` is in scene units, and by default 1 cm. Unless `options` chooses variants, the
/// scene's first ten are taken. A variant that fails is reported and the rest go on.
///
/// # Errors
/// When no variant can be made, or the tolerance is not a positive number.
pub fn converge(
    file: &SceneFile,
    options: &Options,
    tolerance: Option<f64>,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Convergence, BakeError> {
    if let Some(bad) = tolerance.filter(|length| !(length.is_finite() && *length > 0.0)) {
        let text = format!("expected a tolerance above 0, found {bad}");
        return Err(BakeError::input(text, "give a distance in scene units, as in 0.01"));
    }
    let batch =
        Batch { file, options, formats: Some(Vec::new()), progress, told: Mutex::default() };
    let (sample, mut indices) = batch.first_sound_variant(false)?;
    if options.takes_the_scenes_variants() {
        indices.count = indices.count.min(MAX_BY_DEFAULT);
    }
    let memory = sample.model.map_or(0, |model| Estimate::of(&model).memory.saturating_mul(2));
    progress(Progress::Started(indices.count));
    let found = Mutex::new(Convergence::default());
    Workers::new(options, memory).run(indices.iter(), indices.count, |index| {
        let compared = batch.guarded(index, || batch.compare(index, tolerance)).transpose()?;
        let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
        match compared.flatten() {
            Some(comparison) => found.variants.push(comparison),
            None if batch.is_stopped() => return Ok(()),
            None => found.failed.push(index),
        }
        progress(Progress::Advanced);
        Ok(())
    })?;
    let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.variants.sort_unstable_by_key(|comparison| comparison.variant);
    found.failed.sort_unstable();
    found.remaining = indices.count - (found.variants.len() + found.failed.len()) as u64;
    found.agrees = found.variants.iter().filter(|comparison| comparison.agrees).count() as u64
        == indices.count;
    Ok(found)
}

impl Batch<'_> {
    /// `None` if either run failed or was stopped.
    fn compare(&self, index: u64, tolerance: Option<f64>) -> Result<Option<Comparison>, BakeError> {
        let Some((prepared, Some(recording))) =
            self.simulate(index, |redraws| self.prepare(index, redraws), &[])
        else {
            return Ok(None);
        };
        let Some(model) = prepared.model.as_ref().filter(|_| !prepared.findings.has_errors())
        else {
            return Ok(None);
        };
        let (finer_model, finer_recording) =
            match self.file.simulate_finer(&prepared, &model.solver, &self.options.stop) {
                Ok(finer) => finer,
                Err(_) if self.is_stopped() => return Ok(None),
                Err(errors) => {
                    self.tell(&errors, index);
                    return Ok(None);
                }
            };
        let runs = [Run::new(model, &recording), Run::new(&finer_model, &finer_recording)];
        let tolerance = tolerance.map_or(DEFAULT_TOLERANCE, |units| units * model.meters_per_unit);
        let bodies = compare::bodies(&runs, tolerance).map_err(|error| {
            let text = format!("cannot read the frames that were recorded on disk: {error}");
            BakeError::Write(crate::diag::Diagnostics::error(
                text,
                "check the disk that holds `TMPDIR`",
            ))
        })?;
        let ends_together = compare::end_together(&runs);
        Ok(Some(Comparison {
            variant: index,
            agrees: ends_together && bodies.iter().all(|body| body.agrees),
            tolerance,
            solvers: [model.solver, finer_model.solver],
            seconds: runs.each_ref().map(Run::seconds),
            ends_together,
            bodies,
        }))
    }
}
