//! Geometry as rigid bodies.

use std::sync::Arc;

use super::files::stem;
use super::names::Item;
use super::shape::{Piece, SIZES, Sizer, approximation, bounds_of};
use super::{Compiler, Contact, Events, Filter, ForceField, Inertia, Material, Motion, Tags};
use crate::diag::{Diagnostic, Origin, Severity, Span};
use crate::math::{Bounds, Pose, Rotation, Vec3, pose};
use crate::mesh::{Collision, Primitive, SHEET_THICKNESS, Solid, Soundness};
use crate::property::AsKeyword;
use crate::scene::{BodyProperties, Geometry, Named, Physics, Shape, Trs};

#[derive(Clone)]
pub struct Body {
    pub name: Arc<str>,
    pub span: Span,
    /// The pyramid that it is a box of.
    pub parent: Option<Arc<str>>,
    pub role: Role,
    /// Where it starts.
    pub pose: Pose,
    /// Its operators' scale, which is already in its parts unless its motion changes it.
    pub scale: Vec3,
    pub motion: Option<Motion>,
    pub parts: Vec<Part>,
    /// Empty if it is only drawn.
    pub collision: Collision,
    pub contact: Contact,
    pub inertia: Inertia,
    pub forces: ForceField,
    pub events: Events,
    pub tags: Tags,
    pub filter: Filter,
    /// The step at which it appears, if it is not there from the start.
    pub spawn: Option<u64>,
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

impl<'a> Compiler<'a> {
    /// One body, or for a pyramid one for each box.
    pub(super) fn bodies(&mut self, named: &Named, geometry: &Geometry) -> Option<Vec<Body>> {
        let physics = self.physics(geometry);
        self.check_idle_keys(geometry, physics);
        let motion =
            self.body_motion(geometry, physics, matches!(geometry.shape, Shape::Pyramid(_)));
        let motion = motion.map_err(|error| self.findings.push(*error));
        let start = match &motion {
            Ok(Some(motion)) => motion.at(0.0),
            _ => geometry.placing.trs(),
        };
        let is_rescaled = matches!(&motion, Ok(Some(motion)) if motion.changes_scale());
        let scale = if is_rescaled { Vec3::repeat(1.0) } else { start.scale };
        let pieces = Sizer::new(named, self.scene, self.files, scale)
            .pieces(&geometry.shape, approximation(geometry));
        let pieces = pieces.map_err(|error| self.findings.push(*error)).ok()?;
        if let Shape::Mesh(file) = &geometry.shape {
            let asset = self.files.mesh(&file.path).ok()?;
            self.credit(&file.path, asset.digest, &asset.omissions);
        }
        let (motion, ()) = (motion.ok()?, self.check_position(named, &start)?);

        let class = if let Shape::Mesh(file) = &geometry.shape {
            stem(&file.path)
        } else {
            geometry.shape.word()
        };
        let mut make =
            |name, start, pieces| self.body(named, (geometry, class), physics, name, start, pieces);
        if !matches!(geometry.shape, Shape::Pyramid(_)) {
            return Some(vec![Body { motion, ..make(named.name.clone(), start, pieces)? }]);
        }
        let make_box = |mut piece: Piece| {
            let center = std::mem::take(&mut piece.solid.pose.translation.vector);
            let start = Trs { pose: start.pose * pose(center, Rotation::identity()), ..start };
            let name = format!("{}_{}", named.name, std::mem::take(&mut piece.name));
            Some(Body {
                parent: Some(named.name.clone()),
                ..make(name.into(), start, vec![piece])?
            })
        };
        pieces.into_iter().map(make_box).collect()
    }

