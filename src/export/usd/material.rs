//! A material as a UsdPreviewSurface, as far as that goes.

use std::collections::BTreeSet;

use super::layer::{AttributeValue, Prim, Value};
use crate::animated::SceneSummary;
use crate::asset::hex;
use crate::material::{AlphaMode, ColorSpace, Image, Material, Slot, Texture, Wrap};
use crate::math::Vec3;

/// The textures that UsdPreviewSurface has inputs for, with the names of their shaders.
const SLOTS: [(Slot, &str); 7] = [
    (Slot::BaseColor, "color"),
    (Slot::Normal, "normal"),
    (Slot::MetallicRoughness, "finish"),
    (Slot::Occlusion, "occlusion"),
    (Slot::Emissive, "emissive"),
    (Slot::Clearcoat, "clearcoat"),
    (Slot::ClearcoatRoughness, "clearcoatRoughness"),
];

/// Those that the materials refer to.
pub(super) fn images<'a>(summary: &SceneSummary<'a>) -> Vec<&'a Image> {
    summary.images(|slot| SLOTS.iter().any(|(written, _)| *written == slot))
}

/// Named by content, so that clips in one folder share them and none replaces another's.
pub fn image_name(image: &Image) -> String {
    let digest = hex(&image.digest[..8]);
    format!("image_{digest}.{}", image.extension())
}

pub fn name_in_package(image: &Image) -> String {
    let name = image_name(image);
    if image.is_radiance_hdr() { name.replace(".hdr", ".exr") } else { name }
}

/// `st`, `st1`, `st2` and so on.
pub(super) fn uv_set_name(set: usize) -> String {
    if set == 0 { "st".to_owned() } else { format!("st{set}") }
}

fn shader<'a>(name: &str, id: &str) -> Prim<'a> {
    let mut shader = Prim::new("Shader", name);
    shader.set("token", "info:id", Value::token(id)).is_uniform = true;
    shader
}

fn connection<'a>(material_path: &str, output: &str) -> AttributeValue<'a> {
    AttributeValue::Connection(format!("{material_path}/{output}"))
}

fn floats(numbers: &[f64]) -> Value {
    Value::Vector(numbers.iter().map(|&number| number as f32).collect())
}

/// UsdPreviewSurface has no transmission, and makes glass by a low opacity.
fn opacity_factor(material: &Material) -> f64 {
    match material.alpha_mode {
        AlphaMode::Opaque => 1.0 - material.transmission,
        AlphaMode::Blend => material.alpha * (1.0 - material.transmission),
        AlphaMode::Mask { .. } => material.alpha,
    }
}

/// A threshold of 0 would mean blending, where a cutoff of 0 hides nothing.
fn uses_alpha(material: &Material) -> bool {
    ![AlphaMode::Opaque, AlphaMode::Mask { cutoff: 0.0 }].contains(&material.alpha_mode)
}

/// Fills the material prim at `path`. With `by_vertex`, its colour is the mesh's display colours.
pub(super) fn add_shaders(
    prim: &mut Prim,
    path: &str,
    material: &Material,
    opacity: f32,
    by_vertex: bool,
) {
    prim.add("token", "outputs:surface", connection(path, "surface.outputs:surface"));
    let mut uv_sets = BTreeSet::new();
    for (slot, name) in SLOTS {
        if let Some(texture) = material.textures.get(&slot) {
            add_texture(prim, path, (slot, name), texture, material);
            uv_sets.insert(texture.mapping.uv_set);
        }
    }
    let primvars = uv_sets.into_iter().map(|set| (uv_set_name(set), "float2"));
    for (name, kind) in primvars.chain(by_vertex.then(|| ("displayColor".to_owned(), "float3"))) {
        let reader = prim.adopt(shader(&name, &format!("UsdPrimvarReader_{kind}")));
        reader.set("string", "inputs:varname", Value::Text(name));
        reader.add(kind, "outputs:result", AttributeValue::None);
    }
    prim.adopt(preview_surface(path, material, opacity, by_vertex));
}

