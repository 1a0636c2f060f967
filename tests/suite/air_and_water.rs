//! `aero` on rigid bodies and particles, and `type: water`.

use std::f64::consts::{PI, TAU};

use crate::harness::*;

const G: f64 = 9.81;

fn particle(states: &States, key: &str) -> Vec3 {
    states.points(&format!("particles/drop/{key}"), states.last)[0]
}

/// That of a ball, with buoyancy.
fn terminal_speed(radius: f64, density: f64, fluid: f64, drag: f64) -> f64 {
    (8.0 / 3.0 * radius * G * (density - fluid).abs() / (fluid * drag)).sqrt()
}

/// A rigid ball and a particle like it.
fn balls(radius: f64, density: f64, height: f64, keys: &str) -> String {
    let mass = density * 4.0 / 3.0 * PI * radius.powi(3);
    body(
        "ball",
        [0.0, 0.0, height],
        &format!("subtype: sphere, radius: {radius}, mass: {mass}, {keys}"),
    ) + &format!(
        "drop: {{type: particles, collide: false, position: [0, 0, {height}], radius: {radius}, mass: {mass}, {keys}}}\n"
    )
}

#[test]
fn a_ball_reaches_its_terminal_speed_in_air() {
    for (radius, density, drag) in
        [(0.001, 20.0, 0.47), (0.02, 80.0, 0.47), (0.5, 4.0, 0.47), (0.1, 30.0, 1.5)]
    {
        let speed = terminal_speed(radius, density, 1.2, drag);
        let aero =
            if drag == 0.47 { "aero: {}".to_owned() } else { format!("aero: {{drag: {drag}}}") };
        let states =
            simulate(&format!("simulation_time: 4.5\n{}", balls(radius, density, 0.0, &aero)));
        assert_near(states.velocity("ball"), [0.0, 0.0, -speed], 0.02 * speed);
        assert_near(particle(&states, "velocity"), [0.0, 0.0, -speed], 0.02 * speed);
    }
}

#[test]
fn a_ball_sinks_or_rises_at_its_terminal_speed_in_water() {
    for (radius, density) in [(0.002, 7800.0), (0.05, 2500.0), (0.05, 1.0)] {
        let speed = terminal_speed(radius, density, 1000.0, 0.47).copysign(1000.0 - density);
        let states = simulate(&format!(
            "simulation_time: 1.2\nsea: {{type: water}}\n{}",
            balls(radius, density, -20.0, "gravity_scale: 1")
        ));
        assert_near(states.velocity("ball"), [0.0, 0.0, speed], 0.02 * speed.abs());
        assert_near(particle(&states, "velocity"), [0.0, 0.0, speed], 0.02 * speed.abs());
    }
}

#[test]
fn wind_carries_what_has_aero_and_nothing_else() {
    let states = simulate(&format!(
        "gravity: 0\nsimulation_time: 1\nbreeze: {{type: wind, velocity: [5, 0, 0]}}\n{}{}",
        balls(0.05, 20.0, 0.0, "aero: {}"),
        body("stone", [0.0, 3.0, 0.0], "subtype: cube")
    ));
    // Its speed through the air falls as 1 / (1 + k v t). It carries half its volume of air along.
    let rate = 3.0 / 8.0 * 1.2 * 0.47 / (0.05 * 20.6);
    let speed = 5.0 - 5.0 / (1.0 + rate * 5.0);
    assert_within(states.velocity("ball").x, speed, 0.01);
    assert_within(particle(&states, "velocity").x, speed, 0.01);
    assert_eq!(states.velocity("stone"), Vec3::zeros());
}

#[test]
fn backspin_lifts_a_ball() {
    let keys = "subtype: sphere, radius: 0.02, density: 500, aero: {drag: 0}, initial_velocity: [20, 0, 0], \
                initial_angular_velocity: [0, -5730, 0]";
    let states =
        simulate(&format!("gravity: 0\nsimulation_time: 0.1\n{}", body("ball", [0.0; 3], keys)));
    // The lift coefficient is the ratio of the surface's speed to the ball's, which is 0.1.
    let lift = 0.5 * 1.2 * PI * 4e-4 * 400.0 * 0.1;
    assert_within(states.velocity("ball").z, lift / states.mass("ball") * 0.1, 0.03);
}

