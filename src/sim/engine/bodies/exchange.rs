//! What rigid bodies hand the engine before its step, and what they read from it afterwards.

use std::ops::Range;

use rapier3d::prelude::{PhysicsWorld, Vector};

use super::RigidBody;
use crate::diag::Diagnostic;
use crate::math::signed_like;
use crate::mesh::from_engine;
use crate::model::{Body, Model, Solver};
use crate::sim::engine::units::LengthScale;
use crate::sim::engine::{Engine, compensated_sum, settings};
use crate::sim::state::{RigidState, Wrench, log};
use crate::sim::{SimulationError, blew_up};

/// Past this distance in metres an `f32` cannot tell one kilometre from the next.
const FARTHEST: f64 = 1e10;
/// The engine turns a body by `2 atan(θ / 2)` for θ, which at this θ in radians is 0.1 % short.
const MAX_TURN_IN_A_SUBSTEP: f64 = 0.11;
/// With more substeps than this in the solver's settings, that turn is smaller in proportion.
const USUAL_SUBSTEPS: f64 = 8.0;
/// A spin that needs more fails the variant, which would otherwise never end.
const MAX_SUBSTEPS: f64 = 4096.0;

impl Engine<'_> {
    /// A kinematic body's states at the two ends of `span`, each with its mean velocities between them.
    pub fn kinematic_states(&self, at: usize, span: &Range<f64>) -> Option<[RigidState; 2]> {
        kinematic_states(&self.model.bodies[at], &self.bodies[at], span)
    }

    /// Hands over forces, substeps and the targets of kinematic bodies.
    pub(in crate::sim::engine) fn begin_bodies(
        &mut self,
        span: &Range<f64>,
    ) -> Result<(), SimulationError> {
        let scale = LengthScale::of(&self.world);
        for (rigid, body) in self.bodies.iter_mut().zip(&self.model.bodies) {
            rigid.start = rigid.state;
            if !rigid.is_present {
                continue;
            }
            if let Some([start, end]) = kinematic_states(body, rigid, span) {
                (rigid.start, rigid.state) = (start, end);
                let target = scale.pose_to_engine(&end.frame());
                self.world.bodies[rigid.handle].set_next_kinematic_position(target);
            }
            if rigid.applied != rigid.applied_in_engine || rigid.applied != Wrench::default() {
                // Waking it in every step keeps it from falling asleep under a weak force.
                let engine = &mut self.world.bodies[rigid.handle];
                engine.reset_forces(false);
                engine.reset_torques(false);
                engine.add_force(scale.to_engine(rigid.applied.linear), false);
                engine.add_torque(scale.moment(rigid.applied.angular), false);
                engine.wake_up(true);
                rigid.applied_in_engine = rigid.applied;
            }
            if rigid.gravity_scale.is_some() {
                let substeps = rigid.substeps_needed(body, span, &self.model.solver)?;
                rigid.request_substeps(substeps, self.model, &mut self.world);
            }
        }
        Ok(())
    }

    /// Once they have been read. The engine disables a body that goes non-finite, and says so for that
    /// one step only.
    pub(in crate::sim::engine) fn check_bodies(&self, time: f64) -> Result<(), SimulationError> {
        let is_lost = |(_, body): &(usize, &RigidBody)| {
            self.world.quarantine().bodies().contains(&body.handle)
                || body.state.center.amax() > FARTHEST
        };
        self.present_bodies().find(is_lost).map_or(Ok(()), |(at, _)| {
            let (body, hint) = (
                &self.model.bodies[at],
                "check its mass, its starting velocity and the forces on it",
            );
            Err(blew_up(&body.name, body.span, time, hint))
        })
    }

    pub(in crate::sim::engine) fn read_bodies(&mut self) {
        let (scale, seconds) = (LengthScale::of(&self.world), self.seconds());
        let solver = &self.model.solver;
        for (at, rigid) in self.bodies.iter_mut().enumerate().filter(|(_, rigid)| rigid.is_present)
        {
            let engine = &self.world.bodies[rigid.handle];
            if !engine.is_dynamic() || engine.is_sleeping() {
                rigid.has_moved = engine.is_kinematic() && rigid.state.top_speed(1.0) > 0.0;
                if engine.is_dynamic() {
                    (rigid.state.velocity, rigid.state.angular_velocity) = Default::default();
                }
                continue;
            }
            let frame = scale.pose_to_si(engine.position());
            let (velocity, center) = (scale.to_si(engine.linvel()), frame.translation.vector);
            let angular_velocity = from_engine(engine.angvel());
            rigid.state =
                RigidState { center, rotation: frame.rotation, velocity, angular_velocity };
            rigid.has_moved = true;
            rigid.is_held_by_soft = rigid.is_near_soft
                && (rigid.is_joined
                    || !rigid.moved_freely(engine, self.world.gravity, scale, seconds));
            // The engine judges sleep by positions, which far from the origin hide a slow drift.
            let is_about_to_sleep = engine.activation().time_since_can_sleep > 0.1;
            let undamped = velocity * (1.0 + seconds * f64::from(engine.linear_damping()));
            if is_about_to_sleep && velocity.norm() > rigid.sleep_speed {
                self.world.bodies[rigid.handle].wake_up(true);
            }
            if self.joints.is_link(at) {
                continue;
            }
            let motion = compensated_sum::IntegratedMotion {
                velocities: [rigid.start.velocity, undamped],
                moved: center - std::mem::replace(&mut rigid.rounded, center),
                slowest: rigid.sleep_speed,
            };
            rigid.state.center = motion.compensated(rigid.start.center, center, solver);
            if (rigid.state.center - center).amax() > compensated_sum::resolution(center, solver) {
                rigid.write(&mut self.world, false);
            }
        }
    }
}

