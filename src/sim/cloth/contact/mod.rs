//! The contacts of an island, from one search to the next.

mod candidates;
mod coulomb;
mod pair;
mod rigid;
mod rigid_search;
mod soft;
mod squeeze;
mod untangle;

use std::collections::HashMap;

use rapier3d::parry::glamx::DVec3;

pub(super) use coulomb::Terms;

use super::box_tree::SimdBox;
use super::island::{Island, State};
use crate::model::MatterId;
use crate::sim::collision::ConvexShape;
use candidates::SweptBoxes;
use coulomb::Remembered;
use pair::Pair;
use rigid::{RigidContact, RigidKey};
use rigid_search::RigidSearch;
use soft::SoftContact;

/// Soft surfaces that are expected within this many separations, and this share of their relative
/// move, are given a contact. The rest are left to [`Contacts::untangle`].
const NEAR_SEPARATIONS: f64 = 1.5;
const NEAR_MOVE_SHARE: f64 = 0.25;
/// Light cloth under a heavy body needs many sweeps. They go on among the contacts that are off by
/// the second share of their separation, for as long as one is off by the first.
const LOADED_SHARES: [f64; 2] = [0.25, 0.03];
const MAX_SWEEPS: usize = 48;

/// What contacts keep from one search to the next.
#[derive(Clone, Default)]
pub(super) struct ContactMemory {
    soft: HashMap<Pair, Remembered>,
    rigid: HashMap<RigidKey, Remembered>,
}

/// A pair whose boxes meet. It cannot have met if its gap along `axis` ends over `clearance`.
struct Candidate {
    pair: Pair,
    axis: [f32; 3],
    clearance: f32,
}

pub(super) struct Contacts<'a> {
    swept: SweptBoxes,
    candidates: Vec<Candidate>,
    soft: Vec<SoftContact>,
    rigid: Vec<RigidContact>,
    shapes: Vec<ConvexShape<'a>>,
    /// The indices of the soft and the rigid contacts that need more sweeps.
    loaded: [Vec<usize>; 2],
    /// Those of the rigid contacts that have a preload.
    squeezed: Vec<usize>,
}

