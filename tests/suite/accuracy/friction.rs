//! Coulomb friction, and resistance to rolling and spinning.

use nalgebra::UnitQuaternion;

use super::case::*;
use super::scenery::*;
use crate::harness::{Vec3, body};

/// The error allowed in a sliding or rolling speed or distance, as at a seam.
const SHARE: f64 = 0.01;
/// The speed under which stacked cubes count as still.
const STILL: f64 = 1e-3;

/// A slab of 1 m that spins at 1200°/s slides 0.86 m from 1 m/s, where one that does not spin slides
/// 0.10 m. That is with its weight on its corners. Other spreads give less, and 0.6 m is the least
/// allowed. The upper end leaves 5 %.
pub fn spinning_slides() -> Vec<Case> {
    let case = |(size, density, heading): (f64, f64, f64)| {
        let (pace, (y, x)) = (size.sqrt(), heading.to_radians().sin_cos());
        let keys = format!(
            "subtype: cube, size: {:?}, density: {density}, initial_velocity: {:?}, \
             initial_angular_velocity: [0, 0, {}]",
            [size, size, size / 5.0],
            [x * pace, y * pace, 0.0],
            1200.0 / pace
        );
        let scene = clip(pace, 60) + &floor(size) + &body("slab", [0.0, 0.0, size / 10.0], &keys);
        Case::new(format!("a spinning slab of {size} m, heading {heading}°"), scene, move |run| {
            let slid = run.position("slab").dot(&Vec3::new(x, y, 0.0)) / size;
            vec![between("the sizes that it slides", slid, 0.86, 0.6..=0.903)]
        })
    };
    [(1.0, 1e3, 0.0), (0.01, 8e3, 0.0), (0.1, 100.0, 45.0), (10.0, 1e3, 200.0)].map(case).into()
}

#[test]
fn a_spinning_slab_slides_far() {
    assert_cases(spinning_slides());
}

/// v² / (2 μ g), straight ahead, however the block is turned.
pub fn skids() -> Vec<Case> {
    let case = |(size, friction): (f64, f64), (heading, yaw): (f64, f64)| {
        let (y, x) = heading.to_radians().sin_cos();
        let velocity = Vec3::new(x, y, 0.0) * 6.0 * size.sqrt();
        let time = velocity.norm() / (friction * G);
        let keys = format!(
            "subtype: cube, size: {:?}, initial_velocity: {}",
            [size, size, size / 5.0],
            list(velocity)
        );
        let scene = clip(1.2 * time, 30)
            + &format!("friction: {friction}\n")
            + &floor(size)
            + &turned("a", [0.0, 0.0, size / 10.0], [0.0, 0.0, yaw], &keys);
        let label =
            format!("a block of {size} m turned {yaw}°, heading {heading}° at μ {friction}");
        Case::new(label, scene, move |run| {
            let right = velocity * time / 2.0;
            vec![near_vector("the skid", run.moved("a", run.last), right, SHARE * right.norm())]
        })
    };
    [(0.2, 0.5), (0.01, 0.2), (10.0, 0.9)]
        .into_iter()
        .flat_map(|row| {
            [(30.0, 0.0), (0.0, 0.0), (45.0, 0.0), (250.0, 20.0)].map(|way| case(row, way))
        })
        .collect()
}

#[test]
fn a_block_skids_straight_and_as_far_in_every_direction() {
    assert_cases(skids());
}

/// A static slope through the origin that falls towards a heading.
#[derive(Clone, Copy)]
struct Slope {
    angle: f64,
    heading: f64,
}

