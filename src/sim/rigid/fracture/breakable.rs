//! One whole that can break: which of its bonds hold, and how cracks run through them.

use std::collections::HashMap;

use disjoint::DisjointSet;

use super::loads::{Load, LoadSource, ShardIndex, group_reactions, pressed_samples, spread};
use super::stress::Network;
use crate::math::{Pose, Vec3, place};
use crate::model::{Fracture, Inertia, Model};
use crate::sim::engine::Engine;
use crate::sim::state::{RigidState, Wrench};

/// In m/s, about that of brick and concrete. It gives the modulus, which only the length of an impact
/// and the reach of its shock depend on.
pub(super) const SPEED_OF_SOUND: f64 = 3000.0;
/// A blow is taken to reach this many times the load that breaks the first bond. With less, a shard
/// pops out and nothing else cracks. With more, all that is struck turns to rubble.
const OVERSHOOT: f64 = 3.0;
/// Of the bonds that are past their strength, those within this share of the worst break at once.
/// The others may be relieved by that.
const CRACK_FRONT_SHARE: f64 = 0.5;

pub(super) struct Breakable<'a> {
    pub fracture: &'a Fracture,
    model: &'a Model,
    pub index: ShardIndex<'a>,
    /// For each shard, those of its bonds that hold.
    bonds_of: Vec<Vec<usize>>,
    /// The area of a typical bond, and its section modulus.
    section: [f64; 2],
    /// How many have broken.
    pub cracks: usize,
    /// Where it was first broken, in the whole's frame.
    pub first_crack: Option<Vec3>,
}

/// A fragment as it is loaded.
pub(super) struct Loaded<'l> {
    pub at: usize,
    pub loads: &'l [Load],
    /// That of the whole, and the fragment's own spin in that frame.
    pub frame: Pose,
    pub spin: Vec3,
    /// How long the loads last, in seconds.
    pub duration: f64,
    /// The state of each body that it touches.
    pub state_of: &'l dyn Fn(usize) -> RigidState,
}

pub(super) enum Damage {
    /// It is still in one piece. Its worst stress is this share of its strength.
    Holds(f64),
    /// It parts into these sets of shards, at this share of the loads.
    Parts(Vec<Vec<usize>>, f64),
}

