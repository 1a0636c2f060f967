//! Geometry as rigid bodies.

mod checks;

use std::sync::Arc;

pub(super) use checks::{check_position, check_unused_keys};

use super::names::{Item, Names};
use super::shape::{Piece, Sizer, approximation, bounds_of};
use super::{
    Aerodynamics, Breakable, Clock, Contact, Context, Events, Filter, ForceField, Inertia,
    Material, Motion, Shard, Tags, UsedFiles, aero, event, material, motion,
};
use crate::diag::{Diagnostic, Findings, Span};
use crate::math::{Bounds, Pose, Rotation, Vec3, pose};
use crate::mesh::{Collision, SHEET_THICKNESS, Solid};
use crate::property::AsKeyword;
use crate::scene::{BodyProperties, Geometry, Named, Physics, Scene, Shape, Track, Trs};

#[derive(Clone)]
pub struct Body {
    pub name: Arc<str>,
    pub span: Span,
    /// The pyramid that it is a box of.
    pub parent: Option<Arc<str>>,
    pub mount: Mount,
    pub role: Role,
    /// Where it starts.
    pub pose: Pose,
    /// Its operators' scale, which is already in its parts unless its motion changes it.
    pub scale: Vec3,
    pub motion: Option<Motion>,
    /// It is a stage's, and the scene gives it no place or motion of its own.
    pub follows_its_stage: bool,
    /// When a dynamic body follows its `motion` as a kinematic one does.
    pub is_kinematic: Option<Track<bool>>,
    /// It has a `release`, so an event may end that early, and it then gets its starting velocity.
    pub is_released: bool,
    /// It is held where it starts until something wakes it.
    pub is_asleep: bool,
    pub breakable: Option<Arc<Breakable>>,
    pub shard: Option<Shard>,
    /// When it is drawn, which has no bearing on what it collides with.
    pub is_visible: Option<Track<bool>>,
    pub parts: Vec<Part>,
    /// Empty if it is only drawn.
    pub collision: Collision,
    pub contact: Contact,
    pub inertia: Inertia,
    pub forces: ForceField,
    pub aero: Option<Aerodynamics>,
    pub events: Events,
    pub tags: Tags,
    pub filter: Filter,
    /// The step at which it appears, if it is not there from the start.
    pub spawn: Option<u64>,
}

/// The place of a body, camera or light in the hierarchy of a stage. Both are indices of bodies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mount {
    pub parent: Option<usize>,
    /// What it rides on. Its own pose and motion are those that it has if that stays where it starts.
    pub carrier: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    Dynamic(Dynamics),
    Static,
    Kinematic,
    Drawn,
}

#[derive(Clone, Copy, Debug)]
pub struct Dynamics {
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub linear_damping: f64,
    pub angular_damping: f64,
    pub gravity_scale: f64,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub name: Arc<str>,
    pub solid: Solid,
    /// One for each of its surfaces. Empty if it is not drawn.
    pub materials: Vec<Material>,
    /// It gives the body mass, and collides if the body does.
    pub is_matter: bool,
}

impl Role {
    /// What it is, to follow "is".
    pub fn describe(&self) -> &'static str {
        match self {
            Role::Dynamic(_) => "a rigid body",
            Role::Static => "a static body",
            Role::Kinematic => "a kinematic body",
            Role::Drawn => "a geometry with no physics",
        }
    }
}

impl Body {
    pub fn is_dynamic(&self) -> bool {
        matches!(self.role, Role::Dynamic(_))
    }

    /// With that motion, if it is given one.
    pub(super) fn following(self, motion: Option<Motion>) -> Body {
        Body { motion: motion.or(self.motion), ..self }
    }

    pub fn may_move(&self) -> bool {
        self.is_dynamic() || self.motion.is_some() || self.mount.carrier.is_some()
    }

    pub fn solids(&self) -> impl Iterator<Item = &Solid> {
        self.matter().map(|part| &part.solid)
    }

    pub fn matter(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| part.is_matter)
    }

    pub fn bounds(&self, pose: &Pose) -> Bounds {
        bounds_of(self.solids(), pose)
    }

    /// The least distance through any of its parts.
    pub fn thickness(&self) -> f64 {
        self.solids().map(Solid::thickness).fold(f64::INFINITY, f64::min)
    }

    /// How far it reaches from its centre of mass, at most.
    pub fn reach(&self) -> f64 {
        let Bounds { min, max } = self.bounds(&Pose::identity());
        (max - self.inertia.center).sup(&(self.inertia.center - min)).norm()
    }
}

/// What a body is built from, besides its shapes.
#[derive(Clone, Copy)]
pub(super) struct BodySource<'a> {
    pub named: &'a Named,
    pub properties: &'a BodyProperties,
    /// Its label if the scene gives it none.
    pub class: &'a str,
    pub physics: Option<Physics>,
}

