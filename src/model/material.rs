//! Materials, from what a scene writes and what a mesh file brings.

use super::used_files::Recipe;
use super::{Built, Context, UsedFiles};
use crate::diag::{Diagnostic, Findings, Origin};
use crate::material::{
    AlphaMode, ChannelSource, ColorSpace, Image, Material, Pattern, Slot, Texture, pack_channels,
};
use crate::math::Vec3;
use crate::scene::{Finish, Look, Named, NumberOrColor};

/// Blender's defaults, for a coat and a sheen that a scene gives one number for.
const CLEARCOAT_ROUGHNESS: f64 = 0.03;
const SHEEN_ROUGHNESS: f64 = 0.5;
const IMAGE_KEYS: [&str; 4] = ["texture_path", "pattern", "normal_path", "roughness_path"];

/// One mutable's look, with its images loaded.
pub(super) struct WrittenLook<'a> {
    named: &'a Named,
    look: &'a Look,
    color_image: Option<Image>,
    normal_image: Option<Image>,
    roughness_image: Option<Image>,
}

impl<'a> WrittenLook<'a> {
    pub fn load(
        named: &'a Named,
        look: &'a Look,
        context: Context,
        used: &mut UsedFiles,
        findings: &mut Findings,
    ) -> WrittenLook<'a> {
        if let Some((pattern, _)) = look.pattern.as_ref().zip(look.texture_path.as_ref()) {
            let text = "`pattern` has no effect beside `texture_path`";
            findings.push(Diagnostic::warning(pattern.origin, text).hint("remove one of them"));
        }
        let mut kept = |image: Built<Image>| image.map_err(|why| findings.push(*why)).ok();
        let [color_image, normal_image, roughness_image] = [
            (&look.texture_path, ColorSpace::Srgb),
            (&look.normal_path, ColorSpace::Linear),
            (&look.roughness_path, ColorSpace::Linear),
        ]
        .map(|(path, space)| {
            kept(context.files.image(path.as_ref()?, space)).inspect(|image| used.add_image(image))
        });
        let color_image = color_image.or_else(|| {
            let written = look.pattern.as_ref()?;
            let seed = written.seed.unwrap_or(context.key.stream(&[&named.name, "/pattern"]));
            let pattern = Pattern::new(written.kind, written.colors, seed);
            let image = used.generated(Recipe::Pattern(pattern), || pattern.image());
            kept(image.map_err(|why| left_out(written.origin, &why)))
        });
        WrittenLook { named, look, color_image, normal_image, roughness_image }
    }

    fn is_written(&self, key: &str) -> bool {
        self.named.keys.get(key).is_some()
    }

    /// One for each of the materials that a file gives. What the scene writes wins over the file.
    /// `thickness` is that of a closed shape in its own coordinates, and 0 for a sheet.
    pub fn over(
        &self,
        imported: &[Option<Material>],
        thickness: f64,
        used: &mut UsedFiles,
        findings: &mut Findings,
    ) -> Vec<Material> {
        let each = |imported: &Option<Material>| {
            let mut material = self.base(imported.as_ref(), used);
            self.add_maps(&mut material, used, findings);
            apply_finish(&self.look.finish, thickness, &mut material);
            material
        };
        let mut materials: Vec<Material> = imported.iter().map(each).collect();
        let Some(repeats) = self.look.texture_scale else { return materials };
        let mut has_effect =
            materials.is_empty() || IMAGE_KEYS.iter().any(|key| self.is_written(key));
        for texture in materials.iter_mut().flat_map(|material| material.textures.values_mut()) {
            texture.mapping.scale = [0, 1].map(|axis| texture.mapping.scale[axis] * repeats[axis]);
            has_effect = true;
        }
        if !has_effect {
            let warning =
                Diagnostic::warning(repeats.origin, "`texture_scale` has no image to repeat");
            findings.push(warning.hint("add `texture_path` or `pattern`"));
        }
        materials
    }

    /// With its colour, metalness and roughness.
    fn base(&self, imported: Option<&Material>, used: &mut UsedFiles) -> Material {
        let Look { color, metallic, roughness, ref finish, .. } = *self.look;
        let is_glass = finish.transmission.is_some_and(|share| share > 0.0);
        let mut material = imported.cloned().unwrap_or_else(|| match is_glass {
            true => Material::plain(Vec3::repeat(1.0), 0.0),
            false => Material::plain(Vec3::repeat(0.7), roughness),
        });
        if is_glass && material.transmission == 0.0 {
            // A metal lets nothing through, and glTF's default material is a rough one.
            (material.metallic, material.roughness) = (0.0, 0.0);
            material.textures.remove(&Slot::MetallicRoughness);
        }
        let needs_light = is_glass
            || finish.emission.is_some()
            || finish.clearcoat.is_some()
            || finish.sheen.is_some();
        material.is_unlit &= !needs_light;
        let core = Slot::CORE.iter().filter_map(|slot| material.textures.get(slot));
        core.for_each(|texture| used.add_image(&texture.image));
        if let Some(image) = &self.color_image {
            set_image(&mut material, Slot::BaseColor, image.clone());
            material.color = Vec3::repeat(1.0);
        }
        material.color = color.unwrap_or(material.color);
        if self.is_written("metallic") {
            material.metallic = metallic;
        }
        if self.is_written("roughness") {
            material.roughness = roughness;
        } else if self.roughness_image.is_some() {
            material.roughness = 1.0;
        }
        material
    }

    fn add_maps(&self, material: &mut Material, used: &mut UsedFiles, findings: &mut Findings) {
        if let Some(image) = &self.normal_image {
            set_image(material, Slot::Normal, image.clone());
        }
        let Some((image, path)) =
            self.roughness_image.as_ref().zip(self.look.roughness_path.as_ref())
        else {
            return;
        };
        // glTF keeps metalness in the blue of the same image, which only a metal reads.
        let metal = material.textures.get(&Slot::MetallicRoughness).map(|texture| &texture.image);
        let white = ChannelSource { scale: 0.0, bias: 1.0, ..ChannelSource::new(image, 2) };
        let blue = metal.map_or(white, |image| ChannelSource::new(image, 2));
        let packed = match material.metallic > 0.0 {
            true => used.generated(Recipe::Packed(image.digest, metal.map(|it| it.digest)), || {
                pack_channels([None, Some(ChannelSource::new(image, 1)), Some(blue), None])
            }),
            false => Ok(image.clone()),
        };
        match packed {
            Ok(packed) => set_image(material, Slot::MetallicRoughness, packed),
            Err(why) => findings.push(*left_out(path.origin, &why)),
        }
    }
}

