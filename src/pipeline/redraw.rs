//! Simulating a variant, and drawing it again until it meets the scene's `require`.

use std::sync::atomic::{AtomicBool, Ordering};

use super::record::record_with_progress;
use super::{Clip, Prepared, SceneFile};
use crate::diag::{Diagnostics, Findings};
use crate::model::Model;
use crate::recording::Recording;

impl SceneFile {
    /// Simulates the variant with this index as a bake does, drawing it again as `require` asks.
    ///
    /// # Errors
    /// Every mistake in it, what blew up, or the limits that its last try missed.
    pub fn simulate(&self, index: u64) -> Result<Clip, Diagnostics> {
        self.simulate_until(index, None, &AtomicBool::new(false))
    }

    /// Like [`SceneFile::simulate`], or with a `twin` like [`SceneFile::simulate_twin`]. It gives up at the
    /// next frame once `stop` is set, from any thread.
    ///
    /// # Errors
    /// As for those, and when it is stopped.
    pub fn simulate_until(
        &self,
        index: u64,
        twin: Option<&str>,
        stop: &AtomicBool,
    ) -> Result<Clip, Diagnostics> {
        let (prepared, recording) =
            draw_until_valid(|redraws| self.prepare_again(index, redraws, stop), stop, &|_| ());
        match twin.filter(|_| !prepared.findings.has_errors()) {
            Some(name) => self.twin_clip(&prepared, name, stop),
            None => self.clip_of(prepared, recording),
        }
    }

    pub(super) fn clip_of(
        &self,
        prepared: Prepared,
        recording: Option<Recording>,
    ) -> Result<Clip, Diagnostics> {
        let Prepared { index, model, findings, resolved, .. } = prepared;
        let warnings = self.publish(&findings, index);
        match model.zip(recording).filter(|_| !findings.has_errors()) {
            Some((model, recording)) => Ok(Clip { model, recording, warnings, resolved }),
            None => Err(warnings),
        }
    }

    /// Like a bake, with `simulate` standing in for the simulate stage of each try.
    pub(crate) fn simulate_by(
        &self,
        index: u64,
        simulate: impl FnMut(&mut Model, &mut Findings) -> Option<Recording>,
        stop: &AtomicBool,
    ) -> (Prepared, Option<Recording>) {
        first_valid_try(|redraws| self.prepare_again(index, redraws, stop), simulate, stop)
    }
}

impl Prepared {
    /// How many times it may be drawn. A resolved scene has nothing left to draw.
    pub fn most_tries(&self) -> u64 {
        let settings = &self.scene.settings;
        settings
            .require
            .as_ref()
            .filter(|_| settings.resolved.is_none())
            .map_or(1, |require| require.most_tries())
    }
}

/// The first try that is valid, or else the last, whose findings then hold errors. Under `require`,
/// one that cannot be placed or that blows up is drawn again as well.
pub(crate) fn draw_until_valid(
    prepare: impl Fn(u64) -> Prepared,
    stop: &AtomicBool,
    progress: &(dyn Fn(f64) + Sync),
) -> (Prepared, Option<Recording>) {
    let record = |model: &mut Model, findings: &mut Findings| {
        record_with_progress(model, stop, progress, findings)
    };
    first_valid_try(prepare, record, stop)
}

fn first_valid_try(
    prepare: impl Fn(u64) -> Prepared,
    mut simulate: impl FnMut(&mut Model, &mut Findings) -> Option<Recording>,
    stop: &AtomicBool,
) -> (Prepared, Option<Recording>) {
    let mut redraws = 0;
    let mut tries = None;
    loop {
        let mut prepared = prepare(redraws);
        let tries = *tries.get_or_insert(prepared.most_tries());
        let Prepared { model, findings, scene, .. } = &mut prepared;
        let recording = model.as_mut().and_then(|model| simulate(model, findings));
        let require = scene.settings.require.as_ref();
        if let (Some(model), Some(recording), Some(require)) = (&model, &recording, require) {
            let misses = recording
                .quality
                .misses(require)
                .into_iter()
                .chain(recording.missed_outcomes(model, require));
            misses.for_each(|miss| findings.push(miss));
        }
        redraws += 1;
        let may_pass = findings.has_errors() && findings.errors().all(|error| error.by_chance);
        if !may_pass || redraws >= tries || stop.load(Ordering::Relaxed) {
            return (prepared, recording);
        }
    }
}
