//! UsdPreviewSurface materials, and display colours.

use super::prim::Prim;
use super::texture::{self, TextureInput, UvSets};
use crate::asset::SceneBuilder;
use crate::material::{AlphaMode, ChannelSource, Material, Slot, Texture, pack_channels};
use crate::math::Vec3;

/// What a dielectric with an index of 1.5 reflects head on, which glTF's specular colour multiplies.
const USUAL_REFLECTANCE: f64 = 0.04;

/// Connections may run in a circle.
pub(super) const MAX_LINKS: usize = 16;

pub(super) fn bound_material<'a>(prim: &Prim<'a>) -> Option<Prim<'a>> {
    prim.bound(&["material:binding:preview", "material:binding"], |_| true)
}

/// Where an input's chain of connections ends.
pub(super) fn source_of<'a>(prim: &Prim<'a>, name: &str) -> (Prim<'a>, String) {
    let start = (prim.clone(), name.to_owned());
    std::iter::successors(Some(start.clone()), |(prim, name)| prim.source(name))
        .take(MAX_LINKS)
        .last()
        .unwrap_or(start)
}

/// Its UsdPreviewSurface, or else its display colour.
pub(super) fn read(
    prim: &Prim,
    uv_sets: &mut UvSets,
    builder: &mut SceneBuilder,
) -> Option<Material> {
    let is_two_sided =
        prim.ancestors().find_map(|ancestor| ancestor.flag("doubleSided")).unwrap_or(false);
    let bound = bound_material(prim);
    let name = bound.as_ref().map(|material| {
        material.text("userProperties:name").unwrap_or(material.name().to_owned()).into()
    });
    let shader = bound.map(|material| source_of(&material, "outputs:surface").0);
    let Some(shader) =
        shader.filter(|shader| shader.text("info:id").as_deref() == Some("UsdPreviewSurface"))
    else {
        let color =
            prim.ancestors().find_map(|ancestor| ancestor.vector("primvars:displayColor"))?;
        return Some(Material { name, is_two_sided, ..Material::of_color(color) });
    };
    let material = Material { name, is_two_sided, ..Material::default() };
    Some(PreviewSurface { shader, uv_sets, builder, material }.read())
}

struct PreviewSurface<'a, 'p, 'm> {
    shader: Prim<'p>,
    uv_sets: &'a mut UvSets<'m>,
    builder: &'a mut SceneBuilder,
    material: Material,
}

impl PreviewSurface<'_, '_, '_> {
    fn read(mut self) -> Material {
        self.material.color = self.color("inputs:diffuseColor", Slot::BaseColor, 0.18);
        if let Some(input) = self.texture("inputs:normal", Slot::Normal) {
            // Only a scale that is centred by its bias says how strong the map is.
            let is_centred =
                |axis: usize| (input.scale[axis] + 2.0 * input.bias[axis]).abs() < 1e-6;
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
        let [roughness, metallic] = self.scalars(
            Slot::MetallicRoughness,
            [("inputs:roughness", 1, 0.5), ("inputs:metallic", 2, 0.0)],
        );
        (self.material.roughness, self.material.metallic) = (roughness, metallic);
        let emission = self.color("inputs:emissiveColor", Slot::Emissive, 0.0);
        self.material.set_emission(emission);
        self.material.ior = self.number("inputs:ior", 1.5);
        self.read_opacity();
        self.read_occlusion();
        [self.material.clearcoat.factor] =
            self.scalars(Slot::Clearcoat, [("inputs:clearcoat", 0, 0.0)]);
        if self.material.clearcoat.factor > 0.0 {
            [self.material.clearcoat.roughness] =
                self.scalars(Slot::ClearcoatRoughness, [("inputs:clearcoatRoughness", 1, 0.01)]);
        }
        if self.number("inputs:useSpecularWorkflow", 0.0) != 0.0 {
            let reflectance = self.color("inputs:specularColor", Slot::SpecularColor, 0.0);
            (self.material.specular.color, self.material.metallic) =
                (reflectance / USUAL_REFLECTANCE, 0.0);
        }
        self.material
    }

    fn read_opacity(&mut self) {
        let opacity = self.texture("inputs:opacity", Slot::Transmission);
        self.material.alpha = self.number("inputs:opacity", 1.0);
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
        let cutoff = self.number("inputs:opacityThreshold", 0.0);
        if cutoff > 0.0 {
            self.material.alpha_mode = AlphaMode::Mask { cutoff };
        } else if opacity.is_some() || self.material.alpha < 1.0 {
            self.material.alpha_mode = AlphaMode::Blend;
        }
    }

    fn read_occlusion(&mut self) {
        let Some(input) = self.texture("inputs:occlusion", Slot::Occlusion) else { return };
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
        texture::read(&self.shader, input, slot, self.uv_sets, self.builder)
    }

    fn number(&self, input: &str, default: f64) -> f64 {
        texture::array(&self.shader, input).map_or(default, |[number]| number)
    }

    /// The factor of a colour input. Its texture goes in `slot`.
    fn color(&mut self, input: &str, slot: Slot, grey: f64) -> Vec3 {
        let Some(TextureInput { texture, scale, bias, .. }) = self.texture(input, slot) else {
            return texture::array(&self.shader, input).unwrap_or([grey; 3]).into();
        };
        if bias[..3] != [0.0; 3] {
            self.builder.omit(format!("the `bias` of the texture of `{input}` is left out"));
        }
        self.material.textures.insert(slot, texture);
        Vec3::from_column_slice(&scale[..3])
    }

    /// The factors of inputs that share a slot, each given by its name, its channel and its default.
    fn scalars<const N: usize>(&mut self, slot: Slot, inputs: [(&str, usize, f64); N]) -> [f64; N] {
        let connected = inputs.map(|(input, ..)| self.texture(input, slot));
        let mut sources = [None; 4];
        let factors = std::array::from_fn(|at| {
            let (input, channel, default) = inputs[at];
            let Some(connected) = &connected[at] else { return self.number(input, default) };
            let (source, factor) = channel_of(connected);
            sources[channel] = Some(source);
            factor
        });
        let textures: Vec<&Texture> =
            connected.iter().flatten().map(|input| &input.texture).collect();
        if let Some(first) = textures.first() {
            // A constant's channel must be white, unless that constant is 0.
            for (&(_, channel, _), factor) in inputs.iter().zip(factors) {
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
