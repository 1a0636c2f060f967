//! The spread of one column, in memory that does not grow with the number of variants.

use std::collections::BTreeMap;

use serde_json::Value;

const BINS: usize = 20;
/// A column with more distinct values than this is binned if they are numbers. Otherwise the rest count as one.
const MOST_CATEGORIES: usize = 16;

/// Which try of a variant a value is from.
#[derive(Clone, Copy)]
pub(super) enum Try {
    Kept,
    First,
}

/// What a first pass finds out about a column's values.
#[derive(Default)]
pub(super) struct Survey {
    /// The first few distinct ones, with their numbers if they have any.
    distinct: BTreeMap<String, Option<f64>>,
    has_more: bool,
    has_text: bool,
    range: Option<[f64; 2]>,
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => number.as_f64().map(short).unwrap_or_default(),
        other => other.to_string(),
    }
}

/// With four significant digits.
pub(super) fn short(number: f64) -> String {
    let text = format!("{number:.3e}");
    let rounded: f64 = text.parse().unwrap_or(number);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { text }
}

impl Survey {
    pub fn add(&mut self, value: &Value) {
        match value.as_f64() {
            Some(number) => {
                self.range = Some(
                    self.range.map_or([number; 2], |[min, max]| [min.min(number), max.max(number)]),
                )
            }
            None => self.has_text = true,
        }
        let text = text_of(value);
        if self.distinct.len() < MOST_CATEGORIES {
            self.distinct.insert(text, value.as_f64());
        } else {
            self.has_more |= !self.distinct.contains_key(&text);
        }
    }

    /// With nothing counted yet.
    pub fn histogram(self) -> Histogram {
        let is_fractional = self.distinct.len() > 4
            && self.distinct.values().flatten().any(|number| number.fract() != 0.0);
        if let Some([min, max]) = self
            .range
            .filter(|[min, max]| !self.has_text && min < max && (self.has_more || is_fractional))
        {
            let edge = |at: usize| short(min + (max - min) * at as f64 / BINS as f64);
            let bars = (0..BINS).map(|at| Bar::new(format!("{} to {}", edge(at), edge(at + 1))));
            return Histogram { range: self.range, bars: bars.collect(), sum: 0.0 };
        }
        let mut values = Vec::from_iter(self.distinct);
        values.sort_by(|a, b| a.1.unwrap_or(f64::MAX).total_cmp(&b.1.unwrap_or(f64::MAX)));
        let labels = values
            .into_iter()
            .map(|(text, _)| text)
            .chain(self.has_more.then(|| "all others".to_owned()));
        Histogram { range: None, bars: labels.map(Bar::new).collect(), sum: 0.0 }
    }
}

pub(super) struct Bar {
    pub label: String,
    /// For each [`Try`].
    pub counts: [u64; 2],
}

impl Bar {
    fn new(label: String) -> Bar {
        Bar { label, counts: [0; 2] }
    }
}

pub(super) struct Histogram {
    /// `None` if its bars are categories.
    pub range: Option<[f64; 2]>,
    pub bars: Vec<Bar>,
    sum: f64,
}

impl Histogram {
    pub fn add(&mut self, value: &Value, from: Try) {
        let at = match self.range.zip(value.as_f64()) {
            Some(([min, max], number)) => ((number - min) / (max - min) * BINS as f64) as usize,
            None => {
                let text = text_of(value);
                self.bars.iter().position(|bar| bar.label == text).unwrap_or(usize::MAX)
            }
        };
        let last = self.bars.len() - 1;
        self.bars[at.min(last)].counts[from as usize] += 1;
        if let Try::Kept = from {
            self.sum += value.as_f64().unwrap_or(0.0);
        }
    }

    pub fn total(&self, of: Try) -> u64 {
        self.bars.iter().map(|bar| bar.counts[of as usize]).sum()
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.total(Try::Kept).max(1) as f64
    }

    /// For each bar.
    pub fn shares(&self, of: Try) -> Vec<f64> {
        let total = self.total(of).max(1) as f64;
        self.bars.iter().map(|bar| bar.counts[of as usize] as f64 / total).collect()
    }

    /// How far the kept values are from the first tries', from 0 to 1. For numbers it is the
    /// Kolmogorov-Smirnov distance, and for categories the total variation distance.
    pub fn skew(&self) -> f64 {
        if self.total(Try::First) == 0 {
            return 0.0;
        }
        let gaps = self
            .shares(Try::Kept)
            .into_iter()
            .zip(self.shares(Try::First))
            .map(|(kept, first)| kept - first);
        match self.range {
            Some(_) => {
                gaps.fold((0.0, 0.0), |(sum, most): (f64, f64), gap| {
                    (sum + gap, most.max((sum + gap).abs()))
                })
                .1
            }
            None => gaps.map(f64::abs).sum::<f64>() / 2.0,
        }
    }
}
