//! Reading and changing a soft body from outside the adapter.

use rapier3d::prelude::PhysicsWorld;

use super::EngineSoftBody;
use crate::math::Vec3;
use crate::model::{Model, SoftBody};
use crate::sim::engine::units::LengthScale;
use crate::sim::engine::{Engine, settings};

/// A soft body as it is now, all its pieces together. Tears add particles, and renumber none.
#[derive(Clone, Copy)]
pub(in crate::sim) struct SoftBodyView<'e> {
    soft: &'e EngineSoftBody,
    world: &'e PhysicsWorld,
}

impl<'e> SoftBodyView<'e> {
    pub fn body(self) -> &'e SoftBody {
        &self.soft.body
    }

    pub fn is_present(self) -> bool {
        self.soft.is_present
    }

    /// Its longest side at rest.
    pub fn longest_side(self) -> f64 {
        self.soft.longest_side
    }

    /// How many it takes while it touches no rigid body.
    pub fn substeps(self, model: &Model) -> usize {
        settings::soft_substeps(&self.soft.body, &model.solver)
    }

    pub fn count(self) -> usize {
        self.soft.count()
    }

    pub fn position(self, particle: u32) -> Vec3 {
        self.soft.position(self.world, particle)
    }

    pub fn positions(self) -> Vec<Vec3> {
        self.soft.positions(self.world)
    }

    pub fn velocities(self) -> Vec<Vec3> {
        self.soft.velocities(self.world)
    }

    pub fn masses(self) -> &'e [f64] {
        &self.soft.pieces.masses
    }

    /// 0 for a pinned particle.
    pub fn inverse_masses(self) -> Vec<f64> {
        self.soft.pieces.read(self.world, |particle| particle.inv_mass().into())
    }

    /// The position and velocity of its centre of mass.
    pub fn center(self) -> [Vec3; 2] {
        self.soft.center(self.world)
    }

    /// What its closed pieces enclose now and at rest.
    pub fn volumes(self) -> [f64; 2] {
        self.soft.volumes(self.world)
    }

    pub fn is_pinned(self, particle: u32) -> bool {
        self.soft.is_pinned(particle)
    }

    /// Whether a particle that is awake is faster than `speed`.
    pub fn is_faster_than(self, speed: f64) -> bool {
        let limit = LengthScale::of(self.world).length(speed);
        let mut pieces = self.soft.pieces.handles().map(|handle| &self.world.soft_bodies[handle]);
        pieces.any(|piece| {
            !piece.is_sleeping()
                && piece.particles().iter().any(|particle| particle.velocity().length() > limit)
        })
    }

    /// The particle that each was copied from. One of the first is its own parent.
    pub fn parents(self) -> &'e [u32] {
        &self.soft.pieces.parents
    }

    pub fn triangles(self) -> &'e [[u32; 3]] {
        &self.soft.pieces.triangles
    }

    pub fn cells(self) -> &'e [[u32; 4]] {
        &self.soft.pieces.cells
    }

    /// The lengths of a rope.
    pub fn segments(self) -> &'e [[u32; 2]] {
        &self.soft.pieces.segments
    }

    /// Each edge, with its length at the start.
    pub fn edges(self) -> Vec<([u32; 2], f64)> {
        let edges = self.soft.pieces.edges().into_iter();
        edges.map(|edge| (edge, self.soft.rest_length(edge))).collect()
    }
}

impl Engine<'_> {
    pub fn soft_body(&self, at: usize) -> SoftBodyView<'_> {
        SoftBodyView { soft: &self.soft.list[at], world: &self.world }
    }

    /// Each that is there now, with its index.
    pub fn soft_bodies(&self) -> impl Iterator<Item = (usize, SoftBodyView<'_>)> {
        self.soft.each().map(|(at, soft)| (at, SoftBodyView { soft, world: &self.world }))
    }

    /// One for each particle. They act until they are set again.
    pub fn set_soft_forces(&mut self, at: usize, forces: &[Vec3]) {
        self.soft.list[at].set_forces(&mut self.world, forces);
    }

    /// Pinned particles keep theirs.
    pub fn set_soft_velocities(&mut self, at: usize, velocities: &[Vec3]) {
        self.soft.list[at].set_velocities(&mut self.world, velocities);
    }

    pub fn set_pinned(&mut self, at: usize, particle: u32, is_pinned: bool, time: f64) {
        self.soft.edit(at).set_pinned(&mut self.world, particle, is_pinned, time);
    }

    /// Builds it anew. `None` if its cells are too small for the units that the engine runs in.
    pub fn replace_soft_body(&mut self, at: usize, body: SoftBody, time: f64) -> Option<()> {
        (LengthScale::for_cells_of([&body]) <= LengthScale::of(&self.world))
            .then(|| self.soft.replace(at, body, &mut self.world, time))
    }

    /// Gives it the material, limit, pins and forces of `body`, and leaves its state alone.
    pub fn retune_soft_body(&mut self, at: usize, body: SoftBody, time: f64) {
        let soft = self.soft.edit(at);
        soft.body = body;
        soft.apply_material(self.model, &mut self.world, time);
        soft.animate_pins(&mut self.world, time);
        soft.set_forces(&mut self.world, &[]);
    }
}
