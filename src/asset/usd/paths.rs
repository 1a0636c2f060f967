//! Refusing damaged paths. The `openusd` crate takes any text for one, and never finds the end of
//! the ancestors of a path with a stray `}`.

use openusd::sdf::{AbstractData, Path, Value};

const FIELDS_OF_PATHS: [&str; 11] = [
    "inheritPaths",
    "specializes",
    "references",
    "payload",
    "targetPaths",
    "connectionPaths",
    "relocates",
    "layerRelocates",
    "defaultPrim",
    "clips",
    "primChildren",
];

/// Braces may only stand around a choice of variant.
pub(super) fn check(path: &str) -> Result<(), String> {
    let is_open = path.chars().try_fold(false, |is_open, letter| match (letter, is_open) {
        ('{', false) | ('}', true) => Some(!is_open),
        ('{' | '/', true) | ('}', false) => None,
        _ => Some(is_open),
    });
    if is_open == Some(false) { Ok(()) } else { Err(refusal(path)) }
}

/// With a dot or a slash, a prim would be its own parent, or lie somewhere else.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    if name.is_empty() || name.contains(['.', '/']) { Err(refusal(name)) } else { check(name) }
}

fn refusal(path: &str) -> String {
    format!("`{:.60}` is no name or path that USD allows", path.escape_debug().to_string())
}

pub(super) fn check_layer(layer: &dyn AbstractData) -> Result<(), String> {
    for spec in layer.spec_paths() {
        check(spec.as_str())?;
        let values =
            FIELDS_OF_PATHS.iter().filter_map(|field| layer.try_field(&spec, field).ok()?);
        values.into_iter().try_for_each(|value| check_value(&value))?;
    }
    Ok(())
}

fn check_value(value: &Value) -> Result<(), String> {
    let path = |path: &Path| check(path.as_str());
    match value {
        Value::PathListOp(all) => all.iter().try_for_each(path),
        Value::ReferenceListOp(all) => all.iter().try_for_each(|arc| path(&arc.prim_path)),
        Value::PayloadListOp(all) => all.iter().try_for_each(|arc| path(&arc.prim_path)),
        Value::Payload(one) => path(&one.prim_path),
        Value::Relocates(all) => all.iter().try_for_each(|(from, to)| path(from).and(path(to))),
        Value::Token(text) => check(text.as_str()),
        Value::String(text) => check(text),
        Value::TokenVec(names) => names.iter().try_for_each(|name| check_name(name.as_str())),
        // Sets of value clips, each of which names a prim.
        Value::Dictionary(entries) => (entries.iter())
            .filter(|(key, value)| *key == "primPath" || matches!(value, Value::Dictionary(_)))
            .try_for_each(|(_, value)| check_value(value)),
        _ => Ok(()),
    }
}
