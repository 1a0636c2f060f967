//! Materials and textures, each stored once.

use std::collections::HashMap;

use gltf::json::image::MimeType;
use gltf::json::material::{
    NormalTexture, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor,
};
use gltf::json::{Image, Index, Texture, texture};

use super::GltfBuilder;
use crate::animated::Material;

/// The bits of its numbers, its images, and whether it has two sides.
type MaterialKey = ([u32; 5], [Option<usize>; 3], bool);

#[derive(Default)]
pub(super) struct MaterialCache {
    known: HashMap<MaterialKey, Index<gltf::json::Material>>,
    textures: HashMap<usize, Index<Texture>>,
}

impl GltfBuilder<'_> {
    pub(super) fn material(&mut self, material: &Material) -> Index<gltf::json::Material> {
        let Material { color, metallic, roughness, textures, is_two_sided: double_sided } =
            *material;
        let numbers = [color.x, color.y, color.z, metallic, roughness].map(|number| number as f32);
        let key = (numbers.map(f32::to_bits), textures, double_sided);
        if let Some(&known) = self.materials.known.get(&key) {
            return known;
        }
        let [red, green, blue, metallic, roughness] = numbers;
        let [base_color_texture, normals, metallic_roughness_texture] =
            textures.map(|texture| texture.map(|texture| self.texture(texture)));
        let normal_texture = normals.map(|info| NormalTexture {
            index: info.index,
            scale: 1.0,
            tex_coord: 0,
            extensions: None,
            extras: None,
        });
        let pbr_metallic_roughness = PbrMetallicRoughness {
            base_color_factor: PbrBaseColorFactor([red, green, blue, 1.0]),
            base_color_texture,
            metallic_roughness_texture,
            metallic_factor: StrengthFactor(metallic),
            roughness_factor: StrengthFactor(roughness),
            ..Default::default()
        };
        let made = gltf::json::Material {
            pbr_metallic_roughness,
            normal_texture,
            double_sided,
            ..Default::default()
        };
        *self.materials.known.entry(key).or_insert(self.document.root.push(made))
    }

    fn texture(&mut self, at: usize) -> texture::Info {
        let index = *self.materials.textures.entry(at).or_insert_with(|| {
            let file = &self.scene.summary.images[at];
            let buffer_view = Some(self.document.view(&file.bytes, None));
            let mime_type = Some(MimeType(file.media_type.to_owned()));
            let image = Image {
                buffer_view,
                mime_type,
                name: None,
                uri: None,
                extensions: None,
                extras: None,
            };
            let source = self.document.root.push(image);
            self.document.root.push(Texture {
                source,
                name: None,
                sampler: None,
                extensions: None,
                extras: None,
            })
        });
        texture::Info { index, tex_coord: 0, extensions: None, extras: None }
    }
}
