//! Rigid bodies in the engine. There each has its origin at its centre of mass, which is what the
//! engine assumes of the root of a multibody, and what rounds least.

use std::ops::Range;

use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, MassProperties as EngineMass, PhysicsWorld, RigidBodyBuilder,
    RigidBodyHandle, Vector,
};

use super::units::LengthScale;
use super::{Engine, curvature, cylinder, filter, rounding, settings, wake_neighbours};
use crate::diag::Diagnostic;
use crate::math::{Vec3, pose, signed_like};
use crate::mesh::{Collision, from_engine, to_engine, to_engine_pose};
use crate::model::{Body, Dynamics, Model, Role};
use crate::sim::state::{MassProperties, State, Wrench, log};
use crate::sim::{Stopped, blew_up};

/// Past this distance in metres an `f32` cannot tell one kilometre from the next.
const FARTHEST: f64 = 1e10;
/// A body that stays slower than this, in m/s, for half a second is put to sleep.
const SLEEP_SPEED: f64 = 0.005;
/// The engine turns a body by `2 atan(θ / 2)` for θ, which at this θ in radians is 0.1 % short.
const MOST_TURN_IN_A_SUBSTEP: f64 = 0.11;
/// A spin that needs more fails the variant, which would otherwise never end.
const MOST_SUBSTEPS: f64 = 4096.0;

pub(in crate::sim) struct RigidBody {
    pub state: State,
    /// Its state as the last step began.
    pub start: State,
    pub mass: MassProperties,
    /// How far it reaches from its centre of mass, and the least distance through it.
    pub reach: f64,
    pub thickness: f64,
    /// The forces on it through the step, besides gravity, about its centre of mass.
    pub applied: Wrench,
    /// It is not only drawn, has appeared, and has not been removed.
    pub is_present: bool,
    /// It was awake in the last step.
    pub has_moved: bool,
    pub is_joined: bool,
    /// A soft body may meet it in this step, or did act on it in the last.
    pub(super) is_near_soft: bool,
    pub is_held_by_soft: bool,
    pub(super) is_tied: bool,
    pub(super) is_round: bool,
    /// One of its contacts slid as the last step ended.
    pub(super) is_slipping: bool,
    pub(super) expects_impact: bool,
    /// When an event took it out of the world.
    pub removed_at: Option<f64>,
    /// Each rigid body that pressed on it in the last step, with the force.
    pub loads: Vec<(usize, f64)>,
    /// What contacts gave it in the last step, about its centre of mass. Only if it is joined.
    pub contact_impulse: Wrench,
    pub(super) handle: RigidBodyHandle,
    pub(super) collider: Option<ColliderHandle>,
    /// The substeps that its joints ask for.
    pub(super) substeps: usize,
    /// What the engine has of `applied`.
    given: Wrench,
    /// Its centre as the engine last had it, rounded to `f32`.
    rounded: Vec3,
    sleep_speed: f64,
}

/// 1 for a body 20 cm thick or more. A smaller one moves more slowly for the same look, so its
/// speeds of rest and sleep are lower in proportion.
pub(in crate::sim) fn size_share(thickness: f64) -> f64 {
    (thickness / 0.2).clamp(0.02, 1.0)
}

/// Contacts are worked out in the frame of whichever body came first, and a floor's rounds least.
pub(super) fn insert_all(model: &Model, world: &mut PhysicsWorld) -> Vec<RigidBody> {
    let mut bodies: Vec<RigidBody> =
        model.bodies.iter().map(|b| RigidBody::new(b, model)).collect();
    for is_dynamic in [false, true] {
        for (at, body) in bodies.iter_mut().enumerate() {
            if body.is_present && model.bodies[at].is_dynamic() == is_dynamic {
                body.insert(at, model, world);
            }
        }
    }
    bodies
}

/// A body's shapes as one collider, about its centre of mass.
pub(super) fn collider(
    at: usize,
    collision: &Collision,
    model: &Model,
    scale: LengthScale,
) -> Option<ColliderBuilder> {
    let (body, (mut offset, shape)) = (&model.bodies[at], collision.joined()?);
    offset.translation = scale.inward(from_engine(offset.translation) - body.inertia.center);
    let builder = settings::collider(cylinder::quickened(scale.shape(shape)), &body.contact, model);
    Some(builder.position(offset).user_data(filter::tag(at)))
}

