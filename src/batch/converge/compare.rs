//! Two recordings of one variant, compared body by body and frame by frame.

use std::io;

use serde::Serialize;

use crate::math::{Vec3, place};
use crate::model::{Body, MatterId, Model};
use crate::recording::{PointCache, Recording, channel};

/// How long one body stays the same in two runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// Its name.
    pub name: String,
    /// `rigidbody`, `softbody` or `particles`.
    pub kind: &'static str,
    /// Whether it agrees in every frame.
    pub agrees: bool,
    /// The time of the last frame up to which it agrees, in seconds. `None` if it differs in the
    /// first, as it can after `settle` or `warmup`.
    pub agrees_until: Option<f64>,
    /// The farthest that any of its points differs in any frame, in metres.
    pub max_difference: f64,
}

pub(super) struct Run<'a> {
    model: &'a Model,
    recording: &'a Recording,
}

impl<'a> Run<'a> {
    pub fn new(model: &'a Model, recording: &'a Recording) -> Run<'a> {
        Run { model, recording }
    }

    pub fn seconds(&self) -> f64 {
        self.model.timeline.frame_time(self.recording.frames - 1)
    }

    /// How many frames it tells of. One that ended at rest would have stayed as it ended.
    fn known_frames(&self) -> usize {
        let has_rested = self.model.ends_at_rest.is_some() && self.recording.quality.at_rest;
        if has_rested { usize::MAX } else { self.recording.frames }
    }

    fn held(&self, frame: usize) -> usize {
        frame.min(self.recording.frames - 1)
    }

    fn has(&self, owner: MatterId, frame: usize) -> bool {
        self.recording[owner].is_present(frame)
    }
}

fn longest(runs: &[Run; 2]) -> usize {
    runs[0].recording.frames.max(runs[1].recording.frames)
}

fn comparable_frames(runs: &[Run; 2]) -> usize {
    runs.iter().map(Run::known_frames).fold(longest(runs), usize::min)
}

/// A pause may fall just before a frame in one run and just after it in the other.
pub(super) fn end_together(runs: &[Run; 2]) -> bool {
    longest(runs) <= comparable_frames(runs) + 1
}

pub(super) fn bodies(runs: &[Run; 2], tolerance: f64) -> io::Result<Vec<Agreement>> {
    let model = runs[0].model;
    let start = |count: usize| Tally::new(count, tolerance, comparable_frames(runs));
    let mut all = Vec::new();
    for (at, body) in model.bodies.iter().enumerate().filter(|(_, body)| body.is_dynamic()) {
        all.push(rigid(runs, at, body, start(1)).close(&body.name, "rigidbody", model));
    }
    for (at, soft) in model.soft_bodies.iter().enumerate() {
        let frames = runs
            .each_ref()
            .map(|run| run.recording[MatterId::SoftBody(at)].get(channel::POINT_POSITIONS));
        // The copies that tears make come after the lattice, and are not the same in the two runs.
        let tally =
            points(runs, Some(MatterId::SoftBody(at)), frames, start(soft.layout.particles()))?;
        all.push(tally.close(&soft.name, "softbody", model));
    }
    for (at, system) in model.particles.iter().enumerate() {
        let frames = runs
            .each_ref()
            .map(|run| run.recording[MatterId::Particles(at)].get(channel::POINT_POSITIONS));
        let tally = points(runs, None, frames, start(system.number()))?;
        all.push(tally.close(&system.name, "particles", model));
    }
    Ok(all)
}

fn rigid(runs: &[Run; 2], at: usize, body: &Body, mut tally: Tally) -> Tally {
    let vertices = vertices(body);
    let reach = vertices.iter().map(Vec3::norm).fold(0.0, f64::max);
    for frame in 0..tally.frames {
        let [a, b] = runs
            .each_ref()
            .map(|run| run.recording[MatterId::Body(at)].get(channel::POSE)[run.held(frame)]);
        let shift = a.translation.vector - b.translation.vector;
        let turn =
            a.rotation.to_rotation_matrix().matrix() - b.rotation.to_rotation_matrix().matrix();
        // A frame that cannot pass the greatest difference so far changes nothing.
        let may_be_worst = shift.norm() + turn.norm() * reach > tally.max_difference;
        let farthest = || {
            let vertices = vertices.iter().filter(|_| may_be_worst);
            vertices.map(|vertex| (shift + turn * vertex).norm_squared()).fold(0.0, f64::max).sqrt()
        };
        tally.add(
            frame,
            0,
            runs.each_ref().map(|run| run.has(MatterId::Body(at), frame)),
            farthest,
        );
    }
    tally
}

/// In the body's frame. The point that two poses put farthest apart is among them.
fn vertices(body: &Body) -> Vec<Vec3> {
    let mut all = Vec::new();
    for solid in body.solids() {
        for surface in solid.primitive.surfaces().iter() {
            all.extend(
                surface.positions.iter().map(|vertex| place(&solid.pose, solid.stretch * vertex)),
            );
        }
    }
    all
}

/// `whole` is the body that they all appear and vanish with, if they do.
fn points(
    runs: &[Run; 2],
    whole: Option<MatterId>,
    frames: [&PointCache; 2],
    mut tally: Tally,
) -> io::Result<Tally> {
    for frame in 0..tally.frames {
        let (a, b) = (frames[0].get(runs[0].held(frame))?, frames[1].get(runs[1].held(frame))?);
        let has = runs.each_ref().map(|run| whole.is_none_or(|owner| run.has(owner, frame)));
        for (point, (a, b)) in a.iter().zip(b.iter()).enumerate().take(tally.was_unmatched.len()) {
            let [a, b] = [a, b].map(|position| Vec3::from(position.map(f64::from)));
            let is_there = [has[0] && !a.x.is_nan(), has[1] && !b.x.is_nan()];
            tally.add(frame, point, is_there, || (a - b).norm());
        }
    }
    Ok(tally)
}

/// What has been seen of one body, whose frames must come in order.
struct Tally {
    tolerance: f64,
    frames: usize,
    /// For each of its points, whether only one run had it in the frame before.
    was_unmatched: Vec<bool>,
    first_apart: Option<usize>,
    max_difference: f64,
}

impl Tally {
    fn new(points: usize, tolerance: f64, frames: usize) -> Tally {
        let was_unmatched = vec![false; points];
        Tally { tolerance, frames, was_unmatched, first_apart: None, max_difference: 0.0 }
    }

    /// A birth or a removal may fall just before a frame in one run and just after it in the other,
    /// so a point may be missing from one of them for a single frame.
    fn add(&mut self, frame: usize, point: usize, is_there: [bool; 2], distance: impl Fn() -> f64) {
        let is_unmatched = is_there[0] != is_there[1];
        let was_unmatched = std::mem::replace(&mut self.was_unmatched[point], is_unmatched);
        let difference = if is_there == [true; 2] { distance() } else { 0.0 };
        self.max_difference = self.max_difference.max(difference);
        let apart = match is_unmatched && was_unmatched {
            true => Some(frame - 1),
            false => (difference > self.tolerance).then_some(frame),
        };
        self.first_apart = self.first_apart.into_iter().chain(apart).min();
    }

    fn close(self, name: &str, kind: &'static str, model: &Model) -> Agreement {
        let last = self.first_apart.unwrap_or(self.frames).checked_sub(1);
        Agreement {
            name: name.to_owned(),
            kind,
            agrees: self.first_apart.is_none(),
            agrees_until: last.map(|frame| model.timeline.frame_time(frame)),
            max_difference: self.max_difference,
        }
    }
}
