//! Baking many variants: which ones, on how many threads, and into what.

mod check;
mod checksums;
mod classes;
mod commit;
mod condition;
mod converge;
mod difference;
mod file;
mod file_list;
mod folder;
mod manifest;
mod mixing;
mod options;
mod pack;
mod preview;
mod report;
mod resume;
mod row;
mod schedule;
mod staging;
mod stats;
mod summary;
mod sync;
mod twins;
mod variant;
mod verify;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

pub use check::{Checked, check};
pub use converge::{Agreement, Comparison, Convergence, converge};
pub use manifest::{index, index_with_warnings};
pub use options::{Options, Shard, VariantList, Variants};
pub use pack::{PackOptions, Packed, pack};
pub use preview::{PreviewOptions, Previewed, preview};
pub use stats::{Statistics, StatsOptions, stats};
pub use summary::{Summary, Worst};
pub use verify::{Damage, Verified, verify};

use crate::animated::AnimatedScene;
use crate::diag::{Diagnostic, Diagnostics, Findings, PANICKED, Severity, Span};
use crate::export;
use crate::format::Format;
use crate::pipeline::{Prepared, SceneFile, draw_until_valid};
use crate::recording::Recording;
use options::Indices;

/// What a bake tells of as it runs. It may come from any thread.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// This many variants are about to be baked, or pictures drawn.
    Started(u64),
    /// Messages that have not been given before.
    Messages(&'a Diagnostics),
    /// One more variant is done with, whether it was baked, failed or was already there.
    Advanced,
    /// A variant has got one frame further.
    #[non_exhaustive]
    Working {
        /// Its index.
        variant: u64,
        /// `simulating` or `rendering`.
        stage: &'static str,
        /// How much of that stage is done, from 0 to 1.
        share: f64,
    },
}

/// Why a bake stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BakeError {
    /// The scene or the options are at fault. Nothing was written.
    Input(Diagnostics),
    /// A file could not be written. The variants that were finished are whole.
    Write(Diagnostics),
}

impl BakeError {
    /// The messages.
    pub fn diagnostics(&self) -> &Diagnostics {
        let (BakeError::Input(diagnostics) | BakeError::Write(diagnostics)) = self;
        diagnostics
    }

    fn input(message: String, hint: &str) -> BakeError {
        BakeError::Input(Diagnostics::error(message, hint))
    }

    fn not_ours(path: &Path) -> BakeError {
        BakeError::in_the_way(path, "bake into another folder")
    }

    /// `instead` is what the user can do besides moving the file.
    fn in_the_way(path: &Path, instead: &str) -> BakeError {
        let text = format!("`{}` is in the way, and simkiln did not write it", path.display());
        BakeError::input(text, &format!("move it, or {instead}"))
    }

    fn write(path: &Path, error: &io::Error) -> BakeError {
        let hint =
            "check that the folder may be written to and that the disk has room, then run again";
        BakeError::Write(Diagnostics::error(
            format!("cannot write `{}`: {error}", path.display()),
            hint,
        ))
    }
}

impl std::fmt::Display for BakeError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.diagnostics().fmt(f)
    }
}

impl std::error::Error for BakeError {}

/// Simulates a scene's variants and writes them to a folder, or one of them to a file.
///
/// A variant that fails is reported and the rest go on. The bytes written do not depend on the
/// number of threads, or on which other variants are asked for.
///
/// # Errors
/// When no variant can be made, or a write fails.
pub fn bake(
    file: &SceneFile,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Summary, BakeError> {
    if let Some(condition) = &options.condition {
        return condition::bake(file, options, condition, progress);
    }
    let mut batch =
        Batch { file, options, formats: options.formats.clone(), progress, told: Mutex::default() };
    let single = options
        .output
        .as_deref()
        .and_then(|output| export::single_file_format(output, options.formats.as_deref()));
    batch.formats = batch.formats.take().or(single.map(|format| vec![format]));
    let (sample, indices) = batch.first_sound_variant(single.is_some())?;
    let output = options.output.clone().unwrap_or_else(|| file.default_output(&sample.scene));
    let formats = sample.formats(batch.formats.as_deref());
    let workers = schedule::Workers::new(options, sample.memory(&formats));
    match export::single_file_format(&output, options.formats.as_deref()) {
        Some(format) => workers.run_one(|| file::bake(&batch, sample, &output, format)),
        None => folder::bake(&batch, &workers, sample, &indices, &output),
    }
}

/// What the variants of one bake share.
struct Batch<'a> {
    file: &'a SceneFile,
    options: &'a Options,
    formats: Option<Vec<Format>>,
    progress: &'a (dyn Fn(Progress) + Sync),
    /// What has been said, so that a thousand variants do not repeat one warning.
    told: Mutex<Findings>,
}

