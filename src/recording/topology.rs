//! How a soft body's points are connected at the end of the clip, and how tears made them.

use super::{Entity, channel};

#[derive(Debug, Default)]
pub struct Topology {
    /// The point that a tear copied each from. A point of the lattice is its own parent.
    pub parents: Vec<u32>,
    /// Its surface, facing outward.
    pub triangles: Vec<[u32; 3]>,
    pub cells: Vec<[u32; 4]>,
    /// The lengths of a rope.
    pub segments: Vec<[u32; 2]>,
    pub masses: Vec<f64>,
    /// In frame 0.
    pub pinned: Vec<bool>,
    pub rest_volume: f64,
}

/// Which particle each was copied from by a tear, and when.
#[derive(Clone, Copy, Debug)]
pub struct Lineage<'a> {
    pub parents: &'a [u32],
    /// How many particles there are in each frame.
    pub counts: &'a [u32],
}

impl Entity {
    /// For an entity that is a soft body or water.
    pub fn connectivity(&self) -> (&Topology, Lineage<'_>) {
        let topology = self.topology.as_deref().expect("a soft body has a topology");
        (
            topology,
            Lineage {
                parents: &topology.parents,
                counts: self.get(channel::POINT_COUNT).as_slice(),
            },
        )
    }
}

impl Lineage<'_> {
    /// The particle that this one still is in a frame.
    pub fn at(&self, mut particle: u32, frame: usize) -> u32 {
        while particle >= self.counts[frame] {
            particle = self.parents[particle as usize];
        }
        particle
    }

    /// The particle of the lattice that it descends from.
    pub fn root(&self, mut particle: u32) -> u32 {
        while self.parents[particle as usize] != particle {
            particle = self.parents[particle as usize];
        }
        particle
    }

    /// The first frame in which it is a particle of its own.
    pub fn birth(&self, particle: u32) -> usize {
        self.counts.partition_point(|&count| count <= particle)
    }
}
