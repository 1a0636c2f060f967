//! The output folder, with a folder for each variant.
//!
//! A variant's folder appears whole or not at all, what is already there is not made again, and
//! nothing is deleted that simkiln did not write.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use super::classes::Classes;
use super::manifest::{self, folder_of, variants_in};
use super::options::Indices;
use super::report::{self, REPORT_FILE, RESOLVED_FILE, Report, Status};
use super::schedule::Workers;
use super::staging::{self, Staged};
use super::{BakeError, Batch, PANICKED, Progress, Summary, file, versions};
use crate::animated::{AnimatedScene, SceneSummary};
use crate::export;
use crate::format::Format;
use crate::pipeline::Prepared;
use crate::recording::Recording;
use crate::yaml;

struct Folder<'a> {
    batch: &'a Batch<'a>,
    output: &'a Path,
    recipe: String,
    seed: u64,
}

/// `sample` is any variant that compiles.
pub(super) fn bake(
    batch: &Batch,
    workers: &Workers,
    sample: Prepared,
    indices: Indices,
    output: &Path,
) -> Result<Summary, BakeError> {
    file::check_folder_name(output)?;
    manifest::check(output, &sample.formats(batch.formats.as_deref()))?;
    let recipe = report::recipe(batch.file, batch.formats.as_deref());
    let folder = Folder { batch, output, recipe, seed: sample.resolved.key.seed };
    let Prepared { findings, index: sample_index, .. } = { sample };
    // Every clash is found before the first write.
    let done = folder.finished_among(indices, workers)?;
    versions::check(batch, output, indices, &done)?;

    if done.contains(&sample_index) {
        batch.tell(&findings, sample_index);
    }

    fs::create_dir_all(output).map_err(|error| BakeError::write(output, &error))?;
    staging::sweep(output, |name| name.parse().is_ok_and(|index| indices.contains(index)));
    (batch.progress)(Progress::Started(indices.count));
    done.iter().for_each(|_| (batch.progress)(Progress::Advanced));
    let summary = Mutex::new(Summary {
        output: output.to_owned(),
        skipped: done.len() as u64,
        ..Summary::default()
    });
    let classes = Mutex::new(Classes::default());
    let left = indices.iter().filter(|index| !done.contains(index));
    let finished = workers.run(left, indices.count - done.len() as u64, |index| {
        let Some(report) = folder.bake_variant(index)? else { return Ok(()) };
        classes.lock().unwrap_or_else(PoisonError::into_inner).add(&report)?;
        let mut summary = summary.lock().unwrap_or_else(PoisonError::into_inner);
        match report.quality.filter(|_| report.status == Status::Ok) {
            Some(quality) => summary.add_baked(index, &quality, report.tries),
            None => summary.failed.push(index),
        }
        (batch.progress)(Progress::Advanced);
        Ok(())
    });
    finished.and(if batch.options.keep_manifest { Ok(0) } else { manifest::index(output) })?;
    Ok(summary.into_inner().unwrap_or_else(PoisonError::into_inner).close(indices.count))
}

