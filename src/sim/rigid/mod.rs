//! Rigid bodies. The engine integrates what lasts: forces, resting contacts and joints. What it
//! cannot do exactly is done here, after its step: free flight, impacts and the breaking of joints.

mod conservation;
mod contact_forces;
mod depenetration;
mod energy;
mod forces;
mod fracture;
mod free_flight;
mod impacts;
mod joint_loads;
mod overlap;
mod recorded_state;
mod springs;
mod trajectory;

use std::collections::BTreeSet;
use std::io;

pub(super) use impacts::Impact;
pub(super) use recorded_state::{body_state, center_of_mass};

use super::SimulationError;
use super::contact_log::ContactLog;
use super::engine::Engine;
use super::formulas::NonFiniteCounter;
use super::matter::{Matter, StepContext};
use super::surroundings::Surroundings;
use crate::diag::Findings;
use crate::math::Vec3;
use crate::model::MatterId;
use crate::recording::{Quality, Recording, channel};
use crate::scene::Command;
use conservation::ConservationProjection;
use contact_forces::ContactForces;
use depenetration::Depenetration;
use energy::EnergyAudit;
use forces::AppliedForces;
use impacts::ImpactResolver;
use joint_loads::JointLoads;

pub(super) struct RigidBodies<'a> {
    pub forces: AppliedForces<'a>,
    /// The bodies that have formula forces.
    with_formulas: Vec<usize>,
    formulas: NonFiniteCounter,
    surroundings: Surroundings,
    impacts: ImpactResolver<'a>,
    loads: JointLoads,
    contact_forces: ContactForces,
    conservation: ConservationProjection,
    depenetration: Depenetration,
    energy: EnergyAudit,
    /// Those that have just appeared, and may already be striking what they touch.
    just_spawned: Vec<usize>,
    /// Whether each body has moved since overlaps were last measured.
    is_unmeasured: Vec<bool>,
    /// How many of the engine's splits have been followed.
    splits: usize,
}

impl<'a> RigidBodies<'a> {
    pub fn new(engine: &Engine<'a>) -> RigidBodies<'a> {
        RigidBodies {
            forces: AppliedForces::new(engine.model),
            with_formulas: (0..engine.model.bodies.len())
                .filter(|&at| !engine.model.bodies[at].forces.is_empty())
                .collect(),
            formulas: NonFiniteCounter::default(),
            surroundings: Surroundings::new(engine.model),
            impacts: ImpactResolver::new(engine),
            loads: JointLoads::new(engine.model),
            contact_forces: ContactForces::new(engine),
            conservation: ConservationProjection::default(),
            depenetration: Depenetration::new(engine),
            energy: EnergyAudit::new(engine),
            just_spawned: engine.dynamic_bodies().map(|(at, _)| at).collect(),
            is_unmeasured: vec![true; engine.bodies().len()],
            splits: 0,
        }
    }

    /// For a body that has just appeared.
    pub fn on_spawn(&mut self, at: usize) {
        self.just_spawned.push(at);
        self.surroundings.forget(at);
        self.is_unmeasured[at] = true;
    }

    /// Once all kinds of matter have taken the step.
    pub fn measure_contact_forces(&mut self, engine: &Engine, contacts: &ContactLog) {
        self.contact_forces.end_step(engine, &self.loads, contacts);
    }

    /// Carries out what an event asks at `time`, between two steps.
    pub fn obey(&mut self, (command, at): (Command, usize), time: f64, engine: &mut Engine) {
        match command {
            Command::Release => {
                engine.release(at);
                engine.switch_kinematic_bodies(time);
            }
            Command::Wake => engine.wake(at),
            Command::Break => {
                let splits = self.impacts.fractures.shatter(at, engine);
                self.impacts.split(splits, time, engine);
                self.follow_splits(engine);
            }
        }
    }

    /// Each step in which shards came off a body: that body, and the time.
    pub fn fractures(&self) -> &[(usize, f64)] {
        &self.impacts.fractures.breaks
    }

    /// Where a body that can break first cracked, in its own frame.
    pub fn first_crack(&self, whole: usize) -> Option<Vec3> {
        self.impacts.fractures.first_crack(whole)
    }

    /// Breaks what the lasting loads of the step that has ended at `time` are too much for.
    fn bear_loads(&mut self, time: f64, engine: &mut Engine) {
        let loaded = self.impacts.fractures.note_contacts(engine);
        self.break_overloaded(loaded, time, engine);
    }

    /// Breaks what the fields of the coming step would, so that a blast throws the shards that it makes.
    fn break_in_fields(&mut self, engine: &mut Engine, step: &StepContext) {
        let mut may_break = !engine.model.fractures.is_empty() && !step.fields.is_empty();
        while may_break {
            engine.clear_forces();
            self.surroundings.try_fields_on_shards(engine, step);
            let pushed =
                engine.shard_forces().map(|(shard, _)| engine.fragment_of(shard)).collect();
            may_break = self.break_overloaded(pushed, step.span.start, engine);
        }
    }

    /// Gives whether any of these fragments parted.
    fn break_overloaded(
        &mut self,
        fragments: BTreeSet<usize>,
        time: f64,
        engine: &mut Engine,
    ) -> bool {
        let splits =
            self.impacts.fractures.bear(fragments, &self.loads, &self.forces.on_breakables, engine);
        let has_parted = !splits.is_empty();
        self.impacts.split(splits, time, engine);
        self.follow_splits(engine);
        has_parted
    }

    fn follow_splits(&mut self, engine: &Engine) {
        for &pair in &engine.splits()[self.splits..] {
            self.energy.note_split(pair, engine);
            self.contact_forces.restart(pair[1], engine);
        }
        self.splits = engine.splits().len();
    }

    /// Those of the last step.
    pub fn impacts(&self) -> &[Impact] {
        &self.impacts.log
    }
}

impl Matter for RigidBodies<'_> {
    fn prepare(&mut self, engine: &mut Engine, step: &StepContext) {
        self.impacts.log.clear();
        self.break_in_fields(engine, step);
        self.contact_forces.begin_step(engine);
        self.loads.begin(engine, step);
        if !self.just_spawned.is_empty() {
            self.impacts.resolve_at_start(
                &std::mem::take(&mut self.just_spawned),
                engine,
                &mut self.loads,
                step,
            );
        }
        engine.clear_forces();
        if let Some(index) = step.index {
            self.forces.apply(engine, &step.span);
            forces::apply_formulas(
                engine,
                &self.with_formulas,
                &mut self.formulas,
                index,
                &step.span,
            );
        }
        self.surroundings.apply(engine, &mut self.formulas, step);
        engine.wake_pushed_bodies();
    }

