//! `max_stretch`: a pass after each step that pulls overlong edges back.
//!
//! The engine's springs go soft as a mesh gets finer, and more iterations mend that only slowly.
//! This pass moves particles, and adds each move over the step to their velocities. Tethers, which
//! keep a particle within its distance at rest from what holds the body, take out most of the
//! stretch at once. Sweeps over the edges take out the rest. Rigid bodies that are attached or in
//! the way take the reaction. All of it is in the engine's units.

mod active_set;
mod coupling;
mod tethers;

use rapier3d::prelude::{PhysicsWorld, SoftBodyHandle, Vector};

use super::EngineSoftBody;
use super::attachments::Attachments;
use crate::sim::engine::units::LengthScale;
use active_set::OverstrainedEdges;
use coupling::{StrainLimiterCoupling, StrainLimiterState};

/// Shares of `max_stretch`. Aiming below the limit is what lets the sweeps end.
const TETHER_TARGET: f32 = 0.2;
const EDGE_TARGET: f32 = 0.6;
const ACCEPTED_SHARE: f32 = 0.97;
const OVER_RELAXATION: f32 = 1.6;
/// Tethers and edges undo some of each other's work, so more often is slower.
const SWEEPS_BETWEEN_TETHERS: usize = 16;
/// A body that needs more may be one whose limit cannot be kept. Plain sweeps spread its stretch
/// more evenly, and at less cost.
const SWEEPS_WITH_ACTIVE_SET: usize = 16;
/// After this many sweeps rigid bodies count as ever lighter. Light cloth takes too many to stop a
/// heavy ball, which it must in the end whatever the ball weighs.
const SWEEPS_AT_FULL_MASS: usize = 60;
const MAX_SWEEPS: usize = 400;

/// The particles of every body that has a limit or is linked to another, and what binds them.
#[derive(Default)]
pub(super) struct StrainLimiter {
    places: Vec<(SoftBodyHandle, usize)>,
    pieces: Vec<SoftBodyHandle>,
    /// Each in two lists: between particles that no moving rigid body carries, and the others.
    tethers: [Vec<DistanceConstraint>; 2],
    edges: [Vec<DistanceConstraint>; 2],
    coupling: StrainLimiterCoupling,
    /// Among the first list of edges.
    active_set: OverstrainedEdges,
}

#[derive(Clone, Copy)]
struct DistanceConstraint {
    ends: [u32; 2],
    /// The length that it is brought back to.
    target: f32,
    /// The length up to which it is good enough.
    accepted: f32,
}

impl DistanceConstraint {
    fn is_overlong(&self, positions: &[Vector]) -> bool {
        let [a, b] = self.ends.map(|end| positions[end as usize]);
        a.distance_squared(b) > self.accepted * self.accepted
    }

    /// If it is longer than `limit` and can move, draws its ends together and gives the length it had.
    #[inline(always)]
    fn shorten_beyond(
        &self,
        limit: f32,
        relaxation: f32,
        state: &mut StrainLimiterState,
    ) -> Option<f32> {
        let StrainLimiterState { positions, inverse_masses, .. } = state;
        let [a, b] = self.ends.map(|end| end as usize);
        let apart = positions[b] - positions[a];
        let squared = apart.length_squared();
        (squared > limit * limit && inverse_masses[a] + inverse_masses[b] > 0.0).then(|| {
            let length = squared.sqrt();
            let pull = apart
                * (relaxation * (length - self.target)
                    / (length * (inverse_masses[a] + inverse_masses[b])));
            positions[a] += pull * inverse_masses[a];
            positions[b] -= pull * inverse_masses[b];
            length
        })
    }
}

/// An edge or a link as the tethers are measured along it.
struct RestEdge {
    ends: [u32; 2],
    length: f32,
    /// The limit of its body.
    stretch: f32,
}

