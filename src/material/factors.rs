//! The numbers of a material as one table, with their ranges and their places in glTF's schema.

use std::ops::RangeInclusive;
use std::slice::from_mut;

use super::{AlphaMode, Material};

const SHARE: RangeInclusive<f64> = 0.0..=1.0;
/// As far as single precision safely reaches.
const NON_NEGATIVE: RangeInclusive<f64> = 0.0..=1e30;
const ANY: RangeInclusive<f64> = -1e30..=1e30;
const POSITIVE_OR_INFINITE: RangeInclusive<f64> = 1e-30..=f64::INFINITY;

pub struct Factor<'a> {
    /// A JSON pointer into a glTF material.
    pub pointer: &'static str,
    /// One number, or the three of a colour.
    pub values: &'a mut [f64],
    range: RangeInclusive<f64>,
}

impl Material {
    /// All but the base colour and alpha, which glTF holds as one list.
    #[rustfmt::skip]
    pub fn factors_mut(&mut self) -> [Factor<'_>; 18] {
        let Material { volume, specular, clearcoat, sheen, .. } = self;
        [
            ("/pbrMetallicRoughness/metallicFactor", from_mut(&mut self.metallic), SHARE),
            ("/pbrMetallicRoughness/roughnessFactor", from_mut(&mut self.roughness), SHARE),
            ("/normalTexture/scale", from_mut(&mut self.normal_scale), ANY),
            ("/occlusionTexture/strength", from_mut(&mut self.occlusion_strength), SHARE),
            ("/emissiveFactor", self.emissive.as_mut_slice(), SHARE),
            ("/extensions/KHR_materials_emissive_strength/emissiveStrength", from_mut(&mut self.emissive_strength), NON_NEGATIVE),
            ("/extensions/KHR_materials_ior/ior", from_mut(&mut self.ior), NON_NEGATIVE),
            ("/extensions/KHR_materials_transmission/transmissionFactor", from_mut(&mut self.transmission), SHARE),
            ("/extensions/KHR_materials_volume/thicknessFactor", from_mut(&mut volume.thickness), NON_NEGATIVE),
            ("/extensions/KHR_materials_volume/attenuationDistance", from_mut(&mut volume.attenuation_distance), POSITIVE_OR_INFINITE),
            ("/extensions/KHR_materials_volume/attenuationColor", volume.attenuation_color.as_mut_slice(), SHARE),
            ("/extensions/KHR_materials_specular/specularFactor", from_mut(&mut specular.factor), SHARE),
            ("/extensions/KHR_materials_specular/specularColorFactor", specular.color.as_mut_slice(), NON_NEGATIVE),
            ("/extensions/KHR_materials_clearcoat/clearcoatFactor", from_mut(&mut clearcoat.factor), SHARE),
            ("/extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor", from_mut(&mut clearcoat.roughness), SHARE),
            ("/extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale", from_mut(&mut clearcoat.normal_scale), ANY),
            ("/extensions/KHR_materials_sheen/sheenColorFactor", sheen.color.as_mut_slice(), SHARE),
            ("/extensions/KHR_materials_sheen/sheenRoughnessFactor", from_mut(&mut sheen.roughness), SHARE),
        ]
        .map(|(pointer, values, range)| Factor { pointer, values, range })
    }

    /// The pointer and the values of each.
    pub fn factors(&self) -> [(&'static str, Vec<f64>); 18] {
        self.clone().factors_mut().map(|factor| (factor.pointer, factor.values.to_vec()))
    }

    /// With every number in the range that glTF allows.
    pub fn clamped(mut self) -> Material {
        let clamp = |value: &mut f64, range: &RangeInclusive<f64>| {
            *value = if value.is_nan() { 0.0 } else { *value }.clamp(*range.start(), *range.end());
        };
        for Factor { values, range, .. } in self.factors_mut() {
            values.iter_mut().for_each(|value| clamp(value, &range));
        }
        self.color.iter_mut().chain([&mut self.alpha]).for_each(|value| clamp(value, &SHARE));
        if let AlphaMode::Mask { cutoff } = &mut self.alpha_mode {
            clamp(cutoff, &NON_NEGATIVE);
        }
        // 0 stands for an infinite index.
        if self.ior != 0.0 {
            self.ior = self.ior.max(1.0);
        }
        self
    }
}
