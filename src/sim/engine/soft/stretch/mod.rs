//! `max_stretch`: a pass after each step that pulls overlong edges back.
//!
//! The engine's springs go soft as a mesh gets finer, and more iterations mend that only slowly.
//! This pass moves particles, and adds each move over the step to their velocities. Tethers, which
//! keep a particle within its distance at rest from what holds the body, take out most of the
//! stretch at once. Sweeps over the edges take out the rest. Rigid bodies that are attached or in
//! the way take the reaction. All of it is in the engine's units.

mod carriers;
mod strains;
mod tethers;

use rapier3d::prelude::{PhysicsWorld, SoftBodyHandle, Vector};

use super::Soft;
use super::ties::Ties;
use crate::sim::engine::units::LengthScale;
use carriers::{Carriers, State};
use strains::Strains;

/// Shares of `max_stretch`. Aiming below the limit is what lets the sweeps end.
const TETHER_AIM: f32 = 0.2;
const EDGE_AIM: f32 = 0.6;
const ACCEPTED: f32 = 0.97;
const OVER_RELAXATION: f32 = 1.6;
/// Tethers and edges undo some of each other's work, so more often is slower.
const SWEEPS_BETWEEN_TETHERS: usize = 16;
/// A net that needs more may be one whose limit cannot be kept. Plain sweeps spread its stretch
/// more evenly, and at less cost.
const SWEEPS_WITH_RELIEF: usize = 16;
/// After this many sweeps rigid bodies count as ever lighter. Light cloth takes too many to stop a
/// heavy ball, which it must in the end whatever the ball weighs.
const PATIENCE: usize = 60;
const MOST_SWEEPS: usize = 400;

/// The particles of every body that has a limit or is linked to another, and what binds them.
#[derive(Default)]
pub(super) struct Net {
    places: Vec<(SoftBodyHandle, usize)>,
    pieces: Vec<SoftBodyHandle>,
    /// Each in two lists: between particles that no moving rigid body carries, and the others.
    tethers: [Vec<Bond>; 2],
    edges: [Vec<Bond>; 2],
    carriers: Carriers,
    /// Among the first list of edges.
    strains: Strains,
}

#[derive(Clone, Copy)]
struct Bond {
    ends: [u32; 2],
    /// The length that it is brought back to.
    aim: f32,
    /// The length up to which it is good enough.
    accepted: f32,
}

impl Bond {
    fn is_overlong(&self, positions: &[Vector]) -> bool {
        let [a, b] = self.ends.map(|end| positions[end as usize]);
        a.distance_squared(b) > self.accepted * self.accepted
    }

    /// If it is longer than `limit` and can move, draws its ends together and gives the length it had.
    #[inline(always)]
    fn shorten_beyond(&self, limit: f32, relaxation: f32, state: &mut State) -> Option<f32> {
        let State { positions, weights, .. } = state;
        let [a, b] = self.ends.map(|end| end as usize);
        let apart = positions[b] - positions[a];
        let squared = apart.length_squared();
        (squared > limit * limit && weights[a] + weights[b] > 0.0).then(|| {
            let length = squared.sqrt();
            let pull =
                apart * (relaxation * (length - self.aim) / (length * (weights[a] + weights[b])));
            positions[a] += pull * weights[a];
            positions[b] -= pull * weights[b];
            length
        })
    }
}

/// An edge or a link as the tethers are measured along it.
struct Strand {
    ends: [u32; 2],
    length: f32,
    /// The limit of its body.
    stretch: f32,
}

