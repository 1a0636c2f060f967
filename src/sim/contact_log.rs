//! Contacts, gathered into one record for each time that two bodies meet.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cloth::Touch;
use super::engine::{Contact, Engine};
use super::rigid::Impact;
use crate::math::Vec3;
use crate::model::MatterId;
use crate::recording::ContactEvent;

/// Bodies that part for no longer than this, in seconds, are taken to have stayed together.
pub(super) const LONGEST_GAP: f64 = 0.02;

#[derive(Default)]
pub(super) struct ContactLog {
    pub list: Vec<ContactEvent>,
    /// The latest record of each two bodies.
    latest: FxHashMap<[MatterId; 2], usize>,
    /// The record that each of the engine's contacts had in the last step, which saves most look-ups.
    recent: Vec<usize>,
    /// The records that the last step added to, each with the time and the impulse.
    pub last_step: Vec<(usize, f64, f64)>,
}

impl ContactLog {
    /// Takes in the step that has just covered the times in `span`, if that is part of the clip.
    pub fn note(
        &mut self,
        engine: &Engine,
        impacts: &[Impact],
        touches: &[Touch],
        span: &Range<f64>,
    ) {
        self.last_step.clear();
        if span.start < 0.0 {
            return;
        }
        // Those of bodies that have just appeared came before the engine's step.
        let (before, after) =
            impacts.split_at(impacts.partition_point(|impact| impact.time <= span.start));
        before.iter().for_each(|impact| self.note_impact(impact));
        self.recent.resize(engine.contacts().last().map_or(0, |last| last.edge + 1), usize::MAX);
        let padded = engine.padding_forces();
        for contact in engine.contacts() {
            let [a, b] = contact.owners;
            // Each of two bodies that squeeze cloth touches only that.
            let is_padded =
                contact.bodies().is_some_and(|[a, b]| padded.contains_key(&[a.min(b), a.max(b)]));
            if contact.force > 0.0 && a != b && !is_padded {
                let (time, impulse) =
                    ([span.start, span.end], contact.force * (span.end - span.start));
                let found =
                    self.add(contact.owners, self.recent[contact.edge], time, impulse, || {
                        place(contact, engine)
                    });
                self.recent[contact.edge] = found.unwrap_or(usize::MAX);
            }
        }
        after.iter().for_each(|impact| self.note_impact(impact));
        for &Touch { owners, point, normal, impulse } in touches {
            self.add(owners, usize::MAX, [span.start, span.end], impulse, || Some([point, normal]));
        }
    }

    /// The two bodies of each contact in the last step, with the time and the impulse.
    pub fn touches(&self) -> impl Iterator<Item = ([MatterId; 2], f64, f64)> {
        self.last_step.iter().map(|&(at, time, impulse)| (self.list[at].owners, time, impulse))
    }

    fn note_impact(&mut self, impact: &Impact) {
        let Impact { bodies, time, point, normal, impulse, .. } = *impact;
        self.add(bodies.map(MatterId::Body), usize::MAX, [time; 2], impulse, || {
            Some([point, normal])
        });
    }

    /// Goes on with the two bodies' record, which may be the one at `guess`, or else begins one at
    /// the point and with the normal that `place` gives. Says which it was.
    fn add(
        &mut self,
        [a, b]: [MatterId; 2],
        guess: usize,
        time: [f64; 2],
        impulse: f64,
        place: impl FnOnce() -> Option<[Vec3; 2]>,
    ) -> Option<usize> {
        let owners = [a.min(b), a.max(b)];
        let goes_on = |at: &usize| {
            self.list.get(*at).is_some_and(|event| {
                event.owners == owners && time[0] - event.time[1] <= LONGEST_GAP
            })
        };
        let known = Some(guess)
            .filter(goes_on)
            .or_else(|| self.latest.get(&owners).copied().filter(goes_on));
        let at = known.or_else(|| {
            let [point, normal] = place()?;
            let normal = if a < b { normal } else { -normal };
            self.latest.insert(owners, self.list.len());
            self.list.push(ContactEvent { owners, time, point, normal, impulse: 0.0 });
            Some(self.list.len() - 1)
        })?;
        let event = &mut self.list[at];
        (event.time[1], event.impulse) = (event.time[1].max(time[1]), event.impulse + impulse);
        self.last_step.push((at, time[0], impulse));
        Some(at)
    }
}

fn place(contact: &Contact, engine: &Engine) -> Option<[Vec3; 2]> {
    let (point, normal) = engine.contact_point_and_normal(contact);
    let point = match contact.owners {
        [MatterId::SoftBody(a), MatterId::SoftBody(b)] => {
            nearest([a.min(b), a.max(b)].map(|at| engine.soft_body(at).positions()))
        }
        _ => point?,
    };
    Some([point, normal])
}

/// Between the nearest particles of two soft bodies.
fn nearest([ours, theirs]: [Vec<Vec3>; 2]) -> Vec3 {
    let closest = |points: &[Vec3], to: Vec3| {
        let distance = |point: &Vec3| (point - to).norm_squared();
        points.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(to)
    };
    let center = theirs.iter().sum::<Vec3>() / theirs.len() as f64;
    let other = (0..4).fold(center, |point, _| closest(&theirs, closest(&ours, point)));
    (closest(&ours, other) + other) / 2.0
}
