//! The one animation that everything plays in.

use std::collections::HashMap;
use std::ops::Range;

use gltf::json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf::json::scene::UnitQuaternion;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Animation, Index, Node};

use super::document::{Document, Quantization};
use super::key_reduction;
use crate::animated::Clock;
use crate::math::Pose;

/// A list of times of its own takes this many bytes of JSON.
const TIMES_OVERHEAD: usize = 160;
/// Quantized positions are multiples of this, in metres. It leaves their last bits zero.
const GRID: f32 = 1.0 / 16384.0;

pub(super) struct AnimationBuilder {
    clock: Clock,
    quantizes: bool,
    /// Each list of frames that something is keyed on, as its [`runs`].
    known_times: HashMap<Vec<Range<usize>>, Index<Accessor>>,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

impl AnimationBuilder {
    pub fn new(clock: Clock, quantizes: bool) -> AnimationBuilder {
        AnimationBuilder {
            clock,
            quantizes,
            known_times: HashMap::new(),
            channels: Vec::new(),
            samplers: Vec::new(),
        }
    }

    /// Key times for frames, which may be fractional.
    pub fn times(
        &self,
        document: &mut Document,
        frames: impl Iterator<Item = f64>,
    ) -> Index<Accessor> {
        let times: Vec<[f32; 1]> = frames.map(|frame| [(frame / self.clock.fps) as f32]).collect();
        document.bounded(&times, None)
    }

    pub fn add(
        &mut self,
        node: Index<Node>,
        path: Property,
        interpolation: Interpolation,
        keys: [Index<Accessor>; 2],
    ) {
        let [input, output] = keys;
        let interpolation = Valid(interpolation);
        let sampler = Sampler { input, output, interpolation, extensions: None, extras: None };
        let target = Target { node, path: Valid(path), extensions: None, extras: None };
        let sampler = Index::push(&mut self.samplers, sampler);
        self.channels.push(Channel { sampler, target, extensions: None, extras: None });
    }

    /// Keys one value a frame, unless it never changes.
    pub fn key<const N: usize>(
        &mut self,
        document: &mut Document,
        node: Index<Node>,
        path: Property,
        values: &[[f32; N]],
    ) {
        self.key_within(document, node, path, values, 0.0);
    }

    /// The same, less the keys that playing between the others gives within `tolerance`.
    fn key_within<const N: usize>(
        &mut self,
        document: &mut Document,
        node: Index<Node>,
        path: Property,
        values: &[[f32; N]],
        tolerance: f32,
    ) {
        if values.iter().all(|value| *value == values[0]) {
            return;
        }
        let error = |ends: [usize; 2], frame: usize| {
            let (share, ends) = (key_reduction::share(ends, frame), ends.map(|end| &values[end]));
            match ends.map(|end| end.first_chunk()) {
                [Some(a), Some(b)] => {
                    key_reduction::angle([a, b], share, values[frame].first_chunk().unwrap_or(a))
                }
                _ => key_reduction::distance(ends, share, &values[frame]),
            }
        };
        let is_held = |&at: &usize| {
            at > 0
                && values
                    .get(at - 1..at + 2)
                    .is_some_and(|around| around[0] == around[1] && around[1] == around[2])
        };
        let mut frames: Vec<usize> = match tolerance > 0.0 {
            true => key_reduction::kept(values.len(), tolerance, error),
            false => (0..values.len()).filter(|at| !is_held(at)).collect(),
        };
        let saved = 4 * N * (values.len() - frames.len());
        if saved < 4 * frames.len() + TIMES_OVERHEAD
            && !self.known_times.contains_key(&runs(&frames))
        {
            frames = (0..values.len()).collect();
        }
        let keys: Vec<[f32; N]> = frames.iter().map(|&frame| values[frame]).collect();
        let runs = runs(&frames);
        let known = self.known_times.get(&runs).copied();
        let times =
            known.unwrap_or_else(|| self.times(document, frames.iter().map(|&frame| frame as f64)));
        self.known_times.insert(runs, times);
        let keys = match path {
            Property::Rotation if self.quantizes => {
                document.packed(&keys, Quantization::UnitShort, None)
            }
            Property::Translation if self.quantizes => {
                let rounded = keys.iter().map(|key| key.map(|part| (part / GRID).round() * GRID));
                document.floats(&rounded.collect::<Vec<_>>(), None)
            }
            _ => document.floats(&keys, None),
        };
        self.add(node, path, Interpolation::Linear, [times, keys]);
    }

    pub fn translate(
        &mut self,
        document: &mut Document,
        node: Index<Node>,
        positions: &[[f32; 3]],
        tolerance: f64,
    ) {
        document.node(node).translation = Some(positions[0]).filter(|start| *start != [0.0; 3]);
        self.key_within(document, node, Property::Translation, positions, tolerance as f32);
    }

    /// Puts a node at the first of `poses`, and keys it through the rest.
    pub fn pose(
        &mut self,
        document: &mut Document,
        node: Index<Node>,
        poses: impl Iterator<Item = Pose>,
    ) {
        self.pose_within(document, node, poses, [0.0; 2]);
    }

    /// The same, with a tolerance in metres and one in radians.
    pub fn pose_within(
        &mut self,
        document: &mut Document,
        node: Index<Node>,
        poses: impl Iterator<Item = Pose>,
        [shift, turn]: [f64; 2],
    ) {
        let mut previous = nalgebra::Vector4::w();
        let (positions, rotations): (Vec<[f32; 3]>, Vec<[f32; 4]>) = poses
            .map(|pose| {
                // q and -q are one rotation; keeping to the nearer makes every player take the short arc.
                let parts = pose.rotation.coords;
                previous = if parts.dot(&previous) < 0.0 { -parts } else { parts };
                (
                    <[f32; 3]>::from(pose.translation.vector.cast()),
                    <[f32; 4]>::from(previous.cast()),
                )
            })
            .unzip();
        self.translate(document, node, &positions, shift);
        let is_turned = rotations[0][..3].iter().any(|part| part.abs() > 1e-12);
        document.node(node).rotation = is_turned.then_some(UnitQuaternion(rotations[0]));
        self.key_within(document, node, Property::Rotation, &rotations, turn as f32);
    }

    /// A clip in which nothing moves still gets its length, by holding `any_node` where it is.
    pub fn finish(mut self, document: &mut Document, any_node: Option<Index<Node>>) {
        if let Some(node) = any_node.filter(|_| self.channels.is_empty() && self.clock.frames > 1) {
            let times = self.times(document, [0.0, (self.clock.frames - 1) as f64].into_iter());
            let held = [document.node(node).translation.unwrap_or_default(); 2];
            self.add(
                node,
                Property::Translation,
                Interpolation::Linear,
                [times, document.floats(&held, None)],
            );
        }
        if !self.channels.is_empty() {
            let AnimationBuilder { channels, samplers, .. } = self;
            let name = Some("simulation".to_owned());
            document.root.push(Animation {
                name,
                channels,
                samplers,
                extensions: None,
                extras: None,
            });
        }
    }
}

/// Its stretches of consecutive frames, which are far quicker to hash.
fn runs(frames: &[usize]) -> Vec<Range<usize>> {
    frames.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
}
