//! A glTF file as a stage.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_1_SQRT_2;

use nalgebra::Matrix4;
use serde_json::json;

use crate::gltf_files::Gltf;
use crate::harness::*;

/// In a room 1 m along x: a floor, and a lamp of 20 cm with an arm, a bulb, a light and a camera.
fn room() -> Gltf {
    let mut file = Gltf::new();
    let room = file.node(None, json!({"name": "Room", "translation": [1, 0, 0]}));
    file.cube(Some(room), "Floor", [0.0, -0.5, 0.0], [20.0, 1.0, 20.0]);
    let lamp = file.cube(Some(room), "Lamp", [0.0, 1.0, 0.0], [0.2; 3]);
    let arm = file.node(Some(lamp), json!({"name": "Arm", "translation": [0, -1, 0]}));
    let bulb = file.cube(Some(arm), "Bulb", [0.0, 0.0, 0.0], [2.0, 1.0, 2.0]);
    let light = json!({"KHR_lights_punctual": {"light": 0}});
    file.node(Some(bulb), json!({"name": "Glow", "extensions": light}));
    file.node(Some(lamp), json!({"name": "Eye", "camera": 0, "translation": [0, 0, 5]}));
    file.0["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 0.5, "aspectRatio": 2, "znear": 0.1}}]);
    file.0["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 40, "spot": {"outerConeAngle": 0.5}}]}});
    file.0["extensionsUsed"] = json!(["KHR_lights_punctual"]);
    file
}

fn staged(file: &Gltf, keys: &str) -> Folder {
    file.in_scene(&format!("simulation_time: 1\nset: {{type: stage, path: a.gltf, {keys}}}"))
}

#[test]
fn children_ride_with_their_parent_and_add_to_its_collider_and_mass() {
    let states = staged(&room(), "overrides: {Lamp: {physics: rigidbody}}").simulate();
    assert_eq!(states.names, ["Room", "Floor", "Lamp", "Arm", "Bulb"]);
    assert_near(states.position("Bulb"), [1.0, 0.1, 0.0], 1e-3);
    assert_near(states.position("Lamp"), [1.0, 0.3, 0.0], 1e-3);
    assert_within(states.mass("Lamp"), 8.0 + 32.0, 1e-6);
    assert_near(states.velocity_at("Bulb", 6), [0.0, -9.81 * 0.2, 0.0], 1e-3);

    let unlit = staged(&room(), "overrides: {Lamp: {physics: rigidbody}, Arm: {physics: none}}");
    assert_near(unlit.simulate().position("Bulb"), [1.0, -0.1, 0.0], 1e-3);
    let loose = staged(&room(), "overrides: {Bulb: {physics: rigidbody}}").simulate();
    assert_near(loose.position("Lamp") - loose.position("Bulb"), [0.0, 0.9, 0.0], 1e-3);
}

#[test]
fn a_node_that_the_scene_moves_takes_its_children_along() {
    let place = "transform_operators: [{translate: [5, 2, 0]}, {rotateZ: 90}, {scale: 2}]";
    let states = staged(&room(), &format!("overrides: {{Lamp: {{{place}}}}}")).simulate();
    assert_near(states.position("Bulb"), [5.4, 2.0, 0.0], 1e-9);
    let weightless =
        format!("overrides: {{Lamp: {{{place}, physics: rigidbody, gravity_scale: 0}}}}");
    let states = staged(&room(), &weightless).simulate();
    assert_near(states.position("Bulb"), [5.4, 2.0, 0.0], 1e-5);
    assert_within(states.mass("Lamp"), 8.0 * 40.0, 1e-6);
    let track = "animation: {translate: {keyframes: [{time: 0, value: [0, 1, 0]}, {time: 1, value: [3, 1, 0]}]}}";
    let states = staged(&room(), &format!("overrides: {{Lamp: {{{track}}}}}")).simulate();
    assert_near(states.position("Bulb"), [3.0, 0.8, 0.0], 1e-9);
}

#[test]
fn patterns_and_extras_give_physics_and_overrides_win() {
    let mut file = Gltf::new();
    for (at, name) in ["Brick.001", "Brick.002", "Brick[3]", "Tile", "Odd"].into_iter().enumerate()
    {
        file.cube(None, name, [at as f64, 0.0, 0.0], [0.1; 3]);
    }
    file.0["nodes"][3]["extras"] =
        json!({"physics": "rigidbody", "mass": 7, "color": "another program's"});
    let scene = "simulation_time: 0.1\ngravity: 0\npush: {type: force, target: Brick*, force: [0, 0, 6]}
set: {type: stage, path: a.gltf, overrides: {Brick*: {physics: rigidbody, mass: 2}, 'Brick[3]': {mass: 3}}}";
    let states = file.in_scene(scene).simulate();
    assert_eq!(
        ["Brick.001", "Brick.002", "Brick[3]", "Tile"].map(|name| states.mass(name)),
        [2.0, 2.0, 3.0, 7.0]
    );
    assert_near(
        Vec3::from(["Brick.002", "Brick[3]", "Tile"].map(|name| states.velocity(name).z)),
        [0.3, 0.2, 0.0],
        1e-5,
    );
    assert_eq!(staged(&file, "overrides: {Tile: {mass: 1}}").simulate().mass("Tile"), 1.0);

    file.0["nodes"][4]["extras"] = json!({"physics": {"engine": "other"}});
    let outcome = staged(&file, "overrides: {Brik*: {mass: 1}}").run("check scene.yaml");
    assert!(outcome.err.contains("the extra `physics` of `Odd` is left out"), "{}", outcome.err);
    assert!(
        outcome.code != 0 && outcome.err.contains("has no body named `Brik*`"),
        "{}",
        outcome.err
    );
}

#[test]
fn animated_nodes_follow_every_kind_of_keyframe_and_push() {
    let mut file = Gltf::new();
    let hub = file.node(None, json!({"name": "Hub", "translation": [0, 9, 0]}));
    file.cube(Some(hub), "Blade", [2.0, 0.0, 0.0], [0.1; 3]);
    file.animate(
        "turn",
        (hub, "rotation"),
        "LINEAR",
        &[0.0, 1.0],
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2],
    );
    let [step, ram] = [("Step", 5.0), ("Ram", 0.0)]
        .map(|(name, y)| file.cube(None, name, [0.0, y, 0.0], [1.0; 3]));
    file.animate(
        "hop",
        (step, "translation"),
        "STEP",
        &[0.0, 0.1],
        &[0.0, 5.0, 0.0, 3.0, 5.0, 0.0],
    );
    // x = t², as a cubic with the slopes 0 and 2.
    let mut spline = [0.0; 18];
    (spline[9], spline[12]) = (2.0, 1.0);
    file.animate("push", (ram, "translation"), "CUBICSPLINE", &[0.0, 1.0], &spline);
    file.cube(None, "Crate", [0.7, 0.0, 0.0], [0.4; 3]);
    let states =
        staged(&file, "overrides: {Crate: {physics: rigidbody, gravity_scale: 0}}").simulate();
    for frame in 0..=30 {
        let time = frame as f64 / 30.0;
        let (sin, cos) = (time * std::f64::consts::FRAC_PI_2).sin_cos();
        assert_near(states.position_at("Blade", frame), [2.0 * cos, 9.0 + 2.0 * sin, 0.0], 3e-5);
        assert_near(states.position_at("Ram", frame), [time * time, 0.0, 0.0], 3e-5);
        assert_eq!(states.position_at("Step", frame).x, if frame < 3 { 0.0 } else { 3.0 });
    }
    assert_near(states.position("Crate"), [1.7, 0.0, 0.0], 5e-3);
    let chosen = staged(&file, "clip: hop").simulate();
    assert_eq!([chosen.position("Ram").x, chosen.position("Step").x], [0.0, 3.0]);
    assert!(
        staged(&file, "clip: hops").run("check scene.yaml").err.contains("did you mean `hop`?")
    );
}

/// Each node's path, with its world transform.
fn walk(
    node: gltf::Node,
    path: &str,
    outer: Matrix4<f32>,
    all: &mut BTreeMap<String, Matrix4<f32>>,
) {
    let (path, world) = (
        format!("{path}/{}", node.name().unwrap()),
        outer * Matrix4::from(node.transform().matrix()),
    );
    node.children().for_each(|child| walk(child, &path, world, all));
    all.insert(path, world);
}

#[test]
fn the_result_keeps_the_hierarchy_materials_lights_and_cameras() {
    let lamp = "Lamp: {physics: rigidbody, initial_angular_velocity: [0, 0, 90]}";
    for (up, warmup) in [("Y", 0.2_f64), ("Z", 0.2), ("Y", 0.0)] {
        let folder = staged(&room(), &format!("overrides: {{{lamp}}}"));
        folder.succeed(&format!(
            "bake scene.yaml -o out.glb --strict --set warmup={warmup} --set up_axis={up}"
        ));
        let (out, mut worlds) =
            (gltf::Gltf::from_slice(&folder.read("out.glb")).unwrap(), BTreeMap::new());
        out.scenes()
            .next()
            .unwrap()
            .nodes()
            .for_each(|node| walk(node, "", Matrix4::identity(), &mut worlds));
        let paths = [
            "",
            "/Floor",
            "/Lamp",
            "/Lamp/Arm",
            "/Lamp/Arm/Bulb",
            "/Lamp/Arm/Bulb/Glow",
            "/Lamp/Eye",
        ];
        assert_eq!(
            Vec::from_iter(worlds.keys().cloned()),
            paths.map(|path| format!("/Room{path}"))
        );
        let within_lamp = |path: &str| worlds["/Room/Lamp"].try_inverse().unwrap() * worlds[path];
        for (path, at) in
            [("/Room/Lamp/Arm/Bulb/Glow", [0.0, -0.2, 0.0]), ("/Room/Lamp/Eye", [0.0, 0.0, 1.0])]
        {
            assert!(
                (within_lamp(path) - Matrix4::new_translation(&at.into())).amax() < 1e-5,
                "{path}"
            );
        }
        assert_within(worlds["/Room/Lamp"].m11.into(), (90.0 * warmup).to_radians().cos(), 1e-3);
        let light = out.lights().unwrap().next().unwrap();
        assert!((light.intensity() - 40.0).abs() < 1e-4);
        let camera = out.cameras().next().unwrap();
        let gltf::camera::Projection::Perspective(lens) = camera.projection() else { panic!() };
        assert!((lens.yfov() - 0.5).abs() < 1e-6 && lens.aspect_ratio() == Some(2.0));
        assert!(out.materials().all(|material| material.name() == Some("Paint")));
        let animated = out
            .animations()
            .flat_map(|it| it.channels())
            .map(|it| it.target().node().name().unwrap().to_owned());
        assert_eq!(Vec::from_iter(animated), ["Lamp", "Lamp"]);
    }
}

#[test]
fn a_file_bakes_on_its_own_for_as_long_as_its_animation() {
    let mut file = room();
    file.0["nodes"][2]["extras"] = json!({"physics": "rigidbody"});
    file.animate(
        "sink",
        (1, "translation"),
        "LINEAR",
        &[0.0, 0.7],
        &[0.0, -0.5, 0.0, 0.0, -0.6, 0.0],
    );
    let folder = file.in_scene("");
    folder.succeed("bake a.gltf -o a.npz --strict");
    assert_eq!(folder.array::<f64>("a.npz", "time").len(), 22);
    let positions: Vec<f64> = folder.array("a.npz", "rigid/position");
    assert!(positions[positions.len() - 1].abs() < 2e-3);
    assert_eq!(folder.run("bake a.gltf -o a.gltf").code, 2);
}

#[test]
fn a_node_can_be_made_soft() {
    let states =
        staged(&room(), "overrides: {Bulb: {physics: softbody, preset: rubber}}").simulate();
    let lowest = states
        .points("soft/Bulb/skin_position", 30)
        .iter()
        .map(|point| point.y)
        .fold(9.0, f64::min);
    assert!((-0.01..0.3).contains(&lowest), "{lowest}");
    let start = states.points("soft/Bulb/skin_position", 0);
    assert_near(start.iter().fold(Vec3::repeat(9.0), |a, b| a.inf(b)), [0.8, 0.7, -0.2], 1e-5);
}

#[test]
fn pins_follow_a_parent_that_is_animated_and_are_refused_on_one_that_is_free() {
    let mut file = Gltf::new();
    let pole = file.node(None, json!({"name": "Pole"}));
    file.cube(Some(pole), "Hub", [0.0, 3.0, 0.0], [0.1; 3]);
    file.cube(Some(pole), "Bag", [0.0; 3], [0.2; 3]);
    let bag = "Bag: {physics: softbody, preset: leather, pin_region: [[-1, 0, -1], [1, 1, 1]]}";
    let track = "animation: {translate: {keyframes: [{time: 0, value: [0, 0, 0]}, {time: 1, value: [1, 0, 0]}]}}";
    let by_scene = staged(&file, &format!("overrides: {{{bag}, Pole: {{{track}}}}}"));
    let free = staged(&file, &format!("overrides: {{{bag}, Pole: {{physics: rigidbody}}}}"));
    assert!(free.run("check scene.yaml").err.contains("cannot ride on `Pole`"));
    file.animate(
        "go",
        (pole, "translation"),
        "LINEAR",
        &[0.0, 1.0],
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0],
    );
    for folder in [by_scene, staged(&file, &format!("overrides: {{{bag}}}"))] {
        let states = States::of(&folder.clip());
        let [first, last] = [0, 30].map(|frame| states.points("soft/Bag/position", frame));
        let top = first.iter().position(|point| point.y > 0.0).unwrap();
        assert_near(last[top] - first[top], [1.0, 0.0, 0.0], 1e-4);
    }
}
