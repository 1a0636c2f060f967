//! Rigid bodies in the engine.

use rapier3d::prelude::{
    ActiveHooks, Collider, ColliderHandle, MassProperties, PairFilterContext, PhysicsHooks,
    PhysicsWorld, RigidBody, RigidBodyBuilder, RigidBodyHandle, SolverFlags,
};

use super::gauge::Gauge;
use super::rounding::Rounding;
use super::skin::Skin;
use super::{Stopped, blew_up, cylinder, world};
use crate::math::{Mat3, Pose, Vec3, place, pose, rotation_of};
use crate::mesh::{from_engine, to_engine};
use crate::model::{Body, Dynamics, Inertia, Model, Role};
use crate::recording::BodyState;

/// Past this distance in metres an `f32` cannot tell one kilometre from the next.
const FARTHEST: f64 = 1e10;
/// A body that stays slower than this, in m/s, for half a second is put to sleep.
const SLEEP_SPEED: f64 = 0.005;
/// With more bodies than this, the order in which they enter the engine shows in its speed.
const THRONG: usize = 2000;

pub(super) struct RigidBodies<'a> {
    pub bodies: &'a [Body],
    /// `None` for what is only drawn, has yet to appear, or has been removed.
    pub handles: Vec<Option<RigidBodyHandle>>,
    pub rounding: Vec<Rounding>,
    pub skin: Skin,
    /// The handles of those that have yet to appear.
    pub waiting: Vec<Option<RigidBodyHandle>>,
    /// Where each removed body was last.
    last_poses: Vec<Option<Pose>>,
}

impl<'a> RigidBodies<'a> {
    pub fn new(model: &'a Model, world: &mut PhysicsWorld) -> RigidBodies<'a> {
        let (detail, gauge) = (world::detail(model), Gauge::of(world));
        let skin = Skin::for_model(model);
        let mut insert = |at: usize| {
            let body = &model.bodies[at];
            let builder = match body.role {
                Role::Drawn => return None,
                Role::Static => RigidBodyBuilder::fixed(),
                Role::Kinematic => {
                    RigidBodyBuilder::kinematic_position_based().allow_fast_rotation(true)
                }
                Role::Dynamic(dynamics) => dynamic(&dynamics, &body.inertia, gauge),
            };
            let handle = world.insert_body(builder.pose(gauge.pose_inward(&body.pose)));
            if let Some((offset, shape)) = body.collision.joined().map(|joined| gauge.shape(joined))
            {
                let hooks = if body.filter.avoids.is_empty() {
                    ActiveHooks::empty()
                } else {
                    ActiveHooks::FILTER_CONTACT_PAIRS
                };
                let collider = world::collider(cylinder::quickened(shape), &body.contact, model)
                    .position(offset)
                    .active_hooks(hooks);
                world.insert_collider(collider.user_data(at as u128 + 1), Some(handle));
            }
            let inserted = &mut world.bodies[handle];
            // Otherwise the mass reads 0 until the first step.
            inserted.recompute_mass_properties_from_colliders(&world.colliders);
            if let Role::Dynamic(dynamics) = body.role {
                let weight = model.gravity.norm() * dynamics.gravity_scale.abs();
                let speed = (SLEEP_SPEED * detail).min(0.01 * weight);
                set_sleep_speed(inserted, speed / f64::from(skin.share));
            }
            Some(handle)
        };
        let mut handles = vec![None; model.bodies.len()];
        insertion_order(model).into_iter().for_each(|at| handles[at] = insert(at));
        RigidBodies {
            rounding: vec![Rounding::default(); model.bodies.len()],
            last_poses: vec![None; model.bodies.len()],
            waiting: vec![None; model.bodies.len()],
            skin,
            bodies: &model.bodies,
            handles,
        }
    }

    /// Each body that the engine has, with its index.
    pub fn each(&self) -> impl Iterator<Item = (usize, &'a Body, RigidBodyHandle)> {
        let pairs = self.bodies.iter().zip(&self.handles).enumerate();
        pairs.filter_map(|(at, (body, handle))| Some((at, body, (*handle)?)))
    }

    pub fn remove(&mut self, at: usize, world: &mut PhysicsWorld, time: f64) {
        self.last_poses[at] = Some(self.state(at, world, time).pose);
        if let Some(handle) = self.handles[at].take() {
            world.bodies[handle].set_enabled(false);
            // What rested on it must fall.
            world.wake_up_all(true);
        }
    }

    /// Tells kinematic bodies where to be at `time`.
    pub fn steer(&self, world: &mut PhysicsWorld, time: f64) {
        for (_, body, handle) in self.each() {
            if let Some(motion) = &body.motion {
                let target = Gauge::of(world).pose_inward(&motion.at(time).pose);
                world.bodies[handle].set_next_kinematic_position(target);
            }
        }
    }

    /// The engine disables a body that goes non-finite, and says so for that one step only.
    pub fn check(&self, world: &PhysicsWorld, time: f64) -> Result<(), Stopped> {
        let is_lost = |handle: RigidBodyHandle| {
            world.quarantine().bodies().contains(&handle)
                || Gauge::of(world).outward(world.bodies[handle].translation()).amax() > FARTHEST
        };
        match self.each().find(|&(_, _, handle)| is_lost(handle)) {
            Some((_, body, _)) => {
                let hint = "check its mass, its starting velocity and the forces on it";
                Err(blew_up(&body.name, body.span, time, hint))
            }
            None => Ok(()),
        }
    }

    pub fn state(&self, at: usize, world: &PhysicsWorld, time: f64) -> BodyState {
        let body = &self.bodies[at];
        match (body.role, self.handles[at], &body.motion) {
            (Role::Dynamic(_), Some(handle), _) => {
                let (engine, gauge) = (&world.bodies[handle], Gauge::of(world));
                BodyState {
                    pose: nalgebra::Translation3::from(self.rounding[at].owed / gauge.0)
                        * gauge.pose_outward(engine.position()),
                    velocity: gauge.outward(engine.linvel()),
                    angular_velocity: from_engine(engine.angvel()),
                }
            }
            (_, _, Some(motion)) if self.last_poses[at].is_none() => {
                // Forward, so that at a keyframe it is the velocity that begins there.
                const INSTANT: f64 = 1e-6;
                let [now, next] = [time, time + INSTANT].map(|time| motion.at(time).pose);
                let moved = place(&next, body.inertia.center) - place(&now, body.inertia.center);
                let turned = (next.rotation / now.rotation).scaled_axis();
                BodyState {
                    pose: now,
                    velocity: moved / INSTANT,
                    angular_velocity: turned / INSTANT,
                }
            }
            _ => BodyState {
                pose: self.last_poses[at].unwrap_or(body.pose),
                velocity: Vec3::zeros(),
                angular_velocity: Vec3::zeros(),
            },
        }
    }
}

/// For each new pair, the engine looks through all the pairs of whichever came first. In a throng
/// that must not be the floor. Elsewhere the order is kept, since contacts are worked out in the
/// frame of the first, and a floor's rounds least.
fn insertion_order(model: &Model) -> Vec<usize> {
    let mut order: Vec<usize> = (0..model.bodies.len()).collect();
    if order.len() > THRONG {
        order.sort_by_key(|&at| !model.bodies[at].is_dynamic());
    }
    order
}

/// The index of the rigid body that a collider is part of. It holds that plus one, and others hold 0.
pub(super) fn body_of(collider: &Collider) -> Option<usize> {
    (collider.user_data as usize).checked_sub(1)
}

/// Keeps apart the bodies that a stage filters.
pub(super) struct Filters<'a>(pub &'a [Body]);

