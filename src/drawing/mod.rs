//! What is drawn for a recording, in the scene's axes. Files and pictures both start from here,
//! so they show the same thing.

mod deformed_mesh;
mod looks;
pub mod overlays;

pub use deformed_mesh::DeformedMesh;
pub use looks::{Changes, Look, shown};
