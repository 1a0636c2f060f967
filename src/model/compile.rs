//! The order of compiling: the settings, then matter, then what refers to matter by name.

use std::sync::Arc;

use super::camera_or_light::{compile_camera, compile_light};
use super::estimate::Growth;
use super::names::{Item, Names};
use super::soft_body::{check_attachments, compile_attachments};
use super::stage::StageMatter;
use super::{
    Clock, ContactSettings, Context, Counts, Environment, Estimate, Files, Model, OutputSettings,
    PlacedStage, Solver, Timeline, UsedFiles, body, character, estimate, field, force, joint,
    joint_checks, motion, outcome, particles, schedule, soft_geometry, stage, touch, water, wind,
};
use crate::diag::{Diagnostic, Findings};
use crate::random::VariantKey;
use crate::scene::{Mutable, Named, Scene};

/// `None` when `findings` holds an error, from this stage or an earlier one.
pub fn compile(
    scene: &Scene,
    key: VariantKey,
    files: Files,
    findings: &mut Findings,
) -> Option<Model> {
    check_not_empty(scene, findings);
    let context = Context { scene, key, clock: Clock::new(scene, findings), files };
    let (mut model, mut names) = (empty_model(context, findings), Names::new(scene));
    let (mut used, growth) = (UsedFiles::default(), &mut Growth::default());
    let stages = add_matter(&mut model, context, &mut names, &mut used, growth, findings)?;
    super::fracture::add_shards(&mut model, context, &used, growth, findings)?;
    add_what_refers_to_matter(&mut model, context, &names, &mut used, growth, findings)?;
    // After the scene's own forces, which events know by their indices.
    for (named, placed) in stages {
        stage::add_links(named, &placed, &mut model, scene, findings);
        model.stages.push(placed);
    }
    touch::link_events(&mut model, &names, findings);
    super::command::link_events(&mut model, &names, findings);
    model.outcomes = outcome::compile(&model, context, &names, findings);
    model.output.exported = super::output::exported(scene, &model, &names, findings);
    joint_checks::free_joined_bodies(&mut model, findings);
    (model.symbols, model.used_files) = (names.into_table(), used);
    model.ends_at_rest = scene.settings.until_rest.then(|| schedule::last_scheduled_time(&model));
    schedule::check_spawns(&model, &Vec::from_iter(&model.soft_bodies), findings);
    if findings.has_errors() {
        return None;
    }
    estimate::check(Estimate::of(&model), model.output.length_origin, files.max_memory, findings)?;
    Some(model)
}

fn empty_model(Context { scene, key, clock, files }: Context, findings: &mut Findings) -> Model {
    Model {
        variant: key.index,
        up: scene.units.up_axis,
        meters_per_unit: scene.units.meters_per_unit,
        clock,
        timeline: Timeline::new(&scene.settings, clock),
        ends_at_rest: None,
        solver: Solver::new(&scene.settings, &clock, findings),
        environment: Environment::new(scene, findings),
        contact_settings: ContactSettings::new(&scene.settings),
        bodies: Vec::new(),
        fractures: Vec::new(),
        soft_bodies: Vec::new(),
        particles: Vec::new(),
        forces: Vec::new(),
        joints: Vec::new(),
        cameras_and_lights: Vec::new(),
        stages: Vec::new(),
        outcomes: Vec::new(),
        output: OutputSettings::new(scene, key, files.max_memory, findings),
        text_counts: Counts::of_text(scene),
        used_files: UsedFiles::default(),
        symbols: Arc::default(),
    }
}

