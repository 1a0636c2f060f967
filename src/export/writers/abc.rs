//! Alembic.

use std::io;

use crate::animated::{AnimatedScene, GeometrySummary, Instance, SceneSummary};
use crate::export::alembic;
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};

/// An object's headers and metadata, with those of its shape.
const OBJECT_BYTES: u64 = 3000;
/// A matrix with its key, and the offsets of one frame's samples.
const FRAME_BYTES: u64 = 400;
/// Three vertices of its own, and its indices. Bodies of one size share them, which is not counted on.
const TRIANGLE_BYTES: u64 = 120;

pub struct AlembicWriter;

impl Writer for AlembicWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        let frames = summary.clock.frames as u64;
        let each = |(at, instance): (usize, &Instance)| match instance.geometry {
            GeometrySummary::RigidMeshes { .. } => TRIANGLE_BYTES * summary.drawn_triangles(at),
            // With new indices and image coordinates in each frame, as when it tears.
            GeometrySummary::DeformedMesh { vertices, .. } => 72 * vertices as u64 * frames,
            GeometrySummary::Points { count, .. } => 36 * count as u64 * frames,
        };
        let objects = (summary.instances.len() + summary.cameras.len() + 8) as u64;
        objects * (OBJECT_BYTES + FRAME_BYTES * frames)
            + summary.instances.iter().enumerate().map(each).sum::<u64>()
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        let counts = summary.estimate().counts;
        // One frame's vertices, and the key of every matrix.
        let keys = 50 * (summary.instances.len() * summary.clock.frames) as u64;
        MemoryEstimate::transient(
            400 * (counts.mesh_triangles + counts.soft_triangles) + 100 * counts.particles + keys,
        )
    }
}

impl SceneWriter for AlembicWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        alembic::write(scene.exported(), out)
    }
}
