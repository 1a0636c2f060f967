//! Bodies that break.

use nalgebra::Matrix3;

use crate::harness::*;

fn shards(states: &States, whole: &str) -> Vec<String> {
    states.names.iter().filter(|name| name.starts_with(&format!("{whole}/"))).cloned().collect()
}

/// A body's mass, centre of mass, inertia about that, velocity and spin in a frame.
fn motion(states: &States, name: &str, frame: usize) -> (f64, Vec3, Matrix3<f64>, Vec3, Vec3) {
    let at = states.names.iter().position(|known| known == name).unwrap();
    let axes = states.rotation_at(name, frame).to_rotation_matrix().into_inner();
    let center = Vec3::from_column_slice(&states.numbers("rigid/center_of_mass")[3 * at..][..3]);
    let tensor = Matrix3::from_column_slice(&states.numbers("rigid/inertia")[9 * at..][..9]);
    let (center, spin) = (
        states.position_at(name, frame) + axes * center,
        states.points("rigid/angular_velocity", frame)[at],
    );
    (
        states.mass(name),
        center,
        axes * tensor * axes.transpose(),
        states.velocity_at(name, frame),
        spin,
    )
}

/// The momentum of some bodies, their angular momentum about the origin, and their kinetic energy.
fn totals(states: &States, names: &[String], frame: usize) -> (Vec3, Vec3, f64) {
    names.iter().fold(Default::default(), |sum, name| {
        let (mass, center, tensor, velocity, spin) = motion(states, name, frame);
        let energy = (mass * velocity.norm_squared() + spin.dot(&(tensor * spin))) / 2.0;
        (
            sum.0 + velocity * mass,
            sum.1 + center.cross(&velocity) * mass + tensor * spin,
            sum.2 + energy,
        )
    })
}

/// When the first body to break did, if any.
fn first_break(scene: &str) -> Option<f64> {
    let clip = clip_of(&load(&format!("outcomes: {{broke: {{break: it}}}}\n{scene}")), 0);
    clip.outcomes()[0].1.time
}

#[test]
fn shards_sum_to_the_mass_centre_and_inertia_of_the_whole() {
    let bowl =
        format!("subtype: mesh, path: '{}'", root().join("samples/assets/bowl.obj").display());
    let ell = "subtype: compound, parts: {a: {subtype: cube, size: [1, 0.2, 0.2]}, b: {subtype: cube, size: [0.2, 0.2, 1], transform_operators: [translate: [0.4, 0, 0.6]]}}";
    for shape in ["subtype: cube, size: [2, 0.3, 0.01]", &bowl, ell] {
        for (pattern, pieces) in [
            ("uniform", 2),
            ("uniform", 60),
            ("impact, center: [0.2, 0, 0]", 40),
            ("radial, center: [0.1, 0, 0]", 40),
            ("splinter", 25),
        ] {
            let cut = body(
                "it",
                [0.0; 3],
                &format!("{shape}, mass: 3, fracture: {{pieces: {pieces}, pattern: {pattern}}}"),
            );
            let states = simulate_warned(&format!(
                "simulation_time: 0\n{cut}{}",
                body("plain", [0.0; 3], &format!("{shape}, mass: 3, mask: 5"))
            ));
            let (parts, (mass, center, tensor, ..)) =
                (shards(&states, "it"), motion(&states, "plain", 0));
            assert!(
                (0.7..1.6).contains(&(parts.len() as f64 / f64::from(pieces))),
                "{} of {pieces}, {pattern}, {shape}",
                parts.len()
            );
            let (mut sum, mut moment, mut inertia) = (0.0, Vec3::zeros(), Matrix3::zeros());
            for (mass, at, own, ..) in parts.iter().map(|name| motion(&states, name, 0)) {
                let lever = at - center;
                (sum, moment) = (sum + mass, moment + lever * mass);
                inertia += own
                    + (Matrix3::identity() * lever.norm_squared() - lever * lever.transpose())
                        * mass;
            }
            assert_within(sum, mass, 1e-9);
            assert!(
                moment.norm() < 1e-6 && (inertia - tensor).norm() < 1e-6 * tensor.norm(),
                "{pattern}, {shape}"
            );
        }
    }
}

