//! One row a touch.

use crate::harness::*;

struct Row {
    names: [String; 2],
    time: [f64; 2],
    point: Vec3,
    normal: Vec3,
    impulse: f64,
}

fn rows(scene: &str) -> Vec<Row> {
    let clip = clip_of(&load(scene), 0);
    let (states, arrays) = (States::of(&clip), clip.arrays());
    let names = |key: &str| arrays.iter().find(|array| array.name() == key).unwrap().texts();
    let numbers = |key: &str| states.numbers(&format!("contacts/{key}"));
    let row = |at: usize| Row {
        names: ["contacts/a", "contacts/b"].map(|key| names(key)[at].to_owned()),
        time: ["start", "end"].map(|key| numbers(key)[at]),
        point: Vec3::from_column_slice(&numbers("point")[3 * at..][..3]),
        normal: Vec3::from_column_slice(&numbers("normal")[3 * at..][..3]),
        impulse: numbers("impulse")[at],
    };
    (0..numbers("start").len()).map(row).collect()
}

#[test]
fn each_bounce_is_a_row_with_its_impulse() {
    let ball = body("ball", [1.0, 2.0, 1.1], "subtype: sphere, radius: 0.1, mass: 2");
    let (rows, speed) = (
        rows(&format!("simulation_time: 1.5\nrestitution: 0.8\n{FLOOR}\n{ball}")),
        (2.0 * 9.81_f64).sqrt(),
    );
    assert_eq!(rows.len(), 2);
    assert_eq!(rows[0].names, ["floor", "ball"]);
    assert!(
        (rows[0].time[0] - speed / 9.81).abs() < 0.015 && rows[0].time[1] - rows[0].time[0] < 0.03
    );
    assert_near(rows[0].point, [1.0, 2.0, 0.0], 0.02);
    assert_near(rows[0].normal, [0.0, 0.0, 1.0], 1e-4);
    assert_within(rows[0].impulse, 2.0 * 1.8 * speed, 0.03);
    assert_within(rows[1].impulse, 2.0 * 1.8 * 0.8 * speed, 0.03);
}

#[test]
fn resting_is_one_row_that_carries_the_weight_asleep_too() {
    let [lower, upper] = [("lower", 0.5), ("upper", 1.5)]
        .map(|(name, z)| body(name, [0.0, 0.0, z], "subtype: cube, mass: 3"));
    let rows = rows(&format!("simulation_time: 4\nwarmup: 0.2\n{FLOOR}\n{upper}{lower}"));
    assert_eq!(rows.len(), 2);
    for row in rows {
        let (mass, sign) = if row.names == ["upper", "lower"] { (3.0, -1.0) } else { (6.0, 1.0) };
        assert_eq!(row.time, [0.0, 4.0]);
        assert_within(row.impulse, mass * 9.81 * 4.0, 0.01);
        assert_near(row.normal, [0.0, 0.0, sign], 1e-3);
    }
}

#[test]
fn soft_bodies_touch_the_floor_and_each_other() {
    let jelly = |name: &str, z: f64| {
        format!(
            "{name}: {{type: softbody, preset: rubber, half_extents: [0.2, 0.2, 0.2], mass: 1, transform_operators: [translate: [1, 2, {z}]]}}\n"
        )
    };
    let rows = rows(&format!(
        "simulation_time: 3\n{FLOOR}\n{}{}",
        jelly("lower", 0.26),
        jelly("upper", 0.78)
    ));
    for (names, mass, height) in [(["floor", "lower"], 2.0, 0.0), (["lower", "upper"], 1.0, 0.45)] {
        let pair_rows: Vec<_> = rows.iter().filter(|row| row.names == names).collect();
        assert!((1..8).contains(&pair_rows.len()), "{names:?}: {}", pair_rows.len());
        assert_within(pair_rows.iter().map(|row| row.impulse).sum(), mass * 9.81 * 3.0, 0.1);
        assert_near(pair_rows[0].normal, [0.0, 0.0, 1.0], 0.2);
        assert!(
            (pair_rows[0].point.z - height).abs() < 0.1
                && (pair_rows[0].point.xy() - nalgebra::vector![1.0, 2.0]).amax() < 0.25,
            "{}",
            pair_rows[0].point
        );
    }
}

#[test]
fn a_touch_goes_on_while_all_sleeps_and_a_late_force_wakes_it() {
    let push = "push: {type: force, target: a, animation: {force: {interpolation: step, keyframes: [{time: 0, value: [0, 0, 0]}, {time: 3, value: [0, 0, 39.24]}]}}}";
    let states = simulate(&format!(
        "simulation_time: 4\n{FLOOR}\n{}{push}",
        body("a", [0.0, 0.0, 0.5], "subtype: cube, mass: 2")
    ));
    assert_within(states.numbers("contacts/impulse")[0], 2.0 * 9.81 * 3.0, 0.005);
    assert_within(states.position("a").z, 0.5 + 9.81 / 2.0, 0.005);
}
