//! Animation clips, as channels of keyframes on nodes.

use super::ImportedScene;
use crate::math::{Mat4, Vec3};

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
        let channels = self.clips.first().map_or(&[][..], |clip| &clip.channels);
        let first = channels.partition_point(|channel| channel.node < node);
        let mut of_node = channels[first..].iter().take_while(|channel| channel.node == node);
        let samples = of_node.find_map(|channel| {
            let Keyframes::WorldTransform(worlds) = &channel.keyframes else { return None };
            Some(channel.times.iter().copied().zip(worlds.iter().copied()).collect())
        });
        samples.unwrap_or_default()
    }
}
