//! One thing of a stage as a body. What the stage says becomes the keys of a geometry, so that
//! overrides are read and checked as any geometry's keys are.

use std::sync::Arc;

use serde_json::json;

use super::{PlacedStage, prim_name};
use crate::asset::usd::{self, Spread, StageShape, Thing};
use crate::diag::Diagnostic;
use crate::math::{Mat3, Mat4, Pose, Vec3, pose_of, signed_like, split};
use crate::mesh::{Approximation, Primitive};
use crate::model::shape::{Piece, Sizer, mesh_primitive};
use crate::model::{Body, Built, Compiler, Filter, Inertia, Motion};
use crate::random::hash_text;
use crate::scene::{self, Geometry, Named, Physics, Track, Transform, Trs};
use crate::yaml::Node;

/// In kg/m³, for a collider that has neither a mass nor a density.
const USUAL_DENSITY: f64 = 1000.0;

/// A prim's motion as the scene sees it, with no change of scale.
pub(super) fn poses(
    placed: &PlacedStage,
    motion: &usd::Motion,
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
        let own = pose_of(world);
        Pose { rotation: own.rotation * self.upright.inverse(), ..own }
    }
}

impl Compiler<'_> {
    /// The body, and its pose before any override. `None` after a mistake, or if it has no shape.
    pub(super) fn stage_body(
        &mut self,
        stage: &Named,
        placed: &PlacedStage,
        thing: &Thing,
        name: &Arc<str>,
        overrides: &[&Node],
    ) -> Option<(Body, Pose)> {
        if thing.shapes.is_empty() {
            let warning = Diagnostic::warning(
                stage.place_of(&["path", "usd_path"]),
                format!("`{}` is left out, since it has no shape", thing.path),
            );
            return self.findings.fail(warning.hint("give the rigid body a collider"));
        }
        let named = Named {
            name: name.clone(),
            keys: self.keys(placed, thing, overrides),
            ..stage.clone()
        };
        let geometry = scene::read_geometry(
            &named.keys,
            &self.scene.units,
            self.scene.dialect,
            self.findings,
        )?;
        let physics = geometry.physics.map(|physics| *physics);
        self.check_idle_keys(&geometry, physics);
        let authored = placed.pose(&(placed.map * thing.world));
        let is_moved = named.keys.get("transform_operators").is_some();
        let start = if is_moved {
            geometry.placing.trs()
        } else {
            Trs { pose: authored, ..Trs::identity() }
        };
        let mut motion = self
            .body_motion(&geometry, physics)
            .map_err(|error| self.findings.push(*error))
            .ok()?;
        let mut start = motion.as_ref().map_or(start, |motion| motion.at(0.0));
        if motion.is_none()
            && !thing.motion.is_empty()
            && !is_moved
            && matches!(physics, None | Some(Physics::Kinematic))
        {
            let sampled = poses(placed, &thing.motion, |world| placed.pose(world));
            // Its samples may begin before the stage does, and have come round to the other sign.
            start.pose.rotation = signed_like(start.pose.rotation, &sampled.at(0.0).pose.rotation);
            motion = Some(sampled);
        }
        self.check_position(&named, &start)?;
        let (sizer, to_body) = (
            Sizer::new(&named, self.scene, self.files, start.scale),
            authored.inverse().to_homogeneous() * placed.map,
        );
        let pieces: Built<Vec<Vec<Piece>>> = thing
            .shapes
            .iter()
            .map(|shape| pieces(shape, &to_body, &sizer, &geometry, thing))
            .collect();
        let pieces = pieces.map_err(|error| self.findings.push(*error)).ok()?.concat();
        let mut body = self.body(&named, &geometry, physics, name.clone(), start, pieces)?;
        let group = |path: &String| hash_text(&[&placed.prefix, path]);
        body.filter = Filter {
            groups: thing.filter.groups.iter().map(group).collect(),
            avoids: thing.filter.avoids.iter().map(group).collect(),
        };
        body.motion = motion;
        if geometry.density.origin.is_default() {
            body.inertia = inertia(placed, thing, &body, geometry.mass.map(|mass| *mass), &to_body);
        }
        Some((body, authored))
    }

    /// What the stage says, in the scene's units, under the overrides.
    fn keys(&mut self, placed: &PlacedStage, thing: &Thing, overrides: &[&Node]) -> Node {
        let mut colliders =
            thing.shapes.iter().filter_map(|shape| shape.collider.as_ref()).peekable();
        let physics = match &thing.body {
            Some(body) if body.is_enabled && !body.is_kinematic => json!("rigidbody"),
            _ if colliders.peek().is_none() => json!("None"),
            _ if thing.motion.is_empty()
                && !thing.body.as_ref().is_some_and(|body| body.is_kinematic) =>
            {
                json!("collision")
            }
            _ => json!("kinematic"),
        };
        let mut keys =
            json!({ "subtype": "cube", "label": prim_name(&thing.path), "physics": physics });
        if let Some([friction, restitution]) = colliders.find_map(|collider| collider.material) {
            (keys["friction"], keys["restitution"]) = (friction.into(), restitution.into());
        }
        if let Some(body) = &thing.body {
            let velocity =
                placed.map.transform_vector(&body.velocity) / self.scene.units.meters_per_unit;
            keys["initial_velocity"] = json!(velocity.as_slice());
            keys["initial_angular_velocity"] =
                json!((pose_of(&placed.map).rotation * body.angular_velocity).as_slice());
            let is_replaced = overrides.iter().any(|own| own.get("density").is_some());
            body.mass
                .into_iter()
                .filter(|_| !is_replaced)
                .for_each(|mass| keys["mass"] = mass.into());
        }
        let mut keys = Node::from_json(&keys);
        for own in overrides {
            if !own.is_map() && !own.is_invalid() {
                let error = Diagnostic::error(
                    own.origin,
                    format!("expected a mapping of keys, found {}", own.describe()),
                );
                self.findings.push(error.hint("write it as in `{mass: 2}`"));
            }
            for entry in own.entries() {
                if scene::is_shape_key(&entry.key) || &*entry.key == "placement" {
                    let error = Diagnostic::error(
                        entry.span,
                        format!("`{}` cannot be set on a body of a stage", entry.key),
                    );
                    self.findings
                        .push(error.hint("move, turn and scale it with `transform_operators`"));
                } else {
                    keys = Node::map(
                        keys.without(&entry.key).entries().iter().chain([entry]).cloned(),
                        own.origin,
                    );
                }
            }
        }
        keys
    }
}

