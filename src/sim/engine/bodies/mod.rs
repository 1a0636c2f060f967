//! Rigid bodies in the engine. There each has its origin at its centre of mass, which is what the
//! engine assumes of the root of a multibody, and what rounds least.

mod exchange;
mod fragments;
mod sleep;
mod switching;

use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, MassProperties as EngineMass, PhysicsWorld, RigidBodyBuilder,
    RigidBodyHandle, Vector,
};

pub(super) use fragments::Fragments;

use super::units::LengthScale;
use super::{Engine, curvature, cylinder_aabb, filter, settings, wake_neighbours};
use crate::math::{Vec3, pose};
use crate::mesh::{Collision, from_engine, to_engine, to_engine_pose};
use crate::model::{Body, Dynamics, Model, Role};
use crate::sim::state::{MassProperties, RigidState, Wrench};

/// Whatever each step asks of a body is kept here, even if the model or the engine has it too.
/// Among thousands of bodies, each of those look-ups would be a cache miss.
pub(in crate::sim) struct RigidBody {
    pub state: RigidState,
    /// Its state as the last step began.
    pub start: RigidState,
    pub mass: MassProperties,
    /// How far it reaches from its centre of mass, and the least distance through it.
    pub reach: f64,
    pub thickness: f64,
    /// These four are those of the model's body. The dampings are the linear and the angular one.
    pub restitution: f64,
    pub dampings: [f64; 2],
    /// `None` unless it is dynamic.
    gravity_scale: Option<f64>,
    has_motion: bool,
    /// The forces on it through the step, besides gravity, about its centre of mass.
    pub applied: Wrench,
    /// It is not only drawn, has appeared, and has not been removed.
    pub is_present: bool,
    /// It was awake in the last step.
    pub has_moved: bool,
    pub is_joined: bool,
    /// It has `asleep`, and nothing has woken it yet.
    pub is_held_asleep: bool,
    /// An event has ended its time as a kinematic body.
    is_released: bool,
    /// A soft body may meet it in this step, or did act on it in the last.
    pub(super) is_near_soft: bool,
    pub is_held_by_soft: bool,
    pub(super) is_attached_to_soft: bool,
    pub(super) is_round: bool,
    /// One of its contacts slid as the last step ended.
    pub(super) is_slipping: bool,
    pub(super) expects_impact: bool,
    /// The engine lets us modify its contacts.
    pub(super) is_hooked: bool,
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
    /// What the engine has of `applied`, and the extra substeps that it has been asked for.
    applied_in_engine: Wrench,
    extra_substeps: usize,
    /// Its centre as the engine last had it, rounded to `f32`.
    rounded: Vec3,
    sleep_speed: f64,
}

/// 1 for a body 20 cm thick or more. A smaller one moves more slowly for the same look, so its
/// speeds of rest and sleep are lower in proportion.
pub(in crate::sim) fn speed_scale(thickness: f64) -> f64 {
    (thickness / 0.2).clamp(0.02, 1.0)
}

/// Contacts are worked out in the frame of whichever body came first, and a floor's rounds least.
pub(super) fn insert_all(model: &Model, world: &mut PhysicsWorld) -> Vec<RigidBody> {
    let mut bodies: Vec<RigidBody> =
        model.bodies.iter().map(|b| RigidBody::new(b, model)).collect();
    for is_dynamic in [false, true] {
        for (at, body) in bodies.iter_mut().enumerate() {
            if body.is_present && model.bodies[at].is_dynamic() == is_dynamic {
                body.insert((at, &model.bodies[at]), model, world);
            }
        }
    }
    bodies
}

/// A body's shapes as one collider, about its centre of mass.
pub(super) fn collider(
    (at, body): (usize, &Body),
    collision: &Collision,
    model: &Model,
    scale: LengthScale,
) -> Option<ColliderBuilder> {
    let (mut offset, shape) = collision.joined()?;
    offset.translation = scale.to_engine(from_engine(offset.translation) - body.inertia.center);
    let builder = settings::collider(
        cylinder_aabb::with_analytic_aabb(scale.shape(shape)),
        &body.contact,
        model,
    );
    Some(builder.position(offset).user_data(filter::tag(at)))
}

