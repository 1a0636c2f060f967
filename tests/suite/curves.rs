//! `placement` along a curve.

use std::f64::consts::TAU;

use crate::harness::*;

fn placed(count: usize, placement: &str) -> String {
    format!(
        "simulation_time: 0\n{FLOOR}\npiece: {{count: {count}, type: geometry, subtype: cube, size: [0.02, 0.1, 0.2], \
         physics: rigidbody, placement: {{{placement}}}}}"
    )
}

#[test]
fn copies_stand_evenly_round_a_closed_curve_and_face_along_it() {
    for radius in [0.5, 20.0] {
        let point = |at: i32| f64::from(at) * TAU / 8.0;
        let points =
            Vec::from_iter((0..8).map(point).map(|it| [radius * it.cos(), radius * it.sin(), 0.0]));
        let states =
            simulate(&placed(20, &format!("curve: {points:?}, closed: true, rest_on: floor")));
        for at in 0..20 {
            let (name, (sin, cos)) =
                (format!("piece_{at}"), (f64::from(at) * TAU / 20.0).sin_cos());
            assert_near(states.position(&name), [radius * cos, radius * sin, 0.1], 0.006 * radius);
            assert!((states.position(&name).z - 0.1).abs() < 2e-4, "{:?}", states.position(&name));
            assert_near(states.rotation_at(&name, 0) * Vec3::x(), [-sin, cos, 0.0], 0.02);
            assert_near(states.rotation_at(&name, 0) * Vec3::z(), [0.0, 0.0, 1.0], 1e-9);
        }
    }
}

#[test]
fn spacing_is_measured_along_straight_lines_and_twist_turns_each_copy() {
    let curve = "curve: [[0, 0, 5], [1, 0, 5], [1, 0, 2]], smooth: false";
    let states = simulate(&placed(4, &format!("{curve}, spacing: 0.6, twist: 90")));
    let expected = [[0.0, 0.0, 5.0], [0.6, 0.0, 5.0], [1.0, 0.0, 4.8], [1.0, 0.0, 4.2]];
    for (at, position) in expected.into_iter().enumerate() {
        assert_near(states.position(&format!("piece_{at}")), position, 1e-9);
    }
    assert_near(states.rotation_at("piece_1", 0) * Vec3::y(), [0.0, 0.0, 1.0], 1e-9);
    assert_near(states.rotation_at("piece_3", 0) * Vec3::x(), [0.0, 0.0, -1.0], 1e-9);
    assert_near(simulate(&placed(4, curve)).position("piece_3"), [1.0, 0.0, 2.0], 1e-9);
}

#[test]
fn a_resolved_scene_has_the_same_poses() {
    let scene = load(&placed(5, "curve: [[0, 0, 0], [1, 1, 0], [2, 0, 0]], rest_on: floor"));
    let again = simulate(&scene.resolve(0).unwrap().to_yaml());
    assert_eq!(
        again.points("rigid/position", 0),
        States::of(&clip_of(&scene, 0)).points("rigid/position", 0)
    );
}

#[test]
fn mistakes_in_a_curve_are_explained() {
    for (keys, said) in [
        ("gap: 1", "either a `region` or a `curve`"),
        ("curve: [[1, 1, 1], [1, 1, 1]]", "two points that differ"),
        ("curve: [[0, 0, 1], [1, 0, 1]], spacing: 0.5", "room for 3 of 4"),
        ("curve: [[0, 0, 0], [90, 0, 0]], rest_on: floor", "cannot rest on `floor` there"),
        ("region: [[0, 0, 1], [3, 3, 3]], twist: 9", "`twist` has no effect"),
    ] {
        let text =
            load(&placed(4, keys)).variant(0).map_or_else(|errors| errors, |it| it.warnings());
        assert!(text.to_string().contains(said), "{text}");
    }
}
