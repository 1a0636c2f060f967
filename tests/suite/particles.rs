//! Particles under formula forces.

use std::f64::consts::TAU;

use crate::harness::*;

fn particles(settings: &str, keys: &str) -> States {
    simulate(&format!("{settings}\np: {{type: particles, {keys}}}"))
}

fn position(states: &States) -> Vec3 {
    states.points("particles/p/position", states.last)[0]
}

fn velocity(states: &States) -> Vec3 {
    states.points("particles/p/velocity", states.last)[0]
}

#[test]
fn free_fall_is_exact_from_the_first_step() {
    let states = particles("simulation_time: 1", "position: [0, 0, 10], velocity: [1, 0, 0]");
    assert_near(position(&states), [1.0, 0.0, 10.0 - 4.905], 1e-6);
    assert_near(velocity(&states), [1.0, 0.0, -9.81], 1e-6);
}

#[test]
fn a_spring_keeps_its_period() {
    let keys = "gravity_scale: 0, mass: 2, position: [1, 0, 0], forces: [{id: 1, vec: ['-8 * PI^2 * x', 0, 0]}]";
    let states = particles("simulation_time: 5.25\nfps: 4", keys);
    // Verlet runs (ω h)² / 24 fast, which is 0.004 rad after these 5¼ periods.
    assert_near(position(&states), [0.0; 3], 0.005);
    assert_within(velocity(&states).x, -TAU, 0.001);
}

#[test]
fn a_circular_orbit_keeps_its_radius_for_ten_turns() {
    let pull = |axis| format!("'-100 * {axis} / pow(x*x + y*y + z*z, 1.5)'");
    let keys = format!(
        "gravity_scale: 0, position: [4, 0, 0], velocity: [0, 5, 0], forces: [{{vec: [{}, {}, {}]}}]",
        pull("x"),
        pull("y"),
        pull("z")
    );
    let states = particles("simulation_time: 51\nfps: 2", &keys);
    for frame in 0..=states.last {
        assert_within(states.points("particles/p/position", frame)[0].norm(), 4.0, 5e-4);
    }
}

#[test]
fn halving_the_step_quarters_the_error_under_drag() {
    let terminal = (9.81f64 / 0.5).sqrt();
    let exact = -terminal * terminal / 9.81 * (9.81 / terminal).cosh().ln();
    let error = |rate: u32| {
        let settings = format!("simulation_time: 1\nfps: 1\nsteps_per_second: {rate}");
        position(&particles(&settings, "fz: '-0.5 * v * vz'")).z - exact
    };
    assert_within(error(20) / error(40), 4.0, 0.1);
    assert!(error(120).abs() < 5e-4);
}

#[test]
fn forces_are_summed_in_scene_units() {
    let keys = "mass: 2, position: [100, 0, 0], gravity_scale: 0, fx: 100, forces: [{vec: [300, 'x > 99 ? 400 : 0', 0]}]";
    assert_near(
        position(&particles("simulation_time: 1\nmeters_per_unit: 0.01", keys)),
        [2.0, 1.0, 0.0],
        1e-6,
    );
}

#[test]
fn birth_formulas_know_the_index_the_number_and_the_position() {
    let keys = "number: 600, position: [i / n, 'random()', 0], velocity: [2x, 0, 0], mass: 1 + i, fz: 1, gravity_scale: 0";
    let states = particles("simulation_time: 1", keys);
    let (start, end) =
        (states.points("particles/p/position", 0), states.points("particles/p/position", 30));
    for i in [0, 255, 256, 599] {
        assert_near(end[i], [3.0 * i as f64 / 600.0, start[i].y, 0.5 / (1.0 + i as f64)], 1e-6);
    }
    assert_within(start.iter().map(|point| point.y).sum::<f64>() / 600.0, 0.5, 0.1);
}

