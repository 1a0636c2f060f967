//! Omniverse's OmniPBR, with the names and defaults of its public reference.

use super::surface::SurfaceReader;
use super::texture::{self, TextureInput};
use crate::material::{Slot, Texture, UvMapping};
use crate::math::Vec3;

impl SurfaceReader<'_, '_, '_> {
    pub fn read_omni_pbr(&mut self) {
        let tint = self.vector("diffuse_tint", 1.0);
        let constant = self.vector("diffuse_color_constant", 0.2);
        let brightness = self.number(("albedo_brightness", 1.0));
        // An image takes the place of the constant.
        self.material.color = match self.map("diffuse_texture", Slot::BaseColor, 0) {
            Some(input) => {
                self.material.textures.insert(Slot::BaseColor, input.texture);
                tint * brightness
            }
            None => tint.component_mul(&constant),
        };
        let strength = self.number(("bump_factor", 1.0));
        if let Some(input) = self.map("normalmap_texture", Slot::Normal, 0) {
            self.set_normal_map(&input);
            self.material.normal_scale = strength;
        }
        let is_packed = self.is_on("enable_ORM_texture");
        let inputs = [
            ("reflection_roughness", "reflectionroughness_texture", 0.5, 1),
            ("metallic", "metallic_texture", 0.0, 2),
        ];
        let inputs = inputs.map(|(name, file, default, channel)| {
            let constant = self.array(&format!("{name}_constant")).map_or(default, |[one]| one);
            let [share] = self.array(&format!("{name}_texture_influence")).unwrap_or([0.0]);
            self.pass_over(&[file, "ORM_texture"]);
            let (file, from) = if is_packed { ("ORM_texture", channel) } else { (file, 0) };
            let map = (share > 0.0).then(|| self.map(file, Slot::MetallicRoughness, from));
            let (scale, bias) = ([share; 4], [constant * (1.0 - share); 4]);
            (map.flatten().map(|map| TextureInput { scale, bias, ..map }), constant, channel)
        });
        [self.material.roughness, self.material.metallic] =
            self.set_scalars(Slot::MetallicRoughness, inputs);
        // Its usual level of a half is glTF's whole.
        self.material.specular.color = Vec3::repeat(2.0 * self.number(("specular_level", 0.5)));
        self.read_omni_opacity();
        // Its intensity is in the units of another renderer, so emission is left to the warning.
        if !self.is_on("enable_emission") {
            self.pass_over(&["emissive_color", "emissive_intensity"]);
        }
        self.pass_over(&["texture_scale", "texture_rotate", "texture_translate"]);
    }

    fn read_omni_opacity(&mut self) {
        let [alpha, cutoff] =
            [("opacity_constant", 1.0), ("opacity_threshold", 0.0)].map(|input| self.number(input));
        let has_map = self.is_on("enable_opacity_texture");
        // Mode 0 takes the image's alpha, and the others its grey.
        let channel = if self.number(("opacity_mode", 1.0)) == 0.0 { 3 } else { 0 };
        self.pass_over(&["opacity_texture"]);
        if self.is_on("enable_opacity") {
            let map = has_map.then(|| self.map("opacity_texture", Slot::Transmission, channel));
            self.set_opacity(map.flatten(), alpha, cutoff);
        }
    }

    fn is_on(&mut self, input: &'static str) -> bool {
        self.number((input, 0.0)) != 0.0
    }

    fn vector(&mut self, input: &str, grey: f64) -> Vec3 {
        self.array(input).unwrap_or([grey; 3]).into()
    }

    fn map(&mut self, input: &str, slot: Slot, channel: usize) -> Option<TextureInput> {
        let input = self.attribute(input)?;
        let image = texture::image(&self.shader, &input, slot, self.builder)?;
        let mapping = UvMapping {
            uv_set: 0,
            scale: self.array("texture_scale").unwrap_or([1.0; 2]),
            rotation: self.number(("texture_rotate", 0.0)).to_radians(),
            offset: self.array("texture_translate").unwrap_or([0.0; 2]),
        };
        let texture = Texture { mapping: mapping.flipped(true), ..Texture::new(image) };
        Some(TextureInput { texture, channel, scale: [1.0; 4], bias: [0.0; 4] })
    }
}
