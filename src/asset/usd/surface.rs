//! The inputs of a surface shader, as glTF's material.

use std::collections::HashSet;

use super::material::{Look, color_primvar, source_of};
use super::prim::Prim;
use super::shaders::{self, Input, ShadingModel};
use super::texture::{self, TextureInput, UvSets};
use crate::asset::SceneBuilder;
use crate::material::{AlphaMode, ChannelSource, Material, Slot, Texture, pack_channels};
use crate::math::Vec3;

/// What a dielectric with an index of 1.5 reflects head on, which glTF's specular colour multiplies.
const USUAL_REFLECTANCE: f64 = 0.04;

pub(super) struct SurfaceReader<'a, 'p, 'm> {
    pub shader: Prim<'p>,
    pub uv_sets: &'a mut UvSets<'m>,
    pub builder: &'a mut SceneBuilder,
    pub material: Material,
    vertex_colors: Option<String>,
    /// The attributes that have been looked at, or cannot matter.
    used: HashSet<String>,
}

impl<'a, 'p, 'm> SurfaceReader<'a, 'p, 'm> {
    pub fn new(
        shader: Prim<'p>,
        uv_sets: &'a mut UvSets<'m>,
        builder: &'a mut SceneBuilder,
        material: Material,
    ) -> Self {
        let used = HashSet::new();
        SurfaceReader { shader, uv_sets, builder, material, vertex_colors: None, used }
    }

    pub fn read_graph(&mut self, model: &ShadingModel) {
        self.material.color =
            self.color(model.color, Slot::BaseColor) * self.number(model.color_weight);
        if let Some(input) = self.texture(model.normal, Slot::Normal) {
            self.set_normal_map(&input);
        }
        let inputs = [(model.roughness, 1), (model.metallic, 2)];
        [self.material.roughness, self.material.metallic] =
            self.scalars(Slot::MetallicRoughness, inputs);
        let emission =
            self.color(model.emission, Slot::Emissive) * self.number(model.emission_weight);
        self.material.set_emission(emission);
        self.material.ior = self.number(model.ior);
        let opacity = self.texture(model.opacity.0, Slot::Transmission);
        let (alpha, cutoff) = (self.number(model.opacity), self.number(model.opacity_threshold));
        self.set_opacity(opacity, alpha, cutoff);
        if let Some(input) = self.texture(model.occlusion, Slot::Occlusion) {
            self.set_occlusion_map(&input);
        }
        [self.material.transmission] = self.scalars(Slot::Transmission, [(model.transmission, 0)]);
        [self.material.specular.factor] =
            self.scalars(Slot::Specular, [(model.specular_weight, 3)]);
        [self.material.clearcoat.factor] = self.scalars(Slot::Clearcoat, [(model.clearcoat, 0)]);
        if self.material.clearcoat.factor > 0.0 {
            [self.material.clearcoat.roughness] =
                self.scalars(Slot::ClearcoatRoughness, [(model.clearcoat_roughness, 1)]);
        }
        if self.number(("useSpecularWorkflow", 0.0)) != 0.0 {
            let reflectance = self.color(("specularColor", 0.0), Slot::SpecularColor);
            (self.material.specular.color, self.material.metallic) =
                (reflectance / USUAL_REFLECTANCE, 0.0);
        }
        // As constants, or without the input that switches them on, these do nothing.
        self.pass_over(&[model.clearcoat_roughness.0, "specularColor", "opacityMode"]);
        // Blender writes this, which is no input of a UsdPreviewSurface.
        self.pass_over(&["specular"]);
    }

    /// Warns of the inputs that are set and were not read.
    pub fn finish(self) -> Look {
        let is_set = |name: &String| {
            let (holder, source) = source_of(&self.shader, name);
            source.starts_with("outputs:")
                || holder.numbers(&source).is_some_and(|all| all.iter().any(|part| *part != 0.0))
                || holder.text(&source).is_some_and(|text| !text.is_empty())
        };
        let mut unread = self.shader.property_names();
        unread.retain(|name| {
            name.starts_with("inputs:") && !self.used.contains(name) && is_set(name)
        });
        if !unread.is_empty() {
            let names = unread.join("`, `").replace("inputs:", "");
            self.shader.omit(format!("a shader is read without its `{names}`"));
        }
        Look { material: Some(self.material), vertex_colors: self.vertex_colors }
    }

