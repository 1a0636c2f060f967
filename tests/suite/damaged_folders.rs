//! Files of an output folder that were cut, emptied, changed or deleted.

use std::collections::BTreeMap;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::harness::*;

const BAKE: &str = "bake scene.yaml -o out --strict";

/// A folder with every kind of file, and its undisturbed bytes.
fn baked() -> (Folder, BTreeMap<String, Vec<u8>>) {
    let folder = Folder::with_scene(
        "
        parent_config: studio
        variants: 2
        simulation_time: 0.1
        fps: 10
        screen_width: 24
        screen_height: 16
        render: {quality: draft}
        outputs: [glb, gltf, npz, parquet, usda, usdc, usdz, rgb, depth, normal, instance, semantic, flow, tracks, boxes, coco, kitti]
        box:
          type: geometry
          subtype: cube
          physics: rigidbody
          texture_path: letter.png
          mass: {distribution_type: range, start: 1, end: 2}
          transform_operators: [translate: [0, 0, 1]]",
    );
    folder.write(
        "letter.png",
        std::fs::read(root().join("tests/interop/scenes/letter.png")).unwrap(),
    );
    folder.succeed(BAKE);
    let files = folder.files("out");
    (folder, files)
}

/// Damages each file of one variant and of the folder's top in turn. `None` deletes it.
fn each_is_found_and_mended(flags: &str, mut damage: impl FnMut(&[u8]) -> Option<Vec<u8>>) {
    let (folder, whole) = baked();
    folder.succeed("verify out");
    let mut names: Vec<&String> = whole.keys().collect();
    names.retain(|name| !name.starts_with("000000") && !name.contains("/0001."));
    assert_eq!(names.len(), 26, "{names:?}");
    for name in names {
        let path = format!("out/{name}");
        match damage(&whole[name]) {
            Some(bytes) => folder.write(&path, bytes),
            None => std::fs::remove_file(folder.path(&path)).unwrap(),
        }
        let found = folder.run("verify out");
        assert!(found.code == 1 && found.out.contains(&path), "{name}: {}{}", found.out, found.err);
        let said = folder.run(&format!("{BAKE}{flags}"));
        assert!(said.code == 0 && folder.files("out") == whole, "{name}: {}", said.err);
        let kept = if name.contains('/') { "1 already there" } else { "2 already there" };
        assert!(said.err.contains(kept), "{name}: {}", said.err);
    }
}

#[test]
fn a_cut_file_is_baked_again() {
    let mut chance = ChaCha8Rng::seed_from_u64(1);
    // The last byte may be a line's end, without which a file means the same.
    each_is_found_and_mended("", |bytes| {
        Some(bytes[..chance.random_range(1..bytes.len() - 1)].to_vec())
    });
}

#[test]
fn an_emptied_file_is_baked_again() {
    each_is_found_and_mended("", |_| Some(Vec::new()));
}

#[test]
fn a_deleted_file_is_baked_again() {
    each_is_found_and_mended("", |_| None);
}

#[test]
fn a_file_of_the_right_size_and_the_wrong_bytes_is_baked_again_under_overwrite() {
    each_is_found_and_mended(" --overwrite", |bytes| Some(vec![0; bytes.len()]));
}

#[test]
fn a_folder_in_which_every_file_is_empty_is_mended() {
    let (folder, whole) = baked();
    whole.keys().for_each(|name| folder.write(&format!("out/{name}"), ""));
    folder.succeed(BAKE);
    assert!(folder.files("out") == whole);
}

#[test]
fn verify_finds_one_changed_bit_a_lost_variant_and_an_edited_report() {
    let (folder, whole) = baked();
    let mut bytes = whole["000000/states.npz"].clone();
    bytes[700] ^= 1;
    folder.write("out/000000/states.npz", bytes);
    assert_eq!(folder.run("verify out").out, "out/000000/states.npz does not match its hash\n");
    assert_eq!(
        [folder.run("verify out/000000").code, folder.run("verify out/000001").code],
        [1, 0]
    );

    let report = String::from_utf8(whole["000000/report.json"].clone()).unwrap();
    folder.write("out/000000/report.json", report.replace("\"tries\": 1", "\"tries\": 7"));
    std::fs::remove_dir_all(folder.path("out/000001")).unwrap();
    let before = folder.files("out");
    let found: serde_json::Value =
        serde_json::from_str(&folder.run("verify out --json").out).unwrap();
    let paths: Vec<_> = found["damaged"].as_array().unwrap().iter().map(|it| &it["path"]).collect();
    assert_eq!(paths, ["out/000000/report.json", "out/000000/states.npz", "out/000001"]);
    assert!(folder.files("out") == before);
    assert_eq!(folder.run("verify nowhere").code, 2);
}

#[test]
fn a_variant_with_a_cut_report_is_not_left_out_of_the_manifest_in_silence() {
    let (folder, whole) = baked();
    folder.write("out/000001/report.json", &whole["000001/report.json"][..90]);
    for command in ["index out", "bake scene.yaml -o out --variant 0"] {
        let said = folder.succeed(command).err;
        assert!(said.contains("warning: the manifest leaves out `out/000001`"), "{said}");
    }
    // Its resolved scene still shows whose it is.
    let refused = folder.run("bake scene.yaml -o out --variant 1 --set gravity=1");
    assert!(refused.code == 2 && refused.err.contains("`gravity` is new"), "{}", refused.err);
    folder.succeed(BAKE);
    assert!(folder.files("out") == whole);
}

#[test]
fn a_report_with_one_changed_digit_is_baked_again_and_not_copied_into_the_manifest() {
    let (folder, whole) = baked();
    let report = String::from_utf8(whole["000000/report.json"].clone()).unwrap();
    let changed = report.replace("mass\": 1.", "mass\": 7.");
    assert_ne!(changed, report);
    for flags in ["", " --overwrite"] {
        folder.write("out/000000/report.json", &changed);
        folder.succeed(&format!("{BAKE}{flags}"));
        assert!(folder.files("out") == whole, "{flags}");
    }
}

#[test]
fn an_added_format_outlives_the_loss_of_both_copies_of_a_report() {
    let folder = Folder::with_scene(
        "variants: 2\nsimulation_time: 0.1\nbox: {type: geometry, subtype: cube, physics: rigidbody}",
    );
    folder.succeed(BAKE);
    folder.succeed(&format!("{BAKE} --format usdc"));
    folder.write("out/000001/scene.usda", "the user's own");
    let whole = folder.files("out");
    folder.write("out/000001/report.json", "");
    folder.write("out/manifest.jsonl", "");
    folder.succeed(BAKE);
    let listed = folder.json("out/000001/report.json")["files"].to_string();
    assert!(listed.contains("scene.usdc") && !listed.contains("scene.usda"), "{listed}");
    folder.succeed(&format!("{BAKE} --format usdc"));
    for name in ["000001/scene.usdc", "000001/scene.usda"] {
        assert!(folder.read(&format!("out/{name}")) == whole[name], "{name}");
    }
}
