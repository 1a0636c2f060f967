//! STL, binary or text.

use std::io::Cursor;

use super::builder::SceneBuilder;
use crate::math::Vec3;
use crate::mesh::Surface;

pub(super) fn read(bytes: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    let stated = bytes
        .get(80..)
        .and_then(|rest| rest.first_chunk())
        .map(|count| 84 + 50 * u32::from_le_bytes(*count) as usize);
    let is_text = stated != Some(bytes.len())
        && bytes.trim_ascii_start().starts_with(b"solid")
        && !bytes.contains(&0);
    let mut bytes = if is_text { bytes.trim_ascii_start().to_vec() } else { bytes.to_vec() };
    if !is_text {
        if stated.is_none_or(|stated| stated > bytes.len()) {
            return Err("it is cut short, or is not STL".to_owned());
        }
        // Many a binary file's header begins with `solid`, as a text file does.
        bytes[0] = 0;
    }
    let mesh = stl_io::read_stl(&mut Cursor::new(bytes))
        .map_err(|error| format!("it is cut short, or is not STL ({error})"))?;
    let surface = Surface {
        positions: mesh.vertices.iter().map(|vertex| Vec3::from(vertex.0.map(f64::from))).collect(),
        triangles: mesh.faces.iter().map(|face| face.vertices.map(|at| at as u32)).collect(),
        ..Surface::default()
    };
    builder.add_object("", surface, None);
    Ok(())
}
