//! Whether a stored variant is the one that a scene makes, and if not, how the two differ.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::report::{self, RESOLVED_FILE, Report};
use crate::export;
use crate::format::Format;
use crate::pipeline::{PATH_KEYS, Prepared, SceneFile};
use crate::template::RESOLVED_KEY;
use crate::yaml;

/// The settings that only choose formats, and the seed, which the report states in full.
const IGNORED_SETTINGS: [&str; 3] = ["outputs", "output_switches", "seed"];

/// The formats that `folder` was baked in, if it holds the variant `prepared`. Otherwise the first
/// difference, as a clause.
pub(super) fn compare(
    file: &SceneFile,
    prepared: &Prepared,
    asked: &[Format],
    folder: &Path,
    old: &Report,
) -> Result<Vec<Format>, String> {
    // The first release did not list its formats.
    let listed = old.formats.iter().filter_map(|name| name.parse().ok()).collect();
    let guesses: [Vec<Format>; 3] = [listed, asked.to_vec(), export::formats_of(&old.files)];
    let formats_with = |resolved_yaml: &str| {
        let is_right = |formats: &&Vec<Format>| {
            report::fingerprint(resolved_yaml, prepared, formats) == old.fingerprint
        };
        guesses.iter().find(is_right).filter(|_| prepared.model.is_some()).cloned()
    };
    // The fingerprint does not cover the files that only a twin is made from.
    let has_changed =
        |(name, digest): &(&String, &String)| file.digest_now(name).as_ref() != Some(digest);
    if let Some((name, _)) = old.inputs.iter().filter(|_| !old.twins.is_empty()).find(has_changed) {
        return Err(format!("`{name}` has changed"));
    }
    let ours = file.resolved_yaml(prepared);
    if let Some(formats) = formats_with(&ours) {
        return Ok(formats);
    }
    let seed = prepared.resolved.key.seed;
    if old.seed != seed {
        return Err(format!("the seed was {}, and is now {seed}", old.seed));
    }
    let theirs = fs::read_to_string(folder.join(RESOLVED_FILE)).unwrap_or_default();
    // How a variant is rendered can be chosen when its first images are added.
    let has_images = export::formats_of(&old.files).iter().any(|format| format.needs_camera());
    let adds_images = !has_images && asked.iter().any(|format| format.needs_camera());
    if let Some(difference) = between_scenes_but(&theirs, &ours, adds_images.then_some("render")) {
        return Err(difference);
    }
    // With the stored text, the fingerprint differs only if the contents of a file do.
    formats_with(&theirs).ok_or_else(|| {
        let inputs = file.input_digests(prepared);
        let changed = old.inputs.iter().find(|(name, digest)| inputs.get(*name) != Some(digest));
        match changed {
            Some((name, _)) => format!("`{name}` has changed"),
            None => "a file that the scene names has changed".to_owned(),
        }
    })
}

pub(super) fn between_scenes(old_yaml: &str, new_yaml: &str) -> Option<String> {
    between_scenes_but(old_yaml, new_yaml, None)
}

fn between_scenes_but(old_yaml: &str, new_yaml: &str, setting: Option<&str>) -> Option<String> {
    let entries = |text: &str| {
        let Value::Object(root) = yaml::read_back(text)? else { return None };
        let (dialect, Value::Object(mut entries)) = root.into_iter().next()? else { return None };
        entries.retain(|key, value| {
            !IGNORED_SETTINGS.contains(&key.as_str()) && Some(key.as_str()) != setting
                || value.get("type").is_some()
        });
        // It goes last, since the entries say more to a user.
        let marker = entries.shift_remove(RESOLVED_KEY)?;
        entries.insert(RESOLVED_KEY.into(), marker);
        Some((dialect, Value::Object(entries)))
    };
    match (entries(old_yaml), entries(new_yaml)) {
        (Some(old), Some(new)) if old.0 == new.0 => between_values("", &old.1, &new.1),
        (Some(_), Some(_)) => Some("the scene's root key has changed".to_owned()),
        _ => Some(format!("its `{RESOLVED_FILE}` cannot be read")),
    }
}

/// `path` is written as for `--set`.
fn between_values(path: &str, old: &Value, new: &Value) -> Option<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let mut differences = new.keys().chain(old.keys()).filter_map(|key| {
                let path = if path.is_empty() { key.clone() } else { format!("{path}/{key}") };
                match (old.get(key), new.get(key)) {
                    (Some(old), Some(new)) => between_values(&path, old, new),
                    (None, _) => Some(format!("`{path}` is new")),
                    (_, None) => Some(format!("`{path}` is gone")),
                }
            });
            let is_reordered = !old.keys().eq(new.keys());
            differences.next().or(is_reordered.then(|| "keys are in another order".to_owned()))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let mut items = old.iter().zip(new).enumerate();
            items.find_map(|(at, (old, new))| between_values(&format!("{path}~{at}"), old, new))
        }
        (Value::String(old), Value::String(new)) if may_be_one_file(path, old, new) => None,
        _ if old == new => None,
        _ => Some(format!("`{path}` was {old}, and is now {new}")),
    }
}

/// Only a file's name and contents reach a result. The first release wrote absolute paths, in
/// variables too.
fn may_be_one_file(key_path: &str, old: &str, new: &str) -> bool {
    let (old, new) = (Path::new(old), Path::new(new));
    let names_a_file = PATH_KEYS.iter().any(|key| Path::new(key_path).ends_with(key));
    (names_a_file || old.is_absolute()) && old.file_name() == new.file_name()
}

/// How often the variant of a resolved scene was drawn again. `None` if it is no resolved scene.
pub(super) fn redraws_of(resolved_yaml: &str) -> Option<u64> {
    let root = yaml::read_back(resolved_yaml)?;
    Some(root.as_object()?.values().next()?.get(RESOLVED_KEY)?["redraws"].as_u64().unwrap_or(0))
}
