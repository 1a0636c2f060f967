//! The forces that the overlay draws, each as an entity of its own.

use std::collections::BTreeMap;
use std::io;

use super::formula_forces;
use crate::math::{Vec3, place};
use crate::model::{MatterId, Model, MotionModel, Role};
use crate::recording::{ArrowKind, Entity, EntityId, Recording, Source, channel};
use crate::scene::Arrows;

/// In each frame, where a force acts and how large it is.
type ForceTrack = Vec<[Vec3; 2]>;

/// All that acts on one body or particle, frame by frame.
struct FreeBodyDiagram {
    on: EntityId,
    centers: Vec<Vec3>,
    weights: Vec<Vec3>,
    applied: Vec<ForceTrack>,
    /// For a particle with a ground: its mass times its acceleration, while it is on that.
    net_on_ground: Option<Vec<Option<Vec3>>>,
}

pub(super) fn add(model: &Model, recording: &mut Recording) -> io::Result<()> {
    if model.output.overlays.forces == Arrows::Off {
        return Ok(());
    }
    let tracers = recording.entities().iter().filter_map(|entity| of_tracer(model, entity));
    let mut diagrams: Vec<_> = of_bodies(model, recording).chain(tracers).collect();
    diagrams.extend(of_soft_bodies(model, recording)?);
    for diagram in diagrams {
        let (on, parent) = (diagram.on, &recording.entities()[diagram.on.0]);
        let (owner, lifetime) = (parent.name.clone(), parent.lifetime.clone());
        for (number, (kind, track)) in diagram.arrows(model).into_iter().enumerate() {
            let name = match kind {
                ArrowKind::Resultant => format!("{owner}#resultant"),
                ArrowKind::Applied => format!("{owner}#applied{number}"),
                ArrowKind::Gravity => format!("{owner}#gravity"),
                ArrowKind::Friction => format!("{owner}#friction"),
            };
            let arrow = recording.add(name.into(), Source::Arrow { on, kind, number }, Some(on));
            arrow.lifetime = lifetime.clone();
            arrow.set(channel::POINT, track.iter().map(|[point, _]| *point).collect());
            arrow.set(channel::FORCE, track.iter().map(|[_, force]| *force).collect());
        }
    }
    Ok(())
}

fn track(points: &[Vec3], forces: &[Vec3]) -> ForceTrack {
    points.iter().zip(forces).map(|(point, force)| [*point, *force]).collect()
}

/// Those of the force mutables, by what they act on.
fn applied_tracks(model: &Model, recording: &Recording) -> BTreeMap<MatterId, Vec<ForceTrack>> {
    let mut tracks: BTreeMap<MatterId, Vec<ForceTrack>> = BTreeMap::new();
    for entity in recording.entities() {
        if let Source::Force { force, target } = entity.source {
            let [points, forces] = [channel::POINT, channel::FORCE].map(|it| entity.get(it));
            let on = model.forces[force].targets[target];
            tracks.entry(on).or_default().push(track(points, forces));
        }
    }
    tracks
}

/// Those that a force or a formula pushes.
fn of_bodies(model: &Model, recording: &Recording) -> impl Iterator<Item = FreeBodyDiagram> {
    let mut tracks = applied_tracks(model, recording);
    let forces = (0..).map(move |at| tracks.remove(&MatterId::Body(at)).unwrap_or_default());
    let bodies = model.bodies.iter().zip(forces).enumerate();
    let pushed = bodies.filter(|(_, (body, forces))| !forces.is_empty() || !body.forces.is_empty());
    pushed.take(Arrows::MAX_OWNERS).filter_map(move |(at, (body, forces))| {
        let Role::Dynamic(dynamics) = body.role else { return None };
        let (entity, mass) = (&recording[MatterId::Body(at)], body.inertia.mass);
        let poses = entity.get(channel::POSE).iter();
        let centers: Vec<Vec3> = poses.map(|pose| place(pose, body.inertia.center)).collect();
        let path = track(&centers, entity.get(channel::VELOCITY).as_slice()).into_iter();
        let clock = (&model.timeline, model.clock.lead_in());
        let formulas = formula_forces::on_point(&body.forces, clock, [0, 1], mass, path);
        let applied = forces
            .into_iter()
            .chain(formulas.iter().map(|forces| track(&centers, forces)))
            .collect();
        let weight = model.environment.gravity * (mass * dynamics.gravity_scale);
        Some(FreeBodyDiagram::new(entity, centers, weight, applied))
    })
}

