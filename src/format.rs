//! The table of outputs, and the [`Format`] that names a row of it.

use std::fmt;
use std::str::FromStr;

/// Hands the table to a macro. This module makes `Format` from it, and `export` finds the writers.
///
/// A row has the case of `Format`, its names, its file, its [`Scope`], and its writer in
/// `export/writers/`. The order of the rows is that of `Format`, so a new one goes last.
macro_rules! with_formats {
    ($then:ident) => {
        $then! {
            /// Binary glTF.
            Glb, ["glb"], "scene.glb", Scene, glb::GlbWriter;
            /// glTF as JSON, with its data embedded.
            Gltf, ["gltf"], "scene.gltf", Scene, gltf::GltfWriter;
            /// NumPy arrays.
            Npz, ["npz"], "states.npz", Scene, npz::NpzWriter;
            /// The states of the rigid bodies as a table, and their contacts as a second table.
            Parquet, ["parquet"], "states.parquet", Scene, parquet::ParquetWriter;
            /// USD as text.
            Usda, ["usda"], "scene.usda", Scene, usda::UsdaWriter;
            /// Binary USD.
            Usdc, ["usdc", "usd"], "scene.usdc", Scene, usdc::UsdcWriter;
            /// Binary USD in one package with its images.
            Usdz, ["usdz"], "scene.usdz", Scene, usdz::UsdzWriter;
            /// Only the motion of a USD stage's bodies, as a text layer over that stage.
            UsdLayer, ["usd-layer"], "motion.usda", Scene, usd_layer::UsdOverrideLayerWriter;
            /// Shaded pictures, as PNG.
            Rgb, ["rgb"], "rgb", Frame, rgb::RgbWriter;
            /// Depth in metres along the camera's axis, as NPY.
            Depth, ["depth"], "depth", Frame, depth::DepthWriter;
            /// Surface normals in world axes, as NPY.
            Normal, ["normal"], "normal", Frame, normal::NormalWriter;
            /// The id of the instance in each pixel, as 16-bit PNG.
            Instance, ["instance"], "instance", Frame, instance::InstanceWriter;
            /// The class id of each pixel, as 16-bit PNG.
            Semantic, ["semantic"], "semantic", Frame, semantic::SemanticWriter;
            /// Optical flow to the next frame, as NPY.
            Flow, ["flow"], "flow", Frame, flow::FORWARD;
            /// Surface points tracked over time.
            Tracks, ["tracks"], "tracks.npz", Camera, tracks::PointTracksWriter;
            /// 2D and 3D boxes.
            Boxes, ["boxes"], "boxes.json", Camera, boxes::BoxesWriter;
            /// COCO labels with masks, also joined into one file for the dataset.
            Coco, ["coco"], "coco.json", Camera, coco::CocoWriter;
            /// KITTI labels.
            Kitti, ["kitti"], "kitti", Frame, kitti::KittiWriter;
            /// Linear colour, albedo and normal, as OpenEXR.
            Exr, ["exr"], "exr", Frame, exr::ExrWriter;
            /// Optical flow to the frame before, as NPY.
            BackwardFlow, ["backward_flow"], "backward_flow", Frame, backward_flow::BACKWARD;
            /// The position of each pixel's surface within its instance's bounding box, as NPY.
            ObjectCoordinates, ["object_coordinates"], "object_coordinates", Frame, object_coordinates::ObjectCoordinatesWriter;
            /// The mask that each instance would have if nothing occluded it.
            Amodal, ["amodal"], "amodal", Frame, amodal::AmodalWriter;
            /// Each force's point of application and direction in the image.
            Forces, ["forces"], "forces.npz", Camera, forces::ForcesWriter;
            /// KITTI's calibration files.
            Calib, ["calib"], "calib", Frame, calib::CalibWriter;
            /// The pictures as H.264 video, made by `ffmpeg`.
            Mp4, ["mp4"], "video.mp4", Camera, mp4::Mp4Writer;
            /// A scene of the BOP benchmark, with its models.
            Bop, ["bop"], "bop", Layout, bop::BopWriter;
            /// Pictures with YOLO's polygon labels, also listed in one file for the dataset.
            Yolo, ["yolo"], "yolo", Layout, yolo::YoloWriter;
            /// The files that Kubric writes for a MOVi clip.
            Kubric, ["kubric"], "kubric", Layout, kubric::KubricWriter;
            /// Plain sentences that describe the scene's objects and what happens to them.
            Captions, ["captions"], "captions.txt", Scene, captions::CaptionsWriter;
            /// Alembic, in the Ogawa format.
            Abc, ["abc"], "scene.abc", Scene, abc::AlembicWriter;
            /// One mesh, with a vertex-animation texture beside it.
            Vat, ["vat"], "vat.glb", Scene, vat::VatWriter;
            /// An example of a writer, which only the unit tests have.
            #[cfg(test)] NodeList, ["nodes"], "nodes.txt", Scene, node_list::NodeListWriter;
        }
    };
}
pub(crate) use with_formats;

/// What one file of a format covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    /// The whole variant.
    Scene,
    /// All the frames of one camera.
    Camera,
    /// One frame of one camera.
    Frame,
    /// A folder for one camera, in another tool's layout.
    Layout,
}

macro_rules! declare_format {
    ($(#[doc = $doc:literal] $(#[cfg($only:meta)])?
        $case:ident, $names:expr, $file:literal, $scope:ident, $module:ident::$writer:ident;)*) => {
        /// An output format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = $doc] $(#[cfg($only)])? $case,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Format] = &[$($(#[cfg($only)])? Format::$case,)*];

            pub(crate) fn names(self) -> &'static [&'static str] {
                match self {
                    $($(#[cfg($only)])? Format::$case => &$names,)*
                }
            }

            /// The name of its file in a variant's folder, or of its file or folder in a camera's.
            pub fn file_name(self) -> &'static str {
                match self {
                    $($(#[cfg($only)])? Format::$case => $file,)*
                }
            }

            fn scope(self) -> Scope {
                match self {
                    $($(#[cfg($only)])? Format::$case => Scope::$scope,)*
                }
            }
        }
    };
}
with_formats!(declare_format);

impl Format {
    /// Its name in `outputs` and `--format`.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Whether it is made by each camera, and so goes in a folder of that camera's name.
    pub fn needs_camera(self) -> bool {
        match self.scope() {
            Scope::Scene => false,
            Scope::Camera | Scope::Frame | Scope::Layout => true,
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
        let found = Format::ALL.iter().find(|format| {
            format.names().iter().any(|known| name.trim().eq_ignore_ascii_case(known))
        });
        found.copied().ok_or_else(|| {
            let names = Format::ALL.iter().map(|format| format.name());
            format!("this version writes {}", crate::diag::listed(names))
        })
    }
}
