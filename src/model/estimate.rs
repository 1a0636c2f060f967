//! How much memory and disk a variant will take, known before it is built or simulated.

use super::{Clock, Model, SoftBody};
use crate::diag::{Diagnostic, Findings, Origin};
use crate::scene::{Mutable, Named, Scene, Shape, SoftKind};

const MAX_BODIES: u64 = 200_000;
/// Particles whose frames take more than this in all are recorded on disk.
const MAX_HELD_BYTES: u64 = 300_000_000;
/// The most that one variant may write, and may keep in temporary files.
pub const MAX_DISK_BYTES: u64 = 256 << 30;
/// A position and a velocity in `f32`.
const POINT_BYTES: u64 = 24;
/// A pose and two velocities in `f64`.
const BODY_BYTES: u64 = 104;
/// Six coordinates, their rates, a force and a torque in `f64`, a flag, and the two scalars that
/// the arrays add.
const JOINT_BYTES: u64 = 168;
const BODY_STATE_BYTES: u64 = 8000;
/// Starting and running state in `f64`.
const PARTICLE_STATE_BYTES: u64 = 280;
const SOFT_PARTICLE_STATE_BYTES: u64 = 6000;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The recording, which is also about the size of the arrays on disk.
    pub recording: u64,
    /// The recording, the engine's state and an export in progress.
    pub memory: u64,
    /// The part of the recording that goes to temporary files.
    pub spilled: u64,
}

/// How much there is of what takes memory.
#[derive(Clone, Copy, Default)]
struct Counts {
    /// Bodies, cameras, lights, and each force on each of its targets.
    posed: u64,
    joints: u64,
    soft_particles: u64,
    particles: u64,
}

impl Estimate {
    pub fn of(model: &Model) -> Estimate {
        Estimate::with_soft_bodies(model, &model.soft_bodies)
    }

    /// That of the model with these soft bodies in place of its own.
    pub(super) fn with_soft_bodies<'a>(
        model: &Model,
        soft_bodies: impl IntoIterator<Item = &'a SoftBody>,
    ) -> Estimate {
        let pushed: usize = model.forces.iter().map(|force| force.targets.len()).sum();
        let counts = Counts {
            posed: (model.bodies.len() + model.cameras_and_lights.len() + pushed) as u64,
            joints: model.joints.len() as u64,
            soft_particles: soft_bodies
                .into_iter()
                .map(|body| body.layout.particles() as u64)
                .sum(),
            particles: model.particles.iter().map(|system| system.number() as u64).sum(),
        };
        Estimate::new(counts, &model.clock)
    }

    fn new(Counts { posed, joints, soft_particles, particles }: Counts, clock: &Clock) -> Estimate {
        // A loop is a second, blended recording.
        let frames = (clock.lead_in() + clock.frames * if clock.looped > 0 { 2 } else { 1 }) as u64;
        let held = frames.saturating_mul(
            posed * BODY_BYTES + joints * JOINT_BYTES + soft_particles * POINT_BYTES,
        );
        let of_particles = frames.saturating_mul(particles * POINT_BYTES);
        let spilled = if of_particles > MAX_HELD_BYTES { of_particles } else { 0 };
        let state = posed * BODY_STATE_BYTES
            + soft_particles * SOFT_PARTICLE_STATE_BYTES
            + particles * PARTICLE_STATE_BYTES;
        let recording = held.saturating_add(of_particles);
        // An export copies what is held, and streams what is on disk.
        let copies = held.saturating_mul(2).saturating_add(2 * of_particles.min(MAX_HELD_BYTES));
        Estimate { recording, spilled, memory: copies.saturating_add((8 << 20) + state) }
    }

    /// The error for a variant that passes a limit. `less` says what to lower.
    fn refusal(&self, most_memory: u64, at: Origin, less: &str) -> Option<Diagnostic> {
        too_much_memory(self.memory, most_memory, at, less)
            .or_else(|| too_much_disk(self.spilled, at, less))
    }
}

