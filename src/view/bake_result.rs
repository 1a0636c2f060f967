//! One result that the page can play.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::description::Description;
use crate::diag::Diagnostics;
use crate::model::Model;
use crate::recording::Recording;

pub(super) struct BakeResult {
    pub gltf: Arc<Vec<u8>>,
    pub description: Description,
    /// `None` if the glTF is all that there is.
    pub physics: Option<Physics>,
}

/// What the panel and the overlays are worked out from.
pub(super) struct Physics {
    pub model: Model,
    pub recording: Recording,
}

/// Refuses a file that does not even begin as glTF does.
pub(super) fn check_gltf(path: &Path) -> Result<(), Diagnostics> {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    read.map_err(|error| unreadable(path, error.kind()))?;
    let is_gltf = start.starts_with(b"glTF") || start.trim_ascii_start().starts_with(b"{");
    if is_gltf { Ok(()) } else { Err(unreadable(path, "it is not glTF")) }
}

pub(super) fn read_gltf(path: &Path) -> Result<Arc<Vec<u8>>, Diagnostics> {
    check_gltf(path)?;
    std::fs::read(path).map(Arc::new).map_err(|error| unreadable(path, error.kind()))
}

fn unreadable(path: &Path, why: impl std::fmt::Display) -> Diagnostics {
    Diagnostics::error(
        format!("cannot read `{}`: {why}", path.display()),
        "check the path, or write one with `simkiln bake SCENE -o clip.glb`",
    )
}
