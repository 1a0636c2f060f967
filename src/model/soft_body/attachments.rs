//! Pins and attachments, with regions and names turned into indices.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{SoftBody, SoftLayout};
use crate::diag::{Diagnostic, Findings, Spanned};
use crate::math::{Bounds, Vec3};
use crate::model::names::{Item, Names};
use crate::model::{Body, Clock, Role};
use crate::property::{AsKeyword, Units};
use crate::scene::{self, Named, Pins, Region, Track};

#[derive(Clone, Debug)]
pub struct Attachment {
    pub target: AttachmentTarget,
    pub particles: Arc<[u32]>,
    /// Only those of `particles` that are this near the target as it begins are tied.
    pub reach: Option<Spanned<f64>>,
    /// The distance from a character's skin to which the particles are drawn.
    pub gap: Option<Spanned<f64>>,
    /// When it holds, in seconds.
    pub time: std::ops::Range<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttachmentTarget {
    Body(usize),
    SoftBody(usize),
}

pub(super) fn pins(
    named: &Named,
    soft: &scene::SoftBody,
    layout: &SoftLayout,
    units: &Units,
    clock: &Clock,
    findings: &mut Findings,
) -> Track<Arc<[u32]>> {
    let written =
        selected_particles(&named.name, layout, &soft.pinned, &soft.pin_region, units, findings);
    let Some(track) = soft.animation.pinned.clone() else { return Track::constant(written) };
    clock.check_track(&track, findings);
    let track = track.map(|pins| match pins {
        Pins::Own => written.clone(),
        Pins::Listed(indices) => {
            selected_particles(&named.name, layout, &indices, &[], units, findings)
        }
    });
    if !written.is_empty() && track.values().all(|pins| pins != written) {
        let at = named.place_of(&["pinned", "pin_region"]);
        let warning =
            Diagnostic::warning(at, "these pins have no effect, since a track replaces them");
        findings.push(warning.hint(
            "a track's first value holds from the start: begin it with `{time: 0, value: true}`",
        ));
    }
    track
}

/// The particles that are listed or lie in a region, in order.
fn selected_particles(
    name: &str,
    layout: &SoftLayout,
    indices: &[Spanned<i64>],
    regions: &[Region],
    units: &Units,
    findings: &mut Findings,
) -> Arc<[u32]> {
    let count = layout.particles() as i64;
    let mut chosen = BTreeSet::new();
    for index in indices {
        if (-count..count).contains(&index.value) {
            chosen.insert(index.rem_euclid(count) as u32);
        } else {
            let error =
                Diagnostic::error(index.origin, format!("there is no particle {}", index.value));
            findings.push(error.hint(format!("`{}` has particles 0 to {}", name, count - 1)));
        }
    }
    // A cloth's scale across its plane may be 0.
    let unscaled =
        |point: &Vec3| point.zip_map(&layout.scale, |at, by| if by == 0.0 { 0.0 } else { at / by });
    let points = || layout.lattice.surface.positions.iter().map(unscaled);
    for region in regions {
        let whole = Bounds::around(points());
        // So that a region written to end on a row of particles takes that row.
        let padded = region.grown(1e-6 * whole.size().max());
        let inside = (0..).zip(points()).filter(|(_, at)| padded.meets(&Bounds::around([*at])));
        let inside: Vec<u32> = inside.map(|(index, _)| index).collect();
        if inside.is_empty() {
            let unit = units.meters_per_unit;
            let [min, max] = [whole.min, whole.max].map(|at| {
                <[f32; 3]>::from(at.map(|part| (part / unit * 1e4).round() / 1e4 + 0.0).cast())
            });
            let hint = format!(
                "in its own frame, before its operators, `{}` reaches from {min:?} to {max:?}",
                name
            );
            findings
                .push(Diagnostic::error(region.origin, "this region holds no particle").hint(hint));
        }
        chosen.extend(inside);
    }
    chosen.into_iter().collect()
}

/// The attachments of `body`, which is soft body number `at`.
pub(in crate::model) fn compile_attachments(
    at: usize,
    body: &SoftBody,
    bodies: &[Body],
    units: &Units,
    names: &Names,
    findings: &mut Findings,
) -> Vec<Attachment> {
    let written = body.properties.attach.iter();
    written
        .filter_map(|attachment| {
            compile_attachment(at, body, attachment, bodies, units, names, findings)
        })
        .collect()
}

/// Mistakes that depend on whether a target is a character.
pub(in crate::model) fn check_attachments(
    body: &SoftBody,
    all: &[&SoftBody],
    findings: &mut Findings,
) {
    for attachment in &body.attachments {
        let character = match attachment.target {
            AttachmentTarget::SoftBody(at) => Some(all[at]).filter(|it| it.character.is_some()),
            AttachmentTarget::Body(_) => None,
        };
        if let Some(character) = character.filter(|_| body.cloth.is_none()) {
            let text = format!(
                "`{}` is attached to the character `{}`, and only cloth and rope can be",
                body.name, character.name
            );
            let hint = "give it a `preset` such as `cotton`, and no keys for tearing or volume";
            findings.push(Diagnostic::error(body.span, text).hint(hint));
        }
        if let Some(gap) = attachment.gap.filter(|_| character.is_none()) {
            let text = "`gap` has no effect, since `to` is not a character";
            findings.push(Diagnostic::warning(gap.origin, text).hint("remove it"));
        }
    }
}

fn compile_attachment(
    at: usize,
    body: &SoftBody,
    attachment: &Spanned<scene::Attachment>,
    bodies: &[Body],
    units: &Units,
    names: &Names,
    findings: &mut Findings,
) -> Option<Attachment> {
    let scene::Attachment { to, particles, region, reach, gap, start, end } = &attachment.value;
    let names_none = particles.is_empty() && region.is_empty();
    if names_none && reach.is_none() {
        let error = Diagnostic::error(attachment.origin, "this attachment names no particle");
        findings.push(error.hint("give it `particles`, a `region` or a `reach`"));
    }
    let particles = match names_none {
        true => (0..body.layout.particles() as u32).collect(),
        false => selected_particles(&body.name, &body.layout, particles, region, units, findings),
    };
    let time = start.unwrap_or(f64::NEG_INFINITY)..end.map_or(f64::INFINITY, |end| *end);
    if let Some(end) = end.filter(|_| time.is_empty()) {
        let error = Diagnostic::error(end.origin, "this attachment ends before it starts");
        findings.push(error.hint("both times are in seconds"));
    }
    let found = names.find(to, findings)?;
    let one_of_several = "name one of them, as in `NAME_0` or `NAME_$[index]`";
    let (what, hint) = match &found[..] {
        [(_, Item::SoftBody(other))] if *other == at => {
            ("the body itself".to_owned(), "name another, or use `pinned`")
        }
        [(_, Item::SoftBody(other))] => {
            return Some(Attachment {
                target: AttachmentTarget::SoftBody(*other),
                particles,
                reach: *reach,
                gap: *gap,
                time,
            });
        }
        [(_, Item::Bodies(range))] if range.len() > 1 => {
            ("several bodies".to_owned(), one_of_several)
        }
        [(_, Item::Bodies(range))] => match bodies[range.start].role {
            role @ Role::Drawn => (
                role.describe().to_owned(),
                "give it `physics`, such as `collision` or `kinematic`",
            ),
            _ => {
                return Some(Attachment {
                    target: AttachmentTarget::Body(range.start),
                    particles,
                    reach: *reach,
                    gap: *gap,
                    time,
                });
            }
        },
        [(other, _)] => (
            format!("of type `{}`", other.mutable.word()),
            "name a geometry, a soft body or a character",
        ),
        _ => ("several bodies".to_owned(), one_of_several),
    };
    let text = format!("nothing can be attached to `{}`, which is {what}", to.value);
    findings.fail(Diagnostic::error(to.origin, text).hint(hint))
}
