//! Any text is a name. It stays text, stays distinct, and never moves a file.

use std::collections::BTreeSet;

use serde_json::{Map, json};

use crate::harness::*;

const NAMES: [&str; 14] = [
    "a b",
    "a_b",
    "a/b",
    "a%2Fb",
    "..",
    "../../up",
    "/root",
    "back\\slash",
    "say \"hi\"",
    "it's",
    "9lives",
    "箱",
    "<script>",
    "new\nline",
];

fn baked(kind: serde_json::Value, formats: &str) -> Folder {
    let mut scene: Map<_, _> = NAMES.iter().map(|name| (name.to_string(), kind.clone())).collect();
    let lens = json!({ "screen_width": 8, "screen_height": 8 });
    scene.insert("eye".into(), json!({ "type": "camera", "camera_parameters": lens, "transform_operators": [{ "translate": [0, 0, 5] }] }));
    scene.insert(
        "seen".into(),
        json!({ "type": "geometry", "subtype": "cube", "label": "a \"b\"\n../c" }),
    );
    scene.extend([
        ("simulation_time".into(), json!(0)),
        ("output_name".into(), json!("../../$[camera]")),
    ]);
    let folder = Folder::new();
    folder.write("deep/down/scene.yaml", json!(scene).to_string());
    folder.succeed(&format!("bake deep/down/scene.yaml -o deep/down/out --format {formats}"));
    let strays: Vec<_> =
        folder.files("").into_keys().filter(|path| !path.starts_with("deep/down/out/")).collect();
    assert_eq!(strays, ["deep/down/scene.yaml"]);
    folder
}

#[test]
fn bodies_keep_their_names_in_every_format() {
    let folder = baked(
        json!({ "type": "geometry", "subtype": "sphere", "radius": 0.1 }),
        "glb,npz,usda,boxes,coco,kitti",
    );
    let path = |name: &str| format!("deep/down/out/000000/{name}");
    let file = gltf::Gltf::from_slice(&folder.read(&path("scene.glb"))).unwrap();
    let (camera, listed) = (
        folder.json(&path("eye/camera.json")),
        folder.array::<String>(&path("states.npz"), "rigid/names"),
    );
    for name in NAMES {
        assert!(file.nodes().any(|node| node.name() == Some(name)), "{name}");
        assert!(
            listed.iter().any(|entry| entry == name) && camera["instances"][name].is_u64(),
            "{name}"
        );
    }
    assert_eq!(folder.json("deep/down/out/coco.json")["annotations"][0]["name"], "seen");
    let kitti = folder.files(&path("eye/kitti")).into_values().next().unwrap();
    assert_eq!(String::from_utf8(kitti).unwrap().split_whitespace().count(), 15);
    // Our own reader of stages finds as many bodies, so their prims are valid and distinct.
    let bodies = folder
        .succeed(&format!("check {} --json", path("scene.usda")))
        .out
        .matches("\"drawn\"")
        .count();
    assert_eq!(bodies, NAMES.len() + 1);
    folder.succeed(&format!("bake {} -o again.glb", path("resolved.yaml")));
}

#[test]
fn array_keys_are_distinct_and_unpack_inside_their_folder() {
    let folder = baked(json!({ "type": "particles" }), "npz");
    let archive =
        zip::ZipArchive::new(std::io::Cursor::new(folder.read("deep/down/out/000000/states.npz")))
            .unwrap();
    let keys: BTreeSet<&str> = archive
        .file_names()
        .filter(|key| key.ends_with("/position.npy") && key.starts_with("particles/"))
        .collect();
    assert_eq!(keys.len(), NAMES.len());
    assert!(
        keys.contains("particles/a b/position.npy") && keys.contains("particles/箱/position.npy")
    );
    assert!(
        keys.iter().all(|key| key.split(['/', '\\']).count() == 3 && !key.contains("/../")),
        "{keys:?}"
    );
}

#[test]
fn each_camera_gets_a_folder_of_its_own() {
    let camera =
        json!({ "type": "camera", "camera_parameters": { "screen_width": 2, "screen_height": 2 } });
    let files = baked(camera, "depth").files("deep/down/out/000000");
    let described = files
        .iter()
        .filter(|(path, _)| path.ends_with("/camera.json") && path.matches('/').count() == 1);
    let names: BTreeSet<String> = described
        .map(|(_, bytes)| {
            serde_json::from_slice::<serde_json::Value>(bytes).unwrap()["name"]
                .as_str()
                .unwrap()
                .to_owned()
        })
        .collect();
    assert_eq!(names, NAMES.iter().chain(&["eye"]).map(|name| name.to_string()).collect());
    assert_eq!(files.keys().filter(|path| path.ends_with(".npy")).count(), NAMES.len() + 1);
}
