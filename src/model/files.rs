//! From the paths that a scene writes to what they hold.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Built, too_much_memory};
use crate::asset::{
    Assets, FlattenedScene, ImportedScene, Lease, MAX_FILE_BYTES, MESH_BYTES_FOR_A_BYTE, STAGE_HINT,
};
use crate::diag::{Diagnostic, Sources, Spanned};
use crate::dialect::Dialect;
use crate::material::{ColorSpace, Image};
use crate::math::{Mat3, UpAxis};
use crate::property::Units;

const PATH_HINT: &str = "name a local file; a relative path starts at the file that wrote it";
const IMAGE_HINT: &str = "save it again from an image editor, as PNG or JPEG, or a sky as OpenEXR";

pub(super) type WrittenPath = Spanned<Arc<str>>;

#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub sources: &'a Sources,
    pub assets: &'a Assets,
    pub lease: &'a Lease<'a>,
    /// The most bytes that one variant may take.
    pub max_memory: u64,
    /// What every path of a mesh stands for, while a node of a stage is compiled as a geometry.
    pub node_mesh: Option<&'a Arc<FlattenedScene>>,
}

impl Files<'_> {
    fn find(&self, path: &WrittenPath) -> Result<PathBuf, String> {
        let file = self.sources.path_from(path.origin.span, path);
        if path.contains("://") {
            Err("it is a URL, and nothing is downloaded".to_owned())
        } else if file.is_file() {
            self.lease.hold(&file, Path::new(&*path.value).is_absolute());
            Ok(file)
        } else {
            Err("there is no such file".to_owned())
        }
    }

    pub(super) fn image(&self, path: &WrittenPath, space: ColorSpace) -> Built<Image> {
        self.load_image(path, |assets, file| assets.image(file, space))
    }

    pub(super) fn sky(&self, path: &WrittenPath) -> Built<Image> {
        self.load_image(path, Assets::sky)
    }

    /// A missing or unreadable image is only a warning.
    fn load_image(
        &self,
        path: &WrittenPath,
        read: impl FnOnce(&Assets, &Path) -> Result<Image, String>,
    ) -> Built<Image> {
        let left_out = |why: String, hint: &str| {
            let text = format!("the image `{}` is left out: {why}", path.value);
            Box::new(Diagnostic::warning(path.origin, text).hint(hint))
        };
        let file = self.find(path).map_err(|why| left_out(why, PATH_HINT))?;
        read(self.assets, &file).map_err(|why| left_out(why, IMAGE_HINT))
    }

    /// `up` is the scene's up axis.
    pub(super) fn mesh(&self, path: &WrittenPath, up: UpAxis) -> Built<Arc<FlattenedScene>> {
        if let Some(mesh) = self.node_mesh {
            return Ok(mesh.clone());
        }
        let read = |assets: &Assets, file: &Path| assets.mesh(file, up);
        self.load(path, read, "export it again as glTF, GLB, OBJ, STL, PLY or USD")
    }

    pub(super) fn stage(&self, path: &WrittenPath) -> Built<Arc<ImportedScene>> {
        self.load(path, Assets::stage, STAGE_HINT)
    }

    fn load<T>(
        &self,
        path: &WrittenPath,
        read: impl FnOnce(&Assets, &Path) -> Result<T, String>,
        hint: &str,
    ) -> Built<T> {
        let refuse = |why: String, hint: &str| {
            let text = format!("cannot read `{}`: {why}", path.value);
            Box::new(Diagnostic::error(path.origin, text).hint(hint))
        };
        let file = self.find(path).map_err(|why| refuse(why, PATH_HINT))?;
        let bytes = file.metadata().map_or(0, |metadata| metadata.len());
        let needed = if bytes > MAX_FILE_BYTES { 0 } else { bytes * MESH_BYTES_FOR_A_BYTE };
        if let Some(error) =
            too_much_memory(needed, self.max_memory, path.origin, "simplify this file")
        {
            return Err(error.into());
        }
        read(self.assets, &file).map_err(|why| refuse(why, hint))
    }
}

/// The class of something that is made from a file.
pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Takes an asset's coordinates to metres in the scene's axes, with its longest side `fit` if
/// that is given. An IRO file takes an asset as it is.
pub(super) fn asset_map(
    asset: &FlattenedScene,
    fit: Option<f64>,
    units: &Units,
    dialect: Dialect,
) -> Mat3 {
    let of_file = asset.units.filter(|_| dialect == Dialect::Simkiln);
    let up = of_file.map_or(units.up_axis, |of_file| of_file.up);
    let meters = match fit {
        Some(length) => length / asset.mesh.welded.bounds().size().max(),
        None => of_file.map_or(units.meters_per_unit, |of_file| of_file.meters_per_unit),
    };
    units.up_axis.upright() * up.upright().transpose() * meters
}
