//! PLY, as text or binary of either byte order.

use super::builder::{SceneBuilder, linear};
use crate::material::{Material, Slot, Texture};
use crate::math::Vec3;
use crate::mesh::{Surface, triangulate};

const CUT_SHORT: &str = "it is cut short";

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// A number's kind, as `i`, `u` or `f`, and its bytes.
type Scalar = (char, usize);

struct Property<'a> {
    name: &'a str,
    /// That of its length, if it is a list.
    length: Option<Scalar>,
    scalar: Scalar,
}

struct Element<'a> {
    name: &'a str,
    count: usize,
    properties: Vec<Property<'a>>,
}

struct Body<'a>(&'a [u8], Encoding);

fn scalar(name: &str) -> Result<Scalar, String> {
    Ok(match name {
        "char" | "int8" => ('i', 1),
        "uchar" | "uint8" => ('u', 1),
        "short" | "int16" => ('i', 2),
        "ushort" | "uint16" => ('u', 2),
        "int" | "int32" => ('i', 4),
        "uint" | "uint32" => ('u', 4),
        "float" | "float32" => ('f', 4),
        "double" | "float64" => ('f', 8),
        _ => return Err(format!("its header has the unknown type `{name}`")),
    })
}

impl Body<'_> {
    fn number(&mut self, (kind, size): Scalar) -> Result<f64, String> {
        if self.1 == Encoding::Text {
            self.0 = self.0.trim_ascii_start();
            let length = self.0.iter().position(u8::is_ascii_whitespace).unwrap_or(self.0.len());
            let word = String::from_utf8_lossy(self.0.split_off(..length).unwrap_or_default());
            return word.parse().map_err(|_| {
                if word.is_empty() {
                    CUT_SHORT.to_owned()
                } else {
                    format!("`{word:.20}` is not a number")
                }
            });
        }
        let bytes = self.0.split_off(..size).ok_or(CUT_SHORT)?;
        let add = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if self.1 == Encoding::BigEndian {
            bytes.iter().fold(0, add)
        } else {
            bytes.iter().rev().fold(0, add)
        };
        let unused = 64 - 8 * size;
        Ok(match (kind, size) {
            ('u', _) => bits as f64,
            ('i', _) => ((bits << unused).cast_signed() >> unused) as f64,
            (_, 4) => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        })
    }

    /// Fills `values` with a list for each property, of one number if it is no list itself.
    fn row(&mut self, element: &Element, values: &mut [Vec<f64>]) -> Result<(), String> {
        for (property, values) in element.properties.iter().zip(values) {
            values.clear();
            for _ in 0..property.length.map_or(Ok(1.0), |length| self.number(length))? as usize {
                values.push(self.number(property.scalar)?);
            }
        }
        Ok(())
    }
}

pub(super) fn read(bytes: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    if !bytes.starts_with(b"ply") {
        return Err("it does not begin with `ply`".to_owned());
    }
    let end = bytes.windows(10).position(|word| word == b"end_header").ok_or(CUT_SHORT)?;
    let start = end + bytes[end..].iter().position(|&byte| byte == b'\n').ok_or(CUT_SHORT)? + 1;
    let header = String::from_utf8_lossy(&bytes[..end]);
    let (mut body, mut elements, mut image) =
        (Body(&bytes[start..], Encoding::Text), Vec::new(), None);
    for line in header.lines().skip(1) {
        match (&line.split_whitespace().collect::<Vec<_>>()[..], elements.last_mut()) {
            (["format", "binary_little_endian", _], _) => body.1 = Encoding::LittleEndian,
            (["format", "binary_big_endian", _], _) => body.1 = Encoding::BigEndian,
            (["comment", "TextureFile", name @ ..], _) => image = Some(name.join(" ")),
            (["format", "ascii", _] | ["comment" | "obj_info", ..] | [], _) => {}
            (["element", name, count], _) => {
                let count =
                    count.parse().map_err(|_| format!("its header counts `{count}` elements"))?;
                elements.push(Element { name, count, properties: Vec::new() });
            }
            (["property", "list", length, item, name], Some(Element { properties, .. })) => {
                properties.push(Property {
                    name,
                    length: Some(scalar(length)?),
                    scalar: scalar(item)?,
                });
            }
            (["property", item, name], Some(Element { properties, .. })) => {
                properties.push(Property { name, length: None, scalar: scalar(item)? });
            }
            _ => return Err(format!("its header has the unknown line `{line:.40}`")),
        }
    }
    let (mut surface, mut corner_uvs) = (Surface::default(), Vec::new());
    for element in elements.iter().filter(|element| !element.properties.is_empty()) {
        let mut values = vec![Vec::new(); element.properties.len()];
        let columns = Columns::of(element);
        for _ in 0..element.count {
            body.row(element, &mut values)?;
            match element.name {
                "vertex" => columns.add_vertex(&values, &mut surface)?,
                "face" => columns.add_face(&values, &mut surface, &mut corner_uvs)?,
                _ => {}
            }
        }
    }
    if !corner_uvs.is_empty() && corner_uvs.len() == 3 * surface.triangles.len() {
        surface = unindexed(&surface, corner_uvs);
    }
    let image = image.and_then(|name| builder.image_file(&name, Slot::BaseColor));
    let material = image.map(|image| Material {
        textures: [(Slot::BaseColor, Texture::new(image))].into(),
        ..Material::of_color(Vec3::repeat(1.0))
    });
    let material = material.map(|material| builder.add_material(material));
    builder.add_object("", surface, material);
    Ok(())
}