impl RigidBody {
    fn new(body: &Body, model: &Model) -> RigidBody {
        let (mut state, mut sleep_speed) = (State::at_rest(body, &body.pose), 0.0);
        let is_present = !matches!(body.role, Role::Drawn);
        let [reach, thickness] =
            if is_present { [body.reach(), body.thickness()] } else { [0.0; 2] };
        if let Role::Dynamic(dynamics) = body.role {
            (state.velocity, state.angular_velocity) =
                (dynamics.velocity, dynamics.angular_velocity);
            // Its weight would have it past this speed within a hundredth of a second. With no
            // weight nothing holds a body still, so it never sleeps.
            let weight = model.gravity.norm() * dynamics.gravity_scale.abs();
            sleep_speed = (SLEEP_SPEED * size_share(thickness)).min(0.01 * weight);
        }
        RigidBody {
            start: state,
            mass: MassProperties::of(body),
            applied: Wrench::default(),
            has_moved: false,
            is_joined: false,
            is_near_soft: false,
            is_held_by_soft: false,
            is_tied: false,
            is_round: body.collision.0.iter().any(|(_, shape)| curvature::is_round(&*shape.0)),
            is_slipping: false,
            expects_impact: false,
            removed_at: None,
            loads: Vec::new(),
            contact_impulse: Wrench::default(),
            handle: RigidBodyHandle::invalid(),
            collider: None,
            substeps: 0,
            given: Wrench::default(),
            rounded: state.center,
            state,
            reach,
            thickness,
            is_present,
            sleep_speed,
        }
    }

    fn insert(&mut self, at: usize, model: &Model, world: &mut PhysicsWorld) {
        let (body, scale) = (&model.bodies[at], LengthScale::of(world));
        let builder = match body.role {
            Role::Static | Role::Drawn => RigidBodyBuilder::fixed(),
            Role::Kinematic => RigidBodyBuilder::kinematic_position_based(),
            Role::Dynamic(dynamics) => self.dynamic(&dynamics, scale),
        };
        let builder = builder.allow_fast_rotation(true);
        self.handle = world.insert_body(builder.pose(scale.pose_inward(&self.state.frame())));
        let mass = self.engine_mass(scale);
        // Given both a body's mass and a collider's, even one of 0, the engine diagonalizes their sum
        // again, and at times swaps its axes. So there is only ever one of the two.
        match collider(at, &body.collision, model, scale) {
            Some(collider) => {
                let within = mass.transform_by(&collider.position.inverse());
                self.collider = Some(
                    world.insert_collider(collider.mass_properties(within), Some(self.handle)),
                );
            }
            None => world.bodies[self.handle].set_additional_mass_properties(mass, false),
        }
        if !body.filter.avoids.is_empty() {
            filter::enable(world, self.collider);
        }
        let unit = world.integration_parameters.length_unit;
        let inserted = &mut world.bodies[self.handle];
        // Otherwise the mass reads 0 until the first step.
        inserted.recompute_mass_properties_from_colliders(&world.colliders);
        // The engine allows twice its threshold, and a negative one never.
        let threshold = scale.length(self.sleep_speed / 2.0) / unit;
        inserted.activation_mut().normalized_linear_threshold =
            if threshold > 0.0 { threshold } else { -1.0 };
        self.rounded = scale.outward(inserted.translation());
    }

    fn engine_mass(&self, scale: LengthScale) -> EngineMass {
        let MassProperties { mass, moments, axes, inverse_mass, .. } = self.mass;
        let frame = to_engine_pose(&pose(Vec3::zeros(), axes)).rotation;
        match inverse_mass > 0.0 {
            true => EngineMass::with_principal_inertia_frame(
                Vector::ZERO,
                mass as f32,
                scale.moment(moments),
                frame,
            ),
            false => EngineMass::default(),
        }
    }

    fn dynamic(&self, dynamics: &Dynamics, scale: LengthScale) -> RigidBodyBuilder {
        RigidBodyBuilder::dynamic()
            .linvel(scale.inward(dynamics.velocity))
            .angvel(to_engine(dynamics.angular_velocity))
            .linear_damping(dynamics.linear_damping as f32)
            .angular_damping(dynamics.angular_damping as f32)
            .gravity_scale(dynamics.gravity_scale as f32)
            .gyroscopic_forces_enabled(!self.mass.is_isotropic)
    }

    /// Hands the engine its state.
    pub(super) fn write(&mut self, world: &mut PhysicsWorld, wakes: bool) {
        let scale = LengthScale::of(world);
        let engine = &mut world.bodies[self.handle];
        engine.set_position(scale.pose_inward(&self.state.frame()), wakes);
        engine.set_linvel(scale.inward(self.state.velocity), wakes);
        engine.set_angvel(to_engine(self.state.angular_velocity), wakes);
        self.rounded = scale.outward(engine.translation());
    }

