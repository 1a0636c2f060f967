//! What a simulation leaves: columns of states, frame by frame, in SI units and the scene's axes.
//!
//! Each list runs parallel to the model's list of the same name. With the model, this is all that
//! an exporter needs.

mod aim;
mod joint;
mod looped;
mod points;
mod quality;
mod soft;

pub use joint::JointState;
pub use points::{Frames, Point, Points};
pub use quality::Quality;
pub use soft::{Lineage, SoftRecording};

use crate::diag::Span;
use crate::math::{Pose, Vec3};
use crate::model::{Event, Events, Model};

#[derive(Debug, Default)]
pub struct Recording {
    /// Fewer than the clock has, if an event paused the clip.
    pub frames: usize,
    /// For each body, its state in each frame.
    pub bodies: Vec<Vec<BodyState>>,
    /// For each force and each of its targets, what was applied in each frame.
    pub forces: Vec<Vec<Vec<Applied>>>,
    /// For each joint, its state in each frame.
    pub joints: Vec<Vec<JointState>>,
    pub soft_bodies: Vec<SoftRecording>,
    pub particles: Vec<Points>,
    pub cameras_and_lights: Vec<Vec<Pose>>,
    pub triggered_events: Vec<TriggeredEvent>,
    /// The joints that broke, each with the time.
    pub breaks: Vec<(usize, f64)>,
    pub arrows: Vec<Arrow>,
    /// In the order that they began.
    pub contact_events: Vec<ContactEvent>,
    pub quality: Quality,
    /// The same with its end blended into its start, if the scene loops.
    pub looped: Option<Box<Recording>>,
}

impl Recording {
    /// What is to be played, as opposed to measured.
    pub fn played(&self) -> &Recording {
        self.looped.as_deref().unwrap_or(self)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    pub pose: Pose,
    /// That of the centre of mass.
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

/// A force at a point, and a torque besides any that the force's lever gives.
#[derive(Clone, Copy, Debug)]
pub struct Applied {
    pub force: Vec3,
    pub torque: Vec3,
    pub point: Vec3,
}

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

/// A body or a particle system, by its index in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MatterId {
    Body(usize),
    SoftBody(usize),
    Particles(usize),
}

impl MatterId {
    pub fn events(self, model: &Model) -> &Events {
        self.in_model(model).2
    }

    /// Every rigid and soft body.
    pub fn bodies(model: &Model) -> impl Iterator<Item = MatterId> + use<> {
        (0..model.bodies.len())
            .map(MatterId::Body)
            .chain((0..model.soft_bodies.len()).map(MatterId::SoftBody))
    }

    pub fn name(self, model: &Model) -> &str {
        self.in_model(model).0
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

/// One event that fired. Firings sort in the order that they happened.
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
        model.clock.frame_after(self.step)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrowKind {
    Resultant,
    Applied,
    Gravity,
    Friction,
}

/// One force on one thing, for the overlay.
#[derive(Clone, Debug)]
pub struct Arrow {
    pub name: String,
    pub kind: ArrowKind,
    /// In each frame, where it acts and the force in newtons.
    pub frames: Vec<[Vec3; 2]>,
}

/// `count` of `total` indices, evenly through them.
pub fn evenly(count: usize, total: usize) -> Vec<usize> {
    let count = count.min(total);
    (0..count).map(|at| at * total / count).collect()
}
