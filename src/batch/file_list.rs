//! A variant's files as its report lists them, with a run of numbered ones as one entry:
//! `camera/rgb/{0000..0020..5}.png`. No name of ours holds a brace.

use std::path::{Component, Path};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

/// More than a clip can have frames.
const LONGEST_RUN: usize = 2_000_000;

/// What stands before the frame's number, the number, and what follows.
fn parts(name: &str) -> Option<(&str, usize, &str)> {
    let (stem, extension) = name.split_at(name.rfind('.')?);
    let (head, digits) = stem.split_at(stem.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let number = digits.parse().ok().filter(|number| format!("{number:04}") == digits)?;
    Some((head, number, extension))
}

fn compressed(mut names: &[String]) -> Vec<String> {
    let mut entries = Vec::new();
    while let [first, rest @ ..] = names {
        let run = parts(first).zip(rest.first().and_then(|second| parts(second)));
        let run = run.and_then(|((head, start, tail), (_, second, _))| {
            let stride =
                second.checked_sub(start).filter(|stride| (1..LONGEST_RUN).contains(stride))?;
            let follows = |(name, step): &(&String, usize)| {
                parts(name) == start.checked_add(step * stride).map(|number| (head, number, tail))
            };
            let more = rest.iter().zip(1..).take_while(follows).count();
            let step = if stride > 1 { format!("..{stride}") } else { String::new() };
            (more > 1).then(|| {
                (more, format!("{head}{{{start:04}..{:04}{step}}}{tail}", start + more * stride))
            })
        });
        let (more, entry) = run.unwrap_or((0, first.clone()));
        entries.push(entry);
        names = &rest[more..];
    }
    entries
}

fn expanded(entry: &str) -> Option<Vec<String>> {
    let Some((head, rest)) = entry.split_once('{') else { return Some(vec![entry.to_owned()]) };
    let (range, tail) = rest.split_once('}')?;
    let numbers: Vec<usize> =
        range.split("..").map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let (first, last, stride) = match numbers[..] {
        [first, last] => (first, last, 1),
        [first, last, stride] if stride > 0 => (first, last, stride),
        _ => return None,
    };
    let names = (first..=last).step_by(stride).map(|number| format!("{head}{number:04}{tail}"));
    (last.checked_sub(first)? / stride < LONGEST_RUN).then(|| names.collect())
}

pub(super) fn serialize<S: Serializer>(names: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(compressed(names))
}

pub(super) fn deserialize<'a, D: Deserializer<'a>>(source: D) -> Result<Vec<String>, D::Error> {
    // The list says what may be deleted, so it must not lead out of the folder.
    let stays_inside = |name: &String| {
        !name.is_empty()
            && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let entries = Vec::<String>::deserialize(source)?;
    let names = entries
        .iter()
        .map(|entry| expanded(entry))
        .collect::<Option<Vec<_>>>()
        .map(|all| all.concat());
    names
        .filter(|names| names.iter().all(stays_inside))
        .ok_or_else(|| D::Error::custom("not a list of ours"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_become_one_entry_and_come_back_whole() {
        let frames =
            [0, 5, 10, 15, 16, 9998, 9999, 10000].map(|frame| format!("a/rgb/x_{frame:04}.png"));
        let names: Vec<String> =
            frames.into_iter().chain(["a/7.png".into(), "scene.glb".into()]).collect();
        let entries = compressed(&names);
        let expected = [
            "a/rgb/x_{0000..0015..5}.png",
            "a/rgb/x_0016.png",
            "a/rgb/x_{9998..10000}.png",
            "a/7.png",
            "scene.glb",
        ];
        assert_eq!(entries, expected);
        assert_eq!(
            entries.iter().flat_map(|entry| expanded(entry).unwrap()).collect::<Vec<_>>(),
            names
        );
    }
}
