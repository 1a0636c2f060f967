//! A layer as `usdc`, crate version 0.8.0.
//!
//! Values are written one at a time as the tree is walked, and the tables that index them come
//! last, so memory does not grow with the clip. Each value is known by 64 bits: three flags, its
//! type, and either the value itself or its offset in the file.

use std::collections::HashMap;
use std::io::{self, Seek, SeekFrom, Write};

use indexmap::IndexSet;

use super::layer::{Attribute, AttributeValue, Layer, Prim, Value};

const HEADER_BYTES: u64 = 88;
const ARRAY: u64 = 1 << 63;
const INLINE: u64 = 1 << 62;
/// The first byte of a list edit that sets the list, and of one that adds to its front.
const EXPLICIT: u8 = 0b11;
const PREPENDED: u8 = 0b10_0000;
const BINDING: &str = "material:binding";

#[derive(Clone, Copy)]
enum CrateType {
    Bool = 1,
    Int = 3,
    Int64 = 5,
    Float = 8,
    Double = 9,
    String = 10,
    Token = 11,
    Asset = 12,
    Matrix4d = 15,
    Quatd = 16,
    Vec2f = 20,
    Vec3d = 23,
    Vec3f = 24,
    Vec4f = 28,
    TokenEdit = 32,
    PathEdit = 34,
    ReferenceEdit = 35,
    TokenVector = 41,
    Specifier = 42,
    Variability = 44,
    TimeSamples = 46,
    DoubleVector = 48,
}

#[derive(Clone, Copy)]
enum CrateSpec {
    Attribute = 1,
    Prim = 6,
    Root = 7,
    Relationship = 8,
}

struct CrateWriter<W> {
    out: W,
    offset: u64,
    tokens: IndexSet<String>,
    /// Each as its token.
    strings: IndexSet<u32>,
    /// Every path's index, which is its place in a walk of the tree.
    paths: HashMap<String, u32>,
    /// For each path its last name's token, negative for a property, and the way to the next path.
    steps: Vec<[i32; 2]>,
    fields: IndexSet<(u32, u64)>,
    /// The fields of each spec in turn, each list ended by -1.
    field_sets: Vec<i32>,
    /// Path, start of its fields, and kind.
    specs: Vec<[i32; 3]>,
    /// Lists of time codes, which many attributes share.
    times: HashMap<Vec<u8>, u64>,
}

fn bytes_of<T: Copy, const N: usize>(items: &[T], bytes: impl Fn(T) -> [u8; N]) -> Vec<u8> {
    items.iter().map(|&item| bytes(item)).collect::<Vec<_>>().into_flattened()
}

fn counted(count: usize, bytes: &[u8]) -> Vec<u8> {
    [&(count as u64).to_le_bytes(), bytes].concat()
}

/// LZ4 in one chunk, after its length.
fn squeezed(bytes: &[u8]) -> Vec<u8> {
    let chunk = [&[0][..], &lz4_flex::block::compress(bytes)].concat();
    counted(chunk.len(), &chunk)
}

/// Differences, each marked as taking four bytes. LZ4 then finds the slack.
fn squeezed_numbers(numbers: impl Iterator<Item = i32>) -> Vec<u8> {
    let differences: Vec<i32> = numbers
        .scan(0i32, |last, next| Some(next.wrapping_sub(std::mem::replace(last, next))))
        .collect();
    // Two bits each. Some readers act on the spare bits of the last byte, so those are zero.
    let marks = differences.chunks(4).map(|four| 0xff >> (8 - 2 * four.len())).collect();
    squeezed(&[vec![0; 4], marks, bytes_of(&differences, i32::to_le_bytes)].concat())
}

fn inline(kind: CrateType, bits: u32) -> u64 {
    INLINE | (kind as u64) << 48 | u64::from(bits)
}

fn property_names<'a>(prim: &'a Prim) -> impl Iterator<Item = &'a str> {
    prim.attributes
        .iter()
        .map(|attribute| attribute.name.as_str())
        .chain(prim.material.iter().map(|_| BINDING))
}

