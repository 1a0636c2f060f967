//! A looping GIF with one palette, in which each frame holds only what changed.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, Write};

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};

use crate::math::evenly;
use crate::render::RgbImage;

const COLORS: usize = 255;
const UNCHANGED: u8 = 255;
/// The palette is made from this many frames, which are kept until their turn.
const SAMPLED: usize = 6;
/// Browsers show a frame of under two hundredths of a second for ten.
const MIN_DELAY: u64 = 2;
/// A pixel within this of what is already shown, out of 255, is left as it is.
const TOLERANCE: u8 = 2;

/// Gives how many of `frames` it holds, which is fewer at over 50 frames a second.
pub fn write_animation(
    frames: &[usize],
    fps: f64,
    picture: impl Fn(usize) -> io::Result<RgbImage>,
    mut out: impl Write,
) -> io::Result<usize> {
    let hundredths = |frame: usize| (frame as f64 / fps * 100.0).round() as u64;
    let mut frames = frames.to_vec();
    frames.dedup_by(|later, kept| hundredths(*later) < hundredths(*kept) + MIN_DELAY);
    let mut sampled = BTreeMap::new();
    for at in evenly(SAMPLED - 1, frames.len()).into_iter().chain([frames.len() - 1]) {
        if let Entry::Vacant(slot) = sampled.entry(at) {
            slot.insert(picture(frames[at])?);
        }
    }
    let (mut palette, RgbImage { width, height, .. }) =
        (GifPalette::of(sampled.values()), &sampled[&0]);
    let (width, height) = (*width, *height);
    let colors = palette.quantizer.color_map_rgb();
    let mut encoder =
        Encoder::new(&mut out, width as u16, height as u16, &colors).map_err(io::Error::other)?;
    encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
    let mut on_screen: Vec<Option<([u8; 3], u8)>> = vec![None; width * height];
    let mut delay = 10;
    for (at, &frame) in frames.iter().enumerate() {
        let image = sampled.remove(&at).map_or_else(|| picture(frame), Ok)?;
        let index = |(color, on_screen): ([u8; 3], &mut Option<([u8; 3], u8)>)| {
            let is_near =
                |old: [u8; 3]| (0..3).all(|part| old[part].abs_diff(color[part]) <= TOLERANCE);
            match (*on_screen, palette.index(color)) {
                (Some((old, old_index)), index) if index == old_index || is_near(old) => UNCHANGED,
                (_, index) => on_screen.insert((color, index)).1,
            }
        };
        let buffer = image.pixels.into_iter().zip(&mut on_screen).map(index).collect();
        delay = frames.get(at + 1).map_or(delay, |&next| hundredths(next) - hundredths(frame));
        let frame = Frame {
            width: width as u16,
            height: height as u16,
            delay: delay.try_into().unwrap_or(u16::MAX),
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer,
            ..Frame::default()
        };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map_err(io::Error::other)?.flush()?;
    Ok(frames.len())
}

struct GifPalette {
    quantizer: NeuQuant,
    /// The index of each colour that has been asked for.
    known: std::collections::HashMap<[u8; 3], u8>,
}

impl GifPalette {
    fn of<'a>(pictures: impl Iterator<Item = &'a RgbImage>) -> GifPalette {
        let mut counts: BTreeMap<[u8; 3], usize> = BTreeMap::new();
        pictures
            .flat_map(|image| &image.pixels)
            .for_each(|color| *counts.entry(*color).or_default() += 1);
        // By the root of its count, or a wide floor would take the colours of the small things on it.
        let weighed = counts
            .iter()
            .flat_map(|(&[r, g, b], count)| std::iter::repeat_n([r, g, b, 255], count.isqrt()));
        let colors: Vec<[u8; 4]> = weighed.collect();
        // The quantizer learns nothing from a few, and they must not come in order.
        let count = colors.len().max(50_000) as u64;
        let pick = |at: u64| colors[(crate::random::scramble(at) % colors.len() as u64) as usize];
        let samples: Vec<u8> = (0..count).flat_map(pick).collect();
        GifPalette { quantizer: NeuQuant::new(1, COLORS, &samples), known: Default::default() }
    }

    fn index(&mut self, color: [u8; 3]) -> u8 {
        let [r, g, b] = color;
        *self.known.entry(color).or_insert_with(|| self.quantizer.index_of(&[r, g, b, 255]) as u8)
    }
}
