//! Meshes as their files hold them, with skins and morph targets apart, and their places in a scene.

use std::sync::{Arc, OnceLock};

use super::Collider;
use crate::math::{Mat3, Mat4, UpAxis, Vec3};
use crate::mesh::{MeshAsset, Primitive, Surface};

#[derive(Debug, Default)]
pub struct Mesh {
    /// One for each material.
    pub submeshes: Vec<Submesh>,
    asset: OnceLock<Result<Arc<MeshAsset>, String>>,
}

#[derive(Debug, Default)]
pub struct Submesh {
    pub surface: Surface,
    /// One for each vertex. Empty if it is not skinned.
    pub influences: Vec<Influence>,
    pub morph_targets: Vec<MorphTarget>,
}

/// The joints that move a vertex, as indices into its skin's, and how much each does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influence(pub Vec<(u32, f64)>);

/// Offsets for each vertex. Either list may be empty.
#[derive(Debug, Default)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

#[derive(Debug)]
pub struct Skin {
    /// Indices of nodes.
    pub joints: Vec<usize>,
    /// For each joint, from the mesh to that joint as it was when they were bound.
    pub inverse_bind_matrices: Vec<Mat4>,
}

/// A shape on a node.
#[derive(Debug)]
pub struct MeshInstance {
    pub node: usize,
    pub geometry: Geometry,
    /// For each of its surfaces, an index into the scene's materials.
    pub materials: Vec<Option<usize>>,
    pub skin: Option<usize>,
    pub morph_weights: Vec<f64>,
    /// At the start.
    pub is_visible: bool,
    /// Whether it is visible from each time on. Empty if that never changes.
    pub visibility: Vec<(f64, bool)>,
    pub collider: Option<Collider>,
}

#[derive(Debug)]
pub enum Geometry {
    /// An index into the scene's meshes.
    Mesh(usize),
    /// A basic shape, and the map that gives it its size and axis.
    Basic(Primitive, Mat3),
}

impl From<Surface> for Submesh {
    fn from(surface: Surface) -> Submesh {
        Submesh { surface, ..Submesh::default() }
    }
}

impl Influence {
    /// The joints that have no weight are dropped.
    pub fn new(pairs: impl Iterator<Item = (f64, f64)>) -> Influence {
        let weighted = pairs.filter(|&(joint, weight)| joint >= 0.0 && weight > 0.0);
        Influence(weighted.map(|(joint, weight)| (joint as u32, weight)).collect())
    }

    /// The blend of its joints' maps, for linear blend skinning.
    pub fn blend(&self, joints: &[Mat4]) -> Mat4 {
        let part = |&(joint, weight): &(u32, f64)| Some(joints.get(joint as usize)? * weight);
        let blend: Mat4 = self.0.iter().filter_map(part).sum();
        if blend.m44 > 0.0 { blend / blend.m44 } else { Mat4::identity() }
    }
}

impl Mesh {
    pub fn new(submeshes: Vec<Submesh>) -> Mesh {
        Mesh { submeshes, asset: OnceLock::new() }
    }

    /// The mesh alone as a rigid shape, which is made once for all its instances and variants.
    /// `up` is its file's up axis.
    pub fn asset(&self, up: UpAxis) -> Result<Arc<MeshAsset>, String> {
        let surfaces = || self.submeshes.iter().map(|submesh| submesh.surface.clone()).collect();
        self.asset.get_or_init(|| MeshAsset::validated(surfaces(), up).map(Arc::new)).clone()
    }
}

impl MeshInstance {
    /// One that is only drawn, and is neither skinned nor morphed.
    pub fn new(node: usize, geometry: Geometry, materials: Vec<Option<usize>>) -> MeshInstance {
        MeshInstance {
            node,
            geometry,
            materials,
            skin: None,
            morph_weights: Vec::new(),
            is_visible: true,
            visibility: Vec::new(),
            collider: None,
        }
    }
}
