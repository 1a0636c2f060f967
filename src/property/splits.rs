//! `splits`, which both the settings and the draws that are held out read.

use std::sync::Arc;

use super::{Dictionary, Form, Kind, Positive, Reader};
use crate::random::{hash_text, scramble};
use crate::yaml::Node;

pub const SPLITS_KEY: &str = "splits";
pub const SPLITS_SINCE: u64 = 2;

/// Each name, with the share of it and of all before it.
#[derive(Clone, Debug)]
pub struct Splits(Vec<(Arc<str>, f64)>);

impl Splits {
    /// By the multiples of the golden ratio, which fill any run of indices evenly, and every second or
    /// third one too. Neither the seed nor the number of variants changes it.
    pub fn of_variant(&self, index: u64) -> &Arc<str> {
        self.at(index.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// By its own text alone, so that no other value changes it.
    pub fn of_value(&self, text: &str) -> &Arc<str> {
        self.at(scramble(hash_text(&[text])))
    }

    fn at(&self, bits: u64) -> &Arc<str> {
        let share = bits as f64 / u64::MAX as f64;
        &self.0[self.0.partition_point(|(_, through)| *through <= share).min(self.0.len() - 1)].0
    }
}

/// Whether a name of the user's can stand as it is in a file's name.
pub fn is_plain_name(name: &str) -> bool {
    (1..=60).contains(&name.len())
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
}

pub const PLAIN_NAME_HINT: &str = "use up to 60 letters, digits, `_` and `-`";

impl Kind for Splits {
    type Value = Splits;

    fn read(node: &Node, reader: &mut Reader) -> Option<Splits> {
        let shares = Dictionary::<Positive>::read(node, reader)?;
        if let Some((entry, _)) = shares.iter().find(|(entry, _)| !is_plain_name(&entry.key)) {
            return reader.error(
                crate::diag::Origin::at(entry.span),
                format!("`{}` cannot name a split", entry.key),
                PLAIN_NAME_HINT,
            );
        }
        let (total, mut sum) = (shares.iter().map(|(_, share)| share).sum::<f64>(), 0.0);
        if (total - 1.0).abs() > 0.011 {
            let text =
                format!("the shares of `{SPLITS_KEY}` add up to {}, and must make 1", total as f32);
            return reader.error(
                node.origin,
                text,
                "write them as in `{train: 0.8, val: 0.1, test: 0.1}`",
            );
        }
        let through = shares.into_iter().map(|(entry, share)| {
            sum += share;
            (entry.key, sum / total)
        });
        Some(Splits(through.collect()))
    }

    fn form() -> Form {
        Dictionary::<Positive>::form()
    }
}
