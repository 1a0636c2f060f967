//! Text to tree. Anchors and merge keys are expanded here.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, Visitor};

use super::{Entry, Node, Value, scalar, syntax_hint};
use crate::diag::{Diagnostic, FileId, Findings, Span};

/// The most keys and values in one file, once aliases are expanded.
const MAX_NODES: u32 = 2_000_000;

/// A tree, and the keys it holds twice: each repeat with the place it repeats.
pub struct Parsed {
    pub root: Node,
    pub repeats: Vec<(Arc<str>, Span, Span)>,
}

/// The notation that a text is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    pub fn of(path: &Path) -> Syntax {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("json") => Syntax::Json,
            _ => Syntax::Yaml,
        }
    }
}

/// Reads one document. Of two equal keys the last wins, as it does in PyYAML.
///
/// A JSON file may use what YAML adds, such as comments and trailing commas.
pub fn parse(text: &str, syntax: Syntax, file: FileId, findings: &mut Findings) -> Option<Parsed> {
    if let Some(error) = plainly_too_large(text, file) {
        return findings.fail(error);
    }
    let mut json_error = None;
    if syntax == Syntax::Json {
        let mut reader = TreeReader::new(text, Some(file), MAX_NODES);
        match reader.read_json() {
            Ok(root) => return Some(Parsed { root, repeats: reader.repeats }),
            Err(error) => json_error = Some(error),
        }
    }
    let mut reader = TreeReader::new(text, Some(file), MAX_NODES);
    match reader.read() {
        Ok(root) => Some(Parsed { root, repeats: reader.repeats }),
        Err(error) if reader.next > MAX_NODES => findings.fail(
            Diagnostic::error(
                Span::Offset(file, error.location().map_or(0, |at| at.index() as u32)),
                format!("the file holds more than {MAX_NODES} values once its aliases expand"),
            )
            .hint("use `count` to repeat an entry"),
        ),
        Err(error) => findings.fail(match json_error {
            Some(error) => syntax_hint::explain_json(text, file, &error),
            None => syntax_hint::explain(text, file, &error),
        }),
    }
}

/// The parser holds a whole file's events before we see one, and takes the square of the depth of
/// brackets in time. So these are counted first, roughly: no real file comes near by its text alone.
fn plainly_too_large(text: &str, file: FileId) -> Option<Diagnostic> {
    let (mut depth, mut separators) = (0_u32, 0);
    for (at, pair) in text.as_bytes().windows(2).enumerate() {
        match pair {
            [b'[' | b'{', _] => depth += 1,
            [b']' | b'}', _] => depth = depth.saturating_sub(1),
            [b',', _] | [b'-' | b':' | b'?', b' ' | b'\n'] => separators += 1,
            _ => continue,
        }
        let here = Span::Offset(file, at as u32);
        if depth > 2000 {
            return Some(syntax_hint::too_deep(here));
        }
        if separators > MAX_NODES {
            let text = format!("the file holds more than {MAX_NODES} values, which is the limit");
            return Some(Diagnostic::error(here, text).hint("use `count` to repeat an entry"));
        }
    }
    None
}

/// Builds the tree, numbering keys and values as it meets them.
///
/// It fails on reaching number `stop`. That is both the size limit and the way to find a node
/// again, since `serde_yaml` gives positions only in errors.
pub(super) struct TreeReader<'a> {
    text: &'a str,
    file: Option<FileId>,
    next: u32,
    stop: u32,
    reading_key: bool,
    repeats: Vec<(Arc<str>, Span, Span)>,
}

impl<'a> TreeReader<'a> {
    pub(super) fn new(text: &'a str, file: Option<FileId>, stop: u32) -> Self {
        TreeReader { text, file, next: 0, stop, reading_key: false, repeats: Vec::new() }
    }

    pub(super) fn read(&mut self) -> Result<Node, serde_yaml::Error> {
        // A `---` with nothing after it would start a second document.
        let text = self.text.trim_end().strip_suffix("\n---").unwrap_or(self.text);
        self.deserialize(serde_yaml::Deserializer::from_str(text))
    }

    fn read_json(&mut self) -> Result<Node, serde_json::Error> {
        let mut parser = serde_json::Deserializer::from_str(self.text);
        let root = self.deserialize(&mut parser)?;
        parser.end().map(|()| root)
    }

    fn span<E: de::Error>(&mut self) -> Result<Span, E> {
        let number = self.next;
        self.next += 1;
        if number == self.stop {
            return Err(E::custom("stopped"));
        }
        Ok(self.file.map_or(Span::Nowhere, |file| Span::Node(file, number)))
    }

