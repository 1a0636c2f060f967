//! The `restitution` of soft bodies.
//!
//! A contact acts on a few particles, and what those rebound with is lost among the rest. So the
//! coefficient is applied to the body as a whole: once a blow has been stopped and elasticity has
//! given back all that it will, an impulse through the two centres makes up what is missing.

use std::collections::BTreeMap;

use super::cloth::Touch;
use super::contact_log::LONGEST_GAP;
use super::engine::Engine;
use crate::math::Vec3;
use crate::model::MatterId;

/// Slower than this, in m/s, a body does not bounce. It is a fall of two millimetres.
const SLOWEST_BOUNCE: f64 = 0.2;
/// A blow has been stopped at this share of its speed, and has ended once it gains less than the
/// second share in a step.
const STOPPED_SHARES: [f64; 2] = [0.02, 0.001];
/// A body that gives way by more than this share of its size has collapsed, and does not bounce.
const COLLAPSED_SHARE: f64 = 1.0 / 3.0;

#[derive(Default)]
pub(super) struct Rebounds {
    /// Each soft body's velocity as the step began. Empty if none of them bounces.
    velocities: Vec<Vec3>,
    /// For each two bodies in contact, the soft one that bounces first.
    contacts: BTreeMap<[MatterId; 2], Encounter>,
}

struct Encounter {
    /// For how long the two have not touched.
    gap: f64,
    /// `None` once it is over.
    blow: Option<Blow>,
}

#[derive(Clone, Copy)]
struct Blow {
    /// From the first body to the second.
    normal: Vec3,
    approach: f64,
    /// The speed of parting after the last step.
    parting: f64,
    /// How much farther the two may close.
    room: f64,
}

fn restitution(of: MatterId, engine: &Engine) -> f64 {
    match of {
        MatterId::Body(at) => engine.model.bodies[at].contact.restitution,
        MatterId::SoftBody(at) => engine.soft_body(at).body().contact.restitution,
        MatterId::Particles(_) => 0.0,
    }
}

/// A body's velocity, inverse mass and dominance. One with pins moves as they do.
fn motion(of: MatterId, engine: &Engine) -> (Vec3, f64, f64) {
    match of {
        MatterId::SoftBody(at) => {
            let soft = engine.soft_body(at);
            let (velocities, rank) = (soft.velocities(), soft.body().properties.dominance);
            let pins: Vec<Vec3> = soft.pinned().map(|at| velocities[at as usize]).collect();
            match pins.len() {
                0 => (soft.center()[1], soft.body().mass.recip(), rank),
                count => (pins.iter().sum::<Vec3>() / count as f64, 0.0, rank),
            }
        }
        MatterId::Body(at) => {
            let body = &engine.bodies()[at];
            (body.state.velocity, body.mass.inverse_mass, 0.0)
        }
        MatterId::Particles(_) => (Vec3::zeros(), 0.0, 0.0),
    }
}

impl Rebounds {
    pub fn begin_step(&mut self, engine: &Engine) {
        self.velocities.clear();
        if engine.soft_bodies().any(|(_, soft)| soft.body().contact.restitution > 0.0) {
            let all = 0..engine.model.soft_bodies.len();
            self.velocities.extend(all.map(|at| motion(MatterId::SoftBody(at), engine).0));
        }
    }

    pub fn end_step(&mut self, engine: &mut Engine, touches: &[Touch]) {
        if self.velocities.is_empty() {
            return self.contacts.clear();
        }
        self.contacts.values_mut().for_each(|contact| contact.gap += engine.seconds());
        for contact in engine.contacts().iter().filter(|contact| contact.force > 0.0) {
            self.note(contact.owners, || engine.contact_point_and_normal(contact).1, engine);
        }
        touches.iter().for_each(|touch| self.note(touch.owners, || touch.normal, engine));
        for (&owners, contact) in &mut self.contacts {
            contact.blow =
                contact.blow.and_then(|blow| blow.follow(owners, contact.gap == 0.0, engine));
        }
        self.contacts.retain(|_, contact| contact.gap <= LONGEST_GAP);
    }

    fn note(&mut self, [a, b]: [MatterId; 2], normal: impl Fn() -> Vec3, engine: &Engine) {
        let bouncing = [a.min(b), a.max(b)].into_iter().find_map(|of| match of {
            MatterId::SoftBody(at) if a != b && restitution(of, engine) > 0.0 => Some(at),
            _ => None,
        });
        let Some(at) = bouncing else { return };
        let (owners, sign) =
            if a == MatterId::SoftBody(at) { ([a, b], 1.0) } else { ([b, a], -1.0) };
        let begin = || {
            let [first, second] = owners.map(|of| match of {
                MatterId::SoftBody(at) => self.velocities[at],
                MatterId::Body(at) => engine.bodies()[at].start.velocity,
                MatterId::Particles(_) => Vec3::zeros(),
            });
            let normal = normal() * sign;
            let approach = (first - second).dot(&normal);
            let room = COLLAPSED_SHARE * engine.soft_body(at).longest_side();
            let blow = Blow { normal, approach, parting: -approach, room };
            Encounter { gap: 0.0, blow: (approach > SLOWEST_BOUNCE).then_some(blow) }
        };
        self.contacts.entry(owners).or_insert_with(begin).gap = 0.0;
    }
}

impl Blow {
    /// The blow after one more step. `None` if that ends it.
    fn follow(self, owners: [MatterId; 2], is_touching: bool, engine: &mut Engine) -> Option<Blow> {
        let [first, second] = owners.map(|of| motion(of, engine));
        let parting = (second.0 - first.0).dot(&self.normal);
        let [stopped, spent] = STOPPED_SHARES.map(|share| share * self.approach);
        if parting < -stopped || is_touching && parting > self.parting + spent {
            let room = self.room + parting.min(0.0) * engine.seconds();
            return (room > 0.0).then_some(Blow { parting, room, ..self });
        }
        let [ours, theirs] = owners.map(|of| restitution(of, engine));
        let wanted = engine.model.contact_settings.restitution_combine.of(ours, theirs);
        let yields = |own: (Vec3, f64, f64), other: (Vec3, f64, f64)| {
            if own.2 > other.2 && other.1 > 0.0 { 0.0 } else { own.1 }
        };
        let inverse_masses = [-yields(first, second), yields(second, first)];
        let impulse = (wanted * self.approach - parting) / (inverse_masses[1] - inverse_masses[0]);
        for (of, inverse_mass) in owners.into_iter().zip(inverse_masses) {
            if impulse > 0.0 && inverse_mass != 0.0 {
                add_velocity(of, self.normal * (impulse * inverse_mass), engine);
            }
        }
        None
    }
}

fn add_velocity(to: MatterId, change: Vec3, engine: &mut Engine) {
    match to {
        MatterId::SoftBody(at) => {
            let mut velocities = engine.soft_body(at).velocities();
            velocities.iter_mut().for_each(|velocity| *velocity += change);
            engine.set_soft_velocities(at, &velocities);
        }
        MatterId::Body(at) => {
            let mut state = engine.bodies()[at].state;
            state.velocity += change;
            engine.set_state(at, state, true);
            engine.commit();
        }
        MatterId::Particles(_) => {}
    }
}
