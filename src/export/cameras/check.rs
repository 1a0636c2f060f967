//! What stands in the way of images and labels. Writers share these checks.

use std::collections::BTreeMap;
use std::io;

use crate::animated::{AnimatedScene, MAX_IDS, SceneSummary};
use crate::diag::{Diagnostic, Findings, Span, listed, suggestion};
use crate::format::Format;
use crate::render::{self, AnimatedCamera, RenderScene};

pub const CLASH_HINT: &str = "list every label under `classes`, which numbers them from 1";

/// That there is a camera and a frame to make these formats from.
pub fn cameras_and_frames(formats: &[Format], summary: &SceneSummary, findings: &mut Findings) {
    if summary.cameras.is_empty() {
        let names = listed(formats.iter().map(|format| format.name()));
        let text = format!("the scene has no camera to make {names}");
        let hint = "add `camera: {type: camera, look_at: [0, 0, 0], transform_operators: [translate: \
                    [4, -6, 3]]}`, or `parent_config: studio`";
        findings.push(Diagnostic::error(Span::Nowhere, text).hint(hint));
    }
    let (chosen, frames) = (&summary.imaging.render.frames, summary.clock.frames);
    if chosen.among(frames).is_empty() {
        let text = format!("none of these frames is in the clip, whose last is {}", frames - 1);
        findings.push(
            Diagnostic::error(chosen.origin, text).hint("frames count from 0; `last` is the last"),
        );
    }
}

pub fn instance_ids(summary: &SceneSummary, findings: &mut Findings) {
    if let Some(first_without) = summary.instances.get(MAX_IDS) {
        let count = summary.instances.len();
        let text = format!("the scene has {count} things, and instance ids end at {MAX_IDS}");
        let error = Diagnostic::error(first_without.span, text);
        findings.push(error.hint("lower `count`; a particle system is one thing, however large"));
    }
}

pub fn anything_tracked(summary: &SceneSummary, findings: &mut Findings) {
    if summary.tracked().next().is_none() {
        let note = Diagnostic::note(Span::Nowhere, "nothing is tracked, so the labels are empty");
        findings.push(note.hint("give `tracked: true` to what is to be labelled"));
    }
}

pub fn class_ids(summary: &SceneSummary, findings: &mut Findings) {
    let mut labels = BTreeMap::new();
    for instance in summary.tracked() {
        let (label, span) = (instance.label, instance.span);
        let first = *labels.entry(instance.class).or_insert(label);
        let error = match &summary.imaging.labelling.classes {
            Some(classes) if instance.class == 0 => {
                Diagnostic::error(span, format!("the label `{label}` is not in `classes`"))
                    .related(classes.origin.span, "they are listed here")
                    .hint(suggestion(label, classes.iter().map(|class| &**class)))
                    .hint("add it to the list, or write `tracked: false`")
            }
            None if first != label => {
                Diagnostic::error(span, clash([first, label], instance.class)).hint(CLASH_HINT)
            }
            Some(_) | None => continue,
        };
        findings.push(error.by_chance());
    }
}

pub fn clash([first, second]: [&str; 2], id: u16) -> String {
    format!("the labels `{first}` and `{second}` both have the class id {id}")
}

/// Decodes the images that a picture needs, and warns of those that cannot be.
pub fn images(summary: &SceneSummary, findings: &mut Findings) {
    let surfaces = summary.instances.iter().flat_map(|instance| {
        let materials = summary.materials_of(instance).into_iter();
        let textures = materials.flat_map(|material| {
            material.textures.iter().map(move |(&slot, it)| (material, slot, &it.image))
        });
        textures.filter(|(_, slot, _)| slot.is_rendered()).map(|(material, slot, image)| {
            (
                instance.name,
                instance.span,
                image.mipmap(slot.color_space(), material.is_cut_out_by(slot)).err(),
            )
        })
    });
    let skies = summary.skies().map(|(name, span, image)| (name, span, image.environment().err()));
    for (name, span, failure) in surfaces.chain(skies) {
        if let Some(why) = failure {
            let warning =
                Diagnostic::warning(span, format!("an image of `{name}` is not drawn: {why}"));
            findings.push(warning.hint("save it again, or at a smaller size"));
        }
    }
}

/// Warns of each camera that sees nothing in any of `frames`.
pub fn views(
    animated: &AnimatedScene,
    cameras: &[AnimatedCamera],
    frames: &[usize],
    findings: &mut Findings,
) -> io::Result<()> {
    if frames.is_empty() {
        let last = animated.clock.frames - 1;
        let text = format!("the clip ended at frame {last}, before any that gets images");
        let warning = Diagnostic::warning(animated.summary.imaging.render.frames.origin, text);
        findings.push(warning.hint("`last` is the last frame, whenever the clip ends").by_chance());
        return Ok(());
    }
    let scene = RenderScene::new(animated)?;
    for camera in cameras {
        if !render::is_anything_seen(&scene, camera, frames)? {
            let hint = "aim it with `look_at`, and check `near_clip` and `far_clip`; with no turn it \
                        looks down the scene's -Z";
            let warning =
                Diagnostic::warning(camera.span, format!("`{}` sees nothing", camera.name));
            findings.push(warning.hint(hint).by_chance());
        }
    }
    Ok(())
}

/// For a format whose cameras are pinholes.
pub fn no_distortion(format: Format, summary: &SceneSummary, findings: &mut Findings) {
    for camera in summary.cameras.iter().filter(|camera| camera.optics.distortion.is_some()) {
        let text = format!("`{format}` has no place for the distortion of `{}`", camera.name);
        let hint =
            "its images are distorted all the same; read the coefficients from `camera.json`";
        findings.push(Diagnostic::warning(camera.span, text).hint(hint));
    }
}