#[test]
fn a_break_keeps_both_momenta_and_makes_no_energy() {
    for (size, pieces, speed, restitution) in
        [(1.0, 8, 10.0, 0.0), (1.0, 60, 30.0, 0.5), (0.1, 30, 100.0, 0.0)]
    {
        let slab = format!(
            "subtype: cube, size: [{}, {size}, {size}], initial_angular_velocity: [40, 0, 0], fracture: {{pieces: {pieces}, strength: 1e6}}",
            size / 10.0
        );
        let ball = format!(
            "subtype: sphere, radius: {}, density: 7800, initial_velocity: [{speed}, 0, 0]",
            size / 10.0
        );
        let bodies = body("it", [0.0, 1.0, 0.0], &slab)
            + &body("ball", [-size, 1.0 + 0.2 * size, 0.1 * size], &ball);
        let states = simulate(&format!(
            "simulation_time: 0.3\ngravity: 0\nrestitution: {restitution}\n{bodies}"
        ));
        let present = &states.numbers("rigid/present")[states.last * states.names.len()..];
        assert!(present[0] == 0.0 && present[1..].iter().all(|&it| it == 1.0));
        let before = totals(&states, &["it".to_owned(), "ball".to_owned()], 0);
        for frame in 1..=states.last {
            let now = totals(&states, &states.names[1..], frame);
            assert!((now.0 - before.0).norm() < 1e-3 * before.0.norm(), "{now:?} {before:?}");
            assert!((now.1 - before.1).norm() < 1e-2 * before.1.norm(), "{now:?} {before:?}");
            assert!(now.2 <= before.2 * (1.0 + 1e-6), "{now:?} {before:?}");
        }
    }
}

#[test]
fn a_bullet_goes_through_a_pane_that_stands_and_a_pebble_bounces_off() {
    let pane = "it: {type: geometry, subtype: cube, size: [0.006, 1, 1], density: 2500, physics: collision,
      fracture: {pieces: 80, strength: 4e7, pattern: radial, support: [[-1, -1, -1], [1, 1, -0.49]]}}\n";
    let shot = |speed: f64| {
        let ball =
            format!("subtype: sphere, radius: 0.02, mass: 0.25, initial_velocity: [{speed}, 0, 0]");
        simulate(&format!(
            "simulation_time: 0.1\ngravity: 0\n{pane}{}",
            body("ball", [-0.025, 0.2, 0.1], &ball)
        ))
    };
    let states = shot(40.0);
    assert!(states.velocity("ball").x > 28.0, "{:?}", states.velocity("ball"));
    let names = shards(&states, "it");
    assert!(names.iter().any(|name| states.position(name) == states.position_at(name, 0)));
    let smallest = names.iter().min_by(|a, b| states.mass(a).total_cmp(&states.mass(b))).unwrap();
    assert_near(states.position_at(smallest, 0), [0.0, 0.2, 0.1], 0.08);
    let states = shot(0.1);
    assert!(
        states.velocity("ball").x < 1e-3
            && states.numbers("rigid/present")[states.last * states.names.len()] == 1.0
    );
}

#[test]
fn a_hanging_bar_parts_at_its_strength_times_its_area() {
    for (side, pieces, strength) in
        [(0.05, 4, 1e6), (0.05, 16, 2e7), (0.1, 60, 1e6), (0.01, 10, 1e7)]
    {
        let limit: f64 = strength * side * side;
        let scene = format!(
            "simulation_time: 1\ngravity: 0\n{}hook: {{type: joint, subtype: fixed, body0: it, anchor: [0, 0, 0.5]}}
pull: {{type: force, target: it, transform_operators: [translate: [0, 0, -0.5]],
  animation: {{force: {{keyframes: [{{time: 0, value: [0, 0, 0]}}, {{time: 1, value: [0, 0, {}]}}]}}}}}}",
            body("it", [0.0; 3], &format!("subtype: cube, size: [{side}, {side}, 1], fracture: {{pieces: {pieces}, strength: {strength}}}")),
            -2.0 * limit
        );
        assert_within(2.0 * first_break(&scene).unwrap(), 1.0, 0.1);
    }
}