impl PhysicsHooks for Filters<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let body = |collider: ColliderHandle| self.0.get(body_of(&pair.colliders[collider])?);
        let meets = body(pair.collider1)
            .zip(body(pair.collider2))
            .is_none_or(|(a, b)| a.filter.allows(&b.filter));
        meets.then_some(SolverFlags::default())
    }
}

fn dynamic(dynamics: &Dynamics, inertia: &Inertia, gauge: Gauge) -> RigidBodyBuilder {
    let Dynamics { velocity, angular_velocity, linear_damping, angular_damping, gravity_scale } =
        *dynamics;
    let (moments, frame) = principal_axes(inertia);
    let frame = gauge.pose_inward(&frame);
    let mass = MassProperties::with_principal_inertia_frame(
        frame.translation,
        inertia.mass as f32,
        gauge.moment(moments),
        frame.rotation,
    );
    RigidBodyBuilder::dynamic()
        .additional_mass_properties(mass)
        .linvel(gauge.inward(velocity))
        .angvel(to_engine(angular_velocity))
        .linear_damping(linear_damping as f32)
        .angular_damping(angular_damping as f32)
        .gravity_scale(gravity_scale as f32)
        // They are zero for a ball or a cube, and dear to work out.
        .gyroscopic_forces_enabled(moments.max() - moments.min() > 1e-9 * moments.max())
        .allow_fast_rotation(true)
}

/// The principal moments, and their frame at the centre of mass.
fn principal_axes(inertia: &Inertia) -> (Vec3, Pose) {
    let scale = inertia.tensor.trace();
    let tensor =
        (inertia.tensor / scale).map(|entry| if entry.abs() < 1e-12 { 0.0 } else { entry });
    let eigen = tensor.symmetric_eigen();
    let [x, y] = [0, 1].map(|axis| Vec3::from(eigen.eigenvectors.column(axis)));
    let axes = rotation_of(Mat3::from_columns(&[x, y, x.cross(&y)]));
    (eigen.eigenvalues * scale, pose(inertia.center, axes))
}

/// The engine's own threshold would stop a body that drifts at 4 cm/s, or starts to fall on a
/// small moon. With no weight nothing holds a body still, so it never sleeps.
fn set_sleep_speed(body: &mut RigidBody, speed: f64) {
    body.activation_mut().normalized_linear_threshold =
        if speed > 0.0 { speed as f32 } else { -1.0 };
}
