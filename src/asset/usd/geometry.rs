//! UsdGeom's shapes, and the materials that they are drawn with.

use std::collections::HashMap;
use std::io::Read;

use super::prim::Prim;
use crate::asset::draft::{Draft, Patch, triangulate};
use crate::asset::{Finish, Image};
use crate::math::{Mat3, Vec3};
use crate::mesh::{Primitive, Surface};

/// Half the side that an endless plane is given, in metres.
const PLANE_REACH: f64 = 500.0;

/// A basic shape, and the map that gives it the prim's size and axis.
pub(super) fn basic_shape(prim: &Prim, meters_per_unit: f64) -> Option<(Primitive, Mat3)> {
    let number = |name: &str, default: f64| prim.number(name).unwrap_or(default);
    let round =
        |primitive, radius: f64, height: f64| (primitive, Vec3::new(radius, height, radius));
    // A `Cylinder_1` or `Capsule_1` has a radius for each end.
    let radius = |usual: f64| match prim.kind().ends_with("_1") {
        true => (number("radiusTop", usual) + number("radiusBottom", usual)) / 2.0,
        false => number("radius", usual),
    };
    let (primitive, size) = match prim.kind().as_str() {
        "Cube" => return Some((Primitive::Cube, Mat3::identity() * number("size", 2.0))),
        "Sphere" => return Some((Primitive::Sphere, Mat3::identity() * number("radius", 1.0))),
        "Cylinder" | "Cylinder_1" => round(Primitive::Cylinder, radius(1.0), number("height", 2.0)),
        "Cone" => round(Primitive::Cone, number("radius", 1.0), number("height", 2.0)),
        "Capsule" | "Capsule_1" => {
            let radius = radius(0.5);
            round(
                Primitive::Capsule { height: (number("height", 1.0) / radius).max(1e-6) },
                radius,
                radius,
            )
        }
        "Plane" if prim.has("PhysicsCollisionAPI") => {
            round(Primitive::Plane, 2.0 * PLANE_REACH / meters_per_unit, 1.0)
        }
        "Plane" => (Primitive::Plane, Vec3::new(number("width", 2.0), 1.0, number("length", 2.0))),
        _ => return None,
    };
    let [x, y, z] = [Vec3::x(), Vec3::y(), Vec3::z()];
    let axes = match prim.text("axis").as_deref() {
        Some("X") => [z, x, y],
        Some("Y") => [x, y, z],
        _ => [x, z, -y],
    };
    Some((primitive, Mat3::from_columns(&axes) * Mat3::from_diagonal(&size)))
}

/// An attribute that varies over a mesh.
struct Primvar<const N: usize> {
    values: Vec<[f64; N]>,
    indices: Option<Vec<f64>>,
    interpolation: String,
}

impl<const N: usize> Primvar<N> {
    fn of(prim: &Prim, name: &str, usual: &str) -> Option<Primvar<N>> {
        Some(Primvar {
            values: prim.numbers(name)?.as_chunks().0.to_vec(),
            indices: prim.numbers(&format!("{name}:indices")),
            interpolation: prim.interpolation(name).unwrap_or(usual.to_owned()),
        })
    }

    /// Which of its values a corner has.
    fn slot(&self, [face, corner, point]: [usize; 3]) -> Option<usize> {
        let at = match self.interpolation.as_str() {
            "constant" => 0,
            "uniform" => face,
            "faceVarying" => corner,
            _ => point,
        };
        let at =
            self.indices.as_ref().map_or(Some(at), |indices| Some(*indices.get(at)? as usize))?;
        (at < self.values.len()).then_some(at)
    }
}

