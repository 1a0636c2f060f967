//! Events on contact, outcomes, and sets that are balanced by them.

use serde_json::json;

use crate::harness::*;

fn dropped(height: f64, keys: &str) -> String {
    format!(
        "simulation_time: 1.2\n{FLOOR}\n{}",
        body(
            "ball",
            [0.0, 0.0, height + 0.1],
            &format!("subtype: sphere, radius: 0.1, mass: 2, restitution: 0, {keys}")
        )
    )
}

fn times(scene: &str) -> Vec<Option<f64>> {
    clip_of(&load(scene), 0)
        .outcomes()
        .into_iter()
        .map(|(_, outcome)| outcome.time.filter(|_| outcome.value))
        .collect()
}

#[test]
fn an_outcome_has_the_time_of_free_fall() {
    for height in [0.3, 1.0, 4.0f64] {
        let outcomes = "outcomes: {lands: {touch: [ball, floor]}, low: {body: ball, when: z < 0.2}, high: {body: ball, when: z > 9}}";
        let [Some(lands), Some(low), None] = times(&(dropped(height, "") + outcomes))[..] else {
            panic!("{height}")
        };
        assert!((lands - (2.0 * height / 9.81).sqrt()).abs() < 0.005, "{lands}");
        assert!((low - (2.0 * (height - 0.1) / 9.81).sqrt()).abs() < 0.01, "{low}");
    }
}

#[test]
fn a_touch_needs_its_least_impulse() {
    for height in [0.5, 3.0f64] {
        let momentum = 2.0 * (2.0 * 9.81 * height).sqrt();
        let event = |name: &str, share: f64| {
            format!("{{name: {name}, touch: floor, min_impulse: {}}}", share * momentum)
        };
        let events = format!("events: [{}, {}]", event("soft", 0.9), event("hard", 1.2));
        let fired = clip_of(&load(&dropped(height, &events)), 0).events();
        assert_eq!(Vec::from_iter(fired.iter().map(|event| &*event.name)), ["soft"]);
        assert!((fired[0].time - (2.0 * height / 9.81).sqrt()).abs() < 0.02);
    }
}

#[test]
fn a_group_is_touched_by_way_of_any_copy_and_cloth_touches_too() {
    let scene = format!(
        "simulation_time: 0.8\n{FLOOR}
post: {{count: 3, type: geometry, subtype: cube, physics: collision, size: 0.5, transform_operators: [translate: ['3 * $[index]', 0, 0.25]]}}
sheet: {{type: softbody, preset: cotton, cells: 4, size: [0.4, 0.4, 0], transform_operators: [translate: [3, 0, 1]]}}
{}outcomes: {{a: {{touch: [ball, post]}}, b: {{touch: [ball, post_1]}}, c: {{touch: [sheet, post_1]}}, d: {{touch: [sheet, floor]}}}}",
        body("ball", [6.0, 0.0, 1.5], "subtype: sphere, radius: 0.1")
    );
    assert_eq!(
        Vec::from_iter(times(&scene).iter().map(Option::is_some)),
        [true, false, true, false]
    );
}

#[test]
fn a_required_outcome_balances_a_set_exactly() {
    let folder = Folder::with_scene(
        "
        simulation_time: 0.3
        gravity: 0
        variants: 12
        outputs: [parquet]
        outcomes: {far: {body: ball, when: x > 0.24}}
        require: {outcomes: {far: '$[variant] % 2 == 0'}}
        speed: {distribution_type: range, start: 0, end: 1}
        ball: {type: geometry, subtype: sphere, physics: rigidbody, initial_velocity: ['$[/speed]', 0, 0]}",
    );
    folder.succeed("bake scene.yaml -o out");
    let reports = folder.reports("out");
    for (index, report) in reports.iter().enumerate() {
        assert_eq!(report["outcomes"]["far"]["value"], json!(index % 2 == 0));
        assert_eq!(report["draws"]["speed"].as_f64().unwrap() > 0.8, index % 2 == 0);
        assert_eq!(report["first_draws"].is_object(), report["tries"] != 1);
    }
    assert!(reports.len() == 12 && reports.iter().any(|report| report["tries"] != 1));
    assert!(
        String::from_utf8_lossy(&folder.read("out/manifest.parquet")).contains("outcomes/far/time")
    );
}

#[test]
fn a_wrong_outcome_is_explained() {
    for (more, expected) in [
        ("outcomes: {a: {touch: [ball, flor]}}", "did you mean `floor`"),
        ("outcomes: {a: {touch: ball}}", "does not name what is touched"),
        ("outcomes: {a: {when: z < 0}}", "needs a body and a condition"),
        ("outcomes: {a: {body: ball, when: z < 0, min_impulse: 1}}", "`min_impulse` needs `touch`"),
        ("require: {outcomes: {a: true}}", "has none named `a`"),
        (
            "outcomes: {a: {body: ball, when: z > 9}}\nrequire: {outcomes: {a: true}, tries: 2}",
            "`a` does not happen, and must",
        ),
    ] {
        let said = load(&(dropped(1.0, "") + more)).simulate(0).err().expect(more).to_string();
        assert!(said.contains(expected), "{said}");
    }
}
