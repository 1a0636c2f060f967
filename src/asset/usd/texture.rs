//! UsdUVTexture and MaterialX's images, with the transform and the primvar reader before them.

use std::io::Read;

use super::material::{MAX_LINKS, primvar, source_of};
use super::prim::Prim;
use super::shaders::identity;
use crate::asset::{ImageReference, SceneBuilder};
use crate::material::{Image, MAX_UV_SETS, Sampler, Slot, Texture, UvMapping, Wrap};

/// A shader input that is connected to an image.
pub(super) struct TextureInput {
    pub texture: Texture,
    /// The output that it is connected to, as an index into red, green, blue and alpha.
    pub channel: usize,
    pub scale: [f64; 4],
    pub bias: [f64; 4],
}

/// The names of the primvars that are a mesh's UV sets, in order.
pub(super) struct UvSets<'a> {
    pub mesh: Prim<'a>,
    pub names: Vec<String>,
}

impl<'a> UvSets<'a> {
    /// Those with the usual names. Its materials may name more.
    pub fn of(mesh: &Prim<'a>) -> UvSets<'a> {
        let mut sets = UvSets { mesh: mesh.clone(), names: Vec::new() };
        let usual = ["st", "st0", "UVMap", "uv", "map1"];
        if usual.iter().any(|name| sets.index(name).is_some()) {
            _ = (1..MAX_UV_SETS).all(|set| sets.index(&format!("st{set}")).is_some());
        }
        sets
    }

    /// `None` if the mesh has no such primvar, or too many sets already.
    fn index(&mut self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name).or_else(|| {
            self.mesh.numbers(&primvar(name).filter(|_| self.names.len() < MAX_UV_SETS)?)?;
            self.names.push(name.to_owned());
            Some(self.names.len() - 1)
        })
    }
}

/// `None` if the input is not connected to an image, or that is left out.
pub(super) fn read(
    shader: &Prim,
    input: &str,
    slot: Slot,
    uv_sets: &mut UvSets,
    builder: &mut SceneBuilder,
) -> Option<TextureInput> {
    let (mut node, mut output) = source_of(shader, input);
    // MaterialX decodes a normal map with a node of its own.
    if is_a(&node, "ND_normalmap") {
        (node, output) = source_of(&node, "inputs:in");
    }
    if output.starts_with("outputs:") && text(&node, "inputs:file").is_none() {
        leave_out(&node);
    }
    let image = image(&node, "inputs:file", slot, builder)?;
    let wrap = [["inputs:wrapS", "inputs:uaddressmode"], ["inputs:wrapT", "inputs:vaddressmode"]];
    let wrap = wrap.map(|names| names.iter().find_map(|name| text(&node, name)));
    let wrap = wrap.map(|mode| match mode.as_deref() {
        Some("clamp") => Wrap::ClampToEdge,
        Some("mirror") => Wrap::MirroredRepeat,
        Some("black" | "constant") => {
            builder.omit("its textures that are black past their edges are clamped".to_owned());
            Wrap::ClampToEdge
        }
        _ => Wrap::Repeat,
    });
    let sampler = Sampler { wrap, ..Sampler::default() };
    let channels = ["outputs:r", "outputs:g", "outputs:b", "outputs:a"];
    Some(TextureInput {
        texture: Texture { image, sampler, mapping: mapping(&node, uv_sets, builder) },
        channel: channels.iter().position(|name| *name == output).unwrap_or(0),
        scale: array(&node, "inputs:scale").unwrap_or([1.0; 4]),
        bias: array(&node, "inputs:bias").unwrap_or([0.0; 4]),
    })
}

fn is_a(node: &Prim, start: &str) -> bool {
    identity(node).is_some_and(|identity| identity.starts_with(start))
}

fn leave_out(node: &Prim) {
    let kind = identity(node).unwrap_or(node.kind());
    node.omit(format!("a shader node `{kind}` is left out, with all that leads into it"));
}

/// The primvar that a node reads.
pub(super) fn primvar_name(node: &Prim) -> Option<String> {
    text(node, "inputs:varname").or_else(|| text(node, "inputs:geomprop"))
}

fn text(node: &Prim, input: &str) -> Option<String> {
    let (holder, name) = source_of(node, input);
    holder.text(&name)
}

pub(super) fn array<const N: usize>(node: &Prim, input: &str) -> Option<[f64; N]> {
    let (holder, name) = source_of(node, input);
    holder.array(&name).filter(|parts: &[f64; N]| parts.iter().all(|part| part.abs() < 1e12))
}

fn mapping(texture: &Prim, uv_sets: &mut UvSets, builder: &mut SceneBuilder) -> UvMapping {
    let input = if texture.source("inputs:st").is_some() { "inputs:st" } else { "inputs:texcoord" };
    let (mut node, mut mapping) = (source_of(texture, input).0, UvMapping::default());
    let is_transform =
        |node: &Prim| is_a(node, "UsdTransform2d") || is_a(node, "ND_UsdTransform2d");
    if is_a(texture, "ND_tiledimage") {
        let scale = array(texture, "inputs:uvtiling").unwrap_or([1.0; 2]);
        let offset = array(texture, "inputs:uvoffset").unwrap_or([0.0; 2]).map(|part| 0.0 - part);
        mapping = UvMapping { scale, offset, ..mapping }.flipped(true);
    }
    if is_transform(&node) {
        mapping = UvMapping {
            uv_set: 0,
            scale: array(&node, "inputs:scale").unwrap_or([1.0; 2]),
            rotation: array(&node, "inputs:rotation").map_or(0.0, |[degrees]| degrees.to_radians()),
            offset: array(&node, "inputs:translation").unwrap_or([0.0; 2]),
        }
        .flipped(true);
        node = source_of(&node, "inputs:in").0;
    }
    if is_transform(&node) {
        builder.omit("of a chain of `UsdTransform2d`, all but the last are left out".to_owned());
        let chain =
            std::iter::successors(Some(node.clone()), |node| Some(source_of(node, "inputs:in").0));
        node = chain.take(MAX_LINKS).find(|node| !is_transform(node)).unwrap_or(node);
    }
    let name = primvar_name(&node);
    if name.is_none() && node.path() != texture.path() && !is_a(&node, "ND_texcoord") {
        leave_out(&node);
    }
    let uv_set = name.and_then(|name| uv_sets.index(&name));
    UvMapping { uv_set: uv_set.unwrap_or(0), ..mapping }
}

/// The image that an input names.
pub(super) fn image(
    node: &Prim,
    input: &str,
    slot: Slot,
    builder: &mut SceneBuilder,
) -> Option<Image> {
    let path = text(node, input).filter(|path| !path.is_empty())?;
    // A file in a package is named as `package.usdz[inner.png]`.
    let packed = path.strip_suffix(']').and_then(|path| path.split_once('['));
    let shown = packed.map_or(path.rsplit('/').next().unwrap_or(&path), |(_, inner)| inner);
    let reference = ImageReference { id: &path, name: shown, is_embedded: packed.is_some() };
    builder.image(reference, slot, |builder| match packed {
        Some((package, inner)) => {
            let mut archive = zip::ZipArchive::new(
                std::fs::File::open(package).map_err(|error| error.to_string())?,
            )
            .map_err(|error| error.to_string())?;
            let mut bytes = Vec::new();
            archive
                .by_name(inner)
                .map_err(|error| error.to_string())?
                .read_to_end(&mut bytes)
                .map_err(|error| error.to_string())?;
            Ok(bytes)
        }
        None => builder.files.read(path.as_ref()).or_else(|_| builder.read_relative(&path)),
    })
}
