//! What pressed on what in the last step.

use rapier3d::prelude::{ColliderHandle, ColliderSet, ContactData, ContactPair, Vector};
use rapier3d::utils::OrthonormalBasis;

use super::filter::body_of;
use super::units::LengthScale;
use super::{Engine, sliding};
use crate::math::Vec3;
use crate::mesh::from_engine;
use crate::model::MatterId;
use crate::sim::state::{RigidState, Wrench};

/// Two bodies within the margin of each other. Sleeping ones keep the force that they last had.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Contact {
    pub owners: [MatterId; 2],
    /// The mean over the step, along the normals. 0 if they did not press.
    pub force: f64,
    /// The pair's place in the engine's graph, which seldom changes from step to step.
    pub edge: usize,
}

impl Contact {
    /// Its two bodies, if both are rigid.
    pub fn bodies(&self) -> Option<[usize; 2]> {
        match self.owners {
            [MatterId::Body(a), MatterId::Body(b)] => Some([a, b]),
            _ => None,
        }
    }
}

/// The rigid body of each collider that has been seen, by its slot and with its generation. It is
/// far smaller than the colliders, so it stays in the processor's cache.
#[derive(Default)]
pub(super) struct ColliderOwners(Vec<Option<(u32, usize)>>);

impl ColliderOwners {
    fn body(&mut self, handle: ColliderHandle, colliders: &ColliderSet) -> Option<usize> {
        let (slot, generation) = handle.into_raw_parts();
        let slot = slot as usize;
        if self.0.len() <= slot {
            self.0.resize(slot + 1, None);
        }
        if self.0[slot].is_none_or(|known| known.0 != generation) {
            self.0[slot] = Some((generation, body_of(colliders.get(handle)?)?));
        }
        self.0[slot].map(|known| known.1)
    }
}

