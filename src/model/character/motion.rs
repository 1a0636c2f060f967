//! Where a character's skin is at a time: as its clip plays, repeats, and eases in from rest.

use super::vertices::Vertices;
use crate::asset::imported::{ImportedScene, Playback, Posture};
use crate::math::{Bounds, Mat4, Vec3, smoothstep, split};
use crate::model::{Context, Motion};

/// A clip ends as it begins if no vertex is off by more than this share of the character's size.
/// A cycle that lacks its closing frame is off by about as much as it moves in a frame.
const CYCLIC_SHARE: f64 = 0.05;
/// What it is off by is blended away over this share of the next cycle.
const SEAM_SHARE: f64 = 0.25;
/// The first pose is reached after this share of `ease_in`, and in the rest cloth comes to hang.
const MOVING_SHARE: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(in crate::model) struct Timing {
    pub speed: f64,
    pub start: f64,
    /// `None` leaves it to how the clip ends.
    pub repeats: Option<bool>,
}

#[derive(Debug)]
pub struct Character {
    playback: Playback,
    vertices: Vertices,
    /// From the file's coordinates to its own frame, which `motion` carries.
    map: Mat4,
    motion: Motion,
    timing: Timing,
    cycle: Option<Cycle>,
    /// When the simulation begins, and so when it has eased in.
    begins: f64,
    /// A whole number of steps.
    pub ease_in: f64,
    /// How far across the ground its first pose is from its rest pose. It eases in on that spot.
    pub shift: Vec3,
}

/// A clip that repeats. Lengths are the file's.
#[derive(Debug)]
struct Cycle {
    first: f64,
    period: f64,
    /// The root motion of one cycle.
    stride: Vec3,
    /// How far each vertex ends from where the next cycle has it.
    seam: Vec<Vec3>,
}

fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f64
}

impl Cycle {
    fn of(playback: &Playback, vertices: &Vertices, repeats: Option<bool>) -> Option<Cycle> {
        let [first, last] =
            playback.range().filter(|[first, last]| first < last && repeats != Some(false))?;
        let [from, to] = [first, last].map(|time| vertices.positions(playback, Posture::at(time)));
        let seam_at =
            |stride: Vec3| Vec::from_iter(from.iter().zip(&to).map(|(a, b)| b - a - stride));
        let moved = mean(&to) - mean(&from);
        let widest = seam_at(moved).iter().map(Vec3::norm).fold(0.0, f64::max);
        // A pose that differs moves the mean a little, and that is no step forward.
        let stride = if moved.norm() > widest { moved } else { Vec3::zeros() };
        let is_cyclic = widest <= CYCLIC_SHARE * Bounds::around(from.iter().copied()).size().max();
        (is_cyclic || repeats == Some(true)).then(|| Cycle {
            first,
            period: last - first,
            stride,
            seam: seam_at(stride),
        })
    }
}

impl Character {
    pub(super) fn new(
        playback: Playback,
        vertices: Vertices,
        (map, motion): (Mat4, Motion),
        timing: Timing,
        ease_in: f64,
        Context { clock, scene, .. }: Context,
    ) -> Character {
        let mut character = Character {
            cycle: Cycle::of(&playback, &vertices, timing.repeats),
            begins: clock.step_time(0),
            ease_in: (ease_in * clock.steps_per_second()).ceil() / clock.steps_per_second(),
            shift: Vec3::zeros(),
            playback,
            vertices,
            map,
            motion,
            timing,
        };
        let [rest, first] =
            [0.0, 1.0].map(|share| mean(&character.blended(character.begins, share)));
        character.shift = first - rest;
        character.shift[scene.units.up_axis.index()] = 0.0;
        character
    }

    pub fn is_from(&self, file: &ImportedScene) -> bool {
        self.playback.scene.digest == file.digest
    }

    /// How far easing has come so many seconds after it began, from 0 to 1.
    pub fn eased_share(&self, seconds: f64) -> f64 {
        if self.ease_in > 0.0 { smoothstep(seconds / (MOVING_SHARE * self.ease_in)) } else { 1.0 }
    }

    /// In the world. Before the simulation begins, it is on its way from its rest pose.
    pub fn positions(&self, time: f64) -> Vec<Vec3> {
        self.blended(time, self.eased_share(time - self.begins + self.ease_in))
    }

    fn blended(&self, time: f64, share: f64) -> Vec<Vec3> {
        let mut played = self.timing.start + self.timing.speed * time;
        let turns = self.cycle.as_ref().map(|cycle| {
            let turns = ((played - cycle.first) / cycle.period).floor();
            played -= turns * cycle.period;
            (cycle, turns)
        });
        let mut positions =
            self.vertices.positions(&self.playback, Posture { time: played, share });
        if let Some((Cycle { first, period, stride, seam }, turns)) = turns.filter(|it| it.1 != 0.0)
        {
            // The cycle that the file holds is left as it is, and those around it are bent to meet it.
            let phase = (played - first) / period;
            let bend = match turns > 0.0 {
                true => 1.0 - smoothstep(phase / SEAM_SHARE),
                false => smoothstep((1.0 - phase) / SEAM_SHARE) - 1.0,
            };
            for (position, seam) in positions.iter_mut().zip(seam) {
                *position += (stride * turns + seam * bend) * share;
            }
        }
        let placed = self.motion.at(time.max(self.begins));
        let (linear, offset) = split(
            &(placed.pose.to_homogeneous()
                * Mat4::new_nonuniform_scaling(&placed.scale)
                * self.map),
        );
        let offset = offset + self.shift * (1.0 - share);
        positions.iter_mut().for_each(|position| *position = linear * *position + offset);
        positions
    }
}
