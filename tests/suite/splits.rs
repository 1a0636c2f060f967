//! Splits, and the draws that are held out by them.

use std::collections::BTreeMap;

use crate::harness::*;

const SPLITS: &str = "splits: {train: 0.6, val: 0.2, test: 0.2}\nown: $[split]\n";

#[test]
fn each_split_gets_its_share_of_any_number_of_variants() {
    let scene = load(SPLITS);
    let all = Vec::from_iter((0..500).map(|index| resolve_variant(&scene, index)["own"].clone()));
    for count in [10, 50, 500] {
        for (split, share) in [("train", 0.6), ("val", 0.2), ("test", 0.2)] {
            let found = all[..count].iter().filter(|own| *own == split).count();
            assert!(
                (found as f64 - share * count as f64).abs() <= 2.0,
                "{found} of {count} in {split}"
            );
        }
    }
    let folder = Folder::with_scene(&format!("{SPLITS}simulation_time: 0\n{FLOOR}"));
    folder.succeed("bake scene.yaml -o out --variants 5 --seed 4");
    assert_eq!(
        Vec::from_iter(folder.reports("out").iter().map(|report| report["split"].clone())),
        all[..5]
    );
}

#[test]
fn a_held_out_file_or_value_is_in_one_split_however_many_others_there_are() {
    let folder = Folder::new();
    let mut split_of = BTreeMap::new();
    for count in [20, 35] {
        (0..count).for_each(|at| folder.write(&format!("things/{at}.txt"), ""));
        let draws = format!(
            "file: {{distribution_type: folder, value: things, suffix: txt, hold_out: true}}
number: {{distribution_type: set, values: {:?}, hold_out: true}}",
            Vec::from_iter(0..count)
        );
        folder.write("scene.yaml", format!("{SPLITS}{draws}"));
        let scene = simkiln::SceneFile::load(folder.path("scene.yaml"), &[]).unwrap();
        for drawn in (0..200).map(|index| resolve_variant(&scene, index)) {
            for key in ["file", "number"] {
                assert_eq!(
                    *split_of.entry(drawn[key].to_string()).or_insert(drawn["own"].clone()),
                    drawn["own"]
                );
            }
        }
    }
    assert!(split_of.len() > 60);
}

#[test]
fn wrong_splits_are_explained() {
    for (scene, expected) in [
        ("splits: {train: 80, test: 20}", "must make 1"),
        ("splits: {a/b: 1}", "cannot name a split"),
        (
            "x: {distribution_type: set, values: [1, 2], hold_out: true}",
            "`hold_out` needs `splits`",
        ),
    ] {
        let said = load(&format!("language_version: 2\n{scene}\n{FLOOR}"))
            .variant(0)
            .err()
            .expect(scene)
            .to_string();
        assert!(said.contains(expected), "{said}");
    }
}