impl Slope {
    /// The slope, and a body `a` whose origin is `height` above it.
    fn with(self, size: f64, height: f64, yaw: f64, keys: &str) -> String {
        let tilt = format!("rotateZ: {}, rotateY: {}", self.heading, self.angle.to_degrees());
        let slope = format!(
            "slope: {{type: geometry, subtype: cube, physics: collision, size: {:?}, \
             transform_operators: [{tilt}, translate: [0, 0, {}]]}}\n",
            [30.0 * size, 30.0 * size, size],
            -size / 2.0
        );
        let operators = format!("{tilt}, translate: [0, 0, {height}], rotateXYZ: [0, 0, {yaw}]");
        slope + &posed("a", &operators, keys)
    }

    /// That `a` gains speed downhill at this rate or, if it is not above 0, stays.
    fn readings(self, run: &Run, size: f64, rate: f64) -> Vec<Reading> {
        if rate <= 0.0 {
            return vec![
                under("the speed", run.velocity("a").norm(), STILL),
                under("the creep", run.moved("a", run.last).norm(), grown(1e-3, size, 0.2)),
            ];
        }
        let heading = UnitQuaternion::from_euler_angles(0.0, self.angle, self.heading.to_radians());
        let right = heading * Vec3::x() * rate * run.end();
        vec![near_vector("the velocity", run.velocity("a"), right, SHARE * right.norm())]
    }
}

/// A block stays where the slope's tangent is 0.95 μ, and at 1.2 μ gains g (sin - μ cos).
pub fn slopes() -> Vec<Case> {
    let case = |(size, friction, heading, yaw): (f64, f64, f64, f64), steepness: f64| {
        let slope = Slope { angle: (steepness * friction).atan(), heading };
        let keys = format!("subtype: cube, size: {:?}", [size, size, size / 5.0]);
        let scene = clip(3.0 * size.sqrt(), 30)
            + &format!("friction: {friction}\n")
            + &slope.with(size, size / 10.0, yaw, &keys);
        let rate = G * (slope.angle.sin() - friction * slope.angle.cos());
        let label = format!(
            "a block of {size} m turned {yaw}° on {steepness} times μ {friction}, heading {heading}°"
        );
        Case::new(label, scene, move |run| slope.readings(run, size, rate))
    };
    [
        (0.2, 0.5, 30.0, 0.0),
        (0.2, 0.5, 0.0, 0.0),
        (0.2, 0.5, 45.0, 45.0),
        (0.01, 0.3, 110.0, 20.0),
        (1.0, 1.0, 225.0, 70.0),
        (10.0, 0.1, 290.0, 33.0),
    ]
    .into_iter()
    .flat_map(|row| [1.2, 0.95].map(|steepness| case(row, steepness)))
    .collect()
}

#[test]
fn a_block_sticks_below_the_angle_of_friction_and_slides_above_it() {
    assert_cases(slopes());
}

/// A radius, and the coefficients of the ball and of the floor. The larger one counts.
const RESISTANCES: [(f64, f64, f64); 5] =
    [(0.1, 0.05, 0.0), (0.1, 0.0, 0.05), (0.005, 0.02, 0.01), (0.5, 0.03, 0.1), (5.0, 0.1, 0.1)];

/// A torque of c m g r on an inertia of 7/5 m r² about the touch slows a ball at 5/7 c g.
pub fn rolling_stops() -> Vec<Case> {
    let case = |(radius, balls, floors): (f64, f64, f64)| {
        let (rate, speed) = (5.0 / 7.0 * balls.max(floors) * G, 2.0 * radius.sqrt());
        let keys = format!("rolling_friction: {balls}, {}", rolling(speed, radius));
        let scene = clip(1.2 * speed / rate, 30)
            + &floor_with(radius, &format!("rolling_friction: {floors}"))
            + &ball("a", [0.0, 0.0, radius], radius, &keys);
        let label = format!("a ball of radius {radius} m that rolls with {balls} on {floors}");
        Case::new(label, scene, move |run| {
            let half = run.frame_at(speed / rate / 2.0);
            let slowing = (speed - run.velocity_at("a", half).x) / run.time(half);
            vec![
                within("the slowing", slowing, rate, SHARE),
                within("the distance", run.position("a").x, speed * speed / (2.0 * rate), SHARE),
                under("the last speed", run.velocity("a").norm(), STILL),
            ]
        })
    };
    RESISTANCES.map(case).into()
}

