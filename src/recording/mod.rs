//! What a simulation leaves: entities, each with named channels that have a sample for every frame.
//!
//! Values are in SI units and the scene's axes.

pub mod channel;
mod departure;
mod entity;
mod events;
mod points;
mod quality;
mod resample;
mod samples;
mod topology;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use departure::departures;
pub use entity::{ArrowKind, Entity, EntityId, Source};
pub use events::{ContactEvent, Fired, Outcome, TriggeredEvent};
pub use points::{Point, PointCache, Points};
pub use quality::Quality;
pub use samples::{Samples, Storage};
pub use topology::{Lineage, Topology};

use crate::math::evenly;
use crate::model::{MatterId, Model, MotionModel};
use crate::scene::Arrows;

#[derive(Debug, Default)]
pub struct Recording {
    /// Fewer than the clock has, if an event paused the clip.
    pub frames: usize,
    entities: Vec<Entity>,
    ids: FxHashMap<Source, EntityId>,
    pub triggered_events: Vec<TriggeredEvent>,
    /// The joints that broke, each with the time.
    pub breaks: Vec<(usize, f64)>,
    /// Each step in which shards came off a body: that body, and the time.
    pub fractures: Vec<(usize, f64)>,
    /// In the order that they began.
    pub contact_events: Vec<ContactEvent>,
    /// For each of the model's outcomes, when it first happened.
    pub outcome_times: Vec<Option<f64>>,
    pub quality: Quality,
    /// The same with its end blended into its start, if the scene loops.
    pub looped: Option<Box<Recording>>,
}

impl Recording {
    /// It has an entity for all that the model holds, and no frame yet.
    pub fn new(model: &Model) -> Recording {
        let mut recording = Recording::default();
        recording.add_bodies(model);
        for matter in MatterId::all(model).skip(model.bodies.len()) {
            recording.add(matter.name(model).into(), Source::Matter(matter), None);
        }
        for (at, water) in model.environment.waters.iter().enumerate() {
            recording.add(water.name.clone(), Source::Water(at), None).lifetime = entity::ALWAYS;
        }
        for (at, mounted) in model.cameras_and_lights.iter().enumerate() {
            let parent = mounted.mount.parent.map(|at| recording[MatterId::Body(at)].id);
            recording.add(mounted.name.clone(), Source::CameraOrLight(at), parent).lifetime =
                entity::ALWAYS;
        }
        for (at, joint) in model.joints.iter().enumerate() {
            recording.add(joint.name.clone(), Source::Joint(at), None);
        }
        for (force, declared) in model.forces.iter().enumerate() {
            for (target, &body) in declared.targets.iter().enumerate() {
                let parent = recording[body].id;
                recording.add(declared.name.clone(), Source::Force { force, target }, Some(parent));
            }
        }
        if model.output.overlays.forces != Arrows::Off {
            recording.add_tracers(model);
        }
        let frames = model.clock.samples.max(model.clock.lead_in() + model.clock.frames);
        recording.entities.iter_mut().for_each(|entity| entity.reserve(frames));
        recording
    }

    /// The boxes of a pyramid are the children of a group.
    fn add_bodies(&mut self, model: &Model) {
        for (at, body) in model.bodies.iter().enumerate() {
            let parent = body.mount.parent.map(|at| self[MatterId::Body(at)].id);
            self.add(body.name.clone(), Source::Matter(MatterId::Body(at)), parent);
        }
        let mut first = 0;
        for siblings in model.bodies.chunk_by(|a, b| a.parent == b.parent) {
            if let Some(name) = &siblings[0].parent {
                let group = self.add(name.clone(), Source::Group { first_body: first }, None);
                group.lifetime = entity::ALWAYS;
                let parent = Some(group.id);
                (first..first + siblings.len())
                    .for_each(|at| self[MatterId::Body(at)].parent = parent);
            }
            first += siblings.len();
        }
    }

    /// Some particles are also recorded one by one, for their force arrows.
    fn add_tracers(&mut self, model: &Model) {
        for (system, particles) in model.particles.iter().enumerate() {
            if matches!(particles.motion_model, MotionModel::Forces(_)) {
                let parent = self[MatterId::Particles(system)].id;
                for particle in evenly(Arrows::MAX_OWNERS, particles.number()) {
                    let name = format!("{}#{particle}", particles.name).into();
                    self.add(name, Source::Tracer { system, particle }, Some(parent));
                }
            }
        }
    }

    /// An entity that has no channel, and is not there until a frame says that it is.
    pub fn add(&mut self, name: Arc<str>, source: Source, parent: Option<EntityId>) -> &mut Entity {
        self.insert(Entity::new(EntityId(self.entities.len()), name, source, parent))
    }

    /// Adds one whose id is the next, such as a copy of one from another recording.
    pub fn insert(&mut self, entity: Entity) -> &mut Entity {
        assert_eq!(entity.id.0, self.entities.len(), "an id is a place in the list");
        self.ids.insert(entity.source, entity.id);
        self.entities.push_mut(entity)
    }

    /// In the order of their ids.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    pub fn entities_mut(&mut self) -> &mut [Entity] {
        &mut self.entities
    }

    /// What is to be played, as opposed to measured.
    pub fn played(&self) -> &Recording {
        self.looped.as_deref().unwrap_or(self)
    }
}

impl<S: Into<Source>> Index<S> for Recording {
    type Output = Entity;

    fn index(&self, source: S) -> &Entity {
        &self.entities[self.ids[&source.into()].0]
    }
}

impl<S: Into<Source>> IndexMut<S> for Recording {
    fn index_mut(&mut self, source: S) -> &mut Entity {
        &mut self.entities[self.ids[&source.into()].0]
    }
}
