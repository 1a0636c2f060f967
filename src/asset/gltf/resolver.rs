//! The files beside a glTF.

use std::cell::Cell;
use std::path::PathBuf;

use draco_gltf::{GltfError, ResourceResolver};

use crate::asset::locate::locate;
use crate::asset::{OpenedFiles, SceneBuilder, text};

pub(super) struct Resolver {
    folder: PathBuf,
    files: OpenedFiles,
    /// The last file that could not be read and why, which the library's own error does not say.
    pub missing: Cell<Option<(String, String)>>,
}

impl Resolver {
    pub fn new(builder: &SceneBuilder) -> Resolver {
        let (folder, files) = (builder.folder.clone(), builder.files.clone());
        Resolver { folder, files, missing: Cell::default() }
    }

    pub fn read(&self, uri: &str) -> Result<Vec<u8>, String> {
        if uri.contains("://") && !uri.starts_with("file://") {
            return Err("it is a URL, and nothing is downloaded".to_owned());
        }
        let decoded = locate(&self.folder, &percent_decoded(uri));
        // Some exporters write a name as it is, even if it holds a `%`.
        let literal = (!decoded.is_file()).then(|| locate(&self.folder, uri));
        self.files.read(&literal.filter(|path| path.is_file()).unwrap_or(decoded))
    }
}

impl ResourceResolver for Resolver {
    fn resolve(&self, uri: &str) -> Result<Vec<u8>, GltfError> {
        self.read(uri).map_err(|why| {
            self.missing.set(Some((uri.to_owned(), why)));
            GltfError::ExternalResourceDenied(uri.to_owned())
        })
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
    text::decode(&bytes).into_owned()
}