#[test]
fn random_differs_by_variant_particle_and_step() {
    let scene = load(
        "simulation_time: 1\nsteps_per_second: 120\np: {type: particles, number: 2000, gravity_scale: 0, fx: 'random() - 0.5'}",
    );
    let speeds = |index| States::of(&clip_of(&scene, index)).points("particles/p/velocity", 30);
    assert_eq!(speeds(0), speeds(0));
    assert_ne!(speeds(0), speeds(1));
    // A random walk of 120 steps, each of variance h² / 12.
    let variance = speeds(0).iter().map(|speed| speed.x * speed.x).sum::<f64>() / 2000.0;
    assert_within(variance, 1.0 / 120.0 / 12.0, 0.1);
}

#[test]
fn a_component_that_is_not_finite_is_zero_and_is_counted() {
    let scene = "simulation_time: 1\nsteps_per_second: 120\np: {type: particles, gravity_scale: 0, forces: [{vec: [1 / y, 0, 0]}, {vec: [2, 0, 0]}]}";
    let clip = clip_of(&load(scene), 0);
    assert_near(position(&States::of(&clip)), [1.0, 0.0, 0.0], 1e-6);
    assert!(clip.warnings().to_string().contains("not finite 120 times"));
}

#[test]
fn particles_land_slide_and_stop_unless_they_do_not_collide() {
    let settings = format!("simulation_time: 2\n{FLOOR}");
    let sliding =
        particles(&settings, "position: [0, 0, 0.05], velocity: [3, 0, 0], friction: 0.3");
    // Friction acts at the end of a step, which shortens the slide by half a step's travel.
    assert_near(position(&sliding), [9.0 / (2.0 * 0.4 * 9.81), 0.0, 0.05], 0.015);
    assert_near(velocity(&sliding), [0.0; 3], 1e-6);
    assert!(position(&particles(&settings, "position: [0, 0, 1], collide: false")).z < -10.0);
    assert!(position(&particles(&settings, "position: [0, 0, 1], mask: [7]")).z < -10.0);
}

#[test]
fn a_bounce_reaches_restitution_squared_of_the_height() {
    let states = particles(
        &format!("simulation_time: 1.5\nfps: 120\nrestitution: 0.8\n{FLOOR}"),
        "position: [0, 0, 2.05]",
    );
    let highest = (90..=states.last)
        .map(|frame| states.points("particles/p/position", frame)[0].z)
        .fold(0.0, f64::max);
    assert_within(highest - 0.05, 2.0 * 0.64, 0.01);
}

#[test]
fn fast_particles_pass_through_no_wall_or_cloth() {
    let turned = "transform_operators: [{translate: [0, 30, 0]}]";
    let walls = [
        format!(
            "{{type: geometry, subtype: cube, size: [4, 0.01, 4], physics: collision, {turned}}}"
        ),
        format!(
            "{{type: softbody, kind: cloth, size: [4, 0, 4], cells: 1, pinned: [0, 1, 2, 3], particle_radius: 0.005, {turned}}}"
        ),
    ];
    for wall in walls {
        let keys = "number: 300, radius: 0.005, position: [random() - 0.5, 'random()', random() - 0.5], velocity: [0, 500, 0]";
        let states = particles(&format!("simulation_time: 0.5\ngravity: 0\nwall: {wall}"), keys);
        assert!(
            states
                .points("particles/p/position", states.last)
                .iter()
                .all(|at| (29.9..30.0).contains(&at.y)),
            "{wall}"
        );
    }
}

#[test]
fn particles_push_rigid_and_soft_bodies_and_momentum_is_kept() {
    let keys = "number: 100, mass: 0.02, position: [-1 - random(), 0.4 * random() - 0.2, 0.4 * random() - 0.2], velocity: [5, 0, 0]";
    let hit =
        |body: &str| particles(&format!("simulation_time: 1\ngravity: 0\nbody: {body}"), keys);
    let of_particles =
        |states: &States| 0.02 * states.points("particles/p/velocity", 30).iter().sum::<Vec3>().x;

    let rigid = hit("{type: geometry, subtype: cube, physics: rigidbody, mass: 8}");
    // Each particle in turn sticks, and closes 1 / 401 of the gap in speed.
    assert_within(rigid.velocity("body").x, 5.0 * (1.0 - (400.0f64 / 401.0).powi(100)), 0.005);
    assert_within(8.0 * rigid.velocity("body").x + of_particles(&rigid), 10.0, 1e-4);

    let soft = hit("{type: softbody, mass: 8, cell_model: neo_hookean}");
    let speed = soft.points("soft/body/velocity", 30).iter().sum::<Vec3>().x / 125.0;
    assert!(speed > 0.9);
    assert_within(8.0 * speed + of_particles(&soft), 10.0, 1e-3);
}

