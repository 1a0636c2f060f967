//! The basic shapes at unit size, about the Y axis, and meshes as they are.

use std::borrow::Cow;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use super::{Approximation, Bottle, MeshAsset, Surface};
use crate::math::{Bounds, Vec3};

/// Facets around a drawn shape. A multiple of four, so that its bounds are exact.
pub(super) const SEGMENTS: usize = 32;

#[derive(Clone, Debug)]
pub enum Primitive {
    /// Edge 1.
    Cube,
    /// Radius 1.
    Sphere,
    /// Radius 1, height 1.
    Cylinder,
    /// Radius 1, height 1, tip up, centred on half its height.
    Cone,
    /// Radius 1, with a straight part `height` long.
    Capsule {
        height: f64,
    },
    /// 1 by 1 at height 0, facing up.
    Plane,
    /// Radius 1 at height 0, facing up.
    Disk,
    /// Ring radius 1.
    Torus {
        tube: f64,
    },
    Bottle(Bottle),
    Mesh(Arc<MeshAsset>, Approximation),
}

/// Equal for primitives that are the same, so that a writer can store each once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PrimitiveKey(Discriminant<Primitive>, [u64; 4]);

/// A point of an outline to revolve: distance from the axis, height, and the normal's same two.
#[derive(Clone, Copy)]
pub(super) struct OutlinePoint {
    pub at: [f64; 2],
    pub normal: [f64; 2],
}

impl Primitive {
    pub fn key(&self) -> PrimitiveKey {
        let parameters = match *self {
            Primitive::Cube
            | Primitive::Sphere
            | Primitive::Cylinder
            | Primitive::Cone
            | Primitive::Plane
            | Primitive::Disk => [0; 4],
            Primitive::Capsule { height } => [height.to_bits(), 0, 0, 0],
            Primitive::Torus { tube } => [tube.to_bits(), 0, 0, 0],
            Primitive::Bottle(Bottle { base, neck, horizontal, vertical }) => {
                [base, neck, horizontal, vertical].map(f64::to_bits)
            }
            Primitive::Mesh(ref mesh, approximation) => [mesh.id, approximation as u64, 0, 0],
        };
        PrimitiveKey(discriminant(self), parameters)
    }

    pub fn is_flat(&self) -> bool {
        matches!(self, Primitive::Plane | Primitive::Disk)
    }

    /// Its farthest point along `direction`, measured along that direction.
    pub(super) fn support(&self, direction: Vec3) -> f64 {
        let (out, up) = (libm::hypot(direction.x, direction.z), direction.y);
        match *self {
            Primitive::Mesh(ref mesh, _) => mesh.support(direction),
            Primitive::Cube => direction.abs().sum() / 2.0,
            Primitive::Sphere => direction.norm(),
            Primitive::Cylinder => out + up.abs() / 2.0,
            Primitive::Cone => (up / 2.0).max(out - up / 2.0),
            Primitive::Capsule { height } => direction.norm() + up.abs() * height / 2.0,
            Primitive::Plane => (direction.x.abs() + direction.z.abs()) / 2.0,
            Primitive::Disk => out,
            Primitive::Torus { tube } => out + tube * direction.norm(),
            Primitive::Bottle(bottle) => {
                let distances = bottle.profile().into_iter().map(|[r, y]| r * out + y * up);
                distances.fold(f64::MIN, f64::max)
            }
        }
    }

    /// Whether its kind alone shows that it is.
    pub fn is_convex(&self) -> bool {
        !matches!(self, Primitive::Torus { .. } | Primitive::Bottle(_) | Primitive::Mesh(..))
    }

    pub fn bounds(&self) -> Bounds {
        let along = |sign: f64| Vec3::from_fn(|axis, _| sign * self.support(Vec3::ith(axis, sign)));
        Bounds { min: along(-1.0), max: along(1.0) }
    }

    pub fn surface_count(&self) -> usize {
        if let Primitive::Mesh(mesh, _) = self { mesh.surfaces.len() } else { 1 }
    }