impl<'a> Breakable<'a> {
    pub fn new(model: &'a Model, fracture: &'a Fracture) -> Breakable<'a> {
        let mut bonds_of = vec![Vec::new(); fracture.shards.len()];
        for (at, bond) in fracture.bonds.iter().enumerate() {
            bond.shards.iter().for_each(|&shard| bonds_of[shard].push(at));
        }
        let median = |mut all: Vec<f64>| {
            all.sort_by(f64::total_cmp);
            all.get(all.len() / 2).copied().unwrap_or(f64::MAX)
        };
        // A rectangle's is its area times its shorter side, over six.
        let modulus = |bond: &crate::mesh::fracture::Bond| {
            bond.area * bond.area / (12.0 * bond.spread.trace()).sqrt() / 6.0
        };
        let section = [
            median(fracture.bonds.iter().map(|it| it.area).collect()),
            median(fracture.bonds.iter().map(modulus).collect()),
        ];
        Breakable {
            fracture,
            model,
            index: ShardIndex::new(model, fracture),
            bonds_of,
            section,
            cracks: 0,
            first_crack: None,
        }
    }

    /// More than the share of its strength that a load can take, on a fragment that reaches so far.
    pub fn bound(&self, wrench: Wrench, reach: f64) -> f64 {
        let (force, [area, modulus]) = (wrench.linear.norm(), self.section);
        4.0 * (force / area + (2.0 * reach * force + wrench.angular.norm()) / modulus)
            / self.fracture.strength
    }

    /// A shard's mass in the whole's frame, and whether it is a support.
    fn mass_of(&self, shard: usize) -> (Inertia, bool) {
        let body = &self.model.bodies[shard];
        (Inertia { center: body.center_in_whole(), ..body.inertia }, !body.is_dynamic())
    }

    /// Those that hold among some shards, each with the places of its two in that list.
    fn bonds_among(
        &self,
        shards: &[usize],
        places: &HashMap<usize, usize>,
    ) -> Vec<(usize, [usize; 2])> {
        let first = self.fracture.shards.start;
        let own = shards
            .iter()
            .flat_map(|&shard| self.bonds_of[shard - first].iter().map(move |&bond| (shard, bond)));
        let ends = |bond: usize| self.fracture.bonds[bond].shards.map(|end| first + end);
        own.filter(|&(shard, bond)| ends(bond)[0] == shard)
            .map(|(_, bond)| (bond, ends(bond).map(|end| places[&end])))
            .collect()
    }

    fn cut(&mut self, bond: usize) {
        self.cracks += 1;
        self.fracture.bonds[bond]
            .shards
            .iter()
            .for_each(|&shard| self.bonds_of[shard].retain(|&it| it != bond));
    }

    /// The sets that bonds hold together, with a support first if there is one. The ground holds all supports.
    fn parts(&self, shards: &[usize], bonds: &[(usize, [usize; 2])]) -> Vec<Vec<usize>> {
        let (mut sets, is_free) = (DisjointSet::with_len(shards.len()), |shard: usize| {
            self.model.bodies[shard].is_dynamic()
        });
        bonds.iter().for_each(|&(_, [a, b])| _ = sets.join(a, b));
        let supports = Vec::from_iter((0..shards.len()).filter(|&at| !is_free(shards[at])));
        supports.iter().for_each(|&at| _ = sets.join(supports[0], at));
        let part = |places: Vec<usize>| {
            let mut part = Vec::from_iter(places.into_iter().map(|at| shards[at]));
            part.sort_by_key(|&shard| (is_free(shard), shard));
            part
        };
        sets.sets().into_iter().map(part).collect()
    }

    /// Breaks every bond of a fragment.
    pub fn shatter(&mut self, shards: &[usize]) -> Vec<Vec<usize>> {
        shards.iter().for_each(|&shard| self.bonds_of[shard - self.fracture.shards.start].clear());
        self.parts(shards, &[])
    }

    /// The wrench on each shard about its centre, with that of its own inertia unless supports bear the rest.
    fn share(
        &self,
        loaded: &Loaded,
        (masses, places): (&[Inertia], &HashMap<usize, usize>),
        engine: &Engine,
    ) -> Vec<Wrench> {
        let (mut shares, mut total) = (vec![Wrench::default(); masses.len()], Wrench::default());
        let (thickness, is_own) =
            (engine.bodies()[self.fracture.whole].thickness, |shard: usize| {
                places.contains_key(&shard)
            });
        let reach = 4.0 * self.model.solver.contact_margin + 0.01 * self.index.spacing;
        let patch = |load: &Load| {
            let LoadSource::Contact(other) = load.source else { return Vec::new() };
            let state = (loaded.state_of)(other);
            let touches = |point: Vec3| {
                engine.distance_to(other, &state, place(&loaded.frame, point)) <= reach
            };
            self.index.patch(load, reach, is_own, touches)
        };
        for group in group_reactions(loaded.loads, |other| !engine.is_free(other)) {
            let origin = group[0].points[0];
            let wrenches = group.iter().map(|load| load.wrench.shifted(load.points[0] - origin));
            let wrench = wrenches.fold(Wrench::default(), |sum, wrench| sum + wrench);
            let (shards, bearers): (Vec<usize>, Vec<Inertia>) = match group[0].source {
                LoadSource::Weight => masses.iter().copied().enumerate().unzip(),
                LoadSource::Shard(shard) => (vec![places[&shard]], vec![masses[places[&shard]]]),
                LoadSource::Contact(_) => {
                    let samples = group.into_iter().flat_map(patch).collect();
                    let pressed = pressed_samples(wrench, origin, samples).into_iter();
                    pressed.map(|(shard, sample)| (places[&shard], sample)).unzip()
                }
                // These have no size of their own, and are taken to grip as much as the body is thick.
                LoadSource::Joint(_) | LoadSource::Force(_) => {
                    let nearest = places[&self.index.nearest(origin, is_own)];
                    let grips = |(at, mass): &(usize, Inertia)| {
                        *at == nearest || (mass.center - origin).norm() <= thickness
                    };
                    masses.iter().copied().enumerate().filter(grips).unzip()
                }
            };
            for ((at, bearer), share) in
                shards.into_iter().zip(&bearers).zip(spread(wrench, origin, &bearers))
            {
                shares[at] += share.shifted(bearer.center - masses[at].center);
            }
            total += wrench.shifted(origin);
        }
        if engine.is_free(loaded.at) {
            let (center, spin) = (Inertia::joined(masses).center, loaded.spin);
            for (share, mass) in shares.iter_mut().zip(masses) {
                let inward = spin.cross(&spin.cross(&(mass.center - center))) * mass.mass;
                let inertial =
                    -Wrench { linear: inward, angular: spin.cross(&(mass.tensor * spin)) };
                (*share, total) = (*share + inertial, total + inertial.shifted(mass.center));
            }
            shares
                .iter_mut()
                .zip(spread(-total, Vec3::zeros(), masses))
                .for_each(|(share, relief)| *share += relief);
        }
        shares
    }

    /// Raises the loads from nothing, and lets cracks run, until the fragment parts or bears them whole.
    pub fn load(&mut self, loaded: &Loaded, engine: &Engine) -> Damage {
        let shards = engine.shards_in(loaded.at);
        let places: HashMap<usize, usize> = shards.iter().copied().zip(0..).collect();
        let masses = Vec::from_iter(shards.iter().map(|&shard| self.mass_of(shard)));
        let shares =
            self.share(loaded, (&Vec::from_iter(masses.iter().map(|it| it.0)), &places), engine);
        let inertia_factor =
            (2.0 / loaded.duration / SPEED_OF_SOUND).powi(2) / self.fracture.density;
        let (fracture, mut bonds, mut level) =
            (self.fracture, self.bonds_among(shards, &places), 0.0);
        loop {
            let network = Network::new(
                &masses,
                bonds.iter().map(|&(at, ends)| (&fracture.bonds[at], ends)),
                inertia_factor,
            );
            let ratios = Vec::from_iter(
                network.stresses(&shares).into_iter().map(|stress| stress / fracture.strength),
            );
            let worst = (0..ratios.len()).max_by(|&a, &b| ratios[a].total_cmp(&ratios[b]));
            let Some(worst) = worst.filter(|&at| ratios[at] > 1.0 && ratios[at].is_finite()) else {
                return Damage::Holds(worst.map_or(0.0, |at| ratios[at]));
            };
            let strongest = || {
                loaded
                    .loads
                    .iter()
                    .max_by(|a, b| a.wrench.linear.norm().total_cmp(&b.wrench.linear.norm()))
            };
            let struck = strongest().filter(|_| loaded.duration.is_finite());
            let struck =
                struck.map(|load| load.points.iter().sum::<Vec3>() / load.points.len() as f64);
            self.first_crack.get_or_insert(struck.unwrap_or(fracture.bonds[bonds[worst].0].center));
            if ratios[worst] * level <= 1.0 {
                level = (OVERSHOOT / ratios[worst]).min(1.0);
            }
            let front =
                if loaded.duration.is_finite() { 0.0 } else { CRACK_FRONT_SHARE * ratios[worst] };
            let mut ratios = ratios.into_iter();
            let breaks = |_: &mut _| {
                ratios.next().is_some_and(|ratio| ratio * level > 1.0 && ratio >= front)
            };
            Vec::from_iter(bonds.extract_if(.., breaks))
                .into_iter()
                .for_each(|(bond, _)| self.cut(bond));
            let parts = self.parts(shards, &bonds);
            if parts.len() > 1 {
                return Damage::Parts(parts, level);
            }
        }
    }
}
