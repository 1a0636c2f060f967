//! What is still to come in a clip: keyframes, births and spawns.

use super::{AttachmentTarget, Model, SoftBody};
use crate::diag::{Diagnostic, Findings};

/// The time of the last of them.
pub(super) fn last_scheduled_time(model: &Model) -> f64 {
    let Model { bodies, soft_bodies: soft, .. } = model;
    let motions = bodies
        .iter()
        .flat_map(|body| &body.motion)
        .chain(soft.iter().flat_map(|body| &body.motion));
    let mut times: Vec<f64> = motions
        .chain(model.cameras_and_lights.iter().map(|mounted| &mounted.motion))
        .flat_map(|motion| motion.times())
        .collect();
    let spawns = bodies.iter().map(|body| body.spawn).chain(soft.iter().map(|body| body.spawn));
    times.extend(spawns.flatten().map(|step| model.clock.step_time(step)));
    let switches = bodies.iter().flat_map(|body| body.is_kinematic.iter().chain(&body.is_visible));
    times.extend(switches.map(|track| track.end()));
    times.extend(model.forces.iter().flat_map(|force| &force.breaks));
    times.extend(model.environment.winds.iter().map(|wind| wind.track.end()));
    times.extend(model.environment.fields.iter().flat_map(|field| field.times()));
    times.extend(model.particles.iter().map(|system| system.emission[1]));
    for motor in model.joints.iter().flat_map(|joint| &joint.dofs).flat_map(|dof| &dof.motor) {
        times.extend(motor.velocity.iter().chain([&motor.position]).map(|track| track.end()));
    }
    for body in soft {
        times.push(body.pins.end());
        times.extend(
            body.attachments
                .iter()
                .flat_map(|attachment| [attachment.time.start, attachment.time.end]),
        );
        times.extend(body.properties.animation.material.0.iter().map(|(_, track)| track.end()));
    }
    times.into_iter().filter(|time| time.is_finite()).fold(0.0, f64::max)
}

/// A body that may appear anywhere above its place cannot be held to another.
pub(super) fn check_spawns(model: &Model, soft_bodies: &[&SoftBody], findings: &mut Findings) {
    let joined =
        model.joints.iter().flat_map(|joint| joint.bodies).flatten().map(AttachmentTarget::Body);
    let attached = soft_bodies.iter().enumerate().flat_map(|(at, body)| {
        body.attachments
            .iter()
            .flat_map(move |attachment| [AttachmentTarget::SoftBody(at), attachment.target])
    });
    for held in joined.chain(attached) {
        let (name, span, spawn) = match held {
            AttachmentTarget::Body(at) => {
                (&model.bodies[at].name, model.bodies[at].span, model.bodies[at].spawn)
            }
            AttachmentTarget::SoftBody(at) => {
                let body = soft_bodies[at];
                (&body.name, body.span, body.spawn)
            }
        };
        if spawn.is_some() {
            let text = format!("`{name}` has a `spawn`, so it cannot be joined or attached");
            findings.push(Diagnostic::error(span, text).hint("remove one of the two"));
        }
    }
}
