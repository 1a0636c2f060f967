//! A decoded image at every size down to one texel, so that a distant surface does not sparkle.

use std::fmt;

use wide::f32x4;

use super::{ColorSpace, Wrap};

/// Red, green, blue and alpha.
pub type Texel = [f32; 4];

pub struct Mipmap {
    levels: Vec<Level>,
    /// What each byte of a colour stands for.
    values: [f32; 256],
    /// The side of a square of as many texels.
    side: f32,
    /// Colours are averaged by their alpha, so that what is cut out does not tint what is left.
    is_premultiplied: bool,
}

struct Level {
    size: [usize; 2],
    texels: Texels,
}

enum Texels {
    /// The full size, which would take four times the memory as floats.
    Bytes(Vec<[u8; 4]>),
    Floats(Vec<f32x4>),
}

impl Mipmap {
    /// The full size, and a third as many texels again as floats.
    pub(super) const PIXEL_BYTES: u64 = 10;

    pub(super) fn new(
        size: [usize; 2],
        texels: Vec<[u8; 4]>,
        space: ColorSpace,
        is_premultiplied: bool,
    ) -> Mipmap {
        let mut mipmap = Mipmap {
            levels: vec![Level { size, texels: Texels::Bytes(texels) }],
            values: space.values(),
            is_premultiplied,
            side: ((size[0] * size[1]) as f32).sqrt(),
        };
        while let Some(last) = mipmap.levels.last().filter(|last| last.size != [1, 1]) {
            let size = last.size.map(|side| side.div_ceil(2));
            let mean = |at: usize| {
                let center = [at % size[0], at / size[0]];
                let uv = [0, 1].map(|axis| (center[axis] as f32 + 0.5) / size[axis] as f32);
                mipmap.between_texels(last, uv, [Wrap::Repeat; 2])
            };
            let texels = Texels::Floats((0..size[0] * size[1]).map(mean).collect());
            mipmap.levels.push(Level { size, texels });
        }
        mipmap
    }

    /// Its mean over a patch `width` across, as a share of the image.
    #[inline]
    pub fn sample(&self, uv: [f32; 2], width: f32, wrap: [Wrap; 2]) -> Texel {
        let texels = (width * self.side).max(1.0);
        // A float's bits are its logarithm, near enough.
        let (finer, fraction) = ((texels.to_bits() >> 23) as usize - 127, texels.to_bits() << 9);
        let at = |level: usize| {
            self.between_texels(&self.levels[level.min(self.levels.len() - 1)], uv, wrap)
        };
        let share = (fraction >> 9) as f32 / (1 << 23) as f32;
        let mean: Texel =
            (if fraction == 0 { at(finer) } else { mix(at(finer), at(finer + 1), share) }).into();
        let [red, green, blue, alpha] = mean;
        if self.is_premultiplied && alpha > 0.0 {
            [red / alpha, green / alpha, blue / alpha, alpha]
        } else {
            mean
        }
    }

    #[inline(always)]
    fn between_texels(&self, level: &Level, uv: [f32; 2], wrap: [Wrap; 2]) -> f32x4 {
        let (left, right, across) = neighbours(uv[0], level.size[0], wrap[0]);
        let (top, bottom, down) = neighbours(uv[1], level.size[1], wrap[1]);
        let texel = |x: usize, y: usize| match &level.texels {
            Texels::Bytes(all) => {
                let [red, green, blue, alpha] = all[y * level.size[0] + x];
                let alpha = f32::from(alpha) / 255.0;
                let weight = if self.is_premultiplied { alpha } else { 1.0 };
                let linear = |byte: u8| self.values[usize::from(byte)] * weight;
                [linear(red), linear(green), linear(blue), alpha].into()
            }
            Texels::Floats(all) => all[y * level.size[0] + x],
        };
        let row = |y: usize| mix(texel(left, y), texel(right, y), across);
        mix(row(top), row(bottom), down)
    }
}

/// The texels on either side of a coordinate, and the share of the second.
#[inline(always)]
fn neighbours(coordinate: f32, side: usize, wrap: Wrap) -> (usize, usize, f32) {
    let within = match wrap {
        Wrap::Repeat => {
            let place = (coordinate - coordinate.floor()) * side as i32 as f32 + 0.5;
            let next = (place as i32).min(side as i32) as usize;
            let first = if next == 0 { side - 1 } else { next - 1 };
            return (first, if next == side { 0 } else { next }, place - next as i32 as f32);
        }
        Wrap::MirroredRepeat => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
        Wrap::ClampToEdge => coordinate,
    };
    let place = (within * side as f32 - 0.5).clamp(0.0, (side - 1) as f32);
    (place as usize, (place as usize + 1).min(side - 1), place.fract())
}

#[inline(always)]
fn mix(from: f32x4, to: f32x4, share: f32) -> f32x4 {
    from + (to - from) * share
}

impl fmt::Debug for Mipmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mipmap({:?})", self.levels[0].size)
    }
}
