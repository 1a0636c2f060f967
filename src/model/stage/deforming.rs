//! The meshes of a stage that change their shape: characters, and nodes that are made soft.

use std::sync::Arc;

use super::PlacedStage;
use crate::asset::FlattenedScene;
use crate::asset::imported::{MeshInstance, Playback};
use crate::diag::{Diagnostic, Findings};
use crate::math::Mat4;
use crate::model::character::{self, CharacterSource};
use crate::model::files::WrittenPath;
use crate::model::{Context, Files, Motion, SoftBody, Tags, UsedFiles, soft_geometry};
use crate::property::same_word;
use crate::scene::{self, Mutable, Named};
use crate::yaml::Node;

/// A mesh of a stage, with its overrides as the keys of `named`.
pub(super) struct StageMesh<'a> {
    pub named: &'a Named,
    pub placed: &'a PlacedStage,
    pub path: &'a WrittenPath,
    pub instance: &'a MeshInstance,
    /// From the stage's coordinates to the scene's metres, with any move that overrides give it.
    pub map: Mat4,
    /// How the scene moves what it lies under, from where that starts.
    pub carried: Option<Motion>,
}

/// Whether overrides leave a mesh to follow its animation.
pub(super) fn may_be_character(keys: &Node) -> bool {
    let follows = |physics: &Node| {
        physics.is_none() || physics.text().is_some_and(|word| same_word(word, "kinematic"))
    };
    keys.get("physics").is_none_or(follows)
}

impl StageMesh<'_> {
    fn tags(&self, labels: &scene::Labels, of_file: Tags) -> Tags {
        Tags {
            source: of_file.source,
            ..Tags::new(labels, &self.placed.stage.nodes[self.instance.node].name)
        }
    }

    pub fn character(
        &self,
        playback: &Playback,
        context: Context,
        used: &mut UsedFiles,
        findings: &mut Findings,
    ) -> Option<SoftBody> {
        let StageMesh { named, path, instance, map, .. } = *self;
        let skin =
            scene::read_skin_overrides(&named.keys.without("physics"), context.scene, findings)?;
        let source = CharacterSource {
            named,
            skin: &skin,
            path,
            playback: playback.clone(),
            instances: vec![instance],
            map: &|_| map,
            motion: self.carried.clone().unwrap_or(Motion(Vec::new())),
            timing: CharacterSource::AS_AUTHORED,
        };
        let mut body = character::build(source, context, used, findings)?;
        if named.keys.get("physics").is_some_and(Node::is_none) {
            body.contact.layers = [0; 2];
        }
        Some(SoftBody { tags: self.tags(&skin.labels, body.tags.clone()), ..body })
    }

    /// Its own frame is the scene's. `pose` has the world transform of each of the stage's nodes.
    pub fn soft_body(
        &self,
        pose: &[Mat4],
        context: Context,
        used: &mut UsedFiles,
        findings: &mut Findings,
    ) -> Option<SoftBody> {
        let (stage, units) = (&self.placed.stage, &context.scene.units);
        let to_scene = Mat4::new_scaling(units.meters_per_unit.recip()) * self.map;
        let pose = Vec::from_iter(pose.iter().map(|world| to_scene * world));
        let mesh =
            FlattenedScene::of(stage, &[self.instance], &pose, units.up_axis).map_err(|why| {
                let text = format!("the mesh of `{}` cannot be used: {why}", self.named.name);
                findings.push(Diagnostic::error(self.named.span, text).hint("mend the mesh"));
            });
        let mesh = Arc::new(FlattenedScene { units: None, ..mesh.ok()? });
        let path = Node::new(&*self.path.value, self.path.origin);
        let named = scene::read_soft_overrides(self.named, path, context.scene, findings)?;
        let Mutable::SoftBody(soft) = &named.mutable else { return None };
        let context =
            Context { files: Files { node_mesh: Some(&mesh), ..context.files }, ..context };
        let body = soft_geometry::compile(&named, soft, context, used, findings)?;
        Some(SoftBody { tags: self.tags(&soft.labels, body.tags.clone()), ..body })
    }
}
