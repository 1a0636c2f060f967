//! A USD stage, composed and read with its UsdPhysics.

mod filters;
mod forces;
mod geometry;
mod joints;
mod material;
mod nodes;
mod paths;
mod physics;
mod prim;
mod resolver;
mod texture;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use openusd::usd::{PrimPredicate, Stage};
use sha2::Digest as _;

use super::imported::{AnimationClip, Channel, MeshInstance, Timeline, Units};
use super::{Digest, NOT_SIMULATED, SceneBuilder, opened};
use crate::math::UpAxis;
use prim::Prim;
use resolver::Resolver;

/// What reading one prim needs of the whole.
struct Reader<'a> {
    builder: &'a mut SceneBuilder,
    units: Units,
    timeline: Timeline,
    /// No sample is added past this time code.
    end_code: f64,
    /// The index of each node, and of each body, by its prim's path.
    nodes: HashMap<String, usize>,
    bodies: HashMap<String, usize>,
    /// The path and the shapes of each body.
    body_paths: Vec<String>,
    body_instances: Vec<Vec<MeshInstance>>,
    /// Meshes by the hash of their content, so that each is kept once however often it is used.
    meshes: HashMap<Digest, usize>,
    /// By node.
    channels: BTreeMap<usize, Channel>,
}

/// The library reads the file again by its path, which its sublayers' paths start from.
pub(super) fn read(_: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    let (stage, paths) = compose(builder)?;
    let metadata = |name: &str| stage.stage_metadata(name).ok().flatten();
    let positive = |name: &str| {
        metadata(name)
            .and_then(prim::flat)?
            .first()
            .copied()
            .filter(|value| (1e-12..1e12).contains(value))
    };
    let (start_code, end_code) = (stage.start_time_code(), stage.end_time_code());
    let codes_per_second =
        positive("timeCodesPerSecond").or(positive("framesPerSecond")).unwrap_or(24.0);
    let seconds = Some((end_code - start_code) / codes_per_second)
        .filter(|&seconds| seconds > 0.0 && seconds.is_finite());
    let is_z_up = metadata("upAxis").and_then(prim::text).as_deref() == Some("Z");
    let units = Units {
        up: if is_z_up { UpAxis::Z } else { UpAxis::Y },
        meters_per_unit: positive("metersPerUnit").unwrap_or(0.01),
        kilograms_per_unit: positive("kilogramsPerUnit").unwrap_or(1.0),
    };
    let timeline = Timeline { start_code, codes_per_second, seconds };
    let scene = &mut builder.scene;
    (scene.units, scene.timeline) = (Some(units), timeline);
    scene.default_root = stage.default_prim().map(|name| name.to_string());
    let failure = RefCell::new(None);
    let prims: Vec<Prim> =
        paths.into_iter().map(|path| Prim::new(stage.prim(path), start_code, &failure)).collect();
    let reader = Reader {
        builder,
        units,
        timeline,
        end_code: if seconds.is_some() { end_code } else { f64::MAX },
        nodes: HashMap::new(),
        bodies: HashMap::new(),
        body_paths: Vec::new(),
        body_instances: Vec::new(),
        meshes: HashMap::new(),
        channels: BTreeMap::new(),
    };
    reader.read(&prims);
    failure.take().map_or(Ok(()), Err)
}

/// The stage, and the paths of its prims depth first.
fn compose(builder: &mut SceneBuilder) -> Result<(Stage, Vec<openusd::sdf::Path>), String> {
    let path = &builder.scene.path;
    let stage = Stage::builder()
        .resolver(Resolver(Default::default(), builder.files.clone()))
        .open(&path.to_string_lossy())
        .map_err(|error| error.root_cause().to_string())?;
    paths::check_stage(&stage)?;
    let mut paths = Vec::new();
    stage
        .traverse(PrimPredicate::DEFAULT_PROXIES, |path| paths.push(path.clone()))
        .map_err(|error| error.to_string())?;
    if let Some(error) = stage.composition_errors().first() {
        // The folder that it lies in is no part of the mistake.
        let folder = path.parent().map(|folder| format!("{}/", folder.display()));
        return Err(error.to_string().replace(&folder.unwrap_or_default(), ""));
    }
    let mut layers = stage.layer_identifiers();
    layers.sort_unstable();
    layers
        .iter()
        .filter_map(|layer| opened::read(layer.as_ref()).ok())
        .for_each(|bytes| builder.hash.update(bytes));
    Ok((stage, paths))
}

impl Reader<'_> {
    fn read(mut self, prims: &[Prim]) {
        for prim in prims {
            self.note_unknown_schemas(prim);
            self.note_what_is_lost(prim);
            // The shapes of a body that is switched off belong to any body above it.
            let is_merged = prim.flag("physics:rigidBodyEnabled") == Some(false)
                && self.rigid_body_above(prim).is_some();
            if prim.has("PhysicsRigidBodyAPI") && !is_merged {
                self.add_body(prim);
            }
            match prim.kind().as_str() {
                "PhysicsScene" => {
                    let gravity = self.gravity(prim);
                    self.builder.scene.gravity.get_or_insert(gravity);
                }
                "Camera" => self.add_camera(prim),
                "Xform" => _ = self.node(prim),
                kind @ ("PointInstancer" | "Points" | "BasisCurves" | "NurbsPatch" | "TetMesh") => {
                    self.builder.omit(format!("its `{kind}` prims are left out"));
                }
                _ => self.add_instance(prim),
            }
        }
        prims.iter().for_each(|prim| self.add_what_refers_to_bodies(prim, prims));
        let scene = &mut self.builder.scene;
        for (body, instances) in scene.bodies.iter_mut().zip(self.body_instances) {
            body.instances = scene.instances.len()..scene.instances.len() + instances.len();
            scene.instances.extend(instances);
        }
        if !self.channels.is_empty() {
            let channels = self.channels.into_values().collect();
            scene.clips.push(AnimationClip { name: String::new(), channels });
        }
    }

    fn note_what_is_lost(&mut self, prim: &Prim) {
        let (path, kind) = (prim.path(), prim.kind());
        if kind.ends_with("_1") && prim.number("radiusTop") != prim.number("radiusBottom") {
            self.builder.omit(format!("`{path}` has its mean radius at both ends"));
        }
        if prim.has("PhysicsRigidBodyAPI") && prim.flag("physics:startsAsleep") == Some(true) {
            self.builder
                .omit(format!("`startsAsleep` {}, so `{path}` starts awake", NOT_SIMULATED));
        }
        let is_shifted = |name: &&str| prim.number(name).is_some_and(|offset| offset != 0.0);
        if kind == "Camera"
            && (["horizontalApertureOffset", "verticalApertureOffset"].iter().any(is_shifted)
                || prim.sample_times("focalLength").len() > 1)
        {
            self.builder
                .omit(format!("`{path}` keeps its first focal length, and has no aperture offset"));
        }
    }
}
