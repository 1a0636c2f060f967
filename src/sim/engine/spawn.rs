//! Bodies that appear during the clip.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{self, ContactManifold, PersistentQueryDispatcher};
use rapier3d::parry::shape::{Shape, Triangle};
use rapier3d::prelude::{Collider, Cuboid, PhysicsWorld, Pose as EnginePose, Vector};

use super::Engine;
use super::units::LengthScale;
use crate::math::Vec3;
use crate::mesh::to_engine;
use crate::model::{Contact, MatterId, Role, SoftBody};
use crate::sim::collision::ContactDispatcher;
use crate::sim::state::RigidState;

/// Shares of a body's thickness: what it is raised by at a time, and the overlap that counts.
const LIFT_STEP: f32 = 0.05;
const OVERLAP_TOLERANCE: f32 = 0.005;
const MAX_LIFT_STEPS: usize = 10_000;

impl Engine<'_> {
    pub(super) fn disable_unspawned(&mut self) {
        for owner in MatterId::bodies(self.model).filter(|owner| owner.spawn(self.model).is_some())
        {
            self.disable(owner);
        }
    }

    /// Takes a body out of the world for good. Particles are not in it.
    pub fn remove(&mut self, owner: MatterId, time: f64) {
        self.disable(owner);
        if let MatterId::Body(whole) = owner {
            for at in self.model.shards_of(whole).chain([whole]) {
                self.remove_body(at);
                self.bodies[at].removed_at.get_or_insert(time);
            }
        }
    }

    fn disable(&mut self, owner: MatterId) {
        match owner {
            MatterId::Body(at) => self.remove_body(at),
            MatterId::SoftBody(at) => self.soft.remove(at, &mut self.world),
            MatterId::Particles(_) => {}
        }
    }

    fn up(&self) -> Vector {
        to_engine(
            (-self.model.environment.gravity)
                .try_normalize(1e-12)
                .unwrap_or(self.model.up.vector()),
        )
    }

    /// The triangles and lengths of all cloth that meets `contact`, each with its radius. The engine has no collider for those.
    fn cloth_facets(&self, contact: &Contact) -> Vec<(Triangle, f32)> {
        let (scale, mut facets) = (LengthScale::of(&self.world), Vec::new());
        for (_, soft) in self.soft_bodies() {
            if soft.body().cloth.is_some() && soft.body().contact.meets(contact) {
                let radius = scale.length(soft.body().layout.particle_radius);
                let lengths = soft.segments().iter().map(|&[a, b]| [a, b, b]);
                facets.extend(soft.triangles().iter().copied().chain(lengths).map(|corners| {
                    (Triangle::from(corners.map(|at| scale.to_engine(soft.position(at)))), radius)
                }));
            }
        }
        facets
    }

    pub fn spawn_body(&mut self, at: usize, time: f64) {
        let (body, scale, up) = (&self.model.bodies[at], LengthScale::of(&self.world), self.up());
        let cloth = self.cloth_facets(&body.contact);
        let (rigid, world) = (&mut self.bodies[at], &mut self.world);
        let pose = body.motion.as_ref().map_or(body.pose, |motion| motion.at(time).pose);
        rigid.state = RigidState::at_rest(body, &pose);
        match body.role {
            Role::Drawn => return,
            Role::Static | Role::Kinematic => {}
            Role::Dynamic(dynamics) => {
                rigid.state.velocity = dynamics.velocity;
                rigid.state.angular_velocity = dynamics.angular_velocity;
                if let Some(collider) = rigid.collider.map(|handle| &world.colliders[handle]) {
                    let (shape, reach) = (collider.shape(), up * scale.length(rigid.thickness));
                    let shift =
                        clearance(world, &cloth, shape, *collider.position(), &body.contact, reach);
                    rigid.state.center += scale.to_si(shift);
                }
            }
        }
        rigid.write(world, true);
        world.bodies[rigid.handle].set_enabled(true);
        // Its collider weighed nothing while it was switched off, and this has it weighed again.
        if rigid.collider.is_some() {
            world.bodies[rigid.handle].set_additional_mass_properties(Default::default(), true);
        }
        world.bodies.propagate_modified_body_positions_to_colliders(&mut world.colliders);
        (rigid.start, rigid.is_present, self.is_disturbed) = (rigid.state, true, true);
    }

    /// It is kept clear by its box. One that is pinned stays where it is.
    pub fn spawn_soft_body(&mut self, at: usize, time: f64) {
        let (body, scale) = (&self.model.soft_bodies[at], LengthScale::of(&self.world));
        let bounds = body.bounds();
        let (shape, pose) = (
            Cuboid::new(scale.to_engine(bounds.size() / 2.0)),
            EnginePose::from_translation(scale.to_engine(bounds.center())),
        );
        let reach = self.up() * scale.length(bounds.size().mean());
        let shift = match body.pins.at(time).is_empty() {
            true => scale.to_si(clearance(
                &self.world,
                &self.cloth_facets(&body.contact),
                &shape,
                pose,
                &body.contact,
                reach,
            )),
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
    cloth: &[(Triangle, f32)],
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
        let touches = |(facet, radius): &(Triangle, f32)| {
            facet.local_aabb().loosened(*radius).intersects(&bounds)
                && query::contact(&pose, shape, &EnginePose::IDENTITY, facet, *radius)
                    .is_ok_and(|found| found.is_some())
        };
        !cloth.iter().any(touches)
            && others.iter().filter(|(theirs, _)| theirs.intersection(&bounds).is_some()).all(
                |(_, other)| {
                    let (slack, between) =
                        (OVERLAP_TOLERANCE * reach.length(), pose.inv_mul(other.position()));
                    let mut found: Vec<ContactManifold<(), ()>> = Vec::new();
                    let dispatcher = ContactDispatcher { margin: slack / 2.0, wider: None };
                    // A pair of shapes that is not supported makes no contacts either.
                    _ = dispatcher.contact_manifolds(
                        &between,
                        shape,
                        other.shape(),
                        0.0,
                        &mut found,
                        &mut None,
                    );
                    found
                        .iter()
                        .flat_map(|manifold| &manifold.points)
                        .all(|point| point.dist > -slack)
                },
            )
    };
    (0..MAX_LIFT_STEPS)
        .map(|strides| reach * LIFT_STEP * strides as f32)
        .find(is_clear)
        .unwrap_or_default()
}
