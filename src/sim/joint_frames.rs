//! Where a joint's two frames stand, and what they may not do there.

use super::state::{RigidState, Wrench, exp, log};
use crate::math::{Pose, Vec3, perpendicular};
use crate::model::{Joint, Link};

/// A limit this near, in radians or metres, is reached.
const LIMIT_TOLERANCE: f64 = 1e-3;

/// A joint's two frames in the world, and the states of the bodies that carry them.
#[derive(Clone, Copy)]
pub(super) struct JointFrames {
    pub frames: [Pose; 2],
    pub states: [RigidState; 2],
}

/// An angle of a joint that turns about more than one axis, with its range.
pub(super) struct AngleLimit {
    /// The angle grows at this vector's dot product with the relative angular velocity.
    pub gradient: Vec3,
    pub angle: f64,
    pub range: [f64; 2],
}

/// A wrench at the second frame that the joint can put on its second body, and the least and the
/// greatest multiple of it.
pub(super) struct JointAxisConstraint {
    pub wrench: Wrench,
    pub bounds: [f64; 2],
}

impl JointFrames {
    pub fn anchors(&self) -> [Vec3; 2] {
        self.frames.map(|frame| frame.translation.vector)
    }

    /// The second frame as seen from the first.
    pub fn relative(&self) -> Pose {
        self.frames[0].inv_mul(&self.frames[1])
    }

    /// The direction and the distance from the first anchor to the second.
    pub fn line(&self) -> (Vec3, f64) {
        let apart = self.anchors()[1] - self.anchors()[0];
        (apart.try_normalize(1e-12).unwrap_or(self.axis(0)), apart.norm())
    }

    /// One of the first frame's axes.
    pub fn axis(&self, axis: usize) -> Vec3 {
        self.frames[0].rotation * Vec3::ith(axis % 3, 1.0)
    }

    /// A unit force along an axis, or for 3 to 5 a unit torque about it.
    pub fn unit_wrench(&self, axis: usize) -> Wrench {
        if axis < 3 {
            Wrench::of_force(self.axis(axis))
        } else {
            Wrench::of_torque(self.axis(axis))
        }
    }

    /// Along the first frame's axes, then about them. For a link the first is that of its length.
    pub fn rates(&self, joint: &Joint) -> [f64; 6] {
        let ([first, second], anchor) = (self.states, self.anchors()[1]);
        let slide = second.velocity_at(anchor) - first.velocity_at(anchor);
        let spin = second.angular_velocity - first.angular_velocity;
        std::array::from_fn(|axis| match axis {
            0 if joint.link.is_some() => slide.dot(&self.line().0),
            _ if joint.link.is_some() || joint.dofs[axis].range.is_none() => 0.0,
            0..3 => slide.dot(&self.axis(axis)),
            _ => spin.dot(&self.axis(axis)),
        })
    }

    /// In the same order, with each angle within a turn of zero. Where it both twists and swings,
    /// the twist about X comes first, and the other two are the rotation vector of the swing.
    pub fn coordinates(&self, joint: &Joint) -> [f64; 6] {
        if joint.link.is_some() {
            return [self.line().1, 0.0, 0.0, 0.0, 0.0, 0.0];
        }
        let Pose { translation, rotation } = self.relative();
        let about = |axis: usize| 2.0 * libm::atan2(rotation.imag()[axis], rotation.w);
        let swing = joint.swings().then(|| log(&(rotation / exp(Vec3::x() * about(0)))));
        std::array::from_fn(|axis| match (axis, swing) {
            _ if joint.dofs[axis].range.is_none() => 0.0,
            (0..=2, _) => translation.vector[axis],
            (4.., Some(swing)) => swing[axis - 3],
            _ => about(axis - 3),
        })
    }

    /// The limits on the angles of a joint that stands at `position`.
    pub fn angle_limits(&self, joint: &Joint, position: &[f64; 6]) -> Vec<AngleLimit> {
        let [x_axis, other] = self.frames.map(|frame| frame.rotation * Vec3::x());
        let limit = |axis: usize| {
            let range = joint.dofs[axis].range.filter(|ends| ends.iter().any(|e| e.is_finite()));
            let (gradient, angle, range) = match (axis, joint.cone()) {
                (3, _) => {
                    ((x_axis + other) / (1.0 + x_axis.dot(&other)).max(1e-3), position[3], range?)
                }
                (4, Some(most)) => {
                    let across = x_axis.cross(&other).try_normalize(1e-12);
                    let angle = libm::hypot(position[4], position[5]);
                    (across.unwrap_or(perpendicular(&x_axis)), angle, [f64::NEG_INFINITY, most])
                }
                (_, Some(_)) => return None,
                _ => (self.axis(axis), position[axis], range?),
            };
            let is_hinge = axis == 3 && !joint.swings();
            Some(AngleLimit { gradient: if is_hinge { x_axis } else { gradient }, angle, range })
        };
        (3..6).filter_map(limit).collect()
    }

    /// How it resists a blow. Springs and soft motors give way, and a motor that follows its target
    /// closely holds up to its strength over a step of `seconds`.
    pub fn constraints(
        &self,
        joint: &Joint,
        position: &[f64; 6],
        seconds: f64,
    ) -> Vec<JointAxisConstraint> {
        let stop = |wrench: Wrench, value: f64, [low, high]: [f64; 2]| {
            let side = |is_reached: bool| if is_reached { f64::INFINITY } else { 0.0 };
            let bounds =
                [-side(value >= high - LIMIT_TOLERANCE), side(value <= low + LIMIT_TOLERANCE)];
            (bounds != [0.0; 2]).then_some(JointAxisConstraint { wrench, bounds })
        };
        if let Some(link) = joint.link {
            let (Link::Distance(range), (line, length)) = (link, self.line()) else {
                return vec![];
            };
            let range = [if range[0] > 0.0 { range[0] } else { f64::NEG_INFINITY }, range[1]];
            return stop(Wrench::of_force(line), length, range).into_iter().collect();
        }
        let mut locked = Vec::new();
        let mut others = Vec::new();
        for (axis, dof) in joint.dofs.iter().enumerate() {
            let wrench = self.unit_wrench(axis);
            match dof.range {
                None => locked.extend(stop(wrench, 0.0, [0.0; 2])),
                Some(range) if axis < 3 => others.extend(stop(wrench, position[axis], range)),
                Some(_) => {}
            }
            let motor = dof.motor.as_ref().filter(|motor| motor.is_rigid(seconds));
            let most = motor.map(|motor| motor.max_force * seconds);
            others.extend(most.map(|most| JointAxisConstraint { wrench, bounds: [-most, most] }));
        }
        let angles = self.angle_limits(joint, position).into_iter();
        others.extend(
            angles.filter_map(|limit| {
                stop(Wrench::of_torque(limit.gradient), limit.angle, limit.range)
            }),
        );
        locked.append(&mut others);
        locked
    }
}
