//! What surfaces look like: glTF's metallic-roughness model, with its extensions.
//!
//! Every reader fills the one [`Material`], and every writer and the renderer read it.

mod daylight;
mod environment;
mod factors;
mod image;
mod mipmap;
mod packing;
mod pattern;
mod specular_glossiness;
mod texture;

use std::collections::BTreeMap;
use std::sync::Arc;

use sha2::{Digest, Sha256};

pub use self::image::{ColorSpace, Image};
pub use daylight::Daylight;
pub use environment::EnvironmentMap;
pub use mipmap::Mipmap;
pub use packing::{ChannelSource, pack_channels};
pub use pattern::{Pattern, PatternKind};
pub use specular_glossiness::SpecularGlossiness;
pub use texture::{Filter, MAX_UV_SETS, Sampler, Slot, Texture, UvMapping, Wrap};

use crate::math::{Mat3, Vec3};

/// Colours are linear. A texture multiplies the factor that its [`Slot`] is named for.
#[derive(Clone, Debug)]
pub struct Material {
    pub name: Option<Arc<str>>,
    pub color: Vec3,
    pub alpha: f64,
    pub alpha_mode: AlphaMode,
    pub metallic: f64,
    pub roughness: f64,
    /// Multiplies the x and y of the normal map.
    pub normal_scale: f64,
    pub occlusion_strength: f64,
    pub emissive: Vec3,
    pub emissive_strength: f64,
    /// The index of refraction.
    pub ior: f64,
    pub transmission: f64,
    pub volume: Volume,
    pub specular: Specular,
    pub clearcoat: Clearcoat,
    pub sheen: Sheen,
    pub is_unlit: bool,
    pub is_two_sided: bool,
    pub textures: BTreeMap<Slot, Texture>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    /// Absent where its alpha is below the cutoff, and opaque elsewhere.
    Mask {
        cutoff: f64,
    },
    Blend,
}

