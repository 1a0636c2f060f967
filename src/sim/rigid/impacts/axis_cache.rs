//! The normal that two convex pieces last had. It mostly still parts them, which saves a search.

use rapier3d::parry::glamx::DVec3;
use rustc_hash::FxHashMap;

/// In seconds. An older axis is not used, so when it is thrown out changes no result.
const LIFETIME: f64 = 0.25;

/// Two bodies, and a piece of each.
type Pair = ([usize; 2], [u32; 2]);

#[derive(Default)]
pub(super) struct AxisCache {
    /// Each with the time at which it was last asked for.
    axes: FxHashMap<Pair, (DVec3, f64)>,
    time: f64,
    /// How many were left when the old ones were last thrown out.
    kept: usize,
}

impl AxisCache {
    pub fn advance_to(&mut self, time: f64) {
        self.time = time;
        if self.axes.len() > 2 * self.kept {
            self.axes.retain(|_, (_, used)| time - *used <= LIFETIME);
            self.kept = self.axes.len();
        }
    }

    /// Zero if none is known.
    pub fn of(&mut self, pair: Pair) -> &mut DVec3 {
        let (axis, used) = self.axes.entry(pair).or_insert((DVec3::ZERO, self.time));
        if self.time - std::mem::replace(used, self.time) > LIFETIME {
            *axis = DVec3::ZERO;
        }
        axis
    }
}
