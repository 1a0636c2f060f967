//! Labels against geometry that can be worked out by hand, and against each other.

use serde_json::{Value, json};

use crate::footage::*;
use crate::harness::*;

const PLATE: &str = "type: geometry, subtype: plane";

fn slides(from: [f64; 3], to: [f64; 3]) -> String {
    format!(
        "animation: {{translate: {{keyframes: [{{time: 0, value: {from:?}}}, {{time: 1, value: {to:?}}}]}}}}"
    )
}

#[test]
fn depth_normals_and_intrinsics_are_those_of_a_pinhole() {
    let film = Footage::from_above(
        &format!(
            "simulation_time: 0\nplate: {{{PLATE}, size: [2, 1], transform_operators: [translate: [1, 0.5, 0]]}}"
        ),
        "depth,normal,instance",
    );
    assert_eq!(film.camera["K"], json!([[100.0, 0.0, 49.5], [0.0, 100.0, 29.5], [0.0, 0.0, 1.0]]));
    let (ids, depth, normals) =
        (film.ids("instance", 0), film.floats("depth", 0), film.floats("normal", 0));
    for (at, id) in ids.into_iter().enumerate() {
        // Ten pixels to the metre, with +Y up the picture.
        let is_on = (50..70).contains(&(at % WIDTH)) && (20..30).contains(&(at / WIDTH));
        assert_eq!(id, u16::from(is_on));
        assert!((depth[at] - if is_on { 10.0 } else { 0.0 }).abs() < 1e-5);
        assert!((normals[3 * at + 2] - f32::from(is_on)).abs() < 1e-6);
    }
}

#[test]
fn a_scene_far_from_its_origin_keeps_its_depth() {
    let scene = format!(
        "simulation_time: 0\nfloor: {{{PLATE}, size: 50, transform_operators: [translate: [9000, 9000, 9000]]}}
camera: {{type: camera, {LENS}, transform_operators: [translate: [9000, 9000, 9001.2345]]}}"
    );
    assert!(
        Footage::of(&scene, "depth")
            .floats("depth", 0)
            .iter()
            .all(|depth| (depth - 1.2345).abs() < 1e-6)
    );
}

#[test]
fn flow_is_the_motion_of_every_kind_of_thing() {
    let film = Footage::from_above(
        "gravity: 0\nsimulation_time: 0.1\nfps: 10
ball: {type: geometry, subtype: sphere, physics: rigidbody, initial_velocity: [1, 0, 0], transform_operators: [translate: [-3, 0, 0]]}
sheet: {type: softbody, kind: cloth, size: [1, 1, 0], initial_velocity: [0, 2, 0]}
line: {type: softbody, kind: rope, a: [-1, 2, 0], b: [1, 2, 0], particles: 4, particle_radius: 0.2, initial_velocity: [-1, 0, 0]}
dust: {type: particles, number: 2, radius: 0.3, position: [3, i, 0], velocity: [0, -3, 0]}",
        "flow,depth,instance",
    );
    let (ids, depth, flow) =
        (film.ids("instance", 0), film.floats("depth", 0), film.floats("flow", 0));
    for (name, step) in
        [("ball", [0.1, 0.0]), ("sheet", [0.0, -0.2]), ("line", [-0.1, 0.0]), ("dust", [0.0, 0.3])]
    {
        let pixels: Vec<usize> = (0..ids.len()).filter(|&at| ids[at] == film.id(name)).collect();
        assert!(pixels.len() > 30, "{name}");
        for (at, axis) in pixels.into_iter().flat_map(|at| [(at, 0), (at, 1)]) {
            assert!((flow[2 * at + axis] - 100.0 * step[axis] / depth[at]).abs() < 0.01, "{name}");
        }
    }
    assert!(!film.folder.path("out/000000/camera/flow/0001.npy").exists());
}

#[test]
fn a_track_is_occluded_just_when_the_id_image_shows_something_else() {
    let film = Footage::from_above(
        &format!(
            "simulation_time: 1\nfps: 10\ngravity: 0\ntarget: {{{PLATE}, size: 4}}
plate: {{{PLATE}, size: [2.03, 2.53], tracked: false, {}}}
cloth: {{type: softbody, kind: cloth, size: [2.03, 2.03, 0], tracked: false, initial_velocity: [-8, 0, 0],
  transform_operators: [translate: [4, -1.3, 0.002]]}}",
            slides([-4.0, 1.0, 1.0], [4.0, 1.0, 1.0])
        ),
        "tracks,instance",
    );
    let (pixels, occluded) = (film.tracked::<f64>("points_2d"), film.tracked::<bool>("occluded"));
    assert_eq!(occluded.len(), 11 * 256);
    let mut hidden_by = [0; 4];
    for frame in 0..11 {
        let ids = film.ids("instance", frame);
        for at in frame * 256..(frame + 1) * 256 {
            let id =
                ids[pixels[2 * at + 1].round() as usize * WIDTH + pixels[2 * at].round() as usize];
            assert_eq!(occluded[at], id != film.id("target"), "frame {frame}");
            hidden_by[usize::from(id)] += 1;
        }
    }
    assert!(hidden_by[2] > 100 && hidden_by[3] > 100, "{hidden_by:?}");
}

