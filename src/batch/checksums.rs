//! The size and hash of each file of a variant, and the files that no longer have theirs.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::report::Report;
use crate::asset::{digest, hex};
use crate::export;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Checksum {
    pub size: u64,
    pub sha256: String,
}

impl Checksum {
    pub fn of(path: &Path) -> io::Result<Checksum> {
        Ok(Checksum { size: path.metadata()?.len(), sha256: hex(&digest(path)?) })
    }
}

pub(super) fn of_files(folder: &Path, names: &[String]) -> io::Result<BTreeMap<String, Checksum>> {
    names.iter().map(|name| Ok((name.clone(), Checksum::of(&folder.join(name))?))).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compare {
    Sizes,
    Hashes,
}

/// Each file of a variant that is not as it was written, with what is wrong, to follow its name.
pub(super) fn damaged<'a>(
    folder: &'a Path,
    report: &'a Report,
    compare: Compare,
) -> impl Iterator<Item = (&'a str, String)> {
    report.files.iter().filter_map(move |name| {
        let damage = damage(&folder.join(name), name, report.checksums.get(name), compare)?;
        Some((name.as_str(), damage))
    })
}

/// The first release recorded no checksums.
fn damage(path: &Path, name: &str, written: Option<&Checksum>, compare: Compare) -> Option<String> {
    let Some(size) = path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len()) else {
        return Some("is missing".to_owned());
    };
    match written {
        None if size == 0 => (!export::may_be_empty(name)).then(|| "is empty".to_owned()),
        None => (name.ends_with(".json") && !is_json(path)).then(|| "is not whole".to_owned()),
        Some(written) if written.size != size => {
            Some(format!("has {size} bytes, and was written with {}", written.size))
        }
        Some(_) if compare == Compare::Sizes => None,
        Some(written) => match Checksum::of(path) {
            Ok(found) => (found != *written).then(|| "does not match its hash".to_owned()),
            Err(error) => Some(format!("cannot be read: {error}")),
        },
    }
}

fn is_json(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| serde_json::from_slice::<IgnoredAny>(&bytes).is_ok())
}
