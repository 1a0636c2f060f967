//! Mechanisms in reduced coordinates.

use std::ops::Range;

use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MassProperties,
    Multibody as EngineMultibody, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector,
};

use super::impulse::frame_along;
use super::motor::{self, AXES};
use crate::math::{Pose, Rotation, Vec3};
use crate::model::{Joint, Role};
use crate::sim::engine::units::LengthScale;
use crate::sim::engine::{Engine, filter};
use crate::sim::state::exp;

/// The engine's work on a multibody grows with the cube of its degrees of freedom. This many take
/// about as long as the time that they simulate.
const MAX_DEGREES_OF_FREEDOM: usize = 66;
/// A light link under tension between two loose joints vibrates like a string. In reduced
/// coordinates that blows up, and measured on chains, impulse joints err less once a link carries
/// this many times its own mass.
const MAX_MASS_RATIO: f64 = 16.0;
/// Past this angle in radians, an `f32` rounds a slow hinge's substep by over 0.1 %.
const MAX_WINDING: f32 = 16.0;
/// A kinematic base is a root this many times as heavy as all that it carries.
const BASE_INERTIA_RATIO: f64 = 1e6;
/// The engine inverts a link's inertia, in its units, through a determinant that must fit an `f32`.
const INVERTIBLE_MOMENTS: Range<f64> = 1e-12..1e12;

/// What a tree hangs from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MultibodyBase {
    /// Nothing: this body is its root.
    Free(usize),
    Fixed,
    Kinematic(usize),
}

pub(super) struct KinematicTree {
    pub base: MultibodyBase,
    /// Each after its parent.
    pub links: Vec<MultibodyLink>,
}

pub(super) struct MultibodyLink {
    pub body: usize,
    joint: usize,
    /// Which of the joint's two bodies it is. With 0, the engine's coordinates run the other way.
    end: usize,
    /// The joint's coordinates when the engine's are zero.
    origin: [f64; 6],
    /// The engine limits the sum of a ball joint's past turns, which is no angle. So each limit of
    /// one is an impulse joint about a single axis, which is aimed in every step.
    limit_joints: Vec<ImpulseJointHandle>,
}

pub(super) struct Multibody {
    pub tree: KinematicTree,
    pub root: RigidBodyHandle,
    /// A link's state was set from outside.
    pub is_changed: bool,
}

fn free_axes(joint: &Joint, axes: Range<usize>) -> usize {
    joint.dofs[axes].iter().filter(|dof| dof.range.is_some()).count()
}

/// Whether the engine has such a joint in reduced coordinates, with that one of its ends as the child.
fn is_reducible(joint: &Joint, end: usize) -> bool {
    let (slides, turns) = (free_axes(joint, 0..3), free_axes(joint, 3..6));
    let is_driven = joint.dofs[3..].iter().any(|dof| dof.motor.is_some());
    let is_coaxial = slides == 1
        && (0..3)
            .all(|axis| free_axes(joint, axis..axis + 1) == free_axes(joint, axis + 3..axis + 4));
    let is_reversible = slides == 0 || turns == 0 || is_coaxial;
    joint.link.is_none() && (turns < 2 || turns == 3 && !is_driven) && (end == 1 || is_reversible)
}

impl KinematicTree {
    /// `None` if the joints close a loop, or the engine cannot reduce them.
    pub fn of(bodies: &[usize], joints: &[usize], engine: &Engine) -> Option<KinematicTree> {
        let model = engine.model;
        let moves = |end: Option<usize>| end.filter(|&end| engine.is_free(end));
        let mut anchors = joints
            .iter()
            .flat_map(|&at| engine.joint_ends(at).into_iter().filter(|&end| moves(end).is_none()));
        let heavier = |a: &usize, b: &usize| {
            engine.bodies[*a].mass.mass.total_cmp(&engine.bodies[*b].mass.mass)
        };
        let base = match anchors.next() {
            None => MultibodyBase::Free(bodies.iter().copied().max_by(heavier)?),
            Some(Some(at))
                if matches!(model.bodies[at].role, Role::Kinematic | Role::Dynamic(_)) =>
            {
                MultibodyBase::Kinematic(at)
            }
            Some(_) => MultibodyBase::Fixed,
        };
        let root = if let MultibodyBase::Free(root) = base { Some(root) } else { None };
        let dofs: usize = joints.iter().map(|&at| free_axes(&model.joints[at], 0..6)).sum();
        let fits = |&at: &usize| {
            INVERTIBLE_MOMENTS.contains(&(engine.definition(at).inertia.tensor.trace() / 3.0))
        };
        if joints.len() + root.iter().len() != bodies.len()
            || dofs + if base == MultibodyBase::Fixed { 0 } else { 6 } > MAX_DEGREES_OF_FREEDOM
            || !bodies.iter().all(fits)
        {
            return None;
        }
        let (mut links, mut left): (Vec<MultibodyLink>, _) = (Vec::new(), joints.to_vec());
        for next in 0..=joints.len() {
            let parent =
                next.checked_sub(1).map_or(Some(root), |at| Some(Some(links.get(at)?.body)))?;
            let is_child = |at: &mut usize| engine.joint_ends(*at).map(moves).contains(&parent);
            for joint in left.extract_if(.., is_child) {
                let ends = engine.joint_ends(joint).map(moves);
                let end = usize::from(ends[0] == parent);
                let body = ends[end].filter(|_| is_reducible(&model.joints[joint], end))?;
                links.push(MultibodyLink {
                    body,
                    joint,
                    end,
                    origin: [0.0; 6],
                    limit_joints: Vec::new(),
                });
            }
        }
        Some(KinematicTree { base, links }).filter(|tree| !tree.has_a_taut_link(engine))
    }

