//! Names for the `f64` linear algebra that every stage shares, and the up axis.

use std::f64::consts::FRAC_1_SQRT_2;

pub type Vec2 = nalgebra::Vector2<f64>;
pub type Vec3 = nalgebra::Vector3<f64>;
pub type Mat3 = nalgebra::Matrix3<f64>;
pub type Mat4 = nalgebra::Matrix4<f64>;
pub type Rotation = nalgebra::UnitQuaternion<f64>;
pub type Pose = nalgebra::Isometry3<f64>;

pub fn pose(position: Vec3, rotation: Rotation) -> Pose {
    Pose::from_parts(position.into(), rotation)
}

/// Where `pose` takes a point. (`pose * vector` would only turn it.)
pub fn place(pose: &Pose, point: Vec3) -> Vec3 {
    pose.rotation * point + pose.translation.vector
}

pub fn quaternion([w, x, y, z]: [f64; 4]) -> Rotation {
    Rotation::new_normalize(nalgebra::Quaternion::new(w, x, y, z))
}

pub fn wxyz(rotation: &Rotation) -> [f64; 4] {
    [rotation.w, rotation.i, rotation.j, rotation.k]
}

/// Of the two quaternions for `rotation`, the one that is nearer to `other`.
pub fn signed_like(rotation: Rotation, other: &Rotation) -> Rotation {
    if rotation.dot(other) < 0.0 { Rotation::new_unchecked(-*rotation) } else { rotation }
}

/// A turn about a coordinate axis. Uses `libm`, whose results are the same on every system.
pub fn turn(axis: usize, radians: f64) -> Rotation {
    let mut parts = [libm::cos(radians / 2.0), 0.0, 0.0, 0.0];
    parts[axis + 1] = libm::sin(radians / 2.0);
    quaternion(parts)
}

/// The rotation whose matrix has these orthonormal, right-handed columns.
pub fn rotation_of(columns: Mat3) -> Rotation {
    let matrix = nalgebra::Rotation3::from_matrix_unchecked(columns);
    quaternion(wxyz(&Rotation::from_rotation_matrix(&matrix)))
}

/// Some unit vector at right angles to `direction`.
pub fn perpendicular(direction: &Vec3) -> Vec3 {
    direction.cross(&Vec3::ith(direction.iamin(), 1.0)).normalize()
}

/// The linear part of an affine map, and its offset.
pub fn split(map: &Mat4) -> (Mat3, Vec3) {
    (map.fixed_view::<3, 3>(0, 0).into(), map.fixed_view::<3, 1>(0, 3).into())
}

/// The pose that an affine map has once its scale, shear and any mirroring along X are taken out.
pub fn pose_of(map: &Mat4) -> Pose {
    let (linear, offset) = split(map);
    let x =
        linear.column(0).try_normalize(1e-300).unwrap_or(Vec3::x()) * linear.determinant().signum();
    let y = (linear.column(1) - x * x.dot(&linear.column(1))).try_normalize(1e-300);
    let y = y.unwrap_or_else(|| perpendicular(&x));
    pose(offset, rotation_of(Mat3::from_columns(&[x, y, x.cross(&y)])))
}

/// The coordinate axis that points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UpAxis {
    Y,
    Z,
}

impl UpAxis {
    pub fn index(self) -> usize {
        match self {
            UpAxis::Y => 1,
            UpAxis::Z => 2,
        }
    }

    /// The two level axes, in x, y, z order.
    pub fn level(self) -> [usize; 2] {
        [0, 3 - self.index()]
    }

    pub fn vector(self) -> Vec3 {
        Vec3::ith(self.index(), 1.0)
    }

    /// Takes Y-up coordinates, those of glTF and of our primitives, to the scene's.
    pub fn upright(self) -> Mat3 {
        match self {
            UpAxis::Y => Mat3::identity(),
            UpAxis::Z => Mat3::new(1.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0),
        }
    }

    /// [`Self::upright`] as a rotation.
    pub fn upright_rotation(self) -> Rotation {
        match self {
            UpAxis::Y => Rotation::identity(),
            UpAxis::Z => quaternion([FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0, 0.0]),
        }
    }
}

/// A box aligned with the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing, so a union with it changes nothing.
    pub const EMPTY: Bounds = Bounds {
        min: Vec3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        max: Vec3::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
    };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Bounds {
        points
            .into_iter()
            .fold(Bounds::EMPTY, |all, point| all.union(Bounds { min: point, max: point }))
    }

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    pub fn center(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    /// Bits 0, 1 and 2 of a corner's index say whether it is at the greater x, y and z.
    pub fn corners(&self) -> [Vec3; 8] {
        let ends = [self.min, self.max];
        std::array::from_fn(|at| Vec3::from_fn(|axis, _| ends[at >> axis & 1][axis]))
    }

    pub fn grown(self, margin: f64) -> Bounds {
        Bounds { min: self.min.add_scalar(-margin), max: self.max.add_scalar(margin) }
    }

    pub fn meets(&self, other: &Bounds) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }
}

/// As JSON lists them. Adding zero turns -0.0 into 0.0.
pub fn rows<const N: usize>(matrix: nalgebra::SMatrix<f64, N, N>) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().map(|entry| entry + 0.0).collect()).collect()
}

pub fn srgb_to_linear(srgb: f64) -> f64 {
    let srgb = srgb.clamp(0.0, 1.0);
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::pow((srgb + 0.055) / 1.055, 2.4) }
}

pub fn linear_to_srgb(linear: f64) -> f64 {
    let linear = linear.clamp(0.0, 1.0);
    if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055
    }
}

/// `count` of `total` indices, evenly through them.
pub fn evenly(count: usize, total: usize) -> Vec<usize> {
    let count = count.min(total);
    (0..count).map(|at| at * total / count).collect()
}

/// Spherical interpolation, the short way round.
pub fn slerp(from: Rotation, to: Rotation, share: f64) -> Rotation {
    let (from, to) = (from.coords, signed_like(to, &from).coords);
    let angle = 2.0 * libm::atan2((to - from).norm(), (to + from).norm());
    let weight = |share: f64| if angle < 1e-6 { share } else { libm::sin(share * angle) };
    Rotation::new_normalize((from * weight(1.0 - share) + to * weight(share)).into())
}

/// An affine map between two others, which turns from one to the other and does not shrink on its way.
pub fn blend_maps(from: &Mat4, to: &Mat4, share: f64) -> Mat4 {
    if share <= 0.0 || share >= 1.0 || from == to {
        return if share <= 0.0 { *from } else { *to };
    }
    let [a, b] = [from, to].map(pose_of);
    let stretch = (a.inverse().to_homogeneous() * from) * (1.0 - share)
        + (b.inverse().to_homogeneous() * to) * share;
    let position = a.translation.vector.lerp(&b.translation.vector, share);
    pose(position, slerp(a.rotation, b.rotation, share)).to_homogeneous() * stretch
}

/// Rises from 0 at 0 to 1 at 1, with no slope at either end.
pub fn smoothstep(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
