//! Lines of scene text that many cases share.

use crate::harness::{Vec3, body};

pub const G: f64 = 9.81;

/// The settings of a clip that lasts at least so long.
pub fn clip(seconds: f64, fps: u32) -> String {
    let fps = f64::from(fps);
    format!("simulation_time: {}\nfps: {fps}\n", (seconds * fps).ceil() / fps)
}

/// A ground with room for bodies of this size.
pub fn floor(size: f64) -> String {
    floor_with(size, "")
}

pub fn floor_with(size: f64, keys: &str) -> String {
    let side = (40.0 * size).max(40.0);
    format!("floor: {{type: geometry, subtype: plane, physics: collision, size: {side}, {keys}}}\n")
}

pub fn list(vector: Vec3) -> String {
    format!("{:?}", vector.as_slice())
}

pub fn cube(name: &str, at: [f64; 3], size: f64, keys: &str) -> String {
    body(name, at, &format!("subtype: cube, size: {size}, {keys}"))
}

pub fn ball(name: &str, at: [f64; 3], radius: f64, keys: &str) -> String {
    body(name, at, &format!("subtype: sphere, radius: {radius}, {keys}"))
}

/// A rigid body under any operators.
pub fn posed(name: &str, operators: &str, keys: &str) -> String {
    format!(
        "{name}: {{type: geometry, physics: rigidbody, transform_operators: [{operators}], {keys}}}\n"
    )
}

/// A rigid body at a place, turned about X, Y and Z by so many degrees.
pub fn turned(name: &str, at: [f64; 3], degrees: [f64; 3], keys: &str) -> String {
    posed(name, &format!("translate: {at:?}, rotateXYZ: {degrees:?}"), keys)
}

pub fn fixed_box(name: &str, at: [f64; 3], size: [f64; 3]) -> String {
    format!(
        "{name}: {{type: geometry, subtype: cube, physics: collision, size: {size:?}, \
         transform_operators: [translate: {at:?}]}}\n"
    )
}

pub fn joint(name: &str, subtype: &str, keys: &str) -> String {
    format!("{name}: {{type: joint, subtype: {subtype}, {keys}}}\n")
}

/// A revolute joint about Y.
pub fn hinge(name: &str, anchor: [f64; 3], keys: &str) -> String {
    joint(name, "revolute", &format!("axis: [0, 1, 0], anchor: {anchor:?}, {keys}"))
}

/// The keys of a body that rolls along X on a level floor.
pub fn rolling(speed: f64, radius: f64) -> String {
    let spin = (speed / radius).to_degrees();
    format!("initial_velocity: [{speed}, 0, 0], initial_angular_velocity: [0, {spin}, 0]")
}
