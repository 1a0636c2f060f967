//! `camera_parameters`, which both a camera and the `camera_frustum` draw take.

use super::{
    Form, Fraction, Kind, Length, Located, NonNegative, Positive, Range, Reader, Whole, numbers,
    properties,
};
use crate::math::Vec2;
use crate::optics::{Distortion, Optics, SensorNoise, ThinLens, image_center};
use crate::yaml::Node;

/// The longest side of an image.
pub const MAX_PIXELS: u64 = 16384;

type Pixels = Whole<1, MAX_PIXELS>;

numbers! {
    Millimeters: Range::new(0.001, 100_000.0);
    FocalPixels: Range::new(0.01, 1e8);
    PixelCoordinate: Range::new(-1e6, 1e6);
    Coefficient: Range::new(-1e6, 1e6);
    FStop: Range::new(0.01, 1000.0);
    Electrons: Range::new(1.0, 1e9);
}

properties! {
    /// A lens and a sensor. The horizontal field of view is 2 atan(aperture / (2 focal length)),
    /// unless `fx` is given.
    pub struct Lens {
        /// Image width in pixels. By default the scene's `screen_width`.
        screen_width: Option<Pixels>;
        /// Image height in pixels. By default the scene's `screen_height`.
        screen_height: Option<Pixels>;
        /// Focal length, in the same unit as `horizontal_aperture`. With `f_stop`, that unit is the
        /// millimetre. A longer focal length gives a narrower view.
        focal_length: Located<Millimeters> = 35;
        /// Width of the sensor, in the unit of the focal length.
        horizontal_aperture: Millimeters = 36;
        /// Nothing nearer than this distance is seen.
        near_clip: Length<Positive> = 0.05;
        /// Nothing farther than this distance is seen.
        far_clip: Located<Length<Positive>> = 1000;
        /// The horizontal focal length in pixels, as in OpenCV. It replaces `focal_length`. By
        /// default `fy`, if that is given.
        #[since = 2]
        fx: Option<FocalPixels>;
        /// The vertical focal length in pixels. By default pixels are square.
        #[since = 2]
        fy: Option<FocalPixels>;
        /// The column of the principal point, with the centre of the first pixel at 0. By default the
        /// middle of the image.
        #[since = 2]
        cx: Option<PixelCoordinate>;
        /// The row of the principal point. By default the middle of the image.
        #[since = 2]
        cy: Option<PixelCoordinate>;
        /// OpenCV's distortion coefficients, `[k1, k2, p1, p2, k3]`, or its lists of 4, 8, 12 or 14.
        /// The distortion applies to both pictures and labels.
        #[since = 2]
        distortion: Option<Located<Coefficients>>;
        /// The f-number: the focal length divided by the diameter of the lens opening. A lower
        /// value gives a shallower depth of field, but does not brighten the picture. By default
        /// everything is in focus.
        #[since = 2]
        f_stop: Option<Located<FStop>>;
        /// The depth that is in focus. `f_stop` requires it.
        #[since = 2]
        focus_distance: Option<Located<Length<Positive>>>;
        /// How long the shutter is open, as a fraction of a frame, centred on the frame's time.
        /// Film typically uses 0.5. At 0 there is no motion blur.
        #[since = 2]
        shutter: Fraction = 0;
        /// Noise that the sensor adds to `rgb`. By default there is none.
        #[since = 2]
        sensor_noise: Option<Noise>;
    }
}

properties! {
    /// Shot noise and read noise, which differ in every frame and variant.
    pub struct Noise {
        /// The number of electrons that makes a pixel white. A lower number gives more noise: a
        /// phone has about 5000 by day and 200 at night.
        full_well: Electrons = 5000;
        /// The standard deviation of a black pixel, in electrons.
        read_noise: NonNegative = 2;
    }
}

properties! {
    /// The image size of cameras that give none of their own.
    pub struct Screen {
        /// Image width in pixels, for cameras that do not set their own.
        screen_width: Pixels = 1280;
        /// Image height in pixels, for cameras that do not set their own.
        screen_height: Pixels = 720;
    }
}

/// A list of as many numbers as one of OpenCV's lens models has.
pub struct Coefficients;

impl Kind for Coefficients {
    type Value = Vec<f64>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Vec<f64>> {
        // OpenCV gives them as a matrix of one row.
        let row = match node.items() {
            Some([only]) if only.items().is_some() => only,
            _ => node,
        };
        let numbers = Vec::<Coefficient>::read(row, reader)?;
        if !Distortion::COUNTS.contains(&numbers.len()) {
            let text = format!("OpenCV has 4, 5, 8, 12 or 14 coefficients, not {}", numbers.len());
            return reader.error(
                node.origin,
                text,
                "write `[k1, k2, p1, p2, k3]`, with 0 for any that it lacks",
            );
        }
        Some(numbers)
    }

    fn form() -> Form {
        let either =
            Form::Either(vec![Vec::<Coefficient>::form(), Vec::<Vec<Coefficient>>::form()]);
        Form::Named("a list of 4, 5, 8, 12 or 14 numbers", Box::new(either))
    }
}

impl Lens {
    /// Width and height in pixels.
    fn size(&self, screen: &Screen) -> [usize; 2] {
        let width = self.screen_width.unwrap_or(screen.screen_width);
        [width, self.screen_height.unwrap_or(screen.screen_height)].map(|side| side as usize)
    }

    /// Half the width and half the height of the view, one unit in front of the camera.
    pub fn half_view(&self, screen: &Screen) -> [f64; 2] {
        let [width, height] = self.size(screen).map(|side| side as f64);
        if let Some(fx) = self.fx.or(self.fy) {
            return [width / 2.0 / fx, height / 2.0 / self.fy.unwrap_or(fx)];
        }
        let half_width = self.horizontal_aperture / *self.focal_length / 2.0;
        [half_width, half_width * height / width]
    }

    pub fn optics(&self, screen: &Screen) -> Optics {
        let (size, clip) = (self.size(screen), [self.near_clip, *self.far_clip]);
        let pinhole = Optics::pinhole(size, self.half_view(screen)[0], clip);
        let (fx, center) = (self.fx.or(self.fy).unwrap_or(pinhole.focal.x), image_center(size));
        let lens = self.f_stop.zip(self.focus_distance).map(|(f_stop, distance)| ThinLens {
            focal_length: fx / size[0] as f64 * self.horizontal_aperture / 1000.0,
            f_stop: *f_stop,
            focus_distance: *distance,
        });
        let noise =
            |&Noise { full_well, read_noise }: &Noise| SensorNoise { full_well, read_noise };
        Optics {
            focal: Vec2::new(fx, self.fy.unwrap_or(fx)),
            principal_point: Vec2::new(self.cx.unwrap_or(center.x), self.cy.unwrap_or(center.y)),
            distortion: self.distortion.as_ref().and_then(|given| Distortion::new(given)),
            lens,
            shutter: self.shutter,
            noise: self.sensor_noise.as_ref().map(noise),
            ..pinhole
        }
    }
}