#[test]
fn a_moving_body_carries_particles_ahead_of_it() {
    let keys = "[{time: 0, value: [-1, 0, 0]}, {time: 0.1, value: [19, 0, 0]}]";
    let paddle = format!(
        "{{type: geometry, subtype: cube, size: [0.02, 1, 1], physics: kinematic, animation: {{translate: {{keyframes: {keys}}}}}}}"
    );
    let states = particles(&format!("simulation_time: 0.1\ngravity: 0\npaddle: {paddle}"), "");
    assert!(position(&states).x > 19.0);
    assert_within(velocity(&states).x, 200.0, 1e-3);
}

#[test]
fn the_ground_stops_a_slide_in_v_squared_over_2_mu_g_and_gives_no_bounce() {
    let states = particles(
        "simulation_time: 4\nrestitution: 1",
        "ground: true, friction: 0.2, velocity: [3, 4, 0]",
    );
    let distance = 25.0 / (2.0 * 0.2 * 9.81);
    assert_near(position(&states), [0.6 * distance, 0.8 * distance, 0.0], 1e-4);
    assert_eq!(velocity(&states), Vec3::zeros());
    let dropped = particles(
        "simulation_time: 1\nup_axis: Y\nrestitution: 1",
        "ground: true, position: [0, 1, 0]",
    );
    assert_eq!([position(&dropped), velocity(&dropped)], [Vec3::zeros(); 2]);
    let thrown = particles("simulation_time: 0.5", "ground: true, velocity: [0, 0, 4]");
    assert_near(position(&thrown), [0.0, 0.0, 2.0 - 9.81 / 8.0], 1e-6);
}

#[test]
fn nothing_creeps_below_the_static_limit_and_lift_lowers_that_limit() {
    let pushed = |force: &str| {
        position(&particles(
            "simulation_time: 2",
            &format!("ground: true, mass: 2, forces: [{{vec: {force}}}]"),
        ))
    };
    assert_eq!(pushed("[9.8, 0, 0]"), Vec3::zeros());
    assert_near(pushed("[10.81, 0, 0]"), [1.0, 0.0, 0.0], 1e-5);
    assert_near(pushed("[8.81, 0, 4]"), [1.0, 0.0, 0.0], 1e-5);
    assert_near(pushed("[0, 0, 21.62]"), [0.0, 0.0, 2.0], 1e-5);
}

#[test]
fn a_trajectory_is_added_to_free_flight_and_a_flow_carries() {
    let states = particles(
        "simulation_time: 1",
        "position: [1, 0, 9], velocity: [0, 2, 0], trajectory: [cos(t), 0, 0]",
    );
    assert_near(states.points("particles/p/position", 0)[0], [2.0, 0.0, 9.0], 0.0);
    assert_near(position(&states), [1.0 + 1f64.cos(), 2.0, 9.0 - 4.905], 1e-6);
    assert_near(velocity(&states), [-1f64.sin(), 2.0, -9.81], 1e-5);
    let carried =
        particles("simulation_time: 2\ngravity: 0", "position: [1, 0, 0], flow: [-y, x, 0]");
    assert_near(position(&carried), [2f64.cos(), 2f64.sin(), 0.0], 1e-4);
}

