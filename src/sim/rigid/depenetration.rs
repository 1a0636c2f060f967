//! Eases apart the bodies that start overlapping.
//!
//! The engine limits the speed at which each pair separates, but through a heap or a lever those
//! speeds add up, and the outer bodies are flung. So until a body is out of its first overlap, it and
//! whatever it touches or is joined to are held to that limit themselves.

use std::collections::BTreeSet;

use crate::math::Vec3;
use crate::sim::engine::Engine;
use crate::sim::state::{State, Wrench, exp, log};

/// An overlap counts from this share of a body's thickness, once it is past the contact margin.
const DEEP: f64 = 0.05;

pub(super) struct Depenetration {
    /// Those that have been deep in something in every step so far.
    overlapping: BTreeSet<usize>,
}

impl Depenetration {
    pub fn new(engine: &Engine) -> Depenetration {
        Depenetration { overlapping: engine.dynamic_bodies().map(|(at, _)| at).collect() }
    }

    pub fn limit(&mut self, engine: &mut Engine) {
        if self.overlapping.is_empty() {
            return;
        }
        let pairs = || engine.contacts().iter().filter_map(|own| Some((own, own.bodies()?)));
        let deep = pairs().flat_map(|(contact, ends)| {
            let depth = engine.contact_depth(contact) - engine.model.solver.contact_margin;
            let bodies = engine.bodies();
            ends.into_iter().filter(move |&at| depth > DEEP * bodies[at].thickness)
        });
        self.overlapping = deep.filter(|at| self.overlapping.contains(at)).collect();
        let touched =
            pairs().filter(|(_, ends)| ends.iter().any(|at| self.overlapping.contains(at)));
        let mut waiting: Vec<usize> = touched.flat_map(|(_, ends)| ends).collect();
        let mut held = BTreeSet::new();
        while let Some(at) = waiting.pop() {
            if engine.bodies()[at].mass.inverse_mass > 0.0 && held.insert(at) {
                let joints = engine.joints_of(at).iter().map(|&own| &engine.model.joints[own]);
                waiting.extend(joints.flat_map(|joint| joint.bodies).flatten());
            }
        }
        let limited: Vec<_> =
            held.into_iter().filter_map(|at| Some((at, limited(at, engine)?))).collect();
        limited.into_iter().for_each(|(at, state)| engine.set_state(at, state, false));
    }
}

/// No faster than the limit, or than it would be if it touched nothing. `None` if it is not.
fn limited(at: usize, engine: &Engine) -> Option<State> {
    let (body, seconds) = (&engine.bodies()[at], engine.seconds());
    let (start, end, limit) = (body.start, body.state, engine.model.max_depenetration_velocity);
    let weight = Wrench::of_force(engine.gravity_on(at) * body.mass.mass);
    let free = body.mass.after_impulse(&start, (body.applied + weight) * seconds, 0.0);
    let speed = free.velocity.norm().max(limit);
    let spin = free.angular_velocity.norm().max(limit / body.reach);
    let capped = |vector: Vec3, most: f64| vector.cap_magnitude(most);
    // Pushing out moves a body further than its velocity shows.
    let (moved, turned) = (end.center - start.center, log(&(end.rotation / start.rotation)));
    let is_within = moved.norm().max(end.velocity.norm() * seconds) <= speed * seconds
        && turned.norm().max(end.angular_velocity.norm() * seconds) <= spin * seconds;
    (body.has_moved && !is_within).then(|| State {
        center: start.center + capped(moved, speed * seconds),
        rotation: exp(capped(turned, spin * seconds)) * start.rotation,
        velocity: capped(end.velocity, speed),
        angular_velocity: capped(end.angular_velocity, spin),
    })
}