    /// A slower slide is the solver's noise, and ends in sleep.
    pub(super) fn may_slip(&self) -> bool {
        self.has_moved && self.state.top_speed(self.reach) > self.sleep_speed / 5.0
    }

    /// The force with which another rigid body pressed on it in the last step.
    pub fn load_from(&self, other: usize) -> f64 {
        self.loads.iter().find(|load| load.0 == other).map_or(0.0, |load| load.1)
    }
}

impl Engine<'_> {
    pub fn bodies(&self) -> &[RigidBody] {
        &self.bodies
    }

    pub fn present_bodies(&self) -> impl Iterator<Item = (usize, &RigidBody)> {
        self.bodies.iter().enumerate().filter(|(_, body)| body.is_present)
    }

    pub fn dynamic_bodies(&self) -> impl Iterator<Item = (usize, &RigidBody)> {
        self.present_bodies().filter(|(_, body)| body.mass.inverse_mass > 0.0)
    }

    /// The acceleration of its weight.
    pub fn gravity_on(&self, at: usize) -> Vec3 {
        match self.model.bodies[at].role {
            Role::Dynamic(dynamics) => self.model.gravity * dynamics.gravity_scale,
            _ => Vec3::zeros(),
        }
    }

    pub fn clear_forces(&mut self) {
        self.bodies.iter_mut().for_each(|body| body.applied = Wrench::default());
    }

    /// It acts through the coming step, about the centre of mass.
    pub fn add_force(&mut self, at: usize, wrench: Wrench) {
        self.bodies[at].applied += wrench;
    }

    /// A link of a multibody gets the nearest state that its joints allow, at the next [`Self::commit`].
    pub fn set_state(&mut self, at: usize, state: State, wakes: bool) {
        let body = &mut self.bodies[at];
        body.state = state;
        if !self.joints.defer_change(at) {
            body.write(&mut self.world, wakes);
        }
        if wakes {
            self.world.wake_up(body.handle, true);
            (body.has_moved, self.is_disturbed) = (true, true);
        }
    }

    /// It stays in the engine, switched off.
    pub fn remove_body(&mut self, at: usize) {
        if std::mem::take(&mut self.bodies[at].is_present) {
            self.joints_of(at).to_vec().into_iter().for_each(|joint| self.remove_joint(joint));
            self.rolling.forget(at, &mut self.world);
            self.contacts.retain(|own| own.bodies().is_none_or(|ends| !ends.contains(&at)));
            let body = &mut self.bodies[at];
            body.collider.into_iter().for_each(|own| wake_neighbours(&mut self.world, own));
            self.world.bodies[body.handle].set_enabled(false);
            (body.state.velocity, body.state.angular_velocity) = (Vec3::zeros(), Vec3::zeros());
            (body.has_moved, self.is_disturbed) = (false, true);
        }
    }

    /// A kinematic body's states at the two ends of `span`, each with its mean velocities between them.
    pub fn kinematic_states(&self, at: usize, span: &Range<f64>) -> Option<[State; 2]> {
        kinematic_states(&self.model.bodies[at], self.bodies[at].state, span)
    }

    /// Hands over forces, substeps and the targets of kinematic bodies.
    pub(super) fn begin_bodies(&mut self, span: &Range<f64>) -> Result<(), Stopped> {
        let scale = LengthScale::of(&self.world);
        for (own, body) in self.bodies.iter_mut().zip(&self.model.bodies) {
            own.start = own.state;
            if !own.is_present {
                continue;
            }
            if let Some([start, end]) = kinematic_states(body, own.state, span) {
                (own.start, own.state) = (start, end);
                let target = scale.pose_inward(&end.frame());
                self.world.bodies[own.handle].set_next_kinematic_position(target);
            }
            if own.applied != own.given || own.applied != Wrench::default() {
                // Waking it in every step keeps it from falling asleep under a weak force.
                let engine = &mut self.world.bodies[own.handle];
                engine.reset_forces(false);
                engine.reset_torques(false);
                engine.add_force(scale.inward(own.applied.linear), false);
                engine.add_torque(scale.moment(own.applied.angular), false);
                engine.wake_up(true);
                own.given = own.applied;
            }
            if body.is_dynamic() {
                own.ask_for_substeps(own.substeps_needed(body, span)?, self.model, &mut self.world);
            }
        }
        Ok(())
    }

    /// The engine disables a body that goes non-finite, and says so for that one step only.
    pub(super) fn check_bodies(&self, time: f64) -> Result<(), Stopped> {
        let scale = LengthScale::of(&self.world);
        let is_lost = |(_, body): &(usize, &RigidBody)| {
            self.world.quarantine().bodies().contains(&body.handle)
                || scale.outward(self.world.bodies[body.handle].translation()).amax() > FARTHEST
        };
        self.present_bodies().find(is_lost).map_or(Ok(()), |(at, _)| {
            let (body, hint) = (
                &self.model.bodies[at],
                "check its mass, its starting velocity and the forces on it",
            );
            Err(blew_up(&body.name, body.span, time, hint))
        })
    }

    pub(super) fn read_bodies(&mut self) {
        let (scale, seconds) = (LengthScale::of(&self.world), self.seconds());
        let solver = &self.model.solver;
        for (at, own) in self.bodies.iter_mut().enumerate().filter(|(_, own)| own.is_present) {
            let engine = &self.world.bodies[own.handle];
            if !engine.is_dynamic() || engine.is_sleeping() {
                own.has_moved = engine.is_kinematic() && own.state.top_speed(1.0) > 0.0;
                if engine.is_dynamic() {
                    (own.state.velocity, own.state.angular_velocity) = Default::default();
                }
                continue;
            }
            let frame = scale.pose_outward(engine.position());
            let (velocity, center) = (scale.outward(engine.linvel()), frame.translation.vector);
            let angular_velocity = from_engine(engine.angvel());
            own.state = State { center, rotation: frame.rotation, velocity, angular_velocity };
            own.has_moved = true;
            own.is_held_by_soft = own.is_near_soft
                && (own.is_joined || !own.moved_freely(engine, self.world.gravity, scale, seconds));
            // The engine judges sleep by positions, which far from the origin hide a slow drift.
            let is_dozing = engine.activation().time_since_can_sleep > 0.1;
            let undamped = velocity * (1.0 + seconds * f64::from(engine.linear_damping()));
            if is_dozing && velocity.norm() > own.sleep_speed {
                self.world.bodies[own.handle].wake_up(true);
            }
            if self.joints.is_link(at) {
                continue;
            }
            let travel = rounding::Travel {
                velocities: [own.start.velocity, undamped],
                moved: center - std::mem::replace(&mut own.rounded, center),
                slowest: own.sleep_speed,
            };
            own.state.center = travel.compensated(own.start.center, center, solver);
            if (own.state.center - center).amax() > rounding::resolution(center, solver) {
                own.write(&mut self.world, false);
            }
        }
    }
}

