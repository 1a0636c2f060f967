//! Skinning decomposition: bones and weights whose linear blend follows a mesh's vertices.
//!
//! As in Le and Deng (2012), points are clustered by their motion, and then bones and weights are
//! fitted in turn by least squares. Here a bone may also scale, the bind pose is fitted too, normals
//! count a little, and the squares are reweighted to bring the worst error down. The constants were
//! chosen by the worst error on `samples/flag.yaml`, and checked on the other soft samples.

mod bone;
mod clusters;
mod lanes;
mod point;
mod sampling;
#[cfg(test)]
mod tests;
mod weights;

use rayon::prelude::*;

use crate::math::{Pose, Vec3, pose, rotation_of};
use bone::Bone;
use lanes::{BLOCK, Lanes, Vectors, greatest, sum};
use point::{Point, Sample};
pub(super) use sampling::{Frame, Surface};
pub(super) use weights::{INFLUENCES, Influences};

/// How much the miss of each bone alone counts, beside that of the blend. Without it bones stray
/// and cancel each other, which holds in the frames but not between them.
const RIDGE: f32 = 0.003;
/// A normal counts as a lever of this share of a bone's width.
const LEVER: f64 = 0.065;
/// An error of this share of the body's size is none.
const EXACT: f64 = 2e-5;
/// After each stage the points that were left out are fitted, and the worst are taken in.
const STAGES: usize = 5;
const ROUNDS_PER_STAGE: usize = 24;
/// The first rounds are plain least squares.
const PLAIN_ROUNDS: usize = 10;
/// How often all bones are improved in a round.
const SWEEPS: usize = 2;
/// Errors are pressed down to this share of the least worst one yet, but not below that many times
/// the mean, which cannot be reached.
const GOAL_OF_WORST: f32 = 0.6;
const GOAL_OF_MEAN: f32 = 2.4;
/// Bones are fitted to this many points, or so many for each bone, so that a fine mesh costs little more.
const FITTED_POINTS: usize = 1200;
const POINTS_PER_BONE: usize = 24;
/// How many rounds a point gets that the bones were not fitted to.
const FOLLOWING_ROUNDS: usize = 3;

pub(super) struct Skinning {
    pub bones: Vec<BoneMotion>,
    pub vertices: Vec<BoundVertex>,
}

pub(super) struct BoneMotion {
    pub bind_pose: Pose,
    /// One for each frame.
    pub keys: Vec<Key>,
}

/// A node's transform, as glTF has it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub translation: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

/// In the bind pose.
pub(super) struct BoundVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub influences: Influences,
}

/// With at most `most_bones`, and fewer if those already follow the surface exactly.
pub(super) fn decompose(surface: &Surface, most_bones: usize) -> Skinning {
    let (firsts, point_of) = surface.welded();
    let bind_frame = &surface.frames[surface.flattest_frame()];
    let (centre, size) = sampling::centre_and_size(&bind_frame[0]);
    let lever = (LEVER * size / (most_bones as f64).sqrt()) as f32;
    let enough = (EXACT * size) as f32 + surface.rounding();
    let count = FITTED_POINTS.max(POINTS_PER_BONE * most_bones);
    let mut order = sampling::spread_first(&firsts, &bind_frame[0], count);
    let point = |&at: &usize| point(surface, bind_frame, firsts[at], centre, lever);
    let mut points: Vec<Point> = order.iter().map(point).collect();
    let bones = crate::threads::in_a_pool(|| {
        let count = count.min(points.len());
        let bones = clusters::split(&mut points[..count], most_bones, enough);
        fit(bones, &mut points, &mut order, count, enough)
    });

    let mut place = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &point)| place[point] = at);
    let is_used =
        |bone: &usize| points.iter().flat_map(|it| &it.influences).any(|it| it.0 == *bone);
    let used = Vec::from_iter((0..bones.len()).filter(is_used));
    let moved_back = |position: [f32; 3]| [0, 1, 2].map(|axis| position[axis] + centre[axis]);
    let vertex = |(&point, &normal): (&usize, &[f32; 3])| {
        let point = &points[place[point]];
        let renumbered =
            |&(bone, weight): &(usize, f32)| (used.partition_point(|&it| it < bone), weight);
        let influences = point.influences.iter().map(renumbered).collect();
        BoundVertex { position: moved_back(point.rest), normal, influences }
    };
    let motion = |bone: &Bone| {
        let keys = (0..surface.frames.len()).map(|frame| bone.key(frame));
        BoneMotion {
            bind_pose: pose(
                bone.origin + Vec3::from(centre.map(f64::from)),
                rotation_of(bone.axes),
            ),
            keys: keys.map(|key| Key { translation: moved_back(key.translation), ..key }).collect(),
        }
    };
    Skinning {
        bones: used.iter().map(|&at| motion(&bones[at])).collect(),
        vertices: point_of.iter().zip(&bind_frame[1]).map(vertex).collect(),
    }
}

