//! Joints in the engine: their motors, and their breaking.

mod load;

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use rapier3d::prelude::{
    GenericJoint, ImpulseJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel,
    PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
};

use super::gauge::Gauge;
use super::rigid::RigidBodies;
use crate::model::{Joint, Link, Model, Motor};

const AXES: [JointAxis; 6] = [
    JointAxis::LinX,
    JointAxis::LinY,
    JointAxis::LinZ,
    JointAxis::AngX,
    JointAxis::AngY,
    JointAxis::AngZ,
];
/// Substeps for each unit of √(joints x mass ratio). A pull crosses one joint in a substep, and
/// a light link passes on only its own share of it.
const SUBSTEPS_FOR_LOAD: f64 = 1.0;
const MOST_SUBSTEPS: f64 = 256.0;
/// The stiffness and damping, for each kg, with which a distance is kept from shrinking.
const STRUT: [f32; 2] = [1e8, 2e4];
/// The engine takes the short way to an angle, so it is shown none further off than this.
const SIGHT: f64 = 2.5;

pub(super) struct Joints<'a> {
    list: &'a [Joint],
    /// `None` once it has broken.
    handles: Vec<Option<ImpulseJointHandle>>,
    /// For each joint its turn about each axis, with whole turns counted.
    angles: Vec<[f64; 3]>,
    /// The substeps that joined bodies take beyond the world's.
    extra_substeps: usize,
}

