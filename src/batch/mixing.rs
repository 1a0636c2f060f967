//! Noticing that a bake adds to variants of another dataset, or of another version of the physics.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::manifest::folder_of;
use super::report::{self, Report, Status};
use super::{BakeError, Batch, difference};
use crate::diag::{Diagnostic, Diagnostics, Span, listed};
use crate::format::Format;
use crate::math::evenly;
use crate::model::PHYSICS_VERSION;

/// One of many small bakes looks at this many reports, so that a cluster's work stays linear in
/// the size of the dataset.
const MAX_REPORTS_IN_A_SMALL_BAKE: usize = 64;
/// How many variants of each recipe but the bake's own are compiled again, to be compared. Those
/// with one recipe came from one text, so a few show how it differs.
const MAX_COMPARED: usize = 3;
/// How many of the bake's own recipe are drawn again. A change to a folder shows in about every other.
const MAX_REDRAWN: usize = 64;

/// What the variants that lie beside a bake's own show.
#[derive(Default)]
pub(super) struct Neighbours {
    /// A variant of other physics, and that version.
    other_physics: Option<(u64, u32)>,
    /// A variant of another dataset, and how it differs.
    other_dataset: Option<(u64, String)>,
    /// The digest of each file that they were made from, and a variant that used it.
    inputs: BTreeMap<String, (String, u64)>,
}

impl Neighbours {
    /// Looks at the variants that are `kept`. Those that are `known` have been compared already.
    pub fn survey(
        batch: &Batch,
        output: &Path,
        kept: &[u64],
        is_known: impl Fn(u64) -> bool,
    ) -> Neighbours {
        let most =
            if batch.options.keep_manifest { MAX_REPORTS_IN_A_SMALL_BAKE } else { usize::MAX };
        let recipe = Some(report::recipe(batch.file, batch.formats.as_deref()));
        let (mut found, mut by_recipe) = (Neighbours::default(), BTreeMap::<_, Vec<u64>>::new());
        let mut redrawn = 0;
        for index in evenly(most, kept.len()).into_iter().map(|at| kept[at]) {
            let report = Report::read(&folder_of(output, index));
            let Some(report) = report.filter(|report| report.status == Status::Ok) else {
                continue;
            };
            if report.physics_version != PHYSICS_VERSION {
                found.other_physics.get_or_insert((index, report.physics_version));
            }
            let has_inputs = !report.inputs.is_empty();
            found.inputs.extend(report.inputs.into_iter().map(|(name, it)| (name, (it, index))));
            // A file that is added to a folder changes what the same text draws from it.
            let mut draws_otherwise = || {
                redrawn += 1;
                redrawn <= MAX_REDRAWN && batch.file.draws(index) != report.draws
            };
            if !is_known(index) && (report.recipe != recipe || has_inputs && draws_otherwise()) {
                by_recipe.entry((report.recipe, report.seed)).or_default().push(index);
            }
        }
        let compared: BTreeSet<u64> = (by_recipe.values())
            .flat_map(|all| evenly(MAX_COMPARED, all.len()).into_iter().map(|at| all[at]))
            .collect();
        found.other_dataset = compared.into_iter().find_map(|index| {
            Some((index, batch.guarded(index, || difference_of(batch, output, index))??))
        });
        found
    }

    /// Notes a file that has changed since one of them was made from it.
    pub fn compare_inputs(&mut self, inputs: &BTreeMap<String, String>) {
        let changed = inputs.iter().find_map(|(name, digest)| {
            let (_, index) = self.inputs.get(name).filter(|(theirs, _)| theirs != digest)?;
            Some((*index, format!("`{name}` has changed")))
        });
        self.other_dataset = self.other_dataset.take().or(changed);
    }

    pub fn are_of_another_dataset(&self) -> bool {
        self.other_dataset.is_some()
    }

    /// Gives each warning once, however often it is called.
    pub fn warn(&self, batch: &Batch, output: &Path) {
        for (index, text, hint) in self.messages(output) {
            batch.tell(&Diagnostic::warning(Span::Nowhere, text).hint(hint).into(), index);
        }
    }

    pub fn refuse(&self, output: &Path) -> Result<(), BakeError> {
        match self.messages(output).next() {
            Some((_, text, hint)) => Err(BakeError::Input(Diagnostics::error(text, hint))),
            None => Ok(()),
        }
    }

    fn messages(&self, output: &Path) -> impl Iterator<Item = (u64, String, &'static str)> {
        let output = output.display();
        let physics = self.other_physics.map(|(index, version)| {
            let text = format!(
                "`{output}` holds variants of physics version {version}, so adding those of version {PHYSICS_VERSION} mixes versions",
            );
            let hint = "for a dataset of one version, bake into a new folder with `-o`; each report states its `physics_version`";
            (index, text, hint)
        });
        let dataset = self.other_dataset.as_ref().map(|(index, difference)| {
            let text = format!(
                "`{output}` holds another dataset, which this bake mixes with its own: in variant {index}, {difference}"
            );
            (*index, text, "bake into a new folder with `-o`, or bake every variant with `--overwrite`")
        });
        physics.into_iter().chain(dataset)
    }
}

fn difference_of(batch: &Batch, output: &Path, index: u64) -> Option<String> {
    let folder = folder_of(output, index);
    let old = Report::read(&folder)?;
    let prepared =
        batch.file.prepare_again(index, old.tries.saturating_sub(1), &batch.options.stop);
    let asked = prepared.formats(batch.formats.as_deref());
    let names = |formats: &[Format]| listed(formats.iter().map(|format| format.name()));
    match difference::compare(batch.file, &prepared, &asked, &folder, &old) {
        Ok(formats) => (formats != asked).then(|| {
            format!("the formats were {}, and are now {}", names(&formats), names(&asked))
        }),
        Err(difference) => Some(difference),
    }
}
