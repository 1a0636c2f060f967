//! A point of the surface, and fitting its weights and its place at rest while the bones stay as they are.

use arrayvec::ArrayVec;

use super::RIDGE;
use super::bone::Bone;
use super::lanes::{Lanes, Matrices, Vectors, greatest, sum};
use super::weights::{self, CANDIDATES, Gram, Influences};
use crate::math::{Mat3, Vec3};

/// How many bones a point may choose among. One from further away would not follow it between frames.
const NEAREST: usize = 10;
/// Draws a point at rest towards the true surface, which keeps the bind pose smooth.
const HOME_PRIOR: f64 = 3e-3;
/// With a quicker fall or a higher limit, errors swing from round to round.
const EMPHASIS_DECAY: f32 = 0.8;
const MOST_EMPHASIS: f32 = 100.0;

/// A position and a normal, whose length sets how much it counts beside the position.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub position: Vectors,
    pub normal: Vectors,
}

pub struct Point {
    pub rest: [f32; 3],
    pub normal: [f32; 3],
    /// Where it is in the frame that the bind pose starts from.
    home: [f32; 3],
    pub influences: Influences,
    /// The bones that follow it best on their own.
    nearest: Vec<usize>,
    /// Where it should be, by blocks of frames.
    pub samples: Vec<Sample>,
    /// How much each frame counts.
    pub emphasis: Vec<Lanes>,
}

impl Point {
    pub fn new(rest: [f32; 3], normal: [f32; 3], samples: Vec<Sample>) -> Point {
        let (influences, nearest) = (Influences::new(), Vec::new());
        let emphasis = vec![Lanes::ONE; samples.len()];
        Point { rest, normal, home: rest, influences, nearest, samples, emphasis }
    }

    #[inline(always)]
    fn at_rest(&self) -> Sample {
        Sample { position: Vectors::splat(self.rest), normal: Vectors::splat(self.normal) }
    }

    /// From where it should be to where its bones put it.
    pub fn miss(&self, bones: &[Bone], block: usize) -> Sample {
        let (rest, target) = (self.at_rest(), &self.samples[block]);
        let mut miss = Sample::default();
        for &(bone, weight) in self.influences.as_slice() {
            let moved = bones[bone].maps[block].apply(&rest);
            miss.position += (moved.position - target.position) * Lanes::splat(weight);
            miss.normal += (moved.normal - target.normal) * Lanes::splat(weight);
        }
        miss
    }

    /// The length of its miss in each frame.
    pub fn errors(&self, bones: &[Bone]) -> Vec<Lanes> {
        let error = |block: usize| self.miss(bones, block).position.squared().sqrt();
        (0..self.samples.len()).map(error).collect()
    }

    pub fn worst_error(&self, bones: &[Bone]) -> f32 {
        greatest(self.errors(bones).into_iter().fold(Lanes::ZERO, Lanes::max))
    }

    /// The sum of its squared errors if one bone alone moved it.
    pub fn cost_under(&self, bone: &Bone) -> f64 {
        let (rest, mut cost) = (Vectors::splat(self.rest), Lanes::ZERO);
        for (map, target) in bone.maps.iter().zip(&self.samples) {
            cost += (map.linear.times(rest) + map.offset - target.position).squared();
        }
        sum(cost)
    }

    /// The sum of its squared distances from another point.
    pub fn distance(&self, other: &Point) -> f64 {
        let mut squares = Lanes::ZERO;
        for (own, other) in self.samples.iter().zip(&other.samples) {
            squares += (own.position - other.position).squared();
        }
        sum(squares)
    }

    pub fn find_nearest(&mut self, bones: &[Bone]) {
        let mut costs = Vec::from_iter(bones.iter().map(|bone| self.cost_under(bone)).zip(0..));
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.nearest = costs.iter().take(NEAREST).map(|&(_, bone)| bone).collect();
        if self.influences.is_empty() {
            self.influences.push((self.nearest[0], 1.0));
        }
    }

