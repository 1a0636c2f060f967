//! A tile's time or index, in letters of three dots by five.

use crate::render::RgbImage;

/// Each octal digit is a row, from the top.
fn glyph(letter: char) -> u16 {
    const DIGITS: [u16; 10] =
        [0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71222, 0o75757, 0o75717];
    match letter {
        '.' => 0o00002,
        's' => 0o34216,
        other => other.to_digit(10).map_or(0, |digit| DIGITS[digit as usize]),
    }
}

/// Writes in white on a darkened patch, in the bottom left corner. A tiny picture is left alone.
pub(super) fn write(picture: &mut RgbImage, text: &str) {
    let glyphs: Vec<u16> = text.chars().map(glyph).collect();
    let dot = (picture.height / 110).max(2);
    let [width, height] = [4 * glyphs.len() + 3, 9].map(|dots| dots * dot);
    if width > picture.width || 3 * height > picture.height {
        return;
    }
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let [column, row] = [x, y].map(|at| (at / dot).wrapping_sub(2));
        let is_lit = row < 5
            && column % 4 < 3
            && glyphs
                .get(column / 4)
                .is_some_and(|glyph| glyph >> (14 - 3 * row - column % 4) & 1 == 1);
        let pixel = &mut picture.pixels[(picture.height - height + y) * picture.width + x];
        *pixel = pixel.map(|part| if is_lit { 255 } else { part / 2 });
    }
}
