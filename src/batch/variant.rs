//! Baking one variant of a folder, up to the point where it can be committed.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::checksums::{self, Checksum};
use super::commit::Finished;
use super::report::{self, REPORT_FILE, RESOLVED_FILE, Report, TwinDetails, TwinSummary};
use super::resume::Work;
use super::staging::Staged;
use super::{BakeError, Batch, PANICKED, twins};
use crate::animated::AnimatedScene;
use crate::export::{self, SkinFits};
use crate::format::Format;
use crate::pipeline::{Prepared, Twin};
use crate::recording::Recording;

pub(super) enum Outcome {
    /// It has a report, which says whether it failed.
    Staged(Box<Finished>),
    /// It failed, and the results that its folder holds stay as they are.
    FailedAndKept,
    Stopped,
}

pub(super) struct VariantBake<'a> {
    batch: &'a Batch<'a>,
    index: u64,
    folder: PathBuf,
    /// The formats that it has or had, which it keeps whether or not they are asked for.
    kept_formats: &'a [Format],
    /// Its report, if its files stay and others join them.
    extended: Option<Report>,
    /// Whether any of its tries read more than the scene's text.
    reads_files: Cell<bool>,
}

impl<'a> VariantBake<'a> {
    pub fn new(batch: &'a Batch<'a>, index: u64, folder: PathBuf, work: Option<&'a Work>) -> Self {
        let (kept_formats, extended): (&[Format], _) = match work {
            Some(Work::AddFormats { present }) => (present, Report::read(&folder)),
            Some(Work::Bake { keeping }) => (keeping, None),
            Some(Work::Nothing) | None => (&[], None),
        };
        let earlier_tries_may = |old: &Report| old.tries > 1 && old.recipe.is_none();
        let reads_files = Cell::new(extended.as_ref().is_some_and(earlier_tries_may));
        VariantBake { batch, index, folder, kept_formats, extended, reads_files }
    }

    /// `seed` is for the report of a variant that panics.
    pub fn run(&self, seed: u64) -> Result<Outcome, BakeError> {
        let give_up = || match self.kept_formats {
            [] => self.stage(|_| Ok((Report::of_failure(self.index, seed, PANICKED), Vec::new()))),
            _ => Ok(Outcome::FailedAndKept),
        };
        match self.batch.guarded(self.index, || self.bake()).unwrap_or_else(give_up) {
            Err(_) if self.batch.is_stopped() => Ok(Outcome::Stopped),
            outcome => outcome.map_err(|error| BakeError::write(&self.folder, &error)),
        }
    }

    fn bake(&self) -> io::Result<Outcome> {
        let prepare = |redraws| {
            let redraws = self.extended.as_ref().map_or(redraws, |old| old.tries.saturating_sub(1));
            let mut prepared =
                self.batch.file.prepare_again(self.index, redraws, &self.batch.options.stop);
            prepared.check_options(Some(&self.formats(&prepared)), self.batch.options.strict);
            self.reads_files.set(self.reads_files.get() || prepared.reads_files());
            prepared
        };
        let Some((mut prepared, recording)) =
            self.batch.simulate(self.index, prepare, self.kept_formats)
        else {
            return Ok(Outcome::Stopped);
        };
        let formats = self.formats(&prepared);
        let twins = self.batch.simulate_twins(&mut prepared, &formats);
        if prepared.findings.has_errors() && self.batch.is_stopped() {
            return Ok(Outcome::Stopped);
        }
        self.batch.tell(&prepared.findings, self.index);
        self.reads_files
            .set(self.reads_files.get() || twins.iter().any(|twin| twin.prepared.reads_files()));
        if prepared.findings.has_errors() && !self.kept_formats.is_empty() {
            return Ok(Outcome::FailedAndKept);
        }
        self.stage(|partial| self.fill(partial, &prepared, recording.as_ref(), &twins))
    }

    fn formats(&self, prepared: &Prepared) -> Vec<Format> {
        self.batch.formats_with(prepared, self.kept_formats)
    }

    /// `fill` writes all but the report, and gives that and the names of what it wrote.
    fn stage(
        &self,
        fill: impl FnOnce(&Path) -> io::Result<(Report, Vec<String>)>,
    ) -> io::Result<Outcome> {
        let staged = Staged::beside(&self.folder)?;
        let (report, new_files) = fill(&staged.path)?;
        report.write(&staged.path.join(REPORT_FILE))?;
        let folder = self.folder.clone();
        Ok(Outcome::Staged(Box::new(Finished { staged, folder, report, new_files })))
    }

