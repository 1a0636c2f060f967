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
    /// The bodies that feel the air.
    in_air: Vec<usize>,
    hulls: Hulls,
    pieces: Pieces,
    fields: FieldForces,
    water: WaterForces,
    implicit: ImplicitStep,
}

impl Surroundings {
    pub fn new(model: &Model) -> Surroundings {
        Surroundings {
            in_air: (0..model.bodies.len()).filter(|&at| model.bodies[at].aero.is_some()).collect(),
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
        self.pieces.update(engine);
        let shapes = (&self.pieces, &self.hulls);
        self.fields.apply(engine, 0..engine.bodies().len(), shapes, formulas, step);
        air::apply(engine, &self.in_air, shapes, &mut self.implicit, formulas, step);
        self.water.apply(engine, shapes, &mut self.implicit, step);
        self.implicit.solve(engine);
    }

    /// Adds the fields' forces on shards alone. What is not finite is counted when they are applied in earnest.
    pub fn try_fields_on_shards(&mut self, engine: &mut Engine, step: &StepContext) {
        self.pieces.update(engine);
        let (model, shapes) = (engine.model, (&self.pieces, &self.hulls));
        let shards = (0..model.bodies.len()).filter(|&at| model.bodies[at].shard.is_some());
        self.fields.apply(engine, shards, shapes, &mut NonFiniteCounter::default(), step);
    }

    /// For a body whose state has been set, and does not follow from its last.
    pub fn forget(&mut self, at: usize) {
        self.water.forget(at);
        self.implicit.forget(at);
    }
}
