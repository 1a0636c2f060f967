//! The guarantee that soft surfaces do not cross (Bridson, Fedkiw and Anderson, 2002).
//!
//! After some substeps, each particle's straight way from where it was is tested. Pairs that meet on
//! it are pushed apart. If that does not end, they are joined into impact zones, each of which moves
//! as one. Zones only grow, so that does end.

use disjoint::DisjointSet;
use rapier3d::parry::glamx::DVec3;

use super::pair::{Between, Pair, weighted};
use super::soft::responses;
use super::{Candidate, Contacts};
use crate::sim::cloth::island::{Island, State};

/// No two surfaces come nearer than this share of their separation, unless they started so.
pub(super) const LEAST_SHARE: f64 = 0.1;
/// Pairs that meet are pushed to this share of it, and so is cloth that this puts in a rigid body.
const PARTED_SHARE: f64 = 0.5;
const ROUNDS_BEFORE_ZONES: usize = 30;
/// In a zone a pinned particle counts as so heavy, in kg, that it only gives way to another.
const PIN_MASS: f64 = 1e9;

struct Meeting {
    pair: Pair,
    between: Between,
    /// How far apart the two started.
    distance: f64,
}

impl Contacts<'_> {
    /// Moves particles until none has crossed since `start`, which was so many `seconds` ago.
    /// Says whether any had.
    pub fn untangle(
        &mut self,
        island: &mut Island,
        state: &mut State,
        start: &[DVec3],
        seconds: f64,
    ) -> bool {
        let mut tested = Vec::new();
        let mut zones = None;
        let unresolved = state.particles.positions.clone();
        for round in 0.. {
            let meetings = self.meetings(island, start, &state.particles.positions, &tested);
            if meetings.is_empty() {
                break;
            }
            tested.clone_from(&state.particles.positions);
            if round < ROUNDS_BEFORE_ZONES {
                self.push_apart(&meetings, island, state, seconds);
            } else if !self.move_as_zones(
                &meetings,
                zones.get_or_insert_with(|| DisjointSet::with_len(start.len())),
                state,
                start,
            ) {
                break;
            }
        }
        let particles = &mut state.particles;
        for (at, before) in unresolved.into_iter().enumerate().filter(|_| !tested.is_empty()) {
            if particles.inverse_masses[at] > 0.0 {
                particles.velocities[at] += (particles.positions[at] - before) / seconds;
            }
        }
        !tested.is_empty()
    }

    /// Among the pairs that have moved since they were `tested`.
    fn meetings(
        &mut self,
        island: &mut Island,
        start: &[DVec3],
        end: &[DVec3],
        tested: &[DVec3],
    ) -> Vec<Meeting> {
        let candidates = &mut self.candidates;
        self.swept.cover(&mut island.parts, [start, end], |pair| {
            candidates.push(Candidate { pair, axis: [0.0; 3], clearance: 0.0 })
        });
        let has_moved: Vec<bool> =
            (0..end.len()).map(|at| tested.get(at) != Some(&end[at])).collect();
        let meeting = |&Candidate { pair, axis, clearance }: &Candidate| {
            if !pair.particles.iter().any(|&at| has_moved[at as usize]) {
                return None;
            }
            let to = pair.points(end);
            if pair.gap_along(&to, DVec3::from_array(axis.map(f64::from))) > f64::from(clearance) {
                return None;
            }
            let (from, terms) =
                (pair.points(start), island.terms_between(pair.particles, pair.split())?);
            let distance = pair.nearest(&from).1.length();
            let least = (LEAST_SHARE * terms.separation).min(0.999 * distance);
            // What starts at one point has no side to keep to.
            let between = (distance > 1e-6 * terms.separation)
                .then(|| pair.first_meeting(&from, &to, least))??;
            (!island.is_behind_skin(pair.particles, between)).then_some(Meeting {
                pair,
                between,
                distance,
            })
        };
        self.candidates.iter().filter_map(meeting).collect()
    }

    fn push_apart(&self, meetings: &[Meeting], island: &Island, state: &mut State, seconds: f64) {
        let State { particles, obstacles, .. } = state;
        for &Meeting { pair, between: (weights, apart), distance } in meetings {
            let Some(terms) = island.terms_between(pair.particles, pair.split()) else { continue };
            let (normal, points) = (apart.normalize_or_zero(), pair.points(&particles.positions));
            let wanted = (PARTED_SHARE * terms.separation).min(2.0 * distance);
            // Sides that swing past each other may be far apart again by the end.
            let short = (wanted - weighted(&points, &weights).dot(normal)).max(wanted / 2.0);
            let (responses, inverse_mass) =
                responses(pair, weights, &terms, &particles.inverse_masses);
            for (at, response) in pair.particles.into_iter().zip(responses) {
                particles.positions[at as usize] += normal * (response * short / inverse_mass);
            }
        }
        for contact in &self.rigid {
            contact.push_out(PARTED_SHARE, particles, &mut obstacles[contact.obstacle], seconds);
        }
    }

    /// Gives each zone that has grown the mean move of its particles. `false` if none has.
    fn move_as_zones(
        &self,
        meetings: &[Meeting],
        zones: &mut DisjointSet,
        state: &mut State,
        start: &[DVec3],
    ) -> bool {
        let particles = &mut state.particles;
        let mut has_grown = false;
        for [first, rest @ ..] in meetings.iter().map(|meeting| meeting.pair.particles) {
            rest.into_iter()
                .for_each(|other| has_grown |= zones.join(first as usize, other as usize));
        }
        let mut moves: Vec<Option<(DVec3, f64)>> = vec![None; start.len()];
        for meeting in meetings {
            moves[zones.root_of(meeting.pair.particles[0] as usize)] = Some((DVec3::ZERO, 0.0));
        }
        let roots: Vec<usize> = (0..start.len()).map(|at| zones.root_of(at)).collect();
        for (at, &root) in roots.iter().enumerate() {
            if let Some((mean, sum)) = &mut moves[root] {
                let mass = particles.inverse_masses[at].recip().min(PIN_MASS);
                *sum += mass;
                *mean += (particles.positions[at] - start[at] - *mean) * (mass / *sum);
            }
        }
        let place = |positions: &mut [DVec3], moves: &[Option<(DVec3, f64)>], at: usize| {
            moves[roots[at]].into_iter().for_each(|(mean, _)| positions[at] = start[at] + mean);
        };
        for contact in &self.rigid {
            let corners = || contact.key.corners.iter().map(|&at| at as usize);
            let Some(root) = corners().map(|at| roots[at]).find(|&root| moves[root].is_some())
            else {
                continue;
            };
            corners().for_each(|at| place(&mut particles.positions, &moves, at));
            let way = contact.way_out(
                LEAST_SHARE,
                &state.obstacles[contact.obstacle].frame,
                &particles.positions,
            );
            moves[root].iter_mut().for_each(|(mean, _)| *mean += way.unwrap_or_default());
        }
        (0..start.len()).for_each(|at| place(&mut particles.positions, &moves, at));
        has_grown
    }
}
