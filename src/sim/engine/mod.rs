//! The adapter around rapier. Nothing outside this folder names its types or its units: what goes
//! in and comes out is SI, in `f64`, and is known by its index in the model.

mod bodies;
mod compensated_sum;
mod contacts;
mod curvature;
mod cylinder_aabb;
mod filter;
mod hooks;
mod joints;
mod padding;
mod plane_depenetration;
mod rolling;
mod settings;
mod sliding;
mod soft;
mod spawn;
mod units;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rapier3d::prelude::{ColliderHandle, PhysicsWorld};

pub(super) use bodies::{RigidBody, speed_scale};
pub(super) use contacts::Contact;
pub(super) use hooks::CLOSED_GAP_SHARE;
pub(super) use padding::{Padding, Paddings};
pub(super) use soft::{Anchor, SoftBodyView, Tie};

use super::collision::WiderMargins;
use super::{Drive, SimulationError};
use crate::model::{Model, Role};
use crate::threads::ThreadPool;
use filter::CollisionFilter;
use hooks::ContactHooks;
use joints::Joints;
use plane_depenetration::FloorDepenetration;
use rolling::RollingFriction;
use soft::{EngineSoftBodies, TearEvents};

pub(super) struct Engine<'a> {
    pub model: &'a Model,
    /// rapier spreads a step over whichever pool it is called in.
    pub pool: ThreadPool,
    /// By joint, from a caller who steps the simulation.
    pub drives: BTreeMap<usize, Drive>,
    world: PhysicsWorld,
    bodies: Vec<RigidBody>,
    fragments: bodies::Fragments,
    soft: EngineSoftBodies<'a>,
    joints: Joints,
    thickened_planes: FloorDepenetration,
    rolling: RollingFriction,
    contacts: Vec<Contact>,
    owners: contacts::ColliderOwners,
    /// The last force between two soft bodies, by their colliders. The engine forgets it as they fall asleep.
    soft_forces: BTreeMap<[(u32, u32); 2], f64>,
    imminent: BTreeSet<[usize; 2]>,
    paddings: Paddings,
    wider_margins: WiderMargins,
    /// Something has been changed that may wake a body.
    is_disturbed: bool,
    /// The dynamic bodies that are kinematic for a time.
    switching: Vec<usize>,
    /// The bodies that start out kinematic have been made so.
    has_started: bool,
}

impl<'a> Engine<'a> {
    pub fn new(model: &'a Model, pool: ThreadPool) -> Engine<'a> {
        let wider_margins = WiderMargins::default();
        let mut world = settings::new_world(model, wider_margins.clone());
        let mut bodies = bodies::insert_all(model, &mut world);
        let mut engine = Engine {
            soft: EngineSoftBodies::new(model, &mut world),
            joints: Joints::new(model, &mut bodies),
            thickened_planes: FloorDepenetration::default(),
            rolling: RollingFriction::new(model),
            contacts: Vec::new(),
            owners: contacts::ColliderOwners::default(),
            soft_forces: BTreeMap::new(),
            imminent: BTreeSet::new(),
            paddings: Paddings::new(),
            wider_margins,
            is_disturbed: true,
            switching: (0..model.bodies.len())
                .filter(|&at| model.bodies[at].is_kinematic.is_some())
                .collect(),
            has_started: false,
            fragments: bodies::Fragments::new(model),
            drives: BTreeMap::new(),
            model,
            pool,
            world,
            bodies,
        };
        engine.disable_unspawned();
        engine.switch_kinematic_bodies(model.clock.step_time(0));
        engine.thicken_planes();
        engine
    }

    /// The length of a step.
    pub fn seconds(&self) -> f64 {
        1.0 / self.model.solver.steps_per_second
    }

    /// Integrates forces, resting contacts, joints and soft bodies over the times in `span`.
    /// Motors only hold while it `is_settling`.
    pub fn step(&mut self, span: &Range<f64>, is_settling: bool) -> Result<(), SimulationError> {
        self.soft.before_step(&self.bodies, &mut self.world, span);
        self.mark_bodies_near_soft_ones();
        self.begin_bodies(span)?;
        self.drive_joints(span, is_settling);
        self.resist_rolling();
        if !std::mem::take(&mut self.is_disturbed) && self.is_asleep() {
            self.bodies.iter_mut().for_each(|body| body.has_moved = false);
            return Ok(());
        }
        let (tears, links, seconds) =
            (TearEvents::default(), self.choose_hooks(), self.seconds() as f32);
        let filter = CollisionFilter {
            model: self.model,
            joints: &self.joints,
            thickened_planes: &self.thickened_planes,
        };
        let margin = units::LengthScale::of(&self.world).length(self.model.solver.contact_margin);
        let hooks = ContactHooks {
            filter,
            links,
            paddings: &self.paddings,
            scale: units::LengthScale::of(&self.world),
            imminent: std::mem::take(&mut self.imminent),
            margin,
            seconds,
        };
        self.pool.run(|| self.world.step_with_events(&hooks, &tears));
        self.read_bodies();
        self.check_bodies(span.end)?;
        self.soft.after_step(tears, &mut self.world, span.end)?;
        self.read_joints();
        self.read_contacts();
        self.restore_thin_planes();
        Ok(())
    }

    /// Whether a step would change nothing.
    fn is_asleep(&self) -> bool {
        let is_idle = |(at, body): (usize, &RigidBody)| match self.is_free(at) {
            true => self.world.bodies[body.handle].is_sleeping(),
            false => matches!(self.model.bodies[at].role, Role::Static | Role::Drawn),
        };
        self.soft.list.iter().all(|soft| soft.cloth.is_some()) && self.present_bodies().all(is_idle)
    }
}

/// Wakes whatever may rest on a collider that is about to go.
fn wake_neighbours(world: &mut PhysicsWorld, collider: ColliderHandle) {
    let ends = world.contact_pairs_with(collider).flat_map(|pair| [pair.collider1, pair.collider2]);
    let parents: Vec<_> = ends.filter_map(|end| world.colliders.get(end)?.parent()).collect();
    parents.into_iter().for_each(|parent| world.wake_up(parent, true));
}