    /// See [`MAX_MASS_RATIO`].
    fn has_a_taut_link(&self, engine: &Engine) -> bool {
        // For each link, the mass of all beyond it, of what is rigidly fixed to it, and of what swings from it.
        let mut masses: Vec<[f64; 3]> = self
            .links
            .iter()
            .map(|link| engine.bodies[link.body].mass.mass)
            .map(|mass| [mass, mass, 0.0])
            .collect();
        (0..self.links.len()).rev().any(|at| {
            let (link, [all, welded, swinging]) = (&self.links[at], masses[at]);
            let joint = &engine.model.joints[link.joint];
            let is_loose =
                joint.dofs[3..].iter().any(|dof| dof.range.is_some() && dof.motor.is_none());
            let parent = self
                .links
                .iter()
                .position(|other| Some(other.body) == engine.joint_ends(link.joint)[1 - link.end]);
            if let Some([beyond, fixed, loose]) = parent.map(|parent| &mut masses[parent]) {
                *beyond += all;
                *fixed += if is_loose { 0.0 } else { welded };
                *loose += if is_loose { all } else { swinging };
            }
            is_loose && swinging > MAX_MASS_RATIO * welded
        })
    }

    /// Each body that moves freely, with its place among the engine's links.
    pub fn bodies(&self) -> impl Iterator<Item = (usize, usize)> {
        let root = if let MultibodyBase::Free(root) = self.base { Some((0, root)) } else { None };
        root.into_iter().chain((1..).zip(self.links.iter().map(|link| link.body)))
    }
}

impl MultibodyLink {
    fn sign(&self) -> f64 {
        if self.end == 1 { 1.0 } else { -1.0 }
    }

    /// A coordinate of the joint as the engine counts it, in SI units.
    fn to_engine(&self, axis: usize, value: f64) -> f64 {
        self.sign() * (value - self.origin[axis])
    }
}

impl Multibody {
    pub fn get<'w>(&self, world: &'w PhysicsWorld) -> &'w EngineMultibody {
        let joints = &world.multibody_joints;
        let id = joints.rigid_body_link(self.root).map(|link| link.multibody);
        id.and_then(|id| joints.get_multibody(id)).expect("it is in the engine until it is removed")
    }

    pub fn get_mut<'w>(
        &self,
        joints: &'w mut rapier3d::prelude::MultibodyJointSet,
    ) -> &'w mut EngineMultibody {
        let id = joints.rigid_body_link(self.root).map(|link| link.multibody);
        id.and_then(|id| joints.get_multibody_mut(id))
            .expect("it is in the engine until it is removed")
    }

    pub fn is_wound(&self, world: &PhysicsWorld) -> bool {
        let is_wound =
            |coordinates: &[f32]| coordinates.iter().any(|angle| angle.abs() > MAX_WINDING);
        let mut hinges = self.get(world).links().filter(|link| link.joint.ndofs() < 3);
        hinges.any(|link| is_wound(&[3, 4, 5].map(|axis| link.joint.coords()[axis])))
    }
}

