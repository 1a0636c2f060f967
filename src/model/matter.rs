//! One name for a rigid body, a soft body or a particle system.

use super::{Events, Model, Tags};
use crate::diag::Span;

/// A body or a particle system, by its index in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MatterId {
    Body(usize),
    SoftBody(usize),
    Particles(usize),
}

impl MatterId {
    /// Every rigid body, and then every soft body.
    pub fn bodies(model: &Model) -> impl Iterator<Item = MatterId> + use<> {
        (0..model.bodies.len())
            .map(MatterId::Body)
            .chain((0..model.soft_bodies.len()).map(MatterId::SoftBody))
    }

    /// The bodies, and then every particle system.
    pub fn all(model: &Model) -> impl Iterator<Item = MatterId> + use<> {
        MatterId::bodies(model).chain((0..model.particles.len()).map(MatterId::Particles))
    }

    pub fn name(self, model: &Model) -> &str {
        self.in_model(model).0
    }

    pub fn events(self, model: &Model) -> &Events {
        self.in_model(model).2
    }

    pub fn tags(self, model: &Model) -> &Tags {
        match self {
            MatterId::Body(at) => &model.bodies[at].tags,
            MatterId::SoftBody(at) => &model.soft_bodies[at].tags,
            MatterId::Particles(at) => &model.particles[at].tags,
        }
    }

    /// The step at which it appears, if it is not there from the start.
    pub fn spawn(self, model: &Model) -> Option<u64> {
        match self {
            MatterId::Body(at) => model.bodies[at].spawn,
            MatterId::SoftBody(at) => model.soft_bodies[at].spawn,
            MatterId::Particles(_) => None,
        }
    }

    /// Its name, where that is written, and its events.
    pub fn in_model(self, model: &Model) -> (&str, Span, &Events) {
        let Model { bodies, soft_bodies: soft, particles, .. } = model;
        match self {
            MatterId::Body(at) => (&bodies[at].name, bodies[at].span, &bodies[at].events),
            MatterId::SoftBody(at) => (&soft[at].name, soft[at].span, &soft[at].events),
            MatterId::Particles(at) => {
                (&particles[at].name, particles[at].span, &particles[at].events)
            }
        }
    }
}
