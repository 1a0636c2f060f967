//! A resolved tree as typed values: one file for each kind of mutable, and the settings.
//!
//! Defaults are filled in, each value is within its range, and lengths are in metres. Whether
//! the values fit together is the next stage's concern.

mod camera;
mod character;
mod event;
mod field;
mod force;
mod formula;
mod fracture;
mod geometry;
mod gltf;
mod joint;
mod look;
mod operator;
mod outcome;
mod overlays;
mod particles;
mod placement;
mod render;
mod settings;
mod shape;
mod soft_body;
mod soft_geometry;
mod solver;
mod stage;
mod track;
mod unread;
mod water;
mod wind;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

pub use camera::{Aim, Camera, Light, LightKind, LookAt};
pub use character::{Character, CharacterSkin, Clip};
pub use event::{Action, Command, Event, Touching};
pub use field::{Explosion, Falloff, Field, FieldKind, FieldMode, Vortex};
pub use force::{Anchor, Force, Mode, Space};
pub use formula::{FormulaForce, FormulaVector};
pub use fracture::{Fracture, FracturePattern};
pub use geometry::{BodyProperties, Geometry, Layers, MASSES, Physics};
pub use gltf::Gltf;
pub use joint::{FarAnchor, Joint, JointAxis, JointKind};
pub use look::{Finish, Labels, Look, NumberOrColor};
pub use operator::{Operator, OperatorTrack, Placing, Transform, Trs};
pub use outcome::Outcome;
pub use overlays::{Arrows, Overlays};
pub use particles::Particles;
pub use placement::{PlacedPose, Placement, PlacementRotation, Poses};
pub use render::{FrameChoice, Labelling, Render, RenderQuality, ToneMap};
pub use settings::{Combine, Require, Settings};
pub use shape::{BasicShape, MeshFile, Pyramid, Room, Shape};
pub use soft_body::{
    Attachment, CellModel, Fabric, Pins, PlasticFlow, Preset, Region, SOFT_LENGTH_KEYS, SoftBody,
    SoftKind, SoftMaterial, Solver, with_preset,
};
pub use soft_geometry::{SoftGeometry, is_geometry_with};
pub use solver::{Accuracy, SolverSettings};
pub use stage::{Stage, read_overrides, read_skin_overrides, read_soft_overrides};
pub use track::{Blend, Track};
pub use water::{Water, Waves};
pub use wind::{Aero, AeroModel, Wind};

use crate::diag::{Findings, Origin, Sources, Span};
use crate::dialect::Dialect;
use crate::format::Format;
use crate::math::Vec3;
use crate::property::{Fields, Group, Layout, Reader, Units, tagged};
use crate::template::{RESOLVED_KEY, Template};
use crate::yaml::{Entry, Node};

tagged! {
    /// An object in the scene, written as a top-level mapping with `type`.
    pub enum Mutable by "type" {
        Geometry(Box<Geometry>) = "geometry",
        Force(Box<Force>) = "force",
        SoftBody(Box<SoftBody>) = "softbody" | "softbody3d",
        Particles(Box<Particles>) = "particles",
        Wind(Box<Wind>) = "wind",
        Field(Box<Field>) = "field",
        Water(Box<Water>) = "water",
        Joint(Box<Joint>) = "joint",
        Stage(Box<Stage>) = "stage",
        Character(Box<Character>) = "character",
        Camera(Box<Camera>) = "camera",
        Light(Box<Light>) = "light",
    }
}

/// A mutable with its name.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: Arc<str>,
    /// Where its name is written.
    pub span: Span,
    /// The entry whose `count` made it.
    pub group: Option<Arc<str>>,
    pub mutable: Mutable,
    /// Its resolved keys, for messages about what was written.
    pub keys: Node,
    /// For a soft body that is written as a geometry. `keys` then has only those of a soft body.
    pub geometry: Option<Arc<SoftGeometry>>,
}

impl Named {
    /// Where one of `keys` is written, or else where its name is.
    pub fn place_of(&self, keys: &[&str]) -> Origin {
        keys.iter().find_map(|key| self.keys.get(key)).map_or(self.span.into(), |node| node.origin)
    }

