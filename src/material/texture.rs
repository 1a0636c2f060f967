//! An image as a material uses it: what for, how it is sampled, and how it lies on a surface.

use super::{ColorSpace, Image};

/// How many UV sets of a mesh are kept.
pub const MAX_UV_SETS: usize = 8;

#[derive(Clone, Debug)]
pub struct Texture {
    pub image: Image,
    pub sampler: Sampler,
    pub mapping: UvMapping,
}

/// What a texture is for. Its channels are as glTF lays them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    BaseColor,
    Normal,
    /// Roughness is in green, and metalness in blue.
    MetallicRoughness,
    Occlusion,
    Emissive,
    Transmission,
    Thickness,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along u, and along v.
    pub wrap: [Wrap; 2],
    /// `None` leaves the choice to the viewer.
    pub mag_filter: Option<Filter>,
    pub min_filter: Option<Filter>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    MirroredRepeat,
    ClampToEdge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
    NearestMipmapNearest,
    LinearMipmapNearest,
    NearestMipmapLinear,
    LinearMipmapLinear,
}

/// A UV set, scaled, then rotated, then offset, as in `KHR_texture_transform`. v runs down the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvMapping {
    pub uv_set: usize,
    pub scale: [f64; 2],
    /// In radians.
    pub rotation: f64,
    pub offset: [f64; 2],
}

impl Texture {
    /// It repeats, over the first UV set.
    pub fn new(image: Image) -> Texture {
        Texture { image, sampler: Sampler::default(), mapping: UvMapping::default() }
    }
}

impl Slot {
    /// Those that the fingerprint of a stored variant lists.
    pub const CORE: [Slot; 3] = [Slot::BaseColor, Slot::Normal, Slot::MetallicRoughness];

    /// Each in order, with a JSON pointer into a glTF material.
    #[rustfmt::skip]
    pub const ALL: [(Slot, &str); 14] = [
        (Slot::BaseColor, "/pbrMetallicRoughness/baseColorTexture"),
        (Slot::Normal, "/normalTexture"),
        (Slot::MetallicRoughness, "/pbrMetallicRoughness/metallicRoughnessTexture"),
        (Slot::Occlusion, "/occlusionTexture"),
        (Slot::Emissive, "/emissiveTexture"),
        (Slot::Transmission, "/extensions/KHR_materials_transmission/transmissionTexture"),
        (Slot::Thickness, "/extensions/KHR_materials_volume/thicknessTexture"),
        (Slot::Specular, "/extensions/KHR_materials_specular/specularTexture"),
        (Slot::SpecularColor, "/extensions/KHR_materials_specular/specularColorTexture"),
        (Slot::Clearcoat, "/extensions/KHR_materials_clearcoat/clearcoatTexture"),
        (Slot::ClearcoatRoughness, "/extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture"),
        (Slot::ClearcoatNormal, "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture"),
        (Slot::SheenColor, "/extensions/KHR_materials_sheen/sheenColorTexture"),
        (Slot::SheenRoughness, "/extensions/KHR_materials_sheen/sheenRoughnessTexture"),
    ];

    /// The other two stand in for what a path tracer works out.
    pub fn is_rendered(self) -> bool {
        !matches!(self, Slot::Occlusion | Slot::Thickness)
    }

    pub fn color_space(self) -> ColorSpace {
        let colors = [Slot::BaseColor, Slot::Emissive, Slot::SpecularColor, Slot::SheenColor];
        if colors.contains(&self) { ColorSpace::Srgb } else { ColorSpace::Linear }
    }
}

impl Default for UvMapping {
    fn default() -> UvMapping {
        UvMapping { uv_set: 0, scale: [1.0; 2], rotation: 0.0, offset: [0.0; 2] }
    }
}

impl UvMapping {
    pub fn is_transformed(&self) -> bool {
        *self != UvMapping { uv_set: self.uv_set, ..UvMapping::default() }
    }

    pub fn is_finite(&self) -> bool {
        self.scale.iter().chain(&self.offset).chain([&self.rotation]).all(|part| part.abs() < 1e15)
    }

    pub fn apply(&self, uv: [f64; 2]) -> [f64; 2] {
        if !self.is_transformed() {
            return uv;
        }
        let (sin, cos) = libm::sincos(self.rotation);
        let [u, v] = [uv[0] * self.scale[0], uv[1] * self.scale[1]];
        [self.offset[0] + cos * u + sin * v, self.offset[1] + cos * v - sin * u]
    }

    /// To or from the same mapping in USD and OBJ, where v runs up the image. Only the offset differs.
    pub fn flipped(&self, is_from_v_up: bool) -> UvMapping {
        let (sin, cos) = libm::sincos(self.rotation);
        let sideways = if is_from_v_up { -sin } else { sin } * self.scale[1];
        let offset = [self.offset[0] + sideways, 1.0 - self.offset[1] - cos * self.scale[1]];
        UvMapping { offset, ..*self }
    }

    pub fn key(&self) -> [u64; 6] {
        let ([a, b], [c, d]) = (self.scale, self.offset);
        [self.uv_set as f64, a, b, self.rotation, c, d].map(f64::to_bits)
    }
}