impl Engine<'_> {
    pub(super) fn insert_multibody(&mut self, mut tree: KinematicTree) -> Multibody {
        let scale = LengthScale::of(&self.world);
        let [mass, moment] = tree.bodies().fold([0.0; 2], |[mass, moment], (_, at)| {
            let properties = &self.bodies[at].mass;
            [mass + properties.mass, moment + properties.moments.max()]
        });
        let root = match tree.base {
            MultibodyBase::Free(at) => self.bodies[at].handle,
            MultibodyBase::Fixed => self.world.insert_body(RigidBodyBuilder::fixed()),
            MultibodyBase::Kinematic(at) => {
                let inertia = self.bodies[tree.links[0].body].mass.moments;
                let properties =
                    MassProperties::new(Vector::ZERO, mass as f32, scale.moment(inertia));
                let builder = RigidBodyBuilder::dynamic().additional_mass_properties(properties);
                let pose = scale.pose_to_engine(&self.bodies[at].start.frame());
                let root = self.world.insert_body(builder.gravity_scale(0.0).pose(pose));
                self.world.bodies[root]
                    .recompute_mass_properties_from_colliders(&self.world.colliders);
                root
            }
        };
        for (number, link) in tree.links.iter_mut().enumerate() {
            let is_anchored = number == 0 && !matches!(tree.base, MultibodyBase::Free(_));
            self.insert_link(link, is_anchored.then_some((root, tree.base)));
        }
        let mut multibody = Multibody { tree, root, is_changed: true };
        let engine = multibody.get_mut(&mut self.world.multibody_joints);
        engine.forward_kinematics(&self.world.bodies, true);
        engine.damping_mut().fill(0.0);
        if let MultibodyBase::Kinematic(at) = multibody.tree.base {
            let center = self.bodies[at].start.center;
            let arms = multibody.tree.bodies().map(|(_, body)| {
                (self.bodies[body].state.center - center).norm() + self.bodies[body].reach
            });
            let moment = (moment + mass * arms.sum::<f64>().powi(2)) * scale.0 * scale.0;
            engine.armature_mut().rows_mut(0, 3).fill((BASE_INERTIA_RATIO * mass) as f32);
            engine.armature_mut().rows_mut(3, 3).fill((BASE_INERTIA_RATIO * moment) as f32);
        }
        self.project(&mut multibody);
        multibody
    }

    /// The engine's coordinates start from zero, so the joint's present ones go into its frames.
    fn insert_link(
        &mut self,
        link: &mut MultibodyLink,
        anchor: Option<(RigidBodyHandle, MultibodyBase)>,
    ) {
        let (joint, scale) = (&self.model.joints[link.joint], LengthScale::of(&self.world));
        let frames = self.joint_frames(link.joint, |end| self.bodies[end].start);
        link.origin = self.joint_position(link.joint, &frames);
        let [parent, child] = [1 - link.end, link.end];
        let mut local = self.joints.slots[link.joint].local;
        if anchor.is_some_and(|(_, base)| base == MultibodyBase::Fixed) {
            local[parent] = frames.frames[parent];
        }
        let relative = frames.frames[parent].inv_mul(&frames.frames[child]);
        let is_ball = free_axes(joint, 3..6) == 3;
        let slide = Vec3::from_fn(|axis, _| {
            relative.translation.vector[axis] * free_axes(joint, axis..axis + 1) as f64
        });
        let hinge = Vec3::from_column_slice(&link.origin[3..]) * link.sign();
        let turn: Rotation = if is_ball { relative.rotation } else { exp(hinge) };
        let mut data = GenericJoint { contacts_enabled: joint.collides, ..GenericJoint::default() };
        data.local_frame1 = scale.pose_to_engine(&(local[parent] * Pose::from(slide)));
        data.local_frame2 = scale.pose_to_engine(&(local[child] * turn.inverse()));
        for (axis, dof) in joint.dofs.iter().enumerate() {
            match dof.range {
                None => _ = data.lock_axes(AXES[axis].into()),
                Some(range)
                    if range.iter().any(|end| end.is_finite()) && (axis < 3 || !is_ball) =>
                {
                    let unit = if axis < 3 { scale.0 } else { 1.0 };
                    let [a, b] = range
                        .map(|end| (link.to_engine(axis, end) * unit).clamp(-1e30, 1e30) as f32);
                    data.set_limits(AXES[axis], [a.min(b), a.max(b)]);
                }
                Some(_) => {}
            }
        }
        let mut handles = self
            .joint_ends(link.joint)
            .map(|end| end.map_or(RigidBodyHandle::invalid(), |end| self.bodies[end].handle));
        if let Some((root, _)) = anchor {
            handles[parent] = root;
            // The root only stands in for that body, so the engine does not know them as joined.
            if joint.bodies[parent].is_some() && !joint.collides {
                filter::enable(&mut self.world, self.bodies[link.body].collider);
            }
        }
        self.world.multibody_joints.insert(handles[parent], handles[child], data, false);
        let mut stop = GenericJoint::default();
        [stop.local_frame1, stop.local_frame2] = local.map(|frame| scale.pose_to_engine(&frame));
        let limit_joints = if is_ball { frames.angle_limits(joint, &link.origin).len() } else { 0 };
        let insert = |_| self.world.impulse_joints.insert(handles[0], handles[1], stop, false);
        link.limit_joints = (0..limit_joints).map(insert).collect();
    }

    pub(super) fn remove_multibody(&mut self, multibody: Multibody) {
        for &stop in multibody.tree.links.iter().flat_map(|link| &link.limit_joints) {
            self.world.impulse_joints.remove(stop, false);
        }
        self.world.multibody_joints.remove_multibody_articulations(multibody.root, false);
        if !matches!(multibody.tree.base, MultibodyBase::Free(_)) {
            self.world.remove_body(multibody.root);
        }
    }

    /// A kinematic base moves evenly through a step, and its change of velocity is a blow to the rest.
    pub(super) fn follow_base(&mut self, multibody: &mut Multibody) {
        if let MultibodyBase::Kinematic(at) = multibody.tree.base {
            let speed = self.bodies[at].start.top_speed(1.0);
            if speed > 0.0 || !self.world.bodies[multibody.root].is_sleeping() {
                let pose =
                    LengthScale::of(&self.world).pose_to_engine(&self.bodies[at].start.frame());
                self.world.bodies[multibody.root].set_position(pose, speed > 0.0);
                multibody
                    .get_mut(&mut self.world.multibody_joints)
                    .forward_kinematics(&self.world.bodies, true);
                multibody.is_changed = true;
            }
        }
        if multibody.is_changed {
            self.project(multibody);
        }
    }

    pub(super) fn drive_multibody(
        &mut self,
        multibody: &Multibody,
        span: &Range<f64>,
        is_settling: bool,
    ) {
        let scale = LengthScale::of(&self.world);
        for (number, link) in (1..).zip(&multibody.tree.links) {
            for (axis, dof) in self.model.joints[link.joint].dofs.iter().enumerate() {
                let Some(drive) = dof.motor.as_ref().filter(|_| dof.range.is_some()) else {
                    continue;
                };
                let [position, velocity] =
                    motor::target(drive, self.drives.get(&link.joint), span, is_settling);
                let target = [link.to_engine(axis, position), link.sign() * velocity];
                let engine = multibody.get_mut(&mut self.world.multibody_joints).link_mut(number);
                if engine.is_some_and(|engine| {
                    motor::set(&mut engine.joint.data, axis, drive, target, scale)
                }) {
                    self.world.wake_up(self.bodies[link.body].handle, true);
                }
            }
            if !link.limit_joints.is_empty()
                && !self.world.bodies[self.bodies[link.body].handle].is_sleeping()
            {
                self.align_limit_joints(link, multibody.tree.base);
            }
        }
    }

    fn align_limit_joints(&mut self, link: &MultibodyLink, base: MultibodyBase) {
        let joint = &self.model.joints[link.joint];
        let frames = self.joint_frames(link.joint, |end| self.bodies[end].start);
        let limits = frames.angle_limits(joint, &self.joint_position(link.joint, &frames));
        for (limit, &handle) in limits.iter().zip(&link.limit_joints) {
            let Some(stop) = self.world.impulse_joints.get_mut(handle, false) else { continue };
            let (axis, rate) =
                (limit.gradient.try_normalize(1e-12).unwrap_or(Vec3::x()), limit.gradient.norm());
            [stop.data.local_frame1.rotation, stop.data.local_frame2.rotation] =
                [0, 1].map(|end| {
                    let moves = self.joints.ends(link.joint)[end]
                        .is_some_and(|body| self.bodies[body].mass.inverse_mass > 0.0);
                    let is_the_world = base == MultibodyBase::Fixed && !moves;
                    frame_along(
                        axis,
                        &if is_the_world { Default::default() } else { frames.states[end] },
                    )
                });
            // The engine takes limits that are a whole turn apart for none.
            let room = limit
                .range
                .map(|end| ((end - limit.angle) / rate.max(1e-12)).clamp(-2.0, 2.0) as f32);
            stop.data.set_limits(JointAxis::AngX, room);
            stop.data.limit_axes = JointAxesMask::ANG_X;
        }
    }
}
