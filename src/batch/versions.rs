//! Noticing that a bake would add to results of another version of the physics.

use std::collections::BTreeSet;
use std::path::Path;

use super::manifest::{folder_of, variants_in};
use super::options::Indices;
use super::report::{Report, Status};
use super::{BakeError, Batch};
use crate::diag::{Diagnostic, Diagnostics, Span};
use crate::math::evenly;
use crate::model::PHYSICS_VERSION;

/// One of many small bakes looks at this many reports, so that a cluster's work stays linear in
/// the size of the dataset.
const MAX_REPORTS_IN_A_SMALL_BAKE: usize = 64;

/// Warns if variants of other physics will lie beside new ones, and under `--strict` refuses.
/// Those of `asked` that are not `done` are about to be baked.
pub(super) fn check(
    batch: &Batch,
    output: &Path,
    asked: Indices,
    done: &BTreeSet<u64>,
) -> Result<(), BakeError> {
    if done.len() as u64 == asked.count {
        return Ok(());
    }
    let is_kept = |index: &u64| done.contains(index) || !asked.contains(*index);
    let kept: Vec<u64> = variants_in(output).into_iter().filter(is_kept).collect();
    let most = if batch.options.keep_manifest { MAX_REPORTS_IN_A_SMALL_BAKE } else { usize::MAX };
    let other = evenly(most, kept.len())
        .into_iter()
        .filter_map(|at| Report::read(&folder_of(output, kept[at])))
        .find(|report| report.status == Status::Ok && report.physics_version != PHYSICS_VERSION);
    let Some(other) = other else { return Ok(()) };
    let text = format!(
        "`{}` holds variants of physics version {}, so adding those of version {PHYSICS_VERSION} mixes versions",
        output.display(),
        other.physics_version,
    );
    let hint = "for a dataset of one version, bake into a new folder with `-o`; each report states its `physics_version`";
    if batch.options.strict {
        return Err(BakeError::Input(Diagnostics::error(text, hint)));
    }
    batch.tell(&Diagnostic::warning(Span::Nowhere, text).hint(hint).into(), other.variant);
    Ok(())
}
