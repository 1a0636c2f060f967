//! Owen-scrambled Sobol points, shuffled anew for each pair of dimensions (Burley, "Practical
//! hash-based Owen scrambling", 2020).
//!
//! Pixels take their points from one sequence, in Z order. So neighbours get points that complement
//! each other, and their errors cancel when they are filtered (Ahmed and Wonka, 2020).

use crate::simd::*;

/// What a pair of numbers is for, at one vertex of a path.
#[derive(Clone, Copy)]
pub enum Purpose {
    Pixel,
    Lens,

    Time,
    Light,
    Direction,
    /// Russian roulette, and the side of glass.
    Survival,
    Passage,
}

#[derive(Clone, Copy)]
pub struct Sampler<S: Simd> {
    /// Its place in the sequence, with the bits reversed.
    pub index: Ints<S>,
    /// It changes at each vertex.
    pub seed: Ints<S>,
}

/// Sets purposes and vertices apart: 2³² over the golden ratio.
const STRIDE: u32 = 0x9e37_79b9;

impl<S: Simd> Sampler<S> {
    #[inline(always)]
    pub fn advance(&mut self) {
        self.seed += STRIDE.wrapping_mul(8);
    }

    /// Each is from 0 to just under 1.
    #[simd]
    pub fn pair(&self, _: S, purpose: Purpose) -> [Floats<S>; 2] {
        let seed = mix(self.seed + STRIDE.wrapping_mul(purpose as u32));
        let index = reverse(permute(self.index, seed));
        // The second dimension's matrix is Pascal's triangle modulo 2.
        let mut second = index;
        second ^= (second >> 1) & 0x5555_5555;
        second ^= (second >> 2) & 0x3333_3333;
        second ^= (second >> 4) & 0x0f0f_0f0f;
        second ^= (second >> 8) & 0x00ff_00ff;
        second ^= second >> 16;
        let next = mix(seed);
        [fraction(permute(index, next)), fraction(permute(second, mix(next)))]
    }
}

/// A round of the finalizer of MurmurHash3.
#[inline(always)]
fn mix<S: Simd>(bits: Ints<S>) -> Ints<S> {
    let bits = (bits ^ (bits >> 16)) * 0x85eb_ca6b;
    bits ^ (bits >> 13)
}

/// Flips each bit by a hash of those below it. It is Laine and Karras's, as Vegdahl improved it.
#[inline(always)]
fn permute<S: Simd>(bits: Ints<S>, seed: Ints<S>) -> Ints<S> {
    let bits = ((bits ^ (bits * 0x3d20_adea)) + seed) * ((seed >> 16) | 1);
    let bits = bits ^ (bits * 0x0552_6c56);
    bits ^ (bits * 0x53a2_2864)
}

#[inline(always)]
fn reverse<S: Simd>(mut bits: Ints<S>) -> Ints<S> {
    for (shift, mask) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff)] {
        bits = ((bits >> shift) & mask) | ((bits & mask) << shift);
    }
    (bits >> 16) | (bits << 16)
}

/// The lowest bit is worth a half.
#[inline(always)]
fn fraction<S: Simd>(bits: Ints<S>) -> Floats<S> {
    to_floats(reverse(bits) >> 8) * (1.0 / (1 << 24) as f32)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn points<S: Simd>(simd: S, first: u32, seed: u32) -> Vec<[f32; 2]> {
        let packet = |packet: u32| {
            let index =
                Ints::from_fn(simd, |lane| (first + 16 * packet + lane as u32).reverse_bits());
            let [x, y] =
                Sampler { index, seed: Ints::splat(simd, seed) }.pair(simd, Purpose::Light);
            (0..LANES).map(move |lane| [x[lane], y[lane]])
        };
        (0..4).flat_map(packet).collect()
    }

    #[test]
    fn a_pixels_points_fall_one_in_each_cell_of_every_grid() {
        for (first, seed) in [(0, 0), (64, 1), (64 * 12345, 99), (u32::MAX - 63, 7)] {
            let points = dispatch!(simd => points(simd, first, seed));
            for columns in [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0] {
                let cells =
                    points.iter().map(|[x, y]| ((x * columns) as u32, (y * 64.0 / columns) as u32));
                assert_eq!(cells.collect::<HashSet<_>>().len(), 64, "{first} {columns}");
            }
        }
    }
}