/// A disk that starts at a tilt, with its tilt in each frame, whole turns counted.
fn falling_disk(radius: f64, area_density: f64, seconds: f64) -> (States, Vec<f64>) {
    let states = simulate(&format!(
        "simulation_time: {seconds}\nfps: 120\nleaf: {{type: geometry, subtype: disk, physics: rigidbody, radius: {radius}, \
         mass: {}, aero: {{}}, transform_operators: [rotateY: 30]}}",
        area_density * PI * radius * radius
    ));
    let step =
        |f| (states.rotation_at("leaf", f + 1) / states.rotation_at("leaf", f)).scaled_axis().y;
    let tilts = (0..states.last).scan(PI / 6.0, |tilt, frame| {
        *tilt += step(frame);
        Some(*tilt)
    });
    let tilts = tilts.collect();
    (states, tilts)
}

#[test]
fn a_leaf_flutters_all_the_way_down_at_about_the_speed_of_a_level_one() {
    for (radius, area_density) in [(0.04, 0.08), (0.1, 0.2), (0.3, 0.6)] {
        let (states, tilts) = falling_disk(radius, area_density, 6.0);
        let late = &tilts[tilts.len() / 2..];
        let swings = late.windows(3).filter(|it| (it[1] - it[0]) * (it[2] - it[1]) < 0.0).count();
        let [least, most] =
            [f64::min, f64::max].map(|pick| late.iter().copied().reduce(pick).unwrap());
        assert!(
            swings >= 4 && most - least > 0.7,
            "{radius}: {swings} swings over {least}..{most}"
        );
        let sunk = states.position_at("leaf", states.last / 2).z - states.position("leaf").z;
        assert_within(sunk / 3.0, (2.0 * area_density * G / 1.2).sqrt(), 0.4);
    }
}

#[test]
fn the_lightest_bodies_never_outrun_a_gale() {
    for shape in [
        "subtype: plane, size: 0.1",
        "subtype: cube, size: [0.2, 0.02, 0.05]",
        "subtype: sphere, radius: 0.05",
    ] {
        for mass in [1e-7, 1e-4] {
            let states = simulate(&format!(
                "simulation_time: 1\ngale: {{type: wind, velocity: [40, 0, 0]}}\n\
                 scrap: {{type: geometry, physics: rigidbody, {shape}, mass: {mass}, aero: {{}}, transform_operators: [rotateXYZ: [20, 30, 40]]}}"
            ));
            assert_near(states.velocity("scrap"), [40.0, 0.0, 0.0], 4.0);
            assert!(
                (0..=states.last).all(|frame| states.velocity_at("scrap", frame).norm() < 50.0)
            );
        }
    }
}

#[test]
fn blocks_float_at_the_share_of_their_density() {
    for size in [0.03f64, 0.3, 3.0] {
        let densities = [100.0, 500.0, 900.0];
        let block = |(at, density): (usize, &f64)| {
            let keys =
                format!("subtype: cube, size: [{0}, {0}, {size}], density: {density}", 2.0 * size);
            body(&format!("block{at}"), [3.0 * size * at as f64, 0.0, 2.0 + 0.3 * size], &keys)
        };
        let states = simulate(&format!(
            "simulation_time: {}\nsteps_per_second: {}\nsea: {{type: water, level: 2, size: 100}}\n{}",
            12.0 * size.sqrt(),
            if size > 1.0 { 60 } else { 240 },
            String::from_iter(densities.iter().enumerate().map(block))
        ));
        for (at, density) in densities.into_iter().enumerate() {
            let draft = 2.0 - states.position(&format!("block{at}")).z + size / 2.0;
            assert_within(draft / size, density / 1000.0, 0.01);
        }
    }
}

#[test]
fn round_shapes_float_where_they_displace_their_weight() {
    // A cap of a quarter of a ball's height has 5/32 of its volume.
    let states = simulate(&format!(
        "simulation_time: 3\nsea: {{type: water}}\n{}",
        balls(0.05, 156.25, 0.05, "gravity_scale: 1")
    ));
    assert_within(0.05 - states.position("ball").z, 0.025, 0.01);
    assert_within(0.05 - particle(&states, "position").z, 0.025, 0.01);
}

