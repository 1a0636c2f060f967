//! What to bake, and how.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::format::Format;

/// How to bake or check a scene. Start from `Options::default()`, which does what the scene says.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// A folder, or one file if it ends in a format's extension.
    pub output: Option<PathBuf>,
    /// Which variants.
    pub variants: Variants,
    /// These variants, in place of `variants`.
    pub list: Option<VariantList>,
    /// Only those that are baked already, and whose row of the manifest meets this condition, as after `--where`.
    pub condition: Option<String>,
    /// Only this share of them.
    pub shard: Option<Shard>,
    /// Replaces the scene's `outputs`.
    pub formats: Option<Vec<Format>>,
    /// How many threads. By default one a core, or fewer if memory would not allow it.
    pub jobs: Option<NonZeroUsize>,
    /// Replaces variants that another scene or other options made.
    pub overwrite: bool,
    /// Makes warnings errors.
    pub strict: bool,
    /// Leaves the manifest as it is, for one of many small bakes that `index` follows.
    pub keep_manifest: bool,
    /// Once this is set, from any thread, the bake drops the variants under way and ends.
    pub stop: Arc<AtomicBool>,
}

/// A choice of variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variants {
    /// As many as the scene says.
    #[default]
    OfScene,
    /// From 0 up to one less than this.
    First(u64),
    /// Only the one with this index.
    Only(u64),
    /// From the first up to one less than the second.
    Between(u64, u64),
}

/// The variants whose index modulo N is K. It is parsed from `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    remainder: u64,
    of: u64,
}

const WHOLE: Shard = Shard { remainder: 0, of: 1 };

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let numbers =
            text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
        match numbers {
            Some((remainder, of)) if remainder < of => Ok(Shard { remainder, of }),
            _ => Err("write K/N with K from 0 to N - 1, as in 0/4".to_owned()),
        }
    }
}

/// Variants by their indices. It is parsed from text such as `3,7,10..20`, where a range includes both ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VariantList(
    /// In order, with gaps between them.
    Vec<RangeInclusive<u64>>,
);

impl VariantList {
    fn of_ranges(ranges: impl IntoIterator<Item = RangeInclusive<u64>>) -> VariantList {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_unstable_by_key(|range| *range.start());
        ranges.dedup_by(|later, earlier| {
            let is_joined = *later.start() <= earlier.end().saturating_add(1);
            if is_joined {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            is_joined
        });
        VariantList(ranges)
    }

    /// The index, if it lists just one. It is for the command alone.
    #[doc(hidden)]
    pub fn single(&self) -> Option<u64> {
        match &self.0[..] {
            [only] if only.start() == only.end() => Some(*only.start()),
            _ => None,
        }
    }
}

impl FromIterator<u64> for VariantList {
    fn from_iter<T: IntoIterator<Item = u64>>(indices: T) -> VariantList {
        VariantList::of_ranges(indices.into_iter().map(|index| index..=index))
    }
}

impl FromStr for VariantList {
    type Err = String;

    fn from_str(text: &str) -> Result<VariantList, String> {
        let range = |part: &str| {
            let (first, last) = part.split_once("..").unwrap_or((part, part));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
                .filter(|range| !range.is_empty())
        };
        let ranges = text.split(',').map(range).collect::<Option<Vec<_>>>();
        ranges
            .map(VariantList::of_ranges)
            .ok_or_else(|| "write indices and rising ranges, as in 3,7,10..20".to_owned())
    }
}

/// The indices of the variants to bake, in order.
#[derive(Clone, Debug)]
pub(super) struct Indices {
    list: VariantList,
    shard: Shard,
    /// Lowering it leaves out the last of them.
    pub count: u64,
}

impl Shard {
    /// The first index of it in a range, and how many there are.
    fn within(self, range: &RangeInclusive<u64>) -> (u64, u64) {
        let Shard { remainder, of } = self;
        let first = range
            .start()
            .saturating_sub(remainder)
            .div_ceil(of)
            .checked_mul(of)
            .and_then(|it| it.checked_add(remainder));
        match first.filter(|first| range.contains(first)) {
            Some(first) => (first, ((range.end() - first) / of).saturating_add(1)),
            None => (first.unwrap_or(u64::MAX), 0),
        }
    }
}

impl Indices {
    pub fn contains(&self, index: u64) -> bool {
        let ranges = &self.list.0;
        let range = ranges.get(ranges.partition_point(|range| *range.end() < index));
        range.is_some_and(|range| range.contains(&index))
            && index % self.shard.of == self.shard.remainder
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        let runs = self.list.0.iter().map(|range| self.shard.within(range));
        let all = runs
            .flat_map(move |(first, count)| (0..count).map(move |at| first + at * self.shard.of));
        all.take(usize::try_from(self.count).unwrap_or(usize::MAX))
    }
}

impl Options {
    /// Whether it leaves the choice of variants to the scene.
    pub(super) fn takes_the_scenes_variants(&self) -> bool {
        self.variants == Variants::OfScene && self.list.is_none()
    }

    /// The variant that the batch's own settings are read from.
    pub(super) fn first_index(&self) -> u64 {
        let start = match (&self.list, self.variants) {
            (Some(list), _) => {
                return self
                    .indices(0)
                    .iter()
                    .chain(list.0.iter().map(|range| *range.start()))
                    .next()
                    .unwrap_or(0);
            }
            (None, Variants::Only(index)) => return index,
            (None, Variants::Between(start, _)) => start,
            (None, Variants::OfScene | Variants::First(_)) => 0,
        };
        self.shard.unwrap_or(WHOLE).within(&(start..=u64::MAX)).0
    }

    pub(super) fn indices(&self, count_in_scene: u64) -> Indices {
        let below = |start: u64, end: u64| (start < end).then(|| start..=end - 1);
        let list = self.list.clone().unwrap_or_else(|| {
            VariantList::of_ranges(match self.variants {
                Variants::Only(index) => Some(index..=index),
                Variants::First(end) => below(0, end),
                Variants::Between(start, end) => below(start, end),
                Variants::OfScene => below(0, count_in_scene),
            })
        });
        let shard = self.shard.unwrap_or(WHOLE);
        let count = list.0.iter().map(|range| shard.within(range).1).fold(0, u64::saturating_add);
        Indices { list, shard, count }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_sorted_joined_and_sharded() {
        let indices = |shard: &str| {
            let list = Some("12..14, 7,3,10..13,4".parse().unwrap());
            Options { list, shard: shard.parse().ok(), ..Options::default() }.indices(1)
        };
        for (shard, expected) in
            [("", &[3, 4, 7, 10, 11, 12, 13, 14][..]), ("1/3", &[4, 7, 10, 13]), ("5/50", &[])]
        {
            let indices = indices(shard);
            assert_eq!(
                (Vec::from_iter(indices.iter()), indices.count),
                (expected.to_vec(), expected.len() as u64)
            );
            assert!((0..20).all(|index| indices.contains(index) == expected.contains(&index)));
        }
        for bad in ["", "3,", "5..2", "-1", "1..", "a"] {
            assert!(bad.parse::<VariantList>().is_err(), "{bad}");
        }
    }
}
