//! The force that no one recorded: what is left of m a once the known forces are taken from it.

use serde::Serialize;

use crate::math::Vec3;
use crate::model::Timeline;

/// Of the known forces, the share below which a remainder is the integrator's error.
const NOISE: f64 = 2e-3;
/// Of a velocity, the share that rounding to `f32` on every step can add up to in a frame.
const ROUNDING: f64 = 2e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Gravity,
    Applied,
    /// Damping, air, water and fields.
    Drag,
    Contact,
    Friction,
}

/// One force on one body, in each frame.
pub(super) struct Force {
    pub name: String,
    pub kind: Kind,
    pub vectors: Vec<Vec3>,
    /// Where it acts, if not at the centre of mass.
    pub points: Option<Vec<Vec3>>,
}

impl Force {
    pub fn new(name: impl Into<String>, kind: Kind, vectors: Vec<Vec3>) -> Force {
        Force { name: name.into(), kind, vectors, points: None }
    }
}

/// The two frames that a rate is taken between: a frame and the one before it, or after it if the
/// body was not there before. Where it is absent its velocity is NaN.
fn span(velocity: &[Vec3], frame: usize) -> Option<[usize; 2]> {
    let is_there =
        |frame: &usize| velocity.get(*frame).is_some_and(|velocity| !velocity.x.is_nan());
    let spans = [[frame.wrapping_sub(1), frame], [frame, frame + 1]];
    spans.into_iter().find(|span| span.iter().all(is_there))
}

/// The mean acceleration over the frame that has just passed.
pub(super) fn mean_acceleration(velocity: &[Vec3], timeline: &Timeline) -> Vec<Vec3> {
    let rate = |[from, to]: [usize; 2]| (velocity[to] - velocity[from]) * timeline.frame_rate(to);
    (0..velocity.len()).map(|frame| span(velocity, frame).map_or(Vec3::zeros(), rate)).collect()
}

pub(super) fn sum(forces: &[Force], frame: usize) -> Vec3 {
    forces.iter().map(|force| force.vectors[frame]).sum()
}

/// The mean, over the frame that has just passed, of all forces but the `known`. A mean is what
/// shows a blow, which is over long before the next frame.
pub(super) fn remainder(
    known: &[Force],
    mass: f64,
    velocity: &[Vec3],
    timeline: &Timeline,
) -> Vec<Vec3> {
    let left = |[from, to]: [usize; 2]| {
        let fps = timeline.frame_rate(to);
        let [before, after] = [from, to].map(|frame| sum(known, frame));
        let left = (velocity[to] - velocity[from]) * (mass * fps) - (before + after) / 2.0;
        // Known forces are seen only at the frames. In between, their mean can be off by half of
        // their change, as when one is switched off.
        let size: f64 = known.iter().map(|force| force.vectors[to].norm()).sum();
        let doubt = (after - before).norm() / 2.0
            + NOISE * size
            + ROUNDING * velocity[to].norm() * mass * fps;
        if left.norm() > doubt { left } else { Vec3::zeros() }
    };
    (0..velocity.len()).map(|frame| span(velocity, frame).map_or(Vec3::zeros(), left)).collect()
}

/// A remainder as forces. On level ground, what is level of it is friction; elsewhere the two
/// cannot be told apart.
pub(super) fn contact_and_friction(
    name: &str,
    mut remainder: Vec<Vec3>,
    up: Vec3,
    is_on_level_ground: impl Fn(usize) -> bool,
) -> [Force; 2] {
    let mut friction = vec![Vec3::zeros(); remainder.len()];
    for (frame, total) in remainder.iter_mut().enumerate().filter(|(at, _)| is_on_level_ground(*at))
    {
        let normal = up * total.dot(&up);
        (friction[frame], *total) = (*total - normal, normal);
    }
    [Force::new(name, Kind::Contact, remainder), Force::new("friction", Kind::Friction, friction)]
}

/// A remainder as the `contact` force that was recorded, and the rest, which is given this name.
pub(super) fn contact_and_surroundings(
    name: &str,
    remainder: &[Vec3],
    contact: &[Vec3],
) -> [Force; 2] {
    // As for the remainder, frame 0 shows the frame that follows it.
    let mean = |frame: usize| contact.get(frame.max(1)).copied().unwrap_or_default();
    let contact = Vec::from_iter((0..remainder.len()).map(mean));
    let rest = remainder.iter().zip(&contact).map(|(all, contact)| {
        Some(all - contact).filter(|rest| rest.norm() > NOISE * contact.norm()).unwrap_or_default()
    });
    [Force::new(name, Kind::Drag, rest.collect()), Force::new("contact", Kind::Contact, contact)]
}
