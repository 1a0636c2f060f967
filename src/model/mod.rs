//! The compile stage: a [`Scene`] to a [`Model`] that can be simulated as it is.
//!
//! Names become indices, shapes become solids with mass, formulas become tapes, and everything
//! that takes more than one value to check is checked. All quantities are SI, in the scene's axes.

mod aero;
mod anchor;
mod body;
mod camera_or_light;
mod character;
mod clock;
mod command;
mod compile;
mod contact;
mod context;
mod environment;
mod estimate;
mod event;
mod field;
mod files;
mod force;
mod formulas;
mod fracture;
mod imaging;
mod inertia;
mod joint;
mod joint_checks;
mod light;
mod material;
mod matter;
mod motion;
mod names;
mod outcome;
mod output;
mod particles;
mod placement;
mod replacement;
mod schedule;
mod shape;
mod soft_body;
mod soft_geometry;
mod solver;
mod stage;
mod tags;
mod timeline;
mod touch;
mod used_files;
mod water;
mod wind;

pub use aero::Aerodynamics;
pub use body::{Body, Dynamics, Mount, Part, Role};
pub use camera_or_light::{CameraOrLight, Device, Subject};
pub use character::Character;
pub use clock::Clock;
pub use compile::compile;
pub use contact::{Contact, ContactSettings, Filter};
pub use environment::Environment;
pub use estimate::{Counts, Estimate, check_size, too_much_disk, too_much_memory};
pub use event::{Event, Events};
pub use field::{Field, FieldShape};
pub use files::Files;
pub use force::Force;
pub use formulas::{ForceField, NOT_FINITE_HINT};
pub use fracture::{Breakable, Fracture, Shard};
pub use imaging::{Imaging, MAX_IDS, Sampling};
pub use inertia::Inertia;
pub use joint::{Joint, Link, Motor};
pub use light::{GroundProjection, LOCAL_LIGHT_GAIN, Light, LightShape, SpotCone};
pub use matter::MatterId;
pub use motion::Motion;
pub use outcome::Outcome;
pub use output::OutputSettings;
pub use particles::{Ground, MotionModel, ParticleSystem};
pub use placement::{EarlierPlacement, has_placement, place};
pub use replacement::Replacement;
pub use shape::local_bounds;
pub use soft_body::{Attachment, AttachmentTarget, Cloth, SoftBody, SoftLayout, Stiffness};
pub use solver::{PHYSICS_VERSION, Solver};
pub use stage::{PlacedStage, mentions_fracture};
pub use tags::Tags;
pub use timeline::Timeline;
pub use touch::Touch;
pub use used_files::UsedFiles;
pub use water::{Water, WaterSample};
pub use wind::Wind;

use std::sync::Arc;

use crate::diag::Diagnostic;
use crate::material::Material;
use crate::math::UpAxis;
use context::Context;
use names::SymbolTable;

/// A value, or the one mistake that kept it from being built.
type Built<T> = Result<T, Box<Diagnostic>>;

/// One variant, ready to simulate.
#[derive(Clone)]
pub struct Model {
    /// Its index.
    pub variant: u64,
    pub up: UpAxis,
    /// Only for what is given in scene units and changes with time: overlays and `tear_force`.
    pub meters_per_unit: f64,
    pub clock: Clock,
    pub timeline: Timeline,
    /// If the clip ends once all is at rest, the earliest time at which it may.
    pub ends_at_rest: Option<f64>,

    pub solver: Solver,
    pub environment: Environment,
    pub contact_settings: ContactSettings,

    pub bodies: Vec<Body>,
    /// In the order of their wholes.
    pub fractures: Vec<Fracture>,
    pub soft_bodies: Vec<SoftBody>,
    pub particles: Vec<ParticleSystem>,
    pub forces: Vec<Force>,
    pub joints: Vec<Joint>,
    pub cameras_and_lights: Vec<CameraOrLight>,
    pub stages: Vec<PlacedStage>,
    pub outcomes: Vec<Outcome>,

    pub output: OutputSettings,
    /// How large the resolved scene is, which is held for as long as the model is.
    text_counts: Counts,
    pub used_files: UsedFiles,
    symbols: Arc<SymbolTable>,
}
