//! Materials, from what a scene writes and what a mesh file brings.

use super::{Files, UsedFiles};
use crate::diag::Findings;
use crate::material::{Material, Slot, Texture};
use crate::math::Vec3;
use crate::scene::{Look, Named};

pub(super) fn written(
    look: &Look,
    files: Files,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Material {
    let Look { color, metallic, roughness, texture_path } = look;
    let image = texture_path
        .as_ref()
        .and_then(|path| files.image(path).map_err(|warning| findings.push(*warning)).ok());
    image.iter().for_each(|image| used.add_image(image));
    let color = color.unwrap_or(Vec3::repeat(if image.is_some() { 1.0 } else { 0.7 }));
    Material {
        metallic: *metallic,
        textures: image.map(|image| (Slot::BaseColor, Texture::new(image))).into_iter().collect(),
        ..Material::plain(color, *roughness)
    }
}

/// One for each of the materials that a file gives. What the scene writes wins over the file.
pub(super) fn merged(
    named: &Named,
    look: &Look,
    imported: &[Option<Material>],
    files: Files,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Vec<Material> {
    let written = written(look, files, used, findings);
    let is_written = |key: &str| named.keys.get(key).is_some();
    let mut overridden = |imported: &Material| {
        let core = Slot::CORE.iter().filter_map(|slot| imported.textures.get(slot));
        core.for_each(|texture| used.add_image(&texture.image));
        let mut material = imported.clone();
        if let Some(texture) = written.textures.get(&Slot::BaseColor) {
            // The scene's image lies where the file's did.
            let replaced = material.textures.entry(Slot::BaseColor).or_insert(texture.clone());
            (replaced.image, material.color) = (texture.image.clone(), written.color);
        }
        material.color = look.color.unwrap_or(material.color);
        if is_written("metallic") {
            material.metallic = written.metallic;
        }
        if is_written("roughness") {
            material.roughness = written.roughness;
        }
        material
    };
    let each = |imported: &Option<Material>| {
        imported.as_ref().map_or_else(|| written.clone(), &mut overridden)
    };
    imported.iter().map(each).collect()
}
