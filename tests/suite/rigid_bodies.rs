//! Shapes, masses and contacts.

use std::f64::consts::PI;

use crate::harness::*;

fn on_floor(settings: &str, body: &str) -> States {
    simulate(&format!("{settings}\n{FLOOR}\nbody: {{type: geometry, physics: rigidbody, {body}}}"))
}

fn at_height(height: f64) -> String {
    format!("transform_operators: [{{translate: [0, 0, {height}]}}]")
}

#[test]
fn a_body_falls_as_gravity_says() {
    let fall = |settings: &str, keys: &str| {
        let body = format!("ball: {{type: geometry, subtype: sphere, physics: rigidbody, {keys}}}");
        simulate(&format!("simulation_time: 2\n{settings}\n{body}")).position("ball")
    };
    assert_near(fall("", ""), [0.0, 0.0, -19.62], 0.03);
    assert_near(fall("up_axis: y", "gravity_scale: 0.5"), [0.0, -9.81, 0.0], 0.02);
    assert_near(fall("gravity: 5\ngravity_direction: [3, 0, 4]", ""), [6.0, 0.0, 8.0], 0.02);
    assert_near(
        fall("meters_per_unit: 0.001", "initial_velocity: [1000, 0, 0]"),
        [2.0, 0.0, -19.62],
        0.03,
    );
    assert_near(fall("gravity: 0.002", ""), [0.0, 0.0, -0.004], 1e-5);
    assert_near(fall("gravity: 0", "initial_velocity: [0.001, 0, 0]"), [0.002, 0.0, 0.0], 1e-6);
}

#[test]
fn frames_run_from_zero_to_the_end_time_inclusive() {
    for (settings, frames, end) in [
        ("simulation_time: 0", 1, 0.0),
        ("simulation_time: 2.3\nfps: 10", 24, 2.3),
        ("fps: 2.5", 13, 4.8),
    ] {
        let states = simulate(&format!("{settings}\ncube: {{type: geometry, subtype: cube}}"));
        assert_eq!((states.last + 1, states.numbers("time")[states.last]), (frames, end));
    }
}

#[test]
fn each_shape_has_its_true_mass_and_inertia() {
    // Volume, then the inertia for each kg about the up axis and about X.
    let shapes = [
        ("cube, size: [1, 2, 3]", 6.0, 5.0 / 12.0, 13.0 / 12.0),
        ("sphere", PI / 6.0, 0.1, 0.1),
        ("cylinder, height: 2", PI / 2.0, 0.125, 4.75 / 12.0),
        ("cone", PI / 12.0, 0.075, 0.075),
        ("capsule", PI * 5.0 / 12.0, 0.115, 0.3025),
        ("torus", PI * PI / 16.0, 0.296875, 0.1640625),
        ("sphere, transform_operators: [{scale: [2, 1, 4]}]", PI * 4.0 / 3.0, 0.25, 0.85),
        (
            "compound, parts: {a: {subtype: cube}, b: {subtype: cube, transform_operators: [{translate: [0, 2, 0]}]}}",
            2.0,
            7.0 / 6.0,
            7.0 / 6.0,
        ),
    ];
    for (shape, volume, about_up, about_x) in shapes {
        for (axis, torque, inertia) in [(2, "[0, 0, 100]", about_up), (0, "[100, 0, 0]", about_x)] {
            let states = simulate(&format!(
                "
                gravity: 0
                simulation_time: 0.5
                body: {{type: geometry, physics: rigidbody, density: 500, subtype: {shape}}}
                twist: {{type: force, target: body, torque: {torque}}}"
            ));
            assert_within(states.mass("body"), 500.0 * volume, 1e-9);
            assert_within(states.spin("body")[axis], 50.0 / (500.0 * volume * inertia), 1e-3);
        }
    }
}

#[test]
fn each_shape_comes_to_rest_upright_at_its_own_height() {
    let shapes = [
        ("cube, size: [1, 2, 0.4]", "1", 0.2),
        ("sphere, radius: 0.3", "1", 0.3),
        ("cylinder, height: 2", "1", 1.0),
        ("cone", "1", 0.5),
        ("torus", "1", 0.25),
        ("bottle", "1", 0.8),
        ("bottle", "0.2", 0.16),
        ("cylinder", "[1, 0.4, 2]", 1.0),
        ("cone", "[1, 0.5, 1]", 0.5),
        ("sphere", "[2, 2, 0.5]", 0.25),
    ];
    for (shape, scale, height) in shapes {
        let operators = format!(
            "[{{translate: [0.3, 0, {}]}}, {{rotateZ: 17}}, {{scale: {scale}}}]",
            height + 0.02
        );
        let states = on_floor("", &format!("subtype: {shape}, transform_operators: {operators}"));
        let (position, up) =
            (states.position("body"), states.rotation_at("body", states.last) * Vec3::z());
        assert!(
            (position.z - height).abs() < 1e-3 && up.z > 0.999,
            "{shape} at {scale}: {position:?}, {up:?}"
        );
    }
}

