//! One body of a stage as a body of the model.

use super::{PlacedStage, properties};
use crate::asset::imported::{self, Geometry, MassDistribution, MeshInstance, TransformSamples};
use crate::diag::{Diagnostic, Findings};
use crate::math::{Mat3, Mat4, Pose, Vec3, pose_of, signed_like, split};
use crate::mesh::{Approximation, Primitive};
use crate::model::body::BodySource;
use crate::model::shape::{Piece, Sizer, mesh_primitive};
use crate::model::{Body, Built, Context, Filter, Inertia, Motion, UsedFiles, body};
use crate::random::hash_text;
use crate::scene::{BodyProperties, Named, Physics, Track, Transform, Trs};

/// In kg/m³, for a collider that has neither a mass nor a density.
const USUAL_DENSITY: f64 = 1000.0;

/// A prim's motion as the scene sees it, with no change of scale.
pub(super) fn poses(
    placed: &PlacedStage,
    motion: &TransformSamples,
    turn: impl Fn(&Mat4) -> Pose,
) -> Motion {
    let key = |(time, world): &(f64, Mat4)| {
        (*time, Transform::Matrix(Trs { pose: turn(&(placed.map * world)), ..Trs::identity() }))
    };
    Motion(vec![Track::linear(motion.iter().map(key).collect())])
}

impl PlacedStage {
    /// The pose of a prim, with its own axes converted too, so that an unturned body stays unturned.
    fn pose(&self, world: &Mat4) -> Pose {
        let pose = pose_of(world);
        Pose { rotation: pose.rotation * self.upright.inverse(), ..pose }
    }
}

