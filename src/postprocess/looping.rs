//! `loop`: the last frames fade into those that led up to frame 0, so the clip runs on into itself.
//!
//! Where the warm-up is shorter than the fade, its first frame stands in for the earlier ones.

use std::io;

use nalgebra::{Quaternion, Vector4};

use crate::math::{Pose, Rotation, Vec3, pose};
use crate::model::Clock;
use crate::recording::{PointCache, Recording, Samples};

/// The loop of a recording that still begins with its lead-in.
pub(super) fn looped(recording: &Recording, clock: &Clock) -> io::Result<Recording> {
    let lead_in = clock.lead_in();
    let fade = CrossFade::new(recording.frames - lead_in, lead_in, clock);
    let mut looped = Recording::default();
    (looped.frames, looped.triggered_events) = (fade.0.len(), recording.triggered_events.clone());
    for entity in recording.entities() {
        looped.insert(entity.map(|_, samples| fade.samples(samples))?).shift_lifetime(lead_in);
    }
    Ok(looped)
}

/// For each frame of the loop: its recorded frame, the one that it fades into, and how far.
pub(super) struct CrossFade(Vec<(usize, usize, f64)>);

impl CrossFade {
    /// `lead_in` frames are recorded before the `frames` of the clip.
    pub fn new(frames: usize, lead_in: usize, clock: &Clock) -> CrossFade {
        let length = clock.looped.min(frames - 1).max(1) as f64;
        let each = |frame: usize| {
            let left = frames - 1 - frame;
            let share = (1.0 - left as f64 / length).max(0.0);
            (lead_in + frame, lead_in.saturating_sub(left), share * share * (3.0 - 2.0 * share))
        };
        CrossFade((0..frames).map(each).collect())
    }

    fn samples(&self, samples: &Samples) -> io::Result<Samples> {
        let lerp = |a: &f64, b: &f64, share: f64| a + (b - a) * share;
        Ok(match samples {
            Samples::Poses(poses) => Samples::Poses(self.poses(poses)),
            Samples::Vectors(vectors) => Samples::Vectors(self.blend(vectors, Vec3::lerp)),
            Samples::Numbers(numbers) => Samples::Numbers(self.blend(numbers, lerp)),
            Samples::Counts(counts) => Samples::Counts(self.blend(counts, |count, _, _| *count)),
            Samples::Coordinates(rows) => {
                Samples::Coordinates(self.blend(rows, |a, b, share| {
                    std::array::from_fn(|at| lerp(&a[at], &b[at], share))
                }))
            }
            Samples::Points(cache) => Samples::Points(self.points(cache)?),
        })
    }

    fn blend<T>(&self, series: &[T], mix: impl Fn(&T, &T, f64) -> T) -> Vec<T> {
        self.0.iter().map(|&(from, to, share)| mix(&series[from], &series[to], share)).collect()
    }

    pub fn poses(&self, series: &[Pose]) -> Vec<Pose> {
        // Each of the two turns keeps its sign from frame to frame, so that the mix never jumps
        // from one way round to the other.
        let mut last: [Vector4<f64>; 2] = [Vector4::w(); 2];
        let mix = |&(from, to, share): &(usize, usize, f64)| {
            let near = |at: usize, other: Vector4<f64>| {
                series[at].rotation.coords * series[at].rotation.coords.dot(&other).signum()
            };
            last[0] = near(from, last[0]);
            last[1] = near(to, last[usize::from(share > 0.0)]);
            let turn = Rotation::try_new(Quaternion::from(last[0].lerp(&last[1], share)), 1e-9);
            let [start, end] = [from, to].map(|at| series[at].translation.vector);
            if share == 0.0 {
                series[from]
            } else {
                pose(start.lerp(&end, share), turn.unwrap_or(series[from].rotation))
            }
        };
        self.0.iter().map(mix).collect()
    }

    fn points(&self, cache: &PointCache) -> io::Result<PointCache> {
        let mut blended = PointCache::new(cache.count(), self.0.len(), cache.is_on_disk())?;
        for &(from, to, share) in &self.0 {
            let (from, to, share) = (cache.get(from)?, cache.get(to)?, share as f32);
            blended.push(|points| {
                for (point, (from, to)) in points.iter_mut().zip(from.iter().zip(to.iter())) {
                    *point = match from[0].is_nan() || to[0].is_nan() {
                        true => *if share < 0.5 { from } else { to },
                        false => {
                            [0, 1, 2].map(|axis| from[axis] * (1.0 - share) + to[axis] * share)
                        }
                    };
                }
            })?;
        }
        Ok(blended)
    }
}
