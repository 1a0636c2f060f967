//! The stages in order, as the library's public types: [`SceneFile`], [`Variant`] and [`Clip`].

mod check;
mod clip;
mod cost;
mod finer;
mod inputs;
mod live;
mod project;
mod record;
mod redraw;
mod resolved;
mod trial;
mod twins;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

pub use check::{Listed, Overview};
pub use clip::Clip;
use cost::Cost;
pub use live::{BodyState, Contact, Simulation};
pub(crate) use project::{PROJECT_FILE, Project};
use record::record;
pub(crate) use record::record_with_progress;
pub(crate) use redraw::draw_until_valid;
pub(crate) use resolved::PATH_KEYS;
pub use resolved::ResolvedScene;
pub(crate) use twins::Twin;

use crate::asset::imported::Playback;
use crate::asset::{self, Assets, InputFile, Lease};
use crate::diag::{Diagnostics, Findings, Severity, Sources};
use crate::model::{self, Files, Model};
use crate::resolve::{self, Folders, Resolved, Sampling, ShapeBounds};
use crate::scene::{self, Poses, Scene};
use crate::template::{self, Input, Template};
use crate::yaml::Node;

/// A scene that is loaded, with nothing yet drawn. Threads may share it.
#[derive(Debug)]
pub struct SceneFile {
    path: PathBuf,
    /// Where its relative paths start.
    folder: PathBuf,
    sources: Sources,
    template: Template,
    folders: Folders,
    assets: Assets,
    max_memory: u64,
    /// What loading found. Every variant starts with these.
    findings: Findings,
}

/// Why a scene did not load, and the files whose change may mend it.
pub(crate) struct LoadFailure {
    pub diagnostics: Diagnostics,
    pub tried: Vec<PathBuf>,
}

/// One variant, as far as the stages before simulating got with it.
pub(crate) struct Prepared {
    pub index: u64,
    pub resolved: Resolved,
    /// What each `placement` gave. They are in `scene` already.
    pub poses: Poses,
    pub scene: Scene,
    pub model: Option<Model>,
    /// Its values are all known, even if they do not make a valid scene.
    pub is_resolved: bool,
    pub inputs: Vec<InputFile>,
    /// What it takes together with its twins, once they have been checked.
    cost_with_twins: Option<Cost>,
    pub findings: Findings,
}

/// What a variant is made from, if that may be other than the scene as it was loaded.
#[derive(Clone, Copy)]
struct Derivation<'a> {
    template: &'a Template,
    /// The values of draws that are not drawn again, by their paths.
    kept: &'a HashMap<&'a str, &'a Node>,
    /// The variant that it is a twin of.
    original: Option<&'a Prepared>,
}

impl SceneFile {
    /// Reads a scene and its parents, or a USD or glTF file as a scene whose one mutable is `stage`.
    /// Each override is `PATH=VALUE`, as after `--set`.
    ///
    /// # Errors
    /// When a file cannot be read or is not YAML. Other mistakes are held back, to be reported
    /// together with the rest when a variant is made.
    pub fn load(path: impl AsRef<Path>, overrides: &[String]) -> Result<SceneFile, Diagnostics> {
        SceneFile::open(path.as_ref(), overrides).map_err(|failure| failure.diagnostics)
    }

    /// Like [`SceneFile::load`], but a failure also says which files it tried.
    pub(crate) fn open(path: &Path, overrides: &[String]) -> Result<SceneFile, LoadFailure> {
        let assets = Assets::default();
        if !asset::is_stage(path) {
            return SceneFile::new(Input::File(path), overrides, assets);
        }
        let stage = assets.stage(path).map_err(|why| LoadFailure {
            diagnostics: Diagnostics::error(
                format!("cannot read `{}`: {why}", path.display()),
                asset::STAGE_HINT,
            ),
            tried: assets.paths(),
        })?;
        let played = || Playback::new(stage.clone(), 0..stage.clips.len()).range();
        let of_clips = stage.hierarchy.as_ref().and_then(|_| played()).map(|[_, last]| last);
        let text = format!(
            "up_axis: {:?}\nsimulation_time: {}\nstage: {{type: stage, path: {}}}\n",
            // glTF is always Y-up, which says nothing of the axes that its `extras` were written in.
            if stage.hierarchy.is_some() {
                crate::math::UpAxis::Z
            } else {
                stage.units.unwrap_or_default().up
            },
            // A keyframe's time is an `f32`, which may fall just short of its frame.
            stage
                .timeline
                .seconds
                .or(of_clips.filter(|&last| last > 0.0).map(|last| (last * 1e4).ceil() / 1e4))
                .unwrap_or(5.0),
            serde_json::json!(path.file_name().unwrap_or_default().to_string_lossy()),
        );
        SceneFile::new(Input::Text(path, &text), overrides, assets)
    }

