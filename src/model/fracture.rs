//! Bodies that can break, and the shards that they are cut into.
//!
//! Shards are further bodies of the model, after all the others. They are absent until their whole breaks.

use std::ops::Range;
use std::sync::Arc;

use super::estimate::Growth;
use super::material::WrittenLook;
use super::{Body, Context, Events, Inertia, Model, Mount, Part, Role, UsedFiles};
use crate::diag::{Diagnostic, Findings, Spanned};
use crate::material::Material;
use crate::math::{Bounds, Mat3, Pose, Vec3};
use crate::mesh::fracture::{self as cutting, Bond, Pattern, Uncuttable};
use crate::mesh::{Approximation, Collision, MeshAsset, Primitive, Solid, to_engine};
use crate::scene::{self, FracturePattern, Named};

/// The shards within this share of a body's height from its bottom are its support, by default.
const BOTTOM_SHARE: f64 = 1e-3;

/// What a body says of how it breaks.
#[derive(Clone, Debug)]
pub struct Breakable {
    keys: Spanned<scene::Fracture>,
    interior: Material,
}

#[derive(Clone, Debug)]
pub struct Fracture {
    /// Indices of bodies.
    pub whole: usize,
    pub shards: Range<usize>,
    /// In Pa.
    pub strength: f64,
    pub density: f64,
    /// In the whole's frame. They number the shards from 0.
    pub bonds: Arc<[Bond]>,
}

/// What a body is if it is a shard.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// The index of the body that it is cut from.
    pub whole: usize,
    /// Where its own frame is in the whole's. Their axes are the same.
    pub origin: Vec3,
}

impl Breakable {
    /// `parts` are those of the body.
    pub(super) fn new(
        (named, keys): (&Named, &Spanned<scene::Fracture>),
        parts: &[Part],
        context: Context,
        used: &mut UsedFiles,
        findings: &mut Findings,
    ) -> Breakable {
        let outer = parts.iter().find_map(|part| part.materials.first());
        let mut interior = outer.cloned().unwrap_or_else(|| Material::of_color(Vec3::repeat(1.0)));
        interior.textures.clear();
        if let Some((look, written)) =
            keys.interior.as_ref().zip(named.keys.get("fracture").and_then(|it| it.get("interior")))
        {
            interior.name = None;
            let named = Named { keys: written.clone(), ..named.clone() };
            let thickness =
                parts.iter().map(|part| part.solid.thickness()).fold(f64::MAX, f64::min);
            let look = WrittenLook::load(&named, look, context, used, findings);
            interior = look.over(&[Some(interior)], thickness, used, findings).remove(0);
        }
        let mut unused = |key: &str, origin, patterns: [FracturePattern; 2]| {
            if !patterns.contains(&keys.pattern) {
                let warning = Diagnostic::warning(origin, format!("this `pattern` has no `{key}`"));
                findings.push(warning.hint("remove it, or choose another `pattern`"));
            }
        };
        keys.center.iter().for_each(|it| {
            unused("center", it.origin, [FracturePattern::Impact, FracturePattern::Radial])
        });
        keys.axis.iter().for_each(|it| {
            unused("axis", it.origin, [FracturePattern::Splinter, FracturePattern::Radial])
        });
        Breakable { keys: keys.clone(), interior }
    }

    pub fn awaits_impact_point(&self) -> bool {
        self.keys.awaits_impact_point()
    }

    fn pattern(&self, body: &Body, context: Context, findings: &mut Findings) -> Option<Pattern> {
        let found = context.scene.impact_points.get(&body.name).copied();
        let center = self.keys.center.map(|center| *center).or(found);
        // The least moment of inertia is about the longest direction, and the greatest about the thinnest.
        let principal = (body.inertia.tensor / body.inertia.tensor.trace()).symmetric_eigen();
        let mut axis = |usual: usize| match self.keys.axis {
            None => Some(Vec3::from(principal.eigenvectors.column(usual))),
            Some(axis) => axis.try_normalize(1e-12).or_else(|| {
                findings.fail(
                    Diagnostic::error(axis.origin, "`axis` points nowhere")
                        .hint("write one such as [0, 0, 1]"),
                )
            }),
        };
        Some(match (self.keys.pattern, center) {
            (FracturePattern::Uniform, _) | (FracturePattern::Impact, None) => Pattern::Uniform,
            (FracturePattern::Impact, Some(center)) => Pattern::Crowded { center },
            (FracturePattern::Radial, _) => Pattern::Radial {
                center: center.unwrap_or(body.inertia.center),
                axis: axis(principal.eigenvalues.imax())?,
            },
            (FracturePattern::Splinter, _) => {
                Pattern::Splintered { axis: axis(principal.eigenvalues.imin())? }
            }
        })
    }

