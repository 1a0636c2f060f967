//! A text layer, made ready for the `openusd` crate. Valid USD that its parser lacks is put in other
//! words, on the same lines, and a mistake is reported with its line.

use std::ops::Range;

use logos::{Lexer, Logos};
use openusd::sdf::Data;
use openusd::usda::parser::Parser;
use openusd::usda::token::Token;

use super::paths;
use super::spline::Spline;
use crate::asset::NOT_SIMULATED;

/// The library's parser recurses for each open bracket.
const MAX_DEPTH: usize = 256;
/// What the name of a type with several numbers starts with, as in `point3f`.
const TUPLE_TYPES: [&str; 11] = [
    "int", "half", "float", "double", "point", "normal", "vector", "color", "texCoord", "matrix",
    "frame",
];

pub(super) fn prepare(bytes: &[u8], omissions: &mut Vec<String>) -> Result<String, String> {
    let decoded = String::from_utf8_lossy(bytes);
    let source = decoded.trim_start_matches('\u{feff}');
    if !source.trim_start().starts_with("#usda 1.") {
        return Err("line 1: a text layer is in UTF-8, and starts with `#usda 1.0`".to_owned());
    }
    let mut rewriter = Rewriter {
        lexer: Token::lexer(source),
        text: String::with_capacity(source.len()),
        copied: 0,
        previous: [None, None],
        open: Vec::new(),
        tuple_length: None,
        numbers: None,
        time_range: [None; 2],
        omissions,
    };
    if let Err(why) = rewriter.run() {
        let line = 1 + source[..rewriter.lexer.span().start].matches('\n').count();
        return Err(format!("line {line}: {why}"));
    }
    let text = rewriter.text + &source[rewriter.copied..];
    let mut parser = Parser::new(&text);
    let specs = parser.parse().map_err(|error| {
        let why = plain_words(&error.root_cause().to_string());
        parser.last_error_highlight().map_or(why.clone(), |place| {
            format!("line {}: {why}, in `{:.80}`", place.line, place.line_text.trim())
        })
    })?;
    paths::check_layer(&Data::from_specs(specs))?;
    Ok(text)
}

