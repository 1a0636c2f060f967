//! Sixteen numbers at a time, on whatever vector instructions the processor has.
//!
//! The width is the same on each, and only operations that IEEE 754 rounds exactly are used: no
//! fused multiply-add, no approximate reciprocal and no sum across lanes. So all give the same bits.
//!
//! A function that takes vectors must be `#[simd]` or `#[inline(always)]`. Any other is compiled for
//! the oldest processor, and calls a function for each instruction.

mod functions;
mod vector;

use std::sync::LazyLock;

pub use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, i32x16, mask32x16, u32x16};
pub use fearless_simd_macros::simd;

pub use functions::{atan2, exp2, log2, on_disk, sin_cos_of_turns};
pub use vector::{Basis, Vectors};

pub const LANES: usize = 16;
/// The greatest number under 1.
pub const BELOW_ONE: f32 = 1.0 - f32::EPSILON / 2.0;

pub type Floats<S> = f32x16<S>;
pub type Ints<S> = u32x16<S>;
pub type Mask<S> = mask32x16<S>;

/// One vector's numbers in memory, or all that one lane is to be given.
pub type Record = [f32; LANES];

/// The best instructions that the processor has, unless `SIMKILN_SIMD` asks for older ones.
pub static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var_os("SIMKILN_SIMD") {
    None => Level::new(),
    #[cfg(target_arch = "x86_64")]
    Some(name) if name == "avx2" => Level::new().as_avx2().map_or(Level::baseline(), Level::Avx2),
    Some(_) => Level::baseline(),
});

/// Evaluates an expression with the token of [`LEVEL`]. It leaves out SSE4.2, which would add a
/// third to the time of compiling for little gain. The unit tests have only SSE2, since the others
/// would be compiled a second time for them.
macro_rules! dispatch {
    ($simd:ident => $work:expr) => {{
        let level = *$crate::simd::LEVEL;
        #[cfg(all(target_arch = "x86_64", test))]
        let result = {
            let $simd = level.as_sse2().expect("every x86-64 has SSE2");
            $work
        };
        #[cfg(all(target_arch = "x86_64", not(test)))]
        let result = if let Some($simd) = level.as_avx512() {
            $work
        } else if let Some($simd) = level.as_avx2() {
            $work
        } else {
            let $simd = level.as_sse2().expect("every x86-64 has SSE2");
            $work
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $work);
        result
    }};
}
pub(crate) use dispatch;

/// Some of the lanes, a bit for each. It iterates over their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lanes(pub u32);

impl Lanes {
    pub const ALL: Lanes = Lanes((1 << LANES) - 1);

    #[inline(always)]
    pub fn of<S: Simd>(mask: Mask<S>) -> Lanes {
        Lanes(mask.to_bitmask() as u32)
    }

    #[inline(always)]
    pub fn first(count: usize) -> Lanes {
        Lanes((1 << count) - 1)
    }

    #[inline(always)]
    pub fn only(lane: usize) -> Lanes {
        Lanes(1 << lane)
    }

    #[inline(always)]
    pub fn mask<S: Simd>(self, simd: S) -> Mask<S> {
        Mask::from_bitmask(simd, self.0.into())
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.0.count_ones() as usize
    }

    /// It must not be empty.
    #[inline(always)]
    pub fn lowest(self) -> usize {
        self.0.trailing_zeros() as usize % LANES
    }

    #[inline(always)]
    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, lane: usize) {
        self.0 |= 1 << lane;
    }

    #[inline(always)]
    pub fn and(self, other: Lanes) -> Lanes {
        Lanes(self.0 & other.0)
    }

    #[inline(always)]
    pub fn or(self, other: Lanes) -> Lanes {
        Lanes(self.0 | other.0)
    }

    #[inline(always)]
    pub fn without(self, other: Lanes) -> Lanes {
        Lanes(self.0 & !other.0)
    }

    /// The first of them that has the least value. It must not be empty.
    #[inline(always)]
    pub fn with_least<S: Simd>(self, values: Floats<S>) -> usize {
        if self.0 & (self.0 - 1) == 0 {
            return self.lowest();
        }
        let simd = values.token();
        let least = self.mask(simd).select(values, splat(simd, f32::INFINITY)).reduce_min();
        let found = self.and(Lanes::of(values.simd_eq(least)));
        if found.is_empty() { self.lowest() } else { found.lowest() }
    }

    /// Removes and gives those that have the same key as the first, with that key.
    #[inline(always)]
    pub fn take_alike<S: Simd>(&mut self, keys: Ints<S>) -> Option<(usize, Lanes)> {
        if self.is_empty() {
            return None;
        }
        let key = keys[self.lowest()];
        let alike = self.and(Lanes::of(keys.simd_eq(key)));
        *self = self.without(alike);
        Some((key as usize, alike))
    }
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (!self.is_empty()).then_some(self.lowest());
        self.0 &= self.0.wrapping_sub(1);
        lane
    }
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &Record) -> Floats<S> {
    Floats::load_array_ref(simd, values)
}

/// Zero in the other lanes.
#[inline(always)]
pub fn masked<S: Simd>(mask: Mask<S>, values: Floats<S>) -> Floats<S> {
    mask.select(values, splat(values.token(), 0.0))
}

#[inline(always)]
pub fn lerp<S: Simd>(from: Floats<S>, to: Floats<S>, share: Floats<S>) -> Floats<S> {
    from + (to - from) * share
}

/// Rounds towards zero. The values must be from 0 to 2³¹.
#[inline(always)]
pub fn to_ints<S: Simd>(values: Floats<S>) -> Ints<S> {
    values.to_int::<i32x16<S>>().bitcast()
}

/// The values must be below 2³¹.
#[inline(always)]
pub fn to_floats<S: Simd>(values: Ints<S>) -> Floats<S> {
    values.bitcast::<i32x16<S>>().to_float()
}

/// From a record for each lane to a vector for each field, or back. It is quicker than a gather.
#[simd]
pub fn transpose<S: Simd>(simd: S, records: &[Record; LANES]) -> [Floats<S>; LANES] {
    let mut rows = [splat(simd, 0.0); LANES];
    for (row, record) in rows.iter_mut().zip(records) {
        *row = load(simd, record);
    }
    interleave(interleave(interleave(interleave(rows))))
}

#[inline(always)]
fn interleave<S: Simd>(rows: [Floats<S>; LANES]) -> [Floats<S>; LANES] {
    let mut mixed = rows;
    for at in 0..LANES / 2 {
        (mixed[2 * at], mixed[2 * at + 1]) = rows[at].interleave(rows[at + LANES / 2]);
    }
    mixed
}
