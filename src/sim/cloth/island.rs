//! Soft bodies that may touch in one step, with the rigid bodies near them.

use std::collections::BTreeMap;
use std::ops::Range;

use rapier3d::parry::glamx::DVec3;

use super::contact::{ContactMemory, Terms};
use super::elements::ElementState;
use super::member::{Member, has_own_contacts, is_active};
use super::obstacle::Obstacle;
use super::pairing::has_contacts_here;
use super::strain_limit::LimitState;
use super::ties::IslandTie;
use super::touches::Touches;
use crate::model::{Model, SoftBody};
use crate::sim::engine::Paddings;
use crate::sim::shapes::{CollisionShapes, to_glam};

/// Parts of one body are kept apart by at most this share of their distance at rest.
const REST_DISTANCE_SHARE: f64 = 0.7;

/// Where the engine makes the contacts, ours act only from this share of their distance.
const GUARD_SHARE: f64 = 0.5;

/// What is farther round from a skin's normal than 120° is behind it. On a coarse mesh, what is in
/// front of a face can be over 90° from the normals at its corners.
const BEHIND_COSINE: f64 = 0.5;

/// One soft body in an island.
pub(super) struct Part<'a> {
    pub at: usize,
    /// Where its particles begin among the island's.
    pub first: u32,
    pub body: &'a SoftBody,
    /// The bodies that it is only kept from crossing, since the engine makes those contacts.
    pub guards: Vec<usize>,
    pub member: &'a mut Member,
}

impl Part<'_> {
    pub fn range(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.member.rest.len()
    }

    /// Whether the cloth solver keeps the two apart. They may be the same.
    pub fn meets(&self, other: &Part) -> bool {
        self.guards.contains(&other.at)
            || has_contacts_here(self.body, other.body)
                && (self.body.character.is_none() || other.body.character.is_none())
                && match self.at == other.at {
                    true => self.body.properties.self_contacts,
                    false => self.body.contact.meets(&other.body.contact),
                }
    }
}

/// Those of all an island's parts, one after another.
#[derive(Clone, Default)]
pub(super) struct Particles {
    pub positions: Vec<DVec3>,
    /// As the substep began.
    pub previous: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub inverse_masses: Vec<f64>,
    pub is_tied: Vec<bool>,
}

/// All that changes through a step. A step that is taken again starts from a copy.
#[derive(Clone, Default)]
pub(super) struct State {
    pub particles: Particles,
    pub obstacles: Vec<Obstacle>,
    /// One for each part.
    pub elements: Vec<ElementState>,
    pub limits: Vec<LimitState>,
    pub memory: ContactMemory,
    pub paddings: Paddings,
    pub touches: Touches,
}

pub(super) struct Island<'a> {
    pub model: &'a Model,
    pub shapes: &'a CollisionShapes<'a>,
    /// The length of the step.
    pub seconds: f64,
    pub parts: Vec<Part<'a>>,
    /// For each particle: the index of its part, and the force on it from outside.
    pub owners: Vec<u32>,
    pub applied: Vec<DVec3>,
    /// For each particle as far as the last character's: the normal of a skin there, or else zero.
    pub skin_normals: Vec<DVec3>,
    pub ties: Vec<IslandTie>,
    /// Each soft body that is still on its way out of a floor, with that floor.
    pub sunk: Vec<[usize; 2]>,
    /// What the engine bore in this step, between each two rigid bodies that squeeze cloth.
    pub padding_forces: &'a BTreeMap<[usize; 2], f64>,
}

