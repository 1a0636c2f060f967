//! What `bones` costs, what it cannot do, and how well it did.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::animated::{AnimatedScene, Content, GeometrySummary, Instance, SceneSummary};
use crate::diag::{Diagnostic, Findings};

/// How closely a skinned mesh follows its body.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SkinFit {
    pub bones: u64,
    /// The farthest that any vertex plays from its place in any frame, in metres.
    pub max_error: f64,
}

/// By the names of the bodies.
pub type SkinFits = IndexMap<String, SkinFit>;

/// A position, a normal, image coordinates, four joints with their weights, and two triangles.
const VERTEX_BYTES: u64 = 76;
/// A translation, a rotation, a scale and a time.
const KEY_BYTES: u64 = 44;
/// A node, an inverse bind matrix, and the JSON of three channels.
const BONE_BYTES: u64 = 1400;
/// Positions and normals as they are read and as they are fitted, with an emphasis and an error.
const SAMPLE_MEMORY: u64 = 64;
/// A transform and its map, as they are now and at their best, and the keys.
const KEY_MEMORY: u64 = 320;

fn bones_and_vertices(summary: &SceneSummary, instance: &Instance) -> Option<[u64; 2]> {
    let GeometrySummary::DeformedMesh { vertices, .. } = instance.geometry else { return None };
    Some([summary.gltf.bones?.value.min(vertices as u64), vertices as u64])
}

/// The most bytes that a body takes, if it is sure to be skinned, or else `unskinned`.
pub(super) fn size(summary: &SceneSummary, instance: &Instance, unskinned: u64) -> u64 {
    let Some([bones, vertices]) = bones_and_vertices(summary, instance) else { return unskinned };
    let bone = BONE_BYTES + KEY_BYTES * summary.clock.frames as u64;
    let skinned = 2000 + VERTEX_BYTES * vertices + bone * bones;
    if summary.may_tear(instance) { skinned.max(unskinned) } else { skinned }
}

/// What fitting takes. Bodies are fitted one at a time.
pub(super) fn memory(summary: &SceneSummary) -> u64 {
    let all = summary.instances.iter().filter_map(|it| bones_and_vertices(summary, it));
    let frames = summary.clock.frames.next_multiple_of(8) as u64;
    let each = |[bones, vertices]: [u64; 2]| {
        frames * (SAMPLE_MEMORY * vertices + KEY_MEMORY * bones) + 600 * vertices
    };
    all.map(each).max().unwrap_or(0)
}

pub(super) fn check(summary: &SceneSummary, findings: &mut Findings) {
    let is_skinned = |it: &Instance| it.is_exported && bones_and_vertices(summary, it).is_some();
    if let Some(bones) = summary.gltf.bones.filter(|_| !summary.instances.iter().any(is_skinned)) {
        let text = "`bones` does nothing, since nothing that is exported deforms";
        findings.push(Diagnostic::note(bones.origin, text).hint("rigid bodies need no bones"));
    }
}

pub(in crate::export) fn check_tears(scene: &AnimatedScene, findings: &mut Findings) {
    let Some(bones) = scene.summary.gltf.bones else { return };
    for node in &scene.nodes {
        if matches!(&node.content, Content::DeformedMesh(mesh) if super::skinned_mesh::tears(mesh))
        {
            let text = format!("`{}` tears, so it gets morph targets and no bones", node.name);
            let hint =
                "bones would open its cracks before it tears; `vat` is another way to play it";
            findings.push(Diagnostic::warning(bones.origin, text).hint(hint).by_chance());
        }
    }
}

/// A note for each body that has fewer bones than were asked for.
pub fn spare_bones(summary: &SceneSummary, fits: &SkinFits) -> Findings {
    let note = |(name, fit): (&String, &SkinFit)| {
        let asked = summary.gltf.bones.filter(|asked| asked.value > fit.bones)?;
        let text = format!("`{name}` gets {} of the {} bones", fit.bones, asked.value);
        Some(
            Diagnostic::note(asked.origin, text)
                .hint("the others would move no vertex")
                .by_chance(),
        )
    };
    fits.iter().filter_map(note).collect()
}
