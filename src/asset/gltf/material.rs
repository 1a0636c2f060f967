//! Materials and their images.

use serde_json::Value;

use super::{Reader, index, numbers};
use crate::asset::ImportedMaterial;
use crate::material::{ColorSpace, Image};

impl Reader<'_> {
    /// The scene's index of one of the file's materials.
    pub(super) fn material(&mut self, at: usize) -> usize {
        if let Some(&known) = self.materials.get(&at) {
            return known;
        }
        let source = &self.json["materials"][at];
        let pbr = &source["pbrMetallicRoughness"];
        let share = |key: &str| pbr[key].as_f64().unwrap_or(1.0).clamp(0.0, 1.0);
        let spaces = [ColorSpace::Srgb, ColorSpace::Linear, ColorSpace::Linear];
        let material = ImportedMaterial {
            metallic: share("metallicFactor"),
            roughness: share("roughnessFactor"),
            is_two_sided: source["doubleSided"] == true,
            images: [0, 1, 2].map(|at| self.image(slots(source)[at], spaces[at])),
            ..ImportedMaterial::of_color(
                numbers(&pbr["baseColorFactor"]).unwrap_or([1.0; 3]).into(),
            )
        };
        *self.materials.entry(at).or_insert(self.builder.add_material(material))
    }

    fn image(&mut self, slot: &Value, space: ColorSpace) -> Option<Image> {
        let texture = index(&slot["index"])?;
        let source = index(&self.json["textures"][texture]["source"]);
        let image = source.map_or(&Value::Null, |source| &self.json["images"][source]);
        let file = image["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
        self.builder.image(&file.map_or(format!("texture {texture}"), str::to_owned), space, |_| {
            match (image["uri"].as_str(), index(&image["bufferView"])) {
                (Some(uri), _) => draco_gltf::resolve_resource_uri(uri, Some(self.resolver), None)
                    .map_err(|_| "it cannot be read".to_owned()),
                (_, Some(view)) => self
                    .import
                    .accessor_source()
                    .read_buffer_view(view)
                    .map_err(|error| error.to_string()),
                _ => Err("it is no PNG or JPEG".to_owned()),
            }
        })
    }
}

/// A material's uses of images: for its colour, its normals, and its roughness and metalness.
pub(super) fn slots(material: &Value) -> [&Value; 3] {
    let pbr = &material["pbrMetallicRoughness"];
    [&pbr["baseColorTexture"], &material["normalTexture"], &pbr["metallicRoughnessTexture"]]
}