#[test]
fn a_tilted_plank_rights_itself() {
    for length in [0.2f64, 4.0] {
        let states = simulate(&format!(
            "simulation_time: {}\nsea: {{type: water}}\nplank: {{type: geometry, subtype: cube, physics: rigidbody, density: 500, \
             size: [{length}, {}, {}], transform_operators: [rotateXYZ: [65, 20, 0]]}}",
            5.0 * length.sqrt(),
            length / 5.0,
            length / 25.0
        ));
        let normal = states.rotation_at("plank", states.last) * Vec3::z();
        assert!(normal.xy().norm() < 0.005, "{length}: {normal:?}");
        assert!(states.position("plank").z.abs() < 0.005 * length / 25.0);
    }
}

#[test]
fn the_lightest_bodies_come_to_rest_on_water() {
    for (shape, reach) in [
        ("subtype: cube, size: 0.05", 0.044),
        ("subtype: cube, size: [0.3, 0.2, 0.002]", 0.002),
        ("subtype: plane, size: 0.1", 0.006),
    ] {
        for height in [-0.2, 0.3] {
            let states = simulate(&format!(
                "simulation_time: 3\nsea: {{type: water}}\nscrap: {{type: geometry, physics: rigidbody, {shape}, density: 2, \
                 transform_operators: [translate: [0, 0, {height}], rotateXYZ: [20, 10, 0]]}}"
            ));
            let (at, speed) = (states.position("scrap").z, states.velocity("scrap").z);
            assert!(
                at.abs() < reach && speed.abs() < 0.05,
                "{shape} from {height}: at {at}, {speed} m/s"
            );
        }
    }
}

#[test]
fn a_joint_bears_the_whole_buoyancy_of_a_light_body() {
    let states = simulate(&format!(
        "simulation_time: 1.5\nsea: {{type: water}}\n{}mooring: {{type: joint, subtype: fixed, body0: buoy}}",
        body("buoy", [0.0, 0.0, -3.0], "subtype: cube, size: 0.5, density: 30")
    ));
    assert_within(states.points("joints/force", states.last)[0].z, -970.0 * 0.125 * G, 0.01);
}

#[test]
fn the_shards_of_a_broken_block_float() {
    let keys = "subtype: cube, size: 0.2, density: 500, fracture: {pieces: 5}, events: [{name: crack, when: t > 0.1, actions: [break]}]";
    let states = simulate(&format!(
        "simulation_time: 2\nsea: {{type: water}}\n{}",
        body("block", [0.0; 3], keys)
    ));
    for shard in (0..5).map(|at| format!("block/{at}")) {
        assert!(states.position(&shard).z.abs() < 0.02, "{:?}", states.position(&shard));
    }
}

#[test]
fn a_raft_sinks_by_the_weight_of_its_load() {
    let states = simulate(&format!(
        "simulation_time: 5\nsea: {{type: water}}\n{}{}",
        body("raft", [0.0, 0.0, 0.1], "subtype: cube, size: [1, 1, 0.2], density: 20"),
        body("load", [0.0, 0.0, 0.35], "subtype: cube, size: 0.2, mass: 60")
    ));
    assert_within(0.1 - states.position("raft").z, 0.064, 0.01);
}

#[test]
fn a_small_float_rides_the_surface_that_is_drawn_and_drifts_with_the_current() {
    let states = simulate(&format!(
        "simulation_time: 4\nwarmup: 2\nsea: {{type: water, size: [16, 2], cells: 16, current: [0.3, 0, 0], waves: {{height: 0.2, length: 8}}}}\n{}",
        body("cork", [0.0; 3], "subtype: cube, size: [0.1, 0.1, 0.04], density: 500")
    ));
    let k = TAU / 8.0;
    let height = |x: f64, time: f64| 0.1 * (k * (x - 0.3 * time) - (G * k).sqrt() * time).cos();
    for frame in 0..=states.last {
        let (time, cork) = (frame as f64 / 30.0, states.position_at("cork", frame));
        assert!((cork.z - height(cork.x, time)).abs() < 0.004, "{cork:?} at {time}");
        let drawn = states.points("water/sea/position", frame);
        assert!(
            drawn.len() == 17 * 3
                && drawn.iter().all(|at| (at.z - height(at.x, time)).abs() < 1e-6)
        );
    }
    // Over one period it drifts with the current, and by Stokes's drift of a² k ω.
    let drift = (states.position_at("cork", 68).x - states.position_at("cork", 0).x) * 30.0 / 68.0;
    assert_within(drift, 0.3 + 0.01 * k * (G * k).sqrt(), 0.05);
}

