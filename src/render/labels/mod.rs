//! The images that are labels: one ray through the middle of each pixel and of the lens, at the
//! frame's time, with nothing blended.

mod annotations;
mod flow;
mod mask;
mod object_coordinates;
mod polygon;
mod rays;
mod tracks;

use rayon::prelude::*;

pub use annotations::{InstanceAnnotation, is_anything_seen};
pub use mask::Mask;
pub use tracks::{PointTracks, tracks};

use super::cast::RayHit;
use super::frame::RenderFrame;
use crate::math::Vec2;

/// What each pixel of a frame shows, row by row.
pub struct VisibilityBuffer<'a> {
    pub frame: &'a RenderFrame<'a>,
    pub(super) hits: Vec<Option<RayHit>>,
}

fn center_of([x, y]: [usize; 2]) -> Vec2 {
    Vec2::new(x as f64, y as f64)
}

impl<'a> VisibilityBuffer<'a> {
    pub fn new(frame: &'a RenderFrame<'a>) -> VisibilityBuffer<'a> {
        let [width, height] = frame.camera.optics.size;
        let mut hits = vec![None; width * height];
        hits.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let found = frame.label_hits((0..width).map(|x| center_of([x, y])), frame.everything());
            row.iter_mut().zip(found).for_each(|(pixel, (_, hit))| *pixel = hit);
        });
        VisibilityBuffer { frame, hits }
    }

    fn each_pixel<T: Clone + Default + Send>(
        &self,
        value: impl Fn(Option<&RayHit>, Vec2) -> T + Sync,
    ) -> Vec<T> {
        let width = self.frame.camera.optics.size[0];
        let mut image = vec![T::default(); self.hits.len()];
        let rows = image.par_chunks_mut(width).zip(self.hits.par_chunks(width));
        rows.enumerate().for_each(|(y, (row, hits))| {
            for (x, hit) in hits.iter().enumerate() {
                row[x] = value(hit.as_ref(), center_of([x, y]));
            }
        });
        image
    }

    /// Zero where nothing is hit.
    fn layer<T: Clone + Default + Send>(
        &self,
        value: impl Fn(&RayHit, Vec2) -> T + Sync,
    ) -> Vec<T> {
        self.each_pixel(|hit, pixel| hit.map_or_else(T::default, |hit| value(hit, pixel)))
    }

    fn instance_at(&self, x: usize, y: usize) -> Option<usize> {
        self.frame.instance(self.hits[y * self.frame.camera.optics.size[0] + x].as_ref()?)
    }

    pub fn depth(&self) -> Vec<f32> {
        self.layer(|hit, _| hit.distance)
    }

    pub fn normals(&self) -> Vec<[f32; 3]> {
        self.layer(|hit, pixel| self.frame.normal(hit, pixel).into())
    }

    pub fn instances(&self) -> Vec<u16> {
        self.layer(|hit, _| self.frame.instance(hit).map_or(0, |instance| instance as u16 + 1))
    }

    pub fn classes(&self) -> Vec<u16> {
        let instances = &self.frame.scene.summary.instances;
        self.layer(|hit, _| {
            self.frame.instance(hit).map_or(0, |instance| instances[instance].class)
        })
    }
}
