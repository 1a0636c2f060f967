//! What the time samples of a stage do to a body: its motion, its visibility, and when it is kinematic.

use super::PlacedStage;
use crate::asset::imported::{self, MeshInstance, TransformSamples};
use crate::diag::{Diagnostic, Findings};
use crate::math::{Mat3, Mat4, Vec3, split};
use crate::model::Motion;
use crate::scene::{Named, Physics, Track, Transform, Trs};

/// A change of scale or shape below this share is rounding. [`Motion::changes_scale`] has the same.
const SCALE_TOLERANCE: f64 = 1e-3;

/// The motion that `trs` makes of a prim's world transforms as the scene sees them.
pub(super) fn track(
    placed: &PlacedStage,
    samples: &TransformSamples,
    mut trs: impl FnMut(&Mat4) -> Trs,
) -> Motion {
    let key = |(time, world): &(f64, Mat4)| (*time, Transform::Matrix(trs(&(placed.map * world))));
    Motion(vec![Track::linear(samples.iter().map(key).collect())])
}

/// `None` if it has no samples, or does not follow them. Its scale is relative to its shapes' size.
pub(super) fn motion(
    named: &Named,
    placed: &PlacedStage,
    source: &imported::Body,
    physics: Option<Physics>,
    findings: &mut Findings,
) -> Option<Motion> {
    let samples = Some(placed.stage.world_samples(source.node)).filter(|all| !all.is_empty())?;
    if matches!(physics, Some(Physics::Rigidbody | Physics::Collision))
        && kinematic_switches(source, named).is_none()
        && named.keys.get("release").is_none()
    {
        if named.keys.get("physics").is_none() {
            let hint = "set `physics:kinematicEnabled` if it should follow them";
            let text = format!(
                "`{}` moves freely, so its time samples only say where it starts",
                named.name
            );
            findings.push(Diagnostic::warning(named.span, text).hint(hint));
        }
        return None;
    }
    let collides = physics.is_some() && placed.colliders(source).next().is_some();
    let sized = placed.stage.sized_world(source.node);
    Some(motion_along(named, placed, (&samples, &sized), collides, findings))
}

/// The motion of a body through `samples`, when its shapes have their size under the transform `sized`.
pub(super) fn motion_along(
    named: &Named,
    placed: &PlacedStage,
    (samples, sized): (&TransformSamples, &Mat4),
    collides: bool,
    findings: &mut Findings,
) -> Motion {
    let mut warn = |what: &str, hint: &str| {
        let text = format!("`{}` {what}", named.name);
        findings.push(Diagnostic::warning(named.span, text).hint(hint));
    };
    let stretch = |world: &Mat4| split(&(placed.pose(world).inverse().to_homogeneous() * world)).0;
    let sized = stretch(&(placed.map * sized));
    let (to_unit, mut is_sheared) = (sized.try_inverse().unwrap_or_default(), false);
    let motion = track(placed, samples, |world| {
        let change = stretch(world) * to_unit;
        let scale: Vec3 = change.diagonal();
        is_sheared |= (change - Mat3::from_diagonal(&scale)).amax() > SCALE_TOLERANCE;
        Trs { pose: placed.pose(world), scale }
    });
    if is_sheared {
        warn("is drawn without the shear that its samples give it", "scale it after it is turned");
    }
    if motion.changes_scale() && collides {
        let hint = "a collider cannot change its size: move it instead";
        warn("is drawn at the scale that its samples give, and collides at one size", hint);
    }
    motion
}

/// `None` if it never switches, or an override says what it is.
pub(super) fn kinematic_switches(source: &imported::Body, named: &Named) -> Option<Track<bool>> {
    let switches = &source.rigid_body.as_ref()?.kinematic_switches;
    (source.is_dynamic() && !switches.is_empty() && named.keys.get("physics").is_none())
        .then(|| Track::linear(switches.clone()))
}

/// `None` unless all the shapes that are ever drawn come and go together.
pub(super) fn visibility(
    named: &Named,
    shapes: &[MeshInstance],
    findings: &mut Findings,
) -> Option<Track<bool>> {
    let changes = shapes.iter().map(|shape| &shape.visibility).find(|all| !all.is_empty())?;
    let mut drawn = shapes.iter().filter(|shape| shape.is_visible || !shape.visibility.is_empty());
    if drawn.all(|shape| shape.visibility == *changes) {
        return Some(Track::linear(changes.clone()));
    }
    let text = format!("the shapes of `{}` keep the visibility that they start with", named.name);
    findings.fail(Diagnostic::warning(named.span, text).hint("show or hide the whole body"))
}
