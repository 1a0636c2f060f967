//! What a fragment has borne of late. All of it is in the whole's frame.

use std::collections::BTreeMap;

use super::loads::{Load, LoadSource};
use crate::math::Vec3;
use crate::sim::state::Wrench;

/// Lasting contacts are averaged over this many seconds, and kept through a gap as long. The solver's
/// force jumps as a body settles.
const CONTACT_SECONDS: f64 = 0.02;

#[derive(Default)]
pub(super) struct LoadHistory {
    /// The average of each lasting contact, and for how long it has had no force.
    contacts: BTreeMap<LoadSource, (Load, f64)>,
    /// The impulses of the latest blow, and when that is over.
    blow: BTreeMap<LoadSource, Load>,
    pub blow_ends: Option<f64>,
    /// The wrenches about its centre when its stress was last found, its spin, and that stress as a share of its strength.
    pub solved: Option<(BTreeMap<LoadSource, Wrench>, Vec3, f64)>,
}

impl Load {
    /// With an earlier load of the same source added to it.
    fn plus(mut self, earlier: Option<&Load>) -> Load {
        if let Some(earlier) = earlier {
            self.wrench += earlier.wrench.shifted(earlier.points[0] - self.points[0]);
        }
        self
    }
}

impl LoadHistory {
    /// Takes the contacts of a step that lasted `seconds`.
    pub fn add_contacts(&mut self, contacts: Vec<Load>, seconds: f64) {
        let share = -libm::expm1(-seconds / CONTACT_SECONDS);
        for (load, idle) in self.contacts.values_mut() {
            (load.wrench, *idle) = (load.wrench * (1.0 - share), *idle + seconds);
        }
        for load in contacts {
            let known = self.contacts.get(&load.source).map(|it| &it.0);
            let average = Load { wrench: load.wrench * share, ..load }.plus(known);
            self.contacts.insert(average.source, (average, 0.0));
        }
        self.contacts.retain(|_, (_, idle)| *idle <= CONTACT_SECONDS);
    }

    /// Their averages.
    pub fn contacts(&self) -> Vec<Load> {
        self.contacts.values().map(|it| it.0.clone()).collect()
    }

    /// Takes the impulses of an impact, and gives those of the whole blow so far. A blow through
    /// loose shards arrives as many small impacts at one instant.
    pub fn add_blow(&mut self, time: f64, impulses: impl Iterator<Item = Load>) -> Vec<Load> {
        if self.blow_ends.take_if(|end| time > *end).is_some() {
            self.blow.clear();
        }
        for load in impulses {
            let known = self.blow.get(&load.source);
            self.blow.insert(load.source, load.plus(known));
        }
        self.blow.values().cloned().collect()
    }
}
