//! Putting cloth that is still to sleep.

use rapier3d::parry::glamx::DVec3;

use super::exchange::Passage;
use super::grouping::Group;
use crate::sim::engine::{Engine, speed_scale};

/// An island that stays slower than this, in m/s, for so many seconds is put to sleep.
const SLEEP_SPEED: f64 = 0.002;
const SLEEP_SECONDS: f64 = 0.5;

#[derive(Default)]
pub(super) struct Sleep {
    /// What the island was made of in the last step: its bodies, their revisions and their ties.
    makeup: (Group, Vec<u64>, usize),
    still_seconds: f64,
}

impl Sleep {
    /// Looks at an island as a step begins, and says whether it sleeps through that.
    pub fn sleeps(&mut self, group: &Group, passages: &[Passage], engine: &Engine) -> bool {
        let revisions = group.soft.iter().map(|&at| engine.soft_body(at).revision()).collect();
        let ties = engine.ties().filter(|tie| group.soft.contains(&tie.body)).count();
        let was_asleep = self.still_seconds > SLEEP_SECONDS + engine.seconds();
        let is_still = |&at: &usize| {
            let (soft, passage) = (engine.soft_body(at), &passages[at]);
            let (body, keys) = (soft.body(), &soft.body().properties);
            if body.cloth.is_none() {
                return passage.start == passage.end;
            }
            // With no weight nothing holds a body still, and what is slow may only have begun to move.
            let weight = engine.model.environment.gravity.norm() * keys.gravity_scale.abs();
            let speed = (SLEEP_SPEED * speed_scale(soft.longest_side())).min(0.01 * weight);
            let most = if was_asleep { 0.0 } else { speed * speed };
            let is_pin_still = |at| passage.velocities[at as usize] == DVec3::ZERO;
            keys.can_sleep
                && weight > 0.0
                && soft.forces().iter().all(|force| force.norm_squared() == 0.0)
                && passage.velocities.iter().all(|velocity| velocity.length_squared() <= most)
                && soft.pinned().all(is_pin_still)
        };
        let makeup = (group.clone(), revisions, ties);
        let is_quiet = makeup == self.makeup
            && group.rigid.iter().all(|&at| !engine.bodies()[at].has_moved)
            && group.soft.iter().all(is_still);
        self.makeup = makeup;
        self.still_seconds = if is_quiet { self.still_seconds + engine.seconds() } else { 0.0 };
        self.still_seconds > SLEEP_SECONDS
    }
}
