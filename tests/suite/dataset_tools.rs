//! Choosing variants by a list or a condition, `pack` and `stats`.

use crate::harness::*;

const SCENE: &str = "
    simulation_time: 0.2
    gravity: 0
    outputs: [npz]
    splits: {train: 0.5, test: 0.5}
    outcomes: {far: {body: ball, when: x > 0.1}}
    speed: {distribution_type: range, start: 0, end: 1}
    word: {distribution_type: set, values: ['<script>alert(1)</script>', 'a & b']}
    ball: {type: geometry, subtype: sphere, physics: rigidbody, label: '$[/word]', initial_velocity: ['$[/speed]', 0, 0]}
    camera: {type: camera, camera_parameters: {screen_width: 16, screen_height: 16}, transform_operators: [translate: [0, 0, 5]]}";

fn indices(folder: &Folder, is_wanted: impl Fn(&serde_json::Value) -> bool) -> Vec<u64> {
    folder
        .reports("out")
        .iter()
        .filter(|report| is_wanted(report))
        .map(|report| report["variant"].as_u64().unwrap())
        .collect()
}

#[test]
fn a_list_bakes_its_variants_and_a_condition_adds_formats_to_those_that_meet_it() {
    let folder = Folder::with_scene(SCENE);
    folder.succeed("bake scene.yaml -o out --variant 7,3,10..20");
    assert_eq!(indices(&folder, |_| true), [3, 7, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
    let bake = |format: &str, condition: &str| {
        folder.run_words(
            &[
                "bake",
                "scene.yaml",
                "-o",
                "out",
                "--frames",
                "last",
                "--format",
                format,
                "--where",
                condition,
            ],
            None,
        )
    };
    let has = |format: &str| {
        indices(&folder, |report| report["formats"].as_array().unwrap().contains(&format.into()))
    };

    assert_eq!(bake("depth", "outcomes/far and split == 'test'").code, 0);
    let expected = indices(&folder, |report| {
        report["draws"]["speed"].as_f64().unwrap() > 0.5 && report["split"] == "test"
    });
    assert!(!expected.is_empty() && has("depth") == expected);
    assert_eq!(bake("normal", "outcomes/far/time < 0.3 / 2").code, 0);
    let expected = indices(&folder, |report| {
        report["outcomes"]["far"]["time"].as_f64().is_some_and(|time| time < 0.15)
    });
    assert!(!expected.is_empty() && has("normal") == expected && has("npz").len() == 13);
    assert_eq!(bake("instance", "not (outcomes/far/time * 2 < 0.3) or variant == 3").code, 0);
    assert_eq!(
        has("instance"),
        indices(&folder, |it| it["variant"] == 3
            || !expected.contains(&it["variant"].as_u64().unwrap()))
    );
    folder.succeed("verify out");

    for (condition, code, expected) in [
        ("far", 2, "did you mean `outcomes/far`"),
        ("split == test", 2, "`test` is no column"),
        ("draws/speed >", 2, "--where"),
        ("draws/word > 1", 2, "--where"),
        ("draws/speed > 2", 0, "no variant meets"),
    ] {
        let said = bake("flow", condition);
        assert!(
            said.code == code && said.err.contains(expected) && has("flow").is_empty(),
            "{}",
            said.err
        );
    }
}

#[test]
fn pack_cuts_shards_by_index_and_split_and_replaces_only_its_own() {
    let folder = Folder::with_scene(SCENE);
    folder.succeed("bake scene.yaml -o out --variants 7 --format npz,depth --frames last");
    folder.succeed("pack out -o shards --per-shard 4");
    let shards = folder.files("shards");
    assert_eq!(
        Vec::from_iter(shards.keys()),
        ["test-000000.tar", "test-000001.tar", "train-000000.tar", "train-000001.tar"]
    );
    let mut fields = 0;
    for (name, bytes) in &shards {
        for entry in tar::Archive::new(&bytes[..]).entries().unwrap() {
            let mut entry = entry.unwrap();
            let path = entry.path().unwrap().display().to_string();
            let report = folder.json(&format!("out/{}/report.json", &path[..6]));
            assert_eq!(
                *name,
                format!(
                    "{}-{:06}.tar",
                    report["split"].as_str().unwrap(),
                    report["variant"].as_u64().unwrap() / 4
                )
            );
            if path.ends_with(".camera.depth.0006.npy") {
                let mut content = Vec::new();
                std::io::copy(&mut entry, &mut content).unwrap();
                assert!(
                    content == folder.read(&format!("out/{}/camera/depth/0006.npy", &path[..6]))
                );
                fields += 1;
            }
        }
    }
    assert_eq!(fields, 7);

    assert!(folder.run("pack out -o shards").err.contains("--overwrite"));
    folder.succeed("pack out -o shards --overwrite");
    assert_eq!(folder.files("shards").len(), 2);
    folder.succeed("pack out -o shards --overwrite --per-shard 4");
    assert!(folder.files("shards") == shards);
    folder.write("shards/mine.tar", "mine");
    assert!(folder.run("pack out -o shards --overwrite").err.contains("did not write it"));
    folder.write("out/000005/states.npz", "x");
    assert!(folder.run("pack out -o more").err.contains("000005/states.npz"));
}

#[test]
fn stats_shows_skew_failures_and_thumbnails_and_names_stay_text() {
    let folder =
        Folder::with_scene(&format!("{SCENE}\n    require: {{outcomes: {{far: true}}, tries: 3}}"));
    assert_eq!(folder.run("bake scene.yaml -o out --variants 40").code, 1);
    let failed = indices(&folder, |report| report["status"] == "failed").len();
    folder.succeed("stats out --thumbnails 2");
    let page = String::from_utf8(folder.read("out/stats.html")).unwrap();
    assert!(
        page.contains(&format!("Variants: 40. Failed: {failed}."))
            && page.contains(&format!("<tr><td>{failed}<td>`require` is not met"))
    );
    assert!(
        page.contains("<table>\n<tr><td>draws/speed<td>")
            && page.contains("<figcaption>outcomes/far/time<")
    );
    assert!(
        page.contains("&lt;script&gt;") && page.contains("a &amp; b") && !page.contains("<script")
    );
    assert!(page.contains("data:image/jpeg;base64,/9j/"));
    folder.write("mine.html", "<p>mine");
    assert!(
        folder.run("stats out -o mine.html").code == 2 && folder.read("mine.html") == b"<p>mine"
    );
}
