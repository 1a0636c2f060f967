//! What stands in the way of images and labels, and what they cost.

use std::collections::BTreeMap;
use std::io;

use crate::asset::Image;
use crate::diag::{Diagnostic, Findings, Span, listed, suggestion};
use crate::format::Format;
use crate::model::{Device, MOST_IDS, Model, Optics};
use crate::recording::Recording;
use crate::render::{self, Camera, RenderScene};

/// A pixel's hit, and the largest layer that is made from it.
const PIXEL_BYTES: u64 = 40;
/// A point in a frame: in space, in the image, and its flag.
const TRACK_BYTES: u64 = 41;

fn optics(model: &Model) -> impl Iterator<Item = &Optics> {
    model.cameras_and_lights.iter().filter_map(|mounted| match &mounted.device {
        Device::Camera(optics) => Some(optics),
        Device::Light(_) => None,
    })
}

fn sky(device: &Device) -> Option<&Image> {
    let Device::Light(lamp) = device else { return None };
    lamp.sky.as_ref()?.image.as_ref()
}

fn pixels(optics: &Optics) -> u64 {
    (optics.size[0] * optics.size[1]) as u64
}

/// About how many bytes all cameras write for one format.
pub fn size(format: Format, model: &Model) -> u64 {
    let frames = model.imaging.render.frames.among(model.clock.frames).len() as u64;
    let things = render::things(model).iter().filter(|own| own.tags.tracked).count() as u64;
    let each = |optics: &Optics| match format {
        Format::Rgb => frames * pixels(optics),
        Format::Depth => frames * pixels(optics) * 4,
        Format::Normal => frames * pixels(optics) * 12,
        Format::Flow => frames * pixels(optics) * 8,
        Format::Instance | Format::Semantic => frames * pixels(optics) / 20,
        Format::Tracks => {
            model.clock.frames as u64 * model.imaging.render.track_points * TRACK_BYTES
        }
        Format::Kitti => frames * things * 100,
        _ => frames * things * 500,
    };
    optics(model).map(each).sum()
}

/// About how many bytes of memory rendering takes. Cameras take turns.
pub fn memory(formats: &[Format], model: &Model) -> u64 {
    let tracks = model.clock.frames as u64 * model.imaging.render.track_points * TRACK_BYTES;
    let tracks = if formats.contains(&Format::Tracks) { 2 * tracks } else { 0 };
    let frame = optics(model).map(pixels).max().unwrap_or(0) * PIXEL_BYTES;
    let skies = model.cameras_and_lights.iter().filter_map(|mounted| sky(&mounted.device));
    let images = model.textures.iter().chain(skies).filter(|_| formats.contains(&Format::Rgb));
    let images: u64 = images.map(Image::memory).sum();
    if formats.iter().any(|format| format.needs_camera()) { frame.max(tracks) + images } else { 0 }
}

/// Before anything is simulated.
pub fn check(formats: &[Format], model: &Model, findings: &mut Findings) {
    let asked: Vec<&str> =
        formats.iter().filter(|own| own.needs_camera()).map(|own| own.name()).collect();
    if asked.is_empty() {
        return;
    }
    if optics(model).next().is_none() {
        let text = format!("the scene has no camera to make {}", listed(asked));
        let hint = "add `camera: {type: camera, look_at: [0, 0, 0], transform_operators: [translate: \
                    [4, -6, 3]]}`, or `parent_config: studio`";
        findings.push(Diagnostic::error(Span::Nowhere, text).hint(hint));
    }
    let frames = &model.imaging.render.frames;
    if frames.among(model.clock.frames).is_empty() {
        let text = format!(
            "none of these frames is in the clip, whose last is {}",
            model.clock.frames - 1
        );
        findings.push(
            Diagnostic::error(frames.origin, text).hint("frames count from 0; `last` is the last"),
        );
    }
    let has = |any: &[Format]| any.iter().any(|format| formats.contains(format));
    let things = render::things(model);
    if things.len() > MOST_IDS && has(&[Format::Instance, Format::Coco]) {
        let text =
            format!("the scene has {} things, and instance ids end at {MOST_IDS}", things.len());
        let error = Diagnostic::error(things[MOST_IDS].span, text);
        findings.push(error.hint("lower `count`; a particle system is one thing, however large"));
    }
    if has(&[Format::Boxes, Format::Coco, Format::Kitti, Format::Semantic, Format::Tracks])
        && !things.iter().any(|thing| thing.tags.tracked)
    {
        let note = Diagnostic::note(Span::Nowhere, "nothing is tracked, so the labels are empty");
        findings.push(note.hint("give `tracked: true` to what is to be labelled"));
    }
    if has(&[Format::Boxes, Format::Coco, Format::Semantic]) {
        check_classes(model, &things, findings);
    }
    if has(&[Format::Rgb]) {
        check_pictures(model, findings);
    }
}

