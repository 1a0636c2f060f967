//! Writing under another name first, so that a file or folder appears whole or not at all.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use super::BakeError;
use super::sync::sync;

const SUFFIX: &str = ".partial";

/// A name beside `path` that no other process has, on this machine or another.
fn partial_beside(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mark = RandomState::new().hash_one(std::process::id());
    path.with_file_name(format!(".{name}.{mark:016x}{SUFFIX}"))
}

pub(super) fn replace_file<T>(
    path: &Path,
    write: impl FnOnce(&Path) -> io::Result<T>,
) -> Result<T, BakeError> {
    let partial = partial_beside(path);
    let replace = || {
        let made = write(&partial)?;
        sync(&partial)?;
        fs::rename(&partial, path)?;
        sync(&Path::new(".").join(path.parent().unwrap_or(Path::new(""))))?;
        Ok(made)
    };
    replace().map_err(|error| {
        _ = fs::remove_file(&partial);
        BakeError::write(path, &error)
    })
}

/// A folder that is being filled. It is locked, so that it can be told from one that a killed run left.
pub(super) struct Staged {
    pub path: PathBuf,
    _lock: Option<File>,
}

impl Staged {
    pub fn beside(folder: &Path) -> io::Result<Staged> {
        let path = partial_beside(folder);
        fs::create_dir(&path)?;
        Ok(Staged { _lock: lock(&path), path })
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
    }
}

/// Waits for a folder's lock. `None` where folders cannot be locked.
pub(super) fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|file| file.lock().is_ok())
}

/// Clears away what killed runs left in `output` on their way to the names that are `wanted`.
pub(super) fn sweep(output: &Path, wanted: impl Fn(&str) -> bool) {
    for path in fs::read_dir(output).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let parts = path.file_name().and_then(|name| {
            name.to_str()?.strip_prefix('.')?.strip_suffix(SUFFIX)?.rsplit_once('.')
        });
        let is_mark = |mark: &str| mark.len() == 16 && u64::from_str_radix(mark, 16).is_ok();
        let is_in_use = || {
            File::open(&path)
                .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
        };
        if parts.is_some_and(|(name, mark)| is_mark(mark) && wanted(name)) && !is_in_use() {
            _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
        }
    }
}
