//! The images that are labels: one ray through the middle of each pixel, with nothing blended.

use std::io;

use rayon::prelude::*;

use super::Pinhole;
use super::frame::{Hit, RenderFrame};

/// What each pixel of a shot shows, row by row.
pub struct View<'a> {
    pub shot: &'a RenderFrame<'a>,
    pub(super) hits: Vec<Option<Hit>>,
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

impl<'a> View<'a> {
    pub fn new(shot: &'a RenderFrame<'a>) -> View<'a> {
        let pinhole = &shot.pinhole;
        let hits = each_pixel([pinhole.width, pinhole.height], |x, y| {
            shot.nearest(&pinhole.ray(x as f32, y as f32))
        });
        View { shot, hits }
    }

    /// Zero where nothing is hit.
    fn layer<T: Clone + Default + Send>(
        &self,
        value: impl Fn(&Hit, usize, usize) -> T + Sync,
    ) -> Vec<T> {
        let width = self.shot.pinhole.width;
        each_pixel([width, self.shot.pinhole.height], |x, y| {
            self.hits[y * width + x].as_ref().map_or_else(T::default, |hit| value(hit, x, y))
        })
    }

    pub fn depth(&self) -> Vec<f32> {
        self.layer(|hit, _, _| hit.distance)
    }

    pub fn normals(&self) -> Vec<[f32; 3]> {
        let shot = self.shot;
        self.layer(|hit, x, y| shot.normal(hit, &shot.pinhole.ray(x as f32, y as f32)).into())
    }

    pub fn instances(&self) -> Vec<u16> {
        self.layer(|hit, _, _| self.shot.thing(hit).map_or(0, |thing| thing as u16 + 1))
    }

    pub fn classes(&self) -> Vec<u16> {
        let things = &self.shot.set.things;
        self.layer(|hit, _, _| self.shot.thing(hit).map_or(0, |thing| things[thing].class))
    }

    /// How far each pixel's surface moves in the image by the next frame, which `next` sees. NaN
    /// where it is gone by then, or is behind the camera.
    pub fn flow(&self, next: &Pinhole) -> io::Result<Vec<[f32; 2]>> {
        let RenderFrame { set, frame, .. } = *self.shot;
        let postures = set.postures(frame + 1)?;
        Ok(self.layer(|hit, x, y| {
            let pixel = [x as f64, y as f64];
            let later = set.locate(&self.shot.anchor(hit, pixel), &postures);
            let moved = |to: [f64; 2]| [0, 1].map(|axis| (to[axis] - pixel[axis]) as f32);
            later.and_then(|point| next.project(point)).map_or([f32::NAN; 2], moved)
        }))
    }
}
