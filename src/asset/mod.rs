//! Files that a scene names: meshes, USD stages and images, each read once for all variants.
//!
//! An error is text that says why, to follow "cannot read FILE: ".

mod draft;
mod gltf;
mod hull_cache;
mod image;
mod memo;
mod obj;
mod ply;
mod stl;
mod texture;
pub mod usd;

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::math::{UpAxis, Vec3};
use crate::mesh::MeshAsset;
use draft::Draft;
use memo::Memo;
use usd::Stage;

pub use hull_cache::ensure_pieces;
pub use image::Image;
pub use texture::Texture;

pub const MOST_FILE_BYTES: u64 = 1 << 30;

pub type Digest = [u8; 32];

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A mesh file in its first pose, in its own axes and units.
#[derive(Debug)]
pub struct Asset {
    pub figure: Figure,
    /// What the file says of itself, if its format has a way to.
    pub meters_per_unit: Option<f64>,
    pub up: Option<UpAxis>,
    /// Of every file that it was read from.
    pub digest: Digest,
    /// What had to be left out, each as a whole sentence with no full stop.
    pub omissions: Vec<String>,
}

/// A mesh, and for each of its surfaces the material that its file gives it.
#[derive(Clone, Debug)]
pub struct Figure {
    pub shape: Arc<MeshAsset>,
    pub finishes: Vec<Option<Finish>>,
}

#[derive(Clone, Debug)]
pub struct Finish {
    pub color: Vec3,
    pub metallic: f64,
    pub roughness: f64,
    pub is_two_sided: bool,
    /// For the base colour, for normals, and for roughness and metalness in green and blue.
    pub images: [Option<Image>; 3],
}

impl Finish {
    fn of_color(color: Vec3) -> Finish {
        let color = color.map(|part| if part.is_nan() { 0.0 } else { part.clamp(0.0, 1.0) });
        Finish {
            color,
            metallic: 0.0,
            roughness: 0.6,
            is_two_sided: false,
            images: Default::default(),
        }
    }
}

#[derive(Debug, Default)]
pub struct Assets {
    meshes: Memo<PathBuf, Result<Arc<Asset>, String>>,
    stages: Memo<PathBuf, Result<Arc<Stage>, String>>,
    images: Memo<PathBuf, Result<Image, String>>,
    skies: Memo<PathBuf, Result<Image, String>>,
}

impl Assets {
    pub fn mesh(&self, path: &Path) -> Result<Arc<Asset>, String> {
        self.meshes.get(path.to_owned(), || guarded(|| load_mesh(path)).map(Arc::new))
    }

    pub fn stage(&self, path: &Path) -> Result<Arc<Stage>, String> {
        self.stages.get(path.to_owned(), || guarded(|| Stage::open(path)).map(Arc::new))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        [self.meshes.keys(), self.stages.keys(), self.images.keys(), self.skies.keys()].concat()
    }

    pub fn image(&self, path: &Path) -> Result<Image, String> {
        self.images.get(path.to_owned(), || Image::new(&read(path)?))
    }

    pub fn sky(&self, path: &Path) -> Result<Image, String> {
        self.skies.get(path.to_owned(), || Image::of_sky(&read(path)?))
    }
}

/// A damaged file can make a reader of someone else's panic.
fn guarded<T>(
    load: impl FnOnce() -> Result<T, String> + std::panic::UnwindSafe,
) -> Result<T, String> {
    catch_unwind(load).unwrap_or_else(|_| Err("it is damaged".to_owned()))
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    if !path.is_file() {
        return Err("there is no such file".to_owned());
    }
    if path.metadata().is_ok_and(|own| own.len() > MOST_FILE_BYTES) {
        return Err(format!("it is over the limit of {} GiB", MOST_FILE_BYTES >> 30));
    }
    std::fs::read(path).map_err(|error| error.to_string())
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_usd(path: &Path) -> bool {
    ["usd", "usda", "usdc", "usdz"].contains(&extension(path).as_str())
}

/// A file's bytes, unless it is empty or plainly not what its name says.
fn read_labelled(path: &Path) -> Result<Vec<u8>, String> {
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
    let (bytes, own) = (read(path)?, extension(path));
    match SIGNS.iter().find(|(sign, _, extensions)| {
        bytes.starts_with(sign) && !extensions.contains(&own.as_str())
    }) {
        Some((_, kind, _)) => Err(format!("it is named `.{own}`, but it is {kind}")),
        None if bytes.is_empty() => Err("it is empty".to_owned()),
        None => Ok(bytes),
    }
}

fn load_mesh(path: &Path) -> Result<Asset, String> {
    if is_usd(path) {
        return Stage::open(path)?.flattened();
    }
    let reader = match extension(path).as_str() {
        "gltf" | "glb" => gltf::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        other => return Err(format!("`.{other}` is not a kind of file that can be read")),
    };
    let bytes = read_labelled(path)?;
    let mut draft = Draft::new(path, &bytes);
    reader(&bytes, &mut draft)?;
    draft.into_asset()
}
