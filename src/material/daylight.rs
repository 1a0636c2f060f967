//! A clear sky with its sun, as an image (Preetham, Shirley and Smits, "A practical analytic model
//! for daylight", 1999). Every constant is theirs, unless it says otherwise.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::Image;
use crate::math::{Mat3, Vec3};

/// A pixel is 0.7° wide.
const SIZE: [usize; 2] = [512, 256];
/// The kilolux of sunlight above the air.
const SOLAR_ILLUMINANCE: f64 = 128.0;
/// The kilolux that show a white surface as white: about those on level ground at noon.
const WHITE_ILLUMINANCE: f64 = 100.0;
/// Those of red, green and blue, in micrometres.
const WAVELENGTHS: [f64; 3] = [0.61, 0.55, 0.465];
/// Below the horizon, its light fades to this share, as over land.
const GROUND_SHARE: f64 = 0.3;

/// Perez's A to E for luminance, x and y, each as a slope in turbidity and an offset.
const PEREZ: [[[f64; 2]; 5]; 3] = [
    [[0.1787, -1.4630], [-0.3554, 0.4275], [-0.0227, 5.3251], [0.1206, -2.5771], [-0.0670, 0.3703]],
    [
        [-0.0193, -0.2592],
        [-0.0665, 0.0008],
        [-0.0004, 0.2125],
        [-0.0641, -0.8989],
        [-0.0033, 0.0452],
    ],
    [
        [-0.0167, -0.2608],
        [-0.0950, 0.0092],
        [-0.0079, 0.2102],
        [-0.0441, -1.6537],
        [-0.0109, 0.0529],
    ],
];
/// The zenith's x and y, as quadratics in turbidity of cubics in the sun's angle from it.
const ZENITH: [[[f64; 4]; 3]; 2] = [
    [
        [0.00166, -0.00375, 0.00209, 0.0],
        [-0.02903, 0.06377, -0.03202, 0.00394],
        [0.11693, -0.21196, 0.06052, 0.25886],
    ],
    [
        [0.00275, -0.00610, 0.00317, 0.0],
        [-0.04214, 0.08970, -0.04153, 0.00516],
        [0.15346, -0.26756, 0.06670, 0.26688],
    ],
];
/// From IEC 61966-2-1.
const XYZ_TO_SRGB: Mat3 =
    Mat3::new(3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570);

/// Angles are in radians.
#[derive(Clone, Copy, Debug)]
pub struct Daylight {
    pub elevation: f64,
    /// To the right of straight ahead.
    pub azimuth: f64,
    pub turbidity: f64,
    /// How wide the sun looks.
    pub sun_angle: f64,
}

/// With Y up and -Z ahead.
fn direction(azimuth: f64, elevation: f64) -> Vec3 {
    let ((right, ahead), (up, level)) = (libm::sincos(azimuth), libm::sincos(elevation));
    Vec3::new(level * right, up, -level * ahead)
}

fn polynomial(coefficients: &[f64], at: f64) -> f64 {
    coefficients.iter().fold(0.0, |sum, coefficient| sum * at + coefficient)
}

impl Daylight {
    /// With Y up and -Z ahead.
    pub fn toward_sun(&self) -> Vec3 {
        direction(self.azimuth, self.elevation)
    }

    /// What a white surface that faces the sun shows from the sun alone.
    pub fn sunlight(&self) -> Vec3 {
        let low = 0.15 * libm::pow(3.885 + self.elevation.to_degrees(), -1.253);
        let air_mass = 1.0 / (libm::sin(self.elevation) + low);
        let haze = 0.04608 * self.turbidity - 0.04586;
        Vec3::from(WAVELENGTHS).map(|length| {
            let depth = 0.008735 * libm::pow(length, -4.08) + haze * libm::pow(length, -1.3);
            SOLAR_ILLUMINANCE / WHITE_ILLUMINANCE * libm::exp(-depth * air_mass)
        })
    }

    /// The radiance of the sky in each direction, without the sun.
    fn sky(&self) -> impl Fn(Vec3) -> Vec3 {
        let (turbidity, from_zenith, sun) =
            (self.turbidity, FRAC_PI_2 - self.elevation, self.toward_sun());
        let chi = (4.0 / 9.0 - turbidity / 120.0) * (PI - 2.0 * from_zenith);
        let luminance =
            (4.0453 * turbidity - 4.9710) * libm::tan(chi) - 0.2155 * turbidity + 2.4192;
        let [x, y] = ZENITH
            .map(|rows| polynomial(&rows.map(|row| polynomial(&row, from_zenith)), turbidity));
        let terms = PEREZ.map(|row| row.map(|term| polynomial(&term, turbidity)));
        let perez = move |way: Vec3| {
            let toward = way.dot(&sun).clamp(-1.0, 1.0);
            let angle = libm::acos(toward);
            Vec3::from(terms.map(|[a, b, c, d, e]| {
                (1.0 + a * libm::exp(b / way.y.max(0.01)))
                    * (1.0 + c * libm::exp(d * angle) + e * toward * toward)
            }))
        };
        let scale =
            Vec3::new(luminance * PI / WHITE_ILLUMINANCE, x, y).component_div(&perez(Vec3::y()));
        move |way| {
            let [luminance, x, y] = perez(way).component_mul(&scale).into();
            let rgb = XYZ_TO_SRGB * Vec3::new(x, y, 1.0 - x - y) * (luminance / y);
            rgb.sup(&Vec3::zeros()) * (1.0 + 4.0 * way.y).clamp(GROUND_SHARE, 1.0)
        }
    }

    /// Of latitude and longitude, with its middle ahead.
    pub fn image(&self) -> Result<Image, String> {
        let [width, height] = SIZE;
        let (pixel, sun) = (PI / height as f64, self.toward_sun());
        let ways = Vec::from_iter((0..width * height).map(|at| {
            let (across, down) = ((at % width) as f64 + 0.5, (at / width) as f64 + 0.5);
            direction((across / width as f64 - 0.5) * TAU, FRAC_PI_2 - down * pixel)
        }));
        // The disk's edge is a pixel wide, and its pixels share all of the sun's light.
        let radius = (self.sun_angle / 2.0).max(pixel / 2.0);
        let cover = |way: &Vec3| (0.5 + (radius - (way - sun).norm()) / pixel).clamp(0.0, 1.0);
        let solid_angle = |way: &Vec3| (1.0 - way.y * way.y).sqrt() * pixel * pixel;
        let disk: f64 = ways.iter().map(|way| cover(way) * solid_angle(way) * way.dot(&sun)).sum();
        let (sky, sun_radiance) = (self.sky(), self.sunlight() * PI / disk);
        let texels = ways.iter().map(|way| (sky(*way) + sun_radiance * cover(way)).cast().into());
        Image::from_radiance(SIZE, texels.collect())
    }
}
