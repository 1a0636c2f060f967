//! The header of a PLY file, which declares what the rest holds.

use crate::asset::text::{self, Statement, quoted};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Encoding {
    #[default]
    Text,
    LittleEndian,
    BigEndian,
}

/// A number's kind, as `i`, `u` or `f`, and its bytes.
pub(super) type Scalar = (char, usize);

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    /// That of its length, if it is a list.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

#[derive(Default)]
pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The files that `TextureFile` comments name.
    pub images: Vec<String>,
    /// How many bytes it takes.
    pub length: usize,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Result<Header, String> {
        let end = end_of_header(bytes);
        let text = text::decode(&bytes[..end.unwrap_or(bytes.len().min(100))]);
        let mut statements = text::lines(&text);
        if statements.next().is_none_or(|first| first.keyword() != "ply") {
            return Err("it does not begin with `ply`".to_owned());
        }
        let length = end.ok_or("it is cut short: it has no `end_header`")?;
        let mut header = Header { length, ..Header::default() };
        for statement in statements {
            header.read(&statement).map_err(|why| statement.error(why))?;
        }
        Ok(header)
    }

    fn read(&mut self, statement: &Statement) -> Result<(), String> {
        let words: Vec<String> = statement.arguments().map(str::to_ascii_lowercase).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let property = |name: &str, length: Option<&str>, item| -> Result<Property, String> {
            let length = length.map(scalar).transpose()?;
            Ok(Property { name: name.to_owned(), length, scalar: scalar(item)? })
        };
        match (&*statement.keyword(), &words[..], self.elements.last_mut()) {
            ("format", ["ascii", ..], _) => self.encoding = Encoding::Text,
            ("format", ["binary_little_endian", ..], _) => self.encoding = Encoding::LittleEndian,
            ("format", ["binary_big_endian", ..], _) => self.encoding = Encoding::BigEndian,
            ("comment", [word @ "texturefile", _, ..], _) => {
                let name = statement.rest()[word.len()..].trim();
                self.images.push(text::unquoted(name).to_owned());
            }
            ("comment" | "obj_info" | "end_header", ..) => {}
            ("element", &[name, count], _) => self.elements.push(Element {
                name: name.to_owned(),
                count: count.parse().map_err(|_| format!("{} is not a count", quoted(count)))?,
                properties: Vec::new(),
            }),
            ("property", &["list", length, item, name], Some(element)) => {
                element.properties.push(property(name, Some(length), item)?);
            }
            ("property", &[item, name], Some(element)) => {
                element.properties.push(property(name, None, item)?);
            }
            _ => {
                let line = quoted(format!("{} {}", statement.head(), statement.rest()).trim_end());
                return Err(format!("{line} has no place in a header"));
            }
        }
        Ok(())
    }
}

/// Where the line after `end_header` starts.
fn end_of_header(bytes: &[u8]) -> Option<usize> {
    let mut end = 0;
    let last = bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).find(|line| {
        end += line.len();
        line.trim_ascii().eq_ignore_ascii_case(b"end_header")
    })?;
    Some(end + usize::from(last.ends_with(b"\r") && bytes.get(end) == Some(&b'\n')))
}

fn scalar(name: &str) -> Result<Scalar, String> {
    Ok(match name {
        "char" | "int8" => ('i', 1),
        "uchar" | "uint8" => ('u', 1),
        "short" | "int16" => ('i', 2),
        "ushort" | "uint16" => ('u', 2),
        "int" | "int32" => ('i', 4),
        "uint" | "uint32" => ('u', 4),
        "int64" => ('i', 8),
        "uint64" => ('u', 8),
        "float" | "float32" => ('f', 4),
        "double" | "float64" => ('f', 8),
        _ => return Err(format!("{} is not a type", quoted(name))),
    })
}

impl Element {
    /// Where its rows have the first of these groups of numbers that it has whole.
    pub fn columns<const N: usize>(&self, spellings: &[[&str; N]]) -> Option<[usize; N]> {
        spellings.iter().find_map(|names| {
            let columns: Option<Vec<_>> = names.iter().map(|name| self.find(name, false)).collect();
            columns?.try_into().ok()
        })
    }

    pub fn list(&self, spellings: &[&str]) -> Option<usize> {
        spellings.iter().find_map(|name| self.find(name, true))
    }

    fn find(&self, name: &str, is_list: bool) -> Option<usize> {
        self.properties.iter().position(|it| it.name == name && it.length.is_some() == is_list)
    }
}
