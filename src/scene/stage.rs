//! `type: stage`.

use super::character::{CharacterSkin, Clip};
use super::{BodyProperties, Mutable, Named, Physics, Placing, Scene, soft_geometry};
use crate::diag::Findings;
use crate::property::{
    Anything, Dictionary, Fields, Group, Located, NonNegative, OneOrMany, Reader, Text, properties,
};
use crate::yaml::{Entry, Node};

properties! {
    /// A USD stage with its UsdPhysics, or a glTF scene. Its bodies are named after their prims or
    /// nodes, and other keys can refer to them by name or by path.
    pub struct Stage with (placing: Placing) {
        /// A `usd`, `usda`, `usdc`, `usdz`, `gltf` or `glb` file. Its unit and up axis are converted.
        path | usd_path: Located<Text>;
        /// Geometry keys that override the stage's values, such as `mass`, `friction`, `color`,
        /// `physics` or `transform_operators`. List them under a body's name or path, or under a
        /// pattern such as `Brick*`.
        overrides: Dictionary<Anything> = {};
        /// The animation of a glTF file to play, by its name or its index from 0, or a list to play
        /// together. By default the first, with any others that move different nodes.
        #[since = 2]
        clip: OneOrMany<Located<Clip>> = [];
        /// Multiplies the intensities of a glTF file's lights.
        #[since = 2]
        light_scale: Located<NonNegative> = 1;
    }
}

fn with_reader<T>(
    scene: &Scene,
    findings: &mut Findings,
    read: impl FnOnce(&mut Reader) -> T,
) -> T {
    let mut reader = Reader::new(findings, scene.dialect, &|_| false);
    reader.use_units(&scene.units);
    reader.is_resolved = true;
    read(&mut reader)
}

fn read_all<G: Group>(keys: &Node, reader: &mut Reader) -> Option<G> {
    let mut fields = Fields::new(keys, keys.origin.span);
    let group = G::take(&mut fields, reader);
    fields.finish(G::layout, reader);
    group
}

/// Reads the overrides of one body of a stage. What they leave out has a geometry's default.
pub fn read_overrides(
    keys: &Node,
    scene: &Scene,
    findings: &mut Findings,
) -> Option<BodyProperties> {
    with_reader(scene, findings, |reader| {
        let properties: BodyProperties = read_all(keys, reader)?;
        if let Some(physics) = properties.physics.filter(|physics| **physics == Physics::Softbody) {
            let hint = "export its mesh, and use a geometry with `subtype: mesh`";
            return reader.error(physics.origin, "a body of a USD stage cannot be made soft", hint);
        }
        Some(properties)
    })
}

/// The same for a character.
pub fn read_skin_overrides(
    keys: &Node,
    scene: &Scene,
    findings: &mut Findings,
) -> Option<CharacterSkin> {
    with_reader(scene, findings, |reader| read_all(keys, reader))
}

/// The same for a node that is made soft, whose overrides are the keys of `named`. It becomes a
/// geometry whose mesh is at `path`.
pub fn read_soft_overrides(
    named: &Named,
    path: Node,
    scene: &Scene,
    findings: &mut Findings,
) -> Option<Named> {
    let word = |word: &str| Node::new(word, path.origin);
    let node =
        named.keys.with("type", word("geometry")).with("subtype", word("mesh")).with("path", path);
    let entry = Entry { key: named.name.clone(), span: named.span, node };
    let (soft, geometry, keys) = with_reader(scene, findings, |reader| {
        soft_geometry::read(&entry, Fields::new(&entry.node, entry.span), &scene.settings, reader)
    })?;
    let (mutable, geometry) = (Mutable::SoftBody(soft.into()), Some(geometry.into()));
    Some(Named { mutable, geometry, keys, ..named.clone() })
}
