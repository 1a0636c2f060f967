//! A variant's report as one row of a table, which `manifest.parquet`, `--where` and `stats` share.

use serde_json::{Map, Value};

pub(super) const PHYSICS_COLUMN: &str = "physics_version";

pub(super) type Row = Vec<(String, Value)>;

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A cell for each figure, outcome and draw.
pub(super) fn cells(report: &Value) -> Row {
    let plain = ["variant", "seed", "status", "tries", "simkiln_version", PHYSICS_COLUMN, "split"];
    let mut row = Row::from_iter(
        plain.into_iter().filter_map(|name| Some((name.to_owned(), report.get(name)?.clone()))),
    );
    row.extend(outcomes("", report));
    for (name, twin) in entries(&report["twins"]) {
        row.push((format!("twins/{name}/kept"), twin["kept"].clone()));
        row.extend(outcomes(&format!("twins/{name}/"), twin));
    }
    for group in ["solver", "quality"] {
        row.extend(
            entries(&report[group]).map(|(name, value)| (format!("{group}/{name}"), value.clone())),
        );
    }
    row.extend(report["draws"].as_object().into_iter().flat_map(draws));
    row
}

fn outcomes(prefix: &str, report: &Value) -> Row {
    let both = |(name, outcome): (&String, &Value)| {
        [("", "value"), ("/time", "time")]
            .map(|(suffix, key)| (format!("{prefix}outcomes/{name}{suffix}"), outcome[key].clone()))
    };
    entries(&report["outcomes"]).flat_map(both).collect()
}

/// Each part of a drawn vector has a cell of its own.
pub(super) fn draws(draws: &Map<String, Value>) -> Row {
    let mut row = Row::new();
    for (path, value) in draws {
        match value
            .as_array()
            .filter(|parts| parts.len() <= 4 && parts.iter().all(Value::is_number))
        {
            Some(parts) => row.extend(
                parts
                    .iter()
                    .enumerate()
                    .map(|(at, part)| (format!("draws/{path}~{at}"), part.clone())),
            ),
            None => row.push((format!("draws/{path}"), value.clone())),
        }
    }
    row
}
