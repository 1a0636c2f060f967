//! `placement`.

use proptest::prelude::*;

use crate::harness::*;

/// The gap between two boxes along the best of their 15 separating axes; negative if they overlap.
fn separation(states: &States, names: [&String; 2], half: Vec3) -> f64 {
    let axes =
        names.map(|name| [0, 1, 2].map(|axis| states.rotation_at(name, 0) * Vec3::ith(axis, 1.0)));
    let crossed =
        axes[0].iter().flat_map(|a| axes[1].iter().filter_map(|b| a.cross(b).try_normalize(1e-6)));
    let apart = states.position_at(names[0], 0) - states.position_at(names[1], 0);
    let gap = |along: Vec3| {
        let reach: f64 = axes
            .iter()
            .flat_map(|frame| (0..3).map(|at| half[at] * frame[at].dot(&along).abs()))
            .sum();
        apart.dot(&along).abs() - reach
    };
    axes.as_flattened().iter().copied().chain(crossed).map(gap).fold(f64::MIN, f64::max)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn placed_boxes_lie_inside_and_never_overlap(index: u64, rotation in "uniform|yaw|none") {
        let scene = load(&format!("
            simulation_time: 0
            box:
              count: 16
              type: geometry
              subtype: cube
              size: [0.9, 0.3, 0.2]
              placement: {{region: [[-1, -1, 0], [1, 1, 2]], rotation: {rotation}}}"));
        let (states, half) = (States::of(&clip_of(&scene, index)), Vec3::new(0.45, 0.15, 0.1));
        for (at, name) in states.names.iter().enumerate() {
            let turn = states.rotation_at(name, 0);
            let reach = turn.to_rotation_matrix().matrix().abs() * half;
            prop_assert!(((states.position_at(name, 0) - Vec3::z()).abs() + reach).max() <= 1.0 + 1e-9);
            prop_assert_eq!((turn * Vec3::z()).z > 1.0 - 1e-12, rotation != "uniform");
            prop_assert_eq!(turn.angle() == 0.0, rotation == "none");
            for other in &states.names[..at] {
                prop_assert!(separation(&states, [name, other], half) > 0.0);
            }
        }
    }

    #[test]
    fn placed_balls_keep_their_gap_from_each_other_and_from_what_was_there(index: u64) {
        let scene = load("
            simulation_time: 0
            rock: {type: geometry, subtype: sphere, radius: 0.2, physics: collision}
            ball: {count: 20, type: geometry, subtype: sphere, radius: 0.2, placement: {region: [[-1, -1, -1], [1, 1, 1]], gap: 0.1}}");
        let centres = States::of(&clip_of(&scene, index)).points("rigid/position", 0);
        for (at, centre) in centres.iter().enumerate() {
            prop_assert!(centres[..at].iter().all(|other| (other - centre).norm() >= 0.5));
        }
    }
}

#[test]
fn shapes_are_exact_so_a_ball_fits_in_the_hole_of_a_torus() {
    let states = simulate(
        "
        simulation_time: 0
        ring: {type: geometry, subtype: torus}
        ball: {type: geometry, subtype: sphere, radius: 0.2, placement: {region: [[-0.4, -0.4, -0.2], [0.4, 0.4, 0.2]]}}",
    );
    assert!(states.position("ball").norm() < 0.051);
}

#[test]
fn what_rests_on_a_surface_starts_without_a_jump() {
    let supports = [
        ("plane, size: 60", 0.0),
        ("cube, size: [3, 3, 0.2]", 0.1),
        ("room, table_width: 3, table_depth: 3", 0.0),
    ];
    for (support, top) in supports {
        let states = simulate(&format!(
            "
            simulation_time: 1
            thing:
              count: 12
              type: geometry
              subtype: {{distribution_type: set, index: '$[index]', values: [cube, sphere, cylinder, cone, torus, bottle]}}
              physics: rigidbody
              transform_operators: [{{scale: 0.3}}]
              placement: {{region: [[-2, -2, {top}], [2, 2, 1]], rest_on: support}}
            support: {{type: geometry, physics: collision, subtype: {support}}}"
        ));
        for (index, name) in states.names[..12].iter().enumerate() {
            let start = states.position_at(name, 0);
            assert!(
                (start.z - top - [0.15, 0.15, 0.15, 0.15, 0.075, 0.24][index % 6]).abs() < 2e-4,
                "{name} at {start:?}"
            );
            (0..=states.last)
                .for_each(|frame| assert_near(states.position_at(name, frame), start.into(), 1e-3));
        }
    }
}

#[test]
fn a_body_may_rest_on_a_cloth_or_on_one_that_is_placed_too() {
    let states = simulate(&format!(
        "
        simulation_time: 0
        cup: {{type: geometry, subtype: cylinder, radius: 0.1, height: 0.2, placement: {{region: [[-2, -2, 0], [2, 2, 2]], rest_on: sheet}}}}
        sheet:
          {{type: softbody, kind: cloth, size: [1, 1, 0], particle_radius: 0.01,
           placement: {{region: [[-2, -2, 0], [2, 2, 2]], rest_on: floor}}}}
        {FLOOR}"
    ));
    let sheet = states.points("soft/sheet/center", 0)[0];
    assert!((sheet.z - 0.01).abs() < 2e-4 && (states.position("cup").z - 0.12).abs() < 4e-4);
    assert!((states.position("cup") - sheet).norm() < 0.75);
}

#[test]
fn a_starting_velocity_may_depend_on_where_the_body_was_placed() {
    let states = simulate(&iro("
        simulation_time: 1
        ball:
          type: geometry
          subtype: sphere
          physics: rigidbody
          placement: {region: [[500, 500, 500], [900, 900, 900]]}
          initial_velocity: [200 - x, -y, 0]"));
    assert_near(states.position("ball"), [2.0, 0.0, states.position_at("ball", 0).z], 1e-3);
}

#[test]
fn a_body_may_just_touch_the_floor_in_a_region_of_its_own_height() {
    let cube = "cube: {type: geometry, subtype: cube, placement: {region: [[-5, -5, 0], [5, 5, 1]], rotation: yaw}}";
    assert_within(
        simulate(&format!("simulation_time: 0\n{FLOOR}\n{cube}")).position("cube").z,
        0.5,
        1e-9,
    );
}

#[test]
fn a_crowd_keeps_its_gap_also_far_from_the_origin() {
    for (x, rests) in [(0, ""), (300_000, ""), (0, ", rest_on: floor")] {
        let states = simulate(&format!(
            "
            simulation_time: 0
            floor: {{type: geometry, subtype: plane, size: 20, physics: collision}}
            ball: {{count: 300, type: geometry, subtype: sphere, radius: 0.1,
                   placement: {{region: [[{x}, 0, 0], [{}, 8, 0.5]], gap: 0.05{rests}}}}}",
            x + 8
        ));
        let centers = &states.points("rigid/position", 0)[1..];
        for (at, center) in centers.iter().enumerate() {
            assert!(centers[..at].iter().all(|other| (center - other).norm() >= 0.25));
            assert!(rests.is_empty() || (center.z - 0.1).abs() < 1e-3);
        }
    }
}

#[test]
fn a_body_that_dwarfs_its_region_is_suspected_of_other_units() {
    let hint = |size: f64| {
        let region = "placement: {region: [[0, 0, 0], [1, 2, 2]]}";
        let scene = format!("b: {{type: geometry, subtype: cube, size: {size}, {region}}}");
        load(&scene).variant(0).err().unwrap().to_string()
    };
    assert!(hint(100.0).contains("173.205 m across and the region 3.000 m"), "{}", hint(100.0));
    assert!(hint(1.5).contains("widen it"));
}

#[test]
fn a_region_that_is_far_too_small_is_no_matter_of_chance() {
    // A bake would look through a thousand variants for one without an error that names its variant.
    let variant_of = |keys: &str| {
        let scene = format!(
            "b: {{type: geometry, placement: {{region: [[-2, -2, 0], [2, 2, 2]]}}, {keys}}}"
        );
        let errors = load(&scene).variant(0).err().unwrap();
        assert!(errors.messages()[0].message.starts_with("no room"), "{errors}");
        errors.messages()[0].variant
    };
    for count in [40, 400, 20_000] {
        let keys = format!("subtype: sphere, count: {count}, color: {{distribution_type: color}}");
        assert_eq!(variant_of(&keys), None);
    }
    for keys in [
        "subtype: sphere, radius: 1, count: 5",
        "subtype: sphere, count: {distribution_type: integer, start: 90, end: 99}",
        "subtype: sphere, count: 90, radius: {distribution_type: set, values: [0.5]}",
    ] {
        assert_eq!(variant_of(keys), Some(0), "{keys}");
    }
}
