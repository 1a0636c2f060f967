//! Fields on rigid bodies: on points that stand for a body's mass, or on the faces that meet a pressure.

use std::collections::HashMap;

use super::ActiveField;
use super::hull::{Hull, Hulls, principal_axes};
use super::pieces::{Piece, Pieces};
use crate::math::{Mat3, Vec3};
use crate::model::{Body, MatterId, Model};
use crate::scene::FieldMode;
use crate::sim::engine::Engine;
use crate::sim::formulas::{FormulaEvaluator, FormulaInputs, NonFiniteCounter};
use crate::sim::matter::StepContext;
use crate::sim::state::{RigidState, Wrench};

/// Three-point Gauss quadrature over a bar, in standard deviations of its mass, each with its weight.
const NODES: [(f64, f64); 3] =
    [(-1.341_640_786_499_874, 5.0 / 18.0), (0.0, 8.0 / 18.0), (1.341_640_786_499_874, 5.0 / 18.0)];

#[derive(Default)]
pub(super) struct FieldForces(HashMap<usize, MassPoints>);

/// 27 points that have a body's mass, centre and inertia. So a field that varies evenly across the
/// body gives the exact force and torque.
struct MassPoints {
    /// The principal axes in the body's frame, each as long as the mass's standard deviation along it.
    axes: Mat3,
    reach: f64,
    /// Of the mass of its whole, if it is a shard, and so of a force on that.
    share: f64,
}

impl FieldForces {
    pub fn apply(
        &mut self,
        engine: &mut Engine,
        bodies: impl Iterator<Item = usize>,
        (pieces, hulls): (&Pieces, &Hulls),
        formulas: &mut NonFiniteCounter,
        step: &StepContext,
    ) {
        let model = engine.model;
        for at in bodies.take_while(|_| !step.fields.is_empty()) {
            let body = &model.bodies[at];
            let Some(piece) = pieces.in_field(at, engine) else { continue };
            let (state, whole) = (piece.state, model.whole_of(at));
            let points =
                self.0.entry(at).or_insert_with(|| MassPoints::of(body, &model.bodies[whole]));
            let acts = |active: &&ActiveField| {
                [at, whole].iter().any(|&it| active.field(model).acts_on(MatterId::Body(it)))
                    && active.may_reach(model, state.center, points.reach)
            };
            let mut wrench = Wrench::default();
            for active in step.fields.iter().filter(acts) {
                formulas.counting(MatterId::Body(whole), |evaluator| {
                    wrench += points.wrench(body, &state, active, model, evaluator);
                    if active.field(model).mode == FieldMode::Pressure {
                        wrench +=
                            of_pressure(hulls.of(at, model), &piece, active, model, evaluator);
                    }
                });
            }
            match body.shard {
                _ if wrench == Wrench::default() => {}
                Some(_) => engine.add_force_on_shard(at, wrench),
                None => engine.add_force(at, wrench),
            }
        }
    }
}

impl MassPoints {
    fn of(body: &Body, whole: &Body) -> MassPoints {
        let tensor = body.inertia.tensor / body.inertia.mass;
        let (axes, deviations) = principal_axes(Mat3::identity() * (tensor.trace() / 2.0) - tensor);
        let reach = body.reach().max(NODES[2].0 * deviations.norm());
        MassPoints {
            axes: axes * Mat3::from_diagonal(&deviations),
            reach,
            share: body.inertia.mass / whole.inertia.mass,
        }
    }

    /// All that a field does but for any pressure.
    fn wrench(
        &self,
        body: &Body,
        state: &RigidState,
        active: &ActiveField,
        model: &Model,
        evaluator: &mut FormulaEvaluator,
    ) -> Wrench {
        let (field, mass) = (active.field(model), body.inertia.mass);
        let gain = match field.mode {
            FieldMode::Acceleration => mass,
            FieldMode::Force => self.share,
            FieldMode::Pressure if field.drag > 0.0 => 0.0,
            FieldMode::Pressure => return Wrench::default(),
        };
        let axes = state.rotation.to_rotation_matrix() * self.axes;
        let nodes = |point: usize| [point % 3, point / 3 % 3, point / 9].map(|node| NODES[node]);
        let lever = |point: usize| axes * Vec3::from(nodes(point).map(|(offset, _)| offset));
        let levers: Vec<Vec3> = (0..27).map(lever).collect();
        let mut wrench = Wrench::default();
        for (point, [push, drag]) in sample(&levers, state, active, model, evaluator).enumerate() {
            let share: f64 = nodes(point).iter().map(|(_, weight)| weight).product();
            wrench += Wrench::of_force((push * gain + drag * mass) * share).shifted(levers[point]);
        }
        wrench
    }
}

/// On each face, times the area that it shows to the push.
fn of_pressure(
    hulls: &[Hull],
    Piece { state, open_share, .. }: &Piece,
    active: &ActiveField,
    model: &Model,
    evaluator: &mut FormulaEvaluator,
) -> Wrench {
    let patches = || hulls.iter().flat_map(|hull| &hull.patches);
    let levers: Vec<Vec3> = patches().map(|patch| state.rotation * patch.center).collect();
    let pushes = sample(&levers, state, active, model, evaluator);
    let mut wrench = Wrench::default();
    for ((patch, &lever), [push, _]) in patches().zip(&levers).zip(pushes) {
        let along = push.try_normalize(0.0).unwrap_or_default();
        let shown = -(state.rotation * patch.open_area(*open_share)).dot(&along);
        wrench += Wrench::of_force(push * shown.max(0.0)).shifted(lever);
    }
    wrench
}

/// The push and the drag at points of a body.
fn sample(
    levers: &[Vec3],
    state: &RigidState,
    active: &ActiveField,
    model: &Model,
    evaluator: &mut FormulaEvaluator,
) -> impl Iterator<Item = [Vec3; 2]> + use<> {
    let positions = &Vec::from_iter(levers.iter().map(|lever| state.center + lever));
    let velocities = &Vec::from_iter(positions.iter().map(|&point| state.velocity_at(point)));
    let points = FormulaInputs { positions, velocities, masses: &vec![0.0; levers.len()] };
    active.sample(model, evaluator, points).into_iter().map(|sample| [sample.push, sample.drag])
}
