//! Every channel as a NumPy array.

use std::io;

use crate::animated::{AnimatedScene, GeometrySummary, Instance, SceneSummary};
use crate::export::npz;
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};

/// A soft particle's rest position, and its share of the faces and cells.
const LATTICE_BYTES: u64 = 140;
/// The image coordinates of the corners of a triangle that is drawn for a soft body.
const UV_BYTES: u64 = 48;
/// Its times, impulse, point and normal, and two names.
const CONTACT_BYTES: u64 = 160;

pub struct NpzWriter;

impl Writer for NpzWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        let (estimate, frames) = (summary.estimate(), summary.clock.frames as u64);
        let each = |instance: &Instance| match instance.geometry {
            GeometrySummary::RigidMeshes { .. } => 800,
            GeometrySummary::DeformedMesh { vertices, is_skin } => {
                let skin = u64::from(is_skin) * vertices as u64;
                4000 + 40 * frames + skin * (12 * frames + 24)
            }
            GeometrySummary::Points { .. } => 1000,
        };
        20_000
            + estimate.recording
            + 16 * frames
            + summary.instances.iter().map(each).sum::<u64>()
            + 300 * estimate.counts.joints
            + LATTICE_BYTES * (estimate.counts.soft_particles + estimate.counts.character_points)
            + UV_BYTES * estimate.counts.soft_triangles
            + CONTACT_BYTES * estimate.contact_events
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        let estimate = summary.estimate();
        MemoryEstimate::transient(
            CONTACT_BYTES * estimate.contact_events + UV_BYTES * estimate.counts.soft_triangles,
        )
    }
}

impl SceneWriter for NpzWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        npz::write(&scene.arrays(), out)
    }
}
