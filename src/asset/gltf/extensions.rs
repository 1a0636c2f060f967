//! What becomes of the extensions that a file lists.

use serde_json::Value;

use super::items;
use crate::asset::SceneBuilder;

/// Parts of the names of those that are read, that say nothing of shape or looks, or that are
/// reported with the material or texture that has them.
const HANDLED: [&str; 11] = [
    "KHR_lights_punctual",
    "KHR_draco_mesh_compression",
    "_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_materials_",
    "_texture_",
    "KHR_xmp",
    "KHR_node_selectability",
    "KHR_node_hoverability",
];
/// Those without which the shape is still right, even if the file requires them.
const DISPENSABLE: [&str; 1] = ["KHR_animation_pointer"];

/// Refuses a file that requires an extension which is not read, and reports one that only uses it.
pub(super) fn check(json: &Value, builder: &mut SceneBuilder) -> Result<(), String> {
    let unhandled = |list: &str| {
        let names = items(&json[list]).iter().filter_map(Value::as_str);
        names.filter(|name| !HANDLED.iter().any(|part| name.contains(part)))
    };
    if let Some(name) = unhandled("extensionsRequired").find(|name| !DISPENSABLE.contains(name)) {
        return Err(format!("it needs the extension `{name}`"));
    }
    for name in unhandled("extensionsUsed") {
        builder.omit(format!("its extension `{name}` is left out"));
    }
    Ok(())
}
