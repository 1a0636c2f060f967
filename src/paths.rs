//! Relative paths for outputs, which must stay true when a project is moved.

use std::path::{Component, Path, PathBuf};

/// `path` as it would be written in a file in `folder`. Both start at the working directory.
///
/// A path that was made by joining onto `folder` keeps its spelling, so links within a project are
/// not followed.
pub fn relative(folder: &Path, path: &Path) -> String {
    match (path.strip_prefix(folder), path.parent().zip(path.file_name())) {
        (Ok(rest), _) if rest.is_relative() => with_slashes(rest),
        (_, Some((parent, name))) => with_slashes(&Path::new(&between(folder, parent)).join(name)),
        (_, None) => between(folder, path),
    }
}

/// The path from one folder to another. Links are followed first, as they are for `..`.
pub fn between(from: &Path, to: &Path) -> String {
    let [from, to] = [from, to].map(real);
    with_slashes(&pathdiff::diff_paths(&to, from).unwrap_or(to))
}

fn real(folder: &Path) -> PathBuf {
    let folder = Path::new(".").join(folder);
    folder.canonicalize().or_else(|_| std::path::absolute(&folder)).unwrap_or(folder)
}

fn with_slashes(path: &Path) -> String {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    match path.to_string_lossy() {
        text if text.is_empty() => ".".to_owned(),
        text => text.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}
