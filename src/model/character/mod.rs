//! Characters: meshes that follow the animation in their file.
//!
//! A character is one of the model's soft bodies, with every particle pinned to where that
//! animation has it. So it is recorded, drawn and met as cloth is, and nothing moves it.

mod clips;
mod motion;
mod vertices;

use std::sync::Arc;

pub(super) use clips::playback;
pub use motion::Character;

use super::clock::MAX_STEPS;
use super::files::{WrittenPath, asset_map};
use super::material::WrittenLook;
use super::{Cloth, Contact, Context, Motion, SoftBody, SoftLayout, Tags, UsedFiles, body, event};
use crate::asset::imported::{MeshInstance, Playback};
use crate::asset::{FlattenedScene, referenced_instances};
use crate::diag::{Diagnostic, Findings};
use crate::material::Material;
use crate::math::{Mat3, Mat4, Vec3, split};
use crate::mesh::Lattice;
use crate::scene::{self, CharacterSkin, Named, Track};
use motion::Timing;
use vertices::Vertices;

/// What a character is built from.
pub(super) struct CharacterSource<'a> {
    pub named: &'a Named,
    pub skin: &'a CharacterSkin,
    pub path: &'a WrittenPath,
    pub playback: Playback,
    pub instances: Vec<&'a MeshInstance>,
    /// From the file's coordinates to the character's own frame, given its rest pose.
    pub map: &'a dyn Fn(&FlattenedScene) -> Mat4,
    pub motion: Motion,
    pub timing: Timing,
}

pub(super) fn compile(
    named: &Named,
    keys: &scene::Character,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<SoftBody> {
    let file = context.files.stage(&keys.path).map_err(|error| findings.push(*error)).ok()?;
    let (instances, outside) = referenced_instances(&file);
    let omissions = Vec::from_iter(file.omissions_of_shapes().chain(outside));
    used.add_asset(&keys.path, file.digest, &omissions, findings);
    let playback = playback(&file, &keys.clip, &keys.path, findings)?;
    if playback.range().is_none() {
        let text =
            format!("`{}` has no animation, so `{}` keeps its pose", keys.path.value, named.name);
        findings.push(
            Diagnostic::warning(keys.path.origin, text).hint("export it again with its animation"),
        );
    }
    // A glTF's times are those of the shot that it was exported from. A stage's count from its own start.
    let first =
        playback.range().filter(|_| file.hierarchy.is_some()).map_or(0.0, |[first, _]| first);
    let (units, dialect) = (&context.scene.units, context.scene.dialect);
    let source = CharacterSource {
        named,
        skin: &keys.skin,
        path: &keys.path,
        playback,
        instances,
        map: &|rest| asset_map(rest, keys.fit, units, dialect).to_homogeneous(),
        motion: super::motion::compile(
            &keys.placing,
            &keys.animation.operators.0,
            &context.clock,
            findings,
        ),
        timing: Timing { speed: keys.speed, start: first + keys.start, repeats: keys.repeat },
    };
    build(source, context, used, findings)
}

impl CharacterSource<'_> {
    /// That of a stage's character, which plays once as the stage has it.
    pub const AS_AUTHORED: Timing = Timing { speed: 1.0, start: 0.0, repeats: Some(false) };
}

pub(super) fn build(
    source: CharacterSource,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<SoftBody> {
    let CharacterSource { named, skin, path, playback, instances, map, motion, timing } = source;
    let steps = (skin.ease_in * context.clock.steps_per_second()).ceil();
    if steps > MAX_STEPS {
        let text = format!("easing in takes {steps} steps, and the limit is {MAX_STEPS}");
        let error = Diagnostic::error(named.place_of(&["ease_in"]), text);
        return findings.fail(error.hint("shorten `ease_in`, or lower `steps_per_second`"));
    }
    let file = playback.scene.clone();
    let rest =
        FlattenedScene::of(&file, &instances, &file.rest_pose(), context.scene.units.up_axis);
    let unusable = |why: String| {
        let error =
            Diagnostic::error(path.origin, format!("`{}` cannot be used: {why}", named.name));
        findings.push(error.hint("mend its mesh"));
    };
    let rest = Arc::new(rest.map_err(unusable).ok()?);
    if rest.mesh.surfaces.iter().any(|surface| !surface.colors.is_empty()) {
        let text = format!("the vertex colours of `{}` are left out", named.name);
        findings.push(Diagnostic::warning(path.origin, text).hint("bake them to a texture"));
    }
    let (start, map) = (motion.at(context.clock.step_time(0)), map(&rest));
    body::check_position(named, &start, findings)?;
    let (vertices, mut surface) = Vertices::weld(&file, &instances, &rest);
    let (linear, offset) = split(&(Mat4::new_nonuniform_scaling(&start.scale) * map));
    surface.transform(&linear);
    surface.positions.iter_mut().for_each(|position| *position += offset);
    if surface.open_edges() == 0 {
        surface.orient();
    }
    let lattice = Lattice { surface, ..Lattice::default() };
    let layout = SoftLayout::of_character(named, lattice, start.scale, rest.clone());
    let layout = layout.map_err(|error| findings.push(*error)).ok()?;
    let character =
        Character::new(playback, vertices, (map, motion), timing, skin.ease_in, context);
    let properties = skin.as_soft_body();
    Some(SoftBody {
        name: named.name.clone(),
        span: named.span,
        pose: start.pose,
        velocity: Vec3::zeros(),
        angular_velocity: Vec3::zeros(),
        mass: *properties.mass,
        cloth: Some(Cloth::new(&properties.fabric, &layout, *properties.mass)),
        character: Some(Arc::new(character)),
        pins: Track::constant((0..layout.particles() as u32).collect()),
        motion: None,
        attachments: Vec::new(),
        contact: Contact {
            friction: skin.friction,
            rolling_friction: 0.0,
            spinning_friction: 0.0,
            restitution: skin.restitution,
            layers: skin.layers.bits(),
        },
        materials: materials(named, skin, (&rest, &linear), context, used, findings),
        forces: context.formulas().force_field(&named.name, &[], [&None; 3]),
        events: event::compile(&named.name, &[], context, findings),
        tags: Tags::of_file(&skin.labels, path),
        spawn: None,
        layout,
        properties,
    })
}

fn materials(
    named: &Named,
    skin: &CharacterSkin,
    (rest, map): (&FlattenedScene, &Mat3),
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Vec<Material> {
    let look = WrittenLook::load(named, &skin.look, context, used, findings);
    let placed = |material: &Option<Material>| Some(material.clone()?.transformed(map));
    let thickness = (map * rest.mesh.welded.bounds().size()).abs().min();
    look.over(&Vec::from_iter(rest.materials.iter().map(placed)), thickness, used, findings)
}
