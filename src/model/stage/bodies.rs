//! One body of a stage as a body of the model.

use super::{PlacedStage, mass, properties, samples};
use crate::asset::imported::{self, Geometry, MeshInstance};
use crate::diag::{Diagnostic, Findings};
use crate::math::{Mat3, Mat4, Pose, Vec3, pose_of, signed_like, split};
use crate::mesh::{Approximation, Primitive};
use crate::model::body::BodySource;
use crate::model::shape::{Piece, Sizer, mesh_primitive};
use crate::model::{Body, Built, Context, Filter, Motion, UsedFiles, body};
use crate::random::hash_text;
use crate::scene::{BodyProperties, Named, Physics, Trs};

impl PlacedStage {
    /// The pose of a prim, with its own axes converted too, so that an unturned body stays unturned.
    pub(super) fn pose(&self, world: &Mat4) -> Pose {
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
    let node = &placed.stage.nodes[source.node];
    let physics = properties.physics.map(|physics| *physics);
    body::check_unused_keys(&properties, physics, findings);
    let authored = placed.pose(&(placed.map * placed.stage.sized_world(source.node)));
    let is_moved = named.keys.get("transform_operators").is_some();
    let start =
        if is_moved { properties.placing.trs() } else { Trs { pose: authored, ..Trs::identity() } };
    let mut motion = body::animation(&properties, physics, false, &context.clock, findings)
        .map_err(|error| findings.push(*error))
        .ok()?;
    let mut start = motion.as_ref().map_or(start, |motion| motion.at(0.0));
    let is_kinematic = samples::kinematic_switches(source, named);
    let follows_its_stage = motion.is_none() && !is_moved;
    if follows_its_stage
        && let Some(sampled) = samples::motion(named, placed, source, physics, findings)
    {
        start.pose = placed.pose(&(placed.map * node.world));
        // Its samples may begin before the stage does, and have come round to the other sign.
        start.pose.rotation = signed_like(start.pose.rotation, &sampled.at(0.0).pose.rotation);
        motion = Some(sampled);
    }
    body::check_position(named, &start, findings)?;
    let (sizer, to_body) = (
        Sizer::new(named, context.scene, context.files, start.scale),
        authored.inverse().to_homogeneous() * placed.map,
    );
    let is_visible = samples::visibility(named, placed.instances(source), findings);
    let of_shape = |shape: &MeshInstance| {
        let is_drawn = shape.is_visible || is_visible.is_some() && !shape.visibility.is_empty();
        pieces(placed, source, (shape, is_drawn), &to_body, &sizer, &properties)
    };
    let pieces: Built<Vec<Vec<Piece>>> = match placed.instances(source) {
        [] => stand_in(&sizer).map(|piece| vec![vec![piece]]),
        shapes => shapes.iter().map(of_shape).collect(),
    };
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
    let held = || is_kinematic.as_ref().map(|_| Motion::still(start.pose));
    (body.motion, body.follows_its_stage) =
        (motion.or_else(held).or(body.motion), follows_its_stage);
    (body.is_kinematic, body.is_visible) = (body.is_kinematic.or(is_kinematic), is_visible);
    if properties.density.origin.is_default() {
        body.inertia =
            mass::inertia(placed, source, &body, properties.mass.map(|mass| *mass), &to_body);
    }
    Some((body, authored))
}

/// What gives a body with no shape its inertia. It is neither drawn nor touched.
pub(super) fn stand_in(sizer: &Sizer) -> Built<Piece> {
    let size = Mat3::identity() * mass::SHAPELESS_RADIUS;
    let ball = sizer.solid(Primitive::Sphere, size, &Trs::identity())?;
    Ok(Piece { is_drawn: false, collides: false, ..Piece::new("", ball, None) })
}

/// The piece that is drawn, and after it the one that collides if that is another.
fn pieces(
    placed: &PlacedStage,
    source: &imported::Body,
    (shape, is_drawn): (&MeshInstance, bool),
    to_body: &Mat4,
    sizer: &Sizer,
    properties: &BodyProperties,
) -> Built<Vec<Piece>> {
    let (node, world) = (&placed.stage.nodes[shape.node], placed.stage.sized_world(shape.node));
    let (primitive, world) = match &shape.geometry {
        Geometry::Basic(primitive, size) => (primitive.clone(), world * size.to_homogeneous()),
        Geometry::Mesh(at) => {
            let up = placed.stage.units.unwrap_or_default().up;
            let mesh = placed.stage.meshes[*at].asset(up).map_err(|why| {
                let text = format!("the mesh of `{}` cannot be used: {why}", node.name);
                Box::new(Diagnostic::error(sizer.origin, text).hint("mend the mesh"))
            })?;
            (Primitive::Mesh(mesh, Approximation::Hull), world)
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
            is_drawn,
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
