//! The rigid bodies that take part in the pass: those that particles ride on, and those in their way.

use std::collections::BTreeMap;

use rapier3d::prelude::{
    AngularInertia, ColliderHandle, PhysicsWorld, RigidBodyHandle, Rotation, SoftBodyHandle, Vector,
};

use crate::sim::engine::soft::Soft;

/// With more anchors than this, those of one holder share their tethers.
const MOST_LONE_ANCHORS: usize = 4;
/// A particle is kept out of what lies within this many of its radii.
const REACH: f32 = 4.0;

/// What the pass changes.
pub(super) struct State {
    pub positions: Vec<Vector>,
    /// Inverse masses. 0 for what is pinned or rides.
    pub weights: Vec<f32>,
    pub moves: Vec<Displacement>,
}

/// How far the pass has moved a rigid body.
pub(super) struct Displacement {
    handle: RigidBodyHandle,
    weight: f32,
    inverse_inertia: AngularInertia,
    shift: Vector,
    turn: Vector,
}

/// A point of a rigid body.
#[derive(Clone, Copy)]
struct BodyPoint {
    /// An index into the moves.
    body: usize,
    lever: Vector,
}

/// A plane that a particle must not sink behind.
struct ContactPlane {
    particle: usize,
    normal: Vector,
    level: f32,
    body_point: BodyPoint,
}

#[derive(Default)]
pub(super) struct RigidCoupling {
    /// For each attached particle, its rigid body and the point of that.
    attached: BTreeMap<u32, (RigidBodyHandle, Vector)>,
    /// The same for this step, by particle. Empty if there are no attached particles.
    attached_points: Vec<Option<BodyPoint>>,
    planes: Vec<ContactPlane>,
}

impl State {
    /// Makes every rigid body a little lighter, down to the weight of a particle.
    pub fn lighten(&mut self) {
        let lightest = self.weights.iter().copied().fold(0.0, f32::max);
        for body in self.moves.iter_mut().filter(|body| body.weight < 0.1 * lightest) {
            body.weight *= 1.25;
            body.inverse_inertia = body.inverse_inertia * 1.25;
        }
    }

    fn body_point(
        &mut self,
        handle: RigidBodyHandle,
        point: Vector,
        world: &PhysicsWorld,
    ) -> BodyPoint {
        let engine = &world.bodies[handle];
        let body =
            self.moves.iter().position(|known| known.handle == handle).unwrap_or_else(|| {
                let (mass, share) = (engine.mass_properties(), f32::from(engine.is_dynamic()));
                let (weight, inverse_inertia) =
                    (mass.local_mprops.inv_mass * share, mass.effective_world_inv_inertia * share);
                self.moves.push(Displacement {
                    handle,
                    weight,
                    inverse_inertia,
                    shift: Vector::ZERO,
                    turn: Vector::ZERO,
                });
                self.moves.len() - 1
            });
        BodyPoint { body, lever: point - engine.center_of_mass() }
    }

    fn shift(&self, body_point: BodyPoint) -> Vector {
        self.moves[body_point.body].shift + self.moves[body_point.body].turn.cross(body_point.lever)
    }

    /// How far a unit push along `direction` moves the point that way.
    fn give(&self, body_point: BodyPoint, direction: Vector) -> f32 {
        let (body, moment) = (&self.moves[body_point.body], body_point.lever.cross(direction));
        body.weight + moment.dot(body.inverse_inertia.mul_vec(moment))
    }

    fn push(&mut self, body_point: BodyPoint, push: Vector) {
        let body = &mut self.moves[body_point.body];
        body.shift += push * body.weight;
        body.turn += body.inverse_inertia.mul_vec(body_point.lever.cross(push));
    }
}

impl RigidCoupling {
    /// `first` is the limiter's number for the body's first particle.
    pub fn add_riders(&mut self, soft: &Soft, first: u32, world: &PhysicsWorld) {
        for (handle, numbers) in soft.pieces.each() {
            for attachment in world.soft_bodies[handle].particle_attachments() {
                self.attached.insert(
                    first + numbers[attachment.particle as usize],
                    (attachment.body, attachment.local_anchor),
                );
            }
        }
    }

