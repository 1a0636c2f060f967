//! One soft body in the engine: its state in metres, its pins and its material.

use std::collections::BTreeMap;
use std::sync::Arc;

use rapier3d::prelude::{ColliderHandle, PhysicsWorld};

use super::build;
use super::cloth_state::ClothState;
use super::pieces::TornPieces;
use super::stillness::Stillness;
use crate::math::{Bounds, Vec3, place};
use crate::model::{Model, SoftBody};
use crate::scene::Trs;
use crate::sim::engine::units::{LengthScale, TYPICAL_SIZE};
use crate::sim::{SimulationError, blew_up};

/// A piece this many times the body's size has exploded. Explosions usually stay finite.
const MAX_GROWTH: f64 = 100.0;
/// So has one in which a particle outruns another by this many times that size in a step.
const MAX_SPREAD_IN_A_STEP: f64 = 10.0;

pub(in crate::sim::engine) struct EngineSoftBody {
    pub body: SoftBody,
    pub pieces: TornPieces,
    /// `None` if the engine simulates it.
    pub cloth: Option<ClothState>,
    /// Raised whenever its pins, material or topology change.
    pub revision: u64,
    /// The revision at which it was built anew.
    pub built: u64,
    pub stillness: Stillness,
    pub is_present: bool,
    /// Its box as the last step began.
    pub bounds: Option<Bounds>,
    pub longest_side: f64,
    /// The length of the diagonal of its bounds at rest.
    size: f64,
    /// Each pinned particle, with its place in the frame that carries the pins.
    pins: BTreeMap<u32, Vec3>,
    /// The value of the `pins` track that was last acted on.
    keyed_pins: Arc<[u32]>,
    /// The values of the material's tracks that the engine has.
    keyed_material: Vec<f64>,
}

fn insert(body: &SoftBody, model: &Model, world: &mut PhysicsWorld) -> TornPieces {
    let builder = build::builder(body, model, world);
    let handle = world.insert_soft_body(builder);
    build::finish(body, handle, world);
    // The engine's own threshold would stop a small body that is still falling over.
    let root = &mut world.bodies[world.soft_bodies[handle].root_body()];
    let size = body.layout.size().norm();
    root.activation_mut().normalized_linear_threshold *= (size.min(1.0) / TYPICAL_SIZE) as f32;
    TornPieces::new(handle, world)
}

impl EngineSoftBody {
    pub fn new(
        body: SoftBody,
        model: &Model,
        world: &mut PhysicsWorld,
        time: f64,
    ) -> EngineSoftBody {
        let size = body.layout.size().norm();
        let (cloth, pieces) = match &body.cloth {
            Some(cloth) => {
                let (state, pieces) = ClothState::new(&body, cloth);
                (Some(state), pieces)
            }
            None => (None, insert(&body, model, world)),
        };
        let mut soft = EngineSoftBody {
            pieces,
            cloth,
            revision: 0,
            built: 0,
            stillness: Stillness::default(),
            is_present: true,
            bounds: None,
            longest_side: body.layout.size().max(),
            size,
            pins: BTreeMap::new(),
            keyed_pins: Arc::new([]),
            keyed_material: Vec::new(),
            body,
        };
        soft.set_velocities(world, &soft.body.start_velocities());
        soft.apply_material(model, world, time);
        soft.animate_pins(world, time);
        soft
    }

    pub fn count(&self) -> usize {
        self.pieces.parents.len()
    }

    pub fn colliders(&self, world: &PhysicsWorld) -> Vec<ColliderHandle> {
        let meshes = self.pieces.handles().flat_map(|piece| world.soft_bodies[piece].meshes());
        meshes.filter(|mesh| mesh.collision_enabled()).map(|mesh| mesh.collider()).collect()
    }

    pub fn position(&self, world: &PhysicsWorld, particle: u32) -> Vec3 {
        match &self.cloth {
            Some(cloth) => cloth.positions[particle as usize],
            None => LengthScale::of(world).to_si(self.pieces.particle(world, particle).position()),
        }
    }

    pub fn positions(&self, world: &PhysicsWorld) -> Vec<Vec3> {
        match &self.cloth {
            Some(cloth) => cloth.positions.clone(),
            None => self.pieces.read(world, |at| LengthScale::of(world).to_si(at.position())),
        }
    }

