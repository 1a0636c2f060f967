//! Winds, and the check that something feels them.

use super::{Context, Model};
use crate::diag::{Diagnostic, Findings};
use crate::expr::formula::Tape;
use crate::math::Vec3;
use crate::random::uniform_at;
use crate::scene::{self, Mutable, Named, Track};

#[derive(Clone, Debug)]
pub struct Wind {
    /// Three results, in m/s.
    pub velocity: Tape,
    pub track: Track<Vec3>,
    pub turbulence: f64,
    pub turbulence_scale: f64,
    /// Where in the noise each axis of this wind's gusts lies, which is what seeds them.
    pub gust_origins: [Vec3; 3],
}

pub(super) fn compile(
    named: &Named,
    wind: &scene::Wind,
    model: &Model,
    context: Context,
    findings: &mut Findings,
) -> Wind {
    let scene::Wind { velocity, turbulence, turbulence_scale, animation } = wind;
    let feels_air = |other: &Named| match &other.mutable {
        Mutable::SoftBody(soft) => soft.aero.is_some(),
        Mutable::Geometry(geometry) => geometry.aero.is_some(),
        Mutable::Particles(particles) => particles.aero.is_some(),
        _ => false,
    };
    // A body that did not compile is only in the scene, and one of a stage only in the model.
    let is_felt = context.scene.mutables.iter().any(feels_air)
        || model.bodies.iter().any(|body| body.aero.is_some())
        || model.soft_bodies.iter().any(|body| body.properties.aero.is_some());
    if !is_felt && context.scene.broken.is_empty() {
        let warning = Diagnostic::warning(named.span, format!("nothing feels `{}`", named.name));
        findings.push(warning.hint("give a body or particles `aero: {}`"));
    }
    let track = animation.velocity.clone().unwrap_or(Track::constant(Vec3::zeros()));
    context.clock.check_track(&track, findings);
    Wind {
        velocity: context.formulas().tape(
            [&named.name, "/velocity"],
            velocity,
            context.scene.units.meters_per_unit,
        ),
        track,
        turbulence: *turbulence,
        turbulence_scale: *turbulence_scale,
        gust_origins: gust_origins(named, context),
    }
}

pub(super) fn gust_origins(named: &Named, context: Context) -> [Vec3; 3] {
    let stream = context.key.stream(&[&named.name, "/turbulence"]);
    let origin =
        |gust: usize| Vec3::from_fn(|axis, _| 1e4 * uniform_at(stream, (3 * gust + axis) as u64));
    [0, 1, 2].map(origin)
}
