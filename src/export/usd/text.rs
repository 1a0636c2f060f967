//! A layer as `usda`.

use std::fmt::Display;
use std::io::{self, Write};

use super::layer::{Attribute, AttributeValue, Layer, Prim, Specifier, Value};
use crate::math::wxyz;

pub fn write_text(layer: &Layer, mut out: impl Write) -> io::Result<()> {
    writeln!(out, "#usda 1.0\n(")?;
    for (key, value) in &layer.metadata {
        write!(out, "    {key} = ")?;
        write_value(value, &mut out)?;
        writeln!(out)?;
    }
    if let Some(path) = &layer.sublayer {
        writeln!(out, "    subLayers = [{}]", asset(path))?;
    }
    writeln!(out, ")")?;
    layer.prims.iter().try_for_each(|prim| write_prim(prim, "", &mut out))?;
    out.flush()
}

fn write_prim(prim: &Prim, indent: &str, out: &mut impl Write) -> io::Result<()> {
    let specifier = match prim.specifier {
        Specifier::Def => "def",
        Specifier::Over => "over",
        Specifier::Class => "class",
    };
    let words = [specifier, prim.kind, &quoted(&prim.name)]
        .into_iter()
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    let schemas =
        prim.applied_schema().into_iter().map(|name| format!("prepend apiSchemas = [\"{name}\"]"));
    let metadata: Vec<String> = schemas
        .chain(prim.reference.iter().map(|path| format!("prepend references = <{path}>")))
        .chain(prim.stops_instancing.then(|| "instanceable = false".to_owned()))
        .collect();
    let metadata =
        if metadata.is_empty() { String::new() } else { format!(" ({})", metadata.join("; ")) };
    writeln!(out, "\n{indent}{words}{metadata}\n{indent}{{")?;
    let inner = format!("{indent}    ");
    prim.attributes.iter().try_for_each(|attribute| write_attribute(attribute, &inner, out))?;
    if let Some(path) = &prim.material {
        writeln!(out, "{inner}rel material:binding = <{path}>")?;
    }
    prim.children.iter().try_for_each(|child| write_prim(child, &inner, out))?;
    writeln!(out, "{indent}}}")
}

fn write_attribute(attribute: &Attribute, indent: &str, out: &mut impl Write) -> io::Result<()> {
    let head = format!(
        "{indent}{}{}{} {}",
        if attribute.is_custom() { "custom " } else { "" },
        if attribute.is_uniform { "uniform " } else { "" },
        attribute.type_name,
        attribute.name
    );
    let metadata = attribute
        .interpolation
        .map_or(String::new(), |word| format!(" (interpolation = \"{word}\")"));
    match &attribute.content {
        AttributeValue::None => writeln!(out, "{head}"),
        AttributeValue::Connection(path) => writeln!(out, "{head}.connect = <{path}>"),
        AttributeValue::Constant(constant) => {
            write!(out, "{head} = ")?;
            write_value(constant, out)?;
            writeln!(out, "{metadata}")
        }
        AttributeValue::Samples(times, sampler) => {
            if attribute.interpolation.is_some() {
                writeln!(out, "{head}{metadata}")?;
            }
            writeln!(out, "{head}.timeSamples = {{")?;
            for (at, time) in times.iter().enumerate() {
                write!(out, "{indent}    {time}: ")?;
                write_value(&sampler(at)?, out)?;
                writeln!(out, ",")?;
            }
            writeln!(out, "{indent}}}")
        }
    }
}

fn write_value(value: &Value, out: &mut impl Write) -> io::Result<()> {
    match value {
        Value::Bool(flag) => write!(out, "{}", u8::from(*flag)),
        Value::Float(number) => write!(out, "{number}"),
        Value::Double(number) => write!(out, "{number}"),
        Value::Token(text) | Value::Text(text) => write!(out, "{}", quoted(text)),
        Value::Asset(path) => write!(out, "{}", asset(path)),
        Value::Vector(parts) => write!(out, "{}", CommaSeparated("()", parts)),
        Value::Position(position) => write!(out, "{}", CommaSeparated("()", position.as_slice())),
        Value::Rotation(rotation) => {
            write!(out, "{}", CommaSeparated("()", &wxyz(rotation)))
        }
        // USD's rows are our columns.
        Value::Matrix(matrix) => write!(
            out,
            "{}",
            CommaSeparated(
                "()",
                &matrix
                    .as_slice()
                    .chunks(4)
                    .map(|row| CommaSeparated("()", row))
                    .collect::<Vec<_>>()
            )
        ),
        Value::Tokens(texts) => write!(
            out,
            "{}",
            CommaSeparated("[]", &texts.iter().map(|text| quoted(text)).collect::<Vec<_>>())
        ),
        Value::Ints(numbers) => write!(out, "{}", CommaSeparated("[]", numbers)),
        Value::Ids(numbers) => write!(out, "{}", CommaSeparated("[]", numbers)),
        Value::Floats(1, numbers) => write!(out, "{}", CommaSeparated("[]", numbers)),
        Value::Floats(width, numbers) => write!(
            out,
            "{}",
            CommaSeparated(
                "[]",
                &numbers.chunks(*width).map(|row| CommaSeparated("()", row)).collect::<Vec<_>>()
            )
        ),
    }
}

/// Items with commas, between a pair of brackets.
struct CommaSeparated<'a, T>(&'static str, &'a [T]);

impl<T: Display> Display for CommaSeparated<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0[..1])?;
        self.1
            .iter()
            .enumerate()
            .try_for_each(|(at, item)| write!(f, "{}{item}", if at == 0 { "" } else { ", " }))?;
        f.write_str(&self.0[1..])
    }
}

fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        c => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// The sublayer that a file of ours names in its header.
pub fn sublayer_of(file: &std::path::Path) -> Option<String> {
    let lines = io::BufRead::lines(io::BufReader::new(std::fs::File::open(file).ok()?));
    let mut header = lines.map_while(Result::ok).take_while(|line| line != ")");
    header.find_map(|line| {
        let path = line.strip_prefix("    subLayers = [")?.strip_suffix(']')?;
        Some(path.trim_matches('@').replace("\\@@@", "@@@"))
    })
}

fn asset(path: &str) -> String {
    if path.contains('@') {
        format!("@@@{}@@@", path.replace("@@@", "\\@@@"))
    } else {
        format!("@{path}@")
    }
}
