//! Frames and steps.

use super::solver::requested_rate;
use super::timeline::frame_times;
use crate::diag::{Diagnostic, Findings, Spanned};
use crate::scene::{Blend, Scene, Track};

const MAX_FRAMES: f64 = 1e6;
pub(super) const MAX_STEPS: f64 = 1e8;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub fps: f64,
    /// Frame 0 and the last one included.
    pub frames: usize,
    pub steps_per_frame: usize,
    /// The length of the warm-up, in frames.
    pub warmup: usize,
    /// The most steps that settling may take.
    pub settling: u64,
    /// How many frames at the end are blended into the start.
    pub looped: usize,
    /// The most steps that are recorded for the frames to be sampled between. 0 with no `time_scale`.
    pub samples: usize,
    simulation_time: f64,
    time_codes_per_second: f64,
}

impl Clock {
    pub(super) fn new(scene: &Scene, findings: &mut Findings) -> Clock {
        let settings = &scene.settings;
        let (fps, simulation_time) = (*settings.fps, *settings.simulation_time);
        let rate = requested_rate(settings, findings);
        // 2.3 s at 10 fps is 23 frames, though the product is a hair under.
        let mut intervals = (simulation_time * fps + 1e-6).floor();
        let steps_per_frame = (*rate / fps - 1e-6).ceil().max(1.0);
        let mut warmup = (*settings.warmup * fps - 1e-6).ceil().max(0.0);
        let settling = (*settings.settle * fps - 1e-6).ceil().max(0.0);
        let (mut seconds, mut samples) = (simulation_time, 0.0);
        let limits = [
            (
                if settings.time_scale.is_some() { 0.0 } else { intervals },
                MAX_FRAMES,
                "frames",
                settings.fps.origin.span,
                "fps",
            ),
            (
                (settling + warmup + intervals) * steps_per_frame,
                MAX_STEPS,
                "steps",
                rate.origin.span,
                "steps_per_second",
            ),
        ];
        if let Some((count, most, what, rate_at, key)) = limits.into_iter().find(|l| l.0 > l.1) {
            let (time, length) = match warmup > intervals {
                _ if settling > warmup.max(intervals) => (settings.settle.origin, "settle"),
                true => (settings.warmup.origin, "warmup"),
                false => (settings.simulation_time.origin, "simulation_time"),
            };
            let text = format!("the clip takes {count} {what}, and the limit is {most}");
            let error =
                Diagnostic::error(if time.is_default() { rate_at.into() } else { time }, text);
            findings.push(error.hint(format!("shorten `{length}`, or lower `{key}`")));
            (warmup, intervals) = (0.0, 0.0);
        } else if let Some(scale) = &settings.time_scale {
            let steps = (warmup + intervals + 2.0) * steps_per_frame + 1.0;
            intervals = retimed_intervals(scale, simulation_time, fps, findings);
            (seconds, samples) = (intervals / fps, steps.min(2.0 * (warmup + intervals + 1.0)));
        }
        let blend = settings.r#loop;
        if *blend > seconds {
            let text =
                format!("the clip lasts {seconds} s, so it cannot blend its last {} s", *blend);
            findings.push(
                Diagnostic::error(blend.origin, text).hint("a second or less is usually enough"),
            );
        }
        let clock = Clock {
            fps,
            frames: intervals as usize + 1,
            steps_per_frame: steps_per_frame as usize,
            warmup: warmup as usize,
            settling: (settling * steps_per_frame) as u64,
            looped: (*blend * fps - 1e-6).ceil().clamp(0.0, intervals) as usize,
            samples: samples as usize,
            simulation_time,
            time_codes_per_second: scene.units.time_codes_per_second,
        };
        settings.time_scale.iter().for_each(|scale| clock.check_track(&scale.value, findings));
        clock
    }

    /// The clock of a clip that may have been paused early.
    pub fn cut_to(self, frames: usize) -> Clock {
        Clock { frames, ..self }
    }

    /// How many steps lie before frame 0.
    pub fn warmup_steps(&self) -> u64 {
        (self.warmup * self.steps_per_frame) as u64
    }

    /// The time once `steps` steps are taken, those of the warm-up included.
    pub fn step_time(&self, steps: u64) -> f64 {
        (steps as f64 - self.warmup_steps() as f64) / self.steps_per_second()
    }

    /// How many frames before frame 0 the end of a loop is blended into.
    pub fn lead_in(&self) -> usize {
        self.looped.min(self.warmup)
    }

    /// When a frame is played. [`Timeline`](super::Timeline) says which simulated time it shows.
    pub fn playback_time(&self, frame: usize) -> f64 {
        frame as f64 / self.fps
    }

    pub fn steps_per_second(&self) -> f64 {
        self.fps * self.steps_per_frame as f64
    }

    /// How many steps have been taken when a body with this `spawn` appears.
    pub(super) fn spawn_step(
        &self,
        time: Option<Spanned<f64>>,
        findings: &mut Findings,
    ) -> Option<u64> {
        let time = time?;
        if *time > self.simulation_time {
            let text = format!(
                "this body never appears, since the clip ends at {} s",
                self.simulation_time
            );
            findings
                .push(Diagnostic::warning(time.origin, text).hint("lengthen `simulation_time`"));
        }
        Some(
            self.warmup_steps()
                + (*time * self.steps_per_second() - 1e-6).ceil().min(MAX_STEPS) as u64,
        )
    }

    /// Warns of a track that the clip ends before.
    pub(super) fn check_track<T: Blend>(&self, track: &Track<T>, findings: &mut Findings) {
        let (end, length) = (track.end(), self.simulation_time);
        if end > length + 1e-9 && self.frames > 1 {
            let text =
                format!("this keyframe is at {} s, after the clip ends at {length} s", end as f32);
            let hint = format!(
                "`time_codes_per_second` is {}: raise it if these times count frames, or lengthen \
                 `simulation_time`",
                self.time_codes_per_second
            );
            findings.push(Diagnostic::warning(track.last_time, text).hint(hint));
        }
    }
}

/// One less than the frames of a clip with a `time_scale`.
fn retimed_intervals(
    scale: &Spanned<Track<f64>>,
    seconds: f64,
    fps: f64,
    findings: &mut Findings,
) -> f64 {
    let intervals = (frame_times(scale, seconds, fps, MAX_FRAMES as usize + 2).len() - 1) as f64;
    if intervals <= MAX_FRAMES {
        return intervals;
    }
    let text = format!(
        "at this `time_scale` the clip takes more than {MAX_FRAMES} frames, which is the limit"
    );
    findings.push(
        Diagnostic::error(scale.origin, text)
            .hint("raise it, or slow down only a part of the clip"),
    );
    0.0
}
