//! Simulating a variant again with finer settings.

use std::sync::atomic::AtomicBool;

use super::record::record;
use super::{Prepared, SceneFile};
use crate::diag::{Diagnostic, Findings};
use crate::model::{self, Model, Solver};
use crate::recording::Recording;
use crate::scene::Scene;

impl SceneFile {
    /// Starts from the scene as it was read, so the draws and placements are those of `prepared`,
    /// whatever `require` would say of the new result. `solver` is what that compiled to.
    pub(crate) fn simulate_finer(
        &self,
        prepared: &Prepared,
        solver: &Solver,
        stop: &AtomicBool,
    ) -> Result<(Model, Recording), Findings> {
        let settings = solver.refine(&prepared.scene.settings);
        let (scene, mut findings) =
            (Scene { settings, ..prepared.scene.clone() }, Findings::default());
        let lease = self.lease();
        let model =
            model::compile(&scene, prepared.resolved.key, self.files(&lease), &mut findings);
        let recording = model.as_ref().and_then(|model| record(model, stop, &mut findings));
        let of_finer = |error: &Diagnostic| Diagnostic {
            text: format!("in the finer run, {}", error.text),
            ..error.clone()
        };
        model.zip(recording).ok_or_else(|| findings.errors().map(of_finer).collect())
    }
}
