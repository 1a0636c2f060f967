//! The pixels of one instance: those that show it, or those that would if nothing else were there.

use std::ops::Range;

use super::{InstanceAnnotation, VisibilityBuffer, center_of};
use crate::math::Vec2;
use crate::render::frame::RenderFrame;

pub struct Mask {
    pub image_size: [usize; 2],
    /// The columns and rows outside of which it has no pixel.
    pub rectangle: [Range<usize>; 2],
    /// Row by row, within the rectangle.
    pub(super) flags: Vec<bool>,
}

impl Mask {
    pub fn has(&self, x: usize, y: usize) -> bool {
        let [columns, rows] = &self.rectangle;
        columns.contains(&x)
            && rows.contains(&y)
            && self.flags[(y - rows.start) * columns.len() + x - columns.start]
    }

    /// Row by row, for the whole image.
    pub fn to_image(&self) -> Vec<bool> {
        let ([width, height], [columns, rows]) = (self.image_size, &self.rectangle);
        let mut image = vec![false; width * height];
        for (y, flags) in rows.clone().zip(self.flags.chunks(columns.len().max(1))) {
            image[y * width..][columns.clone()].copy_from_slice(flags);
        }
        image
    }
}

impl VisibilityBuffer<'_> {
    pub fn visible_mask(&self, annotation: &InstanceAnnotation) -> Mask {
        let rectangle = [0, 1]
            .map(|axis| annotation.pixels.map_or(0..0, |[min, max]| min[axis]..max[axis] + 1));
        let pixels = rectangle[1].clone().flat_map(|y| rectangle[0].clone().map(move |x| (x, y)));
        let flags =
            pixels.map(|(x, y)| self.instance_at(x, y) == Some(annotation.instance)).collect();
        Mask { image_size: self.frame.camera.optics.size, rectangle, flags }
    }

    pub fn amodal_mask(&self, instance: usize) -> Mask {
        let frame = self.frame;
        let hits = frame.label_hits(
            frame.pixels_near(instance).map(center_of),
            frame.scene.primitives_of[instance].clone(),
        );
        let flags = hits.map(|(_, hit)| hit.is_some()).collect();
        Mask {
            image_size: frame.camera.optics.size,
            rectangle: frame.rectangle_of(instance),
            flags,
        }
    }
}

impl RenderFrame<'_> {
    /// How many pixels an instance alone would cover in an image three times as wide and high, and their
    /// first and last column and row. A distorting lens is only known within its image.
    pub fn extended_silhouette(&self, instance: usize) -> (usize, Option<[[i64; 2]; 2]>) {
        let optics = self.camera.optics;
        let [columns, rows] = self.rectangle_within(
            instance,
            if optics.distortion.is_some() { [0; 2] } else { optics.size },
        );
        let pixels = rows.flat_map(|y| columns.clone().map(move |x| Vec2::new(x as f64, y as f64)));
        let covered = self
            .label_hits(pixels, self.scene.primitives_of[instance].clone())
            .filter(|(_, hit)| hit.is_some());
        covered.fold((0, None), |(count, ends), (pixel, _)| {
            let [x, y] = [pixel.x as i64, pixel.y as i64];
            let [min, max] = ends.unwrap_or([[x, y]; 2]);
            (count + 1, Some([[min[0].min(x), min[1]], [max[0].max(x), y]]))
        })
    }
}
