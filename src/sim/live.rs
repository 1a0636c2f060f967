//! Reading and changing a simulation between its steps.

use super::Simulation;
use super::gauge::Gauge;
use crate::math::{Pose, Vec3};
use crate::model::SoftBody;

/// A soft body as it is now, all its pieces together.
pub struct SoftReading {
    pub particles: usize,
    pub center: Vec3,
    pub volume: f64,
    pub rest_volume: f64,
}

impl Simulation<'_> {
    pub fn pose(&self, body: usize) -> Pose {
        self.rigid.state(body, &self.world, self.time()).pose
    }

    pub fn has_soft_body(&self, at: usize) -> bool {
        self.soft.list[at].is_present
    }

    pub fn soft_body(&self, at: usize) -> &SoftBody {
        &self.soft.list[at].body
    }

    pub fn soft_reading(&self, at: usize) -> SoftReading {
        let soft = &self.soft.list[at];
        let [volume, rest_volume] = soft.volumes(&self.world);
        SoftReading {
            particles: soft.count(),
            center: soft.center(&self.world)[0],
            volume,
            rest_volume,
        }
    }

    /// `None` if there is no such particle.
    pub fn soft_position(&self, at: usize, particle: usize) -> Option<Vec3> {
        let soft = &self.soft.list[at];
        (particle < soft.count()).then(|| soft.position(&self.world, particle as u32))
    }

    /// `None` if there is no such particle.
    pub fn set_pinned(&mut self, at: usize, particle: usize, is_pinned: bool) -> Option<()> {
        let (time, soft) = (self.time(), self.soft.edit(at));
        (particle < soft.count())
            .then(|| soft.set_pinned(&mut self.world, particle as u32, is_pinned, time))
    }

    pub fn remove_soft_body(&mut self, at: usize) {
        self.soft.remove(at, &mut self.world);
    }

    /// Builds it anew. `None` if its cells are too small for the units that the engine runs in.
    pub fn replace_soft_body(&mut self, at: usize, body: SoftBody) -> Option<()> {
        let time = self.time();
        self.teams.admit(&body);
        (Gauge::for_cells_of([&body]) <= Gauge::of(&self.world))
            .then(|| self.soft.replace(at, body, &mut self.world, time))
    }

    /// Gives it the material, limit, pins and forces of `body`, and leaves its state alone.
    pub fn retune_soft_body(&mut self, at: usize, body: SoftBody) {
        let (time, soft) = (self.time(), self.soft.edit(at));
        self.teams.admit(&body);
        soft.body = body;
        soft.apply_material(self.model, &mut self.world, time);
        soft.key_pins(&mut self.world, time);
        soft.set_forces(&mut self.world, &[]);
    }
}
