//! `accuracy` and `solver`, as each report states them.

use serde_json::{Value, json};

use crate::harness::*;

const BALL: &str =
    "simulation_time: 0\nball: {type: geometry, subtype: sphere, physics: rigidbody}\n";

/// The report's `solver`, and all that the bake said.
fn bake(settings: &str, arguments: &str) -> (Value, String) {
    let folder = Folder::with_scene(&format!("{BALL}{settings}"));
    let said = folder.succeed(format!("bake scene.yaml -o out {arguments}").trim_end()).err;
    (folder.json("out/000000/report.json")["solver"].clone(), said)
}

fn solver(settings: &str) -> Value {
    bake(settings, "--strict").0
}

#[track_caller]
fn assert_finer(coarse: &Value, fine: &Value) {
    let ratio = |key: &str| fine[key].as_f64().unwrap() / coarse[key].as_f64().unwrap();
    assert!(ratio("steps_per_second") > 1.0 && ratio("contact_frequency") > 1.0, "{coarse} {fine}");
    assert!(ratio("contact_margin") < 1.0, "{coarse} {fine}");
    assert!(ratio("substeps") >= 1.0 && ratio("impact_iterations") >= 1.0, "{coarse} {fine}");
}

#[test]
fn a_higher_accuracy_or_more_steps_is_finer_in_every_respect() {
    let [draft, standard, exact] =
        ["draft", "standard", "exact"].map(|word| solver(&format!("accuracy: {word}")));
    assert_eq!(solver(""), standard);
    assert_finer(&draft, &standard);
    assert_finer(&standard, &exact);
    assert_finer(&standard, &solver("steps_per_second: 960"));
}

#[test]
fn no_default_depends_on_what_the_scene_holds() {
    let more = "push: {type: force, target: ball, force: [1, 0, 0]}\npin: {type: joint, subtype: spherical, body0: ball}\nsheet: {type: softbody, kind: cloth, transform_operators: [translate: [9, 0, 0]]}";
    assert_eq!(bake(more, "--set simulation_time=0.1").0, solver(""));
}

#[test]
fn each_key_replaces_the_presets_and_the_rate_is_the_clocks() {
    let keys = "steps_per_second: 100, substeps: 5, contact_frequency: 40, contact_margin: 0.5, impact_iterations: 7, sleep_speed: 2, reduced_coordinates: false";
    let expected = json!({
        "accuracy": "exact", "steps_per_second": 120.0, "substeps": 5,
        "contact_frequency": 40.0, "contact_margin": 0.005, "impact_iterations": 7,
        "sleep_speed": 0.02, "reduced_coordinates": false,
    });
    assert_eq!(
        solver(&format!("accuracy: exact\nmeters_per_unit: 0.01\nsolver: {{{keys}}}")),
        expected
    );
    assert_eq!(bake("", "--set solver/substeps=5").0["substeps"], 5);
}

#[test]
fn a_ball_that_rolls_slower_than_the_sleep_speed_stops_after_half_a_second() {
    for (speed, sleep_speed, sleeps) in
        [(0.02, 0.005, false), (0.02, 0.1, true), (0.001, 0.005, true), (0.001, 0.0, false)]
    {
        let spin = f64::to_degrees(speed / 0.5);
        let keys =
            format!("initial_velocity: [{speed}, 0, 0], initial_angular_velocity: [0, {spin}, 0]");
        let states = simulate(&format!(
            "simulation_time: 2\nsolver: {{sleep_speed: {sleep_speed}}}\n{FLOOR}\n{}",
            body("ball", [0.0, 0.0, 0.5], &format!("subtype: sphere, {keys}"))
        ));
        assert_within(states.position("ball").x, speed * if sleeps { 0.5 } else { 2.0 }, 0.05);
    }
}

/// A ball of radius r on a rod of length l swings as a point would on one of l + 0.4 r² / l.
#[test]
fn a_pendulum_swings_alike_with_and_without_reduced_coordinates() {
    let period = std::f64::consts::TAU * (1.004_f64 / 9.81).sqrt();
    let swings = [true, false].map(|is_reduced| {
        let states = simulate(&format!(
            "simulation_time: 2.5\nsolver: {{reduced_coordinates: {is_reduced}}}\n{}{}",
            body("bob", [0.05, 0.0, -(0.9975_f64.sqrt())], "subtype: sphere, radius: 0.1"),
            "pin: {type: joint, subtype: revolute, body0: bob, anchor: [0, 0, 0], axis: [0, 1, 0]}"
        ));
        let right = 0.05 * (std::f64::consts::TAU * 2.5 / period).cos();
        assert!((states.position("bob").x - right).abs() < 5e-4, "{}", states.position("bob"));
        states.position("bob")
    });
    assert_ne!(swings[0], swings[1]);
}

#[test]
fn of_two_step_rates_the_nearer_wins_with_a_warning() {
    assert_eq!(solver("steps_per_second: 90"), solver("solver: {steps_per_second: 90}"));
    assert_eq!(
        solver("steps_per_second: 90\nsolver: {steps_per_second: 90}")["steps_per_second"],
        90.0
    );
    for (arguments, used, unused) in [("", 90.0, 60), ("--set steps_per_second=150", 150.0, 90)] {
        let (solver, said) =
            bake("steps_per_second: 60\nsolver: {steps_per_second: 90}", arguments);
        assert_eq!(solver["steps_per_second"], used);
        assert!(said.contains(&format!("this {unused} has no effect")), "{said}");
    }
}

#[test]
fn a_contact_stiffer_than_a_fifth_of_the_substep_rate_warns() {
    let said = |hertz: u32| {
        bake(
            &format!("solver: {{steps_per_second: 300, substeps: 5, contact_frequency: {hertz}}}"),
            "",
        )
        .1
    };
    assert!(!said(300).contains("warning") && said(301).contains("lower it to 300 or less"));
}

#[test]
fn joint_arrays_have_a_column_for_each_joint_and_are_absent_without_one() {
    let joints = "a: {type: joint, subtype: revolute, body0: ball}\nb: {type: joint, subtype: spring, body0: ball, anchor: [0, 0, 1]}";
    let scene = BALL.replace("time: 0", "time: 0.1\nwarmup: 0.1\nloop: 0.1");
    let states = simulate(&format!("{scene}{joints}"));
    let shapes: [(&str, &[usize]); 8] = [
        ("names", &[2]),
        ("position", &[4, 2]),
        ("velocity", &[4, 2]),
        ("intact", &[4, 2]),
        ("coordinates", &[4, 2, 6]),
        ("rates", &[4, 2, 6]),
        ("force", &[4, 2, 3]),
        ("torque", &[4, 2, 3]),
    ];
    for (key, shape) in shapes {
        let (found, numbers) = &states.arrays[&format!("joints/{key}")];
        assert_eq!(found, shape, "{key}");
        assert!(key == "names" || numbers.len() == shape.iter().product::<usize>(), "{key}");
    }
    assert!(!simulate(&scene).arrays.keys().any(|key| key.starts_with("joints/")));
}
