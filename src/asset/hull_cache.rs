//! Convex decompositions, kept on disk by the content of the mesh.
//!
//! The cache only saves time. It holds the very bits that were worked out, and one that cannot be
//! read or written is passed over.

use std::env::var_os;
use std::io::Write;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use crate::mesh::{MeshAsset, PointCloud, Welded, decompose};

/// Raised when `decompose` changes what it gives.
const METHOD: &str = "hulls 1";

/// Gives a mesh its convex pieces, unless it has them.
pub fn ensure_pieces(mesh: &MeshAsset) {
    mesh.pieces.get_or_init(|| {
        let file = folder().map(|folder| folder.join(key(&mesh.welded)));
        file.as_ref().and_then(|file| parse(&std::fs::read(file).ok()?)).unwrap_or_else(|| {
            let pieces = decompose(&mesh.welded);
            _ = file.and_then(|file| store(file, &pieces));
            pieces
        })
    });
}

fn folder() -> Option<PathBuf> {
    let named =
        |variable: &str| var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    let usual = || {
        named("XDG_CACHE_HOME")
            .or(named("LOCALAPPDATA"))
            .or(named("HOME").map(|home| home.join(".cache")))
    };
    Some(named("SIMKILN_CACHE").or_else(|| Some(usual()?.join("simkiln")))?.join("hulls"))
}

fn key(mesh: &Welded) -> String {
    let mut hash = Sha256::new_with_prefix(format!("{METHOD} {}", env!("CARGO_PKG_VERSION")));
    mesh.positions.iter().flatten().for_each(|part| hash.update(part.to_le_bytes()));
    mesh.triangles().flatten().for_each(|corner| hash.update(corner.to_le_bytes()));
    super::hex(&hash.finalize())
}

/// A file is the hash of its JSON, then that JSON.
fn parse(bytes: &[u8]) -> Option<Vec<PointCloud>> {
    let (_, json) =
        bytes.split_at_checked(32).filter(|(hash, json)| Sha256::digest(json)[..] == **hash)?;
    let pieces: Vec<Vec<[f64; 3]>> = serde_json::from_slice(json).ok()?;
    Some(pieces.into_iter().map(|piece| piece.into_iter().map(Into::into).collect()).collect())
}

fn store(file: PathBuf, pieces: &[PointCloud]) -> Option<()> {
    let pieces: Vec<Vec<&[f64]>> =
        pieces.iter().map(|piece| piece.iter().map(|point| point.as_slice()).collect()).collect();
    let json = serde_json::to_vec(&pieces).ok()?;
    std::fs::create_dir_all(file.parent()?).ok()?;
    let mut partial = tempfile::NamedTempFile::new_in(file.parent()?).ok()?;
    partial.write_all(&[&Sha256::digest(&json)[..], &json].concat()).ok()?;
    partial.persist(file).ok().map(drop)
}
