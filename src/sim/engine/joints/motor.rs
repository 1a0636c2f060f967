//! A motor's targets and gains in the engine's terms.

use std::ops::Range;

use rapier3d::prelude::{GenericJoint, JointAxis, MotorModel};

use crate::model::Motor;
use crate::sim::Drive;
use crate::sim::engine::units::LengthScale;

pub(super) const AXES: [JointAxis; 6] = [
    JointAxis::LinX,
    JointAxis::LinY,
    JointAxis::LinZ,
    JointAxis::AngX,
    JointAxis::AngY,
    JointAxis::AngZ,
];

/// The position and the velocity that it aims at over the times in `span`.
pub(super) fn target(
    motor: &Motor,
    drive: Option<&Drive>,
    span: &Range<f64>,
    is_settling: bool,
) -> [f64; 2] {
    let drive = drive.copied().unwrap_or_default();
    let [start, end] = [span.start, span.end]
        .map(|time| drive.position.unwrap_or_else(|| motor.position.at(time)));
    let middle = (span.start + span.end) / 2.0;
    let velocity = motor
        .velocity
        .as_ref()
        .map_or((end - start) / (span.end - span.start), |track| track.at(middle));
    [(start + end) / 2.0, if is_settling { 0.0 } else { drive.velocity.unwrap_or(velocity) }]
}

/// Says whether that changed anything, or it is meant to be moving.
pub(super) fn set(
    data: &mut GenericJoint,
    axis: usize,
    motor: &Motor,
    [position, velocity]: [f64; 2],
    scale: LengthScale,
) -> bool {
    let (unit, effort) = if axis < 3 { (scale.0, scale.0) } else { (1.0, scale.0 * scale.0) };
    let gain = if motor.is_acceleration { 1.0 } else { effort / unit };
    let [position, velocity, stiffness, damping] =
        [position * unit, velocity * unit, motor.stiffness * gain, motor.damping * gain]
            .map(|value| value as f32);
    let (before, joint_axis) = (data.motors[axis], AXES[axis]);
    data.set_motor(joint_axis, position, velocity, stiffness, damping);
    data.set_motor_max_force(joint_axis, (motor.max_force * effort).min(f32::MAX.into()) as f32);
    data.set_motor_model(
        joint_axis,
        if motor.is_acceleration { MotorModel::AccelerationBased } else { MotorModel::ForceBased },
    );
    velocity != 0.0 || before.target_vel != 0.0 || stiffness > 0.0 && before.target_pos != position
}
