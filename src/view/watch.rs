//! Noticing saves. The system reports changes in the folders of the watched files, so a save by
//! rename is seen, and so is a file that does not exist yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use notify_debouncer_full::notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{Debouncer, RecommendedCache, new_debouncer};

/// A save is over once nothing has changed for this long.
const DEBOUNCE: Duration = Duration::from_millis(10);
/// How long a file may be gone or empty in the middle of a save.
const GRACE: Duration = Duration::from_millis(500);
/// The longest that the viewer's main loop is kept from its other work while nothing changes.
const WAIT: Duration = Duration::from_millis(20);
/// How often files are compared without an event. A network folder gives none, and neither does a
/// system that has run out of watches.
const RESCAN: Duration = Duration::from_secs(1);

/// A file's modification time and length. `None` stands for no file.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The files that went into what is shown. An event only says when to compare their stamps.
pub(super) struct Watch {
    files: Mutex<BTreeMap<PathBuf, Stamp>>,
    /// Asks for the files to be compared, as an event does.
    wake: Sender<()>,
    listener: Mutex<Listener>,
}

/// The system's events for some folders.
struct Listener {
    /// `None` if the system has no watcher to give.
    debouncer: Option<Debouncer<RecommendedWatcher, RecommendedCache>>,
    folders: BTreeSet<PathBuf>,
    events: Receiver<()>,
    rescan: Duration,
    compared_at: Instant,
}

impl Default for Watch {
    fn default() -> Watch {
        Watch::new(RESCAN)
    }
}

impl Watch {
    fn new(rescan: Duration) -> Watch {
        let (wake, events) = channel();
        let sender = wake.clone();
        let debouncer = new_debouncer(DEBOUNCE, None, move |_| _ = sender.send(())).ok();
        let (folders, compared_at) = (BTreeSet::new(), Instant::now());
        let listener = Mutex::new(Listener { debouncer, folders, events, rescan, compared_at });
        Watch { files: Mutex::default(), wake, listener }
    }

    /// Adds files that were read no earlier than `read_at`. One that is newer counts as saved.
    pub fn add(&self, paths: &[PathBuf], read_at: SystemTime) {
        let mut files = lock(&self.files);
        for path in paths {
            let is_as_read = |(time, _): &(_, u64)| !(read_at..SystemTime::now()).contains(time);
            files.entry(path.clone()).or_insert_with(|| stamp(path).filter(is_as_read));
        }
        _ = self.wake.send(());
    }

    pub fn keep_only(&self, paths: &[PathBuf]) {
        let kept: BTreeSet<&PathBuf> = paths.iter().collect();
        lock(&self.files).retain(|path, _| kept.contains(path));
    }

    /// Waits a moment, and says whether a save has been completed.
    pub fn wait_for_save(&self) -> bool {
        let mut listener = lock(&self.listener);
        if !listener.wait(WAIT) && listener.compared_at.elapsed() < listener.rescan {
            return false;
        }
        let (started, before) = (Instant::now(), lock(&self.files).clone());
        // Folders are watched first, so that no change falls between a comparison and its watch.
        let compare = |listener: &mut Listener| {
            listener.follow(before.keys());
            listener.compared_at = Instant::now();
            before.keys().map(|path| stamp(path)).collect::<Vec<_>>()
        };
        let mut now = compare(&mut listener);
        if now.iter().eq(before.values()) {
            return false;
        }
        let has_content = |stamp: &Stamp| stamp.is_some_and(|(_, length)| length > 0);
        let is_lost = |(old, new): (&Stamp, &Stamp)| has_content(old) && !has_content(new);
        while before.values().zip(&now).any(is_lost) && started.elapsed() < GRACE {
            listener.wait(GRACE.saturating_sub(started.elapsed()));
            now = compare(&mut listener);
        }
        lock(&self.files).extend(before.keys().cloned().zip(now));
        true
    }
}

impl Listener {
    /// Whether there was an event within `timeout`.
    fn wait(&self, timeout: Duration) -> bool {
        let has_event = self.events.recv_timeout(timeout).is_ok();
        self.events.try_iter().count() > 0 || has_event
    }

    /// Watches the folders in which a change to one of `paths` shows, and no others.
    fn follow<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) {
        let Some(debouncer) = &mut self.debouncer else { return };
        let wanted: BTreeSet<PathBuf> = paths.flat_map(|path| folders_of(path)).collect();
        for folder in self.folders.difference(&wanted) {
            _ = debouncer.unwatch(folder);
        }
        // A folder that cannot be watched is left to the rescan, which also tries it again.
        let mut is_watched = |folder: &PathBuf| {
            self.folders.contains(folder)
                || debouncer.watch(folder, RecursiveMode::NonRecursive).is_ok()
        };
        self.folders = wanted.into_iter().filter(|folder| is_watched(folder)).collect();
    }
}

/// The nearest folder that exists at or above a path, and the one above what the path links to.
fn folders_of(path: &Path) -> impl Iterator<Item = PathBuf> {
    let nearest = |path: PathBuf| path.ancestors().find(|path| path.is_dir())?.canonicalize().ok();
    [std::path::absolute(path), path.canonicalize()].into_iter().flatten().filter_map(nearest)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const NEVER: Duration = Duration::from_secs(3600);

    fn sees_a_save(watch: &Watch, seconds: f64) -> bool {
        let started = Instant::now();
        let mut looks = std::iter::repeat_with(|| watch.wait_for_save());
        looks.find(|&is_saved| is_saved || started.elapsed().as_secs_f64() > seconds) == Some(true)
    }

    fn watching(watch: Watch, path: &Path) -> Watch {
        watch.add(&[path.to_owned()], SystemTime::now());
        assert!(!sees_a_save(&watch, 0.1));
        watch
    }

    #[test]
    fn events_alone_find_a_file_in_a_folder_that_is_made_later() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("parts/rock/rock.obj");
        let watch = watching(Watch::new(NEVER), &path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path.with_extension("mtl"), "not watched").unwrap();
        assert!(!sees_a_save(&watch, 0.1));
        for text in ["v", "v 0"] {
            fs::write(&path, text).unwrap();
            assert!(sees_a_save(&watch, 20.0));
        }
    }

    #[cfg(unix)]
    #[test]
    fn events_alone_find_a_save_behind_a_link() {
        let [here, there] = [0; 2].map(|_| tempfile::tempdir().unwrap());
        let [link, target] = [&here, &there].map(|folder| folder.path().join("scene.yaml"));
        fs::write(&target, "a: 1").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        let watch = watching(Watch::new(NEVER), &link);
        fs::write(&target, "a: 22").unwrap();
        assert!(sees_a_save(&watch, 20.0));
    }

    #[test]
    fn a_save_is_found_where_the_system_gives_no_events() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.yaml");
        let watch = Watch::default();
        lock(&watch.listener).debouncer = None;
        let watch = watching(watch, &path);
        fs::write(&path, "a: 1").unwrap();
        assert!(sees_a_save(&watch, 20.0));
    }
}
