//! What has fallen off the world.

use std::collections::BTreeSet;

use super::engine::Engine;
use super::rest::rest_speed;
use crate::math::Vec3;
use crate::model::TieTarget;
use crate::recording::Owner;

/// The bodies that are below everything that could stop them, hang from nothing, and are falling.
pub(super) fn fallen(engine: &Engine, time: f64) -> Vec<String> {
    let model = engine.model;
    let Some(up) = (-model.gravity).try_normalize(1e-12) else { return Vec::new() };
    let supports = engine.present_bodies().filter(|&(at, _)| !model.bodies[at].is_dynamic());
    let bottoms = supports.map(|(at, own)| {
        let bounds = model.bodies[at].bounds(&own.state.pose(&model.bodies[at]));
        bounds.center().dot(&up) - bounds.size().dot(&up.abs()) / 2.0
    });
    let Some(lowest) = bottoms.reduce(f64::min) else { return Vec::new() };
    let rigid = engine
        .dynamic_bodies()
        .map(|(at, own)| (Owner::Body(at), [own.state.center, own.state.velocity], own.thickness));
    let soft = engine
        .soft_bodies()
        .map(|(at, own)| (Owner::SoftBody(at), own.center(), own.longest_side()));
    let held = held(engine, time);
    let falls = |(owner, [position, velocity], size): &(Owner, [Vec3; 2], f64)| {
        !held.contains(owner)
            && position.dot(&up) < lowest
            && velocity.dot(&up) < -rest_speed(*size, model)
    };
    rigid.chain(soft).filter(falls).map(|(owner, ..)| owner.name(model).to_owned()).collect()
}

/// What cannot move freely, and all that is joined or attached to that now.
fn held(engine: &Engine, time: f64) -> BTreeSet<Owner> {
    let model = engine.model;
    let fixed = engine.present_bodies().filter(|&(at, _)| !model.bodies[at].is_dynamic());
    let pinned = engine.soft_bodies().filter(|(_, soft)| !soft.body().pins.at(time).is_empty());
    let mut held: BTreeSet<_> = (fixed.map(|(at, _)| Owner::Body(at)))
        .chain(pinned.map(|(at, _)| Owner::SoftBody(at)))
        .map(Some)
        .chain([None])
        .collect();
    let whole = model.joints.iter().enumerate().filter(|&(at, _)| engine.is_intact(at));
    let mut links: Vec<[Option<Owner>; 2]> =
        whole.map(|(_, joint)| joint.bodies.map(|end| end.map(Owner::Body))).collect();
    for (at, soft) in engine.soft_bodies() {
        let ties = soft.body().ties.iter().filter(|tie| tie.time.contains(&time));
        let ends = ties.map(|tie| match tie.target {
            TieTarget::Body(other) => Owner::Body(other),
            TieTarget::SoftBody(other) => Owner::SoftBody(other),
        });
        links.extend(ends.map(|end| [Some(Owner::SoftBody(at)), Some(end)]));
    }
    while let Some(at) = links.iter().position(|ends| ends.iter().any(|end| held.contains(end))) {
        held.extend(links.swap_remove(at));
    }
    held.into_iter().flatten().collect()
}