    /// Whether `name` is its own or its group's.
    pub fn is_called(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    /// All that it answers to.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&*self.name].into_iter().chain(self.group.as_deref())
    }
}

/// One variant in the user's terms.
#[derive(Clone, Debug)]
pub struct Scene {
    pub dialect: Dialect,
    pub span: Span,
    pub units: Units,
    pub settings: Settings,
    pub mutables: Vec<Named>,
    /// The names of entries that could not be read. Mentioning one is no further mistake.
    pub broken: HashSet<Arc<str>>,
    /// The names of what a twin or `--set` has taken out.
    pub removed: Vec<Arc<str>>,
    /// Where each body that has been through a trial run first broke, in its own frame.
    pub impact_points: HashMap<Arc<str>, Vec3>,
    /// A `forces` list at the top level, where it acts on nothing.
    pub bare_forces: Option<Span>,
    /// How many values it is written with.
    pub values: u64,
}

impl Scene {
    /// Which of its `splits` the variant with this index is in.
    pub fn split(&self, index: u64) -> Option<Arc<str>> {
        self.settings.splits.as_ref().map(|splits| splits.of_variant(index).clone())
    }

    /// What it asks to have written: its `outputs`, and what IRO's switches add.
    pub fn formats(&self) -> Vec<Format> {
        let Settings { outputs, labelling, .. } = &self.settings;
        let has_camera =
            self.mutables.iter().any(|named| matches!(named.mutable, Mutable::Camera(_)));
        let is_iro = self.dialect == Dialect::Iro;
        // `outputs` alone is the whole choice, in an IRO file too.
        let takes_defaults =
            is_iro && (labelling.output_switches.is_some() || outputs.origin.is_default());
        let is_on = |switch: &&render::Switch| {
            let mut written = labelling.output_switches.iter().flatten();
            let written = written.find(|(entry, _)| &*entry.key == switch.name);
            written.map_or(takes_defaults && switch.is_on_by_default, |(_, is_on)| *is_on)
        };
        let more = render::SWITCHES.iter().filter(is_on).filter_map(|switch| switch.format);
        let can_be_made = |format: &Format| has_camera || !is_iro || !format.needs_camera();
        outputs.iter().copied().chain(more.filter(can_be_made)).collect()
    }
}

/// Reads as much as can be read. Settings with a mistake fall back to their defaults, so that
/// the mutables are still checked.
pub fn read(
    entries: &Node,
    template: &Template,
    sources: &Sources,
    findings: &mut Findings,
) -> Scene {
    let is_variable = |key: &str| template.mentions.inside(key);
    let is_top_level_variable = |key: &str| template.mentions.at_root(key);
    let mut reader = Reader::new(findings, template.dialect, &is_variable);
    reader.is_top_level_variable = &is_top_level_variable;
    reader.language_version = template.language_version;
    reader.is_resolved = entries.get(RESOLVED_KEY).is_some();

    let (mutables, others): (Vec<&Entry>, Vec<&Entry>) =
        entries.entries().iter().partition(|entry| entry.node.get("type").is_some());
    let others = others.into_iter().filter(|entry| entry.node.get("harmonizer_type").is_none());
    let others = Node::map(others.cloned(), entries.origin);
    let mut fields = Fields::top_level(&others, template.span);
    let units: Units = take_or_default(&mut fields, &mut reader);
    reader.use_units(&units);
    let settings: Settings = take_or_default(&mut fields, &mut reader);
    reader.bad_formula_is_zero = settings.on_formula_error == settings::OnFormulaError::Zero;
    unread::check_top_level(&others, fields.leftovers(), template, sources, &mut reader);

    let is_suspect = |entry: &&Entry| entry.node.is_invalid() || unread::lacks_type(entry);
    let broken = fields.leftovers().filter(is_suspect).map(|entry| entry.key.clone()).collect();
    let (dialect, span) = (template.dialect, template.span);
    let bare_forces = others.entry("forces").map(|entry| entry.span);
    let values = entries.size(usize::MAX) as u64;
    let mut scene = Scene {
        dialect,
        span,
        units,
        settings,
        mutables: Vec::new(),
        broken,
        removed: template.removed.clone(),
        impact_points: HashMap::new(),
        bare_forces,
        values,
    };
    for entry in mutables {
        match read_mutable(entry, &scene.settings, &mut reader) {
            Some(named) => scene.mutables.push(named),
            None => scene.broken.extend(group_of(entry).into_iter().chain([entry.key.clone()])),
        }
    }
    unread::note_rendering_keys(&scene, &mut reader);
    scene
}

