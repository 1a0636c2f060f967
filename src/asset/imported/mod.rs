//! What a mesh file or a USD stage holds, whatever its format. Every reader fills one
//! [`ImportedScene`], and a mesh asset and a `type: stage` are both made from that.
//!
//! Values are in the file's own axes and lengths, with masses in kg and times in seconds.

mod animation;
mod mesh;
mod physics;
mod playback;
mod pose;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use animation::{AnimationClip, Channel, Interpolation, Keyframes, Timeline, TransformSamples};
pub use mesh::{Geometry, Influence, Mesh, MeshInstance, MorphTarget, Skin, Submesh};
pub use physics::{
    Body, Collider, CollisionFilter, DegreeOfFreedom, Drive, Force, Joint, MassDistribution,
    RigidBody,
};
pub use playback::{Playback, Posture};

use super::Digest;
use crate::material::Material;
use crate::math::{Mat4, Rotation, UpAxis, Vec3};

#[derive(Debug, Default)]
pub struct ImportedScene {
    /// The file's absolute path.
    pub path: PathBuf,
    /// Of every file that it was read from.
    pub digest: Digest,
    /// What had to be left out, each as a whole sentence with no full stop.
    pub omissions: Vec<String>,
    /// `None` if the format has no way to state them.
    pub units: Option<Units>,
    pub timeline: Timeline,
    /// The root that another file gets if it refers to this one.
    pub default_root: Option<String>,
    pub nodes: Vec<Node>,
    /// For a format that does not say which nodes are bodies: those of its scene, depth first.
    pub hierarchy: Option<Vec<usize>>,
    /// What applications have written on nodes for others to read.
    pub extras: BTreeMap<usize, serde_json::Value>,
    pub meshes: Vec<Mesh>,
    /// The file has one list of vertices for all its meshes, and not one for each.
    pub shares_vertices: bool,
    pub materials: Vec<Material>,
    /// In the order in which they are drawn.
    pub instances: Vec<MeshInstance>,
    pub skins: Vec<Skin>,
    pub clips: Vec<AnimationClip>,
    pub cameras: Vec<Camera>,
    pub lights: Vec<Light>,
    /// `None` if the file states none.
    pub gravity: Option<Vec3>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub forces: Vec<Force>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    pub up: UpAxis,
    pub meters_per_unit: f64,
    pub kilograms_per_unit: f64,
}

/// Those of glTF.
impl Default for Units {
    fn default() -> Units {
        Units { up: UpAxis::Y, meters_per_unit: 1.0, kilograms_per_unit: 1.0 }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Empty if the file gives it none.
    pub name: String,
    pub parent: Option<usize>,
    pub local: Transform,
    /// At rest. The reader composes it, since a USD prim may ignore its ancestors' transforms.
    pub world: Mat4,
}

/// From a node to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transform {
    /// The format has no transforms, and its vertices are used as they are.
    None,
    Trs {
        translation: Vec3,
        rotation: Rotation,
        scale: Vec3,
    },
    Matrix(Mat4),
}

#[derive(Debug)]
pub struct Camera {
    pub node: usize,
    /// Half the width and height of the view, one unit ahead.
    pub half_view: [f64; 2],
    pub clip: [f64; 2],
}

/// A light with no size, which shines down its own -Z if it has a direction.
#[derive(Debug)]
pub struct Light {
    pub node: usize,
    pub kind: LightKind,
    pub color: Vec3,
    /// In lux for a distant light, and else in candela.
    pub intensity: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Distant,
    Point,
    /// The angles from its axis at which it starts to fade and is dark, in radians.
    Spot([f64; 2]),
}

impl Transform {
    pub fn matrix(&self) -> Mat4 {
        match self {
            Transform::None => Mat4::identity(),
            Transform::Trs { translation, rotation, scale } => {
                Mat4::new_translation(translation)
                    * rotation.to_homogeneous()
                    * Mat4::new_nonuniform_scaling(scale)
            }
            Transform::Matrix(matrix) => *matrix,
        }
    }
}

impl ImportedScene {
    /// A node, then its parent, and so on.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(&self.nodes[node]), |node| Some(&self.nodes[node.parent?]))
    }

    /// The names from the root down to a node, as in `/World/Kettle`.
    pub fn path_of(&self, node: usize) -> String {
        self.ancestors(node).fold(String::new(), |rest, node| format!("/{}{rest}", node.name))
    }

    /// Whether a reference to the file would bring in this node.
    pub fn is_under_default_root(&self, node: usize) -> bool {
        self.default_root.as_ref().is_none_or(|root| {
            format!("{}/", self.path_of(node)).starts_with(&format!("/{}/", root.trim_matches('/')))
        })
    }

    /// The material of each surface of an instance.
    pub fn materials_of(&self, instance: &MeshInstance) -> Vec<Option<Material>> {
        instance.materials.iter().map(|at| at.map(|at| self.materials[at].clone())).collect()
    }
}
