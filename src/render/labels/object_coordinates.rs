//! Where in its own box each point of a surface lies, from 0 to 1. A point keeps them as it moves.

use std::io;

use super::VisibilityBuffer;
use crate::animated::Content;
use crate::math::{Bounds, Vec3};
use crate::render::scene::{PrimitiveGeometry, RenderPrimitive, TrackedSurfacePoint};

/// A primitive's shape at rest.
struct RestShape {
    bounds: Bounds,
    /// Those of a deforming mesh in the first frame.
    positions: Vec<Vec3>,
}

impl RestShape {
    /// `None` for an overlay.
    fn new(primitive: &RenderPrimitive) -> io::Result<Option<RestShape>> {
        let without_positions = |bounds| RestShape { bounds, positions: Vec::new() };
        Ok(match primitive.node.map(|node| &node.content) {
            Some(Content::RigidMeshes(meshes)) => meshes.visible_bounds().map(without_positions),
            Some(Content::DeformedMesh(mesh)) => {
                let [positions, _] = mesh.frame(0)?;
                Some(RestShape { bounds: Bounds::around(positions.iter().copied()), positions })
            }
            Some(Content::Points(points)) => {
                Some(without_positions(Bounds::around([Vec3::zeros()]).grown(points.radius)))
            }
            Some(Content::Group | Content::Camera(_) | Content::Light(_)) | None => None,
        })
    }

    fn coordinates(&self, geometry: &PrimitiveGeometry, point: &TrackedSurfacePoint) -> [f32; 3] {
        let at_rest = match geometry {
            PrimitiveGeometry::Rigid { local, .. } => (local * point.at.push(1.0)).xyz(),
            PrimitiveGeometry::Deformed { faces, .. } => {
                let [a, b, c] = faces.corners(&self.positions, point.element as u32);
                a + (b - a) * point.at.x + (c - a) * point.at.y
            }
            PrimitiveGeometry::Spheres(_) => point.at,
        };
        let (offset, size) = (at_rest - self.bounds.min, self.bounds.size());
        // A sheet has no thickness but that of rounding.
        let share = |axis: usize| {
            if size[axis] > 1e-5 * size.max() {
                (offset[axis] / size[axis]).clamp(0.0, 1.0)
            } else {
                0.5
            }
        };
        [0, 1, 2].map(|axis| share(axis) as f32)
    }
}

impl VisibilityBuffer<'_> {
    pub fn object_coordinates(&self) -> io::Result<Vec<[f32; 3]>> {
        let primitives = &self.frame.scene.primitives;
        let shapes = primitives.iter().map(RestShape::new).collect::<io::Result<Vec<_>>>()?;
        Ok(self.layer(|hit, pixel| {
            let point = self.frame.anchor(hit, pixel);
            shapes[point.primitive].as_ref().map_or([0.0; 3], |shape| {
                shape.coordinates(&primitives[point.primitive].geometry, &point)
            })
        }))
    }
}