#[test]
fn tracks_turn_with_their_body_and_hide_behind_it() {
    let film = Footage::from_above(
        "simulation_time: 1\nfps: 2\ngravity: 0\nrender: {frames: 0, track_points: 40}
box: {type: geometry, subtype: cube, size: 2, physics: rigidbody, initial_angular_velocity: [180, 0, 0]}",
        "tracks",
    );
    let (points, occluded) = (film.tracked::<f64>("points_3d"), film.tracked::<bool>("occluded"));
    let points: Vec<Vec3> = points.chunks(3).map(Vec3::from_column_slice).collect();
    for at in 0..40 {
        assert!((points[at].z - 1.0).abs() < 1e-5);
        assert_near(points[80 + at], [points[at].x, -points[at].y, -1.0], 1e-3);
        assert_eq!([occluded[at], occluded[80 + at]], [false, true]);
    }
}

#[test]
fn boxes_agree_with_masks_through_a_tear() {
    let folder = Folder::new();
    folder.write("scene.yaml", std::fs::read(root().join("samples/tear.yaml")).unwrap());
    folder.write("more.yaml", "parent_config: scene\nscreen_width: 100\nscreen_height: 60\nsimulation_time: 1.2
dust: {type: particles, number: 30, radius: 0.04, position: [\"0.03 * i\", -0.5, 1], gravity_scale: 0}");
    let film = Footage::baked(folder, "more.yaml --frames 0..:12", "instance,semantic,boxes,npz");
    let counts: Vec<i32> = film.folder.array("out/000000/states.npz", "soft/sheet/count");
    assert!(counts[36] > counts[0], "it must tear");
    let frames = film.file("boxes.json")["frames"].as_array().unwrap().clone();
    assert_eq!(frames.len(), 4);
    for frame in frames {
        let number = frame["frame"].as_u64().unwrap() as usize;
        let (ids, classes) = (film.ids("instance", number), film.ids("semantic", number));
        assert_eq!(frame["things"].as_array().unwrap().len(), 3);
        for thing in frame["things"].as_array().unwrap() {
            let mask: Vec<usize> = (0..ids.len()).filter(|&at| thing["id"] == ids[at]).collect();
            let (xs, ys) = (mask.iter().map(|at| at % WIDTH), mask.iter().map(|at| at / WIDTH));
            let ends = json!([xs.clone().min(), ys.clone().min(), xs.max(), ys.max()]);
            assert_eq!(thing["box_2d"], if mask.is_empty() { Value::Null } else { ends });
            assert_eq!(thing["visible_pixels"], mask.len());
            assert!(mask.iter().all(|&at| thing["class"] == classes[at]));
        }
        assert!(
            (0..ids.len()).filter(|&at| ids[at] == film.id("floor")).all(|at| classes[at] == 0)
        );
    }
}

fn half_hidden(settings: &str) -> String {
    format!(
        "simulation_time: 0\n{settings}
under: {{{PLATE}, size: 2, label: big thing}}
over: {{{PLATE}, size: [1, 1], transform_operators: [translate: [0.5, 0.5, 0.001]]}}"
    )
}

#[test]
fn the_visible_fraction_and_thresholds_count_what_is_hidden() {
    let film = Footage::from_above(&half_hidden(""), "boxes,kitti");
    let under = &film.file("boxes.json")["frames"][0]["things"][0];
    assert_eq!((&under["visible_fraction"], &under["visible_pixels"]), (&json!(0.75), &json!(300)));
    assert!(film.text("kitti/0000.txt").starts_with("big_thing 0.00 1 "));
    for (settings, kept) in [
        ("occlusion_threshold: 0.2", "plane"),
        ("max_area_threshold: 0.05", "plane"),
        ("min_area_threshold: 0.05", "big_thing"),
    ] {
        let text = Footage::from_above(&half_hidden(settings), "kitti").text("kitti/0000.txt");
        assert!(text.lines().count() == 1 && text.starts_with(kept), "{settings}: {text}");
    }
    let skipping =
        half_hidden("min_area_threshold: 0.9\nskip_frames_with_no_visible_tracked_mutables: true");
    assert_eq!(Footage::from_above(&skipping, "depth").folder.files("out/000000/camera").len(), 1);
}

#[test]
fn a_3d_box_turns_with_its_body_in_json_and_in_kitti() {
    let film = Footage::of(
        &format!(
            "simulation_time: 0
car: {{type: geometry, subtype: cube, size: [4, 2, 1.5], transform_operators: [translate: [3, 20, 0.75], rotateZ: 30]}}
camera: {{type: camera, {LENS}, look_at: [0, 1, 1.6], transform_operators: [translate: [0, 0, 1.6]]}}"
        ),
        "boxes,kitti",
    );
    let solid = &film.file("boxes.json")["frames"][0]["things"][0]["box_3d"];
    assert_near(vector(&solid["size"]), [4.0, 2.0, 1.5], 1e-6);
    let (sin, cos) = 30f64.to_radians().sin_cos();
    assert_near(
        vector(&solid["corners"][7]),
        [3.0 + 2.0 * cos - sin, 20.0 + 2.0 * sin + cos, 1.5],
        1e-5,
    );
    let fields: Vec<f64> = film
        .text("kitti/0000.txt")
        .split_whitespace()
        .skip(1)
        .map(|field| field.parse().unwrap())
        .collect();
    let yaw = -30f64.to_radians();
    let expected = [yaw - 3f64.atan2(20.0), 1.5, 2.0, 4.0, 3.0, 1.6, 20.0, yaw];
    let found = [&fields[2..3], &fields[7..]].concat();
    assert!(
        found.len() == 8 && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
        "{found:?}"
    );
}

#[test]
fn what_has_yet_to_spawn_is_not_seen() {
    let scene = "simulation_time: 1\nfps: 1\ngravity: 0\nlate: {type: geometry, subtype: cube, physics: rigidbody, spawn: 0.5}";
    let film = Footage::from_above(scene, "instance,boxes");
    assert_eq!([0, 1].map(|frame| film.ids("instance", frame).contains(&1)), [false, true]);
    assert_eq!(film.file("boxes.json")["frames"][0]["things"], json!([]));
}

const DRAWN: &str = "simulation_time: 0
camera: {type: camera, camera_parameters: {screen_width: 16, screen_height: 16}, transform_operators: [translate: [0, 0, 5]]}
a: {type: geometry, subtype: cube, label: {distribution_type: set, values: [x, y], index: '$[variant]'}}\n";

#[test]
fn a_class_keeps_its_id_across_variants_and_shards() {
    let folder =
        Folder::with_scene(&format!("{DRAWN}b: {{type: geometry, subtype: torus, label: y}}"));
    folder.succeed("bake scene.yaml -o out --format coco --variant 1");
    folder.succeed("bake scene.yaml -o out --format coco --variant 0");
    let classes = [0, 1]
        .map(|at| folder.json(&format!("out/00000{at}/camera/camera.json"))["classes"].clone());
    assert_eq!(classes[0]["y"], classes[1]["y"]);
    let coco = folder.json("out/coco.json");
    assert_eq!(coco["images"][1]["file_name"], "000001/camera/rgb/0000.png");
    assert_eq!(coco["categories"].as_array().unwrap().len(), 2);
    folder.succeed("bake scene.yaml -o listed --format semantic --variant 1 --set classes=[x,y]");
    assert_eq!(folder.json("listed/000001/camera/camera.json")["classes"], json!({"y": 2}));
    assert!(
        folder
            .run("bake scene.yaml -o no --format semantic --set classes=[x]")
            .err
            .contains("`y` is not in `classes`")
    );
}

#[test]
fn labels_that_share_an_id_are_an_error_even_in_different_variants() {
    let scene = DRAWN.replace(
        "label: {distribution_type: set, values: [x, y], index: '$[variant]'}",
        "label: 'kind_$[variant]'",
    );
    let folder = Folder::with_scene(&scene);
    let outcome = folder.run("bake scene.yaml -o out --format semantic --variants 2000 --set camera/camera_parameters/screen_width=1");
    assert!(outcome.code == 2 && outcome.err.contains("both have the class id"), "{}", outcome.err);
}

#[test]
fn images_repeat_to_the_byte_resume_and_spare_the_users_files() {
    let folder = Folder::new();
    let scene = root().join("tests/interop/scenes/seen.yaml");
    folder.write("letter.png", std::fs::read(scene.with_file_name("letter.png")).unwrap());
    folder.write("scene.yaml", std::fs::read(scene).unwrap());
    let bake = "bake scene.yaml --set tall=null --set render/samples=2 --format rgb,depth,normal,instance,semantic,flow,tracks,boxes,coco,kitti";
    folder.succeed(&format!("{bake} --frames 2..6:2 -o one --jobs 1"));
    folder.succeed(&format!("{bake} --frames 2..6:2 -o two --jobs 2"));
    assert!(folder.files("one") == folder.files("two"));
    assert!(
        folder.succeed(&format!("{bake} --frames 2..6:2 -o one")).err.contains("1 already there")
    );
    assert_eq!(folder.run(&format!("{bake} --frames 4 -o one")).code, 2);

    folder.write("one/000000/wide/depth/notes.md", "mine");
    folder.succeed("bake scene.yaml --set tall=null --set render/samples=2 --format rgb --frames 4 -o one --overwrite");
    let left = folder.files("one/000000/wide");
    assert_eq!(left.keys().collect::<Vec<_>>(), ["camera.json", "depth/notes.md", "rgb/0004.png"]);
    assert!(left["rgb/0004.png"] == folder.read("two/000000/wide/rgb/0004.png"));
    assert_eq!(folder.json("one/coco.json")["images"], json!([]));
    folder.write("one/000000/wide/rgb/0005.png", "mine");
    let refused =
        folder.run("bake scene.yaml --set tall=null --set render/samples=2 --format rgb --frames 5 -o one --overwrite");
    assert!(refused.err.contains("simkiln did not write it"), "{}", refused.err);
}

#[test]
fn an_iro_file_gets_its_last_frame_by_its_switches_and_name() {
    let scene = "
        simulation_time: 0.5
        seed: 7
        screen_width: 32
        screen_height: 24
        a: {type: geometry, subtype: cube, tracked: True}
        b: {type: geometry, subtype: sphere, transform_operators: [translate: [60, 0, 100]]}
        cam: {type: camera, transform_operators: [translate: [0, 0, 500]]}";
    let folder = Folder::with_scene(&iro(scene));
    folder.succeed("bake scene.yaml -o plain");
    assert_eq!(
        folder.files("plain/000000/cam").keys().collect::<Vec<_>>(),
        [
            "boxes.json",
            "camera.json",
            "depth/0015.npy",
            "kitti/0015.txt",
            "normal/0015.npy",
            "rgb/0015.png",
            "semantic/0015.png"
        ]
    );
    assert_eq!(
        folder.json("plain/000000/cam/boxes.json")["frames"][0]["things"].as_array().unwrap().len(),
        1
    );
    let more = "
        output_name: frame_$[seed]_$[camera]
        output_switches: {images: False, 3d_labels: False, normal: False, labels: True, segmentation: True, depth: True, usd: True, descriptions: True}";
    folder.write("scene.yaml", iro(&format!("{scene}{more}")));
    folder.succeed("bake scene.yaml -o named --strict");
    let expected = "cam/camera.json cam/depth/frame_7_cam.npy cam/kitti/frame_7_cam.txt cam/semantic/frame_7_cam.png \
                    report.json resolved.yaml scene.glb scene.usdc";
    assert_eq!(folder.files("named/000000").into_keys().collect::<Vec<_>>().join(" "), expected);
    let line = String::from_utf8(folder.read("named/000000/cam/kitti/frame_7_cam.txt")).unwrap();
    assert!(
        (0.2..0.6).contains(&line.split(' ').nth(2).unwrap().parse::<f64>().unwrap()),
        "{line}"
    );
}

#[test]
fn camera_mistakes_are_errors_and_an_empty_view_is_a_warning() {
    let folder = Folder::with_scene(DRAWN);
    for (options, words) in [
        ("--set camera/camera_parameters/screen_width=0", "from 1 to 16384"),
        ("--set camera/camera_parameters/screen_height=16385", "from 1 to 16384"),
        ("--set camera/look_at=[0,0,5]", "looks at its own position"),
        ("--set camera=null", "no camera"),
        ("--frames 3", "none of these frames"),
        ("--frames 9..2", "a choice of frames"),
    ] {
        let outcome = folder.run(&format!("bake scene.yaml -o out --format depth {options}"));
        assert!(outcome.code == 2 && outcome.err.contains(words), "{options}: {}", outcome.err);
    }
    let away = "bake scene.yaml --format depth --set camera/look_at=[0,0,9]";
    assert!(folder.succeed(&format!("{away} -o out")).err.contains("`camera` sees nothing"));
    assert_eq!(folder.run(&format!("{away} -o strict --strict")).code, 1);
}
