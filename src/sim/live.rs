//! Reading and changing a simulation between its steps.

use super::{Simulation, rigid, threads};
use crate::math::{Pose, Vec3};
use crate::model::{MatterId, SoftBody};

/// A soft body as it is now, all its pieces together.
pub struct SoftBodyMeasurements {
    pub particles: usize,
    pub center: Vec3,
    pub volume: f64,
    pub rest_volume: f64,
}

impl Simulation<'_> {
    pub fn pose(&self, body: usize) -> Pose {
        rigid::body_state(&self.engine, body, self.time()).pose
    }

    pub fn has_soft_body(&self, at: usize) -> bool {
        self.engine.soft_body(at).is_present()
    }

    pub fn soft_body(&self, at: usize) -> &SoftBody {
        self.engine.soft_body(at).body()
    }

    pub fn soft_reading(&self, at: usize) -> SoftBodyMeasurements {
        let soft = self.engine.soft_body(at);
        let [volume, rest_volume] = soft.volumes();
        SoftBodyMeasurements {
            particles: soft.count(),
            center: soft.center()[0],
            volume,
            rest_volume,
        }
    }

    /// `None` if there is no such particle.
    pub fn soft_position(&self, at: usize, particle: usize) -> Option<Vec3> {
        let soft = self.engine.soft_body(at);
        (particle < soft.count()).then(|| soft.position(particle as u32))
    }

    /// `None` if there is no such particle.
    pub fn set_pinned(&mut self, at: usize, particle: usize, is_pinned: bool) -> Option<()> {
        let (time, count) = (self.time(), self.engine.soft_body(at).count());
        (particle < count).then(|| self.engine.set_pinned(at, particle as u32, is_pinned, time))
    }

    pub fn remove_soft_body(&mut self, at: usize) {
        self.engine.remove(MatterId::SoftBody(at), self.time());
    }

    /// Builds it anew. `None` if its cells are too small for the units that the engine runs in.
    pub fn replace_soft_body(&mut self, at: usize, body: SoftBody) -> Option<()> {
        threads::fit_pool_to(&body, &mut self.engine.pool);
        self.engine.replace_soft_body(at, body, self.time())
    }

    /// Gives it the material, limit, pins and forces of `body`, and leaves its state alone.
    pub fn retune_soft_body(&mut self, at: usize, body: SoftBody) {
        threads::fit_pool_to(&body, &mut self.engine.pool);
        self.engine.retune_soft_body(at, body, self.time());
    }
}
