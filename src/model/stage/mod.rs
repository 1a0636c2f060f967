//! `type: stage`: the bodies, joints, forces and cameras of a USD stage, as if the scene had them.

mod bodies;
mod links;
mod mass;
mod properties;
mod samples;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::names::{Item, Names};
use super::{Body, Clock, Context, Files, Model, UsedFiles, joint_checks};
use crate::asset::imported::{self, Collider, ImportedScene, MeshInstance, Units};
use crate::diag::{Diagnostic, Findings, suggestion};
use crate::math::{Mat4, Pose, Rotation, split};
use crate::random::VariantKey;
use crate::scene::{self, Mutable, Named, Scene};
use crate::yaml::Node;

/// In seconds. Isaac Sim saves a stage with a million time codes, which is hours.
const LONGEST_LIKELY_RANGE: f64 = 600.0;

/// A stage as it stands in the scene.
#[derive(Clone, Debug)]
pub struct PlacedStage {
    pub stage: Arc<ImportedScene>,
    pub units: Units,
    /// From the stage's coordinates to the scene's metres.
    pub map: Mat4,
    /// For each of the stage's bodies its index in the model, and that body's pose as the stage has it.
    pub bodies: Vec<Option<(usize, Pose)>>,
    /// From its axes to the scene's.
    upright: Rotation,
    /// What the names of its prims start with, to tell them from those of another stage.
    prefix: String,
}

impl PlacedStage {
    fn instances(&self, body: &imported::Body) -> &[MeshInstance] {
        &self.stage.instances[body.instances.clone()]
    }

    fn colliders(&self, body: &imported::Body) -> impl Iterator<Item = &Collider> {
        self.instances(body).iter().filter_map(|instance| instance.collider.as_ref())
    }

    /// Metres in one of its units.
    fn meters(&self) -> f64 {
        libm::cbrt(split(&self.map).0.determinant().abs())
    }
}

/// The bodies of a stage, for placement. Mistakes are reported when it is compiled.
pub(super) fn bodies_alone(
    named: &Named,
    keys: &scene::Stage,
    scene: &Scene,
    key: VariantKey,
    files: Files,
) -> Vec<Body> {
    let (mut findings, mut bodies) = (Findings::default(), Vec::new());
    let clock = Clock::new(scene, &mut findings);
    let (context, mut names) = (Context { scene, key, clock, files }, Names::new(scene));
    compile(
        named,
        keys,
        &mut bodies,
        context,
        &mut names,
        &mut UsedFiles::default(),
        &mut findings,
    );
    bodies
}

/// Adds the stage's bodies to `bodies`, and their names to those that can be aimed at.
pub(super) fn compile<'a>(
    named: &'a Named,
    keys: &scene::Stage,
    bodies: &mut Vec<Body>,
    context: Context,
    names: &mut Names<'a>,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<PlacedStage> {
    let stage = context.files.stage(&keys.path).map_err(|error| findings.push(*error)).ok()?;
    used.add_asset(&keys.path, stage.digest, &stage.omissions, findings);
    check_time_range(&stage, named, context, findings);
    let (trs, units) = (keys.placing.trs(), stage.units.unwrap_or_default());
    let upright = context.scene.units.up_axis.upright()
        * units.up.upright().transpose()
        * units.meters_per_unit;
    let stages = context
        .scene
        .mutables
        .iter()
        .filter(|other| matches!(other.mutable, Mutable::Stage(_)))
        .count();
    let mut placed = PlacedStage {
        map: trs.pose.to_homogeneous()
            * Mat4::new_nonuniform_scaling(&trs.scale)
            * upright.to_homogeneous(),
        bodies: Vec::new(),
        upright: context.scene.units.up_axis.upright_rotation() / units.up.upright_rotation(),
        prefix: if stages > 1 || named.group.is_some() {
            format!("{}_", named.name)
        } else {
            String::new()
        },
        stage: stage.clone(),
        units,
    };
    let paths: Vec<String> = stage.bodies.iter().map(|body| stage.path_of(body.node)).collect();
    let body_names = prim_names(&placed, paths.iter().map(String::as_str), context.scene);
    let mut overrides: Vec<_> = keys.overrides.iter().collect();
    for ((source, path), name) in stage.bodies.iter().zip(&paths).zip(&body_names) {
        let is_its_name = |key: &str| [&**name, path, prim_name(path)].contains(&key);
        let mappings = keys
            .overrides
            .iter()
            .filter(|(entry, _)| is_its_name(&entry.key))
            .map(|(_, keys)| keys);
        let body = if source.instances.is_empty() && !source.is_joined {
            let text = format!("`{path}` is left out, since it has no shape");
            let warning = Diagnostic::warning(named.place_of(&["path", "usd_path"]), text);
            findings.fail(warning.hint("give the rigid body a collider"))
        } else {
            let keys = properties::merged(&mappings.collect::<Vec<&Node>>(), findings);
            bodies::compile(
                &Named { name: name.clone(), keys, ..named.clone() },
                &placed,
                source,
                context,
                used,
                findings,
            )
        };
        overrides.retain(|(entry, _)| !is_its_name(&entry.key));
        placed.bodies.push(body.as_ref().map(|(_, authored)| (bodies.len(), *authored)));
        let item = body.map(|(mut body, _)| {
            body.tags.source = Some(super::tags::file_name(&keys.path).into());
            bodies.push(body);
            Item::Bodies(bodies.len() - 1..bodies.len())
        });
        for alias in [name.clone(), format!("{}{}", named.name, path).into(), path.as_str().into()]
        {
            names.add_as(&alias, named, item.clone());
        }
    }
    for (entry, _) in overrides {
        let error = Diagnostic::error(
            entry.span,
            format!("`{}` has no body named `{}`", keys.path.value, entry.key),
        );
        findings.push(error.hint(suggestion(&entry.key, body_names.iter().map(|name| &**name))));
    }
    Some(placed)
}

