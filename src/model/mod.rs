//! The compile stage: a [`Scene`] to a [`Model`] that can be simulated as it is.
//!
//! Names become indices, shapes become solids with mass, formulas become tapes, and everything
//! that takes more than one value to check is checked. All quantities are SI, in the scene's axes.

mod body;
mod camera_or_light;
mod clock;
mod contact;
mod estimate;
mod event;
mod files;
mod force;
mod formulas;
mod imaging;
mod inertia;
mod joint;
mod material;
mod matter;
mod motion;
mod names;
mod particles;
mod placement;
mod replacement;
mod schedule;
mod shape;
mod soft_body;
mod solver;
mod stage;
mod tags;
mod wind;

pub use body::{Body, Dynamics, Part, Role};
pub use camera_or_light::{CameraOrLight, Device, Light, Optics, SPHERE_LIGHT_GAIN, Subject};
pub use clock::Clock;
pub use contact::{Contact, Filter};
pub use estimate::{Estimate, check_size, too_much_disk, too_much_memory};
pub use event::{Event, Events};
pub use files::Files;
pub use force::Force;
pub use formulas::{ForceField, NOT_FINITE_HINT};
pub use imaging::{Imaging, MOST_IDS};
pub use inertia::Inertia;
pub use joint::{Joint, Link, Motor};
pub use matter::MatterId;
pub use motion::Motion;
pub use particles::{Ground, MotionModel, ParticleSystem};
pub use placement::{has_placement, place};
pub use replacement::Replacement;
pub use shape::local_bounds;
pub use soft_body::{Attachment, AttachmentTarget, SoftBody, SoftLayout};
pub use solver::{PHYSICS_VERSION, Solver};
pub use stage::PlacedStage;
pub use tags::Tags;
pub use wind::Wind;

use std::sync::Arc;

use crate::asset::Digest;
use crate::diag::{Diagnostic, Findings};
use crate::material::{Image, Material};
use crate::math::{UpAxis, Vec3};
use crate::random::VariantKey;
use crate::scene::{Combine, Gltf, Mutable, Named, Overlays, Scene, SoftKind};
use names::{Item, Names, SymbolTable};

/// A value, or the one mistake that kept it from being built.
type Built<T> = Result<T, Box<Diagnostic>>;

/// One variant, ready to simulate.
#[derive(Clone)]
pub struct Model {
    /// Its index.
    pub variant: u64,
    pub up: UpAxis,
    pub clock: Clock,
    pub solver: Solver,
    /// If the clip ends once all is at rest, the earliest time at which it may.
    pub ends_at_rest: Option<f64>,
    pub gravity: Vec3,
    pub friction_combine: Combine,
    pub restitution_combine: Combine,
    pub max_depenetration_velocity: f64,
    pub bodies: Vec<Body>,
    pub forces: Vec<Force>,
    pub joints: Vec<Joint>,
    pub stages: Vec<PlacedStage>,
    pub soft_bodies: Vec<SoftBody>,
    pub particles: Vec<ParticleSystem>,
    pub winds: Vec<Wind>,
    pub air_density: f64,
    pub overlays: Overlays,
    /// Only for what is given in scene units and changes with time: overlays and `tear_force`.
    pub meters_per_unit: f64,
    pub cameras_and_lights: Vec<CameraOrLight>,
    pub imaging: Imaging,
    pub gltf: Gltf,
    pub textures: Vec<Image>,
    /// Those of the mesh files that it was made from.
    pub digests: Vec<Digest>,
    /// The most bytes that it may take.
    pub max_memory: u64,
    symbols: Arc<SymbolTable>,
}

/// What compiling one mutable needs of the rest.
struct Compiler<'a> {
    scene: &'a Scene,
    key: VariantKey,
    clock: Clock,
    findings: &'a mut Findings,
    files: Files<'a>,
    textures: Vec<Image>,
    digests: Vec<Digest>,
    names: Names<'a>,
}

/// `None` when `findings` holds an error, from this stage or an earlier one.
pub fn compile(
    scene: &Scene,
    key: VariantKey,
    files: Files,
    findings: &mut Findings,
) -> Option<Model> {
    check_not_empty(scene, findings);
    let clock = Clock::new(scene, findings);
    let solver = Solver::new(&scene.settings, &clock, findings);
    let mut compiler = Compiler::new(scene, key, clock, files, findings);
    let settings = &scene.settings;
    let mut model = Model {
        variant: key.index,
        up: scene.units.up_axis,
        clock,
        solver,
        ends_at_rest: None,
        gravity: compiler.gravity(),
        friction_combine: settings.friction_combine,
        restitution_combine: settings.restitution_combine,
        max_depenetration_velocity: settings.max_depenetration_velocity,
        bodies: Vec::new(),
        forces: Vec::new(),
        joints: Vec::new(),
        stages: Vec::new(),
        soft_bodies: Vec::new(),
        particles: Vec::new(),
        winds: Vec::new(),
        air_density: settings.air_density,
        overlays: settings.overlays.clone(),
        meters_per_unit: scene.units.meters_per_unit,
        cameras_and_lights: Vec::new(),
        gltf: settings.gltf.clone(),
        imaging: compiler.imaging(),
        textures: Vec::new(),
        digests: Vec::new(),
        max_memory: files.max_memory,
        symbols: Arc::default(),
    };
    let stages = compiler.add_matter(&mut model);
    compiler.add_what_refers_to_matter(&mut model);
    // After the scene's own forces, which events know by their places.
    for (named, placed) in stages {
        compiler.add_stage_links(named, &placed, &mut model);
        model.stages.push(placed);
    }
    model.symbols = compiler.names.into_table();
    (model.textures, model.digests) = (compiler.textures, compiler.digests);
    model.ends_at_rest = settings.until_rest.then(|| schedule::last_scheduled_time(&model));
    schedule::check_spawns(&model, &Vec::from_iter(&model.soft_bodies), findings);
    if findings.has_errors() {
        return None;
    }
    let time = settings.simulation_time.origin;
    estimate::check(
        Estimate::of(&model),
        if time.is_default() { scene.span.into() } else { time },
        files.max_memory,
        findings,
    )?;
    Some(model)
}

