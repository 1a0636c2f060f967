//! The stages flow one way.

use crate::harness::root;

/// A module may import only from rows above its own.
const ROWS: [&[&str]; 15] = [
    &["diag", "math", "memory", "paths", "random"],
    &["dialect", "format", "optics", "simd", "threads"],
    &["expr", "material", "mesh", "yaml"],
    &["asset", "property", "template"],
    &["resolve", "scene"],
    &["model", "schema"],
    &["recording"],
    &["animated", "sim"],
    &["postprocess", "render"],
    &["export"],
    &["pipeline"],
    &["batch"],
    &["view"],
    &["cli"],
    &["lib", "main", "python"],
];

/// Each source file's top-level module, path and text.
fn sources() -> Vec<(String, String, String)> {
    let top = root().join("src");
    let files =
        walkdir::WalkDir::new(&top).into_iter().flatten().filter(|e| e.file_type().is_file());
    let describe = |file: walkdir::DirEntry| {
        let first =
            file.path().strip_prefix(&top).unwrap().iter().next().unwrap().to_string_lossy();
        let text = std::fs::read_to_string(file.path()).unwrap();
        (first.trim_end_matches(".rs").to_owned(), file.path().display().to_string(), text)
    };
    files.map(describe).collect()
}

fn row(module: &str) -> usize {
    ROWS.iter()
        .position(|row| row.contains(&module))
        .unwrap_or_else(|| panic!("`{module}` has no row"))
}

#[test]
fn imports_run_one_way() {
    for (module, path, text) in sources() {
        for after in text.split("crate::").skip(1) {
            let imported = after.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(
                imported == module || row(imported) < row(&module),
                "{path} imports `{imported}`"
            );
        }
    }
}

#[test]
fn writers_and_the_renderer_see_only_the_animated_scene() {
    for (module, path, text) in
        sources().into_iter().filter(|(module, ..)| ["export", "render"].contains(&&**module))
    {
        for hidden in ["scene", "model", "recording", "sim", "postprocess"] {
            assert!(
                [":", ";"].iter().all(|end| !text.contains(&format!("crate::{hidden}{end}"))),
                "{path} in `{module}` imports `{hidden}`"
            );
        }
    }
}

#[test]
fn the_batch_names_no_format() {
    for (_, path, text) in sources().into_iter().filter(|(module, ..)| module == "batch") {
        for format in simkiln::Format::ALL {
            assert!(!text.contains(&format!("Format::{format:?}")), "{path} names `{format}`");
        }
    }
}

#[test]
fn each_large_dependency_stays_in_its_own_stage() {
    for (module, path, text) in sources() {
        let beyond_parry = text.replace("rapier3d::parry", "");
        let is_adapter = std::path::Path::new(&path).starts_with(root().join("src/sim/engine"));
        assert!(is_adapter || !beyond_parry.contains("rapier3d::"), "{path} names rapier");
        assert!(module == "yaml" || !text.contains("serde_yaml::"), "{path} names serde_yaml");
        assert!(module == "export" || !text.contains("gltf::json"), "{path} names gltf");
    }
}
