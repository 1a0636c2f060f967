//! Points of surfaces, followed through every frame.

use std::io;

use super::AnimatedCamera;
use super::frame::RenderFrame;
use super::scene::{RenderScene, TrackedSurfacePoint};
use crate::math::Vec3;
use crate::math::evenly;

/// Points are picked in at most this many frames.
const QUERY_FRAMES: usize = 8;

/// Lists by frame run frame by frame, with a value for each point.
#[derive(Default)]
pub struct PointTracks {
    pub instances: Vec<usize>,
    /// The frame in which each point was picked. It is in the middle of a pixel there.
    pub queries: Vec<usize>,
    /// NaN while it is not there.
    pub points: Vec<Vec3>,
    /// NaN while it is not there, or is behind the camera.
    pub pixels: Vec<[f64; 2]>,
    /// It is hidden, out of the picture, or not there.
    pub occluded: Vec<bool>,
}

/// Picks points that show in some of `frames`, shared evenly among the tracked instances.
pub fn tracks(
    scene: &RenderScene,
    camera: &AnimatedCamera,
    frames: &[usize],
) -> io::Result<PointTracks> {
    let picked = pick(scene, camera, frames)?;
    let mut tracks = PointTracks {
        instances: picked
            .iter()
            .filter_map(|(_, anchor)| scene.primitives[anchor.primitive].instance())
            .collect(),
        queries: picked.iter().map(|(frame, _)| *frame).collect(),
        ..PointTracks::default()
    };
    for index in 0..scene.animated.clock.frames {
        let frame = RenderFrame::new(scene, index, camera.at(index))?;
        for (_, anchor) in &picked {
            let point = scene.locate(anchor, &frame.poses);
            tracks.points.push(point.unwrap_or(Vec3::repeat(f64::NAN)));
            let pixel = point.and_then(|point| frame.pinhole.project(point));
            tracks.pixels.push(pixel.unwrap_or([f64::NAN; 2]));
            tracks.occluded.push(!point.is_some_and(|point| frame.shows(anchor, point)));
        }
    }
    Ok(tracks)
}

fn pick(
    scene: &RenderScene,
    camera: &AnimatedCamera,
    frames: &[usize],
) -> io::Result<Vec<(usize, TrackedSurfacePoint)>> {
    let wanted = scene.summary.imaging.render.track_points as usize;
    let tracked: Vec<usize> = (0..scene.summary.instances.len())
        .filter(|&at| scene.summary.instances[at].is_tracked)
        .collect();
    let mut found = vec![Vec::new(); tracked.len()];
    // A few times an instance's share, since much of its rectangle shows something else.
    let tries = (8 * wanted / tracked.len().max(1)).max(256);
    for index in evenly(QUERY_FRAMES, frames.len()).into_iter().map(|at| frames[at]) {
        let frame = RenderFrame::new(scene, index, camera.at(index))?;
        for (&instance, found) in tracked.iter().zip(&mut found) {
            found.extend(frame.points_on(instance, tries).map(|anchor| (index, anchor)));
        }
    }
    // What a small instance cannot take goes to the larger ones.
    let mut order: Vec<usize> = (0..found.len()).collect();
    order.sort_by_key(|&at| found[at].len());
    let mut left = wanted;
    for (rank, &at) in order.iter().enumerate() {
        let kept = evenly(left / (order.len() - rank), found[at].len());
        left -= kept.len();
        found[at] = kept.into_iter().map(|point| found[at][point]).collect();
    }
    Ok(found.concat())
}

impl RenderFrame<'_> {
    /// Of about `tries` pixels spread over an instance's rectangle, those that show it.
    fn points_on(
        &self,
        instance: usize,
        tries: usize,
    ) -> impl Iterator<Item = TrackedSurfacePoint> {
        let [columns, rows] = self.rectangle_of(instance);
        let stride = (columns.len() * rows.len() / tries).isqrt().max(1);
        let pixels = rows.step_by(stride).enumerate().flat_map(move |(row, y)| {
            // Staggered, so that an upright rope does not fall between the columns.
            columns
                .clone()
                .skip((row * 7 + self.index) % stride)
                .step_by(stride)
                .map(move |x| [x, y])
        });
        pixels.filter_map(move |[x, y]| {
            let hit = self.nearest(&self.pinhole.ray(x as f32, y as f32))?;
            (self.instance(&hit) == Some(instance)).then(|| self.anchor(&hit, [x as f64, y as f64]))
        })
    }

    fn shows(&self, anchor: &TrackedSurfacePoint, point: Vec3) -> bool {
        let (pinhole, in_camera) = (&self.pinhole, self.pinhole.in_camera_space(point));
        let [x, y] = pinhole.pixel_of(in_camera);
        let is_within = |at: f64, side: usize| (-0.5..side as f64 - 0.5).contains(&at);
        let is_clear = || {
            self.nearest(&pinhole.ray(x as f32, y as f32)).is_none_or(|hit| {
                let is_same_element = (hit.primitive as usize, hit.element as usize)
                    == (anchor.primitive, anchor.element);
                // A ray that grazes the point's own triangle is less sure of its depth.
                f64::from(hit.distance)
                    >= in_camera.z * (1.0 - if is_same_element { 1e-3 } else { 2e-5 })
            })
        };
        (pinhole.clip[0]..=pinhole.clip[1]).contains(&in_camera.z)
            && is_within(x, pinhole.width)
            && is_within(y, pinhole.height)
            && is_clear()
    }
}
