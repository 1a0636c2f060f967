//! The same channel of many entities frame by frame, from a recording that holds them entity by entity.

use std::ops::Range;

use crate::math::{Pose, Vec3, wxyz};

/// So many stay in the processor's cache while they are filled in.
const NUMBERS_IN_A_TILE: usize = 1 << 16;
/// With fewer, each entity's samples would be fetched from memory in scraps.
const MIN_FRAMES_IN_A_TILE: usize = 8;

/// Each case has a channel for each entity.
#[derive(Clone, Debug)]
pub enum Transposed<'a> {
    Positions(Vec<&'a [Pose]>),
    Orientations(Vec<&'a [Pose]>),
    Vectors(Vec<&'a [Vec3]>),
    Coordinates(Vec<&'a [[f64; 6]]>),
}

impl Transposed<'_> {
    pub(super) fn shape(&self, frames: usize) -> [usize; 3] {
        match self {
            Transposed::Positions(channels) => [frames, channels.len(), 3],
            Transposed::Orientations(channels) => [frames, channels.len(), 4],
            Transposed::Vectors(channels) => [frames, channels.len(), 3],
            Transposed::Coordinates(channels) => [frames, channels.len(), 6],
        }
    }

    /// Its numbers, some frames at a time, so that no second copy of the whole is made.
    pub fn tiles(&self, frames: usize) -> impl Iterator<Item = Vec<f64>> {
        let in_a_frame: usize = self.shape(1).iter().product();
        let length = (NUMBERS_IN_A_TILE / in_a_frame.max(1)).max(MIN_FRAMES_IN_A_TILE);
        (0..frames).step_by(length).map(move |first| {
            let frames = first..frames.min(first + length);
            match self {
                Transposed::Positions(all) => {
                    tile(all, frames, |pose| pose.translation.vector.into())
                }
                Transposed::Orientations(all) => tile(all, frames, |pose| wxyz(&pose.rotation)),
                Transposed::Vectors(all) => tile(all, frames, |&vector| vector.into()),
                Transposed::Coordinates(all) => tile(all, frames, |&row| row),
            }
        })
    }
}

fn tile<T, const N: usize>(
    channels: &[&[T]],
    frames: Range<usize>,
    numbers: impl Fn(&T) -> [f64; N],
) -> Vec<f64> {
    let mut rows = vec![[0.0; N]; frames.len() * channels.len()];
    for (at, samples) in channels.iter().enumerate() {
        for (frame, sample) in samples[frames.clone()].iter().enumerate() {
            rows[frame * channels.len() + at] = numbers(sample);
        }
    }
    rows.into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_join_up_frame_by_frame() {
        let (count, frames) = (700, 100);
        let channel = |entity: usize| {
            (0..frames).map(move |frame| Vec3::new(frame as f64, entity as f64, 1.0))
        };
        let channels: Vec<Vec<Vec3>> = (0..count).map(|entity| channel(entity).collect()).collect();
        let transposed = Transposed::Vectors(channels.iter().map(Vec::as_slice).collect());
        let expected = (0..frames * count).flat_map(|at| [at / count, at % count, 1]);
        assert_eq!(transposed.tiles(frames).count(), 4);
        assert!(transposed.tiles(frames).flatten().eq(expected.map(|number| number as f64)));
    }
}
