//! Runs a simulation from start to end, and keeps each frame.

use std::collections::HashSet;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use super::rest::{REST_SECONDS, rest_speed};
use super::{Simulation, SimulationError, fallen};
use crate::diag::{Diagnostic, Findings, Span};
use crate::math::Vec3;
use crate::model::{Clock, Model};
use crate::recording::{Recording, TriggeredEvent};
use crate::scene::Command;

/// The recording begins with any frames that a loop is blended into. `progress` is told after each
/// frame what share of them is done, and it gives up at the next frame once `stop` is set.
pub fn simulate(
    model: &Model,
    stop: &AtomicBool,
    progress: &(dyn Fn(f64) + Sync),
    findings: &mut Findings,
) -> Result<Recording, SimulationError> {
    let simulation = Simulation::new(model)?;
    let (pool, recording) = (simulation.pool.clone(), Recording::new(model));
    pool.run(|| {
        Recorder { simulation, recording, recorded: Vec::new(), paused_at: None }
            .run(stop, progress, findings)
    })
}

/// Runs until each body whose cut awaits its point of impact has cracked. Gives those that have, with
/// that point in their own frames. It gives up once `stop` is set.
pub fn first_breaks(model: &Model, stop: &AtomicBool) -> Vec<(usize, Vec3)> {
    let awaits = |at: &usize| {
        model.bodies[*at].breakable.as_ref().is_some_and(|it| it.awaits_impact_point())
    };
    let wanted =
        Vec::from_iter(model.fractures.iter().map(|fracture| fracture.whole).filter(awaits));
    let Some(Ok(mut simulation)) = (!wanted.is_empty()).then(|| Simulation::new(model)) else {
        return Vec::new();
    };
    let found = |simulation: &Simulation| {
        Vec::from_iter(
            wanted.iter().filter_map(|&at| Some((at, simulation.matter.rigid.first_crack(at)?))),
        )
    };
    let Clock { warmup, frames, steps_per_frame, .. } = model.clock;
    let last_step = model.timeline.steps_before(warmup + frames - 1).ceil() as u64;
    while simulation.steps < last_step && found(&simulation).len() < wanted.len() {
        let steps = (last_step - simulation.steps).min(steps_per_frame as u64);
        if stop.load(Ordering::Relaxed) || simulation.advance(steps).is_err() {
            break;
        }
    }
    found(&simulation)
}

struct Recorder<'a> {
    simulation: Simulation<'a>,
    recording: Recording,
    /// How many steps had been taken as each sample was recorded, and when a pause was first seen.
    recorded: Vec<u64>,
    paused_at: Option<u64>,
}

impl Recorder<'_> {
    fn run(
        mut self,
        stop: &AtomicBool,
        progress: &dyn Fn(f64),
        findings: &mut Findings,
    ) -> Result<Recording, SimulationError> {
        let model = self.simulation.engine.model;
        let Model { clock, ends_at_rest, ref timeline, .. } = *model;
        // How many steps lie before each frame that is kept.
        let (first, mut frames) = (clock.warmup - clock.lead_in(), Vec::new());
        for frame in 0..clock.warmup + clock.frames {
            if stop.load(Ordering::Relaxed) {
                return Err(Diagnostic::error(Span::Nowhere, "the simulation was stopped").into());
            }
            let steps = timeline.steps_before(frame);
            self.advance_to(steps.floor() as u64)?;
            if frame >= first {
                // Only under `time_scale` can it lie between two steps.
                for step in [steps.floor(), steps.ceil()].map(|step| step as u64) {
                    self.advance_to(step)?;
                    if self.recorded.last().is_none_or(|&last| last < step) {
                        self.record().map_err(no_room)?;
                    }
                }
                frames.push(steps);
            }
            progress((frame + 1) as f64 / (clock.warmup + clock.frames) as f64);
            let may_end = ends_at_rest
                .is_some_and(|earliest| self.simulation.time() >= earliest + REST_SECONDS);
            if self.paused_at.is_some_and(|paused| paused as f64 <= steps)
                || may_end
                    && self.simulation.rest.has_come_to_rest(&clock)
                    && self.particles_rest().map_err(no_room)?
            {
                break;
            }
        }
        let recorded = std::mem::take(&mut self.recorded);
        let mut recording = self.finish(findings).map_err(no_room)?;
        if timeline.is_retimed() {
            recording.resample(model, &recorded, &frames).map_err(no_room)?;
        }
        Ok(recording)
    }

    fn advance_to(&mut self, steps: u64) -> Result<(), SimulationError> {
        if steps > self.simulation.steps {
            self.simulation.advance(steps - self.simulation.steps)?;
        }
        if self.simulation.triggers.has_paused {
            self.paused_at.get_or_insert(self.simulation.steps);
        }
        Ok(())
    }

    /// Whether no living particle moves in the last two frames.
    fn particles_rest(&self) -> io::Result<bool> {
        let limit = rest_speed(f64::INFINITY, self.simulation.engine.model) as f32;
        self.simulation.matter.particles.are_at_rest(self.recording.frames, limit)
    }

    fn record(&mut self) -> io::Result<()> {
        let Simulation { engine, matter, steps, .. } = &mut self.simulation;
        matter
            .each()
            .into_iter()
            .try_for_each(|solver| solver.record(engine, *steps, &mut self.recording))?;
        self.recording.frames += 1;
        self.recorded.push(*steps);
        Ok(())
    }

    fn finish(self, findings: &mut Findings) -> io::Result<Recording> {
        let (particles_rest, time) = (self.particles_rest()?, self.simulation.time());
        let Recorder { simulation, mut recording, .. } = self;
        let Simulation { engine, mut matter, triggers, contacts, rest, .. } = simulation;
        let (model, quality) = (engine.model, &mut recording.quality);
        quality.at_rest = rest.is_at_rest(&model.clock) && particles_rest;
        (quality.settled, quality.fallen) = (rest.settled, fallen::fallen(&engine, time));
        matter
            .each()
            .into_iter()
            .try_for_each(|solver| solver.finish(&engine, &mut recording, findings))?;
        (recording.triggered_events, recording.contact_events) = (triggers.fired, contacts.list);
        recording.contact_events.sort_by(|a, b| a.time[0].total_cmp(&b.time[0]));
        recording.triggered_events.sort_unstable();
        recording.outcome_times = triggers.outcome_times;
        report_early_breaks(&recording.triggered_events, model, findings);
        Ok(recording)
    }
}

/// An event fires once, so a `break` of a body that has not appeared yet is lost.
fn report_early_breaks(fired: &[TriggeredEvent], model: &Model, findings: &mut Findings) {
    let mut reported = HashSet::new();
    for triggered in fired {
        let event = triggered.event(model);
        for &(command, at) in &event.commands {
            let body = &model.bodies[at];
            let is_early = body.spawn.is_some_and(|step| triggered.step < step);
            if command == Command::Break && is_early && reported.insert(at) {
                let text = format!(
                    "`{}` did not break `{}`, since it fired at {:.3} s, before that body's `spawn`",
                    event.name,
                    body.name,
                    model.clock.step_time(triggered.step)
                );
                let hint = "make the event wait, as with `t > 1` in its `when`, or lower `spawn`";
                findings.push(Diagnostic::warning(body.span, text).hint(hint));
            }
        }
    }
}

pub fn no_room(error: io::Error) -> SimulationError {
    let text = format!("there is no room for the recorded frames: {error}");
    Diagnostic::error(Span::Nowhere, text)
        .hint("free some memory, or set `TMPDIR` to a folder with room for those of many particles")
        .into()
}
