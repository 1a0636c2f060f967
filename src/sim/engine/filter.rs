//! Which pairs of bodies collide.

use rapier3d::prelude::{
    ActiveHooks, Collider, ColliderBuilder, ColliderHandle, ColliderSet, PhysicsWorld,
};

use super::Engine;
use super::joints::Joints;
use super::plane_depenetration::FloorDepenetration;
use crate::model::Model;

/// What a rigid body's collider holds as its user data. Others hold 0 in the lower half.
pub(super) fn tag(body: usize) -> u128 {
    body as u128 + 1
}

/// The index of the rigid body that a collider is part of.
pub(super) fn body_of(collider: &Collider) -> Option<usize> {
    (collider.user_data as usize).checked_sub(1)
}

/// The engine's soft contacts know no dominance, so it is kept in the upper half of the user data.
pub(super) fn with_dominance(collider: ColliderBuilder, dominance: f64) -> ColliderBuilder {
    match dominance == 0.0 {
        true => collider,
        false => collider
            .user_data(u128::from(dominance.to_bits()) << 64)
            .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS),
    }
}

/// Has the engine ask whether a collider's pairs collide. Most go by their layers alone.
pub(super) fn enable(
    world: &mut PhysicsWorld,
    colliders: impl IntoIterator<Item = ColliderHandle>,
) {
    for collider in colliders {
        let hooks = world.colliders[collider].active_hooks();
        if !hooks.contains(ActiveHooks::FILTER_CONTACT_PAIRS) {
            world.colliders[collider].set_active_hooks(hooks | ActiveHooks::FILTER_CONTACT_PAIRS);
        }
    }
}

pub(super) struct CollisionFilter<'a> {
    pub model: &'a Model,
    pub joints: &'a Joints,
    pub thickened_planes: &'a FloorDepenetration,
}

impl CollisionFilter<'_> {
    fn allows(&self, [a, b]: [usize; 2]) -> bool {
        let [first, second] = [a, b].map(|at| &self.model.bodies[at]);
        let (dynamic, other) = if first.is_dynamic() { (a, b) } else { (b, a) };
        let parts_them = |&joint: &usize| {
            !self.model.joints[joint].collides && self.joints.ends(joint).contains(&Some(other))
        };
        first.contact.meets(&second.contact)
            && first.filter.allows(&second.filter)
            && !self.joints.of_body(dynamic).iter().any(parts_them)
    }

    pub fn allows_colliders(&self, ends: [ColliderHandle; 2], colliders: &ColliderSet) -> bool {
        let [a, b] = ends.map(|end| body_of(&colliders[end]));
        let [first, second] = ends.map(|end| colliders[end].user_data >> 64);
        let is_fixed = a.or(b).is_some_and(|at| !self.model.bodies[at].is_dynamic());
        // The cloth solver makes the contacts in which one side dominates.
        (first == second || is_fixed)
            && a.zip(b).is_none_or(|pair| self.allows(pair.into()))
            && self.thickened_planes.allows(ends)
    }
}

impl Engine<'_> {
    /// Whether two rigid bodies stop each other.
    pub fn can_collide(&self, pair: [usize; 2]) -> bool {
        let [a, b] = pair.map(|at| &self.bodies[at]);
        let filter = CollisionFilter {
            model: self.model,
            joints: &self.joints,
            thickened_planes: &self.thickened_planes,
        };
        a.is_present
            && b.is_present
            && a.mass.inverse_mass + b.mass.inverse_mass > 0.0
            && filter.allows(pair)
    }

    /// Whether one of two rigid bodies is still on its way out of the other, a plane.
    pub fn is_inside_plane(&self, pair: [usize; 2]) -> bool {
        let [a, b] = pair.map(|at| self.bodies[at].collider);
        a.zip(b).is_some_and(|ends| !self.thickened_planes.allows(ends.into()))
    }
}
