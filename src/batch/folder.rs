//! The output folder, with a folder for each variant.
//!
//! A variant's folder appears whole or not at all, what is already there is not made again, and
//! nothing is deleted that simkiln did not write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::mpsc::SyncSender;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fs, io};

use super::classes::Classes;
use super::commit::{Finished, while_committing};
use super::manifest::{self, folder_of, variants_in};
use super::mixing::Neighbours;
use super::options::Indices;
use super::report::Status;
use super::resume::{Resumer, Work};
use super::schedule::Workers;
use super::staging::{self, replace_file};
use super::variant::{Outcome, VariantBake};
use super::{BakeError, Batch, Progress, Summary, file};
use crate::export;
use crate::pipeline::{PROJECT_FILE, Prepared, Project};

/// A bake under way.
struct Folder<'a> {
    batch: &'a Batch<'a>,
    output: &'a Path,
    seed: u64,
    /// For each variant that was there at the start.
    work: &'a BTreeMap<u64, Work>,
    /// Set once `simkiln.json` is up to date.
    project: OnceLock<Result<(), BakeError>>,
    tally: Mutex<Tally>,
}

struct Tally {
    summary: Summary,
    classes: Classes,
    neighbours: Neighbours,
}

/// `sample` is any variant that compiles.
pub(super) fn bake(
    batch: &Batch,
    workers: &Workers,
    sample: Prepared,
    indices: &Indices,
    output: &Path,
) -> Result<Summary, BakeError> {
    file::check_folder_name(output)?;
    manifest::check(output, &sample.formats(batch.formats.as_deref()))?;
    let (seed, inputs) = (sample.resolved.key.seed, batch.file.input_digests(&sample));
    let Prepared { findings, index: sample_index, .. } = { sample };

    // Every clash is found before the first write.
    let there = variants_in(output);
    let work = &work_among(batch, workers, output, &there, indices)?;
    let is_done = |index: &u64| matches!(work.get(index), Some(Work::Nothing));
    let is_kept = |index: &u64| {
        !indices.contains(*index)
            || work.get(index).is_some_and(|work| !matches!(work, Work::Bake { .. }))
    };
    let kept: Vec<u64> = there.iter().copied().filter(is_kept).collect();
    let adds_variants =
        kept.iter().filter(|&&index| indices.contains(index)).count() as u64 != indices.count;
    let mut neighbours = Neighbours::default();
    if adds_variants && !batch.is_stopped() {
        neighbours = Neighbours::survey(batch, output, &kept, |index| indices.contains(index));
        neighbours.compare_inputs(&inputs);
    }
    if batch.options.strict {
        neighbours.refuse(output)?;
    }
    neighbours.warn(batch, output);
    if is_done(&sample_index) {
        batch.tell(&findings, sample_index);
    }

    fs::create_dir_all(output).map_err(|error| BakeError::write(output, &error))?;
    staging::sweep(output, |name| name.parse().is_ok_and(|index| indices.contains(index)));
    let skipped = work.keys().filter(|index| is_done(index)).count() as u64;
    let summary = Summary { output: output.to_owned(), skipped, ..Summary::default() };
    let tally = Mutex::new(Tally { summary, classes: Classes::default(), neighbours });
    let folder = Folder { batch, output, seed, work, project: OnceLock::new(), tally };
    let is_linked = export::opens_with(&output.join(PROJECT_FILE), Project::OPENING) == Some(true);
    if is_linked || !batch.options.keep_manifest && manifest::names_relative_inputs(output, &kept) {
        folder.link_to_the_scene()?;
    }
    (batch.progress)(Progress::Started(indices.count));
    (0..skipped).for_each(|_| (batch.progress)(Progress::Advanced));
    let left = indices.iter().filter(|index| !is_done(index));
    let finished = while_committing(output, |committer| {
        workers.run(left, indices.count - skipped, |index| folder.bake_variant(index, &committer))
    });

    let Tally { summary, mut neighbours, .. } =
        folder.tally.into_inner().unwrap_or_else(PoisonError::into_inner);
    if !neighbours.are_of_another_dataset() && summary.baked > 0 && !batch.is_stopped() {
        // Shards that start together find the folder empty.
        let is_newcomer = |index: &u64| !there.contains(index) && !indices.contains(*index);
        let newcomers: Vec<u64> = variants_in(output).into_iter().filter(is_newcomer).collect();
        neighbours = Neighbours::survey(batch, output, &newcomers, |_| false);
        neighbours.compare_inputs(&inputs);
        neighbours.warn(batch, output);
    }
    let listed = (!batch.options.keep_manifest).then(|| manifest::index_with_warnings(output));
    finished?;
    if let Some((_, warnings)) = listed.transpose()?.filter(|(_, it)| !it.messages().is_empty()) {
        (batch.progress)(Progress::Messages(&warnings));
    }
    Ok(summary.close(indices.count))
}

