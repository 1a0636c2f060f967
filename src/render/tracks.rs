//! Points of surfaces, followed through every frame.

use std::io;

use super::Camera;
use super::frame::RenderFrame;
use super::scene::{Anchor, RenderScene};
use crate::math::Vec3;
use crate::recording::evenly;

/// Points are picked in at most this many frames.
const QUERY_FRAMES: usize = 8;

/// Lists by frame run frame by frame, with a value for each point.
#[derive(Default)]
pub struct Tracks {
    pub things: Vec<usize>,
    /// The frame in which each point was picked. It is in the middle of a pixel there.
    pub queries: Vec<usize>,
    /// NaN while it is not there.
    pub points: Vec<Vec3>,
    /// NaN while it is not there, or is behind the camera.
    pub pixels: Vec<[f64; 2]>,
    /// It is hidden, out of the picture, or not there.
    pub occluded: Vec<bool>,
}

/// Picks points that show in some of `frames`, shared evenly among the tracked things.
pub fn tracks(set: &RenderScene, camera: &Camera, frames: &[usize]) -> io::Result<Tracks> {
    let picked = pick(set, camera, frames)?;
    let mut tracks = Tracks {
        things: picked.iter().filter_map(|(_, anchor)| set.props[anchor.prop].thing).collect(),
        queries: picked.iter().map(|(frame, _)| *frame).collect(),
        ..Tracks::default()
    };
    for frame in 0..set.recording.frames {
        let shot = RenderFrame::new(set, frame, camera.at(frame))?;
        for (_, anchor) in &picked {
            let point = set.locate(anchor, &shot.postures);
            tracks.points.push(point.unwrap_or(Vec3::repeat(f64::NAN)));
            let pixel = point.and_then(|point| shot.pinhole.project(point));
            tracks.pixels.push(pixel.unwrap_or([f64::NAN; 2]));
            tracks.occluded.push(!point.is_some_and(|point| shot.shows(anchor, point)));
        }
    }
    Ok(tracks)
}

fn pick(set: &RenderScene, camera: &Camera, frames: &[usize]) -> io::Result<Vec<(usize, Anchor)>> {
    let wanted = set.model.imaging.render.track_points as usize;
    let tracked: Vec<usize> =
        (0..set.things.len()).filter(|&at| set.things[at].tags.tracked).collect();
    let mut found = vec![Vec::new(); tracked.len()];
    // A few times a thing's share, since much of its rectangle shows something else.
    let tries = (8 * wanted / tracked.len().max(1)).max(256);
    for frame in evenly(QUERY_FRAMES, frames.len()).into_iter().map(|at| frames[at]) {
        let shot = RenderFrame::new(set, frame, camera.at(frame))?;
        for (&thing, found) in tracked.iter().zip(&mut found) {
            found.extend(shot.points_on(thing, tries).map(|anchor| (frame, anchor)));
        }
    }
    // What a small thing cannot take goes to the larger ones.
    let mut order: Vec<usize> = (0..found.len()).collect();
    order.sort_by_key(|&at| found[at].len());
    let mut left = wanted;
    for (rank, &at) in order.iter().enumerate() {
        let kept = evenly(left / (order.len() - rank), found[at].len());
        left -= kept.len();
        found[at] = kept.into_iter().map(|own| found[at][own]).collect();
    }
    Ok(found.concat())
}

impl RenderFrame<'_> {
    /// Of about `tries` pixels spread over a thing's rectangle, those that show it.
    fn points_on(&self, thing: usize, tries: usize) -> impl Iterator<Item = Anchor> {
        let [columns, rows] = self.rectangle_of(thing);
        let stride = (columns.len() * rows.len() / tries).isqrt().max(1);
        let pixels = rows.step_by(stride).enumerate().flat_map(move |(row, y)| {
            // Staggered, so that an upright rope does not fall between the columns.
            columns
                .clone()
                .skip((row * 7 + self.frame) % stride)
                .step_by(stride)
                .map(move |x| [x, y])
        });
        pixels.filter_map(move |[x, y]| {
            let hit = self.nearest(&self.pinhole.ray(x as f32, y as f32))?;
            (self.thing(&hit) == Some(thing)).then(|| self.anchor(&hit, [x as f64, y as f64]))
        })
    }

    fn shows(&self, anchor: &Anchor, point: Vec3) -> bool {
        let (pinhole, own) = (&self.pinhole, self.pinhole.in_own_axes(point));
        let [x, y] = pinhole.pixel_of(own);
        let is_within = |at: f64, side: usize| (-0.5..side as f64 - 0.5).contains(&at);
        let is_clear = || {
            self.nearest(&pinhole.ray(x as f32, y as f32)).is_none_or(|hit| {
                let is_own =
                    (hit.prop as usize, hit.element as usize) == (anchor.prop, anchor.element);
                // A ray that grazes the point's own triangle is less sure of its depth.
                f64::from(hit.distance) >= own.z * (1.0 - if is_own { 1e-3 } else { 2e-5 })
            })
        };
        (pinhole.clip[0]..=pinhole.clip[1]).contains(&own.z)
            && is_within(x, pinhole.width)
            && is_within(y, pinhole.height)
            && is_clear()
    }
}
