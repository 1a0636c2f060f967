//! The output folder: the same bytes every time, and nothing lost.

use crate::harness::*;

/// Every kind of matter and of chance, and more particle blocks than one thread takes.
const SCENE: &str = "
    parent_config: studio
    simulation_time: 0.4
    outputs: [glb, gltf, npz]
    box:
      count: {distribution_type: integer, start: 2, end: 4}
      type: geometry
      subtype: cube
      physics: rigidbody
      edge: {distribution_type: range, start: 0.2, end: 0.5}
      size: $[edge]
      initial_velocity: [random() - x, -y, -3]
      placement: {region: [[-1, -1, 0], [1, 1, 1]]}
    push: {type: force, target: box, torque: [0, 0, 30]}
    sheet: {type: softbody, kind: cloth, size: [1, 1, 0], transform_operators: [{translate: [0, 0, 1.2]}]}
    dust: {type: particles, number: 4200, mass: 0.0001, position: ['random()', 'random()', 1.5], velocity: [0, 0, -3], fx: 0.001 * random()}";

const SMALL: &str = "
    simulation_time: 0.1
    ball: {type: geometry, subtype: sphere, physics: rigidbody, mass: {distribution_type: range, start: 1, end: 2}}";

#[test]
fn the_same_seed_gives_the_same_bytes_however_it_is_baked() {
    let folder = Folder::with_scene(SCENE);
    folder.succeed("bake scene.yaml --variants 3 --jobs 1 -o one");
    folder.succeed("bake scene.yaml --variants 3 --jobs 2 -o two");
    folder.succeed("bake scene.yaml --variants 3 --shard 1/2 -o sharded");
    folder.succeed("bake scene.yaml --variants 3 --shard 0/2 -o sharded");
    let expected = folder.files("one");
    assert_eq!(expected.len(), 3 * 5 + 1);
    assert!(folder.files("two") == expected && folder.files("sharded") == expected);
    assert_ne!(expected["000000/states.npz"], expected["000001/states.npz"]);

    folder.succeed("bake scene.yaml --variant 2 --jobs 4 -o alone");
    assert!(folder.files("alone/000002") == folder.files("one/000002"));
    folder.succeed("bake one/000002/resolved.yaml -o replayed --strict");
    for name in ["scene.glb", "states.npz", "resolved.yaml"] {
        assert!(
            folder.read(&format!("replayed/000000/{name}")) == expected[&format!("000002/{name}")],
            "{name}"
        );
    }
}

#[test]
fn the_report_and_manifest_hold_what_was_drawn() {
    let folder = Folder::with_scene(SMALL);
    folder.succeed("bake scene.yaml --variants 2 --seed 9 -o out");
    let report = folder.json("out/000001/report.json");
    assert_eq!([&report["variant"], &report["seed"], &report["format_version"]], [1, 9, 1]);
    assert_eq!(
        report["draws"]["ball/mass"],
        folder.resolve("scene.yaml --seed 9 --variant 1")["ball"]["mass"]
    );
    let manifest = folder.read("out/manifest.jsonl");
    let lines: Vec<serde_json::Value> = manifest
        .split_inclusive(|&b| b == b'\n')
        .map(|l| serde_json::from_slice(l).unwrap())
        .collect();
    assert_eq!(lines, [folder.json("out/000000/report.json"), report]);

    std::fs::remove_file(folder.path("out/manifest.jsonl")).unwrap();
    folder.succeed("index out");
    assert_eq!(folder.read("out/manifest.jsonl"), manifest);
}

#[test]
fn running_again_does_only_what_is_missing() {
    let folder = Folder::with_scene(SMALL);
    folder.succeed("bake scene.yaml --variants 3 -o out");
    let whole = folder.files("out");
    std::fs::remove_dir_all(folder.path("out/000000")).unwrap();
    std::fs::remove_file(folder.path("out/000001/scene.glb")).unwrap();
    folder.write("out/.000000.0123456789abcdef.partial/scene.glb", "cut short");
    let again = folder.succeed("bake scene.yaml --variants 3 -o out");
    assert!(
        again.err.contains("baked 2 variants") && again.err.contains("1 already there"),
        "{}",
        again.err
    );
    assert_eq!(folder.files("out"), whole);
}

#[test]
fn other_results_are_kept_without_overwrite_and_the_users_files_even_with_it() {
    let folder = Folder::with_scene(SMALL);
    folder.succeed("bake scene.yaml --variant 1 --format glb,npz -o out");
    folder.write("out/000001/notes.txt", "mine");
    let before = folder.files("out");
    for change in ["--seed 1", "--set gravity=1"] {
        let refused = folder.run(&format!("bake scene.yaml --variants 2 -o out {change}"));
        assert!(refused.code == 2 && refused.err.contains("--overwrite"), "{}", refused.err);
        assert_eq!(folder.files("out"), before);
    }
    folder.succeed("bake scene.yaml --variants 2 -o out --seed 1 --overwrite");
    let names: Vec<String> = folder.files("out/000001").into_keys().collect();
    assert_eq!(names, ["notes.txt", "report.json", "resolved.yaml", "scene.glb"]);
    assert_eq!(folder.json("out/000001/report.json")["seed"], 1);
}