#[test]
fn rolling_friction_slows_a_ball_evenly_and_stops_it() {
    assert_cases(rolling_stops());
}

/// A ball stays where the slope's tangent is under c, and past it gains 5/7 g (sin - c cos).
pub fn rolling_slopes() -> Vec<Case> {
    let case = |(radius, resistance, heading): (f64, f64, f64), steepness: f64| {
        let slope = Slope { angle: (steepness * resistance).atan(), heading };
        let keys = format!("subtype: sphere, radius: {radius}, rolling_friction: {resistance}");
        let scene = clip(4.0 * radius.sqrt(), 30) + &slope.with(2.0 * radius, radius, 0.0, &keys);
        let rate = 5.0 / 7.0 * G * (slope.angle.sin() - resistance * slope.angle.cos());
        let label = format!("a ball of radius {radius} m on {steepness} times c {resistance}");
        Case::new(label, scene, move |run| slope.readings(run, 2.0 * radius, rate))
    };
    [(0.1, 0.1, 30.0), (0.005, 0.05, 0.0), (5.0, 0.2, 225.0)]
        .into_iter()
        .flat_map(|row| [0.9, 1.5].map(|steepness| case(row, steepness)))
        .collect()
}

#[test]
fn rolling_friction_holds_a_ball_on_a_slope_below_its_coefficient() {
    assert_cases(rolling_slopes());
}

/// A torque of c m g r on an inertia of 2/5 m r² slows a spin at 5/2 c g / r.
pub fn spinning_stops() -> Vec<Case> {
    let case = |(radius, balls, floors): (f64, f64, f64)| {
        let (rate, spin) = (2.5 * balls.max(floors) * G / radius, 5.0 / radius.sqrt());
        let keys = format!(
            "spinning_friction: {balls}, initial_angular_velocity: [0, 0, {}]",
            spin.to_degrees()
        );
        let scene = clip(1.2 * spin / rate, 30)
            + &floor_with(radius, &format!("spinning_friction: {floors}"))
            + &ball("a", [0.0, 0.0, radius], radius, &keys);
        let label = format!("a ball of radius {radius} m that spins with {balls} on {floors}");
        Case::new(label, scene, move |run| {
            let half = run.frame_at(spin / rate / 2.0);
            let slowing = (spin - run.spin_at("a", half).z) / run.time(half);
            vec![
                within("the slowing", slowing, rate, SHARE),
                under("the rim's last speed", run.spin("a").norm() * radius, STILL),
                under("the drift", run.position("a").xy().norm(), grown(1e-3, radius, 0.1)),
            ]
        })
    };
    RESISTANCES.map(case).into()
}

#[test]
fn spinning_friction_slows_a_spin_evenly_and_stops_it() {
    assert_cases(spinning_stops());
}

#[test]
fn by_default_a_ball_rolls_on_and_spins_on() {
    assert_cases([0.1, 0.005, 5.0_f64].map(|radius| {
        let (speed, spin) = (radius.sqrt(), 5.0 / radius.sqrt());
        let spinning = format!("initial_angular_velocity: [0, 0, {}]", spin.to_degrees());
        let scene = clip(10.0 * radius.sqrt(), 30)
            + &floor(radius)
            + &ball("rolls", [0.0, 0.0, radius], radius, &rolling(speed, radius))
            + &ball("spins", [0.0, 4.0 * radius, radius], radius, &spinning);
        Case::new(format!("balls of radius {radius} m"), scene, move |run| {
            vec![
                within("the speed", run.velocity("rolls").x, speed, SHARE),
                within("the spin", run.spin("spins").z, spin, SHARE),
            ]
        })
    }));
}
