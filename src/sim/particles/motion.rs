//! One step of a block under its system's motion model, and the events that follow from it.

use super::block::{Block, row, set_row};
use super::{ground, loops};
use crate::expr::formula::{BLOCK, Column, Moment, Registers, Results, Shared, Tape, holds};
use crate::math::Vec3;
use crate::model::MatterId;
use crate::model::{Clock, ForceField, Model, MotionModel, ParticleSystem};
use crate::recording::TriggeredEvent;
use crate::sim::events::moment_after;

/// A trajectory's velocity is its change over this many seconds.
const INSTANT: f64 = 1e-6;

/// What acts on every block of a system.
pub(super) struct Field<'a> {
    pub system: &'a ParticleSystem,
    owner: MatterId,
    clock: Clock,
    pub gravity: Vec3,
    pub up: usize,
    /// Something needs the state that a step began with.
    pub looks_back: bool,
    /// Not all particles live from the start and for ever.
    pub has_mortals: bool,
    /// For each axis, the results of the tape that are forces along it.
    pub by_axis: [Vec<usize>; 3],
}

/// The end of a step, with the parts of the formulas that depend on time alone worked out.
pub(super) struct Tick {
    steps: u64,
    pub start: f64,
    pub time: f64,
    pub motion_model: Shared,
    pub factored: Option<Shared>,
    /// The motion model an instant later.
    next: Option<Shared>,
    events: Shared,
}