/// Those that a force mutable pushes. Their formula forces and the air's are drawn as sums.
fn of_soft_bodies(model: &Model, recording: &Recording) -> io::Result<Vec<FreeBodyDiagram>> {
    let pushed = applied_tracks(model, recording).into_iter().filter_map(|(id, applied)| {
        let MatterId::SoftBody(at) = id else { return None };
        Some((&model.soft_bodies[at], &recording[id], applied))
    });
    let diagrams = pushed.take(Arrows::MAX_OWNERS).map(|(body, entity, mut applied)| {
        let (centers, keys) = (entity.get(channel::CENTER), &body.properties);
        let clock = (&model.timeline, model.clock.lead_in());
        let formulas = formula_forces::on_soft_body(&body.forces, clock, entity)?;
        let air = keys.aero.is_some().then(|| entity.get(channel::AIR_FORCE));
        applied.extend(formulas.iter().chain(air).map(|forces| track(centers, forces)));
        let weight = model.environment.gravity * (body.mass * keys.gravity_scale);
        Ok(FreeBodyDiagram::new(entity, centers.clone(), weight, applied))
    });
    diagrams.collect()
}

fn of_tracer(model: &Model, entity: &Entity) -> Option<FreeBodyDiagram> {
    let Source::Tracer { system, particle } = entity.source else { return None };
    let system = &model.particles[system];
    let MotionModel::Forces(field) = &system.motion_model else { return None };
    let (centers, mass) = (entity.get(channel::CENTER), system.mass[particle]);
    let path = track(centers, entity.get(channel::VELOCITY).as_slice()).into_iter();
    let clock = (&model.timeline, model.clock.lead_in());
    let formulas = formula_forces::on_point(field, clock, [particle, system.number()], mass, path);
    let applied = formulas.iter().map(|forces| track(centers, forces)).collect();
    let net = |(frame, acceleration): (usize, &Vec3)| {
        let is_on_ground = entity.is_present(frame) && centers[frame][model.up.index()] <= 0.0;
        is_on_ground.then(|| acceleration * mass)
    };
    let accelerations = entity.get(channel::ACCELERATION).iter().enumerate();
    let weight = model.environment.gravity * system.gravity_scale * mass;
    Some(FreeBodyDiagram {
        net_on_ground: system.ground.map(|_| accelerations.map(net).collect()),
        ..FreeBodyDiagram::new(entity, centers.clone(), weight, applied)
    })
}

impl FreeBodyDiagram {
    /// Nothing acts on it while it is not there.
    fn new(
        entity: &Entity,
        centers: Vec<Vec3>,
        weight: Vec3,
        mut applied: Vec<ForceTrack>,
    ) -> Self {
        let mut weights = vec![weight; centers.len()];
        for frame in (0..centers.len()).filter(|&frame| !entity.is_present(frame)) {
            weights[frame] = Vec3::zeros();
            applied.iter_mut().for_each(|track| track[frame][1] = Vec3::zeros());
        }
        FreeBodyDiagram { on: entity.id, centers, weights, applied, net_on_ground: None }
    }

    fn arrows(self, model: &Model) -> Vec<(ArrowKind, ForceTrack)> {
        let resultant_and_friction = |frame: usize| {
            let applied = self.applied.iter().map(|track| track[frame][1]).sum::<Vec3>();
            let free = applied + self.weights[frame];
            let net = self.net_on_ground.as_ref().and_then(|net| net[frame]);
            let mut friction = net.map_or(Vec3::zeros(), |net| net - free);
            friction[model.up.index()] = 0.0;
            (free + friction, friction)
        };
        let (resultant, friction): (Vec<_>, Vec<_>) =
            (0..self.centers.len()).map(resultant_and_friction).unzip();
        if model.output.overlays.forces == Arrows::Resultant {
            return vec![(ArrowKind::Resultant, track(&self.centers, &resultant))];
        }
        let gravity = (ArrowKind::Gravity, track(&self.centers, &self.weights));
        let friction =
            self.net_on_ground.map(|_| (ArrowKind::Friction, track(&self.centers, &friction)));
        let applied = self.applied.into_iter().map(|track| (ArrowKind::Applied, track));
        applied.chain([gravity]).chain(friction).collect()
    }
}
