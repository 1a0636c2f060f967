//! The state of a block of particles.

use super::integrator::ParticleIntegrator;
use super::kernels;
use super::speculation::FastPathResult;
use crate::expr::formula::{BLOCK, Column, Inputs, State};
use crate::math::{Bounds, Vec3};
use crate::recording::{Point, TriggeredEvent};

/// One column for each axis.
pub(super) type VectorColumns = [Column; 3];

/// A birth or death this near to a frame or step, in seconds, counts as at it.
const SAME_TIME: f64 = 1e-9;

pub(super) struct ParticleBlock {
    pub position: VectorColumns,
    pub velocity: VectorColumns,
    pub acceleration: VectorColumns,
    pub mass: Column,
    pub inverse_mass: Column,
    pub has_one_mass: bool,
    /// How long each particle moves in the present step: all of it, less if it is born during it,
    /// and not at all if it is not alive.
    pub seconds: Column,
    pub first: usize,
    pub length: usize,
    /// Position, velocity and acceleration as the step began, if anything needs them.
    pub before: Option<Box<[VectorColumns; 3]>>,
    /// The times of birth and of death, unless all live from the start and for ever.
    pub life: Option<Box<[Column; 2]>>,
    /// For each event, which particles it has fired for.
    pub has_fired: Vec<[bool; BLOCK]>,
    pub triggered_events: Vec<TriggeredEvent>,
    /// The particles whose sweep must wait for its turn, since they push something.
    pub pushing: Vec<usize>,
    /// How many results of formulas have been replaced by 0.
    pub not_finite: u64,
    /// After how many steps a frame first ended with a particle that had diverged.
    pub diverged_at: Option<u64>,
    pub speculation: Option<FastPathResult>,
    /// It needed checked steps in the last frame, so speculating on this one would likely be wasted.
    pub needs_checks: bool,
}

impl ParticleBlock {
    pub fn new(integrator: &ParticleIntegrator, first: usize) -> ParticleBlock {
        let system = integrator.system;
        let length = BLOCK.min(system.number() - first);
        let column = |value: &dyn Fn(usize) -> f64| {
            Column(std::array::from_fn(|at| value(first + at.min(length - 1))))
        };
        let copy = |all: &Vec<f64>| column(&|particle| all[particle]);
        let zeros = [Column([0.0; BLOCK]); 3];
        let life =
            || [0.0, system.lifetime].map(|age| column(&|particle| system.birth(particle) + age));
        ParticleBlock {
            position: system.position.each_ref().map(copy),
            velocity: system.velocity.each_ref().map(copy),
            acceleration: zeros,
            mass: copy(&system.mass),
            inverse_mass: column(&|particle| 1.0 / system.mass[particle]),
            has_one_mass: system.mass[first..][..length].iter().all(|&m| m == system.mass[first]),
            seconds: zeros[0],
            first,
            length,
            before: integrator.keeps_previous_state.then(|| Box::new([zeros; 3])),
            life: integrator.has_finite_lifetimes.then(|| Box::new(life())),
            has_fired: vec![[false; BLOCK]; system.events.list.len()],
            triggered_events: Vec::new(),
            pushing: Vec::new(),
            not_finite: 0,
            diverged_at: None,
            speculation: None,
            needs_checks: false,
        }
    }

    pub fn inputs(&self) -> Inputs<'_> {
        fn state<'a>(position: &'a VectorColumns, velocity: &'a VectorColumns) -> State<'a> {
            State {
                position: position.each_ref().map(|c| &c[..]),
                velocity: velocity.each_ref().map(|c| &c[..]),
            }
        }
        Inputs {
            first: self.first,
            length: self.length,
            now: state(&self.position, &self.velocity),
            before: self
                .before
                .as_ref()
                .map(|before| state(&before[0], &before[1]))
                .unwrap_or_default(),
            mass: &self.mass[..],
        }
    }

    pub fn is_alive(&self, at: usize, time: f64) -> bool {
        self.life
            .as_ref()
            .is_none_or(|life| (life[0][at]..life[1][at]).contains(&(time + SAME_TIME)))
    }

    /// Gets ready for the step from `start` to `end`. `false` if no particle has a part in it, or
    /// in the next, whose starting acceleration this one works out.
    pub fn begin_step(&mut self, start: f64, end: f64) -> bool {
        match self.life.as_deref() {
            // Comparing first spares the write on all but the first two steps.
            None if (self.seconds[0] - (end - start)).abs() > SAME_TIME => {
                self.seconds.fill(end - start)
            }
            None => {}
            Some([birth, _]) if birth[0] > 2.0 * end - start + SAME_TIME && end > start => {
                return false;
            }
            Some([_, death]) if death.iter().all(|&death| death <= start + SAME_TIME) => {
                return false;
            }
            Some([birth, death]) => {
                for (at, seconds) in self.seconds.iter_mut().enumerate() {
                    let is_dead = death[at] <= start + SAME_TIME;
                    *seconds = if is_dead { 0.0 } else { (end - birth[at].max(start)).max(0.0) };
                }
            }
        }
        self.save_previous_state();
        true
    }

    pub fn save_previous_state(&mut self) {
        if let Some(before) = &mut self.before {
            before[0] = self.position;
            before[1] = self.velocity;
            before[2] = self.acceleration;
        }
    }

    /// Around every particle's path through the present step.
    pub fn swept_bounds(&self) -> Bounds {
        let ends = self.before.iter().map(|before| &before[0]).chain([&self.position]);
        ends.map(|columns| ParticleBlock::bounds_of(columns, self.length))
            .fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn bounds_of(columns: &VectorColumns, length: usize) -> Bounds {
        let [x, y, z] = columns.each_ref().map(|column| kernels::extremes(&column[..length]));
        Bounds { min: Vec3::new(x[0], y[0], z[0]), max: Vec3::new(x[1], y[1], z[1]) }
    }

    /// Whether no particle has diverged.
    pub fn is_bounded(&self) -> bool {
        self.position
            .iter()
            .chain(&self.velocity)
            .all(|column| kernels::all_bounded(&column[..self.length]))
    }

    /// Whether every particle is alive all the time from `start` to `end`. Births are in order.
    pub fn lives_through(&self, start: f64, end: f64) -> bool {
        self.life.as_deref().is_none_or(|[birth, death]| {
            birth[self.length - 1] < start && death[0] > end + SAME_TIME
        })
    }

    pub fn write_rows(&self, columns: &VectorColumns, time: f64, rows: &mut [Point]) {
        kernels::interleave(columns, rows);
        for (at, row) in rows.iter_mut().enumerate().filter(|_| self.life.is_some()) {
            if !self.is_alive(at, time) {
                *row = [f32::NAN; 3];
            }
        }
    }
}

pub(super) fn row(columns: &VectorColumns, at: usize) -> Vec3 {
    Vec3::from_fn(|axis, _| columns[axis][at])
}

pub(super) fn set_row(columns: &mut VectorColumns, at: usize, value: Vec3) {
    (0..3).for_each(|axis| columns[axis][at] = value[axis]);
}
