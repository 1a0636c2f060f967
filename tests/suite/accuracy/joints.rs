//! Joints keep energy, hold their loads and stop at their limits.

use super::case::*;
use super::scenery::*;
use super::solid::Solid;
use crate::harness::{Vec3, body};

/// A pendulum keeps 99 % of its energy, and may gain no more than it may lose.
const ENERGY: f64 = 0.01;

/// The share of their first energy above `level` that the bodies have. It is the mean of the clip's
/// last tenth, since a symplectic step trades a little back and forth within each swing.
fn kept(run: &Run, solids: &[Solid], level: f64) -> Reading {
    let energy = |frame| solids.iter().map(|solid| solid.energy(run, frame, level)).sum::<f64>();
    let frames = run.last * 9 / 10..run.last + 1;
    let mean = frames.clone().map(energy).sum::<f64>() / frames.len() as f64;
    within("the share of energy kept", mean / energy(0), 1.0, ENERGY)
}

/// Let go from level.
pub fn pendulum(subtype: &str, length: f64, radius: f64, mass: f64, seconds: f64) -> Case {
    let bob = Solid::ball("bob", radius);
    let axis = if subtype == "revolute" { "axis: [0, 1, 0]" } else { "" };
    let scene = clip(seconds, 60)
        + &body("bob", [length, 0.0, 2.0 * length], &format!("{}, mass: {mass}", bob.keys))
        + &joint(
            "pivot",
            subtype,
            &format!("body0: bob, anchor: [0, 0, {}], {axis}", 2.0 * length),
        );
    Case::new(format!("a {subtype} pendulum of {length} m and {mass} kg"), scene, move |run| {
        let lowest = run.least(|frame| run.position_at("bob", frame).z);
        vec![
            kept(run, std::slice::from_ref(&bob), length),
            under("the lowest point's share of the drop", lowest / length - 1.0, 0.1),
        ]
    })
}

/// For 20 s, or as many swings as one of 10 cm makes in that time.
pub fn pendulums() -> Vec<Case> {
    vec![
        pendulum("revolute", 0.1, 0.01, 0.004, 20.0),
        pendulum("revolute", 1.0, 0.05, 0.5, 20.0),
        pendulum("revolute", 0.01, 0.002, 1e-4, 6.3),
        pendulum("revolute", 10.0, 0.2, 5000.0, 20.0),
        pendulum("spherical", 1.0, 0.05, 50.0, 20.0),
        pendulum("spherical", 0.1, 0.01, 0.004, 20.0),
        pendulum("distance", 1.0, 0.05, 0.5, 20.0),
    ]
}

#[test]
fn a_pendulum_keeps_its_energy() {
    assert_cases(pendulums());
}

/// Both arms start level, so that the motion is chaotic. Energy is counted from hanging still.
pub fn double_pendulums() -> Vec<Case> {
    let case = |(length, ratio): (f64, f64)| {
        let bobs = ["upper", "lower"].map(|name| Solid::ball(name, length / 10.0));
        let scene = clip(5.0 * length.sqrt(), 60)
            + &body("upper", [length, 0.0, 0.0], &format!("{}, mass: 1", bobs[0].keys))
            + &body("lower", [2.0 * length, 0.0, 0.0], &format!("{}, mass: {ratio}", bobs[1].keys))
            + &hinge("shoulder", [0.0; 3], "body0: upper")
            + &hinge("elbow", [length, 0.0, 0.0], "body0: upper, body1: lower");
        let level = -length * (1.0 + 2.0 * ratio) / (1.0 + ratio);
        Case::new(
            format!("a double pendulum with arms of {length} m, 1:{ratio}"),
            scene,
            move |run| {
                let lowest = run.least(|frame| run.position_at("lower", frame).z) / length;
                vec![
                    kept(run, &bobs, level),
                    between("the lowest point in arms", lowest, -2.0, -2.01..=-1.5),
                ]
            },
        )
    };
    [(1.0, 1.0), (0.01, 1.0), (0.3, 0.1), (10.0, 3.0)].map(case).into()
}

#[test]
fn a_double_pendulum_keeps_its_energy() {
    assert_cases(double_pendulums());
}

