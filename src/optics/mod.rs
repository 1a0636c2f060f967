//! A camera's lens and sensor, in OpenCV's conventions: +X right, +Y down, +Z forward, and the
//! centre of the top-left pixel at (0, 0).

mod distortion;

pub use distortion::Distortion;

use crate::math::{Mat3, Vec2};

#[derive(Clone, Copy, Debug)]
pub struct Optics {
    /// Width and height in pixels.
    pub size: [usize; 2],
    /// `fx` and `fy`, in pixels.
    pub focal: Vec2,
    /// `cx` and `cy`, in pixels.
    pub principal_point: Vec2,
    pub distortion: Option<Distortion>,
    pub clip: [f64; 2],
    /// `None` for a pinhole.
    pub lens: Option<ThinLens>,
    /// How long the shutter is open, as a share of a frame, about the frame's time.
    pub shutter: f64,
    pub noise: Option<SensorNoise>,
}

/// Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct ThinLens {
    pub focal_length: f64,
    pub f_stop: f64,
    pub focus_distance: f64,
}

/// In electrons, as in EMVA 1288.
#[derive(Clone, Copy, Debug)]
pub struct SensorNoise {
    /// The charge of a white pixel.
    pub full_well: f64,
    pub read_noise: f64,
}

impl ThinLens {
    /// The radius that rays start within. A lens that is focused near moves away from its sensor,
    /// which widens the blur. That is counted here, so that focusing leaves the intrinsics alone.
    pub fn aperture_radius(&self) -> f64 {
        let extension = self.focus_distance / (self.focus_distance - self.focal_length);
        self.focal_length / self.f_stop / 2.0 * extension
    }
}

pub fn image_center(size: [usize; 2]) -> Vec2 {
    size.map(|side| (side as f64 - 1.0) / 2.0).into()
}

impl Optics {
    /// `half_width` is half the width of the view, one metre ahead.
    pub fn pinhole(size: [usize; 2], half_width: f64, clip: [f64; 2]) -> Optics {
        Optics {
            size,
            focal: Vec2::repeat(size[0] as f64 / 2.0 / half_width),
            principal_point: image_center(size),
            distortion: None,
            clip,
            lens: None,
            shutter: 0.0,
            noise: None,
        }
    }

    /// With as wide a view in another number of pixels.
    pub fn resized(&self, size: [usize; 2]) -> Optics {
        let scale = size[0] as f64 / self.size[0] as f64;
        let shift = self.principal_point - image_center(self.size);
        let principal_point = image_center(size) + shift * scale;
        Optics { size, focal: self.focal * scale, principal_point, ..*self }
    }

    /// Half the width and half the height of the view, one metre ahead.
    pub fn half_view(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.size[axis] as f64 / 2.0 / self.focal[axis])
    }

    /// From the axis to the middle of the view, one metre ahead.
    pub fn view_offset(&self) -> Vec2 {
        (image_center(self.size) - self.principal_point).component_div(&self.focal)
    }

    pub fn intrinsics(&self) -> Mat3 {
        let (focal, center) = (self.focal, self.principal_point);
        Mat3::new(focal.x, 0.0, center.x, 0.0, focal.y, center.y, 0.0, 0.0, 1.0)
    }

    /// Where in the image a point of the plane z = 1 lies.
    pub fn pixel_of(&self, point: Vec2) -> Vec2 {
        let distorted = self.distortion.as_ref().map_or(point, |lens| lens.apply(point));
        self.principal_point + self.focal.component_mul(&distorted)
    }

    /// The point of the plane z = 1 that a place in the image shows.
    #[inline]
    pub fn point_at(&self, pixel: Vec2) -> Vec2 {
        let distorted = (pixel - self.principal_point).component_div(&self.focal);
        self.distortion.as_ref().map_or(distorted, |lens| lens.invert(distorted))
    }

    /// Places all round the edge of the image.
    pub fn border(&self) -> impl Iterator<Item = Vec2> + use<> {
        let size = Vec2::from(self.size.map(|side| side as f64));
        perimeter(Vec2::repeat(-0.5), size.add_scalar(-0.5))
    }
}

/// Enough points of a rectangle's sides to follow how a lens bends them.
pub fn perimeter(min: Vec2, max: Vec2) -> impl Iterator<Item = Vec2> {
    const STEPS: usize = 32;
    (0..=STEPS).flat_map(move |step| {
        let along = min.lerp(&max, step as f64 / STEPS as f64);
        [[along.x, min.y], [along.x, max.y], [min.x, along.y], [max.x, along.y]].map(Vec2::from)
    })
}