#[test]
fn a_beam_breaks_under_its_own_weight_at_its_critical_length() {
    for (depth, pieces, strength) in [(0.1, 80, 1e6), (0.02, 200, 3e6)] {
        let critical = f64::sqrt(strength * depth / (3.0 * 1000.0 * 9.81));
        for (share, breaks) in [(0.9, false), (1.2, true)] {
            let length = share * critical;
            let fracture = format!(
                "{{pieces: {pieces}, strength: {strength}, support: [[-9, -1, -1], [{}, 1, 1]]}}",
                1e-6 - length / 2.0
            );
            let beam = format!(
                "it: {{type: geometry, subtype: cube, size: [{length}, {depth}, {depth}], physics: collision, fracture: {fracture}}}"
            );
            assert_eq!(
                first_break(&format!("simulation_time: 0.1\n{beam}")).is_some(),
                breaks,
                "{depth} {share}"
            );
        }
    }
}

#[test]
fn a_wall_stands_on_the_floor_and_falls_when_its_support_goes() {
    // Its weight presses with 20 kPa, and as a beam between its ends it would bear 240 kPa.
    let wall = |z: f64| {
        body(
            "it",
            [0.0, 0.0, z],
            "subtype: cube, size: [8, 0.3, 2], fracture: {pieces: 100, strength: 5e4}",
        )
    };
    assert_eq!(first_break(&format!("simulation_time: 1\n{FLOOR}\n{}", wall(1.0))), None);
    let pier = |name: &str, x: f64, more: &str| {
        format!(
            "{name}: {{type: geometry, subtype: cube, size: [{}, 1, 1], physics: collision, transform_operators: [translate: [{x}, 0, -0.5]], {more}}}\n",
            if x == 0.0 { 7.0 } else { 0.5 }
        )
    };
    let piers = pier("left", -3.75, "")
        + &pier("right", 3.75, "")
        + &pier("middle", 0.0, "events: [{name: go, when: t > 0.3, actions: [remove]}]");
    let time = first_break(&format!("simulation_time: 0.6\n{piers}{}", wall(1.0))).unwrap();
    assert!((0.3..0.4).contains(&time), "{time}");
}

#[test]
fn a_joint_stays_on_the_shard_that_holds_it() {
    let events = "events: [{name: snap, when: t >= 0.1, actions: [break]}]";
    let beam = body(
        "it",
        [0.0; 3],
        &format!(
            "subtype: cube, size: [2, 0.05, 0.05], fracture: {{pieces: 3, strength: 1e9}}, {events}"
        ),
    );
    for side in [-1.0, 1.0] {
        let hinge =
            format!("pin: {{type: joint, subtype: spherical, body0: it, anchor: [{side}, 0, 0]}}");
        let states = simulate(&format!("simulation_time: 1\n{beam}{hinge}"));
        let distance =
            |name: &str, frame| (states.position_at(name, frame) - Vec3::x() * side).norm();
        let mut names = shards(&states, "it");
        names.sort_by(|a, b| distance(a, 0).total_cmp(&distance(b, 0)));
        assert_within(distance(&names[0], states.last), distance(&names[0], 0), 1e-2);
        assert!(states.position_at(&names[0], 12).z < -0.1);
        assert!(names[1..].iter().all(|name| states.position(name).z < -2.0));
    }
}

