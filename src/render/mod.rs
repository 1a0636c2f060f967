//! What a camera sees of an animated scene, by casting rays on the CPU.
//!
//! A [`RenderScene`] holds what is there for the whole clip, and a [`RenderFrame`] is one frame of
//! it from one camera. Its [`VisibilityBuffer`] has the hit of one ray through the middle of each
//! pixel. Every label comes from those hits, and a picture starts from them.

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

pub use annotations::{InstanceAnnotation, is_anything_seen};
pub use frame::RenderFrame;
pub use framing::frame_the_action;
pub use layers::VisibilityBuffer;
pub use picture::{RgbImage, picture};
pub use pinhole::{AnimatedCamera, PinholeCamera, cameras};
pub use scene::RenderScene;
pub use tracks::{PointTracks, tracks};
pub use trails::TrailOverlay;