#[test]
fn water_acts_only_under_its_surface_and_holds_things_up_while_they_settle() {
    let states = simulate(&format!(
        "simulation_time: 0\nsettle: 2\npool: {{type: water, size: 1, center: [5, 0]}}\n{}{}",
        body("inside", [5.0, 0.0, 0.0], "subtype: cube, size: [0.1, 0.1, 0.04], density: 250"),
        body("outside", [4.0, 0.0, 0.0], "subtype: cube, size: 0.1, density: 250")
    ));
    assert_within(states.position("inside").z, 0.01, 0.03);
    assert!(states.position("outside").z < -10.0);
}

#[test]
fn soft_bodies_and_cloth_float_or_sink_by_their_density() {
    for density in [5.0, 300.0, 700.0] {
        let states = simulate(&format!(
            "simulation_time: 4\nsea: {{type: water}}\nslab: {{type: geometry, subtype: cube, physics: softbody, cells: [2, 2, 1], \
             size: [0.4, 0.4, 0.1], density: {density}, transform_operators: [translate: [0, 0, 0.1]]}}"
        ));
        let draft = 0.05 - states.points("soft/slab/center", states.last)[0].z;
        assert!((draft - density * 1e-4).abs() < 0.002, "{density}: {draft}");
    }
    for (area_density, floats) in [(0.3, true), (3.0, false)] {
        let states = simulate(&format!(
            "simulation_time: 2\nsea: {{type: water}}\nrag: {{type: softbody, preset: cotton, size: [0.3, 0.3, 0], cells: 4, \
             thickness: 0.001, area_density: {area_density}, transform_operators: [translate: [0, 0, 0.1]]}}"
        ));
        let height = states.points("soft/rag/center", states.last)[0].z;
        assert!(
            if floats { height.abs() < 0.003 } else { height < -0.15 },
            "{area_density}: {height}"
        );
    }
}

#[test]
fn the_surface_is_in_pictures_and_labels() {
    let folder = Folder::with_scene(
        "simulation_time: 0\nscreen_width: 9\nscreen_height: 9\nsea: {type: water, level: 1, waves: {height: 0.5, length: 10}}\n\
         eye: {type: camera, transform_operators: [translate: [0, 0, 5]]}",
    );
    let formats = [simkiln::Format::Depth, simkiln::Format::Instance];
    let clip = folder.clip();
    let layers = clip.render(None, &formats, &Default::default()).unwrap();
    let middle =
        |name: &str| layers.iter().find(|it| it.name() == name).unwrap().numbers().unwrap()[40];
    assert_within(middle("depth"), 3.75, 1e-3);
    assert_eq!(middle("instance"), 1.0);
}

#[test]
fn a_far_pond_changes_neither_a_leaf_nor_a_raft() {
    let near = "
simulation_time: 1
leaf: {type: geometry, subtype: cube, size: [0.6, 0.4, 0.002], density: 100, physics: rigidbody, aero: {}, transform_operators: [translate: [0, 0, 9], rotateX: 20]}
raft: {type: geometry, subtype: cube, size: [1, 1, 0.2], density: 400, physics: rigidbody}
sea: {type: water, size: 10, waves: {height: 0.2, length: 6}}
";
    let pond = "pond: {type: water, size: 2, waves: {height: 0.01, length: 0.3}, center: [50, 0]}";
    let [alone, beside] = [near, &format!("{near}{pond}")].map(simulate);
    assert!(alone.position("leaf").z < 8.5 && alone.position("raft").norm() > 1e-3);
    assert_eq!(alone.numbers("rigid/position"), beside.numbers("rigid/position"));
}
