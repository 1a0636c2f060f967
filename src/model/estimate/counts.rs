//! How much a variant has of each thing that takes memory.

use std::collections::HashSet;
use std::sync::Arc;

use crate::expr::formula::BLOCK;
use crate::mesh::{Approximation, MeshAsset, Primitive, Solid};
use crate::model::{Environment, Model, MotionModel, Role, SoftBody, soft_body};
use crate::scene::{Arrows, FieldMode, Mutable, Named, Physics, Scene, Shape, SoftKind};

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// The mutables of the resolved scene.
    pub mutables: u64,
    /// The values of the resolved scene.
    pub values: u64,
    /// Bodies, cameras, lights, and each force on each of its targets.
    pub posed: u64,
    pub dynamic_bodies: u64,
    pub shards: u64,
    pub joints: u64,
    /// The most force arrows that there can be.
    pub arrows: u64,
    pub stage_prims: u64,
    pub soft_particles: u64,
    /// Those of them that are in cloth which collides with itself.
    pub crumpling_particles: u64,
    /// The vertices of characters, which are not among the soft particles.
    pub character_points: u64,
    /// The triangles of the largest character or water.
    pub largest_surface: u64,
    /// The triangles that are drawn for soft bodies, characters and water.
    pub soft_triangles: u64,
    /// Those of them that are bound to cells, as a skin.
    pub skin_triangles: u64,
    pub particles: u64,
    /// Each system's particles, rounded up to whole blocks.
    pub particle_slots: u64,
    /// Those of the mesh files, each file counted once.
    pub mesh_triangles: u64,
    /// Those of the largest mesh that a soft body is made from.
    pub filled_triangles: u64,
    /// Those that the engine holds: a copy of a mesh for each size in which it collides as it is.
    pub collider_triangles: u64,
    /// The vertices that are drawn for water.
    pub water_points: u64,
    /// The most triangles that there can be for water, air and pressure to push on.
    pub hull_triangles: u64,
}

impl Counts {
    /// Those of the scene's text, to which each mutable's own can be added.
    pub(in crate::model) fn of_text(scene: &Scene) -> Counts {
        Counts { mutables: scene.mutables.len() as u64, values: scene.values, ..Counts::default() }
    }

    /// Those of the model with these soft bodies in place of its own.
    pub(super) fn of_model<'a>(
        model: &'a Model,
        soft_bodies: impl IntoIterator<Item = &'a SoftBody>,
    ) -> Counts {
        let pushed: usize = model.forces.iter().map(|force| force.targets.len()).sum();
        let mut counts = Counts {
            posed: (model.bodies.len() + model.cameras_and_lights.len() + pushed) as u64,
            dynamic_bodies: model.bodies.iter().filter(|body| body.is_dynamic()).count() as u64,
            shards: model.fractures.iter().map(|fracture| fracture.shards.len() as u64).sum(),
            joints: model.joints.len() as u64,
            arrows: arrows(model, pushed) as u64,
            stage_prims: model.stages.iter().map(|placed| placed.stage.nodes.len() as u64).sum(),
            hull_triangles: hull_triangles(model),
            ..model.text_counts
        };
        model.particles.iter().for_each(|system| counts.add_particles(system.number() as u64));

        for water in &model.environment.waters {
            counts.water_points += water.surface.positions.len() as u64;
            counts.soft_triangles += water.surface.faces.len() as u64;
            counts.largest_surface = counts.largest_surface.max(water.surface.faces.len() as u64);
        }

        let (mut meshes, mut colliders) = (HashSet::new(), HashSet::new());
        let triangles = |mesh: &MeshAsset| mesh.welded.faces.len() as u64;
        let mut if_new = |mesh| u64::from(meshes.insert(Arc::as_ptr(mesh))) * triangles(mesh);
        for body in &model.bodies {
            for solid in body.solids() {
                let Primitive::Mesh(mesh, approximation) = &solid.primitive else { continue };
                counts.mesh_triangles += if_new(mesh);
                if *approximation == Approximation::Exact
                    && !matches!(body.role, Role::Drawn)
                    && colliders.insert((Arc::as_ptr(mesh), solid.stretch.map(f64::to_bits)))
                {
                    counts.collider_triangles += triangles(mesh);
                }
            }
        }
        for SoftBody { layout, cloth, properties, character, .. } in soft_bodies {
            if cloth.is_some() && properties.self_contacts {
                counts.crumpling_particles += layout.particles() as u64;
            }
            let drawn = layout.lattice.drawn_triangles() as u64;
            if character.is_some() {
                counts.character_points += layout.particles() as u64;
                counts.largest_surface = counts.largest_surface.max(drawn);
            } else {
                counts.soft_particles += layout.particles() as u64;
            }
            counts.soft_triangles += drawn;
            counts.skin_triangles +=
                layout.lattice.skin.as_ref().map_or(0, |skin| skin.faces.len() as u64);
            if let Some(asset) = &layout.asset {
                counts.mesh_triangles += if_new(&asset.mesh);
                counts.filled_triangles = counts.filled_triangles.max(triangles(&asset.mesh));
            }
        }
        counts
    }

    fn add_particles(&mut self, number: u64) {
        self.particles += number;
        self.particle_slots += number.next_multiple_of(BLOCK as u64);
    }

    /// Gives the key that sets how much the mutable adds. What only a file can tell is left out.
    pub(super) fn add(&mut self, named: &Named) -> &'static str {
        match &named.mutable {
            Mutable::Geometry(geometry) => {
                let (bodies, key) = match &geometry.shape {
                    Shape::Pyramid(pyramid) => {
                        (pyramid.pyramid_size * (pyramid.pyramid_size + 1) / 2, "pyramid_size")
                    }
                    _ => (1, ""),
                };
                let shards =
                    geometry.fracture.as_ref().map_or(0, |fracture| bodies * fracture.pieces);
                self.posed += bodies + shards;
                self.dynamic_bodies += shards;
                self.shards += shards;
                if geometry.physics.as_deref() == Some(&Physics::Rigidbody) {
                    self.dynamic_bodies += bodies;
                }
                return if shards > 0 { "fracture" } else { key };
            }
            Mutable::Joint(_) => self.joints += 1,
            Mutable::Particles(particles) => {
                self.add_particles(*particles.number);
                return "number";
            }
            Mutable::SoftBody(soft) => {
                let (shape, cells) = (&soft.shape, &soft.shape.cells);
                let grid = |axes: usize| {
                    cells
                        .iter()
                        .cycle()
                        .take(axes)
                        .fold(1, |all: u64, &cells| all.saturating_mul(cells.max(1) + 1))
                };
                let (count, key) = match shape.kind {
                    SoftKind::Cuboid => (grid(3), "cells"),
                    SoftKind::Cloth | SoftKind::ClothTube => (grid(2), "cells"),
                    SoftKind::Sphere => (10 << (2 * shape.subdivisions), "subdivisions"),
                    SoftKind::Rope => (*shape.particles, "particles"),
                    SoftKind::Volumetric | SoftKind::Trimesh => (0, ""),
                };
                // One that is too large by itself has an error of its own.
                self.soft_particles +=
                    if count > soft_body::MAX_PARTICLES as u64 { 0 } else { count };
                return key;
            }
            _ => {}
        }
        ""
    }
}

