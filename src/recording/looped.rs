//! `loop`: the last frames fade into those that led up to frame 0, so the clip runs on into itself.
//!
//! Where the warm-up is shorter than the fade, its first frame stands in for the earlier ones.

use std::io;

use nalgebra::{Quaternion, Vector4};

use super::{Arrow, BodyState, Frames, JointState, Lineage, Points, Recording, SoftRecording};
use crate::math::{Pose, Rotation, Vec3, pose};
use crate::model::{Clock, Model};

/// For each frame of the loop: its own recorded frame, the one that it fades into, and how far.
struct Fade(Vec<(usize, usize, f64)>);

impl Fade {
    /// `lead_in` frames are recorded before the `frames` of the clip.
    fn new(frames: usize, lead_in: usize, clock: &Clock) -> Fade {
        let length = clock.looped.min(frames - 1).max(1) as f64;
        let each = |frame: usize| {
            let left = frames - 1 - frame;
            let share = (1.0 - left as f64 / length).max(0.0);
            (lead_in + frame, lead_in.saturating_sub(left), share * share * (3.0 - 2.0 * share))
        };
        Fade((0..frames).map(each).collect())
    }

    fn of<T>(&self, series: &[T], mix: impl Fn(&T, &T, f64) -> T) -> Vec<T> {
        self.0.iter().map(|&(own, other, share)| mix(&series[own], &series[other], share)).collect()
    }

    fn poses(&self, series: &[Pose]) -> Vec<Pose> {
        // Each of the two turns keeps its sign from frame to frame, so that the mix never jumps
        // from one way round to the other.
        let mut last: [Vector4<f64>; 2] = [Vector4::w(); 2];
        let mix = |&(own, other, share): &(usize, usize, f64)| {
            let near = |at: usize, to: Vector4<f64>| {
                series[at].rotation.coords * series[at].rotation.coords.dot(&to).signum()
            };
            last[0] = near(own, last[0]);
            last[1] = near(other, last[usize::from(share > 0.0)]);
            let turn = Rotation::try_new(Quaternion::from(last[0].lerp(&last[1], share)), 1e-9);
            let [from, to] = [own, other].map(|at| series[at].translation.vector);
            if share == 0.0 {
                series[own]
            } else {
                pose(from.lerp(&to, share), turn.unwrap_or(series[own].rotation))
            }
        };
        self.0.iter().map(mix).collect()
    }

    fn points(&self, points: &Points) -> io::Result<Points> {
        let mut faded = Points::new(points.count(), self.0.len(), points.positions.is_on_disk())?;
        self.frames(&points.positions, &mut faded.positions)?;
        self.frames(&points.velocities, &mut faded.velocities)?;
        Ok(faded)
    }

    fn frames(&self, from: &Frames, to: &mut Frames) -> io::Result<()> {
        for &(own, other, share) in &self.0 {
            let (own, other, share) = (from.get(own)?, from.get(other)?, share as f32);
            to.push(|all| {
                for (mixed, (own, other)) in all.iter_mut().zip(own.iter().zip(other.iter())) {
                    *mixed = match own[0].is_nan() || other[0].is_nan() {
                        true => *if share < 0.5 { own } else { other },
                        false => {
                            [0, 1, 2].map(|axis| own[axis] * (1.0 - share) + other[axis] * share)
                        }
                    };
                }
            })?;
        }
        Ok(())
    }

    fn body(&self, states: &[BodyState]) -> Vec<BodyState> {
        let poses = self.poses(&states.iter().map(|state| state.pose).collect::<Vec<_>>());
        let mixed = self.of(states, |a, b, share| BodyState {
            velocity: a.velocity.lerp(&b.velocity, share),
            angular_velocity: a.angular_velocity.lerp(&b.angular_velocity, share),
            ..*a
        });
        mixed.into_iter().zip(poses).map(|(state, pose)| BodyState { pose, ..state }).collect()
    }

    fn soft_body(&self, soft: &SoftRecording) -> io::Result<SoftRecording> {
        let counts = self.of(&soft.lineage.counts, |own, _, _| *own);
        Ok(SoftRecording {
            points: self.points(&soft.points)?,
            lineage: Lineage { counts, ..soft.lineage.clone() },
            triangles: soft.triangles.clone(),
            cells: soft.cells.clone(),
            segments: soft.segments.clone(),
            pinned: soft.pinned.clone(),
            center: self.of(&soft.center, Vec3::lerp),
            volume: self.of(&soft.volume, |a, b, share| a + (b - a) * share),
            rest_volume: soft.rest_volume,
        })
    }
}

impl Recording {
    /// The loop of a recording that still begins with its lead-in. It has no cameras or lights yet.
    pub fn looped(&self, model: &Model) -> io::Result<Recording> {
        let frames = self.frames - model.clock.lead_in();
        let fade = Fade::new(frames, model.clock.lead_in(), &model.clock);
        let arrow = |arrow: &Arrow| Arrow {
            frames: fade
                .of(&arrow.frames, |a, b, share| [0, 1].map(|at| a[at].lerp(&b[at], share))),
            ..arrow.clone()
        };
        Ok(Recording {
            frames,
            bodies: self.bodies.iter().map(|states| fade.body(states)).collect(),
            joints: self.joints.iter().map(|states| fade.of(states, JointState::lerp)).collect(),
            soft_bodies: self
                .soft_bodies
                .iter()
                .map(|soft| fade.soft_body(soft))
                .collect::<io::Result<_>>()?,
            particles: self
                .particles
                .iter()
                .map(|points| fade.points(points))
                .collect::<io::Result<_>>()?,
            triggered_events: self.triggered_events.clone(),
            arrows: self.arrows.iter().map(arrow).collect(),
            ..Recording::default()
        })
    }

    pub fn add_looped_device(&mut self, poses: &[Pose], clock: &Clock) {
        self.cameras_and_lights.push(Fade::new(poses.len(), 0, clock).poses(poses));
    }

    pub fn drop_first(&mut self, frames: usize) {
        self.frames -= frames;
        self.bodies.iter_mut().for_each(|states| drop(states.drain(..frames)));
        self.joints.iter_mut().for_each(|states| drop(states.drain(..frames)));
        self.forces.iter_mut().flatten().for_each(|applied| drop(applied.drain(..frames)));
        self.arrows.iter_mut().for_each(|arrow| drop(arrow.frames.drain(..frames)));
        for soft in &mut self.soft_bodies {
            soft.center.drain(..frames);
            soft.volume.drain(..frames);
            soft.lineage.counts.drain(..frames);
        }
        for points in
            self.soft_bodies.iter_mut().map(|soft| &mut soft.points).chain(&mut self.particles)
        {
            points.positions.drop_first(frames);
            points.velocities.drop_first(frames);
        }
    }
}
