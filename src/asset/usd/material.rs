//! UsdPreviewSurface materials, and display colours.

use std::io::Read;

use super::prim::Prim;
use crate::asset::{ImportedMaterial, SceneBuilder};
use crate::material::{ColorSpace, Image};
use crate::math::Vec3;

pub(super) fn bound_material<'a>(prim: &Prim<'a>) -> Option<Prim<'a>> {
    prim.bound(&["material:binding:preview", "material:binding"], |_| true)
}

/// Its UsdPreviewSurface, or else its display colour.
pub(super) fn read(prim: &Prim, builder: &mut SceneBuilder) -> Option<ImportedMaterial> {
    let is_two_sided =
        prim.lineage().find_map(|ancestor| ancestor.flag("doubleSided")).unwrap_or(false);
    let shader = bound_material(prim).map(|material| input(&material, "outputs:surface").0);
    let Some(shader) =
        shader.filter(|shader| shader.text("info:id").as_deref() == Some("UsdPreviewSurface"))
    else {
        let color = prim.lineage().find_map(|ancestor| ancestor.vector("primvars:displayColor"))?;
        return Some(ImportedMaterial { is_two_sided, ..ImportedMaterial::of_color(color) });
    };
    let share = |name: &str, default: f64| {
        let (holder, name) = input(&shader, name);
        holder.number(&name).unwrap_or(default).clamp(0.0, 1.0)
    };
    let (holder, name) = input(&shader, "inputs:diffuseColor");
    let images = [
        image(&holder, ColorSpace::Srgb, builder),
        image(&input(&shader, "inputs:normal").0, ColorSpace::Linear, builder),
        None,
    ];
    let color = if images[0].is_some() {
        holder
            .numbers("inputs:scale")
            .and_then(|scale| scale.first_chunk().copied())
            .unwrap_or([1.0; 3])
            .into()
    } else {
        holder.vector(&name).unwrap_or(Vec3::repeat(0.18))
    };
    Some(ImportedMaterial {
        metallic: share("inputs:metallic", 0.0),
        roughness: share("inputs:roughness", 0.5),
        is_two_sided,
        images,
        ..ImportedMaterial::of_color(color)
    })
}

/// Where an input's chain of connections ends.
fn input<'a>(prim: &Prim<'a>, name: &str) -> (Prim<'a>, String) {
    const MOST_LINKS: usize = 16;
    let start = (prim.clone(), name.to_owned());
    std::iter::successors(Some(start.clone()), |(prim, name)| prim.source(name))
        .take(MOST_LINKS)
        .last()
        .unwrap_or(start)
}

fn image(texture: &Prim, space: ColorSpace, builder: &mut SceneBuilder) -> Option<Image> {
    let (holder, name) = input(texture, "inputs:file");
    let path = holder.text(&name)?;
    // A file in a package is named as `package.usdz[inner.png]`.
    let packed = path.strip_suffix(']').and_then(|path| path.split_once('['));
    let shown = packed.map_or(path.rsplit('/').next().unwrap_or(&path), |(_, inner)| inner);
    builder.image(shown, space, |builder| match packed {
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
