//! What a camera sees of an animated scene, by casting rays on the CPU.
//!
//! A [`RenderScene`] holds what is there for the whole clip, and a [`RenderFrame`] is one frame of
//! it from one camera. `labels` casts one ray through the middle of each pixel. `path` follows many
//! from `surface` to surface, scattered by `bsdf` and lit by `lights`, and `film` gathers them.

mod bsdf;
mod camera;
mod cast;
mod film;
mod frame;
mod framing;
mod labels;
mod lights;
mod motion;
mod path;
mod scene;
mod surface;
mod trails;

pub use camera::{AnimatedCamera, PosedCamera, cameras};
pub use film::{Film, RgbImage};
pub use frame::RenderFrame;
pub use framing::frame_the_action;
pub use labels::{
    InstanceAnnotation, Mask, PointTracks, VisibilityBuffer, is_anything_seen, tracks,
};
pub use scene::RenderScene;
pub use trails::TrailOverlay;
