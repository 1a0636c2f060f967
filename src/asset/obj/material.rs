//! One material of an MTL file.

use std::collections::HashSet;

use super::texture_map::TextureMap;
use crate::asset::SceneBuilder;
use crate::asset::text::{self, Statement, quoted};
use crate::material::{AlphaMode, ChannelSource, Material, Slot, Texture, pack_channels};
use crate::math::Vec3;

/// These set up the Phong model's lighting, which the scene's own lights replace.
const OF_LIGHTING: [&str; 5] = ["ka", "map_ka", "illum", "sharpness", "map_aat"];

/// A `newmtl` statement and those under it.
pub(super) struct Definition {
    /// With any quotes and comment.
    pub name: String,
    pub file: String,
    pub statements: Vec<Statement<'static>>,
}

struct Reader<'a> {
    source: &'a Definition,
    builder: &'a mut SceneBuilder,
    /// The keywords that have been asked for, so that the rest can be reported.
    asked: HashSet<&'static str>,
    material: Material,
}

pub(super) fn read(source: &Definition, builder: &mut SceneBuilder) -> Material {
    let material = Material { name: Some(text::name(&source.name).into()), ..Material::default() };
    let mut reader = Reader { source, builder, asked: OF_LIGHTING.into(), material };
    reader.read_factors();
    reader.read_color_maps();
    reader.read_opacity_map();
    reader.read_normal_map();
    reader.read_metallic_roughness_maps();
    reader.report_the_rest();
    reader.material
}

impl<'a> Reader<'a> {
    /// The last one with this keyword. One with nothing after it says nothing.
    fn statement(&mut self, keyword: &'static str) -> Option<&'a Statement<'static>> {
        self.asked.insert(keyword);
        self.source.statements.iter().rfind(|it| it.keyword() == keyword && !it.rest().is_empty())
    }

    fn omit_line(&mut self, statement: &Statement, why: &str) {
        let (line, file) = (statement.line, &self.source.file);
        self.builder.omit(format!("line {line} of `{file}` is left out: {why}"));
    }

    /// One number stands for a grey.
    fn color(&mut self, keyword: &'static str) -> Option<Vec3> {
        let statement = self.statement(keyword)?;
        let numbers: Result<Vec<f64>, _> = statement.arguments().map(text::number).collect();
        let color = numbers.and_then(|numbers| match numbers[..] {
            [grey] => Ok(Vec3::repeat(grey)),
            [red, green, blue, ..] => Ok(Vec3::new(red, green, blue)),
            _ => Err(format!("{} needs one number or three", quoted(statement.head()))),
        });
        color.map_err(|why| self.omit_line(statement, &why)).ok()
    }

    fn number(&mut self, keyword: &'static str) -> Option<f64> {
        let statement = self.statement(keyword)?;
        text::number(statement.arguments().next()?)
            .map_err(|why| self.omit_line(statement, &why))
            .ok()
    }

    fn map(&mut self, keyword: &'static str, slot: Slot) -> Option<(Texture, TextureMap<'a>)> {
        let map = TextureMap::parse(self.statement(keyword)?.rest());
        Some((map.texture(slot, self.builder)?, map))
    }

    fn read_factors(&mut self) {
        let [opacity, transparency, shininess, roughness, metallic, ior] =
            ["d", "tr", "ns", "pr", "pm", "ni"].map(|keyword| self.number(keyword));
        let [coat, coat_roughness, sheen] =
            ["pc", "pcr", "ps"].map(|keyword| self.number(keyword).unwrap_or(0.0));
        let [diffuse, specular, emission] = ["kd", "ks", "ke"].map(|keyword| self.color(keyword));
        let material = &mut self.material;
        material.color = diffuse.unwrap_or(Vec3::repeat(0.7));
        // Some programs write `Tr 1` for what is opaque.
        let from_transparency = transparency.filter(|tr| *tr < 1.0).map(|tr| 1.0 - tr);
        material.alpha = opacity.or(from_transparency).unwrap_or(1.0);
        if material.alpha < 1.0 {
            material.alpha_mode = AlphaMode::Blend;
        }
        // Blender's way of turning a shininess into a roughness.
        let from_shininess = shininess
            .filter(|value| *value >= 0.0)
            .map(|value| 1.0 - libm::sqrt(value.min(1000.0) / 1000.0));
        material.roughness = roughness.or(from_shininess).unwrap_or(0.6);
        material.metallic = metallic.unwrap_or(0.0);
        // Many programs write 0 or 1 for an index that was never set.
        material.ior = ior.filter(|ior| *ior > 1.0).unwrap_or(material.ior);
        (material.clearcoat.factor, material.clearcoat.roughness) = (coat, coat_roughness);
        material.sheen.color = Vec3::repeat(sheen);
        material.set_emission(emission.unwrap_or_default());
        // As in Blender, a `Ks` of 0.5 is the usual reflection of a dielectric.
        if let Some(reflection) = specular.map(|specular| 2.0 * specular) {
            material.specular.factor = reflection.max().min(1.0);
            if material.specular.factor > 0.0 {
                material.specular.color = reflection / material.specular.factor;
            }
        }
    }

