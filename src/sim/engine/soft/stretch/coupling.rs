//! The rigid bodies that take part in the pass: those that particles are attached to, and those in
//! their way.

use std::collections::BTreeMap;

use rapier3d::prelude::{
    AngularInertia, ColliderHandle, PhysicsWorld, RigidBodyHandle, Rotation, SoftBodyHandle, Vector,
};

use crate::sim::engine::soft::EngineSoftBody;

/// With more anchors than this, those of one holder share their tethers.
const MAX_LONE_ANCHORS: usize = 4;
/// A particle is kept out of what lies within this many of its radii.
const CONTACT_RADII: f32 = 4.0;

/// What the pass changes.
pub(super) struct StrainLimiterState {
    pub positions: Vec<Vector>,
    /// Inverse masses. 0 for what is pinned or attached.
    pub inverse_masses: Vec<f32>,
    pub displacements: Vec<RigidCorrection>,
}

/// How far the pass has moved a rigid body.
pub(super) struct RigidCorrection {
    handle: RigidBodyHandle,
    inverse_mass: f32,
    inverse_inertia: AngularInertia,
    shift: Vector,
    turn: Vector,
}

/// A point of a rigid body.
#[derive(Clone, Copy)]
struct RigidAnchor {
    /// An index into the displacements.
    body: usize,
    lever: Vector,
}

/// A plane that a particle must not sink behind.
struct ParticleContactPlane {
    particle: usize,
    normal: Vector,
    level: f32,
    body_point: RigidAnchor,
}

#[derive(Default)]
pub(super) struct StrainLimiterCoupling {
    /// For each attached particle, its rigid body and the point of that.
    attached: BTreeMap<u32, (RigidBodyHandle, Vector)>,
    /// The same for this step, by particle. Empty if there are no attached particles.
    attached_points: Vec<Option<RigidAnchor>>,
    planes: Vec<ParticleContactPlane>,
}

impl StrainLimiterState {
    /// Makes every rigid body a little lighter, down to the mass of a particle.
    pub fn reduce_body_masses(&mut self) {
        let lightest = self.inverse_masses.iter().copied().fold(0.0, f32::max);
        for body in self.displacements.iter_mut().filter(|body| body.inverse_mass < 0.1 * lightest)
        {
            body.inverse_mass *= 1.25;
            body.inverse_inertia = body.inverse_inertia * 1.25;
        }
    }

    fn body_point(
        &mut self,
        handle: RigidBodyHandle,
        point: Vector,
        world: &PhysicsWorld,
    ) -> RigidAnchor {
        let engine = &world.bodies[handle];
        let body = self
            .displacements
            .iter()
            .position(|known| known.handle == handle)
            .unwrap_or_else(|| {
                let (mass, share) = (engine.mass_properties(), f32::from(engine.is_dynamic()));
                let (inverse_mass, inverse_inertia) =
                    (mass.local_mprops.inv_mass * share, mass.effective_world_inv_inertia * share);
                self.displacements.push(RigidCorrection {
                    handle,
                    inverse_mass,
                    inverse_inertia,
                    shift: Vector::ZERO,
                    turn: Vector::ZERO,
                });
                self.displacements.len() - 1
            });
        RigidAnchor { body, lever: point - engine.center_of_mass() }
    }

    fn shift(&self, body_point: RigidAnchor) -> Vector {
        self.displacements[body_point.body].shift
            + self.displacements[body_point.body].turn.cross(body_point.lever)
    }

    /// How far a unit push along `direction` moves the point that way.
    fn inverse_mass_along(&self, body_point: RigidAnchor, direction: Vector) -> f32 {
        let (body, moment) =
            (&self.displacements[body_point.body], body_point.lever.cross(direction));
        body.inverse_mass + moment.dot(body.inverse_inertia.mul_vec(moment))
    }