    /// Like [`SceneFile::load`], with `text` standing in for the file at `path`.
    ///
    /// # Errors
    /// As for [`SceneFile::load`].
    pub fn from_text(
        path: impl AsRef<Path>,
        text: &str,
        overrides: &[String],
    ) -> Result<SceneFile, Diagnostics> {
        SceneFile::new(Input::Text(path.as_ref(), text), overrides, Assets::default())
            .map_err(|failure| failure.diagnostics)
    }

    fn new(input: Input, overrides: &[String], assets: Assets) -> Result<SceneFile, LoadFailure> {
        let (mut sources, mut findings) = (Sources::default(), Findings::default());
        let (Input::File(path) | Input::Text(path, _)) = input;
        match template::load(input, overrides, &mut sources, &mut findings) {
            Some(template) => Ok(SceneFile {
                path: path.to_owned(),
                folder: project::settle_folder(path, &template, &mut sources),
                sources,
                template,
                folders: Folders::default(),
                assets,
                max_memory: crate::memory::usual_limit(),
                findings,
            }),
            None => Err(LoadFailure {
                diagnostics: Diagnostics::new(&findings, &sources, None),
                tried: sources.named_paths(),
            }),
        }
    }

    /// Sets the most bytes of memory that one variant may be expected to take. By default that is
    /// 8 GiB, or three quarters of what the process is allowed if that is less.
    pub fn with_max_memory(self, bytes: u64) -> SceneFile {
        SceneFile { max_memory: bytes, ..self }
    }

