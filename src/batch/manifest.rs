//! The manifest: every variant's report, as JSON lines, and the files that formats join for the whole dataset.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::BakeError;
use super::classes::Classes;
use super::report::{Report, Status, first_physics_version};
use super::row::{self, PHYSICS_COLUMN};
use super::staging::{lock, replace_file, sweep};
use crate::animated::{Column, Table};
use crate::diag::{Diagnostic, Diagnostics, Sources, Span};
use crate::export::{self, DatasetMerger, MergeInputs};
use crate::format::Format;
use crate::pipeline::PROJECT_FILE;

pub(super) const LINES_FILE: &str = "manifest.jsonl";

pub(super) fn folder_of(output: &Path, index: u64) -> PathBuf {
    output.join(format!("{index:06}"))
}

pub(super) fn variants_in(output: &Path) -> BTreeSet<u64> {
    let entries = fs::read_dir(output).into_iter().flatten().flatten();
    let index_of = |entry: fs::DirEntry| {
        let index = entry.file_name().to_str()?.parse().ok()?;
        (entry.path() == folder_of(output, index)).then_some(index)
    };
    entries.filter_map(index_of).collect()
}

/// The variants of a folder that a command is to read.
pub(super) fn baked_variants(folder: &Path) -> Result<BTreeSet<u64>, BakeError> {
    let none = || {
        BakeError::input(
            format!("`{}` holds no baked variants", folder.display()),
            "name the folder that `simkiln bake` wrote",
        )
    };
    Some(variants_in(folder)).filter(|present| !present.is_empty()).ok_or_else(none)
}

fn mergers(formats: &[Format]) -> impl Iterator<Item = (Format, &'static dyn DatasetMerger)> {
    formats.iter().filter_map(|&format| Some((format, export::merger(format)?)))
}

/// Refuses a folder in which the manifest is someone else's, or a file that these formats would write.
pub(super) fn check(output: &Path, formats: &[Format]) -> Result<(), BakeError> {
    let lines = output.join(LINES_FILE);
    if export::opens_with(&lines, "{\"format_version\"") == Some(false) {
        return Err(BakeError::not_ours(&lines));
    }
    mergers(formats).try_for_each(|(_, merger)| {
        let path = output.join(merger.file_name());
        if merger.is_ours(&path) == Some(false) { Err(BakeError::not_ours(&path)) } else { Ok(()) }
    })
}

/// Each report that the manifest lists, with its JSON. Damaged lines are passed over.
pub(super) fn lines(output: &Path) -> impl Iterator<Item = (Report, Value)> {
    let file = fs::File::open(output.join(LINES_FILE)).into_iter();
    let lines = file.flat_map(|file| io::BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| {
        let json = serde_json::from_slice(&line).ok()?;
        Some((Report::deserialize(&json).ok()?, json))
    })
}

/// The manifest's copies of the reports that cannot be read in their own folders.
pub(super) fn damaged_reports(output: &Path) -> HashMap<u64, Report> {
    let listed = lines(output).map(|(report, _)| (report.variant, report));
    listed.filter(|(index, _)| Report::read(&folder_of(output, *index)).is_none()).collect()
}

/// The variants whose report differs from the manifest's copy, though both are of one bake. One of
/// the two is damaged, and only baking again can tell which.
pub(super) fn contradicted(output: &Path) -> BTreeSet<u64> {
    let differs = |(listed, line): &(Report, Value)| {
        Report::read_with_json(&folder_of(output, listed.variant)).is_some_and(|(own, json)| {
            (&own.fingerprint, own.physics_version) == (&listed.fingerprint, listed.physics_version)
                && listed.status == Status::Ok
                && json != *line
        })
    };
    lines(output).filter(differs).map(|(listed, _)| listed.variant).collect()
}

/// Whether any of these variants names a file by its path from the scene's folder.
pub(super) fn names_relative_inputs(output: &Path, indices: &[u64]) -> bool {
    let mut reports = indices.iter().filter_map(|&index| Report::read(&folder_of(output, index)));
    reports.any(|report| report.has_relative_inputs())
}

/// Rebuilds a folder's manifest from its variants' reports, and says how many there are.
///
/// # Errors
/// When there is no such folder, the manifest is someone else's, or it cannot be written.
pub fn index(output: &Path) -> Result<u64, BakeError> {
    index_with_warnings(output).map(|(count, _)| count)
}

