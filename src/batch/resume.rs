//! What is left to do for a variant whose folder is already there.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::checksums::{self, Compare};
use super::manifest::{self, folder_of};
use super::report::{self, REPORT_FILE, RESOLVED_FILE, Report, Status};
use super::{BakeError, Batch, difference, twins};
use crate::animated::SceneSummary;
use crate::export;
use crate::format::Format;
use crate::model::PHYSICS_VERSION;
use crate::pipeline::Prepared;

pub(super) enum Work {
    /// It is whole, in every format that is asked for.
    Nothing,
    /// It is baked anew. These formats are baked too, since it had them.
    Bake { keeping: Vec<Format> },
    /// It is whole in these formats, and gets the others that are asked for.
    AddFormats { present: Vec<Format> },
}

pub(super) struct Resumer<'a> {
    batch: &'a Batch<'a>,
    output: &'a Path,
    recipe: String,
    /// The manifest's copies of the reports, which stand in for damaged ones.
    listed: OnceLock<HashMap<u64, Report>>,
    others_formats: OnceLock<Vec<Format>>,
    contradicted: OnceLock<BTreeSet<u64>>,
    input_digests: Mutex<HashMap<String, Option<String>>>,
}

impl<'a> Resumer<'a> {
    pub fn new(batch: &'a Batch<'a>, output: &'a Path) -> Resumer<'a> {
        let recipe = report::recipe(batch.file, batch.formats.as_deref());
        Resumer {
            batch,
            output,
            recipe,
            listed: OnceLock::new(),
            others_formats: OnceLock::new(),
            contradicted: OnceLock::new(),
            input_digests: Mutex::default(),
        }
    }

    /// An error if the variant's folder holds what must be kept.
    pub fn work_for(&self, index: u64) -> Result<Work, BakeError> {
        let (folder, overwrite) = (folder_of(self.output, index), self.batch.options.overwrite);
        let intact = Report::read(&folder);
        let is_lost = intact.is_none() && report::is_lost(&folder);
        let listed = || self.listed.get_or_init(|| manifest::damaged_reports(self.output));
        let old = intact.as_ref().or_else(|| is_lost.then(|| listed().get(&index))?);
        let baked = old.filter(|old| old.status != Status::Failed);
        let compare = if overwrite { Compare::Hashes } else { Compare::Sizes };
        let is_whole = intact.as_ref().is_some_and(|old| {
            old.status == Status::Ok
                && checksums::damaged(&folder, old, compare).next().is_none()
                && !export::has_broken_link(&old.files, &folder)
                && !self.is_contradicted(index)
        });
        if is_whole && baked.is_some_and(|old| self.has_same_recipe(index, old)) {
            return Ok(Work::Nothing);
        }
        let redraws = baked.map_or(0, |old| old.tries.saturating_sub(1));
        // The checks of formats decode images, so they run only to give warnings again.
        let prepared = match baked.is_some_and(|old| old.warnings.is_empty()) {
            true => self.batch.file.prepare_again(index, redraws, &self.batch.options.stop),
            false => self.batch.prepare(index, redraws),
        };
        let asked = prepared.formats(self.batch.formats.as_deref());
        if is_lost && old.is_none() && self.is_ours_without_a_report(&folder, &prepared)? {
            return Ok(Work::Bake { keeping: self.formats_like_the_others(&folder, &prepared) });
        }
        refuse_to_replace_others(&folder, old, &prepared, &asked)?;
        let anew = Ok(Work::Bake { keeping: Vec::new() });
        let Some(old) = baked else { return anew };
        let present = match difference::compare(self.batch.file, &prepared, &asked, &folder, old) {
            Ok(present) => present,
            Err(_) if overwrite || old.status == Status::Incomplete => return anew,
            Err(difference) => return Err(holds_another(&folder, &difference)),
        };
        let lacks_one = asked.iter().any(|format| !present.contains(format));
        let is_of_other_physics = old.physics_version != PHYSICS_VERSION;
        if overwrite && present.iter().any(|format| !asked.contains(format)) {
            anew
        } else if !is_whole || overwrite && lacks_one && is_of_other_physics {
            Ok(Work::Bake { keeping: present })
        } else if !lacks_one {
            self.batch.tell(&prepared.findings, index);
            Ok(Work::Nothing)
        } else if is_of_other_physics {
            let text = format!(
                "`{}` is of physics version {}, so a format that is added now would show other motion",
                folder.display(),
                old.physics_version,
            );
            Err(BakeError::input(text, REPLACE_HINT))
        } else {
            Ok(Work::AddFormats { present })
        }
    }

    /// A bake that leaves the manifest alone does not read it either, since it may be one of thousands.
    fn is_contradicted(&self, index: u64) -> bool {
        !self.batch.options.keep_manifest
            && self
                .contradicted
                .get_or_init(|| manifest::contradicted(self.output))
                .contains(&index)
    }

    /// For a variant that has lost its report: the formats that other variants list, and of which it
    /// has a file. A file of any other format may be the user's.
    fn formats_like_the_others(&self, folder: &Path, prepared: &Prepared) -> Vec<Format> {
        let listed = self.others_formats.get_or_init(|| {
            let mut others = manifest::variants_in(self.output).into_iter();
            let whole = |index| {
                Report::read(&folder_of(self.output, index)).filter(|it| it.status == Status::Ok)
            };
            others
                .find_map(whole)
                .map(|report| export::formats_of(&report.files))
                .unwrap_or_default()
        });
        let summary = prepared.model.as_ref().map(SceneSummary::new);
        let is_there = |format: &Format| {
            let names = export::claimed_files(&[*format], summary.as_ref(), folder);
            let own = names
                .into_iter()
                .filter(|name| !export::formats_of(std::slice::from_ref(name)).is_empty());
            own.map(|name| folder.join(name)).any(|path| path.exists())
        };
        listed.iter().copied().filter(is_there).collect()
    }

    /// Whether the same text, files and draws made `old`, which is known without compiling it.
    fn has_same_recipe(&self, index: u64, old: &Report) -> bool {
        let file = self.batch.file;
        let is_unchanged = |(name, digest): (&String, &String)| {
            let mut known = self.input_digests.lock().unwrap_or_else(PoisonError::into_inner);
            known.entry(name.clone()).or_insert_with(|| file.digest_now(name)).as_ref()
                == Some(digest)
        };
        old.variant == index
            && old.recipe.as_ref() == Some(&self.recipe)
            && old.inputs.iter().all(is_unchanged)
            // A file that is added to a folder changes what is drawn from it.
            && (old.inputs.is_empty() || file.draws(index) == old.draws)
    }

    /// Judges a folder by the remains of its report, or else by its resolved scene.
    fn is_ours_without_a_report(
        &self,
        folder: &Path,
        first_try: &Prepared,
    ) -> Result<bool, BakeError> {
        let theirs = fs::read_to_string(folder.join(RESOLVED_FILE)).unwrap_or_default();
        let Some(redraws) = difference::redraws_of(&theirs) else {
            return Ok(folder.join(REPORT_FILE).exists());
        };
        let file = self.batch.file;
        let ours = file.resolved_yaml(&file.prepare_again(
            first_try.index,
            redraws,
            &self.batch.options.stop,
        ));
        let is_cut = ours.starts_with(&theirs) && !theirs.ends_with('\n');
        match difference::between_scenes(&theirs, &ours) {
            Some(difference) if !is_cut && !self.batch.options.overwrite => {
                Err(holds_another(folder, &difference))
            }
            _ => Ok(true),
        }
    }
}

const REPLACE_HINT: &str =
    "add `--overwrite` to replace them, or bake into another folder with `-o`";

fn holds_another(folder: &Path, difference: &str) -> BakeError {
    let text = format!(
        "`{}` holds results of another scene, or of other options: {difference}",
        folder.display()
    );
    BakeError::input(text, REPLACE_HINT)
}

fn refuse_to_replace_others(
    folder: &Path,
    old: Option<&Report>,
    prepared: &Prepared,
    formats: &[Format],
) -> Result<(), BakeError> {
    if !folder.is_dir() {
        return Err(BakeError::not_ours(folder));
    }
    let ours: BTreeSet<&str> = old
        .iter()
        .flat_map(|old| old.files.iter().map(String::as_str).chain([REPORT_FILE]))
        .collect();
    let summary = prepared.model.as_ref().map(SceneSummary::new);
    let mut names = export::claimed_files(formats, summary.as_ref(), folder);
    names.extend([RESOLVED_FILE, REPORT_FILE].map(str::to_owned));
    for prefix in prepared.twin_entries().iter().map(|entry| twins::prefix(&entry.key)) {
        let claimed = export::claimed_files(formats, summary.as_ref(), &folder.join(&prefix));
        let inner = claimed.iter().map(String::as_str).chain([RESOLVED_FILE, REPORT_FILE]);
        names.extend(inner.map(|name| format!("{prefix}{name}")));
    }
    let mut others = names.iter().filter(|name| !ours.contains(name.as_str()));
    match others.find(|name| folder.join(name).exists()) {
        Some(name) => Err(BakeError::not_ours(&folder.join(name))),
        None => Ok(()),
    }
}
