//! What follows a keyword such as `map_Kd`: options such as `-s 2 2 1`, and a file's name.

use std::ops::Range;

use crate::asset::SceneBuilder;
use crate::asset::text;
use crate::material::{Slot, Texture, UvMapping, Wrap};

/// Each option, the most words that follow it, and the numbers with which it changes nothing if it
/// is one that we cannot follow.
const OPTIONS: [(&str, usize, Option<&[f64]>); 14] = [
    ("-s", 3, None),
    ("-o", 3, None),
    ("-clamp", 1, None),
    ("-bm", 1, None),
    ("-imfchan", 1, None),
    ("-blendu", 1, None),
    ("-blendv", 1, None),
    ("-boost", 1, None),
    ("-cc", 1, None),
    ("-texres", 1, None),
    ("-type", 1, None),
    ("-colorspace", 1, None),
    ("-t", 3, Some(&[0.0; 3])),
    ("-mm", 2, Some(&[0.0, 1.0])),
];

#[derive(Debug, PartialEq)]
pub(super) struct TextureMap<'a> {
    pub file: &'a str,
    options: Vec<(&'static str, Vec<&'a str>)>,
}

impl<'a> TextureMap<'a> {
    /// The name may hold spaces. Maya writes the options after it.
    pub fn parse(line: &'a str) -> TextureMap<'a> {
        // What looks like a comment before the name's extension is part of the name.
        let line = Some(text::before_comment(line)).filter(|it| it.contains('.')).unwrap_or(line);
        let mut words = line.split_whitespace().peekable();
        let (mut options, mut name) = (Vec::new(), None::<Range<usize>>);
        while let Some(word) = words.next() {
            match OPTIONS.iter().find(|(option, ..)| word.eq_ignore_ascii_case(option)) {
                Some(&(option, most, _)) => {
                    let first = words.next();
                    let numbers =
                        std::iter::from_fn(|| words.next_if(|word| word.parse::<f64>().is_ok()));
                    options.push((option, first.into_iter().chain(numbers).take(most).collect()));
                }
                None => {
                    let start = word.as_ptr().addr() - line.as_ptr().addr();
                    name = Some(name.map_or(start, |name| name.start)..start + word.len());
                }
            }
        }
        TextureMap { file: text::unquoted(&line[name.unwrap_or_default()]), options }
    }

    fn words(&self, option: &str) -> &[&'a str] {
        self.options.iter().rfind(|(name, _)| *name == option).map_or(&[], |(_, words)| words)
    }

    pub fn number(&self, option: &str, at: usize) -> Option<f64> {
        self.words(option).get(at)?.parse().ok().filter(|number: &f64| number.abs() < 1e12)
    }

    /// Which of red, green, blue and alpha holds a map of one number, if the line says.
    pub fn channel(&self) -> Option<usize> {
        let letter = self.words("-imfchan").first()?;
        ["r", "g", "b", "m"].iter().position(|known| letter.eq_ignore_ascii_case(known))
    }

    pub fn texture(&self, slot: Slot, builder: &mut SceneBuilder) -> Option<Texture> {
        let mut texture = Texture::new(builder.image_file(self.file, slot)?);
        let pair = |option, default| [0, 1].map(|at| self.number(option, at).unwrap_or(default));
        let (scale, offset) = (pair("-s", 1.0), pair("-o", 0.0));
        texture.mapping = UvMapping { scale, offset, ..texture.mapping }.flipped(true);
        if self.words("-clamp").iter().any(|word| word.eq_ignore_ascii_case("on")) {
            texture.sampler.wrap = [Wrap::ClampToEdge; 2];
        }
        for (option, _, neutral) in OPTIONS {
            let differs = |(at, neutral): (usize, &f64)| {
                self.number(option, at).is_some_and(|number| number != *neutral)
            };
            if neutral.unwrap_or_default().iter().enumerate().any(differs) {
                builder.omit(format!("the option `{option}` of its textures is left out"));
            }
        }
        Some(texture)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_hold_spaces_before_or_after_any_options() {
        for options in ["", "-s 2 2 1", "-clamp on", "-o -0.5 1  -imfchan r -bm 2"] {
            for name in ["a.png", "old  oak.png", "2 by 4.png", "Map #3.png"] {
                let lines = [format!("{options} {name} # oak"), format!("\"{name}\"\t{options}")];
                let [before, after] = lines.each_ref().map(|line| TextureMap::parse(line));
                assert_eq!((before.file, &before), (name, &after));
                assert_eq!(before.number("-s", 1), options.starts_with("-s").then_some(2.0));
            }
        }
    }
}
