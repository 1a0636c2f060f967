//! Scenes made from the schema, with values at the ends of their ranges. Each bakes to finite, valid
//! files or gives a diagnostic. Every key of the schema has a scene that is made for it.

mod keys;
mod maker;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Mutex;

use serde_json::{Value, json};
use simkiln::{Clip, Diagnostics, Format, Progress, SceneFile, Severity};

use crate::harness::{Folder, root};
use keys::Keys;
use maker::Maker;

/// The share of scenes that bake, by the type of their second mutable, as measured on 2800. A check
/// that refuses too much lowers one, and a check that is lost raises one.
const BAKED_SHARES: [(&str, f64); 12] = [
    ("camera", 0.5),
    ("character", 0.61),
    ("field", 0.4),
    ("force", 0.32),
    ("geometry", 0.48),
    ("joint", 0.42),
    ("light", 0.63),
    ("particles", 0.47),
    ("softbody", 0.49),
    ("stage", 0.57),
    ("water", 0.71),
    ("wind", 0.49),
];
const BAKED_SHARE_OF_ALL: f64 = 0.5;

fn assert_sound_glb(glb: &[u8], scene: &str) {
    // This reader cannot decompress, so it reads only the JSON of such a file.
    let unchecked = gltf::Gltf::from_slice_without_validation(glb).unwrap();
    if unchecked.extensions_required().any(|name| name == "EXT_meshopt_compression") {
        return;
    }
    let file = gltf::Gltf::from_slice(glb).unwrap_or_else(|error| panic!("{error}: {scene}"));
    for view in file
        .accessors()
        .filter(|accessor| accessor.data_type() == gltf::accessor::DataType::F32)
        .filter_map(|accessor| accessor.view())
    {
        let bytes = &file.blob.as_ref().unwrap()[view.offset()..][..view.length()];
        assert!(
            bytes.as_chunks().0.iter().all(|word| f32::from_le_bytes(*word).is_finite()),
            "{scene}"
        );
    }
}

fn assert_sound(clip: &Clip, scene: &str) {
    for array in clip.arrays() {
        let may_be_dead = array.name().starts_with("particles/");
        assert!(
            array
                .numbers()
                .unwrap()
                .iter()
                .all(|number| number.is_finite() || may_be_dead && number.is_nan()),
            "{}: {scene}",
            array.name()
        );
    }
    let [glb, usda] = [Format::Glb, Format::Usda].map(|format| {
        let mut bytes = Cursor::new(Vec::new());
        clip.write(format, &mut bytes).unwrap();
        bytes.into_inner()
    });
    assert_sound_glb(&glb, scene);
    let text = String::from_utf8(usda).unwrap();
    assert!(
        !text.split(|c: char| !c.is_alphabetic()).any(|word| ["NaN", "nan", "inf"].contains(&word)),
        "{scene}"
    );
}

fn assert_explained(said: &Diagnostics) {
    let is_explained =
        |it: &simkiln::Message| it.severity == Severity::Error && !it.hints.is_empty();
    assert!(said.messages().first().is_some_and(is_explained), "{said}");
}

/// Lenses, lights, `render`, `outputs` and `twins` have no effect until a folder is baked.
fn bake_pictures(file: &SceneFile) {
    let (folder, said) = (Folder::new(), Mutex::new(String::new()));
    let mut options = simkiln::Options::default();
    (options.output, options.jobs) = (Some(folder.path("out")), 1.try_into().ok());
    let listen = |progress: Progress| {
        if let Progress::Messages(messages) = progress {
            *said.lock().unwrap() += &messages.to_string();
        }
    };
    match simkiln::bake(file, &options, &listen) {
        Ok(_) => {}
        Err(simkiln::BakeError::Input(mistakes)) => assert_explained(&mistakes),
        Err(error) => panic!("{error}"),
    }
    // A bake catches its variants' panics.
    let said = said.into_inner().unwrap();
    assert!(!said.contains("an error of its own"), "{said}");
}

fn add_camera(scene: &mut Value) {
    let additions = json!({
        "screen_width": 4, "screen_height": 4, "render": { "samples": 1 }, "outputs": ["rgb", "flow", "boxes"],
        "eye": { "type": "camera", "look_at": "a", "transform_operators": [{ "translate": [0, -4, 1] }] },
    });
    for (key, value) in additions.as_object().unwrap() {
        scene.as_object_mut().unwrap().entry(key).or_insert(value.clone());
    }
}

/// Whether it baked.
fn try_scene(text: &str, has_pictures: bool) -> bool {
    let file = SceneFile::from_text(root().join("tests/fuzz/starts/scene.yaml"), text, &[]);
    match file.and_then(|file| Ok((file.simulate(0)?, file))) {
        Ok((clip, file)) => {
            assert_sound(&clip, text);
            if has_pictures {
                bake_pictures(&file);
            }
            true
        }
        Err(said) => {
            assert_explained(&said);
            false
        }
    }
}

/// `counts` has how many scenes of each type were refused, and how many baked.
fn assert_usual_shares(counts: &BTreeMap<String, [u32; 2]>) {
    println!("refused and baked: {counts:?}");
    assert_eq!(Vec::from_iter(counts.keys()), BAKED_SHARES.map(|(kind, _)| kind));
    let of_all = [0, 1].map(|at| counts.values().map(|count| count[at]).sum());
    let of_types = BAKED_SHARES.map(|(kind, expected)| (kind, counts[kind], expected, 200.0));
    for (kind, count, expected, most) in
        of_types.into_iter().chain([("all", of_all, BAKED_SHARE_OF_ALL, 1500.0)])
    {
        let [refused, baked] = count.map(f64::from);
        // A new key changes which scenes are drawn, so allow three standard errors of the share.
        let error = (expected * (1.0 - expected) / (refused + baked).min(most)).sqrt();
        let share = baked / (refused + baked);
        assert!((share - expected).abs() < 3.0 * error, "{kind}: {share} baked, of {counts:?}");
    }
}

#[test]
fn every_scene_from_the_schema_bakes_soundly_or_is_explained() {
    let schema: Value = serde_json::from_str(&simkiln::json_schema()).unwrap();
    let (keys, mut maker) = (Keys::of(&schema), Maker::new(&schema));
    let asked = std::env::var("SIMKILN_EXTREME_SCENES").map_or(0, |own| own.parse().unwrap());
    let (mut counts, mut faulty) = (BTreeMap::<String, [u32; 2]>::new(), Vec::new());
    for key in keys.all.iter().cycle().take(keys.all.len().max(asked)) {
        let mut scene = maker.scene(&keys, key);
        let kind = scene["b"]["type"].as_str().unwrap().to_owned();
        let has_pictures = ["camera", "light"].contains(&kind.as_str())
            || maker.concerns(&["Render", "Look", "Pattern"])
            || ["outputs", "twins"].iter().any(|key| scene.get(key).is_some());
        if has_pictures {
            add_camera(&mut scene);
        }
        let text = scene.to_string();
        println!("{text}");
        match std::panic::catch_unwind(|| try_scene(&text, has_pictures)) {
            Ok(is_baked) => counts.entry(kind).or_default()[usize::from(is_baked)] += 1,
            Err(_) => faulty.push(text),
        }
    }
    assert!(faulty.is_empty(), "{}", faulty.join("\n"));
    let missed = Vec::from_iter(keys.all.iter().filter(|key| !maker.made.contains(*key)));
    assert!(missed.is_empty(), "no scene had {missed:#?}");
    assert_usual_shares(&counts);
}
