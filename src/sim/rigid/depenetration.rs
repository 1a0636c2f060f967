//! Eases apart the bodies that start overlapping.
//!
//! The engine limits the speed at which each pair separates, but through a heap or a lever those
//! speeds add up, and the outer bodies are flung. So until a body is out of its first overlap, it and
//! whatever it touches or is joined to are held to that limit themselves.

use std::collections::{BTreeMap, BTreeSet};

use disjoint::DisjointSet;

use crate::math::Vec3;
use crate::sim::engine::{Contact, Engine};
use crate::sim::state::{RigidState, Wrench, exp, log};

/// Bodies overlap from this many contact margins on.
const OVERLAP_MARGINS: f64 = 2.0;
/// It is deep, and may fling them, from this share of a body's thickness.
const DEEP_SHARE: f64 = 0.05;

pub(super) struct Depenetration {
    /// Those that have overlapped something in every step so far.
    overlapping: BTreeSet<usize>,
    /// Those of them that have been deep. They may fling others until they are right out.
    were_deep: BTreeSet<usize>,
}

impl Depenetration {
    pub fn new(engine: &Engine) -> Depenetration {
        let overlapping = engine.dynamic_bodies().map(|(at, _)| at).collect();
        Depenetration { overlapping, were_deep: BTreeSet::new() }
    }

    pub fn limit(&mut self, engine: &mut Engine) {
        if self.overlapping.is_empty() {
            return;
        }
        let least = OVERLAP_MARGINS * engine.model.solver.contact_margin;
        let depth_of =
            |contact: &Contact| Some((*contact, contact.bodies()?, engine.contact_depth(contact)));
        let pairs: Vec<_> = engine.contacts().iter().filter_map(depth_of).collect();
        let [mut overlapping, mut deep]: [BTreeSet<usize>; 2] = Default::default();
        for (contact, ends, depth) in pairs.iter().filter(|pair| pair.2 > least) {
            let still_overlapping = ends.iter().filter(|at| self.overlapping.contains(at));
            overlapping.extend(still_overlapping.clone());
            deep.extend(
                still_overlapping
                    .clone()
                    .filter(|&&at| *depth > DEEP_SHARE * engine.bodies()[at].thickness),
            );
            if still_overlapping.count() > 0 {
                remove_separation_speed(contact, *ends, engine);
            }
        }
        self.were_deep = &(&self.were_deep & &overlapping) | &deep;
        self.overlapping = overlapping;
        let touched =
            pairs.iter().filter(|(_, ends, _)| ends.iter().any(|at| self.were_deep.contains(at)));
        let mut waiting: Vec<usize> = touched.flat_map(|pair| pair.1).collect();
        let mut held = BTreeSet::new();
        while let Some(at) = waiting.pop() {
            if engine.bodies()[at].mass.inverse_mass > 0.0 && held.insert(at) {
                let ends = engine.joints_of(at).iter().flat_map(|&joint| engine.joint_ends(joint));
                waiting.extend(ends.flatten());
            }
        }
        let limited: Vec<_> =
            held.into_iter().filter_map(|at| Some((at, limited(at, engine)?))).collect();
        limited.into_iter().for_each(|(at, state)| engine.set_state(at, state, false));
        deep.retain(|&at| engine.bodies()[at].has_moved && !engine.bodies()[at].is_joined);
        let mut islands = DisjointSet::with_len(engine.bodies().len());
        for (_, [one, other], _) in
            pairs.iter().filter(|pair| pair.1.iter().all(|at| deep.contains(at)))
        {
            islands.join(*one, *other);
        }
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        deep.iter().for_each(|&at| members.entry(islands.root_of(at)).or_default().push(at));
        members.values().for_each(|island| remove_added_energy(island, engine));
    }
}

