//! Image files: kept as they were read for glTF and USD, and decoded only if a camera draws them.

use std::io::Cursor;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use sha2::{Digest as _, Sha256};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::Mipmap;

/// The longest side of an image that is decoded.
const MOST_SIDE: usize = 16384;

const RADIANCE: &str = "image/vnd.radiance";

/// What the 8-bit values of an image stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    Srgb,
    /// Numbers that are no colours, such as normals or roughness.
    Linear,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub media_type: &'static str,
    pub bytes: Arc<[u8]>,
    pub digest: [u8; 32],
    /// As numbers, and as colours. Variants share them.
    decoded: Arc<[OnceLock<Result<Mipmap, String>>; 2]>,
}

impl Image {
    /// The image as glTF and USD can hold it.
    pub fn embeddable(self, _: ColorSpace) -> Result<Image, String> {
        let image = Some(self).filter(|image| image.media_type != RADIANCE);
        image.ok_or_else(|| "glTF holds only PNG and JPEG images".to_owned())
    }

    pub fn new(bytes: &[u8], _name: &Path) -> Result<Image, String> {
        let media_type = match bytes {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'#', b'?', ..] => RADIANCE,
            _ => return Err("it is no PNG, JPEG or Radiance HDR image".to_owned()),
        };
        let digest = Sha256::digest(bytes).into();
        Ok(Image { media_type, bytes: bytes.into(), digest, decoded: Arc::default() })
    }

    /// About how many bytes decoding it takes. 0 if it cannot be decoded.
    pub fn memory(&self) -> u64 {
        let bytes: &[u8] = &self.bytes;
        let media_type = self.media_type;
        let size = guarded(|| match media_type {
            "image/png" => png_reader(bytes).map(|opened| opened.1),
            "image/jpeg" => jpeg_reader(bytes).map(|opened| opened.1),
            _ => radiance_reader(bytes).map(|opened| opened.1),
        });
        let each = if self.media_type == RADIANCE { 24 } else { 8 };
        size.map_or(0, |[width, height]| (width * height * each) as u64)
    }

    /// Its size, and its pixels row by row.
    pub(super) fn rgba(&self) -> Result<([usize; 2], Vec<[u8; 4]>), String> {
        let (bytes, is_png): (&[u8], _) = (&self.bytes, self.media_type == "image/png");
        guarded(|| {
            let (size, channels, samples) = if is_png {
                let (mut reader, size) = png_reader(bytes)?;
                let channels = reader.output_color_type().0.samples();
                let mut samples = vec![0; size[0] * size[1] * channels];
                reader.next_frame(&mut samples).map_err(damaged)?;
                (size, channels, samples)
            } else {
                let (mut decoder, size) = jpeg_reader(bytes)?;
                (size, 3, decoder.decode().map_err(damaged)?)
            };
            let pixel = |parts: &[u8]| {
                let [r, g, b] =
                    if channels < 3 { [parts[0]; 3] } else { [parts[0], parts[1], parts[2]] };
                [r, g, b, if channels % 2 == 0 { parts[channels - 1] } else { u8::MAX }]
            };
            Ok((size, samples.chunks_exact(channels).map(pixel).collect()))
        })
    }

    /// Its pixels, for sampling.
    pub fn mipmap(&self, space: ColorSpace) -> Result<&Mipmap, &str> {
        let bytes: &[u8] = &self.bytes;
        let decode = match self.media_type {
            "image/png" => png,
            "image/jpeg" => jpeg,
            _ => radiance,
        };
        let slot = &self.decoded[space as usize];
        slot.get_or_init(|| guarded(|| decode(bytes, space))).as_ref().map_err(|why| &**why)
    }
}

/// A damaged file can make a decoder panic.
fn guarded<T>(
    decode: impl FnOnce() -> Result<T, String> + std::panic::UnwindSafe,
) -> Result<T, String> {
    std::panic::catch_unwind(decode).unwrap_or_else(|_| Err("it is damaged".to_owned()))
}

fn checked(width: usize, height: usize) -> Result<[usize; 2], String> {
    match width.min(height) > 0 && width.max(height) <= MOST_SIDE {
        true => Ok([width, height]),
        false => Err(format!("it is {width} x {height}, and the limit is {MOST_SIDE} a side")),
    }
}

fn damaged(error: impl std::fmt::Debug) -> String {
    let detail = format!("{error:?}");
    format!("it is damaged ({})", detail.trim().lines().next().unwrap_or_default())
}

/// A decoder that has read the header, and the size that it found.
type Opened<T> = Result<(T, [usize; 2]), String>;

fn png_reader(bytes: &[u8]) -> Opened<png::Reader<Cursor<&[u8]>>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let reader = decoder.read_info().map_err(|error| format!("it is damaged ({error})"))?;
    checked(reader.info().width as usize, reader.info().height as usize).map(|size| (reader, size))
}

fn png(bytes: &[u8], space: ColorSpace) -> Result<Mipmap, String> {
    let (mut reader, size) = png_reader(bytes)?;
    let channels = reader.output_color_type().0.samples();
    let mut samples = vec![0; size[0] * size[1] * channels];
    reader.next_frame(&mut samples).map_err(|error| format!("it is damaged ({error})"))?;
    let color = |opened: &[u8]| {
        if channels < 3 { [opened[0]; 3] } else { [opened[0], opened[1], opened[2]] }
    };
    Ok(Mipmap::of_bytes(size, samples.chunks_exact(channels).map(color).collect(), space))
}

fn options() -> DecoderOptions {
    // The limit is ours to word. The plain code gives the same pixels on every processor.
    DecoderOptions::new_safe().set_max_width(usize::MAX).set_max_height(usize::MAX)
}

fn jpeg_reader(bytes: &[u8]) -> Opened<zune_jpeg::JpegDecoder<ZCursor<&[u8]>>> {
    let options =
        options().jpeg_set_out_colorspace(zune_jpeg::zune_core::colorspace::ColorSpace::RGB);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    Ok((decoder, checked(width, height)?))
}

fn jpeg(bytes: &[u8], space: ColorSpace) -> Result<Mipmap, String> {
    let (mut decoder, size) = jpeg_reader(bytes)?;
    let samples = decoder.decode().map_err(damaged)?;
    Ok(Mipmap::of_bytes(size, samples.as_chunks().0.to_vec(), space))
}

fn radiance_reader(bytes: &[u8]) -> Opened<zune_hdr::HdrDecoder<ZCursor<&[u8]>>> {
    let mut decoder = zune_hdr::HdrDecoder::new_with_options(ZCursor::new(bytes), options());
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    Ok((decoder, checked(width, height)?))
}

fn radiance(bytes: &[u8], _: ColorSpace) -> Result<Mipmap, String> {
    let (mut decoder, size) = radiance_reader(bytes)?;
    let samples = decoder.decode().map_err(damaged)?;
    Ok(Mipmap::of_floats(size, samples.as_chunks().0.to_vec()))
}
