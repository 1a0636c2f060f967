//! The stress in the bonds of a fragment, from a rigid-body-spring network (Kawai, 1978).
//!
//! Each shard is rigid, and each bond is a layer of springs. The shards' tiny displacements under
//! the loads are found by conjugate gradients. All of it is in the whole's frame.

use std::ops::{Add, Mul, Sub};

use rapier3d::parry::glamx::{DMat3, DVec3};

use crate::math::Mat3;
use crate::mesh::fracture::Bond;
use crate::model::Inertia;
use crate::sim::shapes::to_glam;
use crate::sim::state::Wrench;

/// A solve ends once its residual is this share of the loads.
const TOLERANCE: f64 = 1e-3;
/// In exact arithmetic it takes no more iterations than there are unknowns, six for a shard.
const ITERATIONS_FOR_A_SHARD: usize = 24;
const MAX_ITERATIONS: usize = 3000;
/// Coulomb's criterion with a cut-off in tension: a bond slips when its shear passes this many times
/// the tensile strength, plus the pressure on it. A block then bears about seven times as much
/// compression as tension, as concrete does.
const COHESION: f64 = 1.5;
/// Pressure alone crushes it at this many times the tensile strength.
const CRUSHING: f64 = 10.0;

/// A force and a torque, or a shift and a turn.
#[derive(Clone, Copy, Default)]
struct Twist(DVec3, DVec3);

impl Add for Twist {
    type Output = Twist;

