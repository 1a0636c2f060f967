//! Sharing the loads on a fragment among its shards. All of it is in the whole's frame.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use crate::math::{Bounds, Mat3, Pose, Vec3, perpendicular};
use crate::mesh::to_engine;
use crate::model::{Fracture, Inertia, Model};
use crate::sim::state::Wrench;

/// A patch of contact is sampled twice in a shard's width, but at no more points along a side than this.
const MAX_SAMPLES_ALONG: f64 = 24.0;

/// One thing's push on a fragment.
#[derive(Clone)]
pub(super) struct Load {
    pub source: LoadSource,
    /// Where it acts. A contact has all the points of its manifolds, and anything else has one.
    pub points: Vec<Vec3>,
    /// About the first of those.
    pub wrench: Wrench,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LoadSource {
    /// With that body.
    Contact(usize),
    Joint(usize),
    Force(usize),
    /// The weight of a fragment that has supports.
    Weight,
    /// What a field, the air or water does to that shard.
    Shard(usize),
}

/// Finds the shards of one whole by where they are.
pub(super) struct ShardIndex<'a> {
    model: &'a Model,
    first: usize,
    boxes: Vec<Bounds>,
    tree: Bvh,
    /// The width of a typical shard.
    pub spacing: f64,
}

impl<'a> ShardIndex<'a> {
    pub fn new(model: &'a Model, fracture: &Fracture) -> ShardIndex<'a> {
        let shards = &model.bodies[fracture.shards.clone()];
        let boxes =
            Vec::from_iter(shards.iter().map(|it| it.bounds(&Pose::from(it.origin_in_whole()))));
        let leaves =
            Vec::from_iter(boxes.iter().map(|it| Aabb::new(to_engine(it.min), to_engine(it.max))));
        let spacing =
            boxes.iter().map(|it| it.size().sum() - it.size().min() - it.size().max()).sum::<f64>()
                / boxes.len() as f64;
        ShardIndex {
            model,
            first: fracture.shards.start,
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves),
            boxes,
            spacing,
        }
    }

    fn distance(&self, shard: usize, point: Vec3) -> f64 {
        let body = &self.model.bodies[shard];
        let local = to_engine(point - body.origin_in_whole());
        body.collision
            .0
            .iter()
            .map(|(pose, shape)| f64::from(shape.distance_to_point(pose, local, true)))
            .fold(f64::MAX, f64::min)
    }

    /// The nearest of the wanted shards that are within `reach` of a point.
    fn within(&self, point: Vec3, reach: f64, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let region =
            Aabb::new(to_engine(point.add_scalar(-reach)), to_engine(point.add_scalar(reach)));
        let near = self
            .tree
            .intersect_aabb(&region)
            .map(|at| self.first + at as usize)
            .filter(|&at| is_wanted(at));
        let nearest = near
            .map(|at| (self.distance(at, point), at))
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        nearest.filter(|it| it.0 <= reach).map(|it| it.1)
    }

    /// Some shard must be wanted.
    pub fn nearest(&self, point: Vec3, is_wanted: impl Fn(usize) -> bool) -> usize {
        let mut reaches =
            (0..48).map(|doublings| 0.05 * self.spacing * f64::from(doublings).exp2());
        let found = reaches.find_map(|reach| self.within(point, reach, &is_wanted));
        found
            .or_else(|| (self.first..self.first + self.boxes.len()).find(|&at| is_wanted(at)))
            .unwrap_or(self.first)
    }