/// The library shows a token as in `Punctuation('=')`.
fn plain_words(message: &str) -> String {
    let kinds = ["Punctuation", "NamespacedIdentifier", "Identifier", "Number", "String"];
    let mut text = message.to_owned();
    for kind in kinds {
        for quote in ['\'', '"'] {
            while let Some((before, rest)) = text.split_once(&format!("{kind}({quote}"))
                && let Some((inside, after)) = rest.split_once(&format!("{quote})"))
            {
                text = format!("{before}`{inside}`{after}");
            }
        }
    }
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

struct Rewriter<'a> {
    lexer: Lexer<'a, Token<'a>>,
    /// What the source has become, up to the byte `copied`.
    text: String,
    copied: usize,
    /// The last token, and the one before it.
    previous: [Option<Token<'a>>; 2],
    /// Each bracket that is open, and where.
    open: Vec<(char, usize)>,
    /// How many numbers the tuples of the last type have, and how many the open one has so far.
    tuple_length: Option<usize>,
    numbers: Option<usize>,
    /// The layer's first and last time code.
    time_range: [Option<f64>; 2],
    omissions: &'a mut Vec<String>,
}

impl<'a> Rewriter<'a> {
    fn run(&mut self) -> Result<(), String> {
        // The lexer takes a header with anything after it for a comment. Later versions only add
        // syntax, which is refused by its line if it is used.
        let source = self.lexer.source();
        let start = source.len() - source.trim_start().len();
        let end = source[start..].find(['\r', '\n']).map_or(source.len(), |length| start + length);
        self.lexer.bump(end);
        self.replace(start..end, "#usda 1.0");
        while let Some(token) = self.lexer.next() {
            let rest = &self.lexer.source()[self.lexer.span().start..];
            match token {
                Ok(token) => {
                    self.check(&token)?;
                    self.rewrite(&token)?;
                    self.previous = [Some(token), self.previous[0].take()];
                }
                Err(()) if rest.starts_with("//") => {
                    let length = rest.find(['\r', '\n']).unwrap_or(rest.len());
                    self.lexer.bump(length.saturating_sub(self.lexer.span().len()));
                    self.replace(self.lexer.span(), "");
                }
                Err(()) => {
                    return Err(match rest.chars().next().unwrap_or(' ') {
                        mark @ ('"' | '\'' | '@' | '<') => format!("this `{mark}` is never closed"),
                        letter => format!("`{}` cannot stand here", letter.escape_debug()),
                    });
                }
            }
        }
        self.open.last().map_or(Ok(()), |&(bracket, at)| {
            let line = 1 + self.lexer.source()[..at].matches('\n').count();
            Err(format!("the file ends, and the `{bracket}` of line {line} is not closed"))
        })
    }

    fn replace(&mut self, span: Range<usize>, with: &str) {
        self.text.push_str(&self.lexer.source()[self.copied..span.start]);
        self.text.push_str(with);
        self.copied = span.end;
    }

    /// Refuses what the library would hang on, overflow its stack with, or fill with stray memory.
    fn check(&mut self, token: &Token<'a>) -> Result<(), String> {
        let is_specifier =
            |token: &Option<Token>| matches!(token, Some(Token::Def | Token::Over | Token::Class));
        match *token {
            Token::PathRef(path) => paths::check(path)?,
            Token::String(name) => match &self.previous {
                [Some(Token::Identifier(_)), before] | [before, _] if is_specifier(before) => {
                    paths::check_name(name)?
                }
                _ => self.numbers = None,
            },
            Token::Punctuation(bracket @ ('(' | '[' | '{')) => {
                self.open.push((bracket, self.lexer.span().start));
                if self.open.len() > MAX_DEPTH {
                    return Err(format!("brackets are nested more than {MAX_DEPTH} deep"));
                }
                let is_value = matches!(
                    self.previous[0],
                    Some(Token::Punctuation('=' | ':' | ',' | '[' | '('))
                );
                self.numbers = (bracket == '(' && is_value).then_some(0);
            }
            Token::Punctuation(')' | ']' | '}') => {
                self.open.pop();
                if let Some((found, wanted)) = self.numbers.take().zip(self.tuple_length)
                    && found != wanted
                {
                    return Err(format!("expected {wanted} numbers in brackets, found {found}"));
                }
            }
            Token::Number(_) | Token::Inf | Token::Identifier("nan") => {
                self.numbers = self.numbers.map(|count| count + 1)
            }
            Token::Identifier(word) => {
                self.numbers = None;
                // A name follows its type, or the brackets of that type.
                let is_name = match self.previous {
                    [Some(Token::Punctuation(']')), Some(Token::Punctuation('['))] => {
                        self.lexer.remainder().trim_start().starts_with(['=', '.'])
                    }
                    _ => !self.lexer.remainder().trim_start().starts_with(is_start_of_name),
                };
                if !is_name {
                    self.tuple_length = tuple_length(word);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn rewrite(&mut self, token: &Token<'a>) -> Result<(), String> {
        let (span, rest) = (self.lexer.span(), self.lexer.remainder());
        let is_digit = |letter: char| letter.is_ascii_digit();
        match (token, &self.previous) {
            (Token::Identifier("pathExpression"), _) => self.replace(span, "string"),
            (Token::Identifier("uint" | "uint64"), _) if rest.starts_with('[') => {
                self.replace(span, "double")
            }
            (Token::Append | Token::Prepend, _) if rest.trim_start().starts_with("inactiveIds") => {
                self.replace(span, "")
            }
            (Token::Punctuation('.'), _) if rest.starts_with(is_digit) => self.replace(span, "0."),
            (Token::Punctuation('.'), [Some(Token::Number(_)), _]) => {
                // The lexer would take the exponent of `1.e-3` for a word.
                let is_of_exponent = |letter: char| is_digit(letter) || "eE+-".contains(letter);
                if rest.starts_with(['e', 'E']) {
                    self.lexer.bump(rest.len() - rest.trim_start_matches(is_of_exponent).len());
                }
                self.replace(span, ".0")
            }
            (Token::Number(number), [_, Some(Token::Identifier(key))]) if self.open.len() == 1 => {
                let end = ["startTimeCode", "endTimeCode"].iter().position(|name| name == key);
                end.into_iter().for_each(|end| self.time_range[end] = number.parse().ok());
            }
            (Token::Spline, [Some(Token::Punctuation('.')), _]) => self.sample_spline()?,
            _ => {}
        }
        Ok(())
    }

    /// The library evaluates no splines. As time samples they take part in composition.
    fn sample_spline(&mut self) -> Result<(), String> {
        let start = self.lexer.span().start;
        let name = self.previous[1].as_ref().and_then(|token| match token {
            Token::Identifier(name) | Token::NamespacedIdentifier(name) => Some(*name),
            _ => None,
        });
        let spline = Spline::parse(&mut self.lexer)?;
        let span = start..self.lexer.span().end;
        let (samples, lost) = spline.samples(self.time_range);
        self.omissions.extend(lost.map(|what| {
            format!("{what} of the spline of `{}` {NOT_SIMULATED}", name.unwrap_or("an attribute"))
        }));
        let sample = |(time, value): &(f64, Option<f64>)| match value {
            Some(value) => format!("{time:?}: {value:?},"),
            None => format!("{time:?}: None,"),
        };
        let samples: String = samples.iter().map(sample).collect();
        let lines = "\n".repeat(self.lexer.source()[span.clone()].matches('\n').count());
        self.replace(span, &format!("timeSamples = {{{samples}{lines}}}"));
        Ok(())
    }
}

/// Of a property or a key of a dictionary, or the brackets of an array's type.
fn is_start_of_name(letter: char) -> bool {
    letter.is_alphabetic() || "_[\"".contains(letter)
}

fn tuple_length(type_name: &str) -> Option<usize> {
    if ["quath", "quatf", "quatd"].contains(&type_name) {
        return Some(4);
    }
    let rest = TUPLE_TYPES.iter().find_map(|start| type_name.strip_prefix(start))?;
    rest.trim_end_matches(['h', 'f', 'd']).parse().ok().filter(|length| (2..=4).contains(length))
}