    /// One for each material.
    pub fn surfaces(&self) -> Cow<'_, [Surface]> {
        Cow::Owned(vec![match *self {
            Primitive::Mesh(ref mesh, _) => return Cow::Borrowed(&mesh.surfaces),
            Primitive::Cube => {
                let faces = (0..3).flat_map(|axis| [1.0, -1.0].map(|sign| Vec3::ith(axis, sign)));
                squares(faces.map(|normal| (normal / 2.0, normal)))
            }
            Primitive::Plane => squares([(Vec3::zeros(), Vec3::y())]),
            Primitive::Sphere => revolve(&[arc([0.0, 0.0], 1.0, -FRAC_PI_2, PI)]),
            Primitive::Cylinder => {
                let side = line([1.0, -0.5], [1.0, 0.5]);
                revolve(&[line([0.0, -0.5], [1.0, -0.5]), side, line([1.0, 0.5], [0.0, 0.5])])
            }
            Primitive::Cone => {
                revolve(&[line([0.0, -0.5], [1.0, -0.5]), line([1.0, -0.5], [0.0, 0.5])])
            }
            Primitive::Capsule { height } => {
                let bottom = arc([0.0, -height / 2.0], 1.0, -FRAC_PI_2, FRAC_PI_2);
                revolve(&[[bottom, arc([0.0, height / 2.0], 1.0, 0.0, FRAC_PI_2)].concat()])
            }
            Primitive::Disk => revolve(&[line([1.0, 0.0], [0.0, 0.0])]),
            Primitive::Torus { tube } => revolve(&[arc([1.0, 0.0], tube, -PI, TAU)]),
            Primitive::Bottle(bottle) => revolve(&bottle.outline()),
        }])
    }
}

/// Sine and cosine with the zeros exact, so that poles and seams close.
pub(super) fn sin_cos(angle: f64) -> (f64, f64) {
    let snap = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value };
    (snap(libm::sin(angle)), snap(libm::cos(angle)))
}

/// A straight stretch of outline. Outlines run with the solid on their left.
pub(super) fn line(from: [f64; 2], to: [f64; 2]) -> Vec<OutlinePoint> {
    let normal = [to[1] - from[1], from[0] - to[0]];
    vec![OutlinePoint { at: from, normal }, OutlinePoint { at: to, normal }]
}

fn arc(center: [f64; 2], radius: f64, start: f64, sweep: f64) -> Vec<OutlinePoint> {
    let steps = ((sweep / TAU * SEGMENTS as f64).round() as usize).min(SEGMENTS / 2);
    let point = |step: usize| {
        let (sin, cos) = sin_cos(start + sweep * step as f64 / steps as f64);
        OutlinePoint {
            at: [center[0] + radius * cos, center[1] + radius * sin],
            normal: [cos, sin],
        }
    };
    (0..=steps).map(point).collect()
}

/// Sweeps smooth strips of outline around the axis. The edges between strips stay sharp.
fn revolve(strips: &[Vec<OutlinePoint>]) -> Surface {
    let mut surface = Surface::default();
    for strip in strips {
        let is_level = strip.iter().all(|point| point.normal[0] == 0.0);
        let widest = strip.iter().map(|point| point.at[0]).fold(0.0, f64::max);
        let first = surface.positions.len();
        for (row, point) in strip.iter().enumerate() {
            for column in 0..=SEGMENTS {
                let around = column as f64 / SEGMENTS as f64;
                // The seam is at the back, so the middle of an image faces front.
                let (sin, cos) = sin_cos(TAU * around - PI);
                let spin = |[out, up]: [f64; 2]| Vec3::new(out * sin, up, out * cos);
                let position = spin(point.at);
                let uv = if is_level {
                    [position.x, position.z].map(|along| 0.5 + along / widest / 2.0)
                } else {
                    [around, 1.0 - row as f64 / (strip.len() - 1) as f64]
                };
                surface.push(position, spin(point.normal).normalize(), uv);
            }
        }
        let index = |row: usize, column: usize| (first + row * (SEGMENTS + 1) + column) as u32;
        for (row, pair) in strip.windows(2).enumerate() {
            for column in 0..SEGMENTS {
                let [a, b] = [column, column + 1].map(|column| index(row, column));
                let [d, c] = [column, column + 1].map(|column| index(row + 1, column));
                surface.triangles.extend((pair[0].at[0] != 0.0).then_some([a, b, c]));
                surface.triangles.extend((pair[1].at[0] != 0.0).then_some([a, c, d]));
            }
        }
    }
    surface
}

/// Unit squares, each given by its centre and normal.
fn squares(faces: impl IntoIterator<Item = (Vec3, Vec3)>) -> Surface {
    let mut surface = Surface::default();
    for (center, normal) in faces {
        let up = if normal.y == 0.0 { Vec3::y() } else { Vec3::z() * -normal.y };
        let right = up.cross(&normal);
        let first = surface.positions.len() as u32;
        for [u, v] in [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]] {
            surface.push(center + right * (u - 0.5) + up * (0.5 - v), normal, [u, v]);
        }
        surface.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    surface
}
