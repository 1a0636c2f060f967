//! The nodes of an animated scene, one for each entity that can be seen or that holds others.

use super::{Appearance, AppearanceTrack, DeformedMesh, Device, Light, Material, Optics, Part};
use crate::math::{Bounds, Pose, Vec3};
use crate::mesh::Solid;
use crate::model::{Body, Events, MatterId, Model, ParticleSystem};
use crate::recording::{Entity, PointCache, Recording, Source, channel};

pub struct Node<'a> {
    pub name: &'a str,
    /// Indices of other nodes. A parent keeps its size, and its absence does not hide its children.
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// Its index among the summary's instances, if it has geometry.
    pub instance: Option<usize>,
    /// In the world, one for each frame. Empty for a group, and for content that is given in world coordinates.
    pub poses: &'a [Pose],
    /// One for each frame, if it changes size.
    pub scales: Option<Vec<Vec3>>,
    /// The frames that it has jumped to, by keyframes that step.
    pub cuts: Vec<usize>,
    pub appearance: AppearanceTrack,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Group,
    RigidMeshes(RigidMeshes<'a>),
    DeformedMesh(DeformedMesh<'a>),
    Points(PointSet<'a>),
    /// It looks down its -Z, with +Y up.
    Camera(&'a Optics),
    Light(&'a Light),
}

/// Instances of shared shapes, which move with their node.
pub struct RigidMeshes<'a> {
    parts: &'a [Part],
    /// What it turns about, in its own frame: a rigid body's centre of mass, or else its origin.
    pub pivot: Vec3,
    /// One for each frame, in radians a second.
    pub angular_velocities: &'a [Vec3],
}

/// Balls of one size, in world coordinates.
pub struct PointSet<'a> {
    /// A point is NaN in the frames in which it is not there.
    pub positions: &'a PointCache,
    pub velocities: &'a PointCache,
    pub radius: f64,
    pub material: &'a Material,
    /// Whether the points that are there can differ from frame to frame.
    pub may_change_members: bool,
    /// The most that one point can take in turn.
    pub most_colors: usize,
}

impl<'a> RigidMeshes<'a> {
    pub fn visible(&self) -> impl Iterator<Item = &'a Part> + use<'a> {
        self.parts.iter().filter(|part| !part.materials.is_empty())
    }

    /// Whether it is one shape, with no other beside it, visible or not.
    pub fn is_single(&self) -> bool {
        self.parts.len() == 1
    }

    /// In the node's own frame. `None` if nothing is visible.
    pub fn visible_bounds(&self) -> Option<Bounds> {
        bounds(self.visible().map(|part| &part.solid))
    }

    /// How far its farthest corner is from the node's origin.
    pub fn reach(&self) -> f64 {
        let solids = self.parts.iter().filter(|part| part.is_matter).map(|part| &part.solid);
        let corners = bounds(solids).into_iter().flat_map(|bounds| bounds.corners());
        corners.map(|corner| corner.norm()).fold(0.0, f64::max)
    }
}

fn bounds<'a>(solids: impl Iterator<Item = &'a Solid>) -> Option<Bounds> {
    solids.map(|solid| solid.bounds(&Pose::identity())).reduce(Bounds::union)
}

/// Only those whose names are wanted.
pub(super) fn nodes<'a>(
    model: &'a Model,
    recording: &'a Recording,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<Node<'a>> {
    let (mut nodes, mut instances) = (Vec::new(), 0..);
    let mut node_of = vec![None; recording.entities().len()];
    for entity in recording.entities() {
        let instance = matches!(entity.source, Source::Matter(_) | Source::Water(_))
            .then(|| instances.next())
            .flatten();
        let Some(content) = is_wanted(&entity.name).then(|| content(model, entity)).flatten()
        else {
            continue;
        };
        node_of[entity.id.0] = Some(nodes.len());
        let body = match entity.source {
            Source::Matter(MatterId::Body(at)) => Some(&model.bodies[at]),
            _ => None,
        };
        let scales = body.and_then(|body| scales(body, model, recording.frames));
        let mut appearance = AppearanceTrack::new(entity.lifetime.clone());
        if let Some(track) = body.and_then(|body| body.is_visible.as_ref()) {
            let times = (0..recording.frames).map(|frame| model.timeline.frame_time(frame));
            appearance.is_visible = times.map(|time| track.at(time)).collect();
        }
        let motion = match entity.source {
            Source::CameraOrLight(at) => Some(&model.cameras_and_lights[at].motion),
            _ => body.and_then(|body| body.motion.as_ref()),
        };
        let jumps = motion.into_iter().flat_map(|motion| motion.jump_times());
        nodes.push(Node {
            cuts: jumps
                .map(|time| {
                    (model.timeline.playback_time(time) * model.clock.fps - 1e-6).ceil() as usize
                })
                .collect(),
            name: &entity.name,
            parent: None,
            children: Vec::new(),
            instance,
            poses: entity.find(channel::POSE).map_or(&[], Vec::as_slice),
            scales,
            appearance,
            content,
        });
    }
    for triggered in &recording.triggered_events {
        let event = triggered.event(model);
        let change = if event.removes {
            Some(Appearance::Hidden)
        } else {
            event.color.map(Appearance::Recolored)
        };
        let shards =
            if let MatterId::Body(at) = triggered.owner { model.shards_of(at) } else { 0..0 };
        for owner in shards.map(MatterId::Body).chain([triggered.owner]) {
            if let Some((change, at)) = change.zip(node_of[recording[owner].id.0]) {
                nodes[at].appearance.key(triggered.particle, triggered.frame(model), change);
            }
        }
    }
    for entity in recording.entities() {
        let Some(child) = node_of[entity.id.0] else { continue };
        let ancestors =
            std::iter::successors(entity.parent, |at| recording.entities()[at.0].parent);
        let mut candidates = ancestors.filter_map(|ancestor| node_of[ancestor.0]);
        // A child would take on any scale.
        if let Some(parent) = candidates.find(|&at| nodes[at].scales.is_none()) {
            nodes[child].parent = Some(parent);
            nodes[parent].children.push(child);
        }
    }
    nodes
}

/// `None` for an entity that gets no node.
fn content<'a>(model: &'a Model, entity: &'a Entity) -> Option<Content<'a>> {
    Some(match entity.source {
        Source::Matter(MatterId::Body(at)) => {
            let body = &model.bodies[at];
            let spins = entity.find(channel::ANGULAR_VELOCITY);
            Content::RigidMeshes(RigidMeshes {
                parts: &body.parts,
                pivot: if body.is_dynamic() { body.inertia.center } else { Vec3::zeros() },
                angular_velocities: spins.map_or(&[], Vec::as_slice),
            })
        }
        Source::Matter(MatterId::SoftBody(at)) => {
            Content::DeformedMesh(DeformedMesh::new(&model.soft_bodies[at], entity))
        }
        Source::Matter(MatterId::Particles(at)) => {
            Content::Points(point_set(&model.particles[at], entity))
        }
        Source::Water(at) => {
            Content::DeformedMesh(DeformedMesh::of_water(&model.environment.waters[at], entity))
        }
        Source::Group { .. } => Content::Group,
        Source::CameraOrLight(at) => match &model.cameras_and_lights[at].device {
            Device::Camera(optics) => Content::Camera(optics),
            Device::Light(light) => Content::Light(light),
        },
        Source::Joint(_) | Source::Force { .. } | Source::Tracer { .. } | Source::Arrow { .. } => {
            return None;
        }
    })
}

fn scales(body: &Body, model: &Model, frames: usize) -> Option<Vec<Vec3>> {
    let motion = body.motion.as_ref().filter(|motion| motion.changes_scale())?;
    Some((0..frames).map(|frame| motion.at(model.timeline.frame_time(frame)).scale).collect())
}

pub(super) fn most_colors(events: &Events) -> usize {
    1 + events.list.iter().filter(|event| event.color.is_some()).count()
}

fn point_set<'a>(system: &'a ParticleSystem, entity: &'a Entity) -> PointSet<'a> {
    let events = &system.events.list;
    PointSet {
        positions: entity.get(channel::POINT_POSITIONS),
        velocities: entity.get(channel::POINT_VELOCITIES),
        radius: system.radius,
        material: &system.material,
        may_change_members: system.emission[1] > 0.0
            || system.lifetime.is_finite()
            || events.iter().any(|event| event.removes),
        most_colors: most_colors(&system.events),
    }
}
