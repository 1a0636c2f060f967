//! What events and lifetimes make of how something looks: its colour in each frame, or its absence.

use std::collections::HashMap;

use crate::math::Vec3;
use crate::model::{Material, Model};
use crate::recording::{MatterId, Recording};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    /// In the colours that it was given.
    Own,
    Recolored(Vec3),
    Absent,
}

/// The changes that events made to each body and particle, with their frames.
pub struct Changes {
    by_events: HashMap<(MatterId, usize), Vec<(usize, Look)>>,
    /// The first frame of each body that spawns.
    spawns: HashMap<MatterId, usize>,
}

impl Changes {
    pub fn new(model: &Model, recording: &Recording) -> Changes {
        let mut changes: HashMap<_, Vec<_>> = HashMap::new();
        for triggered in &recording.triggered_events {
            let event = triggered.event(model);
            let look =
                if event.removes { Some(Look::Absent) } else { event.color.map(Look::Recolored) };
            if let Some(look) = look {
                changes
                    .entry((triggered.owner, triggered.particle))
                    .or_default()
                    .push((triggered.frame(model), look));
            }
        }
        let spawn = |owner: MatterId| Some((owner, model.clock.frame_after(owner.spawn(model)?)));
        Changes { by_events: changes, spawns: MatterId::bodies(model).filter_map(spawn).collect() }
    }

    /// How one thing looks in one frame.
    pub fn look(&self, owner: MatterId, particle: usize, frame: usize) -> Look {
        if self.spawns.get(&owner).is_some_and(|&first| frame < first) {
            return Look::Absent;
        }
        let past = self
            .by_events
            .get(&(owner, particle))
            .into_iter()
            .flatten()
            .filter(|(since, _)| *since <= frame);
        past.fold(Look::Own, |old, &(_, new)| if old == Look::Absent { old } else { new })
    }

    /// How one thing looks in each frame.
    pub fn looks(&self, owner: MatterId, particle: usize, frames: usize) -> Vec<Look> {
        (0..frames).map(|frame| self.look(owner, particle, frame)).collect()
    }
}

/// The looks among these that show anything, each once, in order.
pub fn shown<'a>(looks: impl IntoIterator<Item = &'a Look>) -> Vec<Look> {
    let mut distinct = Vec::new();
    for look in looks {
        if *look != Look::Absent && !distinct.contains(look) {
            distinct.push(*look);
        }
    }
    distinct
}

impl Look {
    pub fn paint(self, material: &Material) -> Material {
        match self {
            Look::Recolored(color) => Material { color, ..*material },
            Look::Own | Look::Absent => *material,
        }
    }
}
