//! Animation clips, as channels of keyframes on nodes.

use super::ImportedScene;
use crate::math::{Mat4, Vec3, smoothstep};

/// A transform at some times. Empty if it never changes.
pub type TransformSamples = Vec<(f64, Mat4)>;

/// How the file's own unit of time, USD's time code, maps to seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timeline {
    pub start_code: f64,
    pub codes_per_second: f64,
    /// The length of the authored time range.
    pub seconds: Option<f64>,
}

impl Default for Timeline {
    fn default() -> Timeline {
        Timeline { start_code: 0.0, codes_per_second: 1.0, seconds: None }
    }
}

#[derive(Debug, PartialEq)]
pub struct AnimationClip {
    pub name: String,
    /// In the order of their nodes.
    pub channels: Vec<Channel>,
}

#[derive(Debug, PartialEq)]
pub struct Channel {
    pub node: usize,
    pub interpolation: Interpolation,
    pub times: Vec<f64>,
    pub keyframes: Keyframes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each time has three keyframes: the tangent in, the value and the tangent out.
    CubicSpline,
}

#[derive(Debug, PartialEq)]
pub enum Keyframes {
    Translation(Vec<Vec3>),
    /// As w, x, y and z. They are not normalized, since some may be tangents.
    Rotation(Vec<[f64; 4]>),
    Scale(Vec<Vec3>),
    /// One weight for each morph target.
    MorphWeights(Vec<Vec<f64>>),
    /// From the node to the world, with its ancestors' motion in it.
    WorldTransform(Vec<Mat4>),
    /// A point cache: all the points of the node's mesh, in the order of its file.
    Points(Vec<Vec<Vec3>>),
}

impl AnimationClip {
    pub fn channels_of(&self, node: usize) -> &[Channel] {
        let [first, end] =
            [node, node + 1].map(|at| self.channels.partition_point(|channel| channel.node < at));
        &self.channels[first..end]
    }
}

impl Channel {
    /// The keyframes on either side of a time, and the share of the way between them. It holds outside its times.
    pub fn interval(&self, time: f64) -> ([usize; 2], f64) {
        let next = self.times.partition_point(|&key| key <= time);
        let ends = [next.saturating_sub(1), next.min(self.times.len() - 1)];
        let length = self.times[ends[1]] - self.times[ends[0]];
        let is_held = length <= 0.0 || self.interpolation == Interpolation::Step;
        (ends, if is_held { 0.0 } else { (time - self.times[ends[0]]) / length })
    }

    /// Its value at a time is the sum of these keyframes, each times its weight.
    pub fn weights(&self, time: f64) -> [(usize, f64); 4] {
        let ([from, to], share) = self.interval(time);
        if self.interpolation != Interpolation::CubicSpline {
            return [(from, 1.0 - share), (to, share), (from, 0.0), (to, 0.0)];
        }
        // Hermite's basis. The tangents are per second.
        let (length, rest) = (self.times[to] - self.times[from], 1.0 - share);
        [
            (3 * from + 1, 1.0 - smoothstep(share)),
            (3 * to + 1, smoothstep(share)),
            (3 * from + 2, length * share * rest * rest),
            (3 * to, -length * share * share * rest),
        ]
    }

    /// Whether its value ever changes.
    pub fn varies(&self) -> bool {
        fn differ<T: PartialEq>(keys: &[T]) -> bool {
            keys.iter().any(|key| *key != keys[0])
        }
        match &self.keyframes {
            Keyframes::Translation(keys) | Keyframes::Scale(keys) => differ(keys),
            Keyframes::Rotation(keys) => differ(keys),
            Keyframes::MorphWeights(keys) => differ(keys),
            Keyframes::WorldTransform(keys) => differ(keys),
            Keyframes::Points(keys) => differ(keys),
        }
    }

    /// Whether it changes the shape of its node's mesh, and not where the node is.
    pub fn deforms(&self) -> bool {
        matches!(self.keyframes, Keyframes::MorphWeights(_) | Keyframes::Points(_))
    }
}

impl ImportedScene {
    /// The world transform that gives a node's shapes their size: the one at rest, or for a node
    /// that grows from nothing its largest.
    pub fn sized_world(&self, node: usize) -> Mat4 {
        let (rest, size) = (self.nodes[node].world, |world: &Mat4| world.determinant().abs());
        if size(&rest) > 0.0 {
            return rest;
        }
        let samples = self.world_samples(node).into_iter().map(|(_, world)| world);
        samples.fold(rest, |a, b| if size(&b) > size(&a) { b } else { a })
    }

    /// A node's sampled world transform in the first clip.
    pub fn world_samples(&self, node: usize) -> TransformSamples {
        let channels = self.clips.first().map_or(&[][..], |clip| clip.channels_of(node));
        let samples = channels.iter().find_map(|channel| {
            let Keyframes::WorldTransform(worlds) = &channel.keyframes else { return None };
            Some(channel.times.iter().copied().zip(worlds.iter().copied()).collect())
        });
        samples.unwrap_or_default()
    }
}
