//! How much memory a variant will take, known before it is built or simulated.
//!
//! A size that is not that of a type is an upper bound, from the peaks that `benches/estimates.py`
//! measures.

mod counts;
mod growth;
mod limits;

pub use counts::Counts;
pub(super) use growth::Growth;
pub(super) use limits::check;
pub use limits::{check_size, too_much_disk, too_much_memory};

use super::{Clock, Model, SoftBody};

/// Particles whose frames take more than this in all are recorded on disk.
const MAX_HELD_BYTES: u64 = 300_000_000;

// In each frame of the recording.
/// A position and a velocity in `f32`.
const POINT_BYTES: u64 = 24;
/// A pose and two velocities in `f64`.
const BODY_BYTES: u64 = 128;
/// Six coordinates, their rates, a force and a torque in `f64`, a flag, and the two scalars that
/// the arrays add.
const JOINT_BYTES: u64 = 168;
/// A point and a force in `f64`, the tracks that they come from, and a writer's pose and size.
const ARROW_BYTES: u64 = 260;

// Once, however long the clip is.
/// Code, stacks and buffers.
const PROGRAM_BYTES: u64 = 32 << 20;
/// As it is read, checked and written to `resolved.yaml`.
const MUTABLE_BYTES: u64 = 3000;
const VALUE_BYTES: u64 = 270;
const STAGE_PRIM_BYTES: u64 = 12_000;
const POSED_BYTES: u64 = 5000;
/// In the engine, with the contacts of a body that is touched on every side.
const DYNAMIC_BODY_BYTES: u64 = 22_000;
/// Its bonds, and its faces as they are cut.
const SHARD_BYTES: u64 = 20_000;
const JOINT_STATE_BYTES: u64 = 4000;
/// Starting and running state in `f64`.
const PARTICLE_STATE_BYTES: u64 = 320;
const SOFT_PARTICLE_STATE_BYTES: u64 = 6500;
/// The pairs and contacts of a sheet that has crumpled into a heap.
const SELF_CONTACT_BYTES: u64 = 20_000;
const CHARACTER_POINT_BYTES: u64 = 1500;
const SOFT_TRIANGLE_BYTES: u64 = 400;
/// While the corners of one surface are sorted into vertices. For a soft body that fits in what the
/// engine has freed.
const SORTED_TRIANGLE_BYTES: u64 = 2000;
const SKIN_TRIANGLE_BYTES: u64 = 1800;
/// As it is read, welded and checked.
const MESH_TRIANGLE_BYTES: u64 = 520;
const FILLED_TRIANGLE_BYTES: u64 = 1200;
const COLLIDER_TRIANGLE_BYTES: u64 = 300;
/// Its corners, and half a vertex.
const HULL_TRIANGLE_BYTES: u64 = 28;
const CONTACT_EVENT_BYTES: u64 = 200;

/// A cube in a stack touches 26 others, and shares each of those contacts with one.
const CONTACTS_OF_A_BODY: f64 = 13.0;
/// How many more a body in a collapsing heap begins.
const CONTACTS_A_SECOND: f64 = 5.0;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub counts: Counts,
    /// The channels of the recording.
    pub recording: u64,
    /// How many contact events to allow for. Only simulating can tell their number.
    pub contact_events: u64,
    /// The scene, its meshes, the engine's state and the recording.
    pub memory: u64,
    /// The part of the recording that goes to temporary files.
    pub spilled: u64,
}

impl Estimate {
    pub fn of(model: &Model) -> Estimate {
        Estimate::with_soft_bodies(model, &model.soft_bodies)
    }

    /// That of the model with these soft bodies in place of its own.
    pub(super) fn with_soft_bodies<'a>(
        model: &'a Model,
        soft_bodies: impl IntoIterator<Item = &'a SoftBody>,
    ) -> Estimate {
        Estimate::new(Counts::of_model(model, soft_bodies), &model.clock)
    }

    fn new(counts: Counts, clock: &Clock) -> Estimate {
        // A loop is a second, blended recording, and `time_scale` makes its frames from another.
        let frames = (clock.lead_in()
            + clock.frames * if clock.looped > 0 { 2 } else { 1 }
            + clock.samples) as u64;
        let soft_points = counts.soft_particles + counts.character_points;
        let held = frames.saturating_mul(
            counts.posed * BODY_BYTES
                + counts.joints * JOINT_BYTES
                + soft_points * POINT_BYTES
                + counts.water_points * POINT_BYTES / 2,
        );
        let of_particles = frames.saturating_mul(counts.particles * POINT_BYTES);
        let spilled = if of_particles > MAX_HELD_BYTES { of_particles } else { 0 };
        let contacts_each = CONTACTS_OF_A_BODY + CONTACTS_A_SECOND * frames as f64 / clock.fps;
        let contact_events = (counts.dynamic_bodies as f64 * contacts_each) as u64;
        let parts = [
            fixed_bytes(&counts),
            // A channel that grows leaves its earlier, smaller allocations behind.
            held.saturating_mul(2),
            // A soft body's frames are copied once more, into one block at the end.
            frames.saturating_mul(soft_points * POINT_BYTES + counts.arrows * ARROW_BYTES),
            of_particles - spilled,
            contact_events.saturating_mul(CONTACT_EVENT_BYTES),
        ];
        Estimate {
            counts,
            recording: held.saturating_add(of_particles),
            contact_events,
            memory: parts.into_iter().fold(0, u64::saturating_add),
            spilled,
        }
    }
}

fn fixed_bytes(counts: &Counts) -> u64 {
    PROGRAM_BYTES
        + counts.mutables * MUTABLE_BYTES
        + counts.values * VALUE_BYTES
        + counts.stage_prims * STAGE_PRIM_BYTES
        + counts.posed * POSED_BYTES
        + counts.dynamic_bodies * DYNAMIC_BODY_BYTES
        + counts.shards * SHARD_BYTES
        + counts.joints * JOINT_STATE_BYTES
        + counts.particle_slots * PARTICLE_STATE_BYTES
        + counts.soft_particles * SOFT_PARTICLE_STATE_BYTES
        + counts.crumpling_particles * SELF_CONTACT_BYTES
        + counts.character_points * CHARACTER_POINT_BYTES
        + counts.soft_triangles * SOFT_TRIANGLE_BYTES
        + counts.largest_surface * SORTED_TRIANGLE_BYTES
        + counts.skin_triangles * SKIN_TRIANGLE_BYTES
        + counts.mesh_triangles * MESH_TRIANGLE_BYTES
        + counts.filled_triangles * FILLED_TRIANGLE_BYTES
        + counts.collider_triangles * COLLIDER_TRIANGLE_BYTES
        + counts.hull_triangles * HULL_TRIANGLE_BYTES
}
