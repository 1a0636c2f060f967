//! Playing animation clips: where each node is, and how each mesh is deformed, at a time.

use std::sync::Arc;

use super::{
    Channel, ImportedScene, Interpolation, Keyframes, MeshInstance, Transform, TransformSamples,
};
use crate::math::{Mat4, Rotation, Vec3, blend_maps, pose_of, quaternion, slerp, split};

/// How far a path of straight pieces may be from the true one, in the file's lengths and in
/// radians. It is a tenth of the 0.1 mm that outputs keep to.
const PATH_TOLERANCE: f64 = 1e-5;
/// How often the time between two keyframes may be halved for that.
const MAX_HALVINGS: u32 = 9;
/// In seconds. Times are stored as `f32`, so a step that is keyed on a frame may be this much later.
const STEP_LEAD: f64 = 1e-5;

/// Some clips of a scene, played together.
#[derive(Clone, Debug)]
pub struct Playback {
    pub scene: Arc<ImportedScene>,
    /// No two of them drive the same node.
    pub clips: Vec<usize>,
}

/// A time in the clips, and how far to go from the rest pose towards their pose then.
#[derive(Clone, Copy)]
pub struct Posture {
    pub time: f64,
    pub share: f64,
}

impl Posture {
    pub fn at(time: f64) -> Posture {
        Posture { time, share: 1.0 }
    }
}

impl Playback {
    /// Each of `clips` that drives no node which an earlier one does.
    pub fn new(scene: Arc<ImportedScene>, clips: impl IntoIterator<Item = usize>) -> Playback {
        let mut playback = Playback { scene, clips: Vec::new() };
        for at in clips {
            let is_new = |channel: &Channel| {
                playback.channels_of(channel.node).all(|other| other.deforms() != channel.deforms())
            };
            if playback.scene.clips[at].channels.iter().all(is_new) {
                playback.clips.push(at);
            }
        }
        playback
    }

    fn channels_of(&self, node: usize) -> impl Iterator<Item = &Channel> {
        self.clips.iter().flat_map(move |&at| self.scene.clips[at].channels_of(node))
    }