impl<'a> Island<'a> {
    #[inline]
    pub fn part_of(&self, particle: u32) -> &Part<'a> {
        &self.parts[self.owners[particle as usize] as usize]
    }

    fn terms(&self, separation: f64, frictions: [f64; 2], [first, second]: [f64; 2]) -> Terms {
        let settings = &self.model.contact_settings;
        Terms {
            separation,
            friction: settings.friction_combine.of(frictions[0], frictions[1]),
            max_recovery_speed: settings.max_depenetration_velocity,
            yields: [first <= second, second <= first].map(f64::from),
        }
    }

    /// For some particles, of which the first `split` are on one side. `None` if neither side can
    /// move, or the two are tied together.
    pub fn terms_between(&self, particles: [u32; 4], split: usize) -> Option<Terms> {
        let sides = [&particles[..split], &particles[split..]];
        let parts = sides.map(|side| self.part_of(side[0]));
        let is_pinned = [0, 1].map(|at| {
            sides[at]
                .iter()
                .all(|&of| parts[at].member.inverse_masses[(of - parts[at].first) as usize] == 0.0)
        });
        let share = if parts[0].guards.contains(&parts[1].at) { GUARD_SHARE } else { 1.0 };
        let separation = share * (parts[0].member.radius + parts[1].member.radius);
        let joins = |tie: &IslandTie| {
            matches!(*tie, IslandTie::Between { ends, length }
                if length < separation && ends.iter().all(|&end| particles.contains(&(end as u32))))
        };
        let is_tied = parts[0].at != parts[1].at && self.ties.iter().any(joins);
        let ranks = [0, 1]
            .map(|at| if is_pinned[at] { f64::MAX } else { parts[at].body.properties.dominance });
        (is_pinned != [true; 2] && !is_tied)
            .then(|| self.terms(separation, parts.map(|part| part.body.contact.friction), ranks))
    }

    /// Whether one side of a pair is a character's skin, and the other comes at it from within.
    /// Limbs pass through each other, and cloth that they have pinched must be free to come out again.
    pub fn is_behind_skin(&self, particles: [u32; 4], (weights, apart): ([f64; 4], DVec3)) -> bool {
        let normal =
            |at: usize| Some(*self.skin_normals.get(particles[at] as usize)? * weights[at]);
        // The weights of the second side are negative, and `apart` points away from it.
        let outward: DVec3 = -(0..4).filter_map(normal).sum::<DVec3>();
        outward.dot(apart) < -BEHIND_COSINE * outward.length() * apart.length()
    }

    /// Neighbours in a thick body are nearer than its thickness. `between` gives their difference.
    pub fn most_separation(
        &self,
        particles: [u32; 4],
        between: impl Fn(&[DVec3; 4]) -> DVec3,
    ) -> f64 {
        let part = self.part_of(particles[0]);
        if part.at != self.part_of(particles[3]).at {
            return f64::INFINITY;
        }
        let rest = particles.map(|at| part.member.rest[(at - part.first) as usize]);
        REST_DISTANCE_SHARE * between(&rest).length()
    }

    /// `None` if the two do not meet, or the engine alone keeps them apart.
    pub fn terms_with(&self, part: &Part, obstacle: &Obstacle) -> Option<Terms> {
        let (soft, rigid) = (&part.body.contact, &self.model.bodies[obstacle.body].contact);
        let ranks = [
            part.body.properties.dominance,
            if obstacle.inverse_mass > 0.0 { 0.0 } else { f64::MAX },
        ];
        // Where the engine makes the contacts, these only stop `max_stretch` pulling the body in.
        let is_own = part.body.cloth.is_some()
            || has_own_contacts(part.body) && self.model.bodies[obstacle.body].is_dynamic();
        let separation = part.member.radius * if is_own { 1.0 } else { GUARD_SHARE };
        let can_give = part.body.character.is_none() || obstacle.inverse_mass > 0.0;
        (is_active(part.body) && soft.meets(rigid) && can_give)
            .then(|| self.terms(separation, [soft.friction, rigid.friction], ranks))
    }

    /// Upward, in the obstacle's frame, if that is a floor that the part started inside.
    pub fn way_out(&self, part: &Part, obstacle: &Obstacle) -> Option<DVec3> {
        let up = obstacle.frame.axes.transpose() * to_glam(self.model.up.vector());
        self.sunk.contains(&[part.at, obstacle.body]).then_some(up)
    }
}
