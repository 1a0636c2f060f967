//! Reading and changing a soft body from outside the adapter.

use rapier3d::prelude::PhysicsWorld;

use super::{EngineSoftBody, Tie};
use crate::diag::Diagnostic;
use crate::math::Vec3;
use crate::model::{Model, SoftBody};
use crate::sim::SimulationError;
use crate::sim::engine::Engine;
use crate::sim::engine::units::LengthScale;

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
        self.soft.body.effort(&model.solver).substeps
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
        let mut inverses: Vec<f64> = self.masses().iter().map(|mass| mass.recip()).collect();
        self.pinned().for_each(|at| inverses[at as usize] = 0.0);
        inverses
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

    pub fn pinned(self) -> impl Iterator<Item = u32> {
        self.soft.pinned()
    }

    /// Each pinned particle, with where it is to be at `time`.
    pub fn pin_targets(self, time: f64) -> impl Iterator<Item = (u32, Vec3)> {
        self.soft.pin_targets(time)
    }

    /// The forces that were set on cloth. Empty if there are none, or the engine applies them.
    pub fn forces(self) -> &'e [Vec3] {
        self.soft.cloth.as_ref().map_or(&[], |cloth| &cloth.forces)
    }

    /// It is raised whenever its pins, material or topology change.
    pub fn revision(self) -> u64 {
        self.soft.revision
    }

    /// The revision at which it was built anew.
    pub fn built(self) -> u64 {
        self.soft.built
    }

    /// The particle of the lattice that each descends from.
    pub fn roots(self) -> &'e [u32] {
        &self.soft.pieces.roots
    }

    /// Whether a particle that is awake is faster than `speed`.
    pub fn is_faster_than(self, speed: f64) -> bool {
        if let Some(cloth) = &self.soft.cloth {
            return cloth.velocities.iter().any(|velocity| velocity.norm_squared() > speed * speed);
        }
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

    /// The vertices and triangles of its skin, if that collides in place of its cells.
    pub fn colliding_skin(self) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        let meshes =
            self.soft.pieces.handles().flat_map(|piece| self.world.soft_bodies[piece].meshes());
        for mesh in meshes.filter(|mesh| mesh.collision_enabled() && mesh.is_skinned()) {
            let first = vertices.len() as u32;
            triangles.extend(mesh.indices().iter().map(|corners| corners.map(|at| first + at)));
            vertices
                .extend(mesh.vertices().iter().map(|&at| LengthScale::of(self.world).to_si(at)));
        }
        (!triangles.is_empty()).then_some((vertices, triangles))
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

    /// Gives a particle a position and a velocity.
    pub fn set_soft_particle(&mut self, at: usize, particle: usize, state: [Vec3; 2]) {
        self.soft.list[at].set_particle(&mut self.world, particle, state);
    }

    /// Fails if the body has exploded.
    pub fn check_soft_body(&self, at: usize, time: f64) -> Result<(), SimulationError> {
        self.soft.list[at].check(&self.world, time)
    }

    /// Makes the attachments that hold at `time`, as a step that begins then would.
    pub fn attach_soft_bodies(&mut self, time: f64) {
        self.soft.attachments.update(&self.soft.list, &self.bodies, &mut self.world, time);
    }

    /// Every particle that is attached now.
    pub fn ties(&self) -> impl Iterator<Item = &Tie> {
        self.soft.attachments.ties()
    }

    /// A warning for each grasp that has found nothing within its reach.
    pub fn missed_grasps(&self) -> &[Diagnostic] {
        &self.soft.attachments.missed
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
