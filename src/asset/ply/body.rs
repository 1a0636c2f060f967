//! The numbers after a PLY file's header, as text or binary of either byte order.

use super::header::{Element, Encoding, Header, Scalar};
use crate::asset::text::{self, at_line};

const CUT_SHORT: &str = "it is cut short";

pub(super) struct Body<'a> {
    file: &'a [u8],
    rest: &'a [u8],
    encoding: Encoding,
}

impl<'a> Body<'a> {
    pub fn new(file: &'a [u8], header: &Header) -> Body<'a> {
        Body { file, rest: &file[header.length..], encoding: header.encoding }
    }

    /// Hands each row of an element to `add`, as a list for each property: of one number if it is no
    /// list itself. An error gets the line, or in a binary file the row.
    pub fn read(
        &mut self,
        element: &Element,
        mut add: impl FnMut(&[Vec<f64>]) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut values = vec![Vec::new(); element.properties.len()];
        for row in 0..if values.is_empty() { 0 } else { element.count } {
            self.row(element, &mut values).and_then(|()| add(&values)).map_err(|why| {
                if self.encoding == Encoding::Text {
                    return at_line(self.line(), why);
                }
                format!("{} {} of {}: {why}", element.name, row + 1, element.count)
            })?;
        }
        Ok(())
    }

    /// Whether the file holds more than its header declares. Binary files are often padded.
    pub fn has_more(&mut self) -> bool {
        self.encoding == Encoding::Text && self.word().iter().any(u8::is_ascii_digit)
    }

    /// That of the last word that was read.
    fn line(&self) -> usize {
        let read = text::decode(&self.file[..self.file.len() - self.rest.len()]);
        text::lines(&read).last().map_or(1, |last| last.line)
    }

    fn row(&mut self, element: &Element, values: &mut [Vec<f64>]) -> Result<(), String> {
        for (property, values) in element.properties.iter().zip(values) {
            values.clear();
            for _ in 0..property.length.map_or(Ok(1.0), |length| self.number(length))? as usize {
                values.push(self.number(property.scalar)?);
            }
        }
        Ok(())
    }

    /// The next that is in no comment. Empty at the end.
    fn word(&mut self) -> &'a [u8] {
        loop {
            self.rest = self.rest.trim_ascii_start();
            let word = self.take_until(u8::is_ascii_whitespace);
            if !word.starts_with(b"#") && !word.eq_ignore_ascii_case(b"comment") {
                return word;
            }
            self.take_until(|byte| matches!(byte, b'\n' | b'\r'));
        }
    }

    fn take_until(&mut self, is_end: impl Fn(&u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().position(is_end).unwrap_or(self.rest.len());
        self.rest.split_off(..length).unwrap_or_default()
    }

    fn number(&mut self, (kind, size): Scalar) -> Result<f64, String> {
        if self.encoding == Encoding::Text {
            return match self.word() {
                [] => Err(CUT_SHORT.to_owned()),
                word => text::number(&text::decode(word)),
            };
        }
        let bytes = self.rest.split_off(..size).ok_or(CUT_SHORT)?;
        let add = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if self.encoding == Encoding::BigEndian {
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
}
