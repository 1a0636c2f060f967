//! What was named on the command line.

use std::path::{Path, PathBuf};

use super::ViewOptions;
use super::folder::Folder;
use crate::diag::Diagnostics;
use crate::pipeline::SceneFile;

pub(super) enum Input {
    Scene { path: PathBuf, overrides: Vec<String> },
    Folder(Folder),
    Glb(PathBuf),
}

impl Input {
    /// With the variant to show first.
    pub fn find(path: &Path, options: &ViewOptions) -> Result<(Input, u64), Diagnostics> {
        let refuse = |flags: &str, what: &str| {
            let text = format!("{flags} cannot change `{}`, which is {what}", path.display());
            Err(Diagnostics::error(text, "view the scene that it was baked from"))
        };
        let has_overrides = !options.overrides.is_empty();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if path.is_dir() {
            if has_overrides {
                return refuse("`--set` and `--seed`", "a baked folder");
            }
            let folder = Folder::new(path);
            let variant = folder.first(options.variant)?;
            return Ok((Input::Folder(folder), variant));
        }
        if ["glb", "gltf"].contains(&&*extension) {
            if has_overrides || options.variant.is_some() {
                return refuse("`--set`, `--seed` and `--variant`", "one baked clip");
            }
            super::bake_result::check_gltf(path)?;
            return Ok((Input::Glb(path.to_owned()), 0));
        }
        if !path.is_file() {
            // Loading says so best, with the nearest name.
            SceneFile::load(path, &[])?;
        }
        let scene = Input::Scene { path: path.to_owned(), overrides: options.overrides.clone() };
        Ok((scene, options.variant.unwrap_or(0)))
    }

    /// For the page's title.
    pub fn name(&self) -> String {
        let (Input::Scene { path, .. } | Input::Folder(Folder { path }) | Input::Glb(path)) = self;
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    }
}
