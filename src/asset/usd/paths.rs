//! Refusing damaged paths. The `openusd` crate takes any text for one, and never finds the end of
//! the ancestors of a path with a stray `}`.

use std::collections::HashSet;

use openusd::sdf::{AbstractData, Path, Value};
use openusd::usd::Stage;

const FIELDS_OF_PATHS: [&str; 6] =
    ["inheritPaths", "specializes", "references", "payload", "targetPaths", "connectionPaths"];

/// Braces may only stand around a choice of variant.
pub(super) fn check(path: &str) -> Result<(), String> {
    let is_open = path.chars().try_fold(false, |is_open, letter| match (letter, is_open) {
        ('{', false) | ('}', true) => Some(!is_open),
        ('{' | '/', true) | ('}', false) => None,
        _ => Some(is_open),
    });
    if is_open == Some(false) { Ok(()) } else { Err(refusal(path)) }
}

fn refusal(path: &str) -> String {
    format!("`{:.60}` is no name or path that USD allows", path.escape_debug().to_string())
}

/// Goes through the prims, and checks each layer as soon as one of them has loaded it.
pub(super) fn check_stage(stage: &Stage) -> Result<(), String> {
    let mut checked = HashSet::new();
    let mut check_new_layers = || {
        if stage.layer_count() == checked.len() {
            return Ok(());
        }
        let new =
            stage.layer_identifiers().into_iter().filter(|layer| checked.insert(layer.clone()));
        new.filter_map(|layer| stage.layer(&layer)).try_for_each(|layer| check_layer(layer.data()))
    };
    check_new_layers()?;
    let mut waiting = vec![Path::abs_root()];
    while let Some(path) = waiting.pop() {
        let prim = stage.prim(path.clone());
        let is_used = path.is_abs_root()
            || prim.is_active().unwrap_or(false)
                && prim.is_defined().unwrap_or(false)
                && !prim.is_abstract().unwrap_or(true);
        check_new_layers()?;
        for name in is_used.then(|| prim.child_names().ok()).flatten().unwrap_or_default() {
            check(name.as_str())?;
            // Such a child would be its own parent, or lie somewhere else.
            if name.as_str().is_empty() || name.as_str().contains(['.', '/']) {
                return Err(refusal(name.as_str()));
            }
            waiting.extend(path.append_path(name.as_str()).ok());
        }
    }
    Ok(())
}

fn check_layer(layer: &dyn AbstractData) -> Result<(), String> {
    for spec in layer.spec_paths() {
        check(spec.as_str())?;
        for field in FIELDS_OF_PATHS {
            let value = layer.try_field(&spec, field).ok().flatten();
            let paths: Vec<&Path> = match value.as_deref() {
                Some(Value::PathListOp(all)) => all.iter().collect(),
                Some(Value::ReferenceListOp(all)) => all.iter().map(|arc| &arc.prim_path).collect(),
                Some(Value::PayloadListOp(all)) => all.iter().map(|arc| &arc.prim_path).collect(),
                Some(Value::Payload(one)) => vec![&one.prim_path],
                _ => Vec::new(),
            };
            paths.into_iter().try_for_each(|path| check(path.as_str()))?;
        }
    }
    Ok(())
}
