//! `converge`.
//!
//! A particle on a stiff spring gives a known disagreement: velocity Verlet gains a phase of
//! (ω dt)² / 24 for each radian, so the two runs drift apart at a steady rate.

use simkiln::{Comparison, Convergence, Options, Variants};

use crate::harness::*;

const FALLING: &str =
    "simulation_time: 0.5\nball: {type: geometry, subtype: sphere, physics: rigidbody}\n";
/// ω is 40 rad/s, and the amplitude one unit.
const SPRING: &str =
    "gravity: 0\nbob: {type: particles, mass: 1, position: [1, 0, 0], fx: -1600 * x}\n";

fn converge(text: &str, variants: Variants, tolerance: Option<f64>) -> Convergence {
    let mut options = Options::default();
    options.variants = variants;
    simkiln::converge(&load(text), &options, tolerance, &|_| ()).unwrap()
}

fn compare(text: &str, tolerance: Option<f64>) -> Comparison {
    converge(text, Variants::OfScene, tolerance).variants.remove(0)
}

#[test]
fn every_kind_of_matter_in_free_fall_agrees_to_the_end() {
    let others = "wall: {type: geometry, subtype: cube, physics: collision, transform_operators: [translate: [0, 9, 0]]}\n\
        sheet: {type: softbody, kind: cloth, cells: 2, transform_operators: [translate: [5, 0, 0]]}\n\
        dust: {type: particles, number: 3, position: [-5, i, 0]}";
    let found = compare(&format!("{FALLING}{others}"), None);
    let bodies: Vec<_> =
        found.bodies.iter().map(|body| (&*body.name, body.kind, body.agrees_until)).collect();
    let end = Some(0.5);
    assert_eq!(
        bodies,
        [("ball", "rigidbody", end), ("sheet", "softbody", end), ("dust", "particles", end)]
    );
    assert!(found.agrees && found.tolerance == 0.01);
}

#[test]
fn agreement_lasts_as_long_as_the_integrators_error_predicts() {
    let drift = |steps: f64| 40.0 * (40.0 / steps).powi(2) / 24.0;
    let rate = drift(240.0) - drift(480.0);
    for (unit, tolerance) in [(1.0, 0.05), (1.0, 0.1), (0.01, 0.1)] {
        let text = format!(
            "meters_per_unit: {unit}\nsimulation_time: 4\nfps: 240\nsteps_per_second: 240\n{SPRING}"
        );
        let found = compare(&text, Some(tolerance));
        // The difference peaks twice in a period of 0.16 s.
        assert!(
            (found.bodies[0].agrees_until.unwrap() - tolerance / rate).abs() < 0.1,
            "{found:?}"
        );
        assert_within(found.bodies[0].max_difference, 4.0 * rate * unit, 0.05);
        assert!(!found.agrees);
    }
}

#[test]
fn a_turn_counts_though_the_centre_stays() {
    // Damping is applied step by step, so the angle at which the bar stops depends on the step.
    let text = |length: f64| {
        format!(
            "gravity: 0\nsimulation_time: 1\nbar: {{type: geometry, subtype: cube, size: [{length}, 0.1, 0.1], physics: rigidbody, \
         initial_angular_velocity: [0, 0, 360], angular_damping: 5}}"
        )
    };
    let [short, long] =
        [1.0, 10.0].map(|length| compare(&text(length), Some(1e-9)).bodies.remove(0));
    assert!(!short.agrees);
    assert_within(long.max_difference / short.max_difference, 10.0, 0.1);
}

#[test]
fn the_second_run_is_finer_in_every_respect_whatever_is_written() {
    let written = "solver: {steps_per_second: 600, substeps: 20, contact_frequency: 50, contact_margin: 0.001, impact_iterations: 20000}";
    for accuracy in ["draft", "standard", "exact"] {
        for more in ["", "fps: 1000", "steps_per_second: 2400", written] {
            let text = format!("{}accuracy: {accuracy}\n{more}", FALLING.replace("0.5", "0"));
            let [baseline, finer] = compare(&text, None).solvers;
            assert_eq!(
                finer.accuracy.to_string(),
                if accuracy == "draft" { "standard" } else { "exact" }
            );
            assert!(finer.steps_per_second >= 2.0 * baseline.steps_per_second, "{text}");
            assert!(finer.contact_frequency >= 2.0 * baseline.contact_frequency, "{text}");
            assert!(finer.contact_margin <= baseline.contact_margin / 2.0, "{text}");
            assert!(
                finer.substeps >= baseline.substeps
                    && finer.impact_iterations >= baseline.impact_iterations
            );
        }
    }
}

