//! Force mutables, acting on soft bodies.

use std::ops::Range;

use super::patch::{Patch, PatchPose, inertia};
use crate::math::{Mat3, Vec3};
use crate::model::{Force, MatterId, Model};
use crate::recording::{Recording, Source, channel};
use crate::scene::{Mode, Space};
use crate::sim::engine::{Engine, SoftBodyView};

pub(in crate::sim) struct Pushes {
    /// Those on each soft body.
    on: Vec<Vec<Push>>,
    /// What an event last said of each force. It overrules `enabled`.
    switched: Vec<Option<bool>>,
}

/// One force on one of its targets.
struct Push {
    force: usize,
    target: usize,
    /// How the body around its point was last turned.
    rotation: Mat3,
    /// Since the last frame.
    impulse: Vec3,
}

impl Pushes {
    pub fn new(model: &Model) -> Pushes {
        let mut on: Vec<Vec<Push>> = model.soft_bodies.iter().map(|_| Vec::new()).collect();
        for (force, declared) in model.forces.iter().enumerate() {
            for (target, id) in declared.targets.iter().enumerate() {
                if let MatterId::SoftBody(at) = *id {
                    let rotation = model.soft_bodies[at].pose.rotation.to_rotation_matrix().into();
                    on[at].push(Push { force, target, rotation, impulse: Vec3::zeros() });
                }
            }
        }
        Pushes { on, switched: vec![None; model.forces.len()] }
    }

    pub fn switch(&mut self, force: usize, is_on: bool) {
        self.switched[force] = Some(is_on);
    }

    pub(super) fn acts_on(&self, at: usize) -> bool {
        !self.on[at].is_empty()
    }

    /// Adds to `forces` the mean over `step` of what each particle at `positions` is pushed with.
    pub(super) fn add(
        &mut self,
        at: usize,
        engine: &Engine,
        step: &Range<f64>,
        positions: &[Vec3],
        forces: &mut [Vec3],
    ) {
        let soft = engine.soft_body(at);
        for push in &mut self.on[at] {
            let (force, switched) = (&engine.model.forces[push.force], self.switched[push.force]);
            let mut last: Option<(Patch, PatchPose)> = None;
            for (time, weight) in force.samples(step, 1.0) {
                let point = point_at_rest(force, push.target, soft, time);
                last.take_if(|(patch, _)| patch.point != point);
                let (patch, pose) = last.get_or_insert_with(|| {
                    let patch = Patch::around(point, force.radius, soft);
                    let pose = patch.pose(positions, &push.rotation);
                    (patch, pose)
                });
                push.rotation = pose.rotation;
                if switched.unwrap_or_else(|| force.enabled.at(time)) {
                    let load = load(force, soft, positions, pose, time);
                    push.impulse += load[0] * weight * (step.end.max(0.0) - step.start.max(0.0));
                    patch.spread(load.map(|part| part * weight), pose, positions, forces);
                }
            }
        }
    }

    /// Adds the frame that is being recorded.
    pub(super) fn record(&mut self, engine: &Engine, time: f64, recording: &mut Recording) {
        let frame = recording.frames;
        for (at, pushes) in self.on.iter_mut().enumerate().filter(|(_, pushes)| !pushes.is_empty())
        {
            let soft = engine.soft_body(at);
            let positions = soft.positions();
            for &mut Push { force: index, target, ref rotation, ref mut impulse } in pushes {
                let force = &engine.model.forces[index];
                let patch =
                    Patch::around(point_at_rest(force, target, soft, time), force.radius, soft);
                let pose = patch.pose(&positions, rotation);
                let is_on = self.switched[index].unwrap_or_else(|| force.enabled.at(time));
                let [push, twist] = match is_on && soft.is_present() {
                    true => load(force, soft, &positions, &pose, time),
                    false => [Vec3::zeros(); 2],
                };
                let entity = &mut recording[Source::Force { force: index, target }];
                entity.note_presence(frame, soft.is_present());
                entity.push(channel::FORCE, push);
                entity.push(channel::TORQUE, twist);
                entity.push(channel::POINT, pose.point);
                entity.push(channel::IMPULSE, std::mem::take(impulse));
            }
        }
    }
}

fn point_at_rest(force: &Force, target: usize, soft: SoftBodyView, time: f64) -> Vec3 {
    force.anchors[target]
        + force.frame.at(time).pose.translation.vector.component_mul(&soft.body().layout.scale)
}

/// Its force and its torque at `time`, in world axes.
fn load(
    force: &Force,
    soft: SoftBodyView,
    positions: &[Vec3],
    patch: &PatchPose,
    time: f64,
) -> [Vec3; 2] {
    let own = force.frame.at(time).pose.rotation;
    let [push, twist] = [&force.force, &force.torque].map(|track| match force.space {
        Space::Local => patch.rotation * (own * track.at(time)),
        Space::World => own * track.at(time),
    });
    match force.mode {
        Mode::Force => [push, twist],
        Mode::Acceleration => {
            let particles = || soft.masses().iter().copied().zip(positions);
            let mass: f64 = soft.masses().iter().sum();
            let center = particles().map(|(mass, at)| at * mass).sum::<Vec3>() / mass;
            [push * mass, inertia(particles().map(|(mass, at)| (mass, at - center))) * twist]
        }
    }
}