/// A parallelogram hangs from two pivots, and swings from 60° to as far on the other side, within the
/// pendulum's 1 %. Its pins stay within 1 mm for bars of 1 m.
pub fn four_bars() -> Vec<Case> {
    let case = |(length, load): (f64, f64)| {
        let arm = Vec3::new(0.75_f64.sqrt(), 0.0, -0.5) * length;
        let bar = format!("subtype: cube, size: {:?}", [length, length / 20.0, length / 20.0]);
        let middle = arm + Vec3::x() * length / 2.0;
        let mut scene = clip(3.0 * length.sqrt(), 240)
            + &body("coupler", middle.into(), &format!("{bar}, mass: {load}"));
        let sides = [("crank", Vec3::zeros()), ("rocker", Vec3::x() * length)];
        for (name, pivot) in sides {
            let place = (pivot + arm / 2.0).into();
            scene += &turned(name, place, [0.0, 30.0, 0.0], &format!("{bar}, mass: 1"));
            scene += &hinge(&format!("{name}_pivot"), pivot.into(), &format!("body0: {name}"));
            let keys = format!("body0: {name}, body1: coupler");
            scene += &hinge(&format!("{name}_pin"), (pivot + arm).into(), &keys);
        }
        Case::new(
            format!("a four-bar loop of {length} m that carries {load} kg"),
            scene,
            move |run| {
                let end = |name, frame, side: f64| {
                    run.position_at(name, frame)
                        + run.rotation_at(name, frame) * Vec3::x() * side * length / 2.0
                };
                let gap = |frame| {
                    greatest(sides.into_iter().zip([-1.0, 1.0]).flat_map(
                        |((name, pivot), side)| {
                            let pin = end(name, frame, 1.0) - end("coupler", frame, side);
                            [pin.norm(), (end(name, frame, -1.0) - pivot).norm()]
                        },
                    ))
                };
                let reach = run.least(|frame| end("crank", frame, 1.0).x);
                vec![
                    under("the widest gap at a pin", run.most(gap), grown(1e-3, length, 1.0)),
                    within("the reach on the far side", reach, -arm.x, ENERGY),
                ]
            },
        )
    };
    [(1.0, 1.0), (0.01, 1.0), (0.3, 20.0), (10.0, 0.2)].map(case).into()
}

#[test]
fn a_four_bar_loop_stays_closed_and_swings() {
    assert_cases(four_bars());
}

/// Keeps 95 % of its swing through sixteen periods, and gains no more than a pendulum may.
pub fn springs() -> Vec<Case> {
    let case = |(size, mass, rate): (f64, f64, f64)| {
        let swing = size / 20.0;
        let keys = format!("mass: {mass}, initial_velocity: [{}, 0, 0]", swing * rate);
        let spring =
            format!("body0: a, anchor: [{}, 0, 0], stiffness: {}", -3.0 * size, mass * rate * rate);
        let scene = clip(100.0 / rate, 30)
            + "gravity: 0\n"
            + &ball("a", [0.0; 3], size / 2.0, &keys)
            + &joint("spring", "spring", &spring);
        Case::new(format!("{mass} kg of {size} m on a spring at {rate} rad/s"), scene, move |run| {
            let left = run.position("a").x.hypot(run.velocity("a").x / rate) / swing;
            vec![between("the share of its swing", left, 1.0, 0.95..=1.0 + ENERGY)]
        })
    };
    [(1.0, 1.0, 20.0), (0.01, 0.001, 40.0), (0.1, 50.0, 20.0), (10.0, 1e5, 6.0)].map(case).into()
}

#[test]
fn an_undamped_spring_keeps_its_swing() {
    assert_cases(springs());
}