    fn refuse<T>(&self, body: &Body, why: &str, hint: &str, findings: &mut Findings) -> Option<T> {
        let text = format!("`{}` cannot be cut into shards, since {why}", body.name);
        findings.fail(Diagnostic::error(self.keys.origin, text).hint(hint))
    }

    fn cut(
        &self,
        body: &Body,
        context: Context,
        findings: &mut Findings,
    ) -> Option<(Vec<cutting::Shard>, Vec<Bond>)> {
        if matches!(body.role, Role::Drawn) {
            return self.refuse(
                body,
                "nothing can strike it",
                "write `physics: rigidbody` or `physics: collision`",
                findings,
            );
        }
        if body.parts.iter().any(|part| !part.is_matter || part.materials.is_empty()) {
            let hint = "join its meshes into one, and let that collide";
            return self.refuse(body, "it does not collide as what it draws", hint, findings);
        }
        let (pattern, mut random) = (
            self.pattern(body, context, findings)?,
            context.key.generator(&[&body.name, "/fracture"]),
        );
        match cutting::cut(
            &Vec::from_iter(body.solids()),
            self.keys.pieces as usize,
            pattern,
            &mut random,
        ) {
            Ok(cut) => Some(cut),
            Err(Uncuttable::Flat) => self.refuse(
                body,
                "it has no volume",
                "give it a thickness, as a thin `cube` has",
                findings,
            ),
            Err(Uncuttable::Open(edges)) => {
                let why = format!("its mesh is not closed: {edges} edges border a hole");
                self.refuse(
                    body,
                    &why,
                    "close it, or give its walls a thickness, as Blender's Solidify does",
                    findings,
                )
            }
        }
    }

    /// For each shard, whether it stays in place.
    fn supports(
        &self,
        body: &Body,
        shards: &[cutting::Shard],
        context: Context,
        findings: &mut Findings,
    ) -> Vec<bool> {
        let regions = &self.keys.support;
        if body.is_dynamic() {
            if let Some(region) = regions.first() {
                let error = Diagnostic::error(
                    region.origin,
                    "a rigid body moves freely, so it has no `support`",
                );
                findings.push(error.hint("write `physics: collision`, or hold it with a joint"));
            }
            return vec![false; shards.len()];
        }
        let corners = |shard: &cutting::Shard| {
            Vec::from_iter(shard.surfaces.values().flat_map(|it| it.positions.iter().copied()))
        };
        if regions.is_empty() {
            let up = body.pose.rotation.inverse() * context.scene.units.up_axis.vector();
            let corners = Vec::from_iter(shards.iter().map(corners));
            let bottom = lowest_along(&corners, up);
            if bottom.contains(&false) {
                return bottom;
            }
            // A slab that lies level is held at its rim.
            let level = (0..3).filter(|&axis| axis != up.iamax());
            let sides = level.flat_map(|axis| [-1.0, 1.0].map(|sign| Vec3::ith(axis, sign)));
            let sides = Vec::from_iter(sides.map(|side| lowest_along(&corners, side)));
            return (0..shards.len()).map(|at| sides.iter().any(|side| side[at])).collect();
        }
        let boxes = Vec::from_iter(shards.iter().map(|shard| Bounds::around(corners(shard))));
        for region in regions.iter().filter(|region| !boxes.iter().any(|it| it.meets(region))) {
            let Bounds { min, max } = body.bounds(&Pose::identity());
            let [min, max] = [min, max]
                .map(|at| <[f32; 3]>::from((at / context.scene.units.meters_per_unit).cast()));
            let hint =
                format!("from its own origin, `{}` reaches from {min:?} to {max:?}", body.name);
            findings
                .push(Diagnostic::error(region.origin, "this `support` holds no shard").hint(hint));
        }
        boxes.iter().map(|it| regions.iter().any(|region| it.meets(region))).collect()
    }
}

