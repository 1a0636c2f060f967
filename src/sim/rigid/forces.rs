//! Force mutables and formula forces, acting on rigid bodies.

use std::collections::BTreeMap;
use std::ops::Range;

use super::free_flight;
use crate::expr::formula::Moment;
use crate::math::{Pose, Vec3, place};
use crate::model::{Body, Force, MatterId, Model};
use crate::recording::{Recording, Source, channel};
use crate::scene::{Mode, Space};
use crate::sim::engine::Engine;
use crate::sim::formulas::{FormulaInputs, NonFiniteCounter};
use crate::sim::state::{Wrench, exp};

/// Two samples follow a force that turns by this many radians within 0.002 %.
const MAX_TURN: f64 = 0.5;
const MAX_PARTS: f64 = 1024.0;

/// A force at a point, and a torque besides any that the force's lever gives.
struct WrenchAtPoint {
    force: Vec3,
    torque: Vec3,
    point: Vec3,
}

/// What `force` does at `time` to a body at `pose`, in world axes.
fn applied(
    force: &Force,
    is_on: Option<bool>,
    (body, anchor): (&Body, Vec3),
    pose: &Pose,
    time: f64,
) -> WrenchAtPoint {
    let frame = force.frame.at(time).pose;
    let point = place(pose, anchor + frame.translation.vector.component_mul(&body.scale));
    if !is_on.unwrap_or_else(|| force.enabled.at(time)) {
        return WrenchAtPoint { force: Vec3::zeros(), torque: Vec3::zeros(), point };
    }
    let axes = match force.space {
        Space::Local => pose.rotation * frame.rotation,
        Space::World => frame.rotation,
    };
    let (push, twist) = (axes * force.force.at(time), axes * force.torque.at(time));
    match force.mode {
        Mode::Force => WrenchAtPoint { force: push, torque: twist, point },
        Mode::Acceleration => {
            let torque = pose.rotation
                * (body.inertia.tensor * pose.rotation.inverse_transform_vector(&twist));
            WrenchAtPoint { force: push * body.inertia.mass, torque, point }
        }
    }
}

pub(in crate::sim) struct AppliedForces<'a> {
    model: &'a Model,
    /// What an event last said of each force. It overrules `enabled`.
    switched: Vec<Option<bool>>,
    /// Of each force on each of its targets, since the last frame.
    impulses: Vec<Vec<Vec3>>,
    /// What a caller who steps the simulation has put on each body, about its centre of mass.
    pub held: BTreeMap<usize, Wrench>,
    /// Those of the coming step on bodies that can break: each body, the point in its frame, and the
    /// wrench about that point.
    pub on_breakables: Vec<(usize, Vec3, Wrench)>,
}

