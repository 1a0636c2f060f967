//! Joints, each as six dofs of one body's frame within another's.

use std::sync::Arc;

use super::names::{Item, Names};
use super::{Body, Clock, Role};
use crate::diag::{Diagnostic, Findings, Spanned};
use crate::math::{Mat3, Pose, Rotation, Vec3, perpendicular, pose, rotation_of};
use crate::property::Units;
use crate::scene::{self, FarAnchor, JointAxis, JointKind, Named, Track};

pub const FREE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

#[derive(Clone, Debug)]
pub struct Joint {
    pub name: Arc<str>,
    /// `None` is the world.
    pub bodies: [Option<usize>; 2],
    /// In the world, at the start.
    pub frames: [Pose; 2],
    /// Along x, y and z, then about them.
    pub dofs: [DegreeOfFreedom; 6],
    pub link: Option<Link>,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
    pub collides: bool,
}

#[derive(Clone, Debug, Default)]
pub struct DegreeOfFreedom {
    /// `None` if it is locked.
    pub range: Option<[f64; 2]>,
    pub motor: Option<Motor>,
}

/// What acts along the line between the two frames.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    Distance([f64; 2]),
    Spring { length: f64, stiffness: f64, damping: f64 },
}

#[derive(Clone, Debug)]
pub struct Motor {
    pub position: Track<f64>,
    /// `None` takes the rate at which the position changes.
    pub velocity: Option<Track<f64>>,
    pub stiffness: f64,
    pub damping: f64,
    pub max_force: f64,
    /// Its stiffness and damping are for each unit of the mass that it moves.
    pub is_acceleration: bool,
}

impl Joint {
    pub fn can_break(&self) -> bool {
        self.strength.iter().any(|strength| strength.is_finite())
    }

    /// Whether its X axis can tilt any way.
    pub fn swings(&self) -> bool {
        self.link.is_none() && self.dofs[4..].iter().all(|dof| dof.range.is_some())
    }

    /// The half angle of the round cone that equal limits on both swings make.
    pub fn cone(&self) -> Option<f64> {
        let [.., twist, y, z] = self.dofs.each_ref().map(|dof| dof.range);
        let is_driven = self.dofs[4..].iter().any(|dof| dof.motor.is_some());
        let [low, high] = y.filter(|_| twist.is_some() && !is_driven && y == z)?;
        (high.is_finite() && low == -high).then_some(high)
    }
}

impl Motor {
    /// Whether it brings back any load within a step of `seconds`.
    pub fn is_rigid(&self, seconds: f64) -> bool {
        self.is_acceleration && (self.stiffness * seconds + self.damping) * seconds > 10.0
    }
}

pub(super) fn compile(
    named: &Named,
    joint: &scene::Joint,
    bodies: &[Body],
    units: &Units,
    clock: &Clock,
    names: &Names,
    findings: &mut Findings,
) -> Option<Joint> {
    let scene::Joint { kind, body0, body1, anchor, break_force, break_torque, collide } = joint;
    let (first, second) = (
        joined(body0, bodies, names, findings),
        body1.as_ref().map(|name| joined(name, bodies, names, findings)),
    );
    let (first, second) = (first?, second.map_or(Some(None), |found| found.map(Some))?);
    if second == Some(first)
        || ![Some(first), second].into_iter().flatten().any(|at| bodies[at].is_dynamic())
    {
        let error = Diagnostic::error(
            body0.origin,
            format!("`{}` joins nothing that can move", named.name),
        );
        return findings
            .fail(error.hint("name two different bodies, at least one with `physics: rigidbody`"));
    }
    let origin = |at: usize| bodies[at].pose.translation.vector;
    let anchor = anchor.unwrap_or(origin(second.unwrap_or(first)));
    let open = || DegreeOfFreedom { range: Some(FREE), motor: None };
    let (mut dofs, mut points, mut axis, mut link) =
        (<[DegreeOfFreedom; 6]>::default(), [anchor; 2], None, None);
    let mut far_end = |FarAnchor { anchor0 }: &FarAnchor| {
        points[0] = anchor0.unwrap_or(origin(first));
        (points[0] - anchor).norm()
    };
    match kind {
        JointKind::Fixed(_) => {}
        JointKind::Revolute(hinge) => {
            (dofs[3], axis) = (dof(&hinge.travel, true, units, clock, findings), hinge.travel.axis)
        }
        JointKind::Prismatic(slide) => {
            (dofs[0], axis) = (dof(&slide.travel, false, units, clock, findings), slide.travel.axis)
        }
        JointKind::Spherical(socket) => {
            let twist =
                socket.twist_limits.map(|limits| ordered(limits, findings).map(f64::to_radians));
            let twist = DegreeOfFreedom { range: Some(twist.unwrap_or(FREE)), motor: None };
            let cone = DegreeOfFreedom {
                range: Some(socket.limits.map_or(FREE, |most| [-most, most].map(f64::to_radians))),
                motor: None,
            };
            (dofs[3], dofs[4], dofs[5], axis) = (twist, cone.clone(), cone, socket.axis);
        }
        JointKind::Distance(tether) => {
            let length = far_end(&tether.ends);
            link = Some(Link::Distance(
                tether.limits.map_or([length; 2], |limits| ordered(limits, findings)),
            ));
        }
        JointKind::Spring(spring) => {
            let length = far_end(&spring.ends);
            link = Some(Link::Spring {
                length: spring.rest_length.unwrap_or(length),
                stiffness: spring.stiffness,
                damping: spring.damping,
            });
        }
    }
    if link.is_some() {
        dofs.fill_with(open);
    }
    let axes = axes(axis, units, findings)?;
    let (mut ends, mut frames) = ([Some(first), second], points.map(|point| pose(point, axes)));
    // With no second body it is the first that moves, as seen from the world.
    if second.is_none() {
        ends.reverse();
        frames.reverse();
    }
    let strength = [break_force, break_torque].map(|limit| limit.unwrap_or(f64::INFINITY));
    Some(Joint {
        name: named.name.clone(),
        bodies: ends,
        frames,
        dofs,
        link,
        strength,
        collides: collide.unwrap_or(link.is_some()),
    })
}

