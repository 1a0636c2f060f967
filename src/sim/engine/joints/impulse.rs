//! Joints in maximal coordinates.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis, MotorModel, RigidBodyBuilder};

use super::motor::{self, AXES};
use crate::math::{Mat3, perpendicular, rotation_of};
use crate::mesh::to_engine_pose;
use crate::model::{Joint, Link};
use crate::sim::engine::Engine;
use crate::sim::engine::units::LengthScale;
use crate::sim::state::{RigidState, exp};

/// The stiffness and damping, for each kg, of a rod or a taut rope: 1600 Hz, critically damped.
/// The engine's own limit would take energy from a swing in every substep, and a motor does not.
const ROD_GAINS: [f32; 2] = [1e8, 2e4];
/// The engine takes the short way to an angle, so it is shown none further off than this, in radians.
const MAX_ANGLE_ERROR: f64 = 2.5;
/// It stands for no limit, in metres.
const FARTHEST: f64 = 1e15;

impl Engine<'_> {
    /// Does nothing if it is there already.
    pub(super) fn insert_impulse_joint(&mut self, at: usize) {
        if self.joints.slots[at].handle.is_some() {
            return;
        }
        let (joint, scale) = (&self.model.joints[at], LengthScale::of(&self.world));
        let [first, second] = self.joints.ends(at).map(|end| match end {
            Some(end) => self.bodies[end].handle,
            None => *(self.joints.ground)
                .get_or_insert_with(|| self.world.insert_body(RigidBodyBuilder::fixed())),
        });
        let (slot, mut data) = (&mut self.joints.slots[at], constraints(joint, scale));
        [data.local_frame1, data.local_frame2] =
            slot.local.map(|frame| scale.pose_to_engine(&frame));
        slot.handle = Some(self.world.impulse_joints.insert(first, second, data, false));
    }

    pub(super) fn drive_impulse_joint(&mut self, at: usize, span: &Range<f64>, is_settling: bool) {
        let (joint, slot) = (&self.model.joints[at], &self.joints.slots[at]);
        let Some((handle, engine)) =
            slot.handle.and_then(|handle| Some((handle, self.world.impulse_joints.get(handle)?)))
        else {
            return;
        };
        let (mut data, mut is_moving) = (engine.data, false);
        for (axis, dof) in joint.dofs.iter().enumerate() {
            let now = slot.position[axis];
            if let Some(drive) = &dof.motor {
                let [mut position, velocity] =
                    motor::target(drive, self.drives.get(&at), span, is_settling);
                if axis >= 3 {
                    position = libm::remainder(
                        position.clamp(now - MAX_ANGLE_ERROR, now + MAX_ANGLE_ERROR),
                        TAU,
                    );
                }
                let scale = LengthScale::of(&self.world);
                is_moving |= motor::set(&mut data, axis, drive, [position, velocity], scale);
            }
            // The engine drops limits that are a whole turn apart, so it gets only the near ones.
            if let Some([low, high]) = dof.range.filter(|_| axis >= 3)
                && high - low >= TAU - 1e-6
                && (low.is_finite() || high.is_finite())
                && !data.coupled_axes.contains(AXES[axis].into())
            {
                let middle = ((2.0 * now).round() / 2.0).clamp(low, high);
                let limits =
                    [low.max(middle - MAX_ANGLE_ERROR), high.min(middle + MAX_ANGLE_ERROR)];
                data.set_limits(AXES[axis], limits.map(|end| end as f32));
            }
        }
        match joint.link {
            Some(Link::Distance(range)) => self.drive_distance_joint(at, range, &mut data),
            Some(Link::Spring { .. }) => self.align_spring_axis(at, &mut data),
            None => {}
        }
        if data != engine.data || is_moving {
            self.world
                .impulse_joints
                .get_mut(handle, is_moving)
                .into_iter()
                .for_each(|inserted| inserted.data = data);
            self.is_disturbed |= is_moving;
        }
    }

    /// The engine limits a distance only from above. A rope that pulls is held as a rod.
    fn drive_distance_joint(&self, at: usize, [least, most]: [f64; 2], data: &mut GenericJoint) {
        let (scale, joint) = (LengthScale::of(&self.world), &self.model.joints[at]);
        let frames = self.joint_frames(at, |end| self.bodies[end].state);
        let coming = frames.line().1 + frames.rates(joint)[0] * self.seconds();
        let last = [
            (JointAxesMask::LIN_X & data.limit_axes, data.limits[0].impulse),
            (JointAxesMask::LIN_X & data.motor_axes, data.motors[0].impulse),
        ];
        let pull: f32 = last.iter().filter(|row| !row.0.is_empty()).map(|row| row.1).sum();
        let is_taut =
            least == most || pull > 0.0 && coming > most - self.model.solver.contact_margin;
        let length = if is_taut { most } else { least };
        let is_rod = length > 0.0 && (is_taut || coming < least || pull < 0.0);
        data.set_motor_position(JointAxis::LinX, scale.length(length), ROD_GAINS[0], ROD_GAINS[1]);
        data.motor_axes.set(JointAxesMask::LIN_X, is_rod);
        data.limit_axes.set(JointAxesMask::LIN_X, !(is_rod && is_taut));
    }

    /// On a multibody the engine has only springs along a fixed axis. That is turned to where the
    /// line between the anchors will be in the middle of the step.
    fn align_spring_axis(&self, at: usize, data: &mut GenericJoint) {
        let ends = self.joint_ends(at);
        let is_on_a_link = ends.into_iter().flatten().any(|end| self.joints.is_link(end));
        data.coupled_axes.set(JointAxesMask::LIN_AXES, !is_on_a_link);
        if is_on_a_link {
            let frames = self.joint_frames(at, |end| {
                let (now, ahead) = (self.bodies[end].start, self.seconds() / 2.0);
                let rotation = exp(now.angular_velocity * ahead) * now.rotation;
                RigidState { center: now.center + now.velocity * ahead, rotation, ..now }
            });
            [data.local_frame1.rotation, data.local_frame2.rotation] =
                frames.states.map(|state| frame_along(frames.line().0, &state));
        }
    }
}

