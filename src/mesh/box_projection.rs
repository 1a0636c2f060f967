//! UVs for a mesh that has none: an image once over each side of its bounds, upright, and read from
//! outside.

use std::collections::HashMap;

use super::{Surface, Uv, polygon_normal};
use crate::math::{Bounds, Mat3, UpAxis, Vec3};

pub(super) struct BoxProjection {
    bounds: Bounds,
    to_y_up: Mat3,
}

/// A side of the box, with Y up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Side {
    axis: u8,
    is_negative: bool,
}

impl BoxProjection {
    pub fn new(bounds: Bounds, up: UpAxis) -> BoxProjection {
        BoxProjection { bounds, to_y_up: up.upright().transpose() }
    }

    /// The one that a normal faces most.
    pub fn side(&self, normal: Vec3) -> Side {
        let normal = self.to_y_up * normal;
        let axis = normal.iamax();
        Side { axis: axis as u8, is_negative: normal[axis].is_sign_negative() }
    }

    pub fn uv(&self, side: Side, point: Vec3) -> Uv {
        let normal = Vec3::ith(side.axis.into(), if side.is_negative { -1.0 } else { 1.0 });
        let top = if normal.y == 0.0 { Vec3::y() } else { Vec3::z() * -normal.y };
        let share = |along: f64, size: f64| if size > 0.0 { along / size } else { 0.0 };
        let shares = (point - self.bounds.center()).zip_map(&self.bounds.size(), share);
        let shares = self.to_y_up * shares;
        [0.5 + shares.dot(&top.cross(&normal)), 0.5 - shares.dot(&top)]
    }

    /// The same triangles in the same order, with a vertex for each side that it is on.
    pub fn applied_to(&self, surface: &Surface) -> Surface {
        let (mut known, mut sources, mut uvs) = (HashMap::new(), Vec::new(), Vec::new());
        let triangles = surface.triangles.iter().map(|triangle| {
            let side =
                self.side(polygon_normal(&triangle.map(|at| surface.positions[at as usize])));
            triangle.map(|vertex| {
                *known.entry((vertex, side)).or_insert_with(|| {
                    sources.push(vertex);
                    uvs.push(self.uv(side, surface.positions[vertex as usize]));
                    sources.len() as u32 - 1
                })
            })
        });
        let triangles = triangles.collect();
        Surface { uvs, ..surface.reindexed(&sources, triangles) }
    }
}
