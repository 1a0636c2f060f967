//! A variant's twins: the same draws and placements, with some values changed.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use indexmap::IndexMap;

use super::record::record;
use super::{Clip, Prepared, SceneFile};
use crate::diag::{Diagnostic, Diagnostics, listed, suggestion};
use crate::format::Format;
use crate::model::EarlierPlacement;
use crate::recording::{self, Recording};
use crate::scene::{self, PlacedPose};
use crate::yaml::{Entry, Node};

/// Besides those of a shape, the keys that decide how much room something takes, and where.
const ROOM_KEYS: [&str; 9] = [
    "transform_operators",
    "placement",
    "physics",
    "kind",
    "mesh",
    "cells",
    "half_extents",
    "a",
    "b",
];

pub(crate) struct Twin {
    pub name: Arc<str>,
    /// Its paths and their values.
    pub changes: Node,
    pub prepared: Prepared,
    /// The paths of the draws and placements that are not those of the original, though no change names them.
    pub not_kept: Vec<String>,
    /// `None` until it is simulated, or if that failed.
    pub recording: Option<Recording>,
}

impl Twin {
    pub fn departures(
        &self,
        original: &Prepared,
        recording: &Recording,
    ) -> io::Result<IndexMap<String, Option<f64>>> {
        match (&original.model, &self.prepared.model, &self.recording) {
            (Some(theirs), Some(ours), Some(own)) => {
                recording::departures([(theirs, recording), (ours, own)])
            }
            _ => Ok(IndexMap::new()),
        }
    }
}

impl Prepared {
    /// A resolved scene has lost the macros that a change may act through. Each twin has one of its own.
    pub fn twin_entries(&self) -> &[Entry] {
        if self.scene.settings.resolved.is_some() { &[] } else { &self.scene.settings.twins }
    }

    /// Adds what a twin found that the original did not.
    pub fn take_findings_of(&mut self, twin: &Twin) {
        for found in self.findings.clone().absorb(&twin.prepared.findings).iter() {
            self.findings.push(Diagnostic {
                text: format!("in the twin `{}`, {}", twin.name, found.text),
                ..found.clone()
            });
        }
    }
}

impl SceneFile {
    /// Simulates one of a variant's `twins`, as a bake does.
    ///
    /// # Errors
    /// As for [`SceneFile::simulate`], and when the scene has no such twin.
    pub fn simulate_twin(&self, index: u64, name: &str) -> Result<Clip, Diagnostics> {
        self.simulate_until(index, Some(name), &AtomicBool::new(false))
    }

    pub(super) fn twin_clip(
        &self,
        original: &Prepared,
        name: &str,
        stop: &AtomicBool,
    ) -> Result<Clip, Diagnostics> {
        let Some(entry) = original.twin_entries().iter().find(|entry| &*entry.key == name) else {
            let names = original.twin_entries().iter().map(|entry| &*entry.key);
            return Err(Diagnostics::error(
                format!("the scene has no twin `{name}`"),
                suggestion(name, names),
            ));
        };
        let Twin { prepared, recording, .. } =
            self.prepare_twin(original, entry, stop).simulated(stop);
        self.clip_of(prepared, recording)
    }

