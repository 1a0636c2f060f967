//! The properties of a body of a stage: what the scene's `overrides` say, and else what the stage does.

use super::PlacedStage;
use crate::asset::imported::Body;
use crate::diag::{Diagnostic, Findings, Origin, Spanned};
use crate::expr::formula::Formula;
use crate::math::{Vec3, pose_of};
use crate::property::Range;
use crate::scene::{self, BodyProperties, MASSES, Named, Physics, Scene};

/// A value of the stage, which is written nowhere in the scene.
pub(super) fn authored<T>(value: T) -> Spanned<T> {
    Spanned { value, origin: Origin::DEFAULT }
}

/// The keys of `named` are the body's overrides. `None` after a mistake.
pub(super) fn of_body(
    named: &Named,
    placed: &PlacedStage,
    body: &Body,
    scene: &Scene,
    findings: &mut Findings,
) -> Option<BodyProperties> {
    let mut properties = scene::read_overrides(&named.keys, scene, findings)?;
    let is_unset = |key: &str| named.keys.get(key).is_none();
    if is_unset("physics") {
        properties.physics = physics(placed, body).map(authored);
    }
    if let Some([friction, restitution]) = placed.colliders(body).find_map(|shape| shape.material) {
        if placed.colliders(body).any(|shape| shape.material != Some([friction, restitution])) {
            let text = format!("all colliders of `{}` have its first physics material", named.name);
            let hint = "bind one material to the whole body, or join several bodies";
            findings.push(Diagnostic::warning(named.span, text).hint(hint));
        }
        if is_unset("friction") {
            properties.friction = Some(authored(friction));
        }
        if is_unset("restitution") {
            properties.restitution = Some(authored(restitution));
        }
    }
    let Some(rigid_body) = &body.rigid_body else { return Some(properties) };
    if is_unset("gravity_scale") && !super::writes_gravity(scene) {
        properties.gravity_scale = authored(body.gravity_scale);
    }
    let mut checked = |key: &str, is_in_range: bool| {
        if is_in_range {
            return Some(());
        }
        let text = format!("the stage gives `{}` a `{key}` that is out of range", named.name);
        let hint = "mend the stage, or set that key under `overrides`";
        findings.fail(Diagnostic::error(named.span, text).hint(hint))
    };
    let is_bounded = |vector: Vec3| vector.iter().all(|part| part.abs() <= Range::LARGEST);
    if is_unset("initial_velocity") {
        let velocity =
            placed.map.transform_vector(&rigid_body.velocity) / scene.units.meters_per_unit;
        checked("initial_velocity", is_bounded(velocity))?;
        properties.initial_velocity =
            [0, 1, 2].map(|axis| authored(Formula::constant(velocity[axis])));
    }
    if is_unset("initial_angular_velocity") {
        let spin = pose_of(&placed.map).rotation * rigid_body.angular_velocity;
        checked("initial_angular_velocity", is_bounded(spin))?;
        properties.initial_angular_velocity = authored(spin);
    }
    if let Some(mass) = rigid_body.mass.filter(|_| is_unset("mass") && is_unset("density")) {
        checked("mass", MASSES.holds(mass))?;
        properties.mass = Some(authored(mass));
    }
    Some(properties)
}

fn physics(placed: &PlacedStage, body: &Body) -> Option<Physics> {
    let is_kinematic = body.rigid_body.as_ref().is_some_and(|rigid_body| rigid_body.is_kinematic);
    let moves = is_kinematic || !placed.stage.world_samples(body.node).is_empty();
    if body.is_dynamic() {
        Some(Physics::Rigidbody)
    } else if placed.colliders(body).next().is_none() {
        (moves && body.is_joined).then_some(Physics::Kinematic)
    } else if moves {
        Some(Physics::Kinematic)
    } else {
        Some(Physics::Collision)
    }
}
