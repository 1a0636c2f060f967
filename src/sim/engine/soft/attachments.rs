//! Attachments: particles tied to rigid bodies, and to the particles of other soft bodies.

use std::collections::BTreeMap;

use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, PhysicsWorld, RigidBodyHandle, RopeJointBuilder,
    SphericalJointBuilder,
};

use super::EngineSoftBody;
use crate::model::{Attachment, AttachmentTarget};
use crate::sim::engine::RigidBody;
use crate::sim::engine::units::LengthScale;

/// The attachments that hold now, by soft body and their place in its list, each with its links.
#[derive(Default)]
pub(super) struct Attachments(BTreeMap<[usize; 2], Vec<SoftToSoftAttachment>>);

/// Two particles of different soft bodies that stay within a distance.
pub(super) struct SoftToSoftAttachment {
    /// Each as a body's index and a particle's number.
    pub ends: [(usize, u32); 2],
    /// In the engine's units.
    pub length: f32,
    joint: ImpulseJointHandle,
}

impl Attachments {
    pub fn links(&self) -> impl Iterator<Item = &SoftToSoftAttachment> {
        self.0.values().flatten()
    }

    /// Forgets the attachments of a body whose particles have left the engine, and those to it.
    pub fn forget(&mut self, at: usize, bodies: &[EngineSoftBody]) {
        self.0.retain(|&[owner, attachment], _| {
            owner != at
                && bodies[owner].body.attachments[attachment].target
                    != AttachmentTarget::SoftBody(at)
        });
    }

    /// Makes and undoes attachments as their times and bodies say. `true` if any changed.
    pub fn update(
        &mut self,
        bodies: &[EngineSoftBody],
        rigid: &[RigidBody],
        world: &mut PhysicsWorld,
        time: f64,
    ) -> bool {
        let mut has_changed = false;
        for (at, soft) in bodies.iter().enumerate() {
            let holds = |attachment: &Attachment| {
                let is_there = match attachment.target {
                    AttachmentTarget::Body(body) => rigid[body].is_present,
                    AttachmentTarget::SoftBody(other) => bodies[other].is_present,
                };
                is_there && soft.is_present && attachment.time.contains(&(time + 1e-9))
            };
            for (index, attachment) in soft.body.attachments.iter().enumerate() {
                if holds(attachment) == self.0.contains_key(&[at, index]) {
                    continue;
                }
                has_changed = true;
                match (self.0.remove(&[at, index]), attachment.target) {
                    (Some(links), _) => detach(soft, attachment, &links, rigid, world),
                    (None, AttachmentTarget::Body(body)) => {
                        let handle = rigid[body].handle;
                        for &particle in attachment.particles.iter() {
                            let (piece, index) = soft.pieces.places[particle as usize];
                            world.soft_bodies[piece].attach_particle(index, handle, &world.bodies);
                        }
                        world.wake_up(handle, true);
                        self.0.insert([at, index], Vec::new());
                    }
                    (None, AttachmentTarget::SoftBody(other)) => {
                        let links = attachment
                            .particles
                            .iter()
                            .filter_map(|&particle| link(bodies, (at, particle), other, world));
                        self.0.insert([at, index], links.collect());
                    }
                }
            }
        }
        has_changed
    }
}

fn detach(
    soft: &EngineSoftBody,
    attachment: &Attachment,
    links: &[SoftToSoftAttachment],
    rigid: &[RigidBody],
    world: &mut PhysicsWorld,
) {
    links.iter().for_each(|link| _ = world.remove_impulse_joint(link.joint));
    let AttachmentTarget::Body(body) = attachment.target else { return };
    let is_kept =
        |other: RigidBodyHandle| other != rigid[body].handle && world.bodies[other].is_enabled();
    let tied = soft
        .pieces
        .roots
        .iter()
        .zip(&soft.pieces.places)
        .filter(|(root, _)| attachment.particles.binary_search(root).is_ok());
    for (_, &(piece, index)) in tied {
        // The engine can only free a particle of everything at once.
        let engine = &mut world.soft_bodies[piece];
        let existing =
            engine.particle_attachments().iter().filter(|other| other.particle as usize == index);
        let kept: Vec<_> =
            existing.map(|other| other.body).filter(|&other| is_kept(other)).collect();
        engine.detach_particle(index);
        kept.into_iter().for_each(|other| engine.attach_particle(index, other, &world.bodies));
    }
    soft.pieces
        .handles()
        .for_each(|piece| world.wake_up(world.soft_bodies[piece].root_body(), true));
    world.wake_up(rigid[body].handle, true);
}

/// Joins a particle to the nearest one of the body `other`.
fn link(
    bodies: &[EngineSoftBody],
    particle: (usize, u32),
    other: usize,
    world: &mut PhysicsWorld,
) -> Option<SoftToSoftAttachment> {
    let from = bodies[particle.0].position(world, particle.1);
    let distances = bodies[other].positions(world).into_iter().map(|to| (to - from).norm());
    let (nearest, distance) = (0..).zip(distances).min_by(|a, b| a.1.total_cmp(&b.1))?;
    let ends = [particle, (other, nearest)];
    // Joints act on rigid bodies, and the engine gives one to any group of particles.
    let [Some(first), Some(second)] = ends.map(|(body, particle)| {
        let (piece, index) = bodies[body].pieces.places[particle as usize];
        let cluster = world.add_soft_body_cluster(piece, &[index as u32])?;
        world.soft_bodies[piece].cluster_proxy(cluster)
    }) else {
        return None;
    };
    let length = LengthScale::of(world).length(distance);
    let joint: GenericJoint = match distance < 0.05 * bodies[particle.0].body.layout.spacing {
        true => SphericalJointBuilder::new().build().into(),
        false => RopeJointBuilder::new(length).build().into(),
    };
    Some(SoftToSoftAttachment {
        ends,
        length,
        joint: world.insert_impulse_joint(first, second, joint),
    })
}
