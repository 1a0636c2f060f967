//! Records the forces that the overlay draws as arrows.

use super::engine::Engine;
use super::formulas::{Evaluator, Sample};
use super::particles::Particles;
use crate::expr::formula::Moment;
use crate::math::{Vec3, place};
use crate::model::{ForceField, Model, Role};
use crate::recording::{Arrow, ArrowKind, Recording, evenly};
use crate::scene::Arrows;

/// The most particles of one system, and the most rigid bodies, that get arrows.
const MOST_WITH_ARROWS: usize = 200;

/// The forces on one thing in one frame.
pub(super) struct Loaded {
    pub center: Vec3,
    pub velocity: Vec3,
    pub mass: f64,
    pub weight: Vec3,
    /// Its total acceleration, if the ground's friction is part of that.
    pub on_ground: Option<Vec3>,
}

struct Writer<'a> {
    model: &'a Model,
    arrows: &'a mut Vec<Arrow>,
    /// Arrows come in the same order in every frame.
    next: usize,
}

/// Adds the frame that is being recorded. Its bodies and forces must be there already.
pub(super) fn record(engine: &Engine, particles: &Particles, step: u64, recording: &mut Recording) {
    let (model, mut evaluator) = (engine.model, Evaluator::default());
    if model.overlays.forces == Arrows::Off {
        return;
    }
    let frame = recording.frames;
    let moment = Moment { time: model.clock.step_time(step), step, ..Moment::default() };
    let mut writer = Writer { model, arrows: &mut recording.arrows, next: 0 };
    let mut pushes: Vec<Vec<[Vec3; 2]>> = vec![Vec::new(); model.bodies.len()];
    for (force, applied) in model.forces.iter().zip(&recording.forces) {
        for (&target, applied) in force.targets.iter().zip(applied) {
            pushes[target].push([applied[frame].point, applied[frame].force]);
        }
    }
    let bodies = model.bodies.iter().zip(&recording.bodies).zip(pushes).zip(engine.bodies());
    let pushed =
        bodies.filter(|(((body, _), pushes), _)| !pushes.is_empty() || !body.forces.is_empty());
    for (((body, states), mut pushes), own) in pushed.take(MOST_WITH_ARROWS) {
        let Role::Dynamic(dynamics) = body.role else { continue };
        let (state, mass) = (states[frame], body.inertia.mass);
        let weight = model.gravity * (mass * dynamics.gravity_scale);
        let center = place(&state.pose, body.inertia.center);
        let mut loaded = Loaded { center, velocity: state.velocity, mass, weight, on_ground: None };
        pushes.extend(each_force(&body.forces, &loaded, &mut evaluator, moment));
        if !own.is_present {
            loaded.weight = Vec3::zeros();
            pushes.iter_mut().for_each(|[_, force]| *force = Vec3::zeros());
        }
        writer.add(|| body.name.to_string(), &loaded, pushes, false);
    }
    for (state, system) in particles.systems.iter().zip(&model.particles) {
        let chosen = evenly(MOST_WITH_ARROWS, system.number());
        for (particle, (loaded, forces)) in chosen.iter().zip(state.loads(&chosen, moment.step)) {
            let pushes = forces.into_iter().map(|force| [loaded.center, force]).collect();
            let name = || format!("{}#{particle}", system.name);
            writer.add(name, &loaded, pushes, system.ground.is_some());
        }
    }
}

fn each_force(
    field: &ForceField,
    loaded: &Loaded,
    evaluator: &mut Evaluator,
    moment: Moment,
) -> Vec<[Vec3; 2]> {
    let sample = Sample {
        positions: &[loaded.center],
        velocities: &[loaded.velocity],
        masses: &[loaded.mass],
    };
    let force = |at| [loaded.center, evaluator.forces(field, Some(at), moment, sample)[0]];
    (0..field.forces()).map(force).collect()
}

impl Writer<'_> {
    fn add(
        &mut self,
        name: impl Fn() -> String,
        loaded: &Loaded,
        pushes: Vec<[Vec3; 2]>,
        has_ground: bool,
    ) {
        let free = pushes.iter().map(|[_, force]| force).sum::<Vec3>() + loaded.weight;
        let mut friction =
            loaded.on_ground.map_or(Vec3::zeros(), |total| total * loaded.mass - free);
        friction[self.model.up.index()] = 0.0;
        let mut arrows = vec![(ArrowKind::Resultant, [loaded.center, free + friction])];
        if self.model.overlays.forces == Arrows::Individual {
            arrows = pushes.into_iter().map(|push| (ArrowKind::Applied, push)).collect();
            arrows.push((ArrowKind::Gravity, [loaded.center, loaded.weight]));
            arrows.extend(has_ground.then_some((ArrowKind::Friction, [loaded.center, friction])));
        }
        for (number, (kind, arrow)) in arrows.into_iter().enumerate() {
            if self.next == self.arrows.len() {
                let name = match kind {
                    ArrowKind::Applied => format!("{}#applied{number}", name()),
                    other => format!("{}#{}", name(), format!("{other:?}").to_lowercase()),
                };
                self.arrows.push(Arrow { name, kind, frames: Vec::new() });
            }
            self.arrows[self.next].frames.push(arrow);
            self.next += 1;
        }
    }
}
