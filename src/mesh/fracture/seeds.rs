//! Where the seeds of a solid's Voronoi cells lie, for each pattern of fracture.

use std::f64::consts::TAU;

use rand::RngExt;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use super::polyhedron::Polyhedron;
use crate::math::{Bounds, Vec3, perpendicular};
use crate::mesh::to_engine;
use crate::random::Generator;

/// How many points of the volume are drawn for each seed.
const SAMPLES_FOR_A_SEED: usize = 32;
/// Around an impact, cells are smallest within this share of the solid's size. Beyond it their number
/// in a volume falls by this power of the distance, which gives masses with the long tail of real debris.
const CROWDED_SHARE: f64 = 0.08;
const CROWDING_POWER: f64 = 2.5;
/// The innermost ring of a radial pattern, as a share of the outermost.
const FIRST_RING_SHARE: f64 = 0.04;

/// Points that are spread evenly through a solid, from where lines along one axis are inside it.
fn volume_samples(solid: &Polyhedron, count: usize, random: &mut Generator) -> Vec<Vec3> {
    let bounds = Bounds::around(solid.points.iter().copied());
    let along = bounds.size().imin();
    let triangles = Vec::from_iter(solid.faces.iter().filter_map(|face| solid.fan(face).nth(1)));
    let leaf = |corners: &[Vec3; 3]| {
        let Bounds { min, max } = Bounds::around(corners.iter().map(|corner| corner - bounds.min));
        Aabb::new(to_engine(min), to_engine(max))
    };
    let tree =
        Bvh::from_leaves(BvhBuildStrategy::Binned, &Vec::from_iter(triangles.iter().map(leaf)));
    // Each stretch that is inside: its start, its length, and the length of all up to its end.
    let (mut stretches, mut total) = (Vec::new(), 0.0);
    for _ in 0..count + 4000 {
        let mut start = bounds.size().map(|side| side * random.random::<f64>());
        start[along] = 0.0;
        let line =
            Aabb::new(to_engine(start), to_engine(start + Vec3::ith(along, bounds.size()[along])));
        let start = start + bounds.min;
        let crossing = |at: u32| {
            let [a, b, c] = triangles[at as usize].map(|corner| corner - start);
            let weights = Vec3::new(b.cross(&c)[along], c.cross(&a)[along], a.cross(&b)[along]);
            let depth = weights.dot(&Vec3::new(a[along], b[along], c[along])) / weights.sum();
            (weights.min() > 0.0 || weights.max() < 0.0).then_some((depth, -weights.sum().signum()))
        };
        let mut crossings = Vec::from_iter(tree.intersect_aabb(&line).filter_map(crossing));
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut winding = 0.0;
        for pair in crossings.windows(2) {
            winding += pair[0].1;
            if winding != 0.0 {
                total += pair[1].0 - pair[0].0;
                stretches.push((start + Vec3::ith(along, pair[0].0), pair[1].0 - pair[0].0, total));
            }
        }
    }
    let sample = |_| {
        let place = total * random.random::<f64>();
        let (start, length, end) = *stretches.get(stretches.partition_point(|it| it.2 < place))?;
        Some(start + Vec3::ith(along, length - (end - place)))
    };
    (0..count).filter_map(sample).collect()
}

/// Seeds that share a solid about equally, or that are crowded around a point.
pub(super) fn scattered(
    solid: &Polyhedron,
    count: usize,
    crowded: Option<Vec3>,
    random: &mut Generator,
) -> Vec<Vec3> {
    let points = volume_samples(solid, SAMPLES_FOR_A_SEED * count, random);
    let core = CROWDED_SHARE * Bounds::around(points.iter().copied()).size().max();
    let weight = |point: &Vec3| {
        crowded.map_or(1.0, |center| libm::pow(core + (point - center).norm(), -CROWDING_POWER))
    };
    let mut samples = Vec::from_iter(points.iter().map(|point| (*point, weight(point))));
    let mut seeds = Vec::new();
    stratify(&mut samples, count, random, &mut seeds);
    seeds
}