    pub(super) fn body(
        &mut self,
        named: &Named,
        (geometry, class): (&BodyProperties, &str),
        physics: Option<Physics>,
        name: Arc<str>,
        start: Trs,
        pieces: Vec<Piece>,
    ) -> Option<Body> {
        let settings = &self.scene.settings;
        // A body whose shapes are all only drawn still has their mass.
        let has_collider = pieces.iter().any(|piece| piece.collides);
        let paint = |Piece { name, solid, color, imported_materials, is_drawn, collides }| {
            let imported_materials: &[Option<Material>] =
                if is_drawn { &imported_materials } else { &[] };
            let materials = self.materials(named, &geometry.look, imported_materials).into_iter();
            let is_two_sided = Solid::is_two_sided(&solid);
            let painted = |own: Material| Material {
                color: Option::unwrap_or(color, own.color),
                is_two_sided: own.is_two_sided || is_two_sided,
                ..own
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
            self.findings.fail(error.hint("scale it more evenly, or use a `cube` or a `plane`"))
        })?;
        if physics == Some(Physics::Rigidbody) {
            matter()
                .for_each(|part| self.check_soundness(named, &name, part, geometry.mass.is_some()));
        }
        let inertia = Inertia::of(
            matter().map(|part| (part, *geometry.density)),
            geometry.mass.map(|mass| *mass),
        );
        let role = match physics {
            None => Role::Drawn,
            Some(Physics::Collision) => Role::Static,
            Some(Physics::Kinematic) => Role::Kinematic,
            Some(Physics::Rigidbody) => Role::Dynamic(Dynamics {
                velocity: self.initial_velocity(&name, &geometry.initial_velocity, &start.pose),
                angular_velocity: geometry.initial_angular_velocity.map(f64::to_radians),
                linear_damping: geometry.linear_damping.map_or(settings.linear_damping, |own| *own),
                angular_damping: geometry
                    .angular_damping
                    .map_or(settings.angular_damping, |own| *own),
                gravity_scale: *geometry.gravity_scale,
            }),
        };
        Some(Body {
            forces: self.force_field(&name, &geometry.forces, [&None; 3]),
            events: self.events(&name, &geometry.events),
            name,
            span: named.span,
            parent: None,
            role,
            pose: start.pose,
            scale: start.scale,
            motion: None,
            collision,
            contact: Contact {
                friction: geometry.friction.map_or(settings.friction, |own| *own),
                rolling_friction: (geometry.rolling_friction)
                    .map_or(settings.rolling_friction, |own| *own),
                spinning_friction: (geometry.spinning_friction)
                    .map_or(settings.spinning_friction, |own| *own),
                restitution: geometry.restitution.map_or(settings.restitution, |own| *own),
                layers: geometry.layers.bits(),
            },
            inertia,
            parts,
            tags: Tags::new(&geometry.labels, class),
            filter: Filter::default(),
            spawn: self.clock.spawn_step(geometry.spawn, self.findings),
        })
    }

    fn check_soundness(&mut self, named: &Named, name: &str, part: &Part, has_mass: bool) {
        let Primitive::Mesh(mesh, _) = &part.solid.primitive else { return };
        let (fault, remedy) = match mesh.soundness {
            Soundness::Closed => return,
            Soundness::InsideOut => {
                ("is inside out, wholly or in part", "it is weighed as if it were not")
            }
            Soundness::Open => ("is not closed", "it is weighed with its holes capped"),
            Soundness::Flat => ("is flat", "it is weighed as a sheet 5 mm thick"),
        };
        // With its mass given, only the centre of that is in doubt.
        let severity = if has_mass { Severity::Note } else { Severity::Warning };
        let text = format!("the mesh of `{name}` {fault}: {remedy}");
        let diagnostic = Diagnostic::new(severity, named.place_of(&["path", "usd_path"]), text);
        self.findings.push(diagnostic.hint("mend the mesh, or give it a `mass`"));
    }

    /// Lets a pyramid's boxes be named, unless a mutable has such a name.
    pub(super) fn name_boxes(&mut self, named: &'a Named, bodies: &[Body], first: usize) {
        for (at, body) in bodies.iter().enumerate().skip(first).filter(|(_, b)| b.parent.is_some())
        {
            self.names.add_as(&body.name, named, Some(Item::Bodies(at..at + 1)));
            if let Some(other) = self.scene.mutables.iter().find(|other| other.name == body.name) {
                let text =
                    format!("`{}` is also the name of a box of `{}`", other.name, named.name);
                self.findings
                    .push(Diagnostic::error(other.span, text).hint("rename one of the two"));
            }
        }
    }

