//! Animations, as clips of channels.

use serde_json::Value;

use super::accessor::vectors;
use super::{Reader, index, items, name};
use crate::asset::imported::{AnimationClip, Channel, Interpolation, Keyframes};

impl Reader<'_> {
    /// A damaged animation is left out, since the shape is still of use.
    pub(super) fn read_animations(&mut self) {
        for (at, source) in items(&self.json["animations"]).iter().enumerate() {
            let channels = items(&source["channels"]).iter();
            let channels = channels.filter_map(|channel| self.channel(channel, source).transpose());
            match channels.collect::<Result<Vec<_>, _>>() {
                Ok(mut channels) => {
                    channels.sort_by_key(|channel| channel.node);
                    self.builder.scene.clips.push(AnimationClip { name: name(source), channels });
                }
                Err(why) => self.builder.omit(format!("its animation {at} is left out: {why}")),
            }
        }
    }

    /// `None` if it has no node, and so is for an extension to read.
    fn channel(&self, source: &Value, animation: &Value) -> Result<Option<Channel>, String> {
        let Some(node) = index(&source["target"]["node"]) else { return Ok(None) };
        let sampler = index(&source["sampler"])
            .and_then(|at| animation["samplers"].get(at))
            .filter(|_| node < self.builder.scene.nodes.len())
            .ok_or("a channel names a node or a sampler that is not there")?;
        let (interpolation, keyframes_per_time) = match sampler["interpolation"].as_str() {
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
            _ => (Interpolation::Linear, 1),
        };
        let (times, values) =
            (self.accessor(&sampler["input"])?, self.accessor(&sampler["output"])?);
        if !times.is_sorted() || !times.iter().chain(&values).all(|number| number.is_finite()) {
            return Err(
                "a channel's times are out of order, or its numbers are not finite".to_owned()
            );
        }
        let count = times.len() * keyframes_per_time;
        let width = values.len().checked_div(count).filter(|width| width * count == values.len());
        let keyframes = match (source["target"]["path"].as_str(), width) {
            (Some("translation"), Some(3)) => Keyframes::Translation(vectors(&values)),
            (Some("scale"), Some(3)) => Keyframes::Scale(vectors(&values)),
            (Some("rotation"), Some(4)) => Keyframes::Rotation(
                values.as_chunks().0.iter().map(|&[x, y, z, w]| [w, x, y, z]).collect(),
            ),
            (Some("weights"), Some(targets @ 1..)) => {
                Keyframes::MorphWeights(values.chunks(targets).map(<[f64]>::to_vec).collect())
            }
            _ => return Err("a channel's values do not fit its times and its path".to_owned()),
        };
        Ok(Some(Channel { node, interpolation, times, keyframes }))
    }
}
