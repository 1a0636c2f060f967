//! The text of OBJ, MTL, STL and PLY files: statements of a keyword and words, one to a line.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::{FromStr, SplitWhitespace};

/// These formats state no encoding. A byte that is not UTF-8 is taken as Latin-1 and not replaced,
/// so that names in any code page stay distinct.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if is_utf16(bytes) {
        return crate::yaml::decode(bytes).unwrap_or_else(|(text, _)| text).into();
    }
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let chunks = bytes.utf8_chunks().flat_map(|chunk| {
            chunk.valid().chars().chain(chunk.invalid().iter().copied().map(char::from))
        });
        chunks.collect()
    })
}

pub(super) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// White space, a byte order mark, padding, or the end-of-file character of DOS.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\0' | '\x1a')
}

pub(super) struct Statement<'a> {
    /// The one that it starts on, from 1.
    pub line: usize,
    text: Cow<'a, str>,
}

/// Each line that is neither blank nor a comment.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (lines.map(|line| line.trim_matches(is_blank)).zip(1..))
        .filter(|(text, _)| !text.is_empty() && !text.starts_with('#'))
        .map(|(text, line)| Statement { line, text: text.into() })
}

/// As [`lines`], with each that ends in a backslash joined to the next.
pub(super) fn continued_lines(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = lines(text).peekable();
    std::iter::from_fn(move || {
        let mut statement = lines.next()?;
        let mut is_continued = without_comment(&statement.text).ends_with('\\');
        let mut last = statement.line;
        while is_continued {
            let text = statement.text.to_mut();
            text.pop();
            let Some(next) = lines.next_if(|next| next.line == last + 1) else { break };
            text.extend([" ", &next.text]);
            (is_continued, last) = (without_comment(&next.text).ends_with('\\'), next.line);
        }
        Some(statement)
    })
}

/// The `#` in `1.#INF`, which is how Microsoft's C library prints infinity, starts no comment.
fn without_comment(text: &str) -> &str {
    let start = text.match_indices('#').find(|(at, _)| !text[..*at].ends_with('.'));
    start.map_or(text, |(at, _)| &text[..at])
}

impl Statement<'_> {
    /// The first word, as it is written.
    pub fn head(&self) -> &str {
        self.text.split(char::is_whitespace).next().unwrap_or_default()
    }

    /// The first word, in lower case.
    pub fn keyword(&self) -> Cow<'_, str> {
        lower_case(self.head())
    }

    /// All after the first word, with any comment.
    pub fn rest(&self) -> &str {
        self.text[self.head().len()..].trim()
    }

    /// The words after the first, up to any comment.
    pub fn arguments(&self) -> SplitWhitespace<'_> {
        without_comment(self.rest()).split_whitespace()
    }

    pub fn error(&self, why: impl Display) -> String {
        at_line(self.line, why)
    }

    pub fn into_owned(self) -> Statement<'static> {
        Statement { line: self.line, text: self.text.into_owned().into() }
    }
}

pub(super) fn at_line(line: usize, why: impl Display) -> String {
    format!("line {line}: {why}")
}

pub(super) fn lower_case(word: &str) -> Cow<'_, str> {
    match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => word.to_ascii_lowercase().into(),
        false => word.into(),
    }
}

/// A word of the file as a message shows it: short, and without control characters.
pub(super) fn quoted(word: &str) -> String {
    format!("`{}`", word.chars().take(40).collect::<String>().replace(char::is_control, "?"))
}

/// It may be infinite or NaN, which Microsoft's C library prints as `-1.#IND` or `-nan(ind)`.
pub(super) fn number<T: FromStr + From<f32>>(word: &str) -> Result<T, String> {
    word.parse().or_else(|_| {
        if word.contains(".#") || word.contains("nan(") {
            return Ok(f32::NAN.into());
        }
        let has_decimal_comma = word.replace(',', ".").parse::<f64>().is_ok();
        let advice = if has_decimal_comma { "; write it with a decimal point" } else { "" };
        Err(format!("{} is not a number{advice}", quoted(word)))
    })
}

/// Text that holds names, up to any comment. 3ds Max makes names such as `Material #25`.
pub(super) fn before_comment(text: &str) -> &str {
    let mut is_quoted = false;
    let start = text.match_indices(['#', '"']).find(|&(at, sign)| {
        is_quoted ^= sign == "\"";
        sign == "#"
            && !is_quoted
            && text[..at].ends_with(char::is_whitespace)
            && !text[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    });
    start.map_or(text, |(at, _)| text[..at].trim_end())
}

pub(super) fn unquoted(name: &str) -> &str {
    let within = |quote: char| name.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or(within('\'')).unwrap_or(name)
}

/// A name, without its quotes or a comment after it.
pub(super) fn name(text: &str) -> &str {
    unquoted(before_comment(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_and_joined_with_any_line_end() {
        for end in ["\n", "\r\n", "\r"] {
            let text = "\u{feff}# C:\\\nF\t1 \\\n 2\\\n3 # D:\\\n\nv 1#x\n\x1a".replace('\n', end);
            let found: Vec<String> = continued_lines(&text)
                .map(|it| it.error(it.keyword() + &*it.arguments().collect::<String>()))
                .collect();
            assert_eq!(found, ["line 2: f123", "line 6: v1"], "{end:?}");
        }
    }

    #[test]
    fn a_name_loses_its_quotes_and_comment_but_not_its_number() {
        let written = ["old oak # a", "\"a #b\" #c", "Material #25", "#f00", "'a'"];
        assert_eq!(written.map(name), ["old oak", "a #b", "Material #25", "#f00", "a"]);
    }
}