#[derive(Clone, Copy, Debug)]
pub struct Volume {
    /// In the mesh's coordinates. At 0 the surface is a thin wall.
    pub thickness: f64,
    /// In metres, after which white light has `attenuation_color`. It may be infinite.
    pub attenuation_distance: f64,
    pub attenuation_color: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Specular {
    pub factor: f64,
    pub color: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Clearcoat {
    pub factor: f64,
    pub roughness: f64,
    pub normal_scale: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Sheen {
    pub color: Vec3,
    pub roughness: f64,
}

/// A hash of all that a material holds, so that a writer can store each once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialKey([u8; 32]);

/// glTF's defaults.
impl Default for Material {
    fn default() -> Material {
        let (black, white) = (Vec3::zeros(), Vec3::repeat(1.0));
        Material {
            name: None,
            color: white,
            alpha: 1.0,
            alpha_mode: AlphaMode::Opaque,
            metallic: 1.0,
            roughness: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            emissive: black,
            emissive_strength: 1.0,
            ior: 1.5,
            transmission: 0.0,
            volume: Volume {
                thickness: 0.0,
                attenuation_distance: f64::INFINITY,
                attenuation_color: white,
            },
            specular: Specular { factor: 1.0, color: white },
            clearcoat: Clearcoat { factor: 0.0, roughness: 0.0, normal_scale: 1.0 },
            sheen: Sheen { color: black, roughness: 0.0 },
            is_unlit: false,
            is_two_sided: false,
            textures: BTreeMap::new(),
        }
    }
}

impl Material {
    /// An opaque dielectric.
    pub fn plain(color: Vec3, roughness: f64) -> Material {
        Material { color, metallic: 0.0, roughness, ..Material::default() }
    }

    /// What a file means that gives only a colour.
    pub fn of_color(color: Vec3) -> Material {
        Material::plain(color, 0.6).clamped()
    }

    /// Whether the alpha of this image says where the surface is.
    pub fn is_cut_out_by(&self, slot: Slot) -> bool {
        slot == Slot::BaseColor && self.alpha_mode != AlphaMode::Opaque
    }

    pub fn emission(&self) -> Vec3 {
        self.emissive * self.emissive_strength
    }

    /// Sets the emission from a radiance, which may exceed 1.
    pub fn set_emission(&mut self, radiance: Vec3) {
        self.emissive_strength = radiance.max().max(1.0);
        self.emissive = radiance / self.emissive_strength;
    }

    /// The same on a mesh whose vertices `map` has moved, since a thickness is in their coordinates.
    pub fn transformed(mut self, map: &Mat3) -> Material {
        let scale = libm::cbrt(map.determinant().abs());
        if (1e-15..1e15).contains(&scale) && (scale - 1.0).abs() > 1e-6 {
            self.volume.thickness *= scale;
        }
        self
    }

    /// How many UV sets a mesh must have for its textures.
    pub fn uv_sets(&self) -> usize {
        self.textures.values().map(|texture| texture.mapping.uv_set + 1).max().unwrap_or(0)
    }

    /// Numbers count as equal if they are equal in single precision, which is what files hold.
    pub fn key(&self) -> MaterialKey {
        let (mode, cutoff) = match self.alpha_mode {
            AlphaMode::Opaque => (0, 0.0),
            AlphaMode::Mask { cutoff } => (1, cutoff),
            AlphaMode::Blend => (2, 0.0),
        };
        let [is_unlit, is_two_sided] = [self.is_unlit, self.is_two_sided].map(u8::from);
        let mut hash =
            Sha256::new_with_prefix([mode, is_unlit, is_two_sided, self.textures.len() as u8]);
        let factors = self.factors().into_iter().flat_map(|(_, values)| values);
        for number in factors.chain(self.color.iter().copied()).chain([self.alpha, cutoff]) {
            hash.update((number as f32).to_le_bytes());
        }
        for (&slot, Texture { image, sampler, mapping }) in &self.textures {
            let [mag, min] = [sampler.mag_filter, sampler.min_filter]
                .map(|filter| filter.map_or(u8::MAX, |filter| filter as u8));
            hash.update([slot as u8, sampler.wrap[0] as u8, sampler.wrap[1] as u8, mag, min]);
            hash.update(image.digest);
            mapping.key().iter().for_each(|bits| hash.update(bits.to_le_bytes()));
        }
        hash.update(self.name.as_deref().unwrap_or_default());
        MaterialKey(hash.finalize().into())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_property_changes_the_key() {
        let mut variants = vec![
            Material::default(),
            Material { name: Some("glass".into()), ..Material::default() },
            Material { alpha: 0.5, ..Material::default() },
            Material { color: Vec3::x(), ..Material::default() },
            Material { alpha_mode: AlphaMode::Blend, ..Material::default() },
            Material { alpha_mode: AlphaMode::Mask { cutoff: 0.2 }, ..Material::default() },
            Material { alpha_mode: AlphaMode::Mask { cutoff: 0.3 }, ..Material::default() },
            Material { is_unlit: true, ..Material::default() },
            Material { is_two_sided: true, ..Material::default() },
        ];
        for at in 0..Material::default().factors().len() {
            let material = variants.push_mut(Material::default());
            material.factors_mut()[at].values[0] = 0.25;
        }
        let keys: HashSet<MaterialKey> = variants.iter().map(Material::key).collect();
        assert_eq!(keys.len(), variants.len());
        assert!(keys.contains(&Material::default().key()));
    }

    #[test]
    fn numbers_out_of_range_are_clamped() {
        let color = Vec3::new(2.0, -1.0, f64::NAN);
        let material =
            Material { color, transmission: 7.0, ior: 0.5, ..Material::default() }.clamped();
        assert_eq!((material.color, material.transmission, material.ior), (Vec3::x(), 1.0, 1.0));
    }
}
