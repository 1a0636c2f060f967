//! Materials and their textures.

use serde_json::Value;

use super::{Reader, index, items, numbers};
use crate::asset::ImageReference;
use crate::material::{
    AlphaMode, Filter, Image, MAX_UV_SETS, Material, Sampler, Slot, SpecularGlossiness, Texture,
    UvMapping, Wrap,
};

const UNLIT: &str = "KHR_materials_unlit";
const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

impl Reader<'_> {
    /// The scene's index of one of the file's materials.
    pub(super) fn material(&mut self, at: usize) -> usize {
        if let Some(&known) = self.materials.get(&at) {
            return known;
        }
        let source = &self.json["materials"][at];
        let [red, green, blue, alpha] = [0, 1, 2, 3].map(|at| {
            source["pbrMetallicRoughness"]["baseColorFactor"][at].as_f64().unwrap_or(1.0)
        });
        let mut material = Material {
            name: source["name"].as_str().map(Into::into),
            color: [red, green, blue].into(),
            alpha,
            alpha_mode: match source["alphaMode"].as_str() {
                Some("MASK") => {
                    AlphaMode::Mask { cutoff: source["alphaCutoff"].as_f64().unwrap_or(0.5) }
                }
                Some("BLEND") => AlphaMode::Blend,
                Some("OPAQUE") | None => AlphaMode::Opaque,
                Some(other) => {
                    self.builder.omit(format!(
                        "its alpha mode `{other}` is unknown, and is taken as `OPAQUE`"
                    ));
                    AlphaMode::Opaque
                }
            },
            is_unlit: source["extensions"][UNLIT].is_object(),
            is_two_sided: source["doubleSided"] == true,
            ..Material::default()
        };
        if material.is_unlit {
            // What lights it all the same, as a USD viewer does, must not take it for a metal.
            material.metallic = 0.0;
        }
        for factor in material.factors_mut() {
            let Some(written) = source.pointer(factor.pointer) else { continue };
            let parts =
                if written.is_array() { items(written) } else { std::slice::from_ref(written) };
            match parts.iter().map(Value::as_f64).collect::<Option<Vec<_>>>() {
                Some(numbers) if numbers.len() == factor.values.len() => {
                    factor.values.copy_from_slice(&numbers)
                }
                _ => self.builder.omit(format!(
                    "`{}` of its material {at} is left out: it is `{written}`",
                    &factor.pointer[1..]
                )),
            }
        }
        for (slot, pointer) in Slot::ALL {
            let texture = source.pointer(pointer).and_then(|info| self.texture(info, slot));
            material.textures.extend(texture.map(|texture| (slot, texture)));
        }
        if let Some(extension) = source["extensions"].get(SPECULAR_GLOSSINESS) {
            self.read_specular_glossiness(extension, &mut material);
        }
        let pointers = material.factors().map(|(pointer, _)| pointer);
        for name in source["extensions"].as_object().into_iter().flat_map(|all| all.keys()) {
            if ![UNLIT, SPECULAR_GLOSSINESS].contains(&name.as_str())
                && !pointers.iter().any(|pointer| pointer.split('/').nth(2) == Some(name))
            {
                self.builder.omit(format!("the extension `{name}` of its materials is left out"));
            }
        }
        *self.materials.entry(at).or_insert(self.builder.add_material(material))
    }

    /// It takes the place of `pbrMetallicRoughness`, which is only a fallback beside it.
    fn read_specular_glossiness(&mut self, source: &Value, material: &mut Material) {
        let [red, green, blue, alpha] = numbers(&source["diffuseFactor"]).unwrap_or([1.0; 4]);
        let model = SpecularGlossiness {
            diffuse: [red, green, blue].into(),
            specular: numbers(&source["specularFactor"]).unwrap_or([1.0; 3]).into(),
            glossiness: source["glossinessFactor"].as_f64().unwrap_or(1.0),
            diffuse_texture: self.texture(&source["diffuseTexture"], Slot::BaseColor),
            specular_texture: self
                .texture(&source["specularGlossinessTexture"], Slot::SpecularColor),
        };
        if let (Some(diffuse), Some(specular)) = (&model.diffuse_texture, &model.specular_texture)
            && diffuse.mapping != specular.mapping
        {
            let what =
                "its diffuse and specular textures are combined as if their UVs were the same";
            self.builder.omit(what.to_owned());
        }
        material.alpha = alpha;
        material
            .textures
            .retain(|slot, _| ![Slot::BaseColor, Slot::MetallicRoughness].contains(slot));
        if let Err(why) = model.apply_to(material) {
            self.builder.omit(format!("a specular-glossiness texture is left out: {why}"));
        }
    }

    fn texture(&mut self, info: &Value, slot: Slot) -> Option<Texture> {
        let at = index(&info["index"])?;
        let transform = &info["extensions"]["KHR_texture_transform"];
        let mapping = UvMapping {
            uv_set: index(&transform["texCoord"]).or(index(&info["texCoord"])).unwrap_or(0),
            scale: numbers(&transform["scale"]).unwrap_or([1.0; 2]),
            rotation: transform["rotation"].as_f64().unwrap_or(0.0),
            offset: numbers(&transform["offset"]).unwrap_or([0.0; 2]),
        };
        if mapping.uv_set >= MAX_UV_SETS || !mapping.is_finite() {
            self.builder.omit(format!(
                "its texture {at} is left out: its UV set or transform is out of range"
            ));
            return None;
        }
        let source = index(&self.json["textures"][at]["sampler"]);
        let sampler = source.map(|at| sampler(&self.json["samplers"][at])).unwrap_or_default();
        Some(Texture { image: self.image(at, slot)?, sampler, mapping })
    }

    fn image(&mut self, at: usize, slot: Slot) -> Option<Image> {
        let texture = &self.json["textures"][at];
        let source = index(&texture["source"])
            .or(index(&texture["extensions"]["EXT_texture_webp"]["source"]));
        let image = source.map_or(&Value::Null, |source| &self.json["images"][source]);
        let file = image["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
        let name = file.map_or(format!("texture {at}"), str::to_owned);
        let reference = ImageReference { id: &name, name: &name, is_embedded: file.is_none() };
        self.builder.image(reference, slot, |_| {
            match (image["uri"].as_str(), index(&image["bufferView"])) {
                (Some(uri), _) if file.is_some() => self.resolver.read(uri),
                (Some(uri), _) => draco_gltf::resolve_resource_uri(uri, None, None)
                    .map_err(|_| "its data URI is damaged".to_owned()),
                (_, Some(view)) => (self.import.accessor_source().read_buffer_view(view))
                    .map_err(|error| error.to_string()),
                _ if image.is_null() && texture["extensions"].is_null() => {
                    Err("the file has no such image".to_owned())
                }
                _ => Err("it is no PNG, JPEG or WebP".to_owned()),
            }
        })
    }
}

/// glTF names its modes by OpenGL's numbers.
fn sampler(source: &Value) -> Sampler {
    let wrap = |key: &str| match source[key].as_u64() {
        Some(33071) => Wrap::ClampToEdge,
        Some(33648) => Wrap::MirroredRepeat,
        _ => Wrap::Repeat,
    };
    let filter = |key: &str| match source[key].as_u64()? {
        9728 => Some(Filter::Nearest),
        9729 => Some(Filter::Linear),
        9984 => Some(Filter::NearestMipmapNearest),
        9985 => Some(Filter::LinearMipmapNearest),
        9986 => Some(Filter::NearestMipmapLinear),
        9987 => Some(Filter::LinearMipmapLinear),
        _ => None,
    };
    Sampler {
        wrap: ["wrapS", "wrapT"].map(wrap),
        mag_filter: filter("magFilter"),
        min_filter: filter("minFilter"),
    }
}