/// Gives the stages, whose joints, forces and cameras are still to be added. `None` if the model
/// outgrows its memory, which ends the compiling.
fn add_matter<'a>(
    model: &mut Model,
    context: Context<'a>,
    names: &mut Names<'a>,
    used: &mut UsedFiles,
    growth: &mut Growth,
    findings: &mut Findings,
) -> Option<Vec<(&'a Named, PlacedStage)>> {
    let mut stages = Vec::new();
    for named in &context.scene.mutables {
        let first = model.bodies.len();
        let item = match &named.mutable {
            Mutable::Geometry(geometry) => body::compile(named, geometry, context, used, findings)
                .map(|bodies| {
                    model.bodies.extend(bodies);
                    body::name_boxes(named, &model.bodies, first, context.scene, names, findings);
                    Item::Bodies(first..model.bodies.len())
                }),
            Mutable::SoftBody(soft) => soft_geometry::compile(named, soft, context, used, findings)
                .map(|body| {
                    super::soft_body::check_modulus(named, &body, &model.solver, findings);
                    model.soft_bodies.push(body);
                    Item::SoftBody(model.soft_bodies.len() - 1)
                }),
            Mutable::Particles(written) => particles::compile(named, written, context, findings)
                .map(|system| {
                    model.particles.push(system);
                    Item::Particles(model.particles.len() - 1)
                }),
            Mutable::Stage(keys) => {
                motion::check_shear(&keys.placing, &[], findings);
                let Model { bodies, soft_bodies, solver, .. } = model;
                let known = soft_bodies.len();
                let matter = &mut StageMatter { bodies, soft_bodies };
                let placed = stage::compile(named, keys, matter, context, names, used, findings);
                for body in &soft_bodies[known..] {
                    super::soft_body::check_modulus(named, body, solver, findings);
                }
                placed.map(|placed| {
                    stages.push((named, placed));
                    Item::Bodies(first..bodies.len())
                })
            }
            Mutable::Character(keys) => character::compile(named, keys, context, used, findings)
                .map(|body| {
                    model.soft_bodies.push(body);
                    Item::SoftBody(model.soft_bodies.len() - 1)
                }),
            Mutable::Force(_)
            | Mutable::Joint(_)
            | Mutable::Wind(_)
            | Mutable::Field(_)
            | Mutable::Water(_)
            | Mutable::Camera(_)
            | Mutable::Light(_) => Some(Item::Other),
        };
        names.add(named, item);
        growth.check(model, used, named.span, findings)?;
    }
    Some(stages)
}

fn add_what_refers_to_matter(
    model: &mut Model,
    context: Context,
    names: &Names,
    used: &mut UsedFiles,
    growth: &mut Growth,
    findings: &mut Findings,
) -> Option<()> {
    let (scene, units, clock) = (context.scene, &context.scene.units, &context.clock);
    for named in &scene.mutables {
        match &named.mutable {
            Mutable::Force(written) => {
                let force = force::compile(named, written, model, context, names, findings);
                model.forces.extend(force);
            }
            Mutable::Joint(written) => {
                let joint =
                    joint::compile(named, written, &model.bodies, units, clock, names, findings);
                joint.iter().for_each(|at| joint_checks::check_limits(at, named.span, findings));
                model.joints.extend(joint);
            }
            Mutable::Wind(written) => {
                let wind = wind::compile(named, written, model, context, findings);
                model.environment.winds.push(wind);
            }
            Mutable::Field(written) => {
                let field = field::compile(named, written, model, context, names, findings);
                model.environment.fields.push(field);
            }
            Mutable::Water(written) => {
                let gravity = model.environment.gravity;
                let water = water::compile(named, written, gravity, context, used, findings);
                model.environment.waters.push(water);
            }
            Mutable::Camera(written) => {
                let camera = compile_camera(named, written, model, scene, names, findings);
                model.cameras_and_lights.extend(camera);
            }
            Mutable::Light(written) => {
                let light = compile_light(named, written, model, context, names, used, findings);
                model.cameras_and_lights.extend(light);
            }
            Mutable::SoftBody(_) | Mutable::Stage(_) => {
                let Model { soft_bodies, bodies, .. } = model;
                for at in names.soft_bodies_of(named) {
                    soft_bodies[at].attachments =
                        compile_attachments(at, &soft_bodies[at], bodies, units, names, findings);
                    if !soft_bodies[at].attachments.is_empty() {
                        check_attachments(
                            &soft_bodies[at],
                            &Vec::from_iter(&*soft_bodies),
                            findings,
                        );
                    }
                }
            }
            Mutable::Geometry(_) | Mutable::Particles(_) | Mutable::Character(_) => {}
        }
        growth.check(model, used, named.span, findings)?;
    }
    Some(())
}

fn check_not_empty(scene: &Scene, findings: &mut Findings) {
    if !scene.mutables.is_empty() || findings.has_errors() {
        return;
    }
    let smallest = match scene.bare_forces {
        Some(_) => {
            "forces act on something; put them in particles:\n\
            sparks:\n  type: particles\n  position: [1, 0, 0]\n  forces:\n  - vec: [\"-x\", \"-y\", \"0\"]"
        }
        None => {
            "the smallest scene is one mutable:\n\
            ball: {type: geometry, subtype: sphere, physics: rigidbody}"
        }
    };
    let at = scene.bare_forces.unwrap_or(scene.span);
    findings.push(Diagnostic::error(at, "the scene has nothing to bake").hint(smallest));
}
