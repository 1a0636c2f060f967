//! Fields, air and water: what they are like in a step, and what they do to rigid bodies.
//!
//! Each of the three has one loop over the bodies, which works out a wrench from a body of the model
//! and its state. The fluids also say how they resist a change of that state, and `implicit` then
//! solves for all forces together, which keeps a body stable however light it is.

mod added_mass;
mod air;
mod field;
mod hull;
mod implicit;
mod load;
mod mass_points;
mod pieces;
mod water;
mod wind;

pub(super) use field::{ActiveField, FieldSwitches};
pub(super) use wind::wind;

use super::engine::Engine;
use super::formulas::NonFiniteCounter;
use super::matter::StepContext;
use crate::model::Model;
use hull::Hulls;
use implicit::ImplicitStep;
use mass_points::FieldForces;
use pieces::Pieces;
use water::WaterForces;

pub(super) struct Surroundings {
    hulls: Hulls,
    pieces: Pieces,
    fields: FieldForces,
    water: WaterForces,
    implicit: ImplicitStep,
}

impl Surroundings {
    pub fn new(model: &Model) -> Surroundings {
        Surroundings {
            hulls: Hulls::new(model),
            pieces: Pieces::default(),
            fields: FieldForces::default(),
            water: WaterForces::default(),
            implicit: ImplicitStep::default(),
        }
    }

    /// It must come after all other forces are added.
    pub fn apply(
        &mut self,
        engine: &mut Engine,
        formulas: &mut NonFiniteCounter,
        step: &StepContext,
    ) {
        self.apply_fields(engine, formulas, step);
        let shapes = (&self.pieces, &self.hulls);
        air::apply(engine, shapes, &mut self.implicit, formulas, step);
        self.water.apply(engine, shapes, &mut self.implicit, step);
        self.implicit.solve(engine);
    }

    pub fn apply_fields(
        &mut self,
        engine: &mut Engine,
        formulas: &mut NonFiniteCounter,
        step: &StepContext,
    ) {
        self.pieces.update(engine);
        self.fields.apply(engine, (&self.pieces, &self.hulls), formulas, step);
    }

    /// For a body whose state has been set, and does not follow from its last.
    pub fn forget(&mut self, at: usize) {
        self.water.forget(at);
        self.implicit.forget(at);
    }
}