impl Folder<'_> {
    fn finished_among(
        &self,
        indices: Indices,
        workers: &Workers,
    ) -> Result<BTreeSet<u64>, BakeError> {
        let done = Mutex::new(BTreeSet::new());
        let there: Vec<u64> =
            variants_in(self.output).into_iter().filter(|&index| indices.contains(index)).collect();
        workers.run(there.iter().copied(), there.len() as u64, |index| {
            if self.batch.guarded(index, || self.is_done(index)).unwrap_or(Ok(false))? {
                done.lock().unwrap_or_else(PoisonError::into_inner).insert(index);
            }
            Ok(())
        })?;
        Ok(done.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// A variant's formats, its `resolved.yaml`, and its fingerprint.
    fn describe(&self, prepared: &Prepared) -> (Vec<Format>, String, String) {
        let formats = prepared.formats(self.batch.formats.as_deref());
        let resolved_yaml = yaml::to_yaml(&self.batch.file.standalone(prepared));
        let fingerprint = report::fingerprint(&resolved_yaml, prepared, &formats);
        (formats, resolved_yaml, fingerprint)
    }

    /// Whether its folder already holds a variant. An error if the folder holds what must be kept.
    fn is_done(&self, index: u64) -> Result<bool, BakeError> {
        let folder = folder_of(self.output, index);
        let old = Report::read(&folder);
        let baked = old.as_ref().filter(|old| old.status == Status::Ok);
        let is_whole = |old: &Report| old.files.iter().all(|name| folder.join(name).is_file());
        if baked.is_some_and(|old| {
            old.variant == index && old.recipe.as_ref() == Some(&self.recipe) && is_whole(old)
        }) {
            return Ok(true);
        }
        let prepared =
            self.batch.prepare(index, baked.map_or(0, |old| old.tries.saturating_sub(1)));
        let (formats, _, fingerprint) = self.describe(&prepared);
        let ours: BTreeSet<&str> = old
            .iter()
            .flat_map(|old| old.files.iter().map(String::as_str).chain([REPORT_FILE]))
            .collect();
        let is_ours = |name: &str| ours.contains(name);
        let summary = prepared.model.as_ref().map(SceneSummary::new);
        let mut names = export::claimed_files(&formats, summary.as_ref(), &folder);
        names.extend([RESOLVED_FILE, REPORT_FILE].map(str::to_owned));
        let mut others = names.iter().filter(|name| !is_ours(name)).map(|name| folder.join(name));
        if let Some(path) =
            others.find(|path| path.exists()).or(Some(folder.clone()).filter(|path| !path.is_dir()))
        {
            return Err(BakeError::not_ours(&path));
        }
        match baked {
            Some(old) if old.fingerprint == fingerprint && prepared.model.is_some() => {
                self.batch.tell(&prepared.findings, index);
                Ok(is_whole(old))
            }
            Some(_) if !self.batch.options.overwrite => Err(BakeError::input(
                format!(
                    "`{}` holds results of another scene, or of other options",
                    folder.display()
                ),
                "add `--overwrite` to replace them, or bake into another folder with `-o`",
            )),
            _ => Ok(false),
        }
    }

    /// `None` if the bake was stopped first.
    fn bake_variant(&self, index: u64) -> Result<Option<Report>, BakeError> {
        let (folder, reads_files) = (folder_of(self.output, index), Cell::new(false));
        let prepare = |redraws| {
            let prepared = self.batch.prepare(index, redraws);
            reads_files.set(reads_files.get() || prepared.reads_files());
            prepared
        };
        let bake = || {
            let (prepared, recording) = self.batch.simulate(prepare)?;
            Some(commit(&folder, |partial| {
                self.fill(partial, &prepared, recording.as_ref(), reads_files.get())
            }))
        };
        let give_up =
            || Some(commit(&folder, |_| Ok(Report::of_failure(index, self.seed, PANICKED))));
        let written = self.batch.guarded(index, bake).unwrap_or_else(give_up);
        let is_cut_short = |result: &io::Result<_>| result.is_err() && self.batch.is_stopped();
        written
            .filter(|result| !is_cut_short(result))
            .transpose()
            .map_err(|error| BakeError::write(&folder, &error))
    }

    /// Writes all but the report, and gives that.
    fn fill(
        &self,
        partial: &Path,
        prepared: &Prepared,
        recording: Option<&Recording>,
        reads_files: bool,
    ) -> io::Result<Report> {
        let (formats, resolved_yaml, fingerprint) = self.describe(prepared);
        let (mut files, mut others, mut classes) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        if let Some((model, recording)) =
            prepared.model.as_ref().zip(recording).filter(|_| !prepared.findings.has_errors())
        {
            let scene = AnimatedScene::new(model, recording);
            let (written, companions) =
                export::write_folder(&formats, &scene, partial, &self.batch.options.stop)?;
            files = written;
            others.extend(companions);
            if export::has_class_ids(&formats) {
                classes = scene.summary.classes();
            }
        }
        others.insert(RESOLVED_FILE.to_owned(), resolved_yaml.into_bytes().into());
        others.iter().try_for_each(|(name, bytes)| fs::write(partial.join(name), bytes))?;
        files.extend(others.into_keys());
        let report = Report::new(prepared, recording, fingerprint, files);
        // One with warnings is drawn anew on resuming, so that they are given again.
        let is_plain = !reads_files && report.warnings.is_empty();
        Ok(Report { recipe: is_plain.then(|| self.recipe.clone()), classes, ..report })
    }
}

/// Fills a folder beside `folder`, and puts it in that one's place.
fn commit(folder: &Path, fill: impl FnOnce(&Path) -> io::Result<Report>) -> io::Result<Report> {
    let staged = Staged::beside(folder)?;
    let report = fill(&staged.path)?;
    report.write(&staged.path.join(REPORT_FILE))?;
    match fs::rename(&staged.path, folder) {
        Err(_) if folder.is_dir() => replace_within(folder, &staged.path, &report),
        renamed => renamed,
    }?;
    Ok(report)
}

/// Moves new files into a folder that is already there, and that may hold the user's own as well.
///
/// Until the last step its report says that it is incomplete, so a cut-short swap is never trusted.
fn replace_within(folder: &Path, partial: &Path, report: &Report) -> io::Result<()> {
    let old_files = Report::read(folder).map(|old| old.files).unwrap_or_default();
    let files = [&old_files[..], &report.files].concat();
    let marker = partial.join("incomplete.json");
    Report { status: Status::Incomplete, files, ..report.clone() }.write(&marker)?;
    fs::rename(marker, folder.join(REPORT_FILE))?;
    let kept: BTreeSet<&String> = report.files.iter().collect();
    for name in old_files.iter().filter(|name| !kept.contains(name)) {
        _ = fs::remove_file(folder.join(name));
        // Only a folder that is empty goes.
        let parents = Path::new(name).ancestors().skip(1).filter(|parent| *parent != Path::new(""));
        parents.for_each(|parent| _ = fs::remove_dir(folder.join(parent)));
    }
    report.files.iter().map(String::as_str).chain([REPORT_FILE]).try_for_each(|name| {
        let target = folder.join(name);
        fs::create_dir_all(target.parent().unwrap_or(folder))?;
        fs::rename(partial.join(name), target)
    })
}
