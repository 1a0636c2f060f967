//! `settle`, `spawn` and `until_rest`.

use crate::harness::*;

fn scene(settings: &str, keys: &str) -> String {
    format!(
        "{settings}\n{FLOOR}\n{}",
        body("box", [0.0, 0.0, 2.0], &format!("subtype: cube, mass: 1, {keys}"))
    )
}

#[test]
fn settling_is_under_gravity_alone_and_is_reported() {
    let push = "push: {type: force, target: box, force: [8, 0, 0]}";
    let clip = clip_of(&load(&(scene("settle: 5\nsimulation_time: 1", "") + push)), 0);
    let states = States::of(&clip);
    assert_near(states.position_at("box", 0), [0.0, 0.0, 0.5], 5e-3);
    assert_within(states.velocity("box").x, 8.0 - 0.5 * 9.81, 0.02);
    assert_eq!(clip.quality().settled, Some(true));
    let clip = clip_of(&load(&scene("settle: 0.5\nsimulation_time: 0", "")), 0);
    assert_within(States::of(&clip).velocity("box").z, -9.81 / 2.0, 1e-3);
    assert_eq!(clip.quality().settled, Some(false));
}

#[test]
fn a_spawned_body_waits_and_then_starts_with_its_velocity() {
    let states = simulate(&scene(
        "simulation_time: 1.2\nwarmup: 1",
        "spawn: 1, initial_velocity: [3, 0, 0]",
    ));
    let present: Vec<f64> =
        states.numbers("rigid/present").iter().skip(1).step_by(2).copied().collect();
    assert_eq!(present, [vec![0.0; 30], vec![1.0; 7]].concat());
    assert_near(states.position_at("box", 30), [0.0, 0.0, 2.0], 1e-6);
    assert_near(states.velocity("box"), [3.0, 0.0, -0.2 * 9.81], 1e-3);
}

#[test]
fn spawns_are_raised_clear_of_what_has_settled_and_of_each_other() {
    let late = ["a", "b"]
        .map(|name| body(name, [0.0, 0.0, 0.5], "subtype: cube, mass: 1, spawn: 0"))
        .concat();
    let jelly = "jelly: {type: softbody, preset: rubber, mass: 1, half_extents: [0.25, 0.25, 0.25], spawn: 0.5, transform_operators: [translate: [0, 0, 1]]}";
    let clip = clip_of(&load(&(scene("settle: 5\nsimulation_time: 1", "") + &late + jelly)), 0);
    let states = States::of(&clip);
    assert_near(states.position_at("a", 0), [0.0, 0.0, 1.5], 0.06);
    assert_near(states.position_at("b", 0), [0.0, 0.0, 2.5], 0.11);
    assert_eq!(states.numbers("soft/jelly/present")[14..16], [0.0, 1.0]);
    assert_near(states.points("soft/jelly/center", 15)[0], [0.0, 0.0, 3.3], 0.06);
    assert!(
        clip.quality().max_overlap < 0.02 && clip.quality().max_speed < 2.0,
        "{:?}",
        clip.quality()
    );
}

#[test]
fn a_static_body_is_not_in_the_way_before_it_spawns() {
    let shelf = "shelf: {type: geometry, subtype: cube, size: [3, 3, 0.1], physics: collision, spawn: 1.5, transform_operators: [translate: [0, 0, 1.2]]}\n";
    let second = body("second", [0.0, 0.0, 2.0], "subtype: cube, spawn: 2");
    let states = simulate(&(scene("simulation_time: 3", "") + shelf + &second));
    assert_within(states.position("box").z, 0.5, 2e-3);
    assert_within(states.position("second").z, 1.75, 2e-3);
}

#[test]
fn a_clip_ends_at_rest_but_not_before_what_is_still_to_come() {
    let end = |more: &str| {
        *simulate(&(scene("simulation_time: 20\nuntil_rest: true", "") + more))
            .numbers("time")
            .last()
            .unwrap()
    };
    assert!((0.8..1.5).contains(&end("")), "{}", end(""));
    assert!((5.2..6.5).contains(&end(&body("late", [3.0, 0.0, 1.0], "subtype: cube, spawn: 5"))));
    let keys = "keyframes: [{time: 0, value: [0, 0, 0]}, {time: 6, value: [0, 0, 0]}, {time: 6.1, value: [20, 0, 0]}, {time: 6.2, value: [0, 0, 0]}]";
    assert!((6.4..7.5).contains(&end(&format!(
        "kick: {{type: force, target: box, animation: {{force: {{{keys}}}}}}}"
    ))));
    assert_eq!(end("dust: {type: particles, collide: false}"), 20.0);
}

#[test]
fn a_spawn_is_raised_clear_of_its_double_at_any_time() {
    for time in [0.1, 0.2, 0.25, 0.5, 1.0] {
        let cube = |name, keys: &str| {
            body(name, [0.0, 0.0, 0.1], &format!("subtype: cube, size: 0.2, {keys}"))
        };
        let (first, second) = (cube("a", "mass: 1"), cube("b", &format!("spawn: {time}")));
        let states = simulate(&format!("simulation_time: 1.2\n{FLOOR}\n{first}{second}"));
        assert_near(states.position("b"), [0.0, 0.0, 0.3], 1e-3);
    }
}