pub fn write_binary(layer: &Layer, mut out: impl Write + Seek) -> io::Result<()> {
    let start = out.stream_position()?;
    out.write_all(&[0; HEADER_BYTES as usize])?;
    let mut writer = CrateWriter {
        out,
        offset: HEADER_BYTES,
        // A property's token is negated, so none may be the first.
        tokens: IndexSet::from([String::new()]),
        strings: IndexSet::new(),
        paths: HashMap::from([("/".to_owned(), 0)]),
        steps: vec![[0, -1]],
        fields: IndexSet::new(),
        field_sets: Vec::new(),
        specs: Vec::new(),
        times: HashMap::new(),
    };
    writer.number_paths("", &[], &layer.prims);
    let mut fields =
        vec![("primChildren", writer.names(layer.prims.iter().map(|prim| prim.name.as_str()))?)];
    for (key, value) in &layer.metadata {
        fields.push((key, writer.value(value)?));
    }
    writer.spec("/", CrateSpec::Root, fields);
    layer.prims.iter().try_for_each(|prim| writer.prim("", prim))?;
    let contents = writer.tables()?;
    let mut out = writer.out;
    out.seek(SeekFrom::Start(start))?;
    out.write_all(
        &[&b"PXR-USDC"[..], &[0, 8, 0, 0, 0, 0, 0, 0], &contents.to_le_bytes()].concat(),
    )?;
    out.seek(SeekFrom::End(0))?;
    out.flush()
}

impl<W: Write> CrateWriter<W> {
    fn token(&mut self, text: &str) -> u32 {
        self.tokens.get_index_of(text).unwrap_or_else(|| self.tokens.insert_full(text.to_owned()).0)
            as u32
    }

    fn string(&mut self, text: &str) -> u32 {
        let token = self.token(text);
        self.strings.insert_full(token).0 as u32
    }

    /// Gives the offset that the bytes begin at, which readers that map the file want aligned.
    fn put(&mut self, parts: &[&[u8]]) -> io::Result<u64> {
        let start = self.offset.next_multiple_of(8);
        self.out.write_all(&[0; 8][..(start - self.offset) as usize])?;
        parts.iter().try_for_each(|part| self.out.write_all(part))?;
        self.offset = start + parts.iter().map(|part| part.len() as u64).sum::<u64>();
        Ok(start)
    }

    fn stored(&mut self, kind: CrateType, parts: &[&[u8]]) -> io::Result<u64> {
        Ok((kind as u64) << 48 | self.put(parts)?)
    }

    fn array(&mut self, kind: CrateType, count: usize, bytes: &[u8]) -> io::Result<u64> {
        Ok(ARRAY
            | if count == 0 {
                (kind as u64) << 48
            } else {
                self.stored(kind, &[&(count as u64).to_le_bytes(), bytes])?
            })
    }

