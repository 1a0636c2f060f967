//! What is drawn for a recording, in the scene's axes. Files and pictures both start from here,
//! so they show the same thing.

mod drape;
mod looks;
pub mod overlays;

pub use drape::Drape;
pub use looks::{Changes, Look, shown};
