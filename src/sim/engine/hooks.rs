//! What the engine asks about a pair of colliders as it steps. Asking takes time, and keeps it from
//! reusing a pair's contacts, so it asks only about the bodies that need it.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::prelude::{
    ActiveHooks, ContactModificationContext, ModifiableContacts, PairFilterContext, PhysicsHooks,
    SolverFlags,
};

use super::curvature::{self, RollingGapCorrection};
use super::filter::{CollisionFilter, body_of};
use super::sliding::{self, LinkInverseInertia};
use super::units::LengthScale;
use super::{Engine, Paddings};

/// The share of the contact margin within which a gap has closed.
pub(in crate::sim) const CLOSED_GAP_SHARE: f64 = 0.05;

pub(super) struct ContactHooks<'a> {
    pub filter: CollisionFilter<'a>,
    /// Those of the links that something presses on.
    pub links: BTreeMap<usize, LinkInverseInertia>,
    /// Pairs that are about to have an impact, which the engine would make a dead stop.
    pub imminent: BTreeSet<[usize; 2]>,
    pub paddings: &'a Paddings,
    pub scale: LengthScale,
    /// In the engine's units.
    pub margin: f32,
    pub seconds: f32,
}

impl PhysicsHooks for ContactHooks<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        self.filter
            .allows_colliders([pair.collider1, pair.collider2], pair.colliders)
            .then_some(SolverFlags::default())
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let colliders = [context.collider1, context.collider2].map(|end| &context.colliders[end]);
        let (ModifiableContacts::Rigid(contacts), [Some(a), Some(b)], Some(first), Some(second)) = (
            &mut context.contacts,
            colliders.map(body_of),
            context.rigid_body1,
            context.rigid_body2,
        ) else {
            return;
        };
        let bodies = [
            (&context.bodies[first], self.links.get(&a)),
            (&context.bodies[second], self.links.get(&b)),
        ];
        if let Some(padding) = self.paddings.get(&[a.min(b), a.max(b)]) {
            padding.apply(contacts, self.scale, self.margin);
        }
        let (manifold, normal) = (contacts.manifold, *contacts.normal);
        if self.imminent.contains(&[a.min(b), a.max(b)]) {
            contacts
                .solver_contacts
                .retain(|contact| contact.dist <= CLOSED_GAP_SHARE as f32 * self.margin);
        }
        for contact in contacts.solver_contacts.iter_mut() {
            let point = &manifold.points[contact.contact_indices()[0] as usize];
            if sliding::is_slipping(&point.data, *contacts.friction) {
                contact.tangent_velocity =
                    sliding::surface_velocity(bodies, contact.anchor2, normal);
            }
            let gap = contact.dist;
            for (end, piece, outward) in
                [(0, manifold.subshape1, normal), (1, manifold.subshape2, -normal)]
            {
                let turn = bodies[end].0.angvel() * self.seconds;
                if let Some(curvature) =
                    RollingGapCorrection::of(colliders[end], piece, contact.anchor2, outward, turn)
                {
                    let [more, fall] = curvature.gap_offsets();
                    // The engine takes the mean of the two anchors for the point, after moving the first.
                    contact.dist += more;
                    contact.anchor2 += normal * (more / 2.0);
                    // That point must lie on the round surface. Halfway through the overlap, a cylinder
                    // that sinks more at one end would roll as a cone does, in a curve.
                    contact.anchor2 -= outward * (gap / 2.0);
                    contact.tangent_velocity += normal * (fall / self.seconds);
                }
            }
        }
    }
}

impl Engine<'_> {
    /// For the coming step, the engine leaves the open gaps between these two alone.
    pub fn expect_impact(&mut self, bodies: [usize; 2]) {
        self.imminent.insert(bodies);
        let smaller = bodies
            .into_iter()
            .min_by(|&a, &b| self.bodies[a].reach.total_cmp(&self.bodies[b].reach));
        smaller.into_iter().for_each(|at| self.bodies[at].expects_impact = true);
    }

    /// Has the engine ask about the contacts of what slips, rolls, is padded or is about to hit, and gives the links' mobilities.
    pub(super) fn choose_hooks(&mut self) -> BTreeMap<usize, LinkInverseInertia> {
        let (mut links, least_spin) = (BTreeMap::new(), curvature::MIN_TURN / self.seconds());
        let ends = self.paddings.keys().flatten().copied();
        let padded: BTreeSet<usize> =
            ends.filter(|&at| self.model.bodies[at].is_dynamic()).collect();
        for (at, body) in self.bodies.iter_mut().enumerate().filter(|(_, body)| body.is_present) {
            let Some(collider) = body.collider else { continue };
            let rolls = body.is_round
                && body.state.angular_velocity.norm_squared() > least_spin * least_spin;
            let is_needed = std::mem::take(&mut body.expects_impact)
                || rolls
                || body.is_slipping
                || padded.contains(&at);
            if std::mem::replace(&mut body.is_hooked, is_needed) != is_needed {
                let mut hooks = self.world.colliders[collider].active_hooks();
                hooks.set(ActiveHooks::MODIFY_SOLVER_CONTACTS, is_needed);
                self.world.colliders[collider].set_active_hooks(hooks);
            }
            if body.is_joined && body.has_moved && !body.loads.is_empty() {
                links.extend(
                    sliding::link_mobility(body.handle, &self.world).map(|mobility| (at, mobility)),
                );
            }
        }
        links
    }
}