/// Like [`index`], with a warning if a variant's folder has no sound report, and so is left out.
///
/// # Errors
/// As for [`index`].
pub fn index_with_warnings(output: &Path) -> Result<(u64, Diagnostics), BakeError> {
    if !output.is_dir() {
        let text = format!("`{}` is not a folder", output.display());
        return Err(BakeError::input(text, "name the folder that `simkiln bake` wrote"));
    }
    check(output, &[])?;
    // Shards take turns, so that an older list never lands on a newer. Where the folder cannot be
    // locked, one that finds itself overtaken goes round again.
    let turn = lock(output);
    if turn.is_some() {
        let is_merged =
            |name: &str| mergers(Format::ALL).any(|(_, merger)| merger.file_name() == name);
        sweep(output, |name| [LINES_FILE, PROJECT_FILE].contains(&name) || is_merged(name));
    }
    let (mut seen, mut listed) = (None, BTreeSet::new());
    for _ in 0..if turn.is_some() { 1 } else { 3 } {
        let present = variants_in(output);
        if seen.as_ref() != Some(&present) {
            listed = build(output, &present, &mut |path, write| replace_file(path, write))?;
        }
        seen = Some(present);
    }
    let left_out: Vec<u64> = seen.unwrap_or_default().difference(&listed).copied().collect();
    let warning = left_out.first().map(|&first| {
        let others = match left_out.len() - 1 {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let text = format!(
            "the manifest leaves out `{}`{others}, for want of a whole report",
            folder_of(output, first).display()
        );
        Diagnostic::warning(Span::Nowhere, text)
            .hint("`simkiln verify` lists the damage, and baking again mends it")
    });
    let warnings = Diagnostics::new(&warning.into_iter().collect(), &Sources::default(), None);
    Ok((listed.len() as u64, warnings))
}

/// Writes a file's contents to the path that it is given.
pub(super) type WriteFile<'a> = &'a mut dyn FnMut(&Path) -> io::Result<()>;

/// Hands `put` each of the files that join the variants, and gives the indices that they list.
pub(super) fn build(
    output: &Path,
    present: &BTreeSet<u64>,
    put: &mut dyn FnMut(&Path, WriteFile) -> Result<(), BakeError>,
) -> Result<BTreeSet<u64>, BakeError> {
    let reports = || {
        let found = present
            .iter()
            .filter_map(|&index| Some((index, Report::read_with_json(&folder_of(output, index))?)));
        found.filter(|(_, (report, _))| report.status != Status::Incomplete)
    };
    let mut listed = BTreeSet::new();
    let mut merges: Vec<_> =
        mergers(Format::ALL).map(|(format, merger)| (format, merger, Vec::new())).collect();
    let (mut classes, mut clash) = (Classes::default(), Ok(()));
    put(&output.join(LINES_FILE), &mut |partial| {
        let mut lines = io::BufWriter::new(fs::File::create(partial)?);
        for (index, (report, json)) in reports() {
            writeln!(lines, "{json}")?;
            for (format, merger, parts) in &mut merges {
                let part_name = merger.part_name().unwrap_or(format.file_name());
                let files = report.files.iter().filter(|name| {
                    export::in_twin(name).is_none() && Path::new(name).ends_with(part_name)
                });
                parts.extend(files.map(|name| format!("{index:06}/{name}")));
            }
            clash = clash.clone().and_then(|()| classes.add(&report));
            listed.insert(index);
        }
        lines.flush()
    })?;
    let reports = &|| table(reports().map(|(_, (_, json))| json));
    for (format, merger, parts) in &merges {
        let path = output.join(merger.file_name());
        // One that is left from variants that have gone is brought up to date too.
        if parts.is_empty() && merger.is_ours(&path) != Some(true) {
            continue;
        }
        if export::has_class_ids(&[*format]) {
            clash.clone()?;
        }
        check(output, &[*format])?;
        let dataset = MergeInputs { folder: output, parts, reports };
        put(&path, &mut |partial| merger.merge(&dataset, export::create(partial)?))?;
    }
    clash.map(|()| listed)
}

/// One row a variant. A figure that a report's version lacked is null in its row, and has no column if all lack it.
fn table(reports: impl Iterator<Item = Value>) -> Table {
    let (mut columns, mut rows) = (IndexMap::<String, Vec<Value>>::new(), 0);
    for json in reports {
        for (name, value) in row::cells(&json) {
            let column = columns.entry(name).or_default();
            column.resize(rows, Value::Null);
            column.push(value);
        }
        rows += 1;
    }
    let filled = |(name, mut cells): (String, Vec<Value>)| {
        cells.resize(rows, Value::Null);
        if name == PHYSICS_COLUMN {
            let unstated = cells.iter_mut().filter(|cell| cell.is_null());
            unstated.for_each(|cell| *cell = json!(first_physics_version()));
        }
        (name, column(&cells))
    };
    columns.into_iter().map(filled).collect()
}

/// Of the narrowest kind that holds them all. What is neither flag, number nor text becomes JSON.
fn column(cells: &[Value]) -> Column {
    fn all<T>(cells: &[Value], read: impl Fn(&Value) -> Option<T>) -> Option<Vec<Option<T>>> {
        cells
            .iter()
            .map(|cell| if cell.is_null() { Some(None) } else { read(cell).map(Some) })
            .collect()
    }
    let text =
        |cell: &Value| Some(cell.as_str().map_or_else(|| cell.to_string(), str::to_owned).into());
    (all(cells, Value::as_bool).map(Column::Flags))
        .or_else(|| all(cells, Value::as_i64).map(Column::Integers))
        .or_else(|| all(cells, Value::as_f64).map(Column::Numbers))
        .unwrap_or_else(|| Column::Texts(all(cells, text).unwrap_or_default()))
}
