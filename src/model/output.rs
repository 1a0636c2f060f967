//! How a variant is drawn and written. None of it changes how anything moves.

use std::sync::Arc;

use super::{Imaging, imaging};
use crate::diag::{Findings, Origin};
use crate::random::VariantKey;
use crate::scene::{Gltf, Overlays, Scene};

#[derive(Clone)]
pub struct OutputSettings {
    pub overlays: Overlays,
    pub imaging: Imaging,
    pub gltf: Gltf,
    pub split: Option<Arc<str>>,
    /// The most bytes of memory that the variant may take while it is written.
    pub max_memory: u64,
    /// Where `simulation_time` is written, or else the scene, for the error of taking more.
    pub length_origin: Origin,
}

impl OutputSettings {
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
            split: scene.split(key.index),
            max_memory,
            length_origin: if time.is_default() { scene.span.into() } else { time },
        }
    }
}
