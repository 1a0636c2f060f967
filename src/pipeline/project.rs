//! `simkiln.json`, which leads from an output folder to its scene's folder.
//!
//! A variant names files from the scene's folder, so its bytes do not depend on where it is baked.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::SceneFile;
use crate::diag::Sources;
use crate::export::TWINS_FOLDER;
use crate::paths;
use crate::template::{RESOLVED_KEY, Template};

pub const PROJECT_FILE: &str = "simkiln.json";

#[derive(Serialize, Deserialize)]
pub struct Project {
    /// From the output folder.
    pub scene_folder: String,
}

impl Project {
    /// How the file starts.
    pub const OPENING: &str = "{\n  \"scene_folder\"";

    pub fn read(output: &Path) -> Option<Project> {
        serde_json::from_slice(&std::fs::read(output.join(PROJECT_FILE)).ok()?).ok()
    }

    pub fn of(file: &SceneFile, output: &Path) -> Project {
        Project { scene_folder: paths::between(output, &file.folder) }
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

/// Where the relative paths of the scene at `path` start. For a resolved scene in a variant's
/// folder, that is the folder of the scene that it came from.
pub(super) fn settle_folder(path: &Path, template: &Template, sources: &mut Sources) -> PathBuf {
    let folder = path.parent().unwrap_or(Path::new(""));
    let is_twin = std::path::absolute(path)
        .is_ok_and(|path| path.ancestors().nth(2).is_some_and(|it| it.ends_with(TWINS_FOLDER)))
        && Project::read(&folder.join("..")).is_none();
    let output = folder.join(if is_twin { "../../.." } else { ".." });
    let resolved = template.span.file().filter(|_| template.positions.contains_key(RESOLVED_KEY));
    match resolved.and_then(|file| Some((file, Project::read(&output)?))) {
        Some((file, project)) => {
            let folder = output.join(project.scene_folder);
            sources.set_folder(file, folder.clone());
            folder
        }
        None => folder.to_owned(),
    }
}