    fn advance(&mut self, engine: &mut Engine, step: &StepContext) -> Result<(), SimulationError> {
        if !engine.bodies().iter().any(|body| body.has_moved) {
            self.bear_loads(step.span.end, engine);
            return Ok(());
        }
        free_flight::integrate_free_bodies(engine);
        self.conservation.project(engine);
        self.loads.measure(engine);
        springs::undo_numerical_damping(engine, &step.span);
        self.depenetration.limit(engine);
        self.impacts.resolve(engine, &mut self.loads, step);
        engine.hold_bodies_asleep(self.impacts.log.iter().map(|impact| impact.bodies));
        engine.commit();
        self.follow_splits(engine);
        if step.span.start >= 0.0 {
            self.energy.add_step(engine, &self.impacts.log, &self.loads, step.span.end);
        }
        self.bear_loads(step.span.end, engine);
        let moved = engine.bodies().iter().map(|body| body.has_moved);
        self.is_unmeasured
            .iter_mut()
            .zip(moved)
            .for_each(|(is_unmeasured, has_moved)| *is_unmeasured |= has_moved);
        Ok(())
    }

    fn record(&mut self, engine: &Engine, steps: u64, recording: &mut Recording) -> io::Result<()> {
        let time = engine.model.clock.step_time(steps);
        let frame = recording.frames;
        for (at, body) in engine.model.bodies.iter().enumerate() {
            let (state, entity) =
                (body_state(engine, at, time), &mut recording[MatterId::Body(at)]);
            // The engine's own flag is never set for a body that is only drawn.
            let is_there = |at: usize| {
                engine.model.bodies[at].spawn.is_none_or(|step| step <= steps)
                    && engine.bodies()[at].removed_at.is_none()
            };
            let is_apart = body.shard.is_none_or(|shard| engine.fragment_of(at) != shard.whole);
            entity.note_presence(
                frame,
                is_apart && is_there(at) && body.mount.carrier.is_none_or(is_there),
            );
            entity.push(channel::POSE, state.pose);
            entity.push(channel::VELOCITY, state.velocity);
            entity.push(channel::ANGULAR_VELOCITY, state.angular_velocity);
        }
        self.forces.record(engine, time, recording);
        self.loads.record(engine, recording);
        self.contact_forces.record(1.0 / engine.model.clock.playback_time(1), recording);
        if time >= 0.0 {
            self.measure(engine, &mut recording.quality);
        }
        Ok(())
    }

    fn finish(
        &mut self,
        engine: &Engine,
        recording: &mut Recording,
        findings: &mut Findings,
    ) -> io::Result<()> {
        recording.breaks = std::mem::take(&mut self.loads.breaks);
        recording.fractures = self.fractures().to_vec();
        self.formulas.report(engine.model, findings);
        self.energy.report(engine.model, &mut recording.quality, findings);
        Ok(())
    }
}

impl RigidBodies<'_> {
    fn measure(&mut self, engine: &Engine, quality: &mut Quality) {
        for (at, body) in engine.dynamic_bodies() {
            quality.note_speed(body.state.velocity.norm(), &engine.model.bodies[at].name);
        }
        if self.is_unmeasured.contains(&true) {
            overlap::measure(engine, &mut self.impacts.shapes, &self.is_unmeasured, quality);
            self.is_unmeasured.fill(false);
        }
    }
}