#[test]
fn shards_are_named_entities_with_a_parent_and_their_own_faces() {
    let fracture = "fracture: {pieces: 5, strength: 1e4, interior: {color: [0, 0, 1]}}";
    let brick = body(
        "brick",
        [0.0, 0.0, 0.6],
        &format!("subtype: cube, size: 0.5, color: [1, 0, 0], label: clay, {fracture}"),
    );
    let folder = Folder::with_scene(&format!(
        "parent_config: studio\nsimulation_time: 0.5\nscreen_width: 160\nscreen_height: 120\n{brick}"
    ));
    folder.succeed("bake scene.yaml -o out --format glb,npz,boxes,abc,usda --frames last --strict");
    let report = folder.json("out/000000/report.json");
    assert_eq!(
        (&report["events"][0]["name"], &report["events"][0]["mutable"]),
        (&"break".into(), &"brick".into())
    );
    assert_within(report["events"][0]["time"].as_f64().unwrap(), f64::sqrt(0.7 / 9.81), 0.02);
    let boxes = String::from_utf8(folder.read("out/000000/camera/boxes.json")).unwrap();
    assert!(
        boxes.contains(r#""name":"brick/0""#)
            && boxes.contains(r#""parent":"brick""#)
            && !boxes.contains(r#""name":"brick""#),
        "{boxes}"
    );
    let file = gltf::Gltf::from_slice(&folder.read("out/000000/scene.glb")).unwrap();
    let whole = file.nodes().find(|node| node.name() == Some("brick")).unwrap();
    assert_eq!(
        whole.children().filter(|child| child.name().unwrap().starts_with("brick/")).count(),
        5
    );
    let colors =
        Vec::from_iter(file.materials().map(|it| it.pbr_metallic_roughness().base_color_factor()));
    assert!(colors.contains(&[1.0, 0.0, 0.0, 1.0]) && colors.contains(&[0.0, 0.0, 1.0, 1.0]));
}

#[test]
fn what_cannot_be_cut_says_why() {
    for (keys, why) in [
        ("subtype: plane, physics: rigidbody, fracture: {}", "it has no volume"),
        (
            "subtype: mesh, path: open.obj, physics: rigidbody, fracture: {}",
            "3 edges border a hole",
        ),
        ("subtype: cube, fracture: {}", "nothing can strike it"),
        (
            "subtype: cube, physics: collision, fracture: {support: [[5, 5, 5], [6, 6, 6]]}",
            "holds no shard",
        ),
    ] {
        let folder = Folder::with_scene(&format!("it: {{type: geometry, {keys}}}"));
        folder.write("open.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\n");
        let outcome = folder.run("check scene.yaml");
        assert!(outcome.code != 0 && outcome.err.contains(why), "{}", outcome.err);
    }
}

#[test]
fn a_blast_throws_the_shards_that_it_makes() {
    for (pieces, rate) in [(8, 240), (40, 600)] {
        let keys =
            format!("subtype: cube, size: 0.4, fracture: {{pieces: {pieces}, strength: 1e3}}");
        let blast = "blast: {type: field, subtype: explosion, time: 0.02, strength: 10}";
        let states = simulate(&format!(
            "simulation_time: 0.1\ngravity: 0\nsteps_per_second: {rate}\n{}{blast}",
            body("it", [0.0; 3], &keys)
        ));
        let (.., energy) = totals(&states, &shards(&states, "it"), states.last);
        // The pushes on the two sides of a shard partly cancel.
        let share = energy / (states.mass("it") * 50.0);
        assert!((0.6..1.0).contains(&share), "{share}");
    }
}

#[test]
fn conditions_and_captions_follow_a_body_that_has_broken() {
    let keys = "subtype: cube, size: 0.4, label: crate, color: red, fracture: {pieces: 8}, events: [{name: go, when: t >= 0.1, actions: [break]}]";
    let outcomes = "simulation_time: 0.7\noutcomes: {low: {body: it, when: z < 1}}";
    let folder =
        Folder::with_scene(&format!("{outcomes}\n{FLOOR}\n{}", body("it", [0.0, 0.0, 2.0], keys)));
    folder.succeed("bake scene.yaml -o out --format captions");
    let time = folder.json("out/000000/report.json")["outcomes"]["low"]["time"].as_f64().unwrap();
    assert_within(time, f64::sqrt(2.0 / 9.81), 0.01);
    let text = String::from_utf8(folder.read("out/000000/captions.txt")).unwrap();
    assert!(text.contains("0.10 s, the red crate breaks") && !text.contains("crates"), "{text}");
    assert_eq!(text.matches("a shard of the red crate hits").count(), 1, "{text}");
}

#[test]
fn a_level_slab_is_held_at_its_rim() {
    let slab = "it: {type: geometry, subtype: cube, size: [1, 1, 0.02], physics: collision, fracture: {pieces: 40, strength: 1e7}}\n";
    for (speed, breaks) in [(0.0, false), (5.0, true)] {
        let ball =
            format!("subtype: sphere, radius: 0.1, mass: 5, initial_velocity: [0, 0, -{speed}]");
        let scene =
            format!("simulation_time: 0.1\n{slab}{}", body("ball", [0.0, 0.0, 0.11], &ball));
        assert_eq!(first_break(&scene).is_some(), breaks);
    }
}

#[test]
fn a_camera_follows_the_shards_and_bop_gives_each_a_model() {
    let keys = "subtype: cube, size: 0.4, initial_velocity: [8, 0, 0], fracture: {pieces: 4}, events: [{name: go, when: t >= 0.1, actions: [break]}]";
    let settings = "simulation_time: 1\ngravity: 0\nscreen_width: 64\nscreen_height: 48\nrender: {samples: 1}
sky: {type: light, subtype: dome}\neye: {type: camera, look_at: it, transform_operators: [translate: [6, -3, 0]]}";
    let folder = Folder::with_scene(&format!("{settings}\n{}", body("it", [0.0; 3], keys)));
    folder.succeed("bake scene.yaml -o out --format bop --frames last");
    let poses = folder.json("out/000000/eye/bop/scene_gt.json");
    let poses = poses["30"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(poses.iter().map(|pose| pose["obj_id"].as_u64().unwrap())),
        [100_002, 100_003, 100_004, 100_005]
    );
    for pose in poses {
        assert!(pose["cam_t_m2c"][0].as_f64().unwrap().abs() < 300.0, "{pose}");
        assert!(
            folder
                .read(&format!("out/000000/eye/bop/models/obj_{}.ply", pose["obj_id"]))
                .starts_with(b"ply")
        );
    }
}

#[test]
fn a_body_cannot_have_the_name_of_a_shard() {
    let bodies = body("it", [0.0; 3], "subtype: cube, fracture: {pieces: 4}")
        + &body("it/1", [3.0; 3], "subtype: cube");
    let outcome = Folder::with_scene(&bodies).run("check scene.yaml");
    assert!(outcome.code != 0 && outcome.err.contains("would be named `it/1`"), "{}", outcome.err);
}

#[test]
fn a_break_before_the_bodys_spawn_is_a_warning() {
    let said = |when: &str| {
        let event = format!("events: [{{name: hit, when: {when}, actions: [break: late]}}]");
        let scene = "simulation_time: 0.2\n".to_owned()
            + &body("early", [0.0; 3], &format!("subtype: cube, {event}"))
            + &body("late", [5.0, 0.0, 0.0], "subtype: cube, spawn: 0.1, fracture: {pieces: 2}");
        let clip = clip_of(&load(&scene), 0);
        (clip.warnings().to_string(), clip.events().iter().any(|fired| fired.name == "break"))
    };
    let (warning, broke) = said("t > 0.05");
    assert!(warning.contains("`hit` did not break `late`") && !broke, "{warning}");
    assert_eq!(said("t >= 0.1"), (String::new(), true));
}

#[test]
fn the_trial_run_finds_the_same_impact_at_any_time_scale() {
    let masses = |scale: f64| {
        let keys = "subtype: cube, initial_velocity: [0, 0, -9], fracture: {pieces: 6, strength: 100, pattern: impact}";
        let vase = body("vase", [0.0, 0.0, 3.0], keys);
        let states =
            simulate(&format!("simulation_time: 0.4\ntime_scale: {scale}\n{FLOOR}\n{vase}"));
        Vec::from_iter(shards(&states, "vase").iter().map(|shard| states.mass(shard)))
    };
    assert_eq!(masses(4.0), masses(1.0));
}