fn hull_triangles(model: &Model) -> u64 {
    // What splitting the edges of a coarse shape can come to, and the room of its patches.
    const REFINED: u64 = 3200;
    const PATCHES: u64 = 600;
    let Environment { fields, waters, .. } = &model.environment;
    let has_pressure = fields.iter().any(|field| field.mode == FieldMode::Pressure);
    let of_solid = |solid: &Solid| match &solid.primitive {
        _ if waters.is_empty() => PATCHES,
        Primitive::Mesh(mesh, _) => PATCHES + REFINED + 2 * mesh.welded.faces.len() as u64,
        _ => PATCHES + REFINED,
    };
    let bodies = model.bodies.iter().filter(|body| body.is_dynamic());
    let pressed = bodies.filter(|body| has_pressure || !waters.is_empty() || body.aero.is_some());
    pressed.flat_map(|body| body.solids()).map(of_solid).sum()
}

/// `pushed` counts each force on each of its targets.
fn arrows(model: &Model, pushed: usize) -> usize {
    let (owners, mode) = (Arrows::MAX_OWNERS, model.output.overlays.forces);
    let each = |forces: usize| match mode {
        Arrows::Off => 0,
        Arrows::Resultant => 1,
        // Gravity has one too.
        Arrows::Individual => forces + 1,
    };
    let bodies = model.bodies.iter().filter(|body| body.is_dynamic());
    let formulas = bodies.clone().map(|body| body.forces.forces()).max().unwrap_or(0);
    let of_particles = model.particles.iter().map(|system| match &system.motion_model {
        MotionModel::Forces(field) => {
            system.number().min(owners)
                * each(field.forces() + usize::from(system.ground.is_some()))
        }
        MotionModel::Trajectory(_) | MotionModel::Flow(_) => 0,
    });
    let of_forces =
        pushed.min(owners * model.forces.len()) * usize::from(mode == Arrows::Individual);
    let on_rigid: usize = model.forces.iter().map(|force| force.rigid_targets().count()).sum();
    // The air has one too.
    let on_soft = model.soft_bodies.iter().map(|body| body.forces.forces() + 1).max().unwrap_or(0);
    bodies.count().min(owners) * each(formulas)
        + (pushed - on_rigid).min(model.soft_bodies.len()).min(owners) * each(on_soft)
        + of_forces
        + of_particles.sum::<usize>()
}