/// The body, and its pose before any override. `None` after a mistake.
pub(super) fn compile(
    named: &Named,
    placed: &PlacedStage,
    source: &imported::Body,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<(Body, Pose)> {
    let properties = properties::of_body(named, placed, source, context.scene, findings)?;
    let (node, samples) =
        (&placed.stage.nodes[source.node], placed.stage.world_samples(source.node));
    let physics = properties.physics.map(|physics| *physics);
    body::check_unused_keys(&properties, physics, findings);
    let authored = placed.pose(&(placed.map * node.world));
    let is_moved = named.keys.get("transform_operators").is_some();
    let start =
        if is_moved { properties.placing.trs() } else { Trs { pose: authored, ..Trs::identity() } };
    let mut motion = body::animation(&properties, physics, false, &context.clock, findings)
        .map_err(|error| findings.push(*error))
        .ok()?;
    let mut start = motion.as_ref().map_or(start, |motion| motion.at(0.0));
    if motion.is_none()
        && !samples.is_empty()
        && !is_moved
        && matches!(physics, None | Some(Physics::Kinematic))
    {
        let sampled = poses(placed, &samples, |world| placed.pose(world));
        // Its samples may begin before the stage does, and have come round to the other sign.
        start.pose.rotation = signed_like(start.pose.rotation, &sampled.at(0.0).pose.rotation);
        motion = Some(sampled);
    }
    body::check_position(named, &start, findings)?;
    let (sizer, to_body) = (
        Sizer::new(named, context.scene, context.files, start.scale),
        authored.inverse().to_homogeneous() * placed.map,
    );
    let pieces: Built<Vec<Vec<Piece>>> = (placed.instances(source).iter())
        .map(|shape| pieces(placed, source, shape, &to_body, &sizer, &properties))
        .collect();
    let pieces = pieces.map_err(|error| findings.push(*error)).ok()?.concat();
    let mut body = body::build(
        BodySource { named, properties: &properties, class: &node.name, physics },
        named.name.clone(),
        start,
        pieces,
        context,
        used,
        findings,
    )?;
    let group = |path: &String| hash_text(&[&placed.prefix, path]);
    body.filter = Filter {
        groups: source.filter.groups.iter().map(group).collect(),
        avoids: source.filter.avoids.iter().map(group).collect(),
    };
    body.motion = motion;
    if properties.density.origin.is_default() {
        body.inertia = inertia(placed, source, &body, properties.mass.map(|mass| *mass), &to_body);
    }
    Some((body, authored))
}

/// The piece that is drawn, and after it the one that collides if that is another.
fn pieces(
    placed: &PlacedStage,
    source: &imported::Body,
    shape: &MeshInstance,
    to_body: &Mat4,
    sizer: &Sizer,
    properties: &BodyProperties,
) -> Built<Vec<Piece>> {
    let node = &placed.stage.nodes[shape.node];
    let (primitive, world) = match &shape.geometry {
        Geometry::Basic(primitive, size) => (primitive.clone(), node.world * size.to_homogeneous()),
        Geometry::Mesh(at) => {
            let up = placed.stage.units.unwrap_or_default().up;
            let mesh = placed.stage.meshes[*at].asset(up).map_err(|why| {
                let text = format!("the mesh of `{}` cannot be used: {why}", node.name);
                Box::new(Diagnostic::error(sizer.origin, text).hint("mend the mesh"))
            })?;
            (Primitive::Mesh(mesh, Approximation::Hull), node.world)
        }
    };
    let solid = |primitive: Primitive, within: Mat4| {
        let (linear, offset) = split(&(to_body * world * within));
        let part = Trs { pose: Pose::translation(offset.x, offset.y, offset.z), ..Trs::identity() };
        sizer.solid(primitive, linear, &part)
    };
    let has_colliders = placed.colliders(source).next().is_some();
    // An override that gives physics to what had none makes its shapes collide.
    let collides = shape.collider.is_some()
        || (!has_colliders
            && properties.physics.is_some_and(|physics| !physics.origin.is_default()));
    let drawn = |primitive| {
        let piece = Piece::new(&node.name, solid(primitive, Mat4::identity())?, None);
        Built::Ok(Piece {
            imported_materials: placed.stage.materials_of(shape),
            is_drawn: shape.is_visible,
            collides,
            ..piece
        })
    };
    let (Primitive::Mesh(mesh, _), true) = (&primitive, collides) else {
        return Ok(vec![drawn(primitive.clone())?]);
    };
    let is_static = properties.physics.is_some_and(|physics| *physics == Physics::Collision)
        && source.instances.len() == 1;
    let bounds = mesh.welded.bounds();
    let (proxy, size) =
        match shape.collider.as_ref().map_or("none", |collider| &collider.approximation) {
            "boundingCube" => {
                (Primitive::Cube, bounds.size().map(|side| side.max(1e-3 * bounds.size().max())))
            }
            "boundingSphere" => {
                let reach =
                    mesh.welded.positions.iter().map(|point| (point - bounds.center()).norm());
                (Primitive::Sphere, Vec3::repeat(reach.fold(0.0, f64::max)))
            }
            "convexHull" if !properties.concave => return Ok(vec![drawn(primitive.clone())?]),
            "none" | "meshSimplification" | "sdf" if is_static => {
                return Ok(vec![drawn(mesh_primitive(mesh, Approximation::Exact))?]);
            }
            _ => return Ok(vec![drawn(mesh_primitive(mesh, Approximation::Pieces))?]),
        };
    let within = Mat4::new_translation(&bounds.center()) * Mat4::new_nonuniform_scaling(&size);
    let hidden = Piece { is_drawn: false, ..Piece::new(&node.name, solid(proxy, within)?, None) };
    Ok(vec![Piece { collides: false, ..drawn(primitive.clone())? }, hidden])
}

/// A body's mass wins over those of its colliders, and a mass over a density.
fn inertia(
    placed: &PlacedStage,
    source: &imported::Body,
    body: &Body,
    mass: Option<f64>,
    to_body: &Mat4,
) -> Inertia {
    let colliders = placed.colliders(source).map(Some).chain(std::iter::repeat(None));
    let center = |distribution: &MassDistribution| {
        Some(
            (to_body * distribution.world)
                .transform_point(&distribution.center_of_mass?.into())
                .coords,
        )
    };
    let tensor = |distribution: &MassDistribution| {
        let (moments, axes) = distribution.inertia?;
        let axes = (pose_of(&(to_body * distribution.world)).rotation * axes).to_rotation_matrix();
        Some(axes * Mat3::from_diagonal(&(moments * placed.meters().powi(2))) * axes.transpose())
    };
    let weighed = body.matter().zip(colliders).map(|(part, collider)| {
        let mut moments = part.solid.moments();
        let density = collider
            .and_then(|collider| collider.density)
            .map(|density| density / placed.units.meters_per_unit.powi(3));
        let mass = collider
            .and_then(|collider| collider.mass)
            .unwrap_or(density.unwrap_or(USUAL_DENSITY) * moments.volume);
        moments.center =
            collider.and_then(|collider| center(&collider.distribution)).unwrap_or(moments.center);
        if let Some(tensor) = collider.and_then(|collider| tensor(&collider.distribution)) {
            moments.spread = (Mat3::identity() * tensor.trace() / 2.0 - tensor) / mass;
        }
        (mass, moments)
    });
    let mut inertia = Inertia::of_masses(&weighed.collect::<Vec<_>>(), mass);
    let Some(authored) = &source.rigid_body else { return inertia };
    inertia.center = center(&authored.distribution).unwrap_or(inertia.center);
    if let Some(tensor) = tensor(&authored.distribution) {
        inertia.tensor = tensor * authored.mass.map_or(1.0, |authored| inertia.mass / authored);
    }
    inertia
}
