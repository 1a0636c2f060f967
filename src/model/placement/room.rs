//! All that has its place so far, and which of it is near some spot.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::Bvh;

use super::occupant::Occupant;
use crate::math::Bounds;
use crate::mesh::to_engine;

#[derive(Default)]
pub(super) struct Room<'a> {
    occupants: Vec<Occupant<'a>>,
    tree: Bvh,
}

impl<'a> Room<'a> {
    pub fn add(&mut self, occupant: Occupant<'a>) {
        self.tree.insert(rounded_outward(occupant.bounds), self.occupants.len() as u32);
        self.occupants.push(occupant);
    }

    /// At least those whose bounds meet `bounds`, in the order that they came.
    pub fn near(&self, bounds: Bounds) -> impl Iterator<Item = &Occupant<'a>> {
        let mut found: Vec<u32> = self.tree.intersect_aabb(&rounded_outward(bounds)).collect();
        found.sort_unstable();
        found.into_iter().map(|at| &self.occupants[at as usize])
    }
}

fn rounded_outward(Bounds { min, max }: Bounds) -> Aabb {
    // The tree multiplies three lengths, which must stay within `f32`.
    let within = |part: f64| part.clamp(-1e12, 1e12);
    let (min, max) = (to_engine(min.map(within)), to_engine(max.map(within)));
    Aabb::new(min.map(f32::next_down), max.map(f32::next_up))
}
