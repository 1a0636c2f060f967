//! Balls of one size that rays can be cast at.

use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::Vector;

use super::ray::{at_time, key_towards};
use super::{Bvh, Hits, Leaves, Traversal};
use crate::simd::*;

pub struct SphereSet {
    pub radius: f32,
    /// As in [`key_towards`].
    keys: Vec<Key>,
    /// The spheres in each leaf.
    ids: Vec<[u32; LANES]>,
    bvh: Bvh,
}

struct Key {
    /// NaN for one that is not there.
    centers: Vec<Vector>,
    leaves: Vec<[Record; 3]>,
}

impl SphereSet {
    /// `keys` has the centres at the frame's time, and if they move, at the shutter's two ends.
    pub fn new(keys: Vec<Vec<Vector>>, radius: f32) -> SphereSet {
        let swept = |at: usize| {
            let around =
                |key: &Vec<Vector>| Aabb::from_half_extents(key[at], Vector::splat(radius));
            (
                at as u32,
                keys[1..].iter().fold(around(&keys[0]), |all, key| all.merged(&around(key))),
            )
        };
        let living = (0..keys[0].len()).filter(|&at| keys[0][at].is_finite());
        let (bvh, leaves) = Bvh::build(living.map(swept), LANES);
        let key = |centers: Vec<Vector>| {
            let coordinates = |leaf: &[u32], axis: usize| {
                let part = |id: &u32| centers[*id as usize][axis];
                std::array::from_fn(|lane| leaf.get(lane).map_or(f32::NAN, part))
            };
            let packed = leaves.iter().map(|leaf| [0, 1, 2].map(|axis| coordinates(leaf, axis)));
            Key { leaves: packed.collect(), centers }
        };
        let ids = |leaf: &[u32]| std::array::from_fn(|lane| leaf.get(lane).copied().unwrap_or(0));
        let (keys, ids) =
            (keys.into_iter().map(key).collect(), leaves.iter().map(|leaf| ids(leaf)));
        SphereSet { radius, keys, ids: ids.collect(), bvh }
    }

    /// Through the whole exposure.
    pub fn bounds(&self) -> Aabb {
        self.bvh.bounds
    }

    pub fn living(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.keys[0].centers).filter_map(|(at, center)| center.is_finite().then_some(at))
    }

    #[inline]
    pub fn center(&self, sphere: u32, time: f32) -> Vector {
        at_time(&self.keys, time, |key| key.centers[sphere as usize])
    }

    #[simd]
    pub fn cast<S: Simd>(&self, _: S, cast: &Traversal<S>, lanes: Lanes, hits: &mut Hits<S>) {
        self.bvh.traverse(cast, lanes, &mut &*self, hits);
    }
}

impl<S: Simd> Leaves<S> for &SphereSet {
    #[inline(always)]
    fn intersect(&mut self, cast: &Traversal<S>, leaf: usize, lanes: Lanes, hits: &mut Hits<S>) {
        let simd = cast.rays.token();
        for lane in lanes {
            let ray = cast.rays.broadcast(lane);
            let mut centers = Vectors::load(simd, &self.keys[0].leaves[leaf]);
            if let Some(key) = key_towards(&self.keys, cast.rays.time[lane]) {
                centers += (Vectors::load(simd, &key.leaves[leaf]) - centers) * ray.time.abs();
            }
            let far = splat(simd, hits.distance[lane]);
            let (met, distances) = ray.intersect_spheres(centers, self.radius, far);
            let hit = [distances, splat(simd, 0.0), splat(simd, 0.0)];
            hits.record_nearest(lane, cast.search, met, &self.ids[leaf], &hit);
        }
    }
}
