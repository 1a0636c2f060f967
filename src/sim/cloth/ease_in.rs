//! Before the simulation, characters go from their rest pose to their first, with what they wear.

use disjoint::DisjointSet;

use super::ClothSolver;
use crate::math::Vec3;
use crate::model::{AttachmentTarget, Model};
use crate::sim::SimulationError;
use crate::sim::engine::Engine;

/// The share of its speed relative to its wearer that cloth loses in a second, so that it ends up
/// hanging. It is about critical damping for a pendulum of one metre.
const CALMING_RATE: f64 = 6.0;

/// Each set of characters with the cloth that is attached to them from the first.
fn dressed_characters(model: &Model) -> Vec<Vec<usize>> {
    let (bodies, mut sets) = (&model.soft_bodies, DisjointSet::with_len(model.soft_bodies.len()));
    let can_ease = |at: usize| {
        let body = &bodies[at];
        body.cloth.is_some()
            && body.spawn.is_none()
            && body.character.as_ref().is_none_or(|it| it.ease_in > 0.0)
    };
    for (at, body) in bodies.iter().enumerate().filter(|&(at, _)| can_ease(at)) {
        for attachment in body.attachments.iter().filter(|it| it.time.start == f64::NEG_INFINITY) {
            if let AttachmentTarget::SoftBody(other) = attachment.target
                && can_ease(other)
            {
                sets.join(at, other);
            }
        }
    }
    let is_dressed =
        |set: &Vec<usize>| set.len() > 1 && set.iter().any(|&at| bodies[at].character.is_some());
    sets.sets().into_iter().filter(is_dressed).collect()
}

/// Puts a character where it is at `time`.
fn pose(at: usize, time: f64, engine: &mut Engine) {
    let Some(character) = &engine.model.soft_bodies[at].character else { return };
    let seconds = engine.seconds();
    let [now, next] = [time, time + seconds].map(|time| character.positions(time));
    for (particle, (now, next)) in now.into_iter().zip(next).enumerate() {
        engine.set_soft_particle(at, particle, [now, (next - now) / seconds]);
    }
}

impl ClothSolver<'_> {
    /// Nothing else moves meanwhile.
    pub fn ease_in(&mut self, engine: &mut Engine) -> Result<(), SimulationError> {
        let (model, begins) = (engine.model, engine.model.clock.step_time(0));
        let sets = dressed_characters(model);
        let is_bare = |at: &usize| !sets.iter().any(|set| set.contains(at));
        (0..model.soft_bodies.len()).filter(is_bare).for_each(|at| pose(at, begins, engine));
        if !sets.is_empty() {
            // Just before the first step, which is when settling takes its steps too.
            engine.attach_soft_bodies(begins - 1e-3 * engine.seconds());
        }
        sets.iter().try_for_each(|set| self.ease_set_in(set, engine))
    }

    fn ease_set_in(&mut self, set: &[usize], engine: &mut Engine) -> Result<(), SimulationError> {
        let (model, begins, seconds) =
            (engine.model, engine.model.clock.step_time(0), engine.seconds());
        let characters =
            set.iter().filter_map(|&at| Some((at, model.soft_bodies[at].character.as_ref()?)));
        let longest = characters.max_by(|a, b| a.1.ease_in.total_cmp(&b.1.ease_in));
        let (wearer, character) = longest.expect("a set has a character");
        for &at in set {
            for (particle, position) in engine.soft_body(at).positions().into_iter().enumerate() {
                engine.set_soft_particle(at, particle, [position + character.shift, Vec3::zeros()]);
            }
            pose(at, begins - character.ease_in, engine);
        }
        let kept = libm::exp(-CALMING_RATE * seconds);
        for left in (0..(character.ease_in / seconds).round() as u64).rev() {
            let end = begins - left as f64 * seconds;
            self.starts = vec![Vec::new(); self.members.len()];
            self.step_islands(engine, &(end - seconds..end), Some(set))?;
            let along = engine.soft_body(wearer).center()[1];
            for &at in set.iter().filter(|&&at| model.soft_bodies[at].character.is_none()) {
                let calmed = |velocity: Vec3| along + (velocity - along) * kept;
                let velocities =
                    Vec::from_iter(engine.soft_body(at).velocities().into_iter().map(calmed));
                engine.set_soft_velocities(at, &velocities);
            }
        }
        Ok(())
    }
}
