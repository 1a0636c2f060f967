//! Checking an output folder against the hashes in its reports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use super::checksums::{self, Compare};
use super::manifest::{self, LINES_FILE, folder_of, variants_in};
use super::report::{REPORT_FILE, Report, Status};
use super::schedule::Workers;
use super::summary::as_text;
use super::{BakeError, Options, Progress};
use crate::asset::digest;
use crate::pipeline::{PROJECT_FILE, Project};

/// What checking an output folder found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// How many variants were looked at.
    pub variants: u64,
    /// How many files those list.
    pub files: u64,
    /// How many variants are from a release that recorded no hashes. Their files are only known to
    /// be there and not to be empty.
    pub without_hashes: u64,
    /// The indices of the variants that failed when they were baked. Those are not damaged.
    pub failed: Vec<u64>,
    /// What is damaged or missing, in the order of the paths.
    pub damaged: Vec<Damage>,
}

/// A file or folder that is not as it was written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Damage {
    /// It starts with the folder that was named.
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    /// What is wrong, to follow the path, as in "is missing".
    pub problem: String,
}

/// Checks every file of an output folder, or of one variant's folder, against its hash. It changes
/// nothing there.
///
/// # Errors
/// When the folder holds nothing that a bake wrote.
pub fn verify(folder: &Path, progress: &(dyn Fn(Progress) + Sync)) -> Result<Verified, BakeError> {
    let mut found = Verified::default();
    if folder.join(REPORT_FILE).exists() && !folder.join(LINES_FILE).exists() {
        found.add(None, folder);
        return Ok(found);
    }
    let present = variants_in(folder);
    if present.is_empty() && !folder.join(LINES_FILE).exists() {
        let text = format!("`{}` holds no baked variants", folder.display());
        return Err(BakeError::input(text, "name the folder that `simkiln bake` wrote"));
    }
    progress(Progress::Started(present.len() as u64));
    let shared = Mutex::new(&mut found);
    Workers::new(&Options::default(), 0).run(
        present.iter().copied(),
        present.len() as u64,
        |index| {
            let mut one = Verified::default();
            one.add(Some(index), &folder_of(folder, index));
            shared.lock().unwrap_or_else(PoisonError::into_inner).join(one);
            progress(Progress::Advanced);
            Ok(())
        },
    )?;
    found.compare_manifest(folder, &present);
    let is_a_report =
        |it: &Damage| it.path.ends_with(REPORT_FILE) || it.path.parent() == Some(folder);
    if !found.damaged.iter().any(is_a_report) {
        // Joining can fail on a file that has been found damaged already.
        let is_sound = found.damaged.is_empty();
        found
            .compare_joined_files(folder, &present)
            .or_else(|error| if is_sound { Err(error) } else { Ok(()) })?;
    }
    let present: Vec<u64> = present.into_iter().collect();
    if Project::read(folder).is_none() && manifest::names_relative_inputs(folder, &present) {
        found.note_unreadable(folder.join(PROJECT_FILE));
    }
    found.failed.sort_unstable();
    found.damaged.sort_unstable();
    found.damaged.dedup_by(|later, first| later.path == first.path);
    Ok(found)
}

impl Verified {
    fn add(&mut self, index: Option<u64>, folder: &Path) {
        self.variants += 1;
        let Some(report) = Report::read(folder) else {
            return self.note_unreadable(folder.join(REPORT_FILE));
        };
        match report.status {
            Status::Incomplete => return self.note(folder.to_owned(), "was left half replaced"),
            Status::Failed => self.failed.push(index.unwrap_or(report.variant)),
            Status::Ok => self.without_hashes += u64::from(report.checksums.is_empty()),
        }
        self.files += report.files.len() as u64;
        for (name, problem) in checksums::damaged(folder, &report, Compare::Hashes) {
            self.note(folder.join(name), &problem);
        }
    }

    fn join(&mut self, other: Verified) {
        self.variants += other.variants;
        self.files += other.files;
        self.without_hashes += other.without_hashes;
        self.failed.extend(other.failed);
        self.damaged.extend(other.damaged);
    }

    /// The manifest is a second copy of the reports, and the only trace of a folder that is gone.
    fn compare_manifest(&mut self, output: &Path, present: &BTreeSet<u64>) {
        for (report, line) in manifest::lines(output) {
            let folder = folder_of(output, report.variant);
            if !present.contains(&report.variant) {
                self.note(folder, "is missing");
            } else if Report::read_with_json(&folder).is_some_and(|(_, json)| json != line) {
                self.note(
                    folder.join(REPORT_FILE),
                    &format!("differs from its line in `{LINES_FILE}`"),
                );
            }
        }
    }

    /// These follow from the variants, so they are made again elsewhere and compared.
    fn compare_joined_files(
        &mut self,
        output: &Path,
        present: &BTreeSet<u64>,
    ) -> Result<(), BakeError> {
        let compared = manifest::build(output, present, &mut |path, write| {
            let expected = tempfile::NamedTempFile::new().and_then(|file| {
                write(file.path())?;
                digest(file.path())
            });
            let expected =
                expected.map_err(|error| BakeError::write(&std::env::temp_dir(), &error))?;
            match digest(path) {
                Ok(found) if found == expected => {}
                Ok(_) => self.note(path.to_owned(), "does not match the variants"),
                Err(_) => self.note_unreadable(path.to_owned()),
            }
            Ok(())
        });
        compared.map(drop)
    }

    fn note_unreadable(&mut self, path: PathBuf) {
        let problem = if path.exists() { "cannot be read" } else { "is missing" };
        self.note(path, problem);
    }

    fn note(&mut self, path: PathBuf, problem: &str) {
        self.damaged.push(Damage { path, problem: problem.to_owned() });
    }
}
