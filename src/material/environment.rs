//! A sky's image of latitude and longitude, with the table that picks its texels by their light.
//!
//! Only what is brighter than the mean is picked, since a surface's own rays find the rest with less
//! noise (Karlík and others, "MIS compensation", 2019). So under a sun nearly every pick is the sun.
//!
//! Rays read it at random, so its size sets their speed. A texel takes four bytes, as in OpenGL's
//! `RGB9_E5`: nine bits for each colour, and five for an exponent that they share.

use std::f64::consts::{PI, TAU};
use std::fmt;

use crate::math::Vec3;
use crate::simd::*;

const MANTISSA_BITS: u32 = 9;
const MAX_MANTISSA: u32 = (1 << MANTISSA_BITS) - 1;
/// Small enough to stay in the cache, and a power of two, so that a chance is scaled to it exactly.
const GUIDE_LENGTH: usize = 1 << 14;

pub struct EnvironmentMap {
    pub size: [usize; 2],
    /// With a border of one texel, so that any four to blend lie side by side.
    texels: Vec<u32>,
    /// The light of a mantissa of 1 at the least exponent.
    unit: f32,
    /// A texel is picked by how far the sum of its colours exceeds this.
    threshold: f32,
    /// For each row, with the border: the density of picks over the unit square, for an excess of 1.
    densities: Vec<f32>,
    /// The column and row of each that can be picked, and the chance of it or of an earlier one.
    picks: Vec<([u16; 2], f32)>,
    /// For equal stretches of chance, the first pick in each (Chen and Asau's guide table).
    guide: Vec<u32>,
    /// The integral over all directions of the light that is picked.
    pub picked_light: f32,
    /// What a white surface that faces the top of the image shows.
    pub light_from_above: Vec3,
}

impl EnvironmentMap {
    /// The texels, the decoded image while they are made, and the table of picks.
    pub(super) const PIXEL_BYTES: u64 = 28;

    /// `pixel` gives the colour of each, row by row.
    pub(super) fn new(size: [usize; 2], pixel: impl Fn(usize) -> [f32; 3]) -> EnvironmentMap {
        let [width, height] = size;
        let brightest = (0..width * height).flat_map(&pixel).fold(1e-15, f32::max);
        let unit = libm::ldexpf(1.0, libm::frexpf(brightest).1 - 30 - MANTISSA_BITS as i32);
        let mut texels = vec![0; (width + 2) * (height + 2)];
        let inside = |x: usize, y: usize| (y + 1) * (width + 2) + x + 1;
        let places = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        places().for_each(|(x, y)| texels[inside(x, y)] = packed(pixel(y * width + x), unit));
        fill_border(&mut texels, size);

        let color = |x: usize, y: usize| unpacked(texels[inside(x, y)]) * f64::from(unit);
        let rise = |row: usize| libm::cos(PI * row as f64 / height as f64);
        let solid_angles =
            Vec::from_iter((0..height).map(|y| (rise(y) - rise(y + 1)) * TAU / width as f64));
        let (mut mean, mut light_from_above) = (0.0, Vec3::zeros());
        for (y, solid_angle) in solid_angles.iter().enumerate() {
            let sum: Vec3 = (0..width).map(|x| color(x, y)).sum();
            let [upper, lower] = [y, y + 1].map(|row| rise(row).max(0.0));
            mean += sum.sum() * solid_angle / (4.0 * PI);
            light_from_above += sum * (upper * upper - lower * lower) / width as f64;
        }
        // The margin keeps the rounding of an even sky from being picked.
        let threshold = (1.001 * mean) as f32;
        let weight =
            |x: usize, y: usize| (color(x, y).sum() - f64::from(threshold)) * solid_angles[y];
        let bright =
            places().filter(|&(x, y)| weight(x, y) > 0.0).map(|(x, y)| [x as u16, y as u16]);
        let (picks, total) = pick_table(bright.collect(), |[x, y]| weight(x.into(), y.into()));
        let density = |row: usize| {
            (solid_angles[row.clamp(1, height) - 1] * (width * height) as f64 / total.max(1e-20))
                as f32
        };
        let first = |stretch: usize| {
            picks.partition_point(|&(_, through)| through <= stretch as f32 / GUIDE_LENGTH as f32)
                as u32
        };
        let (densities, guide) =
            ((0..height + 2).map(density).collect(), (0..=GUIDE_LENGTH).map(first).collect());
        let picked_light = (total / 3.0) as f32;
        EnvironmentMap {
            size,
            texels,
            unit,
            threshold,
            densities,
            picks,
            guide,
            picked_light,
            light_from_above,
        }
    }