#[test]
fn a_torus_has_a_hole_and_planes_and_disks_have_edges() {
    let passes = |target: &str, x: f64| {
        let states = simulate(&format!(
            "
            simulation_time: 1
            target: {{type: geometry, physics: collision, subtype: {target}}}
            ball: {{type: geometry, subtype: sphere, radius: 0.1, physics: rigidbody, transform_operators: [{{translate: [{x}, {x}, 1]}}]}}"
        ));
        (states.position("ball") - Vec3::new(x, x, 1.0 - 9.81 / 2.0)).norm() < 0.02
    };
    assert!(passes("torus", 0.0) && !passes("torus", 0.35));
    assert!(passes("torus, transform_operators: [{scale: [1, 2, 1]}]", 0.0));
    assert!(!passes("plane", 0.45) && passes("plane", 0.65));
    assert!(!passes("disk", 0.3) && passes("disk", 0.45));
}

#[test]
fn a_plane_above_the_floor_is_a_thin_shelf() {
    let states = simulate(&format!(
        "
        simulation_time: 1
        friction: 0
        {FLOOR}
        shelf: {{type: geometry, subtype: plane, physics: collision, transform_operators: [{{translate: [2, 0, 0.55]}}]}}
        puck: {{type: geometry, subtype: cube, size: 0.5, physics: rigidbody, initial_velocity: [4, 0, 0], {}}}",
        at_height(0.25)
    ));
    assert_near(states.position("puck"), [4.0, 0.0, 0.25], 2e-3);
}

#[test]
fn friction_stops_a_block_in_v_squared_over_2_mu_g() {
    for (rule, friction) in [("average", 0.35), ("multiply", 0.1), ("min", 0.2), ("max", 0.5)] {
        let keys = format!(
            "subtype: cube, size: [1, 1, 0.2], friction: 0.2, initial_velocity: [3, 0, 0], {}",
            at_height(0.1)
        );
        let states = on_floor(&format!("friction_combine: {rule}"), &keys);
        assert_within(states.position("body").x, 9.0 / (2.0 * friction * 9.81), 0.01);
    }
}

#[test]
fn a_bounce_keeps_its_share_of_the_speed() {
    let keys = format!(
        "subtype: sphere, restitution: 0.8, initial_velocity: [0, 0, -2], {}",
        at_height(1.0)
    );
    let states = on_floor("gravity: 0\nsimulation_time: 1\nrestitution: 0.4", &keys);
    assert_within(states.velocity("body").z, 2.0 * 0.6, 0.01);
}

#[test]
fn damping_slows_exponentially() {
    let states = simulate(
        "
        gravity: 0
        simulation_time: 2
        angular_damping: 0.25
        ball: {type: geometry, subtype: sphere, physics: rigidbody, linear_damping: 0.5,
               initial_velocity: [1, 0, 0], initial_angular_velocity: [0, 180, 0]}",
    );
    assert_within(states.velocity("ball").x, (-1.0f64).exp(), 0.005);
    assert_within(states.spin("ball").y, PI * (-0.5f64).exp(), 0.005);
}

#[test]
fn layers_and_masks_decide_what_collides() {
    let lands = |keys: &str| {
        on_floor("simulation_time: 1", &format!("subtype: cube, {keys}, {}", at_height(1.0)))
            .position("body")
            .z
            > 0.0
    };
    assert!(
        lands("layers: [3]")
            && lands("mask: [0, 5]")
            && !lands("mask: [5]")
            && !lands("layers: []")
    );
}

#[test]
fn a_geometry_without_physics_neither_falls_nor_stops_others() {
    let states = simulate(&format!(
        "
        simulation_time: 1
        ghost: {{type: geometry, subtype: cube}}
        ball: {{type: geometry, subtype: sphere, physics: rigidbody, {}}}",
        at_height(2.0)
    ));
    assert_eq!(states.position("ghost"), Vec3::zeros());
    assert!(states.position("ball").z < -2.0);
}

