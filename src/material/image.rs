//! Image files. PNG and JPEG are kept as they were read for glTF and USD, and are decoded only if a
//! camera draws them.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use image::codecs::hdr::HdrDecoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use sha2::{Digest as _, Sha256};

use super::{EnvironmentMap, Mipmap};
use crate::math::{linear_to_srgb, srgb_to_linear};

/// The longest side of an image that is decoded.
const MAX_SIDE: u32 = 16384;
/// The most decoded bytes of an image that is converted, which no estimate of memory counts.
const MAX_CONVERTED_BYTES: u64 = 1 << 30;
/// The most that the channels of a grey pixel differ by. Those of a flat normal differ by 127.
const MAX_GREY_TINT: u8 = 16;

/// What the 8-bit values of an image stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    Srgb,
    /// Numbers that are no colours, such as normals or roughness.
    Linear,
}

impl ColorSpace {
    /// The linear value of each byte.
    pub(super) fn values(self) -> [f32; 256] {
        std::array::from_fn(|byte| {
            let share = byte as f64 / 255.0;
            (if self == ColorSpace::Srgb { srgb_to_linear(share) } else { share }) as f32
        })
    }
}

#[derive(Clone)]
pub struct Image {
    pub media_type: &'static str,
    pub bytes: Arc<[u8]>,
    /// The SHA-256 of `bytes`.
    pub digest: [u8; 32],
    format: ImageFormat,
    /// One for each colour space. Variants share them.
    decoded: Arc<[OnceLock<Result<Mipmap, String>>; 3]>,
    environment: Arc<OnceLock<Result<EnvironmentMap, String>>>,
}

impl Image {
    /// An image in any format that is read. TGA has no signature, so only `name` can tell it.
    pub fn new(bytes: &[u8], name: &Path) -> Result<Image, String> {
        let is_tga = name.extension().is_some_and(|end| end.eq_ignore_ascii_case("tga"));
        let format = match image::guess_format(bytes) {
            Ok(format) if format.reading_enabled() => format,
            // A Radiance file may name any program after these two bytes.
            _ if bytes.starts_with(b"#?") => ImageFormat::Hdr,
            _ if is_tga => ImageFormat::Tga,
            _ => {
                return Err(
                    "it is no PNG, JPEG, WebP, TGA, BMP, TIFF, OpenEXR or Radiance HDR image"
                        .into(),
                );
            }
        };
        if is_cut_short(bytes, format) {
            return Err("it is cut short".to_owned());
        }
        Ok(Image {
            media_type: format.to_mime_type(),
            bytes: bytes.into(),
            digest: Sha256::digest(bytes).into(),
            format,
            decoded: Arc::default(),
            environment: Arc::default(),
        })
    }

