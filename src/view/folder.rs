//! Reading what a bake left: an output folder, or the folder of one variant.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::diag::Diagnostics;
use crate::recording::Fired;

pub(super) const REPORT_FILE: &str = "report.json";

pub(super) struct Folder {
    pub path: PathBuf,
}

/// What the viewer needs of a `report.json`.
#[derive(Deserialize)]
pub(super) struct Report {
    variant: u64,
    pub draws: serde_json::Map<String, serde_json::Value>,
    pub events: Vec<Fired>,
    pub errors: Vec<String>,
}

impl Report {
    pub fn read(folder: &Path) -> Result<Report, Diagnostics> {
        let path = folder.join(REPORT_FILE);
        let report = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        report.map_err(|error| {
            let text = format!("cannot read `{}`: {error}", path.display());
            Diagnostics::error(text, "bake that variant again")
        })
    }
}

impl Folder {
    pub fn new(path: &Path) -> Folder {
        Folder { path: path.to_owned() }
    }

    /// The folder of each variant, by its index.
    pub fn variants(&self) -> BTreeMap<u64, PathBuf> {
        if let Ok(report) = Report::read(&self.path) {
            return [(report.variant, self.path.clone())].into();
        }
        let numbered = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let index: u64 = name.parse().ok()?;
            (name == format!("{index:06}")).then(|| (index, entry.path()))
        };
        fs::read_dir(&self.path).into_iter().flatten().flatten().filter_map(numbered).collect()
    }

    /// The variant to start with.
    pub fn first(&self, asked: Option<u64>) -> Result<u64, Diagnostics> {
        let variants = self.variants();
        let index = asked.or(variants.keys().next().copied()).unwrap_or(0);
        self.pick(&variants, index).map(|_| index)
    }

    pub fn pick<'a>(
        &self,
        variants: &'a BTreeMap<u64, PathBuf>,
        index: u64,
    ) -> Result<&'a PathBuf, Diagnostics> {
        let name = self.path.display();
        variants.get(&index).ok_or_else(|| match variants.keys().min().zip(variants.keys().max()) {
            Some((first, last)) => Diagnostics::error(
                format!("`{name}` holds no variant {index}"),
                format!("its first is {first} and its last is {last}"),
            ),
            None => Diagnostics::error(
                format!("`{name}` holds no baked variant"),
                "name a scene, a GLB, or a folder that `simkiln bake` wrote",
            ),
        })
    }
}
