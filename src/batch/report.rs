//! `report.json`: what became of one variant. It holds no clock, host or output path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::checksums::Checksum;
use crate::asset::hex;
use crate::diag::Severity;
use crate::export::{self, SkinFits};
use crate::format::Format;
use crate::model::PHYSICS_VERSION;
use crate::pipeline::{Prepared, SceneFile};
use crate::recording::{Fired, Outcome, Quality, Recording};

pub(super) const REPORT_FILE: &str = "report.json";
pub(super) const RESOLVED_FILE: &str = "resolved.yaml";
/// Raised when the files of a variant change their meaning.
const FORMAT_VERSION: u32 = 1;
const SIMKILN_VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Ok,
    #[default]
    Failed,
    /// Its files are being replaced. Only a bake that was cut short leaves this behind.
    Incomplete,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub format_version: u32,
    /// Empty in a report of physics version 1.
    #[serde(default)]
    pub simkiln_version: String,
    #[serde(default = "first_physics_version")]
    pub physics_version: u32,
    /// Null if the variant did not compile. It is kept as JSON, so that any version's can be read.
    #[serde(default)]
    pub solver: serde_json::Value,
    pub variant: u64,
    pub seed: u64,
    pub status: Status,
    /// Stands for all that decides the variant's files.
    pub fingerprint: String,
    /// The same, from the scene's text alone, where `inputs` lists all else that went into the
    /// variant. Resuming then need not compile it to know it.
    pub recipe: Option<String>,
    /// The SHA-256 of each file that it was made from, by its path from the scene's folder.
    #[serde(default)]
    pub inputs: BTreeMap<String, String>,
    /// Empty in a report of physics version 1, as `inputs` and `checksums` are.
    #[serde(default)]
    pub formats: Vec<String>,
    /// What simkiln wrote in the folder besides this report, and so may replace.
    #[serde(with = "super::file_list")]
    pub files: Vec<String>,
    /// The id of each label, where a file holds class ids.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub classes: BTreeMap<String, u16>,
    /// How many times it was drawn.
    pub tries: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub outcomes: IndexMap<String, Outcome>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub twins: IndexMap<String, TwinSummary>,
    /// Only a twin's report has these.
    #[serde(flatten)]
    pub as_twin: Option<TwinDetails>,
    pub quality: Option<Quality>,
    /// For each body that the glTF has as a skinned mesh.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub skins: SkinFits,
    pub draws: serde_json::Map<String, serde_json::Value>,
    /// Those of its first try, if that was not the one that is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_draws: Option<serde_json::Map<String, serde_json::Value>>,
    pub events: Vec<Fired>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
    /// One for each of `files`.
    #[serde(default)]
    pub checksums: BTreeMap<String, Checksum>,
}

/// What a variant's own report says of one of its twins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TwinSummary {
    pub outcomes: IndexMap<String, Outcome>,
    /// Whether every other draw and placement is the original's.
    pub kept: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TwinDetails {
    pub twin: Arc<str>,
    pub changes: serde_json::Value,
    pub not_kept: Vec<String>,
    /// When each body first differs from the original's, if it ever does.
    pub departures: IndexMap<String, Option<f64>>,
}

/// That of a report which states none.
pub(super) fn first_physics_version() -> u32 {
    1
}

impl Report {
    /// The report of a variant that has been simulated, or has failed.
    pub fn new(
        prepared: &Prepared,
        recording: Option<&Recording>,
        fingerprint: String,
        files: Vec<String>,
    ) -> Report {
        let texts = |severity| {
            let found = prepared.findings.iter().filter(|item| item.severity == severity);
            found.map(|item| item.text.clone()).collect()
        };
        Report {
            format_version: FORMAT_VERSION,
            simkiln_version: SIMKILN_VERSION.to_owned(),
            physics_version: PHYSICS_VERSION,
            solver: serde_json::json!(prepared.model.as_ref().map(|model| model.solver)),
            variant: prepared.index,
            seed: prepared.resolved.key.seed,
            status: if prepared.findings.has_errors() { Status::Failed } else { Status::Ok },
            fingerprint,
            files,
            tries: prepared.resolved.key.tries(),
            split: prepared.scene.split(prepared.index),
            outcomes: prepared
                .model
                .iter()
                .zip(recording)
                .flat_map(|(model, recording)| recording.outcomes(model))
                .collect(),
            quality: recording.map(|recording| recording.quality.clone()),
            draws: prepared.resolved.draws_as_json(),
            events: prepared
                .model
                .iter()
                .zip(recording)
                .flat_map(|(model, recording)| recording.fired(model))
                .collect(),
            warnings: texts(Severity::Warning),
            errors: texts(Severity::Error),
            ..Report::default()
        }
    }

    /// The report of a variant of which nothing is known but why it failed.
    pub fn of_failure(variant: u64, seed: u64, error: &str) -> Report {
        Report {
            format_version: FORMAT_VERSION,
            simkiln_version: SIMKILN_VERSION.to_owned(),
            physics_version: PHYSICS_VERSION,
            variant,
            seed,
            tries: 1,
            errors: vec![error.to_owned()],
            ..Report::default()
        }
    }

    /// `None` if the folder holds no report of ours.
    pub fn read(folder: &Path) -> Option<Report> {
        serde_json::from_slice(&std::fs::read(folder.join(REPORT_FILE)).ok()?).ok()
    }

    /// The report, and its JSON with just the fields that its own version wrote.
    pub fn read_with_json(folder: &Path) -> Option<(Report, serde_json::Value)> {
        let json = serde_json::from_slice(&std::fs::read(folder.join(REPORT_FILE)).ok()?).ok()?;
        Some((Report::deserialize(&json).ok()?, json))
    }

    pub fn has_relative_inputs(&self) -> bool {
        self.inputs.keys().any(|name| Path::new(name).is_relative())
    }

    pub fn write(&self, path: &Path) -> std::io::Result<()> {
        std::fs::write(path, serde_json::to_string_pretty(self)? + "\n")
    }
}

/// For a folder with no readable report: whether that is missing or damaged, and not a file of the
/// user's or of a later format version.
pub(super) fn is_lost(folder: &Path) -> bool {
    let path = folder.join(REPORT_FILE);
    let json = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let is_later = |json: serde_json::Value| json["format_version"] != FORMAT_VERSION;
    export::opens_with(&path, "{\n  \"format_version\"") != Some(false)
        && !json.is_some_and(is_later)
}

/// A hash of the resolved scene, the files that it names, and the formats. The physics version is
/// left out, so that a later release still knows a stored folder as that of its scene.
pub(super) fn fingerprint(resolved_yaml: &str, prepared: &Prepared, formats: &[Format]) -> String {
    let mut hash = Sha256::new_with_prefix(resolved_yaml);
    formats.iter().for_each(|format| hash.update(format.file_name()));
    if let Some(model) = &prepared.model {
        model
            .used_files
            .textures
            .iter()
            .map(|image| &image.digest)
            .chain(&model.used_files.digests)
            .for_each(|digest| hash.update(digest));
    }
    finished(hash)
}

/// A hash of the scene's texts, the formats asked for, and the version that reads them.
pub(super) fn recipe(file: &SceneFile, formats: Option<&[Format]>) -> String {
    let names: Option<BTreeSet<&str>> =
        formats.map(|formats| formats.iter().map(|format| format.name()).collect());
    let texts: Vec<&str> = file.texts().collect();
    finished(Sha256::new_with_prefix(
        serde_json::json!([SIMKILN_VERSION, names, texts]).to_string(),
    ))
}

fn finished(hash: Sha256) -> String {
    hex(&hash.finalize()[..16])
}