/// Reads one mutable of `scene` again, from other keys.
pub fn read_again(
    named: &Named,
    keys: Node,
    scene: &Scene,
    template: &Template,
    findings: &mut Findings,
) -> Option<Named> {
    let is_variable = |key: &str| template.mentions.inside(key);
    let mut reader = Reader::new(findings, template.dialect, &is_variable);
    reader.language_version = template.language_version;
    reader.is_resolved = scene.settings.resolved.is_some();
    reader.use_units(&scene.units);
    reader.bad_formula_is_zero = scene.settings.on_formula_error == settings::OnFormulaError::Zero;
    let entry = Entry { key: named.name.clone(), span: named.span, node: keys };
    Some(Named {
        group: named.group.clone(),
        ..read_mutable(&entry, &scene.settings, &mut reader)?
    })
}

/// Whether a key of a geometry bears on its size.
pub fn is_shape_key(key: &str) -> bool {
    shape_layout().declares(key)
}

/// The keys of a geometry that bear on its size.
pub fn shape_layout() -> &'static Layout {
    static SHAPE: LazyLock<Layout> = LazyLock::new(Shape::layout);
    &SHAPE
}

/// The shape and operators of a resolved geometry, if they can be read.
pub fn read_shape(node: &Node, units: &Units, dialect: Dialect) -> Option<(Shape, Placing)> {
    let mut findings = Findings::default();
    let mut reader = Reader::new(&mut findings, dialect, &|_| true);
    reader.use_units(units);
    let mut fields = Fields::new(node, node.origin.span);
    unread::set_aside_iro_dimensions(node, &mut fields, &mut reader);
    Some((Shape::take(&mut fields, &mut reader)?, Placing::take(&mut fields, &mut reader)?))
}

fn read_mutable(entry: &Entry, settings: &Settings, reader: &mut Reader) -> Option<Named> {
    let keys = with_preset(&entry.node);
    let mut fields = Fields::new(&keys, entry.span);
    let (name, span, group) = (entry.key.clone(), entry.span, group_of(entry));
    if group.is_some() {
        ["index", "count", "name"].iter().for_each(|key| _ = fields.claim(key));
    }
    if is_geometry_with(&keys, Physics::Softbody) {
        let (soft, geometry, keys) = soft_geometry::read(entry, fields, settings, reader)?;
        let (mutable, geometry) = (Mutable::SoftBody(soft.into()), Some(geometry.into()));
        return Some(Named { name, span, group, mutable, keys, geometry });
    }
    unread::set_aside_iro_dimensions(&entry.node, &mut fields, reader);
    let mutable = Mutable::take(&mut fields, reader);
    if fields.leftovers().next().is_some() && is_geometry_with(&keys, Physics::Rigidbody) {
        soft_geometry::set_aside_soft_keys(&keys, &mut fields, reader);
    }
    fields.finish(Mutable::layout, reader);
    Some(Named { name, span, group, mutable: mutable?, keys: entry.node.clone(), geometry: None })
}

/// `box` for the copy `box_3`.
fn group_of(entry: &Entry) -> Option<Arc<str>> {
    entry.node.get("count")?;
    let suffix = format!("_{}", entry.node.get("index")?.describe());
    entry.key.strip_suffix(&suffix).map(Arc::from)
}

fn take_or_default<G: Group>(fields: &mut Fields, reader: &mut Reader) -> G {
    G::take(fields, reader).unwrap_or_else(|| {
        let nothing = Node::map([], Span::Nowhere.into());
        G::take(&mut Fields::new(&nothing, Span::Nowhere), reader).expect("settings have defaults")
    })
}
