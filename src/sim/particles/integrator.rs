//! One step of a block under its system's motion model, and the events that follow from it.

use super::block::{ParticleBlock, row, set_row};
use super::{ground, kernels};
use crate::expr::formula::{BLOCK, Column, Moment, Registers, Results, Tape, Uniforms, holds};
use crate::math::Vec3;
use crate::model::{Clock, ForceField, MatterId, Model, MotionModel, ParticleSystem};
use crate::recording::TriggeredEvent;
use crate::sim::events::moment_after;
use crate::sim::surroundings::{ActiveField, FieldSwitches};

/// A trajectory's velocity is its change over this many seconds.
const FINITE_DIFFERENCE_SECONDS: f64 = 1e-6;

/// Steps the blocks of one system. It holds what is the same for all of them.
pub(super) struct ParticleIntegrator<'a> {
    pub system: &'a ParticleSystem,
    pub model: &'a Model,
    pub owner: MatterId,
    pub switches: FieldSwitches,
    /// The fields of a step are not known until the one before has been taken.
    pub has_switched_fields: bool,
    clock: Clock,
    pub gravity: Vec3,
    pub up: usize,
    /// Something needs the state that a step began with.
    pub keeps_previous_state: bool,
    /// Not all particles live from the start and for ever.
    pub has_finite_lifetimes: bool,
    /// For each axis, the results of the tape that are forces along it.
    by_axis: [Vec<usize>; 3],
}

/// A step's times, and the parts of the formulas that are the same for every particle at its end.
pub(super) struct StepUniforms {
    pub steps: u64,
    pub start: f64,
    pub time: f64,
    pub motion: Uniforms,
    pub factored: Option<Uniforms>,
    /// The same as `motion`, an instant later, for a finite difference.
    next: Option<Uniforms>,
    events: Uniforms,
    pub fields: Vec<ActiveField>,
}

