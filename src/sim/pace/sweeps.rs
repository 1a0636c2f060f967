//! When the engine may leave out its search for fast bodies to sweep against static ones.
//!
//! The search costs a twenty-fifth of a step even if it finds none. But it looks at speeds after
//! the step, and this can only look before, so there must be room for a blow in between.

use super::movers::Mover;
use crate::model::{Body, Model, Role};

/// The share of its own thickness that a body covers in a step. The engine sweeps from a quarter.
const BRISK: f64 = 0.2;
/// How much faster than anything else a blow, or a lever, is taken to send a body off.
const BLOW: f64 = 4.0;

pub(super) struct Sweeps {
    /// How far any point may go in a step. It is negative where a force, a joint, a soft body or a
    /// particle could throw a body without warning.
    slow_travel: f64,
}

impl Sweeps {
    pub fn new(model: &Model, step: f64) -> Sweeps {
        let is_plain = model.forces.is_empty()
            && model.joints.is_empty()
            && model.soft_bodies.is_empty()
            && model.particles.is_empty();
        let walls = model.bodies.iter().filter(|body| matches!(body.role, Role::Static));
        let wall = walls.map(wall_thickness).fold(f64::INFINITY, f64::min);
        let allowed = |body: &Body| match body.role {
            Role::Dynamic(_) if !is_plain || !body.forces.is_empty() => -1.0,
            // Until its middle passes the wall's, it is pushed back the way it came.
            Role::Dynamic(own) => {
                let fall = (model.gravity * own.gravity_scale).norm() * step * step;
                (body.thickness() + wall) / 2.0 / BLOW - fall
            }
            _ => f64::INFINITY,
        };
        Sweeps { slow_travel: model.bodies.iter().map(allowed).fold(f64::INFINITY, f64::min) }
    }

    pub fn are_needed(&self, movers: &[Mover]) -> bool {
        movers.iter().any(|own| {
            own.distance + own.swing > BRISK * own.thickness
                || own.distance + own.turn * own.reach > self.slow_travel
        })
    }
}

/// Only boxes are trusted to have any.
fn wall_thickness(body: &Body) -> f64 {
    let halves = body.collision.0.iter().map(|(_, shape)| {
        shape.as_cuboid().map_or(0.0, |own| f64::from(own.half_extents.min_element()))
    });
    2.0 * halves.fold(f64::INFINITY, f64::min)
}
