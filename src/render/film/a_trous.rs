//! An edge-avoiding à-trous filter (Dammertz and others, 2010), with the variance that SVGF adds
//! (Schied and others, 2017).
//!
//! Two pixels share light if their normals and albedos are alike, and their light differs by no more
//! than their noise explains. The constants gave the least error on the benchmark's scenes.

use rapier3d::parry::math::Vector;
use rayon::prelude::*;

use crate::simd::*;

/// The variance is first averaged with taps this far apart, since two halves say little of it.
const VARIANCE_STEPS: [usize; 2] = [1, 2];
/// Averaging leaves a pixel at least this share of its own variance, so that a firefly is spread.
const OWN_VARIANCE_KEPT: f32 = 0.4;
/// The squared differences that halve a neighbour's weight.
const NORMAL_TOLERANCE: f32 = 0.012;
const ALBEDO_TOLERANCE: f32 = 0.1;
/// Neighbours' errors partly cancel, so a pass leaves this share of what independent ones would.
const CANCELLATION: f32 = 0.7;
/// The columns of zeros on each side of a plane, which let taps run over its edge.
const BORDER: usize = 16;
const GUIDES: usize = 8;
const SIGNALS: usize = 4;
pub const PIXEL_BYTES: usize = 4 * (GUIDES + 3 * SIGNALS);

/// What is known of one pixel.
#[derive(Default)]
pub struct Estimate {
    pub light: Vector,
    /// Half the difference between the light from each half of the samples.
    pub error: Vector,
    pub normal: Vector,
    /// How unsure its normal is, as a squared length.
    pub normal_variance: f32,
    pub albedo: Vector,
    /// It gives its neighbours nothing.
    pub is_left_out: bool,
}

/// An image of `N` numbers a pixel. Each row holds its planes one after another.
pub struct Planes<const N: usize> {
    stride: usize,
    values: Vec<f32>,
}

impl<const N: usize> Planes<N> {
    fn new([width, height]: [usize; 2]) -> Planes<N> {
        let stride = width.next_multiple_of(LANES) + 2 * BORDER;
        Planes { stride, values: vec![0.0; N * stride * height] }
    }

    fn rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [f32]> {
        self.values.par_chunks_mut(N * self.stride)
    }

    fn height(&self) -> usize {
        self.values.len() / (N * self.stride)
    }

    /// Sixteen pixels from a column that counts the border.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: usize, row: usize) -> [Floats<S>; N] {
        let (mut planes, first) = ([splat(simd, 0.0); N], row * N * self.stride + column);
        for (at, plane) in planes.iter_mut().enumerate() {
            *plane = Floats::from_slice(simd, &self.values[first + at * self.stride..][..LANES]);
        }
        planes
    }
}

/// Light, and its variance.
pub type Signal = Planes<SIGNALS>;

impl Signal {
    #[inline]
    pub fn light(&self, x: usize, y: usize) -> Vector {
        let plane = |at: usize| self.values[(y * SIGNALS + at) * self.stride + BORDER + x];
        Vector::new(plane(0), plane(1), plane(2))
    }
}

/// `row` gives the pixels of each. `steps` are how far apart the taps of each pass are.
pub fn filter<Row: Iterator<Item = Estimate>>(
    size: [usize; 2],
    steps: &[usize],
    strictness: f32,
    row: impl Fn(usize) -> Row + Sync,
) -> Signal {
    let (mut guides, mut signal) = (Planes::<GUIDES>::new(size), Signal::new(size));
    let stride = signal.stride;
    guides.rows_mut().zip(signal.rows_mut()).enumerate().for_each(|(y, (guides, signal))| {
        for (x, pixel) in row(y).take(size[0]).enumerate() {
            let Estimate { light, error, normal, normal_variance, albedo, is_left_out } = pixel;
            let counts = f32::from(!is_left_out);
            let own = [
                normal.x,
                normal.y,
                normal.z,
                albedo.x,
                albedo.y,
                albedo.z,
                normal_variance,
                counts,
            ];
            own.iter()
                .enumerate()
                .for_each(|(at, &value)| guides[at * stride + BORDER + x] = value);
            let own =
                [light.x, light.y, light.z, error.length_squared()].map(|value| value.min(1e15));
            own.iter()
                .enumerate()
                .for_each(|(at, &value)| signal[at * stride + BORDER + x] = value);
        }
    });
    let mut next = Signal::new(size);
    let passes = VARIANCE_STEPS
        .iter()
        .map(|&step| (step, None))
        .chain(steps.iter().map(|&step| (step, Some(strictness))));
    for (step, strictness) in passes {
        let pass = Pass { guides: &guides, signal: &signal, step, strictness };
        next.rows_mut().enumerate().for_each(|(y, row)| pass.run(y, row));
        std::mem::swap(&mut signal, &mut next);
    }
    signal
}