impl Engine<'_> {
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    fn soft_owner(&self, handle: ColliderHandle) -> Option<MatterId> {
        let piece = self.world.bodies[self.world.colliders.get(handle)?.parent()?].soft_body()?;
        let mut all = self.soft.each();
        let (at, _) = all.find(|(_, soft)| soft.pieces.handles().any(|handle| handle == piece))?;
        Some(MatterId::SoftBody(at))
    }

    pub(super) fn pair(&self, contact: &Contact) -> &ContactPair {
        &self.world.narrow_phase.contact_graph().raw_graph().raw_edges()[contact.edge].weight
    }

    pub(super) fn read_contacts(&mut self) {
        let (scale, seconds) = (LengthScale::of(&self.world), self.seconds());
        self.contacts.clear();
        let (mut owners, mut may_slip) =
            (std::mem::take(&mut self.owners), Vec::with_capacity(self.bodies.len()));
        for body in &mut self.bodies {
            body.loads.clear();
            body.is_slipping = false;
            body.contact_impulse = Wrench::default();
            may_slip.push(body.may_slip());
        }
        for (edge, pair) in self.world.contact_pairs().enumerate() {
            if !pair.has_any_active_contact() {
                continue;
            }
            let owner = |end: ColliderHandle| {
                let body = owners.body(end, &self.world.colliders);
                body.map(MatterId::Body).or_else(|| self.soft_owner(end))
            };
            let [Some(a), Some(b)] = [pair.collider1, pair.collider2].map(owner) else { continue };
            let mut force = f64::from(pair.total_impulse_magnitude()) / scale.0 / seconds;
            if let [MatterId::SoftBody(_), MatterId::SoftBody(_)] = [a, b] {
                let ends = [pair.collider1, pair.collider2];
                let is_asleep = |end: ColliderHandle| {
                    let parent = self.world.colliders[end].parent();
                    parent.is_some_and(|parent| self.world.bodies[parent].is_sleeping())
                };
                let last =
                    self.soft_forces.entry(ends.map(|end| end.into_raw_parts())).or_default();
                force = if ends.into_iter().all(is_asleep) { *last } else { force };
                *last = force;
            }
            let contact = Contact { owners: [a, b], force, edge };
            self.contacts.push(contact);
            let Some(ends) = contact.bodies().filter(|_| force > 0.0) else { continue };
            let is_slipping = ends.iter().any(|&at| may_slip[at]) && is_slipping(pair);
            for (end, (at, other)) in
                [(ends[0], ends[1]), (ends[1], ends[0])].into_iter().enumerate()
            {
                let body = &mut self.bodies[at];
                if body.mass.inverse_mass > 0.0 {
                    body.loads.push((other, force));
                    body.is_slipping |= is_slipping;
                    if body.is_joined {
                        body.contact_impulse += scale.wrench_to_si(impulse_on(pair, end));
                    }
                }
            }
        }
        self.owners = owners;
        self.note_loaded_mechanisms();
        self.add_rolling_impulses();
    }

    /// The size of the whole impulse between two rigid bodies, with friction.
    pub fn contact_impulse(&self, contact: &Contact) -> f64 {
        let points =
            self.pair(contact).solver_manifolds().iter().flat_map(|manifold| &manifold.points);
        let each = points.map(|point| point.data.impulse.abs() + point.data.tangent_impulse.norm());
        f64::from(each.sum::<f32>()) / LengthScale::of(&self.world).0
    }

    /// The points at which two rigid bodies touch, each with the impulse on the second in the last step.
    pub fn contact_impulses(&self, contact: &Contact) -> Vec<[Vec3; 2]> {
        let (scale, mut all) = (LengthScale::of(&self.world), Vec::new());
        for manifold in self.pair(contact).solver_manifolds() {
            for point in manifold.data.solver_contacts.iter() {
                let (a, b) = manifold.data.solver_contact_world_points(point, &self.world.bodies);
                let data = &manifold.points[point.contact_indices()[0] as usize].data;
                all.push(
                    [(a + b) / 2.0, -impulse_on_first(manifold.data.normal, data)]
                        .map(|it| scale.to_si(it)),
                );
            }
        }
        all
    }

    /// From a point to a rigid body's surface, when that body is in some state. 0 inside it.
    pub fn distance_to(&self, at: usize, state: &RigidState, point: Vec3) -> f64 {
        let scale = LengthScale::of(&self.world);
        let local = scale.to_engine(state.frame().inverse_transform_point(&point.into()).coords);
        self.bodies[at].collider.map_or(f64::INFINITY, |handle| {
            let collider = &self.world.colliders[handle];
            let within = collider.position_wrt_parent().copied().unwrap_or_default();
            f64::from(collider.shape().distance_to_point(&within, local, true)) / scale.0
        })
    }

    /// How deep the two overlapped as the step began.
    pub fn contact_depth(&self, contact: &Contact) -> f64 {
        let deepest = self.pair(contact).find_deepest_contact();
        deepest.map_or(0.0, |(_, point)| f64::from(-point.dist)) / LengthScale::of(&self.world).0
    }

    /// The mean of its points, each by the share of the push that it gave, and its normal from the
    /// first owner to the second. The engine keeps no points between two soft bodies.
    pub fn contact_point_and_normal(&self, contact: &Contact) -> (Option<Vec3>, Vec3) {
        let pair = self.pair(contact);
        let (mut sum, mut weight) = (Vec3::zeros(), 0.0);
        for manifold in pair.solver_manifolds() {
            for solver_contact in manifold.data.solver_contacts.iter() {
                let (a, b) =
                    manifold.data.solver_contact_world_points(solver_contact, &self.world.bodies);
                let point = manifold.points.get(solver_contact.contact_indices()[0] as usize);
                let push = f64::from(point.map_or(0.0, |point| point.data.impulse)).max(1e-20);
                sum += LengthScale::of(&self.world).to_si((a + b) / 2.0) * push;
                weight += push;
            }
        }
        let normal = from_engine(pair.total_impulse()).try_normalize(0.0);
        ((weight > 0.0).then(|| sum / weight), normal.unwrap_or(from_engine(pair.max_impulse().1)))
    }
}

/// Whether every point that bore a load was at the limit of its friction.
fn is_slipping(pair: &ContactPair) -> bool {
    pair.solver_manifolds().iter().any(|manifold| {
        let mut loaded =
            manifold.points.iter().filter(|point| point.data.warmstart_impulse > 0.0).peekable();
        loaded.peek().is_some()
            && loaded.all(|point| sliding::is_slipping(&point.data, manifold.data.friction))
    })
}

/// What one point of a manifold with that normal gave the first body.
fn impulse_on_first(normal: Vector, data: &ContactData) -> Vector {
    // The basis in which the engine solves friction.
    let (normal, tangent) = (-normal, OrthonormalBasis::orthonormal_vector(-normal));
    normal * data.impulse
        + tangent * data.tangent_impulse.x
        + normal.cross(tangent) * data.tangent_impulse.y
}

/// What a pair gave one of its bodies over the step, about its centre of mass.
fn impulse_on(pair: &ContactPair, end: usize) -> [Vector; 2] {
    let mut sum = [Vector::ZERO; 2];
    for manifold in pair.solver_manifolds() {
        for contact in manifold.data.solver_contacts.iter() {
            let data = &manifold.points[contact.contact_indices()[0] as usize].data;
            let on_first = impulse_on_first(manifold.data.normal, data);
            let (impulse, lever) = [(on_first, data.solver_dp1), (-on_first, data.solver_dp2)][end];
            sum = [sum[0] + impulse, sum[1] + lever.cross(impulse)];
        }
    }
    sum
}
