//! Air on the rigid bodies that have `aero`.

use super::hull::{Hull, Hulls};
use super::implicit::ImplicitStep;
use super::load::{Flow, Load};
use super::pieces::{Piece, Pieces};
use super::wind;
use crate::expr::formula::Moment;
use crate::math::Vec3;
use crate::model::{Aerodynamics, Body, MatterId, Model};
use crate::sim::engine::Engine;
use crate::sim::formulas::{FormulaEvaluator, FormulaInputs, NonFiniteCounter};
use crate::sim::matter::StepContext;

pub(super) fn apply(
    engine: &mut Engine,
    bodies: &[usize],
    (pieces, hulls): (&Pieces, &Hulls),
    implicit: &mut ImplicitStep,
    formulas: &mut NonFiniteCounter,
    step: &StepContext,
) {
    let model = engine.model;
    let Some(moment) = step.middle().filter(|_| model.environment.air_density > 0.0) else {
        return;
    };
    for &at in bodies {
        let body = &model.bodies[at];
        let Some(aero) = body.aero else { continue };
        let Some(piece) = pieces.in_fluid(at, engine) else { continue };
        let load = formulas.counting(MatterId::Body(at), |evaluator| {
            Air { model, aero, moment }.load(body, hulls.of(at, model), &piece, evaluator)
        });
        implicit.add(&piece, &load, engine);
    }
}

struct Air<'a> {
    model: &'a Model,
    aero: Aerodynamics,
    moment: Moment,
}

impl Air<'_> {
    fn load(
        &self,
        body: &Body,
        hulls: &[Hull],
        Piece { state, open_share, .. }: &Piece,
        evaluator: &mut FormulaEvaluator,
    ) -> Load {
        let (environment, up) = (&self.model.environment, self.model.up.index());
        let axes = state.rotation.to_rotation_matrix().into_inner();
        let positions = &Vec::from_iter(hulls.iter().map(|hull| state.center + axes * hull.center));
        let (velocities, masses) = (&vec![state.velocity; hulls.len()], &vec![0.0; hulls.len()]);
        let points = FormulaInputs { positions, velocities, masses };
        let winds = wind(&environment.winds, evaluator, self.moment, points);
        let mut load = Load::new(1.0 / self.model.solver.steps_per_second);
        for ((hull, &center), velocity) in hulls.iter().zip(positions).zip(winds) {
            let flow = Flow {
                density: environment.air_density,
                drag: self.aero.drag_of(hull.is_ball),
                lift: self.aero.lift,
                velocity,
                acceleration: Vec3::zeros(),
            };
            // The lifts on a ball's faces cancel.
            let on_faces = Flow { lift: if hull.is_ball { 0.0 } else { flow.lift }, ..flow };
            let waterline = (environment.water_at(center, hull.reach)).map_or(f64::MIN, |water| {
                water.height(center, self.moment.time) - state.center[up]
            });
            let mut wet = 0.0;
            for patch in &hull.patches {
                let lever = axes * patch.center;
                if lever[up] < waterline {
                    wet += patch.area.norm() / hull.area;
                    continue;
                }
                let relative = velocity - state.velocity - state.angular_velocity.cross(&lever);
                load.add_face(lever, axes * patch.open_area(*open_share), relative, &on_faces);
            }
            let (lever, density) = (center - state.center, flow.density * f64::max(1.0 - wet, 0.0));
            let flow = Flow { density, ..flow };
            hull.ellipsoid.add_to(&mut load, state, lever, body.inertia.mass, &flow);
            // A sheet is thick only so that it can collide.
            if !hull.is_sheet {
                load.push(lever, environment.gravity * (-density * hull.volume));
            }
        }
        load
    }
}