    /// Draws the variant with this index, and checks it.
    ///
    /// # Errors
    /// Every mistake in it.
    pub fn variant(&self, index: u64) -> Result<Variant<'_>, Diagnostics> {
        match self.prepare(index) {
            Prepared { model: Some(model), findings, resolved, poses, scene, .. } => {
                Ok(Variant { file: self, index, resolved, poses, scene, model, findings })
            }
            Prepared { findings, .. } => Err(self.publish(&findings, index)),
        }
    }

    /// The variant's values, with every macro and draw replaced.
    ///
    /// # Errors
    /// When a value cannot be worked out. Values that would not make a valid scene are only
    /// warnings here, so that one can look at them.
    pub fn resolve(&self, index: u64) -> Result<ResolvedScene, Diagnostics> {
        let prepared = self.prepare(index);
        let Prepared { is_resolved, findings, scene, .. } = &prepared;
        if !is_resolved {
            return Err(self.publish(findings, index));
        }
        // A file of values alone has nothing to bake and nothing to read them, and that is fine here.
        let findings = if scene.mutables.is_empty() && scene.broken.is_empty() {
            &self.findings
        } else {
            findings
        };
        let warnings = self.publish(&findings.regraded(Severity::Error, Severity::Warning), index);
        Ok(ResolvedScene::new(self, &prepared, warnings))
    }

    pub(crate) fn prepare(&self, index: u64) -> Prepared {
        self.prepare_again(index, 0, &AtomicBool::new(false))
    }

    /// `stop` cuts a trial run short, so it must be the flag that the variant is simulated under.
    pub(crate) fn prepare_again(&self, index: u64, redraws: u64, stop: &AtomicBool) -> Prepared {
        let from = Derivation { template: &self.template, kept: &HashMap::new(), original: None };
        self.prepare_from(from, index, redraws, self.findings.clone(), stop)
    }

    fn prepare_from(
        &self,
        from: Derivation,
        index: u64,
        redraws: u64,
        mut findings: Findings,
        stop: &AtomicBool,
    ) -> Prepared {
        let lease = self.lease();
        let files = self.files(&lease);
        let resolved =
            self.resolve_from(from, index, Sampling::Random(redraws), &lease, &mut findings);
        let is_valid = !findings.has_errors();
        let scene = scene::read(&resolved.entries, from.template, &self.sources, &mut findings);
        let fits = model::check_size(&scene, self.max_memory, &mut findings).is_some();
        let poses = match model::has_placement(&scene) {
            true => {
                let earlier =
                    from.original.map(|original| twins::earlier_placement(original, &scene));
                fits.then(|| {
                    model::place(&scene, resolved.key, earlier.as_ref(), files, &mut findings)
                })
                .flatten()
            }
            false => Some(Poses::new()),
        };
        let (is_resolved, poses) = (is_valid && poses.is_some(), poses.unwrap_or_default());
        let mut scene = scene.with_poses(&poses);
        if fits && !findings.has_errors() {
            scene.impact_points = trial::impact_points(&scene, resolved.key, files, stop);
        }
        let model =
            fits.then(|| model::compile(&scene, resolved.key, files, &mut findings)).flatten();
        Prepared {
            index,
            resolved,
            poses,
            scene,
            model,
            is_resolved,
            inputs: lease.inputs(),
            cost_with_twins: None,
            findings,
        }
    }

    /// What each draw of a variant's first try gives, by its path.
    pub(crate) fn draws(&self, index: u64) -> serde_json::Map<String, serde_json::Value> {
        self.resolve_with(index, Sampling::Random(0), &self.lease(), &mut Findings::default())
            .draws_as_json()
    }

    fn resolve_with(
        &self,
        index: u64,
        sampling: Sampling,
        lease: &Lease,
        findings: &mut Findings,
    ) -> Resolved {
        let from = Derivation { template: &self.template, kept: &HashMap::new(), original: None };
        self.resolve_from(from, index, sampling, lease, findings)
    }

    /// Resolves a variant. If it asks for the bounds of shapes, it is resolved again with them.
    fn resolve_from(
        &self,
        Derivation { template, kept, .. }: Derivation,
        index: u64,
        sampling: Sampling,
        lease: &Lease,
        findings: &mut Findings,
    ) -> Resolved {
        let SceneFile { sources, folders, .. } = self;
        let mut shapes = ShapeBounds::new(scene::shape_layout());
        loop {
            let inputs = resolve::Inputs { template, sources, folders, shapes: &shapes, kept };
            match resolve::resolve(inputs, index, sampling, findings) {
                Ok(resolved) => return resolved,
                Err(unmeasured) => {
                    for shape in unmeasured {
                        let bounds = model::local_bounds(
                            &shape.keys,
                            &shape.units,
                            template.dialect,
                            self.files(lease),
                        );
                        shapes.insert(&shape, bounds);
                    }
                }
            }
        }
    }

    fn lease(&self) -> Lease<'_> {
        Lease::new(&self.assets)
    }

    fn files<'a>(&'a self, lease: &'a Lease) -> Files<'a> {
        Files {
            sources: &self.sources,
            assets: &self.assets,
            lease,
            max_memory: self.max_memory,
            node_mesh: None,
        }
    }

    fn read(&self, resolved: &Resolved, findings: &mut Findings) -> Scene {
        scene::read(&resolved.entries, &self.template, &self.sources, findings)
    }

    /// The scene, its parents and its overrides, as they are written.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.sources.texts()
    }

    /// The mesh, stage and image files that have been read.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        self.assets.paths()
    }

    /// Every file and folder that has been opened or looked for so far, whether or not it is there.
    pub(crate) fn tried_paths(&self) -> Vec<PathBuf> {
        [self.sources.named_paths(), self.assets.paths()].concat()
    }

    pub(crate) fn publish(&self, findings: &Findings, variant: u64) -> Diagnostics {
        Diagnostics::new(findings, &self.sources, Some(variant))
    }

    /// Where a bake goes when it is not told: the scene's `output_path`, else `out/<its name>`.
    pub(crate) fn default_output(&self, scene: &Scene) -> PathBuf {
        match &scene.settings.output_path {
            Some(path) => self.sources.path_from(path.origin.span, path),
            None => Path::new("out").join(self.path.file_stem().unwrap_or("scene".as_ref())),
        }
    }
}

/// One variant of a scene, checked and ready to simulate.
pub struct Variant<'a> {
    file: &'a SceneFile,
    index: u64,
    resolved: Resolved,
    poses: Poses,
    scene: Scene,
    model: Model,
    findings: Findings,
}

impl Variant<'_> {
    /// Its warnings and notes.
    pub fn warnings(&self) -> Diagnostics {
        self.file.publish(&self.findings, self.index)
    }

    /// Runs it from start to end as it was drawn. [`SceneFile::simulate`] also heeds `require`.
    ///
    /// # Errors
    /// When something blows up. The message names it, and the time.
    pub fn simulate(self) -> Result<Clip, Diagnostics> {
        let Variant { file, index, model, mut findings, resolved, .. } = self;
        let recording = record(&model, &AtomicBool::new(false), &mut findings);
        let warnings = file.publish(&findings, index);
        match recording {
            Some(recording) => Ok(Clip { model, recording, warnings, resolved }),
            None => Err(warnings),
        }
    }
}
