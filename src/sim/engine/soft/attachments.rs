//! Attachments: particles tied to rigid bodies, and to the particles of other soft bodies.
//!
//! The engine holds those between its own bodies. The cloth solver reads the rest from here.

use std::collections::BTreeMap;

use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, PhysicsWorld, RigidBodyHandle, RopeJointBuilder,
    SphericalJointBuilder,
};

use super::EngineSoftBody;
use crate::diag::Diagnostic;
use crate::math::Vec3;
use crate::model::{Attachment, AttachmentTarget};
use crate::sim::engine::RigidBody;
use crate::sim::engine::units::LengthScale;
use crate::sim::skin_point::{Skin, SkinPoint};

/// Particles that are nearer than this share of their spacing are tied at one point.
const SAME_POINT_SHARE: f64 = 0.05;

#[derive(Default)]
pub(super) struct Attachments {
    /// Those that hold now, by soft body and their place in its list.
    holding: BTreeMap<[usize; 2], HeldAttachment>,
    /// A warning for each grasp that found nothing within its reach.
    pub missed: Vec<Diagnostic>,
}

struct HeldAttachment {
    ties: Vec<Tie>,
    joints: Vec<ImpulseJointHandle>,
}

/// One particle of an attachment.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Tie {
    pub body: usize,
    pub particle: u32,
    pub anchor: Anchor,
}

#[derive(Clone, Copy)]
pub(in crate::sim) enum Anchor {
    /// A point of a rigid body, about its centre of mass.
    Point { body: usize, local: Vec3 },
    /// A particle of another soft body, and the farthest that the two may be apart.
    Particle { body: usize, particle: u32, length: f64 },
    /// A point over a character's skin, from the time `since`.
    Skin { body: usize, point: SkinPoint, since: f64 },
}

impl Attachments {
    pub fn ties(&self) -> impl Iterator<Item = &Tie> {
        self.holding.values().flat_map(|held| &held.ties)
    }

    /// Forgets the attachments of a body whose particles have left the engine, and those to it.
    pub fn forget(&mut self, at: usize, bodies: &[EngineSoftBody]) {
        self.holding.retain(|&[owner, attachment], _| {
            owner != at
                && bodies[owner].body.attachments[attachment].target
                    != AttachmentTarget::SoftBody(at)
        });
    }

    /// Makes and undoes attachments as their times and bodies say.
    pub fn update(
        &mut self,
        bodies: &[EngineSoftBody],
        rigid: &[RigidBody],
        world: &mut PhysicsWorld,
        time: f64,
    ) {
        for (at, soft) in bodies.iter().enumerate() {
            let holds = |attachment: &Attachment| {
                let is_there = match attachment.target {
                    AttachmentTarget::Body(body) => rigid[body].is_present,
                    AttachmentTarget::SoftBody(other) => bodies[other].is_present,
                };
                is_there && soft.is_present && attachment.time.contains(&(time + 1e-9))
            };
            for (index, attachment) in soft.body.attachments.iter().enumerate() {
                if holds(attachment) == self.holding.contains_key(&[at, index]) {
                    continue;
                }
                if let Some(held) = self.holding.remove(&[at, index]) {
                    detach(soft, attachment, &held, rigid, world);
                    continue;
                }
                let (ties, nearest) = match attachment.target {
                    AttachmentTarget::SoftBody(body) if bodies[body].body.character.is_some() => {
                        ties_to_skin([at, body], attachment, bodies, world, time)
                    }
                    _ => ties(at, attachment, bodies, rigid, world),
                };
                if ties.is_empty() {
                    self.missed.push(missed(soft, attachment, nearest, time));
                }
                let joints = ties.iter().filter_map(|tie| attach(tie, bodies, rigid, world));
                let held = HeldAttachment { joints: joints.collect(), ties };
                self.holding.insert([at, index], held);
            }
        }
    }
}

/// Those of an attachment that begins now, and how far its nearest particle is from the target.
fn ties(
    at: usize,
    attachment: &Attachment,
    bodies: &[EngineSoftBody],
    rigid: &[RigidBody],
    world: &PhysicsWorld,
) -> (Vec<Tie>, f64) {
    let scale = LengthScale::of(world);
    let others = match attachment.target {
        AttachmentTarget::SoftBody(other) => bodies[other].positions(world),
        AttachmentTarget::Body(_) => Vec::new(),
    };
    let anchor_of = |point: Vec3| match attachment.target {
        AttachmentTarget::Body(body) => {
            let local = rigid[body].state.frame().inverse_transform_point(&point.into()).coords;
            let distance = rigid[body].collider.map_or(local.norm(), |collider| {
                let collider = &world.colliders[collider];
                let within = collider.position_wrt_parent().copied().unwrap_or_default();
                let shape = collider.shape();
                f64::from(shape.distance_to_point(&within, scale.to_engine(local), true)) / scale.0
            });
            (Anchor::Point { body, local }, distance)
        }
        AttachmentTarget::SoftBody(body) => {
            let distances = (0..).zip(others.iter().map(|to| (to - point).norm()));
            let (particle, length) =
                distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0));
            (Anchor::Particle { body, particle, length }, length)
        }
    };
    let (mut ties, mut nearest) = (Vec::new(), f64::INFINITY);
    for &particle in attachment.particles.iter() {
        let (anchor, distance) = anchor_of(bodies[at].position(world, particle));
        nearest = nearest.min(distance);
        if attachment.reach.is_none_or(|reach| distance <= *reach) {
            ties.push(Tie { body: at, particle, anchor });
        }
    }
    (ties, nearest)
}