#[test]
fn births_are_spread_evenly_and_each_particle_lives_its_lifetime() {
    let states = particles(
        "simulation_time: 3",
        "number: 700, emit: {start: 0.5, end: 2}, lifetime: 0.7001, velocity: [1, 0, 0]",
    );
    for frame in 0..=states.last {
        for (i, found) in states.points("particles/p/position", frame).iter().enumerate() {
            let age = frame as f64 / 30.0 - (0.5 + 1.5 * i as f64 / 700.0);
            if (-1e-9..0.7001).contains(&age) {
                assert_near(*found, [age, 0.0, -4.905 * age * age], 1e-6);
            } else {
                assert!(found.x.is_nan(), "particle {i} in frame {frame}");
            }
        }
    }
}

#[test]
fn regrouping_a_force_changes_only_its_last_digits() {
    let forces = [
        ["-x * cos(t)", "3 - y / 2", "-(z + 1) * 2 + sin(t)"],
        ["-y", "x", "4"],
        ["-9 * x / (1 + x*x + y*y)", "(y + 1) * (x - 2) / 9", "2 / (2 + z*z)"],
        ["-x * x * x", "-abs(x) * y", "sin(x) * cos(y) - t"],
    ];
    for [x, y, z] in forces {
        // A term in `vx` keeps a force from being regrouped.
        let [fast, plain] = ["", " + 0 * vx"].map(|more| {
            let states = simulate(&format!(
                "simulation_time: 2\np: {{type: particles, number: 300, mass: 1 + i / n, position: [i / n, 1, -i / n],
  forces: [vec: ['{x}{more}', '{y}', '{z}'], vec: [0.5, 0, '-z']]}}"
            ));
            ["position", "velocity"].map(|key| states.points(&format!("particles/p/{key}"), states.last)).concat()
        });
        assert!(fast.iter().zip(&plain).all(|(a, b)| (a - b).norm() < 1e-5), "{x}, {y}, {z}");
    }
}

#[test]
fn a_particle_at_the_very_centre_of_a_ball_harms_nothing() {
    let ball = body("ball", [0.0; 3], "subtype: sphere");
    let states =
        simulate(&format!("gravity: 0\nsimulation_time: 0.1\n{ball}p: {{type: particles}}"));
    assert_near(states.position("ball"), [0.0; 3], 1e-9);
}

/// Arrows need the particles of each frame, so with them a swarm keeps in step with the clock.
const IN_STEP: &str = "overlays: {forces: individual}";

#[test]
fn a_swarm_that_runs_ahead_gives_what_one_in_step_does() {
    let start = "number: 700, position: [i / n, 1, 0.5 + random()], velocity: [0, random(), 1]";
    for law in [
        "forces: [{vec: ['-x / hypot(x, y)', -y * cos(t), 9]}]",
        "forces: [{vec: [-vx, random(), 0]}], ground: true, emit: {start: 0.1, end: 0.6}, lifetime: 0.5",
        "trajectory: [cos(t), 0, 0]",
        "flow: [-y, x, 0]",
    ] {
        for clock in ["simulation_time: 0.9", "simulation_time: 0.5\nwarmup: 0.4\nloop: 0.2"] {
            let [ahead, in_step] = ["", IN_STEP]
                .map(|more| particles(&format!("{clock}\n{more}"), &format!("{start}, {law}")));
            for key in ["particles/p/position", "particles/p/velocity"] {
                let [ahead, in_step] = [&ahead, &in_step].map(|states| states.numbers(key).iter());
                assert!(ahead.map(|x| x.to_bits()).eq(in_step.map(|x| x.to_bits())), "{law}");
            }
        }
    }
}

#[test]
fn a_swarm_that_runs_ahead_blows_up_when_one_in_step_does() {
    // 1e30 m/s is passed at 0.5 s, between two frames.
    let swarm = "fps: 9\np: {type: particles, forces: [{vec: [2e30 * mass, 0, 0]}]}";
    for more in ["", IN_STEP] {
        let scene = load(&format!("simulation_time: 2\n{more}\n{swarm}"));
        let error = scene.variant(0).unwrap().simulate().err().unwrap().to_string();
        assert!(error.contains("`p` blew up at 0.556 s"), "{error}");
    }
}
