//! The surface shaders that are read, and what each calls its inputs.

use super::prim::Prim;

/// An input's name after `inputs:`, and its default. The name is empty if the shader has none such.
pub(super) type Input = (&'static str, f64);

pub(super) struct ShadingModel {
    pub color: Input,
    pub color_weight: Input,
    pub roughness: Input,
    pub metallic: Input,
    pub emission: Input,
    pub emission_weight: Input,
    pub ior: Input,
    pub opacity: Input,
    pub opacity_threshold: Input,
    pub transmission: Input,
    pub specular_weight: Input,
    pub clearcoat: Input,
    pub clearcoat_roughness: Input,
    pub normal: &'static str,
    pub occlusion: &'static str,
}

pub(super) enum Shader {
    Graph(&'static ShadingModel),
    /// Omniverse's usual MDL material, whose inputs name their images themselves.
    OmniPbr,
}

const PREVIEW_SURFACE: ShadingModel = ShadingModel {
    color: ("diffuseColor", 0.18),
    color_weight: ("", 1.0),
    roughness: ("roughness", 0.5),
    metallic: ("metallic", 0.0),
    emission: ("emissiveColor", 0.0),
    emission_weight: ("", 1.0),
    ior: ("ior", 1.5),
    opacity: ("opacity", 1.0),
    opacity_threshold: ("opacityThreshold", 0.0),
    transmission: ("", 0.0),
    specular_weight: ("", 1.0),
    clearcoat: ("clearcoat", 0.0),
    clearcoat_roughness: ("clearcoatRoughness", 0.01),
    normal: "normal",
    occlusion: "occlusion",
};

/// This and the next two have the defaults of MaterialX's node definitions.
const STANDARD_SURFACE: ShadingModel = ShadingModel {
    color: ("base_color", 0.8),
    color_weight: ("base", 1.0),
    roughness: ("specular_roughness", 0.2),
    metallic: ("metalness", 0.0),
    emission: ("emission_color", 1.0),
    emission_weight: ("emission", 0.0),
    ior: ("specular_IOR", 1.5),
    opacity: ("opacity", 1.0),
    opacity_threshold: ("", 0.0),
    transmission: ("transmission", 0.0),
    specular_weight: ("specular", 1.0),
    clearcoat: ("coat", 0.0),
    clearcoat_roughness: ("coat_roughness", 0.1),
    normal: "normal",
    occlusion: "",
};

const OPEN_PBR: ShadingModel = ShadingModel {
    color_weight: ("base_weight", 1.0),
    roughness: ("specular_roughness", 0.3),
    metallic: ("base_metalness", 0.0),
    emission_weight: ("emission_luminance", 0.0),
    ior: ("specular_ior", 1.5),
    opacity: ("geometry_opacity", 1.0),
    transmission: ("transmission_weight", 0.0),
    specular_weight: ("specular_weight", 1.0),
    clearcoat: ("coat_weight", 0.0),
    clearcoat_roughness: ("coat_roughness", 0.0),
    normal: "geometry_normal",
    ..STANDARD_SURFACE
};

const GLTF_PBR: ShadingModel = ShadingModel {
    color: ("base_color", 1.0),
    color_weight: ("", 1.0),
    roughness: ("roughness", 1.0),
    metallic: ("metallic", 1.0),
    emission: ("emissive", 0.0),
    emission_weight: ("emissive_strength", 1.0),
    ior: ("ior", 1.5),
    opacity: ("alpha", 1.0),
    clearcoat: ("clearcoat", 0.0),
    clearcoat_roughness: ("clearcoat_roughness", 0.0),
    occlusion: "occlusion",
    ..STANDARD_SURFACE
};

/// What a shader prim says that it is.
pub(super) fn identity(shader: &Prim) -> Option<String> {
    let file = || Some(shader.text("info:mdl:sourceAsset")?.rsplit('/').next()?.to_owned());
    shader
        .text("info:id")
        .or_else(|| shader.text("info:mdl:sourceAsset:subIdentifier"))
        .or_else(file)
}

pub(super) fn known(identity: &str) -> Option<Shader> {
    Some(Shader::Graph(match identity {
        "UsdPreviewSurface" | "ND_UsdPreviewSurface_surfaceshader" => &PREVIEW_SURFACE,
        "ND_standard_surface_surfaceshader" => &STANDARD_SURFACE,
        "ND_open_pbr_surface_surfaceshader" => &OPEN_PBR,
        "ND_gltf_pbr_surfaceshader" => &GLTF_PBR,
        "OmniPBR" | "OmniPBR.mdl" | "OmniPBR_Opacity" => return Some(Shader::OmniPbr),
        _ => return None,
    }))
}
