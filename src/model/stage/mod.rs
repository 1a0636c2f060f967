//! `type: stage`: the bodies, joints, forces, cameras and lights of a USD or glTF file, as if the scene had them.

mod bodies;
mod cameras_and_lights;
mod deforming;
mod links;
mod mass;
mod nodes;
mod overrides;
mod properties;
mod samples;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::names::{Item, Names};
use super::{
    Body, CameraOrLight, Clock, Context, Files, Model, Mount, SoftBody, UsedFiles, character,
    joint_checks,
};
use crate::asset::imported::{self, Collider, ImportedScene, MeshInstance, Playback, Units};
use crate::diag::{Diagnostic, Findings};
use crate::math::{Mat4, Pose, Rotation, split};
use crate::random::VariantKey;
use crate::scene::{self, Mutable, Named, Scene};
use deforming::{StageMesh, may_be_character};
use nodes::{NodeStage, Outcome};
use overrides::{Overrides, no_keys};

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
    /// Those of a glTF file, until they join the model's.
    cameras_and_lights: Vec<CameraOrLight>,
}

/// The lists that a stage adds to.
pub(super) struct StageMatter<'a> {
    pub bodies: &'a mut Vec<Body>,
    pub soft_bodies: &'a mut Vec<SoftBody>,
}

impl StageMatter<'_> {
    fn add_body(&mut self, body: Body) -> Item {
        self.bodies.push(body);
        Item::Bodies(self.bodies.len() - 1..self.bodies.len())
    }

    fn add_soft_body(&mut self, body: SoftBody) -> Item {
        self.soft_bodies.push(body);
        Item::SoftBody(self.soft_bodies.len() - 1)
    }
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

/// Whether overrides or extras give any of a stage's bodies a `fracture`.
pub fn mentions_fracture(keys: &scene::Stage, files: Files) -> bool {
    let in_file =
        |stage: Arc<ImportedScene>| stage.extras.values().any(|it| it.get("fracture").is_some());
    keys.overrides.iter().any(|(_, it)| it.get("fracture").is_some())
        || files.stage(&keys.path).is_ok_and(in_file)
}

/// The bodies of a stage or a character, for placement. Mistakes are reported when it is compiled.
pub(super) fn bodies_alone(
    named: &Named,
    scene: &Scene,
    key: VariantKey,
    files: Files,
) -> (Vec<Body>, Vec<SoftBody>) {
    let (mut bodies, mut soft_bodies) = (Vec::new(), Vec::new());
    let (findings, used) = (&mut Findings::default(), &mut UsedFiles::default());
    let context = Context { scene, key, clock: Clock::new(scene, findings), files };
    match &named.mutable {
        Mutable::Stage(keys) => {
            let matter = &mut StageMatter { bodies: &mut bodies, soft_bodies: &mut soft_bodies };
            compile(named, keys, matter, context, &mut Names::new(scene), used, findings);
        }
        Mutable::Character(keys) => {
            soft_bodies.extend(character::compile(named, keys, context, used, findings))
        }
        _ => {}
    }
    // A node with no mesh takes no room.
    bodies.retain(|body| {
        !body.collision.0.is_empty() || body.parts.iter().any(|part| !part.materials.is_empty())
    });
    (bodies, soft_bodies)
}

/// Adds the stage's bodies to `matter`, and their names to those that can be aimed at.
pub(super) fn compile<'a>(
    named: &'a Named,
    keys: &scene::Stage,
    matter: &mut StageMatter,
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
    let mut stages =
        context.scene.mutables.iter().filter(|other| matches!(other.mutable, Mutable::Stage(_)));
    let mut placed = PlacedStage {
        map: trs.pose.to_homogeneous()
            * Mat4::new_nonuniform_scaling(&trs.scale)
            * upright.to_homogeneous(),
        bodies: Vec::new(),
        upright: context.scene.units.up_axis.upright_rotation() / units.up.upright_rotation(),
        prefix: if named.group.is_some() || stages.nth(1).is_some() {
            format!("{}_", named.name)
        } else {
            String::new()
        },
        cameras_and_lights: Vec::new(),
        stage: stage.clone(),
        units,
    };
    let playback = character::playback(&stage, &keys.clip, &keys.path, findings)?;
    let outcomes;
    if let Some(order) = &stage.hierarchy {
        let nodes = NodeStage { named, keys, placed: &placed, playback, context };
        (outcomes, placed.cameras_and_lights) = nodes.compile(order, matter, used, findings)?;
    } else {
        if !keys.light_scale.origin.is_default() {
            let text = "`light_scale` has no effect, since the lights of a USD stage are not read";
            findings.push(Diagnostic::warning(keys.light_scale.origin, text).hint("remove it"));
        }
        outcomes =
            add_prims((named, keys), (&mut placed, &playback), matter, context, used, findings);
    }
    for (name, path, item) in outcomes {
        let whole = matches!(item, Some(Item::SoftBody(_))).then(|| named.name.clone());
        for alias in
            [name, format!("{}{path}", named.name).into(), path.into()].into_iter().chain(whole)
        {
            names.add_as(&alias, named, item.clone());
        }
    }
    Some(placed)
}

