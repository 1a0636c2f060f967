//! The files beside a glTF.

use std::cell::Cell;
use std::path::PathBuf;

use draco_gltf::{ExternalFilePolicy, FileResourceResolver, GltfError, ResourceResolver};

use crate::asset::{OpenedFiles, SceneBuilder};

pub(super) struct Resolver {
    inner: FileResourceResolver,
    folder: PathBuf,
    files: OpenedFiles,
    /// The last file that could not be read, which the library's own error does not name.
    pub missing: Cell<Option<String>>,
}

impl Resolver {
    pub fn new(builder: &SceneBuilder) -> Resolver {
        Resolver {
            inner: FileResourceResolver::new(builder.folder.clone(), ExternalFilePolicy::Allow),
            folder: builder.folder.clone(),
            files: builder.files.clone(),
            missing: Cell::default(),
        }
    }
}

impl ResourceResolver for Resolver {
    fn resolve(&self, uri: &str) -> Result<Vec<u8>, GltfError> {
        if !uri.contains("://") {
            self.files.note(&self.folder.join(percent_decoded(uri)));
        }
        self.inner.resolve(uri).inspect_err(|_| self.missing.set(Some(uri.to_owned())))
    }
}

fn percent_decoded(uri: &str) -> String {
    let mut parts = uri.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part.bytes().skip(2))),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
