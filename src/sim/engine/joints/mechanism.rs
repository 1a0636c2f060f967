//! Finding mechanisms, and choosing their coordinates.

use std::collections::BTreeSet;

use super::multibody::{KinematicTree, Multibody};
use super::substeps;
use crate::model::Link;
use crate::sim::engine::Engine;

/// The engine never renormalizes a multibody's rotations, and keeps a hinge's whole angle in an
/// `f32`. So each is built again after this many seconds. It is longer than falling asleep takes.
const REBUILD_SECONDS: f64 = 1.0;

pub(super) struct Mechanism {
    /// Those that move freely, the first one first.
    pub bodies: Vec<usize>,
    /// Springs hold nothing in place, and are no part of it.
    pub joints: Vec<usize>,
    /// `None` in maximal coordinates.
    pub multibody: Option<Multibody>,
    /// A contact bore on one of its bodies in the last step.
    pub is_loaded: bool,
    /// The sum of the forces on its bodies that its substeps were chosen for, in newtons.
    allowed_pull: Option<f64>,
    /// It is a tree, but a soft body was near. The engine's soft bodies pass through multibodies.
    is_reduction_deferred: bool,
    /// For how many steps it has been awake since it was built, or since a soft body was near.
    age: u32,
}

impl Engine<'_> {
    /// Leaves its bodies as they are, to be gathered again before the next step.
    pub(super) fn disassemble(&mut self, key: usize) {
        let Some(mechanism) = self.joints.mechanisms.remove(&key) else { return };
        for &at in &mechanism.bodies {
            (self.joints.mechanism_of[at], self.bodies[at].substeps) = (None, 0);
            self.joints.unassembled.insert(at);
        }
        if let Some(multibody) = mechanism.multibody {
            self.remove_multibody(multibody);
            mechanism.bodies.iter().for_each(|&at| self.bodies[at].write(&mut self.world, false));
        }
    }

    pub(super) fn rebuild_mechanisms(&mut self) {
        let (mut stale, seconds) = (Vec::new(), self.seconds());
        for (&key, mechanism) in &mut self.joints.mechanisms {
            let bodies = || mechanism.bodies.iter().map(|&at| &self.bodies[at]);
            let (is_near_soft, is_reduced) =
                (bodies().any(|body| body.is_near_soft), mechanism.multibody.is_some());
            mechanism.age = if is_near_soft {
                0
            } else {
                mechanism.age + u32::from(bodies().any(|b| b.has_moved))
            };
            let is_old = f64::from(mechanism.age) * seconds > REBUILD_SECONDS;
            let is_wound = mechanism
                .multibody
                .as_ref()
                .is_some_and(|multibody| multibody.is_wound(&self.world));
            if is_reduced && is_near_soft
                || is_wound
                || is_old && (is_reduced || mechanism.is_reduction_deferred)
            {
                stale.push(key);
            }
        }
        stale.into_iter().for_each(|key| self.disassemble(key));
        while let Some(first) = self.joints.unassembled.pop_first() {
            let body = &self.bodies[first];
            if body.is_present && body.mass.inverse_mass > 0.0 {
                self.assemble(first);
            }
        }
    }

    fn assemble(&mut self, first: usize) {
        let (mut bodies, mut joints) = (vec![first], BTreeSet::new());
        let mut next = 0;
        while let Some(&body) = bodies.get(next) {
            for &at in &self.joints.of_body[body] {
                let joint = &self.model.joints[at];
                if !matches!(joint.link, Some(Link::Spring { .. })) && joints.insert(at) {
                    let ends = self.joints.ends(at).into_iter().flatten();
                    let moving = ends.filter(|&end| self.bodies[end].mass.inverse_mass > 0.0);
                    bodies.extend(moving.filter(|end| self.joints.unassembled.remove(end)));
                }
            }
            next += 1;
        }
        if joints.is_empty() {
            return;
        }
        let joints: Vec<usize> = joints.into_iter().collect();
        let may_reduce = self.model.solver.reduced_coordinates;
        let tree = may_reduce.then(|| KinematicTree::of(&bodies, &joints, self)).flatten();
        let is_reduction_deferred =
            tree.is_some() && bodies.iter().any(|&at| self.bodies[at].is_near_soft);
        let multibody = tree.filter(|_| !is_reduction_deferred).map(|tree| {
            for handle in joints.iter().filter_map(|&at| self.joints.slots[at].handle.take()) {
                self.world.impulse_joints.remove(handle, false);
            }
            self.insert_multibody(tree)
        });
        let mechanism = Mechanism {
            bodies,
            joints,
            multibody,
            is_loaded: false,
            allowed_pull: None,
            is_reduction_deferred,
            age: 0,
        };
        if mechanism.multibody.is_none() {
            mechanism.joints.iter().for_each(|&at| self.insert_impulse_joint(at));
        }
        mechanism.bodies.iter().for_each(|&at| self.joints.mechanism_of[at] = Some(first));
        self.joints.mechanisms.insert(first, mechanism);
    }

    /// Gives impulse joints the substeps that their load needs, once the step's forces are known. Each
    /// change of the count jolts them, so it only rises, and leaves room for twice the forces.
    pub(super) fn fit_substeps(&mut self) {
        for mechanism in self.joints.mechanisms.values_mut().filter(|it| it.multibody.is_none()) {
            let links = || mechanism.bodies.iter().map(|&at| &self.bodies[at]);
            let pull: f64 = links().map(|link| link.applied.linear.norm()).sum();
            if mechanism.allowed_pull.is_some_and(|allowed| pull <= allowed) {
                continue;
            }
            let links = Vec::from_iter(links());
            let substeps = substeps::needed(&links, mechanism.joints.len(), 2.0 * pull, self.model);
            mechanism.allowed_pull = Some(2.0 * pull);
            for &at in &mechanism.bodies {
                if std::mem::replace(&mut self.bodies[at].substeps, substeps) != substeps {
                    self.bodies[at].request_substeps(substeps, self.model, &mut self.world);
                }
            }
        }
    }
}
