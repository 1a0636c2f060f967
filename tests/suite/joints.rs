//! Joints against closed forms.

use std::f64::consts::{PI, TAU};

use crate::harness::*;

fn ball(name: &str, at: [f64; 3], keys: &str) -> String {
    body(name, at, &format!("subtype: sphere, radius: 0.05, {keys}"))
}

fn joined(seconds: f64, ball_at: [f64; 3], ball_keys: &str, joint: &str) -> String {
    format!(
        "simulation_time: {seconds}\nfps: 120\n{}pivot: {{type: joint, body0: bob, {joint}}}\n",
        ball("bob", ball_at, &format!("mass: 2, {ball_keys}"))
    )
}

/// From the first and last time that a value rises through zero.
fn period(states: &States, value: impl Fn(Vec3) -> f64) -> f64 {
    let at = |frame| value(states.position_at("bob", frame));
    let rises = (0..states.last).filter(|&frame| at(frame) < 0.0 && at(frame + 1) >= 0.0);
    let times: Vec<f64> = rises
        .map(|frame| (frame as f64 + at(frame) / (at(frame) - at(frame + 1))) / 120.0)
        .collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

fn path(states: &States) -> impl Iterator<Item = Vec3> {
    (0..=states.last).map(|frame| states.position_at("bob", frame))
}

#[test]
fn a_pendulum_keeps_its_period_and_its_swing() {
    let angle: f64 = 0.2;
    for (kind, inertia) in
        [("revolute, axis: [0, 1, 0]", 1.001), ("spherical", 1.001), ("distance", 1.0)]
    {
        let states = simulate(&joined(
            10.0,
            [angle.sin(), 0.0, -angle.cos()],
            "",
            &format!("subtype: {kind}, anchor: [0, 0, 0]"),
        ));
        let expected = TAU * (inertia / 9.81_f64).sqrt() * (1.0 + angle * angle / 16.0);
        assert_within(period(&states, |at| at.x), expected, 0.005);
        assert_within(
            path(&states).skip(900).map(|at| at.x).fold(0.0, f64::max),
            angle.sin(),
            0.03,
        );
    }
}

#[test]
fn a_spring_rings_about_its_static_stretch() {
    let states = simulate(&joined(
        4.0,
        [0.0, 0.0, -1.0],
        "",
        "subtype: spring, anchor: [0, 0, 0], stiffness: 200",
    ));
    assert_within(period(&states, |at| at.z + 1.0981), TAU * 0.1, 0.005);
    let damped = simulate(&joined(
        4.0,
        [0.0, 0.0, -1.0],
        "",
        "subtype: spring, anchor: [0, 0, 0], stiffness: 200, damping: 20",
    ));
    assert_near(damped.position("bob"), [0.0, 0.0, -1.0981], 1e-3);
}

#[test]
fn a_fixed_joint_holds_and_a_slide_follows_its_axis_to_its_limit() {
    let states = simulate(&joined(1.0, [0.2, 0.0, 0.0], "", "subtype: fixed, anchor: [0, 0, 0]"));
    assert_near(states.position("bob"), [0.2, 0.0, 0.0], 1e-3);
    let states = simulate(&joined(
        2.0,
        [0.0; 3],
        "",
        "subtype: prismatic, axis: [3, 0, -4], limits: [-1, 5]",
    ));
    assert_near(
        states.position_at("bob", 120),
        [0.6, 0.0, -0.8].map(|part| part * 0.8 * 9.81 / 2.0),
        0.01,
    );
    assert_near(states.position("bob"), [3.0, 0.0, -4.0], 1e-3);
}

#[test]
fn limits_stop_a_hinge_a_socket_and_a_rope() {
    let hinge = simulate(&joined(
        2.0,
        [1.0, 0.0, 0.0],
        "",
        "subtype: revolute, anchor: [0, 0, 0], axis: [0, 1, 0], limits: [-10, 30]",
    ));
    assert_near(hinge.position("bob"), [0.75_f64.sqrt(), 0.0, -0.5], 2e-3);
    let socket = simulate(&joined(
        2.0,
        [1.0, 0.0, 0.0],
        "",
        "subtype: spherical, anchor: [0, 0, 0], axis: [1, 0, 0], limits: 30",
    ));
    assert_near(socket.position("bob"), [0.75_f64.sqrt(), 0.0, -0.5], 5e-3);
    let rope = simulate(&joined(
        2.0,
        [0.0, 0.0, -1.0],
        "",
        "subtype: distance, anchor: [0, 0, 0], limits: [0, 3]",
    ));
    assert_within(rope.position_at("bob", 60).z, -1.0 - 9.81 / 8.0, 0.002);
    assert_near(rope.position("bob"), [0.0, 0.0, -3.0], 1e-3);
    let rod = simulate(&joined(1.0, [0.0, 0.0, 1.0], "", "subtype: distance, anchor: [0, 0, 0]"));
    assert_near(rod.position("bob"), [0.0, 0.0, 1.0], 1e-3);
}

#[test]
fn motors_follow_their_targets_up_to_their_strength() {
    let turning = simulate(&joined(
        2.0,
        [0.3, 0.0, 0.0],
        "",
        "subtype: revolute, anchor: [0, 0, 0], motor: {velocity: 360}",
    ));
    assert_near(turning.spin("bob"), [0.0, 0.0, TAU], 0.01);
    let track = "animation: {position: {keyframes: [{time: 0, value: 0}, {time: 2, value: 540}]}}";
    let keyed = simulate(&joined(
        3.0,
        [0.3, 0.0, 0.0],
        "",
        &format!("subtype: revolute, anchor: [0, 0, 0], {track}"),
    ));
    assert_near(keyed.turn("bob"), [0.0, 0.0, 3.0 * PI], 0.005);
    let lifted = simulate(&joined(1.0, [0.0; 3], "", "subtype: prismatic, motor: {position: 0.5}"));
    assert_near(lifted.position("bob"), [0.0, 0.0, 0.5], 1e-3);
    let weak = simulate(&joined(
        1.0,
        [0.0; 3],
        "",
        "subtype: prismatic, motor: {velocity: 1, max_force: 9.81}",
    ));
    assert_within(weak.velocity("bob").z, -9.81 / 2.0, 0.005);
}

#[test]
fn a_joint_breaks_just_past_its_strength() {
    for kind in ["fixed", "spherical", "distance"] {
        for (share, events) in [(0.9, 1), (1.3, 0)] {
            let joint =
                format!("subtype: {kind}, anchor: [0, 0, 1], break_force: {}", share * 2.0 * 9.81);
            let clip = clip_of(&load(&joined(1.0, [0.0; 3], "", &joint)), 0);
            assert_eq!(
                clip.events()
                    .iter()
                    .filter(|event| event.name == "break" && event.mutable == "pivot")
                    .count(),
                events,
                "{joint}"
            );
            assert_eq!(States::of(&clip).position("bob").z < -4.0, events == 1);
        }
    }
}

#[test]
fn a_chain_of_twenty_links_holds_a_hundred_times_a_link() {
    // Hanging, and then let go from the side.
    for direction in [-Vec3::z(), Vec3::x()] {
        let mut scene = "simulation_time: 3\n".to_owned();
        for link in 0..=20 {
            let at = |along: f64| <[f64; 3]>::from(direction * 0.2 * (f64::from(link) + along));
            scene += &ball(
                &format!("link{link}"),
                at(0.5),
                if link == 20 { "mass: 100" } else { "mass: 1" },
            );
            let other = if link == 0 { String::new() } else { format!("body1: link{}", link - 1) };
            scene += &format!(
                "pin{link}: {{type: joint, subtype: spherical, body0: link{link}, anchor: {:?}, {other}}}\n",
                at(0.0)
            );
        }
        let states = simulate(&scene);
        let longest = (0..=states.last)
            .map(|frame| states.position_at("link20", frame).norm())
            .fold(0.0, f64::max);
        assert_within(longest, 4.1, 0.01);
    }
}

/// It starts straight down with no tension, so its weight stretches it twice as far as at rest.
#[test]
fn a_long_chain_stretches_by_under_a_hundredth() {
    for (links, pitch, pull) in [(40, 0.01, 0), (150, 0.01, 0), (300, 0.1, 0), (200, 0.1, 10_000)] {
        let mut scene = "simulation_time: 0.2\nfps: 120\n".to_owned();
        if pull > 0 {
            scene += &format!(
                "pull: {{type: force, target: link{}, force: [0, 0, -{pull}]}}\n",
                links - 1
            );
        }
        for link in 0..links {
            let top = -pitch * f64::from(link);
            let keys = format!("subtype: sphere, radius: {}", 0.45 * pitch);
            scene += &body(&format!("link{link}"), [0.0, 0.0, top - pitch / 2.0], &keys);
            let other = if link == 0 { String::new() } else { format!("body1: link{}", link - 1) };
            scene += &format!(
                "pin{link}: {{type: joint, subtype: spherical, body0: link{link}, anchor: [0, 0, {top}], {other}}}\n"
            );
        }
        let (states, last) = (
            if pull > 0 { simulate_warned(&scene) } else { simulate(&scene) },
            format!("link{}", links - 1),
        );
        for frame in 0..=states.last {
            assert_within(
                -states.position_at(&last, frame).z,
                pitch * (f64::from(links) - 0.5),
                0.01,
            );
        }
    }
}

fn cube_on(joint: &str, more: &str) -> String {
    format!(
        "simulation_time: 3\n{}j: {{type: joint, body0: a, {joint}}}\n{more}",
        body("a", [0.0; 3], "subtype: cube, size: 0.2, mass: 1")
    )
}

#[test]
fn a_joint_breaks_at_the_load_that_statics_gives_it() {
    let twist = "gravity: 0\nt: {type: force, target: a, torque: [0, 0, 1]}";
    for (joint, key, load, more) in [
        ("subtype: fixed, anchor: [-1, 0, 0]", "break_torque", 9.81, ""),
        ("subtype: fixed, anchor: [-1, 0, 0]", "break_force", 9.81, ""),
        ("subtype: revolute, axis: [0, 0, 1], anchor: [-0.5, 0, 0]", "break_torque", 4.905, ""),
        ("subtype: fixed", "break_torque", 1.0, twist),
        ("subtype: spherical, anchor: [0, 0, 1], axis: [1, 2, 3]", "break_force", 9.81, ""),
        ("subtype: distance, anchor: [0, 0, 1]", "break_force", 9.81, ""),
    ] {
        let breaks = |share: f64| {
            let scene = cube_on(&format!("{joint}, {key}: {}", share * load), more);
            !clip_of(&crate::harness::load(&scene), 0).events().is_empty()
        };
        assert_eq!([breaks(0.9), breaks(1.1)], [true, false], "{joint}, {key}");
    }
}

#[test]
fn a_motor_goes_to_an_angle_past_half_a_turn_the_long_way() {
    for (degrees, limits) in [(200.0, "limits: [0, 270],"), (270.0, ""), (-720.0, "")] {
        let motor = format!("motor: {{position: {degrees}, stiffness: 0.01, damping: 0.002}}");
        let states = simulate(&cube_on(
            &format!("subtype: revolute, axis: [0, 0, 1], {limits} {motor}"),
            "",
        ));
        assert_within(states.turn("a").z.to_degrees().abs(), f64::abs(degrees), 0.005);
    }
}