impl<'a> Contacts<'a> {
    /// Those that may act while particles go to about where they are `expected`, in so many `seconds`.
    pub fn find(
        island: &mut Island<'a>,
        state: &State,
        expected: &[DVec3],
        seconds: f64,
    ) -> Contacts<'a> {
        let start = &state.particles.positions[..];
        let moves = || expected.iter().zip(start).map(|(end, start)| *end - *start);
        let drift = moves().sum::<DVec3>() / start.len() as f64;
        let mut contacts = Contacts {
            swept: SweptBoxes::new(&mut island.parts, [start, expected], drift),
            candidates: Vec::new(),
            soft: Vec::new(),
            rigid: Vec::new(),
            shapes: Vec::new(),
            loaded: Default::default(),
            squeezed: Vec::new(),
        };
        contacts.find_soft(island, state, expected);
        let farthest = moves().map(DVec3::length_squared).fold(0.0, f64::max).sqrt();
        contacts.find_rigid(island, state, farthest, seconds);
        contacts.preload(island, state);
        contacts
    }

    fn find_soft(&mut self, island: &Island, state: &State, expected: &[DVec3]) {
        let widest = 2.0 * island.parts.iter().map(|part| part.member.radius).fold(0.0, f64::max);
        let clearance = (untangle::LEAST_SHARE * widest) as f32;
        self.swept.for_each_pair(&island.parts, |pair| {
            let (from, to) = (pair.points(&state.particles.positions), pair.points(expected));
            let between = pair.between_middles(&from);
            let moved = (pair.between_middles(&to) - between).abs().max_element() / 2.0;
            let near = |separation: f64| NEAR_SEPARATIONS * separation + NEAR_MOVE_SHARE * moved;
            let gap = |axis: DVec3| pair.gap_along(&from, axis).min(pair.gap_along(&to, axis));
            let mut axis = between.normalize_or_zero();
            if gap(axis) <= near(widest) {
                let nearest = pair.nearest(&from);
                axis = nearest.1.normalize_or_zero();
                let gap = gap(axis);
                let terms = (gap <= near(widest)
                    && !island.is_behind_skin(pair.particles, nearest))
                .then(|| island.terms_between(pair.particles, pair.split()));
                if let Some(mut terms) =
                    terms.flatten().filter(|terms| gap <= near(terms.separation))
                {
                    terms.separation = terms
                        .separation
                        .min(island.most_separation(pair.particles, |rest| pair.nearest(rest).1));
                    if axis != DVec3::ZERO && terms.separation > 0.0 {
                        let is_near = nearest.1.length() < 1.1 * terms.separation;
                        let before = is_near.then(|| state.memory.soft.get(&pair)).flatten();
                        self.soft.push(SoftContact::new(
                            pair,
                            nearest,
                            terms,
                            before,
                            &state.particles,
                        ));
                    }
                }
                if pair.gap_along(&from, axis) <= f64::from(clearance) {
                    axis = DVec3::ZERO;
                }
            }
            self.candidates.push(Candidate { pair, axis: axis.as_vec3().to_array(), clearance });
        });
    }

    /// No particle is expected to go farther than `farthest`.
    fn find_rigid(&mut self, island: &Island<'a>, state: &State, farthest: f64, seconds: f64) {
        let (particles, mut cache) =
            (&state.particles, vec![None; state.particles.positions.len()]);
        let share = seconds / island.seconds;
        let travel_of = |at: usize| {
            let obstacle = &state.obstacles[at];
            obstacle.travel(island.shapes.arm(obstacle.body), island.seconds) * share
        };
        // A body may strike the cloth, and carry it along.
        let of_cloth = 1.5 * (0..state.obstacles.len()).map(travel_of).fold(farthest, f64::max);
        for (index, obstacle) in state.obstacles.iter().enumerate() {
            for part in &island.parts {
                let Some(terms) = island.terms_with(part, obstacle) else { continue };
                let travel = of_cloth + travel_of(index) + terms.separation;
                let way_out = island.way_out(part, obstacle);
                let points =
                    particles.positions[part.range()].iter().map(|&at| obstacle.frame.local(at));
                let (min, max) = points
                    .fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
                let region =
                    SimdBox::new(min - travel - terms.separation, max + travel + terms.separation);
                island.shapes.for_each_piece(obstacle.body, &region.to_aabb(), |piece| {
                    let (memory, shape) = (&state.memory.rigid, (self.shapes.len(), piece.shape));
                    let obstacle = (index, obstacle);
                    let search = RigidSearch {
                        part,
                        particles,
                        memory,
                        obstacle,
                        shape,
                        piece: piece.index,
                        terms,
                        travel,
                        way_out,
                    };
                    search.run(&self.swept, &mut cache, &mut self.rigid);
                    self.shapes.push(shape.1);
                });
            }
        }
    }

    /// Solves them for a substep of so many `seconds`. Rigid bodies have the last word.
    pub fn solve(&mut self, state: &mut State, seconds: f64) {
        let State { particles, obstacles, .. } = state;
        let [soft, rigid] = &mut self.loaded;
        let mut worst: f64 = 0.0;
        let is_loaded = |off: f64, worst: &mut f64| {
            *worst = if off > *worst { off } else { *worst };
            off.abs() > LOADED_SHARES[1]
        };
        soft.clear();
        rigid.clear();
        for (at, contact) in self.soft.iter_mut().enumerate() {
            if is_loaded(contact.begin_substep(particles, seconds), &mut worst) {
                soft.push(at);
            }
        }
        for (at, contact) in self.rigid.iter_mut().enumerate() {
            let (obstacle, shape) = (&mut obstacles[contact.obstacle], &self.shapes[contact.shape]);
            if is_loaded(contact.begin_substep(particles, obstacle, shape, seconds), &mut worst) {
                rigid.push(at);
            }
        }
        for _ in 1..MAX_SWEEPS {
            if std::mem::take(&mut worst) < LOADED_SHARES[0] {
                break;
            }
            soft.retain(|&at| is_loaded(self.soft[at].solve(particles), &mut worst));
            rigid.retain(|&at| {
                let contact = &mut self.rigid[at];
                is_loaded(
                    contact.solve(particles, &mut obstacles[contact.obstacle], seconds),
                    &mut worst,
                )
            });
        }
        self.stiffen_grip(state, seconds);
    }

    /// Leaves what the next search needs, and what the bodies gave each other in substeps of so many `seconds`.
    pub fn finish(self, island: &Island, state: &mut State, seconds: f64) {
        state.paddings = self.paddings(island, state);
        let State { particles, obstacles, memory, touches, .. } = state;
        let (positions, owner) =
            (&particles.positions, |at: u32| MatterId::SoftBody(island.part_of(at).at));
        *memory = ContactMemory::default();
        for contact in self.soft.iter().filter(|contact| contact.coulomb.total() > 0.0) {
            memory.soft.extend(contact.remembered(positions).map(|kept| (contact.pair, kept)));
            let owners = [3, 0].map(|at| owner(contact.pair.particles[at]));
            if owners[0] != owners[1] {
                touches.add(
                    owners,
                    contact.point(positions),
                    contact.normal,
                    contact.coulomb.total() / seconds,
                );
            }
        }
        for contact in self.rigid.iter().filter(|contact| contact.coulomb.total() > 0.0) {
            let frame = &obstacles[contact.obstacle].frame;
            memory.rigid.extend(
                contact.remembered(frame, positions).map(|kept| (contact.key.clone(), kept)),
            );
            let owners = [MatterId::Body(contact.key.body), owner(contact.key.corners[0])];
            touches.add(
                owners,
                contact.point(positions),
                frame.axes * contact.normal,
                contact.coulomb.total() / seconds,
            );
        }
    }
}
