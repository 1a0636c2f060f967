//! Rigid bodies. The engine integrates what lasts: forces, resting contacts and joints. What it
//! cannot do exactly is done here, after its step: free flight, impacts and the breaking of joints.

mod conservation;
mod contact_forces;
mod depenetration;
mod energy;
mod forces;
mod free_flight;
mod impacts;
mod joint_loads;
mod overlap;
mod springs;
mod trajectory;

use std::io;

pub(super) use impacts::Impact;

use super::SimulationError;
use super::contact_log::ContactLog;
use super::engine::Engine;
use super::formulas::NonFiniteCounter;
use super::matter::{Matter, StepContext};
use super::state::RigidState;
use crate::diag::Findings;
use crate::math::{Pose, Vec3, place};
use crate::model::{MatterId, Role};
use crate::recording::{Quality, Recording, channel};
use conservation::ConservationProjection;
use contact_forces::ContactForces;
use depenetration::Depenetration;
use energy::EnergyAudit;
use forces::AppliedForces;
use impacts::ImpactResolver;
use joint_loads::JointLoads;

pub(super) struct RigidBodies<'a> {
    pub forces: AppliedForces<'a>,
    formulas: NonFiniteCounter,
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
}

impl<'a> RigidBodies<'a> {
    pub fn new(engine: &Engine<'a>) -> RigidBodies<'a> {
        RigidBodies {
            forces: AppliedForces::new(engine.model),
            formulas: NonFiniteCounter::default(),
            impacts: ImpactResolver::new(engine),
            loads: JointLoads::new(engine.model),
            contact_forces: ContactForces::new(engine),
            conservation: ConservationProjection::default(),
            depenetration: Depenetration::new(engine),
            energy: EnergyAudit::new(engine),
            just_spawned: engine.dynamic_bodies().map(|(at, _)| at).collect(),
            is_unmeasured: vec![true; engine.bodies().len()],
        }
    }

    /// For a body that has just appeared.
    pub fn on_spawn(&mut self, at: usize) {
        self.just_spawned.push(at);
        self.is_unmeasured[at] = true;
    }

    /// Once all kinds of matter have taken the step.
    pub fn measure_contact_forces(&mut self, engine: &Engine, contacts: &ContactLog) {
        self.contact_forces.end_step(engine, &self.loads, contacts);
    }

    /// Those of the last step.
    pub fn impacts(&self) -> &[Impact] {
        &self.impacts.log
    }
}

impl Matter for RigidBodies<'_> {
    fn prepare(&mut self, engine: &mut Engine, step: &StepContext) {
        self.impacts.log.clear();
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
            forces::apply_formulas(engine, &mut self.formulas, index, &step.span);
        }
    }

    fn advance(&mut self, engine: &mut Engine, step: &StepContext) -> Result<(), SimulationError> {
        if !engine.bodies().iter().any(|body| body.has_moved) {
            return Ok(());
        }
        free_flight::integrate_free_bodies(engine);
        self.conservation.project(engine);
        self.loads.measure(engine);
        springs::undo_numerical_damping(engine, &step.span);
        self.depenetration.limit(engine);
        self.impacts.resolve(engine, &mut self.loads, step);
        engine.commit();
        if step.span.start >= 0.0 {
            self.energy.add_step(engine, &self.impacts.log, &self.loads, step.span.end);
        }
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
            entity.note_presence(frame, is_there(at) && body.mount.carrier.is_none_or(is_there));
            entity.push(channel::POSE, state.pose);
            entity.push(channel::VELOCITY, state.velocity);
            entity.push(channel::ANGULAR_VELOCITY, state.angular_velocity);
        }
        self.forces.record(engine, time, recording);
        self.loads.record(engine, recording);
        self.contact_forces.record(1.0 / engine.model.clock.frame_time(1), recording);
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

pub(super) struct RecordedBodyState {
    pub pose: Pose,
    /// That of the centre of mass.
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

/// What is recorded of a body at `time`, which is now. One that was removed stays where it was.
pub(super) fn body_state(engine: &Engine, at: usize, time: f64) -> RecordedBodyState {
    let (own, body) = (unmounted_state(engine, at, time), &engine.model.bodies[at]);
    let Some(carrier) = body.mount.carrier else { return own };
    let (under, carrier) = (unmounted_state(engine, carrier, time), &engine.model.bodies[carrier]);
    let moved = under.pose / carrier.pose;
    let pose = moved * own.pose;
    let lever = place(&pose, body.inertia.center) - place(&under.pose, carrier.inertia.center);
    RecordedBodyState {
        pose,
        velocity: under.velocity + under.angular_velocity.cross(&lever) + moved * own.velocity,
        angular_velocity: under.angular_velocity + moved * own.angular_velocity,
    }
}

/// The same without what it has from riding on another.
fn unmounted_state(engine: &Engine, at: usize, time: f64) -> RecordedBodyState {
    let (body, rigid) = (&engine.model.bodies[at], &engine.bodies()[at]);
    let motion_at =
        |time: f64| body.motion.as_ref().map_or(body.pose, |motion| motion.at(time).pose);
    let still =
        |pose| RecordedBodyState { pose, velocity: Vec3::zeros(), angular_velocity: Vec3::zeros() };
    match (body.role, rigid.removed_at) {
        (Role::Dynamic(_), _) => {
            let RigidState { velocity, angular_velocity, .. } = rigid.state;
            RecordedBodyState { pose: rigid.state.pose(body), velocity, angular_velocity }
        }
        (_, Some(time)) => still(motion_at(time)),
        _ if body.motion.is_none() => still(body.pose),
        _ => {
            // Forward, so that at a keyframe it is the velocity that begins there.
            const INSTANT: f64 = 1e-6;
            let [now, next] = [time, time + INSTANT].map(motion_at);
            let moved = place(&next, body.inertia.center) - place(&now, body.inertia.center);
            let turned = (next.rotation / now.rotation).scaled_axis();
            RecordedBodyState {
                pose: now,
                velocity: moved / INSTANT,
                angular_velocity: turned / INSTANT,
            }
        }
    }
}
