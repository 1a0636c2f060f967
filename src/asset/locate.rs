//! Finding a file by the name that another machine gave it.

use std::path::{Path, PathBuf};

use super::text::decode;

/// The file that `name` means in a mesh file that lies in `folder`. If there is none, it is the
/// path as it is written.
///
/// Exporters write the paths of their own machine, so ever shorter ends of the path are tried under
/// `folder`, down to the file's name. Windows and macOS ignore letter case, so this does too.
pub(super) fn locate(folder: &Path, name: &str) -> PathBuf {
    let name = name.replace('\\', "/");
    let name = name.strip_prefix("file://").unwrap_or(&name);
    let written = folder.join(name);
    if written.is_file() {
        return written;
    }
    let parts: Vec<&str> = name.split('/').filter(|part| !["", "."].contains(part)).collect();
    let below =
        |parts: &[&str]| parts.iter().try_fold(folder.to_owned(), |at, part| entry(&at, part));
    let mut found = (0..parts.len()).filter_map(|start| below(&parts[start..]));
    found.find(|path| path.is_file()).unwrap_or(written)
}

/// The entry of `folder` with this name, or else the first that has it in another letter case.
fn entry(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let name = name.to_lowercase();
    let entries = std::fs::read_dir(Path::new(".").join(folder)).ok()?.flatten();
    let names = entries.map(|entry| entry.file_name());
    let found = names.filter(|other| decode(other.as_encoded_bytes()).to_lowercase() == name).min();
    Some(folder.join(found?))
}