/// What is left to do for those of `indices` that are `there`.
fn work_among(
    batch: &Batch,
    workers: &Workers,
    output: &Path,
    there: &BTreeSet<u64>,
    indices: &Indices,
) -> Result<BTreeMap<u64, Work>, BakeError> {
    let (resumer, all) = (Resumer::new(batch, output), Mutex::new(BTreeMap::new()));
    let asked: Vec<u64> = there.iter().copied().filter(|&index| indices.contains(index)).collect();
    workers.run(asked.iter().copied(), asked.len() as u64, |index| {
        let work = batch.guarded(index, || resumer.work_for(index));
        let work = work.unwrap_or(Ok(Work::Bake { keeping: Vec::new() }))?;
        all.lock().unwrap_or_else(PoisonError::into_inner).insert(index, work);
        Ok(())
    })?;
    Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
}

impl Folder<'_> {
    fn bake_variant(&self, index: u64, committer: &SyncSender<Finished>) -> Result<(), BakeError> {
        let tally = || self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = folder_of(self.output, index);
        match VariantBake::new(self.batch, index, folder, self.work.get(&index)).run(self.seed)? {
            Outcome::Stopped => return Ok(()),
            Outcome::FailedAndKept => tally().summary.failed.push(index),
            Outcome::Staged(finished) => {
                let report = finished.report.clone();
                if report.has_relative_inputs() {
                    self.link_to_the_scene()?;
                }
                // The committer's own error is the one that is given.
                let ended = |_| BakeError::write(self.output, &io::ErrorKind::BrokenPipe.into());
                committer.send(*finished).map_err(ended)?;
                let Tally { summary, classes, neighbours } = &mut *tally();
                classes.add(&report)?;
                neighbours.compare_inputs(&report.inputs);
                neighbours.warn(self.batch, self.output);
                match report.quality.filter(|_| report.status == Status::Ok) {
                    Some(quality) => {
                        summary.add_baked(index, &quality, &report.skins, report.tries)
                    }
                    None => summary.failed.push(index),
                }
            }
        }
        (self.batch.progress)(Progress::Advanced);
        Ok(())
    }

    /// Brings `simkiln.json` up to date, unless it leads to the scene of another dataset.
    fn link_to_the_scene(&self) -> Result<(), BakeError> {
        let write = || {
            let (old, new) =
                (Project::read(self.output), Project::of(self.batch.file, self.output));
            let tally = self.tally.lock().unwrap_or_else(PoisonError::into_inner);
            let is_anothers = tally.neighbours.are_of_another_dataset();
            if old.is_some_and(|old| is_anothers || old.scene_folder == new.scene_folder) {
                return Ok(());
            }
            let path = self.output.join(PROJECT_FILE);
            if export::opens_with(&path, Project::OPENING) == Some(false) {
                return Err(BakeError::not_ours(&path));
            }
            replace_file(&path, |partial| fs::write(partial, new.to_json()))
        };
        self.project.get_or_init(write).clone()
    }
}