#[test]
fn a_kinematic_body_keeps_to_its_track_and_pushes_others() {
    let states = simulate(&format!(
        "
        simulation_time: 2
        {FLOOR}
        crate: {{type: geometry, subtype: cube, physics: rigidbody, transform_operators: [{{translate: [1.5, 0, 0.5]}}]}}
        ram:
          type: geometry
          subtype: cube
          physics: kinematic
          animation: {{translate: {{keyframes: [{{time: 0, value: [0, 0, 0.5]}}, {{time: 2, value: [2, 0, 0.5]}}]}}}}"
    ));
    assert_near(states.position_at("ram", 15), [0.5, 0.0, 0.5], 1e-12);
    assert_near(states.velocity_at("ram", 15), [1.0, 0.0, 0.0], 1e-6);
    assert_within(states.position("crate").x, 3.0, 0.01);
}

#[test]
fn a_bullet_passes_through_nothing_static_kinematic_or_moving() {
    for wall in [
        "physics: collision",
        "physics: kinematic",
        "physics: rigidbody",
        "physics: rigidbody, initial_velocity: [-900, 0, 0]",
    ] {
        let states = simulate(&format!(
            "
            gravity: 0
            simulation_time: 0.2
            bullet: {{type: geometry, subtype: sphere, radius: 0.02, physics: rigidbody, initial_velocity: [1000, 0, 0]}}
            wall: {{type: geometry, subtype: cube, size: [0.02, 2, 2], {wall}, transform_operators: [{{translate: [37, 0, 0]}}]}}"
        ));
        assert!(states.position("bullet").x < states.position("wall").x, "{wall}");
    }
}

#[test]
fn a_resting_bead_is_not_knocked_through_a_thin_wall() {
    let walls = [
        "subtype: cube, size: [2, 2, 0.002]",
        "subtype: disk",
        "subtype: cube, size: [2, 2, 0.03]",
    ];
    for (wall, speed) in walls.into_iter().flat_map(|wall| [0.3, 1.0, 3.0, 10.0].map(|s| (wall, s)))
    {
        let hammer = format!("subtype: sphere, restitution: 1, initial_velocity: [0, 0, -{speed}]");
        let states = simulate_warned(&format!(
            "gravity: 0\nsimulation_time: {}\nfps: 120\nwall: {{type: geometry, physics: collision, {wall}}}\n{}{}",
            (0.15 / speed * 120.0_f64).ceil() / 120.0,
            body("bead", [0.0, 0.0, 0.2], "subtype: sphere, radius: 0.01, restitution: 1"),
            body("hammer", [0.0, 0.0, 0.73], &hammer),
        ));
        let heights = (0..=states.last).map(|frame| states.position_at("bead", frame).z);
        let lowest = heights.fold(1.0, f64::min);
        assert!((0.0..0.12).contains(&lowest), "{wall}, {speed}: {lowest}");
    }
}

