//! What happened in a clip, in terms of its instances: contacts, pushes, outcomes, and each body's own numbers.

use super::{AnimatedScene, Part, SceneSummary, in_key};
use crate::math::{Pose, Vec3};
use crate::mesh::Surface;
use crate::model::{MatterId, Model};
use crate::recording::{ContactEvent, Quality, Source, channel};

/// One force on one of its targets. Each list has a sample for every frame.
pub struct Push<'a> {
    /// As in the arrays, after `forces/`.
    pub key: String,
    pub instance: usize,
    pub forces: &'a [Vec3],
    pub points: &'a [Vec3],
    pub impulses: &'a [Vec3],
}

pub struct OutcomeFacts<'a> {
    pub name: &'a str,
    pub time: Option<f64>,
    pub watched: Vec<usize>,
    /// What they were to touch, if that is its condition.
    pub touched: Option<Vec<usize>>,
}

/// Those of a geometry.
pub struct BodyFacts<'a> {
    pub mass: f64,
    pub friction: f64,
    pub restitution: f64,
    pub poses: &'a [Pose],
    pub velocities: &'a [Vec3],
    pub angular_velocities: &'a [Vec3],
}

fn instance_of(matter: MatterId, model: &Model) -> usize {
    match matter {
        MatterId::Body(at) => at,
        MatterId::SoftBody(at) => model.bodies.len() + at,
        MatterId::Particles(at) => model.bodies.len() + model.soft_bodies.len() + at,
    }
}

impl<'a> SceneSummary<'a> {
    /// The parts that are drawn. There are none unless it is a geometry.
    pub fn visible_parts(&self, instance: usize) -> impl Iterator<Item = &'a Part> + use<'a> {
        let parts = self.model.bodies.get(instance).into_iter().flat_map(|body| &body.parts);
        parts.filter(|part| !part.materials.is_empty())
    }

    /// 0 unless it is a geometry. A surface that is shaded flat has three for each triangle.
    pub fn drawn_vertices(&self, instance: usize) -> usize {
        let count = |it: &Surface| {
            if it.normals.is_empty() { 3 * it.triangles.len() } else { it.positions.len() }
        };
        self.visible_parts(instance)
            .map(|part| part.solid.primitive.surfaces().iter().map(count).sum::<usize>())
            .sum()
    }

    /// 0 unless it is a geometry.
    pub fn drawn_triangles(&self, instance: usize) -> u64 {
        let of_part = |part: &Part| {
            part.solid
                .primitive
                .surfaces()
                .iter()
                .map(|surface| surface.triangles.len() as u64)
                .sum::<u64>()
        };
        self.visible_parts(instance).map(of_part).sum()
    }

    /// Whether it is a geometry that is drawn, and whose scale is not animated.
    pub fn keeps_its_shape(&self, instance: usize) -> bool {
        self.visible_parts(instance).next().is_some()
            && !self.model.bodies[instance]
                .motion
                .as_ref()
                .is_some_and(|motion| motion.changes_scale())
    }

    /// Whether two geometries are drawn with the same triangles, each in its own frame.
    pub fn has_same_shape(&self, first: usize, second: usize) -> bool {
        let is_same = |(ours, theirs): (&Part, &Part)| {
            let [a, b] = [ours, theirs]
                .map(|it| it.solid.pose.to_homogeneous() * it.solid.stretch.to_homogeneous());
            ours.solid.primitive.key() == theirs.solid.primitive.key() && (a - b).amax() <= 1e-9
        };
        self.visible_parts(first).count() == self.visible_parts(second).count()
            && self.visible_parts(first).zip(self.visible_parts(second)).all(is_same)
    }

    /// Each force counts once for each of its targets.
    pub fn push_count(&self) -> usize {
        self.model.forces.iter().map(|force| force.targets.len()).sum()
    }
}

impl<'a> AnimatedScene<'a> {
    /// In the order that they began, each with its two instances.
    pub fn contacts(&self) -> impl Iterator<Item = ([usize; 2], &'a ContactEvent)> + use<'a> {
        let model = self.model;
        self.recording
            .contact_events
            .iter()
            .map(move |contact| (contact.owners.map(|it| instance_of(it, model)), contact))
    }

    pub fn pushes(&self) -> Vec<Push<'a>> {
        let (model, mut pushes) = (self.model, Vec::new());
        for (at, force) in model.forces.iter().enumerate() {
            for (target, &body) in force.targets.iter().enumerate() {
                let entity = &self.recording[Source::Force { force: at, target }];
                let [forces, points, impulses] = [channel::FORCE, channel::POINT, channel::IMPULSE]
                    .map(|it| entity.get(it).as_slice());
                let key = match force.is_on_group {
                    true => format!("{}/{}", in_key(&force.name), in_key(body.name(model))),
                    false => in_key(&force.name),
                };
                pushes.push(Push {
                    key,
                    instance: instance_of(body, model),
                    forces,
                    points,
                    impulses,
                });
            }
        }
        pushes
    }

    pub fn outcomes(&self) -> Vec<OutcomeFacts<'a>> {
        let instances = |bodies: &[MatterId]| {
            bodies.iter().map(|&body| instance_of(body, self.model)).collect()
        };
        let pairs = self.model.outcomes.iter().zip(&self.recording.outcome_times);
        let facts = pairs.map(|(outcome, &time)| OutcomeFacts {
            name: &outcome.name,
            time,
            watched: instances(&outcome.bodies),
            touched: outcome.events.list[0]
                .touch
                .as_ref()
                .filter(|_| outcome.is_any_touch)
                .map(|touch| instances(&touch.others)),
        });
        facts.collect()
    }

    /// The instance that a shard is cut from, and any other itself.
    pub fn whole_of(&self, instance: usize) -> usize {
        if instance < self.model.bodies.len() { self.model.whole_of(instance) } else { instance }
    }

    /// Each instance that broke, with the time at which it first did.
    pub fn first_breaks(&self) -> impl Iterator<Item = (usize, f64)> {
        self.recording.broken_bodies().into_iter().map(|(body, (time, _))| (body, time))
    }

    pub fn quality(&self) -> &'a Quality {
        &self.recording.quality
    }

    /// `None` unless it is a geometry.
    pub fn body_facts(&self, instance: usize) -> Option<BodyFacts<'a>> {
        let body = self.model.bodies.get(instance)?;
        let entity = &self.recording[MatterId::Body(instance)];
        Some(BodyFacts {
            mass: body.inertia.mass,
            friction: body.contact.friction,
            restitution: body.contact.restitution,
            poses: entity.get(channel::POSE).as_slice(),
            velocities: entity.get(channel::VELOCITY).as_slice(),
            angular_velocities: entity.get(channel::ANGULAR_VELOCITY).as_slice(),
        })
    }
}
