//! Wavefront OBJ.

mod geometry;
mod library;
mod material;
mod texture_map;

use arrayvec::ArrayVec;

use super::builder::SceneBuilder;
use super::text::{self, Statement, quoted};
use geometry::{Corner, Face, Geometry, Vertex};
use library::{Libraries, MaterialUse};

/// Statements that only serve curves, or set up a program that displays the file.
const WITHOUT_EFFECT: [&str; 21] = [
    "vp",
    "cstype",
    "deg",
    "bmat",
    "step",
    "parm",
    "trim",
    "hole",
    "scrv",
    "sp",
    "end",
    "con",
    "mg",
    "bevel",
    "c_interp",
    "d_interp",
    "lod",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
];
/// A file that is no OBJ at all has an unknown statement on every line.
const MAX_UNKNOWN_KEYWORDS: usize = 5;

/// A run of faces with one name and one material.
#[derive(Default)]
struct Part {
    name: String,
    material: Option<MaterialUse>,
    faces: Vec<Face>,
}

#[derive(Default)]
struct Reader {
    geometry: Geometry,
    libraries: Libraries,
    finished: Vec<Part>,
    part: Part,
    smoothing_group: u32,
    unknown_keywords: Vec<String>,
}

pub(super) fn read(bytes: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    let (text, mut reader) = (text::decode(bytes), Reader::default());
    let mut statements = text::continued_lines(&text).peekable();
    while let Some(statement) = statements.next() {
        let is_cut = statements.peek().is_none() && !text.ends_with(['\n', '\r']);
        if is_cut && statement.keyword() == "f" && statement.arguments().count() < 3 {
            return Err(statement.error("it is cut short in the middle of a face"));
        }
        reader.read(&statement, builder).map_err(|why| statement.error(why))?;
    }
    if text.contains("\n#MRGB ") {
        builder.omit("the vertex colours in its `#MRGB` comments are left out".to_owned());
    }
    reader.finish_part();
    let Reader { mut geometry, mut libraries, finished, .. } = reader;
    geometry.finish(finished.iter().flat_map(|part| &part.faces))?;
    for Part { name, material, faces } in finished {
        let material = material.and_then(|used| libraries.material(&used, builder));
        builder.add_object(&name, geometry.surface(&faces), material);
    }
    Ok(())
}

impl Reader {
    fn read(&mut self, statement: &Statement, builder: &mut SceneBuilder) -> Result<(), String> {
        match &*statement.keyword() {
            "v" => self.add_vertex(statement)?,
            "vt" => match numbers(statement)?[..] {
                [] => return Err("`vt` needs a number".to_owned()),
                [u] => self.geometry.uvs.push([u, 0.0]),
                [u, v, ..] => self.geometry.uvs.push([u, v]),
            },
            "vn" => match numbers(statement)?[..] {
                [x, y, z, ..] => self.geometry.normals.push([x, y, z].into()),
                _ => return Err("`vn` needs three numbers".to_owned()),
            },
            "f" | "fo" if statement.arguments().nth(2).is_some() => self.add_face(statement)?,
            "f" | "fo" | "l" | "p" => builder.omit("its lines and points are left out".to_owned()),
            "curv" | "curv2" | "surf" => {
                builder.omit("its free-form curves and surfaces are left out".to_owned());
            }
            "s" => {
                let group = text::lower_case(statement.arguments().next().unwrap_or("off"));
                self.smoothing_group = group.parse().unwrap_or(u32::from(group == "on"));
            }
            "o" | "g" => {
                self.finish_part();
                self.part.name = text::name(statement.rest()).to_owned();
            }
            "usemtl" => {
                let used = MaterialUse { name: statement.rest().to_owned(), line: statement.line };
                if self.part.material.as_ref().is_none_or(|last| last.name != used.name) {
                    self.finish_part();
                    self.part.material = Some(used);
                }
            }
            "mtllib" => self.libraries.load_all(statement.rest(), builder),
            keyword if WITHOUT_EFFECT.contains(&keyword) => {}
            keyword => {
                let known = &mut self.unknown_keywords;
                if known.len() < MAX_UNKNOWN_KEYWORDS && !known.iter().any(|it| it == keyword) {
                    known.push(keyword.to_owned());
                    let (word, line) = (quoted(statement.head()), statement.line);
                    builder
                        .omit(format!("the unknown statement {word} of line {line} is left out"));
                }
            }
        }
        Ok(())
    }

    fn add_vertex(&mut self, statement: &Statement) -> Result<(), String> {
        let (position, color) = match numbers(statement)?[..] {
            // A fourth number is a weight, which only curves use.
            [x, y, z] | [x, y, z, _] => ([x, y, z], None),
            [x, y, z, red, green, blue, ..] => ([x, y, z], Some([red, green, blue])),
            _ => return Err("`v` needs three numbers, or six with a colour".to_owned()),
        };
        let vertex = Vertex { position: position.into(), color, line: statement.line };
        self.geometry.vertices.push(vertex);
        Ok(())
    }

    fn add_face(&mut self, statement: &Statement) -> Result<(), String> {
        let Geometry { vertices, uvs, normals, corners, .. } = &mut self.geometry;
        let first = corners.len();
        for word in statement.arguments() {
            let mistake = || format!("{} is not a corner of a face, as `1/2/3` is", quoted(word));
            let mut parts = word.splitn(3, '/');
            // Indices count from 1, or back from the latest if they are negative.
            let mut index = |count: usize| match parts.next().unwrap_or_default() {
                "" | "0" => Ok(None),
                part => match part.parse::<i32>().map_err(|_| mistake())? {
                    index @ 1.. => Ok(Some(index.unsigned_abs() - 1)),
                    back => (count as u32)
                        .checked_sub(back.unsigned_abs())
                        .map(Some)
                        .ok_or_else(|| format!("{} counts back past the start", quoted(word))),
                },
            };
            corners.push(Corner {
                vertex: index(vertices.len())?.ok_or("the vertices of a face count from 1")?,
                uv: index(uvs.len())?,
                normal: index(normals.len())?,
            });
        }
        self.part.faces.push(Face {
            corners: first..corners.len(),
            smoothing_group: self.smoothing_group,
            line: statement.line,
        });
        Ok(())
    }

    fn finish_part(&mut self) {
        let Part { name, material, faces } = &mut self.part;
        if !faces.is_empty() {
            let faces = std::mem::take(faces);
            self.finished.push(Part { name: name.clone(), material: material.clone(), faces });
        }
    }
}

/// As many as any statement of geometry has a use for.
fn numbers(statement: &Statement) -> Result<ArrayVec<f64, 6>, String> {
    statement.arguments().take(6).map(text::number).collect()
}