    /// Points all over the patch that a contact's own points outline, each with the shard there. A
    /// solver puts the whole force on a few corners, which would bend a wall that stands on the floor.
    pub fn patch(
        &self,
        load: &Load,
        reach: f64,
        is_wanted: impl Fn(usize) -> bool,
        touches: impl Fn(Vec3) -> bool,
    ) -> Vec<(usize, Inertia)> {
        let (origin, points) = (load.points[0], &load.points);
        let farthest = |off: &dyn Fn(Vec3) -> Vec3| {
            points
                .iter()
                .map(|&at| off(at))
                .fold(Vec3::zeros(), |a, b| if b.norm() > a.norm() { b } else { a })
        };
        let end = origin + farthest(&|at| at - origin);
        let first = farthest(&|at| at - end).try_normalize(0.0).unwrap_or(Vec3::x());
        let second = farthest(&|at| (at - end) - first * first.dot(&(at - end)))
            .try_normalize(reach)
            .unwrap_or(perpendicular(&first));
        let mut area = 1.0;
        let [along, across] = [first, second].map(|axis| {
            let heights = || points.iter().map(|at| axis.dot(&(at - end)));
            let (low, high) = (heights().fold(0.0, f64::min), heights().fold(0.0, f64::max));
            let cells = if high - low > reach {
                (2.0 * (high - low) / self.spacing).ceil().clamp(4.0, MAX_SAMPLES_ALONG)
            } else {
                1.0
            };
            area *= ((high - low) / cells).max(reach);
            Vec::from_iter(
                (0..cells as usize)
                    .map(|cell| axis * (low + (high - low) * (cell as f64 + 0.5) / cells)),
            )
        });
        let grid = along.iter().flat_map(|a| across.iter().map(move |b| end + a + b));
        let samples = Vec::from_iter(
            grid.filter_map(|at| Some((self.within(at, reach, &is_wanted)?, at)))
                .filter(|it| touches(it.1)),
        );
        // The corners keep a patch that is mostly air, as under a table, from shrinking to a few samples.
        match samples.len() >= 2 * points.len().min(4) {
            true => samples.into_iter().map(|(shard, at)| (shard, sample(at, area))).collect(),
            false => {
                let corner = |&at| (self.nearest(at, &is_wanted), sample(at, reach * reach));
                points.iter().map(corner).collect()
            }
        }
    }
}

/// Shares a wrench about `origin` among some masses, as it would accelerate them if they were one rigid
/// body. Each share is about its own centre.
pub(super) fn spread(
    wrench: Wrench,
    origin: Vec3,
    masses: &[Inertia],
) -> impl Iterator<Item = Wrench> {
    let all = Inertia::joined(masses);
    let (acceleration, scale) = (wrench.linear / all.mass, all.tensor.trace());
    let spin_up = (all.tensor / scale).try_inverse().unwrap_or_default()
        * wrench.shifted(origin - all.center).angular
        / scale;
    masses.iter().map(move |part| Wrench {
        linear: (acceleration + spin_up.cross(&(part.center - all.center))) * part.mass,
        angular: part.tensor * spin_up,
    })
}

/// A square of a patch, as a mass for [`spread`]. Its size lets one alone take a torque.
fn sample(center: Vec3, area: f64) -> Inertia {
    Inertia { mass: area, center, tensor: Mat3::identity() * (area * area / 12.0) }
}

/// Those of a patch that a wrench about `origin` presses on. A contact cannot pull, so the rest lift off.
pub(super) fn pressed_samples(
    wrench: Wrench,
    origin: Vec3,
    mut samples: Vec<(usize, Inertia)>,
) -> Vec<(usize, Inertia)> {
    loop {
        let masses = Vec::from_iter(samples.iter().map(|it| it.1));
        let shares = samples.iter().zip(spread(wrench, origin, &masses));
        let pressed = shares.filter(|(_, share)| share.linear.dot(&wrench.linear) >= 0.0);
        let pressed = Vec::from_iter(pressed.map(|(sample, _)| *sample));
        if pressed.is_empty() || pressed.len() == samples.len() {
            return samples;
        }
        samples = pressed;
    }
}

/// Each load alone, but the contacts with fixed things that push the same way together. How a
/// solver of rigid bodies divides a wall's weight among three piers is arbitrary.
pub(super) fn group_reactions(loads: &[Load], is_fixed: impl Fn(usize) -> bool) -> Vec<Vec<&Load>> {
    let is_reaction = |load: &Load| matches!(load.source, LoadSource::Contact(at) if is_fixed(at));
    let mut groups: Vec<Vec<&Load>> = Vec::new();
    for load in loads {
        let is_alike = |first: &Load| {
            is_reaction(load)
                && is_reaction(first)
                && first.wrench.linear.dot(&load.wrench.linear) > 0.0
        };
        match groups.iter_mut().find(|group| is_alike(group[0])) {
            Some(group) => group.push(load),
            None => groups.push(vec![load]),
        }
    }
    groups
}