fn preview_surface<'a>(path: &str, material: &Material, opacity: f32, by_vertex: bool) -> Prim<'a> {
    let textured = |slot: Slot, output: &str| {
        let (_, name) = SLOTS.iter().find(|(written, _)| *written == slot)?;
        material
            .textures
            .contains_key(&slot)
            .then(|| connection(path, &format!("{name}.outputs:{output}")))
    };
    let number = |number: f64| Some(AttributeValue::Constant(Value::Float(number as f32)));
    let color = |color: Vec3| Some(AttributeValue::Constant(Value::vector(color)));
    let cutoff = if let AlphaMode::Mask { cutoff } = material.alpha_mode { cutoff } else { 0.0 };
    let is_cutoff_zero = material.alpha_mode == AlphaMode::Mask { cutoff: 0.0 };
    let opacity = f64::from(opacity) * if is_cutoff_zero { 1.0 } else { opacity_factor(material) };
    let of_vertices = by_vertex.then(|| connection(path, "displayColor.outputs:result"));
    let (emission, coat) = (material.emissive * material.emissive_strength, material.clearcoat);
    let (emits, is_coated) = (emission != Vec3::zeros(), coat.factor > 0.0);
    let inputs = [
        (
            "float",
            "opacity",
            textured(Slot::BaseColor, "a").filter(|_| uses_alpha(material)).or(number(opacity)),
        ),
        ("float", "opacityThreshold", number(cutoff).filter(|_| cutoff > 0.0)),
        (
            "color3f",
            "diffuseColor",
            textured(Slot::BaseColor, "rgb").or(of_vertices).or(color(material.color)),
        ),
        (
            "float",
            "roughness",
            textured(Slot::MetallicRoughness, "g").or(number(material.roughness)),
        ),
        ("float", "metallic", textured(Slot::MetallicRoughness, "b").or(number(material.metallic))),
        ("normal3f", "normal", textured(Slot::Normal, "rgb")),
        ("float", "occlusion", textured(Slot::Occlusion, "r")),
        (
            "color3f",
            "emissiveColor",
            textured(Slot::Emissive, "rgb").or(color(emission).filter(|_| emits)),
        ),
        ("float", "ior", number(material.ior).filter(|_| ![0.0, 1.5].contains(&material.ior))),
        (
            "float",
            "clearcoat",
            textured(Slot::Clearcoat, "r").or(number(coat.factor).filter(|_| is_coated)),
        ),
        (
            "float",
            "clearcoatRoughness",
            textured(Slot::ClearcoatRoughness, "g")
                .or(number(coat.roughness).filter(|_| is_coated)),
        ),
    ];
    let mut surface = shader("surface", "UsdPreviewSurface");
    surface.add("token", "outputs:surface", AttributeValue::None);
    for (kind, name, value) in inputs {
        if let Some(value) = value {
            surface.add(kind, &format!("inputs:{name}"), value);
        }
    }
    surface
}

/// What a texture's channels are multiplied by, and what is then added to them.
fn scale_and_bias(slot: Slot, material: &Material) -> [[f64; 4]; 2] {
    let scaled = |rgb: Vec3, alpha: f64| [rgb.push(alpha).into(), [0.0; 4]];
    let (tilt, occlusion) = (material.normal_scale, material.occlusion_strength);
    match slot {
        Slot::BaseColor if uses_alpha(material) => scaled(material.color, opacity_factor(material)),
        Slot::BaseColor => scaled(material.color, 1.0),
        Slot::Normal => [[2.0 * tilt, 2.0 * tilt, 2.0, 1.0], [-tilt, -tilt, -1.0, 0.0]],
        Slot::MetallicRoughness => {
            scaled(Vec3::new(1.0, material.roughness, material.metallic), 1.0)
        }
        Slot::Occlusion => [[occlusion, 1.0, 1.0, 1.0], [1.0 - occlusion, 0.0, 0.0, 0.0]],
        Slot::Emissive => scaled(material.emissive * material.emissive_strength, 1.0),
        // The two textures of a clearcoat, which are in red and in green.
        _ => scaled(Vec3::new(material.clearcoat.factor, material.clearcoat.roughness, 1.0), 1.0),
    }
}

fn add_texture(
    prim: &mut Prim,
    path: &str,
    (slot, name): (Slot, &str),
    texture: &Texture,
    material: &Material,
) {
    let mut coordinates = format!("{}.outputs:result", uv_set_name(texture.mapping.uv_set));
    if texture.mapping.is_transformed() {
        let mapping = texture.mapping.flipped(false);
        let transform = prim.adopt(shader(&format!("{name}Transform"), "UsdTransform2d"));
        transform.add("float2", "inputs:in", connection(path, &coordinates));
        transform.set("float2", "inputs:scale", floats(&mapping.scale));
        transform.set(
            "float",
            "inputs:rotation",
            Value::Float(mapping.rotation.to_degrees() as f32),
        );
        transform.set("float2", "inputs:translation", floats(&mapping.offset));
        transform.add("float2", "outputs:result", AttributeValue::None);
        coordinates = format!("{}.outputs:result", transform.name);
    }
    let node = prim.adopt(shader(name, "UsdUVTexture"));
    node.set("asset", "inputs:file", Value::Asset(format!("./{}", image_name(&texture.image))));
    let space = if slot.color_space() == ColorSpace::Srgb { "sRGB" } else { "raw" };
    node.set("token", "inputs:sourceColorSpace", Value::token(space));
    let [scale, bias] = scale_and_bias(slot, material);
    node.set("float4", "inputs:scale", floats(&scale));
    node.set("float4", "inputs:bias", floats(&bias));
    for (input, wrap) in ["inputs:wrapS", "inputs:wrapT"].into_iter().zip(texture.sampler.wrap) {
        let word = match wrap {
            Wrap::Repeat => "repeat",
            Wrap::MirroredRepeat => "mirror",
            Wrap::ClampToEdge => "clamp",
        };
        node.set("token", input, Value::token(word));
    }
    node.add("float2", "inputs:st", connection(path, &coordinates));
    node.add("float3", "outputs:rgb", AttributeValue::None);
    let uses_red = matches!(slot, Slot::Occlusion | Slot::Clearcoat);
    let has_alpha = slot == Slot::BaseColor && uses_alpha(material);
    for (output, is_declared) in [("r", uses_red), ("g", true), ("b", true), ("a", has_alpha)] {
        if is_declared {
            node.add("float", &format!("outputs:{output}"), AttributeValue::None);
        }
    }
}