    /// Chooses among its own bones and some of the nearest. Each `round` tries others of those,
    /// and with none it takes no new bone.
    pub fn fit_weights(&mut self, bones: &[Bone], round: Option<usize>) {
        let mut candidates: ArrayVec<usize, CANDIDATES> =
            self.influences.iter().map(|&(bone, _)| bone).collect();
        let others = Vec::from_iter(self.nearest.iter().filter(|bone| !candidates.contains(bone)));
        if let Some(round) = round {
            let count = others.len().min(candidates.remaining_capacity());
            candidates.extend((0..count).map(|at| *others[(round * count + at) % others.len()]));
        }
        let (rest, count) = (self.at_rest(), candidates.len());
        let mut products = [[Lanes::ZERO; CANDIDATES]; CANDIDATES];
        let mut misses = [Sample::default(); CANDIDATES];
        for (block, target) in self.samples.iter().enumerate() {
            let emphasis = self.emphasis[block];
            for (row, &bone) in candidates.iter().enumerate() {
                let moved = bones[bone].maps[block].apply(&rest);
                let (position, normal) =
                    (moved.position - target.position, moved.normal - target.normal);
                let emphasized = position * emphasis;
                for (product, other) in products[row].iter_mut().zip(&misses[..row]) {
                    *product += emphasized.dot(other.position) + normal.dot(other.normal);
                }
                products[row][row] +=
                    emphasized.dot(position) * Lanes::splat(1.0 + RIDGE) + normal.squared();
                misses[row] = Sample { position, normal };
            }
        }
        let mut gram: Gram = [[0.0; CANDIDATES]; CANDIDATES];
        for (row, column) in (0..count).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            gram[row][column] = sum(products[row][column]);
            gram[column][row] = gram[row][column];
        }
        let chosen = weights::solve(&gram, count, self.influences.len());
        self.influences = chosen.iter().map(|&(at, weight)| (candidates[at], weight)).collect();
    }

    /// Moves it at rest to where its bones carry it best.
    pub fn fit_rest(&mut self, bones: &[Bone]) {
        let (mut hessian, mut gradient) = (Matrices::default(), Vectors::default());
        let rest = Vectors::splat(self.rest);
        for (block, target) in self.samples.iter().enumerate() {
            let (mut linear, mut offset) = (Matrices::default(), Vectors::default());
            for &(bone, weight) in self.influences.as_slice() {
                let (map, weight) = (&bones[bone].maps[block], Lanes::splat(weight));
                linear.x += map.linear.x * weight;
                linear.y += map.linear.y * weight;
                linear.z += map.linear.z * weight;
                offset += map.offset * weight;
            }
            let (miss, emphasis) =
                (linear.times(rest) + offset - target.position, self.emphasis[block]);
            gradient += linear.transposed_times(miss) * emphasis;
            hessian.x += linear.transposed_times(linear.x) * emphasis;
            hessian.y += linear.transposed_times(linear.y) * emphasis;
            hessian.z += linear.transposed_times(linear.z) * emphasis;
        }
        let total = |it: Vectors| Vec3::new(sum(it.x), sum(it.y), sum(it.z));
        let hessian = Mat3::from_columns(&[hessian.x, hessian.y, hessian.z].map(total));
        let prior = HOME_PRIOR * hessian.trace();
        let away = Vec3::from([0, 1, 2].map(|axis| f64::from(self.rest[axis] - self.home[axis])));
        if let Some(inverse) = (hessian + Mat3::identity() * prior).try_inverse() {
            let step = inverse * (total(gradient) + away * prior);
            self.rest = [0, 1, 2].map(|axis| self.rest[axis] - step[axis] as f32);
        }
    }

    /// Raises the emphasis of the frames whose errors are above `goal`, and lets that of the others
    /// fall back to 1. This is Lawson's iteration for the least worst error, with a floor.
    pub fn reweight(&mut self, errors: &[Lanes], goal: f32) {
        for (emphasis, error) in self.emphasis.iter_mut().zip(errors) {
            let ratio = *error / Lanes::splat(goal);
            let factor = (ratio * ratio).max(Lanes::splat(EMPHASIS_DECAY));
            *emphasis = (*emphasis * factor).max(Lanes::ONE).min(Lanes::splat(MOST_EMPHASIS));
        }
    }
}