    fn leaf<E: de::Error>(&mut self, value: Value) -> Result<Node, E> {
        Ok(Node::new(value, self.span()?))
    }

    /// Whether a scalar that is a slice of the source stands there without quotes.
    fn is_plain(&self, scalar: &str) -> bool {
        let start = (scalar.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize);
        self.text.get(..start).is_some_and(|before| !before.ends_with(['"', '\'']))
    }

    fn key<'de, A: MapAccess<'de>>(&mut self, map: &mut A) -> Result<Option<Node>, A::Error> {
        self.reading_key = true;
        let key = map.next_key_seed(&mut *self);
        self.reading_key = false;
        key
    }
}

impl<'de> DeserializeSeed<'de> for &mut TreeReader<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut TreeReader<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        self.leaf(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.leaf(Value::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node, E> {
        self.leaf(Value::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node, E> {
        self.leaf(Value::Int(value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node, E> {
        self.leaf(Value::Int(value.into()))
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Node, E> {
        self.leaf(Value::Int(value))
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Node, E> {
        self.leaf(i128::try_from(value).map_or(Value::Real(value as f64), Value::Int))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node, E> {
        self.leaf(Value::Real(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        let reinterpret = !self.reading_key && self.is_plain(text);
        self.leaf(if reinterpret { scalar::plain(text) } else { text.into() })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Node, A::Error> {
        let (tag, _) = tagged.variant::<String>()?;
        Err(de::Error::custom(format!("the tag `!{tag}` means nothing here")))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Node, A::Error> {
        let span = self.span()?;
        let mut items = Vec::new();
        while let Some(item) = seq.next_element_seed(&mut *self)? {
            items.push(item);
        }
        Ok(Node::list(items, span.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let span = self.span()?;
        let mut entries: Vec<Entry> = Vec::new();
        let mut positions: HashMap<Arc<str>, usize> = HashMap::new();
        let mut merged = Vec::new();
        while let Some(key) = self.key(&mut map)? {
            let name = key_text(&key).ok_or_else(|| de::Error::custom("a key must be a name"))?;
            let entry =
                Entry { key: name, span: key.origin.span, node: map.next_value_seed(&mut *self)? };
            if &*entry.key == "<<" {
                let sources = entry.node.items().unwrap_or(std::slice::from_ref(&entry.node));
                if !sources.iter().all(Node::is_map) {
                    return Err(de::Error::custom("the merge key `<<` takes mappings"));
                }
                merged.extend(sources.iter().flat_map(Node::entries).cloned());
            } else if let Some(&first) = positions.get(&entry.key) {
                self.repeats.push((entry.key.clone(), entry.span, entries[first].span));
                entries[first] = entry;
            } else {
                positions.insert(entry.key.clone(), entries.len());
                entries.push(entry);
            }
        }
        merged.retain(|entry| positions.insert(entry.key.clone(), 0).is_none());
        Ok(Node::map(merged.into_iter().chain(entries), span.into()))
    }
}

fn key_text(key: &Node) -> Option<Arc<str>> {
    match &key.value {
        Value::Text(text) => Some(text.clone()),
        Value::Int(_) | Value::Real(_) => Some(key.describe().into()),
        Value::Bool(value) => Some(value.to_string().into()),
        _ => None,
    }
}

/// Reads text that is in no file. Every value in it gets the one `origin`.
pub fn parse_at(text: &str, origin: crate::diag::Origin) -> Result<Node, String> {
    let json = serde_yaml::from_str(text).map_err(|error| error.to_string())?;
    Ok(Node::from_json_at(&json, origin))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both parsers' trees, with their spans and repeats.
    fn both(text: &str) -> [String; 2] {
        let [mut json, mut yaml] = [0; 2].map(|_| TreeReader::new(text, Some(FileId::FIRST), 100));
        [(json.read_json().unwrap(), json.repeats), (yaml.read().unwrap(), yaml.repeats)]
            .map(|tree| format!("{tree:?}"))
    }

    #[test]
    fn json_reads_as_it_does_in_yaml() {
        let values = [
            r#"[1, -2, 0.5, -0.0, 1e-07, 1E5, 2.5e+300, 0.00012345678901234567891, 999999999999999999]"#,
            r#"[true, null, "yes", "1", "", "~", "a\"b\\c\n\/", "x: #y", "$[a]"]"#,
            r#"{"1": {}, "b": [], "b": 2, "<<": {"c": 3, "b": 4}}"#,
            "\r\n  {\"b\":1,\"c\":[\n2]}\n",
        ];
        for value in values {
            let [json, yaml] = both(&format!("{{\"a\": {value}}}\n"));
            assert_eq!(json, yaml);
        }
    }
}
