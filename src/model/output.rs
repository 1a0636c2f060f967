//! How a variant is drawn and written. None of it changes how anything moves.

use std::collections::HashSet;
use std::sync::Arc;

use super::names::{Item, Names};
use super::{Imaging, Model, imaging};
use crate::diag::{Diagnostic, Findings, Origin};
use crate::random::VariantKey;
use crate::scene::{Gltf, Mutable, Overlays, Scene};

#[derive(Clone)]
pub struct OutputSettings {
    pub overlays: Overlays,
    pub imaging: Imaging,
    pub gltf: Gltf,
    /// The names of the nodes that are exported. `None` is all of them.
    pub exported: Option<HashSet<Arc<str>>>,
    pub split: Option<Arc<str>>,
    /// The most bytes of memory that the variant may take while it is written.
    pub max_memory: u64,
    /// Where `simulation_time` is written, or else the scene, for the error of taking more.
    pub length_origin: Origin,
}

/// What `export_only` names, with the groups that those are in and the nodes under them.
pub(super) fn exported(
    scene: &Scene,
    model: &Model,
    names: &Names,
    findings: &mut Findings,
) -> Option<HashSet<Arc<str>>> {
    let mut all = HashSet::new();
    for name in scene.settings.export_only.as_ref()?.iter().filter(|name| !names.is_removed(name)) {
        for (named, item) in names.find(name, findings).into_iter().flatten() {
            match (item, &named.mutable) {
                (Item::Bodies(range), _) => all.extend(
                    model.bodies[range]
                        .iter()
                        .flat_map(|body| body.parent.iter().chain([&body.name]).cloned()),
                ),
                (Item::SoftBody(at), _) => _ = all.insert(model.soft_bodies[at].name.clone()),
                (Item::Particles(_), _)
                | (_, Mutable::Camera(_) | Mutable::Light(_) | Mutable::Water(_)) => {
                    _ = all.insert(named.name.clone())
                }
                (Item::Other, _) => {
                    let error = Diagnostic::error(
                        name.origin,
                        format!("`{}` has nothing to export", named.name),
                    );
                    findings.push(error.hint("name bodies, particles, cameras and lights"));
                }
            }
        }
    }
    // A parent comes before its children.
    let bodies = model.bodies.iter().map(|body| (&body.name, body.mount));
    for (name, mount) in
        bodies.chain(model.cameras_and_lights.iter().map(|it| (&it.name, it.mount)))
    {
        if mount.parent.is_some_and(|parent| all.contains(&model.bodies[parent].name)) {
            all.insert(name.clone());
        }
    }
    Some(all)
}

impl OutputSettings {
    pub fn exports(&self, name: &str) -> bool {
        self.exported.as_ref().is_none_or(|names| names.contains(name))
    }

    pub(super) fn new(
        scene: &Scene,
        key: VariantKey,
        max_memory: u64,
        findings: &mut Findings,
    ) -> OutputSettings {
        let time = scene.settings.simulation_time.origin;
        OutputSettings {
            overlays: scene.settings.overlays.clone(),
            imaging: imaging::compile(scene, key, findings),
            gltf: scene.settings.gltf.clone(),
            exported: None,
            split: scene.split(key.index),
            max_memory,
            length_origin: if time.is_default() { scene.span.into() } else { time },
        }
    }
}
