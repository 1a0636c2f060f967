//! One page on a baked dataset: what was drawn, what came of it, what failed, and how it looks.

mod histogram;
mod page;
mod thumbnails;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::manifest::{self, folder_of};
use super::report::{Report, Status};
use super::staging::replace_file;
use super::summary::as_text;
use super::{BakeError, Progress, row};
use crate::export;
use histogram::{Histogram, Survey, Try};

/// A page with more would not be read. It says so when columns are left out.
const MOST_COLUMNS: usize = 400;
const MOST_FAILURE_KINDS: usize = 50;
const EXAMPLES_OF_A_FAILURE: usize = 8;

/// How to make the page. Start from `StatsOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StatsOptions {
    /// The HTML file. By default `stats.html` in the dataset's folder.
    pub output: Option<PathBuf>,
    /// How many variants get a thumbnail. By default 24.
    pub thumbnails: Option<usize>,
}

/// What the page was made from.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The file that was written.
    #[serde(serialize_with = "as_text")]
    pub output: PathBuf,
    /// How many variants the folder has.
    pub variants: u64,
    /// How many of them failed, or have no whole report.
    pub failed: u64,
    /// How many sound ones were drawn more than once.
    pub redrawn: u64,
}

/// Variants whose messages differ in their numbers alone.
struct Failure {
    message: String,
    count: u64,
    examples: Vec<u64>,
}

#[derive(Default)]
struct Findings {
    totals: Statistics,
    columns: IndexMap<String, Histogram>,
    has_more_columns: bool,
    failures: IndexMap<String, Failure>,
}

/// Writes one self-contained HTML page on an output folder.
///
/// # Errors
/// When the folder holds no variants, another page is in the way, or the write fails.
pub fn stats(
    folder: &Path,
    options: &StatsOptions,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Statistics, BakeError> {
    let present = manifest::baked_variants(folder)?;
    let output = options.output.clone().unwrap_or_else(|| folder.join("stats.html"));
    if export::opens_with(&output, page::OPENING) == Some(false) {
        return Err(BakeError::in_the_way(&output, "name another file with `-o`"));
    }
    let mut found = Findings::gather(folder, &present, progress);
    let thumbnails = thumbnails::of_some(folder, &present, options.thumbnails.unwrap_or(24));
    let title = std::path::absolute(folder)
        .ok()
        .and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    replace_file(&output, |partial| {
        std::fs::write(partial, page::html(&title.unwrap_or_default(), &found, &thumbnails))
    })?;
    found.totals.output = output;
    Ok(found.totals)
}

/// The copies of a counted entry share a column: `draws/box_3/mass` goes into `draws/box_*/mass`.
fn pooled(column: String) -> String {
    let Some((name, rest)) = column.strip_prefix("draws/").and_then(|path| path.split_once('/'))
    else {
        return column;
    };
    match name.rsplit_once('_').filter(|(_, number)| number.parse::<u64>().is_ok()) {
        Some((group, _)) => format!("draws/{group}_*/{rest}"),
        None => column,
    }
}

/// The values of a sound variant that are plotted, each with its column.
fn values(report: &Report, json: &Value) -> impl Iterator<Item = (String, Value, Try)> {
    let is_plotted = |(name, value): &(String, Value)| match name.split('/').next() {
        Some("quality") => value.is_number() || value.is_boolean(),
        Some("draws" | "outcomes" | "twins" | "split" | "tries") => true,
        _ => false,
    };
    let kept = row::cells(json).into_iter().filter(is_plotted).map(|cell| (cell, Try::Kept));
    // The first release did not record them.
    let first_draws =
        if report.tries > 1 { report.first_draws.as_ref() } else { Some(&report.draws) };
    let first = first_draws.map(row::draws).into_iter().flatten().map(|cell| (cell, Try::First));
    kept.chain(first)
        .filter(|((_, value), _)| !value.is_null())
        .map(|((name, value), from)| (pooled(name), value, from))
}

impl Findings {
    /// It reads every report twice: for the range of each column, and then for the counts.
    fn gather(folder: &Path, present: &BTreeSet<u64>, progress: &dyn Fn(Progress)) -> Findings {
        let (mut found, mut surveys) = (Findings::default(), IndexMap::<String, Survey>::new());
        let reports = || {
            present.iter().map(|&index| (index, Report::read_with_json(&folder_of(folder, index))))
        };
        progress(Progress::Started(2 * present.len() as u64));
        for (index, report) in reports().inspect(|_| progress(Progress::Advanced)) {
            found.totals.variants += 1;
            match report {
                Some((report, json)) if report.status == Status::Ok => {
                    found.totals.redrawn += u64::from(report.tries > 1);
                    for (name, value, _) in values(&report, &json) {
                        match surveys.len() < MOST_COLUMNS || surveys.contains_key(&name) {
                            true => surveys.entry(name).or_default().add(&value),
                            false => found.has_more_columns = true,
                        }
                    }
                }
                other => {
                    let error = other.and_then(|(report, _)| report.errors.into_iter().next());
                    found.add_failure(
                        index,
                        error.unwrap_or("its report is missing or not whole".to_owned()),
                    );
                }
            }
        }
        found.columns =
            surveys.into_iter().map(|(name, survey)| (name, survey.histogram())).collect();
        for (report, json) in
            reports().inspect(|_| progress(Progress::Advanced)).filter_map(|(_, report)| report)
        {
            for (name, value, from) in
                values(&report, &json).filter(|_| report.status == Status::Ok)
            {
                found
                    .columns
                    .get_mut(&name)
                    .into_iter()
                    .for_each(|histogram| histogram.add(&value, from));
            }
        }
        found
    }

    fn add_failure(&mut self, index: u64, mut message: String) {
        self.totals.failed += 1;
        let mut kind = message.replace(|c: char| c.is_ascii_digit(), "");
        if self.failures.len() >= MOST_FAILURE_KINDS && !self.failures.contains_key(&kind) {
            (kind, message) = (String::new(), "all other messages".to_owned());
        }
        let failure = self.failures.entry(kind).or_insert(Failure {
            message,
            count: 0,
            examples: Vec::new(),
        });
        failure.count += 1;
        failure.examples.extend((failure.examples.len() < EXAMPLES_OF_A_FAILURE).then_some(index));
    }
}