impl Batch<'_> {
    fn prepare(&self, index: u64, redraws: u64) -> Prepared {
        let mut prepared = self.file.prepare_again(index, redraws, &self.options.stop);
        prepared.check_options(self.formats.as_deref(), self.options.strict);
        prepared
    }

    fn prepare_with_twins(&self, index: u64, redraws: u64) -> Prepared {
        let mut prepared = self.prepare(index, redraws);
        self.file.check_twins(&mut prepared, self.formats.as_deref(), &self.options.stop);
        prepared
    }

    /// Shows that the input is sound before anything is written, by finding a variant that compiles.
    fn first_sound_variant(&self, only_the_first: bool) -> Result<(Prepared, Indices), BakeError> {
        // A mistake may depend on a draw in ways that are not traced, so a few tries are always made.
        const TRIES: [usize; 2] = [8, 1000];
        let first = self.prepare_with_twins(self.options.first_index(), 0);
        let indices = self.options.indices(first.variant_count());
        if first.model.is_some() {
            return Ok((first, indices));
        }
        let is_by_chance = first.findings.errors().all(|error| error.by_chance);
        let tries = if only_the_first { 0 } else { TRIES[usize::from(is_by_chance)] };
        if is_by_chance && tries > 0 && first.most_tries() == 1 && indices.contains(first.index) {
            // This variant fails whatever the others do, and trying those can take long.
            self.tell(&first.findings, first.index);
        }
        // A few variants that all fail by chance are no proof that the scene is at fault.
        let is_part = matches!(self.options.variants, Variants::Between(..))
            || self.options.shard.is_some()
            || self.options.list.is_some();
        let others = indices.iter().skip(1).chain((0..).take_while(|_| is_part && is_by_chance));
        let redraws = (1..first.most_tries()).take(TRIES[usize::from(is_by_chance)]);
        let again = redraws.map(|redraws| self.prepare_with_twins(first.index, redraws));
        let others = again.chain(others.take(tries).map(|index| self.prepare_with_twins(index, 0)));
        let sound = others.take_while(|_| !self.is_stopped()).find(|other| other.model.is_some());
        match sound {
            Some(sound) => Ok((sound, indices)),
            None => Err(BakeError::Input(self.file.publish(&first.findings, first.index))),
        }
    }

    fn refuse_to_replace_an_input(&self, output: &Path) -> Result<(), BakeError> {
        let Ok(target) = std::fs::canonicalize(output) else { return Ok(()) };
        if self
            .file
            .inputs()
            .iter()
            .any(|path| std::fs::canonicalize(path).is_ok_and(|input| input == target))
        {
            let text =
                format!("`{}` is one of the files that the scene is made from", output.display());
            return Err(BakeError::input(text, "give the result another name"));
        }
        Ok(())
    }

    fn is_stopped(&self) -> bool {
        self.options.stop.load(Ordering::Relaxed)
    }

    /// The formats that are asked for and those that the variant keeps, in order.
    fn formats_with(&self, prepared: &Prepared, kept: &[Format]) -> Vec<Format> {
        prepared.formats(Some(&[&prepared.formats(self.formats.as_deref()), kept].concat()))
    }

    fn working(&self, variant: u64, stage: &'static str) -> impl Fn(f64) + Sync {
        move |share| (self.progress)(Progress::Working { variant, stage, share })
    }

    /// The variant's last try, and its recording if it ran to its end. It has failed if its findings
    /// hold errors. `None` if the bake was stopped first.
    fn simulate(
        &self,
        index: u64,
        prepare: impl Fn(u64) -> Prepared,
        kept_formats: &[Format],
    ) -> Option<(Prepared, Option<Recording>)> {
        let progress = self.working(index, "simulating");
        let prepare = |redraws| {
            let prepared = prepare(redraws);
            // Simulating can take hours. What only this try's draws cause waits until it is kept.
            if prepared.model.is_some() {
                let is_sure = |it: &&Diagnostic| prepared.most_tries() == 1 || !it.by_chance;
                self.tell(&prepared.findings.iter().filter(is_sure).cloned().collect(), index);
            }
            prepared
        };
        let (mut prepared, recording) = draw_until_valid(prepare, &self.options.stop, &progress);
        if self.is_stopped() && prepared.findings.has_errors() {
            return None;
        }
        let formats = self.formats_with(&prepared, kept_formats);
        if let Some((model, recording)) = prepared.model.as_ref().zip(recording.as_ref()) {
            export::check_result(
                &formats,
                &AnimatedScene::new(model, recording),
                &mut prepared.findings,
            );
        }
        if self.options.strict {
            prepared.findings = prepared.findings.regraded(Severity::Warning, Severity::Error);
        }
        self.tell(&prepared.findings, prepared.index);
        Some((prepared, recording))
    }

    /// A panic fails only its own variant.
    fn guarded<T>(&self, index: u64, work: impl FnOnce() -> T) -> Option<T> {
        let tell = |_: &_| {
            let error = Diagnostic::error(Span::Nowhere, PANICKED);
            self.tell(&error.hint("please report this, with the scene").by_chance().into(), index);
        };
        catch_unwind(AssertUnwindSafe(work)).inspect_err(tell).ok()
    }

    fn tell(&self, findings: &Findings, index: u64) {
        let new = self.told.lock().unwrap_or_else(PoisonError::into_inner).absorb(findings);
        if new.iter().next().is_some() {
            (self.progress)(Progress::Messages(&self.file.publish(&new, index)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `nodes` is one file in `export/writers` and one row in `format.rs`, and nothing else knows it.
    #[test]
    fn a_new_writer_is_asked_for_estimated_baked_listed_and_resumed_like_any_other() {
        let text = "
            simulation_time: 1
            gravity: 2
            outputs: [nodes]
            ball: {type: geometry, subtype: sphere, physics: rigidbody, transform_operators: [translate: [9, 0, 0]]}
            heap: {type: geometry, subtype: pyramid, pyramid_size: 1}";
        let scene = SceneFile::from_text("scene.yaml", text, &[]).unwrap();
        let estimate = |outputs: &str| {
            let text = text.replace("[nodes]", outputs);
            let scene = SceneFile::from_text("scene.yaml", &text, &[]).unwrap();
            check(&scene, &Options::default()).overview.unwrap().output_bytes
        };
        // Its 120 bytes, and 40 for its longer name in `resolved.yaml`.
        assert_eq!(estimate("[npz, nodes]") - estimate("[npz, npz]"), 120 + 40);

        let folder = tempfile::tempdir().unwrap();
        let bake_to = |name: &str| {
            let options = Options { output: Some(folder.path().join(name)), ..Options::default() };
            bake(&scene, &options, &|_| ()).unwrap()
        };
        let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!([bake_to("out").skipped, bake_to("out").skipped], [0, 1]);
        let list = read("out/000000/nodes.txt");
        let lines: Vec<&str> = list.lines().collect();
        assert_eq!([lines[0], lines[2]], ["/ball -1.00", "/heap 0.00"]);
        assert!(lines[1].starts_with("heap/heap"), "{list}");
        assert!(read("out/manifest.jsonl").contains("nodes.txt"));
        bake_to("one.nodes");
        assert_eq!(read("one.nodes"), list);
    }
}