    /// A PNG of these pixels, which are row by row.
    pub(super) fn from_rgba(
        [width, height]: [usize; 2],
        pixels: &[[u8; 4]],
    ) -> Result<Image, String> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgba);
        finish_png(encoder, pixels.as_flattened())?;
        Image::new(&bytes, Path::new(""))
    }

    /// A PNG of indices into `palette`.
    pub(super) fn from_palette(
        [width, height]: [usize; 2],
        palette: &[[u8; 3]],
        indices: &[u8],
    ) -> Result<Image, String> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.as_flattened());
        encoder.set_compression(png::Compression::Fast);
        finish_png(encoder, indices)?;
        Image::new(&bytes, Path::new(""))
    }

    /// A Radiance HDR image of these pixels, which are row by row.
    pub(super) fn from_radiance(
        [width, height]: [usize; 2],
        pixels: Vec<[f32; 3]>,
    ) -> Result<Image, String> {
        let pixels =
            image::Rgb32FImage::from_vec(width as u32, height as u32, pixels.into_flattened());
        Image::encoded(&pixels.ok_or("it has too few pixels")?.into(), ImageFormat::Hdr)
    }

    /// The image as glTF and USD can hold it: itself if it is a PNG or JPEG, and else a PNG of it.
    /// Floating-point pixels are clamped to 0 to 1 and encoded in `space`.
    pub fn embeddable(self, space: ColorSpace) -> Result<Image, String> {
        if matches!(self.format, ImageFormat::Png | ImageFormat::Jpeg) {
            return Ok(self);
        }
        let pixels = self.pixels_to_convert()?;
        let pixels = if is_float(pixels.color()) { quantized(pixels, space) } else { pixels };
        Image::encoded(&pixels, ImageFormat::Png)
    }

    /// The image as a USD dome light can hold it, with its full range: as PNG, JPEG, OpenEXR or
    /// Radiance HDR.
    pub fn embeddable_sky(self) -> Result<Image, String> {
        use ImageFormat::{Hdr, Jpeg, OpenExr, Png};
        if matches!(self.format, Png | Jpeg | OpenExr | Hdr) {
            return Ok(self);
        }
        let pixels = self.pixels_to_convert()?;
        Image::encoded(&pixels, if is_float(pixels.color()) { OpenExr } else { Png })
    }

    /// A USDZ may not hold Radiance HDR, so there it becomes OpenEXR.
    pub fn is_radiance_hdr(&self) -> bool {
        self.format == ImageFormat::Hdr
    }

    pub fn to_exr(&self) -> Result<Image, String> {
        Image::encoded(&self.pixels_to_convert()?, ImageFormat::OpenExr)
    }

    /// The usual one of its format.
    pub fn extension(&self) -> &'static str {
        self.format.extensions_str()[0]
    }

    fn pixels_to_convert(&self) -> Result<DynamicImage, String> {
        if guarded(|| Ok(self.decoder()?.total_bytes()))? > MAX_CONVERTED_BYTES {
            return Err(format!("its pixels take over {} GiB", MAX_CONVERTED_BYTES >> 30));
        }
        self.pixels()
    }

    fn encoded(pixels: &DynamicImage, format: ImageFormat) -> Result<Image, String> {
        let mut bytes = Cursor::new(Vec::new());
        pixels.write_to(&mut bytes, format).map_err(damaged)?;
        Image::new(bytes.get_ref(), Path::new(""))
    }

    /// About how many bytes decoding it for a surface takes. 0 if it cannot be decoded.
    pub fn memory(&self) -> u64 {
        self.pixel_count() * Mipmap::PIXEL_BYTES
    }

    /// The same for a sky.
    pub fn sky_memory(&self) -> u64 {
        self.pixel_count() * EnvironmentMap::PIXEL_BYTES
    }

    pub fn pixel_count(&self) -> u64 {
        let size = guarded(|| Ok(self.decoder()?.dimensions()));
        size.map_or(0, |(width, height)| u64::from(width) * u64::from(height))
    }

    /// Its pixels, for a surface. Floating-point pixels are linear whatever `space` says. Only
    /// a colour image can be a cut-out.
    pub fn mipmap(&self, space: ColorSpace, is_cut_out: bool) -> Result<&Mipmap, &str> {
        let decode = || {
            let mut pixels = self.pixels()?;
            if is_float(pixels.color()) {
                pixels = quantized(pixels, space);
            }
            let size = [pixels.width(), pixels.height()].map(|side| side as usize);
            Ok(Mipmap::new(size, pixels.into_rgba8().as_chunks().0.to_vec(), space, is_cut_out))
        };
        self.decoded[if is_cut_out { 2 } else { space as usize }]
            .get_or_init(decode)
            .as_ref()
            .map_err(|why| &**why)
    }

    /// Its pixels, for a sky.
    pub fn environment(&self) -> Result<&EnvironmentMap, &str> {
        let decode = || {
            let pixels = self.pixels()?;
            let size = [pixels.width(), pixels.height()].map(|side| side as usize);
            if is_float(pixels.color()) {
                let finite = |value: f32| if value.is_finite() { value.max(0.0) } else { 0.0 };
                let pixels = pixels.into_rgb32f();
                return Ok(EnvironmentMap::new(size, |at| pixels.as_chunks().0[at].map(finite)));
            }
            let (pixels, values) = (pixels.into_rgb8(), ColorSpace::Srgb.values());
            let linear = |byte: u8| values[usize::from(byte)];
            Ok(EnvironmentMap::new(size, |at| pixels.as_chunks().0[at].map(linear)))
        };
        self.environment.get_or_init(decode).as_ref().map_err(|why| &**why)
    }

    /// Whether it has no colour, but for what lossy compression adds.
    pub fn is_grey(&self) -> bool {
        let is_grey = |&[red, green, blue, _]: &[u8; 4]| {
            red.abs_diff(green).max(green.abs_diff(blue)) <= MAX_GREY_TINT
        };
        self.rgba().is_ok_and(|(_, pixels)| pixels.iter().all(is_grey))
    }

    pub fn is_translucent(&self) -> bool {
        self.rgba().is_ok_and(|(_, pixels)| pixels.iter().any(|&[.., alpha]| alpha < u8::MAX))
    }

    /// Its size, and its pixels row by row.
    pub(super) fn rgba(&self) -> Result<([usize; 2], Vec<[u8; 4]>), String> {
        let pixels = self.pixels()?.into_rgba8();
        let size = [pixels.width(), pixels.height()].map(|side| side as usize);
        Ok((size, pixels.as_chunks().0.to_vec()))
    }

    /// A decoder that has read the header, and found a size within the limit.
    fn decoder(&self) -> Result<Box<dyn ImageDecoder + '_>, String> {
        let bytes = Cursor::new(&*self.bytes);
        let decoder: Box<dyn ImageDecoder> = if self.format == ImageFormat::Hdr {
            Box::new(HdrDecoder::with_strictness(bytes, false).map_err(damaged)?)
        } else {
            let mut reader = ImageReader::with_format(bytes, self.format);
            let mut limits = image::Limits::no_limits();
            limits.max_alloc = Some(4 * MAX_CONVERTED_BYTES);
            reader.limits(limits);
            Box::new(reader.into_decoder().map_err(damaged)?)
        };
        let (width, height) = decoder.dimensions();
        match width.min(height) > 0 && width.max(height) <= MAX_SIDE {
            true => Ok(decoder),
            false => Err(format!("it is {width} x {height}, and the limit is {MAX_SIDE} a side")),
        }
    }

    fn pixels(&self) -> Result<DynamicImage, String> {
        guarded(|| DynamicImage::from_decoder(self.decoder()?).map_err(damaged))
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({}, {:02x?})", self.media_type, &self.digest[..8])
    }
}

