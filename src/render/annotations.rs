//! Where each tracked thing is in a frame, and how much of it shows.

use std::io;

use rayon::prelude::*;

use super::frame::RenderFrame;
use super::scene::{Form, PrimitivePose, RenderScene};
use super::{Camera, View};
use crate::math::{Bounds, Mat3, Pose, Vec3, place, pose, rotation_of};
use crate::mesh::Search;
use crate::recording::MatterId;

/// One tracked thing in one frame.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub thing: usize,
    /// The first and last column and row in which it shows.
    pub pixels: Option<[[usize; 2]; 2]>,
    pub visible: usize,
    /// How many pixels it would cover if nothing stood before it.
    pub whole: usize,
    /// The centre and axes of its 3D box.
    pub pose: Pose,
    pub size: Vec3,
}

impl Annotation {
    pub fn visible_share(&self) -> f64 {
        self.visible as f64 / self.whole.max(1) as f64
    }

    pub fn corners(&self) -> [Vec3; 8] {
        let own = Bounds { min: -self.size / 2.0, max: self.size / 2.0 };
        own.corners().map(|corner| place(&self.pose, corner))
    }
}

impl View<'_> {
    /// The tracked things that are there and pass the scene's thresholds, in the order of their ids.
    pub fn sightings(&self) -> Vec<Annotation> {
        let (shot, width) = (self.shot, self.shot.pinhole.width);
        let mut seen = vec![(0, [[usize::MAX; 2], [0; 2]]); shot.set.things.len()];
        for (y, row) in self.hits.chunks(width).enumerate() {
            for (x, thing) in
                row.iter().enumerate().filter_map(|(x, hit)| Some((x, shot.thing(hit.as_ref()?)?)))
            {
                let (count, [min, max]) = &mut seen[thing];
                (*count, *min, *max) =
                    (*count + 1, [min[0].min(x), min[1].min(y)], [max[0].max(x), y]);
            }
        }
        let sight = |(thing, (visible, pixels)): (usize, (usize, _))| {
            let (pose, size) =
                shot.set.things[thing].tags.tracked.then(|| shot.box_of(thing))??;
            let shows = |x: usize, y: usize| {
                self.hits[y * width + x].is_some_and(|hit| shot.thing(&hit) == Some(thing))
            };
            let covered =
                shot.pixels_near(thing).filter(|&[x, y]| !shows(x, y) && shot.covers(thing, x, y));
            let (pixels, whole) = ((visible > 0).then_some(pixels), visible + covered.count());
            Some(Annotation { thing, pixels, visible, whole, pose, size })
        };
        let all = seen.into_par_iter().enumerate().filter_map(sight);
        all.filter(|sighting| self.passes(sighting)).collect()
    }

    fn passes(&self, sighting: &Annotation) -> bool {
        let limits = &self.shot.set.model.imaging.labelling;
        let area =
            sighting.pixels.map_or(0, |[min, max]| (max[0] - min[0] + 1) * (max[1] - min[1] + 1));
        let areas = limits.min_area_threshold..=limits.max_area_threshold;
        1.0 - sighting.visible_share() <= limits.occlusion_threshold
            && areas.contains(&(area as f64 / self.hits.len() as f64))
    }
}

/// Whether any pixel of any of these frames shows something.
pub fn is_anything_seen(set: &RenderScene, camera: &Camera, frames: &[usize]) -> io::Result<bool> {
    for &frame in frames {
        let shot = RenderFrame::new(set, frame, camera.at(frame))?;
        let is_seen = |thing| shot.pixels_near(thing).any(|[x, y]| shot.covers(thing, x, y));
        if (0..set.things.len()).any(is_seen) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl RenderFrame<'_> {
    /// The pixels in a rectangle that holds all of a thing.
    pub(super) fn pixels_near(&self, thing: usize) -> impl Iterator<Item = [usize; 2]> + use<> {
        let [columns, rows] = self.rectangle_of(thing);
        rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
    }

    pub(super) fn rectangle_of(&self, thing: usize) -> [std::ops::Range<usize>; 2] {
        let placed = self.placed[self.set.things[thing].props.clone()].iter().flatten();
        let outlines: Vec<_> =
            placed.filter_map(|own| self.pinhole.outline(&own.corners)).collect();
        [(0, self.pinhole.width), (1, self.pinhole.height)].map(|(axis, side)| {
            let ends = outlines.iter().flatten().map(|end| end[axis]);
            let (first, last) =
                ends.fold((f64::MAX, f64::MIN), |(a, b), at| (a.min(at), b.max(at)));
            (first as usize).min(side)..((last + 2.0) as usize).min(side)
        })
    }

    /// Whether a pixel would show a thing if there were nothing else.
    fn covers(&self, thing: usize, x: usize, y: usize) -> bool {
        let (ray, mut props) =
            (self.pinhole.ray(x as f32, y as f32), self.set.things[thing].props.clone());
        props.any(|prop| self.cast_at(prop as u32, &ray, Search::Any).is_some())
    }

    /// The pose and size of a box around a thing. `None` if it is not there.
    fn box_of(&self, thing: usize) -> Option<(Pose, Vec3)> {
        let thing = &self.set.things[thing];
        let prop = thing.props.clone().find(|&prop| self.placed[prop].is_some())?;
        let (frame, bounds) = match (thing.owner, &self.postures[prop], &self.set.props[prop].form)
        {
            (MatterId::Body(at), ..) => {
                let drawn =
                    self.set.model.bodies[at].parts.iter().filter(|own| !own.materials.is_empty());
                let own =
                    drawn.map(|part| part.solid.bounds(&Pose::identity())).reduce(Bounds::union)?;
                let scale = self.set.scale(at, self.frame);
                let scaled =
                    Bounds::around([own.min, own.max].map(|end| end.component_mul(&scale)));
                (self.set.recording.bodies[at][self.frame].pose, scaled)
            }
            (_, PrimitivePose::Soft([positions, _]), _) => fitted(positions),
            (_, PrimitivePose::Balls(centers), Form::Balls { radius, .. }) => {
                let living = centers.iter().filter(|center| !center[0].is_nan());
                let (frame, bounds) =
                    fitted(&living.map(|own| own.map(f64::from).into()).collect::<Vec<_>>());
                (frame, bounds.grown(*radius))
            }
            _ => return None,
        };
        Some((pose(place(&frame, bounds.center()), frame.rotation), bounds.size()))
    }
}

/// The tighter of two boxes around some points: along their principal axes, or the world's.
fn fitted(points: &[Vec3]) -> (Pose, Bounds) {
    let mean = points.iter().sum::<Vec3>() / points.len() as f64;
    let spread: Mat3 = points.iter().map(|point| (point - mean) * (point - mean).transpose()).sum();
    let axes =
        spread.try_symmetric_eigen(1e-12, 100).map_or(Mat3::identity(), |own| own.eigenvectors);
    let [x, y] = [0, 1].map(|at| Vec3::from(axes.column(at)));
    let [level, turned] =
        [Mat3::identity(), Mat3::from_columns(&[x, y, x.cross(&y)])].map(|axes| {
            let bounds = Bounds::around(points.iter().map(|point| axes.tr_mul(point)));
            (pose(Vec3::zeros(), rotation_of(axes)), bounds)
        });
    // By area, since a sheet's boxes have no volume to compare.
    let area = |bounds: &Bounds| bounds.size().dot(&bounds.size().yzx());
    if area(&turned.1) < 0.99 * area(&level.1) { turned } else { level }
}
