//! The bodies of the model as the surroundings meet them. A shard may move as a part of a larger body.

use std::collections::HashMap;

use crate::math::Vec3;
use crate::sim::engine::Engine;
use crate::sim::state::{RigidState, exp};

/// A body of the model in the coming step.
pub(super) struct Piece {
    /// The engine's body that it moves with, and where its own centre of mass is from that one's.
    pub fragment: usize,
    pub lever: Vec3,
    /// Where it will be in the middle of the step. A force that depends on position would feed it
    /// energy if it were taken at the start.
    pub state: RigidState,
    /// The share of its cut faces that lies open.
    pub open_share: f64,
}

#[derive(Default)]
pub(super) struct Pieces {
    /// By shard, as of so many splits.
    open_shares: HashMap<usize, f64>,
    splits: usize,
}

impl Pieces {
    pub fn update(&mut self, engine: &Engine) {
        if std::mem::replace(&mut self.splits, engine.splits().len()) == self.splits {
            return;
        }
        for fracture in &engine.model.fractures {
            // The areas that are open, and all of them.
            let mut areas = vec![[0.0; 2]; fracture.shards.len()];
            for bond in fracture.bonds.iter() {
                let [a, b] =
                    bond.shards.map(|shard| engine.fragment_of(fracture.shards.start + shard));
                for shard in bond.shards {
                    areas[shard][0] += if a == b { 0.0 } else { bond.area };
                    areas[shard][1] += bond.area;
                }
            }
            let shares =
                areas.into_iter().map(|[open, all]| if all > 0.0 { open / all } else { 1.0 });
            self.open_shares.extend(fracture.shards.clone().zip(shares));
        }
    }

    /// For a field. What can break is met shard by shard, moving or not, so that the field loads its bonds.
    pub fn in_field(&self, at: usize, engine: &Engine) -> Option<Piece> {
        let is_met = match engine.model.bodies[at].shard {
            Some(_) => true,
            None => engine.is_free(at) && engine.shards_in(at).is_empty(),
        };
        is_met.then(|| self.piece(at, engine)).flatten()
    }

    /// For air and water, which meet a body that has not broken as one shape.
    pub fn in_fluid(&self, at: usize, engine: &Engine) -> Option<Piece> {
        let (fragment, shard) = (engine.fragment_of(at), engine.model.bodies[at].shard);
        let is_met = engine.is_free(fragment) && shard.is_none_or(|shard| shard.whole != fragment);
        is_met.then(|| self.piece(at, engine)).flatten()
    }

    fn piece(&self, at: usize, engine: &Engine) -> Option<Piece> {
        let (fragment, seconds) = (engine.fragment_of(at), engine.seconds());
        let start = Some(&engine.bodies()[fragment]).filter(|body| body.is_present)?.state;
        let middle = RigidState {
            center: start.center + start.velocity * (seconds / 2.0),
            rotation: exp(start.angular_velocity * (seconds / 2.0)) * start.rotation,
            ..start
        };
        let is_shard = engine.model.bodies[at].shard.is_some();
        let state = if is_shard { engine.state_of_shard(at, &middle) } else { middle };
        let open_share = self.open_shares.get(&at).copied().unwrap_or(0.0);
        Some(Piece { fragment, lever: state.center - middle.center, state, open_share })
    }
}