/// A servo whose stiffness for a degree is its load's torque sags by 1° within 5 %.
pub fn servos() -> Vec<Case> {
    let case = |(arm, size, mass): (f64, f64, f64)| {
        let stiffness = mass * G * arm;
        let damping = stiffness * arm.sqrt() / 7.848;
        let motor = format!(
            "body0: load, motor: {{position: 0, stiffness: {stiffness}, damping: {damping}}}"
        );
        let scene = clip(3.0 * arm.sqrt(), 30)
            + &cube("load", [arm, 0.0, 0.0], size, &format!("mass: {mass}"))
            + &hinge("servo", [0.0; 3], &motor);
        Case::new(
            format!("a servo with {mass} kg of {size} m on an arm of {arm} m"),
            scene,
            |run| {
                let at = run.position("load");
                vec![within("the sag in degrees", (-at.z).atan2(at.x).to_degrees(), 1.0, 0.05)]
            },
        )
    };
    [(1.0, 0.2, 8.0), (1.0, 0.02, 8.0), (0.05, 0.01, 0.001), (0.3, 0.5, 100.0), (10.0, 2.0, 8000.0)]
        .map(case)
        .into()
}

#[test]
fn a_servo_sags_as_its_stiffness_says() {
    assert_cases(servos());
}

/// A bar turns freely at 180°/s about `axis` until it meets a limit, and stays there. Half a degree is
/// under the turn of one step.
fn stopped(size: f64, subtype: &str, keys: &str, axis: Vec3, stop: f64) -> Case {
    let spin = list(axis * 180.0 * stop.signum());
    let sides = if subtype == "revolute" { [size, size / 10.0, size / 10.0] } else { [size; 3] };
    let scene = clip(stop.abs() / 180.0 + 0.5, 30)
        + "gravity: 0\n"
        + &body(
            "a",
            [0.0; 3],
            &format!("subtype: cube, size: {sides:?}, initial_angular_velocity: {spin}"),
        )
        + &joint("j", subtype, &format!("body0: a, axis: {}, {keys}", list(axis)));
    Case::new(format!("a body of {size} m that turns to {stop}° of {keys}"), scene, move |run| {
        vec![
            near_vector(
                "the turn in degrees",
                run.turn("a").map(f64::to_degrees),
                axis * stop,
                0.5,
            ),
            under("the last spin in degrees/s", run.spin("a").norm().to_degrees(), 1.8),
        ]
    })
}

pub fn wide_limits() -> Vec<Case> {
    [
        (1.0, [-180, 180], 180.0),
        (1.0, [-180, 180], -180.0),
        (0.01, [-360, 360], 360.0),
        (0.2, [-30, 720], 720.0),
        (0.2, [-30, 720], -30.0),
        (10.0, [-540, 0], -540.0),
    ]
    .map(|(size, limits, stop)| {
        stopped(size, "revolute", &format!("limits: {limits:?}"), Vec3::z(), stop)
    })
    .into()
}

#[test]
fn hinge_limits_may_span_a_whole_turn_or_more() {
    assert_cases(wide_limits());
}

pub fn twist_limits() -> Vec<Case> {
    let slanted = Vec3::new(1.0, 2.0, 2.0) / 3.0;
    [
        (0.2, "twist_limits: [-30, 60]", Vec3::z(), 60.0),
        (0.2, "twist_limits: [-30, 60]", Vec3::z(), -30.0),
        (0.01, "twist_limits: [-10, 150]", slanted, 150.0),
        (1.0, "twist_limits: [-45, 20], limits: 30", Vec3::x(), -45.0),
        (10.0, "twist_limits: [-120, 5], limits: 10", slanted, -120.0),
    ]
    .map(|(size, keys, axis, stop)| stopped(size, "spherical", keys, axis, stop))
    .into()
}

#[test]
fn twist_limits_stop_a_socket_about_its_axis() {
    assert_cases(twist_limits());
}

#[test]
fn twist_limits_leave_a_socket_free_to_swing() {
    assert_cases([0.2, 0.01, 10.0].map(|size| {
        let scene = clip(1.0, 30)
            + "gravity: 0\n"
            + &cube("a", [0.0; 3], size, "initial_angular_velocity: [48, 64, 0]")
            + &joint("j", "spherical", "body0: a, twist_limits: [-5, 5]");
        Case::new(format!("a cube of {size} m"), scene, |run| {
            let turn = run.turn("a").map(f64::to_degrees);
            vec![near_vector("the turn in degrees", turn, Vec3::new(48.0, 64.0, 0.0), 0.5)]
        })
    }));
}