/// For the corners of each shard, whether they reach as far against a direction as any do.
fn lowest_along(shards: &[Vec<Vec3>], direction: Vec3) -> Vec<bool> {
    let heights = || shards.iter().flatten().map(|corner| corner.dot(&direction));
    let (low, high) = (heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max));
    let is_low = |corner: &Vec3| corner.dot(&direction) <= low + BOTTOM_SHARE * (high - low);
    shards.iter().map(|corners| corners.iter().any(is_low)).collect()
}

/// Cuts every body that can break. `None` if the model outgrows its memory.
pub(super) fn add_shards(
    model: &mut Model,
    context: Context,
    used: &UsedFiles,
    growth: &mut Growth,
    findings: &mut Findings,
) -> Option<()> {
    let written = model.bodies.len();
    for whole in 0..written {
        let body = &model.bodies[whole];
        let Some(breakable) = body.breakable.clone() else { continue };
        let Some((cut, bonds)) = breakable.cut(body, context, findings) else { continue };
        let supports = breakable.supports(body, &cut, context, findings);
        if !supports.contains(&false) {
            let text =
                format!("every shard of `{}` is in its `support`, so it cannot break", body.name);
            let warning = Diagnostic::warning(breakable.keys.origin, text);
            findings.push(warning.hint("use more `pieces`, or write a smaller `support`"));
        }
        let is_taken = |other: &&Body| {
            let number = other.name.strip_prefix(&*body.name).and_then(|it| it.strip_prefix('/'));
            number.and_then(|it| it.parse().ok()).is_some_and(|it: usize| it < cut.len())
        };
        if let Some(other) = model.bodies[..written].iter().find(is_taken) {
            let why = format!("one of them would be named `{}`, as another body is", other.name);
            breakable.refuse::<()>(body, &why, "rename that body", findings);
        }
        let density = body.inertia.mass / cut.iter().map(|shard| shard.moments.volume).sum::<f64>();
        // A ball's triangles hold a little less than the ball, and a break must change nothing.
        let masses =
            Vec::from_iter(cut.iter().map(|shard| (density * shard.moments.volume, shard.moments)));
        let inertia = Inertia::of_masses(&masses, Some(body.inertia.mass));
        let outer = body.parts.iter().flat_map(|part| &part.materials);
        let materials = Vec::from_iter(outer.chain([&breakable.interior]));
        let template = template(body, whole, context);
        let shard = |(number, (shard, is_support)): (usize, (cutting::Shard, bool))| {
            let mut made =
                shard_body(&template, shard, (density, is_support), &materials, context)?;
            (made.name, made.motion) = (
                format!("{}/{number}", body.name).into(),
                body.motion.clone().filter(|_| is_support),
            );
            made.role = if is_support { body.role } else { made.role };
            Some(made)
        };
        let Some(shards) =
            cut.into_iter().zip(supports).enumerate().map(shard).collect::<Option<Vec<Body>>>()
        else {
            breakable.refuse::<()>(
                body,
                "a shard would be too thin",
                "use fewer `pieces`",
                findings,
            );
            continue;
        };
        let first = model.bodies.len();
        model.bodies[whole].inertia = inertia;
        model.bodies.extend(shards);
        let (shards, strength) = (first..model.bodies.len(), breakable.keys.strength);
        model.fractures.push(Fracture { whole, shards, strength, density, bonds: bonds.into() });
        growth.check(model, used, breakable.keys.origin.span, findings)?;
    }
    Some(())
}

