//! Bodies that appear during the clip.

use rapier3d::parry::query;
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::{
    Collider, Cuboid, PhysicsWorld, Pose as EnginePose, RigidBodyHandle, Vector,
};

use super::Simulation;
use super::gauge::Gauge;
use crate::math::Vec3;
use crate::mesh::to_engine;
use crate::model::{Contact, Model, SoftBody};
use crate::recording::Owner;

/// Shares of a body's thickness: what it is raised by at a time, and the overlap that counts.
const STRIDE: f32 = 0.05;
const SLACK: f32 = 0.005;
const MOST_STRIDES: usize = 10_000;

/// Each body that spawns with its step, the first one last.
pub(super) fn due(model: &Model) -> Vec<(u64, Owner)> {
    let mut due: Vec<_> =
        Owner::bodies(model).filter_map(|owner| Some((owner.spawn(model)?, owner))).collect();
    due.sort_unstable_by(|a, b| b.cmp(a));
    due
}

impl Simulation<'_> {
    pub(super) fn hold_back_spawns(&mut self) {
        for &(_, owner) in &self.spawns {
            match owner {
                Owner::Body(at) => {
                    self.rigid.waiting[at] = self.rigid.handles[at].take();
                    self.rigid.waiting[at]
                        .inspect(|&handle| self.world.bodies[handle].set_enabled(false));
                }
                Owner::SoftBody(at) => self.soft.remove(at, &mut self.world),
                Owner::Particles(_) => {}
            }
        }
    }

    /// Brings in those whose time has come.
    pub(super) fn spawn(&mut self) {
        while let Some((_, owner)) = self.spawns.pop_if(|(step, _)| *step <= self.steps) {
            match owner {
                Owner::Body(at) => self.rigid.waiting[at]
                    .take()
                    .into_iter()
                    .for_each(|handle| self.spawn_rigid(at, handle)),
                Owner::SoftBody(at) => self.spawn_soft(at),
                Owner::Particles(_) => {}
            }
        }
    }

    fn up(&self) -> Vector {
        to_engine((-self.model.gravity).try_normalize(1e-12).unwrap_or(self.model.up.vector()))
    }

    fn spawn_rigid(&mut self, at: usize, handle: RigidBodyHandle) {
        let (body, gauge, up, time) =
            (&self.model.bodies[at], Gauge::of(&self.world), self.up(), self.time());
        let world = &mut self.world;
        let mut pose = gauge
            .pose_inward(&body.motion.as_ref().map_or(body.pose, |motion| motion.at(time).pose));
        if let Some(&own) = world.bodies[handle].colliders().first().filter(|_| body.is_dynamic()) {
            let (own, thickness) = (&world.colliders[own], gauge.length(body.thickness()));
            pose.translation +=
                clearance(world, own.shape(), *own.position(), &body.contact, up * thickness);
        }
        world.bodies[handle].set_position(pose, true);
        world.bodies[handle].set_enabled(true);
        world.bodies.propagate_modified_body_positions_to_colliders(&mut world.colliders);
        world.wake_up_all(true);
        self.rigid.handles[at] = Some(handle);
    }

    /// It is kept clear by its box. One that is pinned stays where it is.
    fn spawn_soft(&mut self, at: usize) {
        let (body, gauge, time) =
            (&self.model.soft_bodies[at], Gauge::of(&self.world), self.time());
        let bounds = body.bounds();
        let (shape, pose) = (
            Cuboid::new(gauge.inward(bounds.size() / 2.0)),
            EnginePose::from_translation(gauge.inward(bounds.center())),
        );
        let reach = self.up() * gauge.length(bounds.size().mean());
        let shift = match body.pins.at(time).is_empty() {
            true => gauge.outward(clearance(&self.world, &shape, pose, &body.contact, reach)),
            false => Vec3::zeros(),
        };
        let raised =
            SoftBody { pose: nalgebra::Translation3::from(shift) * body.pose, ..body.clone() };
        self.soft.replace(at, raised, &mut self.world, time);
    }
}

/// How far a shape must move to overlap nothing that it meets. `reach` points up, as long as it is thick.
fn clearance(
    world: &PhysicsWorld,
    shape: &dyn Shape,
    start: EnginePose,
    contact: &Contact,
    reach: Vector,
) -> Vector {
    let counts = |other: &&Collider| {
        let (groups, [on, meets]) = (other.collision_groups(), contact.layers);
        other.parent().is_none_or(|parent| world.bodies[parent].is_enabled())
            && groups.memberships.bits() & meets != 0
            && groups.filter.bits() & on != 0
    };
    let others: Vec<_> = world
        .colliders
        .iter()
        .map(|(_, other)| other)
        .filter(counts)
        .map(|other| (other.compute_aabb(), other))
        .collect();
    let is_clear = |shift: &Vector| {
        let pose = EnginePose { translation: start.translation + *shift, ..start };
        let bounds = shape.compute_aabb(&pose);
        others.iter().filter(|(theirs, _)| theirs.intersection(&bounds).is_some()).all(
            |(_, other)| {
                let found = query::contact(&pose, shape, other.position(), other.shape(), 0.0)
                    .ok()
                    .flatten();
                found.is_none_or(|found| found.dist > -SLACK * reach.length())
            },
        )
    };
    (0..MOST_STRIDES)
        .map(|strides| reach * STRIDE * strides as f32)
        .find(is_clear)
        .unwrap_or_default()
}
