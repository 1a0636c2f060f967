//! Rigid bodies' states frame by frame, from a recording that holds them body by body.

use std::ops::Range;

use crate::math::wxyz;
use crate::recording::BodyState;

/// So many stay in the processor's cache while they are filled in.
const NUMBERS_IN_A_TILE: usize = 1 << 16;
/// With fewer, each body's states would be fetched from memory in scraps.
const LEAST_FRAMES_IN_A_TILE: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    Position,
    Orientation,
    Velocity,
    AngularVelocity,
}

impl Part {
    pub fn width(self) -> usize {
        if matches!(self, Part::Orientation) { 4 } else { 3 }
    }
}

/// One part of every body's state in every frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct States<'a> {
    pub bodies: &'a [Vec<BodyState>],
    pub frames: usize,
    pub part: Part,
}

impl States<'_> {
    /// Its numbers, some frames at a time, so that no second copy of the whole is made.
    pub fn tiles(self) -> impl Iterator<Item = Vec<f64>> {
        let in_a_frame = self.bodies.len() * self.part.width();
        let length = (NUMBERS_IN_A_TILE / in_a_frame.max(1)).max(LEAST_FRAMES_IN_A_TILE);
        (0..self.frames).step_by(length).map(move |first| {
            let frames = first..self.frames.min(first + length);
            match self.part {
                Part::Position => self.tile(frames, |own| own.pose.translation.vector.into()),
                Part::Orientation => self.tile(frames, |own| wxyz(&own.pose.rotation)),
                Part::Velocity => self.tile(frames, |own| own.velocity.into()),
                Part::AngularVelocity => self.tile(frames, |own| own.angular_velocity.into()),
            }
        })
    }

    fn tile<const N: usize>(
        self,
        frames: Range<usize>,
        part: impl Fn(&BodyState) -> [f64; N],
    ) -> Vec<f64> {
        let mut rows = vec![[0.0; N]; frames.len() * self.bodies.len()];
        for (at, states) in self.bodies.iter().enumerate() {
            for (frame, state) in states[frames.clone()].iter().enumerate() {
                rows[frame * self.bodies.len() + at] = part(state);
            }
        }
        rows.into_flattened()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Pose, Vec3};

    #[test]
    fn tiles_join_up_frame_by_frame() {
        let (count, frames) = (700, 100);
        let state = |body: usize, frame: usize| BodyState {
            pose: Pose::identity(),
            velocity: Vec3::new(frame as f64, body as f64, 1.0),
            angular_velocity: Vec3::zeros(),
        };
        let bodies: Vec<Vec<_>> =
            (0..count).map(|body| (0..frames).map(|frame| state(body, frame)).collect()).collect();
        let states = States { bodies: &bodies, frames, part: Part::Velocity };
        let expected = (0..frames * count).flat_map(|at| [at / count, at % count, 1]);
        assert_eq!(states.tiles().count(), 4);
        assert!(states.tiles().flatten().eq(expected.map(|number| number as f64)));
    }
}