/// Whether a PNG or JPEG lacks its end marker. They are copied into outputs without being decoded,
/// and the JPEG decoder fills in what is missing with grey.
fn is_cut_short(bytes: &[u8], format: ImageFormat) -> bool {
    let lacks = |bytes: &[u8], end: &[u8]| !bytes.windows(end.len()).rev().any(|it| it == end);
    match format {
        ImageFormat::Png => lacks(bytes, b"IEND"),
        ImageFormat::Jpeg => {
            // The segments before the first scan may hold a thumbnail, with an end of its own.
            let mut rest = &bytes[2..];
            while let [0xff, 0xc0..=0xd7 | 0xdb..=0xfe, high, low, ..] = *rest {
                let length = 2 + usize::from(u16::from_be_bytes([high, low]));
                rest = rest.get(length..).unwrap_or_default();
            }
            lacks(rest, &[0xff, 0xd9])
        }
        _ => false,
    }
}

fn finish_png(encoder: png::Encoder<&mut Vec<u8>>, data: &[u8]) -> Result<(), String> {
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(data)?;
        writer.finish()
    });
    written.map_err(|error| error.to_string())
}

fn is_float(color: ColorType) -> bool {
    matches!(color, ColorType::Rgb32F | ColorType::Rgba32F)
}

fn quantized(pixels: DynamicImage, space: ColorSpace) -> DynamicImage {
    let floats = pixels.into_rgba32f();
    let bytes = image::RgbaImage::from_fn(floats.width(), floats.height(), |x, y| {
        image::Rgba(std::array::from_fn(|channel| {
            let value = f64::from(floats.get_pixel(x, y)[channel]);
            let is_encoded = space == ColorSpace::Srgb && channel < 3;
            (255.0 * if is_encoded { linear_to_srgb(value) } else { value }).round() as u8
        }))
    });
    bytes.into()
}