    pub fn pass_over(&mut self, inputs: &[&str]) {
        inputs.iter().for_each(|input| _ = self.attribute(input));
    }

    /// The name of an input's attribute, which now counts as read.
    pub fn attribute(&mut self, input: &str) -> Option<String> {
        let name = (!input.is_empty()).then(|| format!("inputs:{input}"))?;
        self.used.insert(name.clone());
        Some(name)
    }

    pub fn set_normal_map(&mut self, input: &TextureInput) {
        // Only a scale that is centred by its bias says how strong the map is.
        let is_centred = |axis: usize| (input.scale[axis] + 2.0 * input.bias[axis]).abs() < 1e-6;
        let mut channels = [0, 1, 2].map(|at| ChannelSource::new(&input.texture.image, at));
        if is_centred(0) {
            self.material.normal_scale = input.scale[0] / 2.0;
        }
        // A map in DirectX's convention has its green turned over by the scale.
        if is_centred(0) && is_centred(1) && input.scale[0] * input.scale[1] < 0.0 {
            (channels[1].scale, channels[1].bias) = (-1.0, 1.0);
        }
        let [red, green, blue] = channels.map(Some);
        self.pack(Slot::Normal, [red, green, blue, None], &[&input.texture]);
    }

    pub fn set_opacity(&mut self, opacity: Option<TextureInput>, alpha: f64, cutoff: f64) {
        self.material.alpha = alpha;
        if let Some(input) = &opacity {
            let color = self.material.textures.get(&Slot::BaseColor).cloned();
            let color = color.as_ref();
            let [red, green, blue] =
                [0, 1, 2].map(|at| Some(ChannelSource::new(&color?.image, at)));
            let (alpha, factor) = channel_of(input);
            // With no colour texture, the image's own red, green and blue must not show.
            let white = color.is_none().then_some(ChannelSource { scale: 0.0, bias: 1.0, ..alpha });
            let textures: Vec<&Texture> = color.into_iter().chain([&input.texture]).collect();
            self.pack(Slot::BaseColor, [red.or(white), green, blue, Some(alpha)], &textures);
            self.material.alpha = factor;
        }
        if cutoff > 0.0 {
            self.material.alpha_mode = AlphaMode::Mask { cutoff };
        } else if opacity.is_some() || self.material.alpha < 1.0 {
            self.material.alpha_mode = AlphaMode::Blend;
        }
    }

    pub fn set_occlusion_map(&mut self, input: &TextureInput) {
        let (scale, bias) = (input.scale[input.channel], input.bias[input.channel]);
        let mut red = ChannelSource::new(&input.texture.image, input.channel);
        // glTF's strength blends from 1 to the image.
        if (scale + bias - 1.0).abs() < 1e-6 && scale >= 0.0 {
            self.material.occlusion_strength = scale;
        } else {
            red = ChannelSource { scale, bias, ..red };
        }
        self.pack(Slot::Occlusion, [Some(red), None, None, None], &[&input.texture]);
    }

    fn texture(&mut self, input: &str, slot: Slot) -> Option<TextureInput> {
        let input = self.attribute(input)?;
        texture::read(&self.shader, &input, slot, self.uv_sets, self.builder)
    }

    pub fn array<const N: usize>(&mut self, input: &str) -> Option<[f64; N]> {
        let input = self.attribute(input)?;
        texture::array(&self.shader, &input)
    }

    pub fn number(&mut self, (input, default): Input) -> f64 {
        self.array(input).map_or(default, |[number]| number)
    }

