//! A prim's material: its surface shader, or else its display colour.

use super::prim::Prim;
use super::shaders::{self, Shader};
use super::surface::SurfaceReader;
use super::texture::UvSets;
use crate::asset::SceneBuilder;
use crate::material::{AlphaMode, Material};
use crate::math::Vec3;

/// A material's surface for every renderer, for MaterialX and for MDL, in the order of choice.
const SURFACE_OUTPUTS: [&str; 3] =
    ["outputs:surface", "outputs:mtlx:surface", "outputs:mdl:surface"];

/// Connections may run in a circle.
pub(super) const MAX_LINKS: usize = 16;

pub(super) fn bound_material<'a>(prim: &Prim<'a>) -> Option<Prim<'a>> {
    prim.bound(&["preview", "", "full"], |_| true)
}

/// Where an input's chain of connections ends.
pub(super) fn source_of<'a>(prim: &Prim<'a>, name: &str) -> (Prim<'a>, String) {
    let start = (prim.clone(), name.to_owned());
    std::iter::successors(Some(start.clone()), |(prim, name)| prim.source(name))
        .take(MAX_LINKS)
        .last()
        .unwrap_or(start)
}

pub(super) struct Look {
    pub material: Option<Material>,
    /// The primvar whose values over the mesh multiply the material's colour.
    pub vertex_colors: Option<String>,
}

pub(super) fn read(prim: &Prim, uv_sets: &mut UvSets, builder: &mut SceneBuilder) -> Look {
    let is_two_sided =
        prim.ancestors().find_map(|ancestor| ancestor.flag("doubleSided")).unwrap_or(false);
    let bound = bound_material(prim);
    let name = bound.as_ref().map(|material| {
        material.text("userProperties:name").unwrap_or(material.name().to_owned()).into()
    });
    let Some((shader, kind)) = bound.as_ref().and_then(surface_shader) else {
        let Look { material, vertex_colors } = displayed(&uv_sets.mesh);
        let material = material.map(|material| Material { name, is_two_sided, ..material });
        return Look { material, vertex_colors };
    };
    let material = Material { name, is_two_sided, ..Material::default() };
    let mut reader = SurfaceReader::new(shader, uv_sets, builder, material);
    match kind {
        Shader::Graph(model) => reader.read_graph(model),
        Shader::OmniPbr => reader.read_omni_pbr(),
    }
    reader.finish()
}

fn surface_shader<'a>(material: &Prim<'a>) -> Option<(Prim<'a>, Shader)> {
    let shaders = SURFACE_OUTPUTS.iter().filter_map(|output| {
        let (shader, _) = source_of(material, output);
        Some((shaders::identity(&shader)?, shader))
    });
    let shaders: Vec<_> = shaders.collect();
    let known = (shaders.iter())
        .find_map(|(identity, shader)| Some((shader.clone(), shaders::known(identity)?)));
    if let (None, Some((identity, _))) = (&known, shaders.first()) {
        material.omit(format!("the shader `{identity}` is left out, and display colours are used"));
    }
    known
}

fn displayed(shape: &Prim) -> Look {
    let (color, vertex_colors) = match color_primvar(shape, "displayColor") {
        Some((color, vertex_colors)) => (Some(color), vertex_colors),
        None => (None, None),
    };
    let opacities = shape.ancestors().find_map(|prim| prim.numbers("primvars:displayOpacity"));
    let opacities = opacities.unwrap_or_default();
    if opacities.iter().any(|opacity| *opacity != opacities[0]) {
        shape.omit("a `displayOpacity` that varies over a shape is taken as its first value");
    }
    let material = match opacities.first().filter(|alpha| (0.0..1.0).contains(*alpha)) {
        Some(&alpha) => {
            let opaque = Material::of_color(color.unwrap_or(Vec3::repeat(0.7)));
            Some(Material { alpha, alpha_mode: AlphaMode::Blend, ..opaque })
        }
        None => color.map(Material::of_color),
    };
    Look { material, vertex_colors }
}

/// A colour that a shape has or inherits. One that varies over a mesh is white, with its primvar.
pub(super) fn color_primvar(shape: &Prim, name: &str) -> Option<(Vec3, Option<String>)> {
    let name = primvar(name)?;
    // An instancer's primvar may have a value for each instance.
    let mut index = 0;
    for holder in shape.ancestors() {
        if let Some(numbers) = holder.numbers(&name) {
            let values: Vec<&[f64]> = numbers.chunks_exact(holder.color_width(&name)).collect();
            if values.len() > 1 && holder.kind() == "Mesh" && holder.path() == shape.path() {
                return Some((Vec3::repeat(1.0), Some(name)));
            }
            let indices = holder.numbers(&format!("{name}:indices")).unwrap_or_default();
            let index = indices.get(index).map_or(index, |&at| at as usize);
            let color = Vec3::from_column_slice(&values.get(index).or(values.first())?[..3]);
            return color.iter().all(|part| part.is_finite()).then_some((color, None));
        }
        index = holder.as_instance().map_or(0, |instance| instance.index);
    }
    None
}

/// The attribute that holds a primvar. `None` if no attribute can have such a name.
pub(super) fn primvar(name: &str) -> Option<String> {
    let is_name = name.chars().all(|letter| letter.is_alphanumeric() || "_:".contains(letter));
    is_name.then(|| format!("primvars:{name}"))
}

impl Prim<'_> {
    /// How many numbers each colour of an attribute has. Blender writes its colours with alpha.
    pub fn color_width(&self, name: &str) -> usize {
        if self.type_of(name).is_some_and(|kind| kind.contains('4')) { 4 } else { 3 }
    }
}