pub(super) fn left_out(origin: Origin, why: &str) -> Box<Diagnostic> {
    let warning = Diagnostic::warning(origin, format!("this image is left out: {why}"));
    Box::new(warning.hint("save it again, or at a smaller size"))
}

/// The scene's image lies where the file's did.
fn set_image(material: &mut Material, slot: Slot, image: Image) {
    let texture = material.textures.entry(slot).or_insert_with(|| Texture::new(image.clone()));
    texture.image = image;
}

pub(super) fn apply_finish(finish: &Finish, thickness: f64, material: &mut Material) {
    let Finish { opacity, transmission, ior, emission, clearcoat, sheen } = *finish;
    let color_texture = material.textures.get(&Slot::BaseColor).cloned();
    if let Some(opacity) = opacity {
        material.alpha = opacity;
        if opacity < 1.0 || color_texture.is_some() && material.alpha_mode == AlphaMode::Opaque {
            material.alpha_mode = AlphaMode::Blend;
        }
    }
    if let Some(transmission) = transmission {
        material.transmission = transmission;
        if transmission > 0.0 && material.volume.thickness == 0.0 {
            material.volume.thickness = thickness;
        }
    }
    material.ior = ior.unwrap_or(material.ior);
    match emission {
        Some(NumberOrColor::Color(radiance)) => material.set_emission(radiance),
        Some(NumberOrColor::Number(gain)) => {
            material.set_emission(material.color * gain);
            material.textures.remove(&Slot::Emissive);
            let glowing = color_texture.filter(|_| gain > 0.0);
            material.textures.extend(glowing.map(|texture| (Slot::Emissive, texture)));
        }
        None => {}
    }
    if let Some(factor) = clearcoat {
        if material.clearcoat.factor == 0.0 && factor > 0.0 {
            material.clearcoat.roughness = CLEARCOAT_ROUGHNESS;
        }
        material.clearcoat.factor = factor;
    }
    if let Some(sheen) = sheen {
        let color = match sheen {
            NumberOrColor::Number(share) => Vec3::repeat(share),
            NumberOrColor::Color(color) => color,
        };
        if material.sheen.color == Vec3::zeros() && color != Vec3::zeros() {
            material.sheen.roughness = SHEEN_ROUGHNESS;
        }
        material.sheen.color = color;
    }
}
