//! Generated images. Each repeats without a seam, and is a blend of two colours.

use super::Image;
use crate::math::{Vec3, linear_to_srgb};
use crate::random::{combine, uniform_at};

/// In pixels. It keeps a file under 200 KB.
const SIDE: usize = 512;
const STRIPES: u64 = 4;
const TILES: f64 = 4.0;
/// The width of the joint between tiles, as a share of one.
const GROUT: f64 = 0.05;
const PLANKS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatternKind {
    Checks,
    Stripes,
    Noise,
    Wood,
    Tiles,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pattern {
    kind: PatternKind,
    colors: [Vec3; 2],
    seed: u64,
}

impl PatternKind {
    pub const ALL: [PatternKind; 5] = [
        PatternKind::Checks,
        PatternKind::Stripes,
        PatternKind::Noise,
        PatternKind::Wood,
        PatternKind::Tiles,
    ];
}

impl Pattern {
    pub fn new(kind: PatternKind, colors: Option<[Vec3; 2]>, seed: u64) -> Pattern {
        let usual = match kind {
            PatternKind::Wood => [Vec3::new(0.56, 0.33, 0.15), Vec3::new(0.13, 0.055, 0.02)],
            _ => [Vec3::repeat(1.0), Vec3::repeat(0.15)],
        };
        // All checks are alike, and so can share an image.
        let seed = if kind == PatternKind::Checks { 0 } else { seed };
        Pattern { kind, colors: colors.unwrap_or(usual), seed }
    }

    pub fn image(&self) -> Result<Image, String> {
        let darkness = self.darkness();
        let center = |at: usize| (at as f64 + 0.5) / SIDE as f64;
        let index =
            |at: usize| (255.0 * darkness(center(at % SIDE), center(at / SIDE)) + 0.5) as u8;
        let color = |index: u8| {
            let linear = self.colors[0].lerp(&self.colors[1], f64::from(index) / 255.0);
            linear.map(|part| (255.0 * linear_to_srgb(part)).round() as u8).into()
        };
        let palette: Vec<[u8; 3]> = (0..=u8::MAX).map(color).collect();
        Image::from_palette([SIDE; 2], &palette, &Vec::from_iter((0..SIDE * SIDE).map(index)))
    }

    /// The share of the second colour at each place in the unit square.
    fn darkness(&self) -> Box<dyn Fn(f64, f64) -> f64> {
        let seed = self.seed;
        match self.kind {
            PatternKind::Checks => Box::new(|u, v| f64::from((u < 0.5) != (v < 0.5))),
            PatternKind::Stripes => {
                let widths =
                    Vec::from_iter((0..STRIPES).map(|at| 0.2 + 0.5 * uniform_at(seed, at)));
                Box::new(move |u, _| {
                    let place = u * STRIPES as f64;
                    f64::from((place.fract() - 0.5).abs() < widths[place as usize] / 2.0)
                })
            }
            PatternKind::Noise => {
                let clouds = FractalNoise::new(seed, [4, 4], 6);
                Box::new(move |u, v| 0.5 + 1.1 * clouds.at(u, v))
            }
            PatternKind::Wood => {
                let bends = FractalNoise::new(combine(seed, 0), [8, 2], 3);
                let fibres = FractalNoise::new(combine(seed, 1), [128, 6], 2);
                Box::new(move |u, v| {
                    let (plank, across) = ((u * PLANKS) as u64, (u * PLANKS).fract());
                    let own = |at: u64| uniform_at(combine(seed, 2 + plank), at);
                    let along = (v + own(0)).fract();
                    let ring =
                        (8.0 + across * (2.0 + 4.0 * own(1)) + 4.0 * bends.at(u, along)).fract();
                    // Late wood darkens slowly through the year, and ends at once.
                    let grain = ring * ring * (8.0 * (1.0 - ring)).min(1.0);
                    let is_joint = across < 0.012 || along < 0.003;
                    0.12 + 0.3 * own(2)
                        + 0.4 * grain
                        + 0.35 * fibres.at(u, along)
                        + f64::from(is_joint)
                })
            }
            PatternKind::Tiles => {
                let mottle = FractalNoise::new(combine(seed, 0), [16, 16], 3);
                Box::new(move |u, v| {
                    let [across, down] = [u, v].map(|part| part * TILES);
                    let shade = uniform_at(seed, (across.floor() + TILES * down.floor()) as u64);
                    let from_middle = (across.fract() - 0.5).abs().max((down.fract() - 0.5).abs());
                    let is_joint = from_middle > 0.5 - GROUT / 2.0;
                    0.05 + 0.3 * shade + 0.12 * mottle.at(u, v) + f64::from(is_joint)
                })
            }
        }
    }
}

/// Octaves of value noise that repeat over the unit square, from about -0.5 to 0.5.
struct FractalNoise(Vec<([usize; 2], Vec<f64>)>);

impl FractalNoise {
    /// The first octave has this many `cells` across and down.
    fn new(seed: u64, cells: [usize; 2], octaves: u64) -> FractalNoise {
        let octave = |at: u64| {
            let (cells, stream) = (cells.map(|count| count << at), combine(seed, at));
            let value =
                |corner| (uniform_at(stream, corner as u64) - 0.5) * 0.7 / f64::from(1 << at);
            (cells, (0..cells[0] * cells[1]).map(value).collect())
        };
        FractalNoise((0..octaves).map(octave).collect())
    }

    fn at(&self, u: f64, v: f64) -> f64 {
        let octave = |(cells, values): &([usize; 2], Vec<f64>)| {
            let [(left, right, across), (top, bottom, down)] =
                [(u, cells[0]), (v, cells[1])].map(|(part, count)| {
                    let first = ((part * count as f64) as usize).min(count - 1);
                    let share = part * count as f64 - first as f64;
                    let next = if first + 1 == count { 0 } else { first + 1 };
                    (first, next, share * share * (3.0 - 2.0 * share))
                });
            let row = |y: usize| {
                values[y * cells[0] + left] * (1.0 - across) + values[y * cells[0] + right] * across
            };
            row(top) * (1.0 - down) + row(bottom) * down
        };
        self.0.iter().map(octave).sum()
    }
}
