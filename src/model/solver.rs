//! The solver's settings: the preset that `accuracy` names, under the keys of `solver`.
//!
//! They depend on the settings alone, never on what the scene holds.

use serde::{Deserialize, Serialize};

use super::Clock;
use crate::diag::{Diagnostic, Findings, Origin, Spanned};
use crate::scene::{Accuracy, Settings, SolverSettings};

/// Raised whenever the same scene and settings come to move differently.
pub const PHYSICS_VERSION: u32 = 4;

/// The default contact is as stiff as the substep allows, with room to spare, so that sinking
/// falls as the rate of substeps rises.
const SUBSTEPS_PER_CONTACT_PERIOD: f64 = 6.4;
/// With fewer, stacks become unstable.
const MIN_SUBSTEPS_PER_CONTACT_PERIOD: f64 = 5.0;
/// In m/s. The default margin is the way that this covers in a step, so that it shrinks with the step.
const MARGIN_SPEED: f64 = 0.06;
/// In m/s. It is half the speed under which a body counts as being at rest.
const SLEEP_SPEED: f64 = 0.005;

struct Preset {
    steps_per_second: f64,
    substeps: usize,
    impact_iterations: usize,
}

impl Preset {
    fn of(accuracy: Accuracy) -> Preset {
        let (steps_per_second, substeps, impact_iterations) = match accuracy {
            Accuracy::Draft => (120.0, 3, 20),
            Accuracy::Standard => (240.0, 8, 500),
            Accuracy::Exact => (480.0, 16, 2000),
        };
        Preset { steps_per_second, substeps, impact_iterations }
    }
}

/// How finely a variant is simulated, with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Solver {
    /// The preset that gave what the scene left out.
    pub accuracy: Accuracy,
    /// Steps in a second, after raising to a multiple of `fps`.
    pub steps_per_second: f64,
    /// Substeps in a step, for rigid bodies.
    pub substeps: usize,
    /// The natural frequency of a resting contact, in Hz.
    pub contact_frequency: f64,
    /// The gap within which two rigid bodies count as touching, in metres.
    pub contact_margin: f64,
    /// The most solver iterations over the contacts in one impact.
    pub impact_iterations: usize,
    /// The speed under which a body of ordinary size falls asleep, in m/s.
    #[serde(default = "default_sleep_speed")]
    pub sleep_speed: f64,
    /// Whether trees of joints move in reduced coordinates.
    #[serde(default = "reduces_by_default")]
    pub reduced_coordinates: bool,
}

fn default_sleep_speed() -> f64 {
    SLEEP_SPEED
}

fn reduces_by_default() -> bool {
    true
}

impl Solver {
    /// The fewest that the engine takes for a soft body.
    pub(crate) fn soft_substeps(&self) -> usize {
        self.substeps.div_ceil(2).max(self.substeps.min(4))
    }

    pub(super) fn new(settings: &Settings, clock: &Clock, findings: &mut Findings) -> Solver {
        let (keys, preset) = (&settings.solver, Preset::of(settings.accuracy));
        let steps_per_second = clock.steps_per_second();
        let substeps = keys.substeps.map_or(preset.substeps, |count| count as usize);
        let substep_rate = steps_per_second * substeps as f64;
        if let Some(frequency) = keys.contact_frequency {
            check_frequency(frequency, substep_rate, findings);
        }
        Solver {
            accuracy: settings.accuracy,
            steps_per_second,
            substeps,
            contact_frequency: (keys.contact_frequency)
                .map_or(substep_rate / SUBSTEPS_PER_CONTACT_PERIOD, |frequency| *frequency),
            contact_margin: keys.contact_margin.unwrap_or(MARGIN_SPEED / steps_per_second),
            impact_iterations: (keys.impact_iterations)
                .map_or(preset.impact_iterations, |count| count as usize),
            sleep_speed: keys.sleep_speed.unwrap_or_else(default_sleep_speed),
            reduced_coordinates: keys.reduced_coordinates.unwrap_or_else(reduces_by_default),
        }
    }

    /// The settings that compiled to this solver, made finer in every respect: the next preset,
    /// with at least twice the steps. A key that the scene wrote changes as its default would.
    pub(crate) fn refine(&self, settings: &Settings) -> Settings {
        let accuracy = match self.accuracy {
            Accuracy::Draft => Accuracy::Standard,
            Accuracy::Standard | Accuracy::Exact => Accuracy::Exact,
        };
        let (from, to) = (Preset::of(self.accuracy), Preset::of(accuracy));
        let raised = |count: usize, from: usize, to: usize| (count * to).div_ceil(from).max(to);
        let steps_per_second = (2.0 * self.steps_per_second).max(to.steps_per_second);
        let substeps = raised(self.substeps, from.substeps, to.substeps);
        let more_steps = steps_per_second / self.steps_per_second;
        let more_substeps = more_steps * substeps as f64 / self.substeps as f64;
        let written = &settings.solver;
        let solver = SolverSettings {
            steps_per_second: Some(Spanned { value: steps_per_second, origin: Origin::DEFAULT }),
            substeps: Some(substeps as u64),
            contact_frequency: (written.contact_frequency)
                .map(|frequency| Spanned { value: *frequency * more_substeps, ..frequency }),
            contact_margin: written.contact_margin.map(|margin| margin / more_steps),
            impact_iterations: Some(raised(
                self.impact_iterations,
                from.impact_iterations,
                to.impact_iterations,
            ) as u64),
            sleep_speed: Some(self.sleep_speed.min(SLEEP_SPEED)),
            reduced_coordinates: None,
        };
        Settings { accuracy, solver, steps_per_second: None, ..settings.clone() }
    }
}

/// The steps in a second that the scene asks for, before the clock raises them.
pub(super) fn requested_rate(settings: &Settings, findings: &mut Findings) -> Spanned<f64> {
    let written = match (settings.solver.steps_per_second, settings.steps_per_second) {
        (Some(inner), Some(outer)) if *inner != *outer => {
            // Sources are numbered from the command line to the farthest parent: the nearer one wins.
            let is_outer_nearer = outer.origin.span.file() < inner.origin.span.file();
            let (used, unused) = if is_outer_nearer { (outer, inner) } else { (inner, outer) };
            let text = format!(
                "`steps_per_second` is written both at the top level and under `solver`, so this \
                 {} has no effect",
                *unused
            );
            let warning = Diagnostic::warning(unused.origin, text).hint("keep one of the two");
            findings.push(warning.related(used.origin.span, "this one is used"));
            Some(used)
        }
        (inner, outer) => inner.or(outer),
    };
    let value = Preset::of(settings.accuracy).steps_per_second;
    written.unwrap_or(Spanned { value, origin: Origin::DEFAULT })
}

fn check_frequency(frequency: Spanned<f64>, substep_rate: f64, findings: &mut Findings) {
    let most = substep_rate / MIN_SUBSTEPS_PER_CONTACT_PERIOD;
    if *frequency > most {
        let text = format!(
            "a `contact_frequency` of {} Hz is too stiff for {} substeps a second, so stacks may be unstable",
            *frequency as f32, substep_rate as f32
        );
        let hint = format!(
            "lower it to {} or less, or raise `substeps` or `steps_per_second`",
            most as f32
        );
        findings.push(Diagnostic::warning(frequency.origin, text).hint(hint));
    }
}