/// Adds the bodies that a USD stage names.
fn add_prims(
    (named, keys): (&Named, &scene::Stage),
    (placed, playback): (&mut PlacedStage, &Playback),
    matter: &mut StageMatter,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Vec<Outcome> {
    let (stage, mut outcomes) = (placed.stage.clone(), Vec::new());
    let paths: Vec<String> = stage.bodies.iter().map(|body| stage.path_of(body.node)).collect();
    let body_names = prim_names(placed, paths.iter().map(String::as_str), context.scene);
    let aliases =
        body_names.iter().zip(&paths).map(|(name, path)| [&**name, path, prim_name(path)]);
    let has_physics = stage.instances.iter().any(|it| it.collider.is_some())
        || stage.bodies.iter().any(|it| it.rigid_body.is_some());
    if !has_physics && keys.overrides.iter().any(|(_, it)| it.get("physics").is_some()) {
        let text = format!(
            "`{}` has no UsdPhysics, so only the meshes that `overrides` give `physics` collide",
            keys.path.value
        );
        let hint =
            "export it as glTF, where objects go by their own names and carry their children";
        findings.push(Diagnostic::note(keys.path.origin, text).hint(hint));
    }
    let overrides = Overrides::new(keys, &Vec::from_iter(aliases), findings);
    for (at, ((source, path), name)) in stage.bodies.iter().zip(paths).zip(body_names).enumerate() {
        let own = Named {
            name: name.clone(),
            keys: overrides.of(at, no_keys(), findings),
            ..named.clone()
        };
        let (mut item, mut as_placed) = (None, None);
        let mut warn = |text: String, hint: &str| {
            findings
                .push(Diagnostic::warning(named.place_of(&["path", "usd_path"]), text).hint(hint));
        };
        match &stage.instances[source.instances.clone()] {
            [] if !source.is_joined => warn(
                format!("`{path}` is left out, since it has no shape"),
                "give the rigid body a collider",
            ),
            [instance]
                if playback.deforms(instance)
                    && !source.is_dynamic()
                    && may_be_character(&own.keys) =>
            {
                let mesh = StageMesh {
                    named: &own,
                    placed,
                    path: &keys.path,
                    instance,
                    map: placed.map,
                    carried: None,
                };
                item = mesh
                    .character(playback, context, used, findings)
                    .map(|it| matter.add_soft_body(it));
            }
            instances => {
                if instances.iter().any(|it| playback.deforms(it)) && may_be_character(&own.keys) {
                    warn(
                        format!("`{path}` is a rigid body, so its meshes keep their first shape"),
                        "remove its `PhysicsRigidBodyAPI`",
                    );
                }
                if let Some((mut body, authored)) =
                    bodies::compile(&own, placed, source, context, used, findings)
                {
                    body.tags.source = Some(super::tags::file_name(&keys.path).into());
                    (as_placed, item) =
                        (Some((matter.bodies.len(), authored)), Some(matter.add_body(body)));
                }
            }
        }
        placed.bodies.push(as_placed);
        outcomes.push((name, path, item));
    }
    outcomes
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
    // This spares each of many stages a pass over all the mutables for its joints and its forces.
    if paths.clone().next().is_none() {
        return Vec::new();
    }
    let mutables = || scene.mutables.iter().map(|named| &*named.name);
    let mut uses: HashMap<&str, usize> = HashMap::new();
    paths.clone().for_each(|path| *uses.entry(prim_name(path)).or_default() += 1);
    mutables().for_each(|name| uses.get_mut(name).into_iter().for_each(|count| *count += 1));
    let mut taken: HashSet<String> =
        mutables().filter(|name| name.starts_with(&placed.prefix)).map(str::to_owned).collect();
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
    model.cameras_and_lights.extend(placed.cameras_and_lights.iter().cloned());
    let of_prims = if stage.hierarchy.is_some() { &[] } else { &stage.cameras[..] };
    let paths: Vec<String> = of_prims.iter().map(|camera| stage.path_of(camera.node)).collect();
    for (camera, name) in
        of_prims.iter().zip(prim_names(placed, paths.iter().map(String::as_str), scene))
    {
        let device = cameras_and_lights::camera(placed, camera, scene.settings.screen.screen_width);
        let place = (stage.nodes[camera.node].world, &stage.world_samples(camera.node));
        let mounted = cameras_and_lights::mounted(
            placed,
            (name, named.span),
            device,
            place,
            Mount::default(),
        );
        model.cameras_and_lights.push(mounted);
    }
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
