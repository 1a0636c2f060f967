//! The files that a variant is made from.

use std::collections::BTreeMap;

use super::resolved::PATH_KEYS;
use super::{Prepared, SceneFile};
use crate::asset::{InputFile, digest, hex};
use crate::paths;
use crate::yaml::Entry;

impl Prepared {
    /// Whether anything but the scene's own text may have gone into it.
    pub fn reads_files(&self) -> bool {
        let names_one = |entry: &Entry| {
            PATH_KEYS.iter().any(|key| entry.node.get(key).is_some_and(|path| !path.is_none()))
        };
        let has_textures =
            self.model.as_ref().is_none_or(|model| !model.used_files.textures.is_empty());
        self.resolved.lists_folders
            || has_textures
            || self.resolved.entries.entries().iter().any(names_one)
    }
}

impl SceneFile {
    /// The SHA-256 of each, by its path from the scene's folder.
    pub(crate) fn input_digests(&self, prepared: &Prepared) -> BTreeMap<String, String> {
        let name = |input: &InputFile| match input.is_absolute {
            true => input.path.to_string_lossy().into_owned(),
            false => paths::relative(&self.folder, &input.path),
        };
        prepared.inputs.iter().map(|input| (name(input), hex(&input.digest))).collect()
    }

    /// The SHA-256 that a file of `input_digests` has on the disk.
    pub(crate) fn digest_now(&self, name: &str) -> Option<String> {
        Some(hex(&digest(&self.folder.join(name)).ok()?))
    }
}
