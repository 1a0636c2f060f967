//! Runs a simulation from start to end, and keeps each frame.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use super::loads::SoftLoad;
use super::rest::{REST_SECONDS, rest_speed};
use super::{Simulation, Stopped, arrows, fallen, rigid};
use crate::diag::{Diagnostic, Findings, Span};
use crate::model::{Estimate, Model};
use crate::recording::{Points, Recording};

/// `None` if the variant failed; `findings` then names the body and the time. It gives up at the
/// next frame once `stop` is set.
pub fn simulate(model: &Model, stop: &AtomicBool, findings: &mut Findings) -> Option<Recording> {
    simulate_with(model, stop, None, findings)
}

/// One who follows a simulation, and keeps what a recording leaves out.
pub struct Observer<'a> {
    /// Told after each frame what share of them is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// For each frame of the clip, what acts on each soft body.
    pub soft_loads: Vec<Vec<SoftLoad>>,
}

/// Gives the same recording as [`simulate`].
pub fn simulate_observed(
    model: &Model,
    stop: &AtomicBool,
    observer: &mut Observer,
    findings: &mut Findings,
) -> Option<Recording> {
    observer.soft_loads.clear();
    simulate_with(model, stop, Some(observer), findings)
}

fn simulate_with(
    model: &Model,
    stop: &AtomicBool,
    observer: Option<&mut Observer>,
    findings: &mut Findings,
) -> Option<Recording> {
    let run = Simulation::new(model).and_then(|simulation| {
        let pool = simulation.pool.clone();
        pool.run(|| Recorder::new(simulation).map_err(no_room)?.run(stop, observer, findings))
    });
    run.map_err(|stopped| findings.push(stopped.by_chance())).ok()
}

struct Recorder<'a> {
    simulation: Simulation<'a>,
    recording: Recording,
}

impl<'a> Recorder<'a> {
    fn new(simulation: Simulation<'a>) -> io::Result<Recorder<'a>> {
        let model = simulation.engine.model;
        let frames = model.clock.lead_in() + model.clock.frames;
        let spills = Estimate::of(model).spilled > 0;
        let points =
            model.particles.iter().map(|system| Points::new(system.number(), frames, spills));
        let recording = Recording {
            bodies: model.bodies.iter().map(|_| Vec::with_capacity(frames)).collect(),
            forces: model.forces.iter().map(|f| vec![Vec::new(); f.targets.len()]).collect(),
            joints: vec![Vec::new(); model.joints.len()],
            particles: points.collect::<io::Result<_>>()?,
            ..Recording::default()
        };
        Ok(Recorder { simulation, recording })
    }

    fn run(
        mut self,
        stop: &AtomicBool,
        mut observer: Option<&mut Observer>,
        findings: &mut Findings,
    ) -> Result<Recording, Stopped> {
        let Model { clock, ends_at_rest, .. } = *self.simulation.engine.model;
        for frame in 0..clock.warmup + clock.frames {
            if stop.load(Ordering::Relaxed) {
                return Err(Diagnostic::error(Span::Nowhere, "the simulation was stopped").into());
            }
            if frame > 0 {
                self.simulation.advance(clock.steps_per_frame as u64)?;
            }
            if frame + clock.lead_in() >= clock.warmup {
                self.record().map_err(no_room)?;
            }
            if let Some(observer) = &mut observer {
                (observer.progress)((frame + 1) as f64 / (clock.warmup + clock.frames) as f64);
                let loads = (frame >= clock.warmup).then(|| self.simulation.soft_loads());
                observer.soft_loads.extend(loads);
            }
            let may_end = ends_at_rest
                .is_some_and(|earliest| self.simulation.time() >= earliest + REST_SECONDS);
            if self.simulation.triggers.has_paused
                || may_end
                    && self.simulation.rest.has_come_to_rest(&clock)
                    && self.particles_rest().map_err(no_room)?
            {
                break;
            }
        }
        self.finish(findings).map_err(no_room)
    }

    /// Whether no living particle moves in the last two frames.
    fn particles_rest(&self) -> io::Result<bool> {
        let (frames, limit) =
            (self.recording.frames, rest_speed(f64::INFINITY, self.simulation.engine.model) as f32);
        for points in &self.recording.particles {
            for frame in frames.saturating_sub(2)..frames {
                if points
                    .velocities
                    .get(frame)?
                    .as_flattened()
                    .iter()
                    .any(|part| part.abs() > limit)
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn record(&mut self) -> io::Result<()> {
        let Simulation { engine, matter, steps, .. } = &mut self.simulation;
        matter
            .each()
            .into_iter()
            .try_for_each(|own| own.record(engine, *steps, &mut self.recording))?;
        arrows::record(engine, &matter.particles, *steps, &mut self.recording);
        self.recording.frames += 1;
        Ok(())
    }

    fn finish(self, findings: &mut Findings) -> io::Result<Recording> {
        let (particles_rest, time) = (self.particles_rest()?, self.simulation.time());
        let Recorder { simulation, mut recording } = self;
        let Simulation { engine, mut matter, triggers, contacts, rest, .. } = simulation;
        let (model, quality) = (engine.model, &mut recording.quality);
        quality.at_rest = rest.is_at_rest(&model.clock) && particles_rest;
        (quality.settled, quality.fallen) = (rest.settled, fallen::fallen(&engine, time));
        matter
            .each()
            .into_iter()
            .try_for_each(|own| own.finish(&engine, &mut recording, findings))?;
        (recording.triggered_events, recording.contact_events) = (triggers.fired, contacts.list);
        recording.contact_events.sort_by(|a, b| a.time[0].total_cmp(&b.time[0]));
        recording.triggered_events.sort_unstable();
        let mut looped = (model.clock.looped > 0).then(|| recording.looped(model)).transpose()?;
        recording.drop_first(model.clock.lead_in());
        for mounted in &model.cameras_and_lights {
            let poses = recording.aimed_poses(mounted, model)?;
            looped.iter_mut().for_each(|looped| looped.add_looped_device(&poses, &model.clock));
            recording.cameras_and_lights.push(poses);
        }
        rigid::check_effect(model, &recording, findings);
        Ok(Recording { looped: looped.map(Box::new), ..recording })
    }
}

fn no_room(error: io::Error) -> Stopped {
    let text = format!("there is no room for the recorded frames: {error}");
    Diagnostic::error(Span::Nowhere, text)
        .hint("free some memory, or set `TMPDIR` to a folder with room for those of many particles")
        .into()
}