/// Pushing out should move two bodies and leave them no speed apart, but the engine's one sweep leaves
/// some. It is taken back, as far as the contact gave it.
fn remove_separation_speed(contact: &Contact, ends: [usize; 2], engine: &mut Engine) {
    let (Some(point), normal) = engine.contact_point_and_normal(contact) else { return };
    let bodies = ends.map(|at| &engine.bodies()[at]);
    let parting =
        (bodies[1].state.velocity_at(point) - bodies[0].state.velocity_at(point)).dot(&normal);
    let pushes = bodies.map(|body| Wrench::of_force(normal).shifted(point - body.state.center));
    let mobility = |end: usize| {
        let (body, moment) = (bodies[end], pushes[end].angular);
        body.mass.inverse_mass + moment.dot(&body.mass.spin(&body.state.rotation, moment))
    };
    let impulse = (parting / (mobility(0) + mobility(1))).min(contact.force * engine.seconds());
    for (end, sign) in [(0, 1.0), (1, -1.0)] {
        let body = &engine.bodies()[ends[end]];
        if impulse > 0.0 && body.mass.inverse_mass > 0.0 {
            let state = body.mass.after_impulse(&body.state, pushes[end] * (sign * impulse), 0.0);
            engine.set_state(ends[end], state, false);
        }
    }
}

/// Friction on the way out of a deep overlap would set bodies sliding. What the contacts did to the
/// velocities of an island is scaled down until it adds no energy, which keeps their momentum.
fn remove_added_energy(island: &[usize], engine: &mut Engine) {
    // At a scale of s the energy has grown by s * slope + s² * curvature.
    let (mut slope, mut curvature) = (0.0, 0.0);
    for &at in island {
        let (body, free) = (&engine.bodies()[at], free_state(at, engine));
        let (mass, state) = (&body.mass, &body.state);
        let change = RigidState {
            velocity: state.velocity - free.velocity,
            angular_velocity: state.angular_velocity - free.angular_velocity,
            ..*state
        };
        let unchanged = RigidState { rotation: state.rotation, ..free };
        curvature += mass.kinetic_energy(&change);
        slope += mass.kinetic_energy(state)
            - mass.kinetic_energy(&unchanged)
            - mass.kinetic_energy(&change);
    }
    if slope + curvature > 0.0 {
        let scale = (-slope / curvature).max(0.0);
        for &at in island {
            let (state, free) = (engine.bodies()[at].state, free_state(at, engine));
            let velocity = free.velocity.lerp(&state.velocity, scale);
            let angular_velocity = free.angular_velocity.lerp(&state.angular_velocity, scale);
            engine.set_state(at, RigidState { velocity, angular_velocity, ..state }, false);
        }
    }
}

/// With the velocities that it would now have if it touched nothing.
fn free_state(at: usize, engine: &Engine) -> RigidState {
    let body = &engine.bodies()[at];
    let weight = Wrench::of_force(engine.gravity_on(at) * body.mass.mass);
    body.mass.after_impulse(&body.start, (body.applied + weight) * engine.seconds(), 0.0)
}

/// No faster than the limit, or than it would be if it touched nothing. `None` if it is not.
fn limited(at: usize, engine: &Engine) -> Option<RigidState> {
    let (body, seconds) = (&engine.bodies()[at], engine.seconds());
    let (start, end, limit) =
        (body.start, body.state, engine.model.contact_settings.max_depenetration_velocity);
    let free = free_state(at, engine);
    let speed = free.velocity.norm().max(limit);
    let spin = free.angular_velocity.norm().max(limit / body.reach);
    let capped = |vector: Vec3, most: f64| vector.cap_magnitude(most);
    // Pushing out moves a body further than its velocity shows.
    let (moved, turned) = (end.center - start.center, log(&(end.rotation / start.rotation)));
    let is_within = moved.norm() <= speed * seconds
        && turned.norm() <= spin * seconds
        && end.velocity.norm() <= speed
        && end.angular_velocity.norm() <= spin;
    (body.has_moved && !is_within).then(|| RigidState {
        center: start.center + capped(moved, speed * seconds),
        rotation: exp(capped(turned, spin * seconds)) * start.rotation,
        velocity: capped(end.velocity, speed),
        angular_velocity: capped(end.angular_velocity, spin),
    })
}
