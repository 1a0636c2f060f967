//! Wavefront OBJ.

use std::cell::RefCell;

use sha2::Digest;

use super::builder::{SceneBuilder, linear};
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
            tobj::load_mtl_buf(&mut super::mtl::with_full_colors(&text(&bytes))?.as_bytes())
                .map_err(|error| error.to_string())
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
                let material = super::mtl::material(&materials[at], builder);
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
        ..Surface::default()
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
