//! Mistakes in a rigid body that take more than one of its values to see.

use super::Part;
use crate::diag::{Diagnostic, Findings, Origin, Severity, Spanned};
use crate::math::Vec3;
use crate::mesh::{Primitive, Soundness};
use crate::model::shape::SIZES;
use crate::scene::{BodyProperties, Named, Physics, Settings, Trs};

pub(super) fn check_soundness(
    named: &Named,
    name: &str,
    part: &Part,
    has_mass: bool,
    findings: &mut Findings,
) {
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
    let keys = ["path", "usd_path"];
    let about = |text| Diagnostic::new(severity, named.place_of(&keys), text);
    let diagnostic = match keys.iter().find_map(|key| named.keys.get(key)?.text()) {
        Some(file) => about(format!("the mesh `{file}` of `{name}` {fault}: {remedy}")).about(file),
        None => about(format!("the mesh of `{name}` {fault}: {remedy}")),
    };
    findings.push(diagnostic.hint("mend the mesh, or give it a `mass`"));
}

pub(in crate::model) fn check_position(
    named: &Named,
    start: &Trs,
    findings: &mut Findings,
) -> Option<()> {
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
    findings
        .fail(Diagnostic::error(named.span, text).hint("check `translate` and `meters_per_unit`"))
}

pub(super) fn check_release(time: Spanned<f64>, settings: &Settings, findings: &mut Findings) {
    let end = *settings.simulation_time;
    if time.is_finite() && *time > end {
        let text = format!("this release is after the clip ends at {end} s");
        let hint = "lengthen `simulation_time`, or write `release: event`";
        findings.push(Diagnostic::warning(time.origin, text).hint(hint));
    }
}

/// Warns of keys that this kind of body has no use for.
pub(in crate::model) fn check_unused_keys(
    geometry: &BodyProperties,
    physics: Option<Physics>,
    findings: &mut Findings,
) {
    fn written<T>(value: Option<Spanned<T>>) -> Option<Origin> {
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
        ("aero", geometry.aero.as_ref().map(|aero| aero.origin)),
        ("gravity_scale", written(Some(geometry.gravity_scale))),
        ("release", written(geometry.release)),
        ("asleep", written(Some(geometry.asleep).filter(|asleep| **asleep))),
    ];
    let of_matter = [
        ("mass", written(geometry.mass)),
        ("density", written(Some(geometry.density))),
        ("friction", written(geometry.friction)),
        ("rolling_friction", written(geometry.rolling_friction)),
        ("spinning_friction", written(geometry.spinning_friction)),
        ("restitution", written(geometry.restitution)),
    ];
    let unused = (of_motion.iter().filter(|_| physics != Some(Physics::Rigidbody)))
        .chain(of_matter.iter().filter(|_| physics.is_none()));
    for (key, origin) in unused.filter_map(|&(key, origin)| Some((key, origin?))) {
        let text = format!("`{key}` has no effect, since this is not a rigid body");
        findings.push(Diagnostic::warning(origin, text).hint("write `physics: rigidbody`"));
    }
    let start = moves.map(|part| part.origin).or(written(spin)).or(written(geometry.release));
    if let Some(origin) = start.filter(|_| *geometry.asleep && physics == Some(Physics::Rigidbody))
    {
        let error = Diagnostic::error(
            origin,
            "a body that is `asleep` has no starting velocity and no `release`",
        );
        findings.push(error.hint("remove one of the two"));
    }
    if let (Some(mass), Some(density), Some(_)) = (of_matter[0].1, of_matter[1].1, physics) {
        let warning = Diagnostic::warning(density, "`density` has no effect beside `mass`");
        findings.push(warning.related(mass.span, "this one is used").hint("keep one of the two"));
    }
}