impl Net {
    pub fn new(bodies: &[Soft], ties: &Ties, world: &PhysicsWorld) -> Net {
        let limit = |soft: &Soft| {
            if soft.is_present { soft.body.properties.max_stretch as f32 } else { 0.0 }
        };
        let links = || {
            ties.links().filter(|link| link.ends.iter().any(|&(at, _)| limit(&bodies[at]) > 0.0))
        };
        let (mut net, mut firsts, mut strands) = (Net::default(), Vec::new(), Vec::new());
        // For each particle of a flat, whole sheet, its body and where it lies at rest.
        let mut flat = Vec::new();
        let scale = LengthScale::of(world);
        for (at, soft) in bodies.iter().enumerate() {
            let first = net.places.len() as u32;
            firsts.push(first);
            if limit(soft) == 0.0 && !links().any(|link| link.ends.iter().any(|end| end.0 == at)) {
                continue;
            }
            net.places.extend(&soft.pieces.places);
            net.pieces.extend(soft.pieces.handles());
            net.carriers.add_riders(soft, first, world);
            flat.extend(
                tethers::flat_positions(soft, scale).into_iter().map(|rest| Some((at, rest?))),
            );
            let edges = soft.pieces.edges().into_iter().filter(|_| limit(soft) > 0.0);
            strands.extend(edges.map(|ends| Strand {
                ends: ends.map(|end| first + end),
                length: scale.length(soft.rest_length(ends)),
                stretch: limit(soft),
            }));
        }
        let bond = |&Strand { ends, length, stretch }: &Strand| Bond {
            ends,
            aim: length * (1.0 + EDGE_AIM * stretch),
            accepted: length * (1.0 + ACCEPTED * stretch),
        };
        let mut edges: Vec<Bond> = strands.iter().map(bond).collect();
        for link in links() {
            let ends = link.ends.map(|(at, particle)| firsts[at] + particle);
            let slack = scale.length(0.05 * bodies[link.ends[0].0].body.layout.spacing);
            edges.push(Bond { ends, aim: link.length, accepted: link.length + slack });
            strands.push(Strand { ends, length: link.length, stretch: 0.0 });
        }
        let is_pinned = |&(handle, index): &(SoftBodyHandle, usize)| {
            world.soft_bodies[handle].particles()[index].is_pinned()
        };
        let anchors = net.carriers.anchors(net.places.iter().map(is_pinned));
        let (tethers, distances) = tethers::lay(&strands, &anchors, &flat);
        // Outward from the anchors, so that one sweep carries a pull all the way.
        let distance =
            |bond: &Bond| bond.ends.iter().map(|&end| distances[end as usize]).sum::<f32>();
        edges.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        [net.tethers, net.edges] = [tethers, edges].map(|bonds| {
            let (carried, plain) =
                bonds.into_iter().partition(|bond| net.carriers.carries(bond.ends));
            [plain, carried]
        });
        net.strains = Strains::new(&net.edges[0], net.places.len());
        net
    }

    pub fn tighten(&mut self, world: &mut PhysicsWorld) {
        if self.pieces.iter().all(|&piece| world.soft_bodies[piece].is_sleeping()) {
            return;
        }
        let particles = || {
            self.places.iter().map(|&(handle, index)| &world.soft_bodies[handle].particles()[index])
        };
        let start: Vec<Vector> = particles().map(|particle| particle.position()).collect();
        let is_slack = |bond: &Bond| {
            let [a, b] = bond.ends.map(|end| start[end as usize]);
            a.distance_squared(b) <= bond.aim * bond.aim
        };
        if self.edges.iter().flatten().all(is_slack) {
            return;
        }
        let mut state = State {
            positions: start.clone(),
            weights: particles().map(|p| p.inv_mass()).collect(),
            moves: Vec::new(),
        };
        self.carriers.begin(&self.places, &self.pieces, &mut state, world);
        for sweep in 0..MOST_SWEEPS {
            if sweep >= PATIENCE {
                state.lighten();
            }
            if sweep < PATIENCE && sweep % SWEEPS_BETWEEN_TETHERS == 0 {
                self.sweep(&self.tethers, 1.0, &mut state);
            }
            let is_done = self.sweep(&self.edges, OVER_RELAXATION, &mut state)
                || sweep < SWEEPS_WITH_RELIEF && self.strains.relieve(&self.edges[0], &mut state);
            // In the end the limit wins over what is in the way.
            if sweep < MOST_SWEEPS * 3 / 4 {
                self.carriers.keep_out(&mut state);
            }
            if is_done && self.is_accepted(&state) {
                break;
            }
        }
        let seconds = world.integration_parameters.dt;
        self.carriers.end(&mut state, world);
        for ((&(handle, index), start), end) in self.places.iter().zip(start).zip(state.positions) {
            let engine = &mut world.soft_bodies[handle];
            if end != start && !engine.particles()[index].is_pinned() {
                engine.set_particle_position(index, end);
                engine.set_particle_velocity(
                    index,
                    engine.particle_velocity(index) + (end - start) / seconds,
                );
            }
        }
    }

    /// Shortens each bond in turn. `true` if each was good enough when its turn came.
    fn sweep(&self, [plain, carried]: &[Vec<Bond>; 2], relaxation: f32, state: &mut State) -> bool {
        let mut is_done = true;
        carried.iter().for_each(|bond| self.carriers.shorten(bond.ends, bond.aim, state));
        for bond in plain {
            if let Some(length) = bond.shorten_beyond(bond.aim, relaxation, state) {
                is_done &= length <= bond.accepted;
            }
        }
        is_done
    }

    fn is_accepted(&self, state: &State) -> bool {
        self.edges.iter().flatten().all(|bond| {
            let [a, b] = bond.ends.map(|end| self.carriers.position(end, state));
            let is_fixed = bond.ends.iter().all(|&end| state.weights[end as usize] == 0.0);
            is_fixed || a.distance_squared(b) <= bond.accepted * bond.accepted
        })
    }
}