    fn names<'n>(&mut self, names: impl Iterator<Item = &'n str>) -> io::Result<u64> {
        let tokens: Vec<u32> = names.map(|name| self.token(name)).collect();
        self.stored(
            CrateType::TokenVector,
            &[&counted(tokens.len(), &bytes_of(&tokens, u32::to_le_bytes))],
        )
    }

    /// A list edit of one item.
    fn edit(&mut self, kind: CrateType, how: u8, item: &[u8]) -> io::Result<u64> {
        self.stored(kind, &[&[how], &counted(1, item)])
    }

    fn value(&mut self, value: &Value) -> io::Result<u64> {
        let singles = |numbers: &[f32]| bytes_of(numbers, f32::to_le_bytes);
        let of_width = |width: usize| {
            [CrateType::Float, CrateType::Vec2f, CrateType::Vec3f, CrateType::Vec4f][width - 1]
        };
        match value {
            Value::Bool(flag) => Ok(inline(CrateType::Bool, u32::from(*flag))),
            Value::Float(number) => Ok(inline(CrateType::Float, number.to_bits())),
            Value::Token(text) => Ok(inline(CrateType::Token, self.token(text))),
            Value::Text(text) => Ok(inline(CrateType::String, self.string(text))),
            Value::Asset(path) => Ok(inline(CrateType::Asset, self.token(path))),
            Value::Double(number) => self.stored(CrateType::Double, &[&number.to_le_bytes()]),
            Value::Vector(parts) => self.stored(of_width(parts.len()), &[&singles(parts)]),
            Value::Position(position) => {
                self.stored(CrateType::Vec3d, &[&bytes_of(position.as_slice(), f64::to_le_bytes)])
            }
            Value::Rotation(rotation) => self.stored(
                CrateType::Quatd,
                &[&bytes_of(rotation.coords.as_slice(), f64::to_le_bytes)],
            ),
            Value::Matrix(matrix) => {
                self.stored(CrateType::Matrix4d, &[&bytes_of(matrix.as_slice(), f64::to_le_bytes)])
            }
            Value::Tokens(texts) => {
                let tokens: Vec<u32> = texts.iter().map(|text| self.token(text)).collect();
                self.array(CrateType::Token, tokens.len(), &bytes_of(&tokens, u32::to_le_bytes))
            }
            Value::Ints(numbers) => {
                self.array(CrateType::Int, numbers.len(), &bytes_of(numbers, u32::to_le_bytes))
            }
            Value::Ids(numbers) => {
                self.array(CrateType::Int64, numbers.len(), &bytes_of(numbers, u64::to_le_bytes))
            }
            Value::Floats(width, numbers) => {
                self.array(of_width(*width), numbers.len() / width, &singles(numbers))
            }
        }
    }

    /// Numbers the children of `parent`, each followed by all that lies under it.
    fn number_paths(&mut self, parent: &str, properties: &[&str], prims: &[Prim]) {
        let children = properties
            .iter()
            .map(|&name| (name, None))
            .chain(prims.iter().map(|prim| (prim.name.as_str(), Some(prim))));
        for (number, (name, prim)) in children.enumerate() {
            let (at, token) = (self.steps.len(), self.token(name).cast_signed());
            let path = format!("{parent}{}{name}", if prim.is_some() { '/' } else { '.' });
            self.paths.insert(path.clone(), at as u32);
            self.steps.push([if prim.is_some() { token } else { -token }, 0]);
            prim.inspect(|prim| {
                self.number_paths(&path, &property_names(prim).collect::<Vec<_>>(), &prim.children)
            });
            let size = (self.steps.len() - at) as i32;
            self.steps[at][1] = match (size > 1, number + 1 < properties.len() + prims.len()) {
                (true, true) => size,
                (false, true) => 0,
                (true, false) => -1,
                (false, false) => -2,
            };
        }
    }

    fn spec(&mut self, path: &str, kind: CrateSpec, fields: Vec<(&str, u64)>) {
        self.specs.push([
            self.paths[path].cast_signed(),
            self.field_sets.len() as i32,
            kind as i32,
        ]);
        for (name, value) in fields {
            let name = self.token(name);
            self.field_sets.push(self.fields.insert_full((name, value)).0 as i32);
        }
        self.field_sets.push(-1);
    }

    fn prim(&mut self, parent: &str, prim: &Prim) -> io::Result<()> {
        let path = format!("{parent}/{}", prim.name);
        let mut fields = vec![
            ("specifier", inline(CrateType::Specifier, prim.specifier as u32)),
            ("typeName", inline(CrateType::Token, self.token(prim.kind))),
            ("properties", self.names(property_names(prim))?),
            ("primChildren", self.names(prim.children.iter().map(|child| child.name.as_str()))?),
        ];
        if let Some(target) = &prim.reference {
            // No file, the prim, no offset in time, a scale of one, and no custom data.
            let item = [
                &self.string("").to_le_bytes()[..],
                &self.paths[target].to_le_bytes(),
                &[0; 8],
                &1f64.to_le_bytes(),
                &[0; 8],
            ]
            .concat();
            fields.push(("references", self.edit(CrateType::ReferenceEdit, PREPENDED, &item)?));
        }
        if let Some(name) = prim.applied_schema() {
            let schema = self.token(name).to_le_bytes();
            fields.push(("apiSchemas", self.edit(CrateType::TokenEdit, PREPENDED, &schema)?));
        }
        if let Some(material) = &prim.material {
            let targets =
                self.edit(CrateType::PathEdit, EXPLICIT, &self.paths[material].to_le_bytes())?;
            self.spec(
                &format!("{path}.{BINDING}"),
                CrateSpec::Relationship,
                vec![("variability", inline(CrateType::Variability, 1)), ("targetPaths", targets)],
            );
        }
        self.spec(&path, CrateSpec::Prim, fields);
        prim.attributes.iter().try_for_each(|attribute| self.attribute(&path, attribute))?;
        prim.children.iter().try_for_each(|child| self.prim(&path, child))
    }

    fn attribute(&mut self, prim: &str, attribute: &Attribute) -> io::Result<()> {
        let mut fields = vec![
            ("custom", inline(CrateType::Bool, attribute.is_custom().into())),
            ("typeName", inline(CrateType::Token, self.token(attribute.type_name))),
            ("variability", inline(CrateType::Variability, attribute.is_uniform.into())),
        ];
        fields.extend(
            attribute
                .interpolation
                .map(|word| ("interpolation", inline(CrateType::Token, self.token(word)))),
        );
        match &attribute.content {
            AttributeValue::None => {}
            AttributeValue::Constant(value) => fields.push(("default", self.value(value)?)),
            AttributeValue::Connection(path) => fields.push((
                "connectionPaths",
                self.edit(CrateType::PathEdit, EXPLICIT, &self.paths[path].to_le_bytes())?,
            )),
            AttributeValue::Samples(times, sampler) => {
                let values = (0..times.len())
                    .map(|at| self.value(&sampler(at)?))
                    .collect::<io::Result<Vec<u64>>>()?;
                let codes = counted(times.len(), &bytes_of(times, f64::to_le_bytes));
                let times = self
                    .times
                    .get(&codes)
                    .copied()
                    .map_or_else(|| self.stored(CrateType::DoubleVector, &[&codes]), Ok)?;
                self.times.insert(codes, times);
                // Each of the two parts follows the distance to it.
                let (hop, values) = (
                    8u64.to_le_bytes(),
                    counted(values.len(), &bytes_of(&values, u64::to_le_bytes)),
                );
                fields.push((
                    "timeSamples",
                    self.stored(
                        CrateType::TimeSamples,
                        &[&hop, &times.to_le_bytes(), &hop, &values],
                    )?,
                ));
            }
        }
        self.spec(&format!("{prim}.{}", attribute.name), CrateSpec::Attribute, fields);
        Ok(())
    }

    /// Writes the tables, and gives the offset of their list.
    fn tables(&mut self) -> io::Result<u64> {
        let tokens: Vec<u8> = self
            .tokens
            .iter()
            .flat_map(|token| token.bytes().filter(|&byte| byte != 0).chain([0]))
            .collect();
        let strings: Vec<u32> = self.strings.iter().copied().collect();
        let (names, values): (Vec<u32>, Vec<u64>) = self.fields.iter().copied().unzip();
        let paths = self.steps.len();
        let step_columns = [0, 1]
            .map(|column| squeezed_numbers(self.steps.iter().map(|step| step[column])))
            .concat();
        let tables = [
            ("TOKENS", counted(self.tokens.len(), &counted(tokens.len(), &squeezed(&tokens)))),
            ("STRINGS", counted(strings.len(), &bytes_of(&strings, u32::to_le_bytes))),
            (
                "FIELDS",
                counted(
                    names.len(),
                    &[
                        squeezed_numbers(names.iter().map(|name| name.cast_signed())),
                        squeezed(&bytes_of(&values, u64::to_le_bytes)),
                    ]
                    .concat(),
                ),
            ),
            (
                "FIELDSETS",
                counted(self.field_sets.len(), &squeezed_numbers(self.field_sets.iter().copied())),
            ),
            (
                "PATHS",
                counted(
                    paths,
                    &counted(paths, &[squeezed_numbers(0..paths as i32), step_columns].concat()),
                ),
            ),
            (
                "SPECS",
                counted(
                    self.specs.len(),
                    &[0, 1, 2]
                        .map(|column| squeezed_numbers(self.specs.iter().map(|spec| spec[column])))
                        .concat(),
                ),
            ),
        ];
        let mut list = Vec::new();
        for (name, bytes) in &tables {
            list.extend(format!("{name:\0<16}").bytes());
            list.extend(bytes_of(&[self.put(&[bytes])?, bytes.len() as u64], u64::to_le_bytes));
        }
        self.put(&[&counted(tables.len(), &list)])
    }
}
