//! The images that are labels: one ray through the middle of each pixel, with nothing blended.

use std::io;

use rayon::prelude::*;

use super::PinholeCamera;
use super::frame::{RayHit, RenderFrame};

/// What each pixel of a frame shows, row by row.
pub struct VisibilityBuffer<'a> {
    pub frame: &'a RenderFrame<'a>,
    pub(super) hits: Vec<Option<RayHit>>,
}

/// A value for each pixel of some rows, on all threads. The rows are counted from 0.
pub(super) fn each_pixel<T: Clone + Default + Send>(
    [width, height]: [usize; 2],
    value: impl Fn(usize, usize) -> T + Sync,
) -> Vec<T> {
    let mut image = vec![T::default(); width * height];
    image.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = value(x, y));
    });
    image
}

impl<'a> VisibilityBuffer<'a> {
    pub fn new(frame: &'a RenderFrame<'a>) -> VisibilityBuffer<'a> {
        let pinhole = &frame.pinhole;
        let hits = each_pixel([pinhole.width, pinhole.height], |x, y| {
            frame.nearest(&pinhole.ray(x as f32, y as f32))
        });
        VisibilityBuffer { frame, hits }
    }

    /// Zero where nothing is hit.
    fn layer<T: Clone + Default + Send>(
        &self,
        value: impl Fn(&RayHit, usize, usize) -> T + Sync,
    ) -> Vec<T> {
        let width = self.frame.pinhole.width;
        each_pixel([width, self.frame.pinhole.height], |x, y| {
            self.hits[y * width + x].as_ref().map_or_else(T::default, |hit| value(hit, x, y))
        })
    }

    pub fn depth(&self) -> Vec<f32> {
        self.layer(|hit, _, _| hit.distance)
    }

    pub fn normals(&self) -> Vec<[f32; 3]> {
        let frame = self.frame;
        self.layer(|hit, x, y| frame.normal(hit, &frame.pinhole.ray(x as f32, y as f32)).into())
    }

    pub fn instances(&self) -> Vec<u16> {
        self.layer(|hit, _, _| self.frame.instance(hit).map_or(0, |instance| instance as u16 + 1))
    }

    pub fn classes(&self) -> Vec<u16> {
        let instances = &self.frame.scene.summary.instances;
        self.layer(|hit, _, _| {
            self.frame.instance(hit).map_or(0, |instance| instances[instance].class)
        })
    }

    /// How far each pixel's surface moves in the image by the next frame, which `next` sees. NaN
    /// where it is gone by then, or is behind the camera.
    pub fn flow(&self, next: &PinholeCamera) -> io::Result<Vec<[f32; 2]>> {
        let RenderFrame { scene, index, .. } = *self.frame;
        let poses = scene.poses(index + 1)?;
        Ok(self.layer(|hit, x, y| {
            let pixel = [x as f64, y as f64];
            let later = scene.locate(&self.frame.anchor(hit, pixel), &poses);
            let moved = |to: [f64; 2]| [0, 1].map(|axis| (to[axis] - pixel[axis]) as f32);
            later.and_then(|point| next.project(point)).map_or([f32::NAN; 2], moved)
        }))
    }
}