/// What all the shards of a body have in common.
fn template(body: &Body, whole: usize, context: Context) -> Body {
    let settings = &context.scene.settings;
    let (linear_damping, angular_damping, gravity_scale) = match body.role {
        Role::Dynamic(it) => (it.linear_damping, it.angular_damping, it.gravity_scale),
        _ => (settings.linear_damping, settings.angular_damping, 1.0),
    };
    let (velocity, angular_velocity) = (Vec3::zeros(), Vec3::zeros());
    Body {
        role: Role::Dynamic(super::Dynamics {
            velocity,
            angular_velocity,
            linear_damping,
            angular_damping,
            gravity_scale,
        }),
        shard: Some(Shard { whole, origin: Vec3::zeros() }),
        mount: Mount { parent: Some(whole), carrier: None },
        parent: None,
        breakable: None,
        motion: None,
        is_kinematic: None,
        is_released: false,
        is_asleep: false,
        spawn: None,
        parts: Vec::new(),
        collision: Collision::default(),
        forces: context.formulas().force_field(&body.name, &[], [&None; 3]),
        events: Events::default(),
        ..body.clone()
    }
}

/// Its origin is its centre of mass. A support keeps the whole's, so that it can share its motion.
fn shard_body(
    template: &Body,
    shard: cutting::Shard,
    (density, is_support): (f64, bool),
    materials: &[&Material],
    context: Context,
) -> Option<Body> {
    let cutting::Shard { mut moments, surfaces, mut collision } = shard;
    let origin = if is_support { Vec3::zeros() } else { moments.center };
    let materials = surfaces.keys().map(|&at| materials[at].clone()).collect();
    let surfaces = surfaces.into_values().map(|surface| surface.moved(-origin)).collect();
    let mesh = MeshAsset::validated(surfaces, context.scene.units.up_axis).ok()?;
    let solid = Solid::new(
        Primitive::Mesh(Arc::new(mesh), Approximation::Hull),
        Mat3::identity(),
        Vec3::zeros(),
    );
    collision.0.iter_mut().for_each(|(pose, _)| pose.translation -= to_engine(origin));
    moments.center -= origin;
    Some(Body {
        pose: template.pose * Pose::from(origin),
        shard: template.shard.map(|shard| Shard { origin, ..shard }),
        parts: vec![Part { name: "".into(), solid, materials, is_matter: true }],
        inertia: Inertia::of_masses(&[(density * moments.volume, moments)], None),
        collision,
        ..template.clone()
    })
}

impl Model {
    /// A shard's whole, and for any other body itself.
    pub fn whole_of(&self, body: usize) -> usize {
        self.bodies[body].shard.map_or(body, |shard| shard.whole)
    }

    /// The shards of a body. There are none unless it can break.
    pub fn shards_of(&self, body: usize) -> Range<usize> {
        let at = self.fractures.binary_search_by_key(&body, |fracture| fracture.whole);
        at.map_or(0..0, |at| self.fractures[at].shards.clone())
    }

    /// Some shards as one rigid body, in the frame of the first. One box stands for their parts.
    pub fn fragment(&self, shards: &[usize]) -> Body {
        let first = &self.bodies[shards[0]];
        let (mut pieces, mut bounds, mut masses) = (Vec::new(), Bounds::EMPTY, Vec::new());
        for body in shards.iter().map(|&at| &self.bodies[at]) {
            let offset = body.origin_in_whole() - first.origin_in_whole();
            let shift = crate::mesh::to_engine_pose(&Pose::from(offset));
            pieces.extend(
                body.collision.0.iter().map(|(pose, shape)| (shift * *pose, shape.clone())),
            );
            bounds = bounds.union(body.bounds(&Pose::from(offset)));
            masses.push(Inertia { center: body.inertia.center + offset, ..body.inertia });
        }
        let solid =
            Solid::new(Primitive::Cube, Mat3::from_diagonal(&bounds.size()), bounds.center());
        Body {
            parts: vec![Part { name: "".into(), solid, materials: Vec::new(), is_matter: true }],
            collision: Collision(pieces),
            // Nothing moves a support, and its motion is that of its own centre.
            inertia: if first.is_dynamic() { Inertia::joined(&masses) } else { first.inertia },
            ..first.clone()
        }
    }
}

impl Body {
    /// Zero unless it is a shard.
    pub fn origin_in_whole(&self) -> Vec3 {
        self.shard.map_or(Vec3::zeros(), |shard| shard.origin)
    }

    /// Its centre of mass in the frame of its whole, or in its own unless it is a shard.
    pub fn center_in_whole(&self) -> Vec3 {
        self.origin_in_whole() + self.inertia.center
    }
}