impl<'a> ParticleIntegrator<'a> {
    pub fn new(index: usize, model: &'a Model, collides: bool) -> ParticleIntegrator<'a> {
        let system = &model.particles[index];
        let events = &system.events.list;
        let components = if let MotionModel::Forces(forces) = &system.motion_model {
            &forces.components[..]
        } else {
            &[]
        };
        ParticleIntegrator {
            system,
            model,
            owner: MatterId::Particles(index),
            switches: FieldSwitches::new(model),
            has_switched_fields: model.has_switched_fields(),
            clock: model.clock,
            gravity: model.environment.gravity * system.gravity_scale,
            up: model.up.index(),
            keeps_previous_state: collides || system.ground.is_some() || !events.is_empty(),
            has_finite_lifetimes: system.emission[1] > model.clock.step_time(0)
                || system.lifetime.is_finite()
                || events.iter().any(|e| e.removes),
            by_axis: [0, 1, 2].map(|axis| {
                (0..components.len()).filter(|&at| components[at][1] == axis).collect()
            }),
        }
    }

    /// The moment when `steps` steps are taken.
    pub fn uniforms_at(&self, steps: u64) -> StepUniforms {
        let moment = moment_after(steps, &self.clock, self.system.number());
        let (tape, is_path) = match &self.system.motion_model {
            MotionModel::Forces(forces) => (&forces.tape, false),
            MotionModel::Trajectory(tape) => (tape, true),
            MotionModel::Flow(tape) => (tape, false),
        };
        StepUniforms {
            steps,
            start: moment.time_before,
            time: moment.time,
            motion: tape.at(&moment),
            factored: match &self.system.motion_model {
                MotionModel::Forces(forces) => {
                    forces.factored.as_ref().map(|factored| factored.tape.at(&moment))
                }
                _ => None,
            },
            next: is_path.then(|| {
                tape.at(&Moment { time: moment.time + FINITE_DIFFERENCE_SECONDS, ..moment })
            }),
            events: self.system.events.tape.at(&moment),
            fields: self.fields_in(steps, moment.time_before, moment.time),
        }
    }

    /// Moves a block through the step of `uniforms`. `false` if it had nothing to move.
    pub fn step(
        &self,
        block: &mut ParticleBlock,
        uniforms: &StepUniforms,
        registers: &mut Registers,
    ) -> bool {
        if !block.begin_step(uniforms.start, uniforms.time) {
            return false;
        }
        match &self.system.motion_model {
            MotionModel::Forces(forces) => self.verlet(block, forces, uniforms, registers),
            MotionModel::Trajectory(tape) => {
                self.follow_trajectory(block, tape, uniforms, registers)
            }
            MotionModel::Flow(tape) => self.flow(block, tape, uniforms, registers),
        }
        if let Some(ground) = self.system.ground {
            let rough =
                matches!(self.system.motion_model, MotionModel::Forces(_)).then_some(ground);
            ground::resolve_contacts(block, self.up, rough, 1.0 / self.clock.steps_per_second());
        }
        if uniforms.steps == 0 {
            block.save_previous_state();
        }
        let may_be_recorded = self.clock.samples > 0
            || uniforms.steps.is_multiple_of(self.clock.steps_per_frame as u64);
        if may_be_recorded && !block.is_bounded() {
            block.diverged_at.get_or_insert(uniforms.steps);
        }
        true
    }

    /// One step of velocity Verlet, as long as the block's `seconds`.
    pub fn verlet(
        &self,
        block: &mut ParticleBlock,
        forces: &ForceField,
        uniforms: &StepUniforms,
        registers: &mut Registers,
    ) {
        if uniforms.steps > 0 && self.feels_surroundings(uniforms) {
            self.add_surroundings(block, uniforms);
        }
        kernels::drift(block);
        let results = forces.tape.run(&uniforms.motion, &block.inputs(), registers);
        for (axis, along) in self.by_axis.iter().enumerate() {
            match along[..] {
                [only] => {
                    kernels::kick(block, axis, results.of(only), self.gravity[axis]);
                }
                _ => {
                    let sums = finite_sum(block, results, along);
                    kernels::kick(block, axis, &sums[..block.length], self.gravity[axis]);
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

    fn follow_trajectory(
        &self,
        block: &mut ParticleBlock,
        tape: &Tape,
        uniforms: &StepUniforms,
        registers: &mut Registers,
    ) {
        let offsets = vectors(block, tape, &uniforms.motion, registers);
        let counted = block.not_finite;
        let next =
            vectors(block, tape, uniforms.next.as_ref().unwrap_or(&uniforms.motion), registers);
        block.not_finite = counted;
        for at in 0..block.length {
            let [position, velocity] = self.free_flight(block.first + at, uniforms.time);
            set_row(&mut block.position, at, position + row(&offsets, at));
            set_row(
                &mut block.velocity,
                at,
                velocity + (row(&next, at) - row(&offsets, at)) / FINITE_DIFFERENCE_SECONDS,
            );
        }
    }

    /// Heun's method. The acceleration is zero, so drifting is its Euler prediction.
    fn flow(
        &self,
        block: &mut ParticleBlock,
        tape: &Tape,
        uniforms: &StepUniforms,
        registers: &mut Registers,
    ) {
        kernels::drift(block);
        let flows = vectors(block, tape, &uniforms.motion, registers);
        for at in 0..block.length {
            let velocity = self.free_flight(block.first + at, uniforms.time)[1] + row(&flows, at);
            let correction = (velocity - row(&block.velocity, at)) * (block.seconds[at] / 2.0);
            let position = row(&block.position, at) + correction;
            set_row(&mut block.position, at, position);
            set_row(&mut block.velocity, at, velocity);
        }
    }

    /// Fires the events whose conditions hold at the end of the step.
    pub fn fire_events(
        &self,
        block: &mut ParticleBlock,
        uniforms: &StepUniforms,
        registers: &mut Registers,
    ) {
        let events = &self.system.events;
        if events.list.is_empty() || uniforms.steps < self.clock.warmup_steps() {
            return;
        }
        let results = events.tape.run(&uniforms.events, &block.inputs(), registers);
        let known = block.triggered_events.len();
        for event in 0..events.list.len() {
            for (at, _) in results.of(event).iter().enumerate().filter(|(_, value)| holds(**value))
            {
                if !block.has_fired[event][at] && block.is_alive(at, uniforms.time) {
                    block.has_fired[event][at] = true;
                    block.triggered_events.push(TriggeredEvent {
                        step: uniforms.steps,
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
            let life = block.life.as_mut().expect("particles that can be removed have lifetimes");
            life[1][triggered.particle - block.first] = uniforms.time;
        }
    }
}

/// The sum of some results, with what is not finite counted and taken as 0.
fn finite_sum(block: &mut ParticleBlock, results: Results, which: &[usize]) -> Column {
    let mut sums = Column([0.0; BLOCK]);
    for &result in which {
        block.not_finite +=
            kernels::add_finite(&mut sums[..], results.of(result), &block.seconds[..]);
    }
    sums
}

/// The three results of a tape, with what is not finite taken as 0.
fn vectors(
    block: &mut ParticleBlock,
    tape: &Tape,
    shared: &Uniforms,
    registers: &mut Registers,
) -> [Column; 3] {
    let results = tape.run(shared, &block.inputs(), registers);
    [0, 1, 2].map(|axis| finite_sum(block, results, &[axis]))
}
