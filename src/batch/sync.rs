//! Waiting until what has been written is on the disk.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Syncs files and folders that lie on the file system of `top`.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(super) fn sync_all(top: &Path, paths: &BTreeSet<PathBuf>) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        // `syncfs` flushes the disk once for any number of files, but also waits for what other
        // programs have written. This many are a few variants with no images.
        const MAX_SYNCED_SINGLY: usize = 32;
        if paths.len() > MAX_SYNCED_SINGLY {
            return Ok(rustix::fs::syncfs(File::open(top)?)?);
        }
    }
    paths.iter().try_for_each(|path| sync(path))
}

/// Syncs a file's contents, or a folder's list of names.
pub(super) fn sync(path: &Path) -> io::Result<()> {
    if !path.is_dir() {
        // Windows syncs only what is open for writing.
        return File::options().write(true).open(path)?.sync_all();
    }
    match File::open(path).and_then(|folder| folder.sync_all()) {
        // Windows and some network file systems have no way to sync a folder.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidInput | ErrorKind::Unsupported | ErrorKind::PermissionDenied
            ) =>
        {
            Ok(())
        }
        result => result,
    }
}