impl<'a> Joints<'a> {
    pub fn new(model: &'a Model, rigid: &RigidBodies, world: &mut PhysicsWorld) -> Joints<'a> {
        let (gauge, extra_substeps) = (Gauge::of(world), extra_substeps(model));
        let mut ground = None;
        let insert = |joint: &Joint| {
            let ends: [RigidBodyHandle; 2] =
                joint.bodies.map(|body| match body.and_then(|at| rigid.handles[at]) {
                    Some(handle) => handle,
                    None => {
                        *ground.get_or_insert_with(|| world.insert_body(RigidBodyBuilder::fixed()))
                    }
                });
            ends.iter().for_each(|&end| {
                world.bodies[end].set_additional_solver_iterations(extra_substeps)
            });
            let mut engine = constraints(joint, gauge);
            [engine.local_frame1, engine.local_frame2] = [0, 1].map(|end| {
                let frame = joint.bodies[end].map_or(joint.frames[end], |at| {
                    model.bodies[at].pose.inverse() * joint.frames[end]
                });
                gauge.pose_inward(&frame)
            });
            Some(world.insert_impulse_joint(ends[0], ends[1], engine))
        };
        Joints {
            list: &model.joints,
            handles: model.joints.iter().map(insert).collect(),
            angles: vec![[0.0; 3]; model.joints.len()],
            extra_substeps,
        }
    }

    /// Sets the motors for the part of a step that covers the times in `span`. Idle ones only hold.
    pub fn drive(&mut self, world: &mut PhysicsWorld, span: &Range<f64>, is_idle: bool) {
        let gauge = Gauge::of(world);
        for ((joint, handle), angles) in self.list.iter().zip(&self.handles).zip(&mut self.angles) {
            let Some((handle, engine)) =
                handle.and_then(|own| Some((own, world.impulse_joints.get(own)?)))
            else {
                continue;
            };
            let (mut data, mut is_moving) = (engine.data, false);
            follow(angles, engine, world);
            for (at, (freedom, axis)) in joint.freedoms.iter().zip(AXES).enumerate() {
                let angle = at.checked_sub(3).map(|turn| angles[turn]);
                if let Some(motor) = &freedom.motor {
                    is_moving |= aim(motor, (axis, angle), span, is_idle, gauge, &mut data);
                }
                // The engine drops limits that are a whole turn apart, so it gets those in sight.
                if let Some(([low, high], angle)) = freedom.range.zip(angle)
                    && high - low >= TAU
                    && (low.is_finite() || high.is_finite())
                    && !data.coupled_axes.contains(axis.into())
                {
                    let middle = ((2.0 * angle).round() / 2.0).clamp(low, high);
                    data.set_limits(
                        axis,
                        [low.max(middle - SIGHT), high.min(middle + SIGHT)].map(|end| end as f32),
                    );
                }
            }
            // The engine limits a distance only from above.
            if let Some(Link::Distance([least, most])) = joint.link {
                let [a, b] = [
                    (engine.body1(), data.local_anchor1()),
                    (engine.body2(), data.local_anchor2()),
                ]
                .map(|(end, anchor)| (&world.bodies[end], world.bodies[end].position() * anchor))
                .map(|(body, at)| at + body.velocity_at_point(at) * (span.end - span.start) as f32);
                let holds = least > 0.0 && (least == most || a.distance(b) < gauge.length(least));
                data.set_motor_position(JointAxis::LinX, gauge.length(least), STRUT[0], STRUT[1]);
                data.motor_axes.set(JointAxesMask::LIN_X, holds);
            }
            let is_changed = data != engine.data;
            if let Some(engine) = (is_changed || is_moving)
                .then(|| world.impulse_joints.get_mut(handle, true))
                .flatten()
            {
                engine.data = data;
            }
        }
    }

    /// Takes out each joint that the last step overloaded, or whose body is gone, and gives the former.
    pub fn break_overloaded(
        &mut self,
        rigid: &RigidBodies,
        world: &mut PhysicsWorld,
    ) -> Vec<usize> {
        let (parameters, gauge) = (&world.integration_parameters, Gauge::of(world).0);
        // The engine keeps the impulses of the last substep.
        let rate = (parameters.num_solver_iterations + self.extra_substeps) as f64
            / f64::from(parameters.dt);
        let mut broken = Vec::new();
        for (at, (joint, slot)) in self.list.iter().zip(&mut self.handles).enumerate() {
            let Some((handle, engine)) =
                slot.and_then(|handle| Some((handle, world.impulse_joints.get(handle)?)))
            else {
                continue;
            };
            let is_overloaded = joint.can_break() && {
                let [force, torque] =
                    load::impulses(engine, world).map(|own| f64::from(own) * rate / gauge);
                force > joint.strength[0] || torque / gauge > joint.strength[1]
            };
            if is_overloaded
                || joint.bodies.iter().flatten().any(|&body| rigid.handles[body].is_none())
            {
                broken.extend(is_overloaded.then_some(at));
                world.remove_impulse_joint(handle);
                *slot = None;
            }
        }
        broken
    }
}

fn constraints(joint: &Joint, gauge: Gauge) -> GenericJoint {
    let mut engine = GenericJoint { contacts_enabled: joint.collides, ..GenericJoint::default() };
    for (at, (freedom, axis)) in joint.freedoms.iter().zip(AXES).enumerate() {
        let (unit, widest) = if at < 3 { (gauge.0, 1e15) } else { (1.0, PI) };
        match freedom.range {
            None => _ = engine.lock_axes(axis.into()),
            Some([low, high]) if low.is_finite() || high.is_finite() => {
                let bounded = |limit: f64| if limit.is_finite() { limit * unit } else { widest * limit.signum() } as f32;
                engine.set_limits(axis, [low, high].map(bounded));
            }
            Some(_) => {}
        }
    }
    // Equal limits on both swings are a round cone.
    let [.., twist, y, z] = joint.freedoms.each_ref().map(|freedom| freedom.range);
    // The engine has no motor for coupled axes.
    let is_driven = joint.freedoms[4..].iter().any(|freedom| freedom.motor.is_some());
    if twist.is_some()
        && !is_driven
        && y == z
        && y.is_some_and(|[low, high]| high.is_finite() && low == -high)
    {
        engine.coupled_axes |= JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
    }
    match joint.link {
        Some(Link::Distance([_, most])) => {
            _ = engine.set_limits(JointAxis::LinX, [0.0, gauge.length(most.min(1e15))])
        }
        Some(Link::Spring { length, stiffness, damping }) => {
            engine.set_motor_position(
                JointAxis::LinX,
                gauge.length(length),
                stiffness as f32,
                damping as f32,
            );
            engine.set_motor_model(JointAxis::LinX, MotorModel::ForceBased);
        }
        None => return engine,
    }
    engine.coupled_axes |= JointAxesMask::LIN_AXES;
    engine
}

/// Brings a joint's angles up to date. None has changed by half a turn since the last time.
fn follow(angles: &mut [f64; 3], joint: &ImpulseJoint, world: &PhysicsWorld) {
    let ends = [(joint.body1(), joint.data.local_frame1), (joint.body2(), joint.data.local_frame2)];
    let [first, second] = ends.map(|(end, frame)| *world.bodies[end].rotation() * frame.rotation);
    let between = first.inverse() * second;
    for (angle, part) in angles.iter_mut().zip(between.xyz().to_array()) {
        let now = 2.0 * libm::atan2(part.into(), between.w.into());
        *angle += libm::remainder(now - *angle, TAU);
    }
}

/// Says whether it is meant to be moving. An axis that turns comes with its present angle.
fn aim(
    motor: &Motor,
    (axis, angle): (JointAxis, Option<f64>),
    span: &Range<f64>,
    is_idle: bool,
    gauge: Gauge,
    data: &mut GenericJoint,
) -> bool {
    let (unit, effort) =
        if angle.is_some() { (1.0, gauge.0 * gauge.0) } else { (gauge.0, gauge.0) };
    let [start, end] = [span.start, span.end].map(|time| motor.position.at(time));
    let middle = (span.start + span.end) / 2.0;
    let velocity = motor
        .velocity
        .as_ref()
        .map_or((end - start) / (span.end - span.start), |track| track.at(middle));
    let velocity = if is_idle { 0.0 } else { velocity };
    let target = (start + end) / 2.0;
    // The engine measures an angle within half a turn of zero.
    let position =
        angle.map_or(target, |now| libm::remainder(target.clamp(now - SIGHT, now + SIGHT), TAU));
    let gain = if motor.is_acceleration { 1.0 } else { effort / unit };
    let [position, velocity, stiffness, damping] =
        [position * unit, velocity * unit, motor.stiffness * gain, motor.damping * gain]
            .map(|value| value as f32);
    data.set_motor(axis, position, velocity, stiffness, damping);
    data.set_motor_max_force(axis, (motor.max_force * effort).min(f32::MAX.into()) as f32);
    data.set_motor_model(
        axis,
        if motor.is_acceleration { MotorModel::AccelerationBased } else { MotorModel::ForceBased },
    );
    velocity != 0.0
}

/// What the most demanding group of joined bodies needs. All take the same, so that it is known
/// how long a substep is.
fn extra_substeps(model: &Model) -> usize {
    let mut leaders: Vec<usize> = (0..model.bodies.len()).collect();
    let leader = |leaders: &[usize], body: usize| {
        std::iter::successors(Some(body), |&at| Some(leaders[at]).filter(|&next| next != at))
            .last()
            .unwrap_or(body)
    };
    let moving = |joint: &Joint| {
        joint
            .bodies
            .into_iter()
            .flatten()
            .filter(|&at| model.bodies[at].is_dynamic())
            .collect::<Vec<_>>()
    };
    for ends in model.joints.iter().map(moving) {
        if let [a, b] = ends[..] {
            let [a, b] = [a, b].map(|end| leader(&leaders, end));
            leaders[a.max(b)] = a.min(b);
        }
    }
    // For each group its joints, its mass, and the mass of its lightest body.
    let mut groups = vec![(0.0, 0.0, f64::MAX); model.bodies.len()];
    model
        .joints
        .iter()
        .filter_map(|joint| moving(joint).pop())
        .for_each(|body| groups[leader(&leaders, body)].0 += 1.0);
    for (at, body) in model.bodies.iter().enumerate() {
        let (_, mass, lightest) = &mut groups[leader(&leaders, at)];
        (*mass, *lightest) = (*mass + body.inertia.mass, lightest.min(body.inertia.mass));
    }
    let needed = groups
        .iter()
        .map(|(joints, mass, lightest)| SUBSTEPS_FOR_LOAD * libm::sqrt(joints * mass / lightest));
    let needed = (needed.fold(0.0, f64::max).min(MOST_SUBSTEPS) as usize).saturating_sub(4);
    // What a soft body touches takes its substeps too.
    let soft = model.soft_bodies.iter().map(|soft| soft.properties.solver_iterations as usize);
    soft.filter(|_| model.joints.iter().any(Joint::can_break)).fold(needed, usize::max)
}
