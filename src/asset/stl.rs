//! STL, binary or text.

use std::collections::HashMap;

use super::builder::{SceneBuilder, linear};
use super::text::{self, Statement, at_line, lower_case, quoted};
use crate::material::Material;
use crate::math::Vec3;
use crate::mesh::{Surface, triangulate};

/// A binary file is a header, a count of 4 bytes, and the facets.
const HEADER_BYTES: usize = 80;
/// A normal, three corners, and 2 bytes that may hold a colour.
const FACET_BYTES: usize = 50;

/// Facets, with the corners that they have in common joined.
#[derive(Default)]
struct Facets {
    surface: Surface,
    indices: HashMap<[u32; 3], u32>,
}

impl Facets {
    fn add(&mut self, corners: [[f32; 3]; 3]) {
        let positions = &mut self.surface.positions;
        self.surface.triangles.push(corners.map(|corner| {
            *self.indices.entry(corner.map(f32::to_bits)).or_insert_with(|| {
                positions.push(corner.map(f64::from).into());
                positions.len() as u32 - 1
            })
        }));
    }
}

pub(super) fn read(bytes: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    // Many a binary file's header begins with `solid`, as a text file does. Its count has a zero byte.
    let unpadded = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    if !text::is_utf16(bytes) && bytes[..unpadded].contains(&0) {
        return read_binary(bytes, builder);
    }
    let surface = read_text(&text::decode(bytes), builder)?;
    builder.add_object("", surface, None);
    Ok(())
}

fn read_binary(bytes: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    let (header, rest) = bytes.split_at_checked(HEADER_BYTES).unwrap_or_default();
    let (count, rest) = rest.split_first_chunk().ok_or("it is cut short, or is not STL")?;
    let (stated, held) = (u32::from_le_bytes(*count) as usize, rest.as_chunks::<FACET_BYTES>().0);
    // A program that writes as it goes may never come back to fill in the count.
    let records = if stated == 0 { Some(held) } else { held.get(..stated) };
    let records = records.ok_or_else(|| {
        format!(
            "it is cut short, or is not STL: it counts {stated} facets and holds {}",
            held.len()
        )
    })?;
    if records.len() < held.len() {
        builder.omit(format!("what follows the {stated} facets that it counts is left out"));
    }
    let mut facets = Facets::default();
    for (record, number) in records.iter().zip(1..) {
        let floats = record.as_chunks::<4>().0;
        let corners =
            [3, 6, 9].map(|at| [0, 1, 2].map(|axis| f32::from_le_bytes(floats[at + axis])));
        if !corners.as_flattened().iter().all(|part| part.is_finite()) {
            return Err(format!("a corner of facet {number} is not a finite number"));
        }
        facets.add(corners);
    }
    let (mut surface, mut material) = (facets.surface, None);
    match facet_colors(header, records).as_deref() {
        None | Some([]) => {}
        // As a material's colour, the scene's `color` replaces it.
        Some([first, rest @ ..]) if rest.iter().all(|color| color == first) => {
            material = Some(builder.add_material(Material::of_color(*first)));
        }
        Some(colors) => {
            surface = surface.unindexed();
            surface.colors = colors.iter().flat_map(|&color| [color; 3]).collect();
        }
    }
    builder.add_object("", surface, material);
    Ok(())
}

/// A facet's last two bytes hold 5 bits each of blue, green and red if their top bit is set, as
/// VisCAM writes them. Materialise Magics puts `COLOR=` and the part's colour in the header, and
/// then has red first, and sets the top bit for a facet that has the part's colour.
fn facet_colors(header: &[u8], records: &[[u8; FACET_BYTES]]) -> Option<Vec<Vec3>> {
    let of_part = header.windows(9).find_map(|window| window.strip_prefix(b"COLOR="));
    let of_part = of_part.map(|rgb| linear([0, 1, 2].map(|at| f64::from(rgb[at]) / 255.0)));
    let shifts = if of_part.is_some() { [0, 5, 10] } else { [10, 5, 0] };
    let own = |&[.., low, high]: &[u8; FACET_BYTES]| {
        let bits = u16::from_le_bytes([low, high]);
        ((bits >> 15 == 1) != of_part.is_some())
            .then(|| linear(shifts.map(|shift| f64::from(bits >> shift & 31) / 31.0)))
    };
    // Some programs write the part's colour, and leave every facet's bytes at zero.
    let is_unused = records.iter().all(|record| record.ends_with(&[0, 0]));
    if is_unused || !records.iter().any(|record| own(record).is_some()) {
        return of_part.map(|color| vec![color]);
    }
    let unpainted = of_part.unwrap_or(Vec3::repeat(1.0));
    Some(records.iter().map(|record| own(record).unwrap_or(unpainted)).collect())
}

/// Every solid of the file. Normals are passed over, since the order of the corners says the same.
fn read_text(text: &str, builder: &mut SceneBuilder) -> Result<Surface, String> {
    let (mut facets, mut open_facet) = (Facets::default(), None);
    let (mut is_ended, mut line) = (false, 1);
    for statement in text::lines(text) {
        let keyword = statement.keyword();
        (is_ended, line) = (keyword.starts_with("end") && open_facet.is_none(), statement.line);
        if keyword == "color" {
            builder.omit("its `color` lines are left out".to_owned());
        } else if !is_ended && !keyword.starts_with("solid") {
            read_words(&statement, &mut open_facet, &mut facets)
                .map_err(|why| statement.error(why))?;
        }
    }
    if open_facet.is_some() {
        return Err(at_line(line, "it is cut short in the middle of a facet"));
    }
    if !is_ended {
        builder.omit(format!("no `endsolid` follows line {line}, so it may be cut short"));
    }
    Ok(facets.surface)
}

/// `open_facet` has the corners so far of a facet that has not ended.
fn read_words(
    statement: &Statement,
    open_facet: &mut Option<Vec<[f32; 3]>>,
    facets: &mut Facets,
) -> Result<(), String> {
    let mut words = std::iter::once(statement.head()).chain(statement.arguments());
    while let Some(word) = words.next() {
        match (&*lower_case(word), &mut *open_facet) {
            ("facet", None) => *open_facet = Some(Vec::new()),
            ("normal", Some(_)) => _ = words.nth(2),
            ("outer" | "loop" | "endloop", Some(_)) => {}
            ("vertex", Some(corners)) => {
                let mut part = || text::number(words.next().ok_or("a vertex needs three numbers")?);
                let corner: [f32; 3] = [part()?, part()?, part()?];
                if !corner.iter().all(|part| part.is_finite()) {
                    return Err("the vertex is not a finite number".to_owned());
                }
                corners.push(corner);
            }
            ("endfacet", Some(corners)) if corners.len() < 3 => {
                return Err(format!("a facet needs three vertices, and has {}", corners.len()));
            }
            ("endfacet", Some(corners)) => {
                let points: Vec<Vec3> = corners.iter().map(|at| at.map(f64::from).into()).collect();
                for three in triangulate(&points) {
                    facets.add(three.map(|at| corners[at]));
                }
                *open_facet = None;
            }
            (_, None) => return Err(format!("{} is not `solid` or `facet`", quoted(word))),
            (_, Some(_)) => return Err(format!("{} has no place in a facet", quoted(word))),
        }
    }
    Ok(())
}
