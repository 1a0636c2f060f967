//! How a surface meets others.

use crate::scene::{Combine, Settings};

/// The rules that hold for every contact in a scene.
#[derive(Clone, Copy, Debug)]
pub struct ContactSettings {
    pub friction_combine: Combine,
    pub restitution_combine: Combine,
    pub max_depenetration_velocity: f64,
}

impl ContactSettings {
    pub(super) fn new(settings: &Settings) -> ContactSettings {
        let Settings { friction_combine, restitution_combine, max_depenetration_velocity, .. } =
            *settings;
        ContactSettings { friction_combine, restitution_combine, max_depenetration_velocity }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub friction: f64,
    pub rolling_friction: f64,
    pub spinning_friction: f64,
    pub restitution: f64,
    /// The layers that it is on, and those that it meets.
    pub layers: [u32; 2],
}

impl Contact {
    pub fn meets(&self, other: &Contact) -> bool {
        self.layers[0] & other.layers[1] != 0 && other.layers[0] & self.layers[1] != 0
    }
}

/// Two bodies pass through each other if one is in a group that the other avoids.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub groups: Vec<u64>,
    pub avoids: Vec<u64>,
}

impl Filter {
    pub fn allows(&self, other: &Filter) -> bool {
        let avoids = |a: &Filter, b: &Filter| a.avoids.iter().any(|group| b.groups.contains(group));
        !avoids(self, other) && !avoids(other, self)
    }
}
