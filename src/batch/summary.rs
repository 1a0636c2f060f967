//! What a bake did, and the worst that it saw.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::export::SkinFits;
use crate::recording::Quality;

/// What a bake did. The figures on quality cover the variants that it baked itself.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The file or folder that was written.
    #[serde(serialize_with = "as_text")]
    pub output: PathBuf,
    /// How many variants were baked.
    pub baked: u64,
    /// How many were already there.
    pub skipped: u64,
    /// The indices of those that failed, in order.
    pub failed: Vec<u64>,
    /// How many are still to do, because it was stopped.
    pub remaining: u64,
    /// How many were drawn more than once.
    pub redrawn: u64,
    /// In how many something fell off the world.
    pub with_fallen: u64,
    /// How many ended at rest.
    pub at_rest: u64,
    /// The deepest overlap, in metres.
    pub max_overlap: Option<Worst>,
    /// The top speed, in m/s.
    pub max_speed: Option<Worst>,
    /// The most stretch, as a share.
    pub max_stretch: Option<Worst>,
    /// The most energy gained that nothing accounts for, in joules.
    pub energy_gain: Option<Worst>,
    /// The farthest that a skinned mesh of the glTF plays from its body, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skin_error: Option<Worst>,
}

/// The greatest value of a figure.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Worst {
    /// In SI units.
    pub value: f64,
    /// The index of the first variant that has it.
    pub variant: u64,
}

pub(super) fn as_text<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

impl Summary {
    pub(super) fn add_baked(
        &mut self,
        variant: u64,
        quality: &Quality,
        skins: &SkinFits,
        tries: u64,
    ) {
        self.baked += 1;
        self.redrawn += u64::from(tries > 1);
        self.with_fallen += u64::from(!quality.fallen.is_empty());
        self.at_rest += u64::from(quality.at_rest);
        for (worst, value) in [
            (&mut self.max_overlap, quality.max_overlap),
            (&mut self.max_speed, quality.max_speed),
            (&mut self.max_stretch, quality.max_stretch),
            (&mut self.energy_gain, quality.energy_gain),
            (&mut self.skin_error, skins.values().map(|fit| fit.max_error).fold(0.0, f64::max)),
        ] {
            if value > 0.0 && worst.is_none_or(|old| (value, old.variant) > (old.value, variant)) {
                *worst = Some(Worst { value, variant });
            }
        }
    }

    /// Counts as remaining what it has not met of `asked` variants.
    pub(super) fn close(mut self, asked: u64) -> Summary {
        self.failed.sort_unstable();
        self.remaining = asked - self.baked - self.skipped - self.failed.len() as u64;
        self
    }
}
