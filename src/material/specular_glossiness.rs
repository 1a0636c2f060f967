//! From the specular-glossiness model to the metallic-roughness one.
//!
//! The metalness is solved for as in the example that comes with
//! `KHR_materials_pbrSpecularGlossiness`, so gold stays a metal in USD and in pictures too.

use super::{Image, Material, Slot, Texture};
use crate::math::{Vec3, linear_to_srgb, srgb_to_linear};

/// What a dielectric reflects head on, at glTF's index of refraction of 1.5.
const DIELECTRIC: f64 = 0.04;

pub struct SpecularGlossiness {
    pub diffuse: Vec3,
    pub specular: Vec3,
    pub glossiness: f64,
    pub diffuse_texture: Option<Texture>,
    /// The specular colour, with the glossiness in its alpha.
    pub specular_texture: Option<Texture>,
}

impl SpecularGlossiness {
    /// Replaces a material's base colour, metalness and roughness. If its specular texture cannot be
    /// decoded, the error says why, and the material has the rest.
    pub fn apply_to(&self, material: &mut Material) -> Result<(), String> {
        (material.color, material.metallic) = solve(self.diffuse, self.specular);
        material.roughness = 1.0 - self.glossiness;
        material.specular.factor = (self.specular.max() / DIELECTRIC).min(1.0);
        material.textures.extend(self.diffuse_texture.clone().map(|it| (Slot::BaseColor, it)));
        let Some(specular) = &self.specular_texture else { return Ok(()) };
        let [color, factors] = self.converted_images(&specular.image)?;
        let placed = self.diffuse_texture.as_ref().unwrap_or(specular);
        material.textures.extend([
            (Slot::BaseColor, Texture { image: color, ..placed.clone() }),
            (Slot::MetallicRoughness, Texture { image: factors, ..specular.clone() }),
        ]);
        (material.color, material.metallic, material.roughness) = (Vec3::repeat(1.0), 1.0, 1.0);
        Ok(())
    }

    /// The base colour and metallic-roughness images, at the larger size of the two that it has.
    fn converted_images(&self, specular: &Image) -> Result<[Image; 2], String> {
        let diffuse = match &self.diffuse_texture {
            Some(texture) => texture.image.rgba()?,
            None => ([1, 1], vec![[u8::MAX; 4]]),
        };
        let sources = [diffuse, specular.rgba()?];
        let [width, height] = sources[usize::from(sources[0].1.len() < sources[1].1.len())].0;
        let decoded: [f64; 256] = std::array::from_fn(|byte| srgb_to_linear(byte as f64 / 255.0));
        let linear = |texel: [u8; 4]| Vec3::from_fn(|at, _| decoded[usize::from(texel[at])]);
        let byte = |share: f64| (255.0 * share).round() as u8;
        let convert = |at: usize| {
            let [diffuse, specular] = sources.each_ref().map(|([across, down], texels)| {
                texels[at / width * down / height * across + at % width * across / width]
            });
            let (color, metallic) = solve(
                linear(diffuse).component_mul(&self.diffuse),
                linear(specular).component_mul(&self.specular),
            );
            let [red, green, blue] = [0, 1, 2].map(|at| byte(linear_to_srgb(color[at])));
            let roughness = 1.0 - self.glossiness * f64::from(specular[3]) / 255.0;
            ([red, green, blue, diffuse[3]], [u8::MAX, byte(roughness), byte(metallic), u8::MAX])
        };
        let (colors, factors): (Vec<_>, Vec<_>) = (0..width * height).map(convert).unzip();
        Ok([
            Image::from_rgba([width, height], &colors)?,
            Image::from_rgba([width, height], &factors)?,
        ])
    }
}

/// The base colour and the metalness that reflect as much as these.
fn solve(diffuse: Vec3, specular: Vec3) -> (Vec3, f64) {
    // The luma weights of ITU-R BT.601.
    let brightness =
        |color: Vec3| color.component_mul(&color).dot(&Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let reflected = brightness(specular);
    if reflected <= DIELECTRIC {
        return (diffuse, 0.0);
    }
    let scattered = diffuse * ((1.0 - specular.max()) / (1.0 - DIELECTRIC));
    let (b, c) = (brightness(scattered) + reflected - 2.0 * DIELECTRIC, DIELECTRIC - reflected);
    let root = ((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC);
    let metallic = root.clamp(0.0, 1.0);
    let from_diffuse = scattered / (1.0 - metallic).max(1e-6);
    let from_specular = specular.add_scalar(-DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-6);
    let color = from_diffuse.lerp(&from_specular, metallic * metallic);
    (color.map(|part| part.clamp(0.0, 1.0)), metallic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_conversion_undoes_that_from_metallic_roughness() {
        for (grey, metallic) in [(0.5, 0.0), (0.8, 0.3), (0.3, 0.7), (0.9, 1.0)] {
            let specular = DIELECTRIC + (grey - DIELECTRIC) * metallic;
            let diffuse = grey * (1.0 - DIELECTRIC) * (1.0 - metallic) / (1.0 - specular);
            let (color, found) = solve(Vec3::repeat(diffuse), Vec3::repeat(specular));
            assert!((color.x - grey).abs() < 1e-6 && (found - metallic).abs() < 1e-6, "{metallic}");
        }
    }
}
