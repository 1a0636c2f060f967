//! `permutate` and `bin_pack`.

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::harness::*;

#[test]
fn permutate_deals_each_pitch_once_in_every_order() {
    let scene = load(
        "
        mix: {harmonizer_type: permutate}
        slot: {count: 3, distribution_type: harmonized, harmonizer_name: mix, pitch: '$[index]'}",
    );
    let dealt = |index| {
        [0, 1, 2]
            .map(|slot| resolve_variant(&scene, index)[format!("slot_{slot}")].as_u64().unwrap())
    };
    let orders: BTreeSet<[u64; 3]> = (0..80).map(dealt).collect();
    assert_eq!(orders, [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]].into());
}

fn bin(count: usize, bin: [f64; 3], size: &str, settings: &str) -> String {
    dedent(&format!(
        "
        {settings}
        bin: {{harmonizer_type: bin_pack, bin_size: {bin:?}}}
        box:
          count: {count}
          type: geometry
          subtype: cube
          physics: rigidbody
          sides: {size}
          transform_operators:
          - transform: {{distribution_type: harmonized, harmonizer_name: bin, pitch: local_aabb}}
          - scale: $[sides]"
    ))
}

/// The least and greatest corner of each box, as the simulation starts.
fn corners(scene: &str, index: u64) -> Vec<[Vec3; 2]> {
    let scene = load(scene);
    let (resolved, states) = (resolve_variant(&scene, index), States::of(&clip_of(&scene, index)));
    let corners = |name: &String| {
        let half = (states.rotation_at(name, 0) * vector(&resolved[name]["sides"])).abs() / 2.0;
        [states.position_at(name, 0) - half, states.position_at(name, 0) + half]
    };
    states.names.iter().map(corners).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn packed_boxes_stay_in_the_bin_and_never_overlap(count in 1..80usize, sides in [1.0..3.0, 1.0..3.0, 1.0..3.0], is_y_up: bool, index: u64) {
        let size = "{distribution_type: range, start: [0.1, 0.1, 0.1], end: [0.9, 0.6, 0.5]}";
        let settings = format!("simulation_time: 0\n        up_axis: {}", if is_y_up { "Y" } else { "Z" });
        let boxes = corners(&bin(count, sides, size, &settings), index);
        for (at, [min, max]) in boxes.iter().enumerate() {
            prop_assert!((min.abs().sup(&max.abs()) - Vec3::from(sides) / 2.0).max() < 1e-6);
            for [other_min, other_max] in &boxes[..at] {
                prop_assert!((max.inf(other_max) - min.sup(other_min)).min() < 1e-6);
            }
        }
    }
}

#[test]
fn equal_boxes_fill_a_bin_exactly_and_one_more_is_left_out_with_a_warning() {
    let warnings = |count| {
        let scene = bin(count, [1.0, 0.9, 0.3], "[0.3, 0.1, 0.1]", "simulation_time: 0");
        assert_eq!(corners(&scene, 0).len(), 90);
        load(&scene).variant(0).unwrap().warnings().to_string()
    };
    assert_eq!(warnings(90), "");
    assert!(warnings(91).contains("only 90 of 91 fit"));
}

#[test]
fn a_packed_stack_stands() {
    let size = "{distribution_type: range, start: [0.3, 0.3, 0.2], end: [0.5, 0.5, 0.3]}";
    let floor = "floor: {type: geometry, subtype: plane, size: 9, physics: collision, transform_operators: [{translate: [0, 0, -1]}]}";
    let states = simulate(&(bin(40, [1.6, 1.6, 2.0], size, "simulation_time: 1") + floor));
    assert_eq!(states.names.len(), 41);
    for name in &states.names {
        assert_near(states.position(name), states.position_at(name, 0).into(), 3e-3);
    }
}

#[test]
fn a_pitch_may_be_bounds_that_lie_off_the_origin() {
    let resolved = resolve(
        "
        bin: {harmonizer_type: bin_pack, bin_size: [2, 4, 6]}
        matrix: {distribution_type: harmonized, harmonizer_name: bin, pitch: [[10, 10, 10], [12, 14, 16]]}",
    );
    assert_near(vector(&resolved["matrix"][3]), [-11.0, -12.0, -13.0], 1e-12);
}

#[test]
fn local_aabb_is_in_scene_units() {
    let states = simulate(&iro("
        bin: {harmonizer_type: bin_pack, bin_size: [20, 200, 20]}
        bottle:
          type: geometry
          subtype: bottle
          transform_operators:
          - transform: {distribution_type: harmonized, harmonizer_name: bin, pitch: local_aabb}
          - scale: [0.5, 0.5, 0.5]"));
    assert_near(states.position("bottle"), [0.0, -0.6, 0.0], 1e-9);
}

#[test]
fn a_shape_may_depend_on_where_another_bin_put_its_member() {
    // The first cube is 1 m tall on the floor of a bin 4 m tall, so its centre is 1.5 m down.
    let member = |bin: &str| {
        format!(
            "type: geometry, subtype: cube, transform_operators: [transform: {{distribution_type: harmonized, harmonizer_name: {bin}, pitch: local_aabb}}]"
        )
    };
    let scene = resolve(&format!(
        "second: {{{}, size: '-2 * $[/first/transform_operators~0/transform~3~2]'}}
first: {{{}}}
small: {{harmonizer_type: bin_pack, bin_size: [4, 4, 4]}}
large: {{harmonizer_type: bin_pack, bin_size: [10, 10, 10]}}",
        member("large"),
        member("small"),
    ));
    assert_within(scene["second"]["size"].as_f64().unwrap(), 3.0, 1e-12);
    let matrix = &scene["second"]["transform_operators"][0]["transform"];
    assert_within(vector(&matrix[3]).z, -3.5, 1e-12);
}
