//! Picking one of several values.

use std::sync::Arc;

use super::{Drawn, Sampler, misfit, picked};
use crate::diag::Diagnostic;
use crate::property::{
    Anything, Array, Flag, Fraction, Located, NonNegative, Real, Splits, properties,
};
use crate::random::scramble;

properties! {
    /// How one of several values is picked.
    pub struct Picking {
        /// Picks the value at this index instead of a random one. The index wraps around, so
        /// `$[variant]` cycles through the values.
        index: Option<Located<Real>>;
        /// Shuffles the values and keeps only those between these two fractions of the list. The
        /// shuffle does not depend on the seed, so `[0, 0.9]` and `[0.9, 1]` share no value.
        /// However, adding a value can move others between the slices. To keep test values out of
        /// training as a folder grows, use `hold_out`.
        slice: Option<Located<Array<Fraction, 2>>>;
        /// Picks only among the values of the variant's own split. A value's split comes from a
        /// hash of its text, or for a file, of its path within the folder. Adding other values
        /// therefore does not change it.
        #[since = 2]
        hold_out: Located<Flag> = false;
    }
}

/// A scene's splits, and the variant's own.
pub(super) type Split = (Splits, Arc<str>);

impl Picking {
    /// The positions of the values that are in a split, from the text of each.
    pub(super) fn held_out(
        &self,
        (splits, own): &Split,
        texts: impl Iterator<Item: AsRef<str>>,
    ) -> Result<Vec<usize>, Box<Diagnostic>> {
        let kept = Vec::from_iter(
            texts
                .enumerate()
                .filter(|(_, text)| splits.of_value(text.as_ref()) == own)
                .map(|(at, _)| at),
        );
        if kept.is_empty() {
            let hint = "give it more values, or list each split's own, as in `values: $[/shapes_$[split]]`";
            return misfit(
                self.hold_out.origin,
                format!("none of the values falls to the split `{own}`"),
                hint,
            );
        }
        Ok(kept)
    }

    /// The positions that `slice` keeps, in order. `rank` places each in the fixed shuffle.
    pub(super) fn kept(
        &self,
        count: usize,
        rank: impl Fn(usize) -> u64,
    ) -> Result<Option<Vec<usize>>, Box<Diagnostic>> {
        let Some(slice) = &self.slice else { return Ok(None) };
        let [from, to] = slice.map(|share| (share * count as f64).round() as usize);
        if to <= from {
            let text = format!("this slice keeps none of the {count} values");
            return misfit(slice.origin, text, "widen it; the first share comes before the second");
        }
        let mut shuffled: Vec<usize> = (0..count).collect();
        shuffled.sort_by_cached_key(|&at| scramble(rank(at)));
        let mut kept = shuffled[from..to].to_vec();
        kept.sort_unstable();
        Ok(Some(kept))
    }

    pub(super) fn position(
        &self,
        sampler: &mut Sampler,
        count: usize,
        weights: Option<&[f64]>,
    ) -> usize {
        match self.index {
            Some(index) => (index.value as i64).rem_euclid(count as i64) as usize,
            None => sampler.position(count, weights),
        }
    }
}

properties! {
    /// One of a list of values, which may be numbers, text, lists or mappings.
    pub struct Set with (picking: Picking) {
        /// The values to pick from.
        values: Located<Vec<Anything>>;
        /// The relative probability of each value. By default all are equally likely.
        weights: Option<Located<Vec<NonNegative>>>;
    }
}

impl Set {
    pub(super) fn sample(&self, sampler: &mut Sampler, split: Option<&Split>) -> Drawn {
        let count = self.values.len();
        if count == 0 {
            return misfit(
                self.values.origin,
                "there are no `values` to pick from",
                "list at least one",
            );
        }
        let kept = self.picking.kept(count, |at| at as u64)?;
        let texts = self.values.iter().map(|value| serde_json::json!(value).to_string());
        let kept = match split {
            Some(split) => self.picking.held_out(split, texts)?,
            None => kept.unwrap_or_else(|| (0..count).collect()),
        };
        let weights = self.kept_weights(&kept)?;
        let at = self.picking.position(sampler, kept.len(), weights.as_deref());
        Ok(picked(&self.values[kept[at]]))
    }

    fn kept_weights(&self, kept: &[usize]) -> Result<Option<Vec<f64>>, Box<Diagnostic>> {
        let Some(weights) = &self.weights else { return Ok(None) };
        if self.picking.index.is_some() {
            return misfit(
                weights.origin,
                "`weights` has no effect beside `index`",
                "keep one of the two",
            );
        }
        if weights.len() != self.values.len() {
            let text = format!(
                "`weights` has {} items and `values` has {}",
                weights.len(),
                self.values.len()
            );
            return misfit(weights.origin, text, "give each value one weight");
        }
        let kept: Vec<f64> = kept.iter().map(|&at| weights[at]).collect();
        if kept.iter().all(|&weight| weight == 0.0) {
            return misfit(
                weights.origin,
                "every weight is 0",
                "give at least one value some weight",
            );
        }
        Ok(Some(kept))
    }
}
