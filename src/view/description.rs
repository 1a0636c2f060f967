//! What the page is told of a result, besides its glTF.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::folder::Report;
use crate::animated::overlays::trail_shape;
use crate::model::{MatterId, Model, Outcome, Role};
use crate::recording::{ContactEvent, Fired, Recording};
use crate::scene::Overlays;

/// Past this many, only the hardest contacts are marked.
const MAX_CONTACTS: usize = 5000;

/// The default is that of a bare glTF, of which the page finds out what it can.
#[derive(Default, Serialize)]
pub(super) struct Description {
    variant: Option<u64>,
    /// Those that can be picked. `None` if any can.
    variants: Option<Vec<u64>>,
    draws: Map<String, Value>,
    /// The scene's twins, and the place among them of the one that is shown.
    twins: Vec<Arc<str>>,
    twin: Option<usize>,
    /// These three are at the times at which they are played.
    outcomes: Vec<Value>,
    events: Vec<Fired>,
    contacts: Vec<Value>,
    /// What only a simulation knows.
    scene: Option<Value>,
}

impl Description {
    pub fn new(
        model: &Model,
        recording: &Recording,
        draws: Map<String, Value>,
        overlays: &Overlays,
    ) -> Description {
        let [trail_stride, _] = trail_shape(model);
        let scene = json!({
            "up": model.up.index(),
            "meters_per_unit": model.meters_per_unit,
            "frames": recording.frames,
            "trail_stride": trail_stride,
            "overlays": {
                "forces": format!("{:?}", overlays.forces).to_lowercase(),
                "trails": overlays.trails,
                "axes": overlays.axes,
            },
            // All that can be picked. The page knows each by its place in this list.
            "bodies": MatterId::all(model).map(|owner| body(model, owner)).collect::<Vec<_>>(),
        });
        let played =
            |event: Fired| Fired { time: model.timeline.playback_time(event.time), ..event };
        Description {
            variant: Some(model.variant),
            variants: None,
            draws,
            twins: Vec::new(),
            twin: None,
            outcomes: outcomes(model, recording),
            events: recording.fired(model).into_iter().map(played).collect(),
            contacts: contacts(model, recording),
            scene: Some(scene),
        }
    }

    pub fn among_twins(self, twins: Vec<Arc<str>>, twin: Option<usize>) -> Description {
        Description { twins, twin, ..self }
    }

    /// A resolved scene has no draws left, so they come from its report.
    pub fn in_folder(self, variant: u64, variants: &[u64], report: &Report) -> Description {
        Description {
            variant: Some(variant),
            variants: Some(variants.to_vec()),
            draws: report.draws.clone(),
            events: if self.scene.is_some() { self.events } else { report.events.clone() },
            ..self
        }
    }
}

fn body(model: &Model, owner: MatterId) -> Value {
    let (kind, number) = match owner {
        MatterId::Body(at) if model.bodies[at].shard.is_some() => ("shard", 1),
        MatterId::Body(at) => match model.bodies[at].role {
            Role::Dynamic(_) => ("rigid", 1),
            Role::Static => ("static", 1),
            Role::Kinematic => ("kinematic", 1),
            Role::Drawn if model.bodies[at].may_move() => ("animated", 1),
            Role::Drawn => ("drawn", 1),
        },
        MatterId::SoftBody(at) if model.soft_bodies[at].character.is_some() => ("character", 1),
        MatterId::SoftBody(_) => ("soft", 1),
        MatterId::Particles(at) => ("particles", model.particles[at].number()),
    };
    json!({ "name": owner.name(model), "kind": kind, "number": number })
}

fn outcomes(model: &Model, recording: &Recording) -> Vec<Value> {
    let row = |(outcome, time): (&Outcome, &Option<f64>)| {
        let bodies = Vec::from_iter(outcome.bodies.iter().map(|body| body.name(model)));
        let time = time.map(|time| model.timeline.playback_time(time));
        json!({ "name": outcome.name, "time": time, "bodies": bodies })
    };
    model.outcomes.iter().zip(&recording.outcome_times).map(row).collect()
}

fn contacts(model: &Model, recording: &Recording) -> Vec<Value> {
    let mut contacts: Vec<&ContactEvent> = recording.contact_events.iter().collect();
    contacts.sort_by(|a, b| b.impulse.total_cmp(&a.impulse));
    contacts.truncate(MAX_CONTACTS);
    let row = |contact: &ContactEvent| json!({ "time": model.timeline.playback_time(contact.time[0]), "between": contact.owners.map(|owner| owner.name(model)) });
    contacts.into_iter().map(row).collect()
}
