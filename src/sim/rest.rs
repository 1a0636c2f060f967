//! Whether all is at rest.

use super::engine::{Engine, speed_scale};
use crate::model::{Clock, Model};

/// In m/s, for a body of ordinary size and weight.
const REST_SPEED: f64 = 0.01;
/// Long enough not to take the top of a throw or the end of a swing for rest.
pub(super) const REST_SECONDS: f64 = 0.25;

#[derive(Default)]
pub(super) struct RestDetector {
    /// For how many steps nothing has moved.
    still_steps: u64,
    has_moved: bool,
    /// Whether settling ended in rest.
    pub settled: Option<bool>,
}

/// Nothing so thick that is at rest is faster, in m/s. What falls passes it in a tenth of the time.
pub(super) fn rest_speed(thickness: f64, model: &Model) -> f64 {
    let weight =
        Some(model.environment.gravity.norm()).filter(|weight| *weight > 0.0).unwrap_or(f64::MAX);
    (REST_SPEED * speed_scale(thickness)).min(0.1 * REST_SECONDS * weight)
}

impl RestDetector {
    pub fn after_settling(settled: Option<bool>) -> RestDetector {
        RestDetector { settled, ..RestDetector::default() }
    }

    /// Looks at the rigid and soft bodies, once a step.
    pub fn note(&mut self, engine: &Engine) {
        let limit = |thickness: f64| rest_speed(thickness, engine.model);
        let moves = engine
            .dynamic_bodies()
            .any(|(_, body)| body.state.top_speed(body.reach) > limit(body.thickness))
            || engine
                .soft_bodies()
                .any(|(_, soft)| soft.is_faster_than(limit(soft.longest_side())));
        self.still_steps = if moves { 0 } else { self.still_steps + 1 };
        self.has_moved |= moves;
    }

    /// Whether no body has moved for a while.
    pub fn has_come_to_rest(&self, clock: &Clock) -> bool {
        self.still_steps as f64 > REST_SECONDS * clock.steps_per_second()
    }

    /// The same, or none has moved at all in a clip too short for that.
    pub fn is_at_rest(&self, clock: &Clock) -> bool {
        self.has_come_to_rest(clock) || !self.has_moved
    }
}
