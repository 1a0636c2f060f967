//! Fragments: sets of shards that still hold together. Each is one rigid body of the engine, which
//! has the index of its first shard.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::RigidBody;
use crate::math::{Pose, Vec3, place};
use crate::model::{Body, Model};
use crate::sim::engine::Engine;
use crate::sim::state::{RigidState, Wrench};

pub(in crate::sim::engine) struct Fragments {
    /// For each of the model's bodies, the one that it moves with. A shard's is its whole at first.
    by_body: Vec<usize>,
    /// By body: the shards of a fragment, and what they make together if they are several.
    shards: Vec<Vec<usize>>,
    definitions: Vec<Option<Arc<Body>>>,
    /// Each fragment that was ever made, after the body that it came from.
    history: Vec<[usize; 2]>,
    /// What acts on single shards through the step, each about its own centre of mass.
    pub(super) forces: BTreeMap<usize, Wrench>,
}

impl Fragments {
    pub fn new(model: &Model) -> Fragments {
        let all = 0..model.bodies.len();
        Fragments {
            by_body: all.clone().map(|at| model.whole_of(at)).collect(),
            shards: all.clone().map(|at| model.shards_of(at).collect()).collect(),
            definitions: vec![None; all.len()],
            history: Vec::new(),
            forces: BTreeMap::new(),
        }
    }
}

impl Engine<'_> {
    /// The shape and mass that a body has now.
    pub fn definition(&self, at: usize) -> &Body {
        self.fragments.definitions[at].as_deref().unwrap_or(&self.model.bodies[at])
    }

    /// The same, if that is not what the model has.
    pub fn changed_definition(&self, at: usize) -> Option<Arc<Body>> {
        self.fragments.definitions[at].clone()
    }

    pub fn fragment_of(&self, at: usize) -> usize {
        self.fragments.by_body[at]
    }

    /// Those that move with a body. There are none unless it is a whole that can break, or a fragment.
    pub fn shards_in(&self, at: usize) -> &[usize] {
        &self.fragments.shards[at]
    }

    /// Each fragment that was ever made, after the body that it came from.
    pub fn splits(&self) -> &[[usize; 2]] {
        &self.fragments.history
    }

    /// The frame of its whole, as a body in some state carries it.
    pub fn frame_of_whole(&self, at: usize, state: &RigidState) -> Pose {
        let body = self.definition(at);
        state.pose(body) * Pose::from(-body.origin_in_whole())
    }

    /// The state of a shard's own centre of mass, when its fragment is in `state`.
    pub fn state_of_shard(&self, shard: usize, state: &RigidState) -> RigidState {
        let (body, frame) =
            (&self.model.bodies[shard], self.frame_of_whole(self.fragment_of(shard), state));
        state.at(place(&frame, body.center_in_whole()))
    }

    /// It acts on the shard's fragment through the coming step, and is about the shard's own centre of mass.
    pub fn add_force_on_shard(&mut self, shard: usize, wrench: Wrench) {
        let (fragment, state) =
            (self.fragment_of(shard), self.bodies[self.fragment_of(shard)].state);
        if self.is_free(fragment) {
            self.add_force(
                fragment,
                wrench.shifted(self.state_of_shard(shard, &state).center - state.center),
            );
        }
        *self.fragments.forces.entry(shard).or_default() += wrench;
    }

    pub fn shard_forces(&self) -> impl Iterator<Item = (usize, Wrench)> {
        self.fragments.forces.iter().map(|(&shard, &wrench)| (shard, wrench))
    }

    /// Puts fragments in a body's place, each moving as that part of it does. Each joint goes to the
    /// shard that `shard_at` gives for a point in the whole's frame. Gives, for each fragment, its index and
    /// where its centre is from the body's, in the body's axes.
    pub fn split(
        &mut self,
        from: usize,
        parts: Vec<Vec<usize>>,
        shard_at: impl Fn(Vec3) -> usize,
        time: f64,
    ) -> Vec<(usize, Vec3)> {
        self.wake(from);
        let joints = self.detach_joints(from);
        let (center, RigidBody { start, state, handle, .. }) =
            (self.definition(from).center_in_whole(), &self.bodies[from]);
        let (states, handle) = ([*start, *state], *handle);
        self.remove_body(from);
        self.fragments.shards[from].clear();
        match self.model.bodies[from].shard {
            Some(_) => drop(self.world.remove_body(handle)),
            None => self.bodies[from].removed_at = Some(time),
        }
        let mut made = Vec::new();
        for shards in parts {
            let at = shards[0];
            self.fragments.definitions[at] =
                (shards.len() > 1).then(|| Arc::new(self.model.fragment(&shards)));
            let body = self.fragments.definitions[at].as_deref().unwrap_or(&self.model.bodies[at]);
            let offset = body.center_in_whole() - center;
            let [start, state] = states.map(|it| it.at(it.center + it.rotation * offset));
            let has_moved = body.may_move();
            self.bodies[at] = RigidBody {
                start,
                state,
                has_moved,
                is_present: true,
                ..RigidBody::new(body, self.model)
            };
            self.bodies[at].insert((at, body), self.model, &mut self.world);
            shards.iter().for_each(|&shard| self.fragments.by_body[shard] = at);
            self.fragments.shards[at] = shards;
            self.fragments.history.push([from, at]);
            made.push((at, offset));
        }
        for (joint, end, local) in joints {
            let fragment = self.fragment_of(shard_at(center + local.translation.vector));
            let offset = self.definition(fragment).center_in_whole() - center;
            self.attach_joint((joint, end, Pose::from(-offset) * local), fragment);
        }
        made
    }
}