/// Says that `bytes` pass the limit, with as many decimals as it takes to tell the two apart.
fn over_limit(what: &str, bytes: u64, most: u64) -> String {
    let (unit, name, least) =
        if most < 1 << 30 { (1 << 20, "MiB", 0) } else { (1 << 30, "GiB", 1) };
    let rounded = |decimals: usize| {
        [bytes, most].map(|size| format!("{:.decimals$} {name}", size as f64 / f64::from(unit)))
    };
    let distinct = (least..=3).map(rounded).find(|[needed, limit]| needed != limit);
    let [needed, limit] =
        distinct.unwrap_or_else(|| [bytes, most].map(|size| format!("{size} bytes")));
    format!("this would take {needed} of {what}, and the limit is {limit}")
}

pub fn too_much_memory(bytes: u64, most: u64, at: Origin, less: &str) -> Option<Diagnostic> {
    let error = || Diagnostic::error(at, over_limit("memory", bytes, most));
    (bytes > most).then(|| error().hint(format!("{less}, or raise `--max-memory`")))
}

pub fn too_much_disk(bytes: u64, at: Origin, less: &str) -> Option<Diagnostic> {
    let error = || Diagnostic::error(at, over_limit("disk", bytes, MAX_DISK_BYTES));
    (bytes > MAX_DISK_BYTES).then(|| error().hint(less))
}

/// Refuses a scene from its numbers alone, before anything is placed or laid out.
pub fn check_size(scene: &Scene, most_memory: u64, findings: &mut Findings) -> Option<()> {
    let (clock, mut counts) = (Clock::new(scene, &mut Findings::default()), Counts::default());
    for named in &scene.mutables {
        let key = counts.add(named);
        let at = named.place_of(&[if named.group.is_some() { "count" } else { key }]);
        if counts.posed > MAX_BODIES {
            let text = format!(
                "the scene has more than {MAX_BODIES} bodies with these, which is the limit"
            );
            return findings
                .fail(Diagnostic::error(at, text).hint("lower `count`, or use `particles`"));
        }
        let estimate = Estimate::new(counts, &clock);
        if estimate.memory > most_memory || estimate.spilled > MAX_DISK_BYTES {
            // The figure is that of the whole scene.
            let mut all = Counts::default();
            scene.mutables.iter().for_each(|named| _ = all.add(named));
            let keys =
                [named.group.as_ref().map(|_| "count"), Some(key).filter(|key| !key.is_empty())];
            let keys: String = keys.iter().flatten().map(|key| format!("`{key}`, ")).collect();
            let less = format!("lower {keys}`fps` or `simulation_time`");
            return findings.fail(Estimate::new(all, &clock).refusal(most_memory, at, &less)?);
        }
    }
    Some(())
}

impl Counts {
    /// Gives the key that sets how much the mutable adds. What only a file can tell is left out.
    fn add(&mut self, named: &Named) -> &'static str {
        match &named.mutable {
            Mutable::Geometry(geometry) => match &geometry.shape {
                Shape::Pyramid(pyramid) => {
                    self.posed += pyramid.pyramid_size * (pyramid.pyramid_size + 1) / 2;
                    return "pyramid_size";
                }
                _ => self.posed += 1,
            },
            Mutable::Joint(_) => self.joints += 1,
            Mutable::Particles(particles) => {
                self.particles += *particles.number;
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
                    if count > super::soft_body::MAX_PARTICLES as u64 { 0 } else { count };
                return key;
            }
            _ => {}
        }
        ""
    }
}

/// Refuses what has been built so far, once files and forces have told their part.
pub(super) fn check(
    estimate: Estimate,
    at: Origin,
    most_memory: u64,
    findings: &mut Findings,
) -> Option<()> {
    let less = "lower `fps` or `simulation_time`, put less in the scene";
    estimate.refusal(most_memory, at, less).map_or(Some(()), |error| findings.fail(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_never_reads_the_same_as_the_limit_that_it_passes() {
        let most = 3 << 29;
        for (bytes, most, needed, limit) in [
            (2 * most, most, "3.0 GiB", "1.5 GiB"),
            (most + (20 << 20), most, "1.52 GiB", "1.50 GiB"),
            (most + 1, most, "1610612737 bytes", "1610612736 bytes"),
            (40 << 20, 16 << 20, "40 MiB", "16 MiB"),
            ((16 << 20) + 300_000, 16 << 20, "16.3 MiB", "16.0 MiB"),
        ] {
            let expected = format!("this would take {needed} of memory, and the limit is {limit}");
            assert_eq!(over_limit("memory", bytes, most), expected);
        }
    }
}
