//! What the reader of a mesh format fills in, and the checks that all formats share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest as _, Sha256};

use super::{Asset, Figure, Finish, Image, read};
use crate::math::{UpAxis, Vec3, srgb_to_linear};
use crate::mesh::{MeshAsset, Surface};

pub(super) type Patch = (Surface, Option<Finish>);

pub(super) struct Draft {
    pub patches: Vec<Patch>,
    pub meters_per_unit: Option<f64>,
    pub up: Option<UpAxis>,
    pub omissions: Vec<String>,
    pub hash: Sha256,
    pub folder: PathBuf,
    images: HashMap<String, Option<Image>>,
}

impl Draft {
    pub fn new(path: &Path, bytes: &[u8]) -> Draft {
        Draft {
            patches: Vec::new(),
            meters_per_unit: None,
            up: None,
            omissions: Vec::new(),
            hash: Sha256::new_with_prefix(bytes),
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            images: HashMap::new(),
        }
    }

    /// A file that the mesh file names. Those from Windows name them with backslashes.
    pub fn companion(&self, name: &str) -> Result<Vec<u8>, String> {
        read(&self.folder.join(name.replace('\\', "/")))
    }

    pub fn omit(&mut self, what: String) {
        if !self.omissions.contains(&what) {
            self.omissions.push(what);
        }
    }

    /// An image that cannot be had is left out, since the shape is still of use.
    pub fn image(
        &mut self,
        name: &str,
        bytes: impl FnOnce(&Draft) -> Result<Vec<u8>, String>,
    ) -> Option<Image> {
        if !self.images.contains_key(name) {
            let image = bytes(self).and_then(|bytes| Image::new(&bytes));
            let image = image
                .map_err(|why| self.omit(format!("its image `{name}` is left out: {why}")))
                .ok();
            image.iter().for_each(|image| self.hash.update(image.digest));
            self.images.insert(name.to_owned(), image);
        }
        self.images[name].clone()
    }

    pub fn into_asset(self) -> Result<Asset, String> {
        let Draft { patches, meters_per_unit, up, omissions, hash, .. } = self;
        Ok(Asset {
            figure: figure(patches)?,
            meters_per_unit,
            up,
            omissions,
            digest: hash.finalize().into(),
        })
    }
}

pub(super) fn figure(patches: Vec<Patch>) -> Result<Figure, String> {
    let (mut surfaces, finishes): (Vec<Surface>, Vec<_>) =
        patches.into_iter().filter(|(surface, _)| !surface.triangles.is_empty()).unzip();
    if surfaces.is_empty() {
        return Err("it holds no triangles".to_owned());
    }
    surfaces.iter_mut().try_for_each(check)?;
    let shape = MeshAsset::new(surfaces).ok_or("its triangles have no area")?;
    Ok(Figure { shape: Arc::new(shape), finishes })
}

/// Refuses bad vertices and indices. Bad normals and the like are only dropped.
fn check(surface: &mut Surface) -> Result<(), String> {
    let Surface { positions, normals, uvs, colors, triangles } = surface;
    if let Some(at) = positions.iter().position(|point| !point.iter().all(|part| part.abs() < 1e15))
    {
        return Err(format!("vertex {at} is not a finite number"));
    }
    if let Some(index) =
        triangles.as_flattened().iter().find(|&&index| index as usize >= positions.len())
    {
        return Err(format!(
            "a triangle names vertex {index}, and there are only {}",
            positions.len()
        ));
    }
    let unit: Option<Vec<_>> = normals
        .iter()
        .map(|normal| normal.try_normalize(1e-12).filter(|unit| unit.x.is_finite()))
        .collect();
    *normals = unit.filter(|unit| unit.len() == positions.len()).unwrap_or_default();
    if uvs.len() != positions.len() || !uvs.as_flattened().iter().all(|part| part.abs() < 1e15) {
        uvs.clear();
    }
    if colors.len() != positions.len()
        || !colors.iter().flatten().all(|part| (0.0..=1.0).contains(part))
    {
        colors.clear();
    }
    Ok(())
}

/// The triangles of a polygon, as indices into its corners. It may be concave.
pub(super) fn triangulate(corners: &[Vec3]) -> Vec<[usize; 3]> {
    let normal: Vec3 =
        corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(&(pair[1] - corners[0]))).sum();
    let turns = |[a, b, c]: [usize; 3]| {
        (corners[b] - corners[a]).cross(&(corners[c] - corners[a])).dot(&normal)
    };
    let (mut left, mut triangles): (Vec<usize>, _) = ((0..corners.len()).collect(), Vec::new());
    // Looking for ears takes the cube of the corners' number, at worst.
    let is_small = corners.len() <= 256;
    while left.len() >= 3 && is_small {
        let around = |at: usize| [at, at + 1, at + 2].map(|at| left[at % left.len()]);
        let is_ear = |&at: &usize| {
            let [a, b, c] = around(at);
            let is_inside = |&other: &usize| {
                ![a, b, c].contains(&other)
                    && [[a, b, other], [b, c, other], [c, a, other]]
                        .into_iter()
                        .all(|three| turns(three) >= 0.0)
            };
            turns([a, b, c]) > 0.0 && !left.iter().any(is_inside)
        };
        let Some(at) = (0..left.len()).find(is_ear) else { break };
        triangles.push(around(at));
        left.remove((at + 1) % left.len());
    }
    triangles.extend(left.windows(2).skip(1).map(|pair| [left[0], pair[0], pair[1]]));
    triangles
}

/// From the sRGB that OBJ and PLY files hold their vertex colours in.
pub(super) fn linear(srgb: [f64; 3]) -> Vec3 {
    srgb.map(srgb_to_linear).into()
}