    fn push(&mut self, body_point: RigidAnchor, push: Vector) {
        let body = &mut self.displacements[body_point.body];
        body.shift += push * body.inverse_mass;
        body.turn += body.inverse_inertia.mul_vec(body_point.lever.cross(push));
    }
}

impl StrainLimiterCoupling {
    /// `first` is the limiter's number for the body's first particle.
    pub fn add_attached_particles(
        &mut self,
        soft: &EngineSoftBody,
        first: u32,
        world: &PhysicsWorld,
    ) {
        for (handle, numbers) in soft.pieces.each() {
            for attachment in world.soft_bodies[handle].particle_attachments() {
                self.attached.insert(
                    first + numbers[attachment.particle as usize],
                    (attachment.body, attachment.local_anchor),
                );
            }
        }
    }

    pub fn has_attached_end(&self, ends: [u32; 2]) -> bool {
        ends.iter().any(|end| self.attached.contains_key(end))
    }

    /// The pinned and attached particles, in groups that each particle gets one tether to.
    pub fn anchors(&self, is_pinned: impl Iterator<Item = bool>) -> Vec<Vec<u32>> {
        let pins = (0..)
            .zip(is_pinned)
            .filter(|(_, is_pinned)| *is_pinned)
            .map(|(particle, _)| (None, particle));
        let attached = self
            .attached
            .iter()
            .map(|(&particle, (body, _))| (Some(body.into_raw_parts()), particle));
        let mut groups: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        pins.chain(attached)
            .for_each(|(holder, particle)| groups.entry(holder).or_default().push(particle));
        match groups.values().map(Vec::len).sum::<usize>() {
            ..=MAX_LONE_ANCHORS => {
                groups.into_values().flatten().map(|anchor| vec![anchor]).collect()
            }
            _ => groups.into_values().collect(),
        }
    }

    pub fn begin(
        &mut self,
        places: &[(SoftBodyHandle, usize)],
        pieces: &[SoftBodyHandle],
        state: &mut StrainLimiterState,
        world: &PhysicsWorld,
    ) {
        self.attached_points = vec![None; if self.attached.is_empty() { 0 } else { places.len() }];
        for (&particle, &(handle, anchor)) in &self.attached {
            let (at, point) = (particle as usize, world.bodies[handle].position() * anchor);
            if state.inverse_masses[at] > 0.0 {
                (state.positions[at], state.inverse_masses[at]) = (point, 0.0);
                self.attached_points[at] = Some(state.body_point(handle, point, world));
            }
        }
        self.planes.clear();
        for &piece in pieces {
            let free_particles: Vec<usize> = (0..places.len())
                .filter(|&at| places[at].0 == piece && state.inverse_masses[at] > 0.0)
                .collect();
            for collider in neighbours(piece, world) {
                self.add_contact_planes(&free_particles, piece, collider, state, world);
            }
        }
    }

    fn add_contact_planes(
        &mut self,
        particles: &[usize],
        piece: SoftBodyHandle,
        collider: ColliderHandle,
        state: &mut StrainLimiterState,
        world: &PhysicsWorld,
    ) {
        let (collider, radius) =
            (&world.colliders[collider], world.soft_bodies[piece].particle_radius());
        let Some(handle) = collider.parent() else { return };
        let reach = CONTACT_RADII * radius;
        let bounds = collider.compute_aabb();
        for &particle in particles {
            let position = state.positions[particle];
            if position.distance_squared(position.clamp(bounds.mins, bounds.maxs)) > reach * reach {
                continue;
            }
            let nearest = collider.shape().project_point(collider.position(), position, false);
            let (away, distance) = (position - nearest.point).normalize_and_length();
            let (normal, gap) =
                if nearest.is_inside { (-away, 0.0) } else { (away, (distance - radius).max(0.0)) };
            if distance > 0.0 && gap < reach {
                let body_point = state.body_point(handle, nearest.point, world);
                self.planes.push(ParticleContactPlane {
                    particle,
                    normal,
                    level: position.dot(normal) - gap,
                    body_point,
                });
            }
        }
    }