/// One vertex through the clip, about `centre`. The last frame fills up the last block.
fn point(surface: &Surface, bind: &Frame, vertex: usize, centre: [f32; 3], lever: f32) -> Point {
    let position = |frame: &Frame| [0, 1, 2].map(|axis| frame[0][vertex][axis] - centre[axis]);
    let normal = |frame: &Frame| frame[1][vertex].map(|part| part * lever);
    let sample = |block: &[Frame]| {
        let frames: [&Frame; BLOCK] = std::array::from_fn(|at| &block[at.min(block.len() - 1)]);
        Sample {
            position: Vectors::from_lanes(frames.map(position)),
            normal: Vectors::from_lanes(frames.map(normal)),
        }
    };
    Point::new(position(bind), normal(bind), surface.frames.chunks(BLOCK).map(sample).collect())
}

/// Fits the bones to the first `count` points, and lets the others follow. It reorders `points`,
/// and `labels` with them.
fn fit(
    mut bones: Vec<Bone>,
    points: &mut [Point],
    labels: &mut [usize],
    mut count: usize,
    enough: f32,
) -> Vec<Bone> {
    let intake = count / 6;
    for stage in 0..STAGES {
        let (fitted, others) = points.split_at_mut(count);
        let worst = refine(&mut bones, fitted, stage, enough);
        let errors: Vec<f32> =
            others.par_iter_mut().map(|point| follow(point, &bones, worst.max(enough))).collect();
        let mut missed = Vec::from_iter((0..errors.len()).filter(|&at| errors[at] > enough));
        if missed.is_empty() && worst <= enough {
            break;
        }
        missed.sort_by(|&a, &b| errors[b].total_cmp(&errors[a]));
        missed.truncate(intake);
        missed.sort_unstable();
        for (to, from) in missed.iter().enumerate() {
            points.swap(count + to, count + from);
            labels.swap(count + to, count + from);
        }
        count += missed.len();
    }
    bones
}

/// One stage. It leaves the state that had the least worst error, and gives that error.
fn refine(bones: &mut Vec<Bone>, points: &mut [Point], stage: usize, enough: f32) -> f32 {
    let bindings =
        |points: &[Point]| Vec::from_iter(points.iter().map(|it| (it.rest, it.influences.clone())));
    let mut least = points.iter().map(|point| point.worst_error(bones)).fold(0.0, f32::max);
    let mut best = (bones.clone(), bindings(points));
    for round in stage * ROUNDS_PER_STAGE..(stage + 1) * ROUNDS_PER_STAGE {
        if least <= enough {
            break;
        }
        // A point that changes its bones upsets its neighbours, so in the last stage none does.
        let choice = (stage + 1 < STAGES).then_some(round);
        points.par_iter_mut().for_each(|point| {
            if round.is_multiple_of(ROUNDS_PER_STAGE / 2) {
                point.find_nearest(bones);
            }
            point.fit_weights(bones, choice);
            point.fit_rest(bones);
        });
        bone::fit(bones, points, SWEEPS);
        let errors: Vec<Vec<Lanes>> = points.par_iter().map(|point| point.errors(bones)).collect();
        let all = || errors.iter().flatten().copied();
        let mean = (all().map(sum).sum::<f64>() / (BLOCK * all().count()) as f64) as f32;
        if !mean.is_finite() {
            break;
        }
        let worst = greatest(all().fold(Lanes::ZERO, Lanes::max));
        if worst < least {
            (least, best) = (worst, (bones.clone(), bindings(points)));
        }
        if round >= PLAIN_ROUNDS {
            let goal = (GOAL_OF_WORST * least).max(GOAL_OF_MEAN * mean).max(enough);
            points.iter_mut().zip(&errors).for_each(|(point, errors)| point.reweight(errors, goal));
        }
    }
    *bones = best.0;
    for (point, binding) in points.iter_mut().zip(best.1) {
        (point.rest, point.influences) = binding;
    }
    least
}

/// Binds a point to bones that stay as they are, and gives its worst error.
fn follow(point: &mut Point, bones: &[Bone], goal: f32) -> f32 {
    point.find_nearest(bones);
    let (mut least, mut best) = (point.worst_error(bones), (point.rest, point.influences.clone()));
    for round in 0..4 * FOLLOWING_ROUNDS {
        if round >= FOLLOWING_ROUNDS && least <= goal {
            break;
        }
        point.fit_weights(bones, Some(round));
        point.fit_rest(bones);
        let errors = point.errors(bones);
        let worst = greatest(errors.iter().copied().fold(Lanes::ZERO, Lanes::max));
        // Within the goal the later fit is kept, since it matches its neighbours better.
        if worst < least.max(goal) {
            (least, best) = (worst, (point.rest, point.influences.clone()));
        }
        point.reweight(&errors, goal);
    }
    (point.rest, point.influences) = best;
    least
}
