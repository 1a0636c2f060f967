//! Points of surfaces, followed through every frame.

use std::io;

use super::{VisibilityBuffer, center_of};
use crate::math::{Vec2, Vec3, evenly};
use crate::random::scramble;
use crate::render::scene::TrackedSurfacePoint;
use crate::render::{AnimatedCamera, RenderFrame, RenderScene};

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

/// Picks points that show in some of `frames`, and follows them.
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
        let points =
            Vec::from_iter(picked.iter().map(|(_, anchor)| scene.locate(anchor, &frame.poses)));
        let in_view = Vec::from_iter(points.iter().map(|point| frame.place_in_view((*point)?)));
        let mut hits =
            frame.label_hits(in_view.iter().flatten().map(|&(pixel, _)| pixel), frame.everything());
        for (((_, anchor), point), in_view) in picked.iter().zip(points).zip(&in_view) {
            tracks.points.push(point.unwrap_or(Vec3::repeat(f64::NAN)));
            let pixel = point.and_then(|point| frame.camera.project(point));
            tracks.pixels.push(pixel.map_or([f64::NAN; 2], Into::into));
            tracks.occluded.push(in_view.is_none_or(|(_, depth)| {
                hits.next().and_then(|(_, hit)| hit).is_some_and(|hit| {
                    let is_same_element = (hit.primitive as usize, hit.element as usize)
                        == (anchor.primitive, anchor.element);
                    // A ray that grazes the point's own triangle is less sure of its depth.
                    f64::from(hit.distance)
                        < depth * (1.0 - if is_same_element { 1e-3 } else { 2e-5 })
                })
            }));
        }
    }
    Ok(tracks)
}

/// Each with the frame in which it was picked.
type Picked = Vec<(usize, TrackedSurfacePoint)>;

fn pick(scene: &RenderScene, camera: &AnimatedCamera, frames: &[usize]) -> io::Result<Picked> {
    let (render, instances) = (&scene.summary.imaging.render, &scene.summary.instances);
    let followed = Vec::from_iter(
        (0..instances.len()).filter(|&at| render.track_background || instances[at].is_tracked),
    );
    let queries =
        Vec::from_iter(evenly(QUERY_FRAMES, frames.len()).into_iter().map(|at| frames[at]));
    let pick = if render.track_by_area { pick_by_area } else { pick_evenly };
    pick(scene, camera, &queries, &followed, render.track_points as usize)
}

/// Every pixel that shows one of `followed` has the same chance.
fn pick_by_area(
    scene: &RenderScene,
    camera: &AnimatedCamera,
    queries: &[usize],
    followed: &[usize],
    wanted: usize,
) -> io::Result<Picked> {
    let ([width, height], mut all) = (camera.optics.size, Vec::new());
    for &index in queries {
        let frame = RenderFrame::new(scene, index, camera.at(index))?;
        let visibility = VisibilityBuffer::new(&frame);
        let shown = (0..width * height)
            .filter_map(|at| Some((visibility.instance_at(at % width, at / width)?, at)));
        let shown = shown.filter(|(instance, _)| followed.binary_search(instance).is_ok());
        all.extend(shown.map(|(instance, at)| [instance as u32, index as u32, at as u32]));
    }
    // Instance by instance, so that each gets its exact share, and shuffled within each.
    all.sort_unstable_by_key(|&[instance, index, at]| {
        (instance, scramble(u64::from(index) << 32 | u64::from(at)))
    });
    let kept = Vec::from_iter(
        evenly(wanted, all.len()).into_iter().map(|at| all[at].map(|it| it as usize)),
    );
    let mut picked = Vec::new();
    for &index in queries {
        let frame = RenderFrame::new(scene, index, camera.at(index))?;
        let pixels = kept
            .iter()
            .filter(|it| it[1] == index)
            .map(|it| center_of([it[2] % width, it[2] / width]));
        let hits = frame.label_hits(pixels, frame.everything());
        picked.extend(hits.filter_map(|(pixel, hit)| Some((index, frame.anchor(&hit?, pixel)))));
    }
    Ok(picked)
}

fn pick_evenly(
    scene: &RenderScene,
    camera: &AnimatedCamera,
    queries: &[usize],
    followed: &[usize],
    wanted: usize,
) -> io::Result<Picked> {
    let mut found = vec![Vec::new(); followed.len()];
    // A few times an instance's share, since much of its rectangle shows something else.
    let tries = (8 * wanted / followed.len().max(1)).max(256);
    for &index in queries {
        let frame = RenderFrame::new(scene, index, camera.at(index))?;
        for (&instance, found) in followed.iter().zip(&mut found) {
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
        self.label_hits(pixels.map(center_of), self.everything()).filter_map(move |(pixel, hit)| {
            hit.filter(|hit| self.instance(hit) == Some(instance))
                .map(|hit| self.anchor(&hit, pixel))
        })
    }

    /// With its depth. `None` if it is out of the picture.
    fn place_in_view(&self, point: Vec3) -> Option<(Vec2, f64)> {
        let (optics, in_camera) = (self.camera.optics, self.camera.in_camera_space(point));
        let pixel = self.camera.pixel_of(in_camera);
        let is_within = |axis: usize| (-0.5..optics.size[axis] as f64 - 0.5).contains(&pixel[axis]);
        let is_in_view = (optics.clip[0]..=optics.clip[1]).contains(&in_camera.z)
            && is_within(0)
            && is_within(1);
        is_in_view.then_some((pixel, in_camera.z))
    }
}