    fn attached_point(&self, particle: u32) -> Option<RigidAnchor> {
        *self.attached_points.get(particle as usize)?
    }

    pub fn position(&self, particle: u32, state: &StrainLimiterState) -> Vector {
        state.positions[particle as usize]
            + self
                .attached_point(particle)
                .map_or(Vector::ZERO, |body_point| state.shift(body_point))
    }

    /// Brings two particles, which may be attached, within `length` of each other.
    pub fn shorten(&self, ends: [u32; 2], length: f32, state: &mut StrainLimiterState) {
        let (along, distance) =
            (self.position(ends[1], state) - self.position(ends[0], state)).normalize_and_length();
        let attached_points = ends.map(|end| self.attached_point(end));
        if distance <= length || matches!(attached_points, [Some(a), Some(b)] if a.body == b.body) {
            return;
        }
        let inverse_mass = |end: usize| {
            attached_points[end].map_or(state.inverse_masses[ends[end] as usize], |body_point| {
                state.inverse_mass_along(body_point, along)
            })
        };
        let inverse_mass = inverse_mass(0) + inverse_mass(1);
        for (end, sign) in [(0, 1.0), (1, -1.0)].into_iter().filter(|_| inverse_mass > 0.0) {
            let (at, push) =
                (ends[end] as usize, along * (sign * (distance - length) / inverse_mass));
            match attached_points[end] {
                Some(body_point) => state.push(body_point, push),
                None => state.positions[at] += push * state.inverse_masses[at],
            }
        }
    }

    pub fn solve_contacts(&self, state: &mut StrainLimiterState) {
        for &ParticleContactPlane { particle, normal, level, body_point } in &self.planes {
            let depth = level + (state.shift(body_point) - state.positions[particle]).dot(normal);
            if depth > 0.0 {
                let push = normal
                    * (depth
                        / (state.inverse_masses[particle]
                            + state.inverse_mass_along(body_point, normal)));
                state.positions[particle] += push * state.inverse_masses[particle];
                state.push(body_point, -push);
            }
        }
    }

    /// Moves the rigid bodies, and the particles that are attached to them.
    pub fn end(&self, state: &mut StrainLimiterState, world: &mut PhysicsWorld) {
        self.attached.keys().for_each(|&particle| {
            state.positions[particle as usize] = self.position(particle, state)
        });
        let seconds = world.integration_parameters.dt;
        for &RigidCorrection { handle, shift, turn, .. } in
            state.displacements.iter().filter(|body| body.shift != Vector::ZERO)
        {
            let body = &mut world.bodies[handle];
            let (center, spin, mut pose) =
                (body.center_of_mass(), Rotation::from_scaled_axis(turn), *body.position());
            pose.translation = center + shift + spin * (pose.translation - center);
            pose.rotation = (spin * pose.rotation).normalize();
            body.set_position(pose, true);
            body.set_linvel(body.linvel() + shift / seconds, true);
            body.set_angvel(body.angvel() + turn / seconds, true);
        }
    }
}

/// The rigid colliders that the engine has found near a piece, and that its layers meet.
fn neighbours(piece: SoftBodyHandle, world: &PhysicsWorld) -> impl Iterator<Item = ColliderHandle> {
    let colliders = world.soft_bodies[piece]
        .meshes()
        .filter(|mesh| mesh.collision_enabled())
        .map(|mesh| mesh.collider());
    colliders.flat_map(move |collider| {
        let others = world.contact_pairs_with(collider).map(move |pair| {
            if pair.collider1 == collider { pair.collider2 } else { pair.collider1 }
        });
        others.filter(move |&other| {
            let (collider, other) = (&world.colliders[collider], &world.colliders[other]);
            other.deformable_mesh_ref().is_none()
                && other.is_enabled()
                && collider.collision_groups().test(other.collision_groups())
        })
    })
}
