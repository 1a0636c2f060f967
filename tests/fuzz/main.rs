//! Feeds libFuzzer's bytes to one of our parsers, which `FUZZ_PARSER` names. See `run`.

#![no_main]
#![allow(missing_docs, reason = "the macro below declares public functions")]

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::json;
use simkiln::{Options, SceneFile, Variants};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_PARSER").unwrap());
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| std::env::var("FUZZ_FOLDER").unwrap().into());

/// A baked variant, whose row has a column of each kind for `--where` to read.
static BAKED: LazyLock<(SceneFile, Options)> = LazyLock::new(|| {
    let text = "
        simulation_time: 0.04
        outputs: npz
        splits: {train: 1}
        outcomes: {fell: {body: ball, when: vz < 0}}
        twins: {still: {gravity: 0}}
        ball: {type: geometry, subtype: sphere, physics: rigidbody, color: {distribution_type: color}}";
    let file = SceneFile::from_text(FOLDER.join("scene.yaml"), text, &[]).unwrap();
    let mut options = Options::default();
    (options.output, options.overwrite) = (Some(FOLDER.join("baked")), true);
    simkiln::bake(&file, &options, &|_| ()).unwrap();
    (options.overwrite, options.keep_manifest) = (false, true);
    (file, options)
});

fn saved(name: &'static str, bytes: &[u8]) -> Option<&'static str> {
    std::fs::write(FOLDER.join(name), bytes).ok().map(|()| name)
}

/// One input holds both files. The library begins at the first `newmtl`.
fn saved_obj(bytes: &[u8]) -> Option<&'static str> {
    let start = bytes.windows(6).position(|word| word == b"newmtl").unwrap_or(bytes.len());
    saved("part.mtl", &bytes[start..])?;
    saved("part.obj", &bytes[..start])
}

fn scene_around(bytes: &[u8]) -> Option<String> {
    let text = || std::str::from_utf8(bytes).ok();
    let body = |path: &str| json!({"part": {"type": "geometry", "subtype": "mesh", "physics": "rigidbody", "path": path}});
    let whole = |kind: &str, path: &str| json!({"simulation_time": 0.1, "part": {"type": kind, "path": path}});
    let scene = match PARSER.as_str() {
        "scene" | "particles" => return text().map(str::to_owned),
        "macros" => json!({
            "n": 3, "x": 0.5, "word": "a/b.obj", "list": [1, [2, 3]], "map": {"k": 1}, "made": text()?,
            "box": {"count": 2, "type": "geometry", "subtype": "cube", "mass": text()?},
        }),
        "formulas" => json!({
            "simulation_time": 0.04,
            "dust": {
                "type": "particles", "number": 3, "position": ["i", 1, 2], "forces": [{"vec": [text()?, "y", text()?]}],
            },
        }),
        "ply" => body(saved("part.ply", bytes)?),
        "obj" => body(saved_obj(bytes)?),
        "stl" => body(saved("part.stl", bytes)?),
        "gltf-mesh" => body(saved("part.glb", bytes)?),
        "gltf-stage" => whole("stage", saved("part.glb", bytes)?),
        "gltf-character" => whole("character", saved("part.glb", bytes)?),
        "usd" => whole("stage", saved("stage.usda", bytes)?),
        other => panic!("there is no parser `{other}`"),
    };
    Some(scene.to_string())
}

/// The messages that the bytes lead to.
fn read_scene(bytes: &[u8]) -> Option<String> {
    let name = if *PARSER == "scene" { "scene.yaml" } else { "scene.json" };
    let file = match SceneFile::from_text(FOLDER.join(name), &scene_around(bytes)?, &[]) {
        // A small limit keeps it from spending its time on scenes that are only large.
        Ok(file) => file.with_max_memory(64 << 20),
        Err(mistakes) => return Some(mistakes.to_string()),
    };
    // Only `check` reads a scene's twins, outputs and `render`.
    if *PARSER == "scene" {
        let mut options = Options::default();
        options.variants = Variants::Only(0);
        return Some(simkiln::check(&file, &options).diagnostics.to_string());
    }
    let said = match file.variant(0) {
        Ok(variant) if *PARSER == "formulas" => variant.simulate().err().unwrap_or_default(),
        Ok(variant) => variant.warnings(),
        Err(mistakes) => mistakes,
    };
    Some(said.to_string())
}

fn read_condition(bytes: &[u8]) -> Option<String> {
    let (file, mut options) = (&BAKED.0, BAKED.1.clone());
    options.condition = Some(std::str::from_utf8(bytes).ok()?.to_owned());
    simkiln::bake(file, &options, &|_| ()).err().map(|error| error.to_string())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::hint::black_box(if *PARSER == "where" {
        read_condition(bytes)
    } else {
        read_scene(bytes)
    });
});
