//! `--where`: baking only the variants whose row of the manifest meets a condition.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value as Json;

use super::manifest::{self, folder_of};
use super::report::{Report, Status};
use super::{BakeError, Options, Progress, Summary, VariantList, row};
use crate::diag::{Diagnostic, Span, suggestion};
use crate::expr::python::{Expression, Failure, Value};
use crate::expr::{ExprError, macro_end};
use crate::pipeline::SceneFile;

/// The words of an expression that name no column.
const KEYWORDS: [&str; 12] =
    ["and", "or", "not", "in", "is", "if", "else", "True", "False", "None", "true", "false"];

/// An expression of the scene's language, in which a bare path stands for a column.
struct Condition {
    expression: Expression,
    /// The column of each macro.
    columns: Vec<String>,
}

impl Condition {
    fn parse(mut text: &str) -> Result<Condition, ExprError> {
        let (mut with_macros, mut columns) = (String::new(), Vec::new());
        while let Some(first) = text.chars().next() {
            let is_in_path = |c: char| c.is_alphanumeric() || "_/~".contains(c);
            let run =
                |is_part: &dyn Fn(char) -> bool| text.find(|c| !is_part(c)).unwrap_or(text.len());
            let (length, column) = match first {
                '\'' | '"' => (text[1..].find(first).map_or(text.len(), |end| end + 2), None),
                '0'..='9' => (run(&|c| c.is_ascii_alphanumeric() || c == '.'), None),
                '$' if text.starts_with("$[") => macro_end(text)
                    .map_or((1, None), |end| (end, Some(text[2..end - 1].trim_start_matches('/')))),
                _ if first.is_alphabetic() || first == '_' => {
                    let (word, rest) = text.split_at(run(&is_in_path));
                    (
                        word.len(),
                        Some(word)
                            .filter(|word| !KEYWORDS.contains(word) && !rest.starts_with('(')),
                    )
                }
                _ => (first.len_utf8(), None),
            };
            with_macros += if column.is_some() { "$[column]" } else { &text[..length] };
            columns.extend(column.map(str::to_owned));
            text = &text[length..];
        }
        Ok(Condition { expression: Expression::parse(&with_macros)?, columns })
    }

    fn holds(&self, row: &row::Row) -> Result<bool, ExprError> {
        let cell = |at: usize| {
            row.iter()
                .find(|(name, _)| *name == self.columns[at])
                .map_or(Value::None, |(_, cell)| operand(cell))
        };
        match self.expression.evaluate_on_row(&mut |at| Some(cell(at))) {
            Ok(value) => Ok(value.is_true()),
            Err(Failure::WrongType(error) | Failure::BadValue(error)) => Err(error),
            Err(Failure::Reported) => unreachable!("every column has a value"),
        }
    }
}

fn operand(cell: &Json) -> Value {
    match cell {
        Json::Null => Value::None,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => number
            .as_i128()
            .map_or_else(|| Value::Real(number.as_f64().unwrap_or(f64::NAN)), Value::Int),
        Json::String(text) => Value::Text(text.clone()),
        Json::Array(items) => Value::List(items.iter().map(operand).collect()),
        Json::Object(entries) => {
            Value::Map(entries.iter().map(|(key, cell)| (key.clone(), operand(cell))).collect())
        }
    }
}

/// The reports are read, since a manifest is only brought up to date when a bake ends.
fn matching(output: &Path, options: &Options, text: &str) -> Result<VariantList, BakeError> {
    let mistake = |error: ExprError| {
        BakeError::input(format!("in `--where {text}`: {}", error.text), &error.hint)
    };
    let condition = Condition::parse(text).map_err(mistake)?;
    let (asked, mut known, mut met) = (options.indices(u64::MAX), BTreeSet::new(), Vec::new());
    for index in manifest::baked_variants(output)? {
        let report = Report::read_with_json(&folder_of(output, index));
        let Some((_, json)) = report.filter(|(report, _)| report.status == Status::Ok) else {
            continue;
        };
        let row = row::cells(&json);
        // A misspelt column is an empty cell here, and is reported below.
        met.extend(
            (asked.contains(index) && condition.holds(&row).map_err(mistake)?).then_some(index),
        );
        known.extend(row.into_iter().map(|(name, _)| name));
    }
    match condition.columns.iter().find(|column| !known.contains(*column)) {
        Some(unknown) => {
            let longer = known.iter().find(|name| name.ends_with(&format!("/{unknown}")));
            let hint = longer.map_or_else(
                || suggestion(unknown, known.iter().map(String::as_str)),
                |name| format!("did you mean `{name}`?"),
            );
            Err(BakeError::input(
                format!("`{unknown}` is no column of the manifest, and no text in quotes"),
                &hint,
            ))
        }
        None => Ok(met.into_iter().collect()),
    }
}

pub(super) fn bake(
    file: &SceneFile,
    options: &Options,
    condition: &str,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Summary, BakeError> {
    let output = options
        .output
        .clone()
        .unwrap_or_else(|| file.default_output(&file.prepare_again(0, 0, &options.stop).scene));
    let list = matching(&output, options, condition)?;
    if list == VariantList::default() {
        let warning = Diagnostic::warning(Span::Nowhere, format!("no variant meets `{condition}`"));
        progress(Progress::Messages(
            &file.publish(
                &warning.hint("`simkiln stats` shows the values that there are").into(),
                0,
            ),
        ));
        return Ok(Summary { output, ..Summary::default() });
    }
    super::bake(file, &Options { list: Some(list), condition: None, ..options.clone() }, progress)
}
