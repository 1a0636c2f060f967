//! Which moment of the simulation each frame shows. Under `time_scale` that may lie between two steps.

use std::sync::Arc;

use super::Clock;
use super::force::GAUSS_POINTS;
use crate::scene::{Settings, Track};

/// The parts of the time between two keyframes, in each of which the scale counts as constant.
const PARTS: u32 = 1024;
/// A frame this near to a step, in steps, is at it.
const SAME_STEP: f64 = 1e-6;

#[derive(Clone, Debug)]
pub struct Timeline {
    pub clock: Clock,
    retiming: Option<Arc<Retiming>>,
}

#[derive(Debug)]
struct Retiming {
    scale: Track<f64>,
    /// For each frame from 0 on, how many steps lie before it, with a fraction.
    steps: Vec<f64>,
}

/// The simulated time of each frame, but of no more than `most`.
pub(super) fn frame_times(scale: &Track<f64>, seconds: f64, fps: f64, most: usize) -> Vec<f64> {
    let ends = scale.times().filter(|time| *time > 0.0 && *time < seconds).chain([seconds]);
    let (mut times, mut start, mut played) = (vec![0.0], 0.0, 0.0);
    for end in ends {
        let length = (end - start) / f64::from(PARTS);
        for from in (0..PARTS).map(|part| start + f64::from(part) * length) {
            let slowness = GAUSS_POINTS.map(|share| 0.5 / scale.at(from + share * length));
            let frames_a_second = (slowness[0] + slowness[1]) * fps;
            let until = played + frames_a_second * length;
            while (times.len() as f64) < until + 1e-6 && times.len() < most {
                times.push(from + (times.len() as f64 - played) / frames_a_second);
            }
            played = until;
        }
        start = end;
    }
    times
}

impl Timeline {
    pub(super) fn new(settings: &Settings, clock: Clock) -> Timeline {
        let retiming = settings.time_scale.as_ref().map(|scale| {
            let times = frame_times(scale, *settings.simulation_time, clock.fps, clock.frames);
            let in_steps = |time: f64| {
                let steps = clock.warmup_steps() as f64 + time * clock.steps_per_second();
                if (steps - steps.round()).abs() < SAME_STEP { steps.round() } else { steps }
            };
            let steps = times.into_iter().map(in_steps).collect();
            Arc::new(Retiming { scale: scale.value.clone(), steps })
        });
        Timeline { clock, retiming }
    }

    pub fn is_retimed(&self) -> bool {
        self.retiming.is_some()
    }

    /// How many steps lie before a frame, which here counts from the start of the warm-up.
    pub fn steps_before(&self, frame: usize) -> f64 {
        let Clock { warmup, steps_per_frame, .. } = self.clock;
        let Some(retiming) = &self.retiming else { return (frame * steps_per_frame) as f64 };
        match frame.checked_sub(warmup) {
            Some(frame) => retiming.steps[frame.min(retiming.steps.len() - 1)],
            None => {
                let early = ((warmup - frame) * steps_per_frame) as f64 * self.time_scale(0);
                (retiming.steps[0] - early).max(0.0)
            }
        }
    }

    /// The simulated time once so many steps are taken.
    pub fn time_after(&self, steps: f64) -> f64 {
        (steps - self.clock.warmup_steps() as f64) / self.clock.steps_per_second()
    }

    /// The simulated time that a frame shows.
    pub fn frame_time(&self, frame: usize) -> f64 {
        match self.retiming {
            Some(_) => self.time_after(self.steps_before(self.clock.warmup + frame)),
            None => self.clock.playback_time(frame),
        }
    }

    /// The simulated seconds in a second of playback, at a frame.
    pub fn time_scale(&self, frame: usize) -> f64 {
        self.retiming.as_ref().map_or(1.0, |retiming| retiming.scale.at(self.frame_time(frame)))
    }

    /// One over the simulated time since the frame before.
    pub fn frame_rate(&self, frame: usize) -> f64 {
        match self.retiming {
            Some(_) if frame > 0 => 1.0 / (self.frame_time(frame) - self.frame_time(frame - 1)),
            _ => self.clock.fps / self.time_scale(0),
        }
    }

    /// The first frame that shows what happens once `steps` steps are taken.
    pub fn frame_after(&self, steps: u64) -> usize {
        match &self.retiming {
            Some(retiming) => retiming.steps.partition_point(|&before| before < steps as f64),
            None => steps.div_ceil(self.clock.steps_per_frame as u64) as usize - self.clock.warmup,
        }
    }

    /// When a simulated time is played.
    pub fn playback_time(&self, time: f64) -> f64 {
        let Some(retiming) = &self.retiming else { return time };
        let next = retiming.steps.partition_point(|&steps| self.time_after(steps) < time);
        let frame = next.min(retiming.steps.len() - 1);
        (frame as f64 + (time - self.frame_time(frame)) * self.frame_rate(frame)) / self.clock.fps
    }
}