impl<'a> Compiler<'a> {
    fn new(
        scene: &'a Scene,
        key: VariantKey,
        clock: Clock,
        files: Files<'a>,
        findings: &'a mut Findings,
    ) -> Compiler<'a> {
        Compiler {
            scene,
            key,
            clock,
            findings,
            files,
            textures: Vec::new(),
            digests: Vec::new(),
            names: Names::new(scene),
        }
    }

    fn gravity(&mut self) -> Vec3 {
        let settings = &self.scene.settings;
        let down = -self.scene.units.up_axis.vector();
        let direction = settings.gravity_direction.map_or(down, |written| {
            written.try_normalize(1e-12).unwrap_or_else(|| {
                let error = Diagnostic::error(written.origin, "`gravity_direction` points nowhere");
                self.findings.push(error.hint("to switch gravity off, write `gravity: 0`"));
                down
            })
        });
        direction * *settings.gravity
    }

    fn add_matter(&mut self, model: &mut Model) -> Vec<(&'a Named, PlacedStage)> {
        let (scene, mut stages, mut has_room) = (self.scene, Vec::new(), true);
        for named in &scene.mutables {
            let item = match &named.mutable {
                Mutable::Geometry(geometry) => self.bodies(named, geometry).map(|bodies| {
                    let first = model.bodies.len();
                    model.bodies.extend(bodies);
                    self.name_boxes(named, &model.bodies, first);
                    Item::Bodies(first..model.bodies.len())
                }),
                Mutable::SoftBody(_) if !has_room => None,
                Mutable::SoftBody(soft) => self.soft_body(named, soft).map(|soft| {
                    // Only now is it known how many particles fill a mesh.
                    let is_filled = matches!(
                        soft.properties.shape.kind,
                        SoftKind::Volumetric | SoftKind::Trimesh
                    );
                    model.soft_bodies.push(soft);
                    has_room = !is_filled
                        || estimate::check(
                            Estimate::of(model),
                            named.span.into(),
                            self.files.max_memory,
                            self.findings,
                        )
                        .is_some();
                    Item::SoftBody(model.soft_bodies.len() - 1)
                }),
                Mutable::Particles(particles) => self.particles(named, particles).map(|system| {
                    model.particles.push(system);
                    Item::Particles(model.particles.len() - 1)
                }),
                Mutable::Stage(stage) => {
                    let first = model.bodies.len();
                    self.stage(named, stage, &mut model.bodies).map(|placed| {
                        stages.push((named, placed));
                        Item::Bodies(first..model.bodies.len())
                    })
                }
                Mutable::Force(_)
                | Mutable::Joint(_)
                | Mutable::Wind(_)
                | Mutable::Camera(_)
                | Mutable::Light(_) => Some(Item::Other),
            };
            self.names.add(named, item);
        }
        stages
    }

    fn add_what_refers_to_matter(&mut self, model: &mut Model) {
        let scene = self.scene;
        for named in &scene.mutables {
            match &named.mutable {
                Mutable::Force(force) => {
                    model.forces.extend(self.force(named, force, &model.bodies))
                }
                Mutable::Wind(wind) => model.winds.push(self.wind(named, wind)),
                Mutable::Camera(camera) => {
                    let mounted = self.camera(named, camera, model);
                    model.cameras_and_lights.extend(mounted);
                }
                Mutable::Light(light) => {
                    let mounted = self.light(named, light, model);
                    model.cameras_and_lights.extend(mounted);
                }
                Mutable::SoftBody(soft) if soft.attach.is_empty() => {}
                Mutable::SoftBody(_) => {
                    let found = model.soft_bodies.iter().position(|body| body.name == named.name);
                    if let Some(at) = found {
                        model.soft_bodies[at].attachments =
                            self.attachments(named, at, &model.soft_bodies[at], &model.bodies);
                    }
                }
                Mutable::Joint(joint) => {
                    model.joints.extend(self.joint(named, joint, &model.bodies))
                }
                Mutable::Geometry(_) | Mutable::Particles(_) | Mutable::Stage(_) => {}
            }
        }
    }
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
