//! Scenes and output folders that a released version wrote. Those in `tests/released` are never edited.

use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::Value;
use simkiln::PHYSICS_VERSION;

use crate::harness::*;

/// A copy of `scene.yaml`, and of the `dataset` that the release baked from it.
fn released() -> Folder {
    let (folder, top) = (Folder::new(), root().join("tests/released/79d8063"));
    for file in walkdir::WalkDir::new(&top).into_iter().flatten() {
        if file.file_type().is_file() {
            let name = file.path().strip_prefix(&top).unwrap().to_str().unwrap();
            folder.write(name, std::fs::read(file.path()).unwrap());
        }
    }
    folder
}

/// The cells of one column of a Parquet file, as text.
fn column(folder: &Folder, name: &str, column: &str) -> Vec<String> {
    let reader =
        SerializedFileReader::new(std::fs::File::open(folder.path(name)).unwrap()).unwrap();
    let cell = |row: parquet::record::Row| {
        row.get_column_iter().find(|(name, _)| *name == column).unwrap().1.to_string()
    };
    reader.get_row_iter(None).unwrap().map(|row| cell(row.unwrap())).collect()
}

#[test]
fn a_stored_scene_bakes_with_its_variables_meaning_what_they_did() {
    let folder = released();
    let said = folder.succeed("bake scene.yaml -o new --strict").err;
    assert!(said.contains("note: a macro mentions `accuracy`"), "{said}");
    for variant in ["000000", "000001"] {
        let [old, new] = ["dataset", "new"].map(|top| format!("{top}/{variant}"));
        let resolved = |top: &str| folder.read(&format!("{top}/resolved.yaml"));
        assert!(resolved(&old) == resolved(&new));
        let masses = |top: &str| folder.array::<f64>(&format!("{top}/states.npz"), "rigid/mass");
        assert_eq!(masses(&old), masses(&new));
        assert_eq!(folder.json(&format!("{new}/report.json"))["solver"]["accuracy"], "standard");
    }
}

#[test]
fn a_stored_resolved_scene_replays_its_variant() {
    let folder = released();
    folder.succeed("bake dataset/000001/resolved.yaml -o replayed.npz --format npz --strict");
    let [old, new] = ["dataset/000001/states.npz", "replayed.npz"]
        .map(|name| folder.array::<f64>(name, "rigid/position"));
    assert_eq!(old.len(), new.len());
    // The boxes are in free fall, where the release lagged by 1.5 mm at most.
    assert!(old.iter().zip(&new).all(|(old, new)| (old - new).abs() < 0.003), "{old:?} {new:?}");
}

#[test]
fn a_finished_folder_is_left_alone() {
    let folder = released();
    let before = folder.files("dataset");
    for command in ["bake scene.yaml -o dataset --strict", "bake scene.yaml -o dataset --overwrite"]
    {
        let said = folder.succeed(command).err;
        assert!(said.contains("2 already there") && !said.contains("warning"), "{said}");
    }
    // With other text, a variant is known only by its fingerprint.
    folder.write("scene.yaml", [folder.read("scene.yaml"), b"# A remark.\n".to_vec()].concat());
    assert!(folder.succeed("bake scene.yaml -o dataset").err.contains("2 already there"));
    folder.succeed("index dataset");
    assert!(folder.files("dataset") == before);
}

#[test]
fn an_emptied_file_is_found_and_no_format_joins_motion_of_other_physics() {
    let folder = released();
    assert!(folder.succeed("verify dataset").err.contains("2 variants had no hashes"));
    let refused = folder.run("bake scene.yaml -o dataset --format usdc");
    assert!(
        refused.code == 2 && refused.err.contains("would show other motion"),
        "{}",
        refused.err
    );

    folder.write("dataset/000001/scene.glb", "");
    assert_eq!(folder.run("verify dataset").out, "dataset/000001/scene.glb is empty\n");
    let said = folder.succeed("bake scene.yaml -o dataset").err;
    assert!(said.contains("baked 1 variant") && said.contains("mixes versions"), "{said}");
    folder.succeed("verify dataset");
}

#[test]
fn strict_refuses_to_mix_versions_before_it_writes() {
    let folder = released();
    let before = folder.files("dataset");
    for more in ["--variants 3", "--variant 5", "--variant 1 --seed 4 --overwrite"] {
        let outcome = folder.run(&format!("bake scene.yaml -o dataset --strict {more}"));
        assert!(outcome.code == 2 && outcome.err.contains("mixes versions"), "{}", outcome.err);
        assert!(folder.files("dataset") == before);
    }
    // Where every variant is replaced, nothing is mixed.
    folder.succeed("bake scene.yaml -o dataset --strict --seed 4 --overwrite");
}

#[test]
fn completing_a_folder_warns_and_keeps_its_old_rows() {
    let folder = released();
    let before = folder.files("dataset");
    let said = folder.succeed("bake scene.yaml -o dataset --variants 3").err;
    assert!(said.contains("warning: `dataset` holds variants of physics version 1"), "{said}");
    let after = folder.files("dataset");
    assert!(before.iter().all(|(name, bytes)| !name.contains('/') || after[name] == *bytes));

    let added = after["manifest.jsonl"].strip_prefix(&before["manifest.jsonl"][..]).unwrap();
    let report: Value = serde_json::from_slice(added).unwrap();
    assert_eq!(report["physics_version"], PHYSICS_VERSION);
    assert_eq!(report["simkiln_version"], env!("CARGO_PKG_VERSION"));
    let cells = |name| column(&folder, "dataset/manifest.parquet", name);
    assert_eq!(cells("physics_version"), ["1", "1", &PHYSICS_VERSION.to_string()]);
    assert_eq!(cells("solver/accuracy"), ["null", "null", "\"standard\""]);
    assert_eq!(
        cells("quality/energy_gain").iter().map(|cell| cell == "null").collect::<Vec<_>>(),
        [true, true, false]
    );
    assert_eq!(folder.json("dataset/coco.json")["images"].as_array().unwrap().len(), 3);
}

#[test]
fn a_cut_file_of_labels_is_found_and_baked_again() {
    let (folder, name) = (released(), "dataset/000000/camera/coco.json");
    folder.write(name, &folder.read(name)[..500]);
    let found = folder.run("verify dataset");
    assert_eq!((found.code, found.out), (1, format!("{name} is not whole\n")), "{}", found.err);
    folder.succeed("bake scene.yaml -o dataset");
    assert!(folder.json(name)["images"].as_array().is_some_and(|images| !images.is_empty()));
    folder.succeed("verify dataset");
}
