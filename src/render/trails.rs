//! Trails, drawn over a finished picture as thin lines that things can hide.

use std::io;

use super::{RenderScene, RgbImage, VisibilityBuffer};
use crate::animated::overlays::{TRAIL_OPACITY, Trail};
use crate::math::{Vec2, Vec3, linear_to_srgb};

/// The least and the most that a line reaches to each side, in pixels.
const RADII: [f64; 2] = [0.6, 3.0];

pub struct TrailOverlay(Vec<Trail>);

impl TrailOverlay {
    pub fn new(scene: &RenderScene) -> io::Result<TrailOverlay> {
        scene.animated.trails().map(TrailOverlay)
    }

    pub fn draw(&self, visibility: &VisibilityBuffer, picture: &mut RgbImage) {
        let (frame, [stride, points]) =
            (visibility.frame, visibility.frame.scene.animated.trail_shape());
        // For each pixel, how much of it is covered and by which trail.
        let mut cover = vec![(0.0, 0); if self.0.is_empty() { 0 } else { picture.pixels.len() }];
        for (number, trail) in self.0.iter().enumerate() {
            for path in &trail.paths {
                let at = |back: usize| {
                    let point = path[frame.index.saturating_sub(back * stride)];
                    frame.camera.in_camera_space(point.map(f64::from).into())
                };
                let links =
                    (1..points).map(|back| [at(back - 1), at(back)]).filter(|[a, b]| a != b);
                for link in links.filter_map(|link| frame.camera.clipped(link)) {
                    trace(visibility, link, trail.radius, |pixel, share| {
                        if share > cover[pixel].0 {
                            cover[pixel] = (share, number);
                        }
                    });
                }
            }
        }
        let colors: Vec<Vec3> =
            self.0.iter().map(|trail| trail.color.map(linear_to_srgb) * 255.0).collect();
        for (pixel, (share, number)) in picture.pixels.iter_mut().zip(cover) {
            let behind = Vec3::from(pixel.map(f64::from));
            let mixed = behind.lerp(&colors[number], share * f64::from(TRAIL_OPACITY));
            *pixel = mixed.map(|part| part.round() as u8).into();
        }
    }
}

/// Tells `mark` of each pixel that a line in the camera's axes shows in, and how much it covers.
fn trace(
    visibility: &VisibilityBuffer,
    ends: [Vec3; 2],
    radius: f64,
    mut mark: impl FnMut(usize, f64),
) {
    let camera = &visibility.frame.camera;
    let ([from, to], size) = (ends.map(|end| camera.pixel_of(end)), camera.optics.size);
    let reach = (radius * camera.optics.focal.x / ends[0].z).clamp(RADII[0], RADII[1]) + 0.5;
    let [columns, rows] = [0, 1].map(|axis| {
        let (first, last) = (from[axis].min(to[axis]) - reach, from[axis].max(to[axis]) + reach);
        first as usize..((last + 1.0) as usize).min(size[axis])
    });
    let along = to - from;
    for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let offset = Vec2::new(x as f64, y as f64) - from;
        let share = (offset.dot(&along) / along.norm_squared().max(1e-12)).clamp(0.0, 1.0);
        let covered = (reach - (offset - along * share).norm()).min(1.0);
        let (pixel, depth) =
            (y * size[0] + x, 1.0 / ((1.0 - share) / ends[0].z + share / ends[1].z));
        if covered > 0.0
            && visibility.hits[pixel].is_none_or(|hit| f64::from(hit.distance) > depth - radius)
        {
            mark(pixel, covered);
        }
    }
}
