//! Fields, air and water on particles, each of which is a ball that does not spin.

use std::f64::consts::PI;

use super::block::{ParticleBlock, row, set_row};
use super::integrator::{ParticleIntegrator, StepUniforms};
use crate::expr::formula::Moment;
use crate::math::Vec3;
use crate::model::{MotionModel, Water};
use crate::scene::FieldMode;
use crate::sim::formulas::{FormulaEvaluator, FormulaInputs};
use crate::sim::surroundings::{ActiveField, wind};

/// A ball carries half its own volume of fluid along.
const ADDED_MASS_SHARE: f64 = 0.5;

/// What the fluids around a particle do to it, summed.
#[derive(Default)]
struct Fluids {
    force: Vec3,
    /// It resists acceleration. `gained` is the part that is new in this step, and still has to be set moving.
    mass: f64,
    gained: f64,
    /// The force for each m/s through them, and for its square.
    linear: f64,
    quadratic: f64,
    /// Their velocities, each times its density and share, and the sum of those weights.
    momentum: Vec3,
    density: f64,
}

impl ParticleIntegrator<'_> {
    /// The fields that act on them in a step.
    pub fn fields_in(&self, steps: u64, start: f64, end: f64) -> Vec<ActiveField> {
        if steps == 0 || !matches!(self.system.motion_model, MotionModel::Forces(_)) {
            return Vec::new();
        }
        let mut fields = self.switches.active(self.model, steps - 1, &(start..end));
        fields.retain(|active| active.field(self.model).acts_on(self.owner));
        fields
    }

    /// Whether more than gravity and their own formulas may act in a step.
    pub fn feels_surroundings(&self, uniforms: &StepUniforms) -> bool {
        self.feels_fluids() || !uniforms.fields.is_empty()
    }

    fn feels_fluids(&self) -> bool {
        self.system.aero.is_some() || !self.model.environment.waters.is_empty()
    }

    /// Adds what a constant force through the coming step would, for Verlet's step to add the rest.
    pub fn add_surroundings(&self, block: &mut ParticleBlock, uniforms: &StepUniforms) {
        let (model, count) = (self.model, block.length);
        let velocities = &Vec::from_iter((0..count).map(|at| row(&block.velocity, at)));
        let halfway =
            |at: usize| row(&block.position, at) + velocities[at] * (block.seconds[at] / 2.0);
        let positions = &Vec::from_iter((0..count).map(halfway));
        let points = FormulaInputs { positions, velocities, masses: &block.mass[..count] };
        let mut evaluator = FormulaEvaluator::starting_at(block.first);
        let mut pulls = vec![Vec3::zeros(); count];
        for active in &uniforms.fields {
            for (at, sample) in active.sample(model, &mut evaluator, points).iter().enumerate() {
                let gain = match active.field(model).mode {
                    FieldMode::Acceleration => 1.0,
                    FieldMode::Force => block.inverse_mass[at],
                    FieldMode::Pressure => PI * self.system.radius.powi(2) * block.inverse_mass[at],
                };
                pulls[at] += sample.push * gain + sample.drag;
            }
        }
        let time = (uniforms.start + uniforms.time) / 2.0;
        let moment = Moment { time, step: uniforms.steps - 1, ..Moment::default() };
        let winds = if self.system.aero.is_some() { &model.environment.winds[..] } else { &[] };
        let winds = wind(winds, &mut evaluator, moment, points);
        block.not_finite += evaluator.not_finite;
        for at in 0..count {
            let (seconds, velocity) = (block.seconds[at], velocities[at]);
            if seconds == 0.0 {
                continue;
            }
            let mut change = pulls[at] * seconds;
            if self.feels_fluids() {
                let fluids = self.fluids([positions[at], velocity], winds[at], time, seconds);
                let free = change + row(&block.acceleration, at) * seconds;
                change += fluids.change(velocity, free, block.mass[at], seconds);
            }
            self.kick(block, at, change);
        }
    }

    fn fluids(
        &self,
        [position, velocity]: [Vec3; 2],
        wind: Vec3,
        time: f64,
        seconds: f64,
    ) -> Fluids {
        let (environment, radius) = (&self.model.environment, self.system.radius);
        let (mut fluids, mut dry) = (Fluids::default(), 1.0);
        if let Some(water) = environment.water_at(position, radius + velocity.norm() * seconds) {
            dry -= self.add_water(&mut fluids, water, [position, velocity], time, seconds);
        }
        if let Some(aero) = self.system.aero {
            let density = environment.air_density * dry;
            let displaced = density * 4.0 / 3.0 * PI * radius.powi(3);
            fluids.force -= environment.gravity * displaced;
            fluids.mass += ADDED_MASS_SHARE * displaced;
            fluids.add_drag(density, aero.drag_of(true) * PI * radius * radius, wind);
        }
        fluids
    }

    /// Gives the share of its area that is wet.
    fn add_water(
        &self,
        fluids: &mut Fluids,
        water: &Water,
        [position, velocity]: [Vec3; 2],
        time: f64,
        seconds: f64,
    ) -> f64 {
        let (sample, radius) = (water.sample(position, Some(time)), self.system.radius);
        let (section, volume) = (PI * radius * radius, 4.0 / 3.0 * PI * radius.powi(3));
        // A cap's share of the area is its share of the height.
        let wet = |depth: f64| (0.5 + 0.5 * depth / radius).clamp(0.0, 1.0);
        let sinking = (sample.velocity - velocity)[self.up] * (seconds / 2.0);
        let [start, share, end] = [-sinking, 0.0, sinking].map(|more| wet(sample.depth + more));
        let carried = ADDED_MASS_SHARE * water.density * volume;
        fluids.force += water.buoyancy(&sample) * (volume * share * share * (3.0 - 2.0 * share))
            + sample.acceleration * (carried * share);
        fluids.gained += carried * (end - start).max(0.0);
        fluids.mass += carried * start.max(end);
        // Near the surface its buoyancy is a spring.
        if start.max(end) > 0.0 && start.min(end) < 1.0 {
            fluids.mass += water.density * water.gravity * section * seconds * seconds;
        }
        fluids.linear +=
            water.wave_damping(2.0 * radius, sample.depth, share) * 2.0 * section * share;
        let (density, drag) = (water.density * start.max(end), water.coefficients.drag_of(true));
        fluids.add_drag(density, drag * section, sample.velocity);
        share
    }

    fn kick(&self, block: &mut ParticleBlock, at: usize, mut change: Vec3) {
        let (up, seconds) = (self.up, block.seconds[at]);
        let pressing = -(self.gravity[up] * seconds + change[up]);
        let ground = self.system.ground.filter(|_| block.position[up][at] <= 0.0);
        if let Some(ground) = ground.filter(|_| pressing >= 0.0 && block.velocity[up][at] <= 0.0) {
            change[up] = 0.0;
            let is_still = row(&block.velocity, at) == Vec3::zeros();
            if is_still && change.norm() <= ground.friction * pressing {
                return;
            }
            // Friction works out a slide again from the velocity that the step began with.
            if let Some(before) = &mut block.before {
                let velocity = row(&before[1], at) + change;
                set_row(&mut before[1], at, velocity);
            }
        }
        let position = row(&block.position, at) - change * (seconds / 2.0);
        let velocity = row(&block.velocity, at) + change;
        set_row(&mut block.position, at, position);
        set_row(&mut block.velocity, at, velocity);
    }
}

impl Fluids {
    /// `area` is that across the flow, times the drag coefficient.
    fn add_drag(&mut self, density: f64, area: f64, velocity: Vec3) {
        self.quadratic += 0.5 * density * area;
        self.momentum += velocity * density;
        self.density += density;
    }

    /// What they add to the change of velocity `free`. It is backward Euler, solved exactly, so the
    /// terminal speed is right for a particle of any size.
    fn change(&self, velocity: Vec3, free: Vec3, mass: f64, seconds: f64) -> Vec3 {
        if self.density == 0.0 {
            return Vec3::zeros();
        }
        let (relative, total) = (velocity - self.momentum / self.density, mass + self.mass);
        let undamped =
            relative + (free * mass + self.force * seconds - relative * self.gained) / total;
        let linear = 1.0 + self.linear * seconds / total;
        let quadratic = self.quadratic * undamped.norm() * seconds / total;
        undamped * (2.0 / (linear + (linear * linear + 4.0 * quadratic).sqrt())) - relative - free
    }
}
