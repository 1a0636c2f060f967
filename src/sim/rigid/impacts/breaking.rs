//! Impacts that break a body. It takes only the share of the blow that it bore, and is then split.
//! What struck it goes on from there, and meets the loose shards in impacts of their own.

use super::{BodyCcdState, ImpactResolver};
use crate::sim::engine::Engine;
use crate::sim::rigid::fracture::{Blow, Split};

impl ImpactResolver<'_> {
    /// Those that the island's impulses make. It is left with the share of them that was borne.
    pub(super) fn find_splits(&mut self, time: f64, engine: &Engine) -> Vec<Split> {
        let struck = Vec::from_iter(
            self.island.bodies().map(|(at, _)| at).filter(|&at| self.fractures.can_part(at)),
        );
        if struck.is_empty() {
            return Vec::new();
        }
        let state_of = |at: usize| self.trajectories[at].at(time, &engine.bodies()[at].mass);
        let blow = Blow {
            time: self.start + time,
            contacts: self.island.contact_impulses().collect(),
            joints: self.island.joint_impulses().collect(),
            state_of: &state_of,
        };
        let (shares, splits): (Vec<f64>, Vec<Split>) =
            struck.into_iter().filter_map(|at| self.fractures.strike(at, &blow, engine)).unzip();
        shares.into_iter().reduce(f64::min).into_iter().for_each(|share| self.island.scale(share));
        splits
    }

    /// Carries them out at `time` in the step. Gives the bodies whose paths must be searched again.
    pub(super) fn split_in_flight(
        &mut self,
        splits: Vec<Split>,
        time: f64,
        engine: &mut Engine,
    ) -> Vec<usize> {
        if splits.is_empty() {
            return Vec::new();
        }
        let moves = |at: &usize| self.ccd_states[*at].is_moving;
        let mut changed = Vec::from_iter(self.island.bodies().map(|(at, _)| at).filter(moves));
        for split in splits {
            let (path, ccd_state) = (self.trajectories[split.0], &mut self.ccd_states[split.0]);
            let state = path.at(time, &engine.bodies()[split.0].mass);
            *ccd_state = BodyCcdState { version: ccd_state.version + 1, ..BodyCcdState::default() };
            for (at, offset) in self.fractures.split(split, self.start + self.duration, engine) {
                self.trajectories[at] = path.of_part(time, &state, offset, engine.is_free(at));
                let (is_moving, ccd_state) =
                    (engine.bodies()[at].has_moved, &mut self.ccd_states[at]);
                *ccd_state = BodyCcdState {
                    is_moving,
                    is_placed: true,
                    has_impulse: engine.is_free(at),
                    ..*ccd_state
                };
                changed.push(at);
            }
        }
        self.shapes.follow_splits(self.model, engine);
        for &at in &changed {
            // The limit on impacts is for a pinch that never ends, and a body has only so many bonds.
            (self.ccd_states[at].version, self.ccd_states[at].impacts) =
                (self.ccd_states[at].version + 1, 0);
        }
        changed
    }

    /// Carries out splits between two steps.
    pub fn split(&mut self, splits: Vec<Split>, time: f64, engine: &mut Engine) {
        for split in splits {
            self.fractures
                .split(split, time, engine)
                .into_iter()
                .for_each(|(at, _)| self.ccd_states[at].is_placed = false);
        }
        self.shapes.follow_splits(self.model, engine);
    }
}