fn joined(
    name: &Spanned<Arc<str>>,
    bodies: &[Body],
    names: &Names,
    findings: &mut Findings,
) -> Option<usize> {
    let (what, hint) = match &names.find(name, findings)?[..] {
        [(_, Item::Bodies(range))] if range.len() == 1 => match bodies[range.start].role {
            role @ Role::Drawn => {
                (role.describe(), "give it `physics`, or leave `body1` out to mean the world")
            }
            _ => return Some(range.start),
        },
        [(_, Item::SoftBody(_))] => ("a soft body", "give the soft body an `attach`"),
        [(_, Item::Particles(_) | Item::Other)] => ("no body", "name a geometry"),
        _ => ("several bodies", "name one of them, as in `NAME_0` or `NAME_$[index]`"),
    };
    let text = format!("a joint needs one geometry with physics, and `{}` is {what}", name.value);
    findings.fail(Diagnostic::error(name.origin, text).hint(hint))
}

/// A frame whose X is the joint's axis.
fn axes(axis: Option<Spanned<Vec3>>, units: &Units, findings: &mut Findings) -> Option<Rotation> {
    let x = match axis {
        None => units.up_axis.vector(),
        Some(axis) => axis.try_normalize(1e-12).or_else(|| {
            findings.fail(
                Diagnostic::error(axis.origin, "this `axis` points nowhere")
                    .hint("write a direction, such as [0, 1, 0]"),
            )
        })?,
    };
    let y = perpendicular(&x);
    Some(rotation_of(Mat3::from_columns(&[x, y, x.cross(&y)])))
}

fn ordered(limits: Spanned<[f64; 2]>, findings: &mut Findings) -> [f64; 2] {
    if limits[0] > limits[1] {
        findings.push(
            Diagnostic::error(limits.origin, "these limits end before they start")
                .hint("write the least first"),
        );
    }
    *limits
}

fn dof(
    travel: &JointAxis,
    turns: bool,
    units: &Units,
    clock: &Clock,
    findings: &mut Findings,
) -> DegreeOfFreedom {
    let meters = units.meters_per_unit;
    // One of what a position is written in, and one of what a force or torque is.
    let (step, effort) =
        if turns { (1f64.to_radians(), meters * meters) } else { (meters, meters) };
    let range = Some(
        travel.limits.map_or(FREE, |limits| ordered(limits, findings).map(|limit| limit * step)),
    );
    let keys = travel.motor.as_ref();
    let mut target = |track: &Option<Track<f64>>, constant: Option<f64>| {
        track.iter().for_each(|track| clock.check_track(track, findings));
        track.clone().or(constant.map(Track::constant)).map(|track| track.map(|value| value * step))
    };
    let position = target(&travel.animation.position, keys.and_then(|keys| keys.position));
    let velocity = target(&travel.animation.velocity, keys.and_then(|keys| keys.velocity));
    if position.is_none() && velocity.is_none() {
        let errors = keys.map(|keys| {
            Diagnostic::error(keys.origin, "this motor has no target")
                .hint("give it a `position` or a `velocity`")
        });
        errors.into_iter().for_each(|error| findings.push(error));
        return DegreeOfFreedom { range, motor: None };
    }
    let gains = keys.map_or([None; 2], |keys| [keys.stiffness, keys.damping]);
    let [stiffness, damping] = match (gains, position.is_some()) {
        ([None, None], true) => [1e8, 2e4],
        ([None, None], false) => [0.0, 1e7],
        _ => gains.map(|gain| gain.unwrap_or(0.0) * effort / step),
    };
    let max_force =
        keys.and_then(|keys| keys.max_force).map_or(f64::INFINITY, |most| most * effort);
    let position = position.unwrap_or(Track::constant(0.0));
    DegreeOfFreedom {
        range,
        motor: Some(Motor {
            position,
            velocity,
            stiffness,
            damping,
            max_force,
            is_acceleration: gains == [None; 2],
        }),
    }
}