    fn add(self, other: Twist) -> Twist {
        Twist(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Twist {
    type Output = Twist;

    fn sub(self, other: Twist) -> Twist {
        Twist(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul<f64> for Twist {
    type Output = Twist;

    fn mul(self, factor: f64) -> Twist {
        Twist(self.0 * factor, self.1 * factor)
    }
}

fn dot(first: &[Twist], second: &[Twist]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a.0.dot(b.0) + a.1.dot(b.1)).sum()
}

fn matrix(from: &Mat3) -> DMat3 {
    DMat3::from_cols_array_2d(&from.data.0)
}

/// `r²I - r rᵀ`, which turns a stiffness at `r` into one against turning.
fn parallel_axis(r: DVec3) -> DMat3 {
    DMat3::from_diagonal(DVec3::splat(r.length_squared()))
        - DMat3::from_cols(r * r.x, r * r.y, r * r.z)
}

/// For a modulus of 1.
struct Spring<'a> {
    bond: &'a Bond,
    ends: [usize; 2],
    /// From each end's centre to the bond's.
    levers: [DVec3; 2],
    linear: f64,
    angular: DMat3,
}

impl Spring<'_> {
    /// How its second face has moved against its first.
    #[inline]
    fn opening(&self, displacements: &[Twist]) -> Twist {
        let (a, b) = (displacements[self.ends[0]], displacements[self.ends[1]]);
        Twist(b.0 + b.1.cross(self.levers[1]) - a.0 - a.1.cross(self.levers[0]), b.1 - a.1)
    }
}

pub(super) struct Network<'a> {
    springs: Vec<Spring<'a>>,
    /// For each shard, its mass and inertia as a stiffness. `None` for a support, which does not move.
    inertias: Vec<Option<(f64, DMat3)>>,
}

impl<'a> Network<'a> {
    /// `bonds` come with the places of their shards in `shards`, which each say if they are a support.
    /// A load that lasts only a time τ is borne partly by inertia: `inertia_factor` is `(2 / τ)²` over the modulus.
    pub fn new(
        shards: &[(Inertia, bool)],
        bonds: impl Iterator<Item = (&'a Bond, [usize; 2])>,
        inertia_factor: f64,
    ) -> Network<'a> {
        let spring = |(bond, ends): (&'a Bond, [usize; 2])| {
            let linear = bond.area / bond.length;
            let angular =
                matrix(&((Mat3::identity() * bond.spread.trace() - bond.spread) * linear));
            Spring {
                bond,
                ends,
                levers: ends.map(|end| to_glam(bond.center - shards[end].0.center)),
                linear,
                angular,
            }
        };
        let inertia = |(inertia, is_support): &(Inertia, bool)| {
            (!is_support)
                .then(|| (inertia.mass * inertia_factor, matrix(&inertia.tensor) * inertia_factor))
        };
        Network {
            springs: bonds.map(spring).collect(),
            inertias: shards.iter().map(inertia).collect(),
        }
    }

    /// The loads that hold the shards at some displacements.
    fn multiply(&self, displacements: &[Twist], loads: &mut [Twist]) {
        for ((load, moved), inertia) in loads.iter_mut().zip(displacements).zip(&self.inertias) {
            *load = inertia
                .map_or(Twist::default(), |(mass, tensor)| Twist(moved.0 * mass, tensor * moved.1));
        }
        for spring in &self.springs {
            let opening = spring.opening(displacements);
            let (force, torque) = (opening.0 * spring.linear, spring.angular * opening.1);
            loads[spring.ends[0]] =
                loads[spring.ends[0]] - Twist(force, torque + spring.levers[0].cross(force));
            loads[spring.ends[1]] =
                loads[spring.ends[1]] + Twist(force, torque + spring.levers[1].cross(force));
        }
    }

    /// The inverse of each shard's own stiffness against shifting and against turning. A support's is zero.
    fn preconditioner(&self) -> Vec<(f64, DMat3)> {
        let mut sums =
            Vec::from_iter(self.inertias.iter().map(|it| it.unwrap_or((0.0, DMat3::ZERO))));
        for spring in &self.springs {
            for (end, lever) in spring.ends.into_iter().zip(spring.levers) {
                sums[end] = (
                    sums[end].0 + spring.linear,
                    sums[end].1 + spring.angular + parallel_axis(lever) * spring.linear,
                );
            }
        }
        let inverse = |((linear, angular), inertia): ((f64, DMat3), &Option<_>)| {
            let scale = angular.x_axis.x + angular.y_axis.y + angular.z_axis.z;
            let regular = angular * scale.recip() + DMat3::IDENTITY * 1e-12;
            if inertia.is_some() && linear > 0.0 {
                (linear.recip(), regular.inverse() * scale.recip())
            } else {
                (0.0, DMat3::ZERO)
            }
        };
        sums.into_iter().zip(&self.inertias).map(inverse).collect()
    }

    fn displacements(&self, loads: &[Wrench]) -> Vec<Twist> {
        let (count, inverses) = (loads.len(), self.preconditioner());
        let mut residual =
            Vec::from_iter(loads.iter().map(|it| Twist(to_glam(it.linear), to_glam(it.angular))));
        let [mut solution, mut direction, mut scaled, mut product] =
            [(); 4].map(|()| vec![Twist::default(); count]);
        let (mut first, mut last) = (None, f64::INFINITY);
        for _ in 0..(ITERATIONS_FOR_A_SHARD * count).min(MAX_ITERATIONS) {
            for ((scaled, residual), (linear, angular)) in
                scaled.iter_mut().zip(&residual).zip(&inverses)
            {
                *scaled = Twist(residual.0 * *linear, *angular * residual.1);
            }
            let size = dot(&residual, &scaled);
            if size <= TOLERANCE * TOLERANCE * *first.get_or_insert(size) {
                break;
            }
            direction
                .iter_mut()
                .zip(&scaled)
                .for_each(|(it, scaled)| *it = *scaled + *it * (size / last));
            self.multiply(&direction, &mut product);
            let curvature = dot(&direction, &product);
            if curvature <= 0.0 {
                break;
            }
            solution
                .iter_mut()
                .zip(&direction)
                .for_each(|(it, along)| *it = *it + *along * (size / curvature));
            residual
                .iter_mut()
                .zip(&product)
                .for_each(|(it, load)| *it = *it - *load * (size / curvature));
            last = size;
        }
        solution
    }

    /// For each bond, the tensile strength in Pa at which it would just break under the loads, which
    /// are about each shard's centre.
    pub fn stresses(&self, loads: &[Wrench]) -> Vec<f64> {
        let displacements = self.displacements(loads);
        let stress = |spring: &Spring| {
            let (opening, normal) = (
                spring.opening(&displacements) * spring.bond.length.recip(),
                to_glam(spring.bond.normal),
            );
            let (mean, twist) = (opening.0.dot(normal), normal * opening.1.dot(normal));
            let at_corner = |&corner| {
                let tension = mean + opening.1.cross(to_glam(corner)).dot(normal);
                let shear = (opening.0 - normal * mean + twist.cross(to_glam(corner))).length();
                tension.max((shear + mean) / COHESION).max(-tension / CRUSHING)
            };
            spring.bond.corners.iter().map(at_corner).fold(0.0, f64::max)
        };
        self.springs.iter().map(stress).collect()
    }
}
