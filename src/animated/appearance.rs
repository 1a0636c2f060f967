//! What events and lifetimes make of how a node looks: its colour in each frame, or its absence.

use std::collections::HashMap;
use std::ops::Range;

use super::Material;
use crate::math::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Appearance {
    /// In the colours that it was given.
    Original,
    Recolored(Vec3),
    Hidden,
}

/// A node's appearance through time. Each point of a point set has its own, and all else counts as point 0.
#[derive(Clone, Debug)]
pub struct AppearanceTrack {
    lifetime: Range<usize>,
    /// For each frame, whether a stage has it visible. Empty if it always does.
    pub(super) is_visible: Vec<bool>,
    /// For each point that ever changes, the frames in which it does, in order.
    keys: HashMap<usize, Vec<(usize, Appearance)>>,
}

impl AppearanceTrack {
    pub(super) fn new(lifetime: Range<usize>) -> AppearanceTrack {
        AppearanceTrack { lifetime, is_visible: Vec::new(), keys: HashMap::new() }
    }

    pub(super) fn key(&mut self, point: usize, frame: usize, appearance: Appearance) {
        self.keys.entry(point).or_default().push((frame, appearance));
    }

    /// What an event has hidden stays so.
    pub fn at(&self, point: usize, frame: usize) -> Appearance {
        let is_shown = self.lifetime.contains(&frame) && self.is_visible.get(frame) != Some(&false);
        let first = if is_shown { Appearance::Original } else { Appearance::Hidden };
        let past = self.keys.get(&point).into_iter().flatten().filter(|(since, _)| *since <= frame);
        past.fold(first, |old, &(_, new)| if old == Appearance::Hidden { old } else { new })
    }

    pub fn by_frame(&self, point: usize, frames: usize) -> Vec<Appearance> {
        (0..frames).map(|frame| self.at(point, frame)).collect()
    }
}

/// Those that show anything, each once, in order.
pub fn distinct_visible<'a>(all: impl IntoIterator<Item = &'a Appearance>) -> Vec<Appearance> {
    let mut distinct = Vec::new();
    for appearance in all {
        if *appearance != Appearance::Hidden && !distinct.contains(appearance) {
            distinct.push(*appearance);
        }
    }
    distinct
}

impl Appearance {
    /// The base colour that a material has in it.
    pub fn color(self, material: &Material) -> Vec3 {
        match self {
            Appearance::Recolored(color) => color,
            Appearance::Original | Appearance::Hidden => material.color,
        }
    }

    pub fn apply(self, material: &Material) -> Material {
        Material { color: self.color(material), ..material.clone() }
    }
}
