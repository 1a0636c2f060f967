//! Joints in the engine.
//!
//! Bodies that are joined to each other are a mechanism. One that is a tree is a multibody, in
//! reduced coordinates: its joints cannot stretch, and it keeps its energy. Any other is held by
//! impulse joints, in maximal coordinates. A mechanism is built again whenever that may change.

mod impulse;
mod load;
mod mechanism;
mod motor;
mod multibody;
mod projection;
mod substeps;

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;
use std::ops::Range;

use rapier3d::prelude::{ImpulseJointHandle, RigidBodyHandle};

use super::units::LengthScale;
use super::{Engine, RigidBody};
use crate::math::Pose;
use crate::model::{Link, Model};
use crate::sim::joint_frames::JointFrames;
use crate::sim::state::{RigidState, Wrench};
use mechanism::Mechanism;

pub(super) struct Joints {
    slots: Vec<EngineJoint>,
    /// For each body, its joints that are whole.
    of_body: Vec<Vec<usize>>,
    /// Each by its first body.
    mechanisms: BTreeMap<usize, Mechanism>,
    mechanism_of: Vec<Option<usize>>,
    /// Bodies whose mechanism is to be built before the next step.
    unassembled: BTreeSet<usize>,
    /// What stands for the world at the end of an impulse joint.
    ground: Option<RigidBodyHandle>,
    /// The most extra substeps that any body took in the last step, and any soft body.
    most_extra: [usize; 2],
}

struct EngineJoint {
    /// The bodies that carry it: the model's, or the fragments of those once they have broken.
    ends: [Option<usize>; 2],
    /// Each frame, about its body's centre of mass.
    local: [Pose; 2],
    /// See [`JointFrames::coordinates`]. Whole turns are counted.
    position: [f64; 6],
    is_intact: bool,
    /// `None` while it is part of a multibody.
    handle: Option<ImpulseJointHandle>,
}

impl Joints {
    pub fn new(model: &Model, bodies: &mut [RigidBody]) -> Joints {
        let mut of_body = vec![Vec::new(); bodies.len()];
        let mut slots = Vec::new();
        for (at, joint) in model.joints.iter().enumerate() {
            let states =
                joint.bodies.map(|end| end.map_or(RigidState::default(), |end| bodies[end].state));
            let local = [0, 1].map(|end| states[end].frame().inv_mul(&joint.frames[end]));
            let mut position = JointFrames { frames: joint.frames, states }.coordinates(joint);
            position[3..].iter_mut().for_each(|angle| *angle = libm::remainder(*angle, TAU));
            slots.push(EngineJoint {
                ends: joint.bodies,
                local,
                position,
                is_intact: true,
                handle: None,
            });
            for &end in joint.bodies.iter().flatten() {
                of_body[end].push(at);
                bodies[end].is_joined = true;
            }
        }
        Joints {
            unassembled: (0..bodies.len()).filter(|&at| bodies[at].is_joined).collect(),
            mechanisms: BTreeMap::new(),
            mechanism_of: vec![None; bodies.len()],
            ground: None,
            most_extra: [0; 2],
            slots,
            of_body,
        }
    }

    pub fn of_body(&self, body: usize) -> &[usize] {
        &self.of_body[body]
    }

    pub fn ends(&self, joint: usize) -> [Option<usize>; 2] {
        self.slots[joint].ends
    }

    pub fn is_link(&self, body: usize) -> bool {
        self.mechanism_of[body].is_some_and(|key| self.mechanisms[&key].multibody.is_some())
    }

    /// If the body is a link, notes that its state was changed, and says so.
    pub fn defer_change(&mut self, body: usize) -> bool {
        let mechanism = self.mechanism_of[body].and_then(|key| self.mechanisms.get_mut(&key));
        let multibody = mechanism.and_then(|mechanism| mechanism.multibody.as_mut());
        multibody.map(|multibody| multibody.is_changed = true).is_some()
    }

    fn frames(&self, at: usize, state: impl Fn(usize) -> RigidState) -> JointFrames {
        let states = self.ends(at).map(|end| end.map_or(RigidState::default(), &state));
        let frames = [0, 1].map(|end| states[end].frame() * self.slots[at].local[end]);
        JointFrames { frames, states }
    }
}

