//! OpenCV's model of how a lens bends an image.

use nalgebra::Matrix2;

use crate::math::{Mat3, Vec2, turn};

/// Where an image is squeezed to less than this along its radius, the model has stopped describing
/// a lens. Just beyond, it folds back and would show what is beside the camera.
const MIN_SLOPE: f64 = 0.05;
/// The tangent of 87°, as far from the axis as a fold is looked for.
const MAX_RADIUS: f64 = 20.0;

#[derive(Clone, Copy, Debug)]
pub struct Distortion {
    /// k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, τx and τy.
    coefficients: [f64; 14],
    count: usize,
    /// The homography of a tilted sensor.
    tilt: Mat3,
    /// Beyond this distance from the axis, the image goes on at an even scale.
    radius: f64,
}

impl Distortion {
    /// How many coefficients OpenCV takes.
    pub const COUNTS: [usize; 5] = [4, 5, 8, 12, 14];

    /// `None` if it bends nothing.
    pub fn new(given: &[f64]) -> Option<Distortion> {
        let coefficients = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0.0));
        let [.., about_x, about_y]: [f64; 14] = coefficients;
        let turned = (turn(1, -about_y) * turn(0, -about_x)).to_rotation_matrix().into_inner();
        let axis = turned.column(2);
        let flattened = Mat3::new(axis.z, 0.0, -axis.x, 0.0, axis.z, -axis.y, 0.0, 0.0, 1.0);
        let mut lens =
            Distortion { coefficients, count: given.len(), tilt: flattened * turned, radius: 0.0 };
        lens.radius = lens.fold_radius();
        given.iter().any(|&coefficient| coefficient != 0.0).then_some(lens)
    }

    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients[..self.count]
    }

    fn fold_radius(&self) -> f64 {
        const STEP: f64 = 1.0 / 512.0;
        let ways = [[1.0, 0.0], [0.0, 1.0], [0.6, 0.8], [-0.8, 0.6]].map(Vec2::from);
        let widens = |radius: f64| {
            ways.iter().flat_map(|way| [*way, -way]).all(|way| {
                let gain = self.model(way * (radius + STEP)) - self.model(way * radius);
                gain.dot(&way) > MIN_SLOPE * STEP
            })
        };
        let mut radius = STEP;
        while radius < MAX_RADIUS && widens(radius) {
            radius += STEP * radius.max(1.0);
        }
        radius
    }

    fn model(&self, point: Vec2) -> Vec2 {
        let [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, ..] = self.coefficients;
        let (x, y, r2) = (point.x, point.y, point.norm_squared());
        let radial =
            (1.0 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1.0 + r2 * (k4 + r2 * (k5 + r2 * k6)));
        let bent = Vec2::new(
            x * radial + 2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x) + r2 * (s1 + r2 * s2),
            y * radial + 2.0 * p2 * x * y + p1 * (r2 + 2.0 * y * y) + r2 * (s3 + r2 * s4),
        );
        let tilted = self.tilt * bent.push(1.0);
        tilted.xy() / tilted.z
    }

    /// Whether a point of the plane z = 1 lands where OpenCV puts it.
    pub fn holds_at(&self, point: Vec2) -> bool {
        point.norm() <= self.radius
    }

    /// How far from the axis it holds.
    pub fn reach(&self) -> f64 {
        self.radius
    }

    pub fn apply(&self, point: Vec2) -> Vec2 {
        let beyond = (point.norm() / self.radius).max(1.0);
        self.model(point / beyond) * beyond
    }

    /// By Newton's method, with each step halved until it helps.
    pub fn invert(&self, distorted: Vec2) -> Vec2 {
        const NUDGE: f64 = 1e-7;
        let miss_of = |point: Vec2| self.apply(point) - distorted;
        let mut point = distorted / (distorted.norm() / self.radius).max(1.0);
        let mut miss = miss_of(point);
        for _ in 0..50 {
            if miss.norm_squared() < 1e-20 {
                break;
            }
            let slopes = [Vec2::x(), Vec2::y()].map(|way| miss_of(point + way * NUDGE) - miss);
            let Some(inverse) = (Matrix2::from_columns(&slopes) / NUDGE).try_inverse() else {
                break;
            };
            let steps = std::iter::successors(Some(inverse * miss), |step| Some(step / 2.0));
            let mut tries = steps.take(20).map(|step| (point - step, miss_of(point - step)));
            let Some(better) = tries.find(|(_, left)| left.norm_squared() < miss.norm_squared())
            else {
                break;
            };
            (point, miss) = better;
        }
        point
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_in_an_image_comes_from_one_point_even_past_a_fold() {
        let all =
            [0.4, -0.1, 0.002, -0.001, 0.01, 0.7, -0.05, 0.02, 0.003, 0.0, 0.002, 0.0, 0.02, -0.03];
        for given in
            [&[-0.3, 0.1, 0.001, -0.002][..], &[-0.5, 0.0, 0.0, 0.0], &[0.3, 0.2, 0.0, 0.0], &all]
        {
            let lens = Distortion::new(given).unwrap();
            for at in 0..441 {
                let point = Vec2::new((at % 21) as f64, (at / 21) as f64).add_scalar(-10.0) / 7.0;
                assert!(
                    (lens.invert(lens.apply(point)) - point).norm() < 1e-7,
                    "{given:?} {point}"
                );
            }
        }
    }
}
