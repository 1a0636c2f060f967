//! Runs a simulation from start to end, and keeps each frame.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use super::loads::SoftLoad;
use super::particles::may_run_ahead;
use super::rest::REST_SECONDS;
use super::soft::Film;
use super::{Simulation, Stopped, aim, arrows, force};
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
        let team = simulation.teams.all.clone();
        team.run(|| Recorder::new(simulation).map_err(no_room)?.run(stop, observer, findings))
    });
    run.map_err(|stopped| findings.push(stopped.by_chance())).ok()
}

struct Recorder<'a> {
    simulation: Simulation<'a>,
    films: Vec<Film>,
    recording: Recording,
    may_run_ahead: bool,
}

impl<'a> Recorder<'a> {
    fn new(simulation: Simulation<'a>) -> io::Result<Recorder<'a>> {
        let model = simulation.model;
        let frames = model.clock.lead_in() + model.clock.frames;
        let spills = Estimate::of(model).spilled > 0;
        let points =
            model.particles.iter().map(|system| Points::new(system.number(), frames, spills));
        let recording = Recording {
            bodies: model.bodies.iter().map(|_| Vec::with_capacity(frames)).collect(),
            forces: model.forces.iter().map(|f| vec![Vec::new(); f.targets.len()]).collect(),
            particles: points.collect::<io::Result<_>>()?,
            ..Recording::default()
        };
        let films = model.soft_bodies.iter().map(|_| Film::default()).collect();
        Ok(Recorder { simulation, films, recording, may_run_ahead: may_run_ahead(model) })
    }

    fn run(
        mut self,
        stop: &AtomicBool,
        mut observer: Option<&mut Observer>,
        findings: &mut Findings,
    ) -> Result<Recording, Stopped> {
        let Model { clock, ends_at_rest, .. } = *self.simulation.model;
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
            if frame >= clock.warmup {
                self.simulation.measure();
            }
            if let Some(observer) = &mut observer {
                (observer.progress)((frame + 1) as f64 / (clock.warmup + clock.frames) as f64);
                let loads = (frame >= clock.warmup).then(|| self.simulation.soft_loads());
                observer.soft_loads.extend(loads);
            }
            let may_end = ends_at_rest
                .is_some_and(|earliest| self.simulation.time() >= earliest + REST_SECONDS);
            if self.simulation.is_paused
                || may_end
                    && self.simulation.has_come_to_rest()
                    && self.particles_rest().map_err(no_room)?
            {
                break;
            }
        }
        self.judge().map_err(no_room)?;
        self.finish(findings).map_err(no_room)
    }

    /// Whether no living particle moves in the last two frames.
    fn particles_rest(&self) -> io::Result<bool> {
        let (frames, limit) = (self.recording.frames, self.simulation.rest.speed as f32);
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

    /// Adds to the quality what is known only at the end.
    fn judge(&mut self) -> io::Result<()> {
        let at_rest = self.simulation.is_at_rest() && self.particles_rest()?;
        let Recorder { simulation, films, recording: Recording { quality, .. }, .. } = self;
        if simulation.time() == 0.0 {
            simulation.measure_without_stepping();
        }
        *quality = std::mem::take(&mut simulation.quality);
        (quality.at_rest, quality.settled, quality.fallen) =
            (at_rest, simulation.rest.settled, simulation.fallen());
        for (film, body) in films.iter().zip(&simulation.model.soft_bodies) {
            if film.worst_stretch[0] > quality.max_stretch {
                (quality.max_stretch, quality.most_stretched) =
                    (film.worst_stretch[0], Some(body.name.to_string()));
            }
        }
        Ok(())
    }

    fn record(&mut self) -> io::Result<()> {
        let (time, recording) = (self.simulation.time(), &mut self.recording);
        let Simulation { model, world, rigid, soft, swarms, forces, fields, steps, .. } =
            &mut self.simulation;
        for (at, states) in recording.bodies.iter_mut().enumerate() {
            states.push(rigid.state(at, world, time));
        }
        forces.record(rigid, time, recording);
        self.films
            .iter_mut()
            .zip(&soft.list)
            .for_each(|(film, soft)| film.shoot(soft, world, time));
        let frames_left = model.clock.lead_in() + model.clock.frames - recording.frames - 1;
        for (swarm, points) in swarms.iter_mut().zip(&mut recording.particles) {
            if points.positions.filled() == recording.frames {
                swarm.record(time, points)?;
            }
            if self.may_run_ahead && points.positions.filled() == recording.frames + 1 {
                swarm.run_ahead(*steps, frames_left, &model.clock, points);
            }
        }
        arrows::record(model, rigid, swarms, fields, *steps, recording);
        recording.frames += 1;
        Ok(())
    }

    fn finish(self, findings: &mut Findings) -> io::Result<Recording> {
        let Recorder { simulation, films, mut recording, .. } = self;
        let Simulation { model, soft, swarms, fields, firings, breaks, touches, .. } = simulation;
        swarms.iter().for_each(|swarm| swarm.report(findings));
        fields.report(findings);
        for (film, soft) in films.into_iter().zip(&soft.list) {
            recording.soft_bodies.push(film.develop(soft, findings)?);
        }
        (recording.firings, recording.breaks, recording.touches) = (firings, breaks, touches.list);
        recording.firings.sort_unstable();
        let mut looped = (model.clock.looped > 0).then(|| recording.looped(model)).transpose()?;
        recording.drop_first(model.clock.lead_in());
        for rig in &model.rigs {
            let poses = aim::poses(rig, model, &recording)?;
            looped.iter_mut().for_each(|looped| looped.add_looped_rig(&poses, &model.clock));
            recording.rigs.push(poses);
        }
        force::check_effect(model, &recording, findings);
        Ok(Recording { looped: looped.map(Box::new), ..recording })
    }
}

fn no_room(error: io::Error) -> Stopped {
    let text = format!("there is no room for the recorded frames: {error}");
    Diagnostic::error(Span::Nowhere, text)
        .hint("free some memory, or set `TMPDIR` to a folder with room for those of many particles")
        .into()
}
