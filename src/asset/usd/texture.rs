//! UsdUVTexture, with the UsdTransform2d and the primvar reader before it.

use std::io::Read;

use super::material::{MAX_LINKS, source_of};
use super::prim::Prim;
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
    mesh: Prim<'a>,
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
            let is_name =
                name.chars().all(|letter| letter.is_alphanumeric() || "_:".contains(letter));
            let is_usable = is_name && self.names.len() < MAX_UV_SETS;
            is_usable.then(|| self.mesh.numbers(&format!("primvars:{name}")))??;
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
    let (node, output) = source_of(shader, input);
    let image = image(&node, slot, builder)?;
    let wrap = ["inputs:wrapS", "inputs:wrapT"].map(|name| match text(&node, name).as_deref() {
        Some("clamp") => Wrap::ClampToEdge,
        Some("mirror") => Wrap::MirroredRepeat,
        Some("black") => {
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

fn text(node: &Prim, input: &str) -> Option<String> {
    let (holder, name) = source_of(node, input);
    holder.text(&name)
}

pub(super) fn array<const N: usize>(node: &Prim, input: &str) -> Option<[f64; N]> {
    let (holder, name) = source_of(node, input);
    holder.array(&name).filter(|parts: &[f64; N]| parts.iter().all(|part| part.abs() < 1e12))
}

fn mapping(texture: &Prim, uv_sets: &mut UvSets, builder: &mut SceneBuilder) -> UvMapping {
    let (mut node, mut mapping) = (source_of(texture, "inputs:st").0, UvMapping::default());
    let is_transform = |node: &Prim| node.text("info:id").as_deref() == Some("UsdTransform2d");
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
    let uv_set = text(&node, "inputs:varname").and_then(|name| uv_sets.index(&name));
    UvMapping { uv_set: uv_set.unwrap_or(0), ..mapping }
}

fn image(texture: &Prim, slot: Slot, builder: &mut SceneBuilder) -> Option<Image> {
    let path = text(texture, "inputs:file")?;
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
