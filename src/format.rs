//! The kinds of file that a bake can write.

use std::fmt;
use std::str::FromStr;

/// An output format. Those that need a camera come last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Format {
    /// Binary glTF.
    Glb,
    /// glTF as JSON, with its data embedded.
    Gltf,
    /// NumPy arrays.
    Npz,
    /// The rigid states as a table, with the contacts in another beside it.
    Parquet,
    /// USD as text.
    Usda,
    /// Binary USD.
    Usdc,
    /// Binary USD in one package with its images.
    Usdz,
    /// Only the motion of a USD stage's bodies, as a text layer over that stage.
    UsdLayer,
    /// Shaded pictures, as PNG.
    Rgb,
    /// Metres along each camera's axis, as NPY.
    Depth,
    /// Surface normals in world axes, as NPY.
    Normal,
    /// The id of the thing in each pixel, as 16-bit PNG.
    Instance,
    /// The id of its class, as 16-bit PNG.
    Semantic,
    /// Optical flow to the next frame, as NPY.
    Flow,
    /// Surface points through time.
    Tracks,
    /// 2D and 3D boxes.
    Boxes,
    /// COCO labels with masks, also joined into one file for the dataset.
    Coco,
    /// KITTI labels.
    Kitti,
}

impl Format {
    /// Every format.
    pub const ALL: &[Format] = &[
        Format::Glb,
        Format::Gltf,
        Format::Npz,
        Format::Parquet,
        Format::Usda,
        Format::Usdc,
        Format::Usdz,
        Format::UsdLayer,
        Format::Rgb,
        Format::Depth,
        Format::Normal,
        Format::Instance,
        Format::Semantic,
        Format::Flow,
        Format::Tracks,
        Format::Boxes,
        Format::Coco,
        Format::Kitti,
    ];

    /// Its name in `outputs` and `--format`.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    pub(crate) fn names(self) -> &'static [&'static str] {
        match self {
            Format::Glb => &["glb"],
            Format::Gltf => &["gltf"],
            Format::Npz => &["npz"],
            Format::Parquet => &["parquet"],
            Format::Usda => &["usda"],
            Format::Usdc => &["usdc", "usd"],
            Format::Usdz => &["usdz"],
            Format::UsdLayer => &["usd-layer"],
            Format::Rgb => &["rgb"],
            Format::Depth => &["depth"],
            Format::Normal => &["normal"],
            Format::Instance => &["instance"],
            Format::Semantic => &["semantic"],
            Format::Flow => &["flow"],
            Format::Tracks => &["tracks"],
            Format::Boxes => &["boxes"],
            Format::Coco => &["coco"],
            Format::Kitti => &["kitti"],
        }
    }

    /// Whether it is made by each camera, and so goes in a folder of that camera's name.
    pub fn needs_camera(self) -> bool {
        self >= Format::Rgb
    }

    /// The name of its file in a variant's folder, or of its file or folder in a camera's.
    pub fn file_name(self) -> &'static str {
        match self {
            Format::Glb => "scene.glb",
            Format::Gltf => "scene.gltf",
            Format::Npz => "states.npz",
            Format::Parquet => "states.parquet",
            Format::Usda => "scene.usda",
            Format::Usdc => "scene.usdc",
            Format::Usdz => "scene.usdz",
            Format::UsdLayer => "motion.usda",
            Format::Rgb => "rgb",
            Format::Depth => "depth",
            Format::Normal => "normal",
            Format::Instance => "instance",
            Format::Semantic => "semantic",
            Format::Flow => "flow",
            Format::Tracks => "tracks.npz",
            Format::Boxes => "boxes.json",
            Format::Coco => "coco.json",
            Format::Kitti => "kitti",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Format, String> {
        let found = Format::ALL
            .iter()
            .find(|format| format.names().iter().any(|own| name.trim().eq_ignore_ascii_case(own)));
        found.copied().ok_or_else(|| {
            let names = Format::ALL.iter().map(|format| format.name());
            format!("this version writes {}", crate::diag::listed(names))
        })
    }
}
