//! The everyday word for a colour: one of Berlin and Kay's eleven basic terms, or cyan.

use crate::math::{Vec3, linear_to_srgb};

/// Each term with the hue at which it ends, in degrees. The bounds lie between CSS's colours of these names.
const HUES: [(f64, &str); 9] = [
    (15.0, "red"),
    (45.0, "orange"),
    (70.0, "yellow"),
    (165.0, "green"),
    (195.0, "cyan"),
    (260.0, "blue"),
    (315.0, "purple"),
    (345.0, "pink"),
    (360.0, "red"),
];
const OTHERS: [&str; 4] = ["black", "gray", "white", "brown"];

pub(super) fn is_term(word: &str) -> bool {
    HUES.iter().map(|(_, term)| term).chain(&OTHERS).any(|term| *term == word)
}

pub(super) fn term(linear: Vec3) -> &'static str {
    let [red, green, blue] = <[f64; 3]>::from(linear).map(|part| linear_to_srgb(part) as f32);
    let [hue, saturation, value, _] = csscolorparser::Color::new(red, green, blue, 1.0).to_hsva();
    let by_hue = HUES.iter().find(|(end, _)| f64::from(hue) < *end).map_or("red", |(_, term)| term);
    match by_hue {
        _ if value < 0.2 => "black",
        _ if saturation < 0.15 => {
            if value > 0.85 {
                "white"
            } else {
                "gray"
            }
        }
        "orange" if value < 0.75 || saturation < 0.45 => "brown",
        "red" if saturation < 0.45 && value > 0.75 => "pink",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::srgb_to_linear;

    #[test]
    fn css_colours_get_the_words_that_people_use() {
        let own = HUES
            .iter()
            .map(|(_, term)| *term)
            .chain(["black", "gray", "white"])
            .map(|term| (term, term));
        let others = [
            ("saddlebrown", "brown"),
            ("navy", "blue"),
            ("gold", "yellow"),
            ("silver", "gray"),
            ("crimson", "red"),
        ];
        for (name, expected) in own.chain(others) {
            let [red, green, blue, _] = csscolorparser::parse(name).unwrap().to_array();
            assert_eq!(
                term([red, green, blue].map(|part| srgb_to_linear(part.into())).into()),
                expected,
                "{name}"
            );
        }
    }
}