/// A mesh's triangles, apart for each material.
pub(super) fn mesh_patches(prim: &Prim, draft: &mut Draft) -> Result<Vec<Patch>, String> {
    let list = |name: &str| prim.numbers(name).unwrap_or_default();
    let points: Vec<Vec3> =
        list("points").as_chunks::<3>().0.iter().map(|&point| point.into()).collect();
    let (counts, indices) = (list("faceVertexCounts"), list("faceVertexIndices"));
    if counts.iter().any(|&count| count < 0.0) || counts.iter().sum::<f64>() != indices.len() as f64
    {
        return Err(
            "`faceVertexCounts` does not add up to the number of `faceVertexIndices`".to_owned()
        );
    }
    if let Some(index) = indices.iter().find(|&&index| index < 0.0 || index >= points.len() as f64)
    {
        return Err(format!("a face names vertex {index}, and there are only {}", points.len()));
    }
    let normals = Primvar::<3>::of(prim, "primvars:normals", "constant")
        .or_else(|| Primvar::of(prim, "normals", "vertex"));
    let uvs = ["st", "st0", "UVMap", "uv", "map1"]
        .iter()
        .find_map(|name| Primvar::<2>::of(prim, &format!("primvars:{name}"), "constant"));
    let colors = Primvar::<3>::of(prim, "primvars:displayColor", "constant")
        .filter(|own| own.values.len() > 1 && bound_material(prim).is_none());
    let own = if colors.is_some() {
        Some(Finish::of_color(Vec3::repeat(1.0)))
    } else {
        finish(prim, draft)
    };
    let (mut patches, mut patch_of) = (vec![(Surface::default(), own)], vec![0; counts.len()]);
    for subset in prim.children().iter().filter(|child| {
        child.kind() == "GeomSubset" && !child.targets("material:binding").is_empty()
    }) {
        for face in subset.numbers("indices").unwrap_or_default() {
            patch_of.get_mut(face as usize).into_iter().for_each(|patch| *patch = patches.len());
        }
        patches.push((Surface::default(), finish(subset, draft)));
    }
    let (is_left_handed, holes) =
        (prim.text("orientation").as_deref() == Some("leftHanded"), list("holeIndices"));
    let (mut known, mut first) = (HashMap::new(), 0);
    for (face, &count) in counts.iter().enumerate() {
        let corners = first..first + count as usize;
        first = corners.end;
        let polygon: Vec<Vec3> =
            indices[corners.clone()].iter().map(|&at| points[at as usize]).collect();
        let surface = &mut patches[patch_of[face]].0;
        for three in triangulate(&polygon).into_iter().filter(|_| !holes.contains(&(face as f64))) {
            let mut triangle = three.map(|at| {
                let place = [face, corners.start + at, indices[corners.start + at] as usize];
                let normal = normals.as_ref().and_then(|own| Some(own.values[own.slot(place)?]));
                let uv = uvs.as_ref().and_then(|own| Some(own.values[own.slot(place)?]));
                let color = colors.as_ref().and_then(|own| Some(own.values[own.slot(place)?]));
                let bits = (
                    [normal, color].map(|own| own.map(|own| own.map(f64::to_bits))),
                    uv.map(|own| own.map(f64::to_bits)),
                );
                *known.entry((patch_of[face], place[2], bits)).or_insert_with(|| {
                    surface.positions.push(points[place[2]]);
                    surface.normals.extend(normal.map(Vec3::from));
                    surface.uvs.extend(uv.map(|[u, v]| [u, 1.0 - v]));
                    surface.colors.extend(color.map(Vec3::from));
                    surface.positions.len() as u32 - 1
                })
            });
            if is_left_handed {
                triangle.swap(1, 2);
            }
            surface.triangles.push(triangle);
        }
    }
    Ok(patches)
}

fn bound_material<'a>(prim: &Prim<'a>) -> Option<Prim<'a>> {
    prim.bound(&["material:binding:preview", "material:binding"], |_| true)
}

/// Its UsdPreviewSurface, or else its display colour.
pub(super) fn finish(prim: &Prim, draft: &mut Draft) -> Option<Finish> {
    let is_two_sided = prim.lineage().find_map(|own| own.flag("doubleSided")).unwrap_or(false);
    let shader = bound_material(prim).map(|material| input(&material, "outputs:surface").0);
    let Some(shader) =
        shader.filter(|shader| shader.text("info:id").as_deref() == Some("UsdPreviewSurface"))
    else {
        let color = prim.lineage().find_map(|own| own.vector("primvars:displayColor"))?;
        return Some(Finish { is_two_sided, ..Finish::of_color(color) });
    };
    let share = |name: &str, default: f64| {
        let (holder, name) = input(&shader, name);
        holder.number(&name).unwrap_or(default).clamp(0.0, 1.0)
    };
    let (holder, name) = input(&shader, "inputs:diffuseColor");
    let images = [image(&holder, draft), image(&input(&shader, "inputs:normal").0, draft), None];
    let color = if images[0].is_some() {
        holder
            .numbers("inputs:scale")
            .and_then(|own| own.first_chunk().copied())
            .unwrap_or([1.0; 3])
            .into()
    } else {
        holder.vector(&name).unwrap_or(Vec3::repeat(0.18))
    };
    Some(Finish {
        metallic: share("inputs:metallic", 0.0),
        roughness: share("inputs:roughness", 0.5),
        is_two_sided,
        images,
        ..Finish::of_color(color)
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

fn image(texture: &Prim, draft: &mut Draft) -> Option<Image> {
    let (holder, name) = input(texture, "inputs:file");
    let path = holder.text(&name)?;
    // A file in a package is named as `package.usdz[inner.png]`.
    let packed = path.strip_suffix(']').and_then(|path| path.split_once('['));
    let shown = packed.map_or(path.rsplit('/').next().unwrap_or(&path), |(_, inner)| inner);
    draft.image(shown, |draft| match packed {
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
        None => crate::asset::read(path.as_ref()).or_else(|_| draft.companion(&path)),
    })
}