    /// The light at places in the unit square, and the density of picks there. Each blends four texels.
    #[simd]
    pub fn look_up<S: Simd>(
        &self,
        simd: S,
        [u, v]: [Floats<S>; 2],
        lanes: Lanes,
    ) -> (Vectors<S>, Floats<S>) {
        let [width, height] = self.size;
        let (x, y) = ((u * width as f32 + 0.5).max(0.0), (v * height as f32 + 0.5).max(0.0));
        let (column, row) = (to_ints(x), to_ints(y));
        let (across, down) = (x - to_floats(column), y - to_floats(row));
        let (mut corners, mut densities) = ([[Ints::splat(simd, 0); 2]; 2], [splat(simd, 0.0); 2]);
        for lane in lanes {
            let row = (row[lane] as usize).min(height);
            let texels =
                &self.texels[row * (width + 2) + (column[lane] as usize).min(width)..][..width + 4];
            for (below, [left, right]) in corners.iter_mut().enumerate() {
                (left[lane], right[lane]) =
                    (texels[below * (width + 2)], texels[below * (width + 2) + 1]);
                densities[below][lane] = self.densities[row + below];
            }
        }
        let (mut light, mut density) = (Vectors::zero(simd), splat(simd, 0.0));
        for (below, share) in [1.0 - down, down].into_iter().enumerate() {
            for (texel, share) in
                corners[below].into_iter().zip([share - share * across, share * across])
            {
                let [red, green, blue] =
                    [texel, texel >> MANTISSA_BITS, texel >> (2 * MANTISSA_BITS)];
                let scale: Floats<S> =
                    ((texel >> (3 * MANTISSA_BITS) << 23) + self.unit.to_bits()).bitcast();
                let own = Vectors::new(
                    to_floats(red & MAX_MANTISSA),
                    to_floats(green & MAX_MANTISSA),
                    to_floats(blue & MAX_MANTISSA),
                ) * scale;
                light += own * share;
                density += (own.sum() - self.threshold).max(0.0) * share * densities[below];
            }
        }
        (light, density)
    }

    /// The column and row that a number from 0 to 1 picks, and what is left of that number.
    /// There must be some `picked_light`.
    #[inline(always)]
    pub fn pick(&self, chance: f32) -> [f32; 3] {
        let stretch = (chance * GUIDE_LENGTH as f32) as usize % GUIDE_LENGTH;
        let [first, last] = [stretch, stretch + 1].map(|at| self.guide[at] as usize);
        let at = first + self.picks[first..last].partition_point(|&(_, through)| through <= chance);
        let (([x, y], through), before) =
            (self.picks[at], at.checked_sub(1).map_or(0.0, |at| self.picks[at].1));
        [x.into(), y.into(), (chance - before) / (through - before)]
    }
}

fn packed(color: [f32; 3], unit: f32) -> u32 {
    // With the least exponent at which the greatest part fits once it is rounded.
    let most = color[0].max(color[1]).max(color[2]) / unit * 1.001;
    let exponent = (most.to_bits() >> 23).saturating_sub(126 + MANTISSA_BITS);
    let step = f32::from_bits(unit.to_bits() + (exponent << 23));
    color
        .iter()
        .rev()
        .fold(exponent, |bits, part| bits << MANTISSA_BITS | (part / step + 0.5) as u32)
}

/// In units.
fn unpacked(texel: u32) -> Vec3 {
    let mantissa = |at: usize| f64::from(texel >> (at as u32 * MANTISSA_BITS) & MAX_MANTISSA);
    Vec3::new(mantissa(0), mantissa(1), mantissa(2))
        * f64::from(1u32 << (texel >> (3 * MANTISSA_BITS)))
}

/// With the sum of their weights.
fn pick_table(
    mut places: Vec<[u16; 2]>,
    weight: impl Fn([u16; 2]) -> f64,
) -> (Vec<([u16; 2], f32)>, f64) {
    // Along a Z-order curve, numbers that are evenly spread pick texels that are.
    places.sort_by_cached_key(|&[x, y]| spread_bits(x) | spread_bits(y) << 1);
    let (total, mut sum) = (places.iter().map(|&place| weight(place)).sum::<f64>(), 0.0);
    let through = |place: [u16; 2]| {
        sum += weight(place);
        (place, (sum / total) as f32)
    };
    (places.into_iter().map(through).collect(), total)
}

/// Puts a zero before each bit.
fn spread_bits(value: u16) -> u32 {
    let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    steps.iter().fold(value.into(), |bits: u32, (shift, mask)| (bits | bits << shift) & mask)
}

/// Its sides join, and its top and bottom do not.
fn fill_border(texels: &mut [u32], [width, height]: [usize; 2]) {
    let stride = width + 2;
    for row in texels.chunks_mut(stride) {
        (row[0], row[width + 1]) = (row[width], row[1]);
    }
    texels.copy_within(stride..2 * stride, 0);
    texels.copy_within(height * stride..(height + 1) * stride, (height + 1) * stride);
}

impl fmt::Debug for EnvironmentMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EnvironmentMap({:?})", self.size)
    }
}