#[test]
fn both_runs_have_the_draws_and_placements_that_require_kept() {
    let text = "
        simulation_time: 0.2
        gravity: 0
        variants: 50
        require: {max_speed: 3, tries: 50}
        ball:
          type: geometry
          subtype: sphere
          physics: rigidbody
          initial_velocity: [{distribution_type: range, start: 0, end: 10}, 0, 0.1 * random()]
          placement: {region: [[-9, -9, -9], [9, 9, 9]]}";
    assert!((0..10).any(|index| load(text).simulate(index).unwrap().tries() > 1));
    let found = converge(text, Variants::OfScene, Some(1e-4));
    assert!(found.agrees, "{found:?}");
    assert!(found.variants.iter().map(|comparison| comparison.variant).eq(0..10));
    assert_eq!(converge(text, Variants::First(12), None).variants.len(), 12);
}

#[test]
fn a_clip_that_ends_at_rest_is_compared_to_the_end_of_the_longer() {
    let text = format!(
        "until_rest: true\n{FLOOR}\n{}",
        body("ball", [0.0, 0.0, 0.6], "subtype: sphere, radius: 0.5")
    );
    let found = compare(&text, None);
    assert!(found.agrees && found.seconds[0] < 2.0, "{found:?}");
    assert_eq!(found.bodies[0].agrees_until, Some(found.seconds[0].max(found.seconds[1])));
}

#[test]
fn runs_that_part_over_an_event_do_not_agree() {
    // At 60 steps a second the spring's top speed is 5.7 % short of 40, and at 240 only 0.35 %.
    let text = |action: &str| {
        let event = format!(", events: [{{name: fast, when: vx > 39, actions: [{action}]}}]}}");
        format!("simulation_time: 1\nsteps_per_second: 60\n{}", SPRING.replace('}', &event))
    };
    let paused = compare(&text("pause"), Some(100.0));
    assert!(paused.bodies[0].agrees && !paused.ends_together && !paused.agrees, "{paused:?}");
    let removed = compare(&text("remove"), Some(100.0));
    assert!(removed.ends_together && removed.bodies[0].agrees_until < Some(0.2), "{removed:?}");
}

#[test]
fn the_command_gives_a_short_verdict_and_writes_nothing() {
    let balls = "ball: {count: 30, type: geometry, subtype: sphere, physics: rigidbody, transform_operators: [translate: [9, '2 * $[index]', 0]]}";
    let folder = Folder::with_scene(&format!("simulation_time: 1\n{SPRING}{balls}"));
    let said = folder.succeed("converge scene.yaml --variants 2 --seed 3 --jobs 2").out;
    let lines: Vec<&str> = said.lines().collect();
    assert!(
        lines[3].starts_with("bob") && lines[3].ends_with("2 of 2, soonest in variant 0"),
        "{said}"
    );
    assert!(
        said.contains("and 11 more, of which 11 agree") && said.contains("not converged"),
        "{said}"
    );
    assert!(folder.succeed("converge scene.yaml --tolerance 0.1").out.contains("\nconverged"));
    assert_eq!(folder.run("converge scene.yaml --strict").code, 1);

    let json = folder.succeed("converge scene.yaml --variant 4 --set bob=null --json").out;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!([&json["ok"], &json["agrees"]], [true, true]);
    assert_eq!(json["variants"][0]["variant"], 4);
    assert_eq!(json["variants"][0]["bodies"].as_array().unwrap().len(), 30);
    assert_eq!(folder.files("").len(), 1);
}

#[test]
fn bad_input_and_failed_variants_have_their_exit_status() {
    let folder = Folder::with_scene(FALLING);
    for bad in ["--tolerance 0", "--tolerance -1", "--tolerance nan", "--set ball/mass=-1"] {
        let outcome = folder.run(&format!("converge scene.yaml {bad}"));
        assert!(outcome.code == 2 && outcome.err.contains("hint"), "{}", outcome.err);
    }
    let outcome = folder.run("converge scene.yaml --set require/max_speed=1");
    assert!(
        outcome.code == 1 && outcome.err.contains("1 variant failed (index 0)"),
        "{}",
        outcome.err
    );
}