    fn fill(
        &self,
        partial: &Path,
        prepared: &Prepared,
        recording: Option<&Recording>,
        twins: &[Twin],
    ) -> io::Result<(Report, Vec<String>)> {
        let formats = self.formats(prepared);
        let mut report = self.write_clip(partial, None, prepared, recording, &formats)?;
        if let Some(recording) = recording.filter(|_| !prepared.findings.has_errors()) {
            for twin in twins {
                self.add_twin(partial, twin, (prepared, recording), &mut report)?;
            }
        }
        report.files = export::in_listed_order(report.files.into_iter());
        report.first_draws = (report.tries > 1).then(|| self.batch.file.draws(self.index));
        report.recipe = self.recipe(prepared, &report);
        let is_new = |(name, checksum): &(&String, &Checksum)| {
            self.extended.as_ref().is_none_or(|old| old.checksums.get(*name) != Some(checksum))
        };
        let new_files =
            report.checksums.iter().filter(is_new).map(|(name, _)| name.clone()).collect();
        Ok((report, new_files))
    }

    /// Writes its folder, and lists that in the original's report.
    fn add_twin(
        &self,
        partial: &Path,
        twin: &Twin,
        (original, recording): (&Prepared, &Recording),
        report: &mut Report,
    ) -> io::Result<()> {
        let prefix = twins::prefix(&twin.name);
        let folder = partial.join(&prefix);
        fs::create_dir_all(&folder)?;
        let mut own = self.write_clip(
            &folder,
            Some(&twin.name),
            &twin.prepared,
            twin.recording.as_ref(),
            &self.formats(original),
        )?;
        own.as_twin = Some(TwinDetails {
            twin: twin.name.clone(),
            changes: serde_json::json!(twin.changes),
            not_kept: twin.not_kept.clone(),
            departures: twin.departures(original, recording)?,
        });
        own.write(&folder.join(REPORT_FILE))?;
        own.checksums.insert(REPORT_FILE.to_owned(), Checksum::of(&folder.join(REPORT_FILE))?);
        for (name, checksum) in own.checksums {
            report.files.push(format!("{prefix}{name}"));
            report.checksums.insert(format!("{prefix}{name}"), checksum);
        }
        report.inputs.extend(own.inputs);
        report.classes.extend(own.classes);
        report.twins.insert(
            twin.name.to_string(),
            TwinSummary { outcomes: own.outcomes, kept: twin.not_kept.is_empty() },
        );
        Ok(())
    }

    /// Writes all but the report of the variant itself, or of a twin, and gives that.
    fn write_clip(
        &self,
        folder: &Path,
        twin: Option<&str>,
        prepared: &Prepared,
        recording: Option<&Recording>,
        formats: &[Format],
    ) -> io::Result<Report> {
        let file = self.batch.file;
        let (mut written, mut classes) = (vec![RESOLVED_FILE.to_owned()], BTreeMap::new());
        let mut skins = self.stored_skins(twin);
        if let Some((model, recording)) =
            prepared.model.as_ref().zip(recording).filter(|_| !prepared.findings.has_errors())
        {
            let scene = AnimatedScene::new(model, recording);
            let present = if self.extended.is_some() { self.kept_formats } else { &[] };
            let (stop, progress) =
                (&self.batch.options.stop, self.batch.working(self.index, "rendering"));
            let (files, fits) =
                export::write_folder(formats, present, &scene, folder, stop, &progress)?;
            self.batch.tell(&export::spare_bones(&scene.summary, &fits), self.index);
            written.extend(files);
            skins.extend(fits);
            if export::has_class_ids(formats) {
                classes = scene.summary.classes();
            }
        }
        let resolved_yaml = file.resolved_yaml(prepared);
        fs::write(folder.join(RESOLVED_FILE), &resolved_yaml)?;

        let Report { files: old_files, mut checksums, .. } =
            self.extended.as_ref().map(|old| old.files_of(twin)).unwrap_or_default();
        checksums.extend(checksums::of_files(folder, &written)?);
        let files = export::in_listed_order(written.into_iter().chain(old_files));
        let fingerprint = report::fingerprint(&resolved_yaml, prepared, formats);
        Ok(Report {
            formats: formats.iter().map(|format| format.name().to_owned()).collect(),
            inputs: file.input_digests(prepared),
            checksums,
            classes,
            skins,
            ..Report::new(prepared, recording, fingerprint, files)
        })
    }

    /// Those of the files that stay, of the variant itself or of a twin.
    fn stored_skins(&self, twin: Option<&str>) -> SkinFits {
        let stored = self.extended.as_ref().and_then(|own| match twin {
            Some(twin) => Some(Report::read(&self.folder.join(twins::prefix(twin)))?.skins),
            None => Some(own.skins.clone()),
        });
        stored.unwrap_or_default()
    }

    /// `None` if the report does not list all that the variant depends on. One with warnings has
    /// none either, so that resuming compiles it and gives them again.
    fn recipe(&self, prepared: &Prepared, report: &Report) -> Option<String> {
        let lists_its_files = report.tries == 1 && !report.inputs.is_empty();
        let (formats, asked) = (self.formats(prepared), self.batch.formats.as_deref());
        let asked = if formats == prepared.formats(asked) { asked } else { Some(&formats[..]) };
        (report.warnings.is_empty() && (lists_its_files || !self.reads_files.get()))
            .then(|| report::recipe(self.batch.file, asked))
    }
}
