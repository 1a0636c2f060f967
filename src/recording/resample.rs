//! `time_scale`: frames that lie between steps, from a recording of the steps on either side of each.

use std::io;
use std::ops::{Add, Mul, Sub};

use super::{PointCache, Recording, Samples, Source, channel};
use crate::math::{Pose, Vec3, place, pose, slerp};
use crate::model::{MatterId, Model};

/// One frame, between two recorded steps.
struct Between {
    /// The indices of those in the recording. They are equal for a frame that is at a step.
    samples: [usize; 2],
    share: f64,
    /// The simulated time since the frame before, in frames of a clip with no `time_scale`.
    length: f64,
}

impl Recording {
    /// It has one sample for each of the `recorded` steps. `wanted` has the steps before each frame.
    pub fn resample(&mut self, model: &Model, recorded: &[u64], wanted: &[f64]) -> io::Result<()> {
        let between = |(frame, &steps): (usize, &f64)| Between {
            samples: [steps.floor(), steps.ceil()]
                .map(|step| recorded.partition_point(|&other| other < step as u64)),
            share: steps.fract(),
            length: (steps - wanted[frame.saturating_sub(1)]) / model.clock.steps_per_frame as f64,
        };
        let frames: Vec<Between> = wanted.iter().enumerate().map(between).collect();
        // What happens once a step is taken shows from that step on, and not on the way to it.
        let first_from = |sample: usize| match sample {
            usize::MAX => sample,
            _ => frames.partition_point(|frame| frame.samples[0] < sample),
        };
        for entity in self.entities_mut() {
            let pivot = match entity.source {
                Source::Matter(MatterId::Body(at)) if model.bodies[at].is_dynamic() => {
                    model.bodies[at].inertia.center
                }
                _ => Vec3::zeros(),
            };
            *entity = entity.map(|name, samples| resampled(name, samples, &frames, pivot))?;
            entity.lifetime = first_from(entity.lifetime.start)..first_from(entity.lifetime.end);
        }
        self.frames = frames.len();
        Ok(())
    }
}

fn resampled(
    name: &str,
    samples: &Samples,
    frames: &[Between],
    pivot: Vec3,
) -> io::Result<Samples> {
    Ok(match samples {
        Samples::Vectors(sums) if name == channel::IMPULSE.name => {
            Samples::Vectors(regrouped(sums, frames))
        }
        // Each sample is an impulse over the length of an ordinary frame, whatever time it covers.
        Samples::Vectors(sums) if name == channel::CONTACT_FORCE.name => {
            let mean = |(sum, frame): (Vec3, &Between)| match frame.length > 0.0 {
                true => sum / frame.length,
                false => sum,
            };
            Samples::Vectors(regrouped(sums, frames).into_iter().zip(frames).map(mean).collect())
        }
        Samples::Vectors(vectors) => Samples::Vectors(blended(vectors, frames, lerp)),
        Samples::Numbers(numbers) => Samples::Numbers(blended(numbers, frames, lerp)),
        Samples::Counts(counts) => Samples::Counts(blended(counts, frames, |count, _, _| count)),
        Samples::Coordinates(rows) => Samples::Coordinates(blended(rows, frames, |a, b, share| {
            std::array::from_fn(|at| lerp(a[at], b[at], share))
        })),
        Samples::Poses(poses) => Samples::Poses(blended(poses, frames, |a: Pose, b, share| {
            let rotation = slerp(a.rotation, b.rotation, share);
            pose(lerp(place(&a, pivot), place(&b, pivot), share) - rotation * pivot, rotation)
        })),
        Samples::Points(cache) => Samples::Points(points(cache, frames)?),
    })
}

fn lerp<T>(from: T, to: T, share: f64) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    from + (to - from) * share
}

/// What has not changed keeps its bits, so that it needs no keyframes.
fn blended<T: Copy + PartialEq>(
    series: &[T],
    frames: &[Between],
    mix: impl Fn(T, T, f64) -> T,
) -> Vec<T> {
    let each = |frame: &Between| {
        let [from, to] = frame.samples.map(|at| series[at]);
        if from == to { from } else { mix(from, to, frame.share) }
    };
    frames.iter().map(each).collect()
}

/// Sums over the time since the sample before, as sums over the time since the frame before.
fn regrouped(sums: &[Vec3], frames: &[Between]) -> Vec<Vec3> {
    let running = sums.iter().scan(Vec3::zeros(), |total, sum| {
        *total += sum;
        Some(*total)
    });
    let mut last = Vec3::zeros();
    let totals = blended(&Vec::from_iter(running), frames, lerp);
    totals.into_iter().map(|total| total - std::mem::replace(&mut last, total)).collect()
}

fn points(cache: &PointCache, frames: &[Between]) -> io::Result<PointCache> {
    let mut blended = PointCache::new(cache.count(), frames.len(), cache.is_on_disk())?;
    for &Between { samples: [from, to], share, .. } in frames {
        let (from, to, share) = (cache.get(from)?, cache.get(to)?, share as f32);
        blended.push(|points| {
            for (point, (from, to)) in points.iter_mut().zip(from.iter().zip(to.iter())) {
                // One that dies within the step stays where it last was.
                *point = match to[0].is_nan() {
                    true => *from,
                    false => [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * share),
                };
            }
        })?;
    }
    Ok(blended)
}
