//! Tracks as the page gets them.
//!
//! A sheet is the length of a JSON header in four bytes, that header, and then columns, each with
//! three `f32` a frame. The header lists the tracks, and gives each vector as a column's number.

use std::io;

use serde_json::{Value, json};

use super::bake_result::Physics;
use super::balance::Force;
use super::track::Track;
use crate::math::Vec3;
use crate::math::evenly;
use crate::model::MatterId;
use crate::recording::channel;

/// The most particles of one system that get arrows and trails.
const MAX_PARTICLES: usize = 200;
/// The most frames, over all tracks, that the overlays get: about 30 MB.
const MAX_FRAMES: usize = 600_000;

#[derive(Default)]
struct Sheet {
    tracks: Vec<Value>,
    columns: usize,
    numbers: Vec<u8>,
}

/// What arrows and trails need, of all that moves, or of an even share of it.
pub(super) fn of_overlays(physics: &Physics) -> io::Result<Vec<u8>> {
    let model = &physics.model;
    let members = |(body, owner)| {
        let number = match owner {
            MatterId::Body(at) => {
                usize::from(model.bodies[at].is_dynamic() || model.bodies[at].motion.is_some())
            }
            MatterId::SoftBody(_) => 1,
            MatterId::Particles(at) => model.particles[at].number(),
        };
        evenly(MAX_PARTICLES, number).into_iter().map(move |particle| (body, owner, particle))
    };
    let all: Vec<(usize, MatterId, usize)> =
        MatterId::all(model).enumerate().flat_map(members).collect();
    let kept = evenly((MAX_FRAMES / physics.recording.frames).max(1), all.len());
    let mut sheet = Sheet::default();
    for group in kept.chunk_by(|&a, &b| all[a].0 == all[b].0) {
        let (body, owner, _) = all[group[0]];
        let particles: Vec<usize> = group.iter().map(|&at| all[at].2).collect();
        physics.tracks(owner, &particles)?.iter().for_each(|track| _ = sheet.add(body, track));
    }
    Ok(sheet.into_bytes())
}

/// How one particle of a system is asked for.
pub(super) enum Which {
    Index(usize),
    /// The one that in this frame is nearest to a point, or to the middle of them all.
    Nearest(usize, Option<Vec3>),
}

/// All that the panel shows of one body. `None` if there is no such body, particle or frame.
pub(super) fn of_one(physics: &Physics, body: usize, which: Which) -> io::Result<Option<Vec<u8>>> {
    let Some(owner) = MatterId::all(&physics.model).nth(body) else { return Ok(None) };
    let particle = match owner {
        MatterId::Particles(at) => find_particle(physics, at, which)?,
        _ => Some(0),
    };
    let Some(particle) = particle else { return Ok(None) };
    let mut sheet = Sheet::default();
    for track in physics.tracks(owner, &[particle])? {
        let [position, velocity, acceleration] =
            [&track.position, &track.velocity, &track.acceleration]
                .map(|vectors| sheet.column(vectors));
        let angular_velocity = track.angular_velocity.as_ref().map(|vectors| sheet.column(vectors));
        sheet.add(body, &track)["motion"] = json!({
            "position": position,
            "velocity": velocity,
            "acceleration": acceleration,
            "angular_velocity": angular_velocity,
        });
    }
    Ok(Some(sheet.into_bytes()))
}

fn find_particle(physics: &Physics, system: usize, which: Which) -> io::Result<Option<usize>> {
    let points =
        physics.recording.played()[MatterId::Particles(system)].get(channel::POINT_POSITIONS);
    let (frame, near) = match which {
        Which::Index(index) => return Ok((index < points.count()).then_some(index)),
        Which::Nearest(frame, _) if frame >= physics.recording.frames => return Ok(None),
        Which::Nearest(frame, near) => (frame, near.or(points.center(frame)?).unwrap_or_default()),
    };
    let positions = points.get(frame)?;
    let distances = positions.iter().map(|point| (Vec3::from(point.map(f64::from)) - near).norm());
    let living = distances.enumerate().filter(|(_, distance)| !distance.is_nan());
    Ok(Some(living.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)))
}

impl Sheet {
    fn column(&mut self, vectors: &[Vec3]) -> usize {
        self.numbers.extend(vectors.iter().flatten().flat_map(|&part| (part as f32).to_le_bytes()));
        self.columns += 1;
        self.columns - 1
    }

    fn add(&mut self, body: usize, track: &Track) -> &mut Value {
        let row = |force: &Force| {
            json!({
                "name": force.name,
                "kind": force.kind,
                "vectors": self.column(&force.vectors),
                "points": force.points.as_ref().map(|points| self.column(points)),
            })
        };
        let forces: Vec<Value> = track.forces.iter().map(row).collect();
        let (drawn, Track { particle, mass, .. }) = (self.column(&track.drawn), track);
        self.tracks.push_mut(
            json!({ "body": body, "particle": particle, "mass": mass, "drawn": drawn, "forces": forces }),
        )
    }

    fn into_bytes(self) -> Vec<u8> {
        let mut header =
            json!({ "columns": self.columns, "tracks": self.tracks }).to_string().into_bytes();
        // The page reads the numbers in place, so they must be aligned.
        header.resize(header.len().next_multiple_of(4), b' ');
        [&(header.len() as u32).to_le_bytes()[..], &header, &self.numbers].concat()
    }
}
