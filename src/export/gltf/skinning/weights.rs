//! The best weights of one point: at most four, none negative, and with a sum of one.
//!
//! As they sum to one, the point's miss is the weighted sum of the misses that each bone would
//! have alone. Its square is then `w' G w`, where `G` is the Gram matrix of those.

use arrayvec::ArrayVec;

/// What one `JOINTS_0` holds, and so what every player reads.
pub const INFLUENCES: usize = 4;
/// How many bones are weighed against each other at a time.
pub const CANDIDATES: usize = 8;
/// A smaller weight moves nothing, and would be lost in 16 bits.
const LEAST_WEIGHT: f64 = 1e-4;

pub type Gram = [[f64; CANDIDATES]; CANDIDATES];
/// Bones with their weights.
pub type Influences = ArrayVec<(usize, f32), INFLUENCES>;

/// One more than may stay, while a candidate is tried.
const TRIED: usize = INFLUENCES + 1;

#[derive(Clone, Copy)]
struct Blend {
    bones: [usize; TRIED],
    weights: [f64; TRIED],
    count: usize,
    cost: f64,
}

/// Starts from the first `current` of `count` candidates, and tries each of the others with them.
pub fn solve(gram: &Gram, count: usize, current: usize) -> Influences {
    let mut best = blend(gram, std::array::from_fn(|at| at), current);
    for candidate in (current..count).chain(0..current) {
        let (bones, row) = (&best.bones[..best.count], &gram[candidate]);
        let slope: f64 = bones.iter().zip(&best.weights).map(|(&bone, it)| row[bone] * it).sum();
        if slope < best.cost && !bones.contains(&candidate) {
            let mut bones = best.bones;
            bones[best.count] = candidate;
            let tried = blend(gram, bones, best.count + 1);
            best = if tried.cost < best.cost { tried } else { best };
        }
    }
    (0..best.count).map(|at| (best.bones[at], best.weights[at] as f32)).collect()
}

/// The best blend of these bones, less the lightest for as long as it breaks a limit.
fn blend(gram: &Gram, mut bones: [usize; TRIED], mut count: usize) -> Blend {
    while count > 1 {
        let mut lightest = count - 1;
        if let Some(mut weights) = unconstrained(gram, &bones[..count]) {
            let cost = 1.0 / weights[..count].iter().sum::<f64>();
            weights.iter_mut().for_each(|weight| *weight *= cost);
            lightest = (0..count).fold(0, |a, b| if weights[b] < weights[a] { b } else { a });
            if count <= INFLUENCES && weights[lightest] >= LEAST_WEIGHT {
                return Blend { bones, weights, count, cost };
            }
        }
        count -= 1;
        bones[lightest] = bones[count];
    }
    Blend { bones, weights: [1.0; TRIED], count, cost: gram[bones[0]][bones[0]] }
}

/// Solves `G w = 1` for some bones by elimination. `None` if that is singular.
fn unconstrained(gram: &Gram, bones: &[usize]) -> Option<[f64; TRIED]> {
    let (count, mut rows, mut right) = (bones.len(), [[0.0; TRIED]; TRIED], [1.0; TRIED]);
    for (row, &bone) in rows.iter_mut().zip(bones) {
        row.iter_mut().zip(bones).for_each(|(entry, &other)| *entry = gram[bone][other]);
    }
    for pivot in 0..count {
        let above = rows[pivot];
        if above[pivot] <= 0.0 {
            return None;
        }
        for row in (0..count).filter(|&row| row != pivot) {
            let factor = rows[row][pivot] / above[pivot];
            rows[row].iter_mut().zip(&above).for_each(|(entry, above)| *entry -= factor * above);
            right[row] -= factor * right[pivot];
        }
    }
    (0..count).for_each(|at| right[at] /= rows[at][at]);
    Some(right)
}
