//! What a camera sees of a recording, by casting rays on the CPU.
//!
//! A [`RenderScene`] holds what is there for the whole clip, and a [`RenderFrame`] is one frame of it from one
//! camera. Its [`View`] has the hit of one ray through the middle of each pixel. Every label comes
//! from those hits, and a picture starts from them.

mod annotations;
mod frame;
mod framing;
mod interaction;
mod layers;
mod lights;
mod picture;
mod pinhole;
mod samples;
mod scene;
mod shading;
mod top_level_bvh;
mod tracks;
mod trails;

pub use annotations::{Annotation, is_anything_seen};
pub use frame::RenderFrame;
pub use framing::frame_the_action;
pub use layers::View;
pub use picture::{Picture, picture};
pub use pinhole::{Camera, Pinhole, cameras};
pub use scene::{Instance, RenderScene, things};
pub use tracks::{Tracks, tracks};
pub use trails::Trails;
