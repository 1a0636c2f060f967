//! From a node's number back to its bytes.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::parse::{Syntax, TreeReader};

impl Syntax {
    /// The function that finds the bytes to underline for a numbered node: as much of it as lies on
    /// its first line.
    pub fn locator(self) -> fn(&str, u32) -> Option<Range<usize>> {
        match self {
            Syntax::Json => locate_in_json,
            Syntax::Yaml => locate_in_yaml,
        }
    }
}

fn locate_in_yaml(text: &str, number: u32) -> Option<Range<usize>> {
    let error = TreeReader::new(text, None, number).read().err()?;
    let start = text.floor_char_boundary(error.location().map_or(0, |at| at.index()));
    let line = text[start..].lines().next().unwrap_or("");
    let before = text[..start].rsplit('\n').next().unwrap_or("");
    let in_flow = before.matches(['[', '{']).count() > before.matches([']', '}']).count();
    Some(start..start + token_length(line, in_flow))
}

/// JSON has no aliases, so its nodes are numbered as they stand in the text.
fn locate_in_json(text: &str, number: u32) -> Option<Range<usize>> {
    if serde_json::from_str::<IgnoredAny>(text).is_err() {
        return locate_in_yaml(text, number);
    }
    let mut token = 0..0;
    for _ in 0..=number {
        let start = token.end + text[token.end..].find(|c| !" \t\n\r,:]}".contains(c))?;
        let rest = &text[start..];
        let mut scalars = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let is_collection = rest.starts_with(['[', '{']);
        let length =
            if is_collection { 1 } else { scalars.next().map(|_| scalars.byte_offset())? };
        token = start..start + length;
    }
    let line = text[token.start..].lines().next()?;
    let is_collection = line.starts_with(['[', '{']);
    Some(if is_collection { token.start..token.start + token_length(line, true) } else { token })
}

fn token_length(line: &str, in_flow: bool) -> usize {
    if let Some(quote) = line.chars().next().filter(|c| matches!(c, '"' | '\'')) {
        return line[1..].find(quote).map_or(line.len(), |end| end + 2);
    }
    let is_collection = line.starts_with(['[', '{']);
    let mut depth = 0;
    for (at, c) in line.char_indices() {
        let rest = &line[at + c.len_utf8()..];
        match c {
            '[' | '{' => depth += 1,
            ']' | '}' if depth == 1 && is_collection => return at + 1,
            ']' | '}' if depth > 0 => depth -= 1,
            ']' | '}' | ',' if depth == 0 && in_flow => return line[..at].trim_end().len(),
            ':' if depth == 0 && (rest.is_empty() || rest.starts_with(' ')) => return at,
            ' ' if rest.starts_with('#') => return line[..at].trim_end().len(),
            _ => {}
        }
    }
    line.trim_end().len()
}
