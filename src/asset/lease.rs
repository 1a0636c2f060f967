//! Keeping the cache of assets within a budget, by evicting those that were used least recently.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use sha2::{Digest as _, Sha256};

use super::{Assets, Digest};
use crate::material::Material;
use crate::math::UpAxis;

/// For the assets that no variant is being compiled from. It holds a library of some dozens of
/// scanned meshes, and leaves most of a gigabyte to the variants themselves.
pub const MAX_IDLE_BYTES: u64 = 256 << 20;

/// About what a mesh takes in memory for each byte of a binary file, welded and with its trees.
pub const MESH_BYTES_FOR_A_BYTE: u64 = 12;

/// The cached files, from the least recently used to the most.
#[derive(Debug, Default)]
pub(super) struct Usage(Mutex<IndexMap<PathBuf, Use>>);

#[derive(Debug, Default)]
struct Use {
    leases: usize,
    bytes: u64,
}

/// A variant's hold on the files that it names. None is evicted while it lasts, so the variant
/// never meets two copies of one.
pub struct Lease<'a> {
    assets: &'a Assets,
    /// Each with whether the scene wrote its path as an absolute one.
    held: Mutex<BTreeMap<PathBuf, bool>>,
}

/// A file that a variant is made from.
pub struct InputFile {
    pub path: PathBuf,
    /// Whether the scene reached it by an absolute path.
    pub is_absolute: bool,
    pub digest: Digest,
}

impl<'a> Lease<'a> {
    pub fn new(assets: &'a Assets) -> Lease<'a> {
        Lease { assets, held: Mutex::default() }
    }

    /// Comes before the file is asked for.
    pub fn hold(&self, path: &Path, is_absolute: bool) {
        if locked(&self.held).insert(path.to_owned(), is_absolute).is_none() {
            let mut usage = locked(&self.assets.usage.0);
            let mut entry = usage.shift_remove(path).unwrap_or_default();
            entry.leases += 1;
            usage.insert(path.to_owned(), entry);
        }
    }

    /// The files that are held and those that they name, as they were when they were read.
    pub fn inputs(&self) -> Vec<InputFile> {
        let mut inputs = Vec::new();
        for (path, &is_absolute) in locked(&self.held).iter() {
            let digests = self.assets.digests.get(path.clone(), || {
                let files = self.assets.named_files.peek(path).unwrap_or(vec![path.clone()]);
                let digests =
                    files.into_iter().filter_map(|file| Some((digest(&file).ok()?, file)));
                digests.collect()
            });
            let input = |(digest, path)| InputFile { path, is_absolute, digest };
            inputs.extend(digests.into_iter().map(input));
        }
        inputs
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let (assets, held) = (self.assets, locked(&self.held));
        if held.is_empty() {
            return;
        }
        let mut usage = locked(&assets.usage.0);
        let idle = usage.values().filter(|entry| entry.leases == 0);
        let mut idle_bytes: u64 = idle.map(|entry| entry.bytes).sum();
        // Its own files still count as held, so the next variant finds them however large they are.
        usage.retain(|path, entry| {
            let is_evicted = entry.leases == 0 && idle_bytes > MAX_IDLE_BYTES;
            if is_evicted {
                idle_bytes -= entry.bytes;
                assets.evict(path);
            }
            !is_evicted
        });
        for path in held.keys() {
            let entry = &mut usage[path];
            entry.leases -= 1;
            if entry.bytes == 0 {
                entry.bytes = assets.memory_of(path);
            }
        }
    }
}

impl Assets {
    fn evict(&self, path: &PathBuf) {
        mesh_keys(path).iter().for_each(|key| self.meshes.remove(key));
        self.stages.remove(path);
        self.images.iter().for_each(|images| images.remove(path));
        self.skies.remove(path);
        self.named_files.remove(path);
        self.digests.remove(path);
    }

    /// About how many bytes what is cached of a file takes, once its images are decoded.
    fn memory_of(&self, path: &PathBuf) -> u64 {
        let mesh = mesh_keys(path).iter().find_map(|key| self.meshes.peek(key)?.ok());
        let stage = self.stages.peek(path).and_then(Result::ok);
        let materials = (mesh.iter().flat_map(|mesh| mesh.materials.iter().flatten()))
            .chain(stage.iter().flat_map(|stage| &stage.materials));
        let textures = materials.flat_map(|material: &Material| material.textures.values());
        let whole = self.images.each_ref().map(|images| images.peek(path)?.ok());
        let sky = self.skies.peek(path).and_then(Result::ok);
        let mut seen = BTreeSet::new();
        let images = (textures.map(|texture| &texture.image).chain(whole.iter().flatten()))
            .filter(|image| seen.insert(image.digest));
        let of_images = images.map(|image| image.bytes.len() as u64 + image.memory()).sum::<u64>()
            + sky.map_or(0, |sky| sky.bytes.len() as u64 + sky.sky_memory());
        let Some(named) = self.named_files.peek(path) else { return of_images };
        let geometry = named.iter().filter(|file| image::ImageFormat::from_path(file).is_err());
        let lengths = geometry.filter_map(|file| Some(file.metadata().ok()?.len()));
        of_images + MESH_BYTES_FOR_A_BYTE * lengths.sum::<u64>()
    }
}

fn mesh_keys(path: &Path) -> [(PathBuf, UpAxis); 2] {
    [UpAxis::Y, UpAxis::Z].map(|up| (path.to_owned(), up))
}

/// The SHA-256 of a file.
pub fn digest(path: &Path) -> io::Result<Digest> {
    let mut hash = Sha256::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 16, File::open(path)?), &mut hash)?;
    Ok(hash.finalize().into())
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
