//! Gives mechanisms back the momentum and energy that the engine's Euler substeps lose or add.
//!
//! Those errors grow with the square of a link's spin, and a chain that whips would lose a quarter of
//! its energy in seconds. So after each step a mechanism is projected onto what it must conserve.

use std::collections::BTreeMap;

use crate::math::{Mat3, Vec3};
use crate::model::{Link, Role};
use crate::sim::engine::Engine;
use crate::sim::state::{MassProperties, RigidState, Wrench};

/// A substep errs by up to four times the square of a joint's turn, as a share of the kinetic energy,
/// and a joint turns up to twice as fast as a link. No more is made good at a time, so that a
/// mechanism which is nearly still is left alone.
const MAX_ERROR: f64 = 16.0;
/// Nor is more than this share of the kinetic energy, in one step.
const MAX_SHARE: f64 = 0.5;

/// One body of a mechanism through the last step.
struct MechanismBody {
    at: usize,
    mass: MassProperties,
    /// Its weight and the forces on it.
    load: Wrench,
    states: [RigidState; 2],
}

#[derive(Default)]
pub(super) struct ConservationProjection {
    /// The energy that is still to be made good, by each mechanism's first body.
    deficits: BTreeMap<usize, f64>,
}

impl ConservationProjection {
    pub fn project(&mut self, engine: &mut Engine) {
        let (seconds, deficits) = (engine.seconds(), std::mem::take(&mut self.deficits));
        for bodies in engine.mechanisms() {
            if !bodies.iter().all(|&at| is_undisturbed(at, engine)) {
                continue;
            }
            let member = |&at: &usize| {
                let body = &engine.bodies()[at];
                let load = body.applied + Wrench::of_force(engine.gravity_on(at) * body.mass.mass);
                MechanismBody { at, mass: body.mass, load, states: [body.start, body.state] }
            };
            let mut members: Vec<MechanismBody> = bodies.iter().map(member).collect();
            let joints = || bodies.iter().flat_map(|&at| engine.joints_of(at)).copied();
            let is_inside = |end: &Option<usize>| {
                end.is_some_and(|end| engine.share_a_mechanism([bodies[0], end]))
            };
            let is_free = joints().all(|at| engine.joint_ends(at).iter().all(is_inside));
            if is_free {
                restore_momentum(&mut members, seconds);
            }
            let is_conservative = bodies.iter().all(|&at| engine.bodies()[at].loads.is_empty())
                && joints().all(|at| does_no_work(at, engine));
            if is_conservative {
                let substep = seconds / engine.substeps_of(bodies[0]) as f64;
                let deficit = deficits.get(&bodies[0]).copied().unwrap_or(0.0);
                let deficit = restore_energy(&mut members, is_free, deficit, [seconds, substep]);
                self.deficits.insert(bodies[0], deficit);
            }
            for MechanismBody { at, states: [_, state], .. } in members {
                if state != engine.bodies()[at].state {
                    engine.set_state(at, state, false);
                }
            }
        }
    }
}

/// Whether it moved, with no damping and with no touch from outside its mechanism.
fn is_undisturbed(at: usize, engine: &Engine) -> bool {
    let body = &engine.bodies()[at];
    body.has_moved
        && !body.is_held_by_soft
        && body.dampings == [0.0; 2]
        && body.loads.iter().all(|&(other, _)| engine.share_a_mechanism([at, other]))
}

/// Whether it has no motor, spring or moving base, and was at no limit at either end of the step.
fn does_no_work(at: usize, engine: &Engine) -> bool {
    let joint = &engine.model.joints[at];
    let is_carried = |&end: &usize| {
        !engine.is_free(end) && !matches!(engine.model.bodies[end].role, Role::Static)
    };
    let is_off_limits = |is_at_end: bool| {
        let frames = engine.joint_frames(at, |end| {
            let body = &engine.bodies()[end];
            if is_at_end { body.state } else { body.start }
        });
        let position = engine.joint_position(at, &frames);
        let constraints = frames.constraints(joint, &position, engine.seconds());
        constraints.iter().all(|constraint| constraint.bounds == [f64::NEG_INFINITY, f64::INFINITY])
    };
    joint.dofs.iter().all(|dof| dof.motor.is_none())
        && !matches!(joint.link, Some(Link::Spring { .. }))
        && !engine.joint_ends(at).iter().flatten().any(is_carried)
        && [false, true].into_iter().all(is_off_limits)
}

/// A mechanism as one rigid body, at the start or the end of the step.
struct LumpedMechanism {
    mass: f64,
    center: Vec3,
    velocity: Vec3,
    /// These two are about the centre of mass.
    angular_momentum: Vec3,
    inertia: Mat3,
}

