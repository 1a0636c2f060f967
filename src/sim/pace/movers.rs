//! Which moving bodies could pass through each other in a step.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use crate::math::Vec3;
use crate::mesh::to_engine;

/// Up to so many fast bodies are tried against all, which is quicker than building a tree.
const FEW: usize = 24;

pub(super) struct Mover {
    pub center: Vec3,
    /// How far it goes in a whole step, and the length of that.
    pub travel: Vec3,
    pub distance: f64,
    /// How far it turns in that time, in radians.
    pub turn: f64,
    /// How far its ends swing by that, beyond its thickness.
    pub swing: f64,
    pub thickness: f64,
    pub reach: f64,
}

/// The parts of a step that keep every two from passing through each other.
pub(super) fn parts_to_keep_apart(movers: &[Mover]) -> f64 {
    // Of two bodies that close too fast, at least one passes this test.
    let fast: Vec<&Mover> =
        movers.iter().filter(|own| own.distance + own.swing > own.allowed_travel()).collect();
    if fast.len() <= FEW {
        let pairs = fast.iter().flat_map(|own| movers.iter().map(|other| own.parts_to_meet(other)));
        return pairs.fold(1.0, f64::max);
    }
    let tree =
        Bvh::from_iter(BvhBuildStrategy::Binned, fast.iter().map(|own| own.path()).enumerate());
    let with_those_near = |other: &Mover| {
        let path = other.path();
        tree.intersect_aabb(&path)
            .map(|at| fast[at as usize].parts_to_meet(other))
            .fold(1.0, f64::max)
    };
    movers.iter().map(with_those_near).fold(1.0, f64::max)
}

impl Mover {
    /// Its share of the distance that a pair may close by in one step, and still be pushed back
    /// the way they came.
    fn allowed_travel(&self) -> f64 {
        0.3 * self.thickness
    }

    /// A box around all that it may reach in the step, with room for the rounding to `f32`.
    fn path(&self) -> Aabb {
        let [start, end] = [self.center, self.center + self.travel];
        let margin = Vec3::repeat(self.reach + 1e-6 * (self.reach + start.amax() + end.amax()));
        let corner = |at: Vec3| to_engine(at.map(|part| part.clamp(-1e12, 1e12)));
        Aabb::new(corner(start.inf(&end) - margin), corner(start.sup(&end) + margin))
    }

    /// The parts that keep the two from passing through each other, if they come near at all.
    fn parts_to_meet(&self, other: &Mover) -> f64 {
        let (apart, closing) = (other.center - self.center, self.travel - other.travel);
        let needed = (closing.norm() + self.swing + other.swing)
            / (self.allowed_travel() + other.allowed_travel());
        if needed <= 1.0 || std::ptr::eq(self, other) {
            return 1.0;
        }
        let share = (apart.dot(&closing) / closing.norm_squared().max(1e-30)).clamp(0.0, 1.0);
        if (apart - closing * share).norm() > self.reach + other.reach { 1.0 } else { needed }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_tree_finds_what_trying_every_pair_does() {
        let mut splits = 0;
        for seed in 0..40 {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let mut vector = |size: f64| Vec3::from_fn(|_, _| random.random_range(-size..size));
            let mover = |_| {
                let (center, travel) = (vector(5.0).add_scalar(1e3), vector(0.4));
                let (distance, thickness, reach) = (travel.norm(), 0.1, 0.1);
                Mover { center, travel, distance, turn: 0.0, swing: 0.0, thickness, reach }
            };
            let movers: Vec<Mover> = (0..4 * FEW).map(mover).collect();
            let pairs = movers.iter().flat_map(|a| movers.iter().map(|b| a.parts_to_meet(b)));
            let expected = pairs.fold(1.0, f64::max);
            assert_eq!(parts_to_keep_apart(&movers), expected);
            splits += usize::from(expected > 1.0);
        }
        assert!((5..40).contains(&splits), "{splits}");
    }
}
