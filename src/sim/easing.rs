//! Eases apart the bodies that start overlapping.
//!
//! The engine limits the speed at which each pair separates, but through a heap those speeds add
//! up, and the outer bodies are flung. So until a body is out of its first overlap, it and
//! whatever it touches are held to that limit themselves.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::prelude::{ContactPair, PhysicsWorld, RigidBodyHandle, Vector};

use super::gauge::Gauge;
use super::rigid::RigidBodies;
use crate::model::Model;

/// An overlap counts from this share of a body's thickness.
const DEEP: f64 = 0.05;

pub(super) struct Easing {
    limit: f32,
    /// The dynamic bodies, by the engine's index. Empty once there is nothing left to ease.
    bodies: BTreeMap<u32, Eased>,
}

struct Eased {
    handle: RigidBodyHandle,
    deep: f32,
    reach: f32,
    /// It has been deep in something on every step so far.
    is_overlapping: bool,
    center: Vector,
    /// The speed and spin that it would have after this step if it touched nothing.
    free: [f32; 2],
}

fn index(handle: RigidBodyHandle) -> u32 {
    handle.into_raw_parts().0
}

impl Easing {
    pub fn new(model: &Model, rigid: &RigidBodies, gauge: Gauge) -> Easing {
        let dynamic = rigid.each().filter(|(_, body, _)| body.is_dynamic());
        let bodies = dynamic.map(|(_, body, handle)| {
            let (deep, reach) = (gauge.length(DEEP * body.thickness()), gauge.length(body.reach()));
            let (center, free) = (Vector::ZERO, [0.0; 2]);
            (index(handle), Eased { handle, deep, reach, is_overlapping: true, center, free })
        });
        Easing { limit: gauge.length(model.max_depenetration_velocity), bodies: bodies.collect() }
    }

    /// Whether a body may still be in its first overlap.
    pub fn is_active(&self) -> bool {
        !self.bodies.is_empty()
    }

    pub fn before_step(&mut self, world: &PhysicsWorld) {
        let step = world.integration_parameters.dt;
        for eased in self.bodies.values_mut() {
            let body = &world.bodies[eased.handle];
            let pull = world.gravity * body.gravity_scale() + body.user_force() / body.mass();
            let twist =
                body.mass_properties().effective_world_inv_inertia.mul_vec(body.user_torque());
            eased.center = body.center_of_mass();
            eased.free =
                [body.linvel() + pull * step, body.angvel() + twist * step].map(Vector::length);
        }
    }

    pub fn after_step(&mut self, world: &mut PhysicsWorld) {
        if !self.is_active() {
            return;
        }
        let (mut overlapping, mut held) = (BTreeSet::new(), BTreeSet::new());
        let ends = |pair: &ContactPair| {
            [pair.collider1, pair.collider2].map(|end| world.colliders[end].parent().map(index))
        };
        for pair in world.contact_pairs() {
            let depth = pair.find_deepest_contact().map_or(0.0, |(_, contact)| -contact.dist);
            let is_deep =
                |at: &u32| self.bodies.get(at).is_some_and(|e| e.is_overlapping && depth > e.deep);
            overlapping.extend(ends(pair).into_iter().flatten().filter(is_deep));
        }
        for ends in world.contact_pairs().filter(|pair| pair.has_any_active_contact()).map(ends) {
            if ends.iter().flatten().any(|at| overlapping.contains(at)) {
                held.extend(ends.into_iter().flatten());
            }
        }
        for (at, eased) in &mut self.bodies {
            eased.is_overlapping = overlapping.contains(at);
            if held.contains(at) {
                eased.hold(self.limit, world);
            }
        }
        if overlapping.is_empty() {
            self.bodies.clear();
        }
    }
}

impl Eased {
    fn hold(&self, limit: f32, world: &mut PhysicsWorld) {
        let step = world.integration_parameters.dt;
        let body = &mut world.bodies[self.handle];
        let speed = self.free[0].max(limit);
        // Pushing out moves a body further than its velocity shows.
        let moved = body.center_of_mass() - self.center;
        let excess = moved - moved.clamp_length_max(speed * step);
        if excess != Vector::ZERO {
            body.set_translation(body.translation() - excess, false);
        }
        body.set_linvel(body.linvel().clamp_length_max(speed), false);
        body.set_angvel(
            body.angvel().clamp_length_max(self.free[1].max(limit / self.reach)),
            false,
        );
    }
}
