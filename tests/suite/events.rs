//! Events on particles and bodies.

use crate::harness::*;

/// The name and time of each event that fires.
fn fired(scene: &str) -> Vec<(String, f64)> {
    clip_of(&load(scene), 0).events().into_iter().map(|event| (event.name, event.time)).collect()
}

fn time_of(settings: &str, condition: &str) -> Option<f64> {
    let event = format!("{{name: e, {condition}}}");
    let times = fired(&format!(
        "{settings}\np: {{type: particles, position: [0, 0, 10], events: [{event}]}}"
    ));
    assert!(times.len() <= 1, "it must fire once");
    times.first().map(|(_, time)| *time)
}

#[test]
fn each_comparison_fires_at_the_end_of_the_first_step_in_which_it_holds() {
    // From 10 m a particle passes 5 m at 1.0096 s, and 0.01 m below its start at 0.045 s.
    let cases = [
        ("when: z <= 5", Some(1.1)),
        ("when: z == 5", Some(1.1)),
        ("when: 2z == 10 and v > 9", Some(1.1)),
        ("when: z == 10", Some(0.0)),
        ("when: z != 10", Some(0.1)),
        ("when: t == 0.25", Some(0.3)),
        ("when: z == 11", None),
        ("when: x != 0.005", None),
        ("conditions: [{variable: z, operator: '==', value: 5}]", Some(1.1)),
        (
            "conditions: [{variable: vz, operator: '<', value: -1}, {variable: t, operator: '>=', value: 0.5}]",
            Some(0.5),
        ),
        (
            "logic: OR, conditions: [{variable: v, operator: '>', value: 1}, {variable: t, operator: '>', value: 0.5}]",
            Some(0.2),
        ),
    ];
    for (condition, time) in cases {
        assert_eq!(time_of("fps: 5\nsteps_per_second: 10", condition), time, "{condition}");
    }
    assert_eq!(
        time_of("fps: 10\nsteps_per_second: 10\nmeters_per_unit: 2", "when: z < 7.5"),
        Some(1.1)
    );
}

#[test]
fn pause_ends_the_clip_at_the_next_frame() {
    let owners = [
        "type: particles",
        "type: geometry, subtype: sphere, physics: rigidbody",
        "type: softbody",
    ];
    for owner in owners {
        let states = simulate(&format!(
            "thing: {{{owner}, events: [{{name: low, when: z < -5, actions: [pause]}}]}}\neye: {{type: camera}}"
        ));
        assert_eq!(states.last, 31, "{owner}");
    }
}

#[test]
fn each_particle_fires_for_itself_and_remove_takes_it_out() {
    let scene = "
        simulation_time: 1
        steps_per_second: 120
        gravity: 0
        p: {type: particles, number: 3, velocity: [i + 0.01, 0, 0], events: [{name: out, when: x > 0.5, actions: [remove]}]}";
    let clip = clip_of(&load(scene), 0);
    let events: Vec<_> =
        clip.events().into_iter().map(|event| (event.particle, event.time)).collect();
    assert_eq!(events, [(Some(2), 0.25), (Some(1), 0.5)]);
    let gone = |frame| {
        States::of(&clip)
            .points("particles/p/position", frame)
            .iter()
            .filter(|at| at.x.is_nan())
            .count()
    };
    assert_eq!([7, 8, 14, 15, 30].map(gone), [0, 1, 1, 2, 2]);
}

#[test]
fn a_removed_body_lets_fall_what_slept_on_it() {
    let states = simulate(
        "
        simulation_time: 3
        shelf: {type: geometry, subtype: cube, physics: collision, events: [{name: drop, when: t >= 2, actions: [remove]}]}
        crate: {type: geometry, subtype: cube, physics: rigidbody, transform_operators: [{translate: [0, 0, 1]}]}
        dust: {type: particles, position: [0, 0, 1.55], mass: 0.001}",
    );
    assert_within(states.position("crate").z, 1.0 - 4.905, 0.01);
    assert!(states.points("particles/dust/position", 90)[0].z < -3.0);
    assert_eq!(states.numbers("rigid/present")[2 * 59..2 * 61], [1.0, 1.0, 0.0, 1.0]);
}

#[test]
fn events_switch_forces_on_and_off() {
    let states = simulate(
        "
        gravity: 0
        simulation_time: 3
        timer: {type: particles, collide: false, events: [{name: go, when: t >= 1, actions: [{enable: thrust}]}]}
        probe:
          {type: geometry, subtype: cube, physics: rigidbody, mass: 1,
           events: [{name: fast, when: v >= 1.999, actions: [{disable: thrust}]}]}
        thrust: {type: force, target: probe, force: [2, 0, 0], enabled: false}",
    );
    assert_within(states.velocity("probe").x, 2.0, 0.005);
    assert_within(states.position("probe").x, 3.0, 0.005);
    assert_eq!(
        [29, 30, 59, 60].map(|frame| states.points("forces/thrust/force", frame)[0].x),
        [0.0, 2.0, 2.0, 0.0]
    );
}

#[test]
fn the_report_lists_what_fired_and_sums_up_a_flood() {
    let folder = Folder::with_scene(
        "simulation_time: 1\np: {type: particles, number: 1500, events: [{name: late, when: t >= 0.5}]}",
    );
    folder.succeed("bake scene.yaml -o out --format npz");
    let events = folder.json("out/000000/report.json")["events"].as_array().unwrap().clone();
    assert_eq!(
        events[0],
        serde_json::json!({"name": "late", "time": 0.5, "mutable": "p", "particle": 0, "count": 1})
    );
    assert_eq!((events.len(), &events[999]["count"]), (1000, &501.into()));
}
