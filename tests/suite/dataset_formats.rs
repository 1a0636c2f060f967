//! Captions, and the layouts of other tools. `tests/interop` reads those back with their own readers.

use crate::footage::*;
use crate::harness::*;

const TWO_BOXES: &str = "simulation_time: 0.1\nfps: 10\nclasses: [ball, cube]\nrender: {quality: draft}\nsplits: {train: 0.5, val: 0.5}
box: {count: 2, type: geometry, subtype: cube, size: [2, 1, 0.002], transform_operators: [translate: ['3 * $[index]', 0, 0]]}\n";

#[test]
fn captions_tell_the_true_names_colours_contacts_and_outcomes() {
    let folder = Folder::with_scene(&format!(
        "simulation_time: 2\n{FLOOR}\n{}{}{}outcomes: {{a: {{touch: [ball, object_1]}}, came_down: {{body: ball, when: z < 1.9}}}}",
        body("ball", [0.0, 0.0, 2.726], "subtype: sphere, color: red"),
        body("object_0", [0.0, 0.0, 0.5], "subtype: cube, color: navy"),
        body("object_1", [3.0, 0.0, 0.5], "subtype: cube, color: blue"),
    ));
    folder.succeed("bake scene.yaml -o out --format captions");
    let expected = "The scene has a white floor, a red ball and 2 blue cubes.
At 0.41 s, the red ball reaches the outcome \"came down\".
At 0.50 s, the red ball hits the first blue cube.
The red ball never touches the second blue cube.
Everything is at rest at the end.\n";
    assert_eq!(String::from_utf8(folder.read("out/000000/captions.txt")).unwrap(), expected);
}

#[test]
fn yolo_outlines_each_thing_and_the_dataset_lists_each_split() {
    let footage = Footage::baked(
        Folder::with_scene(&from_above(TWO_BOXES)),
        "scene.yaml --variants 2",
        "yolo,calib",
    );
    let labels = footage.text("yolo/labels/0000.txt");
    assert_eq!(
        labels.lines().next(),
        Some("1 0.600000 0.416667 0.600000 0.583333 0.400000 0.583333 0.400000 0.416667")
    );
    let lists: serde_json::Value =
        serde_yaml::from_slice(&footage.folder.read("out/yolo.yaml")).unwrap();
    let expected = serde_json::json!({ "names": ["ball", "cube"], "train": ["000000/camera/yolo/images"], "val": ["000001/camera/yolo/images"] });
    assert_eq!(lists, expected);
    let calib = footage.text("calib/0000.txt");
    let numbers = calib
        .lines()
        .nth(2)
        .unwrap()
        .strip_prefix("P2: ")
        .unwrap()
        .split(' ')
        .map(|number| number.parse::<f64>().unwrap());
    assert_eq!(
        Vec::from_iter(numbers),
        [100.0, 0.0, 49.5, 0.0, 0.0, 100.0, 29.5, 0.0, 0.0, 0.0, 1.0, 0.0]
    );
}

#[test]
fn every_file_of_a_layout_is_verified_mended_and_the_same_on_any_threads() {
    let folder = Folder::with_scene(&from_above(TWO_BOXES));
    let bake = "bake scene.yaml --format bop,yolo,kubric,amodal,calib,captions,backward_flow,object_coordinates,forces -o";
    folder.succeed(&format!("{bake} whole --jobs 1"));
    folder.succeed(&format!("{bake} out --jobs 3"));
    let whole = folder.files("whole");
    assert!(folder.files("out") == whole);
    let names = Vec::from_iter(
        whole.keys().filter(|name| name.starts_with("000000/") && !name.ends_with("report.json")),
    );
    names.iter().for_each(|name| folder.write(&format!("out/{name}"), "x"));
    let found = folder.run("verify out");
    assert!(names.iter().all(|name| found.out.contains(*name)), "{}", found.out);
    folder.write("out/000000/resolved.yaml", &whole["000000/resolved.yaml"]);
    folder.write("out/000000/camera/yolo/labels.cache", "the trainer's");
    folder.succeed(&format!("{bake} out"));
    let mut mended = folder.files("out");
    assert!(mended.remove("000000/camera/yolo/labels.cache").is_some() && mended == whole);
}

#[test]
fn what_a_format_cannot_hold_is_said_before_any_work() {
    let folder = Folder::with_scene(&from_above(TWO_BOXES));
    for (arguments, expected) in [
        ("--format mp4", "`no-such-ffmpeg` was not found"),
        ("--format mp4 --set camera/camera_parameters/screen_width=99", "needs even sides"),
        ("--format yolo --set classes=null", "needs a list"),
        ("--format bop --set box_1/size=1", "in two shapes"),
    ] {
        let said = folder.run_with(
            &format!("bake scene.yaml -o out {arguments}"),
            Some(("SIMKILN_FFMPEG", "no-such-ffmpeg")),
        );
        assert!(
            said.code == 2 && said.err.contains(expected) && !folder.path("out").exists(),
            "{}",
            said.err
        );
    }
}

#[test]
fn the_dataset_samples_are_short_and_the_dominoes_are_balanced() {
    let folder = Folder::new();
    for name in ["movi_f", "bop_bin", "dominoes", "pokes"] {
        assert!(
            std::fs::read_to_string(root().join(format!("samples/{name}.yaml")))
                .unwrap()
                .lines()
                .count()
                < 80
        );
    }
    folder.write("scene.yaml", std::fs::read(root().join("samples/dominoes.yaml")).unwrap());
    folder.succeed("bake scene.yaml -o out --strict");
    for (index, report) in folder.reports("out").iter().enumerate() {
        assert_eq!(report["outcomes"]["hit"]["value"], index % 2 == 0);
        assert_eq!(report["twins"]["heavy"]["outcomes"]["hit"]["value"], false);
    }
}

#[test]
fn kubrics_flow_is_between_the_frames_that_it_has() {
    let scene = "simulation_time: 0.6\nfps: 10\ngravity: 0\nrender: {quality: draft}
tile: {type: geometry, subtype: cube, size: [2, 2, 0.001], physics: rigidbody, initial_velocity: [1, 0, 0]}";
    for stride in [1, 3] {
        let footage = Footage::baked(
            Folder::with_scene(&from_above(scene)),
            &format!("scene.yaml --frames 0..3:{stride}"),
            "kubric",
        );
        for flow in ["forward_flow", "backward_flow"] {
            assert_within(
                footage.file("kubric/data_ranges.json")[flow]["max"].as_f64().unwrap(),
                stride.into(),
                1e-3,
            );
        }
    }
}