impl RigidBody {
    fn new(body: &Body, model: &Model) -> RigidBody {
        let (mut state, mut sleep_speed) = (RigidState::at_rest(body, &body.pose), 0.0);
        let is_solid = !matches!(body.role, Role::Drawn);
        let [reach, thickness] = if is_solid { [body.reach(), body.thickness()] } else { [0.0; 2] };
        let (mut dampings, mut gravity_scale) = ([0.0; 2], None);
        if let Role::Dynamic(dynamics) = body.role {
            dampings = [dynamics.linear_damping, dynamics.angular_damping];
            gravity_scale = Some(dynamics.gravity_scale);
            (state.velocity, state.angular_velocity) =
                (dynamics.velocity, dynamics.angular_velocity);
            // Its weight would have it past this speed within a hundredth of a second. With no
            // weight nothing holds a body still, so it never sleeps.
            let weight = model.environment.gravity.norm() * dynamics.gravity_scale.abs();
            sleep_speed = (model.solver.sleep_speed * speed_scale(thickness)).min(0.01 * weight);
        }
        RigidBody {
            start: state,
            mass: MassProperties::of(body),
            applied: Wrench::default(),
            has_moved: false,
            is_joined: false,
            is_held_asleep: body.is_asleep,
            is_released: false,
            is_near_soft: false,
            is_held_by_soft: false,
            is_attached_to_soft: false,
            is_round: body.collision.0.iter().any(|(_, shape)| curvature::is_round(&*shape.0)),
            is_slipping: false,
            expects_impact: false,
            removed_at: None,
            loads: Vec::new(),
            contact_impulse: Wrench::default(),
            handle: RigidBodyHandle::invalid(),
            collider: None,
            substeps: 0,
            applied_in_engine: Wrench::default(),
            extra_substeps: 0,
            is_hooked: false,
            restitution: body.contact.restitution,
            dampings,
            gravity_scale,
            has_motion: body.motion.is_some(),
            rounded: state.center,
            state,
            reach,
            thickness,
            is_present: is_solid && body.shard.is_none(),
            sleep_speed,
        }
    }

    fn insert(&mut self, (at, body): (usize, &Body), model: &Model, world: &mut PhysicsWorld) {
        let scale = LengthScale::of(world);
        let builder = match body.role {
            Role::Static | Role::Drawn => RigidBodyBuilder::fixed(),
            Role::Kinematic => RigidBodyBuilder::kinematic_position_based(),
            Role::Dynamic(dynamics) => self.dynamic(&dynamics, scale),
        };
        let builder = builder.allow_fast_rotation(true);
        self.handle = world.insert_body(builder.pose(scale.pose_to_engine(&self.state.frame())));
        let mass = self.engine_mass(scale);
        // Given both a body's mass and a collider's, even one of 0, the engine diagonalizes their sum
        // again, and at times swaps its axes. So there is only ever one of the two.
        match collider((at, body), &body.collision, model, scale) {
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
        self.rounded = scale.to_si(inserted.translation());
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
            .linvel(scale.to_engine(self.state.velocity))
            .angvel(to_engine(self.state.angular_velocity))
            .linear_damping(dynamics.linear_damping as f32)
            .angular_damping(dynamics.angular_damping as f32)
            .gravity_scale(if self.is_held_asleep { 0.0 } else { dynamics.gravity_scale as f32 })
            .gyroscopic_forces_enabled(!self.mass.is_isotropic)
    }

    /// Hands the engine its state.
    pub(super) fn write(&mut self, world: &mut PhysicsWorld, wakes: bool) {
        let scale = LengthScale::of(world);
        let engine = &mut world.bodies[self.handle];
        engine.set_position(scale.pose_to_engine(&self.state.frame()), wakes);
        engine.set_linvel(scale.to_engine(self.state.velocity), wakes);
        engine.set_angvel(to_engine(self.state.angular_velocity), wakes);
        self.rounded = scale.to_si(engine.translation());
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

    /// Whether pushes move it, as they do a rigid body that is not following its motion.
    pub fn is_free(&self, at: usize) -> bool {
        self.bodies[at].mass.inverse_mass > 0.0
    }

    /// The acceleration of its weight.
    pub fn gravity_on(&self, at: usize) -> Vec3 {
        match self.bodies[at].gravity_scale {
            Some(scale) if !self.bodies[at].is_held_asleep => {
                self.model.environment.gravity * scale
            }
            _ => Vec3::zeros(),
        }
    }

    pub fn clear_forces(&mut self) {
        self.bodies.iter_mut().for_each(|body| body.applied = Wrench::default());
        self.fragments.forces.clear();
    }

    /// It acts through the coming step, about the centre of mass.
    pub fn add_force(&mut self, at: usize, wrench: Wrench) {
        self.bodies[at].applied += wrench;
    }

    /// A link of a multibody gets the nearest state that its joints allow, at the next [`Self::commit`].
    pub fn set_state(&mut self, at: usize, state: RigidState, wakes: bool) {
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
            self.contacts.retain(|contact| contact.bodies().is_none_or(|ends| !ends.contains(&at)));
            let body = &mut self.bodies[at];
            body.collider
                .into_iter()
                .for_each(|collider| wake_neighbours(&mut self.world, collider));
            self.world.bodies[body.handle].set_enabled(false);
            (body.state.velocity, body.state.angular_velocity) = (Vec3::zeros(), Vec3::zeros());
            (body.has_moved, self.is_disturbed) = (false, true);
        }
    }
}
