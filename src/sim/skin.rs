//! The margin by which the engine grows a body's box, before it looks for pairs that may touch.
//!
//! That is 4 % of its unit of length whatever the body's size, so in a pile of small things each is
//! paired with hundreds of others. The engine is shown a shorter unit while it steps, with every
//! tolerance raised to match. The share is a power of two, which rounds nothing.

use rapier3d::prelude::{EventHandler, PhysicsHooks, PhysicsWorld};

use super::world;
use crate::model::Model;

#[derive(Clone, Copy)]
pub(super) struct Skin {
    /// Of the engine's usual margin. A body's sleeping speed is counted in this share of a unit.
    pub share: f32,
}

impl Skin {
    /// In a crowd, about a twentieth of the thinnest body. Soft bodies read the unit for more than that.
    pub fn for_model(model: &Model) -> Skin {
        let is_crowd = model.soft_bodies.is_empty() && model.bodies.len() > world::FEW_BODIES;
        let times = if is_crowd { 4.0 / world::detail(model) } else { 1.0 };
        Skin { share: 1.0 / (1u32 << (times as u32).ilog2()) as f32 }
    }

    pub fn step(
        self,
        world: &mut PhysicsWorld,
        hooks: &impl PhysicsHooks,
        events: &impl EventHandler,
    ) {
        let (usual, shown) = (world.integration_parameters, &mut world.integration_parameters);
        shown.length_unit *= self.share;
        shown.normalized_allowed_linear_error /= self.share;
        shown.normalized_contact_recycle_distance /= self.share;
        shown.normalized_max_corrective_velocity /= self.share;
        shown.normalized_prediction_distance /= self.share;
        world.step_with_events(hooks, events);
        world.integration_parameters = usual;
    }
}