#[test]
fn a_file_that_simkiln_did_not_write_is_never_replaced() {
    for name in ["000000/scene.glb", "000000/report.json", "000000", "manifest.jsonl"] {
        let folder = Folder::with_scene(SMALL);
        folder.write(&format!("out/{name}"), "mine");
        assert_eq!(folder.run("bake scene.yaml -o out --overwrite").code, 2, "{name}");
        assert_eq!(folder.files("out"), [(name.to_owned(), b"mine".to_vec())].into());
    }
}

#[test]
fn a_variant_that_fails_is_reported_and_the_rest_go_on() {
    let folder = Folder::with_scene(
        "
        variants: 4
        simulation_time: 1
        p:
          type: particles
          position: [1, 0, 0]
          mass: {distribution_type: set, index: '$[variant]', values: [-1, 1, 1e-9, 1]}
          fx: 100 * x",
    );
    let outcome = folder.run("bake scene.yaml -o out");
    assert!(outcome.code == 1 && outcome.err.contains("2 failed (index 0, 2)"), "{}", outcome.err);
    assert!(outcome.err.contains("variant 2: `p` blew up at 0.033 s"), "{}", outcome.err);
    for (index, status) in ["failed", "ok", "failed", "ok"].into_iter().enumerate() {
        assert_eq!(folder.json(&format!("out/00000{index}/report.json"))["status"], status);
        assert_eq!(folder.path(&format!("out/00000{index}/scene.glb")).exists(), status == "ok");
    }
}

#[test]
fn the_arrays_are_what_another_reader_finds_in_the_npz() {
    let clip = clip_of(&load(SCENE), 0);
    let mut bytes = std::io::Cursor::new(Vec::new());
    clip.write(simkiln::Format::Npz, &mut bytes).unwrap();
    let mut archive = zip::ZipArchive::new(bytes).unwrap();
    assert_eq!(archive.len(), clip.arrays().len());
    for array in clip.arrays() {
        let npy =
            npyz::NpyFile::new(archive.by_name(&format!("{}.npy", array.name())).unwrap()).unwrap();
        assert!(
            npy.shape().iter().map(|&length| length as usize).eq(array.shape().iter().copied())
        );
        let numbers: Vec<f64> = match npy.dtype().descr().trim_matches('\'') {
            "<f8" => npy.into_vec().unwrap(),
            "<f4" => npy.into_vec::<f32>().unwrap().into_iter().map(f64::from).collect(),
            "<i4" => npy.into_vec::<i32>().unwrap().into_iter().map(f64::from).collect(),
            "|b1" => npy.into_vec::<bool>().unwrap().into_iter().map(f64::from).collect(),
            _ => {
                assert_eq!(npy.into_vec::<String>().unwrap(), array.texts());
                Vec::new()
            }
        };
        assert_eq!(numbers, array.numbers().unwrap(), "{}", array.name());
    }
}

#[test]
fn resuming_notices_a_changed_asset() {
    let folder =
        Folder::with_scene("simulation_time: 0\na: {type: geometry, subtype: mesh, path: a.obj}");
    let brick = |height| crate::shapes::Shape::cuboid([0.0; 3], [1.0, 1.0, height]).obj();
    folder.write("a.obj", brick(1.0));
    folder.succeed("bake scene.yaml -o out");
    assert!(folder.succeed("bake scene.yaml -o out").err.contains("1 already there"));
    folder.write("a.obj", brick(2.0));
    assert!(folder.run("bake scene.yaml -o out").err.contains("--overwrite"));
}

#[test]
fn a_stopped_bake_leaves_whole_variants_and_a_manifest() {
    let folder = Folder::new();
    let mut options = simkiln::Options::default();
    (options.output, options.jobs) = (Some(folder.path("out")), 1.try_into().ok());
    options.variants = simkiln::Variants::Between(5, 10);
    let stop = |progress: simkiln::Progress| {
        if matches!(progress, simkiln::Progress::Advanced) {
            options.stop.store(true, std::sync::atomic::Ordering::Relaxed);
        }
    };
    let summary =
        simkiln::bake(&load("a: {type: geometry, subtype: cube}"), &options, &stop).unwrap();
    assert_eq!([summary.baked, summary.remaining], [1, 4]);
    let names: Vec<_> = folder.files("out").into_keys().collect();
    assert_eq!(
        names,
        ["000005/report.json", "000005/resolved.yaml", "000005/scene.glb", "manifest.jsonl"]
    );
}

#[test]
fn a_panic_fails_only_its_own_variant() {
    let folder = Folder::new();
    let mut options = simkiln::Options::default();
    (options.output, options.variants) = (Some(folder.path("out")), simkiln::Variants::First(3));
    // Variant 1 alone has a warning, and hearing of it panics.
    let scene =
        load("simulation_time: 1\na: {type: geometry, subtype: cube, spawn: '$[/frame] % 2 * 5'}");
    let listen = |progress: simkiln::Progress| {
        assert!(
            !matches!(progress, simkiln::Progress::Messages(said) if said.to_string().contains("never appears"))
        );
    };
    let summary = simkiln::bake(&scene, &options, &listen).unwrap();
    assert_eq!((summary.baked, summary.failed), (2, vec![1]));
    assert_eq!(folder.json("out/000001/report.json")["status"], "failed");
}

#[test]
fn a_folder_that_cannot_be_made_is_a_failed_write() {
    let folder = Folder::with_scene("a: {type: geometry, subtype: cube}");
    let outcome = folder.run("bake scene.yaml -o scene.yaml/out");
    assert!(
        outcome.code == 1 && outcome.err.contains("cannot write `scene.yaml/out`"),
        "{}",
        outcome.err
    );
}
