//! Wavefront OBJ, with its MTL.

use std::cell::RefCell;

use sha2::Digest;

use super::ImportedMaterial;
use super::builder::{SceneBuilder, linear};
use crate::material::ColorSpace;
use crate::math::Vec3;
use crate::mesh::{Surface, triangulate};

pub(super) fn read(bytes: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    // Names and comments are often not UTF-8.
    let text =
        |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned();
    // The library would take a face of two corners for a line.
    let last = text(bytes.rsplit(|&byte| byte == b'\n').next().unwrap_or_default());
    if last.split_whitespace().next() == Some("f") && last.split_whitespace().count() < 4 {
        return Err("it ends in the middle of a face".to_owned());
    }
    let options = tobj::LoadOptions {
        single_index: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let shared = RefCell::new(&mut *builder);
    let library = |name: &std::path::Path| {
        let (mut builder, name) = (shared.borrow_mut(), name.to_string_lossy());
        let bytes = builder.read_relative(&name).inspect(|bytes| builder.hash.update(bytes));
        let read = bytes.and_then(|bytes| {
            tobj::load_mtl_buf(&mut text(&bytes).as_bytes()).map_err(|error| error.to_string())
        });
        Ok(read
            .map_err(|why| builder.omit(format!("its materials in `{name}` are left out: {why}")))
            .unwrap_or_default())
    };
    let (models, materials) = tobj::load_obj_buf(&mut text(bytes).as_bytes(), &options, library)
        .map_err(|error| error.to_string())?;
    let materials = materials.unwrap_or_default();
    let mut imported = vec![None; materials.len()];
    for tobj::Model { mesh, name } in &models {
        let used = mesh.material_id.filter(|&at| at < materials.len()).map(|at| {
            *imported[at].get_or_insert_with(|| {
                let material = material(&materials[at], builder);
                builder.add_material(material)
            })
        });
        builder.add_object(name, surface(mesh), used);
    }
    Ok(())
}

fn surface(mesh: &tobj::Mesh) -> Surface {
    let vectors = |parts: &[f64]| {
        parts.as_chunks::<3>().0.iter().map(|&parts| Vec3::from(parts)).collect::<Vec<_>>()
    };
    let mut surface = Surface {
        positions: vectors(&mesh.positions),
        normals: vectors(&mesh.normals),
        uvs: mesh.texcoords.as_chunks().0.iter().map(|&[u, v]| [u, 1.0 - v]).collect(),
        colors: mesh.vertex_color.as_chunks().0.iter().copied().map(linear).collect(),
        triangles: Vec::new(),
    };
    if mesh.face_arities.is_empty() {
        surface.triangles = mesh.indices.as_chunks().0.to_vec();
    }
    let mut indices = &mesh.indices[..];
    for &corners in &mesh.face_arities {
        let polygon = indices.split_off(..corners as usize).unwrap_or_default();
        let points: Vec<Vec3> = polygon.iter().map(|&at| surface.positions[at as usize]).collect();
        surface
            .triangles
            .extend(triangulate(&points).into_iter().map(|three| three.map(|at| polygon[at])));
    }
    surface
}

fn material(material: &tobj::Material, builder: &mut SceneBuilder) -> ImportedMaterial {
    let number = |key: &str| {
        material
            .unknown_param
            .get(key)?
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|value| (0.0..=1.0).contains(value))
    };
    // Options such as `-s 1 1 1` come before the name.
    let name = material.diffuse_texture.as_deref().map(|line| {
        if line.starts_with('-') { line.rsplit(' ').next().unwrap_or(line) } else { line }
    });
    let image = name.and_then(|name| {
        builder.image(name, ColorSpace::Srgb, |builder| builder.read_relative(name))
    });
    let color = if image.is_some() { [1.0; 3] } else { material.diffuse.unwrap_or([0.7; 3]) };
    // Blender's way of turning a shininess into a roughness.
    let from_shininess = material
        .shininess
        .filter(|value| *value >= 0.0)
        .map(|value| 1.0 - libm::sqrt(value.min(1000.0) / 1000.0));
    ImportedMaterial {
        metallic: number("Pm").unwrap_or(0.0),
        roughness: number("Pr").or(from_shininess).unwrap_or(0.6),
        images: [image, None, None],
        ..ImportedMaterial::of_color(color.into())
    }
}
