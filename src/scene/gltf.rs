//! The `gltf` setting.

use crate::property::{Flag, Length, Located, NonNegative, Whole, properties};

properties! {
    /// How glTF is made smaller. By default nothing is lost, and no extension is needed.
    pub struct Gltf {
        /// Each mesh that deforms becomes a skinned mesh of at most this many bones, in place of morph
        /// targets. That only comes near its shape, and the report's `skins` gives the worst error.
        #[since = 2]
        bones: Option<Located<Whole<1, 256>>>;
        /// Keys and morph targets are dropped as long as no point of a body is further than this
        /// length from its true place in any frame. With `bones` it adds to their error.
        tolerance: Length<NonNegative> = 0;
        /// Stores morph targets and rotations in 16 bits, and normals and weights in 8, with
        /// `KHR_mesh_quantization`. A vertex moves by at most 1/37,000 of the farthest that any travels.
        quantize: Flag = false;
        /// Compresses with `EXT_meshopt_compression`, which three.js reads with its `MeshoptDecoder`
        /// and Blender 5.0 does not. It gains most with `quantize`.
        compress: Flag = false;
    }
}