fn kinematic_states(body: &Body, rigid: &RigidBody, span: &Range<f64>) -> Option<[RigidState; 2]> {
    let follows = rigid.has_motion && rigid.mass.inverse_mass == 0.0;
    let motion = follows.then_some(&body.motion)?.as_ref()?;
    let (start, seconds) = (rigid.state, span.end - span.start);
    let end = RigidState::at_rest(body, &motion.at(span.end).pose);
    // The engine takes a change of sign for a whole turn.
    let end = RigidState { rotation: signed_like(end.rotation, &start.rotation), ..end };
    let velocity = (end.center - start.center) / seconds;
    let angular_velocity = log(&(end.rotation / start.rotation)) / seconds;
    Some([start, end].map(|state| RigidState { velocity, angular_velocity, ..state }))
}

impl RigidBody {
    pub(in crate::sim::engine) fn request_substeps(
        &mut self,
        substeps: usize,
        model: &Model,
        world: &mut PhysicsWorld,
    ) {
        let extra = settings::extra_substeps(world, substeps.max(model.solver.substeps));
        if std::mem::replace(&mut self.extra_substeps, extra) != extra {
            world.bodies[self.handle].set_additional_solver_iterations(extra);
        }
    }

    /// Whether its velocity is what its forces alone make it. Nothing else tells of all that soft bodies do.
    fn moved_freely(
        &self,
        engine: &rapier3d::prelude::RigidBody,
        gravity: Vector,
        scale: LengthScale,
        seconds: f64,
    ) -> bool {
        let pull = scale.to_si(gravity * engine.gravity_scale())
            + self.applied.linear * self.mass.inverse_mass;
        let free = (self.start.velocity + pull * seconds)
            / (1.0 + seconds * f64::from(engine.linear_damping()));
        let rounding = 8.0 * f64::from(f32::EPSILON) * (free.norm() + pull.norm() * seconds);
        (self.state.velocity - free).norm() <= rounding && !self.is_attached_to_soft
    }

    /// A body in free flight is turned exactly, whatever its substeps.
    fn substeps_needed(
        &self,
        body: &Body,
        span: &Range<f64>,
        solver: &Solver,
    ) -> Result<usize, SimulationError> {
        let spin = self.state.angular_velocity.norm();
        let needed = spin * (span.end - span.start) / MAX_TURN_IN_A_SUBSTEP;
        if needed > MAX_SUBSTEPS {
            let (name, time) = (&body.name, span.start);
            let text =
                format!("`{name}` spins at {spin:.0} rad/s at {time:.3} s, too fast to follow");
            let hint = "check the torque on it and its inertia, or raise `steps_per_second`";
            return Err(Diagnostic::error(body.span, text).hint(hint).into());
        }
        let is_held = self.is_joined || self.is_held_by_soft || !self.loads.is_empty();
        let needed = needed * (solver.substeps as f64 / USUAL_SUBSTEPS).max(1.0);
        // Each change of the count jolts resting contacts, so it changes by doubling.
        let for_spin =
            if is_held && needed > 1.0 { (needed.ceil() as usize).next_power_of_two() } else { 0 };
        Ok(for_spin.max(self.substeps))
    }
}
