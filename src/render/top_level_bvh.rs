//! The boxes around a frame's primitives, and which of them a ray enters.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use wide::f32x4;

use crate::mesh::{Ray, Search};

/// Up to this many, testing all of them four at a time is quicker than walking a tree.
const FEW: usize = 32;

pub(super) enum TopLevelBvh {
    /// Each four boxes as their least and greatest corners, axis by axis.
    Listed {
        fours: Vec<[[f32x4; 2]; 3]>,
        primitives: Vec<u32>,
    },
    Tree(Bvh),
}

impl TopLevelBvh {
    pub fn new(boxes: Vec<(usize, Aabb)>) -> TopLevelBvh {
        if boxes.len() > FEW {
            return TopLevelBvh::Tree(Bvh::from_iter(BvhBuildStrategy::Binned, boxes));
        }
        let four = |some: &[(usize, Aabb)]| {
            let lanes = [0, 1, 2, 3].map(|lane| some[lane % some.len()].1);
            [0, 1, 2].map(|axis| {
                [lanes.map(|bounds| bounds.mins[axis]), lanes.map(|bounds| bounds.maxs[axis])]
                    .map(f32x4::from)
            })
        };
        let primitives = boxes.iter().map(|&(primitive, _)| primitive as u32).collect();
        TopLevelBvh::Listed { fours: boxes.chunks(4).map(four).collect(), primitives }
    }

    /// What `meet` said of the primitive that the ray meets. It gets a primitive and the distance to beat.
    #[inline]
    pub fn cast<T>(
        &self,
        ray: &Ray,
        search: Search,
        meet: impl Fn(u32, f32) -> Option<(f32, T)>,
    ) -> Option<T> {
        let (mut entered, primitives) = match self {
            TopLevelBvh::Tree(tree) => {
                return ray.cast(tree, search, meet).map(|(.., found)| found);
            }
            TopLevelBvh::Listed { fours, primitives } => {
                (entered(fours, ray) & ((1 << primitives.len()) - 1), primitives)
            }
        };
        let (mut far, mut best) = (ray.far, None);
        while entered != 0 {
            if let Some((distance, found)) =
                meet(primitives[entered.trailing_zeros() as usize], far)
            {
                if search == Search::Any {
                    return Some(found);
                }
                (far, best) = (distance, Some(found));
            }
            entered &= entered - 1;
        }
        best
    }
}

/// A bit for each box that the ray enters.
#[inline]
fn entered(fours: &[[[f32x4; 2]; 3]], ray: &Ray) -> u64 {
    let (origin, inverse, mut bits) = (ray.origin, ray.inverse_direction(), 0);
    for (at, four) in fours.iter().enumerate() {
        let (mut enters, mut leaves) = (f32x4::splat(ray.near), f32x4::splat(ray.far));
        for (axis, &[least, greatest]) in four.iter().enumerate() {
            let (start, pace) = (f32x4::splat(origin[axis]), f32x4::splat(inverse[axis]));
            let (a, b) = ((least - start) * pace, (greatest - start) * pace);
            (enters, leaves) = (enters.fast_max(a.fast_min(b)), leaves.fast_min(a.fast_max(b)));
        }
        bits |= u64::from(enters.simd_le(leaves * Ray::ROUNDING_MARGIN).to_bitmask()) << (4 * at);
    }
    bits
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::math::Vector;

    use super::*;
    use crate::random::uniform_at;

    #[test]
    fn a_list_and_a_tree_find_what_trying_every_ball_does() {
        let point = |stream, at: usize| {
            Vector::from([0, 1, 2].map(|axis| uniform_at(stream, 3 * at as u64 + axis) as f32))
        };
        for count in [0, 1, 5, FEW, FEW + 1] {
            let around = |at| (at, Aabb::from_half_extents(point(1, at), Vector::splat(0.2)));
            let (bvh, mut hits) = (TopLevelBvh::new((0..count).map(around).collect()), 0);
            for at in 0..500 {
                let ray = Ray::unbounded(point(2, at), point(3, at) - 0.5);
                let meet = |primitive: u32, far| {
                    ray.intersect_sphere(point(1, primitive as usize), 0.2, far)
                        .map(|along| (along, along))
                };
                let all =
                    (0..count as u32).filter_map(|primitive| Some(meet(primitive, ray.far)?.0));
                let nearest = all.reduce(f32::min);
                assert_eq!(bvh.cast(&ray, Search::Nearest, meet), nearest);
                assert_eq!(bvh.cast(&ray, Search::Any, meet).is_some(), nearest.is_some());
                hits += usize::from(nearest.is_some());
            }
            assert_eq!(hits > 0, count > 0);
        }
    }
}