/// Where an element keeps each property that we read.
struct Columns {
    position: Option<[usize; 3]>,
    normal: Option<[usize; 3]>,
    /// With the value of a full colour.
    color: Option<([usize; 3], f64)>,
    uv: Option<[usize; 2]>,
    corners: Option<usize>,
    corner_uvs: Option<usize>,
}

impl Columns {
    fn of(element: &Element) -> Columns {
        fn find<const N: usize>(
            element: &Element,
            names: [&str; N],
            is_list: bool,
        ) -> Option<[usize; N]> {
            let at = |name| {
                element.properties.iter().position(|property| {
                    property.name == name && property.length.is_some() == is_list
                })
            };
            names.into_iter().map(at).collect::<Option<Vec<_>>>()?.try_into().ok()
        }
        let full = |at: usize| match element.properties[at].scalar {
            ('f', _) => 1.0,
            (_, 2) => 65535.0,
            _ => 255.0,
        };
        Columns {
            position: find(element, ["x", "y", "z"], false),
            normal: find(element, ["nx", "ny", "nz"], false),
            color: find(element, ["red", "green", "blue"], false).map(|at| (at, full(at[0]))),
            uv: [["s", "t"], ["u", "v"], ["texture_u", "texture_v"]]
                .into_iter()
                .find_map(|names| find(element, names, false)),
            corners: ["vertex_indices", "vertex_index"]
                .into_iter()
                .find_map(|name| find(element, [name], true))
                .map(|[at]| at),
            corner_uvs: find(element, ["texcoord"], true).map(|[at]| at),
        }
    }

    fn add_vertex(&self, values: &[Vec<f64>], surface: &mut Surface) -> Result<(), String> {
        let value = |at: usize| values[at][0];
        surface
            .positions
            .push(self.position.ok_or("its vertices have no `x`, `y` and `z`")?.map(value).into());
        surface.normals.extend(self.normal.map(|at| Vec3::from(at.map(value))));
        surface.colors.extend(self.color.map(|(at, full)| linear(at.map(|at| value(at) / full))));
        surface.uvs.extend(self.uv.map(|[u, v]| [value(u), 1.0 - value(v)]));
        Ok(())
    }

    fn add_face(
        &self,
        values: &[Vec<f64>],
        surface: &mut Surface,
        corner_uvs: &mut Vec<[f64; 2]>,
    ) -> Result<(), String> {
        let (polygon, count) = (
            &values[self.corners.ok_or("its faces have no `vertex_indices`")?],
            surface.positions.len(),
        );
        let point = |&index: &f64| {
            let point = surface.positions.get(index as usize).filter(|_| index >= 0.0);
            point
                .copied()
                .ok_or_else(|| format!("a face names vertex {index}, and there are only {count}"))
        };
        let uvs = self.corner_uvs.map_or(&[][..], |at| values[at].as_chunks::<2>().0);
        for three in triangulate(&polygon.iter().map(point).collect::<Result<Vec<_>, _>>()?) {
            surface.triangles.push(three.map(|at| polygon[at] as u32));
            corner_uvs
                .extend(three.iter().filter_map(|&at| uvs.get(at)).map(|&[u, v]| [u, 1.0 - v]));
        }
        Ok(())
    }
}

fn unindexed(surface: &Surface, uvs: Vec<[f64; 2]>) -> Surface {
    let spread = |all: &[Vec3]| {
        surface.triangles.iter().flatten().filter_map(|&at| all.get(at as usize).copied()).collect()
    };
    Surface {
        positions: spread(&surface.positions),
        normals: spread(&surface.normals),
        colors: spread(&surface.colors),
        triangles: (0..surface.triangles.len() as u32)
            .map(|at| [0, 1, 2].map(|corner| 3 * at + corner))
            .collect(),
        uvs,
        extra_uvs: Vec::new(),
    }
}
