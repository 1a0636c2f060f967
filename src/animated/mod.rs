//! The animated scene: a recording as nodes that move, deform and change colour, in no format.
//!
//! Every writer and the renderer start from an [`AnimatedScene`] and see nothing else, so they all
//! show the same thing. What they must know before anything is simulated is in a [`SceneSummary`].
//! Lengths are in metres, along the scene's axes.

mod appearance;
mod arrays;
mod deformed_mesh;
mod history;
mod node;
pub mod overlays;
mod source_stage;
mod summary;
mod tables;

use std::borrow::Cow;
use std::collections::HashSet;

pub use appearance::{Appearance, AppearanceTrack, distinct_visible};
pub use arrays::{Array, Data, arrays, in_key, joint_scalar};
pub use deformed_mesh::DeformedMesh;
pub use history::{OutcomeFacts, Push};
pub use node::{Content, Node, PointSet, RigidMeshes};
pub use source_stage::StageMotion;
pub use summary::{CameraSummary, GeometrySummary, Instance, SceneSummary};
pub use tables::{Column, Table};

// Plain values that mean the same to a writer as to the model.
pub use crate::material::Material;
pub use crate::model::{Clock, Device, Imaging, MAX_IDS, Part, Sampling, Timeline};
pub use crate::model::{GroundProjection, LOCAL_LIGHT_GAIN, Light, LightShape, SpotCone};
pub use crate::optics::Optics;
pub use crate::recording::{Point, PointCache};
pub use crate::scene::ToneMap;

use crate::math::Pose;
use crate::model::Model;
use crate::recording::Recording;

pub struct AnimatedScene<'a> {
    pub summary: SceneSummary<'a>,
    /// It ends where the recording does, which may be sooner than the summary's.
    pub clock: Clock,
    /// Those with geometry come in the order of the summary's instances.
    pub nodes: Vec<Node<'a>>,
    /// The indices of the nodes that have no parent.
    pub roots: Vec<usize>,
    looped: Option<Box<AnimatedScene<'a>>>,
    chosen: Option<Box<AnimatedScene<'a>>>,
    model: &'a Model,
    recording: &'a Recording,
}

impl<'a> AnimatedScene<'a> {
    pub fn new(model: &'a Model, recording: &'a Recording) -> AnimatedScene<'a> {
        let (played, all) = (recording.played(), &|_: &str| true);
        let is_exported = &|name: &str| model.output.exports(name);
        AnimatedScene {
            looped: recording
                .looped
                .as_deref()
                .map(|it| Box::new(AnimatedScene::with_nodes(model, it, all))),
            chosen: model
                .output
                .exported
                .is_some()
                .then(|| Box::new(AnimatedScene::with_nodes(model, played, is_exported))),
            ..AnimatedScene::with_nodes(model, recording, all)
        }
    }

    fn with_nodes(
        model: &'a Model,
        recording: &'a Recording,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> AnimatedScene<'a> {
        let nodes = node::nodes(model, recording, is_wanted);
        AnimatedScene {
            summary: SceneSummary::new(model),
            clock: model.clock.cut_to(recording.frames),
            roots: roots(&nodes),
            nodes,
            looped: None,
            chosen: None,
            model,
            recording,
        }
    }

    /// What is played, with only the nodes that `export_only` names.
    pub fn exported(&self) -> &AnimatedScene<'a> {
        self.chosen.as_deref().unwrap_or(self.played())
    }

    /// What is to be played, as opposed to measured: under `loop`, its end is blended into its start.
    pub fn played(&self) -> &AnimatedScene<'a> {
        self.looped.as_deref().unwrap_or(self)
    }

    /// The name, label and class of a node that has geometry.
    pub fn instance_of(&self, node: &Node) -> Option<&Instance<'a>> {
        node.instance.map(|at| &self.summary.instances[at])
    }

    /// A node's pose in each frame, relative to its parent.
    pub fn local_poses<'n>(&self, node: &Node<'n>) -> Cow<'n, [Pose]> {
        let outer = node.parent.map_or(&[][..], |parent| self.nodes[parent].poses);
        if outer.is_empty() || node.poses.is_empty() {
            return Cow::Borrowed(node.poses);
        }
        let mut poses: Vec<Pose> = Vec::with_capacity(node.poses.len());
        for local in outer.iter().zip(node.poses).map(|(outer, own)| outer.inv_mul(own)) {
            // What rides on its parent differs only by rounding, and needs no keyframes.
            let is_same =
                |last: &&Pose| (last.to_homogeneous() - local.to_homogeneous()).amax() < 1e-9;
            poses.push(poses.last().filter(is_same).copied().unwrap_or(local));
        }
        Cow::Owned(poses)
    }

    /// Every channel as a named array.
    pub fn arrays(&self) -> Vec<Array<'a>> {
        arrays(self.model, self.recording)
    }
}

/// A group takes the place of its first child.
fn roots(nodes: &[Node]) -> Vec<usize> {
    let top = |at: usize| std::iter::successors(Some(at), |&at| nodes[at].parent).last();
    let mut seen = HashSet::new();
    (0..nodes.len()).filter_map(top).filter(|&root| seen.insert(root)).collect()
}
