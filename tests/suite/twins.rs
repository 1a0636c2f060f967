//! Twins: a variant again, with one cause changed.

use serde_json::json;

use crate::harness::*;

const SCENE: &str = "
    simulation_time: 1
    gravity: 0
    fps: 20
    outputs: [npz]
    outcomes: {hit: {touch: [ball, target]}}
    twins: {heavy: {target/mass: 50}, gone: {box_1: null}}
    ball: {type: geometry, subtype: sphere, radius: 0.1, physics: rigidbody, mass: 1, initial_velocity: [2, 0, 0]}
    target: {type: geometry, subtype: sphere, radius: 0.1, physics: rigidbody, mass: 1, transform_operators: [translate: [1.15, 0, 0]]}
    box:
      count: 5
      type: geometry
      subtype: cube
      physics: rigidbody
      size: {distribution_type: range, start: 0.4, end: 0.6}
      placement: {region: [[-1, 2, 0], [1, 4, 1]]}
    camera: {type: camera, camera_parameters: {screen_width: 16, screen_height: 16}, transform_operators: [translate: [0, 2, 9]]}";

#[test]
fn a_twin_keeps_every_other_draw_and_placement_and_says_when_it_departs() {
    let folder = Folder::with_scene(SCENE);
    folder.succeed("bake scene.yaml -o out --variants 4 --strict");
    for variant in (0..4).map(|index| format!("out/{index:06}")) {
        let [own, heavy, gone] = ["", "twins/heavy/", "twins/gone/"]
            .map(|twin| folder.json(&format!("{variant}/{twin}report.json")));
        assert_eq!(
            (&heavy["draws"], &heavy["changes"]),
            (&own["draws"], &json!({ "target/mass": 50 }))
        );
        // They meet at 0.475 s.
        let departures = &heavy["departures"];
        assert_eq!(
            [&departures["ball"], &departures["target"], &departures["box_0"]],
            [&json!(0.5), &json!(0.5), &json!(null)]
        );
        let departed =
            gone["departures"].as_object().unwrap().iter().filter(|(_, time)| !time.is_null());
        assert_eq!(Vec::from_iter(departed), [(&"box_1".to_owned(), &json!(0.0))]);
        let positions = |twin: &str| {
            folder.array::<f64>(&format!("{variant}/{twin}states.npz"), "rigid/position")
        };
        let (with, without) = (positions(""), positions("twins/gone/"));
        assert_eq!([&with[..9], &with[12..21]].concat(), without[..18]);
        assert_eq!(own["twins"]["heavy"], json!({ "outcomes": heavy["outcomes"], "kept": true }));
    }
    let library = load(&dedent(SCENE)).simulate_twin(0, "heavy").unwrap();
    assert_eq!(
        States::of(&library).numbers("rigid/position"),
        folder.array::<f64>("out/000000/twins/heavy/states.npz", "rigid/position")
    );
}

#[test]
fn a_twin_that_cannot_keep_a_placement_says_so() {
    let folder = Folder::with_scene(&SCENE.replace(
        "heavy: {target/mass: 50}",
        "moved: {target/radius: 0.7, target/transform_operators: [translate: [0, 3, 0.5]]}",
    ));
    let said =
        folder.succeed("bake scene.yaml -o out --set box/count=3 --set box/size=0.3 --variants 6");
    let moved = |report: &&serde_json::Value| report["twins"]["moved"]["kept"] == false;
    let reports = folder.reports("out");
    let index = &reports.iter().find(moved).expect("some box is in the way")["variant"];
    let not_kept = &folder.json(&format!("out/00000{index}/twins/moved/report.json"))["not_kept"];
    assert!(not_kept[0].as_str().unwrap().ends_with("/placement"), "{not_kept}");
    assert!(
        said.err.contains("in the twin `moved`") && said.err.contains("cannot stay"),
        "{}",
        said.err
    );
}

#[test]
fn twins_are_resumed_extended_sharded_and_verified_with_their_variant() {
    let folder = Folder::with_scene(SCENE);
    let all = "--variants 2 --frames 0,5 --format npz,depth,coco";
    folder.succeed(&format!("bake scene.yaml -o whole {all} --jobs 1"));
    for shard in ["1/2", "0/2"] {
        folder.succeed(&format!("bake scene.yaml -o out --variants 2 --shard {shard}"));
    }
    folder.succeed(&format!("bake scene.yaml -o out {all}"));
    assert!(folder.files("out") == folder.files("whole"));
    assert_eq!(folder.json("out/coco.json")["images"].as_array().unwrap().len(), 4);

    for name in ["twins/gone/camera/depth/0005.npy", "twins/heavy/report.json"] {
        folder.write(&format!("out/000001/{name}"), "x");
        let found = folder.run("verify out");
        assert!(found.code == 1 && found.out.contains(name), "{}", found.out);
        assert!(
            folder
                .succeed(&format!("bake scene.yaml -o out {all}"))
                .err
                .contains("1 already there")
        );
        assert!(folder.files("out") == folder.files("whole"));
    }
    folder.succeed("bake out/000001/twins/gone/resolved.yaml -o again.npz");
    assert!(folder.read("again.npz") == folder.read("out/000001/twins/gone/states.npz"));
}

#[test]
fn set_reaches_one_copy_and_leaves_the_others() {
    let folder = Folder::with_scene(SCENE);
    let [plain, changed] =
        ["scene.yaml", "scene.yaml --set box_2/mass=7"].map(|arguments| folder.resolve(arguments));
    assert_eq!(changed["box_2"]["mass"], 7);
    assert!(
        [0, 1, 3, 4].iter().all(|at| changed[format!("box_{at}")] == plain[format!("box_{at}")])
    );
    assert_eq!(changed["box_2"]["size"], plain["box_2"]["size"]);
}

#[test]
fn a_wrong_twin_is_found_before_any_work() {
    for (change, expected) in [
        ("targt/mass: 50", "did you mean `target`"),
        ("target/mass: -1", "in the twin `heavy`"),
        ("box_9: null", "box_9"),
        ("targt: null", "did you mean `target`"),
        ("box_1/sise: null", "no `sise` to remove"),
    ] {
        let folder = Folder::with_scene(&SCENE.replace("target/mass: 50", change));
        for command in ["check scene.yaml --strict", "bake scene.yaml -o out --strict"] {
            let said = folder.run(command);
            assert!(said.code > 0 && said.err.contains(expected), "{change}: {}", said.err);
        }
    }
}

#[test]
fn a_resized_body_is_set_down_where_it_stood_and_a_copy_outranks_its_group() {
    let scene = load(&format!(
        "simulation_time: 0\n{FLOOR}\ntwins: {{small: {{box/size: 0.2}}, mixed: {{box_1/size: 0.8, box/size: 0.6}}}}
box: {{count: 2, type: geometry, subtype: cube, physics: rigidbody, size: 0.5, placement: {{region: [[-9, -9, 0], [9, 9, 2]], rest_on: floor}}}}"
    ));
    let original = States::of(&clip_of(&scene, 0));
    for (twin, sizes) in [("small", [0.2, 0.2]), ("mixed", [0.6, 0.8])] {
        let clip = scene.simulate_twin(0, twin).unwrap();
        assert_eq!(clip.warnings().count(simkiln::Severity::Warning), 0, "{}", clip.warnings());
        for (name, size) in ["box_0", "box_1"].into_iter().zip(sizes) {
            let before = original.position(name);
            assert_near(States::of(&clip).position(name), [before.x, before.y, size / 2.0], 1e-3);
        }
    }
}