struct Pass<'a> {
    guides: &'a Planes<GUIDES>,
    signal: &'a Planes<SIGNALS>,
    step: usize,
    /// How much a difference in light counts against its variance. `None` only averages the variance.
    strictness: Option<f32>,
}

impl Pass<'_> {
    fn run(&self, y: usize, row: &mut [f32]) {
        dispatch!(simd => self.filter_row(simd, y, row));
    }

    #[simd]
    fn filter_row<S: Simd>(&self, simd: S, y: usize, row: &mut [f32]) {
        let stride = self.signal.stride;
        for x in (BORDER..stride - BORDER).step_by(LANES) {
            let planes = match self.strictness {
                None => self.averaged_variance(simd, x, y),
                Some(strictness) => self.filtered(simd, strictness, x, y),
            };
            for (at, plane) in planes.iter().enumerate() {
                row[at * stride + x..][..LANES].copy_from_slice(&**plane);
            }
        }
    }

    /// The eight around a pixel, each with its weight in the tent where the pixel's own is 1.
    #[inline(always)]
    fn taps(&self, x: usize, y: usize) -> impl Iterator<Item = (usize, usize, f32)> {
        const AROUND: [(isize, isize); 8] =
            [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
        let (step, height) = (self.step as isize, self.signal.height());
        let tap = move |&(across, down): &(isize, isize)| {
            let weight = if across * down == 0 { 0.5 } else { 0.25 };
            (x.wrapping_add_signed(across * step), y.wrapping_add_signed(down * step), weight)
        };
        AROUND.iter().map(tap).filter(move |&(_, row, _)| row < height)
    }

    #[inline(always)]
    fn averaged_variance<S: Simd>(&self, simd: S, x: usize, y: usize) -> [Floats<S>; SIGNALS] {
        let [red, green, blue, own] = self.signal.load(simd, x, y);
        let (mut sum, mut total) = (own, splat(simd, 1.0));
        for (x, y, tent) in self.taps(x, y) {
            let weight = self.guides.load(simd, x, y)[GUIDES - 1] * tent;
            (sum, total) =
                (sum + self.signal.load(simd, x, y)[SIGNALS - 1] * weight, total + weight);
        }
        [red, green, blue, (sum / total).max(own * OWN_VARIANCE_KEPT)]
    }

    #[inline(always)]
    fn filtered<S: Simd>(
        &self,
        simd: S,
        strictness: f32,
        x: usize,
        y: usize,
    ) -> [Floats<S>; SIGNALS] {
        let (own, [red, green, blue, variance]) =
            (self.guides.load(simd, x, y), self.signal.load(simd, x, y));
        let light = Vectors::new(red, green, blue);
        let (mut sum, mut variances, mut total) = (light, variance, splat(simd, 1.0));
        for (x, y, tent) in self.taps(x, y) {
            let (other, signal) = (self.guides.load(simd, x, y), self.signal.load(simd, x, y));
            let theirs = Vectors::among(&signal, 0);
            let turn = (Vectors::among(&own, 0) - Vectors::among(&other, 0)).length_squared();
            let tint = (Vectors::among(&own, 3) - Vectors::among(&other, 3)).length_squared();
            let unlike = (light - theirs).length_squared() * strictness
                / (variance + signal[3] + 1e-16)
                + turn / (NORMAL_TOLERANCE + own[6] + other[6])
                + tint * (1.0 / ALBEDO_TOLERANCE);
            let weight = exp2(-unlike.min(30.0)) * other[7] * tent;
            (sum, total) = (sum + theirs * weight, total + weight);
            variances += signal[3] * weight * weight;
        }
        let Vectors { x, y, z } = sum * (1.0 / total);
        [x, y, z, variances / (total * total) * CANCELLATION]
    }
}
