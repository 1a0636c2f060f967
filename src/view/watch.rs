//! Noticing saves, by polling. Names are watched and not open files, so a save by rename is seen.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

const POLL: Duration = Duration::from_millis(15);
/// A save is over once nothing has changed for this long.
const QUIET: Duration = Duration::from_millis(10);
/// How long a file may be gone or empty in the middle of a save.
const GRACE: Duration = Duration::from_millis(500);
/// The kinds of asset that name other files, and the kinds that they name.
const REFERRING: [&str; 6] = ["obj", "gltf", "glb", "usd", "usda", "usdc"];
const REFERRED: [&str; 9] = ["mtl", "bin", "png", "jpg", "jpeg", "usd", "usda", "usdc", "usdz"];
const MOST_NEIGHBOURS: usize = 500;

/// What a save changes. `None` stands for no file.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[derive(Default)]
pub(super) struct Watch(Mutex<BTreeMap<PathBuf, Stamp>>);

impl Watch {
    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Stamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds files that were read no earlier than `read_at`. One that is newer counts as saved.
    pub fn add(&self, paths: &[PathBuf], read_at: SystemTime) {
        let mut files = self.files();
        for path in paths {
            let is_as_read = |(time, _): &(_, u64)| !(read_at..SystemTime::now()).contains(time);
            files.entry(path.clone()).or_insert_with(|| stamp(path).filter(is_as_read));
        }
    }

    pub fn keep_only(&self, paths: &[PathBuf]) {
        self.files().retain(|path, _| paths.contains(path));
    }

    /// Waits a moment, and says whether a save has been completed.
    pub fn wait_for_save(&self) -> bool {
        let (started, before) = (Instant::now(), self.files().clone());
        let look = || before.keys().map(|path| stamp(path)).collect::<Vec<_>>();
        let mut now = look();
        if now.iter().eq(before.values()) {
            // Many files, or a slow disk, must not keep a core busy.
            sleep(POLL.max(10 * started.elapsed()).min(GRACE));
            return false;
        }
        let has_content = |stamp: &Stamp| stamp.is_some_and(|(_, length)| length > 0);
        while started.elapsed() < GRACE {
            sleep(QUIET);
            let earlier = std::mem::replace(&mut now, look());
            let is_lost = |(old, new)| has_content(old) && !has_content(new);
            if now == earlier && !before.values().zip(&now).any(is_lost) {
                break;
            }
        }
        self.files().extend(before.into_keys().zip(now));
        true
    }
}

/// The files near these assets that they may refer to: materials, buffers, images and layers.
pub(super) fn neighbours(assets: &[PathBuf]) -> Vec<PathBuf> {
    let is_of = |path: &Path, kinds: &[&str]| {
        path.extension().is_some_and(|own| kinds.iter().any(|kind| own.eq_ignore_ascii_case(kind)))
    };
    let referring = assets.iter().filter(|path| is_of(path, &REFERRING));
    let mut folders: Vec<_> =
        referring.filter_map(|path| Some(Path::new(".").join(path.parent()?))).collect();
    folders.sort();
    folders.dedup();
    let search = |folder| {
        let entries = walkdir::WalkDir::new(folder).max_depth(2).into_iter();
        entries.take(10 * MOST_NEIGHBOURS).flatten().map(walkdir::DirEntry::into_path)
    };
    let found = folders.iter().flat_map(search).filter(|path| is_of(path, &REFERRED));
    found.take(MOST_NEIGHBOURS).collect()
}