    /// A map takes the place of its colour, which exporters often leave black or grey.
    fn read_color_maps(&mut self) {
        let white = Vec3::repeat(1.0);
        if let Some((texture, _)) = self.map("map_kd", Slot::BaseColor) {
            self.material.color = white;
            self.material.textures.insert(Slot::BaseColor, texture);
        }
        if let Some((texture, _)) = self.map("map_ke", Slot::Emissive) {
            if self.material.emissive.max() <= 0.0 {
                self.material.set_emission(white);
            }
            self.material.textures.insert(Slot::Emissive, texture);
        }
        if let Some((texture, _)) = self.map("map_ks", Slot::SpecularColor) {
            (self.material.specular.factor, self.material.specular.color) = (1.0, 2.0 * white);
            self.material.textures.insert(Slot::SpecularColor, texture);
        }
    }

    /// Puts `map_d` in the alpha of the colour texture. If it is that same image, it is there already.
    fn read_opacity_map(&mut self) {
        let Some((opacity, map)) = self.map("map_d", Slot::Transmission) else { return };
        let color = self.material.textures.get(&Slot::BaseColor).cloned();
        let color = color.as_ref();
        let is_shared = color.is_some_and(|color| color.image.digest == opacity.image.digest);
        let [red, green, blue] = [0, 1, 2].map(|at| Some((color?, at)));
        // A mask is its image's alpha, as in Blender, or its brightness if the image is opaque.
        let usual = || if is_shared || opacity.image.is_translucent() { 3 } else { 0 };
        let alpha = (&opacity, map.channel().unwrap_or_else(usual));
        if self.pack(Slot::BaseColor, [red, green, blue, Some(alpha)]) {
            self.material.alpha_mode = AlphaMode::Blend;
        }
    }

    /// A bump map holds heights, but Blender and others write normal maps under its keywords.
    fn read_normal_map(&mut self) {
        for keyword in ["bump", "map_bump", "norm"] {
            let Some((texture, map)) = self.map(keyword, Slot::Normal) else { continue };
            if keyword != "norm" && texture.image.is_grey() {
                self.builder.omit(format!("its height map `{}` is left out", map.file));
            } else {
                self.material.normal_scale = map.number("-bm", 0).unwrap_or(1.0);
                self.material.textures.insert(Slot::Normal, texture);
            }
        }
    }

    fn read_metallic_roughness_maps(&mut self) {
        let maps = ["map_pr", "map_pm"].map(|keyword| self.map(keyword, Slot::MetallicRoughness));
        let [roughness, metallic] = maps.each_ref().map(|found| {
            found.as_ref().map(|(texture, map)| (texture, map.channel().unwrap_or(0)))
        });
        if self.pack(Slot::MetallicRoughness, [None, roughness, metallic, None]) {
            self.material.roughness = roughness.map_or(self.material.roughness, |_| 1.0);
            self.material.metallic = metallic.map_or(self.material.metallic, |_| 1.0);
        }
    }

    /// Gives a slot one image of these channels of textures, which lies as the first does.
    fn pack(&mut self, slot: Slot, channels: [Option<(&Texture, usize)>; 4]) -> bool {
        let Some(&(first, _)) = channels.iter().flatten().next() else { return false };
        let name = quoted(text::name(&self.source.name));
        if channels.iter().flatten().any(|(texture, _)| texture.mapping != first.mapping) {
            self.builder.omit(format!("two maps of {name} share the `-s` and `-o` of the first"));
        }
        let sources =
            channels.map(|it| it.map(|(texture, at)| ChannelSource::new(&texture.image, at)));
        pack_channels(sources)
            .map(|image| self.material.textures.insert(slot, Texture { image, ..first.clone() }))
            .map_err(|why| self.builder.omit(format!("a map of {name} is left out: {why}")))
            .is_ok()
    }

    fn report_the_rest(&mut self) {
        for statement in &self.source.statements {
            let keyword = statement.keyword();
            let is_all = |value: f64| statement.arguments().all(|word| word.parse() == Ok(value));
            // Exporters write a white transmission filter for every opaque material.
            let is_idle = is_all(0.0) || keyword == "tf" && is_all(1.0);
            if !is_idle && !self.asked.contains(&*keyword) {
                let word = quoted(statement.head());
                self.builder.omit(format!("the {word} of its materials is left out"));
            }
        }
    }
}
