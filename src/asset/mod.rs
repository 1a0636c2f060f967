//! Files that a scene names: meshes, USD stages and images, each read once and cached for other variants.
//!
//! The reader of each format fills an [`ImportedScene`]. An error is text that says why, to follow
//! "cannot read FILE: ".

mod builder;
mod flattened;
mod gltf;
mod hull_cache;
pub mod imported;
mod lease;
mod locate;
mod obj;
mod once_map;
mod opened;
mod ply;
mod stl;
#[cfg(test)]
mod tests;
mod text;
mod usd;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::material::{ColorSpace, Image};
use crate::math::UpAxis;
use builder::{ImageReference, SceneBuilder};
use once_map::OnceMap;
use opened::OpenedFiles;

pub use flattened::{FlattenedScene, referenced_instances};
pub use hull_cache::ensure_pieces;
pub use imported::ImportedScene;
pub use lease::{InputFile, Lease, MAX_IDLE_BYTES, MESH_BYTES_FOR_A_BYTE, digest};

pub const MAX_FILE_BYTES: u64 = 1 << 30;

pub const STAGE_HINT: &str =
    "name a USD or glTF file, and keep the files that it refers to beside it";

/// Marks the omissions that concern only a stage, which a file that is used as a mesh does not report.
const NOT_SIMULATED: &str = "is not simulated";

pub type Digest = [u8; 32];

/// Fills the builder's scene from the bytes of a file.
type Reader = fn(&[u8], &mut SceneBuilder) -> Result<(), String>;

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[derive(Debug, Default)]
pub struct Assets {
    meshes: OnceMap<(PathBuf, UpAxis), Result<Arc<FlattenedScene>, String>>,
    stages: OnceMap<PathBuf, Result<Arc<ImportedScene>, String>>,
    /// One for each colour space.
    images: [OnceMap<PathBuf, Result<Image, String>>; 2],
    skies: OnceMap<PathBuf, Result<Image, String>>,
    files: OpenedFiles,
    /// The files that importing a mesh or a stage opened, its own included.
    named_files: OnceMap<PathBuf, Vec<PathBuf>>,
    /// Those of a file and of the files that it names.
    digests: OnceMap<PathBuf, Vec<(Digest, PathBuf)>>,
    usage: lease::Usage,
}

impl Assets {
    /// `up` is the up axis of a file that states none.
    pub fn mesh(&self, path: &Path, up: UpAxis) -> Result<Arc<FlattenedScene>, String> {
        let load = || FlattenedScene::new(&self.import(path, reader_for(path)?)?, up);
        self.meshes.get((path.to_owned(), up), || guarded(load).map(Arc::new))
    }

    pub fn stage(&self, path: &Path) -> Result<Arc<ImportedScene>, String> {
        let reader: Reader = if is_gltf(path) { gltf::read } else { usd::read };
        self.stages.get(path.to_owned(), || guarded(|| self.import(path, reader)).map(Arc::new))
    }

    /// An image for a surface.
    pub fn image(&self, path: &Path, space: ColorSpace) -> Result<Image, String> {
        let load = || Image::new(&self.files.read(path)?, path)?.embeddable(space);
        self.images[space as usize].get(path.to_owned(), load)
    }

    pub fn sky(&self, path: &Path) -> Result<Image, String> {
        let load = || Image::new(&self.files.read(path)?, path)?.embeddable_sky();
        self.skies.get(path.to_owned(), load)
    }

    /// Every file that has been opened, or looked for in vain: those that the scene names, and the
    /// buffers, material libraries, images and layers that those name. They are sorted.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.paths()
    }

    fn import(&self, path: &Path, reader: Reader) -> Result<ImportedScene, String> {
        let bytes = self.files.read_scene_file(path)?;
        let files = self.files.sublist();
        files.note(path);
        let mut builder = SceneBuilder::new(path, &bytes, &files);
        reader(&bytes, &mut builder)?;
        self.named_files.get(path.to_owned(), || files.paths());
        Ok(builder.finish())
    }
}

fn reader_for(path: &Path) -> Result<Reader, String> {
    match extension(path).as_str() {
        _ if is_gltf(path) => Ok(gltf::read),
        "obj" => Ok(obj::read),
        "stl" => Ok(stl::read),
        "ply" => Ok(ply::read),
        _ if is_usd(path) => Ok(usd::read),
        other => Err(format!("`.{other}` is not a kind of file that can be read")),
    }
}

/// A damaged file can make a reader of someone else's panic.
fn guarded<T>(load: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(load)).unwrap_or_else(|_| Err("it is damaged".to_owned()))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_stage(path: &Path) -> bool {
    is_usd(path) || is_gltf(path)
}

fn is_gltf(path: &Path) -> bool {
    ["gltf", "glb"].contains(&extension(path).as_str())
}

fn is_usd(path: &Path) -> bool {
    ["usd", "usda", "usdc", "usdz"].contains(&extension(path).as_str())
}