    pub fn velocities(&self, world: &PhysicsWorld) -> Vec<Vec3> {
        match &self.cloth {
            Some(cloth) => cloth.velocities.clone(),
            None => self.pieces.read(world, |at| LengthScale::of(world).to_si(at.velocity())),
        }
    }

    /// The position and velocity of its centre of mass.
    pub fn center(&self, world: &PhysicsWorld) -> [Vec3; 2] {
        let masses = &self.pieces.masses;
        [self.positions(world), self.velocities(world)].map(|all| {
            all.iter().zip(masses).map(|(vector, mass)| vector * *mass).sum::<Vec3>()
                / masses.iter().sum::<f64>()
        })
    }

    /// What its closed pieces enclose now and at rest.
    pub fn volumes(&self, world: &PhysicsWorld) -> [f64; 2] {
        if let Some(cloth) = &self.cloth {
            return cloth.volumes(&self.body);
        }
        let cubed = LengthScale::of(world).0.powi(3);
        let pieces = self.pieces.handles().map(|handle| &world.soft_bodies[handle]);
        // Starting from 0 also mends the -0 of an open surface.
        pieces.fold([0.0; 2], |[now, rest], piece| {
            [now + f64::from(piece.volume()) / cubed, rest + f64::from(piece.rest_volume()) / cubed]
        })
    }

    /// The length that an edge had at the start.
    pub fn rest_length(&self, edge: [u32; 2]) -> f64 {
        let [a, b] = self
            .body
            .layout
            .lattice
            .surface
            .points(edge.map(|end| self.pieces.roots[end as usize]));
        (a - b).norm()
    }

    /// Pinned particles keep theirs.
    pub fn set_velocities(&mut self, world: &mut PhysicsWorld, velocities: &[Vec3]) {
        if let Some(cloth) = &mut self.cloth {
            let all = (0..).zip(cloth.velocities.iter_mut().zip(velocities));
            all.filter(|(at, _)| !self.pins.contains_key(at))
                .for_each(|(_, (old, new))| *old = *new);
        }
        let scale = LengthScale::of(world);
        for (&(handle, index), velocity) in self.pieces.places.iter().zip(velocities) {
            let engine = &mut world.soft_bodies[handle];
            if !engine.particles()[index].is_pinned() {
                engine.set_particle_velocity(index, scale.to_engine(*velocity));
            }
        }
    }

    /// Puts a particle where the cloth solver has moved it.
    pub fn set_particle(&mut self, world: &mut PhysicsWorld, particle: usize, state: [Vec3; 2]) {
        if let Some(cloth) = &mut self.cloth {
            [cloth.positions[particle], cloth.velocities[particle]] = state;
            return;
        }
        let (handle, index) = self.pieces.places[particle];
        let [position, velocity] = state.map(|vector| LengthScale::of(world).to_engine(vector));
        world.soft_bodies[handle].set_particle_position(index, position);
        world.soft_bodies[handle].set_particle_velocity(index, velocity);
    }

    pub fn set_forces(&mut self, world: &mut PhysicsWorld, forces: &[Vec3]) {
        if let Some(cloth) = &mut self.cloth {
            cloth.forces = forces.to_vec();
        }
        let scale = LengthScale::of(world);
        self.pieces.handles().for_each(|handle| world.soft_bodies[handle].reset_forces(false));
        for (&(handle, index), force) in self.pieces.places.iter().zip(forces) {
            if *force != Vec3::zeros() {
                world.soft_bodies[handle].add_particle_force(index, scale.to_engine(*force), true);
            }
        }
    }

    pub fn is_pinned(&self, particle: u32) -> bool {
        self.pins.contains_key(&particle)
    }

    fn pin_frame(&self, time: f64) -> Trs {
        self.body.motion.as_ref().map_or(Trs::identity(), |motion| motion.at(time))
    }

    pub fn set_pinned(
        &mut self,
        world: &mut PhysicsWorld,
        particle: u32,
        is_pinned: bool,
        time: f64,
    ) {
        if let Some(&(handle, index)) = self.pieces.places.get(particle as usize) {
            world.soft_bodies[handle].set_particle_pinned(index, is_pinned);
        }
        self.revision += 1;
        if is_pinned {
            let Trs { pose, scale: size } = self.pin_frame(time);
            let local = pose.inverse_transform_point(&self.position(world, particle).into()).coords;
            self.pins.insert(
                particle,
                local.zip_map(&size, |at, by| if by == 0.0 { 0.0 } else { at / by }),
            );
        } else {
            self.pins.remove(&particle);
        }
    }

