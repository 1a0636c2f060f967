//! Rolling and spinning friction.
//!
//! Each pair that has any gets a motor that tries to stop its relative turning, and is only as
//! strong as that friction. Being in the solver, it holds a ball still on a slope.

use std::collections::BTreeMap;

use rapier3d::prelude::{GenericJoint, ImpulseJointHandle, JointAxis, PhysicsWorld};

use super::units::LengthScale;
use super::{Contact, Engine};
use crate::math::{Mat3, Vec3, perpendicular, pose, rotation_of};
use crate::model::{Body, Model};
use crate::sim::state::Wrench;

/// For each kg m², in 1/s. It is far past what a substep can resolve, so the motor is a brake.
const DAMPING: f32 = 1e9;

pub(super) struct RollingFriction {
    motors: BTreeMap<[usize; 2], RollingFrictionMotor>,
    /// Some body has a coefficient.
    is_needed: bool,
}

struct RollingFrictionMotor {
    handle: ImpulseJointHandle,
    /// The normal, and two axes to roll about.
    axes: Mat3,
    is_used: bool,
}

impl RollingFriction {
    pub fn new(model: &Model) -> RollingFriction {
        let resists =
            |body: &Body| body.contact.rolling_friction + body.contact.spinning_friction > 0.0;
        RollingFriction { motors: BTreeMap::new(), is_needed: model.bodies.iter().any(resists) }
    }

    pub fn forget(&mut self, body: usize, world: &mut PhysicsWorld) {
        for (_, motor) in self.motors.extract_if(.., |ends, _| ends.contains(&body)) {
            world.impulse_joints.remove(motor.handle, false);
        }
    }
}

impl RollingFrictionMotor {
    /// What it gave its first body in the last substep, in the engine's units.
    fn impulse(&self, world: &PhysicsWorld) -> Vec3 {
        let motors = world.impulse_joints.get(self.handle).map(|joint| &joint.data.motors);
        self.axes
            * Vec3::from_fn(|axis, _| motors.map_or(0.0, |motors| motors[3 + axis].impulse.into()))
    }
}

impl Engine<'_> {
    /// Sets each motor by the normal force of the last step.
    pub(super) fn resist_rolling(&mut self) {
        if !self.rolling.is_needed {
            return;
        }
        self.rolling.motors.values_mut().for_each(|motor| motor.is_used = false);
        for at in 0..self.contacts.len() {
            let contact = self.contacts[at];
            let Some(ends) = contact.bodies() else { continue };
            let [a, b] = ends.map(|at| &self.model.bodies[at].contact);
            let coefficients = [
                a.spinning_friction.max(b.spinning_friction),
                a.rolling_friction.max(b.rolling_friction),
            ];
            if coefficients != [0.0; 2] {
                self.set_friction_motor(&contact, ends, coefficients);
            }
        }
        for (_, motor) in self.rolling.motors.extract_if(.., |_, motor| !motor.is_used) {
            self.world.impulse_joints.remove(motor.handle, false);
        }
    }

    fn set_friction_motor(
        &mut self,
        contact: &Contact,
        ends: [usize; 2],
        [spinning, rolling]: [f64; 2],
    ) {
        // The motor's axes turn with its first body, so that is the one that turns less.
        let key = |at: usize| (self.bodies[at].mass.inverse_mass > 0.0, -self.bodies[at].reach, at);
        let ends = if key(ends[0]) < key(ends[1]) { ends } else { [ends[1], ends[0]] };
        let bodies = ends.map(|at| &self.bodies[at]);
        if let Some(motor) = self.rolling.motors.get_mut(&ends) {
            motor.is_used = true;
        }
        let (Some(point), normal) = self.contact_point_and_normal(contact) else { return };
        if !bodies.iter().any(|body| body.has_moved) || normal == Vec3::zeros() {
            return;
        }
        let movers = bodies.iter().filter(|body| body.mass.inverse_mass > 0.0);
        let lever = movers.map(|body| (point - body.state.center).norm()).fold(f64::MAX, f64::min);
        // A new one makes up for the step in which the force was not yet known.
        let force = contact.force * if self.rolling.motors.contains_key(&ends) { 1.0 } else { 2.0 };
        let [spin_torque, roll_torque] =
            [spinning, rolling].map(|coefficient| coefficient * force * lever);
        let across = |vector: Vec3| vector - normal * vector.dot(&normal);
        let roll = across(bodies[1].state.angular_velocity - bodies[0].state.angular_velocity);
        // A body that rolls on is resisted straight against its roll. One that this step could stop
        // is held about both axes, the first being that of the last torque.
        let inverse_mass = bodies[0].mass.inverse_mass + bodies[1].mass.inverse_mass;
        let rolls_on = roll.norm() * lever * lever > roll_torque * inverse_mass * self.seconds();
        let last = self.rolling.motors.get(&ends).map(|motor| motor.impulse(&self.world));
        let along = last.filter(|_| !rolls_on).map_or(roll, across);
        let along = along.try_normalize(1e-30).unwrap_or(perpendicular(&normal));
        let axes = Mat3::from_columns(&[normal, along, normal.cross(&along)]);
        let (scale, frame) = (LengthScale::of(&self.world), pose(point, rotation_of(axes)));
        let mut data = GenericJoint::default();
        [data.local_frame1, data.local_frame2] =
            bodies.map(|body| scale.pose_to_engine(&body.state.frame().inv_mul(&frame)));
        let torques = [spin_torque, roll_torque, if rolls_on { 0.0 } else { roll_torque }];
        for (at, axis) in
            [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().enumerate()
        {
            data.set_motor_velocity(axis, 0.0, DAMPING);
            data.set_motor_max_force(axis, scale.length(torques[at] * scale.0));
            data.motors[3 + at].impulse =
                last.map_or(0.0, |last| last.dot(&axes.column(at)) as f32);
        }
        let (joints, handles) = (&mut self.world.impulse_joints, bodies.map(|body| body.handle));
        let motor = self.rolling.motors.entry(ends).or_insert_with(|| RollingFrictionMotor {
            handle: joints.insert(handles[0], handles[1], data, false),
            axes,
            is_used: true,
        });
        motor.axes = axes;
        joints.get_mut(motor.handle, false).into_iter().for_each(|joint| joint.data = data);
    }

    pub(super) fn add_rolling_impulses(&mut self) {
        let scale = LengthScale::of(&self.world).0;
        for (ends, motor) in &self.rolling.motors {
            for (at, sign) in [(ends[0], 1.0), (ends[1], -1.0)] {
                if self.bodies[at].is_joined {
                    let whole = sign * self.substeps_of(at) as f64 / (scale * scale);
                    self.bodies[at].contact_impulse +=
                        Wrench::of_torque(motor.impulse(&self.world) * whole);
                }
            }
        }
    }
}
