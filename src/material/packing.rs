//! One image from channels of others. glTF fixes which channel holds what, and USD and OBJ do not.

use super::Image;

/// One channel of an image, as shares from 0 to 1, times `scale`, plus `bias`.
#[derive(Clone, Copy)]
pub struct ChannelSource<'a> {
    pub image: &'a Image,
    pub channel: usize,
    pub scale: f64,
    pub bias: f64,
}

impl ChannelSource<'_> {
    pub fn new(image: &Image, channel: usize) -> ChannelSource<'_> {
        ChannelSource { image, channel, scale: 1.0, bias: 0.0 }
    }
}

/// An image with these as red, green, blue and alpha. A channel with no source may hold anything.
/// If one image already has them so, it is that image. Smaller ones are stretched to the largest.
pub fn pack_channels(sources: [Option<ChannelSource>; 4]) -> Result<Image, String> {
    let given = || sources.iter().enumerate().filter_map(|(at, source)| Some((at, (*source)?)));
    let (_, first) = given().next().ok_or("it has no channel")?;
    let is_in_place = |(at, source): (usize, ChannelSource)| {
        source.image.digest == first.image.digest
            && (source.channel, source.scale, source.bias) == (at, 1.0, 0.0)
    };
    if given().all(is_in_place) {
        return Ok(first.image.clone());
    }
    let mut decoded = std::collections::BTreeMap::new();
    for (_, source) in given() {
        if let std::collections::btree_map::Entry::Vacant(slot) = decoded.entry(source.image.digest)
        {
            slot.insert(source.image.rgba()?);
        }
    }
    let largest =
        decoded.values().map(|(size, _)| *size).max_by_key(|[across, down]| across * down);
    let [width, height] = largest.unwrap_or([1; 2]);
    let mut pixels = vec![[u8::MAX; 4]; width * height];
    for (channel, source) in given() {
        let ([across, down], texels) = &decoded[&source.image.digest];
        for (at, pixel) in pixels.iter_mut().enumerate() {
            let (x, y) = (at % width * across / width, at / width * down / height);
            let byte = f64::from(texels[y * across + x][source.channel]);
            pixel[channel] = (byte * source.scale + 255.0 * source.bias).round() as u8;
        }
    }
    Image::from_rgba([width, height], &pixels)
}
