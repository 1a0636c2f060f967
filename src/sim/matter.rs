//! What each kind of matter does for a simulation.

use std::io;
use std::ops::Range;

use super::SimulationError;
use super::engine::Engine;
use super::surroundings::ActiveField;
use crate::diag::Findings;
use crate::expr::formula::Moment;
use crate::recording::Recording;

pub(super) struct StepContext {
    /// How many steps came before. `None` while settling, when nothing but gravity and calm water acts.
    pub index: Option<u64>,
    /// The times that it covers.
    pub span: Range<f64>,
    /// The steps that are taken with it before anything is read. What nothing else meets may be
    /// taken through them all at once.
    pub batch: Range<u64>,
    /// Those that act in it.
    pub fields: Vec<ActiveField>,
}

impl StepContext {
    /// `None` while settling.
    pub fn middle(&self) -> Option<Moment> {
        let time = (self.span.start + self.span.end) / 2.0;
        self.index.map(|step| Moment { time, step, ..Moment::default() })
    }
}

/// Rigid bodies, soft bodies or particles. Each meets the others only through the engine.
pub(super) trait Matter {
    /// Before the engine's step: gives it the forces that act through the step.
    fn prepare(&mut self, engine: &mut Engine, step: &StepContext);

    /// After the engine's step: does what that leaves undone, and hands it the impulses.
    fn advance(&mut self, engine: &mut Engine, step: &StepContext) -> Result<(), SimulationError>;

    /// Adds a frame, once `steps` steps are taken.
    fn record(&mut self, engine: &Engine, steps: u64, recording: &mut Recording) -> io::Result<()>;

    /// Adds what is known only at the end.
    fn finish(
        &mut self,
        engine: &Engine,
        recording: &mut Recording,
        findings: &mut Findings,
    ) -> io::Result<()>;
}
