//! How many threads step a scene.
//!
//! The engine hands work to every thread of the pool that it is called in, and waits for them all.
//! So each simulation has a team of its own, no larger than it can keep busy.

use super::particles::PARTICLES_PER_TASK;
use super::{Stopped, world};
use crate::diag::{Diagnostic, Span};
use crate::model::{Model, SoftBody};
use crate::scene::Solver;
use crate::threads::{self, Team};

/// With less for each, the threads wait on one another for as long as they save.
const BODIES_PER_THREAD: usize = 200;
const SOFT_PARTICLES_PER_THREAD: usize = 1000;
/// The engine gives them one substep for its usual four.
const LIMITED_PARTICLES_PER_THREAD: usize = 4 * SOFT_PARTICLES_PER_THREAD;
/// Part of a step is serial, so more would mostly spin.
const MOST_FOR_THE_ENGINE: usize = 8;

#[derive(Clone)]
pub(super) struct Teams {
    /// For the simulation as a whole.
    pub all: Team,
    /// For the engine's step. It is `all`, unless particles can use more threads than that can.
    pub engine: Team,
}

impl Teams {
    pub fn for_model(model: &Model) -> Result<Teams, Stopped> {
        let available = threads::available();
        let for_engine = engine_threads(model).min(available);
        let tasks = model.particles.iter().map(|system| system.number() / PARTICLES_PER_TASK);
        let for_all = tasks.max().unwrap_or(0).clamp(for_engine, available);
        let all = Team::here_or_of(for_all).map_err(no_threads)?;
        let own = (for_engine < for_all).then(|| Team::of(for_engine).map_err(no_threads));
        Ok(Teams { engine: own.unwrap_or_else(|| Ok(all.clone()))?, all })
    }

    /// For a soft body that joins while the simulation runs.
    pub fn admit(&mut self, body: &SoftBody) {
        if needs_one_thread(body) {
            self.engine = Team::of(1).unwrap_or(Team::ANY_ONE);
        }
    }
}

fn engine_threads(model: &Model) -> usize {
    if model.soft_bodies.iter().any(needs_one_thread) {
        return 1;
    }
    let bodies = model.bodies.iter().filter(|body| body.is_dynamic()).count();
    let lattices = model.soft_bodies.iter().map(|soft| &soft.layout.lattice);
    let particles: usize = lattices.map(|lattice| lattice.surface.positions.len()).sum();
    let particles_per_thread = match world::has_only_limited_sheets(model) {
        true => LIMITED_PARTICLES_PER_THREAD,
        false => SOFT_PARTICLES_PER_THREAD,
    };
    (bodies / BODIES_PER_THREAD + particles / particles_per_thread).clamp(1, MOST_FOR_THE_ENGINE)
}

/// On several threads, a `fem` body that meets another soft body gives other bits in each run.
fn needs_one_thread(body: &SoftBody) -> bool {
    body.properties.solver == Solver::Fem
}

fn no_threads(error: std::io::Error) -> Stopped {
    Diagnostic::error(Span::Nowhere, format!("cannot start a thread: {error}"))
        .hint("lower `--jobs`, or free some memory")
        .into()
}
