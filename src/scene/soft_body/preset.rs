//! Presets: tuned values that lie under a soft body's own keys.

use serde_json::json;

use crate::property::{AsKeyword, keywords, same_word};
use crate::yaml::Node;

keywords! {
    /// A familiar material.
    pub enum Preset {
        Cotton = "cotton",
        Silk = "silk",
        Rubber = "rubber",
        Jelly = "jelly",
        Clay = "clay",
        Balloon = "balloon",
        Rope = "rope",
    }
}

/// The part of a preset that depends on the body's size.
pub struct Proportions {
    /// In kg for each metre of a rope, square metre of a sheet or shell, and cubic metre of a solid.
    pub densities: [f64; 3],
    /// The particle radius, as a share of the spacing.
    pub thickness: f64,
    /// The body's weight on Earth over its cross-section and Young's modulus.
    pub sag: f64,
}

impl Preset {
    const ALL: [Preset; 7] = {
        use Preset::*;
        [Cotton, Silk, Rubber, Jelly, Clay, Balloon, Rope]
    };

    fn keys(self) -> serde_json::Value {
        match self {
            Preset::Cotton => json!({
                "kind": "cloth", "cells": [24, 24, 4], "max_stretch": 0.05, "edge_frequency": 1000,
                "bend_frequency": 10, "pgs_iterations": 0, "friction": 0.7, "roughness": 0.9,
            }),
            Preset::Silk => json!({
                "kind": "cloth", "cells": [24, 24, 4], "max_stretch": 0.05, "edge_frequency": 1000,
                "bend_frequency": 2, "pgs_iterations": 0, "friction": 0.25, "roughness": 0.35,
            }),
            Preset::Rubber => json!({
                "cell_model": "neo_hookean", "poisson_ratio": 0.45, "elastic_damping": 0.1,
                "edge_frequency": 150, "edge_damping": 0.2, "bend_frequency": 30, "friction": 1,
            }),
            Preset::Jelly => json!({
                "cell_model": "neo_hookean", "poisson_ratio": 0.45, "elastic_damping": 0.05,
                "edge_damping": 0.1, "friction": 0.7, "roughness": 0.15,
            }),
            Preset::Clay => json!({
                "cell_model": "corotational", "poisson_ratio": 0.4, "plastic_yield": 0.04,
                "plastic_creep": 100, "edge_plastic_yield": 0.02, "edge_plastic_creep": 100,
                "edge_frequency": 200, "deformation_damping": 5, "friction": 0.9, "roughness": 0.95,
            }),
            Preset::Balloon => json!({
                "kind": "sphere", "subdivisions": 3, "volume_preservation": true, "volume_factor": 1.1,
                "volume_frequency": 200, "edge_frequency": 80, "bend_frequency": 5, "aero": {},
                "friction": 0.8, "roughness": 0.25,
            }),
            Preset::Rope => json!({
                "kind": "rope", "particles": 24, "max_stretch": 0.02, "edge_frequency": 1000,
                "bend_frequency": 3, "linear_damping": 0.2, "friction": 0.7, "roughness": 0.9,
            }),
        }
    }

    pub fn proportions(self) -> Proportions {
        let (densities, thickness, sag) = match self {
            Preset::Cotton => ([0.02, 0.2, 150.0], 0.25, 0.1),
            Preset::Silk => ([0.005, 0.06, 100.0], 0.25, 0.1),
            Preset::Rubber => ([0.1, 1.0, 1100.0], 0.05, 0.02),
            Preset::Jelly => ([0.1, 2.0, 1000.0], 0.05, 0.15),
            Preset::Clay => ([0.2, 5.0, 1700.0], 0.05, 0.02),
            Preset::Balloon => ([0.01, 0.1, 10.0], 0.25, 0.1),
            Preset::Rope => ([0.1, 0.5, 600.0], 0.2, 0.05),
        };
        Proportions { densities, thickness, sag }
    }
}

/// A mutable with the keys of its preset, if it names one, wherever it has none of its own.
pub fn with_preset(mutable: &Node) -> Node {
    let word = mutable.get("preset").and_then(Node::text).unwrap_or("");
    let is_soft = |kind: &str| same_word(kind, "softbody") || same_word(kind, "softbody3d");
    let preset = Preset::ALL.into_iter().find(|preset| same_word(word, preset.word()));
    let Some(preset) =
        preset.filter(|_| mutable.get("type").and_then(Node::text).is_some_and(is_soft))
    else {
        return mutable.clone();
    };
    // What may not stretch could never reach the strain that tears it.
    let tears = [Some(mutable), mutable.get("animation")].into_iter().flatten().any(|keys| {
        ["tear_strain", "tear_force"]
            .iter()
            .filter_map(|key| keys.get(key))
            .any(|limit| limit.number() != Some(0.0))
    });
    let keys = Node::from_json(&preset.keys());
    let added = (keys.entries().iter()).filter(|entry| {
        mutable.get(&entry.key).is_none() && !(tears && &*entry.key == "max_stretch")
    });
    Node::map(mutable.entries().iter().chain(added).cloned(), mutable.origin)
}