impl StrainLimiter {
    pub fn new(
        bodies: &[EngineSoftBody],
        attachments: &Attachments,
        world: &PhysicsWorld,
    ) -> StrainLimiter {
        let limit = |soft: &EngineSoftBody| {
            if soft.is_present { soft.body.properties.max_stretch as f32 } else { 0.0 }
        };
        let links = || {
            attachments
                .links()
                .filter(|link| link.ends.iter().any(|&(at, _)| limit(&bodies[at]) > 0.0))
        };
        let (mut limiter, mut firsts, mut rest_edges) =
            (StrainLimiter::default(), Vec::new(), Vec::new());
        // For each particle of a flat, whole sheet, its body and where it lies at rest.
        let mut flat = Vec::new();
        let scale = LengthScale::of(world);
        for (at, soft) in bodies.iter().enumerate() {
            let first = limiter.places.len() as u32;
            firsts.push(first);
            if limit(soft) == 0.0 && !links().any(|link| link.ends.iter().any(|end| end.0 == at)) {
                continue;
            }
            limiter.places.extend(&soft.pieces.places);
            limiter.pieces.extend(soft.pieces.handles());
            limiter.coupling.add_attached_particles(soft, first, world);
            flat.extend(
                tethers::flat_positions(soft, scale).into_iter().map(|rest| Some((at, rest?))),
            );
            let edges = soft.pieces.edges().into_iter().filter(|_| limit(soft) > 0.0);
            rest_edges.extend(edges.map(|ends| RestEdge {
                ends: ends.map(|end| first + end),
                length: scale.length(soft.rest_length(ends)),
                stretch: limit(soft),
            }));
        }
        let constraint = |&RestEdge { ends, length, stretch }: &RestEdge| DistanceConstraint {
            ends,
            target: length * (1.0 + EDGE_TARGET * stretch),
            accepted: length * (1.0 + ACCEPTED_SHARE * stretch),
        };
        let mut edges: Vec<DistanceConstraint> = rest_edges.iter().map(constraint).collect();
        for link in links() {
            let ends = link.ends.map(|(at, particle)| firsts[at] + particle);
            let slack = scale.length(0.05 * bodies[link.ends[0].0].body.layout.spacing);
            edges.push(DistanceConstraint {
                ends,
                target: link.length,
                accepted: link.length + slack,
            });
            rest_edges.push(RestEdge { ends, length: link.length, stretch: 0.0 });
        }
        let is_pinned = |&(handle, index): &(SoftBodyHandle, usize)| {
            world.soft_bodies[handle].particles()[index].is_pinned()
        };
        let anchors = limiter.coupling.anchors(limiter.places.iter().map(is_pinned));
        let (tethers, distances) = tethers::build(&rest_edges, &anchors, &flat);
        // Outward from the anchors, so that one sweep carries a pull all the way.
        let distance = |constraint: &DistanceConstraint| {
            constraint.ends.iter().map(|&end| distances[end as usize]).sum::<f32>()
        };
        edges.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        [limiter.tethers, limiter.edges] = [tethers, edges].map(|constraints| {
            let (carried, plain) = constraints
                .into_iter()
                .partition(|constraint| limiter.coupling.has_attached_end(constraint.ends));
            [plain, carried]
        });
        limiter.active_set = OverstrainedEdges::new(&limiter.edges[0], limiter.places.len());
        limiter
    }

    pub fn limit_strain(&mut self, world: &mut PhysicsWorld) {
        if self.pieces.iter().all(|&piece| world.soft_bodies[piece].is_sleeping()) {
            return;
        }
        let particles = || {
            self.places.iter().map(|&(handle, index)| &world.soft_bodies[handle].particles()[index])
        };
        let start: Vec<Vector> = particles().map(|particle| particle.position()).collect();
        let is_slack = |constraint: &DistanceConstraint| {
            let [a, b] = constraint.ends.map(|end| start[end as usize]);
            a.distance_squared(b) <= constraint.target * constraint.target
        };
        if self.edges.iter().flatten().all(is_slack) {
            return;
        }
        let mut state = StrainLimiterState {
            positions: start.clone(),
            inverse_masses: particles().map(|p| p.inv_mass()).collect(),
            displacements: Vec::new(),
        };
        self.coupling.begin(&self.places, &self.pieces, &mut state, world);
        for sweep in 0..MAX_SWEEPS {
            if sweep >= SWEEPS_AT_FULL_MASS {
                state.reduce_body_masses();
            }
            if sweep < SWEEPS_AT_FULL_MASS && sweep % SWEEPS_BETWEEN_TETHERS == 0 {
                self.sweep(&self.tethers, 1.0, &mut state);
            }
            let is_done = self.sweep(&self.edges, OVER_RELAXATION, &mut state)
                || sweep < SWEEPS_WITH_ACTIVE_SET
                    && self.active_set.relax(&self.edges[0], &mut state);
            // In the end the limit wins over what is in the way.
            if sweep < MAX_SWEEPS * 3 / 4 {
                self.coupling.solve_contacts(&mut state);
            }
            if is_done && self.is_accepted(&state) {
                break;
            }
        }
        let seconds = world.integration_parameters.dt;
        self.coupling.end(&mut state, world);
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

    /// Shortens each constraint in turn. `true` if each was good enough when its turn came.
    fn sweep(
        &self,
        [plain, carried]: &[Vec<DistanceConstraint>; 2],
        relaxation: f32,
        state: &mut StrainLimiterState,
    ) -> bool {
        let mut is_done = true;
        carried.iter().for_each(|constraint| {
            self.coupling.shorten(constraint.ends, constraint.target, state)
        });
        for constraint in plain {
            if let Some(length) = constraint.shorten_beyond(constraint.target, relaxation, state) {
                is_done &= length <= constraint.accepted;
            }
        }
        is_done
    }

    fn is_accepted(&self, state: &StrainLimiterState) -> bool {
        self.edges.iter().flatten().all(|constraint| {
            let [a, b] = constraint.ends.map(|end| self.coupling.position(end, state));
            let is_fixed =
                constraint.ends.iter().all(|&end| state.inverse_masses[end as usize] == 0.0);
            is_fixed || a.distance_squared(b) <= constraint.accepted * constraint.accepted
        })
    }
}