/// The same for cloth and a character, whose indices those are.
fn ties_to_skin(
    [at, body]: [usize; 2],
    attachment: &Attachment,
    bodies: &[EngineSoftBody],
    world: &PhysicsWorld,
    time: f64,
) -> (Vec<Tie>, f64) {
    let (cloth, wearer) = (&bodies[at], &bodies[body]);
    let (skin, mut nearest) =
        (Skin::new(&wearer.positions(world), &wearer.pieces.triangles), f64::INFINITY);
    let mut particles = attachment.particles.to_vec();
    if let Some(reach) = attachment.reach {
        particles.retain(|&particle| {
            let distance = skin.distance(cloth.position(world, particle));
            nearest = nearest.min(distance);
            distance <= *reach
        });
    }
    let among = |[a, b]: [u32; 2]| {
        Some([particles.binary_search(&a).ok()?, particles.binary_search(&b).ok()?])
    };
    let edges = Vec::from_iter(cloth.pieces.edges().into_iter().filter_map(among));
    let points = Vec::from_iter(particles.iter().map(|&particle| cloth.position(world, particle)));
    // Nearer than they touch, the tie and the contact would fight.
    let gap = attachment.gap.map(|gap| gap.max(2.0 * cloth.body.layout.particle_radius));
    let is_worn = attachment.time.start == f64::NEG_INFINITY && cloth.body.spawn.is_none();
    let since =
        time - wearer.body.character.as_ref().filter(|_| is_worn).map_or(0.0, |it| it.ease_in);
    let tie = |(particle, point): (u32, Option<SkinPoint>)| {
        Some(Tie { body: at, particle, anchor: Anchor::Skin { body, point: point?, since } })
    };
    (
        particles.iter().copied().zip(skin.bind(&points, &edges, gap)).filter_map(tie).collect(),
        nearest,
    )
}

fn missed(soft: &EngineSoftBody, attachment: &Attachment, nearest: f64, time: f64) -> Diagnostic {
    let text = format!(
        "nothing of `{}` is grasped at {time:.2} s: its nearest particle is {:.1} mm away",
        soft.body.name,
        1000.0 * nearest
    );
    let origin = attachment.reach.map_or(soft.body.span.into(), |reach| reach.origin);
    Diagnostic::warning(origin, text).hint("raise `reach`, use more `cells`, or move `start`")
}

/// Has the engine hold a tie, if both its ends are the engine's. One between particles is a joint.
fn attach(
    tie: &Tie,
    bodies: &[EngineSoftBody],
    rigid: &[RigidBody],
    world: &mut PhysicsWorld,
) -> Option<ImpulseJointHandle> {
    let place = |body: usize, particle: u32| bodies[body].pieces.places.get(particle as usize);
    let &(piece, index) = place(tie.body, tie.particle)?;
    let (other, length) = match tie.anchor {
        Anchor::Point { body, .. } => {
            world.soft_bodies[piece].attach_particle(index, rigid[body].handle, &world.bodies);
            world.wake_up(rigid[body].handle, true);
            return None;
        }
        Anchor::Particle { body, particle, length } => (*place(body, particle)?, length),
        Anchor::Skin { .. } => return None,
    };
    // Joints act on rigid bodies, and the engine gives one to any group of particles.
    let [first, second] = [(piece, index), other].map(|(piece, index)| {
        let cluster = world.add_soft_body_cluster(piece, &[index as u32])?;
        world.soft_bodies[piece].cluster_proxy(cluster)
    });
    let joint: GenericJoint = match length < SAME_POINT_SHARE * bodies[tie.body].body.layout.spacing
    {
        true => SphericalJointBuilder::new().build().into(),
        false => RopeJointBuilder::new(LengthScale::of(world).length(length)).build().into(),
    };
    Some(world.insert_impulse_joint(first?, second?, joint))
}

fn detach(
    soft: &EngineSoftBody,
    attachment: &Attachment,
    held: &HeldAttachment,
    rigid: &[RigidBody],
    world: &mut PhysicsWorld,
) {
    held.joints.iter().for_each(|&joint| _ = world.remove_impulse_joint(joint));
    let AttachmentTarget::Body(body) = attachment.target else { return };
    let is_kept =
        |other: RigidBodyHandle| other != rigid[body].handle && world.bodies[other].is_enabled();
    let tied = soft
        .pieces
        .roots
        .iter()
        .zip(&soft.pieces.places)
        .filter(|(root, _)| held.ties.binary_search_by_key(*root, |tie| tie.particle).is_ok());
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