/// The rotation, within a body, of a frame whose X is a unit vector in the world.
pub(super) fn frame_along(x: crate::math::Vec3, body: &RigidState) -> rapier3d::prelude::Rotation {
    let y = perpendicular(&x);
    let axes = rotation_of(Mat3::from_columns(&[x, y, x.cross(&y)]));
    to_engine_pose(&crate::math::pose(x, body.rotation.inverse() * axes)).rotation
}

fn constraints(joint: &Joint, scale: LengthScale) -> GenericJoint {
    let mut engine = GenericJoint { contacts_enabled: joint.collides, ..GenericJoint::default() };
    for (at, (dof, axis)) in joint.dofs.iter().zip(AXES).enumerate() {
        let (unit, widest) = if at < 3 { (scale.0, FARTHEST) } else { (1.0, PI) };
        match dof.range {
            None => _ = engine.lock_axes(axis.into()),
            Some([low, high]) if low.is_finite() || high.is_finite() => {
                let bounded = |limit: f64| if limit.is_finite() { limit * unit } else { widest * limit.signum() } as f32;
                engine.set_limits(axis, [low, high].map(bounded));
            }
            Some(_) => {}
        }
    }
    if joint.cone().is_some() {
        engine.coupled_axes |= JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
    }
    match joint.link {
        Some(Link::Distance([_, most])) => {
            _ = engine.set_limits(JointAxis::LinX, [0.0, scale.length(most.min(FARTHEST))])
        }
        Some(Link::Spring { length, stiffness, damping }) => {
            let [stiffness, damping] = [stiffness, damping].map(|gain| gain as f32);
            engine.set_motor_position(JointAxis::LinX, scale.length(length), stiffness, damping);
            engine.set_motor_model(JointAxis::LinX, MotorModel::ForceBased);
        }
        None => return engine,
    }
    engine.coupled_axes |= JointAxesMask::LIN_AXES;
    engine
}
