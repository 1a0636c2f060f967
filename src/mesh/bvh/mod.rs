//! A bounding volume hierarchy whose nodes have up to sixteen children.

mod build;
mod traverse;

use rapier3d::parry::bounding_volume::Aabb;

pub use traverse::{Leaves, Traversal};

use crate::simd::{LANES, Record};

/// Marks a child that is a leaf.
const LEAF: u32 = 1 << 31;

#[derive(Clone)]
pub struct Bvh {
    /// The first is the root. There are none if it has at most one leaf.
    nodes: Vec<Node>,
    leaf_count: usize,
    pub bounds: Aabb,
}

#[derive(Clone)]
#[repr(align(64))]
struct Node {
    /// For each axis, its children's least and greatest coordinates. An unused one is inside out.
    planes: [[Record; 2]; 3],
    children: [u32; LANES],
    count: usize,
}