impl Engine<'_> {
    pub fn joints_of(&self, body: usize) -> &[usize] {
        self.joints.of_body(body)
    }

    /// `None` is the world.
    pub fn joint_ends(&self, joint: usize) -> [Option<usize>; 2] {
        self.joints.ends(joint)
    }

    /// Takes a body's joints out of the engine, to be built again before the next step.
    pub(super) fn loosen_joints(&mut self, body: usize) {
        for joint in self.joints_of(body).to_vec() {
            if let Some(handle) = self.joints.slots[joint].handle.take() {
                self.world.remove_impulse_joint(handle);
            }
            for end in self.joint_ends(joint).into_iter().flatten() {
                self.joints.mechanism_of[end].into_iter().for_each(|key| self.disassemble(key));
                self.joints.unassembled.insert(end);
            }
        }
    }

    /// Frees a body of its joints. Gives each with the end that the body was, and that end's frame about its centre.
    pub(super) fn detach_joints(&mut self, body: usize) -> Vec<(usize, usize, Pose)> {
        self.loosen_joints(body);
        self.bodies[body].is_joined = false;
        let detached = std::mem::take(&mut self.joints.of_body[body]).into_iter().map(|joint| {
            let end = usize::from(self.joint_ends(joint)[1] == Some(body));
            (joint, end, self.joints.slots[joint].local[end])
        });
        detached.collect()
    }

    /// Gives one end of a joint that was detached to another body.
    pub(super) fn attach_joint(&mut self, (joint, end, local): (usize, usize, Pose), body: usize) {
        let slot = &mut self.joints.slots[joint];
        (slot.ends[end], slot.local[end], self.bodies[body].is_joined) = (Some(body), local, true);
        self.joints.of_body[body].push(joint);
        self.joints.unassembled.insert(body);
    }

    /// The bodies of each mechanism.
    pub fn mechanisms(&self) -> Vec<Vec<usize>> {
        self.joints.mechanisms.values().map(|mechanism| mechanism.bodies.clone()).collect()
    }

    /// Whether a contact bore on the body, or on any other of its mechanism, in the last step.
    pub fn has_loaded_contact(&self, body: usize) -> bool {
        let is_loaded = |key: usize| self.joints.mechanisms[&key].is_loaded;
        !self.bodies[body].loads.is_empty() || self.joints.mechanism_of[body].is_some_and(is_loaded)
    }

    pub(super) fn note_loaded_mechanisms(&mut self) {
        for Mechanism { bodies, is_loaded, .. } in self.joints.mechanisms.values_mut() {
            *is_loaded = bodies.iter().any(|&at| !self.bodies[at].loads.is_empty());
        }
    }

    /// Whether two bodies are parts of one mechanism.
    pub fn share_a_mechanism(&self, bodies: [usize; 2]) -> bool {
        let [first, second] = bodies.map(|at| self.joints.mechanism_of[at]);
        first.is_some() && first == second
    }

    pub fn is_intact(&self, joint: usize) -> bool {
        self.joints.slots[joint].is_intact
    }

    /// Its frames, were each body in the state that `state` gives for its index.
    pub fn joint_frames(&self, joint: usize, state: impl Fn(usize) -> RigidState) -> JointFrames {
        self.joints.frames(joint, state)
    }

    /// Its coordinates at such frames, with whole turns counted.
    pub fn joint_position(&self, joint: usize, frames: &JointFrames) -> [f64; 6] {
        self.unwrapped(joint, frames, self.joints.slots[joint].position)
    }

    fn unwrapped(&self, at: usize, frames: &JointFrames, near: [f64; 6]) -> [f64; 6] {
        let joint = &self.model.joints[at];
        let mut position = frames.coordinates(joint);
        for axis in 3..if joint.swings() { 4 } else { 6 } {
            position[axis] = near[axis] + libm::remainder(position[axis] - near[axis], TAU);
        }
        position
    }

    /// Whether it is outside any multibody.
    pub fn is_impulse_joint(&self, joint: usize) -> bool {
        self.joints.slots[joint].handle.is_some()
    }

    /// What an impulse joint gave its second body over the last step, about that one's anchor. The
    /// engine keeps only its last substep, so this is right for a steady load.
    pub fn steady_joint_impulse(&self, at: usize) -> Wrench {
        let engine =
            self.joints.slots[at].handle.and_then(|handle| self.world.impulse_joints.get(handle));
        engine.map_or(Wrench::default(), |engine| {
            let last =
                LengthScale::of(&self.world).wrench_to_si(load::impulse(engine, &self.world));
            last * self.joint_substeps(at) as f64
        })
    }

    pub fn joint_substeps(&self, joint: usize) -> usize {
        let ends = self.joint_ends(joint).into_iter().flatten();
        ends.map(|end| self.substeps_of(end)).max().unwrap_or(1)
    }

    /// Those of the last step. A body takes the most that its island asks for, and beside any
    /// multibody the engine counts all that is awake as one island.
    pub fn substeps_of(&self, at: usize) -> usize {
        let (body, [of_any, of_soft]) = (&self.bodies[at], self.joints.most_extra);
        let shared = match self.world.multibody_joints.multibodies().next() {
            Some(_) => of_any,
            None if body.is_near_soft => of_soft,
            None => 0,
        };
        let requested = self.world.bodies[body.handle].additional_solver_iterations();
        self.world.integration_parameters.num_solver_iterations + requested.max(shared)
    }

    /// Takes it out for good.
    pub fn remove_joint(&mut self, at: usize) {
        if !std::mem::take(&mut self.joints.slots[at].is_intact) {
            return;
        }
        if let Some(handle) = self.joints.slots[at].handle.take() {
            self.world.remove_impulse_joint(handle);
        }
        for end in self.joint_ends(at).into_iter().flatten() {
            self.joints.of_body[end].retain(|&joint| joint != at);
            self.bodies[end].is_joined = !self.joints.of_body[end].is_empty();
            self.joints.mechanism_of[end].into_iter().for_each(|key| self.disassemble(key));
            self.world.wake_up(self.bodies[end].handle, true);
        }
        self.is_disturbed = true;
    }

    /// Builds the mechanisms that are unassembled, and sets motors and limits for the times in `span`.
    pub(super) fn drive_joints(&mut self, span: &Range<f64>, is_settling: bool) {
        if self.joints.slots.is_empty() {
            return;
        }
        self.rebuild_mechanisms();
        self.fit_substeps();
        let mut mechanisms = std::mem::take(&mut self.joints.mechanisms);
        for multibody in
            mechanisms.values_mut().filter_map(|mechanism| mechanism.multibody.as_mut())
        {
            self.follow_base(multibody);
            self.drive_multibody(multibody, span, is_settling);
        }
        self.joints.mechanisms = mechanisms;
        for at in (0..self.joints.slots.len()).rev() {
            let is_spring = matches!(self.model.joints[at].link, Some(Link::Spring { .. }));
            if is_spring && self.is_intact(at) {
                self.insert_impulse_joint(at);
            }
            self.drive_impulse_joint(at, span, is_settling);
        }
        self.joints.most_extra = [0; 2];
        for (_, body) in
            self.world.bodies.iter().filter(|(_, body)| body.is_enabled() && !body.is_sleeping())
        {
            for most in &mut self.joints.most_extra[..1 + usize::from(body.soft_body().is_some())] {
                *most = body.additional_solver_iterations().max(*most);
            }
        }
    }

    pub(super) fn read_joints(&mut self) {
        let mut mechanisms = std::mem::take(&mut self.joints.mechanisms);
        for multibody in
            mechanisms.values_mut().filter_map(|mechanism| mechanism.multibody.as_mut())
        {
            self.read_multibody(multibody);
        }
        self.joints.mechanisms = mechanisms;
        for (at, joint) in self.model.joints.iter().enumerate() {
            let frames = self.joint_frames(at, |end| self.bodies[end].state);
            // A fast wheel turns more than half a turn in a step.
            let (last, rates) = (self.joints.slots[at].position, frames.rates(joint));
            let expected = std::array::from_fn(|axis| last[axis] + rates[axis] * self.seconds());
            self.joints.slots[at].position = self.unwrapped(at, &frames, expected);
        }
    }

    /// Makes the states that were set on links agree with their joints.
    pub fn commit(&mut self) {
        let mut mechanisms = std::mem::take(&mut self.joints.mechanisms);
        let multibodies =
            mechanisms.values_mut().filter_map(|mechanism| mechanism.multibody.as_mut());
        multibodies
            .filter(|multibody| multibody.is_changed)
            .for_each(|multibody| self.project(multibody));
        self.joints.mechanisms = mechanisms;
    }
}
