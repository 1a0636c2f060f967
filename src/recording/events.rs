//! What happens at a time of its own, between frames: contacts, and the events of the scene.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Recording;
use crate::diag::{Diagnostic, Spanned};
use crate::math::Vec3;
use crate::model::{Event, MatterId, Model};
use crate::scene::Require;
use crate::yaml::Entry;

/// An event on a million particles must not make a report of a million lines.
const MAX_LISTED: usize = 1000;

/// Two bodies, from when they meet until they part.
#[derive(Clone, Copy, Debug)]
pub struct ContactEvent {
    pub owners: [MatterId; 2],
    pub time: [f64; 2],
    /// Where it began.
    pub point: Vec3,
    /// From the first to the second, as it began.
    pub normal: Vec3,
    /// Along the normals, summed over its whole length, in N s.
    pub impulse: f64,
}

/// One of the scene's events, as it fired. These sort in the order that they happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TriggeredEvent {
    /// How many steps had been taken.
    pub step: u64,
    pub owner: MatterId,
    /// 0 for a body.
    pub particle: usize,
    pub event: usize,
}

impl TriggeredEvent {
    pub fn event<'a>(&self, model: &'a Model) -> &'a Event {
        &self.owner.events(model).list[self.event]
    }

    /// The first frame that shows it.
    pub fn frame(&self, model: &Model) -> usize {
        model.timeline.frame_after(self.step)
    }
}

/// An event that fired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fired {
    /// The event's name, or `break` for a joint or a body that broke.
    pub name: String,
    /// When, in seconds.
    pub time: f64,
    /// The name of the mutable that has the event.
    pub mutable: String,
    /// Which particle, if it is a particle system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub particle: Option<usize>,
    /// 1, but for an event's 1000th row, which also stands for all the later ones. For a body's
    /// `break`, it is the number of steps in which shards came off.
    pub count: u64,
}

/// What became of one of a scene's `outcomes`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether it happened.
    pub value: bool,
    /// When it first did, in seconds.
    pub time: Option<f64>,
}

impl Recording {
    /// By name, in the order that they are written.
    pub fn outcomes(&self, model: &Model) -> IndexMap<String, Outcome> {
        let pairs = model.outcomes.iter().zip(&self.outcome_times);
        pairs
            .map(|(outcome, &time)| {
                (outcome.name.to_string(), Outcome { value: time.is_some(), time })
            })
            .collect()
    }

    /// An error for each outcome that is not as `require` wants it.
    pub fn missed_outcomes(&self, model: &Model, require: &Require) -> Vec<Diagnostic> {
        let outcomes = self.outcomes(model);
        let miss = |(entry, wanted): &(Entry, Spanned<bool>)| {
            let what = match outcomes.get(&*entry.key).filter(|it| it.value != **wanted)?.time {
                Some(time) => format!("happens at {time:.2} s, and must not"),
                None => "does not happen, and must".to_owned(),
            };
            let error = Diagnostic::error(
                wanted.origin,
                format!("`require` is not met: `{}` {what}", entry.key),
            );
            Some(
                error
                    .hint("change the draws so that it is less rare, or raise `tries`")
                    .by_chance(),
            )
        };
        require.outcomes.iter().filter_map(miss).collect()
    }

    /// The events as `report.json` lists them, in the order that they fired.
    pub fn fired(&self, model: &Model) -> Vec<Fired> {
        let mut rows: Vec<Fired> = Vec::new();
        // For each event, how many rows it has and where the last is.
        let mut listed: HashMap<(MatterId, usize), (usize, usize)> = HashMap::new();
        for triggered in &self.triggered_events {
            let (count, last) = listed.entry((triggered.owner, triggered.event)).or_default();
            if *count == MAX_LISTED {
                rows[*last].count += 1;
                continue;
            }
            (*count, *last) = (*count + 1, rows.len());
            rows.push(Fired {
                name: triggered.event(model).name.to_string(),
                time: model.clock.step_time(triggered.step),
                mutable: triggered.owner.name(model).to_owned(),
                particle: matches!(triggered.owner, MatterId::Particles(_))
                    .then_some(triggered.particle),
                count: 1,
            });
        }
        let broke = |mutable: &str, time, count| Fired {
            name: "break".to_owned(),
            time,
            mutable: mutable.to_owned(),
            particle: None,
            count,
        };
        rows.extend(self.breaks.iter().map(|&(at, time)| broke(&model.joints[at].name, time, 1)));
        for (body, (time, count)) in self.broken_bodies() {
            rows.push(broke(&model.bodies[body].name, time, count));
        }
        rows.sort_by(|a, b| a.time.total_cmp(&b.time));
        rows
    }

    /// Each body that broke, with the time at which it first did and how often, the earliest first.
    pub fn broken_bodies(&self) -> IndexMap<usize, (f64, u64)> {
        let mut broken = IndexMap::new();
        for &(body, time) in &self.fractures {
            broken.entry(body).or_insert((time, 0)).1 += 1;
        }
        broken
    }
}
