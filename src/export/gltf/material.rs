//! Materials, textures, samplers and images, each stored once.

use std::collections::HashMap;

use gltf::json::image::MimeType;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde_json::{Value, json};

use super::GltfBuilder;
use crate::material::{
    AlphaMode, Filter, Image, Material, MaterialKey, Sampler, Slot, Texture, Wrap,
};

#[derive(Default)]
pub(super) struct MaterialCache {
    materials: HashMap<MaterialKey, Index<json::Material>>,
    /// Images go by their digests.
    textures: HashMap<([u8; 32], Sampler), Index<json::Texture>>,
    images: HashMap<[u8; 32], Index<json::Image>>,
    samplers: HashMap<Sampler, Index<json::texture::Sampler>>,
}

/// The place that a JSON pointer names, which is made if it is not there.
fn entry<'a>(root: &'a mut Value, pointer: &str) -> &'a mut Value {
    pointer.split('/').skip(1).fold(root, |value, key| &mut value[key])
}

impl GltfBuilder<'_> {
    pub(super) fn material(&mut self, material: &Material) -> Index<json::Material> {
        let key = material.key();
        if let Some(&known) = self.materials.materials.get(&key) {
            return known;
        }
        let Material { color, alpha, .. } = *material;
        let mut made = json!({
            "doubleSided": material.is_two_sided,
            "pbrMetallicRoughness": { "baseColorFactor": [color.x, color.y, color.z, alpha] },
        });
        if let Some(name) = &material.name {
            made["name"] = json!(name);
        }
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Mask { cutoff } => {
                (made["alphaMode"], made["alphaCutoff"]) = (json!("MASK"), json!(cutoff));
            }
            AlphaMode::Blend => made["alphaMode"] = json!("BLEND"),
        }
        for (slot, pointer) in Slot::ALL {
            if let Some(texture) = material.textures.get(&slot) {
                *entry(&mut made, pointer) = self.texture_info(texture);
            }
        }
        for ((pointer, values), (_, default)) in
            material.factors().iter().zip(Material::default().factors())
        {
            // The scale of a texture has no place where there is no texture.
            let parent = pointer.rsplit_once('/').map_or("", |(parent, _)| parent);
            let has_place = !parent.ends_with("Texture") || made.pointer(parent).is_some();
            if *values != default && has_place {
                *entry(&mut made, pointer) =
                    if let [one] = values[..] { json!(one) } else { json!(values) };
            }
        }
        if material.is_unlit {
            made["extensions"]["KHR_materials_unlit"] = json!({});
        }
        *self.materials.materials.entry(key).or_insert(self.document.material(made))
    }

    fn texture_info(&mut self, Texture { image, sampler, mapping }: &Texture) -> Value {
        let key = (image.digest, *sampler);
        if !self.materials.textures.contains_key(&key) {
            let texture = json::Texture {
                source: self.image(image),
                sampler: (*sampler != Sampler::default()).then(|| self.sampler(*sampler)),
                name: None,
                extensions: None,
                extras: None,
            };
            self.materials.textures.insert(key, self.document.root.push(texture));
        }
        let mut info =
            json!({ "index": self.materials.textures[&key], "texCoord": mapping.uv_set });
        if mapping.is_transformed() {
            info["extensions"]["KHR_texture_transform"] = json!({ "offset": mapping.offset, "rotation": mapping.rotation, "scale": mapping.scale });
        }
        info
    }

    fn image(&mut self, image: &Image) -> Index<json::Image> {
        *self.materials.images.entry(image.digest).or_insert_with(|| {
            let buffer_view = Some(self.document.view(&image.bytes, None));
            self.document.root.push(json::Image {
                buffer_view,
                mime_type: Some(MimeType(image.media_type.to_owned())),
                name: None,
                uri: None,
                extensions: None,
                extras: None,
            })
        })
    }

    fn sampler(&mut self, sampler: Sampler) -> Index<json::texture::Sampler> {
        let [wrap_s, wrap_t] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => Valid(WrappingMode::Repeat),
            Wrap::MirroredRepeat => Valid(WrappingMode::MirroredRepeat),
            Wrap::ClampToEdge => Valid(WrappingMode::ClampToEdge),
        });
        let filters = |filter| match filter {
            Filter::Nearest => (MagFilter::Nearest, MinFilter::Nearest),
            Filter::Linear => (MagFilter::Linear, MinFilter::Linear),
            Filter::NearestMipmapNearest => (MagFilter::Nearest, MinFilter::NearestMipmapNearest),
            Filter::LinearMipmapNearest => (MagFilter::Linear, MinFilter::LinearMipmapNearest),
            Filter::NearestMipmapLinear => (MagFilter::Nearest, MinFilter::NearestMipmapLinear),
            Filter::LinearMipmapLinear => (MagFilter::Linear, MinFilter::LinearMipmapLinear),
        };
        *self.materials.samplers.entry(sampler).or_insert_with(|| {
            self.document.root.push(json::texture::Sampler {
                mag_filter: sampler.mag_filter.map(|filter| Valid(filters(filter).0)),
                min_filter: sampler.min_filter.map(|filter| Valid(filters(filter).1)),
                wrap_s,
                wrap_t,
                ..Default::default()
            })
        })
    }
}
