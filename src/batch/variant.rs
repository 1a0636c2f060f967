//! Baking one variant of a folder, up to the point where it can be committed.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::commit::Finished;
use super::report::{self, REPORT_FILE, RESOLVED_FILE, Report};
use super::resume::Work;
use super::staging::Staged;
use super::{BakeError, Batch, PANICKED, checksums};
use crate::animated::AnimatedScene;
use crate::export;
use crate::format::Format;
use crate::pipeline::Prepared;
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
            let mut prepared = self.batch.file.prepare_again(self.index, redraws);
            prepared.check_options(Some(&self.formats(&prepared)), self.batch.options.strict);
            self.reads_files.set(self.reads_files.get() || prepared.reads_files());
            prepared
        };
        match self.batch.simulate(self.index, prepare, self.kept_formats) {
            None => Ok(Outcome::Stopped),
            Some((prepared, _))
                if prepared.findings.has_errors() && !self.kept_formats.is_empty() =>
            {
                Ok(Outcome::FailedAndKept)
            }
            Some((prepared, recording)) => {
                self.stage(|partial| self.fill(partial, &prepared, recording.as_ref()))
            }
        }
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
    ) -> io::Result<(Report, Vec<String>)> {
        let (file, formats) = (self.batch.file, self.formats(prepared));
        let (mut written, mut classes) = (vec![RESOLVED_FILE.to_owned()], BTreeMap::new());
        if let Some((model, recording)) =
            prepared.model.as_ref().zip(recording).filter(|_| !prepared.findings.has_errors())
        {
            let scene = AnimatedScene::new(model, recording);
            let present = if self.extended.is_some() { self.kept_formats } else { &[] };
            let (stop, progress) =
                (&self.batch.options.stop, self.batch.working(self.index, "rendering"));
            written
                .extend(export::write_folder(&formats, present, &scene, partial, stop, &progress)?);
            if export::has_class_ids(&formats) {
                classes = scene.summary.classes();
            }
        }
        let resolved_yaml = file.resolved_yaml(prepared);
        fs::write(partial.join(RESOLVED_FILE), &resolved_yaml)?;

        let mut checksums =
            self.extended.as_ref().map(|old| old.checksums.clone()).unwrap_or_default();
        let mut new = checksums::of_files(partial, &written)?;
        new.retain(|name, checksum| checksums.get(name) != Some(checksum));
        let new_files = new.keys().cloned().collect();
        checksums.extend(new);
        let old_files = self.extended.iter().flat_map(|old| old.files.iter().cloned());
        let files = export::in_listed_order(written.into_iter().chain(old_files));

        let fingerprint = report::fingerprint(&resolved_yaml, prepared, &formats);
        let mut report = Report {
            formats: formats.iter().map(|format| format.name().to_owned()).collect(),
            inputs: file.input_digests(prepared),
            checksums,
            classes,
            ..Report::new(prepared, recording, fingerprint, files)
        };
        report.recipe = self.recipe(prepared, &report);
        Ok((report, new_files))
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