    fn physics(&mut self, geometry: &Geometry) -> Option<Physics> {
        if !matches!(geometry.shape, Shape::Room(_)) {
            return geometry.physics.map(|physics| *physics);
        }
        if let Some(physics) = geometry.physics.filter(|physics| **physics != Physics::Collision) {
            let warning = Diagnostic::warning(physics.origin, "a room is always static");
            self.findings.push(warning.hint("remove `physics`"));
        }
        Some(Physics::Collision)
    }

    pub(super) fn body_motion(
        &mut self,
        geometry: &BodyProperties,
        physics: Option<Physics>,
        is_pyramid: bool,
    ) -> Result<Option<Motion>, Box<Diagnostic>> {
        let Some(animation) = &geometry.animation else { return Ok(None) };
        let motion = self.motion(&geometry.placing, &animation.operators.0);
        let (text, hint) = match physics {
            Some(Physics::Rigidbody) => (
                "a rigid body moves freely, so it cannot follow an `animation`",
                "write `physics: kinematic`, or push it with a force",
            ),
            Some(Physics::Collision) => {
                ("a static body cannot follow an `animation`", "write `physics: kinematic`")
            }
            _ if is_pyramid => {
                ("a pyramid's boxes cannot follow an `animation`", "animate a `compound` of boxes")
            }
            Some(Physics::Kinematic) if motion.changes_scale() => (
                "a body that collides cannot change its scale",
                "remove the `scale` track, or remove `physics` so that it is only drawn",
            ),
            _ => return Ok(Some(motion)),
        };
        Err(Diagnostic::error(animation.origin, text).hint(hint).into())
    }

    pub(super) fn check_position(&mut self, named: &Named, start: &Trs) -> Option<()> {
        let distance = start.pose.translation.vector.norm();
        if distance <= *SIZES.end() {
            return Some(());
        }
        let text = format!(
            "`{}` starts {:e} m from the origin, past {} m",
            named.name,
            distance as f32,
            SIZES.end()
        );
        self.findings.fail(
            Diagnostic::error(named.span, text).hint("check `translate` and `meters_per_unit`"),
        )
    }

    /// Warns of keys that this kind of body has no use for.
    pub(super) fn check_idle_keys(&mut self, geometry: &BodyProperties, physics: Option<Physics>) {
        fn written<T>(value: Option<crate::diag::Spanned<T>>) -> Option<Origin> {
            value.map(|value| value.origin).filter(|origin| !origin.is_default())
        }
        let moves = geometry.initial_velocity.iter().find(|part| part.as_constant() != Some(0.0));
        let spin = Some(geometry.initial_angular_velocity).filter(|spin| **spin != Vec3::zeros());
        let of_motion = [
            ("initial_velocity", moves.map(|part| part.origin)),
            ("initial_angular_velocity", written(spin)),
            ("linear_damping", written(geometry.linear_damping)),
            ("angular_damping", written(geometry.angular_damping)),
            ("forces", Some(geometry.forces.origin).filter(|_| !geometry.forces.is_empty())),
            ("gravity_scale", written(Some(geometry.gravity_scale))),
        ];
        let of_matter = [
            ("mass", written(geometry.mass)),
            ("density", written(Some(geometry.density))),
            ("friction", written(geometry.friction)),
            ("rolling_friction", written(geometry.rolling_friction)),
            ("spinning_friction", written(geometry.spinning_friction)),
            ("restitution", written(geometry.restitution)),
        ];
        let idle = (of_motion.iter().filter(|_| physics != Some(Physics::Rigidbody)))
            .chain(of_matter.iter().filter(|_| physics.is_none()));
        for (key, origin) in idle.filter_map(|&(key, origin)| Some((key, origin?))) {
            let text = format!("`{key}` has no effect, since this is not a rigid body");
            self.findings
                .push(Diagnostic::warning(origin, text).hint("write `physics: rigidbody`"));
        }
        if let (Some(mass), Some(density), Some(_)) = (of_matter[0].1, of_matter[1].1, physics) {
            let warning = Diagnostic::warning(density, "`density` has no effect beside `mass`");
            self.findings
                .push(warning.related(mass.span, "this one is used").hint("keep one of the two"));
        }
    }
}
