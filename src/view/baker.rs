//! Carries out orders: bakes a scene or reads a baked one, and learns which files to watch.

use std::cell::RefCell;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use super::bake_result::{BakeResult, Physics, read_gltf};
use super::description::Description;
use super::folder::{Folder, REPORT_FILE, Report};
use super::hub::{Hub, Order};
use super::input::Input;
use super::watch::Watch;
use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::{Diagnostic, Diagnostics, Findings, Severity, Sources, Span};
use crate::export;
use crate::format::Format;
use crate::model::Model;
use crate::pipeline::{SceneFile, record_with_progress};
use crate::scene::{Arrows, Overlays};

/// How often progress is told. A bake that is quicker than this shows none.
const PROGRESS_EVERY: Duration = Duration::from_millis(200);

/// The warnings of a result that is shown, or the errors that left the last one standing.
type Outcome = Result<Diagnostics, Diagnostics>;

pub(super) struct Baker<'a> {
    pub input: &'a Input,
    pub hub: &'a Hub,
    pub watch: &'a Watch,
    pub max_memory: Option<u64>,
}

impl Baker<'_> {
    pub fn run(self) {
        while let Some(order) = self.hub.next_order() {
            let (started, read_at) = (Instant::now(), SystemTime::now());
            let job = Job { baker: &self, order: &order, read_at, used: RefCell::default() };
            let outcome = guarded(|| match self.input {
                Input::Scene { path, overrides } => job.scene(path, overrides),
                Input::Folder(folder) => job.folder(folder),
                Input::Glb(path) => job.glb(path),
            });
            // A bake that failed may not have come to the file whose change will mend it.
            if outcome.is_ok() {
                self.watch.keep_only(&job.used.borrow());
            }
            let (Ok(messages) | Err(messages)) = outcome;
            self.hub.finish(&order, messages, started.elapsed().as_secs_f64());
        }
    }
}

/// A panic fails only its own bake.
fn guarded(work: impl FnOnce() -> Outcome) -> Outcome {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Diagnostics::error(crate::diag::PANICKED, "please report this, with the scene"))
    })
}

struct Job<'a> {
    baker: &'a Baker<'a>,
    order: &'a Order,
    read_at: SystemTime,
    /// The files that have gone into it.
    used: RefCell<Vec<PathBuf>>,
}

