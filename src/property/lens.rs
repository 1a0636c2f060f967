//! `camera_parameters`, which both a camera and the `camera_frustum` draw take.

use super::{Length, Located, Positive, Range, Whole, numbers, properties};

/// The longest side of an image.
pub const MAX_PIXELS: u64 = 16384;

type Pixels = Whole<1, MAX_PIXELS>;

numbers! {
    Millimeters: Range::new(0.001, 100_000.0);
}

properties! {
    /// A pinhole camera. Its horizontal field of view is 2 atan(aperture / (2 focal length)).
    pub struct Lens {
        /// Image width in pixels. By default the scene's `screen_width`.
        screen_width: Option<Pixels>;
        /// Image height in pixels. By default the scene's `screen_height`.
        screen_height: Option<Pixels>;
        /// Focal length, in the unit of the aperture. Longer is a narrower view.
        focal_length: Millimeters = 35;
        /// Width of the sensor, in the unit of the focal length.
        horizontal_aperture: Millimeters = 36;
        /// Nothing nearer than this length is seen.
        near_clip: Length<Positive> = 0.05;
        /// Nothing farther than this length is seen.
        far_clip: Located<Length<Positive>> = 1000;
    }
}

properties! {
    /// The image size of cameras that give none of their own.
    pub struct Screen {
        /// Image width in pixels, for cameras that give none.
        screen_width: Pixels = 1280;
        /// Image height in pixels, for cameras that give none.
        screen_height: Pixels = 720;
    }
}

impl Lens {
    /// Width and height in pixels.
    pub fn size(&self, screen: &Screen) -> [u64; 2] {
        [
            self.screen_width.unwrap_or(screen.screen_width),
            self.screen_height.unwrap_or(screen.screen_height),
        ]
    }

    /// Half the width and half the height of the view, one unit in front of the camera.
    pub fn half_view(&self, screen: &Screen) -> [f64; 2] {
        let [width, height] = self.size(screen);
        let half_width = self.horizontal_aperture / self.focal_length / 2.0;
        [half_width, half_width * height as f64 / width as f64]
    }
}
