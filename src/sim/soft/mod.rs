//! Soft bodies. The engine integrates them whole, so here are only their forces and their recording.

mod aero;
mod patch;
mod pushes;
mod recorder;
mod surroundings;

use std::io;

use super::SimulationError;
use super::engine::Engine;
use super::formulas::{FormulaInputs, NonFiniteCounter};
use super::matter::{Matter, StepContext};
use super::surroundings::wind;
use crate::diag::Findings;
use crate::math::Vec3;
use crate::model::{MatterId, Model};
use crate::recording::{Recording, channel};
use aero::PreviousFluidForces;
use pushes::Pushes;
use recorder::SoftRecorder;
use surroundings::{Immersion, add_field};

pub(super) struct SoftBodies {
    pub pushes: Pushes,
    recorders: Vec<SoftRecorder>,
    air: Vec<PreviousFluidForces>,
    water: Vec<PreviousFluidForces>,
    formulas: NonFiniteCounter,
}

impl SoftBodies {
    pub fn new(model: &Model) -> SoftBodies {
        SoftBodies {
            pushes: Pushes::new(model),
            recorders: model.soft_bodies.iter().map(|_| SoftRecorder::default()).collect(),
            air: model.soft_bodies.iter().map(|_| PreviousFluidForces::default()).collect(),
            water: model.soft_bodies.iter().map(|_| PreviousFluidForces::default()).collect(),
            formulas: NonFiniteCounter::default(),
        }
    }

    /// Those of formulas, air, fields, force mutables and water, on each particle.
    fn forces(&mut self, at: usize, engine: &Engine, step: &StepContext) -> Vec<Vec3> {
        let (model, soft, seconds) = (engine.model, engine.soft_body(at), engine.seconds());
        let (mut positions, velocities) = (soft.positions(), soft.velocities());
        // Where the engine takes a force on average, which is as each substep starts.
        let ahead = (0.5 - 0.5 / soft.substeps(model) as f64) * seconds;
        positions
            .iter_mut()
            .zip(&velocities)
            .for_each(|(position, velocity)| *position += velocity * ahead);
        let sample =
            FormulaInputs { positions: &positions, velocities: &velocities, masses: soft.masses() };
        let immersion = Immersion::of((model, soft), sample, step.middle().map(|it| it.time));
        let mut forces = self.formulas.counting(MatterId::SoftBody(at), |evaluator| {
            let Some(moment) = step.middle() else { return vec![Vec3::zeros(); positions.len()] };
            let mut forces = evaluator.forces(&soft.body().forces, None, moment, sample);
            if let Some(coefficients) = &soft.body().properties.aero {
                let mut wind = wind(&model.environment.winds, evaluator, moment, sample);
                if let Some(immersion) = &immersion {
                    for (particle, wind) in wind.iter_mut().enumerate() {
                        *wind = wind.lerp(&velocities[particle], immersion.wetness(particle));
                    }
                }
                let loads = aero::loads(
                    coefficients,
                    model.environment.air_density,
                    soft.triangles(),
                    sample,
                    &wind,
                );
                let air = self.air[at].limit(&loads, sample, seconds);
                forces.iter_mut().zip(air).for_each(|(force, air)| *force += air);
            }
            for active in &step.fields {
                if active.field(model).acts_on(MatterId::SoftBody(at)) {
                    add_field(active, (model, soft), evaluator, sample, &mut forces);
                }
            }
            self.pushes.add(at, engine, &step.span, &positions, &mut forces);
            forces
        });
        match immersion {
            Some(immersion) => {
                let water = self.water[at].limit(&immersion.loads(), sample, seconds);
                forces.iter_mut().zip(water).for_each(|(force, water)| *force += water);
            }
            None => self.water[at] = PreviousFluidForces::default(),
        }
        forces
    }
}

impl Matter for SoftBodies {
    fn prepare(&mut self, engine: &mut Engine, step: &StepContext) {
        let environment = &engine.model.environment;
        let has_water = !environment.waters.is_empty();
        for at in (0..self.recorders.len()).filter(|_| has_water || step.index.is_some()) {
            let (soft, body) = (engine.soft_body(at), engine.soft_body(at).body());
            let has_own = !body.forces.is_empty() || body.properties.aero.is_some();
            let has_field = environment.fields.iter().any(|it| it.acts_on(MatterId::SoftBody(at)));
            let is_surrounded = body.character.is_none() && (has_water || has_field);
            if soft.is_present() && (has_own || is_surrounded || self.pushes.acts_on(at)) {
                let forces = self.forces(at, engine, step);
                engine.set_soft_forces(at, &forces);
            } else {
                (self.air[at], self.water[at]) = Default::default();
            }
        }
    }

    fn advance(&mut self, _: &mut Engine, _: &StepContext) -> Result<(), SimulationError> {
        Ok(())
    }

    fn record(&mut self, engine: &Engine, steps: u64, recording: &mut Recording) -> io::Result<()> {
        let time = engine.model.clock.step_time(steps);
        for (at, recorder) in self.recorders.iter_mut().enumerate() {
            let (soft, frame) = (engine.soft_body(at), recording.frames);
            let entity = &mut recording[MatterId::SoftBody(at)];
            entity.note_presence(frame, soft.is_present());
            entity.push(channel::AIR_FORCE, self.air[at].total());
            recorder.record(soft, time, entity);
        }
        self.pushes.record(engine, time, recording);
        for (_, soft) in engine.soft_bodies().filter(|_| time >= 0.0) {
            let speed = soft.velocities().iter().map(Vec3::norm).fold(0.0, f64::max);
            recording.quality.note_speed(speed, &soft.body().name);
        }
        Ok(())
    }

    fn finish(
        &mut self,
        engine: &Engine,
        recording: &mut Recording,
        findings: &mut Findings,
    ) -> io::Result<()> {
        self.formulas.report(engine.model, findings);
        for (at, recorder) in self.recorders.drain(..).enumerate() {
            let (soft, quality) = (engine.soft_body(at), &mut recording.quality);
            if recorder.worst_stretch[0] > quality.max_stretch {
                (quality.max_stretch, quality.most_stretched) =
                    (recorder.worst_stretch[0], Some(soft.body().name.to_string()));
            }
            recorder.finish(soft, &mut recording[MatterId::SoftBody(at)], findings)?;
        }
        Ok(())
    }
}