impl LumpedMechanism {
    fn of(members: &[MechanismBody], end: usize) -> LumpedMechanism {
        let mass: f64 = members.iter().map(|member| member.mass.mass).sum();
        let mean = |value: fn(&RigidState) -> Vec3| {
            members
                .iter()
                .map(|member| value(&member.states[end]) * (member.mass.mass / mass))
                .sum::<Vec3>()
        };
        let (center, velocity) = (mean(|state| state.center), mean(|state| state.velocity));
        let (mut angular_momentum, mut inertia) = (Vec3::zeros(), Mat3::zeros());
        for MechanismBody { mass: properties, states, .. } in members {
            let (state, lever) = (&states[end], states[end].center - center);
            let momentum = |velocity: Vec3, spin: Vec3| {
                properties.angular_momentum(&state.rotation, spin)
                    + lever.cross(&velocity) * properties.mass
            };
            angular_momentum += momentum(state.velocity - velocity, state.angular_velocity);
            let column = |axis: Vec3| momentum(axis.cross(&lever), axis);
            inertia += Mat3::from_columns(&[Vec3::x(), Vec3::y(), Vec3::z()].map(column));
        }
        LumpedMechanism { mass, center, velocity, angular_momentum, inertia }
    }

    fn spin(&self, momentum: Vec3) -> Vec3 {
        self.inertia.cholesky().map_or(Vec3::zeros(), |factors| factors.solve(&momentum))
    }
}

/// Adds the rigid motion that gives the whole its free flight. Every joint allows that.
fn restore_momentum(members: &mut [MechanismBody], seconds: f64) {
    let [start, end] = [0, 1].map(|end| LumpedMechanism::of(members, end));
    let about_center = |member: &MechanismBody| {
        let lever =
            (member.states[0].center - start.center + member.states[1].center - end.center) / 2.0;
        member.load.angular + lever.cross(&member.load.linear)
    };
    let torque: Vec3 = members.iter().map(about_center).sum();
    let gained =
        members.iter().map(|member| member.load.linear).sum::<Vec3>() * (seconds / start.mass);
    let shift = start.center + (start.velocity + gained / 2.0) * seconds - end.center;
    let spin = end.spin(start.angular_momentum + torque * seconds - end.angular_momentum);
    for MechanismBody { states: [_, state], .. } in members {
        state.velocity +=
            start.velocity + gained - end.velocity + spin.cross(&(state.center - end.center));
        state.angular_velocity += spin;
        state.center += shift;
    }
}

/// Scales the velocities until the kinetic energy has changed by the work of the loads. Of a free
/// mechanism it scales only the motion within the whole, which carries no momentum. Returns what is
/// left of the step's loss and the earlier `deficit`.
fn restore_energy(
    members: &mut [MechanismBody],
    is_free: bool,
    deficit: f64,
    [seconds, substep]: [f64; 2],
) -> f64 {
    let composites = [0, 1].map(|end| is_free.then(|| LumpedMechanism::of(members, end)));
    let drift =
        |end: usize| composites[end].as_ref().map_or(Vec3::zeros(), |composite| composite.velocity);
    let (travel, acceleration) =
        ((drift(0) + drift(1)) * (seconds / 2.0), (drift(1) - drift(0)) / seconds);
    let rigid_motion = |state: &RigidState| {
        composites[1].as_ref().map_or([Vec3::zeros(); 2], |composite| {
            let spin = composite.spin(composite.angular_momentum);
            [composite.velocity + spin.cross(&(state.center - composite.center)), spin]
        })
    };
    let (mut lost, mut scalable, mut fastest) = (deficit, 0.0, 0.0_f64);
    for MechanismBody { mass, load, states, .. } in &*members {
        let force = load.linear - acceleration * mass.mass;
        let [before, after] = [0, 1].map(|end| {
            let state = RigidState { velocity: states[end].velocity - drift(end), ..states[end] };
            // A semi-implicit velocity is half a substep older than its position.
            let power = force.dot(&state.velocity) + load.angular.dot(&state.angular_velocity);
            mass.kinetic_energy(&state) + power * substep / 2.0
        });
        let work = force.dot(&(states[1].center - states[0].center - travel))
            + load.angular.dot(&(states[0].angular_velocity + states[1].angular_velocity))
                * (seconds / 2.0);
        lost += before + work - after;
        let [velocity, spin] = rigid_motion(&states[1]);
        scalable += mass.kinetic_energy(&RigidState {
            velocity: states[1].velocity - velocity,
            angular_velocity: states[1].angular_velocity - spin,
            ..states[1]
        });
        fastest =
            states.iter().fold(fastest, |most, state| most.max(state.angular_velocity.norm()));
    }
    if scalable > 0.0 {
        let most = (MAX_ERROR * fastest * fastest * seconds * substep).min(MAX_SHARE);
        let share = (lost / scalable).clamp(-most, most);
        let factor = (1.0 + share).sqrt();
        lost -= share * scalable;
        for MechanismBody { states: [_, state], .. } in members {
            let [velocity, spin] = rigid_motion(state);
            state.velocity = velocity.lerp(&state.velocity, factor);
            state.angular_velocity = spin.lerp(&state.angular_velocity, factor);
        }
    }
    lost
}
