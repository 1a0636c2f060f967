//! A contact sheet: tiles in rows, each with a caption.

use std::io::{self, Write};

use super::caption;
use crate::export::png::write_picture;
use crate::render::RgbImage;

const GAP: usize = 4;
const PAPER: [u8; 3] = [32; 3];

pub struct ContactSheet {
    page: RgbImage,
    tile: [usize; 2],
    columns: usize,
}

impl ContactSheet {
    /// As many columns as fill the last row, among those that make it about as wide as a screen.
    pub fn columns(tiles: usize) -> usize {
        let least = (tiles as f64).sqrt().ceil() as usize;
        (least..=least + least / 3)
            .min_by_key(|columns| tiles.next_multiple_of(*columns))
            .unwrap_or(1)
    }

    pub fn size(tiles: usize, columns: usize, tile: [usize; 2]) -> [usize; 2] {
        [columns * (tile[0] + GAP) - GAP, tiles.div_ceil(columns) * (tile[1] + GAP) - GAP]
    }

    pub fn new(tiles: usize, columns: usize, tile: [usize; 2]) -> ContactSheet {
        let [width, height] = ContactSheet::size(tiles, columns, tile);
        ContactSheet {
            page: RgbImage { width, height, pixels: vec![PAPER; width * height] },
            tile,
            columns,
        }
    }

    /// `picture` has the size of a tile. A caption holds only digits, `.`, `s` and spaces.
    pub fn paste(&mut self, at: usize, mut picture: RgbImage, caption: &str) {
        caption::write(&mut picture, caption);
        let [left, top] =
            [at % self.columns * (self.tile[0] + GAP), at / self.columns * (self.tile[1] + GAP)];
        for (y, row) in picture.pixels.chunks(picture.width).enumerate() {
            self.page.pixels[(top + y) * self.page.width + left..][..row.len()]
                .copy_from_slice(row);
        }
    }

    pub fn write(&self, out: impl Write) -> io::Result<()> {
        write_picture(&self.page, out)
    }
}