    /// The factor of a colour input. Its texture goes in `slot`.
    fn color(&mut self, (input, grey): Input, slot: Slot) -> Vec3 {
        if let Some(color) = (slot == Slot::BaseColor).then(|| self.primvar_color(input)).flatten()
        {
            return color;
        }
        let Some(TextureInput { texture, scale, bias, .. }) = self.texture(input, slot) else {
            return self.array(input).unwrap_or([grey; 3]).into();
        };
        if bias[..3] != [0.0; 3] {
            self.builder.omit(format!("the `bias` of the texture of `inputs:{input}` is left out"));
        }
        self.material.textures.insert(slot, texture);
        Vec3::from_column_slice(&scale[..3])
    }

    /// `None` unless the input is connected to a reader of primvars.
    fn primvar_color(&mut self, input: &str) -> Option<Vec3> {
        let input = self.attribute(input)?;
        let (node, _) = source_of(&self.shader, &input);
        let name = match shaders::identity(&node)?.starts_with("ND_geomcolor") {
            true => "displayColor".to_owned(),
            false => texture::primvar_name(&node)?,
        };
        let Some((color, vertex_colors)) = color_primvar(&self.uv_sets.mesh, &name) else {
            let fallback = ["inputs:fallback", "inputs:default"];
            let fallback = fallback.iter().find_map(|name| texture::array::<3>(&node, name));
            return Some(fallback.unwrap_or_default().into());
        };
        self.vertex_colors = vertex_colors;
        Some(color)
    }

    /// The factors of inputs that share a slot, each with its channel there.
    fn scalars<const N: usize>(&mut self, slot: Slot, inputs: [(Input, usize); N]) -> [f64; N] {
        let inputs = inputs
            .map(|(input, channel)| (self.texture(input.0, slot), self.number(input), channel));
        self.set_scalars(slot, inputs)
    }

    /// The same, of inputs that are each a texture or else a constant.
    pub fn set_scalars<const N: usize>(
        &mut self,
        slot: Slot,
        inputs: [(Option<TextureInput>, f64, usize); N],
    ) -> [f64; N] {
        let mut sources = [None; 4];
        let factors = inputs.each_ref().map(|(connected, constant, channel)| {
            let Some(connected) = connected else { return *constant };
            let (source, factor) = channel_of(connected);
            sources[*channel] = Some(source);
            factor
        });
        let textures: Vec<&Texture> =
            inputs.iter().flat_map(|input| &input.0).map(|input| &input.texture).collect();
        if let Some(first) = textures.first() {
            // A constant's channel must be white, unless that constant is 0.
            for (&(.., channel), factor) in inputs.iter().zip(factors) {
                if factor != 0.0 {
                    let white =
                        ChannelSource { scale: 0.0, bias: 1.0, image: &first.image, channel };
                    sources[channel].get_or_insert(white);
                }
            }
            self.pack(slot, sources, &textures);
        }
        factors
    }

    /// Fills a slot from channels of `textures`, of which the first gives the sampler and mapping.
    fn pack(&mut self, slot: Slot, sources: [Option<ChannelSource>; 4], textures: &[&Texture]) {
        let (first, name) = (textures[0], self.material.name.as_deref().unwrap_or_default());
        if textures.iter().any(|other| other.mapping != first.mapping) {
            self.builder.omit(format!(
                "two textures of `{name}` become one, with the UV mapping of the first"
            ));
        }
        match pack_channels(sources) {
            Ok(image) => {
                _ = self.material.textures.insert(slot, Texture { image, ..first.clone() })
            }
            Err(why) => self.builder.omit(format!("a texture of `{name}` is left out: {why}")),
        }
    }
}

/// A channel, and the factor that multiplies it. glTF has no bias, so one goes into the pixels.
fn channel_of(input: &TextureInput) -> (ChannelSource<'_>, f64) {
    let (scale, bias) = (input.scale[input.channel], input.bias[input.channel]);
    let source = ChannelSource::new(&input.texture.image, input.channel);
    if bias == 0.0 && scale <= 1.0 {
        (source, scale)
    } else {
        (ChannelSource { scale, bias, ..source }, 1.0)
    }
}