    pub fn carries(&self, ends: [u32; 2]) -> bool {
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
            ..=MOST_LONE_ANCHORS => {
                groups.into_values().flatten().map(|anchor| vec![anchor]).collect()
            }
            _ => groups.into_values().collect(),
        }
    }

    pub fn begin(
        &mut self,
        places: &[(SoftBodyHandle, usize)],
        pieces: &[SoftBodyHandle],
        state: &mut State,
        world: &PhysicsWorld,
    ) {
        self.attached_points = vec![None; if self.attached.is_empty() { 0 } else { places.len() }];
        for (&particle, &(handle, anchor)) in &self.attached {
            let (at, point) = (particle as usize, world.bodies[handle].position() * anchor);
            if state.weights[at] > 0.0 {
                (state.positions[at], state.weights[at]) = (point, 0.0);
                self.attached_points[at] = Some(state.body_point(handle, point, world));
            }
        }
        self.planes.clear();
        for &piece in pieces {
            let own: Vec<usize> = (0..places.len())
                .filter(|&at| places[at].0 == piece && state.weights[at] > 0.0)
                .collect();
            for collider in neighbours(piece, world) {
                self.add_walls(&own, piece, collider, state, world);
            }
        }
    }

    fn add_walls(
        &mut self,
        particles: &[usize],
        piece: SoftBodyHandle,
        collider: ColliderHandle,
        state: &mut State,
        world: &PhysicsWorld,
    ) {
        let (collider, radius) =
            (&world.colliders[collider], world.soft_bodies[piece].particle_radius());
        let Some(handle) = collider.parent() else { return };
        let reach = REACH * radius;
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
                self.planes.push(ContactPlane {
                    particle,
                    normal,
                    level: position.dot(normal) - gap,
                    body_point,
                });
            }
        }
    }

    fn seat(&self, particle: u32) -> Option<BodyPoint> {
        *self.attached_points.get(particle as usize)?
    }

    pub fn position(&self, particle: u32, state: &State) -> Vector {
        state.positions[particle as usize]
            + self.seat(particle).map_or(Vector::ZERO, |body_point| state.shift(body_point))
    }

    /// Brings two particles, which may ride, within `length` of each other.
    pub fn shorten(&self, ends: [u32; 2], length: f32, state: &mut State) {
        let (along, distance) =
            (self.position(ends[1], state) - self.position(ends[0], state)).normalize_and_length();
        let attached_points = ends.map(|end| self.seat(end));
        if distance <= length || matches!(attached_points, [Some(a), Some(b)] if a.body == b.body) {
            return;
        }
        let give = |end: usize| {
            attached_points[end].map_or(state.weights[ends[end] as usize], |body_point| {
                state.give(body_point, along)
            })
        };
        let give = give(0) + give(1);
        for (end, sign) in [(0, 1.0), (1, -1.0)].into_iter().filter(|_| give > 0.0) {
            let (at, push) = (ends[end] as usize, along * (sign * (distance - length) / give));
            match attached_points[end] {
                Some(body_point) => state.push(body_point, push),
                None => state.positions[at] += push * state.weights[at],
            }
        }
    }

    pub fn keep_out(&self, state: &mut State) {
        for &ContactPlane { particle, normal, level, body_point } in &self.planes {
            let depth = level + (state.shift(body_point) - state.positions[particle]).dot(normal);
            if depth > 0.0 {
                let push =
                    normal * (depth / (state.weights[particle] + state.give(body_point, normal)));
                state.positions[particle] += push * state.weights[particle];
                state.push(body_point, -push);
            }
        }
    }

    /// Moves the rigid bodies, and the particles that ride on them.
    pub fn end(&self, state: &mut State, world: &mut PhysicsWorld) {
        self.attached
            .keys()
            .for_each(|&rider| state.positions[rider as usize] = self.position(rider, state));
        let seconds = world.integration_parameters.dt;
        for &Displacement { handle, shift, turn, .. } in
            state.moves.iter().filter(|body| body.shift != Vector::ZERO)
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
    let own = world.soft_bodies[piece]
        .meshes()
        .filter(|mesh| mesh.collision_enabled())
        .map(|mesh| mesh.collider());
    own.flat_map(move |own| {
        let others = world
            .contact_pairs_with(own)
            .map(move |pair| if pair.collider1 == own { pair.collider2 } else { pair.collider1 });
        others.filter(move |&other| {
            let (own, other) = (&world.colliders[own], &world.colliders[other]);
            other.deformable_mesh_ref().is_none()
                && other.is_enabled()
                && own.collision_groups().test(other.collision_groups())
        })
    })
}
