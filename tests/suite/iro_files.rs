//! What the public guide of Isaac Sim Replicator Object says of its files.

use nalgebra::Matrix4;
use simkiln::Severity;

use crate::footage::{Footage, LENS, decode_png, from_above};
use crate::harness::*;

const CAMERA: &str = "cam: {type: camera, camera_parameters: {screen_width: 100, screen_height: 60, \
    focal_length: 36, horizontal_aperture: 36}, transform_operators: [translate: [0, 0, 1050]]}";

fn cube(operators: &str) -> String {
    format!("b: {{type: geometry, subtype: cube, transform_operators: [{operators}]}}")
}

/// The size of the first body along its own axes, as `check` lists it.
fn listed_size(scene: &str) -> String {
    let checked = simkiln::check(&load(scene), &simkiln::Options::default());
    checked.overview.unwrap().bodies[0].detail.split_once(", ").unwrap().1.to_owned()
}

fn files_of(keys: &str) -> String {
    let folder = Folder::with_scene(&iro(&format!("{CAMERA}\n{}\n{keys}", cube(""))));
    folder.succeed("bake scene.yaml -o out");
    let files = folder.files("out/000000/cam").into_keys();
    files.map(|name| name.split(['/', '.']).next().unwrap().to_owned() + " ").collect()
}

fn kitti_lines(folder: &Folder) -> Vec<String> {
    folder.succeed("bake scene.yaml -o out --format kitti");
    let text = String::from_utf8(folder.read("out/000000/cam/kitti/0000.txt")).unwrap();
    text.lines().map(str::to_owned).collect()
}

#[test]
fn a_rect_light_is_a_metre_wide_by_default() {
    let stage = |keys: &str| {
        let folder =
            Folder::with_scene(&iro(&format!("lamp: {{type: light, subtype: rect, {keys}}}")));
        folder.succeed("bake scene.yaml -o lamp.usda");
        folder.read("lamp.usda")
    };
    assert!(stage("") == stage("width: 100, height: 100") && stage("") != stage("width: 200"));
}

#[test]
fn a_room_and_a_pyramid_have_the_guides_defaults() {
    let room = |keys: &str| format!("room: {{type: geometry, subtype: room, {keys}}}");
    let written = "table_width: 500, table_depth: 500, zoom: 0.5";
    assert_eq!(listed_size(&iro(&room(""))), listed_size(&iro(&room(written))));
    assert_eq!(
        listed_size(&room("")),
        listed_size(&room("table_width: 2, table_depth: 1.2, zoom: 1"))
    );
    let corner = body("box", [235.0, 55.0, 235.0], "subtype: cube");
    let states = simulate(&iro(&format!("gravity: 981\nsimulation_time: 1\n{corner}{}", room(""))));
    assert_near(states.position("box"), [2.35, 0.5, 2.35], 1e-3);

    let pyramid =
        "simulation_time: 0\np: {type: geometry, subtype: pyramid, pyramid_size: 2, box_size: 10}";
    assert_near(simulate(&iro(pyramid)).position("p_1"), [0.055, 0.05, 0.0], 1e-9);
    assert_near(simulate(pyramid).position("p_1"), [5.0, 0.0, 5.0], 1e-9);
}

#[test]
fn a_scale_acts_on_the_operators_below_it() {
    let doubled = "transform: [[2, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 0], [0, 50, 0, 1]]";
    for (operators, position, size) in [
        ("scale: [2, 2, 2], translate: [100, 0, 0]", [2.0, 0.0, 0.0], "2 x 2 x 2 m"),
        ("translate: [100, 0, 0], scale: [2, 2, 2]", [1.0, 0.0, 0.0], "2 x 2 x 2 m"),
        ("scale: [2, 3, 1], rotateZ: 90, translate: [100, 0, 0]", [0.0, 3.0, 0.0], "3 x 2 x 1 m"),
        (
            "scale: [-1, 1, 1], translate: [100, 0, 0], scale_own: 3",
            [-1.0, 0.0, 0.0],
            "3 x 3 x 3 m",
        ),
        (&format!("{doubled}, translate: [100, 0, 0]"), [2.0, 0.5, 0.0], "2 x 2 x 2 m"),
    ] {
        let scene = iro(&cube(operators));
        assert_near(simulate(&scene).position("b"), position, 1e-9);
        assert_eq!(listed_size(&scene), size, "{operators}");
    }
    let ours = format!("simulation_time: 0\n{}", cube("scale: 2, translate: [100, 0, 0]"));
    assert_near(simulate(&ours).position("b"), [100.0, 0.0, 0.0], 1e-9);
}

