//! A variant's twins, each in a folder that is laid out as the variant's own.

use super::Batch;
use super::report::{REPORT_FILE, Report};
use crate::animated::AnimatedScene;
use crate::diag::Severity;
use crate::export::{self, TWINS_FOLDER};
use crate::format::Format;
use crate::pipeline::{Prepared, Twin};

/// What the paths of its files start with, in the variant's folder.
pub(super) fn prefix(name: &str) -> String {
    format!("{TWINS_FOLDER}/{name}/")
}

impl Batch<'_> {
    /// A twin that fails adds its errors to the original's, so that a dataset holds only whole sets.
    pub(super) fn simulate_twins(&self, original: &mut Prepared, formats: &[Format]) -> Vec<Twin> {
        let mut twins = Vec::new();
        for entry in original.twin_entries().to_vec() {
            if original.findings.has_errors() {
                break;
            }
            let mut twin = self.file.prepare_twin(original, &entry, &self.options.stop);
            twin.prepared.check_options(Some(formats), false);
            if !original.make_room_for(&twin, formats) {
                break;
            }
            let mut twin = twin.simulated(&self.options.stop);
            let Twin { prepared: Prepared { model, findings, .. }, recording, .. } = &mut twin;
            if let Some((model, recording)) = model.as_ref().zip(recording.as_ref()) {
                export::check_result(formats, &AnimatedScene::new(model, recording), findings);
            }
            if self.options.strict {
                *findings = findings.regraded(Severity::Warning, Severity::Error);
            }
            original.take_findings_of(&twin);
            twins.push(twin);
        }
        twins
    }
}

impl Report {
    /// With only the files in one twin's folder, or with `None` only those outside them all. Each goes by
    /// its path from there.
    pub(super) fn files_of(&self, twin: Option<&str>) -> Report {
        let inner = |name: &str| match export::in_twin(name) {
            Some((its_twin, inner)) => {
                (Some(its_twin) == twin && inner != REPORT_FILE).then(|| inner.to_owned())
            }
            None => twin.is_none().then(|| name.to_owned()),
        };
        Report {
            files: self.files.iter().filter_map(|name| inner(name)).collect(),
            checksums: self
                .checksums
                .iter()
                .filter_map(|(name, sum)| Some((inner(name)?, sum.clone())))
                .collect(),
            ..Report::default()
        }
    }
}
