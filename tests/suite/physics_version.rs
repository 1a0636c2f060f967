//! Physics cannot change without `PHYSICS_VERSION`.

use sha2::{Digest, Sha256};
use simkiln::PHYSICS_VERSION;

use crate::harness::*;

/// The version, and the hash of each of `SCENES` in it. A released version's hashes never change.
const PINNED: (u32, [&str; 7]) = (
    4,
    [
        "54a889be2bea61be",
        "630b31995cf89c8c",
        "22f50fb0997e15c8",
        "9ce5e8b7c18c427e",
        "7fd4698fc73e6b38",
        "4863081c47fb37d7",
        "1e10a0520eafbdc7",
    ],
);

const SCENES: [&str; 7] = [
    // Impacts, friction and resting contact, of each shape.
    "
part:
  count: 12
  type: geometry
  subtype: {distribution_type: set, values: [cube, cylinder, sphere, cone, capsule, torus]}
  physics: rigidbody
  restitution: 0.4
  rolling_friction: 0.02
  spinning_friction: 0.02
  initial_velocity: [-x, -y, 0]
  transform_operators: [scale: 0.2]
  placement: {region: [[-0.5, -0.5, 0], [0.5, 0.5, 1]]}",
    // A tree of joints, of which one breaks.
    "
arm: {type: geometry, subtype: cube, physics: rigidbody, size: [1, 0.1, 0.1], transform_operators: [translate: [0.5, 0, 2]]}
bob: {type: geometry, subtype: sphere, physics: rigidbody, radius: 0.1, transform_operators: [translate: [1, 0.5, 2]]}
shoulder: {type: joint, subtype: revolute, body0: arm, anchor: [0, 0, 2], axis: [0, 1, 0]}
wrist: {type: joint, subtype: spherical, body0: arm, body1: bob, anchor: [1, 0, 2], break_force: 80}",
    // A loop of joints, under a force.
    "
plank: {type: geometry, subtype: cube, physics: rigidbody, size: [1, 0.1, 0.1], transform_operators: [translate: [0, 0, 1]]}
left: {type: joint, subtype: spherical, body0: plank, anchor: [-0.5, 0, 1.5]}
right: {type: joint, subtype: spherical, body0: plank, anchor: [0.5, 0, 1.5]}
push: {type: force, target: plank, force: [0, 30, 0]}",
    // Cloth in wind.
    "
flag: {type: softbody, kind: cloth, cells: 8, pinned: 0, aero: {}, transform_operators: [translate: [0, 0, 1]]}
breeze: {type: wind, velocity: [4, 1, 0]}",
    // A solid soft body under a rigid one.
    "
jelly: {type: softbody, cells: 2, transform_operators: [translate: [0, 0, 0.6]]}
ball: {type: geometry, subtype: sphere, physics: rigidbody, radius: 0.1, mass: 0.2, transform_operators: [translate: [0.1, 0, 1.5]]}",
    "dust: {type: particles, number: 50, position: ['random()', 'random()', 1], velocity: [1, 0, -3]}",
    // Cloth that crumples under a rigid body.
    "
sheet: {type: softbody, preset: cotton, cells: 6, transform_operators: [translate: [0, 0, 0.6], rotateX: 10]}
ball: {type: geometry, subtype: sphere, physics: rigidbody, radius: 0.1, mass: 0.2, transform_operators: [translate: [0, 0, 1.5]]}",
];

fn hash(entries: &str) -> String {
    let states = simulate_warned(&format!("simulation_time: 1\n{FLOOR}\n{entries}"));
    let is_motion = |key: &&String| key.ends_with("/position") || key.ends_with("/velocity");
    let mut digest = Sha256::new();
    for key in states.arrays.keys().filter(is_motion) {
        states.numbers(key).iter().for_each(|number| digest.update(number.to_le_bytes()));
    }
    format!("{:.16x}", digest.finalize())
}

#[test]
fn the_same_physics_version_gives_the_same_motion() {
    let hashes = SCENES.map(hash);
    assert_eq!(
        (PHYSICS_VERSION, hashes.each_ref().map(String::as_str)),
        PINNED,
        "if motion is meant to change, raise `PHYSICS_VERSION` and pin the new hashes"
    );
}