impl<'a> Field<'a> {
    pub fn new(index: usize, model: &'a Model, collides: bool) -> Field<'a> {
        let system = &model.particles[index];
        let events = &system.events.list;
        let components = if let MotionModel::Forces(forces) = &system.motion_model {
            &forces.components[..]
        } else {
            &[]
        };
        Field {
            system,
            owner: MatterId::Particles(index),
            clock: model.clock,
            gravity: model.gravity * system.gravity_scale,
            up: model.up.index(),
            looks_back: collides || system.ground.is_some() || !events.is_empty(),
            has_mortals: system.emission[1] > model.clock.step_time(0)
                || system.lifetime.is_finite()
                || events.iter().any(|e| e.removes),
            by_axis: [0, 1, 2].map(|axis| {
                (0..components.len()).filter(|&at| components[at][1] == axis).collect()
            }),
        }
    }

    /// The moment when `steps` steps are taken.
    pub fn tick(&self, steps: u64) -> Tick {
        let moment = moment_after(steps, &self.clock, self.system.number());
        let (tape, is_path) = match &self.system.motion_model {
            MotionModel::Forces(forces) => (&forces.tape, false),
            MotionModel::Trajectory(tape) => (tape, true),
            MotionModel::Flow(tape) => (tape, false),
        };
        Tick {
            steps,
            start: moment.time_before,
            time: moment.time,
            motion_model: tape.at(&moment),
            factored: match &self.system.motion_model {
                MotionModel::Forces(forces) => {
                    forces.factored.as_ref().map(|own| own.tape.at(&moment))
                }
                _ => None,
            },
            next: is_path.then(|| tape.at(&Moment { time: moment.time + INSTANT, ..moment })),
            events: self.system.events.tape.at(&moment),
        }
    }

    /// Moves a block up to `tick`. `false` if it had nothing to move.
    pub fn step(&self, block: &mut Block, tick: &Tick, registers: &mut Registers) -> bool {
        if !block.begin_step(tick.start, tick.time) {
            return false;
        }
        match &self.system.motion_model {
            MotionModel::Forces(forces) => self.verlet(block, forces, tick, registers),
            MotionModel::Trajectory(tape) => self.follow(block, tape, tick, registers),
            MotionModel::Flow(tape) => self.flow(block, tape, tick, registers),
        }
        if let Some(ground) = self.system.ground {
            let rough =
                matches!(self.system.motion_model, MotionModel::Forces(_)).then_some(ground);
            ground::hold(block, self.up, rough, 1.0 / self.clock.steps_per_second());
        }
        if tick.steps == 0 {
            block.remember();
        }
        if tick.steps.is_multiple_of(self.clock.steps_per_frame as u64) && !block.measure_bounded()
        {
            block.ran_away.get_or_insert(tick.steps);
        }
        true
    }

    fn verlet(
        &self,
        block: &mut Block,
        forces: &ForceField,
        tick: &Tick,
        registers: &mut Registers,
    ) {
        loops::drift(block);
        let results = forces.tape.run(&tick.motion_model, &block.inputs(), registers);
        for (axis, along) in self.by_axis.iter().enumerate() {
            match along[..] {
                [only] => {
                    loops::kick(block, axis, results.of(only), self.gravity[axis]);
                }
                _ => {
                    let sums = finite_sum(block, results, along);
                    loops::kick(block, axis, &sums[..block.length], self.gravity[axis]);
                }
            }
        }
    }

    /// A particle's position and velocity at `time` if nothing but gravity acted on it.
    fn free_flight(&self, particle: usize, time: f64) -> [Vec3; 2] {
        let age = (time - self.system.birth(particle)).max(0.0);
        let [start, launch] = [&self.system.position, &self.system.velocity]
            .map(|all| Vec3::from_fn(|axis, _| all[axis][particle]));
        [start + (launch + self.gravity * (age / 2.0)) * age, launch + self.gravity * age]
    }

    fn follow(&self, block: &mut Block, tape: &Tape, tick: &Tick, registers: &mut Registers) {
        let offsets = vectors(block, tape, &tick.motion_model, registers);
        let counted = block.not_finite;
        let next =
            vectors(block, tape, tick.next.as_ref().unwrap_or(&tick.motion_model), registers);
        block.not_finite = counted;
        for at in 0..block.length {
            let [position, velocity] = self.free_flight(block.first + at, tick.time);
            set_row(&mut block.position, at, position + row(&offsets, at));
            set_row(
                &mut block.velocity,
                at,
                velocity + (row(&next, at) - row(&offsets, at)) / INSTANT,
            );
        }
    }

    /// Heun's method. The acceleration is zero, so drifting is its Euler prediction.
    fn flow(&self, block: &mut Block, tape: &Tape, tick: &Tick, registers: &mut Registers) {
        loops::drift(block);
        let flows = vectors(block, tape, &tick.motion_model, registers);
        for at in 0..block.length {
            let velocity = self.free_flight(block.first + at, tick.time)[1] + row(&flows, at);
            let correction = (velocity - row(&block.velocity, at)) * (block.seconds[at] / 2.0);
            let position = row(&block.position, at) + correction;
            set_row(&mut block.position, at, position);
            set_row(&mut block.velocity, at, velocity);
        }
    }

    /// Fires the events whose conditions hold at `tick`.
    pub fn watch(&self, block: &mut Block, tick: &Tick, registers: &mut Registers) {
        let events = &self.system.events;
        if events.list.is_empty() || tick.steps < self.clock.warmup_steps() {
            return;
        }
        let results = events.tape.run(&tick.events, &block.inputs(), registers);
        let known = block.triggered_events.len();
        for event in 0..events.list.len() {
            for (at, _) in results.of(event).iter().enumerate().filter(|(_, value)| holds(**value))
            {
                if !block.has_fired[event][at] && block.is_alive(at, tick.time) {
                    block.has_fired[event][at] = true;
                    block.triggered_events.push(TriggeredEvent {
                        step: tick.steps,
                        owner: self.owner,
                        particle: block.first + at,
                        event,
                    });
                }
            }
        }
        for triggered in block.triggered_events[known..]
            .iter()
            .filter(|triggered| events.list[triggered.event].removes)
        {
            let life = block.life.as_mut().expect("particles that can be removed are mortal");
            life[1][triggered.particle - block.first] = tick.time;
        }
    }
}

/// The sum of some results, with what is not finite counted and taken as 0.
pub(super) fn finite_sum(block: &mut Block, results: Results, which: &[usize]) -> Column {
    let mut sums = Column([0.0; BLOCK]);
    for &result in which {
        block.not_finite +=
            loops::add_finite(&mut sums[..], results.of(result), &block.seconds[..]);
    }
    sums
}

/// The three results of a tape, with what is not finite taken as 0.
fn vectors(
    block: &mut Block,
    tape: &Tape,
    shared: &Shared,
    registers: &mut Registers,
) -> [Column; 3] {
    let results = tape.run(shared, &block.inputs(), registers);
    [0, 1, 2].map(|axis| finite_sum(block, results, &[axis]))
}
