//! What a fluid does to a rigid body in a step: a wrench, and a resistance to changing its motion.

use nalgebra::Matrix6;

use crate::math::{Mat3, Vec3};
use crate::sim::state::Wrench;

/// A fluid around one solid.
pub(super) struct Flow {
    pub density: f64,
    /// The solid's coefficients in it.
    pub drag: f64,
    pub lift: f64,
    /// At the solid's centre.
    pub velocity: Vec3,
    pub acceleration: Vec3,
}

/// In world axes, about a body's centre of mass.
///
/// The resistance is a mass: the wrench falls by it times the body's acceleration. Besides added mass
/// it holds each damping times the step, and each stiffness times its square, as in backward Euler.
#[derive(Default)]
pub(super) struct Load {
    pub wrench: Wrench,
    /// The length of the step.
    pub seconds: f64,
    /// What resists along one line or about one axis, as the lower triangle of a matrix.
    directed: [[f64; 6]; 6],
    /// What resists every way alike: its sum, and its first and second moments.
    even: (f64, Vec3, Mat3),
}

impl Load {
    pub fn new(seconds: f64) -> Load {
        Load { seconds, ..Load::default() }
    }

    pub fn push(&mut self, lever: Vec3, force: Vec3) {
        self.wrench += Wrench::of_force(force).shifted(lever);
    }

    /// Adds drag and lift, as on a soft body's triangle, to a face that the flow meets from outside.
    /// `area` lies along its outward normal, and `relative` is the fluid's velocity past it.
    pub fn add_face(&mut self, lever: Vec3, area: Vec3, relative: Vec3, flow: &Flow) {
        let flux = -area.dot(&relative);
        if flux < 1e-100 {
            return;
        }
        let (size, speed) = (area.norm(), relative.norm());
        let (normal, along, facing) = (area / size, relative / speed, flux / (size * speed));
        let direction = along * flow.drag - (normal + along * facing) * flow.lift;
        self.push(lever, direction * (0.5 * flow.density * speed * flux));
        let mass = 0.5 * flow.density * size * speed * self.seconds;
        let across = flow.lift * (1.0 - facing * facing) + flow.drag * facing;
        self.resist_along(lever, normal, mass * across);
        self.resist(lever, mass * flow.drag * facing);
    }

    /// As a point mass would.
    pub fn resist(&mut self, lever: Vec3, mass: f64) {
        let moment = lever * mass;
        self.even.0 += mass;
        self.even.1 += moment;
        self.even.2 += moment * lever.transpose();
    }

    /// As a point mass would, but only along one direction.
    pub fn resist_along(&mut self, lever: Vec3, direction: Vec3, mass: f64) {
        self.add_directed(direction, lever.cross(&direction), mass);
    }

    pub fn resist_turning(&mut self, axis: Vec3, moment: f64) {
        self.add_directed(Vec3::zeros(), axis, moment);
    }

    fn add_directed(&mut self, linear: Vec3, angular: Vec3, mass: f64) {
        let line = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z];
        for (at, row) in self.directed.iter_mut().enumerate() {
            let scaled = line[at] * mass;
            row[..=at].iter_mut().zip(&line).for_each(|(entry, part)| *entry += scaled * part);
        }
    }

    /// About a point from which the centre of mass lies at `lever`. Linear parts come first.
    pub fn resistance(&self, lever: Vec3) -> Matrix6<f64> {
        let (mass, first, second) = self.even;
        let (coupling, turning) =
            (first.cross_matrix(), Mat3::identity() * second.trace() - second);
        let own = Matrix6::from_fn(|row, column| {
            let (row, column) = (row.max(column), row.min(column));
            self.directed[row][column]
                + match (row, column) {
                    (0..3, _) if row == column => mass,
                    (0..3, _) => 0.0,
                    (_, 0..3) => coupling[(row - 3, column)],
                    _ => turning[(row - 3, column - 3)],
                }
        });
        let mut shift = Matrix6::identity();
        shift.fixed_view_mut::<3, 3>(3, 0).copy_from(&lever.cross_matrix());
        shift * own * shift.transpose()
    }
}
