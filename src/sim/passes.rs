//! What the engine does in the two passes of a substep, chosen from what touches.
//!
//! With friction in only the second, a box that lands flat is rocked by its first corner, and ends a tenth of
//! its width aside. With both, friction feeds the sway of a tall stack, which then never rests. So
//! it is both, unless a stack is awake. And the second pass is there to take out the speed that
//! pushing things apart gives them, so limited sheets that touch nothing go without.

use rapier3d::prelude::PhysicsWorld;

use super::rigid::body_of;
use super::world;
use crate::model::{Body, Model};

pub(super) struct Passes {
    /// For each body, whether it has been found to touch another that moves.
    leans: Vec<bool>,
    has_only_limited_sheets: bool,
}

impl Passes {
    pub fn new(model: &Model) -> Passes {
        Passes { leans: Vec::new(), has_only_limited_sheets: world::has_only_limited_sheets(model) }
    }

    pub fn before_step(&mut self, bodies: &[Body], world: &mut PhysicsWorld) {
        world.integration_parameters.friction_in_bias_pass = !self.is_a_stack_awake(bodies, world);
        if self.has_only_limited_sheets {
            let may_touch = world.contact_pairs().next().is_some();
            world.integration_parameters.num_internal_stabilization_iterations = may_touch.into();
        }
    }

    /// A body between two others is the least that counts as a stack.
    fn is_a_stack_awake(&mut self, bodies: &[Body], world: &PhysicsWorld) -> bool {
        self.leans.clear();
        self.leans.resize(bodies.len(), false);
        let loose = |end| {
            let collider = world.colliders.get(end)?;
            let at = body_of(collider).filter(|&at| bodies[at].is_dynamic())?;
            (!world.bodies[collider.parent()?].is_sleeping()).then_some(at)
        };
        let touching = world.contact_pairs().filter(|pair| pair.has_any_active_contact());
        let mut ends = touching
            .filter_map(|pair| Some([loose(pair.collider1)?, loose(pair.collider2)?]))
            .flatten();
        ends.any(|at| std::mem::replace(&mut self.leans[at], true))
    }
}
