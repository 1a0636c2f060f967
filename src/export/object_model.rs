//! A geometry as one mesh in millimetres, centred on its box, as pose estimators take their models.

use std::io::{self, Write};

use crate::animated::Part;
use crate::math::{Bounds, Pose, Vec3, linear_to_srgb, place};

/// In a metre.
pub(super) const MILLIMETRES: f64 = 1000.0;

pub(super) struct ObjectModel {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Vec<[u8; 3]>,
    triangles: Vec<[u32; 3]>,
    pub size: Vec3,
}

impl ObjectModel {
    /// The most that a triangle takes in the file, with three vertices of its own.
    pub const TRIANGLE_BYTES: u64 = 13 + 3 * 27;

    pub fn new<'a>(parts: impl Iterator<Item = &'a Part>) -> ObjectModel {
        let (mut positions, mut colors, mut triangles, mut boxes) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for Part { solid, materials, .. } in parts {
            boxes.push(solid.bounds(&Pose::identity()));
            for (surface, material) in solid.primitive.surfaces().iter().zip(materials) {
                let (surface, first) =
                    (surface.clone().stretched(&solid.stretch), positions.len() as u32);
                triangles
                    .extend(surface.triangles.iter().map(|corners| corners.map(|at| first + at)));
                for (at, position) in surface.positions.iter().enumerate() {
                    positions.push(place(&solid.pose, *position));
                    let color = surface
                        .colors
                        .get(at)
                        .map_or(material.color, |own| own.component_mul(&material.color));
                    colors.push(
                        <[f64; 3]>::from(color)
                            .map(|part| (linear_to_srgb(part) * 255.0).round() as u8),
                    );
                }
            }
        }
        let bounds =
            boxes.into_iter().reduce(Bounds::union).unwrap_or(Bounds::around([Vec3::zeros()]));
        positions
            .iter_mut()
            .for_each(|position| *position = (*position - bounds.center()) * MILLIMETRES);
        let mut normals = vec![Vec3::zeros(); positions.len()];
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|at| positions[at as usize]);
            triangle.iter().for_each(|&at| normals[at as usize] += (b - a).cross(&(c - a)));
        }
        normals
            .iter_mut()
            .for_each(|normal| *normal = normal.try_normalize(0.0).unwrap_or(Vec3::z()));
        ObjectModel { positions, normals, colors, triangles, size: bounds.size() * MILLIMETRES }
    }

    /// The greatest distance between two vertices.
    pub fn diameter(&self) -> f64 {
        let mut points = Vec::from_iter(self.positions.iter().map(|point| (point.norm(), point)));
        points.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut longest = 0.0;
        for (at, (radius, point)) in points.iter().enumerate() {
            // Two points are no farther apart than their distances from the centre add up to.
            for (other_radius, other) in &points[at + 1..] {
                if radius + other_radius <= longest {
                    break;
                }
                longest = (*point - *other).norm().max(longest);
            }
        }
        longest
    }

    pub fn write_ply(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(
            out,
            "ply\nformat binary_little_endian 1.0\nelement vertex {}",
            self.positions.len()
        )?;
        ["x", "y", "z", "nx", "ny", "nz"]
            .iter()
            .try_for_each(|name| writeln!(out, "property float {name}"))?;
        ["red", "green", "blue"]
            .iter()
            .try_for_each(|name| writeln!(out, "property uchar {name}"))?;
        writeln!(
            out,
            "element face {}\nproperty list uchar int vertex_indices\nend_header",
            self.triangles.len()
        )?;
        for ((position, normal), color) in
            self.positions.iter().zip(&self.normals).zip(&self.colors)
        {
            position
                .iter()
                .chain(normal)
                .try_for_each(|&part| out.write_all(&(part as f32).to_le_bytes()))?;
            out.write_all(color)?;
        }
        for triangle in &self.triangles {
            out.write_all(&[3])?;
            out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
        }
        out.flush()
    }
}
