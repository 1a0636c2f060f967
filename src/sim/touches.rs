//! Contacts, gathered into one record for each time that two bodies meet.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use rapier3d::prelude::{
    Collider, ColliderHandle, ContactPair, PhysicsWorld, RigidBodyHandle, Vector,
};

use super::gauge::Gauge;
use super::rigid::body_of;
use super::soft::SoftBodies;
use crate::math::Vec3;
use crate::mesh::from_engine;
use crate::recording::{Owner, Touch};

/// Bodies that part for no longer than this, in seconds, are taken to have stayed together.
const LONGEST_GAP: f64 = 0.02;

#[derive(Default)]
pub(super) struct Touches {
    pub list: Vec<Touch>,
    /// The latest touch of each two bodies. A torn body has many colliders.
    latest: HashMap<[Owner; 2], usize>,
    pairs: IndexMap<[ColliderHandle; 2], Pair>,
    /// Where in `pairs` the engine's pairs were in the last step, which saves most look-ups.
    order: Vec<usize>,
    /// By the engine's index of each body.
    is_awake: Vec<bool>,
    /// The touches of the last step, each with its force.
    pressed: Vec<(usize, f64)>,
}

fn index(handle: RigidBodyHandle) -> usize {
    handle.into_raw_parts().0 as usize
}

struct Pair {
    bodies: [usize; 2],
    touch: Option<usize>,
    /// In newtons, when it was last awake.
    force: f64,
}

/// The body that a collider is part of.
pub(super) fn owner(
    handle: ColliderHandle,
    soft: &SoftBodies,
    world: &PhysicsWorld,
) -> Option<Owner> {
    let collider = world.colliders.get(handle)?;
    if let Some(at) = body_of(collider) {
        return Some(Owner::Body(at));
    }
    let piece = world.bodies[collider.parent()?].soft_body()?;
    soft.each()
        .find(|(_, soft)| soft.pieces.handles().any(|own| own == piece))
        .map(|(at, _)| Owner::SoftBody(at))
}

impl Touches {
    /// Takes in the part of a step that has just covered the times in `span`.
    pub fn note(&mut self, soft: &SoftBodies, world: &PhysicsWorld, span: &Range<f64>) {
        let (seconds, gauge) = (span.end - span.start, Gauge::of(world));
        self.is_awake.clear();
        for (handle, body) in world.bodies.iter() {
            self.is_awake.resize(index(handle), false);
            self.is_awake.push(!body.is_fixed() && !body.is_sleeping());
        }
        self.pressed.clear();
        for (number, pair) in world.contact_pairs().enumerate() {
            if !pair.has_any_active_contact() {
                continue;
            }
            let at = self.place_of([pair.collider1, pair.collider2], number, world);
            if self.pairs[at].bodies.iter().any(|&body| self.is_awake.get(body) == Some(&true)) {
                self.pairs[at].force =
                    f64::from(pair.total_impulse_magnitude()) / gauge.0 / seconds;
            }
            let Pair { touch, force, .. } = self.pairs[at];
            if force > 0.0 {
                let touch = touch
                    .filter(|&touch| self.goes_on(touch, span))
                    .or_else(|| self.find_or_begin(pair, soft, world, span));
                self.pairs[at].touch = touch;
                if let Some(touch) = touch {
                    self.list[touch].time[1] = span.end;
                    self.pressed.push((touch, force));
                }
            }
        }
        self.hold(span);
    }

    /// Takes in a part of a step through which the last step's touches went on as they were.
    pub fn hold(&mut self, span: &Range<f64>) {
        for &(touch, force) in &self.pressed {
            self.list[touch].time[1] = span.end;
            self.list[touch].impulse += force * (span.end - span.start);
        }
    }

    fn place_of(
        &mut self,
        ends: [ColliderHandle; 2],
        number: usize,
        world: &PhysicsWorld,
    ) -> usize {
        self.order.resize(self.order.len().max(number + 1), 0);
        if self.pairs.get_index(self.order[number]).is_none_or(|(known, _)| *known != ends) {
            let entry = self.pairs.entry(ends);
            self.order[number] = entry.index();
            let body =
                |end| world.colliders.get(end).and_then(Collider::parent).map_or(usize::MAX, index);
            entry.or_insert_with(|| Pair { bodies: ends.map(body), touch: None, force: 0.0 });
        }
        self.order[number]
    }

    fn goes_on(&self, touch: usize, span: &Range<f64>) -> bool {
        span.start - self.list[touch].time[1] <= LONGEST_GAP
    }

    fn find_or_begin(
        &mut self,
        pair: &ContactPair,
        soft: &SoftBodies,
        world: &PhysicsWorld,
        span: &Range<f64>,
    ) -> Option<usize> {
        let (a, b) = (owner(pair.collider1, soft, world)?, owner(pair.collider2, soft, world)?);
        let owners = Some([a.min(b), a.max(b)]).filter(|_| a != b)?;
        self.latest.get(&owners).copied().filter(|&touch| self.goes_on(touch, span)).or_else(|| {
            let push = from_engine(pair.total_impulse()).try_normalize(0.0);
            let normal =
                push.unwrap_or(from_engine(pair.max_impulse().1)) * if a < b { 1.0 } else { -1.0 };
            let point = match owners {
                [Owner::SoftBody(a), Owner::SoftBody(b)] => {
                    nearest([a, b].map(|at| soft.list[at].positions(world)))
                }
                _ => Gauge::of(world).outward(middle(pair, world)?),
            };
            self.latest.insert(owners, self.list.len());
            self.list.push(Touch {
                owners,
                time: [span.start, span.end],
                point,
                normal,
                impulse: 0.0,
            });
            Some(self.list.len() - 1)
        })
    }
}

/// The mean of a pair's contact points, each by the share of the push that it gave.
fn middle(pair: &ContactPair, world: &PhysicsWorld) -> Option<Vector> {
    let (mut sum, mut weight) = (Vector::ZERO, 0.0);
    for manifold in pair.solver_manifolds() {
        for contact in manifold.data.solver_contacts.iter() {
            let (a, b) = manifold.data.solver_contact_world_points(contact, &world.bodies);
            let point = manifold.points.get(contact.contact_indices()[0] as usize);
            let push = point.map_or(0.0, |point| point.data.impulse).max(1e-20);
            (sum, weight) = (sum + (a + b) / 2.0 * push, weight + push);
        }
    }
    (weight > 0.0).then(|| sum / weight)
}

/// Between the nearest particles of two soft bodies, for which the engine keeps no points.
fn nearest([own, theirs]: [Vec<Vec3>; 2]) -> Vec3 {
    let closest = |points: &[Vec3], to: Vec3| {
        let distance = |point: &Vec3| (point - to).norm_squared();
        points.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(to)
    };
    let center = theirs.iter().sum::<Vec3>() / theirs.len() as f64;
    let other = (0..4).fold(center, |point, _| closest(&theirs, closest(&own, point)));
    (closest(&own, other) + other) / 2.0
}
