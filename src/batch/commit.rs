//! Putting finished variants in their places, so that each is whole even after a power cut.
//!
//! A sync waits for the disk, so one thread syncs the variants in groups while the others bake.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};
use std::{fs, io, iter, thread};

use super::BakeError;
use super::report::{REPORT_FILE, Report, Status};
use super::staging::Staged;
use super::sync::sync_all;

/// Each waiting variant holds a file open, and two groups must fit in macOS's default limit of 256.
const MAX_GROUP: usize = 64;
/// How long a variant waits for others to share its sync, and so how much work a kill can lose.
const MAX_WAIT: Duration = Duration::from_millis(250);

const MARKER_FILE: &str = "incomplete.json";

/// A variant that has been written beside its folder.
pub(super) struct Finished {
    pub staged: Staged,
    pub folder: PathBuf,
    pub report: Report,
    /// Those of the report's files that are staged. The others are in the folder already.
    pub new_files: Vec<String>,
}

/// Runs `bake`, and commits the variants that it sends. Sending fails once a commit has.
pub(super) fn while_committing(
    output: &Path,
    bake: impl FnOnce(SyncSender<Finished>) -> Result<(), BakeError>,
) -> Result<(), BakeError> {
    let (sender, receiver) = sync_channel(MAX_GROUP);
    let failed = |error| BakeError::write(output, &error);
    thread::scope(|scope| {
        let committer = thread::Builder::new()
            .spawn_scoped(scope, move || commit_all(output, &receiver))
            .map_err(failed)?;
        let baked = bake(sender);
        committer
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            .map_err(failed)?;
        baked
    })
}

fn commit_all(output: &Path, waiting: &Receiver<Finished>) -> io::Result<()> {
    while let Ok(first) = waiting.recv() {
        let due = Instant::now() + MAX_WAIT;
        let more = iter::from_fn(|| {
            waiting.recv_timeout(due.saturating_duration_since(Instant::now())).ok()
        });
        commit(output, &iter::once(first).chain(more).take(MAX_GROUP).collect::<Vec<_>>())?;
    }
    Ok(())
}

fn commit(output: &Path, group: &[Finished]) -> io::Result<()> {
    let staged = group.iter().flat_map(|variant| variant.paths_in(&variant.staged.path));
    sync_all(output, &staged.collect())?;
    let mut occupied = Vec::new();
    for variant in group {
        match fs::rename(&variant.staged.path, &variant.folder) {
            Err(_) if variant.folder.is_dir() => occupied.push(variant),
            renamed => renamed?,
        }
    }
    replace_within(output, &occupied)?;
    let folders = occupied.iter().map(|variant| variant.folder.clone());
    sync_all(output, &folders.chain([output.to_owned()]).collect())
}

/// Moves new files into folders that are already there, and that may hold the user's own as well.
///
/// Until the last step a report says that it is incomplete, so a cut-short swap is never trusted.
/// Each step is on the disk before the next begins.
fn replace_within(output: &Path, group: &[&Finished]) -> io::Result<()> {
    let marker = |variant: &Finished| variant.staged.path.join(MARKER_FILE);
    let mut outdated = Vec::new();
    for variant in group {
        let Finished { folder, report, .. } = variant;
        let kept: BTreeSet<&String> = report.files.iter().collect();
        let mut old_files = Report::read(folder).map(|old| old.files).unwrap_or_default();
        old_files.retain(|name| !kept.contains(name));
        let files = [&old_files[..], &report.files].concat();
        Report { status: Status::Incomplete, files, ..report.clone() }.write(&marker(variant))?;
        outdated.push(old_files);
    }
    sync_all(output, &group.iter().map(|variant| marker(variant)).collect())?;
    for variant in group {
        fs::rename(marker(variant), variant.folder.join(REPORT_FILE))?;
    }
    sync_all(output, &group.iter().map(|variant| variant.folder.clone()).collect())?;
    for (variant, outdated) in group.iter().zip(outdated) {
        outdated.iter().for_each(|name| remove(&variant.folder, name));
        variant.new_files.iter().try_for_each(|name| variant.move_in(name))?;
    }
    sync_all(
        output,
        &group.iter().flat_map(|variant| variant.paths_in(&variant.folder)).collect(),
    )?;
    group.iter().try_for_each(|variant| variant.move_in(REPORT_FILE))
}

impl Finished {
    /// The new files under `top`, and the folders that list them.
    fn paths_in<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = PathBuf> {
        let names = self.new_files.iter().map(String::as_str).chain([REPORT_FILE]);
        names.flat_map(|name| Path::new(name).ancestors()).map(|name| top.join(name))
    }

    fn move_in(&self, name: &str) -> io::Result<()> {
        let target = self.folder.join(name);
        fs::create_dir_all(target.parent().unwrap_or(&self.folder))?;
        fs::rename(self.staged.path.join(name), target)
    }
}

fn remove(folder: &Path, name: &str) {
    _ = fs::remove_file(folder.join(name));
    // Only a folder that is empty goes.
    let parents = Path::new(name).ancestors().skip(1).filter(|parent| *parent != Path::new(""));
    parents.for_each(|parent| _ = fs::remove_dir(folder.join(parent)));
}
