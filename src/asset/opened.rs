//! Reading files, and keeping a list of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{MAX_FILE_BYTES, extension};

/// Every file that a reader opened or tried to open. Clones share the list.
#[derive(Clone, Debug, Default)]
pub(super) struct OpenedFiles {
    paths: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// The list that this is a part of.
    whole: Option<Box<OpenedFiles>>,
}

impl OpenedFiles {
    /// For a file that a library opens.
    pub fn note(&self, path: &Path) {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        self.whole.iter().for_each(|whole| whole.note(path));
    }

    /// An empty list whose files join this one too.
    pub fn sublist(&self) -> OpenedFiles {
        OpenedFiles { paths: Arc::default(), whole: Some(Box::new(self.clone())) }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.note(path);
        read(path)
    }

    /// A file's bytes, unless it is empty or plainly not what its name says.
    pub fn read_scene_file(&self, path: &Path) -> Result<Vec<u8>, String> {
        const SIGNS: [(&[u8], &str, &[&str]); 8] = [
            (b"glTF", "a GLB file", &["glb", "gltf"]),
            (b"ply", "a PLY file", &["ply"]),
            (b"PXR-USDC", "a binary USD file", &["usd", "usdc"]),
            (b"#usda", "a text USD file", &["usd", "usda"]),
            (b"PK\x03\x04", "a ZIP or USDZ archive", &["usdz"]),
            (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`", &[]),
            (b"<!DOCTYPE", "a web page", &[]),
            (b"\x89PNG", "a PNG image", &[]),
        ];
        let (bytes, named) = (self.read(path)?, extension(path));
        match SIGNS.iter().find(|(sign, _, extensions)| {
            bytes.starts_with(sign) && !extensions.contains(&named.as_str())
        }) {
            Some((_, kind, _)) => Err(format!("it is named `.{named}`, but it is {kind}")),
            None if bytes.is_empty() => Err("it is empty".to_owned()),
            None => Ok(bytes),
        }
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, String> {
    if !path.is_file() {
        return Err("there is no such file".to_owned());
    }
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(format!("it is over the limit of {} GiB", MAX_FILE_BYTES >> 30));
    }
    std::fs::read(path).map_err(|error| error.to_string())
}