    pub(crate) fn prepare_twin(
        &self,
        original: &Prepared,
        entry: &Entry,
        stop: &AtomicBool,
    ) -> Twin {
        let mut findings = self.findings.clone();
        let template = self.template.of_twin(entry.node.entries(), &mut findings);
        let is_named = |path: &str| {
            entry.node.entries().iter().any(|change| overlap(&change.key, path, &original.scene))
        };
        let draws = original.resolved.draws.iter().filter(|(path, _)| !is_named(path));
        let kept: HashMap<&str, &Node> = draws.map(|(path, node)| (path.as_str(), node)).collect();
        let sources =
            super::Derivation { template: &template, kept: &kept, original: Some(original) };
        let mut prepared = self.prepare_from(
            sources,
            original.index,
            original.resolved.key.redraws,
            findings,
            stop,
        );

        let drawn_anew =
            prepared.resolved.draws.iter().filter(|(path, node)| {
                kept.get(path.as_str()).is_some_and(|old| !is_same(old, node))
            });
        // The height of what rests on something follows from its size.
        let is_elsewhere = |old: &PlacedPose, new: &PlacedPose| {
            let shifts = original
                .scene
                .units
                .up_axis
                .level()
                .map(|axis| old.translate[axis] - new.translate[axis]);
            let turns = old.orient.iter().zip(new.orient).map(|(old, new)| old - new);
            turns.chain(shifts).any(|gap| gap.abs() > 1e-9)
        };
        let placed_anew = prepared.poses.iter().filter(|(name, pose)| {
            original.poses.get(*name).is_some_and(|old| is_elsewhere(old, pose))
                && !is_named(&format!("{name}/placement"))
        });
        let mut not_kept = Vec::from_iter(drawn_anew.map(|(path, _)| path.clone()));
        not_kept.extend(placed_anew.map(|(name, _)| format!("{name}/placement")));
        not_kept.sort_unstable();
        if !not_kept.is_empty() {
            let text = format!(
                "{} cannot stay as in the original",
                listed(not_kept.iter().map(String::as_str))
            );
            let hint = "leave more room for the change, or pass over the twins whose report has `not_kept`";
            prepared.findings.push(Diagnostic::warning(entry.span, text).hint(hint).by_chance());
        }
        Twin {
            name: entry.key.clone(),
            changes: entry.node.clone(),
            prepared,
            not_kept,
            recording: None,
        }
    }

    /// Adds what is wrong with the twins of a variant, short of simulating them.
    pub(crate) fn check_twins(
        &self,
        original: &mut Prepared,
        formats: Option<&[Format]>,
        stop: &AtomicBool,
    ) {
        if original.model.is_none() {
            return;
        }
        let formats = original.formats(formats);
        for entry in original.twin_entries().to_vec() {
            let mut twin = self.prepare_twin(original, &entry, stop);
            twin.prepared.check_options(Some(&formats), false);
            original.take_findings_of(&twin);
            if !original.make_room_for(&twin, &formats) {
                break;
            }
        }
        original.model.take_if(|_| original.findings.has_errors());
    }
}

impl Twin {
    pub fn simulated(mut self, stop: &AtomicBool) -> Twin {
        let Prepared { model, findings, .. } = &mut self.prepared;
        self.recording = model.as_ref().and_then(|model| record(model, stop, findings));
        self
    }
}

fn is_same(first: &Node, second: &Node) -> bool {
    serde_json::json!(first) == serde_json::json!(second)
}

/// Whether one of a change's path and a draw's lies within the other. A change may name a copy by its group.
fn overlap(change: &str, draw: &str, scene: &scene::Scene) -> bool {
    let [change, draw] = [change, draw]
        .map(|path| path.trim_start_matches('/').split(['/', '~']).collect::<Vec<_>>());
    let is_of_group = || {
        draw[0].rsplit_once('_').is_some_and(|(group, _)| group == change[0])
            && scene.mutables.iter().all(|named| &*named.name != change[0])
    };
    (change[0] == draw[0] || is_of_group())
        && change.iter().zip(&draw).skip(1).all(|(ours, theirs)| ours == theirs)
}

/// What a twin's bodies may keep of the original's placement.
pub(super) fn earlier_placement<'a>(
    original: &'a Prepared,
    twin: &scene::Scene,
) -> EarlierPlacement<'a> {
    let room = |named: &scene::Named| {
        let keys =
            named.keys.entries().iter().filter(|entry| {
                scene::is_shape_key(&entry.key) || ROOM_KEYS.contains(&&*entry.key)
            });
        serde_json::json!(Node::map(keys.cloned(), named.keys.origin))
    };
    let before: HashMap<_, _> =
        original.scene.mutables.iter().map(|named| (&named.name, named)).collect();
    let is_changed =
        |named: &&scene::Named| before.get(&named.name).is_none_or(|old| room(old) != room(named));
    let changed = twin.mutables.iter().filter(is_changed).map(|named| named.name.clone()).collect();
    EarlierPlacement { poses: &original.poses, changed }
}
