//! Feeds libFuzzer's bytes to one of our parsers, which `FUZZ_PARSER` names. See `run`.

#![no_main]
#![allow(missing_docs, reason = "the macro below declares public functions")]

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::json;
use simkiln::SceneFile;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_PARSER").unwrap());
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| std::env::var("FUZZ_FOLDER").unwrap().into());

fn scene_around(bytes: &[u8]) -> Option<String> {
    let text = || std::str::from_utf8(bytes).ok();
    let saved =
        |name: &str| std::fs::write(FOLDER.join(name), bytes).ok().map(|()| name.to_owned());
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
        "ply" => {
            json!({"part": {"type": "geometry", "subtype": "mesh", "physics": "rigidbody", "usd_path": saved("part.ply")?}})
        }
        _ => json!({"stage": {"type": "stage", "path": saved("stage.usda")?}}),
    };
    Some(scene.to_string())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = scene_around(bytes) else { return };
    let name = if *PARSER == "scene" { "scene.yaml" } else { "scene.json" };
    let said = match SceneFile::from_text(FOLDER.join(name), &text, &[]) {
        Err(mistakes) => mistakes,
        // A small limit keeps it from spending its time on scenes that are only large.
        Ok(file) => match file.with_max_memory(64 << 20).variant(0) {
            Ok(variant) if *PARSER == "formulas" => variant.simulate().err().unwrap_or_default(),
            Ok(variant) => variant.warnings(),
            Err(mistakes) => mistakes,
        },
    };
    std::hint::black_box(said.to_string());
});