impl Job<'_> {
    fn watch(&self, paths: Vec<PathBuf>) {
        self.baker.watch.add(&paths, self.read_at);
        self.used.borrow_mut().extend(paths);
    }

    fn load(&self, path: &Path, overrides: &[String]) -> Result<SceneFile, Diagnostics> {
        let file = SceneFile::open(path, overrides).map_err(|failure| {
            self.watch(failure.tried);
            failure.diagnostics
        })?;
        Ok(self.baker.max_memory.into_iter().fold(file, SceneFile::with_max_memory))
    }

    fn show(&self, result: BakeResult) {
        self.baker.hub.show(self.order, result);
    }

    fn glb(&self, path: &Path) -> Outcome {
        self.watch(vec![path.to_owned()]);
        let (gltf, description) = (read_gltf(path)?, Description::default());
        self.show(BakeResult { gltf, description, physics: None });
        Ok(Diagnostics::default())
    }

    fn scene(&self, path: &Path, overrides: &[String]) -> Outcome {
        self.watch(vec![path.to_owned()]);
        let file = self.load(path, overrides)?;
        let (result, warnings) = self.bake(&file, false)?;
        self.show(result);
        Ok(warnings)
    }

    /// Shows the stored glTF at once, and adds the physics once it has been baked again.
    fn folder(&self, folder: &Folder) -> Outcome {
        let variants = folder.variants();
        let picked = folder.pick(&variants, self.order.variant)?;
        self.watch(vec![picked.join(REPORT_FILE), folder.path.join("manifest.jsonl")]);
        let (report, index) = (Report::read(picked)?, self.order.variant);
        if !report.errors.is_empty() {
            let text = format!("variant {index} failed: {}", report.errors.join("; "));
            return Err(Diagnostics::error(text, "pick another, or view the scene itself"));
        }
        let indices: Vec<u64> = variants.keys().copied().collect();
        let path = picked.join("scene.glb");
        let stored = path.is_file().then(|| read_gltf(&path)).transpose()?;
        if let Some(gltf) = stored.clone() {
            let description = Description::default().in_folder(index, &indices, &report);
            self.show(BakeResult { gltf, description, physics: None });
        }
        let file = self.load(&picked.join("resolved.yaml"), &[]);
        let baked = file.and_then(|file| self.bake(&file, stored.is_some()));
        let (mut result, warnings) = match (baked, stored) {
            (Ok((result, warnings)), Some(gltf)) if result.gltf == gltf => {
                (BakeResult { gltf, ..result }, warnings)
            }
            (_, Some(_)) => return Ok(no_longer_bakes(picked)),
            (baked, None) => baked?,
        };
        result.description = result.description.in_folder(index, &indices, &report);
        self.show(result);
        Ok(warnings)
    }

    /// The page draws its own overlays, so those of the scene are baked only `as_written`.
    fn bake(
        &self,
        file: &SceneFile,
        as_written: bool,
    ) -> Result<(BakeResult, Diagnostics), Diagnostics> {
        let Order { variant, twin, stop } = self.order;
        let (told, hub, order) = (Mutex::new(Instant::now()), &self.baker.hub, self.order);
        let progress = &|share| {
            let mut told = told.lock().unwrap_or_else(PoisonError::into_inner);
            if told.elapsed() >= PROGRESS_EVERY {
                *told = Instant::now();
                hub.advance(order, share);
            }
        };
        let watch_inputs = || self.watch(file.tried_paths());
        let simulate = |model: &mut Model, findings: &mut Findings| {
            watch_inputs();
            if !as_written {
                model.output.exported = None;
                model.output.gltf.bones = None;
                model.output.overlays =
                    Overlays { forces: Arrows::Off, trails: false, axes: false };
            }
            export::check(&[Format::Glb], &SceneSummary::new(model), findings);
            let is_sound = !findings.has_errors();
            is_sound.then(|| record_with_progress(model, stop, progress, findings))?
        };
        let (mut prepared, mut recording) = file.simulate_by(*variant, simulate, stop);
        let twins = Vec::from_iter(prepared.twin_entries().iter().map(|entry| entry.key.clone()));
        let twin = twin.checked_sub(1).filter(|&at| at < twins.len() && recording.is_some());
        if let Some(at) = twin {
            prepared = file.prepare_twin(&prepared, &prepared.twin_entries()[at], stop).prepared;
            recording =
                prepared.model.as_mut().and_then(|model| simulate(model, &mut prepared.findings));
        }
        let messages = file.publish(&prepared.findings, *variant);
        let made = prepared.model.zip(recording).filter(|_| messages.count(Severity::Error) == 0);
        let Some((model, recording)) = made else {
            watch_inputs();
            return Err(messages);
        };
        let mut glb = Cursor::new(Vec::new());
        export::write(Format::Glb, &AnimatedScene::new(&model, &recording), &mut glb).map_err(
            |error| {
                let text = format!("cannot make the glTF: {error}");
                Diagnostics::error(text, "lower `fps` or `simulation_time`")
            },
        )?;
        let draws = prepared.resolved.draws_as_json();
        let overlays = &prepared.scene.settings.overlays;
        let description =
            Description::new(&model, &recording, draws, overlays).among_twins(twins, twin);
        let physics = Some(Physics { model, recording });
        Ok((BakeResult { gltf: Arc::new(glb.into_inner()), description, physics }, messages))
    }
}

fn no_longer_bakes(folder: &Path) -> Diagnostics {
    let text = format!(
        "`{}` no longer bakes the clip beside it, so forces and contacts are not shown",
        folder.join("resolved.yaml").display()
    );
    let hint = "a file that it names, or simkiln itself, has changed: bake it again";
    Diagnostics::new(
        &Diagnostic::warning(Span::Nowhere, text).hint(hint).into(),
        &Sources::default(),
        None,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_message() {
        let messages = guarded(|| panic!("in the engine")).unwrap_err();
        assert!(messages.to_string().contains("an error of its own"));
    }
}