/// The piece that is drawn, and after it the one that collides if that is another.
fn pieces(
    shape: &StageShape,
    to_body: &Mat4,
    sizer: &Sizer,
    geometry: &Geometry,
    thing: &Thing,
) -> Built<Vec<Piece>> {
    let solid = |primitive: Primitive, within: Mat4| {
        let (linear, offset) = split(&(to_body * shape.world * within));
        let part = Trs { pose: Pose::translation(offset.x, offset.y, offset.z), ..Trs::identity() };
        sizer.solid(primitive, linear, &part)
    };
    let has_colliders = thing.shapes.iter().any(|shape| shape.collider.is_some());
    // An override that gives physics to what had none makes its shapes collide.
    let collides = shape.collider.is_some()
        || (!has_colliders && geometry.physics.is_some_and(|own| !own.origin.is_default()));
    let drawn = |primitive| {
        let piece = Piece::new(&shape.name, solid(primitive, Mat4::identity())?, None);
        Built::Ok(Piece {
            finishes: shape.finishes.clone(),
            is_drawn: shape.is_visible,
            collides,
            ..piece
        })
    };
    let (Primitive::Mesh(mesh, _), true) = (&shape.primitive, collides) else {
        return Ok(vec![drawn(shape.primitive.clone())?]);
    };
    let is_static = geometry.physics.is_some_and(|physics| *physics == Physics::Collision)
        && thing.shapes.len() == 1;
    let bounds = mesh.welded.bounds();
    let (stand_in, size) =
        match shape.collider.as_ref().map_or("none", |collider| &collider.approximation) {
            "boundingCube" => {
                (Primitive::Cube, bounds.size().map(|side| side.max(1e-3 * bounds.size().max())))
            }
            "boundingSphere" => {
                let reach =
                    mesh.welded.positions.iter().map(|point| (point - bounds.center()).norm());
                (Primitive::Sphere, Vec3::repeat(reach.fold(0.0, f64::max)))
            }
            "convexHull" if !geometry.concave => return Ok(vec![drawn(shape.primitive.clone())?]),
            "none" | "meshSimplification" | "sdf" if is_static => {
                return Ok(vec![drawn(mesh_primitive(mesh, Approximation::Exact))?]);
            }
            _ => return Ok(vec![drawn(mesh_primitive(mesh, Approximation::Pieces))?]),
        };
    let within = Mat4::new_translation(&bounds.center()) * Mat4::new_nonuniform_scaling(&size);
    let hidden =
        Piece { is_drawn: false, ..Piece::new(&shape.name, solid(stand_in, within)?, None) };
    Ok(vec![Piece { collides: false, ..drawn(shape.primitive.clone())? }, hidden])
}

/// A body's mass wins over those of its colliders, and a mass over a density.
fn inertia(
    placed: &PlacedStage,
    thing: &Thing,
    body: &Body,
    mass: Option<f64>,
    to_body: &Mat4,
) -> Inertia {
    let colliders = thing
        .shapes
        .iter()
        .filter_map(|shape| shape.collider.as_ref())
        .map(Some)
        .chain(std::iter::repeat(None));
    let center = |own: &Spread| {
        Some((to_body * own.world).transform_point(&own.center_of_mass?.into()).coords)
    };
    let tensor = |own: &Spread| {
        let (moments, axes) = own.inertia?;
        let axes = (pose_of(&(to_body * own.world)).rotation * axes).to_rotation_matrix();
        Some(axes * Mat3::from_diagonal(&(moments * placed.meters().powi(2))) * axes.transpose())
    };
    let weighed = body.matter().zip(colliders).map(|(part, collider)| {
        let mut moments = part.solid.moments();
        let density = collider
            .and_then(|own| own.density)
            .map(|own| own / placed.stage.meters_per_unit.powi(3));
        let mass = collider
            .and_then(|own| own.mass)
            .unwrap_or(density.unwrap_or(USUAL_DENSITY) * moments.volume);
        moments.center = collider.and_then(|own| center(&own.spread)).unwrap_or(moments.center);
        if let Some(tensor) = collider.and_then(|own| tensor(&own.spread)) {
            moments.spread = (Mat3::identity() * tensor.trace() / 2.0 - tensor) / mass;
        }
        (mass, moments)
    });
    let mut inertia = Inertia::of_masses(&weighed.collect::<Vec<_>>(), mass);
    let Some(authored) = &thing.body else { return inertia };
    inertia.center = center(&authored.spread).unwrap_or(inertia.center);
    if let Some(tensor) = tensor(&authored.spread) {
        inertia.tensor = tensor * authored.mass.map_or(1.0, |authored| inertia.mass / authored);
    }
    inertia
}