/// One body, or for a pyramid one for each box.
pub(super) fn compile(
    named: &Named,
    geometry: &Geometry,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<Vec<Body>> {
    let physics = physics_of(geometry, findings);
    check_unused_keys(geometry, physics, findings);
    let motion = animation(
        geometry,
        physics,
        matches!(geometry.shape, Shape::Pyramid(_)),
        &context.clock,
        findings,
    );
    let motion = motion.map_err(|error| findings.push(*error));
    let start = match &motion {
        Ok(Some(motion)) => motion.at(0.0),
        _ => geometry.placing.trs(),
    };
    let is_rescaled = matches!(&motion, Ok(Some(motion)) if motion.changes_scale());
    let scale = if is_rescaled { Vec3::repeat(1.0) } else { start.scale };
    let pieces = Sizer::new(named, context.scene, context.files, scale)
        .sheared_like(geometry)
        .pieces(&geometry.shape, approximation(geometry));
    let pieces = pieces.map_err(|error| findings.push(*error)).ok()?;
    if let Shape::Mesh(file) = &geometry.shape {
        let asset = context.files.mesh(&file.path, context.scene.units.up_axis).ok()?;
        used.add_asset(&file.path, asset.digest, &asset.omissions, findings);
    }
    let (motion, ()) = (motion.ok()?, check_position(named, &start, findings)?);

    let source = BodySource { named, properties: geometry, class: geometry.shape.word(), physics };
    let mut make =
        |name, start, pieces| build(source, name, start, pieces, context, used, findings);
    if !matches!(geometry.shape, Shape::Pyramid(_)) {
        let mut body = make(named.name.clone(), start, pieces)?.following(motion);
        if let Shape::Mesh(file) = &geometry.shape {
            body.tags = Tags::of_file(&geometry.labels, &file.path);
        }
        return Some(vec![body]);
    }
    let make_box = |mut piece: Piece| {
        let center = std::mem::take(&mut piece.solid.pose.translation.vector);
        let start = Trs { pose: start.pose * pose(center, Rotation::identity()), ..start };
        let name = format!("{}_{}", named.name, std::mem::take(&mut piece.name));
        Some(Body { parent: Some(named.name.clone()), ..make(name.into(), start, vec![piece])? })
    };
    pieces.into_iter().map(make_box).collect()
}

pub(super) fn build(
    BodySource { named, properties: geometry, class, physics }: BodySource,
    name: Arc<str>,
    start: Trs,
    pieces: Vec<Piece>,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<Body> {
    let settings = &context.scene.settings;
    // A body whose shapes are all only drawn still has their mass.
    let has_collider = pieces.iter().any(|piece| piece.collides);
    let look = material::WrittenLook::load(named, &geometry.look, context, used, findings);
    let paint = |Piece { name, solid, color, imported_materials, is_drawn, collides }| {
        let imported_materials: &[Option<Material>] =
            if is_drawn { &imported_materials } else { &[] };
        let is_two_sided = Solid::is_two_sided(&solid);
        let is_sheet = is_two_sided
            && !matches!(&solid.primitive, crate::mesh::Primitive::Mesh(mesh, _) if mesh.is_nearly_closed);
        let thickness = if is_sheet { 0.0 } else { solid.primitive.bounds().size().min() };
        let materials = look.over(imported_materials, thickness, used, findings).into_iter();
        let painted = |material: Material| Material {
            color: Option::unwrap_or(color, material.color),
            is_two_sided: material.is_two_sided || is_two_sided,
            ..material
        };
        Part {
            name,
            materials: materials.map(painted).collect(),
            solid,
            is_matter: collides || !has_collider,
        }
    };
    let parts: Vec<Part> = pieces.into_iter().map(paint).collect();
    let matter = || parts.iter().filter(|part| part.is_matter);
    let solids = matter().map(|part| &part.solid).filter(|_| physics.is_some() && has_collider);
    let collision = Collision::of(solids, SHEET_THICKNESS).or_else(|| {
        let error = Diagnostic::error(named.span, format!("`{name}` is too thin to collide"));
        findings.fail(error.hint("scale it more evenly, or use a `cube` or a `plane`"))
    })?;
    if physics == Some(Physics::Rigidbody) {
        matter().for_each(|part| {
            checks::check_soundness(named, &name, part, geometry.mass.is_some(), findings)
        });
    }
    let inertia = Inertia::of(
        matter().map(|part| (part, *geometry.density)),
        geometry.mass.map(|mass| *mass),
    );
    let role = match physics {
        None => Role::Drawn,
        Some(Physics::Collision) => Role::Static,
        Some(Physics::Kinematic) => Role::Kinematic,
        Some(Physics::Softbody) => unreachable!("such a geometry is read as a soft body"),
        Some(Physics::Rigidbody) => Role::Dynamic(Dynamics {
            velocity: context.formulas().initial_velocity(
                &name,
                &geometry.initial_velocity,
                &start.pose,
                findings,
            ),
            angular_velocity: geometry.initial_angular_velocity.map(f64::to_radians),
            linear_damping: geometry
                .linear_damping
                .map_or(settings.linear_damping, |written| *written),
            angular_damping: geometry
                .angular_damping
                .map_or(settings.angular_damping, |written| *written),
            gravity_scale: *geometry.gravity_scale,
        }),
    };
    let release = geometry.release.filter(|_| physics == Some(Physics::Rigidbody));
    release.iter().for_each(|time| checks::check_release(*time, settings, findings));
    let until = |time: f64| {
        if time.is_finite() {
            Track::linear(vec![(time, true), (time, false)])
        } else {
            Track::constant(true)
        }
    };
    let breakable = geometry
        .fracture
        .as_ref()
        .map(|keys| Breakable::new((named, keys), &parts, context, used, findings));
    Some(Body {
        is_released: release.is_some(),
        is_asleep: *geometry.asleep && physics == Some(Physics::Rigidbody),
        breakable: breakable.map(Arc::new),
        shard: None,
        forces: context.formulas().force_field(&name, &geometry.forces, [&None; 3]),
        aero: geometry.aero.as_ref().map(|written| aero::of_body(written, findings)),
        events: event::compile(&name, &geometry.events, context, findings),
        name,
        span: named.span,
        parent: None,
        mount: Mount::default(),
        role,
        pose: start.pose,
        scale: start.scale,
        motion: release.map(|_| Motion::still(start.pose)),
        follows_its_stage: false,
        is_kinematic: release.map(|time| until(*time)),
        is_visible: None,
        collision,
        contact: Contact {
            friction: geometry.friction.map_or(settings.friction, |written| *written),
            rolling_friction: (geometry.rolling_friction)
                .map_or(settings.rolling_friction, |written| *written),
            spinning_friction: (geometry.spinning_friction)
                .map_or(settings.spinning_friction, |written| *written),
            restitution: geometry.restitution.map_or(settings.restitution, |written| *written),
            layers: geometry.layers.bits(),
        },
        inertia,
        parts,
        tags: Tags::new(&geometry.labels, class),
        filter: Filter::default(),
        spawn: context.clock.spawn_step(geometry.spawn, findings),
    })
}

/// Lets a pyramid's boxes be named, unless a mutable has such a name.
pub(super) fn name_boxes<'a>(
    named: &'a Named,
    bodies: &[Body],
    first: usize,
    scene: &Scene,
    names: &mut Names<'a>,
    findings: &mut Findings,
) {
    for (at, body) in bodies.iter().enumerate().skip(first).filter(|(_, b)| b.parent.is_some()) {
        names.add_as(&body.name, named, Some(Item::Bodies(at..at + 1)));
        if let Some(other) = scene.mutables.iter().find(|other| other.name == body.name) {
            let text = format!("`{}` is also the name of a box of `{}`", other.name, named.name);
            findings.push(Diagnostic::error(other.span, text).hint("rename one of the two"));
        }
    }
}

fn physics_of(geometry: &Geometry, findings: &mut Findings) -> Option<Physics> {
    if !matches!(geometry.shape, Shape::Room(_)) {
        return geometry.physics.map(|physics| *physics);
    }
    if let Some(physics) = geometry.physics.filter(|physics| **physics != Physics::Collision) {
        let warning = Diagnostic::warning(physics.origin, "a room is always static");
        findings.push(warning.hint("remove `physics`"));
    }
    Some(Physics::Collision)
}

pub(super) fn animation(
    geometry: &BodyProperties,
    physics: Option<Physics>,
    is_pyramid: bool,
    clock: &Clock,
    findings: &mut Findings,
) -> Result<Option<Motion>, Box<Diagnostic>> {
    let Some(animation) = &geometry.animation else { return Ok(None) };
    let motion = motion::compile(&geometry.placing, &animation.operators.0, clock, findings);
    let (text, hint) = match physics {
        Some(Physics::Rigidbody) if geometry.release.is_none() => (
            "a rigid body moves freely, so it cannot follow an `animation`",
            "write `physics: kinematic`, give it a `release`, or push it with a force",
        ),
        Some(Physics::Collision) => {
            ("a static body cannot follow an `animation`", "write `physics: kinematic`")
        }
        _ if is_pyramid => {
            ("a pyramid's boxes cannot follow an `animation`", "animate a `compound` of boxes")
        }
        Some(Physics::Kinematic | Physics::Rigidbody) if motion.changes_scale() => (
            "a body that collides cannot change its scale",
            "remove the `scale` track, or remove `physics` so that it is only drawn",
        ),
        _ => return Ok(Some(motion)),
    };
    Err(Diagnostic::error(animation.origin, text).hint(hint).into())
}