#[test]
fn four_hundred_overlapping_cubes_ease_apart_above_the_floor() {
    // Being pushed out of an overlap is a gain in energy, and the report says so.
    let states = simulate_warned(&iro("
        gravity: 981
        simulation_time: 3
        floor: {type: geometry, subtype: plane, physics: collision, transform_operators: [{scale: 60}]}
        cube:
          count: 400
          type: geometry
          subtype: cube
          physics: rigidbody
          transform_operators:
          - translate: {distribution_type: range, start: [-150, -10, -150], end: [150, 100, 150]}
          - rotateXYZ: {distribution_type: range, start: [0, 0, 0], end: [360, 360, 360]}
          - scale: 0.3"));
    let start = &states.points("rigid/position", 0)[1..];
    assert!(start.iter().filter(|at| at.y < 0.0).count() > 20, "some must start under the floor");
    let end = &states.points("rigid/position", states.last)[1..];
    assert!(
        end.iter().all(|at| at.y > 0.145 && at.y < 2.0 && at.norm() < 2.2 + 3.0 * 2.0),
        "two seconds at 3 m/s from the heap"
    );
    let apart = |at: usize| end[..at].iter().map(move |other| (other - end[at]).norm());
    assert!((0..400).flat_map(apart).all(|distance| distance > 0.29));
    let speeds = (0..=states.last).flat_map(|frame| states.points("rigid/velocity", frame));
    assert!(
        speeds.map(|velocity| velocity.norm()).fold(0.0, f64::max) < 7.0,
        "no faster than a fall from the heap"
    );
}

#[test]
fn a_pyramid_is_a_wall_of_separate_boxes_that_stands() {
    let states = on_floor(
        "simulation_time: 2",
        "subtype: pyramid, pyramid_size: 3, box_size: 0.5, offset: 0.1, y_position: 2",
    );
    assert_eq!(states.names.len(), 1 + 6);
    for (name, place) in
        [("body_0", [-0.6, 2.0, 0.25]), ("body_3", [-0.3, 2.0, 0.75]), ("body_5", [0.0, 2.0, 1.25])]
    {
        assert_near(states.position_at(name, 0), place, 1e-6);
        assert_near(states.position(name), place, 2e-3);
    }
}

#[test]
fn a_pyramid_draws_size_and_colour_for_each_box() {
    let scene = "
        simulation_time: 0
        wall:
          type: geometry
          subtype: pyramid
          pyramid_size: 4
          box_size: {distribution_type: range, start: 0.2, end: 0.4}
          color: {distribution_type: color}";
    let (boxes, states) = (&resolve(scene)["wall"]["boxes"], simulate(scene));
    assert_ne!(boxes[0]["color"], boxes[1]["color"]);
    assert_ne!(boxes[0]["box_size"], boxes[1]["box_size"]);
    assert_within(
        states.mass("wall_9"),
        1000.0 * boxes[9]["box_size"].as_f64().unwrap().powi(3),
        1e-9,
    );
}

#[test]
fn a_room_has_a_table_at_zero_a_floor_and_walls() {
    let ball_in = |room: &str, ball: &str| {
        let ball = format!(
            "ball: {{type: geometry, subtype: sphere, radius: 0.1, physics: rigidbody, {ball}}}"
        );
        simulate(&format!(
            "simulation_time: 2\nroom: {{type: geometry, subtype: room, {room}}}\n{ball}"
        ))
        .position("ball")
    };
    let near_the_end = "transform_operators: [{translate: [0.9, 0, 0.5]}]";
    assert_within(ball_in("", near_the_end).z, 0.1, 0.01);
    for room in ["has_table: false", "table_rotation: 90", "table_width: 1"] {
        assert_within(ball_in(room, near_the_end).z, -0.65, 0.01);
    }
    let thrown = format!("initial_velocity: [0, 9, 0], {}", at_height(0.5));
    assert!(ball_in("", &thrown).y < 3.5 && ball_in("has_walls: no", &thrown).y > 10.0);
    assert!((4.0..7.0).contains(&ball_in("zoom: 2", &thrown).y));
}

#[test]
fn each_effector_changes_a_bottle() {
    let mass = |key: &str| {
        simulate(&format!("simulation_time: 0\nb: {{type: geometry, subtype: bottle, {key}}}"))
            .mass("b")
    };
    for (key, fuller) in [("base", false), ("neck", true), ("horizontal", true), ("vertical", true)]
    {
        let [low, high] = [0, 1].map(|value| mass(&format!("{key}_effector: {value}")));
        assert!(low != high && (high > low) == fuller, "{key}: {low}, {high}");
        assert!(low.max(high) < 1000.0 * PI * 0.04 * 1.6);
    }
}

#[test]
fn a_cylinder_rolls_on_at_two_thirds_of_the_speed_it_slid_at() {
    for (radius, speed) in [(0.5, 1.5), (0.1, 1.0)] {
        let operators = format!("[{{translate: [0, 0, {radius}]}}, {{rotateX: 90}}]");
        let keys = format!(
            "subtype: cylinder, radius: {radius}, initial_velocity: [{speed}, 0, 0], transform_operators: {operators}"
        );
        assert_within(
            on_floor("simulation_time: 10", &keys).velocity("body").x,
            speed * 2.0 / 3.0,
            0.01,
        );
    }
}

#[test]
fn a_slow_body_far_from_the_origin_still_moves() {
    for (start, rate) in [(100.0, 120), (1000.0, 120), (20.0, 5000)] {
        let states = simulate(&format!(
            "
            gravity: 0
            simulation_time: 2
            steps_per_second: {rate}
            body: {{type: geometry, subtype: cube, physics: rigidbody, initial_velocity: [0.01, 0, 0], transform_operators: [{{translate: [{start}, 0, 0]}}]}}"
        ));
        assert_within(states.position("body").x - start, 0.02, 0.001);
    }
}

#[test]
fn a_swinging_blade_hits_a_small_ball() {
    let track = "animation: {rotateZ: {keyframes: [{time: 0, value: 0}, {time: 0.2, value: 170}]}}";
    for blade in [
        format!("physics: kinematic, {track}"),
        "physics: rigidbody, initial_angular_velocity: [0, 0, 2400]".to_owned(),
    ] {
        let states = simulate(&format!(
            "
            gravity: 0
            simulation_time: 0.2
            blade: {{type: geometry, subtype: cube, size: [2, 0.02, 1], {blade}}}
            ball: {{type: geometry, subtype: sphere, radius: 0.03, physics: rigidbody, transform_operators: [{{translate: [0, 0.9, 0]}}]}}"
        ));
        assert!(states.velocity("ball").x < -10.0, "{blade}");
    }
}

#[test]
fn a_ball_flies_under_a_lone_plane() {
    let states = simulate(
        "
        simulation_time: 0.6
        sheet: {type: geometry, subtype: plane, physics: collision}
        ball: {type: geometry, subtype: sphere, radius: 0.1, physics: rigidbody, initial_velocity: [-5, 0, 0], transform_operators: [{translate: [2, 0, 0.1]}]}",
    );
    assert_within(states.position("ball").x, -1.0, 1e-4);
}

#[test]
fn a_box_that_lands_flat_stays_where_it_fell() {
    let states = simulate(&format!(
        "simulation_time: 2\n{FLOOR}\na: {{type: geometry, subtype: cube, size: 0.2, physics: rigidbody, transform_operators: [translate: [0, 0, 1]]}}"
    ));
    assert_near(states.position("a"), [0.0, 0.0, 0.1], 1e-3);
}

#[test]
fn dropped_columns_stop_swaying_and_sleep() {
    let boxes = (0..40).map(|at: u32| {
        let jitter = |step: u32| f64::from(at * step % 11) * 0.002;
        let place =
            [f64::from(at / 10) * 0.25 + jitter(7), jitter(3), 0.125 + f64::from(at % 10) * 0.25];
        body(&format!("b{at}"), place, "subtype: cube, size: 0.2")
    });
    let states = simulate(&format!("simulation_time: 4\n{FLOOR}\n{}", boxes.collect::<String>()));
    assert_eq!(
        states.points("rigid/position", states.last),
        states.points("rigid/position", states.last - 15)
    );
    assert_within(states.position("b39").z, 1.9, 0.005);
}

#[test]
fn an_absurd_speed_through_a_static_body_fails_and_does_not_hang() {
    let scene = format!(
        "gravity: 1e15\n{}b: {{type: geometry, subtype: cylinder, physics: collision}}",
        body("a", [0.0; 3], "subtype: cylinder")
    );
    assert!(load(&scene).simulate(0).err().unwrap().to_string().contains("blew up"));
}

#[test]
fn a_body_lands_slides_and_sleeps_alike_alone_and_among_many() {
    let [alone, among] = [1, 40].map(|others| {
        simulate(&format!(
            "
            simulation_time: 3
            floor: {{type: geometry, subtype: plane, size: 20, physics: collision}}
            box: {{type: geometry, subtype: cube, size: 0.05, physics: rigidbody,
                  initial_velocity: [1, 0, 0], transform_operators: [translate: [0, 0, 0.04]]}}
            post: {{count: {others}, type: geometry, subtype: cube, physics: collision,
                   transform_operators: [translate: [\"2 * $[index]\", 5, 1]]}}"
        ))
    });
    assert_eq!(among.velocity("box").norm(), 0.0);
    for frame in 0..=90 {
        assert_near(among.position_at("box", frame), alone.position_at("box", frame).into(), 1e-6);
    }
}

/// It slides off the other card, bounces off a wall, and comes back edge on.
#[test]
fn a_card_thinner_than_the_contact_margin_is_stopped_by_the_card_that_it_lay_on() {
    for (thickness, margin) in [(0.0002, 0.00025), (0.0015, 0.002)] {
        let card = format!("type: geometry, subtype: cube, size: [0.09, 0.06, {thickness}]");
        let states = simulate(&format!(
            "simulation_time: 0.5\nrestitution_combine: max\nfriction: 0\nsolver: {{contact_margin: {margin}}}
floor: {{type: geometry, subtype: plane, physics: collision, size: 20}}
wall: {{type: geometry, subtype: cube, physics: collision, size: 0.1, restitution: 1, transform_operators: [translate: [0.25, 0, 0]]}}
under: {{{card}, physics: collision, transform_operators: [translate: [0, 0, {}]]}}
over: {{{card}, physics: rigidbody, initial_velocity: [2, 0, 0], transform_operators: [translate: [0, 0, {}]]}}",
            0.5 * thickness,
            1.5 * thickness
        ));
        assert_within(states.position("over").x, 0.09, 0.02);
    }
}
