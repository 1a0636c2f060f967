//! A resolved variant as a scene of its own, which bakes that variant again.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Prepared, SceneFile};
use crate::diag::{Diagnostics, Origin, OriginKind};
use crate::paths;
use crate::scene::Poses;
use crate::template::RESOLVED_KEY;
use crate::yaml::{self, Entry, Node, Value};

/// Settings about the batch, which one variant of it should not carry.
const BATCH_KEYS: [&str; 4] = ["variants", "num_frames", "output_path", RESOLVED_KEY];

/// The keys of a mutable that name files.
pub const PATH_KEYS: [&str; 6] =
    ["texture_path", "normal_path", "roughness_path", "mesh", "path", "usd_path"];

/// One variant of a scene, with every macro and draw replaced.
#[derive(Clone, Debug)]
pub struct ResolvedScene {
    entries: Node,
    standalone: Node,
    warnings: Diagnostics,
}

impl ResolvedScene {
    pub(super) fn new(file: &SceneFile, prepared: &Prepared, warnings: Diagnostics) -> Self {
        let entries = with_poses(&prepared.resolved.entries, &prepared.poses).without(RESOLVED_KEY);
        // Nothing is known of where these will be kept, so no relative path would hold.
        let standalone = file.standalone(prepared, &absolute);
        let [entries, standalone] = [entries, standalone].map(|node| file.with_full_draws(&node));
        ResolvedScene { entries, standalone, warnings }
    }

    /// A scene file that bakes this one variant, from any folder.
    pub fn to_yaml(&self) -> String {
        yaml::to_yaml(&self.standalone)
    }

    /// One object whose keys are the entries, variables included.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.entries).expect("every node has a JSON form")
    }

    /// What would stop it from baking, or is worth knowing.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

impl SceneFile {
    /// A variant's `resolved.yaml`, whose paths start at the scene's folder.
    pub(crate) fn resolved_yaml(&self, prepared: &Prepared) -> String {
        yaml::to_yaml(&self.standalone(prepared, &|path| paths::relative(&self.folder, path)))
    }

    /// `spell` writes each path that the scene gives as a relative one.
    fn standalone(&self, prepared: &Prepared, spell: &dyn Fn(&Path) -> String) -> Node {
        let Prepared { resolved, poses, .. } = prepared;
        let posed = with_poses(&resolved.entries, poses);
        let kept = posed.entries().iter().filter(|entry| {
            let is_setting = BATCH_KEYS.contains(&&*entry.key) && entry.node.get("type").is_none();
            !is_setting
        });
        let mut entries: Vec<Entry> = kept.map(|entry| self.with_paths(entry, spell)).collect();
        let mut marker = serde_json::json!({ "variant": resolved.key.index, "variables": self.variables(&entries) });
        if resolved.key.redraws > 0 {
            marker["redraws"] = resolved.key.redraws.into();
        }
        entries.insert(0, Entry::new(RESOLVED_KEY, Node::from_json(&marker)));
        let root =
            Entry::new(self.template.dialect.root_key(), Node::map(entries, Origin::DEFAULT));
        Node::map([root], Origin::DEFAULT)
    }

    /// The keys that count as variables now and must still do so with the macros gone.
    /// Those at the top level start with `/`.
    fn variables(&self, entries: &[Entry]) -> BTreeSet<String> {
        let mentions = &self.template.mentions;
        let is_variable = |copies: &&[Entry]| {
            copies[0].node.get("type").is_none()
                && (self.sources.is_built_in(copies[0].span)
                    || copies.iter().any(|copy| mentions.at_root(&copy.key)))
        };
        let at_root = entries.chunk_by(|a, b| a.span == b.span).filter(is_variable).flatten();
        at_root.map(|entry| format!("/{}", entry.key)).chain(mentions.inner_names()).collect()
    }

    /// A relative path starts at the file that wrote it, and the resolved scene is another file.
    fn with_paths(&self, entry: &Entry, spell: &dyn Fn(&Path) -> String) -> Entry {
        let mut node = entry.node.clone();
        for key in PATH_KEYS.into_iter().filter(|_| entry.node.get("type").is_some()) {
            let full = node.get(key).filter(|path| !path.is_none()).and_then(|path| {
                // A `mesh` with no extension is the name of a basic shape.
                let text = path.text().filter(|text| {
                    !text.contains("://")
                        && Path::new(text).is_relative()
                        && (key != "mesh" || text.contains('.'))
                })?;
                let file = self.sources.path_from(path.origin.span, text);
                Some(Node::new(&*spell(&file), path.origin))
            });
            node = full.map_or(node.clone(), |full| node.with(key, full));
        }
        Entry { node, ..entry.clone() }
    }

    /// With the absolute path of each file that was drawn from a folder.
    fn with_full_draws(&self, node: &Node) -> Node {
        let drawn = node.text().filter(|_| node.origin.kind == OriginKind::Drawn);
        if let Some(file) = drawn.and_then(|text| self.sources.drawn_file(text)) {
            Node::new(&*absolute(&file), node.origin)
        } else if let Some(items) = node.items() {
            Node::list(items.iter().map(|item| self.with_full_draws(item)), node.origin)
        } else if node.is_map() {
            let entry =
                |entry: &Entry| Entry { node: self.with_full_draws(&entry.node), ..entry.clone() };
            Node::map(node.entries().iter().map(entry), node.origin)
        } else {
            node.clone()
        }
    }
}

fn absolute(path: &Path) -> String {
    let path = Path::new(".").join(path);
    std::path::absolute(&path).unwrap_or(path).to_string_lossy().into_owned()
}

/// The entries as they are shown to the user, with each `placement` replaced by the operators that
/// give its pose.
pub(super) fn with_poses(entries: &Node, poses: &Poses) -> Node {
    if poses.is_empty() {
        return entries.clone();
    }
    let posed = |entry: &Entry| {
        let (pose, placement) = (poses.get(&entry.key)?, entry.node.entry("placement")?);
        let origin = Origin::with_kind(placement.span, OriginKind::Drawn);
        let operators = [("translate", pose.translate.as_slice()), ("orient", &pose.orient)].map(
            |(name, parts)| {
                Node::map([Entry::new(name, Node::reals(parts.iter().copied(), origin))], origin)
            },
        );
        let written = entry.node.get("transform_operators").and_then(Node::items).unwrap_or(&[]);
        let operators = Value::List(operators.iter().chain(written).cloned().collect());
        Some(
            entry
                .node
                .without("placement")
                .with("transform_operators", Node::new(operators, origin)),
        )
    };
    let place = |entry: &Entry| Entry {
        node: posed(entry).unwrap_or_else(|| entry.node.clone()),
        ..entry.clone()
    };
    Node::map(entries.entries().iter().map(place), entries.origin)
}