#[test]
fn a_scale_lengthens_an_animated_move_and_a_whole_packed_bin() {
    let states = simulate(&iro("
        simulation_time: 1
        b:
          type: geometry
          subtype: cube
          transform_operators: [scale: 3, translate: [0, 0, 0]]
          animation: {translate: {keyframes: [{time: 0, value: [0, 0, 0]}, {time: 60, value: [100, 0, 0]}]}}
        bin: {harmonizer_type: bin_pack, bin_size: [100, 200, 100]}
        packed:
          count: 2
          type: geometry
          subtype: cube
          transform_operators:
          - scale: 0.5
          - transform: {distribution_type: harmonized, harmonizer_name: bin, pitch: local_aabb}"));
    assert_near(states.position("b"), [3.0, 0.0, 0.0], 1e-6);
    let apart = states.position("packed_0") - states.position("packed_1");
    assert_near(apart.abs(), [0.0, 0.5, 0.0], 1e-6);
}

#[test]
fn an_uneven_scale_above_a_turn_shears_a_geometry_or_warns() {
    let operators =
        "scale: [3, 1, 2], rotateXYZ: [20, 0, 35], translate: [50, 100, 0], scale_own: [1, 2, 1]";
    let (x, z) = (20_f64.to_radians(), 35_f64.to_radians());
    let product = Matrix4::new_nonuniform_scaling(&Vec3::new(3.0, 1.0, 2.0))
        * Matrix4::from_euler_angles(x, 0.0, z)
        * Matrix4::new_translation(&Vec3::new(0.5, 1.0, 0.0))
        * Matrix4::new_nonuniform_scaling(&Vec3::new(1.0, 2.0, 1.0));
    let part = format!(
        "b: {{type: geometry, subtype: compound, parts: {{a: {{subtype: cube, transform_operators: [{operators}]}}}}}}"
    );
    for scene in [cube(operators), part] {
        let folder = Folder::with_scene(&iro(&scene));
        folder.succeed("bake scene.yaml -o out.glb --strict");
        let corners = world_vertices(&folder.read("out.glb"));
        assert!(corners.len() >= 8);
        for corner in corners {
            let own = product.try_inverse().unwrap().transform_point(&corner.into());
            assert_near(own.coords.abs(), [0.5; 3], 1e-5);
        }
    }
    let spinning = "simulation_time: 1
b: {type: geometry, subtype: cube, transform_operators: [scale: [3, 1, 1]],
    animation: {rotateZ: {keyframes: [{time: 0, value: 0}, {time: 60, value: 360}]}}}";
    let warnings = load(&iro(spinning)).variant(0).unwrap().warnings().to_string();
    assert!(warnings.contains("gives a shear, which is left out"), "{warnings}");
}

fn world_vertices(glb: &[u8]) -> Vec<Vec3> {
    let file = gltf::Gltf::from_slice(glb).unwrap();
    let roots = file.scenes().flat_map(|scene| scene.nodes());
    let mut waiting: Vec<_> = roots.map(|node| (node, Matrix4::identity())).collect();
    let mut vertices = Vec::new();
    while let Some((node, outer)) = waiting.pop() {
        let map = outer * Matrix4::from(node.transform().matrix()).cast::<f64>();
        waiting.extend(node.children().map(|child| (child, map)));
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let positions = primitive.reader(|_| file.blob.as_deref()).read_positions().unwrap();
            vertices
                .extend(positions.map(|at| map.transform_point(&at.map(f64::from).into()).coords));
        }
    }
    vertices
}

#[test]
fn a_kitti_line_is_the_guides_and_starts_with_the_name_of_the_mutable_or_its_file() {
    let at = |x: &str| {
        format!("type: geometry, tracked: true, transform_operators: [translate: [{x}, 0, 0]]")
    };
    let folder = Folder::with_scene(&iro(&format!(
        "{CAMERA}
die: {{{}, subtype: cube}}
bottle: {{{}, subtype: bottle, count: 2}}
fruit: {{{}, subtype: mesh, usd_path: apple.usda}}
named: {{{}, subtype: cube, label: crate}}",
        at("0"),
        at("'150 + 100 * $[index]'"),
        at("-150"),
        at("-300"),
    )));
    folder.write("apple.usda", "#usda 1.0\ndef Cube \"a\" {\n    double size = 50\n}\n");
    let lines = kitti_lines(&folder);
    let names: Vec<_> = lines.iter().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(names, ["die", "bottle_0", "bottle_1", "apple", "crate"]);
    assert_eq!(lines[0], "die 0 0.00 0 45 25 54 34 0 0 0 0 0 0 0");
}

#[test]
fn a_switch_that_is_not_written_is_on() {
    assert_eq!(files_of(""), "boxes camera depth kitti normal rgb semantic ");
    assert_eq!(
        files_of("output_switches: {depth: false}"),
        "boxes camera kitti normal rgb semantic "
    );
    assert_eq!(files_of("outputs: [depth]"), "camera depth ");
    let ours =
        from_above(&format!("simulation_time: 0\noutput_switches: {{depth: true}}\n{}", cube("")));
    let folder = Folder::with_scene(&ours);
    folder.succeed("bake scene.yaml -o out");
    assert_eq!(folder.files("out/000000/camera").len(), 2);
}

#[test]
fn area_thresholds_are_percentages() {
    // The cube covers 100 of 6000 pixels.
    let scene = |keys: &str| {
        iro(&format!("{CAMERA}\n{keys}\nb: {{type: geometry, subtype: cube, tracked: true}}"))
    };
    for (keys, lines) in [
        ("max_area_threshold: 50", 1),
        ("max_area_threshold: 1.7", 1),
        ("max_area_threshold: 1.6", 0),
        ("max_area_threshold: None", 1),
        ("min_area_threshold: 1.6", 1),
        ("min_area_threshold: 1.7", 0),
    ] {
        assert_eq!(kitti_lines(&Folder::with_scene(&scene(keys))).len(), lines, "{keys}");
    }
    let notes = load(&scene("max_area_threshold: 0.5")).variant(0).unwrap().warnings();
    assert!(notes.to_string().contains("this is a percentage"), "{notes}");
    assert!(load(&format!("max_area_threshold: 50\n{}", cube(""))).variant(0).is_err());
}

#[test]
fn the_guides_dome_stands_upright_and_is_not_blown_out() {
    let scene = |keys: &str| {
        let dome = format!(
            "sky: {{type: light, subtype: dome, transform_operators: [rotateX: 270], {keys}}}"
        );
        let grey = "b: {type: geometry, subtype: cube, color: [0.5, 0.5, 0.5]}";
        iro(&format!(
            "{dome}\n{grey}\ncamera: {{type: camera, {LENS}, transform_operators: [translate: [0, 0, 500]]}}"
        ))
    };
    let folder = Folder::with_scene(&scene("intensity: 1500, texture_path: sky.png"));
    let halves = |_, y| image::Rgb(if y < 16 { [0_u8, 0, 255] } else { [0, 255, 0] });
    image::RgbImage::from_fn(64, 32, halves).save(folder.path("sky.png")).unwrap();
    let light = Footage::baked(folder, "scene.yaml", "rgb").light();
    for x in [5, 50, 95] {
        assert_near(light(x, 2).into(), [0.0, 0.0, 0.5], 0.02);
        assert_near(light(x, 57).into(), [0.0, 0.5, 0.0], 0.02);
    }
    let brightest = Footage::of(&scene("intensity: 3000"), "rgb");
    assert_within(brightest.light()(50, 30)[0], 0.52, 0.03);
    let (.., bytes) = decode_png(brightest.folder.read("out/000000/camera/rgb/0000.png"));
    assert!(bytes.iter().all(|&byte| byte < 250));
}

#[test]
fn a_texture_draw_is_accepted_and_named_in_the_note() {
    let scene = "
        filter: {distribution_type: texture, operation: {distribution_type: set, values: [add_noise]}}
        b:
          type: geometry
          subtype: cube
          is_instance: false
          shader_attributes:
            diffuse_texture: {distribution_type: texture, operation: color_map}
            normalmap_texture: $[/filter]";
    let file = load(&iro(scene));
    let replayed = load(&file.resolve(0).unwrap().to_yaml());
    for file in [file, replayed] {
        let said = file.variant(0).unwrap().warnings();
        assert_eq!([said.messages().len(), said.count(Severity::Note)], [1, 1], "{said}");
        assert!(said.to_string().contains("`shader_attributes`"), "{said}");
    }
}

#[test]
fn draws_lists_only_the_x_that_a_force_uses() {
    let x = "{distribution_type: range, start: -50, end: 50}";
    let draws = |keys: &str| {
        let scene = format!(
            "
            simulation_time: 1
            rocket: {{type: geometry, subtype: cube, physics: rigidbody}}
            thrust:
              type: force
              target: rocket
              {keys}
              animation:
                force:
                  keyframes:
                  - {{time: 0, value: [{x}, 0, 1500]}}
                  - {{time: 20, value: [{x}, 0, {x}]}}
                  - {{time: 40, value: {{distribution_type: range, start: [60, 0, 0], end: [70, 1, 1]}}}}"
        );
        clip_of(&load(&iro(&scene)), 0).draws()
    };
    let path = |end: &str| format!("thrust/animation/force/keyframes~{end}");
    let (shared, apart) = (draws(""), draws("share_x: false"));
    let listed: Vec<String> = shared.keys().cloned().collect();
    assert_eq!(listed, ["0/value~0", "1/value~2", "2/value"].map(path));
    assert_eq!(shared[&path("2/value")][0], shared[&path("0/value~0")]);
    assert_eq!(shared[&path("2/value")][1], apart[&path("2/value")][1]);
    assert_eq!(apart.len(), 4);
}