/// A damaged file can make a decoder panic.
fn guarded<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("it is damaged".to_owned()))
}

fn damaged(error: ImageError) -> String {
    let detail = error.to_string();
    let detail = detail.trim().lines().next().unwrap_or_default();
    match error {
        ImageError::Unsupported(_) | ImageError::Limits(_) => {
            format!("it cannot be decoded ({detail})")
        }
        _ => format!("it is damaged ({detail})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(pixels: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        pixels.into().write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    fn first_pixel(image: &Image) -> Vec<u8> {
        let mut reader = png::Decoder::new(Cursor::new(&*image.bytes)).read_info().unwrap();
        reader.next_row().unwrap().unwrap().data()[..4].to_vec()
    }

    #[test]
    fn other_formats_become_a_png_of_the_same_pixels() {
        let pixels = image::RgbaImage::from_pixel(3, 2, image::Rgba([200, 100, 50, 128]));
        for format in [ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::Tiff] {
            let name = Path::new("a").with_extension(format.extensions_str()[0]);
            let image = Image::new(&encoded(pixels.clone(), format), &name).unwrap();
            let image = image.embeddable(ColorSpace::Srgb).unwrap();
            assert_eq!(first_pixel(&image), [200, 100, 50, 128], "{format:?}");
        }
    }

    #[test]
    fn floats_stay_whole_in_a_sky_and_are_encoded_for_a_surface() {
        let pixels = image::Rgb32FImage::from_pixel(2, 2, image::Rgb([4.0, 0.5, 0.0]));
        for format in [ImageFormat::OpenExr, ImageFormat::Hdr, ImageFormat::Tiff] {
            let image = Image::new(&encoded(pixels.clone(), format), Path::new("a")).unwrap();
            let sky = image.clone().embeddable_sky().unwrap();
            let light = sky.environment().unwrap().light_from_above;
            assert!((light - crate::math::Vec3::new(4.0, 0.5, 0.0)).norm() < 1e-9, "{light}");
            let pixel = |space| first_pixel(&image.clone().embeddable(space).unwrap());
            assert_eq!(pixel(ColorSpace::Srgb), [255, 188, 0, 255]);
            assert_eq!(pixel(ColorSpace::Linear), [255, 128, 0, 255]);
        }
    }

    #[test]
    fn a_png_or_jpeg_that_is_cut_anywhere_is_refused() {
        let pixels = image::RgbImage::from_fn(16, 16, |x, y| [x as u8 * 9, y as u8 * 9, 0].into());
        let jpeg = encoded(pixels.clone(), ImageFormat::Jpeg);
        let length = (jpeg.len() as u16 + 2).to_be_bytes();
        let with_thumbnail = [&jpeg[..2], &[0xff, 0xef], &length, &jpeg, &jpeg[2..]].concat();
        for whole in [jpeg, with_thumbnail, encoded(pixels, ImageFormat::Png)] {
            let read = |bytes: &[u8]| Image::new(bytes, Path::new("a"));
            assert!(read(&[&whole[..], b"trailer"].concat()).unwrap().rgba().is_ok());
            for end in 8..whole.len() - 4 {
                assert_eq!(read(&whole[..end]).unwrap_err(), "it is cut short", "{end}");
            }
        }
    }

    #[test]
    fn a_damaged_oversized_or_unknown_image_is_refused() {
        let converted =
            |bytes: &[u8]| Image::new(bytes, Path::new("a"))?.embeddable(ColorSpace::Srgb);
        let wide = encoded(image::RgbImage::new(MAX_SIDE + 1, 1), ImageFormat::Bmp);
        assert!(converted(&wide).unwrap_err().contains("the limit is 16384 a side"));
        let small = encoded(image::RgbImage::new(8, 8), ImageFormat::Bmp);
        assert!(converted(&small[..70]).unwrap_err().contains("damaged"));
        assert!(converted(b"GIF89a").unwrap_err().contains("no PNG"));
    }
}
