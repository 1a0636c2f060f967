//! One step of an island: searches for contacts, and substeps between them.

use rapier3d::parry::glamx::DVec3;

use super::contact::Contacts;
use super::island::{Island, State};
use super::strain_limit::{MOST_EXCESS, next_substeps};

/// The most substeps that `max_stretch` may ask for, for each of the solver's `substeps`.
/// The second is for a body that has passed its limit even so, as between pins that are too far apart.
const MAX_LIMIT_SUBSTEPS: [usize; 2] = [256, 32];
/// Contacts are searched for again once particles may have moved past each other by so many cells.
const CELLS_BETWEEN_SEARCHES: f64 = 1.0;
const MAX_SEARCHES: usize = 8;

impl Island<'_> {
    /// Takes the step, and takes it again more finely for as long as an edge ends near its limit.
    /// `begin` gives the state at the start, for so many substeps.
    pub fn step(
        &mut self,
        start: &State,
        begin: impl Fn(&mut State, &mut [DVec3], usize),
    ) -> State {
        let usual = self.model.solver.substeps;
        let (mut substeps, mut searches) = (self.substeps(), self.searches(start));
        loop {
            let (mut state, each) = (start.clone(), substeps.div_ceil(searches).max(2));
            begin(&mut state, &mut self.applied, each * searches);
            for (part, limit) in self.parts.iter().zip(&mut state.limits) {
                let times = [self.seconds, self.seconds / (each * searches) as f64];
                part.member.limit.begin_step(
                    limit,
                    &state.particles.positions[part.range()],
                    times,
                );
            }
            let mut was_tangled = false;
            for search in 0..searches {
                was_tangled |= self.take_substeps(
                    &mut state,
                    search * each..(search + 1) * each,
                    each * searches,
                );
            }
            let mut worst: f64 = 0.0;
            for (part, limit) in self.parts.iter_mut().zip(&state.limits) {
                let positions = &state.particles.positions[part.range()];
                let (excess, member) =
                    (part.member.limit.excess(limit, positions), &mut *part.member);
                member.is_overloaded = excess > 0.0
                    && (member.is_overloaded
                        || excess > 1.0 && substeps >= MAX_LIMIT_SUBSTEPS[0] * usual);
                let most = MAX_LIMIT_SUBSTEPS[usize::from(member.is_overloaded)] * usual;
                let next = next_substeps(substeps as f64, excess).min(most as f64);
                member.substeps = if excess > 0.0 { next } else { 0.0 };
                worst = worst.max(excess);
            }
            let finer = self.substeps();
            if worst <= MOST_EXCESS || finer <= substeps {
                return state;
            }
            substeps = finer;
            if was_tangled {
                searches = (2 * searches).min(MAX_SEARCHES);
            }
        }
    }

    fn substeps(&self) -> usize {
        let needed = self.parts.iter().map(|part| {
            let stable = part
                .member
                .elements
                .as_ref()
                .map_or(0.0, |elements| elements.substeps(self.seconds));
            let least = (stable.ceil() as usize).max(self.model.solver.substeps);
            (least + part.body.properties.solver_iterations as usize)
                .max(part.member.substeps as usize)
        });
        needed.max().unwrap_or(1)
    }

    fn searches(&self, state: &State) -> usize {
        let velocities = &state.particles.velocities;
        let mean = velocities.iter().sum::<DVec3>() / velocities.len() as f64;
        let meeting =
            self.parts.iter().filter(|part| self.parts.iter().any(|other| part.meets(other)));
        let cells = meeting.map(|part| {
            let speeds = velocities[part.range()].iter().map(|velocity| velocity.distance(mean));
            speeds.sum::<f64>() / part.range().len() as f64 * 2.0 * self.seconds
                / part.body.layout.spacing
        });
        ((cells.fold(0.0, f64::max) / CELLS_BETWEEN_SEARCHES).ceil() as usize)
            .clamp(1, MAX_SEARCHES)
    }

    /// Some of the step's `count` substeps, after one search. Says whether surfaces had to be untangled.
    fn take_substeps(
        &mut self,
        state: &mut State,
        substeps: std::ops::Range<usize>,
        count: usize,
    ) -> bool {
        let seconds = self.seconds / count as f64;
        let (interval, start) =
            (seconds * substeps.len() as f64, state.particles.positions.clone());
        let has_pairs =
            self.parts.iter().any(|part| self.parts.iter().any(|other| part.meets(other)));
        let mut contacts = (has_pairs || !state.obstacles.is_empty()).then(|| {
            let particles = &state.particles;
            let expected = |at: usize| {
                let pull = self.applied[at] * particles.inverse_masses[at];
                start[at] + (particles.velocities[at] + pull * (interval / 2.0)) * interval
            };
            let expected: Vec<DVec3> = (0..start.len()).map(expected).collect();
            Contacts::find(self, state, &expected, interval)
        });
        for substep in substeps {
            self.integrate(state, (seconds, count - substep));
            let share = (substep + 1) as f64 / count as f64;
            state.obstacles.iter_mut().for_each(|obstacle| obstacle.advance(seconds, share));
            for (part, limit) in self.parts.iter().zip(&state.limits) {
                part.member.limit.sweep(
                    limit,
                    &mut state.particles.positions[part.range()],
                    &part.member.inverse_masses,
                );
            }
            self.ties.iter().for_each(|tie| tie.solve(state, seconds, share));
            contacts.iter_mut().for_each(|contacts| contacts.solve(state, seconds));
            let (particles, rate) = (&mut state.particles, seconds.recip());
            let ways = particles.positions.iter().zip(&particles.previous);
            particles
                .velocities
                .iter_mut()
                .zip(ways)
                .for_each(|(velocity, (now, before))| *velocity = (*now - *before) * rate);
        }
        let Some(mut contacts) = contacts else { return false };
        let was_tangled = has_pairs && contacts.untangle(self, state, &start, interval);
        contacts.finish(self, state, seconds);
        was_tangled
    }

    /// Symplectic Euler, for a substep of so many seconds, of which so many are left in the step.
    fn integrate(&mut self, state: &mut State, (seconds, left): (f64, usize)) {
        let particles = &mut state.particles;
        std::mem::swap(&mut particles.previous, &mut particles.positions);
        for (part, memory) in self.parts.iter_mut().zip(&mut state.elements) {
            let (range, member) = (part.range(), &mut *part.member);
            let (previous, velocities) =
                (&particles.previous[range.clone()], &particles.velocities[range.clone()]);
            let (mut forces, mut damped) = (&self.applied[range.clone()], seconds);
            if let Some(elements) = &member.elements {
                elements.update(
                    memory,
                    [previous, velocities, forces],
                    (seconds, left),
                    &mut member.forces,
                );
                forces = &member.forces.all;
                damped = seconds / (1.0 + seconds * part.body.properties.linear_damping);
            }
            let each =
                previous.iter().zip(velocities).zip(forces.iter().zip(&member.inverse_masses));
            for (position, ((previous, velocity), (force, &inverse_mass))) in
                particles.positions[range].iter_mut().zip(each)
            {
                let time = if inverse_mass > 0.0 { damped } else { seconds };
                *position = *previous + (*velocity + *force * (inverse_mass * seconds)) * time;
            }
        }
    }
}
