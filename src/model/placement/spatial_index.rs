//! The shapes placed so far, in a BVH that finds those near a region.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::Bvh;

use super::placed_shape::PlacedShape;
use crate::math::Bounds;
use crate::mesh::to_engine;

#[derive(Default)]
pub(super) struct SpatialIndex<'a> {
    shapes: Vec<PlacedShape<'a>>,
    tree: Bvh,
}

impl<'a> SpatialIndex<'a> {
    pub fn add(&mut self, placed_shape: PlacedShape<'a>) {
        self.tree.insert(rounded_outward(placed_shape.bounds), self.shapes.len() as u32);
        self.shapes.push(placed_shape);
    }

    /// At least those whose bounds meet `bounds`, in the order that they came.
    pub fn near(&self, bounds: Bounds) -> impl Iterator<Item = &PlacedShape<'a>> {
        let mut found: Vec<u32> = self.tree.intersect_aabb(&rounded_outward(bounds)).collect();
        found.sort_unstable();
        found.into_iter().map(|at| &self.shapes[at as usize])
    }
}

fn rounded_outward(Bounds { min, max }: Bounds) -> Aabb {
    // The tree multiplies three lengths, which must stay within `f32`.
    let within = |part: f64| part.clamp(-1e12, 1e12);
    let (min, max) = (to_engine(min.map(within)), to_engine(max.map(within)));
    Aabb::new(min.map(f32::next_down), max.map(f32::next_up))
}