fn kinematic_states(body: &Body, start: State, span: &Range<f64>) -> Option<[State; 2]> {
    let (end, seconds) =
        (State::at_rest(body, &body.motion.as_ref()?.at(span.end).pose), span.end - span.start);
    // The engine takes a change of sign for a whole turn.
    let end = State { rotation: signed_like(end.rotation, &start.rotation), ..end };
    let velocity = (end.center - start.center) / seconds;
    let angular_velocity = log(&(end.rotation / start.rotation)) / seconds;
    Some([start, end].map(|state| State { velocity, angular_velocity, ..state }))
}

impl RigidBody {
    pub(super) fn ask_for_substeps(
        &self,
        substeps: usize,
        model: &Model,
        world: &mut PhysicsWorld,
    ) {
        let extra = settings::extra_substeps(world, substeps.max(model.solver.substeps));
        if world.bodies[self.handle].additional_solver_iterations() != extra {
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
        let pull = scale.outward(gravity * engine.gravity_scale())
            + self.applied.linear * self.mass.inverse_mass;
        let free = (self.start.velocity + pull * seconds)
            / (1.0 + seconds * f64::from(engine.linear_damping()));
        let rounding = 8.0 * f64::from(f32::EPSILON) * (free.norm() + pull.norm() * seconds);
        (self.state.velocity - free).norm() <= rounding && !self.is_tied
    }

    /// A body in free flight is turned exactly, whatever its substeps.
    fn substeps_needed(&self, body: &Body, span: &Range<f64>) -> Result<usize, Stopped> {
        let spin = self.state.angular_velocity.norm();
        let needed = spin * (span.end - span.start) / MOST_TURN_IN_A_SUBSTEP;
        if needed > MOST_SUBSTEPS {
            let (name, time) = (&body.name, span.start);
            let text =
                format!("`{name}` spins at {spin:.0} rad/s at {time:.3} s, too fast to follow");
            let hint = "check the torque on it and its inertia, or raise `steps_per_second`";
            return Err(Diagnostic::error(body.span, text).hint(hint).into());
        }
        let is_held = self.is_joined || self.is_held_by_soft || !self.loads.is_empty();
        // Each change of the count jolts resting contacts, so it changes by doubling.
        let for_spin = if is_held { (needed.ceil() as usize).next_power_of_two() } else { 0 };
        Ok(for_spin.max(self.substeps))
    }
}
