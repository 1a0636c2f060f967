//! A primitive sized and placed in its body's frame.

use std::f64::consts::PI;

use super::{Approximation, Moments, Primitive, SHEET_THICKNESS, Soundness};
use crate::math::{Bounds, Mat3, Pose, Vec3, place, pose, rotation_of};

#[derive(Clone, Debug)]
pub struct Solid {
    pub primitive: Primitive,
    /// Acts first. Diagonal, unless an uneven scale met a turned part and sheared it. Only a mesh
    /// is ever mirrored by it.
    pub stretch: Mat3,
    pub pose: Pose,
}

impl Solid {
    /// `primitive` under any invertible linear map, then moved by `offset`.
    pub fn new(primitive: Primitive, mut map: Mat3, offset: Vec3) -> Solid {
        let handedness = map.determinant().signum();
        let x = map.column(0).normalize() * handedness;
        let y = (map.column(1) - x * x.dot(&map.column(1))).normalize();
        let turn = Mat3::from_columns(&[x, y, x.cross(&y)]);
        // Every basic shape is its own mirror image across X, so a mirroring map need not mirror.
        if !matches!(primitive, Primitive::Mesh(..)) {
            map.column_mut(0).scale_mut(handedness);
        }
        Solid { primitive, stretch: turn.transpose() * map, pose: pose(offset, rotation_of(turn)) }
    }

    /// Whether both of its sides may be seen.
    pub fn is_two_sided(&self) -> bool {
        self.primitive.is_flat()
            || matches!(&self.primitive, Primitive::Mesh(mesh, _) if mesh.soundness != Soundness::Closed)
    }

    /// Its scale along its own axes, unless it is sheared.
    pub fn scale(&self) -> Option<Vec3> {
        let scale = self.stretch.diagonal();
        let shear = (self.stretch - Mat3::from_diagonal(&scale)).abs().max();
        (shear <= 1e-9 * scale.max()).then_some(scale)
    }

    /// Its width along each of its own axes. A flat shape has no height.
    pub fn extent(&self) -> Vec3 {
        self.primitive.bounds().size().component_mul(&self.stretch.diagonal().abs())
    }

    /// The least distance across it, which a fast body must not cover in one step.
    pub fn thickness(&self) -> f64 {
        match self.primitive {
            Primitive::Plane | Primitive::Disk => SHEET_THICKNESS,
            Primitive::Torus { tube } => 2.0 * tube * self.stretch.diagonal().min(),
            Primitive::Mesh(ref mesh, Approximation::Pieces)
                if mesh.soundness != Soundness::Flat =>
            {
                self.extent().min().min(mesh.wall_thickness() * self.stretch.diagonal().abs().min())
            }
            Primitive::Mesh(ref mesh, _) if mesh.soundness == Soundness::Flat => SHEET_THICKNESS,
            _ => self.extent().min(),
        }
    }

    /// Its exact bounds when its body stands at `body`.
    pub fn bounds(&self, body: &Pose) -> Bounds {
        let world = body * self.pose;
        let to_local = (world.rotation.to_rotation_matrix() * self.stretch).transpose();
        let center = place(&world, Vec3::zeros());
        let along = |sign: f64| {
            let support = |axis| self.primitive.support(to_local * Vec3::ith(axis, sign));
            center + Vec3::from_fn(|axis, _| sign * support(axis))
        };
        Bounds { min: along(-1.0), max: along(1.0) }
    }

    /// In the body's frame. These are those of the true shape, even where it collides as a hull.
    pub fn moments(&self) -> Moments {
        let map = self.pose.rotation.to_rotation_matrix() * self.stretch;
        let sheet = SHEET_THICKNESS / self.stretch.m22;
        let round = |across: f64, along: f64| [across, along, across];
        let placed = |moments: Moments| Moments {
            center: moments.center + self.pose.translation.vector,
            ..moments
        };
        // At unit size: the volume, the height of its centre, and the mean of x², y² and z² about that.
        let (volume, height, spread) = match self.primitive {
            Primitive::Mesh(ref mesh, _) => return placed(mesh.moments(&map)),
            Primitive::Cube => (1.0, 0.0, [1.0 / 12.0; 3]),
            Primitive::Sphere => (4.0 / 3.0 * PI, 0.0, [0.2; 3]),
            Primitive::Cylinder => (PI, 0.0, round(0.25, 1.0 / 12.0)),
            Primitive::Cone => (PI / 3.0, -0.25, round(0.15, 3.0 / 80.0)),
            Primitive::Plane => (sheet, -sheet / 2.0, round(1.0 / 12.0, sheet * sheet / 12.0)),
            Primitive::Disk => (PI * sheet, -sheet / 2.0, round(0.25, sheet * sheet / 12.0)),
            Primitive::Torus { tube } => {
                let squared = tube * tube;
                (2.0 * PI * PI * squared, 0.0, round(0.5 + 0.375 * squared, squared / 4.0))
            }
            Primitive::Capsule { height } => {
                let (shaft, caps) = (PI * height, 4.0 / 3.0 * PI);
                let across = 0.25 * shaft + 0.2 * caps;
                let along = shaft * height * height / 12.0
                    + caps * (0.2 + 0.375 * height + height * height / 4.0);
                let volume = shaft + caps;
                (volume, 0.0, round(across / volume, along / volume))
            }
            Primitive::Bottle(bottle) => revolved_moments(&bottle.profile()),
        };
        placed(
            Moments {
                volume,
                center: Vec3::y() * height,
                spread: Mat3::from_diagonal(&spread.into()),
            }
            .under(&map),
        )
    }
}

/// Sums thin disks along a profile of radius and height.
fn revolved_moments(profile: &[[f64; 2]]) -> (f64, f64, [f64; 3]) {
    const SLICES: usize = 32;
    let (mut volume, mut height, mut across, mut along) = (0.0, 0.0, 0.0, 0.0);
    for pair in profile.windows(2) {
        let ([r0, y0], [r1, y1]) = (pair[0], pair[1]);
        for slice in 0..SLICES {
            let share = (slice as f64 + 0.5) / SLICES as f64;
            let (radius, y) = (r0 + (r1 - r0) * share, y0 + (y1 - y0) * share);
            let disk = PI * radius * radius * (y1 - y0) / SLICES as f64;
            volume += disk;
            height += disk * y;
            across += disk * radius * radius / 4.0;
            along += disk * y * y;
        }
    }
    let (height, across) = (height / volume, across / volume);
    (volume, height, [across, along / volume - height * height, across])
}