/// Splits weighted samples again and again across their longest side, and puts a seed in each part.
/// Seeds that are drawn one by one would fall in clumps, and leave slivers.
fn stratify(
    samples: &mut [(Vec3, f64)],
    count: usize,
    random: &mut Generator,
    seeds: &mut Vec<Vec3>,
) {
    let count = count.min(samples.len());
    if count <= 1 {
        let mean = samples.iter().map(|it| it.0).sum::<Vec3>() / samples.len() as f64;
        seeds.extend(
            (count == 1).then(|| mean.lerp(&samples[random.random_range(0..samples.len())].0, 0.6)),
        );
        return;
    }
    let size = Bounds::around(samples.iter().map(|it| it.0)).size();
    let axis = size.map(|side| side * random.random_range(0.7..1.0)).imax();
    // Slanted, so that the cells do not line up as bricks.
    let across =
        Vec3::from_fn(|at, _| if at == axis { 1.0 } else { random.random_range(-0.6..0.6) });
    samples.sort_by(|a, b| a.0.dot(&across).total_cmp(&b.0.dot(&across)));
    let first =
        ((count as f64 * random.random_range(0.3..0.7)).round() as usize).clamp(1, count - 1);
    let mut left = samples.iter().map(|it| it.1).sum::<f64>() * first as f64 / count as f64;
    let middle = samples.iter().take_while(|it| {
        left -= it.1;
        left > 0.0
    });
    let middle = middle.count().clamp(first, samples.len() - (count - first));
    let (before, after) = samples.split_at_mut(middle);
    stratify(before, first, random, seeds);
    stratify(after, count - first, random, seeds);
}

/// Seeds on spokes and rings about an axis. The cuts between spokes are the radial cracks of a pane.
pub(super) fn radial(
    solid: &Polyhedron,
    count: usize,
    (center, axis): (Vec3, Vec3),
    random: &mut Generator,
) -> Vec<Vec3> {
    let spokes = ((2.5 * count as f64).sqrt().round() as usize).clamp(3, count.max(3)).min(count);
    let (first, turn) = (perpendicular(&axis), random.random::<f64>());
    let direction = |spoke: usize| {
        let (sin, cos) = libm::sincos(
            TAU * (turn + (spoke as f64 + random.random_range(-0.35..0.35)) / spokes as f64),
        );
        first * cos + axis.cross(&first) * sin
    };
    let directions = Vec::from_iter((0..spokes).map(direction));
    // How far the solid reaches along each spoke.
    let mut reaches = vec![0.0_f64; spokes];
    for point in volume_samples(solid, SAMPLES_FOR_A_SEED * count, random) {
        let alongs =
            directions.iter().map(|direction| direction.dot(&(point - center))).enumerate();
        alongs
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .into_iter()
            .for_each(|(at, along)| reaches[at] = reaches[at].max(along));
    }
    let (inner, mut seeds) =
        (FIRST_RING_SHARE * reaches.iter().copied().fold(0.0, f64::max), Vec::new());
    // Rings grow by one ratio, and are as many as give the number of pieces.
    for rings in 1..=4 * count {
        let radius = |ring: usize| {
            inner * libm::pow(FIRST_RING_SHARE.recip(), (ring as f64 + 0.5) / rings as f64)
        };
        let places = (0..rings).flat_map(|ring| (0..spokes).map(move |spoke| (ring, spoke)));
        let inside = Vec::from_iter(places.filter(|&(ring, spoke)| radius(ring) < reaches[spoke]));
        if inside.len() >= count {
            let jitter = 0.15 * libm::log(FIRST_RING_SHARE.recip()) / rings as f64;
            let mut seed = |&(ring, spoke): &(usize, usize)| {
                center
                    + directions[spoke]
                        * radius(ring)
                        * libm::exp(random.random_range(-jitter..jitter))
            };
            seeds.extend(inside[..count].iter().map(&mut seed));
            break;
        }
    }
    seeds
}
