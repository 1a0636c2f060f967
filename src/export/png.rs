//! Pictures and id images as PNG.

use std::io::{self, Write};

use png::{BitDepth, ColorType, Compression, Encoder, SrgbRenderingIntent};

use crate::render::RgbImage;

pub(super) fn write_picture(picture: &RgbImage, mut out: impl Write) -> io::Result<()> {
    let mut encoder = Encoder::new(&mut out, picture.width as u32, picture.height as u32);
    encoder.set_color(ColorType::Rgb);
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    finish(encoder, picture.pixels.as_flattened())?;
    out.flush()
}

pub(super) fn write_ids(ids: &[u16], size: [usize; 2], out: impl Write) -> io::Result<()> {
    write_words(ids, ColorType::Grayscale, size, out)
}

/// 16 bits to a channel.
pub(super) fn write_words(
    words: &[u16],
    color: ColorType,
    [width, height]: [usize; 2],
    mut out: impl Write,
) -> io::Result<()> {
    let mut encoder = Encoder::new(&mut out, width as u32, height as u32);
    encoder.set_color(color);
    encoder.set_depth(BitDepth::Sixteen);
    let bytes: Vec<[u8; 2]> = words.iter().map(|word| word.to_be_bytes()).collect();
    finish(encoder, bytes.as_flattened())?;
    out.flush()
}

/// 8 bits to a channel. Only indexed colour has a palette.
pub(super) fn write_bytes(
    bytes: &[u8],
    color: ColorType,
    palette: &[[u8; 3]],
    [width, height]: [usize; 2],
    mut out: impl Write,
) -> io::Result<()> {
    let mut encoder = Encoder::new(&mut out, width as u32, height as u32);
    encoder.set_color(color);
    if color == ColorType::Indexed {
        encoder.set_palette(palette.as_flattened());
    }
    finish(encoder, bytes)?;
    out.flush()
}

fn finish(mut encoder: Encoder<impl Write>, bytes: &[u8]) -> io::Result<()> {
    // The next level takes as long as rendering the labels does.
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    Ok(writer.finish()?)
}
