//! Bodies that are `asleep`. They are dynamic all along, so that the blow which wakes one is solved
//! as any other. Until then they weigh nothing, and are put back after each step.

use disjoint::DisjointSet;

use crate::math::Vec3;
use crate::model::{MatterId, Role};
use crate::sim::engine::Engine;
use crate::sim::state::Wrench;

impl Engine<'_> {
    /// Wakes a body, with all that are asleep and touch it or are joined to it.
    pub fn wake(&mut self, at: usize) {
        if !self.bodies[at].is_held_asleep {
            return;
        }
        let mut sets = DisjointSet::with_len(self.bodies.len());
        for [a, b] in
            self.contacts.iter().filter_map(|contact| contact.bodies()).chain(self.joined_pairs())
        {
            if self.bodies[a].is_held_asleep && self.bodies[b].is_held_asleep {
                sets.join(a, b);
            }
        }
        for other in (0..self.bodies.len()).filter(|&other| sets.is_joined(at, other)) {
            let Role::Dynamic(dynamics) = self.model.bodies[other].role else { continue };
            self.bodies[other].is_held_asleep = false;
            let engine = &mut self.world.bodies[self.bodies[other].handle];
            engine.set_gravity_scale(dynamics.gravity_scale as f32, true);
        }
        self.is_disturbed = true;
    }

    /// The two bodies of each intact joint that has two.
    fn joined_pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let joints = (0..self.model.joints.len()).filter(|&joint| self.is_intact(joint));
        joints.map(|joint| self.joint_ends(joint)).filter_map(|[a, b]| Some([a?, b?]))
    }

    fn bodies_held_asleep(&self) -> Vec<usize> {
        self.present_bodies().filter(|(_, body)| body.is_held_asleep).map(|(at, _)| at).collect()
    }

    /// Before a step, once its forces are known. Wakes what cloth or particles have pushed, and what
    /// a force of more than its weight acts on. Any lesser force is dropped.
    pub fn wake_pushed_bodies(&mut self) {
        for at in self.bodies_held_asleep() {
            let body = &self.bodies[at];
            let force = body.applied.linear.norm() + body.applied.angular.norm() / body.reach;
            if force > body.mass.mass * self.model.environment.gravity.norm()
                || body.state.top_speed(body.reach) > 0.0
            {
                self.wake(at);
            }
        }
        self.bodies_held_asleep()
            .into_iter()
            .for_each(|at| self.bodies[at].applied = Wrench::default());
    }

    /// After a step, in which the pairs in `struck` had impacts. Wakes what was touched by anything
    /// that moves, and puts the rest back.
    pub fn hold_bodies_asleep(&mut self, struck: impl Iterator<Item = [usize; 2]>) {
        if !self.bodies.iter().any(|body| body.is_held_asleep) {
            return;
        }
        let moves = |of: MatterId| match of {
            MatterId::Body(at) => {
                !self.bodies[at].is_held_asleep && (self.is_free(at) || self.bodies[at].has_moved)
            }
            MatterId::SoftBody(_) | MatterId::Particles(_) => true,
        };
        let pressed = self
            .contacts
            .iter()
            .filter(|contact| contact.force > 0.0)
            .map(|contact| contact.owners);
        let pairs =
            struck.chain(self.joined_pairs()).map(|pair| pair.map(MatterId::Body)).chain(pressed);
        let touched =
            Vec::from_iter(pairs.filter(|pair| pair.iter().any(|&of| moves(of))).flatten());
        for of in touched {
            if let MatterId::Body(at) = of {
                self.wake(at);
            }
        }
        for at in self.bodies_held_asleep() {
            let mut start = self.bodies[at].start;
            (start.velocity, start.angular_velocity) = (Vec3::zeros(), Vec3::zeros());
            if self.bodies[at].state != start {
                self.set_state(at, start, false);
            }
        }
    }
}
