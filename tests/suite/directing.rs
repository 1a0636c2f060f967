//! `release`, `asleep`, and the events that act on bodies.

use crate::harness::*;

const SWING: &str = "animation: {translate: {keyframes: [{time: 0, value: [0, 0, 0]}, {time: 0.5, value: [2, 0, 1]}]},
  rotateZ: {keyframes: [{time: 0, value: 0}, {time: 0.5, value: 90}]}}";

#[test]
fn a_released_body_goes_on_with_the_speed_and_spin_of_its_keyframes() {
    let by_event = "event, events: [{name: go, when: x >= 0.999, actions: [release]}]";
    for (release, time) in [("0", 0.0), ("0.2", 0.2), ("0.5", 0.5), (by_event, 0.25)] {
        let keys = format!("subtype: cube, size: 0.1, {SWING}, release: {release}");
        let states = simulate(&format!("simulation_time: 1\n{}", body("box", [0.0; 3], &keys)));
        let flown: f64 = 1.0 - time;
        assert_near(states.position("box"), [4.0, 0.0, 2.0 - 9.81 * flown * flown / 2.0], 1e-4);
        assert_near(states.spin("box"), [0.0, 0.0, std::f64::consts::PI], 1e-4);
    }
}

#[test]
fn a_pendulum_is_held_until_its_release() {
    let bob = body("bob", [1.0, 0.0, 0.0], "subtype: sphere, radius: 0.01, release: 0.5");
    let hinge =
        "pivot: {type: joint, subtype: revolute, body0: bob, anchor: [0, 0, 0], axis: [0, 1, 0]}";
    let states = simulate(&format!("simulation_time: 1\n{bob}{hinge}"));
    assert_near(states.position_at("bob", 15), [1.0, 0.0, 0.0], 1e-6);
    let at = states.position("bob");
    assert!(at.z < -0.8 && (at.norm() - 1.0).abs() < 1e-4, "{at:?}");
    assert_within(states.velocity("bob").norm_squared(), -2.0 * 9.81 * at.z, 5e-3);
}

#[test]
fn a_body_sleeps_in_mid_air_until_it_is_struck_pushed_or_woken() {
    let sleeper = |name: &str, y: f64, z: f64| {
        body(name, [0.0, y, z], "subtype: cube, size: 0.2, mass: 1, asleep: true")
    };
    let push = |name: &str, force: f64| {
        format!("on_{name}: {{type: force, target: {name}, force: [{force}, 0, 0]}}\n")
    };
    let ball =
        "subtype: sphere, radius: 0.05, mass: 1, gravity_scale: 0, initial_velocity: [2, 0, 0],
      events: [{name: alarm, when: t >= 0.5, actions: [{wake: called}]}]";
    let states = simulate_warned(
        &[
            "simulation_time: 1\nfriction: 0\n".to_owned(),
            body("ball", [-1.15, 0.0, 0.0], ball),
            sleeper("struck", 0.0, 0.0),
            sleeper("below", 0.0, -0.2),
            sleeper("called", 2.0, 0.0),
            sleeper("nudged", 4.0, 0.0) + &push("nudged", 5.0),
            sleeper("shoved", 6.0, 0.0) + &push("shoved", 20.0),
        ]
        .concat(),
    );
    for name in ["struck", "below", "called"] {
        assert_eq!(states.position_at(name, 14), states.position_at(name, 0));
        assert_within(states.velocity(name).z, -9.81 / 2.0, 0.02);
    }
    assert_within(
        states.velocity("struck").x + states.velocity("ball").x + states.velocity("below").x,
        2.0,
        1e-3,
    );
    assert_eq!(states.position("nudged"), states.position_at("nudged", 0));
    assert_near(states.velocity("shoved"), [20.0, 0.0, -9.81], 1e-3);
}

#[test]
fn an_event_for_a_body_that_cannot_obey_is_refused() {
    for (action, key) in
        [("release", "release: event"), ("wake", "asleep: true"), ("{break: box}", "fracture: {}")]
    {
        let keys =
            format!("subtype: cube, events: [{{name: go, when: t > 0, actions: [{action}]}}]");
        let outcome = Folder::with_scene(&body("box", [0.0; 3], &keys)).run("check scene.yaml");
        assert!(outcome.code != 0 && outcome.err.contains(key), "{}", outcome.err);
    }
}
