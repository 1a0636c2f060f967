//! The closed surface around a solid's volume, for what presses on it from all sides.

use std::collections::HashSet;

use super::hull::{extreme_points, hull_of, thinnest_direction};
use super::{Face, Primitive, SHEET_THICKNESS, Solid, Soundness, Welded, sorted};
use crate::math::{Vec3, place};

/// Enough corners for the hull of a round mesh to have its volume within a few percent.
const HULL_CORNERS: usize = 256;

impl Solid {
    /// Whether it has no inside, and so counts as a slab of the usual thickness.
    pub fn is_sheet(&self) -> bool {
        self.primitive.is_flat()
            || matches!(&self.primitive, Primitive::Mesh(mesh, _) if mesh.soundness == Soundness::Flat)
    }

    /// In its body's frame, facing outward. It encloses the volume that the solid is weighed by.
    pub fn closed_surface(&self) -> Welded {
        let mut surface = match &self.primitive {
            Primitive::Mesh(mesh, _) => mesh.welded.clone(),
            primitive => Welded::of(primitive.surfaces().iter()),
        };
        surface.transform(&self.stretch);
        let moments = self.moments();
        if self.primitive.is_flat() {
            surface = extruded(&surface, Vec3::y(), 0.0);
        } else if self.is_sheet() {
            surface = extruded(&surface, thinnest_direction(&surface.positions).0, 0.5);
        } else {
            cap_holes(&mut surface);
            // A mesh whose caps enclose next to nothing is weighed as its hull.
            if (surface.volume().abs() / moments.volume - 1.0).abs() > 0.1 {
                let hull = hull_of(&extreme_points(&surface.positions, HULL_CORNERS));
                surface = hull.unwrap_or(surface);
            }
        }
        let volume = surface.volume();
        surface.faces.iter_mut().filter(|_| volume < 0.0).for_each(Face::flip);
        // The facets of a round shape lie a little inside it.
        let growth = Some(libm::cbrt(moments.volume / volume.abs())).filter(|it| *it < 2.0);
        for position in &mut surface.positions {
            let offset = place(&self.pose, *position) - moments.center;
            *position = moments.center + offset * growth.unwrap_or(1.0);
        }
        surface
    }
}

/// The edges around its holes, each in the direction of its triangle's winding.
fn rim(surface: &Welded) -> Vec<[u32; 2]> {
    let open: HashSet<[u32; 2]> = surface.boundary_edges().into_iter().collect();
    let sides = surface.faces.iter().flat_map(Face::sides);
    sides.filter(|side| open.contains(&sorted(*side))).collect()
}

/// With cones to the middle of the rim, as when it is weighed.
fn cap_holes(surface: &mut Welded) {
    let rim = rim(surface);
    if !rim.is_empty() {
        let sum: Vec3 = rim.iter().flat_map(|&edge| surface.points(edge)).sum();
        let apex = surface.positions.len() as u32;
        surface.positions.push(sum / (2 * rim.len()) as f64);
        surface.faces.extend(rim.into_iter().map(|[a, b]| Face::plain([b, a, apex])));
    }
}

/// A flat surface as a slab, of which the share `above` lies towards `normal`.
fn extruded(flat: &Welded, normal: Vec3, above: f64) -> Welded {
    let mut top = flat.clone();
    for face in &mut top.faces {
        if flat.area_vector(face.corners).dot(&normal) < 0.0 {
            face.flip();
        }
    }
    let count = top.positions.len() as u32;
    let bottom = top.triangles().map(|[a, b, c]| [a + count, c + count, b + count]);
    let walls = rim(&top).into_iter();
    let walls = walls.flat_map(|[a, b]| [[b, a, a + count], [b, a + count, b + count]]);
    let layer = |share: f64| {
        top.positions.iter().map(move |position| position + normal * (share * SHEET_THICKNESS))
    };
    Welded {
        positions: layer(above).chain(layer(above - 1.0)).collect(),
        faces: top.triangles().chain(bottom).chain(walls).map(Face::plain).collect(),
    }
}
