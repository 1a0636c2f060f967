//! What has fallen off the world.

use std::collections::BTreeSet;

use super::engine::Engine;
use super::rest::rest_speed;
use crate::math::Vec3;
use crate::model::{AttachmentTarget, MatterId};

/// The bodies that are below everything that could stop them, hang from nothing, and are falling.
pub(super) fn fallen(engine: &Engine, time: f64) -> Vec<String> {
    let model = engine.model;
    let Some(up) = (-model.environment.gravity).try_normalize(1e-12) else { return Vec::new() };
    let supports = engine.present_bodies().filter(|&(at, _)| !model.bodies[at].is_dynamic());
    let bottoms = supports.map(|(at, rigid)| {
        let bounds = engine.definition(at).bounds(&rigid.state.pose(engine.definition(at)));
        bounds.center().dot(&up) - bounds.size().dot(&up.abs()) / 2.0
    });
    let Some(lowest) = bottoms.reduce(f64::min) else { return Vec::new() };
    let rigid = engine.dynamic_bodies().map(|(at, body)| {
        (MatterId::Body(at), [body.state.center, body.state.velocity], body.thickness)
    });
    let soft = engine
        .soft_bodies()
        .map(|(at, soft)| (MatterId::SoftBody(at), soft.center(), soft.longest_side()));
    let held = held(engine, time);
    let falls = |(owner, [position, velocity], size): &(MatterId, [Vec3; 2], f64)| {
        !held.contains(owner)
            && position.dot(&up) < lowest
            && velocity.dot(&up) < -rest_speed(*size, model)
    };
    rigid.chain(soft).filter(falls).map(|(owner, ..)| owner.name(model).to_owned()).collect()
}

/// What cannot move freely, and all that is joined or attached to that now.
fn held(engine: &Engine, time: f64) -> BTreeSet<MatterId> {
    let model = engine.model;
    let fixed = engine.present_bodies().filter(|&(at, _)| !model.bodies[at].is_dynamic());
    let pinned = engine.soft_bodies().filter(|(_, soft)| !soft.body().pins.at(time).is_empty());
    let mut held: BTreeSet<_> = (fixed.map(|(at, _)| MatterId::Body(at)))
        .chain(pinned.map(|(at, _)| MatterId::SoftBody(at)))
        .map(Some)
        .chain([None])
        .collect();
    let whole = model.joints.iter().enumerate().filter(|&(at, _)| engine.is_intact(at));
    let mut links: Vec<[Option<MatterId>; 2]> =
        whole.map(|(at, _)| engine.joint_ends(at).map(|end| end.map(MatterId::Body))).collect();
    for (at, soft) in engine.soft_bodies() {
        let attachments =
            soft.body().attachments.iter().filter(|attachment| attachment.time.contains(&time));
        let ends = attachments.map(|attachment| match attachment.target {
            AttachmentTarget::Body(other) => MatterId::Body(other),
            AttachmentTarget::SoftBody(other) => MatterId::SoftBody(other),
        });
        links.extend(ends.map(|end| [Some(MatterId::SoftBody(at)), Some(end)]));
    }
    while let Some(at) = links.iter().position(|ends| ends.iter().any(|end| held.contains(end))) {
        held.extend(links.swap_remove(at));
    }
    held.into_iter().flatten().collect()
}
