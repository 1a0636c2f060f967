//! A decoded image at every size down to one texel, so that a distant surface does not sparkle.

use std::fmt;

use super::{ColorSpace, Wrap};
use crate::math::srgb_to_linear;

pub type Texel = [f32; 3];

pub struct Mipmap {
    levels: Vec<Level>,
    /// What each byte stands for.
    values: [f32; 256],
}

struct Level {
    size: [usize; 2],
    texels: Texels,
}

enum Texels {
    /// The full size of an ordinary image, which would take four times the memory as floats.
    Bytes(Vec<[u8; 3]>),
    Floats(Vec<Texel>),
}

impl Mipmap {
    pub(super) fn of_bytes(size: [usize; 2], texels: Vec<[u8; 3]>, space: ColorSpace) -> Mipmap {
        let value = |byte: usize| {
            let share = byte as f64 / 255.0;
            (if space == ColorSpace::Srgb { srgb_to_linear(share) } else { share }) as f32
        };
        Mipmap::new(Level { size, texels: Texels::Bytes(texels) }, std::array::from_fn(value))
    }

    pub(super) fn of_floats(size: [usize; 2], texels: Vec<Texel>) -> Mipmap {
        Mipmap::new(Level { size, texels: Texels::Floats(texels) }, [0.0; 256])
    }

    fn new(full: Level, values: [f32; 256]) -> Mipmap {
        let mut mipmap = Mipmap { levels: vec![full], values };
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
    pub fn sample(&self, uv: [f32; 2], width: f32, wrap: [Wrap; 2]) -> Texel {
        let [across, down] = self.levels[0].size;
        let texels = (width * ((across * down) as f32).sqrt()).max(1.0);
        // A float's bits are its logarithm, near enough.
        let level = texels.to_bits() as f32 / (1 << 23) as f32 - 127.0;
        let at = |level: usize| {
            self.between_texels(&self.levels[level.min(self.levels.len() - 1)], uv, wrap)
        };
        let (finer, share) = (level as usize, level.fract());
        if share == 0.0 { at(finer) } else { mix(at(finer), at(finer + 1), share) }
    }

    fn between_texels(&self, level: &Level, uv: [f32; 2], wrap: [Wrap; 2]) -> Texel {
        let [(left, right, across), (top, bottom, down)] =
            [0, 1].map(|axis| neighbours(uv[axis], level.size[axis], wrap[axis]));
        let texel = |x: usize, y: usize| match &level.texels {
            Texels::Bytes(all) => all[y * level.size[0] + x].map(|byte| self.values[byte as usize]),
            Texels::Floats(all) => all[y * level.size[0] + x],
        };
        let row = |y: usize| mix(texel(left, y), texel(right, y), across);
        mix(row(top), row(bottom), down)
    }
}

/// The texels on either side of a coordinate, and the share of the second.
fn neighbours(coordinate: f32, side: usize, wrap: Wrap) -> (usize, usize, f32) {
    let within = match wrap {
        Wrap::Repeat => {
            let place = (coordinate - coordinate.floor() + 1.0) * side as f32 - 0.5;
            return (place as usize % side, (place as usize + 1) % side, place.fract());
        }
        Wrap::MirroredRepeat => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
        Wrap::ClampToEdge => coordinate,
    };
    let place = (within * side as f32 - 0.5).clamp(0.0, (side - 1) as f32);
    (place as usize, (place as usize + 1).min(side - 1), place.fract())
}

fn mix(from: Texel, to: Texel, share: f32) -> Texel {
    [0, 1, 2].map(|part| from[part] + (to[part] - from[part]) * share)
}

impl fmt::Debug for Mipmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mipmap({:?})", self.levels[0].size)
    }
}
