//! One thing that is recorded: who it is, when it is there, and its channels.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::channel::Channel;
use super::samples::{Samples, Storage};
use super::{Points, Topology, channel};
use crate::model::MatterId;

pub(super) const ALWAYS: Range<usize> = 0..usize::MAX;
const NEVER: Range<usize> = usize::MAX..usize::MAX;
/// A clip may end long before its clock does, so no more frames than this are reserved.
const MAX_RESERVED_FRAMES: usize = 512;

/// An entity's place in its recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub usize);

/// What an entity stands for. No two of a recording have the same. Numbers are indices in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Matter(MatterId),
    /// The parent of a pyramid's boxes.
    Group {
        first_body: usize,
    },
    /// The surface of water.
    Water(usize),
    CameraOrLight(usize),
    Joint(usize),
    /// A force on one of its targets, which is its parent.
    Force {
        force: usize,
        target: usize,
    },
    /// One particle, in full precision. Its system is its parent.
    Tracer {
        system: usize,
        particle: usize,
    },
    /// One of the forces that the overlay shows on its parent.
    Arrow {
        on: EntityId,
        kind: ArrowKind,
        number: usize,
    },
}

impl From<MatterId> for Source {
    fn from(matter: MatterId) -> Source {
        Source::Matter(matter)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrowKind {
    Resultant,
    Applied,
    Gravity,
    Friction,
}

#[derive(Debug)]
pub struct Entity {
    pub id: EntityId,
    pub name: Arc<str>,
    pub source: Source,
    /// What it is a part of, or acts on.
    pub parent: Option<EntityId>,
    /// The frames in which it is there. Its channels have a sample in the others too.
    pub lifetime: Range<usize>,
    /// How its points are connected, if they are.
    pub topology: Option<Arc<Topology>>,
    channels: Vec<(&'static str, Samples)>,
    /// For how many frames a new channel has room.
    capacity: usize,
}

impl Entity {
    pub(super) fn new(
        id: EntityId,
        name: Arc<str>,
        source: Source,
        parent: Option<EntityId>,
    ) -> Entity {
        Entity {
            id,
            name,
            source,
            parent,
            lifetime: NEVER,
            topology: None,
            channels: Vec::new(),
            capacity: 0,
        }
    }

    /// Spares its channels from growing as so many frames come in.
    pub(super) fn reserve(&mut self, frames: usize) {
        self.capacity = frames.min(MAX_RESERVED_FRAMES);
    }

    pub fn is_present(&self, frame: usize) -> bool {
        self.lifetime.contains(&frame)
    }

    /// Frames must come in order. Once it has gone, it does not come back.
    pub fn note_presence(&mut self, frame: usize, is_present: bool) {
        match is_present {
            true if self.lifetime == NEVER => self.lifetime.start = frame,
            false if self.is_present(frame) => self.lifetime.end = frame,
            true | false => {}
        }
    }

    pub fn find<S: Storage>(&self, channel: Channel<S>) -> Option<&S> {
        let (_, samples) = self.channels.iter().find(|(name, _)| *name == channel.name)?;
        Some(S::from_samples(samples).expect("a channel's name decides its type"))
    }

    /// A channel that every entity of this kind has.
    pub fn get<S: Storage>(&self, channel: Channel<S>) -> &S {
        let name = channel.name;
        self.find(channel).unwrap_or_else(|| panic!("`{}` has no channel `{name}`", self.name))
    }

    /// Adds a channel that it does not have yet.
    pub fn set<S: Storage>(&mut self, channel: Channel<S>, samples: S) {
        debug_assert!(self.channels.iter().all(|(name, _)| *name != channel.name));
        self.channels.push((channel.name, samples.into_samples()));
    }

    pub fn set_points(&mut self, Points { positions, velocities }: Points) {
        self.set(channel::POINT_POSITIONS, positions);
        self.set(channel::POINT_VELOCITIES, velocities);
    }

    /// Adds the next frame's sample. The first one makes the channel.
    pub fn push<T>(&mut self, channel: Channel<Vec<T>>, sample: T)
    where
        Vec<T>: Storage,
    {
        match self.channels.iter_mut().find(|(name, _)| *name == channel.name) {
            Some((_, samples)) => Vec::<T>::from_samples_mut(samples)
                .expect("a channel's name decides its type")
                .push(sample),
            None => {
                let mut samples = Vec::with_capacity(self.capacity);
                samples.push(sample);
                self.set(channel, samples);
            }
        }
    }

    /// The same entity, with other samples in each channel. `map` is also given the channel's name.
    pub fn map(&self, map: impl Fn(&str, &Samples) -> io::Result<Samples>) -> io::Result<Entity> {
        let channels = self.channels.iter().map(|(name, samples)| Ok((*name, map(name, samples)?)));
        Ok(Entity {
            name: self.name.clone(),
            lifetime: self.lifetime.clone(),
            topology: self.topology.clone(),
            channels: channels.collect::<io::Result<_>>()?,
            ..*self
        })
    }

    /// Makes the frame of this number the first.
    pub fn start_at(&mut self, frame: usize) {
        self.shift_lifetime(frame);
        self.channels.iter_mut().for_each(|(_, samples)| samples.drop_first(frame));
    }

    /// Makes it come and go so many frames earlier.
    pub fn shift_lifetime(&mut self, frames: usize) {
        let earlier = |end: usize| if end == usize::MAX { end } else { end.saturating_sub(frames) };
        self.lifetime = earlier(self.lifetime.start)..earlier(self.lifetime.end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(frames: &[u8]) -> Entity {
        let mut entity = Entity::new(EntityId(0), "a".into(), Source::Joint(0), None);
        for (frame, &is_present) in frames.iter().enumerate() {
            entity.note_presence(frame, is_present == 1);
            entity.push(channel::VOLUME, frame as f64);
        }
        entity
    }

    #[test]
    fn a_lifetime_runs_from_the_first_frame_with_the_entity_to_the_first_without() {
        assert_eq!(seen(&[0, 0, 1, 1, 0, 0]).lifetime, 2..4);
        assert_eq!(seen(&[1, 1]).lifetime, ALWAYS);
        assert!(seen(&[0, 0]).lifetime.is_empty());
    }

    #[test]
    fn starting_later_moves_the_lifetime_with_the_samples() {
        let mut entity = seen(&[0, 1, 1, 1, 0]);
        entity.start_at(2);
        assert_eq!(entity.lifetime, 0..2);
        assert_eq!(entity.get(channel::VOLUME), &[2.0, 3.0, 4.0]);
        assert!(entity.find(channel::POSE).is_none());
    }
}
