//! The events that fired, as `report.json` lists them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::recording::{MatterId, Recording};

/// An event on a million particles must not make a report of a million lines.
const MOST_LISTED: usize = 1000;

/// An event that fired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fired {
    /// The event's name, or `break` for a joint that broke.
    pub name: String,
    /// When, in seconds.
    pub time: f64,
    /// The name of the mutable that has the event.
    pub mutable: String,
    /// Which particle, if it is a particle system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub particle: Option<usize>,
    /// 1, but for an event's 1000th row, which also stands for all the later ones.
    pub count: u64,
}

/// In the order that they fired.
pub fn fired(model: &Model, recording: &Recording) -> Vec<Fired> {
    let mut rows: Vec<Fired> = Vec::new();
    // For each event, how many rows it has and where the last is.
    let mut listed: HashMap<(MatterId, usize), (usize, usize)> = HashMap::new();
    for triggered in &recording.triggered_events {
        let (count, last) = listed.entry((triggered.owner, triggered.event)).or_default();
        if *count == MOST_LISTED {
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
    let broke = |&(joint, time): &(usize, f64)| Fired {
        name: "break".to_owned(),
        time,
        mutable: model.joints[joint].name.to_string(),
        particle: None,
        count: 1,
    };
    rows.extend(recording.breaks.iter().map(broke));
    rows.sort_by(|a, b| a.time.total_cmp(&b.time));
    rows
}