impl<'a> AppliedForces<'a> {
    pub fn new(model: &'a Model) -> AppliedForces<'a> {
        let impulses =
            model.forces.iter().map(|force| vec![Vec3::zeros(); force.targets.len()]).collect();
        AppliedForces {
            model,
            switched: vec![None; model.forces.len()],
            impulses,
            held: BTreeMap::new(),
            on_breakables: Vec::new(),
        }
    }

    pub fn switch(&mut self, force: usize, is_on: bool) {
        self.switched[force] = Some(is_on);
    }

    /// Gives each target the mean of its forces over the coming step.
    ///
    /// The engine holds a force constant through a step. Taking the mean, with the step cut at each
    /// keyframe and the body turned as its spin will turn it, makes the impulse right all the same.
    pub fn apply(&mut self, engine: &mut Engine, step: &Range<f64>) {
        self.on_breakables.clear();
        self.held.iter().for_each(|(&body, &wrench)| engine.add_force(body, wrench));
        for ((force, &is_on), impulses) in
            self.model.forces.iter().zip(&self.switched).zip(&mut self.impulses)
        {
            for (number, target) in force.rigid_targets() {
                let (body, rigid) = (&self.model.bodies[target], &engine.bodies()[target]);
                let (start, mut sum) = (rigid.state.pose(body), Wrench::default());
                let turn = rigid.state.angular_velocity.norm() * (step.end - step.start);
                let samples = force.samples(step, (turn / MAX_TURN).ceil().clamp(1.0, MAX_PARTS));
                for &(time, weight) in samples.iter().filter(|_| rigid.is_present) {
                    let rotation =
                        exp(rigid.state.angular_velocity * (time - step.start)) * start.rotation;
                    let pose = Pose { rotation, ..start };
                    let WrenchAtPoint { force, torque, point } =
                        applied(force, is_on, (body, force.anchors[number]), &pose, time);
                    let lever = point - place(&pose, body.inertia.center);
                    sum += Wrench { linear: force, angular: torque }.shifted(lever) * weight;
                }
                if body.breakable.is_some() && force.mode == Mode::Force {
                    let point =
                        applied(force, is_on, (body, force.anchors[number]), &start, step.start)
                            .point;
                    let local = start.inverse_transform_point(&point.into()).coords;
                    self.on_breakables.push((
                        target,
                        local,
                        sum.shifted(rigid.state.center - point),
                    ));
                }
                engine.add_force(target, sum);
                impulses[number] += sum.linear * (step.end.max(0.0) - step.start.max(0.0));
            }
        }
    }

    /// Adds the frame that is being recorded. Its bodies must be there already.
    pub fn record(&mut self, engine: &Engine, time: f64, recording: &mut Recording) {
        let frame = recording.frames;
        for (at, force) in self.model.forces.iter().enumerate() {
            for (target, body) in force.rigid_targets() {
                let is_present = engine.bodies()[body].is_present;
                let is_on = if is_present { self.switched[at] } else { Some(false) };
                let pose = &recording[MatterId::Body(body)].get(channel::POSE)[frame];
                let now = applied(
                    force,
                    is_on,
                    (&self.model.bodies[body], force.anchors[target]),
                    pose,
                    time,
                );
                let entity = &mut recording[Source::Force { force: at, target }];
                entity.note_presence(frame, is_present);
                entity.push(channel::FORCE, now.force);
                entity.push(channel::TORQUE, now.torque);
                entity.push(channel::POINT, now.point);
                entity.push(channel::IMPULSE, std::mem::take(&mut self.impulses[at][target]));
            }
        }
    }
}

/// Adds each body's formula forces for the step of that `index`, which covers the times in `span`.
pub(super) fn apply_formulas(
    engine: &mut Engine,
    bodies: &[usize],
    formulas: &mut NonFiniteCounter,
    index: u64,
    span: &Range<f64>,
) {
    let moment = Moment { time: (span.start + span.end) / 2.0, step: index, ..Moment::default() };
    let (model, seconds) = (engine.model, engine.seconds());
    for &at in bodies {
        let (body, rigid) = (&model.bodies[at], &engine.bodies()[at]);
        if !rigid.is_present || !body.is_dynamic() {
            continue;
        }
        // A force that depends on position feeds a spring energy, or drains it, unless it is taken
        // where the integrator takes it on average: the engine does so as each substep starts.
        let lag =
            if free_flight::is_free(rigid) { 0.0 } else { 0.5 / model.solver.substeps as f64 };
        let (mass, velocity) = (rigid.mass.mass, rigid.state.velocity);
        let positions = &[rigid.state.center + velocity * ((0.5 - lag) * seconds)];
        let force = formulas.counting(MatterId::Body(at), |evaluator| {
            let mut force_at = |velocity: Vec3| {
                evaluator.not_finite = 0;
                let sample = FormulaInputs { positions, velocities: &[velocity], masses: &[mass] };
                evaluator.forces(&body.forces, None, moment, sample)[0]
            };
            // A second look, at the velocity of half a step on, makes drag second order.
            let pull = (force_at(velocity) + rigid.applied.linear) / mass + engine.gravity_on(at);
            force_at(velocity + pull * (seconds / 2.0))
        });
        engine.add_force(at, Wrench::of_force(force));
    }
}