    /// The times of its first and last keyframes. `None` if it has none.
    pub fn range(&self) -> Option<[f64; 2]> {
        let channels = self.clips.iter().flat_map(|&at| &self.scene.clips[at].channels);
        let ranges = channels.filter_map(|it| Some([*it.times.first()?, *it.times.last()?]));
        ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The channels that place a node and its ancestors, short of `top`.
    fn placing(&self, node: usize, top: Option<usize>) -> impl Iterator<Item = &Channel> {
        let chain = std::iter::successors(Some(node), |&at| self.scene.nodes[at].parent);
        let chain = chain.take_while(move |&at| Some(at) != top);
        chain.flat_map(|at| self.channels_of(at)).filter(|channel| !channel.deforms())
    }

    /// Whether an instance changes its shape.
    pub fn deforms(&self, instance: &MeshInstance) -> bool {
        let joints = instance.skin.iter().flat_map(|&at| &self.scene.skins[at].joints);
        let own = self.channels_of(instance.node).filter(|channel| channel.deforms());
        joints.flat_map(|&joint| self.placing(joint, None)).chain(own).any(Channel::varies)
    }

    /// From a node to the world.
    pub fn world(&self, node: usize, posture: Posture) -> Mat4 {
        self.world_under(node, posture, |parent| self.world(parent, posture))
    }

    /// The same for every node.
    pub fn pose(&self, posture: Posture) -> Vec<Mat4> {
        let mut pose: Vec<Option<Mat4>> = vec![None; self.scene.nodes.len()];
        for node in 0..pose.len() {
            let chain = std::iter::successors(Some(node), |&at| self.scene.nodes[at].parent);
            let unknown: Vec<usize> = chain.take_while(|&at| pose[at].is_none()).collect();
            for &at in unknown.iter().rev() {
                pose[at] = Some(self.world_under(at, posture, |it| pose[it].unwrap_or_default()));
            }
        }
        pose.into_iter().flatten().collect()
    }

    fn world_under(&self, at: usize, posture: Posture, outer: impl FnOnce(usize) -> Mat4) -> Mat4 {
        let (node, Posture { time, share }) = (&self.scene.nodes[at], posture);
        let (mut local, mut is_driven) = (node.local.parts(), false);
        for channel in self.channels_of(at).filter(|channel| !channel.deforms()) {
            match &channel.keyframes {
                Keyframes::WorldTransform(keys) => {
                    let ([from, to], between) = channel.interval(time);
                    let world = blend_maps(&keys[from], &keys[to], between);
                    return blend_maps(&node.world, &world, share);
                }
                Keyframes::Translation(keys) => local.0 = vector_at(channel, keys, time),
                Keyframes::Rotation(keys) => local.1 = rotation_at(channel, keys, time),
                Keyframes::Scale(keys) => local.2 = vector_at(channel, keys, time),
                Keyframes::MorphWeights(_) | Keyframes::Points(_) => {}
            }
            is_driven = true;
        }
        let outer = node.parent.map(outer);
        if !is_driven && outer == node.parent.map(|parent| self.scene.nodes[parent].world) {
            return node.world;
        }
        let (rest, (translation, rotation, scale)) = (node.local.matrix(), local);
        let played = Transform::Trs { translation, rotation, scale }.matrix();
        let local = if is_driven { blend_maps(&rest, &played, share) } else { rest };
        outer.map_or(local, |outer| outer * local)
    }

    /// One for each morph target of an instance.
    pub fn morph_weights(&self, instance: &MeshInstance, posture: Posture) -> Vec<f64> {
        let played = self.channels_of(instance.node).find_map(|channel| {
            let Keyframes::MorphWeights(keys) = &channel.keyframes else { return None };
            let parts = channel.weights(posture.time);
            let weight = |target: usize| {
                let played: f64 = parts.iter().map(|&(key, by)| keys[key][target] * by).sum();
                let rest = instance.morph_weights.get(target).copied().unwrap_or(0.0);
                rest * (1.0 - posture.share) + played * posture.share
            };
            Some((0..keys[0].len()).map(weight).collect())
        });
        played.unwrap_or_else(|| instance.morph_weights.clone())
    }

    /// The points of an instance's point cache, if it has one.
    pub fn points(&self, instance: &MeshInstance, time: f64) -> Option<Vec<Vec3>> {
        self.channels_of(instance.node).find_map(|channel| {
            let Keyframes::Points(keys) = &channel.keyframes else { return None };
            let ([from, to], share) = channel.interval(time);
            Some(keys[from].iter().zip(&keys[to]).map(|(a, b)| a.lerp(b, share)).collect())
        })
    }

    /// A node's world transforms, as densely as it takes to go straight between them. Its ancestor
    /// `top` is held as it is at time 0. Empty if the node then never moves.
    pub fn path(&self, node: usize, top: Option<usize>) -> TransformSamples {
        let keys = |channel: &Channel| {
            let leads: &[f64] = match channel.interpolation {
                Interpolation::Step => &[STEP_LEAD + 1e-10, STEP_LEAD],
                Interpolation::Linear | Interpolation::CubicSpline => &[0.0],
            };
            Vec::from_iter(leads.iter().flat_map(|by| channel.times.iter().map(move |at| at - by)))
        };
        let mut times: Vec<f64> =
            self.placing(node, top).filter(|it| it.varies()).flat_map(keys).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let world = |time: f64| {
            let own = self.world(node, Posture::at(time));
            let Some(top) = top else { return own };
            let [start, now] = [0.0, time].map(|time| self.world(top, Posture::at(time)));
            now.try_inverse().map_or(own, |inverse| start * inverse * own)
        };
        let mut samples = TransformSamples::new();
        for time in times {
            add_refined(&mut samples, (time, world(time)), &world, MAX_HALVINGS);
        }
        let is_still = |(_, sample): &(f64, Mat4)| (sample - samples[0].1).amax() < 1e-9;
        if samples.iter().all(is_still) { Vec::new() } else { samples }
    }
}

/// Adds a sample, and before it as many as the way from the last one needs.
fn add_refined(
    samples: &mut TransformSamples,
    next: (f64, Mat4),
    world: &impl Fn(f64) -> Mat4,
    halvings: u32,
) {
    if let Some(&(start, last)) =
        samples.last().filter(|it| halvings > 0 && next.0 - it.0 > STEP_LEAD)
    {
        let time_at = |share: f64| start + (next.0 - start) * share;
        // A curve that eases in and out meets its chord in the middle.
        let strays = |share: f64| {
            (world(time_at(share)) - blend_maps(&last, &next.1, share)).amax() > PATH_TOLERANCE
        };
        if strays(0.5) || strays(0.25) {
            add_refined(samples, (time_at(0.5), world(time_at(0.5))), world, halvings - 1);
            return add_refined(samples, next, world, halvings - 1);
        }
    }
    samples.push(next);
}

/// The time at which a channel is read.
fn with_lead(channel: &Channel, time: f64) -> f64 {
    if channel.interpolation == Interpolation::Step { time + STEP_LEAD + 1e-11 } else { time }
}

fn vector_at(channel: &Channel, keys: &[Vec3], time: f64) -> Vec3 {
    channel.weights(with_lead(channel, time)).iter().map(|&(key, weight)| keys[key] * weight).sum()
}

fn rotation_at(channel: &Channel, keys: &[[f64; 4]], time: f64) -> Rotation {
    let unit =
        |parts: [f64; 4]| if parts == [0.0; 4] { Rotation::identity() } else { quaternion(parts) };
    let time = with_lead(channel, time);
    if channel.interpolation == Interpolation::CubicSpline {
        let parts = channel.weights(time);
        return unit(
            [0, 1, 2, 3].map(|at| parts.iter().map(|&(key, by)| keys[key][at] * by).sum()),
        );
    }
    let ([from, to], share) = channel.interval(time);
    slerp(unit(keys[from]), unit(keys[to]), share)
}

impl Transform {
    /// Its translation, rotation and scale, without any shear.
    fn parts(&self) -> (Vec3, Rotation, Vec3) {
        if let Transform::Trs { translation, rotation, scale } = *self {
            return (translation, rotation, scale);
        }
        let (map, pose) = (self.matrix(), pose_of(&self.matrix()));
        let scale = split(&(pose.inverse().to_homogeneous() * map)).0.diagonal();
        (pose.translation.vector, pose.rotation, scale)
    }
}