fn check_classes(model: &Model, things: &[render::Instance], findings: &mut Findings) {
    let mut labels = BTreeMap::new();
    for thing in things.iter().filter(|thing| thing.tags.tracked) {
        let label = &*thing.tags.label;
        let first = *labels.entry(thing.class).or_insert(label);
        let error = match &model.imaging.labelling.classes {
            Some(classes) if thing.class == 0 => {
                Diagnostic::error(thing.span, format!("the label `{label}` is not in `classes`"))
                    .related(classes.origin.span, "they are listed here")
                    .hint(suggestion(label, classes.iter().map(|class| &**class)))
                    .hint("add it to the list, or write `tracked: false`")
            }
            None if first != label => {
                Diagnostic::error(thing.span, clash([first, label], thing.class)).hint(CLASH_HINT)
            }
            _ => continue,
        };
        findings.push(error.by_chance());
    }
}

pub const CLASH_HINT: &str = "list every label under `classes`, which numbers them from 1";

pub fn clash([first, second]: [&str; 2], id: u16) -> String {
    format!("the labels `{first}` and `{second}` both have the class id {id}")
}

/// Decodes the images that a picture needs, and warns of those that cannot be.
pub fn check_pictures(model: &Model, findings: &mut Findings) {
    let rigid = model.bodies.iter().flat_map(|body| {
        body.parts.iter().flat_map(|part| &part.materials).map(|own| (&body.name, body.span, own))
    });
    let soft = model
        .soft_bodies
        .iter()
        .flat_map(|soft| soft.materials.iter().map(|own| (&soft.name, soft.span, own)));
    let particles = model.particles.iter().map(|own| (&own.name, own.span, &own.material));
    let surfaces = rigid.chain(soft).chain(particles).flat_map(|(name, span, material)| {
        let slots = material.textures.into_iter().enumerate();
        slots.filter_map(move |(slot, at)| Some((name, span, &model.textures[at?], slot == 0)))
    });
    let skies = model
        .cameras_and_lights
        .iter()
        .filter_map(|mounted| Some((&mounted.name, mounted.span, sky(&mounted.device)?, true)));
    for (name, span, image, holds_colors) in surfaces.chain(skies) {
        if let Err(why) = image.texture(holds_colors) {
            let warning =
                Diagnostic::warning(span, format!("an image of `{name}` is not drawn: {why}"));
            findings.push(warning.hint("save it again, or at a smaller size"));
        }
    }
}

/// Warns of each camera that sees nothing in any of `frames`.
pub fn check_views(
    model: &Model,
    recording: &Recording,
    cameras: &[Camera],
    frames: &[usize],
    findings: &mut Findings,
) -> io::Result<()> {
    if frames.is_empty() {
        let text = format!(
            "the clip ended at frame {}, before any that gets images",
            recording.frames - 1
        );
        let warning = Diagnostic::warning(model.imaging.render.frames.origin, text);
        findings.push(warning.hint("`last` is the last frame, whenever the clip ends").by_chance());
        return Ok(());
    }
    let set = RenderScene::new(model, recording)?;
    for camera in cameras {
        if !render::is_anything_seen(&set, camera, frames)? {
            let hint = "aim it with `look_at`, and check `near_clip` and `far_clip`; with no turn it \
                        looks down the scene's -Z";
            let warning =
                Diagnostic::warning(camera.span, format!("`{}` sees nothing", camera.name));
            findings.push(warning.hint(hint).by_chance());
        }
    }
    Ok(())
}
