//! Solids as Parry shapes: exact where Parry has the shape, else convex hulls of the drawn one.

use std::f64::consts::TAU;

use rapier3d::parry::math as engine;
use rapier3d::parry::shape::{SharedShape, TriMesh};

use super::primitive::{SEGMENTS, sin_cos};
use super::{Primitive, Solid};
use crate::math::{Mat3, Pose, Vec3, pose, quaternion};

/// A plane or disk collides as a slab this thick, in metres, hanging below its surface.
pub const SHEET_THICKNESS: f64 = 0.005;

pub fn to_engine(vector: Vec3) -> engine::Vector {
    engine::Vector::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

pub fn to_engine_matrix(matrix: &Mat3) -> engine::Matrix {
    engine::Matrix::from_cols_array_2d(&matrix.cast().into())
}

pub fn from_engine(vector: engine::Vector) -> Vec3 {
    Vec3::new(vector.x.into(), vector.y.into(), vector.z.into())
}

pub fn to_engine_pose(pose: &Pose) -> engine::Pose {
    let [x, y, z, w] = pose.rotation.coords.cast::<f32>().into();
    let rotation = engine::Rotation::from_xyzw(x, y, z, w);
    engine::Pose::from_parts(to_engine(pose.translation.vector), rotation)
}

pub fn from_engine_pose(from: &engine::Pose) -> Pose {
    let [x, y, z, w] = from.rotation.to_array().map(f64::from);
    pose(from_engine(from.translation), quaternion([w, x, y, z]))
}

/// The convex pieces of a body, or its one triangle mesh, each with its pose in the body's frame.
#[derive(Clone, Default)]
pub struct Collision(pub Vec<(engine::Pose, SharedShape)>);

impl Collision {
    /// Flat shapes reach `sheet_depth` below their surface. `None` if one is too thin for a hull.
    pub fn of<'a>(solids: impl IntoIterator<Item = &'a Solid>, sheet_depth: f64) -> Option<Self> {
        let mut pieces = Vec::new();
        for solid in solids {
            let solid = solid.thickened(sheet_depth);
            let shapes = solid.exact().or_else(|| solid.hulls())?;
            pieces.extend(shapes.into_iter().map(|shape| (to_engine_pose(&solid.pose), shape)));
        }
        Some(Collision(pieces))
    }

    /// One shape for the whole body, with its pose in the body's frame.
    pub fn joined(&self) -> Option<(engine::Pose, SharedShape)> {
        match &self.0[..] {
            [] | [_] => self.0.first().cloned(),
            pieces => Some((engine::Pose::IDENTITY, SharedShape::compound(pieces.to_vec()))),
        }
    }

    /// Its triangle mesh, if that is what it is.
    pub fn triangles(&self) -> Option<(&engine::Pose, &TriMesh)> {
        let (pose, shape) = self.0.first()?;
        Some((pose, shape.as_trimesh()?))
    }
}

impl Solid {
    fn thickened(&self, depth: f64) -> Solid {
        let primitive = match self.primitive {
            Primitive::Plane => Primitive::Cube,
            Primitive::Disk => Primitive::Cylinder,
            _ => return self.clone(),
        };
        let (across, along) = (self.stretch.column(0).normalize(), self.stretch.column(2));
        let up = along.cross(&across).normalize();
        let mut map = self.stretch;
        map.set_column(1, &(up * depth));
        let slab = Solid::new(primitive, map, up * -depth / 2.0);
        Solid { pose: self.pose * slab.pose, ..slab }
    }

    fn exact(&self) -> Option<Vec<SharedShape>> {
        let scale = self.scale()?;
        let same = |a: f64, b: f64| (a - b).abs() <= 1e-9 * a;
        let is_round = same(scale.x, scale.z);
        let is_even = is_round && same(scale.x, scale.y);
        let [x, y, z]: [f32; 3] = scale.cast().into();
        let shape = match self.primitive {
            Primitive::Cube => SharedShape::cuboid(x / 2.0, y / 2.0, z / 2.0),
            Primitive::Sphere if is_even => SharedShape::ball(x),
            Primitive::Cylinder if is_round => SharedShape::cylinder(y / 2.0, x),
            Primitive::Cone if is_round => SharedShape::cone(y / 2.0, x),
            Primitive::Capsule { height } if is_even => {
                SharedShape::capsule_y(x * height as f32 / 2.0, x)
            }
            Primitive::Torus { tube } if is_even => {
                let corner = |step| to_engine(spin([scale.x, 0.0], step));
                let link =
                    |step| SharedShape::capsule(corner(step), corner(step + 1), x * tube as f32);
                return Some((0..SEGMENTS).map(link).collect());
            }
            _ => return None,
        };
        Some(vec![shape])
    }

    fn hulls(&self) -> Option<Vec<SharedShape>> {
        let clouds: Vec<Vec<Vec3>> = match self.primitive {
            Primitive::Torus { tube } => {
                let section: Vec<[f64; 2]> = (0..SEGMENTS / 2)
                    .map(|step| sin_cos(2.0 * TAU * step as f64 / SEGMENTS as f64))
                    .map(|(sin, cos)| [1.0 + tube * cos, tube * sin])
                    .collect();
                (0..SEGMENTS).map(|step| swept(&section, step..step + 2)).collect()
            }
            Primitive::Bottle(bottle) => {
                bottle.convex_pieces().iter().map(|piece| revolved(piece)).collect()
            }
            Primitive::Cylinder => vec![revolved(&[[1.0, -0.5], [1.0, 0.5]])],
            Primitive::Cone => vec![revolved(&[[1.0, -0.5], [0.0, 0.5]])],
            Primitive::Mesh(ref mesh, approximation) => {
                return mesh.shapes(&self.stretch, approximation);
            }
            Primitive::Sphere => {
                // A flat at each end of each axis, or it would topple off that corner onto a facet.
                let corners = (0..24).map(|at| {
                    let sign = |bit: usize| if at >> bit & 1 == 0 { 1.0 } else { -1.0 };
                    Vec3::ith(at / 8, sign(0))
                        + Vec3::ith((at / 8 + 1 + (at >> 1 & 1)) % 3, 0.07 * sign(2))
                });
                let drawn = Primitive::Sphere.surfaces()[0].positions.clone();
                vec![
                    drawn.into_iter().filter(|point| point.amax() < 0.999).chain(corners).collect(),
                ]
            }
            ref primitive => vec![primitive.surfaces()[0].positions.clone()],
        };
        let hull = |cloud: Vec<Vec3>| {
            let points: Vec<_> =
                cloud.iter().map(|point| to_engine(self.stretch * point)).collect();
            SharedShape::convex_hull(&points)
        };
        clouds.into_iter().map(hull).collect()
    }
}

fn spin([out, up]: [f64; 2], step: usize) -> Vec3 {
    let (sin, cos) = sin_cos(TAU * step as f64 / SEGMENTS as f64);
    Vec3::new(out * sin, up, out * cos)
}

fn swept(outline: &[[f64; 2]], steps: impl Iterator<Item = usize>) -> Vec<Vec3> {
    steps.flat_map(|step| outline.iter().map(move |&point| spin(point, step))).collect()
}

fn revolved(outline: &[[f64; 2]]) -> Vec<Vec3> {
    swept(outline, 0..SEGMENTS)
}
