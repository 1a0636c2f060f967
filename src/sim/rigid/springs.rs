//! Takes the numerical damping out of springs.
//!
//! The engine's springs and motors are implicit, which adds a damping of the stiffness times the
//! length of a substep: half of a 3 Hz swing would be gone in seven seconds. That damper's impulse
//! over a step is known from how far the spring stretched, and is given back. It returns no more
//! energy than was lost.

use std::ops::Range;

use crate::model::Link;
use crate::sim::engine::Engine;
use crate::sim::joint_frames::JointFrames;
use crate::sim::state::Wrench;

/// A spring whose phase advances by more radians in a step cannot be followed, and stays damped.
const MAX_PHASE: f64 = 1.0;

pub(super) fn undo_numerical_damping(engine: &mut Engine, span: &Range<f64>) {
    let model = engine.model;
    for (at, joint) in model.joints.iter().enumerate() {
        let has_moved =
            engine.joint_ends(at).into_iter().flatten().any(|end| engine.bodies()[end].has_moved);
        let is_held = engine.drives.get(&at).is_some_and(|drive| drive.position.is_some());
        let motors = joint.dofs.iter().enumerate().filter_map(|(axis, dof)| {
            let motor = dof.motor.as_ref()?;
            let is_spring =
                motor.stiffness > 0.0 && !motor.is_acceleration && motor.max_force.is_infinite();
            let shift = motor.position.at(span.end) - motor.position.at(span.start);
            is_spring.then_some((axis, motor.stiffness, if is_held { 0.0 } else { shift }))
        });
        let spring = match joint.link {
            Some(Link::Spring { stiffness, .. }) => Some((0, stiffness, 0.0)),
            _ => None,
        };
        for (axis, stiffness, shift) in motors.chain(spring).filter(|_| has_moved) {
            if engine.is_intact(at) {
                cancel_damping_impulse(engine, at, axis, stiffness, shift);
            }
        }
    }
}

/// `shift` is how far the spring's rest position moved.
fn cancel_damping_impulse(engine: &mut Engine, at: usize, axis: usize, stiffness: f64, shift: f64) {
    let (joint, seconds) = (&engine.model.joints[at], engine.seconds());
    let before = engine.joint_frames(at, |end| engine.bodies()[end].start);
    let after = engine.joint_frames(at, |end| engine.bodies()[end].state);
    let [from, to] = [before, after].map(|frames| engine.joint_position(at, &frames)[axis]);
    let unit = if joint.link.is_some() {
        Wrench::of_force(after.line().0)
    } else {
        after.unit_wrench(axis)
    };
    let ends = [(0, -1.0), (1, 1.0)].into_iter().filter_map(|(end, sign)| {
        let body = engine.joint_ends(at)[end].filter(|&body| engine.is_free(body))?;
        Some((body, (unit * sign).shifted(after.anchors()[1] - after.states[end].center), end))
    });
    let ends: Vec<_> = ends.collect();
    let mobility: f64 = ends
        .iter()
        .map(|&(body, wrench, end)| {
            // Springs that share a body vibrate faster than any of them would alone.
            mobility(engine, body, wrench, &after, end, axis) * engine.joints_of(body).len() as f64
        })
        .sum();
    let squared_phase = stiffness * mobility * seconds * seconds;
    if squared_phase < MAX_PHASE * MAX_PHASE {
        let impulse = stiffness * (to - from - shift) * seconds / engine.joint_substeps(at) as f64;
        // One blow in the middle of the step, with straight flight after it, does this much more
        // work than the damper took.
        let impulse = impulse / (1.0 + squared_phase / 12.0);
        for (index, wrench, _) in ends {
            let body = &engine.bodies()[index];
            engine.set_state(
                index,
                body.mass.after_impulse(&body.state, wrench * impulse, seconds / 2.0),
                false,
            );
        }
    }
}

/// The rate that a unit impulse gives a body along the spring. A motor turns it about the anchor.
fn mobility(
    engine: &Engine,
    at: usize,
    wrench: Wrench,
    frames: &JointFrames,
    end: usize,
    axis: usize,
) -> f64 {
    let (mass, state) = (&engine.bodies()[at].mass, frames.states[end]);
    let turning = wrench.angular.dot(&mass.spin(&state.rotation, wrench.angular));
    match axis {
        0..3 => mass.inverse_mass + turning,
        _ if engine.joints_of(at).iter().any(|&joint| engine.is_impulse_joint(joint)) => turning,
        _ => {
            let lever = (frames.anchors()[1] - state.center).cross(&wrench.angular);
            1.0 / (1.0 / turning + mass.mass * lever.norm_squared())
        }
    }
}
