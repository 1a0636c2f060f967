//! A variant that its caller steps, reads and changes.

mod rigid_bodies;
mod soft_bodies;

use std::collections::HashMap;

pub use rigid_bodies::{BodyState, Contact};

use super::Variant;
use super::resolved::with_poses;
use crate::diag::{Diagnostics, suggestion};
use crate::model::SoftBody;
use crate::sim;
use crate::yaml::Node;

/// A variant that is running. Nothing is recorded, and it may run on past the scene's end.
///
/// Readings are in metres and the scene's axes. A soft body that has torn still counts as one, and
/// its particles keep their indices. A *table* is a soft body's keys as YAML or JSON, with no
/// macros or draws. A method that takes a name fails if there is no such body, and a method that
/// fails changes nothing.
///
/// ```
/// let text = "flag: {type: softbody, preset: cotton, cells: 4}";
/// let scene = simkiln::SceneFile::from_text("flag.yaml", text, &[])?;
/// let variant = scene.variant(0)?;
/// let mut simulation = variant.start()?;
/// simulation.pin_particle("flag", 4)?;
/// simulation.patch_softbody("flag", "{bend_frequency: 50}")?;
/// while simulation.time() < 1.0 {
///     simulation.step()?;
/// }
/// assert_eq!(simulation.softbody_position("flag", 4)?, [-0.5, 0.0, 0.5]);
/// # Ok::<(), simkiln::Diagnostics>(())
/// ```
pub struct Simulation<'a> {
    variant: &'a Variant<'a>,
    running: sim::Simulation<'a>,
    /// The keys of each soft body, with every change made so far. A character has none, nor has a node of a stage.
    tables: Vec<Option<Node>>,
    /// Why it can take no more steps.
    failure: Option<Diagnostics>,
    /// A pose or a velocity was set since the last step.
    has_new_states: bool,
}

impl Variant<'_> {
    /// Starts it, and runs through any settling and warm-up, so that it stands at time 0.
    ///
    /// # Errors
    /// When something blows up in the warm-up.
    pub fn start(&self) -> Result<Simulation<'_>, Diagnostics> {
        let running = sim::Simulation::new(&self.model)
            .map_err(|stopped| self.file.publish(&(*stopped).into(), self.index))?;
        let entries = with_poses(&self.resolved.entries, &self.poses);
        let by_name: HashMap<_, _> =
            entries.entries().iter().map(|entry| (&entry.key, &entry.node)).collect();
        let table = |body: &SoftBody| {
            by_name.get(&body.name).filter(|_| body.character.is_none()).map(|&table| table.clone())
        };
        let tables = self.model.soft_bodies.iter().map(table).collect();
        let mut simulation =
            Simulation { variant: self, running, tables, failure: None, has_new_states: false };
        (0..self.model.clock.warmup_steps()).try_for_each(|_| simulation.step())?;
        Ok(simulation)
    }
}

impl Simulation<'_> {
    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        self.running.time()
    }

    /// Takes one step, of which the scene has `steps_per_second`.
    ///
    /// # Errors
    /// When something blows up. Every later step then gives the same error.
    pub fn step(&mut self) -> Result<(), Diagnostics> {
        if std::mem::take(&mut self.has_new_states) {
            self.running.commit_states();
        }
        if self.failure.is_none() {
            let Variant { file, index, .. } = self.variant;
            self.failure =
                self.running.advance(1).err().map(|error| file.publish(&(*error).into(), *index));
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The length of a step, in seconds.
    pub fn step_length(&self) -> f64 {
        1.0 / self.variant.model.clock.steps_per_second()
    }

    /// When each of the scene's `outcomes` first happened, if it has by now.
    pub fn outcomes(&self) -> Vec<(&str, Option<f64>)> {
        let names = self.variant.model.outcomes.iter().map(|outcome| &*outcome.name);
        names.zip(self.running.outcome_times().iter().copied()).collect()
    }
}

fn find<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Diagnostics> {
    let missing = || {
        Diagnostics::error(format!("no {what} is named `{name}`"), suggestion(name, names.clone()))
    };
    names.clone().position(|known| known == name).ok_or_else(missing)
}