    /// Takes and releases pins as their track says.
    pub fn animate_pins(&mut self, world: &mut PhysicsWorld, time: f64) {
        let wanted = self.body.pins.at(time);
        let held = std::mem::replace(&mut self.keyed_pins, wanted.clone());
        if held == wanted {
            return;
        }
        for (listed, others, is_pinned) in [(&held, &wanted, false), (&wanted, &held, true)] {
            for &particle in
                listed.iter().filter(|particle| others.binary_search(particle).is_err())
            {
                self.set_pinned(world, particle, is_pinned, time);
            }
        }
    }

    /// Each pinned particle, with where it is to be at `time`.
    pub fn pin_targets(&self, time: f64) -> impl Iterator<Item = (u32, Vec3)> {
        let Trs { pose, scale: size } = self.pin_frame(time);
        let skin = self.body.character.as_ref().map(|character| character.positions(time));
        self.pins.iter().map(move |(&at, local)| match &skin {
            Some(skin) => (at, skin[at as usize]),
            None => (at, place(&pose, local.component_mul(&size))),
        })
    }

    pub fn pinned(&self) -> impl Iterator<Item = u32> {
        self.pins.keys().copied()
    }

    /// Tells the engine's moving pins where to be at `time`.
    pub fn set_pin_targets(&self, world: &mut PhysicsWorld, time: f64) {
        let scale = LengthScale::of(world);
        if self.body.motion.is_some() && self.cloth.is_none() {
            for (particle, target) in self.pin_targets(time) {
                let (handle, index) = self.pieces.places[particle as usize];
                world.soft_bodies[handle]
                    .set_particle_kinematic_target(index, scale.to_engine(target));
            }
        }
    }

    /// A material is handed over only when it changes, since that wakes the body.
    pub fn animate_material(&mut self, model: &Model, world: &mut PhysicsWorld, time: f64) {
        let tracks = &self.body.properties.animation.material.0;
        let values: Vec<f64> = tracks.iter().map(|(_, track)| track.at(time)).collect();
        if values != self.keyed_material {
            self.keyed_material = values;
            self.revision += 1;
            self.apply_material(model, world, time);
        }
    }

    pub fn apply_material(&self, model: &Model, world: &mut PhysicsWorld, time: f64) {
        let keys = self.body.properties.material_at(time);
        let material =
            build::material(&self.body, &keys, model.meters_per_unit, LengthScale::of(world));
        for handle in self.pieces.handles() {
            world.soft_bodies[handle].set_material(material);
            world.soft_bodies[handle].set_volume_factor(keys.volume_factor as f32);
        }
    }

    pub fn check(&self, world: &PhysicsWorld, time: f64) -> Result<(), SimulationError> {
        let scale = LengthScale::of(world);
        let farthest = scale.length(MAX_GROWTH * self.size);
        let fastest =
            scale.length(MAX_SPREAD_IN_A_STEP * self.size) / world.integration_parameters.dt;
        let is_whole = |handle| {
            let particles = world.soft_bodies[handle].particles();
            let (position, velocity) = (particles[0].position(), particles[0].velocity());
            !world.quarantine().soft_bodies().contains(&handle)
                && particles.iter().all(|other| {
                    other.position().distance_squared(position) < farthest * farthest
                        && other.velocity().distance_squared(velocity) < fastest * fastest
                })
        };
        let is_near = |at: &Vec3, first: &Vec3| (at - first).norm() < MAX_GROWTH * self.size;
        let is_cloth_whole =
            |cloth: &ClothState| cloth.positions.iter().all(|at| is_near(at, &cloth.positions[0]));
        if self.pieces.handles().all(is_whole) && self.cloth.as_ref().is_none_or(is_cloth_whole) {
            return Ok(());
        }
        let hint = "raise `steps_per_second` or its stiffness, or lessen what strikes or pulls it";
        Err(blew_up(&self.body.name, self.body.span, time, hint))
    }
}
