//! The `gltf` setting.

use crate::property::{Flag, Length, Located, NonNegative, Whole, properties};

properties! {
    /// Options that make glTF files smaller. By default the export is lossless and needs no
    /// extension.
    pub struct Gltf {
        /// Each mesh that deforms becomes a skinned mesh of at most this many bones, in place of
        /// morph targets. The skinned mesh only approximates the motion, and the report's `skins`
        /// gives the worst error.
        #[since = 2]
        bones: Option<Located<Whole<1, 256>>>;
        /// The position error allowed when dropping keyframes and morph targets. No point of a body
        /// is farther than this from its true position in any frame. With `bones`, the error of
        /// skinning comes on top of this.
        tolerance: Length<NonNegative> = 0;
        /// Stores morph targets and rotations in 16 bits, and normals and weights in 8, with
        /// `KHR_mesh_quantization`. The error in a vertex's position is at most 1/37,000 of the
        /// largest displacement of any vertex.
        quantize: Flag = false;
        /// Compresses the file with `EXT_meshopt_compression`, which works best together with
        /// `quantize`. three.js reads the result with its `MeshoptDecoder`, but Blender 5.0 cannot
        /// read it.
        compress: Flag = false;
    }
}