fn check_time_range(
    stage: &ImportedScene,
    named: &Named,
    context: Context,
    findings: &mut Findings,
) {
    let seconds = *context.scene.settings.simulation_time;
    let is_authored = stage.timeline.seconds.is_some_and(|range| (range - seconds).abs() < 1e-6);
    // A clock that is past its own limit has one frame, and has said so.
    if is_authored && seconds > LONGEST_LIKELY_RANGE && context.clock.frames > 1 {
        let frames = context.clock.frames;
        let text = format!("the stage's authored time range is {frames} frames, or {seconds:.0} s");
        let hint = "lower its `endTimeCode`, or add `--set simulation_time=5`";
        findings.push(Diagnostic::warning(named.span, text).hint(hint));
    }
}

/// A prim's own name if nothing else has it, else its whole path with `_` for `/`.
fn prim_names<'p>(
    placed: &PlacedStage,
    paths: impl Iterator<Item = &'p str> + Clone,
    scene: &Scene,
) -> Vec<Arc<str>> {
    let mut uses: HashMap<&str, usize> =
        scene.mutables.iter().map(|named| (&*named.name, 1)).collect();
    paths.clone().for_each(|path| *uses.entry(prim_name(path)).or_default() += 1);
    let mut taken: HashSet<String> =
        scene.mutables.iter().map(|named| named.name.to_string()).collect();
    let name = |path: &str| {
        let base = if uses[prim_name(path)] == 1 {
            prim_name(path).to_owned()
        } else {
            path[1..].replace('/', "_")
        };
        let mut name = format!("{}{base}", placed.prefix);
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        name.into()
    };
    paths.map(name).collect()
}

pub(super) fn add_links(
    named: &Named,
    placed: &PlacedStage,
    model: &mut Model,
    scene: &Scene,
    findings: &mut Findings,
) {
    let stage = &placed.stage;
    let joints = stage.joints.iter().zip(prim_names(
        placed,
        stage.joints.iter().map(|joint| joint.path.as_str()),
        scene,
    ));
    let joints: Vec<_> = joints
        .filter_map(|(joint, name)| links::joint(placed, joint, name, &model.bodies))
        .map(|joint| joint_checks::closed(joint, named.span, findings))
        .collect();
    joints.iter().for_each(|joint| joint_checks::check_limits(joint, named.span, findings));
    model.joints.extend(joints);
    let forces = stage.forces.iter().zip(prim_names(
        placed,
        stage.forces.iter().map(|force| force.path.as_str()),
        scene,
    ));
    let forces: Vec<_> = forces
        .filter_map(|(force, name)| links::force(placed, force, name, named.span, &model.bodies))
        .collect();
    model.forces.extend(forces);
    let paths: Vec<String> =
        stage.cameras.iter().map(|camera| stage.path_of(camera.node)).collect();
    let cameras =
        stage.cameras.iter().zip(prim_names(placed, paths.iter().map(String::as_str), scene));
    let width = scene.settings.screen.screen_width;
    model.cameras_and_lights.extend(
        cameras.map(|(camera, name)| links::camera(placed, camera, name, named.span, width)),
    );
    if let Some(gravity) = stage.gravity.filter(|_| !writes_gravity(scene)) {
        model.environment.gravity = model.up.upright()
            * placed.units.up.upright().transpose()
            * gravity
            * placed.units.meters_per_unit;
    }
}

fn writes_gravity(scene: &Scene) -> bool {
    !scene.settings.gravity.origin.is_default() || scene.settings.gravity_direction.is_some()
}

fn prim_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
