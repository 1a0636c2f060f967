//! Solving for a body's acceleration together with the fluids that resist it.
//!
//! The engine knows only the body's own mass, so it is given the force that makes that mass move as the
//! body and its fluid would. Contacts and joints are taken to push as they did in the last step. A body
//! that they hold still thus feels the fluid's whole force, and one that they strike shares the blow with
//! its fluid a step later.

use std::collections::BTreeMap;

use nalgebra::{Matrix6, Vector6};

use super::load::Load;
use super::pieces::Piece;
use crate::math::Vec3;
use crate::sim::engine::Engine;
use crate::sim::state::Wrench;

#[derive(Default)]
pub(super) struct ImplicitStep {
    /// Those of the coming step, by the engine's body.
    resistances: BTreeMap<usize, Matrix6<f64>>,
    /// Each body's mass in the last step, and the momentum that its forces alone would have left it with.
    expected: BTreeMap<usize, (f64, Wrench)>,
}

impl ImplicitStep {
    /// Puts a load on the body that a piece moves with.
    pub fn add(&mut self, piece: &Piece, load: &Load, engine: &mut Engine) {
        engine.add_force(piece.fragment, load.wrench.shifted(piece.lever));
        *self.resistances.entry(piece.fragment).or_insert_with(Matrix6::zeros) +=
            load.resistance(piece.lever);
    }

    pub fn forget(&mut self, at: usize) {
        self.expected.remove(&at);
    }

    pub fn solve(&mut self, engine: &mut Engine) {
        let (seconds, expected) = (engine.seconds(), std::mem::take(&mut self.expected));
        for (at, resistance) in std::mem::take(&mut self.resistances) {
            let body = &engine.bodies()[at];
            let (mass, state) = (body.mass, body.state);
            let momentum = mass.momentum(&state);
            let held = (expected.get(&at).filter(|(then, _)| *then == mass.mass))
                .map_or(Wrench::default(), |&(_, free)| (momentum - free) * seconds.recip());
            let known = body.applied + Wrench::of_force(engine.gravity_on(at) * mass.mass);
            let gyroscopic = Wrench::of_torque(state.angular_velocity.cross(&momentum.angular));
            let Wrench { linear, angular } = known + held - gyroscopic;
            let mut total = resistance;
            for axis in 0..3 {
                let column = mass.angular_momentum(&state.rotation, Vec3::ith(axis, 1.0));
                total[(axis, axis)] += mass.mass;
                (0..3).for_each(|row| total[(3 + row, 3 + axis)] += column[row]);
            }
            let Some(factors) = total.cholesky() else { continue };
            let forces = Vector6::from_iterator(linear.iter().chain(&angular).copied());
            let reaction = -(resistance * factors.solve(&forces));
            let [linear, angular] =
                [0, 3].map(|first| Vec3::from_fn(|axis, _| reaction[first + axis]));
            let reaction = Wrench { linear, angular };
            engine.add_force(at, reaction);
            self.expected.insert(at, (mass.mass, momentum + (known + reaction) * seconds));
        }
    }
}
